//! A claim with its status and tier, and what later steps need to know of its draft.

use arrears_model::{Claim, NodeId, Rewrite};

use crate::question::Question;
use crate::rules::Rule;

pub struct Graded {
    pub rule: &'static Rule,
    pub node: NodeId,
    pub claim: Claim,
    /// From the draft's case, if it had one.
    pub subject: Option<String>,
    pub steps: Vec<String>,
    pub rewrites: Vec<Rewrite>,
    /// What an item that may be unused waits for.
    pub question: Option<Question>,
    /// The code that uses it, if it is in doubt only because that is.
    pub user: Option<NodeId>,
    /// It is to be reported.
    pub is_selected: bool,
}
