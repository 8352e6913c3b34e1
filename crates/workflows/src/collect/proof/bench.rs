//! Runs one suite on versions of the scratch copy.

use std::io;

use std::time::Duration;

use arrears_model::{Change, Progress};
use arrears_process::{Ending, Supervisor};

use super::environment::Environment;
use super::scratch::Scratch;
use super::suite::Suite;
use crate::{Error, Result, shell};

pub struct Bench<'a> {
    pub suite: &'a Suite,
    pub supervisor: &'a Supervisor,
    pub scratch: &'a mut Scratch,
    pub environment: Environment,
    pub timeout: Duration,
    pub progress: &'a dyn Progress,
    /// The paths of the manifests.
    pub manifests: &'a [&'a str],
    /// The changes to those for which the dependencies are installed.
    pub installed: Option<Vec<Change>>,
    pub runs: usize,
}

pub struct Failure {
    /// A clause, such as "`npm test` fails".
    pub what: String,
    pub output: String,
}

impl Failure {
    pub fn excerpt(&self) -> String {
        shell::excerpt(&self.output)
    }
}

impl Bench<'_> {
    /// Runs the commands on the original with these changes, up to the first that fails.
    pub fn run(&mut self, purpose: &str, changes: &[Change]) -> Result<Option<Failure>> {
        self.runs += 1;
        self.scratch.set(changes).map_err(trouble)?;
        let declared = Vec::from_iter(
            changes
                .iter()
                .filter(|it| self.suite.is_fresh && self.manifests.contains(&it.path.as_str()))
                .cloned(),
        );
        if self.installed.as_ref() != Some(&declared) {
            self.installed = None;
            let install = self.suite.install.as_deref().unwrap_or_default();
            if self.suite.is_fresh && !install.is_empty() {
                self.scratch.uninstall().map_err(trouble)?;
            }
            if let Some(failure) = self.run_all(purpose, install)? {
                return Ok(Some(failure));
            }
            self.installed = Some(declared);
        }
        self.run_all(purpose, &self.suite.commands)
    }

    fn run_all(&self, purpose: &str, commands: &[String]) -> Result<Option<Failure>> {
        for line in commands {
            self.progress.begin(&format!("Run {}, {purpose}: {}", self.runs, line.escape_debug()), None);
            let mut command = shell::command(line);
            command.current_dir(&self.scratch.root).env_clear().envs(&self.environment.0);
            let (ending, output) = self.supervisor.run(command, self.timeout).map_err(trouble)?;
            let what = match ending {
                Ending::Exited(status) if status.success() => continue,
                Ending::Exited(_) => format!("`{line}` fails"),
                Ending::TimedOut => format!("`{line}` does not finish within {} s", self.timeout.as_secs()),
                Ending::Interrupted => return Err(interrupted()),
            };
            let output = anstream::adapter::strip_str(&output).to_string();
            return Ok(Some(Failure {
                what,
                output: output.replace(&*self.scratch.root.to_string_lossy(), "."),
            }));
        }
        Ok(None)
    }
}

pub fn interrupted() -> Error {
    Error::new(
        "The proof was interrupted. Its processes and its copy are gone.",
        "Run the command again to start over.",
    )
}

pub fn trouble(error: io::Error) -> Error {
    Error::new(
        format!("The proof cannot use its scratch copy: {error}."),
        "Make room in the temporary folder, or set TMPDIR to another.",
    )
}
