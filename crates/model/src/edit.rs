//! What a patch takes out, and what it has to know in order to leave the rest whole.

use std::collections::BTreeSet;

use crate::{Facts, FileId, Name, NodeId, SymbolId};

/// An import, or a name that a file offers.
#[derive(Debug)]
pub struct Binding {
    pub file: FileId,
    pub line: u32,
    pub kind: BindingKind,
    pub specifier: Option<Name>,
    /// The name that it takes or offers, unless it takes a whole module.
    pub name: Option<Name>,
    /// The symbols and files that it stands for.
    pub denotes: Vec<NodeId>,
    pub loads: Vec<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Import,
    /// An import of every name.
    Star,
    Export,
}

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
