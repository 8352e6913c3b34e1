//! `state.json`: the current milestone, and a list of what has been recorded. Other tools write it too.

use arrears_model::paths;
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

/// Both folders are read, so that one which appears hides nothing in the other.
pub(super) struct State {
    /// The one that is written.
    pub file: String,
    /// What each folder's file holds, in the order of [`folders`].
    parts: Vec<(&'static str, Map<String, Value>)>,
}

/// Where an analysis is recorded.
pub(super) fn folder(context: &Context<'_>) -> &'static str {
    paths::parent(context.folders.project_file([".workflow/state.json", ".arrears/state.json"]))
}

/// Where the project's own files are, starting with [`folder`].
pub(super) fn folders(context: &Context<'_>) -> Vec<&'static str> {
    let first = folder(context);
    let others = [".workflow", ".arrears"].into_iter().filter(|it| *it != first);
    [first].into_iter().chain(others.filter(|it| context.folders.root.join(it).is_dir())).collect()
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
        let parts = folders(context).into_iter().map(|it| Ok((it, Self::read(context, it)?)));
        Ok(Self { file: format!("{}/state.json", folder(context)), parts: parts.collect::<Result<_>>()? })
    }

    fn read(context: &Context<'_>, folder: &str) -> Result<Map<String, Value>> {
        let file = format!("{folder}/state.json");
        let unusable = |why: String| {
            Error::new(format!("Cannot read {file}: {why}."), "Correct it, or restore it from git.")
        };
        let bytes =
            files::read_if_there(&context.folders.root, &file).map_err(|it| unusable(it.to_string()))?;
        let mut text =
            arrears_vfs::decode(bytes).ok_or_else(|| unusable("it holds binary data".to_owned()))?;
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
        Ok(fields)
    }

    pub fn milestone(&self) -> Option<String> {
        self.parts.iter().find_map(|it| text_of(it.1.get("current_milestone")?))
    }

    /// The entry of the current milestone.
    pub fn milestone_entry(&self) -> Option<&Value> {
        let current = self.milestone()?;
        self.list("milestones")
            .map(|it| it.1)
            .find(|it| ["id", "name"].iter().any(|key| text_of(&it[key]).as_ref() == Some(&current)))
    }

    pub fn artifacts(&self) -> impl Iterator<Item = &Value> {
        self.artifacts_by_folder().map(|it| it.1)
    }

    /// Each with the folder that its path starts from.
    pub fn artifacts_by_folder(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.list("artifacts")
    }

    fn list(&self, key: &'static str) -> impl Iterator<Item = (&'static str, &Value)> {
        self.parts.iter().flat_map(move |(folder, fields)| {
            fields.get(key).and_then(Value::as_array).into_iter().flatten().map(|it| (*folder, it))
        })
    }

    pub fn free_id(&self) -> String {
        let numbers =
            self.artifacts().filter_map(|it| it["id"].as_str()?.strip_prefix("ANL-")?.parse::<u32>().ok());
        format!("ANL-{:03}", u64::from(numbers.max().unwrap_or(0)) + 1)
    }

    pub fn add(mut self, context: &Context<'_>, artifact: &ProjectArtifact) -> Result<()> {
        let (_, mut fields) = self.parts.swap_remove(0);
        let earlier = fields.get("artifacts").and_then(Value::as_array).into_iter().flatten();
        let all = earlier.cloned().chain([serde_json::json!(artifact)]).collect();
        fields.insert("artifacts".to_owned(), all);
        files::store(&context.folders.root, &self.file, format!("{:#}\n", Value::Object(fields)).as_bytes())
    }
}
