//! The code that reflects on a foreign object, and what it has reached so far.

use arrears_model::{FileId, SymbolId};
use rustc_hash::FxHashSet;

use crate::flow_graph::{Index, Object};

#[derive(Default)]
pub struct Blind {
    /// The files that may choose any member.
    pub choosers: FxHashSet<FileId>,
    /// The sites that may choose a private one too.
    pub prying: Vec<Index>,
    /// The sites that list subclasses, each with whether its class need not have escaped.
    pub listers: Vec<(Index, bool)>,
    pub indexed: FxHashSet<Object>,
    pub exposed: FxHashSet<Object>,
    pub doubted: FxHashSet<SymbolId>,
}
