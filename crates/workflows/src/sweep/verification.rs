//! What shows that the work is done: the checks of its plan, and the project's own commands.

use std::time::Duration;

use arrears_analysis::sweep::Unverified;
use arrears_model::wording::{count, list, list_some};
use arrears_model::{PlanVerdict, Precondition, Readiness, TaskCheck, TaskState};

use super::change::Change;
use super::papers::Papers;
use crate::plan::{self, Checking};
use crate::{Context, Permission, Result, settings, shell};

#[derive(Default)]
pub struct Verification {
    /// `None` without a plan.
    pub readiness: Option<Readiness>,
    pub gaps: Vec<Unverified>,
    /// The project's commands that ran and passed.
    pub passed: Vec<String>,
    not_run: Vec<String>,
}

pub fn timeout(change: &Change) -> Duration {
    Duration::from_secs(change.settings.prove.timeout.get().into())
}

fn is_unfinished(task: &TaskCheck) -> bool {
    task.open_steps > 0 || matches!(task.state, TaskState::Open | TaskState::Unread)
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    list_some(names.into_iter().map(|it| format!("`{it}`")).collect(), 3)
}

impl Verification {
    /// Of the plan alone.
    pub fn of(context: &Context<'_>, papers: &Papers, checking: Checking) -> Result<Self> {
        let Some(plan) = &papers.plan else { return Ok(Self::default()) };
        let (readiness, runs) =
            (plan::assess(context, plan, checking)?, plan::earlier_runs(context, &plan.path));
        let (mut gaps, mut tasks) = (Vec::new(), Vec::new());
        for (task, check) in plan.document.front.tasks.iter().zip(&readiness.tasks) {
            let logged = runs.iter().flat_map(|it| &it.tasks).find(|it| it.id == task.id);
            match &task.skip_if {
                _ if check.state != TaskState::Unproven || logged.is_some_and(|it| it.status.is_done()) => {}
                Some(_) => tasks.push(task.id.clone()),
                None => gaps.push(Unverified::NoEvidence {
                    plan: plan.path.clone(),
                    task: task.id.clone(),
                    line: task.line as u32,
                }),
            }
        }
        if !tasks.is_empty() {
            let command = format!("arrears plan readiness {} --execute", shell::quote(&plan.path));
            gaps.push(Unverified::NotRun { plan: plan.path.clone(), tasks, command });
        }
        Ok(Self { readiness: Some(readiness), gaps, ..Self::default() })
    }

    pub fn has_unfinished_task(&self) -> bool {
        self.readiness.iter().flat_map(|it| &it.tasks).any(is_unfinished)
    }

    /// Runs the commands in the settings. With none, and no plan, it runs those of the touched packages.
    pub fn check_project(
        &mut self,
        context: &Context<'_>,
        change: &Change,
        permission: Option<&Permission>,
    ) -> Result<()> {
        let (facts, stated) = (&change.after, &change.settings.prove.commands);
        let mut commands = Vec::from_iter(stated.iter().map(|it| (it, settings::FILE)));
        for diff in change.diff.iter().filter(|_| stated.is_empty() && self.readiness.is_none()) {
            let Some(package) = facts.file_at(&diff.path).and_then(|it| it.package) else { continue };
            let package = facts.package(package);
            for command in &package.commands.checks {
                let file = package.manifest.map_or(&diff.path, |it| &facts.file(it).path);
                commands
                    .extend(commands.iter().all(|it| it.0 != command).then_some((command, file.as_str())));
            }
        }
        for (command, file) in commands {
            match permission.map(|it| it.run(context, command, timeout(change))).transpose()? {
                None => self.not_run.push(command.clone()),
                Some(attempt) if attempt.exit == Some(0) => self.passed.push(attempt.command),
                Some(attempt) => {
                    self.readiness.iter_mut().for_each(|it| it.verdict = PlanVerdict::NotReady);
                    self.gaps.push(Unverified::Failed { attempt, file: file.to_owned() });
                }
            }
        }
        Ok(())
    }

    pub fn preconditions(&self, change: &Change) -> Vec<Precondition> {
        let committed = match change.uncommitted.as_deref() {
            None => Err("There is no git history.".to_owned()),
            Some([]) => Ok("The tree is committed.".to_owned()),
            Some(files) => Err(format!("Not committed: {}.", quoted(files))),
        };
        let pull_request = change.pull_request.map(|it| format!("The pull request is #{it}."));
        let pull_request = pull_request.ok_or("No pull request is known. `--pr N` names it.".to_owned());
        let all = [
            ("tasks", self.tasks()),
            ("verification", self.outcome()),
            ("committed", committed),
            ("pull_request", pull_request),
        ];
        all.map(|(name, it)| Precondition { name, met: it.is_ok(), detail: it.unwrap_or_else(|it| it) })
            .into()
    }

    fn tasks(&self) -> std::result::Result<String, String> {
        let Some(Readiness { tasks, plan, .. }) = &self.readiness else {
            return Ok("There is no plan, so the diff is swept.".to_owned());
        };
        let state = |task: &TaskCheck| match task.open_steps {
            0 => format!("Task `{}` is {}. {}", task.id, task.state, task.reason),
            open => format!("Task `{}` has {}.", task.id, count(open, "open step")),
        };
        match Vec::from_iter(tasks.iter().filter(|it| is_unfinished(it)).map(state)).join(" ") {
            unfinished if unfinished.is_empty() => Ok(format!("No task of {plan} is open.")),
            unfinished => Err(unfinished),
        }
    }

    fn outcome(&self) -> std::result::Result<String, String> {
        let gap = |gap: &Unverified| match gap {
            Unverified::Failed { attempt, .. } => attempt.outcome(),
            Unverified::NotRun { tasks, .. } => format!("the checks of {} need `--execute`", quoted(tasks)),
            Unverified::NoEvidence { task, .. } => format!("task `{task}` has no check"),
        };
        let mut gaps = Vec::from_iter(self.gaps.iter().map(gap));
        gaps.extend(self.has_unfinished_task().then(|| "a task is unfinished".to_owned()));
        gaps.extend(self.not_run.first().map(|_| format!("`--execute` would run {}", quoted(&self.not_run))));
        let tasks = self.readiness.iter().map(|it| it.tasks.len()).find(|&it| it > 0);
        let passed = tasks.map(|it| count(it, "task")).into_iter();
        let passed = Vec::from_iter(passed.chain(self.passed.iter().map(|it| format!("`{it}`"))));
        match () {
            _ if !gaps.is_empty() => Err(format!("Not verified: {}.", list_some(gaps, 3))),
            _ if passed.is_empty() => {
                Err("Not verified: no command is known that checks this change.".to_owned())
            }
            _ => Ok(format!("Verified: {} passed.", list(&passed))),
        }
    }
}
