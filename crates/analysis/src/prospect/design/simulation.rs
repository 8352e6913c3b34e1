//! Makes moves on a copy of the graph, and measures it.

use std::collections::BTreeSet;

use arrears_model::{Figures, FileId, SymbolId, Symptom, paths};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use super::site::Site;
use crate::prospect::names::is_family;
use crate::prospect::structure::{ItemId, ModuleId};

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Old(ModuleId),
    /// With its path.
    New(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Move {
        items: Vec<ItemId>,
        to: Destination,
    },
    Merge {
        from: Vec<ModuleId>,
        into: ModuleId,
    },
    Hide {
        items: Vec<ItemId>,
    },
    Invert {
        user: Destination,
        items: Vec<ItemId>,
    },
    Route {
        users: Vec<ModuleId>,
        items: Vec<ItemId>,
        through: Destination,
    },
    Wrap {
        callers: Vec<ItemId>,
        symbols: Vec<SymbolId>,
        into: ModuleId,
    },
    /// Each item with those that it forwards to.
    Inline {
        items: Vec<(ItemId, Vec<ItemId>)>,
    },
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: ItemId,
    pub to: ItemId,
    pub at: (FileId, u32),
    pub symbol: SymbolId,
    pub door: Option<ModuleId>,
    /// It only hands `to` to the code that needs it.
    is_wiring: bool,
    is_type_only: bool,
}

/// Items and modules past those of the structure are new.
#[derive(Clone)]
pub struct Layout<'a> {
    site: &'a Site<'a>,
    pub home: Vec<ModuleId>,
    pub paths: Vec<String>,
    /// The position of each item's file. Past those of the repository come the `new_paths`.
    pub file: Vec<usize>,
    new_paths: Vec<String>,
    pub links: Vec<Link>,
    lines: Vec<usize>,
    is_public: Vec<bool>,
    /// The references that a step rewrote, each with the position of the step.
    pub edits: Vec<(Link, usize)>,
    pub lines_moved: usize,
}

impl<'a> Layout<'a> {
    pub fn of(site: &'a Site<'a>) -> Self {
        let structure = site.structure;
        let copied =
            site.division.as_ref().map(|it| site.items_named(site.files[0], &it.copied)).unwrap_or_default();
        let links = structure
            .references
            .iter()
            .filter(|it| !copied.contains(&it.to) || it.file != site.files[0])
            .map(|it| Link {
                from: it.from,
                to: it.to,
                at: (it.file, it.line),
                symbol: it.symbol,
                door: it.door,
                is_wiring: false,
                is_type_only: it.is_type_only,
            });
        Self {
            site,
            home: structure.items.iter().map(|it| it.module).collect(),
            paths: structure.modules.iter().map(|it| it.path.clone()).collect(),
            file: structure.items.iter().map(|it| it.file.index()).collect(),
            new_paths: Vec::new(),
            links: links.collect(),
            lines: structure.items.iter().map(|it| it.lines).collect(),
            is_public: structure.items.iter().map(|it| it.is_public).collect(),
            edits: Vec::new(),
            lines_moved: 0,
        }
    }

    pub fn after(&self, steps: &[Step]) -> Self {
        let mut layout = self.clone();
        steps.iter().enumerate().for_each(|(position, step)| layout.take(step, position));
        layout
    }

    fn module(&mut self, place: &Destination) -> ModuleId {
        match place {
            Destination::Old(module) => *module,
            // A new file of a package.
            Destination::New(path)
                if !paths::extension(path).is_empty()
                    && self.site.structure.modules[self.site.centre()].path
                        == Some(paths::parent(path)).filter(|it| !it.is_empty()).unwrap_or(".") =>
            {
                self.site.centre()
            }
            Destination::New(path) => self.paths.iter().position(|it| it == path).unwrap_or_else(|| {
                self.paths.push(path.clone());
                self.paths.len() - 1
            }),
        }
    }

    fn file_at(&mut self, place: &Destination) -> usize {
        match place {
            Destination::Old(module) => self.site.structure.modules[*module].files[0].index(),
            Destination::New(path) => {
                self.new_paths.extend((!self.new_paths.contains(path)).then(|| path.clone()));
                self.new_files().find(|it| it.1 == path).map_or(0, |it| it.0)
            }
        }
    }

    /// Each with its position.
    pub fn new_files(&self) -> impl Iterator<Item = (usize, &String)> {
        (self.site.structure.facts.files.len()..).zip(&self.new_paths)
    }

    fn add_item(&mut self, module: ModuleId) -> ItemId {
        self.home.push(module);
        self.file.push(self.site.files[0].index());
        self.lines.push(0);
        self.is_public.push(true);
        self.home.len() - 1
    }

    fn cut(&mut self, position: usize, is_cut: impl Fn(&Link, &[ModuleId]) -> bool) -> Vec<Link> {
        let cut = Vec::from_iter(self.links.extract_if(.., |it| is_cut(it, &self.home)));
        self.edits.extend(cut.iter().map(|&it| (it, position)));
        cut
    }

    fn take(&mut self, step: &Step, position: usize) {
        match step {
            Step::Move { items, to } => {
                let to = (self.module(to), self.file_at(to));
                self.relocate(items, to, position);
            }
            Step::Merge { from, into } => {
                let to = (*into, self.file_at(&Destination::Old(*into)));
                self.relocate(
                    &Vec::from_iter((0..self.home.len()).filter(|&it| from.contains(&self.home[it]))),
                    to,
                    position,
                );
                self.links.iter_mut().for_each(|link| {
                    link.door = link.door.map(|it| if from.contains(&it) { *into } else { it })
                });
            }
            Step::Hide { items } => items.iter().for_each(|&it| self.is_public[it] = false),
            Step::Invert { user, items } => {
                let user = self.module(user);
                let cut = self.cut(position, |it, home| home[it.from] == user && items.contains(&it.to));
                self.add_item(user);
                self.wire(user, &cut, position);
            }
            Step::Route { users, items, through } => {
                let door = Some(self.module(through));
                let cut = self.cut(position, |it, home| {
                    users.contains(&home[it.from]) && items.contains(&it.to) && it.door != door
                });
                self.links.extend(cut.into_iter().map(|it| Link { door, ..it }));
            }
            Step::Wrap { callers, symbols, into } => {
                let wrapper = self.add_item(*into);
                let mut cut =
                    self.cut(position, |it, _| callers.contains(&it.from) && symbols.contains(&it.symbol));
                self.links.extend(
                    symbols
                        .iter()
                        .filter_map(|own| cut.iter().find(|it| it.symbol == *own))
                        .map(|&it| Link { from: wrapper, door: None, ..it }),
                );
                cut.dedup_by_key(|it| it.from);
                self.links.extend(cut.into_iter().map(|it| Link { to: wrapper, ..it }));
            }
            Step::Inline { items } => {
                for (item, targets) in items {
                    self.links.retain(|it| it.from != *item);
                    for link in self.cut(position, |it, _| it.to == *item) {
                        self.links.extend(targets.iter().filter(|&&to| to != link.from).map(|&to| Link {
                            to,
                            door: None,
                            ..link
                        }));
                    }
                    self.lines_moved += std::mem::take(&mut self.lines[*item]);
                    self.is_public[*item] = false;
                }
            }
        }
    }

    fn relocate(&mut self, items: &[ItemId], (to, file): (ModuleId, usize), position: usize) {
        let before = self.home.clone();
        for &item in
            items.iter().filter(|&&it| before[it] != to || file >= self.site.structure.facts.files.len())
        {
            (self.home[item], self.file[item]) = (to, file);
            self.lines_moved += self.lines[item];
        }
        // What a caller gets through a door, it goes on getting there.
        let source = |home: &[ModuleId], it: &Link| {
            (home[it.from] != home[it.to]).then(|| it.door.unwrap_or(home[it.to]))
        };
        let rewritten = self.links.iter().filter(|it| source(&before, it) != source(&self.home, it));
        self.edits.extend(rewritten.map(|&it| (it, position)));
    }

    /// Whoever calls the code that lost a value has to supply it.
    fn wire(&mut self, user: ModuleId, cut: &[Link], position: usize) {
        let structure = self.site.structure;
        let inward = Vec::from_iter(self.links.iter().copied().filter(|it| self.home[it.to] == user));
        for target in
            BTreeSet::from_iter(cut.iter().map(|it| it.to).filter(|&it| !structure.is_only_a_type(it)))
        {
            let mut pending = Vec::from_iter(cut.iter().filter(|it| it.to == target).map(|it| it.from));
            let mut needy = BTreeSet::from_iter(pending.iter().copied());
            while let Some(item) = pending.pop() {
                for &link in inward.iter().filter(|it| it.to == item && needy.insert(it.from)) {
                    self.edits.push((link, position));
                    match self.home[link.from] == user {
                        true => pending.push(link.from),
                        false => self.links.push(Link { to: target, door: None, is_wiring: true, ..link }),
                    }
                }
            }
        }
    }

    pub fn crossing(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|it| self.home[it.from] != self.home[it.to])
    }

    /// The one or two imports by which a link crosses.
    pub fn hops(&self, link: &Link) -> impl Iterator<Item = (ModuleId, ModuleId)> + use<> {
        let (from, to) = (self.home[link.from], self.home[link.to]);
        let door = link.door.unwrap_or(to);
        [(from, door), (door, to)].into_iter().filter(|(from, to)| from != to)
    }

    /// Whether each item is public, or used by another module.
    pub fn surface(&self) -> Vec<bool> {
        let mut surface = self.is_public.clone();
        self.crossing().for_each(|it| surface[it.to] = true);
        surface
    }

    pub fn figures(&self) -> Figures {
        let (site, home) = (self.site, &self.home);
        let uses = FxHashSet::from_iter(
            self.crossing()
                .filter(|it| !it.is_type_only)
                .map(|it| (home[it.from] as u32, home[it.to] as u32)),
        );
        let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(&uses));
        let mut sizes = vec![0; site.structure.facts.files.len() + self.new_paths.len()];
        self.file.iter().zip(&self.lines).for_each(|(&file, lines)| sizes[file] += lines);
        let touched = |places: &[usize]| {
            Vec::from_iter(
                site.replay.iter().flat_map(|items| BTreeSet::from_iter(items.iter().map(|&it| places[it]))),
            )
        };
        let mean = |total: usize| {
            (!site.replay.is_empty())
                .then(|| (total as f64 * 100.0 / site.replay.len() as f64).round() / 100.0)
        };
        // A call on an object that is already at hand ties nothing down.
        let is_patched = |link: &Link| {
            site.symptom == Symptom::Patching
                && site.heart.contains(&link.to)
                && site.structure.items[link.to].symbol == Some(link.symbol)
        };
        let own =
            site.items.iter().copied().chain(site.files.iter().filter_map(|&it| site.structure.loose(it)));
        Figures {
            cycles: uses
                .iter()
                .filter(|&&(from, to)| {
                    from < to
                        && uses.contains(&(to, from))
                        && !is_family(&self.paths[from as usize], &self.paths[to as usize])
                })
                .count(),
            modules_in_cycles: components.iter().map(Vec::len).filter(|&size| size > 1).sum(),
            cross_module_edges: FxHashSet::from_iter(self.crossing().flat_map(|it| self.hops(it))).len(),
            cross_module_references: self.crossing().count(),
            public_surface: self.surface().into_iter().filter(|&it| it).count(),
            hard_wired_uses: self.links.iter().filter(|it| !it.is_wiring && is_patched(it)).count(),
            largest_module: own.map(|it| sizes[self.file[it]]).max().unwrap_or(0),
            modules_per_commit: mean(touched(home).len()),
            lines_per_commit: mean(touched(&self.file).iter().map(|&it| sizes[it]).sum()).map(f64::round),
        }
    }
}
