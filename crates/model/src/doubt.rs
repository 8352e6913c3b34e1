//! What the code cannot tell, as questions for a person, and the answers that were given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ClaimId;

/// One question, and the claims that wait for its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Doubt {
    /// `q-` and 16 hex digits. It depends on the kind of question and its origin.
    pub id: String,
    pub question: String,
    /// The library, package, file or mechanism that raises it.
    pub origin: String,
    /// The heaviest first.
    pub claims: Vec<ClaimId>,
    /// Of those claims, and of the code that only they use.
    pub lines: u32,
}

/// A person's word on whether some code is used. Of two on one claim, the later holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// The question that it answers. Unset, it answers every doubt about its claims.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    pub used: bool,
    pub reason: String,
    /// Whose word it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// It says nothing of code that comes into the same doubt later.
    pub claims: Vec<ClaimId>,
}

impl Answer {
    /// How the reason of a claim that an answer retains begins.
    pub const USED: &str = "Settled as used";

    /// As in `on the word of ops, in arrears.toml: No job calls it`.
    pub fn word(&self) -> String {
        match &self.by {
            Some(by) => format!("on the word of {by}, in arrears.toml: {}", self.reason),
            None => format!("in arrears.toml: {}", self.reason),
        }
    }
}
