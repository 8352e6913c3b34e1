//! What `arrears.toml` can say.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The settings in `arrears.toml`. Globs are relative to the root, and one that matches a folder
/// matches everything in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Files that something outside the repository runs or loads.
    pub entry: Vec<String>,
    /// Files never to report on. They still count as consumers.
    pub exclude: Vec<String>,
    /// Files that a program writes. They count as consumers only.
    pub generated: Vec<String>,
    /// Test files, beyond those that the usual names give away.
    pub tests: Vec<String>,
    /// Whether code outside the repository imports it. Unset, each manifest decides.
    pub published: Option<Published>,
    pub keep: Vec<Keep>,
    pub weights: Weights,
    pub prove: Prove,
}

/// What `--prove` runs, by the shell, from the root of a scratch copy.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prove {
    /// What builds and tests the project. Unset, each package's own commands are detected.
    pub commands: Vec<String>,
    /// What installs its dependencies. Unset, that is detected too.
    pub install: Option<Vec<String>>,
    /// How many seconds each command may take.
    pub timeout: NonZeroU32,
}

impl Default for Prove {
    fn default() -> Self {
        Self { commands: Vec::new(), install: None, timeout: const { NonZeroU32::new(1800).unwrap() } }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "true, false, or a table of them by package name or folder")]
pub enum Published {
    Everything(bool),
    /// By package name or by the package's folder.
    Packages(BTreeMap<String, bool>),
}

/// Retains the claims on a file, a folder, a symbol or a dependency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Keep {
    /// A file, folder or glob. For a dependency, its manifest.
    pub path: String,
    /// A symbol qualified by its containers, or a dependency. Unset, everything at `path`.
    pub symbol: Option<String>,
    pub reason: String,
    /// The last day on which this holds.
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
}

/// What one unit of each burden adds to materiality.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub files: f64,
    pub dependencies: f64,
    pub lines: f64,
    pub ci_minutes: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self { files: 100.0, dependencies: 50.0, lines: 0.01, ci_minutes: 20.0 }
    }
}
