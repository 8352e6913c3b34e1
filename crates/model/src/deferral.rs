//! Shortcuts that a `defer:` comment owns up to. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::Serialize;

use crate::vocabulary::vocabulary;

vocabulary! {
    DeferState {
        Due = "due",
        NoTrigger = "no-trigger",
        /// It is prose, or has a condition that cannot be measured here.
        NeedsHuman = "needs-human",
        Waiting = "waiting",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Deferral {
    pub path: String,
    pub line: u32,
    /// How far the shortcut goes.
    pub ceiling: String,
    /// When to come back to it.
    pub trigger: Option<String>,
    pub state: DeferState,
    /// What was measured, for each part that is a condition.
    pub evidence: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Defers {
    pub schema: &'static str,
    /// In the order of their files and lines.
    pub markers: Vec<Deferral>,
    pub files_read: usize,
    /// Source whose comments could not be told from its code.
    pub files_not_parsed: Vec<String>,
    /// With no markers, whether the same scanner finds those of a built-in sample.
    pub finds_sample: Option<bool>,
}

impl Defers {
    pub const SCHEMA: &str = "arrears.defers/1";
}
