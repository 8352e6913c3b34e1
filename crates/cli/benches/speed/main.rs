//! Times the binary as it is packaged. `docs/speed.md` has the method and the latest figures.

mod budgets;
mod editor;
mod growth;
mod measure;
mod projects;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Compares arrears with its peers, and with itself at ten times the size
#[derive(Parser)]
struct Arguments {
    /// A folder with checkouts named django, excalidraw, paperless-ngx, umami and vite, and a node_modules with fallow and jscpd
    checkouts: Option<PathBuf>,

    /// Measure growth on generated projects, which needs no checkouts
    #[arg(long, required_unless_present = "checkouts")]
    growth: bool,

    /// Only the rows that have this text
    #[arg(long, default_value = "")]
    only: String,

    /// How many timed runs each command gets, after one that is not timed
    #[arg(long, default_value = "7")]
    runs: std::num::NonZeroUsize,

    /// Another build to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_arrears"))]
    arrears: PathBuf,

    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // Cargo starts a benchmark in its package, and not where the user is.
    let here = PathBuf::from(std::env::var_os("PWD").unwrap_or_default());
    let run = || -> Result<()> {
        let bench = measure::Bench {
            arrears: here.join(&arguments.arrears),
            only: &arguments.only,
            runs: arguments.runs.get(),
            scratch: tempfile::tempdir()?,
        };
        if let Some(checkouts) = &arguments.checkouts {
            budgets::print(&bench, &here.join(checkouts))?;
        }
        if arguments.growth { growth::print(&bench) } else { Ok(()) }
    };
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
