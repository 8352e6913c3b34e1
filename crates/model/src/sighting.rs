//! What sources other than the repository say of its code: coverage, telemetry and other checkouts.

use std::collections::BTreeMap;

use crate::{Name, NodeId, SymbolId};

#[derive(Debug, Default)]
pub struct Sightings {
    pub seen: Vec<Sighting>,
    /// Functions that did not run in production although their file did, with the data that says so.
    pub idle: BTreeMap<SymbolId, Name>,
    /// Other checkouts were searched.
    pub has_consumers: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub subject: NodeId,
    pub sight: Sight,
    /// The data file, or the place in another checkout.
    pub source: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sight {
    RanInTests,
    RanInProduction,
    /// Another checkout refers to it.
    Used,
    /// Another checkout uses a member with its name.
    Called,
    /// Another checkout could reach it through a string or a computed name.
    Hinted,
}
