//! The result of `arrears sweep`. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{ClaimId, Closeout, LessonProposal};

vocabulary! {
    /// In the order of the harvest.
    #[schemars(rename = "LeftoverKind")]
    FollowUpKind {
        Defer = "defer",
        Note = "note",
        UntouchedCopy = "untouched-copy",
        UsualCompanion = "usual-companion",
        OpenImpact = "open-impact",
        Untested = "untested",
        Undocumented = "undocumented",
        StaleName = "stale-name",
        StaleDefault = "stale-default",
        MissingTranslation = "missing-translation",
        Marker = "marker",
        SkippedTest = "skipped-test",
        FocusedTest = "focused-test",
        Suppression = "suppression",
        ConflictMarker = "conflict-marker",
        Breakpoint = "breakpoint",
        DebugOutput = "debug-output",
        Stub = "stub",
        CommentedCode = "commented-code",
        StrayFile = "stray-file",
        LockfileDrift = "lockfile-drift",
        BrokenLink = "broken-link",
        /// Any other signal of `detect`.
        Signal = "signal",
        DeadCode = "dead-code",
        ConstantFlag = "constant-flag",
        Duplicate = "duplicate",
        Warning = "warning",
        FailedCheck = "failed-check",
        CheckNotRun = "check-not-run",
        UnprovenTask = "unproven-task",
        Unparsed = "unparsed",
    }
}

impl FollowUpKind {
    /// Whether `sweep --check` fails on it.
    pub fn blocks_merge(self) -> bool {
        matches!(self, Self::FocusedTest | Self::ConflictMarker | Self::Breakpoint | Self::LockfileDrift)
    }

    /// Which of the seven sources gives it.
    pub fn source(self) -> usize {
        let firsts = [
            Self::Defer,
            Self::Note,
            Self::UntouchedCopy,
            Self::Untested,
            Self::Marker,
            Self::Warning,
            Self::FailedCheck,
        ];
        firsts.iter().filter(|&&first| first <= self).count()
    }
}

vocabulary! {
    Timing {
        Now = "NOW",
        Later = "LATER",
    }
}

vocabulary! {
    /// Why an item is asked on its own.
    Caution {
        Destructive = "destructive",
        ExternallyVisible = "externally-visible",
        CredentialTouching = "credential-touching",
        ScopeExpanding = "scope-expanding",
    }
}

vocabulary! {
    Fate {
        /// Nothing has been decided.
        Undecided = "undecided",
        /// It was chosen, and its check passes.
        Closed = "closed",
        /// It was chosen, and its check does not pass yet.
        Open = "open",
        Declined = "declined",
        /// It went to the backlog unasked.
        Filed = "filed",
        /// An earlier sweep of this branch put it off.
        Settled = "settled",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Factor {
    /// From 1 to 3.
    pub points: u8,
    /// A clause.
    pub reason: String,
}

impl Factor {
    pub fn new(points: u8, reason: impl Into<String>) -> Self {
        Self { points, reason: reason.into() }
    }
}

/// Something that the work left unfinished.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Leftover")]
pub struct FollowUp {
    /// `s-` and 8 hex digits. It survives line shifts.
    pub id: String,
    pub kind: FollowUpKind,
    /// It must never merge, so it comes first and fails `--check`.
    pub blocks_merge: bool,
    /// From 1 to 7.
    pub source: usize,
    /// What it is made of, such as the names of functions. It is open for as long as one of them is.
    pub parts: Vec<String>,
    /// The outcome that is wanted.
    pub title: String,
    pub path: String,
    pub line: Option<u32>,
    pub evidence: String,
    pub finish_line: String,
    /// A command that passes once it is finished.
    pub check: String,
    pub risk: Factor,
    pub blast_radius: Factor,
    pub cheapness: Factor,
    /// Their product.
    pub score: u8,
    pub timing: Timing,
    /// Why it is LATER, or is asked on its own, as a clause.
    pub caveat: Option<String>,
    pub caution: Option<Caution>,
    /// What a patch would carry out. It is empty unless the item is mechanical.
    pub claims: Vec<ClaimId>,
    pub fate: Fate,
    /// What was done about it.
    pub result: Option<String>,
    /// Its ID in the backlog.
    pub issue: Option<String>,
}

impl FollowUp {
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }

    /// The factor that did the most for its rank.
    pub fn why(&self) -> String {
        if self.blocks_merge {
            return format!("Why: it must not merge, since {}.", self.risk.reason);
        }
        let factors = [
            ("cheapness", &self.cheapness),
            ("blast radius", &self.blast_radius),
            ("leftover risk", &self.risk),
        ];
        let (name, factor) = factors.into_iter().max_by_key(|it| it.1.points).unwrap_or(factors[0]);
        format!("Why: {name} {} of 3, since {}.", factor.points, factor.reason)
    }
}

/// What a harvest depends on, besides the working tree. Paths are from the root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SweepInputs {
    /// A commit. Null without git history.
    pub base: Option<String>,
    pub plan: Option<String>,
    pub notes: Vec<String>,
    pub diagnostics: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Precondition {
    /// `tasks`, `verification`, `committed` or `pull_request`.
    pub name: &'static str,
    pub met: bool,
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BlockedItem {
    pub item: String,
    pub path: String,
    /// Null if it does not say.
    pub unblocked_by: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Sweep {
    pub schema: &'static str,
    pub date: String,
    pub branch: Option<String>,
    pub inputs: SweepInputs,
    pub files_changed: usize,
    pub lines_added: usize,
    pub lines_removed: usize,
    pub preconditions: Vec<Precondition>,
    /// The plan has an unfinished task, so nothing was harvested.
    pub stopped: bool,
    pub blocked: Vec<BlockedItem>,
    /// In order of rank, NOW before LATER.
    pub candidates: Vec<FollowUp>,
    /// The titles of what an earlier sweep left open, and whose checks now pass.
    pub closed_since: Vec<String>,
    /// By the ID of the question.
    pub answers: std::collections::BTreeMap<String, Vec<String>>,
    pub closeout: Option<Closeout>,
    pub lessons: Vec<LessonProposal>,
    /// What could not be examined.
    pub notes: Vec<String>,
    /// What became of the plan and the graph.
    pub aftermath: Vec<String>,
    /// Where the Markdown record was saved.
    pub record: Option<String>,
    /// If there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<crate::judge::JudgeUsage>,
}

impl Sweep {
    pub const SCHEMA: &str = "arrears.sweep/1";

    pub fn blockers(&self) -> impl Iterator<Item = &FollowUp> {
        self.candidates.iter().filter(|it| it.blocks_merge)
    }
}

/// The result of `arrears sweep --verify`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SweepCheck {
    pub schema: &'static str,
    pub id: String,
    /// Null if it is finished.
    pub open: Option<FollowUp>,
}

impl SweepCheck {
    pub const SCHEMA: &str = "arrears.sweep-check/1";
}
