//! Listing the working tree.
//!
//! A `.gitignore` is opened only once a listing has shown it to be a plain file: a named pipe would never end,
//! and a link could lead anywhere.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use arrears_model::{Gap, paths};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Listed, NEVER_LISTED, Snapshot};

enum Found {
    File(Listed),
    /// With where it leads, if that is inside the repository.
    Link(String, Option<String>),
    NestedRepository(String),
    IgnoredFile(Listed),
    IgnoredFolder(String),
    Gap(Gap),
}

/// The rules of one `.gitignore`, and those of the folders above it.
struct Rules {
    folder: String,
    own: Gitignore,
    outer: Option<Arc<Rules>>,
}

impl Rules {
    fn ignore(&self, path: &str, is_folder: bool) -> bool {
        let all = std::iter::successors(Some(self), |it| it.outer.as_deref());
        let mut verdicts =
            all.filter_map(|it| Some(it.own.matched(paths::relative_to(path, &it.folder)?, is_folder)));
        verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

struct Walk<'a> {
    root: &'a Path,
    found: Sender<Vec<Found>>,
}

impl Snapshot {
    pub(super) fn walk(root: PathBuf) -> Self {
        let (found, all) = mpsc::channel();
        let walk = Walk { root: &root, found };
        rayon::scope(|scope| walk.list(scope, root.clone(), "", None));
        drop(walk);

        let mut snapshot = Self { root, ..Self::default() };
        for found in all.into_iter().flatten() {
            match found {
                Found::File(file) => snapshot.files.push(file),
                Found::Link(path, target) => {
                    snapshot.opaque_paths.push(path);
                    snapshot.link_targets.extend(target);
                }
                Found::NestedRepository(folder) => snapshot.nested_repositories.push(folder),
                Found::IgnoredFile(file) => snapshot.ignored_files.push(file),
                Found::IgnoredFolder(folder) => snapshot.ignored_folders.push(folder),
                Found::Gap(gap) => snapshot.gaps.push(gap),
            }
        }
        snapshot.sort();
        snapshot.link_targets.sort_unstable();
        snapshot
    }
}

impl Walk<'_> {
    /// `folder` is `place` as seen from the root.
    fn list<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        place: PathBuf,
        folder: &str,
        mut rules: Option<Arc<Rules>>,
    ) {
        let mut found = Vec::new();
        let entries =
            fs::read_dir(&place).and_then(Iterator::collect::<Result<Vec<_>, _>>).unwrap_or_else(|error| {
                let reason = format!("could not be listed: {}", error.kind());
                found.push(Found::Gap(Gap { file: folder.to_owned(), line: None, reason }));
                Vec::new()
            });
        let describe =
            |it: DirEntry| Some((it.file_name().to_string_lossy().into_owned(), it.file_type().ok()?, it));
        let entries = Vec::from_iter(entries.into_iter().filter_map(describe));
        let file = |wanted: &str| entries.iter().find(|(name, kind, _)| name == wanted && kind.is_file());
        if paths::file_name(folder).contains("env") && file("pyvenv.cfg").is_some() {
            return;
        }
        if let Some((.., entry)) = file(".gitignore") {
            let mut builder = GitignoreBuilder::new(".");
            // Git too passes over a line that it cannot make sense of.
            _ = builder.add(entry.path());
            let own = builder.build().unwrap_or_else(|_| Gitignore::empty());
            rules = Some(Arc::new(Rules { folder: folder.to_owned(), own, outer: rules }));
        }
        for (name, kind, entry) in entries {
            let path = if folder.is_empty() { name.clone() } else { [folder, "/", &name].concat() };
            match () {
                _ if name == ".git" && !folder.is_empty() => {
                    found.push(Found::NestedRepository(folder.to_owned()))
                }
                _ if NEVER_LISTED.contains(&name.as_str()) => {}
                _ if rules.as_ref().is_some_and(|it| it.ignore(&path, kind.is_dir())) => {
                    if kind.is_dir() {
                        found.push(Found::IgnoredFolder(path));
                    } else if kind.is_file() {
                        found.push(Found::IgnoredFile(Listed::on_disk(path, entry.metadata().ok())));
                    }
                }
                _ if kind.is_file() => found.push(Found::File(Listed::on_disk(path, entry.metadata().ok()))),
                _ if kind.is_symlink() => {
                    let target = self.target_of(&entry.path(), &path);
                    found.push(Found::Link(path, target))
                }
                _ if kind.is_dir() => {
                    let (place, rules) = (entry.path(), rules.clone());
                    scope.spawn(move |scope| self.list(scope, place, &path, rules));
                }
                _ => {}
            }
        }
        // The receiver outlives the walk.
        _ = self.found.send(found);
    }

    /// A link to a folder above it is a loop, and leads to nothing new.
    fn target_of(&self, link: &Path, path: &str) -> Option<String> {
        let Ok(target) = link.canonicalize() else {
            // It may lead into a package that is yet to be installed.
            let written = link.read_link().ok().filter(|it| it.is_relative())?;
            return paths::join(paths::parent(path), &written.to_string_lossy());
        };
        (!link.starts_with(&target)).then_some(())?;
        Some(
            Vec::from_iter(target.strip_prefix(self.root).ok()?.iter().map(|it| it.to_string_lossy()))
                .join("/"),
        )
    }
}
