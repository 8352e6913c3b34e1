//! The arguments of `arrears loop`.

use arrears_model::Level;
use clap::{Args, Subcommand};

use super::one_of;

#[derive(Subcommand)]
pub enum LoopCommand {
    /// Write the GitHub Actions workflow
    Init {
        /// The command that installs arrears on the runner
        #[arg(long, value_name = "COMMAND")]
        install: Option<String>,

        /// Replace a workflow that differs
        #[arg(long)]
        force: bool,

        /// Add a weekly pull request that removes unused code
        #[arg(long)]
        cleanup: bool,
    },
    /// Make, check and deliver a report for each watched branch that needs one
    Run {
        #[command(flatten)]
        targets: LoopArgs,

        /// L1 only logs, L2 opens a pull request, L3 pushes to the branch [default: L2]
        #[arg(long, ignore_case = true, value_parser = one_of(Level::ALL, Level::as_str))]
        level: Option<Level>,

        /// Also deliver the closed set of repairs
        #[arg(long)]
        fix: bool,

        /// Propose the removal of unused code, in place of a report
        #[arg(long, conflicts_with = "fix")]
        cleanup: bool,

        /// Format, lock, build and test the clean-up with the project's own commands
        #[arg(long, requires = "cleanup")]
        prove: bool,
    },
    /// Check the report and the changes in the working tree
    Check {
        /// Check all that changed since the merge base with REF [default: HEAD]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Record that the pull request was merged or closed
    Promote(LoopArgs),
    /// Show the state and the budget
    Status,
    /// Close the circuit breaker
    Reset(LoopArgs),
}

#[derive(Args)]
pub struct LoopArgs {
    /// Only this branch, in place of those that are watched
    #[arg(long, value_name = "NAME")]
    pub branch: Vec<String>,

    /// Push to the remote; without it, nothing leaves this clone
    #[arg(long)]
    pub push: bool,
}
