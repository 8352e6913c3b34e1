//! The file that `-o` names.

use std::fs;
use std::path::{Component, Path};

use crate::files::{plain, resolve_inside, write_atomically};
use crate::{Error, Folders, Result};

/// Writes a result to the file that the user named, relative to the start folder.
pub fn write_output(folders: &Folders, file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut path = folders.start.join(file);
        let climbs = path.components().any(|part| part == Component::ParentDir);
        if path.starts_with(&folders.root) && !climbs {
            path = resolve_inside(&folders.root, &path)?;
        }
        match plain(&path) {
            Ok(path) => write_atomically(path, bytes),
            // A rename would destroy a device or a pipe.
            Err(_) => fs::write(&path, bytes),
        }
    };
    write().map_err(|error| {
        Error::new(
            format!("Cannot write `{}`: {error}.", file.display()),
            "Give `-o` a file in a folder that exists and is writable, or leave it out to print the result.",
        )
    })
}
