//! The working tree: what is on the disk, put right by what git says of it.

use std::fs;
use std::path::Path;

use arrears_model::{Gap, paths};
use rustc_hash::FxHashSet;

use arrears_git::{Git, GitError, TreeEntry};

use crate::{Error, Listed, Snapshot, Wanted, can_be_listed};

impl Snapshot {
    /// Lists the files under `root` that git tracks or does not ignore.
    pub fn working_tree(root: &Path, wanted: Wanted) -> Result<Self, Error> {
        let root = fs::read_dir(root)
            .and_then(|_| root.canonicalize())
            .map_err(|source| Error::Root { path: root.to_owned(), source })?;
        let Some(git) = Git::at(&root) else {
            let mut snapshot = Self::walk(root);
            snapshot.absent_submodules = snapshot.declared_submodules();
            return Ok(snapshot);
        };
        let (index, mut snapshot) = std::thread::scope(|scope| {
            let index = std::thread::Builder::new().spawn_scoped(scope, || git.index());
            let snapshot = Self::walk(root.clone());
            (index.ok().and_then(|thread| thread.join().ok()), snapshot)
        });
        let reconciled = index.map(|index| snapshot.reconcile(git, index?, wanted));
        if let Err(cause) = reconciled.unwrap_or(Err(GitError::Failed("it could not be started".to_owned())))
        {
            let reason = format!("{cause}; tracked files that are ignored or not checked out were not read");
            snapshot.gaps.push(Gap { file: ".git".to_owned(), line: None, reason });
        }
        snapshot.sort();
        Ok(snapshot)
    }

    fn reconcile(&mut self, git: Git, mut index: Vec<TreeEntry>, wanted: Wanted) -> Result<(), GitError> {
        index.dedup_by(|a, b| a.path == b.path);
        index.retain(|it| can_be_listed(&it.path));
        let tracked = FxHashSet::from_iter(index.iter().map(|it| it.path.as_str()));
        self.ignored_files.retain(|it| !tracked.contains(it.path.as_str()));
        // The walk knows only the repository's `.gitignore` files, and a user has rules of their own.
        let is_nested = |path: &str| self.nested_repositories.iter().any(|it| paths::is_within(path, it));
        let untracked = Vec::from_iter(self.paths().filter(|it| !tracked.contains(it) && !is_nested(it)));
        let ignored = FxHashSet::from_iter(git.ignored_among(&untracked)?);
        self.ignored_files.extend(self.files.extract_if(.., |it| ignored.contains(&it.path)));

        index.retain(|it| !self.lists(&it.path));
        let mut left_out = Vec::new();
        for entry in index {
            let place = self.root.join(&entry.path);
            // Only a path with no link and no `..` in it is its own canonical form.
            let is_plain =
                place.canonicalize().is_ok_and(|real| real == place && real.starts_with(&self.root));
            if entry.is_submodule {
                self.absent_submodules.extend((!place.join(".git").exists()).then(|| entry.path.clone()));
                self.opaque_paths.push(entry.path);
            } else if let Some(metadata) = place.metadata().ok().filter(|it| is_plain && it.is_file()) {
                // It was committed in spite of an ignore rule.
                self.files.push(Listed::on_disk(entry.path, Some(metadata)));
            } else if entry.is_left_out && place.symlink_metadata().is_err() {
                left_out.push(entry);
            }
        }
        self.add_blobs(git, left_out, wanted)
    }

    /// Where there is no git, as in an archive, this file is the only sign of a submodule.
    fn declared_submodules(&self) -> Vec<String> {
        let text = self.read_text(".gitmodules").unwrap_or_default();
        let settings = text.lines().filter_map(|line| line.split_once('='));
        let folders = settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim());
        folders.filter(|it| !self.holds(it)).map(str::to_owned).collect()
    }
}
