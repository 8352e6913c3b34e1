//! From the steps of a plan to a design that a person can read.

use std::collections::BTreeSet;

use arrears_model::wording::{count, list_some};
use arrears_model::{
    Arrow, CauseType, Constraint, Degree, Design, Figures, Frame, Location, Measure, Move, MoveKind,
    Relocation, Symptom, Usage,
};

use super::interface::with_edit;
use super::simulation::{Destination, Layout, Link, Step};
use super::site::{Rehearsal, Site};
use crate::prospect::frame::Read;
use crate::prospect::structure::{ItemId, ModuleId};
use crate::prospect::{commonest, ranked, tally};

const MOST_ARROWS: usize = 14;

pub struct Describer<'a> {
    pub site: &'a Site<'a>,
    pub today: &'a Layout<'a>,
    pub before: Figures,
    pub measure: Measure,
    pub frame: &'a Frame,
    pub cause: Option<CauseType>,
    pub read: Read<'a>,
    pub rehearsal: &'a dyn Rehearsal,
}

impl Describer<'_> {
    pub fn design(&self, constraints: &[Constraint], steps: &[Step]) -> Design {
        let (structure, before, layout) = (self.site.structure, self.before, self.today.after(steps));
        let after = layout.figures();
        let changed =
            |is_so: fn(f64, f64) -> bool| {
                Vec::from_iter(Measure::ALL.iter().copied().filter(|&it| {
                    before.get(it).zip(after.get(it)).is_some_and(|(then, now)| is_so(now, then))
                }))
            };
        let (improves, worsens) = (changed(|now, then| now < then), changed(|now, then| now > then));
        let moves = Vec::from_iter(steps.iter().map(|it| self.spell(it)));
        let relocation = self.rehearse(&moves);
        let is_edited = |file| {
            relocation.as_ref().is_ok_and(|it| it.changes.iter().any(|it| it.path == structure.path(file)))
                || relocation.is_err()
        };
        let sites = BTreeSet::from_iter(layout.edits.iter().map(|it| it.0.at).filter(|it| is_edited(it.0)));
        let files = BTreeSet::from_iter(sites.iter().map(|it| it.0)).len();
        let leverage = before
            .get(self.measure)
            .zip(after.get(self.measure))
            .map_or(0.0, |(then, now)| ((then - now) * 100.0).round() / 100.0);

        let moved =
            Vec::from_iter((0..structure.items.len()).filter(|&it| layout.file[it] != self.today.file[it]));
        let published = Vec::from_iter(moved.iter().copied().filter(|&it| structure.items[it].is_published));
        let (was_offered, is_offered) = (self.today.surface(), layout.surface());
        let mut trade_offs =
            Vec::from_iter(worsens.iter().map(|&it| {
                format!("More {}: {} in place of {}.", it.title(), after.show(it), before.show(it))
            }));
        trade_offs.extend((!published.is_empty() && relocation.is_err()).then(|| {
            format!(
                "What is published needs a re-export where it was: {}.",
                self.site.ground.some_of(published.iter().copied())
            )
        }));
        let mut modules = self.site.modules.clone();
        commonest(moved.iter().map(|&it| layout.home[it]))
            .into_iter()
            .chain(structure.modules.len()..layout.paths.len())
            .for_each(|it| modules.extend((!modules.contains(&it)).then_some(it)));
        Design {
            id: String::new(),
            constraints: constraints.to_vec(),
            rationale: None,
            before,
            after,
            call_sites_to_edit: sites.len(),
            lines_changed: layout.lines_moved + sites.len(),
            effort: Degree::of(
                layout.lines_moved / if relocation.is_ok() { 100 } else { 10 }
                    + if relocation.is_ok() { files } else { sites.len() },
                30,
                150,
            ),
            risk: Degree::of(files, 5, 20).max(if published.is_empty() || relocation.is_ok() {
                Degree::Low
            } else {
                Degree::Medium
            }),
            leverage,
            addresses_root_cause: self.cause.map(|cause| {
                leverage > 0.0 && moves.iter().any(|it| super::remedies(cause).contains(&it.kind))
            }),
            has_patch: relocation.is_ok(),
            patch_obstacle: relocation.as_ref().err().filter(|_| !steps.is_empty()).cloned(),
            boundaries: self.site.boundaries(self.today, &layout),
            interface: self.site.interface(&layout, &modules, self.read),
            hides: (0..structure.items.len())
                .filter(|&it| was_offered[it] && !is_offered[it])
                .map(|it| structure.key(it))
                .collect(),
            usage: self.usage(&layout, steps, relocation.as_ref().ok()),
            dependency_strategy: self.dependency_strategy(&layout, steps),
            testing_strategy: self.testing_strategy(&moved),
            diagram_before: diagram(self.today, &modules),
            diagram_after: diagram(&layout, &modules),
            trade_offs,
            moves,
            improves,
            worsens,
        }
    }

    fn rehearse(&self, moves: &[Move]) -> Result<Relocation, String> {
        let relocation = self.rehearsal.carry_out(moves)?;
        let is_named =
            |path: &&String| self.site.files.iter().any(|&it| self.site.structure.path(it) == *path);
        match relocation.unredirected.iter().find(is_named).filter(|_| self.site.symptom == Symptom::Cycle) {
            Some(path) => Err(format!("{path} would go on importing the file that the code leaves")),
            None => Ok(relocation),
        }
    }

    fn path(&self, place: &Destination) -> String {
        match place {
            Destination::Old(module) => self.today.paths[*module].clone(),
            Destination::New(path) => path.clone(),
        }
    }

    fn spell(&self, step: &Step) -> Move {
        let structure = self.site.structure;
        let keys = |items: &[ItemId]| {
            let mut items = items.to_vec();
            items.sort_by_key(|&it| std::cmp::Reverse(structure.items[it].lines));
            Vec::from_iter(items.into_iter().map(|it| structure.key(it)))
        };
        let paths =
            |modules: &[ModuleId]| Vec::from_iter(modules.iter().map(|&it| self.today.paths[it].clone()));
        let homes = |items: &[ItemId]| paths(&commonest(items.iter().map(|&it| structure.home(it))));
        let (kind, symbols, from, to) = match step {
            Step::Move { items, to } => (
                if matches!(to, Destination::New(_)) { MoveKind::Split } else { MoveKind::Move },
                keys(items),
                homes(items),
                Some(self.path(to)),
            ),
            Step::Merge { from, into } => (MoveKind::Merge, Vec::new(), paths(from), paths(&[*into]).pop()),
            Step::Hide { items } => (MoveKind::Hide, keys(items), homes(items), None),
            Step::Invert { user, items } => (MoveKind::Invert, keys(items), vec![self.path(user)], None),
            Step::Route { users, items, through } => {
                (MoveKind::Route, keys(items), paths(users), Some(self.path(through)))
            }
            Step::Wrap { callers, symbols, into } => {
                let key = |&it| {
                    format!(
                        "{}::{}",
                        structure.path(structure.facts.symbol(it).file),
                        structure.facts.qualified_name(it)
                    )
                };
                (MoveKind::Wrap, symbols.iter().map(key).collect(), homes(callers), paths(&[*into]).pop())
            }
            Step::Inline { items } => {
                let items = Vec::from_iter(items.iter().map(|it| it.0));
                (MoveKind::Inline, keys(&items), homes(&items), None)
            }
        };
        Move { kind, symbols, from, to }
    }

    /// The first edit to a caller that itself stays where it is, if there is one.
    fn usage(&self, layout: &Layout, steps: &[Step], relocation: Option<&Relocation>) -> Option<Usage> {
        let structure = self.site.structure;
        let is_old = |link: &Link| link.from.max(link.to) < structure.items.len();
        let preference = |(link, position): &&(Link, usize)| {
            (
                layout.home[link.from] != structure.home(link.from),
                self.site.files.contains(&link.at.0),
                structure.is_only_a_type(link.to),
                *position,
            )
        };
        // Within a package, no reference changes.
        let unchanged = layout.links.iter().filter(|it| {
            layout.edits.is_empty() && is_old(it) && layout.file[it.to] != self.today.file[it.to]
        });
        let unchanged =
            Vec::from_iter(unchanged.filter(|it| !self.site.files.contains(&it.at.0)).map(|&it| (it, 0)));
        let &(link, position) =
            layout.edits.iter().chain(&unchanged).filter(|it| is_old(&it.0)).min_by_key(preference)?;
        let name = format!("`{}`", structure.facts.qualified_name(link.symbol));
        let change = match &steps[position] {
            Step::Invert { items, .. } if items.contains(&link.to) => {
                format!("It is handed {name}, and no longer imports it.")
            }
            Step::Invert { items, .. } => {
                format!("It passes {} to {name}.", self.site.ground.some_of(items.iter().copied()))
            }
            Step::Route { through, .. } => format!("It imports {name} from `{}`.", self.path(through)),
            Step::Wrap { symbols, into, .. } => {
                format!(
                    "It calls the new function in `{}`, in place of {name}{}.",
                    layout.paths[*into],
                    if symbols.len() > 1 { " and the others" } else { "" }
                )
            }
            Step::Inline { items } => format!(
                "It calls {} in place of {name}.",
                self.site
                    .ground
                    .some_of(items.iter().filter(|it| it.0 == link.to).flat_map(|it| it.1.clone()))
            ),
            _ if layout.home[link.from] == layout.home[link.to] => format!(
                "It shares `{}` with {name}, and needs no import.",
                layout.paths[layout.home[link.to]]
            ),
            _ => format!("It takes {name} from `{}`.", layout.paths[layout.home[link.to]]),
        };
        let at = self.site.ground.excerpt(Location { file: link.at.0, line: link.at.1 }, self.read)?;
        let usage =
            Usage { caller: structure.key(link.from), at, change, before: Vec::new(), after: Vec::new() };
        Some(relocation.into_iter().fold(usage, |usage, it| with_edit(usage, link.at.0, self.site, it)))
    }

    fn dependency_strategy(&self, layout: &Layout, steps: &[Step]) -> String {
        let edges = |layout: &Layout| BTreeSet::from_iter(layout.crossing().flat_map(|it| layout.hops(it)));
        let (then, now) = (edges(self.today), edges(layout));
        let ports = steps.iter().filter(|it| matches!(it, Step::Invert { .. })).count();
        let handed = if ports == 0 {
            String::new()
        } else {
            format!(" It declares {} for what is handed in.", count(ports, "interface"))
        };
        format!(
            "It removes {} and adds {}.{handed}",
            count(then.difference(&now).count(), "cross-module edge"),
            now.difference(&then).count()
        )
    }

    fn testing_strategy(&self, moved: &[ItemId]) -> String {
        let (structure, facts) = (self.site.structure, self.site.structure.facts);
        let symbols = moved.iter().filter_map(|&it| structure.items[it].symbol);
        let users = symbols
            .flat_map(|it| facts.graph.incoming(facts.graph.symbol(it)))
            .filter(|it| facts.is_test_code(it.from));
        let tests = Vec::from_iter(
            commonest(users.filter_map(|it| facts.file_of(it.from)))
                .into_iter()
                .map(|it| format!("`{}`", structure.path(it))),
        );
        let follow = match () {
            _ if moved.is_empty() => String::new(),
            _ if tests.is_empty() => " No test names the code that moves.".to_owned(),
            _ => format!(" Tests that name the code that moves: {}.", list_some(tests, 3)),
        };
        format!("{}{follow}", self.frame.testing)
    }
}

/// The heaviest uses among some modules, and then the two heaviest of each with others.
fn diagram(layout: &Layout, modules: &[ModuleId]) -> Vec<Arrow> {
    let all = ranked(tally(layout.crossing().flat_map(|it| layout.hops(it))));
    let is_inner = |&(from, to): &(ModuleId, ModuleId)| modules.contains(&from) && modules.contains(&to);
    let outer = |module: &ModuleId| {
        Vec::from_iter(
            all.iter().filter(|(pair, _)| !is_inner(pair) && [pair.0, pair.1].contains(module)).take(2),
        )
    };
    let arrows =
        all.iter().filter(|it| is_inner(&it.0)).chain(modules.iter().flat_map(outer)).take(MOST_ARROWS);
    arrows
        .map(|&((from, to), references)| Arrow {
            from: layout.paths[from].clone(),
            to: layout.paths[to].clone(),
            references,
        })
        .collect()
}
