//! What stands in a repository's comments, documents and settings. Sensors decide what it means.

use serde::{Deserialize, Serialize};

use crate::SignalKind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileFact {
    pub line: u32,
    /// The comment, link or setting, as it is written. A long one is cut short.
    pub text: String,
    /// What goes with it: the rest of a marker's comment, the reason for a suppression, or the variable through
    /// which an image or a version is chosen.
    pub context: String,
    pub what: FactKind,
}

impl FileFact {
    const LONGEST: usize = 300;

    pub fn new(line: u32, text: &str, what: FactKind) -> Self {
        Self { line, text: Self::cut(text), context: String::new(), what }
    }

    pub fn with_context(self, context: &str) -> Self {
        Self { context: Self::cut(context), ..self }
    }

    fn cut(text: &str) -> String {
        let text = text.trim();
        text[..text.floor_char_boundary(Self::LONGEST)].to_owned()
    }

    pub fn runtime(line: u32, text: &str, product: &str, version: &str, is_minimum: bool) -> Self {
        Self::new(
            line,
            text,
            FactKind::Runtime { product: product.to_owned(), version: version.to_owned(), is_minimum },
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FactKind {
    /// A marker or a suppression in a comment, or an attribute that skips a test or silences a warning.
    Marker(SignalKind),

    /// The text is where it leads.
    Link,
    /// The text is a path, in a code span.
    CitedPath,
    Page {
        /// Its headings and IDs. `None` if it takes in others.
        anchors: Option<Vec<String>>,
        has_front_matter: bool,
    },

    Script {
        commands: u32,
        handles_errors: bool,
    },
    /// A download is piped to a shell.
    PipedDownload,

    /// A Terraform provider.
    Provider {
        name: String,
        version: Option<String>,
    },
    /// A Terraform module.
    Module {
        source: String,
        version: Option<String>,
    },

    /// The text is what a workflow `uses`.
    Action,
    /// The text is the label of a machine that a workflow runs on.
    Runner,
    /// A workflow prints this command for its runner.
    RunnerCommand(String),
    /// The text is the name of a container image, with any tag or digest.
    Image,
    /// The same, for one that a workflow builds.
    BuiltImage,
    /// The text is the name of an argument that a workflow gives to the build of an image.
    BuildArgument,
    Runtime {
        product: String,
        version: String,
        /// It is the oldest that is supported, not the one that is used.
        is_minimum: bool,
    },

    /// The text is the name of a script of a manifest, which runs the file at this path from its folder.
    Runs(String),

    /// A Go module is replaced by this folder.
    LocalReplacement(String),
    Requirement(Box<Requirement>),
    /// The text is a dependency, from the manifest of a language with no front end.
    Library,
    /// A test replaces something here with a double.
    Double,
}

/// A dependency, as its manifest asks for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub name: String,
    pub range: String,
    pub reach: RangeReach,
    /// The product needs it, and not only its development.
    pub is_runtime: bool,
    /// It is a promise about what others install, or comes from this repository.
    pub is_peer: bool,
    pub is_in_library: bool,
    pub lock: Lock,
}

/// What a range of versions lets in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RangeReach {
    pub is_exact: bool,
    /// It takes every major version that is still to come.
    pub is_unbounded: bool,
    /// Without a lockfile, two installs can differ.
    pub floats: bool,
    /// In its ecosystem, only an application with no lockfile is expected to give an upper bound.
    pub may_be_open: bool,
}

/// What the lockfile says of a requirement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lock {
    NoLockfile,
    /// There is one, but it cannot be compared: it is not read, or overrides the range.
    Unknown,
    Known {
        lockfile: String,
        /// Empty if it lacks the package.
        versions: Vec<String>,
        /// The ranges that it was made for, where a frozen install insists on one of them.
        ranges: Option<Vec<String>>,
        /// The requirement allows one of the versions, or cannot be compared with it.
        is_allowed: bool,
        /// For a pin that is lower than what is locked, the pin that would match.
        catch_up: Option<String>,
    },
}
