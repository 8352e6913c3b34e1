//! Joins `arrears loop` to the terminal.

use arrears_model::Report;
use arrears_render::{markdown, terminal};
use arrears_workflows::recurring::{self, Course, Ruling};
use arrears_workflows::{Context, Result};

use super::{PullRequestPages, Reply, tools};
use crate::args::{LoopArgs, LoopCommand};

pub fn run(command: &LoopCommand, as_json: bool, context: &Context<'_>) -> Result<Reply> {
    let request = |args: &LoopArgs| recurring::Request {
        branches: args.branch.clone(),
        push: args.push,
        ..Default::default()
    };
    let status = |status| Reply::of(&status, as_json, terminal::recurring::status);
    Ok(match command {
        LoopCommand::Init { install, force, cleanup } => Reply::of(
            &recurring::init(context, install.as_deref(), *force, *cleanup)?,
            as_json,
            terminal::recurring::init,
        ),
        LoopCommand::Run { targets, level, fix, cleanup, prove } => {
            let run = recurring::run(
                context,
                &recurring::Request {
                    level: *level,
                    fix: *fix,
                    cleanup: cleanup.then(|| tools(false, *prove, &[])),
                    ..request(targets)
                },
                &PullRequestPages,
            )?;
            let is_rejected = run.targets.iter().any(|it| it.course == Course::Rejected);
            Reply { is_rejected, ..Reply::of(&run, as_json, terminal::recurring::run) }
        }
        LoopCommand::Check { base } => {
            let check = recurring::check(context, base.as_deref())?;
            Reply {
                is_rejected: check.verdict == Ruling::Reject,
                ..Reply::of(&check, as_json, terminal::recurring::check)
            }
        }
        LoopCommand::Promote(args) => status(recurring::promote(context, &request(args))?),
        LoopCommand::Reset(args) => status(recurring::reset(context, &request(args))?),
        LoopCommand::Status => status(recurring::status(context)?),
    })
}

impl recurring::Pages for PullRequestPages {
    fn report(&self, report: &Report) -> String {
        markdown::debt(report)
    }

    fn pull_request(&self, report: &Report) -> String {
        markdown::debt_pull_request(report)
    }
}
