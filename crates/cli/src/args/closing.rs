//! The arguments of the commands that close a piece of work.

use arrears_model::Mistake;
use arrears_workflows::Permission;
use arrears_workflows::plan::USUAL_TIMEOUT;
use clap::{Args, Subcommand};

use super::{GateArgs, one_of};

#[derive(Args)]
#[command(next_help_heading = "Commands")]
pub struct ExecuteArgs {
    /// Run the commands of the plan or the project; each is printed first
    #[arg(long)]
    pub execute: bool,

    /// Give them this environment variable, even if it is a secret
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "execute")]
    pub pass_env: Vec<String>,
}

impl ExecuteArgs {
    pub fn permission(&self) -> Option<Permission> {
        self.execute.then(|| Permission { variables: self.pass_env.clone() })
    }
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub commands: ExecuteArgs,

    /// How long each check may take
    #[arg(long, value_name = "SECONDS", default_value_t = USUAL_TIMEOUT, value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout_s: u32,
}

#[derive(Args)]
pub struct SweepArgs {
    /// Sweep what has changed since the work left REF [default: the default branch]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,

    /// The plan of the work
    #[arg(long, value_name = "FILE")]
    pub plan: Option<String>,

    /// Review notes, one to a list item, table row or line
    #[arg(long, value_name = "FILE")]
    pub notes: Vec<String>,

    /// The warnings of another tool, as SARIF
    #[arg(long, value_name = "FILE")]
    pub diagnostics: Vec<String>,

    /// The pull request of the branch [default: asked of `gh`]
    #[arg(long, value_name = "N")]
    pub pr: Option<u64>,

    /// Patch the mechanical items that `--yes` takes
    #[arg(long)]
    pub apply: bool,

    /// Ask nothing, close no plan, and file everything in the backlog
    #[arg(long, conflicts_with_all = ["apply", "answer"])]
    pub unattended: bool,

    /// Ask and write nothing, and exit with 1 on what must never merge
    #[arg(long, conflicts_with_all = ["pr", "apply", "unattended", "execute", "answer", "resume", "verify"])]
    pub check: bool,

    /// Only check one item of an earlier sweep, and exit with 1 while it is open
    #[arg(long, value_name = "ID")]
    #[arg(conflicts_with_all = ["base", "plan", "notes", "diagnostics", "pr", "apply", "unattended", "execute", "answer", "resume"])]
    pub verify: Option<String>,

    #[command(flatten)]
    pub checks: CheckArgs,

    #[command(flatten)]
    pub gates: GateArgs,
}

#[derive(Subcommand)]
pub enum PlanCommand {
    /// Run the tasks in the order of their dependencies
    Run {
        file: String,

        #[command(flatten)]
        commands: ExecuteArgs,
    },
    /// Tick the steps of the tasks that are done
    MarkDone {
        file: String,

        /// What `plan run --execute` printed or saved
        #[arg(long, value_name = "LOG", required_unless_present = "task", conflicts_with = "task")]
        from: Option<String>,

        /// Tick this task, with no evidence
        #[arg(long, value_name = "ID")]
        task: Vec<String>,
    },
    /// Check each task, and say whether the plan can be closed
    Readiness {
        file: String,

        #[command(flatten)]
        checks: CheckArgs,
    },
    /// Mark the plan Complete, or record why it stays open
    Close {
        file: String,

        /// Record this pull request for the branch
        #[arg(long, value_name = "N")]
        pr: Option<u64>,

        /// Close the linked issue through `gh`, once the closed plan has merged
        #[arg(long, conflicts_with_all = ["pr", "answer", "resume"])]
        sync: bool,

        #[command(flatten)]
        checks: CheckArgs,

        #[command(flatten)]
        gates: GateArgs,
    },
    /// List the plans whose work has merged, and that are not Complete
    Audit,
}

#[derive(Subcommand)]
pub enum BacklogCommand {
    /// File an issue
    Add {
        title: String,

        /// From 1, the most urgent, to 5. Without it, a new issue gets 3
        #[arg(long, value_parser = clap::value_parser!(u8).range(1..=5))]
        priority: Option<u8>,

        /// What is to be done, and why
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        description: String,

        /// Where it is, as a path with an optional line
        #[arg(long, value_name = "PATH")]
        location: Option<String>,
    },
    /// Mark an issue as completed
    Close {
        id: String,

        /// What became of it
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum LessonCommand {
    /// Record a mistake, and the rule that would have prevented it
    Add(Box<LessonArgs>),
    /// List the recorded lessons
    List,
    /// List the topic files over 12 KB, and the rules whose paths are gone
    Audit,
}

#[derive(Args)]
pub struct LessonArgs {
    /// The kind of mistake
    #[arg(long, value_parser = one_of(Mistake::ALL, Mistake::as_str))]
    pub category: Mistake,

    /// What happened
    #[arg(long, value_name = "TEXT")]
    pub trigger: String,

    /// What it cost
    #[arg(long, value_name = "TEXT")]
    pub cost: String,

    /// When the rule applies
    #[arg(long, value_name = "TEXT")]
    pub when: String,

    /// What to do then
    #[arg(long = "do", value_name = "TEXT")]
    pub action: String,

    /// What not to do
    #[arg(long, value_name = "TEXT")]
    pub not: String,

    /// Its file under docs/memory, if that folder exists [default: the category]
    #[arg(long, value_name = "NAME")]
    pub topic: Option<String>,

    #[command(flatten)]
    pub gates: GateArgs,
}

#[derive(Subcommand)]
pub enum GraphCommand {
    /// Bring .arrears/graph.json up to date
    Sync {
        /// Write nothing, and exit with 1 if it is stale
        #[arg(long)]
        check: bool,

        /// Also add a pre-commit hook that syncs it, and never blocks a commit
        #[arg(long, conflicts_with = "check")]
        install_hook: bool,
    },
    /// Find the nodes that have all these words
    Query {
        #[arg(required = true)]
        words: Vec<String>,

        /// How many to show
        #[arg(long, value_name = "N", default_value_t = 20)]
        top: usize,
    },
    /// Show a shortest way from one node to another
    Path { from: String, to: String },
    /// Show a node with all its links
    Explain { node: String },
}
