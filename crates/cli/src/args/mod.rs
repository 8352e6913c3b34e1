//! The command line.

mod analyze;
mod closing;
mod collect;
mod examples;
mod judge;
mod recurring;

use std::ffi::OsString;
use std::path::PathBuf;

use arrears_model::Focus;
use arrears_workflows::Error;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

pub use analyze::AnalyzeArgs;
pub use closing::*;
pub use collect::*;
pub use recurring::*;

const EXIT_CODES: &str = "\
Exit codes:
  0  Done, with or without findings
  1  A check failed: --check, --verify, the loop's checker, a task, or a plan that is NOT-READY
  2  Bad usage, or could not complete
  3  A person must decide: the run is paused, a plan NEEDS-HUMAN, or a retirement would break live code";

/// Finds dead code and bloat, tries to refute every claim, and reports what survives with its evidence
#[derive(Parser)]
#[command(name = "arrears", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub collect: CollectArgs,

    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", default_value = ".", hide_default_value = true)]
    #[arg(global = true, help_heading = "Common options")]
    pub directory: PathBuf,

    /// How to print the result; every command has text and json [default: text, and json for `detect`]
    #[arg(long, value_enum, global = true, help_heading = "Common options")]
    format: Option<Format>,

    /// Write the result to FILE instead of stdout
    #[arg(short, long, value_name = "FILE", global = true, help_heading = "Common options")]
    pub output: Option<PathBuf>,

    /// Neither read nor write the cache
    #[arg(long, global = true, help_heading = "Common options")]
    pub no_cache: bool,

    #[command(flatten)]
    pub judge: judge::JudgeArgs,
}

impl Cli {
    pub fn from_command_line() -> Result<Self, clap::Error> {
        Self::from_arg_matches(&examples::add_to(Self::command(), "arrears").try_get_matches()?)
    }

    /// Whether the command has a role for one.
    pub fn takes_a_judge(&self) -> bool {
        use Command::*;
        matches!(
            self.command,
            None | Some(
                Collect(_)
                    | Report { .. }
                    | Loop(LoopCommand::Run { .. })
                    | Prospect(_)
                    | Sweep(_)
                    | Analyze(_)
            )
        )
    }

    pub fn writes_a_report(&self) -> bool {
        use Command::*;
        matches!(self.command, None | Some(Collect(_) | Report { .. } | Prospect(_) | Sweep(_) | Analyze(_)))
    }

    pub fn ensure_format_fits(&self) -> Result<(), Error> {
        use Command::*;
        let cause = match (self.format(), &self.command) {
            (Format::Text | Format::Json, _)
            | (_, None | Some(Collect(_)))
            | (Format::Html | Format::Sarif | Format::Gitlab | Format::Github, Some(Sweep(_)))
            | (Format::Markdown, Some(Sweep(_) | Retire(_) | Patch(PatchArgs { undo: false, .. })))
            | (Format::Markdown | Format::Html, Some(Report { .. } | Prospect(_) | Analyze(_))) => {
                return Ok(());
            }
            (Format::Markdown, _) => {
                "Only `collect`, `patch`, `retire`, `report`, `prospect`, `sweep` and `analyze` write Markdown."
            }
            (Format::Html, _) => "Only `collect`, `report`, `prospect`, `sweep` and `analyze` write HTML.",
            _ => "Only `collect` and `sweep` write SARIF and the formats of GitLab and GitHub.",
        };
        Err(Error::new(cause, "Use `--format text` or `--format json`."))
    }

    pub fn format(&self) -> Format {
        self.format.unwrap_or(if matches!(self.command, Some(Command::Detect)) {
            Format::Json
        } else {
            Format::Text
        })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Report dead code and bloat, with evidence (the default)
    #[command(after_help = EXIT_CODES)]
    Collect(Box<CollectArgs>),
    /// Say why a symbol, file or dependency is live, or what the checks made of a claim
    Why(WhyArgs),
    /// Print the diff that carries out findings, or apply it
    Patch(PatchArgs),
    /// Remove a feature or a flag, with everything that exists only for it
    #[command(after_help = EXIT_CODES)]
    Retire(RetireArgs),
    /// Keep a finding, or all the code at a path, by recording a reason in arrears.toml
    Keep(KeepArgs),
    /// Say whether code is used where arrears cannot tell, in arrears.toml
    Settle(SettleArgs),
    /// Summarise the installed libraries, so that what is given to them is no longer in doubt
    Learn {
        /// Where they are installed, if not in the usual places
        #[arg(long, value_name = "DIR")]
        from: Vec<PathBuf>,
    },
    /// Print the signals of debt that the sensors find, with no judgement
    Detect,
    /// Write today's debt report, compared with the earlier ones
    Report {
        /// Also repair links to renamed files and simple pin drift, in the files on the allowlist
        #[arg(long)]
        fix: bool,
    },
    /// Deliver the debt report as a weekly pull request
    #[command(subcommand)]
    Loop(LoopCommand),
    /// Find architectural friction, explain its history, and compare redesigns
    #[command(after_help = EXIT_CODES)]
    Prospect(ProspectArgs),
    /// Gather what a finished branch left undone, and ask which of it to do now
    #[command(after_help = EXIT_CODES)]
    Sweep(Box<SweepArgs>),
    /// Forecast what a change will touch, or weigh a diff and say Go, No-Go or Conditional
    #[command(after_help = EXIT_CODES)]
    Analyze(AnalyzeArgs),
    /// List the `defer:` comments, and say which are due
    Defers,
    /// List the issues that are left for later, add one, or close one
    Backlog {
        /// Also list those that are completed
        #[arg(long)]
        all: bool,

        #[command(subcommand)]
        command: Option<BacklogCommand>,
    },
    /// Run, check and close a plan
    #[command(subcommand, after_help = EXIT_CODES)]
    Plan(PlanCommand),
    /// Record mistakes, and keep the rules that come of them
    #[command(subcommand)]
    Lesson(LessonCommand),
    /// Keep and read a graph of the code, its documents and its ledgers
    #[command(subcommand)]
    Graph(GraphCommand),
    /// List the saved runs
    Runs,
    /// Offer the workflows to a coding agent, as an MCP server on stdin and stdout
    Mcp,
    /// Fade dead code in an editor, as a language server on stdin and stdout
    Lsp(LspArgs),
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Copy)]
pub struct LspArgs {
    /// Also mark the code that looks unused, but may have a use
    #[arg(long)]
    pub doubts: bool,
    /// Assume that nothing outside the repository imports it
    #[arg(long)]
    pub closed_world: bool,
    /// Some editors pass this. There is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

#[derive(Args)]
pub struct ProspectArgs {
    /// Look only for friction that centres on this file or folder
    pub path: Option<String>,

    /// Favour one kind of friction, without hiding the others
    #[arg(long, value_parser = one_of(Focus::ALL, Focus::as_str))]
    pub focus: Option<Focus>,

    #[command(flatten)]
    pub gates: GateArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Gates")]
pub struct GateArgs {
    /// Take what is recommended at each gate that has no answer
    #[arg(short, long)]
    pub yes: bool,

    /// Answer a gate, as in `candidate=c2` or `review.severity.f3=high`
    #[arg(long, value_name = "GATE=VALUE")]
    pub answer: Vec<String>,

    /// Resume RUN, or the newest run, after its last finished stage
    #[arg(long = "continue", value_name = "RUN", require_equals = true)]
    pub resume: Option<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Sarif,
    Gitlab,
    Github,
}

/// Parses one of the model's closed sets, by the spelling that JSON uses too.
fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(move |text| {
        all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&text)).ok_or("unknown value")
    })
}

/// Whether arguments that could not be parsed still say `--format json`.
pub fn asks_for_json(arguments: impl Iterator<Item = OsString>) -> bool {
    let arguments: Vec<_> = arguments.take_while(|argument| argument != "--").collect();
    arguments.iter().any(|argument| argument == "--format=json")
        || arguments.windows(2).any(|pair| pair == ["--format", "json"])
}

pub fn usage_error(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let complaint = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::new(
        format!("Bad usage: {}.", complaint.split_whitespace().collect::<Vec<_>>().join(" ")),
        "`arrears --help` lists the commands and their options.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn continue_takes_a_run_only_after_an_equals_sign() {
        let parse = |arguments: &[&str]| Cli::parse_from([&["arrears"], arguments].concat()).collect;
        assert_eq!(parse(&["--continue=7"]).resume, Some(Some("7".into())));
        let spaced = parse(&["--continue", "src"]);
        assert_eq!((spaced.resume, spaced.scope), (Some(None), Some("src".into())));
    }
}
