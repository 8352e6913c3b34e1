//! A copy of the working tree, with what is installed in it, that vanishes when it is dropped.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use arrears_git::Git;
use arrears_model::Change;
use arrears_process::Supervisor;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::files;

const NEVER_COPIED: &[&str] = &[".git", ".arrears", "__pycache__", ".tox", ".nox"];

pub struct Scratch {
    folder: TempDir,
    original: PathBuf,
    /// The copy.
    pub root: PathBuf,
    /// For the commands' own temporary files.
    pub temporary: PathBuf,
    /// What the files held that now hold something else.
    replaced: BTreeMap<String, Option<Vec<u8>>>,
}

impl Scratch {
    pub fn of(original: &Path, supervisor: &Supervisor) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("arrears-proof-").tempdir()?;
        let top = folder.path().canonicalize()?;
        // Tools take the name of the folder for that of the project.
        let root = top.join("copy").join(original.file_name().unwrap_or("project".as_ref()));
        let scratch = Self {
            folder,
            original: original.to_owned(),
            root,
            temporary: top.join("tmp"),
            replaced: BTreeMap::new(),
        };
        [&scratch.root, &scratch.temporary].into_iter().try_for_each(fs::create_dir_all)?;
        // Builds ask git for a version. If this fails and one does, the baseline will say so.
        _ = Git::at(original).map(|git| git.lend_to(&scratch.root));
        scratch.copy(Path::new(""), false, supervisor)?;
        Ok(scratch)
    }

    fn copy(&self, folder: &Path, in_environment: bool, supervisor: &Supervisor) -> io::Result<()> {
        let entries = fs::read_dir(self.original.join(folder))?.collect::<io::Result<Vec<_>>>()?;
        entries.into_par_iter().try_for_each(|entry| {
            let (from, inside, kind) = (entry.path(), folder.join(entry.file_name()), entry.file_type()?);
            let to = self.root.join(&inside);
            let copied = match () {
                _ if supervisor.is_interrupted()
                    || NEVER_COPIED.iter().any(|it| entry.file_name() == *it) =>
                {
                    Ok(())
                }
                _ if kind.is_symlink() => self.copy_link(&from, &to),
                _ if kind.is_file() && in_environment && names_its_place(&inside) => {
                    self.copy_moved(&from, &to)
                }
                _ if kind.is_file() => fs::copy(&from, &to).map(drop),
                _ if !kind.is_dir() || is_cache(&from) || self.root.starts_with(&from) => Ok(()),
                _ => fs::create_dir(&to)
                    .and_then(|()| self.copy(&inside, in_environment || is_environment(&from), supervisor)),
            };
            match copied {
                // The commands could not have read it either.
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound) =>
                {
                    Ok(())
                }
                other => other,
            }
        })
    }

    /// No link in the copy leads back into the original.
    fn copy_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        let written = fs::read_link(from)?;
        let target = match from.canonicalize() {
            Ok(real)
                if real.starts_with(&self.original)
                    && written.is_relative()
                    && !self.climbs_out(from, &written) =>
            {
                written
            }
            Ok(real)
                if real.starts_with(&self.original)
                    || written.is_relative() && self.climbs_out(from, &written) =>
            {
                self.moved(&real)
            }
            _ => self.moved(&written),
        };
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, to);
        #[cfg(windows)]
        return if from.is_dir() {
            std::os::windows::fs::symlink_dir(target, to)
        } else {
            std::os::windows::fs::symlink_file(target, to)
        };
    }

    fn climbs_out(&self, link: &Path, target: &Path) -> bool {
        let climbs = target.components().filter(|it| *it == std::path::Component::ParentDir).count();
        link.strip_prefix(&self.original).is_ok_and(|inside| climbs >= inside.components().count())
    }

    fn copy_moved(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::copy(from, to)?;
        let [old, new] = [&self.original, &self.root].map(|it| it.to_string_lossy());
        match fs::read_to_string(from) {
            Ok(text) if text.contains(&*old) => fs::write(to, text.replace(&*old, &new)),
            _ => Ok(()),
        }
    }

    /// The counterpart of a path in the original. Any other path stays as it is.
    pub fn moved(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.original)
            .ok()
            .filter(|_| !path.starts_with(&self.root))
            .map_or(path.to_owned(), |inside| self.root.join(inside))
    }

    /// Makes the copy differ from the original by exactly these changes.
    pub fn set(&mut self, changes: &[Change]) -> io::Result<()> {
        let mut wanted = std::mem::take(&mut self.replaced);
        for change in changes {
            wanted.insert(change.path.clone(), change.after.clone());
            self.replaced.insert(change.path.clone(), change.original().map(<[u8]>::to_vec));
        }
        wanted.into_iter().try_for_each(|(path, contents)| self.write(&path, contents))
    }

    /// Changes what counts as the original of a file. With no contents, it is deleted.
    pub fn write(&self, path: &str, contents: Option<Vec<u8>>) -> io::Result<()> {
        let place = files::unlinked(&self.root, path)?;
        // An untouched file keeps its time, so that a build does not start over.
        if fs::read(&place).ok() == contents {
            return Ok(());
        }
        _ = fs::remove_file(&place);
        let Some(contents) = contents else { return Ok(()) };
        fs::create_dir_all(place.parent().unwrap_or(&self.root))?;
        fs::write(&place, contents)?;
        self.original.join(path).metadata().map_or(Ok(()), |it| fs::set_permissions(&place, it.permissions()))
    }

    pub fn read(&self, path: &str) -> io::Result<Option<Vec<u8>>> {
        files::read_unlinked(&self.root, path)
    }

    /// Removes every `node_modules` and virtual environment.
    pub fn uninstall(&self) -> io::Result<()> {
        let mut pending = vec![self.root.clone()];
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(folder)?.flatten().filter(|it| it.file_name() != ".git") {
                if entry.file_name() == "node_modules" || is_environment(&entry.path()) {
                    fs::remove_dir_all(entry.path())?;
                } else if entry.file_type()?.is_dir() {
                    pending.push(entry.path());
                }
            }
        }
        Ok(())
    }
}

impl Drop for Scratch {
    /// Go and others leave folders that cannot be emptied until they are writable.
    fn drop(&mut self) {
        let mut pending = Vec::from_iter(
            fs::remove_dir_all(self.folder.path()).is_err().then(|| self.folder.path().to_owned()),
        );
        while let Some(folder) = pending.pop() {
            #[cfg(unix)]
            {
                _ = fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
            }
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            pending.extend(
                entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path()),
            );
        }
    }
}

fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

/// Such as Cargo's `target`, which can be huge and is rebuilt anyway.
fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").is_file() && !is_environment(folder)
}

/// The scripts of a virtual environment, and its record of an editable install, hold absolute paths.
fn names_its_place(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    file.parent().is_some_and(|it| it.ends_with("bin"))
        || name.starts_with("__editable__")
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
}
