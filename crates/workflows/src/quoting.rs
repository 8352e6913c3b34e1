//! The source that a page quotes beside a result.

use crate::collect::scope;
use crate::{Folders, Result};

/// Reads files by their paths from the root: those of `commit`, or else of the working tree.
pub fn source_reader(
    folders: &Folders,
    commit: Option<&str>,
) -> Result<impl Fn(&str) -> Option<String> + use<>> {
    let snapshot = match commit {
        Some(commit) => arrears_facts::commit(scope::repository(folders, "A comparison")?, commit)?,
        None => arrears_facts::working_tree(&folders.root)?,
    };
    Ok(move |path: &str| snapshot.read_text(path))
}
