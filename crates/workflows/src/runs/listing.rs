//! `arrears runs`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::document::Unreadable;
use super::{Invocation, RunStatus, SavedRun, Store};
use crate::Context;

/// The saved runs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RunList {
    pub schema: &'static str,
    /// Newest first.
    pub runs: Vec<RunSummary>,
}

impl RunList {
    pub const SCHEMA: &str = "arrears.runs/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunSummary {
    /// The name of its folder in `.arrears/runs`.
    pub id: String,
    pub workflow: String,
    pub status: RunStatus,
    /// Null for an unreadable run.
    #[schemars(with = "Option<String>")]
    pub started: Option<Timestamp>,
    /// What it was asked to do. The keys depend on the workflow.
    pub options: Map<String, Value>,
    pub finished_stages: Vec<String>,
    /// Why it failed or is unreadable.
    pub problem: Option<String>,
}

pub fn list(context: &Context<'_>) -> RunList {
    let store = Store::of(&context.folders.root);
    let runs = store.runs().filter_map(|run| summarise(context, run)).collect();
    RunList { schema: RunList::SCHEMA, runs }
}

fn summarise(context: &Context<'_>, run: SavedRun) -> Option<RunSummary> {
    let mut summary = RunSummary {
        id: run.id.to_string(),
        workflow: run.id.workflow.clone(),
        status: RunStatus::Unreadable,
        started: None,
        options: Map::new(),
        finished_stages: Vec::new(),
        problem: None,
    };
    match run.read::<Invocation<_>>(Invocation::FILE, Invocation::SCHEMA) {
        Ok(invocation) => {
            run.report_damage(context);
            summary.status = run.status();
            summary.started = Some(invocation.started);
            summary.options = invocation.options;
            summary.finished_stages = run.history.finished_stages;
            summary.problem = run.history.failure;
        }
        // Another process is creating it or pruning it.
        Err(Unreadable::Missing) => return None,
        Err(why) => summary.problem = Some(why.explain(Invocation::FILE).cause),
    }
    Some(summary)
}
