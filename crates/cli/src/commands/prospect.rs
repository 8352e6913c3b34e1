//! Joins `arrears prospect` to the terminal.

use std::cell::RefCell;

use arrears_model::{Gate, Move, Prospect};
use arrears_render::{json, markdown, terminal};
use arrears_workflows::gates::Ending;
use arrears_workflows::prospect::{self, Pages, Request};
use arrears_workflows::{Context, Result};

use super::{Reply, answers, from_start, start};
use crate::args::{Format, ProspectArgs};
use crate::progress::Meter;
use crate::{output, prompt};

/// Holds what goes before a gate, until a prompt or a pause needs it.
#[derive(Default)]
struct Stage(RefCell<(String, String)>);

impl Stage {
    fn before(&self, gate: &Gate) -> String {
        let (id, text) = self.0.take();
        if id == gate.id { text } else { String::new() }
    }
}

impl Pages for Stage {
    fn document(&self, prospect: &Prospect) -> String {
        markdown::design(prospect)
    }

    fn step(&self, step: &Move, most: Option<usize>) -> String {
        arrears_render::step(step, most)
    }

    fn approach(&self, gate: &str, prospect: &Prospect) {
        self.0.replace((gate.to_owned(), terminal::prospect::before_gate(gate, prospect)));
    }
}

pub fn run(args: &ProspectArgs, format: Format, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    let stage = Stage::default();
    let ask = |gate: &Gate| {
        meter.suspend(|| {
            output::to_stderr(&stage.before(gate));
            prompt::ask(gate)
        })
    };
    let answers = answers(&args.gates, &ask)?;
    let request =
        Request { start: start(&args.gates.resume), path: args.path.as_deref(), focus: args.focus, answers };
    let ending = prospect::prospect(context, request, &stage)?;
    let text = match (&ending, format) {
        (Ending::Done(result), Format::Text) => {
            terminal::prospect::result(result, |it| from_start(context.place, it))
        }
        (Ending::Done(result), Format::Json) => json(result),
        (Ending::Done(result), Format::Markdown) => markdown::design(result),
        (Ending::Paused(pause), Format::Json) => json(pause),
        (Ending::Paused(pause), Format::Text) => stage.before(&pause.gate) + &terminal::gate::pause(pause),
        (Ending::Paused(pause), Format::Markdown) => {
            anstream::adapter::strip_str(&terminal::gate::pause(pause)).to_string()
        }
    };
    Ok(Reply { text, is_paused: matches!(ending, Ending::Paused(_)), ..Reply::default() })
}
