//! `state.json`: the current milestone, and a list of what has been recorded. Other tools write it too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::runs::document::{self, Unreadable};
use crate::{Context, Error, Result, files};

/// Keys that are not listed here are kept.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ProjectState {
    pub schema: &'static str,
    /// The name of one in the roadmap, or the ID of one of `milestones`.
    pub current_milestone: Option<String>,
    /// Each may have an `id`, a `name` and the numbers of its `phases`.
    pub milestones: Vec<Value>,
    pub artifacts: Vec<ProjectArtifact>,
}

impl ProjectState {
    pub const SCHEMA: &str = "arrears.state/1";
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProjectArtifact {
    /// As ANL-001.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub milestone: Option<String>,
    /// A number, unless it has a dot.
    pub phase: Value,
    pub scope: String,
    /// From the folder of `state.json`.
    pub path: String,
    pub status: String,
    pub created_at: String,
    pub completed_at: String,
    pub subject: String,
    pub run: Option<String>,
}

pub(super) struct State {
    pub file: String,
    fields: Map<String, Value>,
}

/// Where the project's own files are.
pub(super) fn folder(context: &Context<'_>) -> &'static str {
    if context.place.has_workflow_folder() { ".workflow" } else { ".arrears" }
}

/// A name, however it is written.
pub(super) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|it| !it.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        Value::Object(fields) => ["id", "name"].iter().find_map(|it| text_of(fields.get(*it)?)),
        _ => None,
    }
}

impl State {
    pub fn load(context: &Context<'_>) -> Result<Self> {
        let file = format!("{}/state.json", folder(context));
        let unusable = |why: String| {
            Error::new(format!("Cannot read {file}: {why}."), "Correct it, or restore it from git.")
        };
        let bytes =
            files::read_if_there(&context.place.root, &file).map_err(|it| unusable(it.to_string()))?;
        let mut text =
            arrears_facts::decode(bytes).ok_or_else(|| unusable("it holds binary data".to_owned()))?;
        if text.trim().is_empty() {
            let blank = ProjectState {
                schema: ProjectState::SCHEMA,
                current_milestone: None,
                milestones: Vec::new(),
                artifacts: Vec::new(),
            };
            text = serde_json::to_string(&blank).expect("the state has only string keys");
        }
        if let Err(why @ Unreadable::Newer(_)) =
            document::parse::<Value>(text.as_bytes(), ProjectState::SCHEMA)
        {
            return Err(why.needs_upgrade(&file));
        }
        let fields: Map<_, _> = serde_json::from_str(&text).map_err(|it| unusable(it.to_string()))?;
        if fields.get("artifacts").is_some_and(|it| !it.is_array() && !it.is_null()) {
            return Err(unusable("`artifacts` is not a list".to_owned()));
        }
        Ok(Self { file, fields })
    }

    pub fn milestone(&self) -> Option<String> {
        text_of(self.fields.get("current_milestone")?)
    }

    /// The entry of the current milestone.
    pub fn milestone_entry(&self) -> Option<&Value> {
        let current = self.milestone()?;
        self.list("milestones")
            .find(|it| ["id", "name"].iter().any(|key| text_of(&it[key]).as_ref() == Some(&current)))
    }

    pub fn artifacts(&self) -> impl Iterator<Item = &Value> {
        self.list("artifacts")
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.fields.get(key).and_then(Value::as_array).into_iter().flatten()
    }

    pub fn free_id(&self) -> String {
        let numbers =
            self.artifacts().filter_map(|it| it["id"].as_str()?.strip_prefix("ANL-")?.parse::<u32>().ok());
        format!("ANL-{:03}", u64::from(numbers.max().unwrap_or(0)) + 1)
    }

    pub fn add(mut self, context: &Context<'_>, artifact: &ProjectArtifact) -> Result<()> {
        let all = self.artifacts().cloned().chain([serde_json::json!(artifact)]).collect();
        self.fields.insert("artifacts".to_owned(), all);
        files::store(
            &context.place.root,
            &self.file,
            format!("{:#}\n", Value::Object(self.fields)).as_bytes(),
        )
    }
}
