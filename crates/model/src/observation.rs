//! What is said of the code from outside it: by coverage, telemetry, other checkouts, proofs and settings.

use std::collections::BTreeMap;

use crate::{Check, Name, NodeId, SymbolId};

#[derive(Debug, Default)]
pub struct Observations {
    pub seen: Vec<Observation>,
    /// Functions that did not run in production although their file did, with the data that says so.
    pub idle: BTreeMap<SymbolId, Name>,
    /// Other checkouts were searched.
    pub has_consumers: bool,
    /// What an earlier proof could not take out, with its check.
    pub failed: BTreeMap<NodeId, Check>,
    /// What a keep or an entry that matches nothing may have meant, with the words for that setting.
    pub maybe_kept: Vec<(NodeId, Name)>,
}

impl Observations {
    /// The same for another version of the repository, given where each node is in that. Only what speaks for
    /// keeping code is carried over.
    pub fn carried_over(&self, counterparts: impl Fn(NodeId) -> Vec<NodeId>) -> Self {
        let seen = self.seen.iter().flat_map(|&it| {
            counterparts(it.subject).into_iter().map(move |subject| Observation { subject, ..it })
        });
        let failed = self
            .failed
            .iter()
            .flat_map(|(&node, check)| counterparts(node).into_iter().map(|it| (it, check.clone())));
        let kept = self
            .maybe_kept
            .iter()
            .flat_map(|&(node, words)| counterparts(node).into_iter().map(move |it| (it, words)));
        Self {
            seen: seen.collect(),
            idle: BTreeMap::new(),
            has_consumers: self.has_consumers,
            failed: failed.collect(),
            maybe_kept: kept.collect(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub subject: NodeId,
    pub observed: ObservationKind,
    /// The data file, or the place in another checkout.
    pub source: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObservationKind {
    RanInTests,
    RanInProduction,
    /// Another checkout refers to it.
    Used,
    /// Another checkout uses a member with its name.
    Called,
    /// Another checkout could reach it through a string or a computed name.
    Hinted,
}
