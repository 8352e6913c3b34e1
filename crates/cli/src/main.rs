//! The `arrears` binary: arguments, progress and printing.
//!
//! **Internal.** The public interface of arrears is its command line, its JSON, its configuration
//! and its stored files.

mod args;
mod commands;
mod lsp;
mod mcp;
mod output;
mod progress;
mod prompt;
mod setup;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use args::{Cli, Command, Format};
use arrears_model::{Detection, with_mark};
use arrears_render as render;
use arrears_workflows::judge::{self, Judge};
use arrears_workflows::{Clock, Context, Error, ErrorReport, Folders, Result, write_output};
use etcetera::BaseStrategy;
use jiff::Timestamp;
use progress::Meter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    CheckFailed = 1,
    CouldNotComplete = 2,
    Paused = 3,
}

fn main() -> ExitCode {
    let exit = match Cli::from_command_line() {
        Ok(cli) => run(&cli)
            .unwrap_or_else(|error| fail(error, cli.format(), matches!(cli.command, Some(Command::Detect)))),
        Err(usage) if usage.use_stderr() && args::asks_for_json(std::env::args_os()) => {
            fail(args::usage_error(&usage), Format::Json, false)
        }
        Err(usage) => usage.exit(),
    };
    ExitCode::from(exit as u8)
}

fn run(cli: &Cli) -> Result<Exit> {
    let folders = Folders::discover(&cli.directory)?;
    let mut reply = {
        // The bar must be gone before the result is printed.
        let meter = Meter::start();
        let warn = |message: &str| meter.suspend(|| output::to_stderr(&render::terminal::warning(message)));
        let tell = |message: &str| meter.suspend(|| output::to_stderr(&render::terminal::note(message)));
        let cache_folder =
            (!cli.no_cache).then(|| user_folder("ARREARS_CACHE_DIR", |it| it.cache_dir())).flatten();
        let judge_options =
            Vec::from_iter(cli.judge.words().into_iter().filter(|it| it.starts_with("--judge-")));
        let context = Context {
            folders: &folders,
            clock: clock()?,
            cache_folder,
            workspace: None,
            config_folder: user_folder("ARREARS_CONFIG_DIR", |it| it.config_dir()),
            judge: None,
            judge_options: &judge_options,
            progress: &meter,
            warn: &warn,
            tell: &tell,
        };
        let set_up = || judge::set_up(&context, cli.judge.choices()?, cli.judge.judge_dry_run);
        let judge = cli.takes_a_judge().then(set_up).transpose()?.flatten();
        let context = Context { judge: judge.as_ref(), ..context };
        if matches!(cli.command, Some(Command::Mcp)) {
            cli.ensure_format_fits()?;
            meter.suspend(|| mcp::serve(cli, &context))?;
        }
        let reply = commands::run(cli, &context, &meter);
        // What was spent is told even if the command failed.
        judge
            .iter()
            .for_each(|it| meter.suspend(|| output::to_stderr(&render::terminal::judge::usage(&it.usage()))));
        match judge.and_then(Judge::into_dry_run) {
            Some(unsent) => reply?.in_a_dry_run(&unsent, cli.format()),
            None => reply?,
        }
    };
    // A question is for the person at the terminal, and must not take the place of a report.
    let file = cli.output.as_ref().filter(|_| !reply.is_paused || cli.format() == Format::Json);
    // The mark is of no use to a person at a terminal or a pager.
    let is_saved = file.is_some() || output::stdout_is_a_file();
    if is_saved && cli.format() == Format::Text && cli.writes_a_report() && !reply.is_paused {
        reply.text = with_mark(&reply.text);
    }
    match (file, &reply.exact) {
        (Some(file), Some(bytes)) => write_output(&folders, file, bytes)?,
        (Some(file), None) => output::to_file(&folders, file, cli.format(), &reply.text)?,
        (None, Some(bytes)) if !std::io::stdout().is_terminal() => output::bytes_to_stdout(bytes)?,
        (None, _) => output::to_stdout(cli.format(), &reply.text)?,
    }
    reply.remarks.iter().for_each(|remark| output::to_stderr(&render::terminal::note(remark)));
    if reply.failures == Default::default() {
        return Ok(match () {
            _ if reply.is_paused || reply.needs_human => Exit::Paused,
            _ if reply.is_rejected => Exit::CheckFailed,
            _ => Exit::Done,
        });
    }
    output::to_stderr(&render::terminal::check_failed(reply.failures));
    Ok(Exit::CheckFailed)
}

/// `detect` has a status of its own for an error.
fn fail(error: Error, format: Format, is_detect: bool) -> Exit {
    output::to_stderr(&render::terminal::error(&error));
    if format == Format::Json {
        let document = match is_detect {
            true => render::json(&Detection::failed(format!("{} {}", error.cause, error.remedy))),
            false => render::json(&ErrorReport::new(error)),
        };
        // If stdout is broken too, stderr has already said what matters.
        let _ = output::to_stdout(format, &document);
    }
    Exit::CouldNotComplete
}

fn user_folder(variable: &str, usual: fn(&dyn BaseStrategy) -> PathBuf) -> Option<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|value| !value.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(usual(&etcetera::choose_base_strategy().ok()?).join("arrears")))
}

fn clock() -> Result<Clock> {
    let Some(value) = std::env::var_os("SOURCE_DATE_EPOCH").filter(|value| !value.is_empty()) else {
        return Ok(Clock::System);
    };
    let time = value.to_str().and_then(|text| Timestamp::from_second(text.trim().parse().ok()?).ok());
    time.map(Clock::Fixed).ok_or_else(|| {
        Error::new(
            format!("SOURCE_DATE_EPOCH is `{}`, which is not a time.", value.display()),
            "Set it to a number of seconds since 1970, or unset it.",
        )
    })
}
