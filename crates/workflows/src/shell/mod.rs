//! Running the commands that a repository names.

mod variables;

use std::env;
use std::time::{Duration, Instant};

use arrears_model::Attempt;
pub(crate) use arrears_process::shell as command;
use arrears_process::{Ending, Supervisor};
pub(crate) use variables::{is_harmless, secrets};

use crate::{Context, Error, Result};

const LINES_KEPT: usize = 60;
const WIDEST_LINE: usize = 400;

/// The user has said that they may run.
#[derive(Debug, Default)]
pub struct Permission {
    /// Environment variables that the commands get, whatever they hold.
    pub variables: Vec<String>,
}

impl Permission {
    /// Prints a command line, and runs it in the working tree.
    pub(crate) fn run(&self, context: &Context<'_>, line: &str, timeout: Duration) -> Result<Attempt> {
        line.lines().for_each(|it| (context.tell)(&format!("$ {it}")));
        context.progress.begin("Running a command", None);
        let passed = env::vars_os().filter(|(name, value)| {
            let name = name.to_string_lossy();
            is_harmless(&name, &value.to_string_lossy()) || self.variables.iter().any(|it| *it == name)
        });
        let mut command = command(line);
        // With `CI`, test runners neither watch nor ask.
        command.current_dir(&context.folders.root).env_clear().env("CI", "true").envs(passed);
        let start = Instant::now();
        let (ending, output) =
            Supervisor::new().and_then(|it| it.run(command, timeout)).map_err(|error| {
                Error::new(format!("Cannot run `{line}`: {error}."), "Check that a shell is on the path.")
            })?;
        let exit = match ending {
            Ending::Exited(status) => status.code(),
            Ending::TimedOut => None,
            Ending::Interrupted => {
                return Err(Error::new(format!("`{line}` was interrupted."), "Run the command again."));
            }
        };
        Ok(Attempt {
            command: line.to_owned(),
            exit,
            timed_out: ending == Ending::TimedOut,
            seconds: start.elapsed().as_millis() as f64 / 1000.0,
            output: excerpt(&anstream::adapter::strip_str(&output).to_string()),
        })
    }
}

/// The end of some output, which is where tools sum up.
pub(crate) fn excerpt(output: &str) -> String {
    let lines =
        Vec::from_iter(output.trim_end().lines().map(|it| String::from_iter(it.chars().take(WIDEST_LINE))));
    lines[lines.len().saturating_sub(LINES_KEPT)..].join("\n")
}

/// As one word of a command line.
pub(crate) fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./=@+,:".contains(it));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
