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
