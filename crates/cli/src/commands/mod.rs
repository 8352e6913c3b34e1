//! Joins each command to its workflow, and the result to its format.

mod analyze;
mod backlog;
mod collect;
mod knowledge;
mod plan;
mod prospect;
mod recurring;
mod retire;
mod stage;
mod sweep;

use arrears_model::Pause;
use arrears_model::judge::DryRun;
use arrears_render::{html, json, markdown, terminal};
use arrears_workflows::gates::{Answers, Prompt};
use arrears_workflows::patch::{self, Tools};
use arrears_workflows::runs::Start;
use arrears_workflows::{
    Context, Error, Folders, Permission, Result, defers, keep, learn, report, runs, settle, source_reader,
    why,
};
use clap::CommandFactory;
use serde::Serialize;

use crate::args::{Cli, CollectArgs, Command, Format, GateArgs};
use crate::progress::Meter;
use crate::prompt;

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// What stands for the text anywhere but on a terminal, byte for byte.
    pub exact: Option<Vec<u8>>,
    /// For stderr, after the result.
    pub remarks: Vec<String>,
    /// What fails the check, if one was asked for.
    pub failures: arrears_workflows::collect::Failures,
    pub is_rejected: bool,
    pub needs_human: bool,
    /// The text is a question.
    pub is_paused: bool,
}

impl Reply {
    fn of<T: Serialize>(result: &T, as_json: bool, text: impl FnOnce(&T) -> String) -> Self {
        Self { text: if as_json { json(result) } else { text(result) }, ..Self::default() }
    }

    /// The questions take the place of the result. That goes to stderr, since the command did its work.
    pub fn in_a_dry_run(self, unsent: &DryRun, format: Format) -> Self {
        crate::output::to_stderr(&self.text);
        let text = match format {
            Format::Json => json(unsent),
            Format::Text => terminal::judge::dry_run(unsent),
            _ => anstream::adapter::strip_str(&terminal::judge::dry_run(unsent)).to_string(),
        };
        Self { text, exact: None, ..self }
    }

    /// `shown` is what a person needs to see to answer.
    fn paused(pause: Pause, shown: &str, format: Format) -> Self {
        let plain = |text: &str| anstream::adapter::strip_str(text).to_string();
        let text = match format {
            Format::Json => json(&Pause { evidence: plain(shown), ..pause }),
            Format::Text => shown.to_owned() + &terminal::gate::pause(&pause),
            _ => plain(&(shown.to_owned() + &terminal::gate::pause(&pause))),
        };
        Self { text, is_paused: true, ..Self::default() }
    }
}

pub fn run(cli: &Cli, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    cli.ensure_format_fits()?;
    let as_json = cli.format() == Format::Json;
    let text = match &cli.command {
        None => return collect::run(&cli.collect, cli.format(), context),
        Some(_) if cli.collect != CollectArgs::default() => {
            return Err(Error::new(
                "A scope or an option of `collect` stands before the command.",
                "Put the command first, as in `arrears collect src --top 10`.",
            ));
        }
        Some(Command::Collect(args)) => return collect::run(args, cli.format(), context),
        Some(Command::Prospect(args)) => return prospect::run(args, cli.format(), context, meter),
        Some(Command::Sweep(args)) => return sweep::run(args, cli.format(), context, meter),
        Some(Command::Analyze(args)) => return analyze::run(args, cli.format(), context, meter),
        Some(Command::Report { fix }) => {
            let made = report::report(context, *fix, &markdown::debt)?;
            match cli.format() {
                Format::Text => terminal::debt(&made, &from_start(context.folders, &made.report_file)),
                Format::Json => json(&made),
                Format::Html => page(context.folders, None, &made, html::debt)?,
                _ => markdown::debt(&made),
            }
        }
        Some(Command::Why(args)) => {
            let explanation = why::why(context, &args.target, args.closed_world)?;
            if as_json { json(&explanation) } else { terminal::explanation(&explanation) }
        }
        Some(Command::Patch(args)) => return collect::patch(args, cli.format(), context),
        Some(Command::Retire(args)) => return retire::run(args, cli.format(), context),
        Some(Command::Keep(args)) => {
            let kept = keep::keep(context, &args.target, &args.lens, &args.reason, args.until)?;
            if as_json { json(&kept) } else { terminal::kept(&kept) }
        }
        Some(Command::Settle(args)) => {
            let settled = settle::settle(context, &args.id, args.used, &args.reason, args.by.as_deref())?;
            if as_json { json(&settled) } else { terminal::settled(&settled) }
        }
        Some(Command::Learn { from }) => {
            let learning = learn::learn(context, from)?;
            if as_json { json(&learning) } else { terminal::learning(&learning) }
        }
        Some(Command::Detect) => {
            let detection = report::detect(context)?;
            if as_json { json(&detection) } else { terminal::detection(&detection) }
        }
        Some(Command::Loop(command)) => return recurring::run(command, as_json, context),
        Some(Command::Defers) => {
            let found = defers::defers(context)?;
            if as_json { json(&found) } else { terminal::defers(&found) }
        }
        Some(Command::Backlog { all, command }) => backlog::run(command.as_ref(), *all, as_json, context)?,
        Some(Command::Plan(command)) => return plan::run(command, as_json, context, meter),
        Some(Command::Lesson(command)) => return knowledge::lesson(command, as_json, context, meter),
        Some(Command::Graph(command)) => return knowledge::graph(command, as_json, context),
        // The server runs these commands, so `main` starts it.
        Some(Command::Mcp) => String::new(),
        Some(Command::Lsp(args)) => {
            meter.suspend(|| crate::lsp::serve(*args, context))?;
            String::new()
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "arrears", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
        Some(Command::Runs) => {
            let list = runs::list(context);
            if as_json { json(&list) } else { terminal::runs(&list) }
        }
    };
    Ok(Reply { text, ..Reply::default() })
}

/// A result as HTML, with the source of `commit` or else of the working tree.
fn page<T>(
    folders: &Folders,
    commit: Option<&str>,
    result: &T,
    write: fn(&str, &T, html::Read<'_>) -> String,
) -> Result<String> {
    let repository = folders.root.file_name().unwrap_or_default().to_string_lossy();
    Ok(write(&repository, result, &source_reader(folders, commit)?))
}

struct PullRequestPages;

impl patch::Pages for PullRequestPages {
    fn patch(&self, patch: &patch::Patch) -> String {
        markdown::patch(patch)
    }
}

fn tools(executes: bool, proves: bool, variables: &[String]) -> Tools {
    let permission = Permission { variables: variables.to_vec() };
    match () {
        _ if proves => Tools::Prove(permission),
        _ if executes => Tools::Execute(permission),
        _ => Tools::None,
    }
}

fn start(resume: &Option<Option<String>>) -> Start<'_> {
    resume.as_ref().map_or(Start::Afresh, |run| Start::Continue(run.as_deref()))
}

/// A path from the root, as it can be opened from the start folder.
fn from_start(folders: &Folders, path: &str) -> String {
    let depth = folders.start.strip_prefix(&folders.root).map_or(0, |inside| inside.components().count());
    "../".repeat(depth) + path
}

fn answers<'a>(args: &GateArgs, ask: Prompt<'a>) -> Result<Answers<'a>> {
    Answers::new(&args.answer, args.yes, prompt::has_terminal().then_some(ask))
}
