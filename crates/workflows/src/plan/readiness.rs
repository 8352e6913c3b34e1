//! `arrears plan readiness`.

use std::path::Path;

use arrears_model::wording::{count, words_of};
use arrears_model::{Attempt, PlanVerdict, Readiness, TaskCheck, TaskState, paths};

use super::body::Label;
use super::front::Task;
use super::outline::Owner;
use super::{Checking, Plan};
use crate::{Context, Result};

pub fn readiness(context: &Context<'_>, file: &str, checking: Checking) -> Result<Readiness> {
    assess(context, &Plan::open(context, file)?, checking)
}

pub fn assess(context: &Context<'_>, plan: &Plan, checking: Checking) -> Result<Readiness> {
    let check = |task: &Task| {
        let (state, reason) = check(context, task, checking, &mut Vec::new())?;
        let steps = plan.document.steps(&task.id);
        let open_steps = steps.iter().filter(|&&it| it).count();
        Ok(TaskCheck { id: task.id.clone(), state, reason, steps: steps.len(), open_steps })
    };
    let tasks = plan.document.front.tasks.iter().map(check).collect::<Result<_>>()?;
    Ok(weigh(plan, tasks, checking.permission.is_some()))
}

fn weigh(plan: &Plan, tasks: Vec<TaskCheck>, executed: bool) -> Readiness {
    let body = &plan.document.body;
    let rows = Vec::from_iter(body.rows.iter().filter(|it| it.label == Some(Label::Now)));
    let others = body.boxes.iter().filter(|it| it.is_open && it.owner == Owner::Nobody);
    let unclear = body.boxes.iter().filter(|it| it.is_open && it.owner == Owner::Unclear);
    let unassigned_steps = Vec::from_iter(unclear.map(|it| {
        let line = plan.document.text[it.at..].lines().next().unwrap_or_default();
        line.trim_start().trim_start_matches(']').trim().to_owned()
    }));
    let mut remains = Vec::new();
    for TaskCheck { id, state, reason, open_steps, .. } in &tasks {
        remains.extend((*state != TaskState::Done).then(|| format!("Task {id} is {state}. {reason}")));
        remains
            .extend((*open_steps > 0).then(|| format!("Task {id} has {}.", count(*open_steps, "open step"))));
    }
    remains.extend(unassigned_steps.iter().map(|it| format!("A step of no known task is open: {it}")));
    remains.extend(rows.iter().map(|it| format!("A NOW row is open: {}", it.text)));
    remains.extend(tasks.is_empty().then(|| "It has no tasks, so nothing can be checked.".to_owned()));
    let is_open =
        |it: &TaskCheck| matches!(it.state, TaskState::Open | TaskState::Unread) || it.open_steps > 0;
    let verdict = match () {
        _ if !rows.is_empty() || !unassigned_steps.is_empty() || tasks.iter().any(is_open) => {
            PlanVerdict::NotReady
        }
        _ if remains.is_empty() => PlanVerdict::Ready,
        _ => PlanVerdict::NeedsHuman,
    };
    Readiness {
        schema: Readiness::SCHEMA,
        plan: plan.path.clone(),
        plan_id: plan.id(),
        status: plan.document.front.status,
        verdict,
        executed,
        tasks,
        open_rows: rows.iter().map(|it| it.text.clone()).collect(),
        unassigned_steps,
        other_open_boxes: others.filter(|it| rows.iter().all(|row| !row.span.contains(&it.at))).count(),
        remains,
    }
}

/// What the `skip_if` of a task says, and why.
pub(super) fn check(
    context: &Context<'_>,
    task: &Task,
    checking: Checking,
    attempts: &mut Vec<Attempt>,
) -> Result<(TaskState, String)> {
    let Some(line) = &task.skip_if else {
        return Ok((TaskState::Unproven, "It has no `skip_if`.".to_owned()));
    };
    let Some(permission) = checking.permission else {
        return Ok((TaskState::Unproven, format!("`{line}` runs only under `--execute`.")));
    };
    if let Some(file) = missing_test(&context.folders.root, line) {
        return Ok((TaskState::Open, format!("Its check names the test file `{file}`, which is missing.")));
    }
    let attempt = permission.run(context, line, checking.timeout)?;
    let state = match attempt.exit {
        Some(0) => TaskState::Done,
        _ if attempt.timed_out => TaskState::Unread,
        _ => TaskState::Open,
    };
    let reason = format!("{}.", attempt.outcome());
    attempts.push(attempt);
    Ok((state, reason))
}

/// Some runners pass when they find no test.
fn missing_test<'a>(root: &Path, line: &'a str) -> Option<&'a str> {
    const SOURCES: &[&str] = &[
        "cjs", "cs", "go", "java", "js", "jsx", "kt", "mjs", "mts", "php", "py", "rb", "rs", "sh", "ts",
        "tsx",
    ];
    let words = Vec::from_iter(line.split(|it: char| it.is_whitespace() || ";&|()'\"".contains(it)));
    // A check that a file is gone rightly names it.
    if words.contains(&"!") {
        return None;
    }
    let is_test = |path: &&str| {
        let mut parts = path.split(['/', '.', '-']).flat_map(words_of);
        SOURCES.contains(&paths::extension(path))
            && !path.contains(['*', '$', '=', '{', '?', '\\'])
            && parts.any(|it| ["test", "tests", "spec"].contains(&it.to_lowercase().as_str()))
    };
    // Any word may be the folder that the command changes to, and a quoted path may have spaces in it.
    let bases = || words.iter().copied().chain([""]);
    let is_there = |path: &str| {
        let mut quoted = line.split(['\'', '"']).filter(|it| it.ends_with(path)).chain([path]);
        quoted.any(|path| bases().any(|it| root.join(it).join(path).exists()))
    };
    words.iter().filter_map(|it| it.split("::").next()).filter(is_test).find(|it| !is_there(it))
}
