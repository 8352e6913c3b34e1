//! The programs that a package is built with, and what they do to its files.

use crate::{DependencyId, FileId};

/// For the shell, to be run from the root of the repository.
#[derive(Debug, Default)]
pub struct Commands {
    /// Those that would notice a bad deletion.
    pub checks: Vec<String>,
    /// Those that a branch has to pass as well. That one fails does not show that deleted code was in use.
    pub linters: Vec<String>,
    pub formatter: Option<Formatter>,
    pub lock: Option<LockCommand>,
    /// What puts exactly the declared dependencies into a copy that has none, where that is known. It is empty if
    /// building does.
    pub setup: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Formatter {
    /// Where it runs.
    pub folder: String,
    pub command: String,
    /// It is given the files to format. Otherwise it formats all that it finds.
    pub takes_files: bool,
}

/// What brings a lockfile up to date with its manifests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LockCommand {
    pub command: String,
    /// The files and folders that it rewrites.
    pub writes: Vec<String>,
}

/// A patch that the installer applies to a package. The install fails if that package is missing.
#[derive(Debug)]
pub struct PackagePatch {
    pub file: FileId,
    /// The manifest that lists it, and its key there.
    pub entry: Option<(FileId, String)>,
    /// The dependencies that bring the package in.
    pub needed_by: Vec<DependencyId>,
    /// A lockfile shows that no other does.
    pub is_locked: bool,
}
