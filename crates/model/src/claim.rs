//! Claims, their checks, and the findings that grading makes of them.
//!
//! These types are the JSON that users program against: add to them, never rename.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{Activity, CoChange, CommitSummary, LastCaller, Upkeep};

vocabulary! {
    /// A family of rules.
    Lens {
        UnusedCode = "unused-code",
        OverAbstraction = "over-abstraction",
        Redundancy = "redundancy",
        SpeculativeGeneralization = "speculative-generalization",
        UnusedResources = "unused-resources",
    }
}

vocabulary! {
    /// The kind of debt. Ties in materiality go to the earlier one.
    Locus {
        DeadCode = "dead_code",
        OverAbstraction = "over_abstraction",
        RedundantAbstraction = "redundant_abstraction",
        SpeculativeGeneralization = "speculative_generalization",
        DeadResource = "dead_resource",
    }
}

impl Lens {
    pub fn locus(self) -> Locus {
        match self {
            Self::UnusedCode => Locus::DeadCode,
            Self::OverAbstraction => Locus::OverAbstraction,
            Self::Redundancy => Locus::RedundantAbstraction,
            Self::SpeculativeGeneralization => Locus::SpeculativeGeneralization,
            Self::UnusedResources => Locus::DeadResource,
        }
    }

    /// Whether it claims that nothing reaches an item, and not that live code has the wrong shape.
    pub fn is_about_use(self) -> bool {
        matches!(self, Self::UnusedCode | Self::UnusedResources)
    }
}

vocabulary! {
    Cause {
        NeverUsed = "never_used",
        TestOnly = "test_only",
        UnmatchedGenerality = "unmatched_generality",
        DuplicatedLogic = "duplicated_logic",
        Experimental = "experimental",
    }
}

vocabulary! {
    Status {
        Finding = "finding",
        NeedsMeasurement = "needs_measurement",
        /// It holds, and whether to act on it is a matter of taste.
        Hint = "hint",
        Retained = "retained",
        /// The checks themselves failed on this lead.
        Unvalidated = "unvalidated",
    }
}

vocabulary! {
    /// How strong the evidence for a claim is.
    Tier {
        /// A check could not run, or the evidence conflicts.
        C1 = "C1",
        /// Every check ran, and a flag is unresolved.
        C2 = "C2",
        /// Every check ran, and no flag is unresolved.
        C3 = "C3",
        /// C3, and an independent source agrees.
        C4 = "C4",
    }
}

vocabulary! {
    /// A way in which acting on a claim could break something.
    SafetyFlag {
        HiddenConsumer = "hidden_consumer",
        DynamicDispatch = "dynamic_dispatch",
        ProtectedObligation = "protected_obligation",
        TestOnly = "test_only",
        IndirectConsumer = "indirect_consumer",
        PerformanceCritical = "performance_critical",
        EcosystemBoundary = "ecosystem_boundary",
    }
}

vocabulary! {
    /// What a claim of non-use rests on.
    UsageEvidence {
        RuntimeTelemetry = "runtime-telemetry",
        /// No gap or unresolved reference could hold a reference to the item.
        StaticComplete = "static-complete",
        StaticPartial = "static-partial",
        None = "none",
        NotApplicable = "not-applicable",
    }
}

vocabulary! {
    CheckResult {
        Passed = "passed",
        Refuted = "refuted",
        Flagged = "flagged",
        Skipped = "skipped",
    }
}

vocabulary! {
    SiteKind {
        File = "file",
        Symbol = "symbol",
        Dependency = "dependency",
        Span = "span",
    }
}

vocabulary! {
    ActionKind {
        DeleteFile = "delete_file",
        DeleteSymbol = "delete_symbol",
        RemoveDependency = "remove_dependency",
        MoveDependency = "move_dependency",
        DropExport = "drop_export",
        Inline = "inline",
        Merge = "merge",
        Simplify = "simplify",
    }
}

vocabulary! {
    /// How far the patch for a claim can be trusted.
    Applicability {
        /// It changes no code that runs.
        Safe = "safe",
        /// It rewrites code that runs, so someone should read it.
        NeedsReview = "needs_review",
        /// There is no patch.
        Manual = "manual",
    }
}

/// What `arrears patch` can do about a claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Autofix {
    pub applicability: Applicability,
    /// What stands in the way of a patch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
}

/// `c-` and 16 hex digits. It depends on the rule, path and name, so it survives line shifts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ClaimId(pub String);

impl ClaimId {
    /// Enough of it to be unique in practice.
    pub fn short(&self) -> &str {
        self.0.get(..10).unwrap_or(&self.0)
    }
}

/// `f-` and 16 hex digits. It depends on the IDs of the finding's claims.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct FindingId(pub String);

/// A place in the repository. Lines count from 1 and include both ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    pub kind: SiteKind,
    /// Relative to the root, with `/`. For a dependency, its manifest.
    pub file: String,
    /// Qualified by its containers, not by its module.
    pub symbol: Option<String>,
    pub start_line: u32,
    pub end_line: u32,
    /// What stands there: `function`, `class`, `import`, `test`.
    pub label: String,
}

impl Site {
    pub fn span(file: &str, start_line: u32, end_line: u32, label: &str) -> Self {
        Self {
            kind: SiteKind::Span,
            file: file.to_owned(),
            symbol: None,
            start_line,
            end_line,
            label: label.to_owned(),
        }
    }
}

/// What an item costs to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Burden {
    /// Each file counts by the share of it that the action removes.
    pub files: f64,
    /// Packages that leave the lockfile.
    pub dependencies: u32,
    pub lines: u32,
    /// Counted only when measured.
    pub ci_minutes: f64,
}

impl std::ops::AddAssign for Burden {
    fn add_assign(&mut self, other: Self) {
        self.files = ((self.files + other.files) * 1000.0).round() / 1000.0;
        self.dependencies += other.dependencies;
        self.lines += other.lines;
        self.ci_minutes += other.ci_minutes;
    }
}

/// One attempt to refute a claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub result: CheckResult,
    /// What the check saw, or what it searched if it saw nothing.
    pub detail: String,
    /// The end of what a failing command printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

impl Check {
    pub fn new(name: &str, result: CheckResult, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), result, detail: detail.into(), output: None }
    }
}

/// What a rule suspects, before any check has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    pub rule: String,
    pub site: Site,
}

/// A lead that has been checked and graded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub id: ClaimId,
    pub rule: String,
    pub lens: Lens,
    pub locus: Locus,
    pub cause: Cause,
    pub statement: String,
    pub status: Status,
    /// Null for a hint, and for a retained or unvalidated claim.
    pub tier: Option<Tier>,
    /// Why it has this status: the refuting evidence, the open doubt, or why none is left.
    pub reason: String,
    /// For a claim that needs measurement, the command or fact that would settle it. For a hint, what to decide.
    pub settled_by: Option<String>,
    pub action: ActionKind,
    /// What `patch` can do about it, once it is a finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Autofix>,
    /// What the action removes or changes. The first is the subject of the claim.
    pub sites: Vec<Site>,
    /// Context: imports left stranded, dead code that refers to the subject, the place of a doubt.
    pub related: Vec<Site>,
    pub burden: Burden,
    /// Flags that are still open.
    pub safety_flags: Vec<SafetyFlag>,
    /// Flags that were raised and then answered.
    pub resolved_flags: Vec<SafetyFlag>,
    pub usage_evidence: UsageEvidence,
    pub checks: Vec<Check>,
    /// From CODEOWNERS.
    pub owners: Vec<String>,
    /// What to know before acting on a finding, though it is no reason to doubt it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<String>,
    /// For a claim of redundancy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copies: Option<Copies>,
    /// For unused code, where it was looked up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_caller: Option<LastCaller>,
    /// What it has cost to keep, where that was looked up and is more than nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upkeep: Option<Upkeep>,
}

impl Claim {
    /// Whether its action only takes something away, and rewrites nothing.
    pub fn is_removal(&self) -> bool {
        use ActionKind::*;
        matches!(self.action, DeleteFile | DeleteSymbol | RemoveDependency | DropExport)
    }

    pub fn applicability(&self) -> Applicability {
        match &self.fix {
            _ if self.is_removal() => Applicability::Safe,
            Some(fix) => fix.applicability,
            None => Applicability::Manual,
        }
    }

    pub fn has_patch(&self) -> bool {
        self.applicability() != Applicability::Manual
    }

    /// A check has refuted it.
    pub fn retain(&mut self, check: &str, reason: String) {
        self.record(Check::new(check, CheckResult::Refuted, &reason));
        (self.status, self.tier, self.reason, self.settled_by) = (Status::Retained, None, reason, None);
        self.safety_flags.clear();
    }

    /// Takes the place of the check with that name, if there is one.
    pub fn record(&mut self, check: Check) {
        match self.checks.iter_mut().find(|it| it.name == check.name) {
            Some(known) => *known = check,
            None => self.checks.push(check),
        }
    }

    /// The sites that the claim is about: the first, or all of them if they are copies.
    pub fn subjects(&self) -> &[Site] {
        if self.copies.is_some() { &self.sites } else { self.sites.get(..1).unwrap_or_default() }
    }
}

vocabulary! {
    /// How alike copies are, leaving out layout and comments.
    Likeness {
        Exact = "exact",
        /// Only their names differ.
        Renamed = "renamed",
        Near = "near",
    }
}

vocabulary! {
    DifferenceKind {
        /// Of a variable, the same way throughout.
        Name = "name",
        /// A literal or a constant.
        Value = "value",
        /// Code that only one of the two has.
        Extra = "extra",
        Callee = "callee",
        /// A field, a property or a type.
        Member = "member",
        Operator = "operator",
        /// Another variable in one place, or other code.
        Logic = "logic",
    }
}

/// How the sites of a claim compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Copies {
    pub likeness: Likeness,
    /// Between the first site and each other one. At most 50.
    pub differences: Vec<Difference>,
    /// Of their files. Null without history, or if they are all in one file.
    pub co_change: Option<CoChange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missed_fix: Option<MissedFix>,
}

/// A fix that one copy got, and that another still lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MissedFix {
    pub commit: CommitSummary,
    /// The position among the sites of the copy that has it, and those of the copies that lack it.
    pub fixed: usize,
    pub missed: Vec<usize>,
    /// The lines that the fix took out, and those that it put in.
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// The position of the other copy among the sites, and the line in it.
    pub site: usize,
    pub line: u32,
    /// What the first copy has there, and what the other has. Either may be empty, or shortened.
    pub first: String,
    pub other: String,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.first.as_str(), self.other.as_str()) {
            ("", "") => write!(out, "where a block ends"),
            ("", extra) | (extra, "") => write!(out, "an extra `{extra}`"),
            (first, other) if first == other => write!(out, "which variable `{first}` stands for"),
            (first, other) => write!(out, "`{first}` against `{other}`"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Action {
    pub kind: ActionKind,
    pub steps: Vec<String>,
    pub side_effects: Vec<String>,
    /// The project's own commands that would notice a mistake.
    pub validation: Vec<String>,
    pub rollback: String,
    pub recovery: String,
}

/// Claims that passed grading and share a root cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub id: FindingId,
    pub rank: usize,
    pub title: String,
    pub lens: Lens,
    pub locus: Locus,
    pub cause: Cause,
    /// The lowest tier among its claims.
    pub tier: Tier,
    /// Why it has that tier.
    pub reason: String,
    /// What the default order goes by: what goes away, its upkeep, and how easy the change is.
    #[serde(default)]
    pub payoff: f64,
    pub materiality: f64,
    pub burden: Burden,
    /// That of its claims together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upkeep: Option<Upkeep>,
    /// The heaviest first.
    pub claims: Vec<ClaimId>,
    pub resolved_flags: Vec<SafetyFlag>,
    pub owners: Vec<String>,
    pub action: Action,
    /// The work on its files in the 365 days up to the newest commit, if history was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<Activity>,
}
