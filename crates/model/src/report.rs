//! The results of `arrears detect` and `arrears report`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{Category, Hotspot, Severity, Signal, SignalKind};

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

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TrendPoint {
    pub date: String,
    pub counts: Counts,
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
    /// The most pressing first.
    pub items: Vec<Item>,
    pub resolved: Vec<ResolvedItem>,
    pub hotspots: Vec<Hotspot>,
    /// Every report so far, ending with this one.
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
