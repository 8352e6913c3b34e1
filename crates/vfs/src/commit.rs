//! The files of a commit, read from git's objects.

use std::sync::Arc;

use arrears_model::paths;
use xxhash_rust::xxh3::xxh3_128;

use arrears_git::{Git, GitError, TreeEntry};

use crate::{Error, Listed, Snapshot, Storage, Wanted, can_be_listed, is_lfs_pointer};

impl Snapshot {
    /// The files of a commit, without touching the working tree.
    pub fn of_commit(git: Git, commit: &str, wanted: Wanted) -> Result<Self, GitError> {
        let mut snapshot =
            Self { root: git.root().to_owned(), commit: Some(commit.to_owned()), ..Self::default() };
        let entries = git.tree(commit)?.into_iter().filter(|entry| can_be_listed(&entry.path));
        let (submodules, blobs): (Vec<_>, _) = entries.partition(|it| it.is_submodule);
        snapshot.add_blobs(git, blobs, wanted)?;
        for TreeEntry { path, object, .. } in submodules {
            let folder = git.root().join(&path);
            let inner = Git::at(&folder).filter(|_| !folder.is_symlink());
            match inner.and_then(|inner| Self::of_commit(inner, &object, wanted).ok()) {
                Some(inner) => {
                    snapshot.files.extend(inner.files.into_iter().map(|it| it.under(&path)));
                    snapshot.nested_repositories.push(path.clone());
                }
                None => snapshot.absent_submodules.push(path.clone()),
            }
            snapshot.opaque_paths.push(path);
        }
        snapshot.sort();
        Ok(snapshot)
    }

    pub(super) fn add_blobs(
        &mut self,
        git: Git,
        entries: Vec<TreeEntry>,
        wanted: Wanted,
    ) -> Result<(), GitError> {
        if entries.is_empty() {
            return Ok(());
        }
        let sizes = git.sizes(&Vec::from_iter(entries.iter().map(|it| it.object.as_str())))?;
        let is_wanted = |entry: &TreeEntry, size: Option<u64>| {
            size.is_some_and(|size| entry.is_link || wanted(&entry.path, size))
        };
        let asked = entries.iter().zip(&sizes).filter(|(entry, size)| is_wanted(entry, **size));
        let (bytes, places) = git.contents(&Vec::from_iter(asked.map(|(it, _)| it.object.as_str())))?;
        let (bytes, mut places) = (Arc::new(bytes), places.into_iter());
        for (entry, size) in entries.into_iter().zip(sizes) {
            let place = if is_wanted(&entry, size) { places.next().flatten() } else { None };
            if entry.is_link {
                let target = String::from_utf8_lossy(&bytes[place.unwrap_or_default()]);
                let target =
                    paths::join(paths::parent(&entry.path), &target).filter(|_| !target.starts_with('/'));
                self.link_targets.extend(target.filter(|target| !paths::is_within(&entry.path, target)));
                self.opaque_paths.push(entry.path);
                continue;
            }
            let storage = match place {
                Some(range) => Storage::Blob(bytes.clone(), range),
                None if size.is_some() || !wanted(&entry.path, 0) => Storage::Skipped,
                None => Storage::NotFetched,
            };
            let stamp = xxh3_128(entry.object.as_bytes());
            self.files.push(Listed {
                path: entry.path,
                size: size.unwrap_or(0),
                stamp,
                version: None,
                storage,
            });
        }
        Ok(())
    }

    /// Makes this commit fit to be compared with `head`. Were less known of it than of `head`, its dead code
    /// would be in doubt, and would seem to be new.
    pub fn aligned_with(self, head: &Self) -> Result<Self, Error> {
        let lacks = |it: &&Listed| matches!(it.storage, Storage::NotFetched);
        for (one, other) in [(&self, head), (head, &self)] {
            let is_alike = |it: &Listed| other.file(&it.path).is_some_and(|twin| twin.stamp == it.stamp);
            if let Some((file, commit)) =
                one.files.iter().filter(lacks).find(|it| !is_alike(it)).zip(one.commit.as_ref())
            {
                return Err(Error::NotFetched { file: file.path.clone(), commit: commit.clone() });
            }
        }
        Ok(self.completed_from(head))
    }

    /// Takes from `head` what a commit cannot hold: ignored files, the contents of LFS pointers, and submodules.
    pub fn completed_from(mut self, head: &Self) -> Self {
        for file in &mut self.files {
            if matches!(&file.storage, Storage::Blob(buffer, range) if is_lfs_pointer(&buffer[range.clone()]))
                && let Some(contents) = head.file(&file.path)
            {
                file.clone_from(contents);
            }
        }
        for folder in self.absent_submodules.extract_if(.., |it| head.nested_repositories.contains(it)) {
            self.files.extend(head.files.iter().filter(|it| paths::is_within(&it.path, &folder)).cloned());
            self.nested_repositories.push(folder);
        }
        self.sort();
        self.ignored_files = head.ignored_files.iter().filter(|it| !self.lists(&it.path)).cloned().collect();
        self.ignored_folders.clone_from(&head.ignored_folders);
        self
    }
}
