//! What a patch takes out, and what that does to a file.

use std::collections::BTreeSet;

use crate::{DependencyId, Facts, FileId, NodeId, SymbolId};

/// A change to code that stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rewrite {
    /// Takes out one of [`Facts::constant_branches`], and keeps its alternative.
    DropBranch(usize),
    /// Drops a parameter, given by its index, from a function and from every call.
    DropParameter { function: SymbolId, index: usize },
    /// Declares a dependency in another manifest instead.
    Move { dependency: DependencyId, to: FileId },
    /// Has every call of one function call another, and removes the first.
    Redirect { from: SymbolId, to: SymbolId, kinship: Kinship },
}

/// How a function stands to the one that takes its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    /// They share a type, a file or a package of the language, so the same way leads to both.
    Sibling,
    /// It calls the other, so its file has a name for that.
    Caller,
    Stranger,
}

#[derive(Clone, Debug, Default)]
pub struct Removal {
    /// Files, symbols, dependencies and resources.
    pub nodes: BTreeSet<NodeId>,
    /// Symbols that stay, but are no longer exported.
    pub exports: BTreeSet<SymbolId>,
    pub rewrites: BTreeSet<Rewrite>,
    pub splices: Vec<Splice>,
    /// Files that are left as they are, whatever that leaves undone.
    pub spared: BTreeSet<FileId>,
}

/// Other text in the place of some bytes of a source file.
#[derive(Clone, Debug)]
pub struct Splice {
    pub file: FileId,
    pub span: std::ops::Range<usize>,
    pub with: String,
}

impl Removal {
    /// Whether the node goes, on its own or with something that holds it.
    pub fn takes(&self, facts: &Facts, node: NodeId) -> bool {
        facts.holders(node).any(|it| self.nodes.contains(&it))
    }

    pub fn add(&mut self, other: &Self) {
        self.nodes.extend(&other.nodes);
        self.exports.extend(&other.exports);
        self.rewrites.extend(&other.rewrites);
        self.splices.extend(other.splices.iter().cloned());
        self.spared.extend(&other.spared);
    }

    pub fn union<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.add(part));
        all
    }
}

/// One file before and after a patch, in the bytes that are on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    /// Empty for a new file.
    pub before: Vec<u8>,
    /// `None` if the file is deleted.
    pub after: Option<Vec<u8>>,
}

impl Change {
    /// `None` for a new file. No patch edits one that is empty.
    pub fn original(&self) -> Option<&[u8]> {
        (!self.before.is_empty() || self.after.as_ref().is_none_or(Vec::is_empty)).then_some(&self.before)
    }
}

/// The smallest parts in which declarations can leave a file.
pub struct Division {
    /// In the order of the file.
    pub pieces: Vec<Piece>,
    /// The names of which each file would get its own, such as a logger.
    pub copied: Vec<String>,
    /// The words that a new file cannot be named for.
    pub reserved: BTreeSet<String>,
}

pub struct Piece {
    pub names: Vec<String>,
    /// The pieces that it would have to import.
    pub needs: Vec<usize>,
    /// Why it cannot leave, as a clause.
    pub anchor: Option<String>,
    /// It needs a file that loads its own, so it cannot be loaded before that.
    pub is_entangled: bool,
}

/// What moving declarations does to the files.
#[derive(Default)]
pub struct Relocation {
    /// In path order.
    pub changes: Vec<Change>,
    /// The names that their old files go on offering.
    pub still_offered: Vec<String>,
    /// The files that go on importing a name from its old file.
    pub unredirected: Vec<String>,
    /// The tests that patch a name which several files now have, and whose words decided which file is meant.
    pub guessed_mocks: BTreeSet<String>,
}
