//! The questions that a workflow puts to a person. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    pub id: String,
    /// What to know before answering.
    pub notes: Vec<String>,
    pub questions: Vec<Question>,
}

vocabulary! {
    QuestionKind {
        Single = "single",
        /// Any of the options, in order, separated by commas; or `none`.
        Multiple = "multiple",
        Text = "text",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// What stands before the `=` of `--answer`: the ID of the gate, or that with more after a dot.
    pub id: String,
    pub text: String,
    pub kind: QuestionKind,
    /// What is recommended comes first.
    pub options: Vec<Choice>,
    /// The IDs of options, or a text. It is the answer if none is given.
    pub recommended: Vec<String>,
    /// A prompt asks it only on request.
    pub optional: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// A run that has stopped at a gate.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Pause {
    pub schema: &'static str,
    /// Null if it could not be saved.
    pub run: Option<String>,
    pub gate: Gate,
    /// What a terminal shows before the questions, as plain text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub evidence: String,
    /// The command that goes on with the recommended answer.
    pub resume: String,
}

impl Pause {
    pub const SCHEMA: &str = "arrears.gate/1";
}

impl Choice {
    pub fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), description: None }
    }

    pub fn described(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }
}

impl Question {
    /// The answer that chooses no option. An option may stand for it.
    pub const NONE: &str = "none";

    fn new(
        id: &str,
        text: &str,
        kind: QuestionKind,
        mut options: Vec<Choice>,
        recommended: Vec<String>,
    ) -> Self {
        options.sort_by_key(|it| !recommended.contains(&it.id));
        Self { id: id.to_owned(), text: text.to_owned(), kind, options, recommended, optional: false }
    }

    pub fn single(id: &str, text: &str, options: Vec<Choice>, recommended: &str) -> Self {
        Self::new(id, text, QuestionKind::Single, options, vec![recommended.to_owned()])
    }

    pub fn multiple(id: &str, text: &str, options: Vec<Choice>, recommended: Vec<String>) -> Self {
        Self::new(id, text, QuestionKind::Multiple, options, recommended)
    }

    pub fn text(id: &str, text: &str, usual: &str) -> Self {
        Self::new(id, text, QuestionKind::Text, Vec::new(), vec![usual.to_owned()])
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// An answer, as `--answer` takes it.
    pub fn spell(answer: &[String]) -> String {
        if answer.is_empty() { Self::NONE.to_owned() } else { answer.join(",") }
    }
}
