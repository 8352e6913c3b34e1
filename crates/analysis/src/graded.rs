//! A claim with its status and tier, and what later steps need to know of its draft.

use arrears_model::{Claim, NodeId};

use crate::rules::Rule;

pub struct Graded {
    pub rule: &'static Rule,
    pub node: NodeId,
    pub claim: Claim,
    /// From the draft's case, if it had one.
    pub subject: Option<String>,
    pub steps: Vec<String>,
    /// It is to be reported.
    pub is_selected: bool,
}
