//! What the loop's commands print.

use arrears_model::Counts;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Budget, Objection, Target, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    NoChanges,
    PendingPr,
    Budget,
    CircuitBreaker,
    /// Other branches have had this run's reports.
    MaxTargets,
}

/// What a run did for a branch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Course {
    Skipped,
    NothingToReport,
    Rejected,
    /// The report passed, and went nowhere.
    Logged,
    /// It opened a pull request.
    Proposed,
    Refreshed,
    Pushed,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Visit {
    pub branch: String,
    #[serde(rename = "result")]
    pub course: Course,
    /// Why it was skipped.
    #[serde(rename = "reason")]
    pub skip: Option<Skip>,
    pub detail: String,
    pub report_file: Option<String>,
    pub counts: Option<Counts>,
    /// Its address.
    pub pull_request: Option<String>,
    pub objections: Vec<Objection>,
}

impl Visit {
    pub(super) fn new(branch: &str) -> Self {
        Self {
            branch: branch.to_owned(),
            course: Course::Skipped,
            skip: None,
            detail: String::new(),
            report_file: None,
            counts: None,
            pull_request: None,
            objections: Vec::new(),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopRun {
    pub schema: &'static str,
    pub targets: Vec<Visit>,
    /// If there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<arrears_model::judge::JudgeUsage>,
}

impl LoopRun {
    pub const SCHEMA: &str = "arrears.loop-run/1";
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Ruling {
    Approve,
    Reject,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopCheck {
    pub schema: &'static str,
    pub verdict: Ruling,
    /// The report that was checked, if there is one.
    pub report_file: Option<String>,
    pub changed_files: Vec<String>,
    pub objections: Vec<Objection>,
}

impl LoopCheck {
    pub const SCHEMA: &str = "arrears.loop-check/1";
}

/// The state, after `status`, `promote` or `reset`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopStatus {
    pub schema: &'static str,
    pub targets: Vec<TargetStatus>,
    /// Today's.
    pub usage: Usage,
    pub budget: Budget,
    /// It has changes that are only in this clone.
    pub is_unpushed: bool,
}

impl LoopStatus {
    pub const SCHEMA: &str = "arrears.loop-status/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TargetStatus {
    pub branch: String,
    pub breaker_open: bool,
    #[serde(flatten)]
    pub state: Target,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopInit {
    pub schema: &'static str,
    pub file: &'static str,
    /// What the repository still needs.
    pub next_steps: Vec<String>,
}

impl LoopInit {
    pub const SCHEMA: &str = "arrears.loop-init/1";
}
