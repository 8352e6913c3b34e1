//! The results of `arrears detect` and `arrears report`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{Category, HotFunction, Hotspot, Severity, Signal, SignalKind};

vocabulary! {
    DetectionStatus {
        Ok = "ok",
        Error = "error",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Detection {
    /// Always `arrears.detect/1`.
    pub schema: &'static str,
    pub status: DetectionStatus,
    /// For an error, its cause and its remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub signals: Vec<Signal>,
    pub hotspots: Vec<Hotspot>,
    /// What the sensors skipped, or saw only in part.
    pub warnings: Vec<String>,
    /// There are no signals and no hotspots.
    pub skip: bool,
    pub report_file: String,
    /// The newest earlier report, or nothing.
    pub previous_report: String,
}

impl Detection {
    pub const SCHEMA: &str = "arrears.detect/1";

    pub fn failed(message: String) -> Self {
        Self {
            schema: Self::SCHEMA,
            status: DetectionStatus::Error,
            message: Some(message),
            signals: Vec::new(),
            hotspots: Vec::new(),
            warnings: Vec::new(),
            skip: false,
            report_file: String::new(),
            previous_report: String::new(),
        }
    }
}

vocabulary! {
    /// How an item stands against the earlier reports.
    Recurrence {
        /// It was resolved once, and is back.
        Regression = "regression",
        New = "new",
        Recurring = "recurring",
        Resolved = "resolved",
    }
}

/// A row of a report.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Item {
    /// It survives line shifts and renames.
    pub fingerprint: String,
    pub status: Recurrence,
    pub severity: Severity,
    pub category: Category,
    pub kind: SignalKind,
    pub path: String,
    pub line: u32,
    pub evidence: String,
    pub recommendation: String,
    /// The date of the first report that had it.
    pub first_seen: String,
    /// The lines at stake, times one more than the commits to its file in the window of churn.
    pub cost: usize,
    /// `--fix` repaired it along with this report.
    pub fixed: bool,
}

/// An item of the previous report that is gone.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ResolvedItem {
    pub fingerprint: String,
    /// Always `resolved`.
    pub status: Recurrence,
    pub kind: String,
    pub path: String,
    /// As it was when the item appeared.
    pub evidence: String,
    pub first_seen: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Counts {
    pub critical: usize,
    pub high: usize,
    pub watch: usize,
    pub new: usize,
    pub recurring: usize,
    pub regressions: usize,
    pub resolved: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TrendPoint {
    pub date: String,
    pub counts: Counts,
    /// For a day that had no report, the commit that was scanned instead. Only its sections are counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// What has happened since the previous report or, for the first, in the last seven days.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Period {
    /// As YYYY-MM-DD.
    pub since: String,
    /// Null without history.
    pub commits: Option<usize>,
    /// The fingerprints of the items that appeared or came back, the most pressing first.
    pub opened: Vec<String>,
    /// How many items went.
    pub closed: usize,
}

/// A file where complexity, change, fixes and signals meet.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HotFile {
    pub path: String,
    /// How far the counts go back from the newest commit.
    pub days: u32,
    pub commits: usize,
    pub bug_fixes: usize,
    /// Its signals that are debt.
    pub signals: usize,
    /// Those that took its changes, the hottest first.
    pub functions: Vec<HotFunction>,
    /// From CODEOWNERS.
    pub owners: Vec<String>,
    /// The author of the most of its commits, and of how many.
    pub author: String,
    pub author_commits: usize,
    pub next_step: String,
}

/// The items of one file, summed.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct FileDebt {
    pub path: String,
    pub items: usize,
    /// The lines that its findings would take out.
    pub removable_lines: usize,
    /// In the window of churn.
    pub commits: usize,
    pub cost: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    /// Always `arrears.report/1`.
    pub schema: &'static str,
    /// As YYYY-MM-DD, in UTC.
    pub date: String,
    pub report_file: String,
    pub previous_report: String,
    pub counts: Counts,
    /// Null for a first report that has no commit of a week ago to compare with.
    pub period: Option<Period>,
    /// The date from which churn is counted back. Null without history.
    pub newest_commit: Option<String>,
    /// At most five, the hottest first.
    pub hot_files: Vec<HotFile>,
    /// Those with items, the costliest first.
    pub files: Vec<FileDebt>,
    /// The most pressing first.
    pub items: Vec<Item>,
    pub resolved: Vec<ResolvedItem>,
    pub hotspots: Vec<Hotspot>,
    /// Some commits before the first report, and then every report, ending with this one.
    pub trend: Vec<TrendPoint>,
    pub warnings: Vec<String>,
    /// What a judge makes of it all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overview: Option<String>,
    /// If there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<crate::judge::JudgeUsage>,
}

impl Report {
    pub const SCHEMA: &str = "arrears.report/1";
}
