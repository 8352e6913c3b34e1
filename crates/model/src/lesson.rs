//! Mistakes, and the rules that came of them. These types are JSON that users program against, and that is stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::vocabulary::vocabulary;

vocabulary! {
    Mistake {
        ToolMisfire = "tool-misfire",
        WrongTool = "wrong-tool",
        PrematureGuess = "premature-guess",
        RuleMiss = "rule-miss",
        RetryBlind = "retry-blind",
        ScopeCreep = "scope-creep",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LessonRule {
    pub when: String,
    #[serde(rename = "do")]
    pub action: String,
    pub not: String,
}

impl std::fmt::Display for LessonRule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "WHEN {}, DO {}, NOT {}.", self.when, self.action, self.not)
    }
}

/// A line of `.arrears/lessons.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    #[serde(default)]
    pub schema: String,
    /// As L-001. Null if the rule was not kept.
    pub id: Option<String>,
    /// What it is known by across branches.
    pub fingerprint: String,
    pub date: String,
    pub category: Mistake,
    pub trigger: String,
    pub cost: String,
    pub rule: LessonRule,
    /// The page that holds the rule, if it was kept.
    pub file: Option<String>,
    /// The files and folders that the rule names.
    #[serde(default)]
    pub paths: Vec<String>,
    /// A command with which a program could check it.
    pub check: Option<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Lesson {
    pub const SCHEMA: &str = "arrears.lesson/1";
}

/// The lessons that `arrears lesson` listed or added.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Lessons {
    pub schema: &'static str,
    pub lessons: Vec<Lesson>,
    /// The user's global file, if a rule was copied there.
    pub promoted_to: Option<String>,
}

impl Lessons {
    pub const SCHEMA: &str = "arrears.lessons/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LargePage {
    pub file: String,
    pub bytes: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StaleRule {
    pub id: String,
    pub file: String,
    pub gone: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LessonAudit {
    pub schema: &'static str,
    pub rules: usize,
    pub large_files: Vec<LargePage>,
    pub stale_rules: Vec<StaleRule>,
}

impl LessonAudit {
    pub const SCHEMA: &str = "arrears.lesson-audit/1";
}

/// A sign of a mistake. Only the person who made it can give the rule.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LessonProposal {
    /// What such a sign usually points to.
    pub category: Mistake,
    pub trigger: String,
    pub cost: String,
}
