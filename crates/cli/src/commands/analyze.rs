//! Joins `arrears analyze` to the terminal.

use std::io::IsTerminal;

use arrears_model::Gate;
use arrears_model::analyze::{Conclusions, Matched, Mode};
use arrears_render::html;
use arrears_render::markdown::analyze as page;
use arrears_render::terminal::analyze as show;
use arrears_workflows::analyze::{self, Pages, Request};
use arrears_workflows::gates::Ending;
use arrears_workflows::{Context, Error, Result};

use super::stage::Stage;
use super::{Reply, answers, from_start, start};
use crate::args::{AnalyzeArgs, Format};
use crate::progress::Meter;

impl Pages for Stage {
    fn context(&self, conclusions: &Conclusions) -> String {
        page::context(conclusions)
    }

    fn analysis(&self, conclusions: &Conclusions) -> String {
        page::analysis(conclusions)
    }

    fn entry(&self, title: &str, text: &str) -> String {
        page::entry(title, text)
    }

    fn approach_tasks(&self, subject: &str, matched: &Matched) {
        self.set("tasks", show::matched(subject, matched));
    }

    fn approach_record(&self, conclusions: &Conclusions) {
        self.set("record", show::result(conclusions));
    }
}

pub fn run(args: &AnalyzeArgs, format: Format, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    let words = (!args.subject.is_empty()).then(|| args.subject.join(" "));
    let issue = args.gaps.as_ref().and_then(Option::as_deref);
    if issue.is_some() && words.is_some() {
        return Err(Error::new("`--gaps` takes one issue, and no other subject.", "Leave one of them out."));
    }
    let (stage, has_prompted) = (Stage::default(), std::cell::Cell::new(false));
    let ask = |gate: &Gate| {
        has_prompted.set(gate.id == "record");
        stage.ask(gate, meter)
    };
    let request = Request {
        start: start(&args.gates.resume),
        subject: issue.or(words.as_deref()),
        base: args.base.as_deref(),
        mode: args.gaps.as_ref().map(|_| Mode::Gaps).or(args.quick.then_some(Mode::Quick)),
        no_record: args.no_record,
        scores: &args.score,
        concurrency: args.concurrency,
        answers: answers(&args.gates, &ask)?,
    };
    Ok(match analyze::analyze(context, request, &stage)? {
        Ending::Paused(pause) => stage.pause(pause, format),
        Ending::Done(result) if format == Format::Html => {
            Reply { text: super::page(context.folders, None, &result, html::analysis)?, ..Reply::default() }
        }
        Ending::Done(result) => Reply::of(&result, format == Format::Json, |result| match format {
            Format::Markdown if result.has_analysis() => page::analysis(result),
            Format::Markdown => page::context(result),
            _ => {
                let is_on_screen = has_prompted.get() && std::io::stdout().is_terminal();
                let body = if is_on_screen { String::new() } else { show::result(result) };
                body + &show::files(result, |it| from_start(context.folders, it))
            }
        }),
    })
}
