//! Joins each command to its workflow, and the result to its format.

mod analyze;
mod knowledge;
mod plan;
mod prospect;
mod stage;
mod sweep;

use arrears_model::judge::DryRun;
use arrears_model::{Collection, Lead, Pause, Report, Witnesses};
use arrears_render::{annotations, html, json, markdown, terminal};
use arrears_workflows::backlog::{self, Draft};
use arrears_workflows::collect::{self, Arguments, Outcome, Pages};
use arrears_workflows::gates::{Answers, Prompt};
use arrears_workflows::recurring::{self, Course, Ruling};
use arrears_workflows::runs::Start;
use arrears_workflows::{
    Context, Error, Permission, Place, Result, defers, keep, patch, report, runs, source_reader, why,
};
use clap::CommandFactory;
use serde::Serialize;

use crate::args::{
    BacklogCommand, Cli, CollectArgs, Command, Format, GateArgs, LoopArgs, LoopCommand, PatchArgs,
};

use crate::progress::Meter;
use crate::prompt;

const DEFAULT_TOP: usize = 5;

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// What stands for the text anywhere but on a terminal, byte for byte.
    pub exact: Option<Vec<u8>>,
    /// For stderr, after the result.
    pub remarks: Vec<String>,
    /// How many findings fail the check, if one was asked for.
    pub failing_findings: usize,
    pub is_rejected: bool,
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

    fn paused(pause: &Pause, as_json: bool) -> Self {
        Self { is_paused: true, ..Self::of(pause, as_json, terminal::gate::pause) }
    }
}

pub fn run(cli: &Cli, context: &Context<'_>, meter: &Meter) -> Result<Reply> {
    cli.ensure_format_fits()?;
    let as_json = cli.format() == Format::Json;
    let text = match &cli.command {
        None => return run_collect(&cli.collect, cli.format(), context),
        Some(_) if cli.collect != CollectArgs::default() => {
            return Err(Error::new(
                "A scope or an option of `collect` stands before the command.",
                "Put the command first, as in `arrears collect src --top 10`.",
            ));
        }
        Some(Command::Collect(args)) => return run_collect(args, cli.format(), context),
        Some(Command::Prospect(args)) => return prospect::run(args, cli.format(), context, meter),
        Some(Command::Sweep(args)) => return sweep::run(args, cli.format(), context, meter),
        Some(Command::Analyze(args)) => return analyze::run(args, cli.format(), context, meter),
        Some(Command::Report { fix }) => {
            let made = report::report(context, *fix, &markdown::debt)?;
            match cli.format() {
                Format::Text => terminal::debt(&made, &from_start(context.place, &made.report_file)),
                Format::Json => json(&made),
                Format::Html => page(context.place, None, &made, html::debt)?,
                _ => markdown::debt(&made),
            }
        }
        Some(Command::Why(args)) => {
            let explanation = why::why(context, &args.target, args.closed_world)?;
            if as_json { json(&explanation) } else { terminal::explanation(&explanation) }
        }
        Some(Command::Patch(args)) => return run_patch(args, as_json, context),
        Some(Command::Keep(args)) => {
            let kept = keep::keep(context, &args.id, &args.reason, args.until)?;
            if as_json { json(&kept) } else { terminal::kept(&kept) }
        }
        Some(Command::Detect) => {
            let detection = report::detect(context)?;
            if as_json { json(&detection) } else { terminal::detection(&detection) }
        }
        Some(Command::Loop(command)) => return run_loop(command, as_json, context),
        Some(Command::Defers) => {
            let found = defers::defers(context)?;
            if as_json { json(&found) } else { terminal::defers(&found) }
        }
        Some(Command::Backlog { all, command }) => run_backlog(command.as_ref(), *all, as_json, context)?,
        Some(Command::Plan(command)) => return plan::run(command, as_json, context, meter),
        Some(Command::Lesson(command)) => return knowledge::lesson(command, as_json, context, meter),
        Some(Command::Graph(command)) => return knowledge::graph(command, as_json, context),
        Some(Command::Mcp) => {
            meter.suspend(|| crate::mcp::serve(cli, context.place))?;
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

fn run_backlog(
    command: Option<&BacklogCommand>,
    all: bool,
    as_json: bool,
    context: &Context<'_>,
) -> Result<String> {
    let result = match command {
        None => backlog::list(context, all),
        Some(BacklogCommand::Close { id, reason }) => backlog::close(context, id, reason.as_deref()),
        Some(BacklogCommand::Add { title, priority, description, location }) => backlog::add(
            context,
            &Draft {
                title,
                priority: *priority,
                source: "manual",
                description,
                location: location.as_deref(),
                key: None,
            },
        ),
    }?;
    Ok(match command {
        _ if as_json => json(&result),
        None => terminal::backlog::list(&result),
        Some(_) => terminal::backlog::change(&result),
    })
}

fn run_loop(command: &LoopCommand, as_json: bool, context: &Context<'_>) -> Result<Reply> {
    let request = |args: &LoopArgs| recurring::Request {
        branches: args.branch.clone(),
        push: args.push,
        ..Default::default()
    };
    let status = |status| Reply::of(&status, as_json, terminal::recurring::status);
    Ok(match command {
        LoopCommand::Init { install, force } => Reply::of(
            &recurring::init(context, install.as_deref(), *force)?,
            as_json,
            terminal::recurring::init,
        ),
        LoopCommand::Run { targets, level, fix } => {
            let run = recurring::run(
                context,
                &recurring::Request { level: *level, fix: *fix, ..request(targets) },
                &DebtPages,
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

fn run_patch(args: &PatchArgs, as_json: bool, context: &Context<'_>) -> Result<Reply> {
    let request = patch::Request { ids: &args.ids, apply: args.apply, closed_world: args.closed_world };
    let patch = patch::patch(context, &request)?;
    let reply = Reply { remarks: terminal::patch::remarks(&patch), ..Reply::default() };
    Ok(match () {
        _ if as_json => Reply { text: json(&patch), ..Reply::default() },
        _ if patch.applied => Reply { text: terminal::patch::applied(&patch), ..reply },
        _ => Reply { text: terminal::patch::diff(&patch), exact: Some(patch.diff), ..reply },
    })
}

fn run_collect(args: &CollectArgs, format: Format, context: &Context<'_>) -> Result<Reply> {
    let top = args.top.unwrap_or(DEFAULT_TOP);

    let arguments = Arguments {
        scope: args.scope.clone(),
        base: args.base.clone(),
        lenses: args.lens.clone(),
        order: args.sort,
        owner: args.owner.clone(),
        tracked: args.tracked,
        closed_world: args.closed_world,
        history: args.history,
        shown: if matches!(format, Format::Text | Format::Markdown | Format::Html) || args.history {
            top
        } else {
            0
        },
        witnesses: Witnesses {
            coverage: args.coverage.clone(),
            telemetry: args.telemetry.clone(),
            consumers: args.consumers.clone(),
        },
        prove: args.prove.then(|| Permission { variables: args.pass_env.clone() }),
    };
    let Outcome { collection, report } =
        collect::collect(context, start(&args.resume), &arguments, &MarkdownPages { top })?;

    let is_checked = args.check || !args.fail_on.is_empty();
    let failing_findings =
        if is_checked { collect::failing_findings(&collection, &args.fail_on)? } else { 0 };
    let text = match format {
        Format::Text => {
            let report = report.map(|path| from_start(context.place, &path));
            terminal::collection(&collection, top, report.as_deref())
        }
        Format::Json => json(&collection),
        Format::Markdown => markdown::report(&collection, top),
        Format::Html => page(context.place, collection.scope.head.as_deref(), &collection, html::collection)?,
        Format::Sarif => annotations::sarif(&collection, &collect::rule_pages()),
        Format::Gitlab => annotations::gitlab(&collection),
        Format::Github => annotations::github(&collection),
    };
    Ok(Reply { text, failing_findings, ..Reply::default() })
}

/// A result as HTML, with the source of `commit` or else of the working tree.
fn page<T>(
    place: &Place,
    commit: Option<&str>,
    result: &T,
    write: fn(&str, &T, html::Read<'_>) -> String,
) -> Result<String> {
    let repository = place.root.file_name().unwrap_or_default().to_string_lossy();
    Ok(write(&repository, result, &source_reader(place, commit)?))
}

fn start(resume: &Option<Option<String>>) -> Start<'_> {
    resume.as_ref().map_or(Start::Afresh, |run| Start::Continue(run.as_deref()))
}

/// A path from the root, as it can be opened from the start folder.
fn from_start(place: &Place, path: &str) -> String {
    let depth = place.start.strip_prefix(&place.root).map_or(0, |inside| inside.components().count());
    "../".repeat(depth) + path
}

struct MarkdownPages {
    top: usize,
}

impl Pages for MarkdownPages {
    fn hypotheses(&self, leads: &[Lead]) -> String {
        markdown::hypotheses(leads)
    }

    fn report(&self, collection: &Collection) -> String {
        markdown::report(collection, self.top)
    }
}

struct DebtPages;

impl recurring::Pages for DebtPages {
    fn report(&self, report: &Report) -> String {
        markdown::debt(report)
    }

    fn pull_request(&self, report: &Report) -> String {
        markdown::debt_pull_request(report)
    }
}

fn answers<'a>(args: &GateArgs, ask: Prompt<'a>) -> Result<Answers<'a>> {
    Answers::new(&args.answer, args.yes, prompt::has_terminal().then_some(ask))
}
