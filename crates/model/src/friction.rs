//! Where structure makes change expensive, and why. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::CommitSummary;
use crate::vocabulary::vocabulary;

vocabulary! {
    Focus {
        Testability = "testability",
        Coupling = "coupling",
        Complexity = "complexity",
        Depth = "depth",
    }
}

vocabulary! {
    FrictionType {
        ShallowModules = "shallow_modules",
        Coupling = "coupling",
        LeakyAbstraction = "leaky_abstraction",
        TestabilityBarrier = "testability_barrier",
        ScatteredDomain = "scattered_domain",
        Other = "other",
    }
}

vocabulary! {
    /// What was measured to find a friction point.
    Symptom {
        Forwarding = "forwarding",
        Fragments = "fragments",
        CoChange = "co_change",
        Cycle = "cycle",
        SharedState = "shared_state",
        ReachingIn = "reaching_in",
        RepeatedSequence = "repeated_sequence",
        Patching = "patching",
        Scattering = "scattering",
        Overload = "overload",
        StalledMigration = "stalled_migration",
        /// Nothing was: a judge saw it in the code.
        Judged = "judged",
    }
}

impl Symptom {
    pub fn friction_type(self) -> FrictionType {
        match self {
            Self::Forwarding | Self::Fragments => FrictionType::ShallowModules,
            Self::CoChange | Self::Cycle | Self::SharedState => FrictionType::Coupling,
            Self::ReachingIn | Self::RepeatedSequence => FrictionType::LeakyAbstraction,
            Self::Patching => FrictionType::TestabilityBarrier,
            Self::Scattering => FrictionType::ScatteredDomain,
            Self::Overload | Self::StalledMigration | Self::Judged => FrictionType::Other,
        }
    }
}

vocabulary! {
    Degree {
        Low = "low",
        Medium = "medium",
        High = "high",
    }
}

impl Degree {
    pub fn points(self) -> u32 {
        self as u32 + 1
    }

    /// By the least values that are Medium and High.
    pub fn of(value: usize, medium: usize, high: usize) -> Self {
        Self::ALL[usize::from(value >= medium) + usize::from(value >= high)]
    }
}

vocabulary! {
    /// How often a file changed in the six months before the newest commit.
    Frequency {
        /// At most once.
        Rarely = "rarely",
        /// 2 to 11 times.
        Monthly = "monthly",
        /// 12 to 60 times.
        Weekly = "weekly",
        Daily = "daily",
    }
}

impl Frequency {
    pub fn of(commits: usize) -> Self {
        Self::ALL[[2, 12, 61].iter().filter(|&&least| commits >= least).count()]
    }
}

/// What a project is built with.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Stack {
    /// The commonest first.
    pub languages: Vec<String>,
    /// Those that have no front end, so that only history speaks of them.
    pub history_only: Vec<String>,
    pub runtimes: Vec<String>,
    pub injection: Vec<String>,
    pub test: Vec<String>,
    pub web: Vec<String>,
    pub orm: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Friction {
    /// `f1` for the first that was found.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: FrictionType,
    pub symptom: Symptom,
    pub title: String,
    /// A word or two for what it is about.
    pub topic: String,
    pub severity: Degree,
    /// The most central first.
    pub files: Vec<String>,
    /// The code at its heart, each as `path::name`.
    pub symbols: Vec<String>,
    pub evidence: Vec<String>,
    /// Null without history.
    pub heat: Option<Heat>,
    /// For an overloaded file, those that take its changes, the costliest first.
    #[serde(default)]
    pub functions: Vec<HotFunction>,
    pub trajectory: Trajectory,
    pub genealogy: Option<Genealogy>,
    pub root_cause: Option<RootCause>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct HotFunction {
    pub name: String,
    pub line: u32,
    /// One, and one more for each condition, loop, case, handler and logical operator.
    pub complexity: u32,
    /// Before the commits that are counted. Null if it was not there.
    pub earlier_complexity: Option<u32>,
    pub commits: usize,
    pub bug_fixes: usize,
}

/// How much the code that a point names changed in six months. For one about several modules, only the commits
/// that changed more than one count.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Heat {
    /// The central one.
    pub file: String,
    pub frequency: Frequency,
    pub commits: usize,
    pub bug_fixes: usize,
    /// Every file of the point, the hottest first.
    pub files: Vec<FileHeat>,
}

impl Heat {
    pub fn count(&mut self, commits: usize, bug_fixes: usize) {
        (self.frequency, self.commits, self.bug_fixes) = (Frequency::of(commits), commits, bug_fixes);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileHeat {
    pub path: String,
    pub commits: usize,
    pub bug_fixes: usize,
}

vocabulary! {
    Origin {
        IncompleteMigration = "incomplete_migration",
        VestigialStructure = "vestigial_structure",
        ForcedMarriage = "forced_marriage",
        Accretion = "accretion",
        OriginalSin = "original_sin",
        Indeterminate = "indeterminate",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Genealogy {
    pub origin: Origin,
    pub narrative: String,
    /// At most three, oldest first.
    pub key_commits: Vec<CommitSummary>,
}

vocabulary! {
    CauseType {
        MissingPattern = "missing_pattern",
        WrongAbstraction = "wrong_abstraction",
        AbsentBoundary = "absent_boundary",
        MisalignedOwnership = "misaligned_ownership",
        /// No hypothesis survived, so a design treats symptoms.
        Other = "other",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RootCause {
    #[serde(rename = "type")]
    pub kind: CauseType,
    pub statement: String,
    pub pattern_fix: Option<String>,
    pub framework_solution: Option<String>,
    /// The most specific first. The first that survives is the cause.
    pub hypotheses: Vec<Hypothesis>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hypothesis {
    #[serde(rename = "type")]
    pub kind: CauseType,
    pub statement: String,
    /// What would falsify it.
    pub test: String,
    pub result: String,
    /// Null if the test needs history or a front end that is lacking.
    pub survives: Option<bool>,
}

vocabulary! {
    Trend {
        New = "NEW",
        Stable = "STABLE",
        Accelerating = "ACCELERATING",
        Declining = "DECLINING",
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Trajectory {
    pub status: Trend,
    /// How many runs have had it, with this one.
    pub runs: usize,
    /// The last of the others only tracked it.
    pub was_track_only: bool,
}

vocabulary! {
    Disposition {
        SelectedForDesign = "selected-for-design",
        TrackOnly = "track-only",
        PrunedByUser = "pruned-by-user",
        NotSelected = "not-selected",
    }
}

/// A line of `.arrears/trajectory.jsonl`: a point, as one run saw it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TrajectoryEntry {
    #[serde(default)]
    pub schema: String,
    /// When the run started.
    pub timestamp: String,
    pub run_id: String,
    pub fingerprint: FrictionPrint,
    pub metrics: FrictionMetrics,
    pub disposition: Disposition,
}

impl TrajectoryEntry {
    pub const SCHEMA: &str = "arrears.trajectory/1";
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FrictionPrint {
    pub files: Vec<String>,
    pub friction_type: FrictionType,
    pub root_cause_type: Option<CauseType>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FrictionMetrics {
    /// This and the next are of the code that it names, and null without history.
    pub change_freq: Option<Frequency>,
    pub bug_fix_count: Option<usize>,
    pub modification_friction: Degree,
    pub leverage: Degree,
}

/// A top-level part of the code.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Area {
    pub path: String,
    pub files: usize,
    pub commits: usize,
    /// The IDs of the points that have a file here.
    pub frictions: Vec<String>,
}

impl HotFunction {
    /// Its commits and fixes, weighed by the order of magnitude of its complexity.
    pub fn heat(&self) -> usize {
        (self.commits + self.bug_fixes) * (self.complexity.ilog2() as usize + 1)
    }
}

impl std::fmt::Display for HotFunction {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{}` ({}", self.name, crate::wording::count(self.commits, "commit"))?;
        if self.bug_fixes > 0 {
            write!(out, ", {}", crate::wording::count(self.bug_fixes, "fix"))?;
        }
        write!(out, ", complexity {}", self.complexity)?;
        match self.earlier_complexity {
            Some(then) if then < self.complexity => write!(out, ", up from {then})"),
            Some(then) if then > self.complexity => write!(out, ", down from {then})"),
            _ => write!(out, ")"),
        }
    }
}
