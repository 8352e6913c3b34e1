//! Copies of the files that an apply changes, as they were before it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use arrears_model::paths;
use serde::{Deserialize, Serialize};

use crate::runs::document::{self, Unreadable};
use crate::{Error, Result, files};

pub(super) const FOLDER: &str = ".arrears/backups";
const KEPT: usize = 20;

const SCHEMA: &str = "arrears.backup/1";
/// Written last, so a folder without it is no backup.
const INDEX: &str = "backup.json";
/// There while the working tree is being changed.
const PENDING: &str = "pending";

/// One file before and after. `None` is no file.
pub(crate) struct Edit<'a> {
    pub path: &'a str,
    pub before: Option<&'a [u8]>,
    pub after: Option<&'a [u8]>,
}

pub(crate) struct Backup {
    root: PathBuf,
    number: u32,
    pub(super) files: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Index {
    schema: String,
    files: Vec<Entry>,
}

/// An [`Edit`], with hashes for the contents.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Original,
    Patched,
    Edited,
}

impl Backup {
    /// The caller holds the lock.
    pub(super) fn create(root: &Path, edits: &[Edit]) -> io::Result<Self> {
        let number = numbers(root).first().map_or(Some(1), |it| it.checked_add(1));
        let number = number.ok_or_else(|| io::Error::other("no backup number is left"))?;
        let entry = |it: &Edit| Entry {
            path: it.path.to_owned(),
            before: it.before.map(files::digest),
            after: it.after.map(files::digest),
        };
        let index = Index { schema: SCHEMA.into(), files: edits.iter().map(entry).collect() };
        let json = serde_json::to_vec_pretty(&index)?;
        let backup = Self { root: root.to_owned(), number, files: index.files };
        fs::create_dir(backup.folder())?;
        let fill = || {
            for (path, bytes) in edits.iter().filter_map(|it| Some((it.path, it.before?))) {
                let copy = root.join(backup.copy_of(path));
                copy.parent().map_or(Ok(()), fs::create_dir_all)?;
                files::draft(&backup.folder(), &root.join(path), bytes)?.persist(copy)?;
            }
            files::write_atomically(&backup.folder().join(INDEX), &json)
        };
        fill().inspect_err(|_| backup.discard())?;
        Ok(backup)
    }

    pub(super) fn newest(root: &Path) -> Result<Option<Self>> {
        for number in numbers(root) {
            let backup = Self { root: root.to_owned(), number, files: Vec::new() };
            let file = format!("{}/{INDEX}", backup.name());
            // A repository can ship a folder that looks like a backup.
            let is_sound = |it: &Entry| {
                paths::join("", &it.path).is_some()
                    && Path::new(&it.path).is_relative()
                    && it
                        .path
                        .split(['/', '\\'])
                        .all(|part| part != ".." && !part.eq_ignore_ascii_case(".git"))
            };
            let why = match document::read::<Index>(&root.join(&file), SCHEMA) {
                Ok(Index { files, .. }) if files.iter().all(is_sound) => {
                    return Ok(Some(Self { files, ..backup }));
                }
                Ok(_) => Unreadable::Damaged("it names a file outside the working tree".into()),
                Err(Unreadable::Missing) => continue,
                Err(why @ Unreadable::Newer(_)) => return Err(why.needs_upgrade(&file)),
                Err(why) => why,
            };
            let remedy = format!("Take what you need from {}, and delete that folder.", backup.name());
            return Err(Error::new(why.explain(&file).cause, remedy));
        }
        Ok(None)
    }

    /// From the root.
    pub fn name(&self) -> String {
        name(self.number)
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.root.join(self.name())
    }

    /// From the root. The ending keeps test runners and compilers away from it.
    pub(super) fn copy_of(&self, path: &str) -> String {
        format!("{}/files/{path}.orig", self.name())
    }

    pub(super) fn state(&self, entry: &Entry) -> State {
        match files::read_unlinked(&self.root, &entry.path).map(|it| it.as_deref().map(files::digest)) {
            Ok(now) if now == entry.before => State::Original,
            Ok(now) if now == entry.after => State::Patched,
            _ => State::Edited,
        }
    }

    pub(super) fn mark_pending(&self) -> io::Result<()> {
        File::create_new(self.folder().join(PENDING)).map(drop).or_else(|error| match error.kind() {
            ErrorKind::AlreadyExists => Ok(()),
            _ => Err(error),
        })
    }

    /// A mark that stays does no harm: the files themselves show that nothing is half done.
    pub(super) fn mark_finished(&self) {
        _ = fs::remove_file(self.folder().join(PENDING));
    }

    pub(super) fn is_half_applied(&self) -> bool {
        let has = |state| self.files.iter().any(|it| self.state(it) == state);
        self.folder().join(PENDING).exists() && has(State::Patched) && has(State::Original)
    }

    pub(super) fn discard(&self) {
        remove(&self.folder());
    }
}

/// Keeps the newest backups. The caller holds the lock, so a folder with no index was left by a kill.
pub(super) fn prune(root: &Path) {
    let folders = numbers(root).into_iter().map(|it| root.join(name(it)));
    let (whole, partial): (Vec<_>, Vec<_>) = folders.partition(|it| it.join(INDEX).exists());
    whole.iter().skip(KEPT).chain(&partial).for_each(|it| remove(it));
}

/// The index goes first, so that what a failure leaves is no backup, and is pruned later.
fn remove(folder: &Path) {
    _ = fs::remove_file(folder.join(INDEX));
    _ = fs::remove_dir_all(folder);
}

fn name(number: u32) -> String {
    format!("{FOLDER}/{number:04}")
}

/// Newest first. A link is never a backup.
fn numbers(root: &Path) -> Vec<u32> {
    let entries = files::unlinked(root, FOLDER).and_then(fs::read_dir).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let number = |entry: fs::DirEntry| {
        entry.file_name().to_str()?.parse().ok().filter(|&it| root.join(name(it)) == entry.path())
    };
    let mut numbers = Vec::from_iter(folders.filter_map(number));
    numbers.sort_unstable_by(|a, b| b.cmp(a));
    numbers
}
