//! What sensors find. These types are JSON that users program against: add to them, never rename.

use schemars::JsonSchema;
use serde::Serialize;

use crate::vocabulary::vocabulary;

vocabulary! {
    /// Within a section of a report, the earlier kind comes first.
    SignalKind {
        PinDrift = "pin_drift",
        /// A script of a manifest runs a file that is not there.
        MissingScript = "missing_script",
        RetiredRunner = "retired_runner",
        RetiredAction = "retired_action",
        RetiredCommand = "retired_command",
        PipedDownload = "piped_download",
        MovingAction = "moving_action",
        LocalReplace = "local_replace",
        UnpinnedModule = "unpinned_module",
        UnpinnedProvider = "unpinned_provider",
        LatestImage = "latest_image",
        EolHint = "eol_hint",
        VersionRange = "version_range",
        /// A finding of `collect`.
        Finding = "finding",
        Fixme = "fixme",
        Hack = "hack",
        SkippedTest = "skipped_test",
        /// It keeps the other tests of its file from running.
        FocusedTest = "focused_test",
        BrokenDocRef = "broken_doc_ref",
        Xxx = "xxx",
        Defer = "defer",
        TodoComment = "todo_comment",
        StaleDoc = "stale_doc",
        NoErrorHandling = "no_error_handling",
        IncompatibleVersion = "incompatible_version",
        Suppression = "suppression",
        /// In a report, a hotspot of churn.
        Churn = "churn",
    }
}

vocabulary! {
    Sensor {
        Comments = "comments",
        Manifests = "manifests",
        Docs = "docs",
        Shell = "shell",
        Terraform = "terraform",
        /// With Dockerfiles.
        Workflows = "workflows",
        GoModules = "go_modules",
        Collect = "collect",
        History = "history",
    }
}

vocabulary! {
    Category {
        Security = "security",
        DependencyVersion = "dependency_version",
        Documentation = "documentation",
        TestGap = "test_gap",
        Architecture = "architecture",
        CodeQuality = "code_quality",
        Operational = "operational",
    }
}

vocabulary! {
    /// The section of a report.
    Severity {
        Critical = "critical",
        High = "high",
        Watch = "watch",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Signal {
    pub kind: SignalKind,
    pub path: String,
    /// 1 for a whole file.
    pub line: u32,
    pub snippet: String,
    pub source: Sensor,
    pub hint: Category,
    /// What is so, as a sentence.
    pub detail: String,
    /// False for a suppression that gives its reason, or stands in a test. No report lists it.
    pub is_debt: bool,
    /// How many lines are at stake.
    #[serde(skip)]
    pub lines: u32,
    /// Those that changed its file in the window of churn.
    #[serde(skip)]
    pub commits: usize,
    /// What tells it from the others of its kind in its file, wherever it stands there.
    #[serde(skip)]
    pub key: String,
    /// What it is worth on its own.
    #[serde(skip)]
    pub severity: Severity,
    /// It is slight, or stands in a test, and so comes late and converges with nothing.
    #[serde(skip)]
    pub is_minor: bool,
    #[serde(skip)]
    pub recommendation: String,
    /// The one right repair, if there is one.
    #[serde(skip)]
    pub fix: Option<Fix>,
}

impl Signal {
    /// Its lines, once for being there and once for each time that someone worked in its file.
    pub fn cost(&self) -> usize {
        self.lines as usize * (1 + self.commits)
    }
}

/// On the line of a signal, `from` becomes `to`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub from: String,
    pub to: String,
    /// It is a path in a code span.
    pub is_in_code: bool,
}

vocabulary! {
    Metric {
        /// The commits that changed a file.
        Churn = "churn",
        /// The signals in a folder for each of its files.
        SignalDensity = "signal_density",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Hotspot {
    pub path: String,
    pub metric: Metric,
    pub value: serde_json::Number,
    /// Such as `90.days`, or `now`.
    pub window: String,
}

impl SignalKind {
    pub fn category(self) -> Category {
        match self {
            Self::PipedDownload | Self::MovingAction => Category::Security,
            Self::PinDrift
            | Self::VersionRange
            | Self::EolHint
            | Self::UnpinnedModule
            | Self::UnpinnedProvider
            | Self::LatestImage
            | Self::LocalReplace
            | Self::IncompatibleVersion => Category::DependencyVersion,
            Self::BrokenDocRef | Self::StaleDoc => Category::Documentation,
            Self::SkippedTest | Self::FocusedTest => Category::TestGap,
            Self::Churn => Category::Architecture,
            Self::Finding
            | Self::Fixme
            | Self::Hack
            | Self::Xxx
            | Self::Defer
            | Self::TodoComment
            | Self::Suppression => Category::CodeQuality,
            Self::RetiredRunner
            | Self::RetiredAction
            | Self::RetiredCommand
            | Self::NoErrorHandling
            | Self::MissingScript => Category::Operational,
        }
    }

    /// Without history, it cannot be seen, or not always.
    pub fn needs_history(self) -> bool {
        matches!(self, Self::Churn | Self::StaleDoc | Self::BrokenDocRef | Self::MissingScript)
    }
}
