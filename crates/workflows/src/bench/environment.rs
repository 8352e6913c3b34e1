//! The environment of a project's commands in a scratch copy.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use super::scratch::Scratch;
use super::suite::Suite;
use crate::shell::is_harmless;

/// These would have a build write outside the copy.
const REDIRECTING: &[&str] =
    &["CARGO_BUILD_BUILD_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT"];
const FIXED: &[(&str, &str)] = &[
    // Test runners neither watch nor ask.
    ("CI", "true"),
    ("NO_COLOR", "1"),
    ("PIPENV_VENV_IN_PROJECT", "1"),
    ("POETRY_VIRTUALENVS_CREATE", "true"),
    ("POETRY_VIRTUALENVS_IN_PROJECT", "true"),
    // Python would take an edit within the same second for no edit.
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("YARN_ENABLE_IMMUTABLE_INSTALLS", "false"),
];

pub struct Environment(pub BTreeMap<OsString, OsString>);

impl Environment {
    /// `named` are passed on whatever they hold.
    pub fn new(scratch: &Scratch, suite: &Suite, named: &[String]) -> Self {
        let is_passed = |(name, value): &(OsString, OsString)| {
            let name = name.to_string_lossy();
            is_harmless(&name, &value.to_string_lossy())
                && !REDIRECTING.contains(&name.to_uppercase().as_str())
        };
        let mut variables: BTreeMap<_, _> = env::vars_os().filter(is_passed).collect();
        for name in ["PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"].map(OsString::from) {
            let moved = variables
                .get(&name)
                .and_then(|it| env::join_paths(env::split_paths(it).map(|it| scratch.moved(&it))).ok());
            variables.extend(moved.map(|value| (name, value)));
        }
        variables.extend(FIXED.iter().map(|&(name, value)| (name.into(), value.into())));
        variables
            .extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name.into(), scratch.temporary.clone().into())));
        // An installer would change the environment that the user has active.
        if suite.install.as_ref().is_some_and(|it| !it.is_empty()) {
            variables.retain(|name, _| name != "VIRTUAL_ENV" && name != "CONDA_PREFIX");
        }
        variables.extend(named.iter().filter_map(|name| Some((name.into(), env::var_os(name)?))));

        let (mut environment, packages) =
            (Self(variables), || suite.python.iter().map(|it| scratch.root.join(it)));
        environment.prefer(
            "PATH",
            packages().map(|it| it.join(".venv").join(if cfg!(windows) { "Scripts" } else { "bin" })),
        );
        // Otherwise an editable install would have the tests import the original.
        let sources = packages().map(|it| if it.join("src").is_dir() { it.join("src") } else { it });
        environment.prefer("PYTHONPATH", sources.filter(|_| suite.is_detected));
        environment
    }

    /// Puts folders at the front of a search path.
    fn prefer(&mut self, name: &str, folders: impl Iterator<Item = PathBuf>) {
        let known = self.0.get(&OsString::from(name)).into_iter().flat_map(env::split_paths);
        let joined = env::join_paths(folders.chain(known)).ok().filter(|it| !it.is_empty());
        self.0.extend(joined.map(|value| (name.into(), value)));
    }
}
