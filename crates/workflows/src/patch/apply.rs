//! Writes changes to the working tree: all of them, or none.

use std::path::Path;
use std::{fs, io};

use arrears_model::{Change, wording};

use crate::{Error, Result, files};

pub fn apply(root: &Path, changes: &[Change]) -> Result<()> {
    let failed = |change: &Change, error: io::Error| {
        Error::new(
            format!("Cannot write {}: {error}. Nothing was changed.", change.path),
            "Make the file and its folder writable.",
        )
    };
    let mut drafts = Vec::new();
    for change in changes {
        let path = root.join(&change.path);
        if files::plain(&path).and_then(fs::read).ok().as_ref() != Some(&change.before) {
            let cause =
                format!("{} changed while the patch was being made. Nothing was changed.", change.path);
            return Err(Error::new(cause, "Run the command again."));
        }
        // A copy of the old file makes it possible to go back with a rename, even on a full disk.
        let draft = |bytes| files::draft(&path, bytes).map_err(|error| failed(change, error));
        drafts.push((draft(&change.before)?, change.after.as_deref().map(draft).transpose()?, path));
    }
    let mut done = Vec::new();
    for (change, (old, new, path)) in changes.iter().zip(drafts) {
        if let Err(error) =
            new.map_or_else(|| fs::remove_file(&path), |it| it.persist(&path).map_err(|it| it.error))
        {
            // These renames are within folders that have just been written to.
            done.into_iter().for_each(|(old, path): (tempfile::TempPath, _)| _ = old.persist(path));
            return Err(failed(change, error));
        }
        done.push((old, path));
    }
    drop(done);
    changes
        .iter()
        .filter(|it| it.after.is_none())
        .for_each(|it| files::remove_with_empty_folders(root, &it.path));
    Ok(())
}

/// The same, and returns what puts the files back. One that has been edited since is left, and is an error.
pub fn apply_with_undo<'a>(root: &'a Path, changes: &'a [Change]) -> Result<impl Fn() -> Result<()> + 'a> {
    let modes = Vec::from_iter(changes.iter().map(|it| fs::metadata(root.join(&it.path)).ok()));
    apply(root, changes)?;
    Ok(move || {
        let mut edited = Vec::new();
        for (change, mode) in changes.iter().zip(&modes) {
            if files::plain(&root.join(&change.path)).and_then(fs::read).ok() != change.after {
                edited.push(change.path.clone());
                continue;
            }
            files::store(root, &change.path, &change.before)?;
            // The contents are back, which matters more than the mode.
            mode.iter().for_each(|it| _ = fs::set_permissions(root.join(&change.path), it.permissions()));
        }
        if edited.is_empty() {
            return Ok(());
        }
        let cause = format!(
            "The patch was taken back, but not from {}, which changed meanwhile.",
            wording::list_some(edited, 3)
        );
        Err(Error::new(cause, "See what is left of it with `git diff`."))
    })
}
