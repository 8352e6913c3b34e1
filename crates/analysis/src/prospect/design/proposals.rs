//! From the moves that a designer names to steps on the graph, so that its design is measured like any other.

use std::collections::BTreeSet;

use arrears_model::{Candidate, Frame, Friction, Measure, ModuleLayout, Move, MoveKind, Touch, paths};
use serde::Serialize;

use super::simulation::{Destination, Layout, Step};
use super::site::Site;
use crate::prospect::structure::{ItemId, ModuleId};
use crate::prospect::symptoms::shallow::forwarded;
use crate::prospect::{Ground, commonest};

const MOST_NEIGHBOURS: usize = 8;

/// A design from a judge.
pub struct Proposal {
    pub rationale: String,
    pub moves: Vec<Move>,
    pub trade_offs: Vec<String>,
}

/// What a designer may rearrange.
pub struct Inventory {
    pub deciding_measure: Measure,
    /// Those at the heart of the friction first.
    pub entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    pub key: String,
    pub lines: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fixed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
    /// How many of the replayed commits changed it.
    pub commits: usize,
    pub uses: Vec<String>,
    pub used_by_modules: Vec<String>,
}

impl Ground<'_> {
    pub fn inventory(
        &self,
        candidate: &Candidate,
        lead: &Friction,
        frame: &Frame,
        touches: &[Touch],
    ) -> Inventory {
        let (site, structure) = (Site::new(self, candidate, lead, frame, touches), &self.structure);
        let entry = |&item: &ItemId| {
            let name = |it: ItemId| {
                if structure.home(it) == structure.home(item) {
                    structure.items[it].name.clone()
                } else {
                    structure.key(it)
                }
            };
            let users = commonest(structure.uses_of(item).map(|it| structure.home(it.from)));
            Entry {
                key: structure.key(item),
                lines: structure.items[item].lines,
                fixed: !site.can_move(item),
                published: structure.items[item].is_published,
                commits: site.replay.iter().filter(|it| it.contains(&item)).count(),
                uses: commonest(structure.uses_by(item).iter().map(|it| it.to))
                    .into_iter()
                    .take(2 * MOST_NEIGHBOURS)
                    .map(name)
                    .collect(),
                used_by_modules: users
                    .into_iter()
                    .take(MOST_NEIGHBOURS)
                    .map(|it| structure.modules[it].path.clone())
                    .collect(),
            }
        };
        let others = site.items.iter().filter(|it| !site.heart.contains(it));
        Inventory {
            deciding_measure: site.deciding_measure(),
            entries: site.heart.iter().chain(others).map(entry).collect(),
        }
    }
}

impl Site<'_> {
    /// With how many of the moves were dropped, since they name what does not exist or cannot be done.
    pub(super) fn steps_of(&self, today: &Layout, moves: &[Move]) -> (Vec<Step>, usize) {
        let (hidings, others): (Vec<_>, Vec<_>) = moves.iter().partition(|it| it.kind == MoveKind::Hide);
        let mut steps = Vec::new();
        for step in others.into_iter().filter_map(|it| self.step_of(it)) {
            // Nothing can go to two places.
            let shifted = BTreeSet::from_iter(steps.iter().flat_map(|it| self.shifted_by(it)));
            let is_into_a_gone_module = steps.iter().any(|earlier| match (earlier, &step) {
                (
                    Step::Merge { from, .. },
                    Step::Merge { into, .. } | Step::Move { to: Destination::Old(into), .. },
                ) => from.contains(into),
                _ => false,
            });
            if !steps.contains(&step)
                && !is_into_a_gone_module
                && !self.shifted_by(&step).iter().any(|it| shifted.contains(it))
            {
                steps.push(step);
            }
        }
        let mut kept = steps.len();
        let hidden_in = |steps: &[Step]| {
            if let Some(Step::Hide { items }) = steps.last() { items.clone() } else { Vec::new() }
        };
        let idle = hidden_in(&self.tidy(today, steps.clone(), true));
        let mut items = hidden_in(&self.tidy(today, steps.clone(), false));
        for own in hidings
            .into_iter()
            .filter_map(|it| self.named(it))
            .filter(|own| own.iter().all(|it| idle.contains(it)))
        {
            items.extend(own);
            kept += 1;
        }
        items.sort_unstable();
        items.dedup();
        steps.extend((!items.is_empty()).then_some(Step::Hide { items }));
        (steps, moves.len() - kept)
    }

    fn shifted_by(&self, step: &Step) -> Vec<ItemId> {
        match step {
            Step::Move { items, .. } => items.clone(),
            Step::Merge { from, .. } => {
                from.iter().flat_map(|&it| self.structure.modules[it].items.clone()).collect()
            }
            Step::Inline { items } => items.iter().map(|it| it.0).collect(),
            _ => Vec::new(),
        }
    }

    /// `None` unless it has symbols, and each is the whole name of a declaration.
    fn named(&self, step: &Move) -> Option<Vec<ItemId>> {
        let structure = self.structure;
        let find = |key: &String| {
            structure
                .find(key)
                .filter(|&it| structure.items[it].symbol.is_some() && structure.key(it) == *key)
        };
        let mut items = step.symbols.iter().map(find).collect::<Option<Vec<_>>>()?;
        items.sort_unstable();
        items.dedup();
        Some(items).filter(|it| !it.is_empty())
    }

    fn module_at(&self, path: &str) -> Option<ModuleId> {
        let by_file = || self.structure.module_of(self.structure.facts.file_id(path)?);
        self.structure.modules.iter().position(|it| it.path == path).or_else(by_file)
    }

    /// An existing module, or a free path for one in the language of `near`.
    fn place_at(&self, path: &str, near: ModuleId) -> Option<Destination> {
        if let Some(module) = self.module_at(path) {
            return self.structure.are_neighbours(near, module).then_some(Destination::Old(module));
        }
        let (near, path) = (&self.structure.modules[near], paths::join("", path).filter(|it| it == path)?);
        let (language, extension) = (self.structure.facts.language(near.language?), paths::extension(&path));
        let fits = match language.module_extensions {
            _ if language.modules == ModuleLayout::Folder => extension.is_empty(),
            [] => extension == paths::extension(&near.path),
            allowed => allowed.contains(&extension),
        };
        let is_free = !path.is_empty()
            && paths::ancestors(&path).all(|it| {
                self.structure.facts.file_id(it).is_none() && !paths::file_name(it).starts_with('.')
            });
        (fits && is_free).then_some(Destination::New(path))
    }

    fn step_of(&self, step: &Move) -> Option<Step> {
        let structure = self.structure;
        let from = || {
            step.from
                .iter()
                .map(|it| self.module_at(it))
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty())
        };
        let to = step.to.as_deref().unwrap_or_default();
        if step.kind == MoveKind::Merge {
            let (from, into) = (from()?, self.module_at(to)?);
            let from = commonest(from.into_iter().filter(|&it| it != into));
            let can_go = |&it: &ModuleId| self.can_dissolve(it) && structure.are_neighbours(it, into);
            return (!from.is_empty() && from.iter().all(can_go)).then_some(Step::Merge { from, into });
        }
        let items = self.named(step)?;
        // What is said of callers has to be true of some.
        let callers = || {
            let from = from()?;
            let uses = items
                .iter()
                .flat_map(|&it| structure.uses_of(it))
                .filter(|it| from.contains(&structure.home(it.from)) && structure.crosses(it));
            Some(commonest(uses.map(|it| it.from))).filter(|it| !it.is_empty())
        };
        let (near, can_move) = (structure.home(items[0]), items.iter().all(|&it| self.can_move(it)));
        match step.kind {
            MoveKind::Move | MoveKind::Split => {
                let to = self
                    .place_at(to, near)
                    .filter(|to| items.iter().any(|&it| *to != Destination::Old(structure.home(it))))?;
                let are_alike = items.iter().all(|&it| structure.are_neighbours(near, structure.home(it)));
                (can_move && are_alike).then_some(Step::Move { items, to })
            }
            MoveKind::Invert => {
                let users = commonest(callers()?.into_iter().map(|it| structure.home(it)));
                (users.len() == 1).then(|| Step::Invert { user: Destination::Old(users[0]), items })
            }
            MoveKind::Route => {
                let users = commonest(callers()?.into_iter().map(|it| structure.home(it)));
                let through = self
                    .place_at(to, near)
                    .filter(|to| users.iter().chain([&near]).all(|&it| *to != Destination::Old(it)))?;
                Some(Step::Route { users, through, items })
            }
            MoveKind::Wrap => {
                let symbols = items.iter().filter_map(|&it| structure.items[it].symbol).collect();
                Some(Step::Wrap { callers: callers()?, symbols, into: self.module_at(to)? })
            }
            MoveKind::Inline => {
                let passing = forwarded(structure);
                let targets = |&item: &ItemId| {
                    let (targets, total) =
                        passing.get(&item).filter(|_| can_move && !structure.items[item].is_published)?;
                    (2 * targets.len() > *total).then(|| (item, targets.clone()))
                };
                Some(Step::Inline { items: items.iter().map(targets).collect::<Option<_>>()? })
            }
            MoveKind::Merge | MoveKind::Hide => None,
        }
    }
}
