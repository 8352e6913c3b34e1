//! Joins the `plan` commands to the terminal.

use std::time::Duration;

use arrears_model::{Decision, Gate, PlanVerdict};
use arrears_render::terminal::plan as show;
use arrears_workflows::gates::Ending;
use arrears_workflows::plan::{self, Checking, Evidence};
use arrears_workflows::{Context, Permission, Result};

use super::{Reply, answers, from_start, start};
use crate::args::{CheckArgs, Format, PlanCommand};
use crate::progress::Meter;
use crate::prompt;

pub fn checking<'a>(args: &CheckArgs, permission: &'a Option<Permission>) -> Checking<'a> {
    Checking { permission: permission.as_ref(), timeout: Duration::from_secs(args.timeout_s.into()) }
}

pub fn run(command: &PlanCommand, as_json: bool, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    Ok(match command {
        PlanCommand::Run { file, commands } => {
            let run = plan::run(context, file, commands.permission().as_ref())?;
            let reply = Reply::of(&run, as_json, |run| show::run(run, |it| from_start(context.folders, it)));
            Reply { is_rejected: run.tasks.iter().any(|it| it.status.is_failure()), ..reply }
        }
        PlanCommand::MarkDone { file, from, task } => {
            let evidence = from.as_deref().map_or(Evidence::Word(task), Evidence::Log);
            Reply::of(&plan::mark_done(context, file, evidence)?, as_json, show::marked)
        }
        PlanCommand::Readiness { file, checks } => {
            let readiness = plan::readiness(context, file, checking(checks, &checks.commands.permission()))?;
            Reply {
                is_rejected: readiness.verdict == PlanVerdict::NotReady,
                needs_human: readiness.verdict == PlanVerdict::NeedsHuman,
                ..Reply::of(&readiness, as_json, show::readiness)
            }
        }
        PlanCommand::Close { file, sync: true, .. } => {
            Reply::of(&plan::sync(context, file)?, as_json, show::synced)
        }
        PlanCommand::Close { file, pr, checks, gates, .. } => {
            let (ask, permission) =
                (|gate: &Gate| meter.suspend(|| prompt::ask(gate)), checks.commands.permission());
            let asking = (start(&gates.resume), answers(gates, &ask)?);
            match plan::close(context, file, checking(checks, &permission), *pr, asking)? {
                Ending::Paused(pause) => {
                    Reply::paused(pause, "", if as_json { Format::Json } else { Format::Text })
                }
                Ending::Done(it) => Reply {
                    is_rejected: it.decision == Decision::Refused,
                    ..Reply::of(&it, as_json, show::closeout)
                },
            }
        }
        PlanCommand::Audit => Reply::of(&plan::audit(context)?, as_json, show::audit),
    })
}
