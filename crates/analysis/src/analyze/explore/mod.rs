//! The first wave: modules, chains of calls and anchors, from each angle.

mod building;
mod running;
mod thinking;

use arrears_model::analyze::{Angle, Exploration};
use arrears_model::{Edge, EdgeKind, Location, NodeId, SymbolId};

use super::Footprint;
use super::subject::extend_anew;
use crate::prospect::commonest;

const MOST_ANCHORS: usize = 8;
const MOST_MODULES: usize = 20;
const MOST_CHAINS: usize = 4;
/// How many steps a chain takes from its start.
const DEPTH: usize = 3;

/// An exploration as it is being made.
struct Notes<'a> {
    footprint: &'a Footprint<'a>,
    made: Exploration,
}

#[derive(Clone, Copy, PartialEq)]
enum Towards {
    Callers,
    Callees,
}

impl Footprint<'_> {
    /// `None` for an angle that only a judge can take.
    pub fn explore(&self, angle: Angle) -> Option<Exploration> {
        let mut notes = Notes { footprint: self, made: Exploration::new(angle) };
        notes.modules(self.modules());
        match angle {
            Angle::ExternalResearch => return None,
            Angle::Concept => thinking::concept(&mut notes),
            Angle::Comparison => thinking::comparison(&mut notes),
            Angle::Decision => thinking::decision(&mut notes),
            _ if self.nodes.is_empty() => notes.say("The subject matches no code."),
            _ if !self.is_parsed() => notes.say("Not all of it is code that arrears parses."),
            Angle::Architecture => building::architecture(&mut notes),
            Angle::Implementation => building::implementation(&mut notes),
            Angle::Performance => running::performance(&mut notes),
            Angle::Security => running::security(&mut notes),
        }
        Some(notes.made)
    }
}

impl Notes<'_> {
    fn say(&mut self, finding: impl Into<String>) {
        self.made.findings.push(finding.into());
    }

    fn modules<'m>(&mut self, modules: impl IntoIterator<Item = &'m str>) {
        extend_anew(&mut self.made.modules, modules.into_iter().take(MOST_MODULES).map(str::to_owned));
        self.made.modules.truncate(MOST_MODULES);
    }

    fn anchor(&mut self, at: Location, note: String) {
        let (terrain, anchors) = (self.footprint.terrain, &mut self.made.anchors);
        if anchors.len() < MOST_ANCHORS
            && !anchors.iter().any(|it| it.file == terrain.path(at.file) && it.line == at.line)
        {
            anchors.extend(terrain.anchor(at, note));
        }
    }

    fn anchor_edge(&mut self, edge: &Edge) {
        let terrain = self.footprint.terrain;
        if let Some(file) = terrain.facts.file_of(edge.from).filter(|_| edge.line > 0) {
            let verb = if edge.kind == EdgeKind::Override { "overrides" } else { "uses" };
            self.anchor(
                Location { file, line: edge.line },
                format!("`{}` {verb} `{}`", terrain.name(edge.from), terrain.name(edge.to)),
            );
        }
    }

    /// From each of the first symbols, by the functions that it has the most references from or to.
    fn chains(&mut self, starts: impl IntoIterator<Item = SymbolId>, towards: Towards) {
        let (terrain, graph) = (self.footprint.terrain, &self.footprint.terrain.facts.graph);
        let is_function =
            |&it: &NodeId| terrain.symbol_at(it).is_some_and(|it| terrain.facts.shapes.routine(it).is_some());
        let neighbours = |node: NodeId| {
            let is_use = |it: &&Edge| it.kind == EdgeKind::Use;
            let all: Vec<_> = match towards {
                Towards::Callers => graph.incoming(node).filter(is_use).map(|it| it.from).collect(),
                Towards::Callees => graph.outgoing(node).filter(is_use).map(|it| it.to).collect(),
            };
            commonest(all.into_iter().filter(is_function))
        };
        for start in starts.into_iter().take(4 * MOST_CHAINS) {
            let mut chain = vec![graph.symbol(start)];
            for _ in 0..DEPTH {
                let next = neighbours(chain[chain.len() - 1])
                    .into_iter()
                    .filter(|&it| chain.iter().all(|&own| terrain.name(own) != terrain.name(it)));
                // One that leads on, and into another file, shows the most.
                let home = terrain.home(chain[chain.len() - 1]);
                let Some(next) =
                    next.take(20).min_by_key(|&it| (neighbours(it).is_empty(), terrain.home(it) == home))
                else {
                    break;
                };
                chain.push(next);
            }
            if towards == Towards::Callers {
                chain.reverse();
            }
            let names = Vec::from_iter(chain.into_iter().map(|it| terrain.name(it)));
            if names.len() > 1 && self.made.chains.len() < MOST_CHAINS {
                extend_anew(&mut self.made.chains, [names]);
            }
        }
    }
}
