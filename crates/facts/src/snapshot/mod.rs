//! The one way in to a repository's files.

mod walk;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use arrears_model::{Gap, paths};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::git::{Git, GitError, Place, TreeEntry};
use crate::{Error, decode, read};

/// Folders of installed or cached files, which must not change a result even where nothing ignores them.
const NEVER_LISTED: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".arrears",
    "node_modules",
    "__pycache__",
    "site-packages",
    ".tox",
    ".nox",
];

/// The files of a repository at one moment, in path order.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    root: PathBuf,
    /// For a commit, the contents of its files. The working tree is read from the disk.
    stored: Option<Vec<u8>>,
    pub(crate) files: Vec<Listed>,
    /// A folder that stands for another checkout, and the root of that.
    mounted: Option<(&'static str, PathBuf)>,
    /// Where the symbolic links that stay inside the repository lead. Links are never read through.
    pub(crate) link_targets: Vec<String>,
    /// The links themselves, and submodules whether or not they are checked out.
    pub(crate) opaque_paths: Vec<String>,
    /// Submodules and other repositories inside this one.
    pub(crate) nested_repositories: Vec<String>,
    /// Folders that could not be listed, and `.git` if git could not say what is tracked.
    pub(crate) gaps: Vec<Gap>,
}

#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub path: String,
    pub size: u64,
    /// Changes with the contents.
    stamp: u128,
    stored: Place,
}

impl Listed {
    fn new(path: String, metadata: Option<fs::Metadata>) -> Self {
        let modified =
            metadata.as_ref().and_then(|data| data.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            path,
            size: metadata.map_or(0, |data| data.len()),
            stamp: modified.map_or(0, |time| time.as_nanos()),
            stored: None,
        }
    }
}

impl Snapshot {
    /// Lists the files under `root` that git tracks, or that its own `.gitignore` files do not ignore.
    pub fn working_tree(root: &Path) -> Result<Self, Error> {
        let root = fs::read_dir(root)
            .and_then(|_| root.canonicalize())
            .map_err(|source| Error::Root { path: root.to_owned(), source })?;
        let tracked =
            || Git::at(&root).map_or(Ok(Vec::new()), Git::tracked_files).map_err(|error| error.to_string());
        let (tracked, mut snapshot) = std::thread::scope(|scope| {
            let tracked = std::thread::Builder::new().spawn_scoped(scope, tracked);
            let snapshot = Self::walk(root.clone());
            (tracked.ok().and_then(|thread| thread.join().ok()), snapshot)
        });
        match tracked.unwrap_or_else(|| Err("git could not be started".to_owned())) {
            Ok(tracked) => snapshot.add_ignored(tracked),
            Err(cause) => snapshot.gaps.push(Gap {
                file: ".git".to_owned(),
                line: None,
                reason: format!("{cause}; files that are tracked but ignored were not read"),
            }),
        }
        Ok(snapshot)
    }

    /// The files of a commit, without touching the working tree.
    pub fn of_commit(git: Git, commit: &str) -> Result<Self, GitError> {
        let mut entries = git.tree(commit)?;
        entries.retain(|entry| can_be_listed(&entry.path));
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let is_wanted = |entry: &TreeEntry| {
            entry.is_link || !entry.is_submodule && read::is_opened(&entry.path, entry.size)
        };
        let wanted = entries.iter().filter(|it| is_wanted(it)).map(|it| it.object.as_str());
        let (bytes, places) = git.contents(&Vec::from_iter(wanted))?;
        let (mut snapshot, mut places) = (Self::default(), places.into_iter());
        for entry in entries {
            let stored = if is_wanted(&entry) { places.next().flatten() } else { None };
            if entry.is_link {
                let target = String::from_utf8_lossy(&bytes[stored.unwrap_or_default()]);
                let target =
                    paths::join(paths::parent(&entry.path), &target).filter(|_| !target.starts_with('/'));
                snapshot.link_targets.extend(target.filter(|target| !paths::is_within(&entry.path, target)));
                snapshot.opaque_paths.push(entry.path);
            } else if entry.is_submodule {
                snapshot.opaque_paths.push(entry.path);
            } else {
                let stamp = xxh3_128(entry.object.as_bytes());
                snapshot.files.push(Listed { path: entry.path, size: entry.size, stamp, stored });
            }
        }
        Ok(Self { stored: Some(bytes), ..snapshot })
    }

    /// These files, and those of a working tree as if it stood in `folder`.
    pub(crate) fn with(&self, folder: &'static str, other: Self) -> Self {
        let mut joint = Self { mounted: Some((folder, other.root)), ..self.clone() };
        joint
            .files
            .extend(other.files.into_iter().map(|it| Listed { path: format!("{folder}/{}", it.path), ..it }));
        joint.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        joint
    }

    /// A file that was committed in spite of an ignore rule is part of the project, and may be a consumer.
    fn add_ignored(&mut self, mut tracked: Vec<String>) {
        tracked.dedup();
        tracked.retain(|path| self.position(path).is_none() && can_be_listed(path));
        for path in tracked {
            let place = self.root.join(&path);
            // Only a path with no link and no `..` in it is its own canonical form.
            let is_plain =
                place.canonicalize().is_ok_and(|real| real == place && real.starts_with(&self.root));
            if let Some(metadata) = place.metadata().ok().filter(|it| is_plain && it.is_file()) {
                self.files.push(Listed::new(path, Some(metadata)));
            } else if place.is_dir() {
                self.opaque_paths.push(path);
            }
        }
        self.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub(crate) fn is_working_tree(&self) -> bool {
        self.stored.is_none()
    }

    /// Changes whenever a file is added, removed or written.
    pub fn fingerprint(&self) -> String {
        self.fingerprint_of(|_| true)
    }

    pub fn fingerprint_of(&self, counts: impl Fn(&str) -> bool) -> String {
        let mut hash = Xxh3::new();
        for file in self.files.iter().filter(|it| counts(&it.path)) {
            hash.update(file.path.as_bytes());
            hash.update(&file.size.to_le_bytes());
            hash.update(&file.stamp.to_le_bytes());
        }
        format!("{:016x}", hash.digest())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|it| it.path.as_str())
    }

    pub fn lists(&self, path: &str) -> bool {
        self.files.binary_search_by(|it| it.path.as_str().cmp(path)).is_ok()
    }

    /// Whether `path` is a listed file, or a folder with one.
    pub fn holds(&self, path: &str) -> bool {
        self.files.iter().any(|file| paths::is_within(&file.path, path))
    }

    pub fn read_text(&self, path: &str) -> Option<String> {
        decode(self.read_bytes(path).ok()?)
    }

    pub fn read_bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read(&self.files[self.position(path).ok_or(io::ErrorKind::NotFound)?])
    }

    pub(crate) fn read(&self, file: &Listed) -> io::Result<Vec<u8>> {
        let mounted = self
            .mounted
            .as_ref()
            .and_then(|(folder, root)| Some(root.join(paths::relative_to(&file.path, folder)?)));
        if let (Some(stored), None) = (&self.stored, &mounted) {
            return file
                .stored
                .clone()
                .map(|place| stored[place].to_vec())
                .ok_or(io::ErrorKind::NotFound.into());
        }
        let mut bytes = Vec::with_capacity(file.size as usize + 1);
        // `take` spares the system calls with which `File` would ask for the size again.
        fs::File::open(mounted.unwrap_or_else(|| self.root.join(&file.path)))?
            .take(u64::MAX)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn can_be_listed(path: &str) -> bool {
    !path.split('/').any(|part| NEVER_LISTED.contains(&part))
}
