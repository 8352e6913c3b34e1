//! `arrears loop run --cleanup`: a pull request that removes unused code.

use arrears_model::Level;

use super::results::{Course, Skip, Visit};
use super::run::{Runner, broken};
use super::state::Outcome;
use crate::Result;
use crate::patch::{self, Base, Delivery, Request, Tools};

pub(super) fn visit(runner: &mut Runner, branch: &str, tools: &Tools) -> Result<Visit> {
    let (mut visit, head) = (Visit::new(branch), format!("{}{branch}", patch::CLEANUP));
    let base = Base { branch: branch.to_owned(), commit: runner.looping.tip(branch)? };
    let result = attend(runner, &mut visit, &head, base, tools);
    if let Err(error) = &result {
        // The error is what the user needs to hear, even if it cannot be recorded.
        _ = runner.record(&head, "Record an error", |it| it.fail(Outcome::Error, error.cause.clone()));
    }
    result.map(|()| visit)
}

fn attend(runner: &mut Runner, visit: &mut Visit, head: &str, base: Base, tools: &Tools) -> Result<()> {
    // Even at L3, code is deleted only by a pull request.
    let pushes = runner.pushes() && runner.level != Level::L1;
    if pushes {
        runner.looping.settle(head)?;
    }
    let targets = [head, &base.branch].map(|it| runner.looping.keeper.state.target(it));
    let stop = match targets.iter().find_map(broken) {
        None => runner.pay()?,
        stop => stop,
    };
    if let Some((skip, detail)) = stop {
        (visit.skip, visit.detail) = (Some(skip), detail);
        return Ok(());
    }
    let request = Request {
        ids: &[],
        lenses: &[],
        closed_world: false,
        max_lines: Some(runner.looping.settings.recurring.cleanup_lines),
        delivery: if pushes { Delivery::PullRequest } else { Delivery::Diff },
        tools,
    };
    let source = base.commit.clone();
    let patch = match patch::onto(runner.looping.context, &request, base, runner.pages)? {
        Ok(patch) => patch,
        Err(occupied) => {
            (visit.skip, visit.detail) = (Some(Skip::PendingPr), occupied.cause);
            return Ok(());
        }
    };
    (visit.course, visit.detail) = match &patch.pull_request {
        _ if patch.files.is_empty() => (Course::NothingToReport, "There is nothing to clean up.".to_owned()),
        None => (
            Course::Logged,
            format!("It would propose: {}. That takes `--push` and level L2.", patch.summary()),
        ),
        Some(pull) => {
            let course = if pull.is_new { Course::Proposed } else { Course::Refreshed };
            (course, format!("Pull request #{} has {}.", pull.number, patch.summary()))
        }
    };
    visit.pull_request = patch.pull_request.map(|it| it.url);
    if visit.pull_request.is_some() {
        runner.looping.settle(head)?;
    }
    let is_idle = visit.course == Course::NothingToReport;
    runner.record(head, "Record a clean-up", |it| {
        if is_idle && it.pending.is_none() {
            it.accept(Outcome::NoOp, Some(source.clone()));
        }
    })
}
