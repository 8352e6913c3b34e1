//! What known code has been given so far.

use arrears_model::{Name, RuntimeId, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow_graph::{Cause, LibraryId, Node, Object, Rule};

#[derive(Default)]
pub struct Known {
    pub roots: FxHashMap<Name, Node>,
    pub states: FxHashMap<Name, Node>,
    pub finders: FxHashMap<SymbolId, Node>,
    pub keepers: FxHashMap<Node, Keeper>,
    pub kept: FxHashSet<(Node, Object)>,
    pub shown: FxHashSet<Object>,
    pub released: FxHashSet<(Object, Option<LibraryId>)>,
    /// By the node of a symbol, whether all that it holds is released.
    pub is_released: Vec<bool>,
    /// By symbol, whether a summary has been found to name it.
    pub is_summarised: Vec<bool>,
    pub leaks: Leaks,
}

/// What may get from known code to a stranger, by way of our code.
#[derive(Default)]
pub struct Leaks {
    /// For each runtime, one place where a stranger is given a value.
    pub causes: FxHashMap<RuntimeId, Cause>,
    /// The objects that known code could hand back.
    pub returnable: FxHashSet<Object>,
    /// Those of them that have not escaped this way, each with its runtime.
    pub pending: Vec<(Object, RuntimeId)>,
}

#[derive(Default)]
pub struct Keeper {
    pub held: Vec<Object>,
    /// What is done with each of those.
    pub rules: Vec<Rule>,
    pub escaped: Option<Cause>,
}

impl Known {
    pub fn new(symbols: usize) -> Self {
        Self { is_released: vec![false; 3 * symbols], is_summarised: vec![false; symbols], ..Self::default() }
    }
}
