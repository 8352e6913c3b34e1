//! Runs a project's commands on versions of a scratch copy.

mod environment;
mod scratch;
mod suite;

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use arrears_model::{Change, Facts, Progress, Prove};
use arrears_process::{Ending, Supervisor};

use crate::{Context, Error, Permission, Result, shell};
use environment::Environment;
use scratch::Scratch;
pub use suite::{Suite, distinct};

/// The supervisor outlasts the copy, so that Ctrl-C cannot stop its removal.
pub struct Sandbox {
    pub scratch: Scratch,
    supervisor: Supervisor,
}

impl Sandbox {
    pub fn new(context: &Context<'_>) -> Result<Self> {
        context.progress.begin("Copying the project", None);
        let supervisor = Supervisor::new().map_err(trouble)?;
        let scratch = Scratch::of(&context.folders.root, &supervisor).map_err(trouble)?;
        Ok(Self { scratch, supervisor })
    }
}

pub struct Bench<'a> {
    pub suite: &'a Suite,
    supervisor: &'a Supervisor,
    pub scratch: &'a mut Scratch,
    environment: Environment,
    timeout: Duration,
    progress: &'a dyn Progress,
    /// The paths of the manifests.
    manifests: BTreeSet<&'a str>,
    /// The changes to those for which the dependencies are installed.
    installed: Option<Vec<Change>>,
    pub runs: usize,
}

#[derive(Clone)]
pub struct Failure {
    /// A clause, such as "`npm test` fails".
    pub what: String,
    pub output: String,
}

impl Failure {
    pub fn last_line(&self) -> &str {
        self.output.lines().map(str::trim).rfind(|it| !it.is_empty()).unwrap_or("it gave no reason")
    }

    pub fn excerpt(&self) -> String {
        shell::excerpt(&self.output)
    }
}

impl<'a> Bench<'a> {
    pub fn new(
        context: &Context<'a>,
        sandbox: &'a mut Sandbox,
        suite: &'a Suite,
        facts: &'a Facts,
        permission: &Permission,
        settings: &Prove,
    ) -> Result<Self> {
        let Sandbox { scratch, supervisor } = sandbox;
        if supervisor.is_interrupted() {
            return Err(interrupted());
        }
        Ok(Self {
            environment: Environment::new(scratch, suite, &permission.variables),
            timeout: Duration::from_secs(settings.timeout.get().into()),
            progress: context.progress,
            manifests: facts.dependencies.iter().map(|it| facts.file(it.manifest).path.as_str()).collect(),
            installed: None,
            runs: 0,
            suite,
            supervisor,
            scratch,
        })
    }

    /// Runs the suite on the original with these changes, up to the first command that fails.
    pub fn run(&mut self, purpose: &str, changes: &[Change]) -> Result<Option<Failure>> {
        match self.prepare(purpose, changes)? {
            None => self.execute(purpose, &self.suite.commands),
            failure => Ok(failure),
        }
    }

    /// Makes the changes, and installs what they declare.
    pub fn prepare(&mut self, purpose: &str, changes: &[Change]) -> Result<Option<Failure>> {
        self.runs += 1;
        self.scratch.set(changes).map_err(trouble)?;
        let declared = Vec::from_iter(
            changes
                .iter()
                .filter(|it| self.suite.is_fresh && self.manifests.contains(it.path.as_str()))
                .cloned(),
        );
        if self.installed.as_ref() != Some(&declared) {
            self.installed = None;
            let install = self.suite.install.as_deref().unwrap_or_default();
            if self.suite.is_fresh && !install.is_empty() {
                self.scratch.uninstall().map_err(trouble)?;
            }
            if let Some(failure) = self.execute(purpose, install)? {
                return Ok(Some(failure));
            }
            self.installed = Some(declared);
        }
        Ok(None)
    }

    /// Runs commands on the copy as it is, up to the first that fails.
    pub fn execute(&self, purpose: &str, commands: &[String]) -> Result<Option<Failure>> {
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

/// Finds those among `failing` that fail on top of `passed`, which only ever grows by what has passed with it.
pub fn bisect<T: Copy, E>(
    failing: &[T],
    passed: &mut Vec<T>,
    fails: &mut impl FnMut(&[T]) -> std::result::Result<bool, E>,
) -> std::result::Result<Vec<T>, E> {
    if failing.len() < 2 {
        return Ok(failing.to_vec());
    }
    let (mut culprits, (first, second)) = (Vec::new(), failing.split_at(failing.len() / 2));
    for half in [first, second] {
        match fails(&[passed, half].concat())? {
            true => culprits.extend(bisect(half, passed, fails)?),
            false => passed.extend(half),
        }
    }
    Ok(culprits)
}

fn interrupted() -> Error {
    Error::new(
        "The proof was interrupted. Its processes and its copy are gone.",
        "Run the command again to start over.",
    )
}

pub fn trouble(error: io::Error) -> Error {
    Error::new(
        format!("The scratch copy cannot be used: {error}."),
        "Make room in the temporary folder, or set TMPDIR to another.",
    )
}
