//! What `--prove` did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;

/// The name of the check that records what a proof made of a claim.
pub const PROOF: &str = "proof";

vocabulary! {
    TrialOutcome {
        /// The untouched copy passed, and the deletions were tested.
        Completed = "completed",
        RedBaseline = "red_baseline",
        /// The commands gave different results for the same files.
        Flaky = "flaky",
        /// There was no command to run.
        NotRun = "not_run",
    }
}

/// The test of all the deletions that one list of commands can check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    /// What installs the dependencies, if that was needed.
    pub install: Vec<String>,
    pub commands: Vec<String>,
    pub outcome: TrialOutcome,
    pub detail: String,
    /// The end of what a failing baseline printed.
    pub output: Option<String>,
    /// How often the commands were run.
    pub runs: usize,
    /// Claims that rose to C4.
    pub proven: usize,
    /// Claims that were retained.
    pub refuted: usize,
    /// Claims that stay as they were.
    pub unproven: usize,
}

/// What a trial made of one claim.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Proven(String),
    Refuted { detail: String, output: String },
    Unproven(String),
}
