//! What `arrears.toml` can say.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Answer;
use crate::vocabulary::vocabulary;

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
    #[serde(skip_serializing_if = "Folders::is_empty")]
    pub folders: Folders,
    /// Whether code outside the repository imports it. Unset, each manifest decides.
    pub published: Option<Published>,
    pub keep: Vec<Keep>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub boundary: Vec<Boundary>,
    /// What `arrears settle` recorded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settle: Vec<Answer>,
    pub weights: Weights,
    pub prove: Prove,
    #[serde(skip_serializing_if = "PatchSettings::is_empty")]
    pub patch: PatchSettings,
    pub report: ReportSettings,
    #[serde(rename = "loop")]
    pub recurring: LoopSettings,
    pub sweep: SweepSettings,
}

/// Folder names that say what the files in them are for. Each name is added to those that arrears ships, and
/// `!name` takes one away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Folders {
    /// Tests, which no package offers to others.
    pub tests: Vec<String>,
    /// Tests or their helpers, which a package may also offer to others.
    pub test_support: Vec<String>,
    /// Data for tests, which is read by its path.
    pub fixtures: Vec<String>,
    /// Files that people read, copy or run one by one.
    pub samples: Vec<String>,
    /// Copies of other projects.
    pub vendored: Vec<String>,
    /// Words in the name of a folder whose code only tries the product out. Its design is not judged.
    pub auxiliary: Vec<String>,
}

impl Folders {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SweepSettings {
    /// Whether a sweep offers a knowledge graph, and keeps it up to date.
    pub graph: bool,
}

impl Default for SweepSettings {
    fn default() -> Self {
        Self { graph: true }
    }
}

/// For `detect`, `report` and `loop`. An environment variable overrides each.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReportSettings {
    /// The folder that holds the reports.
    pub dir: String,
    /// More folders in which to look for the previous report.
    pub legacy_search_dirs: Vec<String>,
    /// How a report is named, for `strftime`.
    pub date_format: String,
    pub file_extension: String,
    /// What the names of earlier reports match.
    pub previous_glob: String,
    /// The age at which a page can be stale.
    pub stale_days: u32,
    /// Such as `90.days`, `12.weeks` or `6.months`.
    pub churn_window: String,
    /// The fewest commits that make a hotspot.
    pub churn_min: usize,
    pub churn_top: usize,
    /// Dependencies whose life has ended, each a name with an optional `@version`.
    pub eol_modules: Vec<String>,
    /// Folders, names of folders, or globs that are not scanned.
    pub extra_prunes: Vec<String>,
}

impl Default for ReportSettings {
    fn default() -> Self {
        Self {
            dir: "docs/report/tech-debt".into(),
            legacy_search_dirs: Vec::new(),
            date_format: "%Y-%m-%d".into(),
            file_extension: ".md".into(),
            previous_glob: "????-??-??.md".into(),
            stale_days: 365,
            churn_window: "90.days".into(),
            churn_min: 5,
            churn_top: 20,
            eol_modules: Vec::new(),
            extra_prunes: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoopSettings {
    /// The branches to report on. Unset, the default branch.
    pub branches: Vec<String>,
    /// How many of them get a report in one run.
    pub max_targets: usize,
    pub level: Level,
    pub remote: String,
    pub state_branch: String,
    /// Globs for all that a report may change. Unset, the reports, their history, `docs/**/*.md`,
    /// `package.json` and `go.mod`.
    pub allowlist: Option<Vec<String>>,
    /// Globs for what it may never change.
    pub denylist: Vec<String>,
    /// How many lines a clean-up pull request may change, besides those of lockfiles.
    pub cleanup_lines: usize,
}

impl Default for LoopSettings {
    fn default() -> Self {
        Self {
            branches: Vec::new(),
            max_targets: 3,
            level: Level::L2,
            remote: "origin".into(),
            state_branch: "arrears-state".into(),
            allowlist: None,
            cleanup_lines: 500,
            denylist: ["**/.env*", "**/credentials*", "**/secrets*", "src/**", ".github/**"]
                .map(String::from)
                .into(),
        }
    }
}

vocabulary! {
    /// How a report is delivered.
    Level {
        /// It is only logged.
        L1 = "L1",
        /// As a pull request.
        L2 = "L2",
        /// It is pushed to the branch itself.
        L3 = "L3",
    }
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

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PatchSettings {
    /// The formatter for `--execute`, by file extension. It runs at the root, and is given the files. For other
    /// extensions, that of the file's package is detected.
    pub format: BTreeMap<String, String>,
}

impl PatchSettings {
    fn is_empty(&self) -> bool {
        self.format.is_empty()
    }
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
    /// The only lens whose claims it retains. Unset, all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lens: Option<crate::Lens>,
    pub reason: String,
    /// The last day on which this holds.
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
}

/// Some files may not import or use others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Boundary {
    /// One glob, or a list of them.
    #[serde(deserialize_with = "Globs::listed")]
    #[schemars(with = "Globs")]
    pub from: Vec<String>,
    /// Likewise.
    #[serde(deserialize_with = "Globs::listed")]
    #[schemars(with = "Globs")]
    pub deny: Vec<String>,
    #[serde(default)]
    pub reason: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a glob, or a list of globs")]
enum Globs {
    One(String),
    Many(Vec<String>),
}

impl Globs {
    fn listed<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
        Ok(match Self::deserialize(input)? {
            Self::One(glob) => vec![glob],
            Self::Many(globs) => globs,
        })
    }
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
