//! The items that the answers in arrears.toml are about.

use arrears_model::{Answer, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Settled<'a> {
    /// Items that someone says are used.
    pub used: Vec<(NodeId, &'a Answer)>,
    /// Items that no doubt may reach any more, with what is inside them.
    pub unused: FxHashSet<NodeId>,
    /// Those, and all that was in doubt behind them, each with the answer that freed it.
    pub freed: FxHashMap<NodeId, &'a Answer>,
    /// For an item that has a question left, those that are answered.
    pub answered: FxHashMap<NodeId, Vec<&'a str>>,
}
