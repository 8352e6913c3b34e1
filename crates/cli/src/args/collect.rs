//! The arguments of `arrears collect`, and of the commands that act on its findings.

use arrears_model::{Lens, Order};
use clap::Args;
use jiff::civil::Date;

use super::one_of;

#[derive(Args, Default, PartialEq)]
pub struct CollectArgs {
    /// What to report on: `project` (the default), `PR N`, a file or folder, or a git ref
    pub scope: Option<String>,

    /// Report only what was introduced since the merge base with REF
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,

    /// Run only these lenses
    #[arg(long, value_delimiter = ',', value_parser = one_of(Lens::ALL, Lens::as_str))]
    pub lens: Vec<Lens>,

    /// How many findings to show; JSON always has all [default: up to 5, without trifles]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,

    /// List the hints too: changes that are a matter of taste
    #[arg(long)]
    pub hints: bool,

    /// What to rank findings by [default: payoff]
    #[arg(long, value_name = "ORDER", value_parser = one_of(Order::ALL, Order::as_str))]
    pub sort: Option<Order>,

    /// Report only on what CODEOWNERS gives to NAME
    #[arg(long, value_name = "NAME")]
    pub owner: Option<String>,

    /// Report only on files that git tracks, as a pre-commit hook should
    #[arg(long)]
    pub tracked: bool,

    /// Assume that nothing outside the repository imports it
    #[arg(long)]
    pub closed_world: bool,

    /// Read all of git history, and look up last callers for JSON too
    #[arg(long)]
    pub history: bool,

    /// Test the deletions in a scratch copy, by running the project's build and tests
    #[arg(long, help_heading = "Evidence")]
    pub prove: bool,

    /// Give the commands of --prove this environment variable, even if it is a secret
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "prove", help_heading = "Evidence")]
    pub pass_env: Vec<String>,

    /// What the tests executed: lcov, coverage.py JSON, a Go profile, or JaCoCo or Cobertura XML
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    pub coverage: Vec<String>,

    /// What production executed, in the same formats
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    pub telemetry: Vec<String>,

    /// Another checkout that may use this one
    #[arg(long, value_name = "DIR", help_heading = "Evidence")]
    pub consumers: Vec<String>,

    /// Exit 1 if there is a finding of the unused-code lens
    #[arg(long)]
    pub check: bool,

    /// Like --check, and also fail on code that looks unused where arrears cannot tell
    #[arg(long)]
    pub strict: bool,

    /// Like --check, and also fail on findings of these lenses
    #[arg(long, value_name = "LENS", value_delimiter = ',', value_parser = one_of(Lens::ALL, Lens::as_str))]
    pub fail_on: Vec<Lens>,

    /// Like --check, and also fail if the change adds a cycle of imports
    #[arg(long)]
    pub fail_on_cycles: bool,

    /// Resume RUN, or the newest run, after its last finished stage
    #[arg(long = "continue", value_name = "RUN", require_equals = true)]
    pub resume: Option<Option<String>>,
}

#[derive(Args)]
pub struct WhyArgs {
    /// A name, `path::name`, a path, a dependency, or the ID of a claim or a finding
    pub target: String,

    /// Assume that nothing outside the repository imports it
    #[arg(long)]
    pub closed_world: bool,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("tools").multiple(true))]
pub struct PatchArgs {
    /// The IDs of findings or of their claims, or any unique prefixes of them; or a design of `prospect`, as in c1/a
    #[arg(value_name = "ID", required_unless_present_any = ["all", "undo"], conflicts_with = "all")]
    pub ids: Vec<String>,

    /// Every finding that has a safe patch and is committed, with the scope and options of the newest `collect`
    #[arg(long)]
    pub all: bool,

    /// With --all, only these lenses, and also their patches that need review [default with --commit: unused-code]
    #[arg(long, value_delimiter = ',', conflicts_with = "ids", value_parser = one_of(Lens::ALL, Lens::as_str))]
    pub lens: Vec<Lens>,

    /// Take the best findings that together change at most N lines
    #[arg(long, value_name = "N")]
    pub max_lines: Option<usize>,

    /// Change the files and keep a backup, unless one of them has changed since it was analysed
    #[arg(long)]
    pub apply: bool,

    /// Make a branch from HEAD with a commit for each finding, and leave the working tree as it is
    #[arg(long, conflicts_with = "apply")]
    pub commit: bool,

    /// Like --commit, and also open or update a pull request, through `gh`
    #[arg(long, conflicts_with = "apply")]
    pub push: bool,

    /// Also run the project's formatter and lockfile tool, in a scratch copy
    #[arg(long, group = "tools")]
    pub execute: bool,

    /// Like --execute, and also build, lint and test the result, and drop the findings that fail
    #[arg(long, group = "tools")]
    pub prove: bool,

    /// Give those commands this environment variable, even if it is a secret
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "tools")]
    pub pass_env: Vec<String>,

    /// Restore the files that the newest apply changed, unless one of them was edited since
    #[arg(long, conflicts_with_all = ["ids", "all", "lens", "max_lines", "apply", "commit", "push", "tools", "closed_world"])]
    pub undo: bool,

    /// Assume that nothing outside the repository imports it
    #[arg(long)]
    pub closed_world: bool,
}

#[derive(Args)]
pub struct KeepArgs {
    /// A file, folder or quoted glob; or the ID of a claim or a finding, or any unique prefix of it
    #[arg(value_name = "ID|PATH")]
    pub target: String,

    /// Keep it from these lenses only
    #[arg(long, value_delimiter = ',', value_parser = one_of(Lens::ALL, Lens::as_str))]
    pub lens: Vec<Lens>,

    /// Why the code must stay
    #[arg(long, value_name = "TEXT")]
    pub reason: String,

    /// The last day on which to keep it, as YYYY-MM-DD
    #[arg(long, value_name = "DATE", value_parser = date)]
    pub until: Option<Date>,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("verdict").required(true))]
pub struct SettleArgs {
    /// The ID of a question or a claim, or any unique prefix of it
    pub id: String,

    /// The code is used: retain it
    #[arg(long, group = "verdict")]
    pub used: bool,

    /// The code is not used: let it be patched
    #[arg(long, group = "verdict")]
    pub unused: bool,

    /// How you know
    #[arg(long, value_name = "TEXT")]
    pub reason: String,

    /// Whose word it is [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
}

fn date(text: &str) -> Result<Date, &'static str> {
    text.parse().map_err(|_| "expected a date such as 2030-12-31")
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("tools").multiple(true))]
pub struct RetireArgs {
    /// A route such as /reports/:id, a command, a name, path::name, a file, a folder, a package or a dependency
    #[arg(value_name = "TARGET", required_unless_present = "flag")]
    pub targets: Vec<String>,

    /// Fix a feature flag at a value, and remove the branches that lose
    #[arg(long, value_name = "NAME=VALUE")]
    pub flag: Vec<String>,

    /// Change the files and keep a backup, unless live code would break
    #[arg(long)]
    pub apply: bool,

    /// Make a branch from HEAD with the change, and leave the working tree as it is
    #[arg(long, conflicts_with = "apply")]
    pub commit: bool,

    /// Also run the project's formatter and lockfile tool, in a scratch copy
    #[arg(long, group = "tools")]
    pub execute: bool,

    /// Like --execute, and also build, lint and test the result
    #[arg(long, group = "tools")]
    pub prove: bool,

    /// Give those commands this environment variable, even if it is a secret
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "tools")]
    pub pass_env: Vec<String>,

    /// Assume that nothing outside the repository imports it
    #[arg(long)]
    pub closed_world: bool,
}
