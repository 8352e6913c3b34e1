//! The imports and exports of a file, which a patch must leave whole.

use crate::{FileId, Name, NodeId};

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
    /// Only a type checker reads it.
    pub is_type_only: bool,
    /// It stands in a declaration, and so loads nothing until that runs.
    pub is_deferred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Import,
    /// An import of every name.
    Star,
    Export,
}
