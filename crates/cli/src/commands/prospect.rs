//! Joins `arrears prospect` to the terminal.

use arrears_model::{Gate, Move, Prospect};
use arrears_render::{html, markdown, terminal};
use arrears_workflows::gates::Ending;
use arrears_workflows::prospect::{self, Pages, Request};
use arrears_workflows::{Context, Result};

use super::stage::Stage;
use super::{Reply, answers, from_start, start};
use crate::args::{Format, ProspectArgs};
use crate::progress::Meter;

impl Pages for Stage {
    fn document(&self, prospect: &Prospect) -> String {
        markdown::design(prospect)
    }

    fn step(&self, step: &Move, most: Option<usize>) -> String {
        arrears_render::step(step, most)
    }

    fn approach(&self, gate: &str, prospect: &Prospect) {
        self.set(gate, terminal::prospect::before_gate(gate, prospect));
    }
}

pub fn run(args: &ProspectArgs, format: Format, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    let stage = Stage::default();
    let ask = |gate: &Gate| stage.ask(gate, meter);
    let answers = answers(&args.gates, &ask)?;
    let request =
        Request { start: start(&args.gates.resume), path: args.path.as_deref(), focus: args.focus, answers };
    Ok(match prospect::prospect(context, request, &stage)? {
        Ending::Paused(pause) => stage.pause(pause, format),
        Ending::Done(result) if format == Format::Html => {
            Reply { text: super::page(context.folders, None, &result, html::prospect)?, ..Reply::default() }
        }
        Ending::Done(result) => Reply::of(&result, format == Format::Json, |result| match format {
            Format::Markdown => markdown::design(result),
            _ => terminal::prospect::result(result, |it| from_start(context.folders, it)),
        }),
    })
}
