//! What a patch takes out, and what that does to a file.

use std::collections::BTreeSet;

use crate::{Facts, NodeId, SymbolId};

#[derive(Clone, Debug, Default)]
pub struct Removal {
    /// Files, symbols and dependencies.
    pub nodes: BTreeSet<NodeId>,
    /// Symbols that stay, but are no longer exported.
    pub exports: BTreeSet<SymbolId>,
}

impl Removal {
    /// Whether the node goes, on its own or with something that holds it.
    pub fn takes(&self, facts: &Facts, node: NodeId) -> bool {
        facts.holders(node).any(|it| self.nodes.contains(&it))
    }

    pub fn union<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.nodes.extend(&part.nodes);
            all.exports.extend(&part.exports);
        }
        all
    }
}

/// One file before and after a patch, in the bytes that are on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub before: Vec<u8>,
    /// `None` if the file is deleted.
    pub after: Option<Vec<u8>>,
}
