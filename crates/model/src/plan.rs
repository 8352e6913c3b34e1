//! The results of the `plan` commands. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;

vocabulary! {
    PlanStatus {
        Draft = "Draft",
        Approved = "Approved",
        InProgress = "InProgress",
        Verification = "Verification",
        Complete = "Complete",
        Blocked = "Blocked",
    }
}

vocabulary! {
    /// What a run made of a task.
    TaskStatus {
        Passed = "PASSED",
        /// Its `skip_if` says that it is done already.
        Skipped = "SKIPPED-IDEMPOTENT",
        /// It has no commands.
        NeedsAgent = "NEEDS-AGENT",
        /// It failed, and other tasks depend on it.
        FailedBlocking = "FAILED-BLOCKING",
        FailedIsolated = "FAILED-ISOLATED",
        HaltedUpstream = "HALTED-UPSTREAM",
        /// Nothing was run.
        Ready = "READY",
    }
}

impl TaskStatus {
    pub fn is_done(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::FailedBlocking | Self::FailedIsolated)
    }
}

vocabulary! {
    /// What a task's `skip_if` says of it.
    TaskState {
        Done = "DONE",
        Open = "OPEN",
        /// It timed out.
        Unread = "UNREAD",
        /// There is none, or it was not run.
        Unproven = "UNPROVEN",
    }
}

vocabulary! {
    PlanVerdict {
        Ready = "READY",
        NeedsHuman = "NEEDS-HUMAN",
        NotReady = "NOT-READY",
    }
}

/// One run of one command.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub command: String,
    /// Null if it was killed.
    pub exit: Option<i32>,
    pub timed_out: bool,
    pub seconds: f64,
    /// The end of what it printed.
    pub output: String,
}

impl Attempt {
    /// A clause.
    pub fn outcome(&self) -> String {
        match self.exit {
            Some(code) => format!("`{}` exited with {code}", self.command),
            None => format!("`{}` {}", self.command, if self.timed_out { "timed out" } else { "was killed" }),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskRun {
    pub id: String,
    pub status: TaskStatus,
    pub detail: String,
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PlanRun {
    pub schema: String,
    pub plan: String,
    pub plan_id: String,
    pub executed: bool,
    /// In the order in which they run.
    pub tasks: Vec<TaskRun>,
    /// Where this document was saved, for `mark-done --from`.
    pub log: Option<String>,
}

impl PlanRun {
    pub const SCHEMA: &str = "arrears.plan-run/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Marked {
    pub schema: &'static str,
    pub plan: String,
    pub tasks: Vec<MarkedTask>,
}

impl Marked {
    pub const SCHEMA: &str = "arrears.plan-mark/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MarkedTask {
    pub id: String,
    /// What the log says. Null if there is no evidence.
    pub evidence: Option<TaskStatus>,
    pub steps_ticked: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TaskCheck {
    pub id: String,
    pub state: TaskState,
    pub reason: String,
    pub steps: usize,
    pub open_steps: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Readiness {
    pub schema: &'static str,
    pub plan: String,
    pub plan_id: String,
    pub status: PlanStatus,
    pub verdict: PlanVerdict,
    pub executed: bool,
    pub tasks: Vec<TaskCheck>,
    /// The open NOW rows of its backlog.
    pub open_rows: Vec<String>,
    /// The open steps whose headings do not say which task they belong to.
    #[serde(default)]
    pub unassigned_steps: Vec<String>,
    /// Open boxes that are neither steps nor NOW rows. They do not block.
    pub other_open_boxes: usize,
    /// What stands between it and READY.
    pub remains: Vec<String>,
}

impl Readiness {
    pub const SCHEMA: &str = "arrears.plan-readiness/1";
}

vocabulary! {
    Decision {
        Complete = "complete",
        KeepOpen = "keep-open",
        /// "Mark Complete" was chosen, and the verdict is not READY.
        Refused = "refused",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Closeout {
    pub schema: &'static str,
    pub decision: Decision,
    pub readiness: Readiness,
    /// From the logs of the runs that this checkout still has.
    pub cost: String,
}

impl Closeout {
    pub const SCHEMA: &str = "arrears.plan-close/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlanSync {
    pub schema: &'static str,
    pub plan: String,
    /// The issue that was closed.
    pub issue: String,
}

impl PlanSync {
    pub const SCHEMA: &str = "arrears.plan-sync/1";
}

/// A line of `.arrears/work.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Work {
    pub schema: String,
    pub plan: String,
    pub branch: String,
    /// The commit at which it left the default branch.
    pub base: Option<String>,
    pub pull_request: Option<u64>,
}

impl Work {
    pub const SCHEMA: &str = "arrears.work/1";
}

vocabulary! {
    BranchState {
        Open = "open",
        Merged = "merged",
        /// It is gone, or its pull request was closed, with no sign of a merge.
        Closed = "closed",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlanBranch {
    pub name: String,
    pub pull_request: Option<u64>,
    pub state: BranchState,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OverduePlan {
    pub plan: String,
    pub status: PlanStatus,
    pub branches: Vec<PlanBranch>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlanAudit {
    pub schema: &'static str,
    /// How many plans the registry has.
    pub registered: usize,
    /// Those whose work has ended, and that are not Complete.
    pub plans: Vec<OverduePlan>,
}

impl PlanAudit {
    pub const SCHEMA: &str = "arrears.plan-audit/1";
}
