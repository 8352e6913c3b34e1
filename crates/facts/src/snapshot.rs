//! The one way in to a repository's files.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::UNIX_EPOCH;

use arrears_model::{Gap, paths};
use ignore::{DirEntry, WalkBuilder, WalkState};
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, decode, git};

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
#[derive(Debug, Default)]
pub struct Snapshot {
    root: PathBuf,
    pub(crate) files: Vec<Listed>,
    /// Where the symbolic links that stay inside the repository lead. Links are never read through.
    pub(crate) link_targets: Vec<String>,
    /// Submodules and other repositories inside this one.
    pub(crate) nested_repositories: Vec<String>,
    /// Folders that could not be listed, and `.git` if git could not say what is tracked.
    pub(crate) gaps: Vec<Gap>,
}

#[derive(Debug)]
pub(crate) struct Listed {
    pub path: String,
    pub size: u64,
    modified: u128,
}

impl Listed {
    fn new(path: String, metadata: Option<fs::Metadata>) -> Self {
        let modified =
            metadata.as_ref().and_then(|data| data.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            path,
            size: metadata.map_or(0, |data| data.len()),
            modified: modified.map_or(0, |time| time.as_nanos()),
        }
    }
}

enum Found {
    File(Listed),
    LinkTarget(String),
    NestedRepository(String),
    Gap(Gap),
}

impl Snapshot {
    /// Lists the files under `root` that git tracks, or that its own `.gitignore` files do not ignore.
    pub fn working_tree(root: &Path) -> Result<Self, Error> {
        let root = fs::read_dir(root)
            .and_then(|_| root.canonicalize())
            .map_err(|source| Error::Root { path: root.to_owned(), source })?;
        let tracked = || if root.join(".git").exists() { git::tracked_files(&root) } else { Ok(Vec::new()) };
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

    /// A file that was committed in spite of an ignore rule is part of the project, and may be a consumer.
    fn add_ignored(&mut self, mut tracked: Vec<String>) {
        tracked.dedup();
        tracked.retain(|path| {
            self.position(path).is_none() && !path.split('/').any(|part| NEVER_LISTED.contains(&part))
        });
        for path in tracked {
            let place = self.root.join(&path);
            // Only a path with no link and no `..` in it is its own canonical form.
            let is_plain =
                place.canonicalize().is_ok_and(|real| real == place && real.starts_with(&self.root));
            if let Some(metadata) = place.metadata().ok().filter(|it| is_plain && it.is_file()) {
                self.files.push(Listed::new(path, Some(metadata)));
            }
        }
        self.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    fn walk(root: PathBuf) -> Self {
        let (sender, found) = mpsc::channel();
        // A user's own ignore rules are left out, so that everyone gets the same result.
        WalkBuilder::new(&root)
            .standard_filters(false)
            .git_ignore(true)
            .require_git(false)
            .build_parallel()
            .run(|| {
                let (sender, root) = (sender.clone(), &root);
                Box::new(move |entry| {
                    let (found, state) = match entry {
                        Ok(entry) => inspect(root, &entry),
                        Err(error) => (unlisted(root, &error), WalkState::Continue),
                    };
                    match found.map(|found| sender.send(found)) {
                        Some(Err(_)) => WalkState::Quit,
                        _ => state,
                    }
                })
            });
        drop(sender);

        let mut snapshot = Self { root, ..Self::default() };
        for found in found {
            match found {
                Found::File(file) => snapshot.files.push(file),
                Found::LinkTarget(target) => snapshot.link_targets.push(target),
                Found::NestedRepository(folder) => snapshot.nested_repositories.push(folder),
                Found::Gap(gap) => snapshot.gaps.push(gap),
            }
        }
        snapshot.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        snapshot
    }

    /// Changes whenever a file is added, removed or written.
    pub fn fingerprint(&self) -> String {
        let mut hash = Xxh3::new();
        for file in &self.files {
            hash.update(file.path.as_bytes());
            hash.update(&file.size.to_le_bytes());
            hash.update(&file.modified.to_le_bytes());
        }
        format!("{:016x}", hash.digest())
    }

    /// Whether `path` is a listed file, or a folder with one.
    pub fn holds(&self, path: &str) -> bool {
        self.files.iter().any(|file| paths::is_within(&file.path, path))
    }

    pub fn read_text(&self, path: &str) -> Option<String> {
        decode(self.read(&self.files[self.position(path)?]).ok()?)
    }

    pub(crate) fn read(&self, file: &Listed) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(file.size as usize + 1);
        // `take` spares the system calls with which `File` would ask for the size again.
        fs::File::open(self.root.join(&file.path))?.take(u64::MAX).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn inspect(root: &Path, entry: &DirEntry) -> (Option<Found>, WalkState) {
    let Some(kind) = entry.file_type().filter(|_| entry.depth() > 0) else {
        return (None, WalkState::Continue);
    };
    let path = relative(root, entry.path());
    let name = paths::file_name(&path);
    if name == ".git" && entry.depth() > 1 {
        return (Some(Found::NestedRepository(paths::parent(&path).to_owned())), WalkState::Skip);
    }
    if NEVER_LISTED.contains(&name) || (kind.is_dir() && is_virtual_environment(name, entry.path())) {
        return (None, WalkState::Skip);
    }
    let found = if kind.is_symlink() {
        let target = entry.path().canonicalize().ok().filter(|target| target.starts_with(root));
        // A link to a folder above it is a loop, and leads to nothing new.
        target
            .filter(|target| !entry.path().starts_with(target))
            .map(|to| Found::LinkTarget(relative(root, &to)))
    } else if kind.is_file() {
        Some(Found::File(Listed::new(path, entry.metadata().ok())))
    } else {
        None
    };
    (found, WalkState::Continue)
}

fn is_virtual_environment(name: &str, folder: &Path) -> bool {
    name.contains("env") && folder.join("pyvenv.cfg").is_file()
}

fn unlisted(root: &Path, error: &ignore::Error) -> Option<Found> {
    let ignore::Error::WithPath { path, .. } = error else { return None };
    let reason = format!("could not be listed: {}", error.io_error()?.kind());
    Some(Found::Gap(Gap { file: relative(root, path), line: None, reason }))
}

fn relative(root: &Path, path: &Path) -> String {
    let text = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}
