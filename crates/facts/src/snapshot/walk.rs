//! Listing the working tree.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use arrears_model::{Gap, paths};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::{Listed, NEVER_LISTED, Snapshot};

enum Found {
    File(Listed),
    /// With where it leads, if that is inside the repository.
    Link(String, Option<String>),
    NestedRepository(String),
    Gap(Gap),
}

impl Snapshot {
    pub(super) fn walk(root: PathBuf) -> Self {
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
                Found::Link(path, target) => {
                    snapshot.opaque_paths.push(path);
                    snapshot.link_targets.extend(target);
                }
                Found::NestedRepository(folder) => snapshot.nested_repositories.push(folder),
                Found::Gap(gap) => snapshot.gaps.push(gap),
            }
        }
        snapshot.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        snapshot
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
        let target = target.filter(|target| !entry.path().starts_with(target));
        Some(Found::Link(path, target.map(|to| relative(root, &to))))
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
