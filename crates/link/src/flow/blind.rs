//! The code that reflects on a foreign object, and what it has reached so far.

use arrears_model::{FileId, SymbolId};
use rustc_hash::FxHashSet;

use crate::flow_graph::{Choice, Index, Object};

#[derive(Default)]
pub struct Blind {
    /// The files that may choose any member.
    pub choosers: FxHashSet<FileId>,
    /// The sites that may choose one of any object that has escaped.
    pub sites: Vec<Index>,
    /// Those that only read one.
    pub readers: Vec<Index>,
    /// Those that read or set any field.
    pub field_users: Vec<Index>,
    /// The sites that list subclasses, each with whether its class need not have escaped.
    pub listers: Vec<(Index, bool)>,
    /// Each with whether that takes in its private members.
    pub exposed: FxHashSet<(Object, Choice, bool)>,
    pub doubted: FxHashSet<SymbolId>,
}
