//! What a result says of the judge. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::vocabulary::vocabulary;

/// The name of the check that holds a judge's opinion of a claim.
pub const CHECK: &str = "judge";
/// The rule of a claim that a judge proposed.
pub const SCOUTED: &str = "scouted";

vocabulary! {
    Backend {
        Claude = "claude",
        Codex = "codex",
        Cursor = "cursor",
        Copilot = "copilot",
        Gemini = "gemini",
        /// Any endpoint that is compatible with it.
        Openai = "openai",
        Anthropic = "anthropic",
        Command = "command",
    }
}

vocabulary! {
    Role {
        Scout = "scout",
        Refuter = "refuter",
        Maker = "maker",
        Checker = "checker",
        Explorer = "explorer",
        RootCause = "root-cause",
        Analyst = "analyst",
        Designer = "designer",
        Implementer = "implementer",
        Scorer = "scorer",
        Synthesis = "synthesis",
    }
}

/// What one command asked of the judge. Each text that came from it starts with `Judge (backend/model):`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JudgeUsage {
    /// Each as `backend/model`, or as the backend if it chose the model.
    pub models: Vec<String>,
    pub calls: usize,
    /// Answers that came from the cache, at no cost.
    pub cached: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Some call did not say what it used, so four bytes were counted as a token.
    pub tokens_estimated: bool,
    /// Statements that were left out, since what they cite or name does not exist.
    pub dropped: usize,
    /// The questions that got no answer, for which the measured result stands.
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub role: Role,
    /// A clause.
    pub reason: String,
}

/// What a `command` judge reads on its standard input.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JudgeQuestion {
    pub schema: &'static str,
    pub role: Role,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub prompt: String,
    pub evidence: String,
    /// The JSON Schema that the answer has to fit.
    pub answer_schema: Value,
    /// A filtered copy of the repository, for a role that explores.
    pub source: Option<String>,
}

impl JudgeQuestion {
    pub const SCHEMA: &str = "arrears.question/1";
}

/// What `--judge-dry-run` prints.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DryRun {
    pub schema: &'static str,
    pub questions: Vec<JudgeQuestion>,
    /// What a role that explores could read besides.
    pub readable_files: Vec<String>,
}

impl DryRun {
    pub const SCHEMA: &str = "arrears.dry-run/1";
}
