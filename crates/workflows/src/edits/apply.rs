//! Writes changes to the working tree, all of them or none, and takes them back.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use arrears_model::{Change, wording};
use arrears_process::Supervisor;
use tempfile::TempPath;

use super::backup::{self, Backup, Edit, State};
use crate::{Context, Error, Result, files};

const LOCK: &str = "lock";

/// The sole right to edit the working tree, among the processes of arrears.
pub(crate) struct Lock<'a> {
    root: &'a Path,
    _file: File,
}

/// Returns the backup, unless there is nothing to change.
pub(crate) fn apply(root: &Path, changes: &[Change]) -> Result<Option<Backup>> {
    (!changes.is_empty()).then(|| Lock::wait(root)?.apply(&edits(changes))).transpose()
}

pub(crate) fn edits(changes: &[Change]) -> Vec<Edit<'_>> {
    changes
        .iter()
        .map(|it| Edit { path: &it.path, before: it.original(), after: it.after.as_deref() })
        .collect()
}

/// What is analysed meanwhile is neither the code before the patch nor the code after it.
pub(crate) fn warn_if_half_applied(context: &Context<'_>) {
    if let Some(Error { cause, remedy, .. }) = half_applied(&context.folders.root) {
        (context.warn)(&format!("{cause} {remedy}"));
    }
}

fn half_applied(root: &Path) -> Option<Error> {
    let backup = Backup::newest(root).ok()?.filter(Backup::is_half_applied)?;
    let remedy =
        format!("Run `arrears patch --undo`, or delete {} to keep the files as they are.", backup.name());
    Some(Error::new("A patch was cut short, and is half applied.", remedy))
}

impl<'a> Lock<'a> {
    pub fn wait(root: &'a Path) -> Result<Self> {
        let file = files::ignored_folder(root, backup::FOLDER)
            .and_then(|folder| files::open_to_append(&folder.join(LOCK)))
            .map_err(no_backup)?;
        // Some network file systems have no locks. A lone command is still safe there.
        _ = file.lock();
        Ok(Self { root, _file: file })
    }

    pub fn apply(&self, edits: &[Edit]) -> Result<Backup> {
        half_applied(self.root).map_or(Ok(()), Err)?;
        // While it lasts, Ctrl-C only sets a flag.
        let supervisor = Supervisor::new().ok();
        let backup = Backup::create(self.root, edits).map_err(no_backup)?;
        let Err(Error { cause, remedy, .. }) = self.write(&backup, edits, supervisor.as_ref()) else {
            backup.mark_finished();
            backup::prune(self.root);
            return Ok(backup);
        };
        match self.restore(&backup) {
            Ok(_) => {
                backup.discard();
                Err(Error::new(format!("{cause} Nothing was changed."), remedy))
            }
            Err(stuck) => Err(Error::new(format!("{cause} {}", stuck.cause), stuck.remedy)),
        }
    }

    fn write(&self, backup: &Backup, edits: &[Edit], supervisor: Option<&Supervisor>) -> Result<()> {
        let again = |cause: String| Err(Error::new(cause, "Run the command again."));
        let failed = |edit: &Edit, error: io::Error| {
            Error::new(
                format!("Cannot write {}: {error}.", edit.path),
                "Make the file and its folder writable.",
            )
        };
        // A full disk shows here, before any file is touched.
        let draft = |edit: &Edit| {
            let draft = edit.after.map(|it| files::draft(&backup.folder(), &self.root.join(edit.path), it));
            draft.transpose().map_err(|error| failed(edit, error))
        };
        let drafts: Vec<_> = edits.iter().map(draft).collect::<Result<_>>()?;
        backup.mark_pending().map_err(no_backup)?;
        for ((edit, entry), draft) in edits.iter().zip(&backup.files).zip(drafts) {
            if supervisor.is_some_and(Supervisor::is_interrupted) {
                return again("The patch was interrupted.".into());
            }
            if backup.state(entry) != State::Original {
                return again(format!("{} changed while the patch was being made.", edit.path));
            }
            self.replace(edit.path, draft).map_err(|error| failed(edit, error))?;
        }
        Ok(())
    }

    /// Takes an apply back, but for the files that were edited since. Those are returned, and the backup
    /// stays for their sake.
    pub fn revert(&self, backup: &Backup) -> Result<Vec<String>> {
        let _supervisor = Supervisor::new();
        self.restore(backup)?;
        let edited = in_state(backup, State::Edited);
        if edited.is_empty() {
            backup.discard()
        } else {
            backup.mark_finished()
        }
        Ok(edited)
    }

    /// Takes the newest apply back, whole or not at all. Returns its backup's name and the files restored.
    pub(crate) fn undo(&self) -> Result<(String, Vec<String>)> {
        let backup = Backup::newest(self.root)?.ok_or_else(|| {
            Error::new(
                "There is no patch to undo.",
                "`--undo` takes back what `--apply` wrote in this checkout.",
            )
        })?;
        let edited = in_state(&backup, State::Edited);
        if !edited.is_empty() {
            let cause =
                format!("{} changed after the patch. Nothing was restored.", wording::list_some(edited, 3));
            let remedy = format!(
                "Set those changes aside and try again, or merge by hand from the copies in {}/files.",
                backup.name()
            );
            return Err(Error::new(cause, remedy));
        }
        let patched = in_state(&backup, State::Patched);
        self.revert(&backup)?;
        Ok((backup.name(), patched))
    }

    /// Puts back each file that is as the patch left it. After a failure it can be run again.
    fn restore(&self, backup: &Backup) -> Result<()> {
        let failed = |path: &str, error: io::Error| {
            let remedy =
                format!("Correct that, and run `arrears patch --undo`. The copies are in {}.", backup.name());
            Error::new(format!("Cannot restore {path}: {error}."), remedy)
        };
        let mut drafts = Vec::new();
        for entry in backup.files.iter().filter(|it| backup.state(it) == State::Patched) {
            let draft = |digest: &String| {
                let copy = backup.copy_of(&entry.path);
                let bytes = files::read_unlinked(self.root, &copy)?.filter(|it| files::digest(it) == *digest);
                let bytes = bytes.ok_or_else(|| io::Error::other("its copy is missing or damaged"))?;
                files::draft(&backup.folder(), &self.root.join(copy), &bytes)
            };
            let draft = entry.before.as_ref().map(draft).transpose().map_err(|it| failed(&entry.path, it))?;
            drafts.push((&entry.path, draft));
        }
        // The mark only brings a warning, which is not worth giving up the files for.
        _ = backup.mark_pending();
        drafts
            .into_iter()
            .try_for_each(|(path, draft)| self.replace(path, draft).map_err(|it| failed(path, it)))
    }

    /// Drafts wait in the backup's folder, so that a kill leaves none among the source.
    fn replace(&self, path: &str, draft: Option<TempPath>) -> io::Result<()> {
        let place = files::unlinked(self.root, path)?;
        let Some(draft) = draft else { return files::remove_with_empty_folders(self.root, path) };
        let folder = place.parent().unwrap_or(self.root);
        fs::create_dir_all(folder)?;
        match draft.persist(&place) {
            Err(it) if it.error.kind() == io::ErrorKind::CrossesDevices => {
                Ok(files::draft(folder, &it.path, &fs::read(&it.path)?)?.persist(&place)?)
            }
            moved => Ok(moved?),
        }
    }
}

fn in_state(backup: &Backup, state: State) -> Vec<String> {
    backup.files.iter().filter(|it| backup.state(it) == state).map(|it| it.path.clone()).collect()
}

fn no_backup(error: io::Error) -> Error {
    Error::new(
        format!("Cannot keep a backup in {}: {error}. Nothing was changed.", backup::FOLDER),
        "Make that a writable folder with room in it.",
    )
}
