//! Joins `arrears sweep` to the terminal.

use std::cell::RefCell;

use arrears_model::{Decision, Gate, Sweep};
use arrears_render::annotations::Annotations;
use arrears_render::terminal::sweep as show;
use arrears_render::{html, json, markdown};
use arrears_workflows::gates::Ending;
use arrears_workflows::sweep::{self, Pages, Request};
use arrears_workflows::{Context, Result};

use super::{Reply, answers, from_start, page, plan, start};
use crate::args::{Format, SweepArgs};
use crate::progress::Meter;
use crate::{output, prompt};

/// It is shown once: before a prompt, or else before a pause or the result.
#[derive(Default)]
struct Recap(RefCell<Option<String>>);

impl Pages for Recap {
    fn recap(&self, sweep: &Sweep) {
        self.0.replace(Some(show::recap(sweep)));
    }

    fn record(&self, sweep: &Sweep) -> String {
        markdown::sweep(sweep)
    }
}

pub fn run(args: &SweepArgs, format: Format, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    if let Some(id) = &args.verify {
        let check = sweep::verify(context, id)?;
        return Ok(Reply {
            is_rejected: check.open.is_some(),
            ..Reply::of(&check, format == Format::Json, show::check)
        });
    }
    let (recap, permission) = (Recap::default(), args.checks.commands.permission());
    let ask = |gate: &Gate| {
        meter.suspend(|| {
            output::to_stderr(&recap.0.replace(Some(String::new())).unwrap_or_default());
            prompt::ask(gate)
        })
    };
    let request = Request {
        base: args.base.as_deref(),
        plan: args.plan.as_deref(),
        notes: &args.notes,
        diagnostics: &args.diagnostics,
        pull_request: args.pr,
        checking: plan::checking(&args.checks, &permission),
        apply: args.apply,
        unattended: args.unattended,
    };
    if args.check {
        let sweep = sweep::check(context, &request)?;
        let text = document(&sweep, format, context)?.unwrap_or_else(|| show::gate(&sweep));
        return Ok(Reply { text, is_rejected: sweep.blockers().next().is_some(), ..Reply::default() });
    }
    let asking = (start(&args.gates.resume), answers(&args.gates, &ask)?);
    let ending = sweep::sweep(context, &request, asking, &recap)?;
    let recap = recap.0.take();
    Ok(match ending {
        Ending::Paused(pause) => Reply::paused(pause, &recap.unwrap_or_default(), format),
        Ending::Done(sweep) => Reply {
            is_rejected: sweep.stopped
                || sweep.closeout.as_ref().is_some_and(|it| it.decision == Decision::Refused),
            text: document(&sweep, format, context)?.unwrap_or_else(|| {
                recap.unwrap_or_else(|| show::recap(&sweep))
                    + &show::result(&sweep, |it| from_start(context.folders, it))
            }),
            ..Reply::default()
        },
    })
}

/// `None` for text.
fn document(sweep: &Sweep, format: Format, context: &Context<'_>) -> Result<Option<String>> {
    let annotated = || Annotations::of_sweep(sweep);
    Ok(Some(match format {
        Format::Text => return Ok(None),
        Format::Json => json(sweep),
        Format::Markdown => markdown::sweep(sweep),
        Format::Html => page(context.folders, None, sweep, html::sweep)?,
        Format::Sarif => annotated().sarif(),
        Format::Gitlab => annotated().gitlab(),
        Format::Github => annotated().github(),
    }))
}
