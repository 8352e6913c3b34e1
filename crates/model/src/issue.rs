//! The backlog that every workflow shares. These types are JSON that users program against, and that is stored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::vocabulary::vocabulary;

vocabulary! {
    IssueStatus {
        Open = "open",
        Registered = "registered",
        InProgress = "in_progress",
        Completed = "completed",
        Failed = "failed",
        Deferred = "deferred",
    }
}

/// A line of `issues.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    #[serde(default)]
    pub schema: String,
    /// As ISS-YYYYMMDD-NNN. It is reassigned if a merge of branches makes it clash.
    pub id: String,
    /// What it is known by across branches.
    #[serde(default)]
    pub fingerprint: String,
    pub title: String,
    #[serde(deserialize_with = "status")]
    pub status: IssueStatus,
    /// From 1, the most urgent, to 5.
    #[serde(default = "Issue::usual_priority", deserialize_with = "priority")]
    pub priority: u8,
    /// The workflow that filed it, or `manual`.
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub context: IssueContext,
    /// Oldest first.
    #[serde(default)]
    pub issue_history: Vec<IssueEvent>,
    /// What `analyze --gaps` found. Another tool may have written it in another form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<crate::analyze::Diagnosis>")]
    pub analysis: Option<Value>,
    /// Values that others took the place of, as in a merge of branches, by the name of their field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub replaced_values: BTreeMap<String, Vec<Value>>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Issue {
    pub const SCHEMA: &str = "arrears.issue/1";

    pub fn usual_priority() -> u8 {
        3
    }
}

/// As a person or another tool may spell it: `In Progress`.
fn status<'de, D: Deserializer<'de>>(input: D) -> Result<IssueStatus, D::Error> {
    let text = String::deserialize(input)?.trim().to_lowercase().replace([' ', '-'], "_");
    IssueStatus::deserialize(Value::from(text)).map_err(D::Error::custom)
}

/// Likewise: `"2"` or `2.0`.
fn priority<'de, D: Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
    let value = Value::deserialize(input)?;
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number
        .filter(|&it| f64::from(it as u8) == it)
        .map(|it| it as u8)
        .ok_or_else(|| D::Error::custom("expected a priority"))
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IssueContext {
    /// A path, with any line after a colon.
    #[serde(default)]
    pub location: Option<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IssueEvent {
    #[serde(default)]
    pub timestamp: String,
    /// The status that it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<IssueStatus>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// The issues that `arrears backlog` listed, added or closed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Backlog {
    pub schema: &'static str,
    /// Where the issue that was added or closed is. For a list, where a new one would go.
    pub file: &'static str,
    /// Those that hold these issues.
    pub files: Vec<&'static str>,
    pub issues: Vec<Issue>,
    /// Whether the command changed the file.
    pub changed: bool,
}

impl Backlog {
    pub const SCHEMA: &str = "arrears.backlog/1";
}
