//! The attempts to refute a lead. Each check says what the observations in its field mean.
//!
//! A new check is one file and one line in [`ALL`].

mod consumers;
mod dependencies;
mod dynamic_use;
mod entry_points;
mod gaps;
mod implicit_use;
mod keep;
mod obligations;
mod outsiders;
mod runtime;
mod side_effects;
mod text;
mod unknowns;

use arrears_model::{Edge, EdgeKind, Facts, Node};

pub use consumers::CHECK as CONSUMERS;
pub use keep::{CHECK as KEEP_CHECK, NAME as KEEP, covers_every_lens, kept_by, kept_from_one_lens};
pub use obligations::NAME as OBLIGATIONS;
pub use runtime::NAME as RUNTIME;
pub use text::NAME as TEXT;

use crate::Request;
use crate::evidence::{Effect, Evidence, Meaning};
use crate::reach::Reach;
use crate::settled::Settled;
use crate::topics::{self, Topic};

/// In the order in which their evidence makes the best explanation.
pub const ALL: &[&Check] = &[
    &keep::CHECK,
    &runtime::CHECK,
    &consumers::CHECK,
    &obligations::CHECK,
    &side_effects::CHECK,
    &dependencies::CHECK,
    &text::CHECK,
    &dynamic_use::CHECK,
    &implicit_use::CHECK,
    &outsiders::CHECK,
    &unknowns::CHECK,
    &entry_points::CHECK,
    &gaps::CHECK,
];

pub struct Check {
    pub name: &'static str,
    /// What it reports when it finds nothing.
    pub searched: &'static str,
    pub applies_to: fn(Node) -> bool,
    /// What its doubts ask.
    pub topic: &'static Topic,
    /// What each kind of edge means.
    pub reads: &'static [(EdgeKind, Meaning)],
    /// Whether a doubtful edge is worth a flag, given what is known to be in use.
    pub heeds: fn(&Context, &Edge) -> bool,
    /// Refutations and doubts that no edge carries.
    pub refutes: fn(&Context) -> Vec<Evidence>,
    pub doubts: fn(&Context) -> Vec<Evidence>,
    /// Doubts about what is still unexplained after all of those.
    pub suspects: fn(&Context) -> Vec<Evidence>,
}

impl Check {
    const DEFAULT: Self = Self {
        name: "",
        searched: "",
        applies_to: |node| !matches!(node, Node::Dependency(_) | Node::Resource(_)),
        topic: &topics::OUTSIDE,
        reads: &[],
        heeds: |_, _| true,
        refutes: |_| Vec::new(),
        doubts: |_| Vec::new(),
        suspects: |_| Vec::new(),
    };
}

pub struct Context<'a> {
    pub facts: &'a Facts,
    pub request: &'a Request<'a>,
    pub settled: &'a Settled<'a>,
    /// What is known or suspected so far to be in use.
    pub product: &'a Reach,
    pub with_tests: &'a Reach,
}

pub fn refutations(context: &Context) -> Vec<Evidence> {
    gather(context, true)
}

/// Call it once the refutations have been followed: several doubts depend on what is left over.
pub fn doubts(context: &Context) -> Vec<Evidence> {
    gather(context, false)
}

/// Call it once the doubts have been followed too.
pub fn suspicions(context: &Context) -> Vec<Evidence> {
    let by_check = ALL.iter().enumerate().flat_map(|(check, it)| {
        (it.suspects)(context)
            .into_iter()
            .filter(|it| !context.facts.once_used.contains(&it.subject))
            .map(move |found| Evidence { check, ..found })
    });
    by_check.collect()
}

fn gather(context: &Context, refuting: bool) -> Vec<Evidence> {
    let mut readers = [None; 256];
    for (position, check) in ALL.iter().enumerate() {
        for (kind, meaning) in
            check.reads.iter().filter(|(_, meaning)| (meaning.effect == Effect::Refutes) == refuting)
        {
            readers[*kind as usize] = Some((position, meaning));
        }
    }
    let mut found = vec![Vec::new(); ALL.len()];
    for edge in context.facts.graph.edges() {
        if let Some((check, meaning)) =
            readers[edge.kind as usize].filter(|(check, _)| refuting || (ALL[*check].heeds)(context, edge))
        {
            found[check].push(Evidence::from_edge(context.facts, edge, meaning));
        }
    }
    let by_check = ALL.iter().zip(found).enumerate().flat_map(|(position, (check, from_edges))| {
        let others = if refuting { check.refutes } else { check.doubts }(context);
        from_edges.into_iter().chain(others).map(move |evidence| Evidence { check: position, ..evidence })
    });
    by_check.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An observation that no check reads would protect nothing.
    #[test]
    fn every_observation_has_exactly_one_reader() {
        let mut read: Vec<_> =
            ALL.iter().flat_map(|check| check.reads).map(|(kind, _)| *kind as usize).collect();
        read.sort_unstable();
        assert_eq!(read, Vec::from_iter(EdgeKind::Hook as usize + 1..=EdgeKind::KeepComment as usize));
    }
}
