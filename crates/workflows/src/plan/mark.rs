//! `arrears plan mark-done`.

use std::fs;

use arrears_model::wording::list_some;
use arrears_model::{Marked, MarkedTask, PlanRun, TaskStatus, paths};

use super::{Plan, registry};
use crate::{Context, Error, Result};

pub enum Evidence<'a> {
    /// What `plan run` printed or saved, from the start folder.
    Log(&'a str),
    /// The user's word that these tasks are done.
    Word(&'a [String]),
}

pub fn mark_done(context: &Context<'_>, file: &str, evidence: Evidence) -> Result<Marked> {
    let mut plan = Plan::open(context, file)?;
    let ids = Vec::from_iter(plan.document.front.tasks.iter().map(|it| it.id.clone()));
    let done: Vec<(String, Option<TaskStatus>)> = match evidence {
        Evidence::Log(log) => {
            let statuses = read_log(context, log, &plan)?;
            // A log may hold several runs, and the last word counts.
            let last = |id: &String| statuses.iter().rfind(|it| it.0 == *id).filter(|it| it.1.is_done());
            ids.iter().filter_map(last).map(|(id, status)| (id.clone(), Some(*status))).collect()
        }
        Evidence::Word(tasks) => tasks.iter().map(|it| (it.clone(), None)).collect(),
    };
    if let Some((id, _)) = done.iter().find(|it| !ids.contains(&it.0)) {
        return Err(Error::new(
            format!("{} has no task `{id}`.", plan.path),
            format!("Its tasks are {}.", list_some(ids, 30)),
        ));
    }
    let tasks = plan.edit(context, |document| {
        let tick =
            |(id, evidence): (String, _)| MarkedTask { steps_ticked: document.tick(&id), id, evidence };
        Ok(done.into_iter().map(tick).collect())
    })?;
    registry::record(context, &plan.path, None);
    Ok(Marked { schema: Marked::SCHEMA, plan: plan.path, tasks })
}

fn read_log(context: &Context<'_>, log: &str, plan: &Plan) -> Result<Vec<(String, TaskStatus)>> {
    let unusable = |why: &str| {
        Error::new(
            format!("The log `{log}` {why}."),
            "Give it what `arrears plan run --execute` printed for this plan.",
        )
    };
    let bytes =
        fs::read(context.folders.start.join(log)).map_err(|it| unusable(&format!("cannot be read: {it}")))?;
    let text = arrears_vfs::decode(bytes).ok_or_else(|| unusable("holds binary data"))?;
    let statuses = match serde_json::from_str::<PlanRun>(&text) {
        Ok(run) if run.plan_id != plan.id() => {
            return Err(unusable(&format!("is of the plan `{}`", run.plan_id)));
        }
        Ok(run) => Vec::from_iter(run.tasks.into_iter().map(|it| (it.id, it.status))),
        Err(_) => {
            // A printed log ends with the command that ticks its steps.
            let named =
                text.split("arrears plan mark-done ").skip(1).filter_map(|it| it.split(" --from ").next());
            if let Some(other) =
                named.last().filter(|it| paths::file_name(it) != paths::file_name(&plan.path))
            {
                return Err(unusable(&format!("is of the plan {other}")));
            }
            let status = |line: &str| {
                let (id, rest) = line.split_once(": ")?;
                let word = rest.split_whitespace().next()?;
                Some((id.trim().to_owned(), *TaskStatus::ALL.iter().find(|it| it.as_str() == word)?))
            };
            anstream::adapter::strip_str(&text).to_string().lines().filter_map(status).collect()
        }
    };
    let is_known = |id: &String| plan.document.front.tasks.iter().any(|it| it.id == *id);
    if statuses.iter().any(|it| is_known(&it.0)) {
        Ok(statuses)
    } else {
        Err(unusable("names no task of this plan"))
    }
}
