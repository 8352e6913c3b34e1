//! `arrears plan run`.

use arrears_model::wording::{count, list};
use arrears_model::{Attempt, PlanRun, TaskRun, TaskState, TaskStatus};

use super::front::Task;
use super::{Checking, Plan, readiness, registry};
use crate::runs::{Run, Store};
use crate::{Context, Permission, Result};

const WORKFLOW: &str = "plan";
const STAGE: &str = "running";
const LOG: &str = "log.json";

pub fn run(context: &Context<'_>, file: &str, permission: Option<&Permission>) -> Result<PlanRun> {
    let plan = Plan::open(context, file)?;
    let mut result = PlanRun {
        schema: PlanRun::SCHEMA.to_owned(),
        plan: plan.path.clone(),
        plan_id: plan.id(),
        executed: permission.is_some(),
        tasks: Vec::new(),
        log: None,
    };
    let Some(permission) = permission else {
        result.tasks = plan.document.front.tasks.iter().map(preview).collect();
        return Ok(result);
    };
    let mut run = Run::start(context, WORKFLOW, "", &serde_json::json!({ "plan": plan.path }));
    run.start_stage(STAGE);
    for task in &plan.document.front.tasks {
        let mut attempts = Vec::new();
        let (status, detail) = carry_out(context, &plan, task, permission, &result.tasks, &mut attempts)
            .inspect_err(|error| run.fail_stage(error))?;
        result.tasks.push(TaskRun { id: task.id.clone(), status, detail, attempts });
    }
    run.save_json(LOG, &result);
    run.finish_stage();
    result.log = run.finish().map(|folder| format!("{folder}/{LOG}"));
    registry::record(context, &plan.path, None);
    Ok(result)
}

/// Newest first.
pub fn earlier_runs(context: &Context<'_>, plan: &str) -> Vec<PlanRun> {
    let runs = Store::of(&context.folders.root).runs().filter(|it| it.id.workflow == WORKFLOW);
    let logs = runs.filter_map(|it| it.artifact::<PlanRun>(context, STAGE, LOG, PlanRun::SCHEMA).ok()?);
    logs.filter(|it| it.plan == plan).collect()
}

fn preview(task: &Task) -> TaskRun {
    let commands = Vec::from_iter(task.run.iter().map(|it| format!("`{}`", it.command)));
    let work = if commands.is_empty() {
        "It has no commands".to_owned()
    } else {
        format!("It would run {}", list(&commands))
    };
    let unless =
        task.skip_if.as_ref().map(|it| format!(", and is skipped if `{it}` passes")).unwrap_or_default();
    TaskRun {
        id: task.id.clone(),
        status: TaskStatus::Ready,
        detail: format!("{work}{unless}."),
        attempts: Vec::new(),
    }
}

fn carry_out(
    context: &Context<'_>,
    plan: &Plan,
    task: &Task,
    permission: &Permission,
    earlier: &[TaskRun],
    attempts: &mut Vec<Attempt>,
) -> Result<(TaskStatus, String)> {
    let front = &plan.document.front;
    // Work by hand holds nothing up once all its steps are ticked.
    let is_done = |it: &TaskRun| {
        let steps = plan.document.steps(&it.id);
        it.status.is_done()
            || it.status == TaskStatus::NeedsAgent && !steps.is_empty() && !steps.contains(&true)
    };
    if let Some(upstream) = earlier.iter().find(|it| task.depends_on.contains(&it.id) && !is_done(it)) {
        return Ok((
            TaskStatus::HaltedUpstream,
            format!("It depends on `{}`, which is not done.", upstream.id),
        ));
    }
    let checking = Checking { permission: Some(permission), timeout: front.timeout };
    if let (TaskState::Done, reason) = readiness::check(context, task, checking, attempts)? {
        return Ok((TaskStatus::Skipped, reason));
    }
    if task.run.is_empty() {
        return Ok((
            TaskStatus::NeedsAgent,
            "It has no commands, so it takes a person or an agent.".to_owned(),
        ));
    }
    'steps: for step in &task.run {
        let mut outcome = String::new();
        for _ in 0..=step.retry {
            let attempt = permission.run(context, &step.command, front.timeout)?;
            let has_passed = attempt.exit == Some(step.expect_exit.into());
            outcome = attempt.outcome();
            attempts.push(attempt);
            if has_passed {
                continue 'steps;
            }
        }
        let is_needed = front.tasks.iter().any(|it| it.depends_on.contains(&task.id));
        let status = if is_needed { TaskStatus::FailedBlocking } else { TaskStatus::FailedIsolated };
        let tries = count(usize::from(step.retry) + 1, "try");
        return Ok((
            status,
            format!("After {tries}, {outcome}. Exit code {} was expected.", step.expect_exit),
        ));
    }
    Ok((TaskStatus::Passed, format!("{} passed.", count(task.run.len(), "command"))))
}
