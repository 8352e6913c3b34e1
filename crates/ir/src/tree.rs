//! Finding files by path, without touching the disk.

use std::ops::Range;

use arrears_model::{FileId, paths};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Tree<'a> {
    /// In path order, indexed by [`FileId`].
    paths: Vec<&'a str>,
    ids: FxHashMap<&'a str, FileId>,
    folders: FxHashSet<&'a str>,
    folder_names: FxHashSet<&'a str>,
}

impl<'a> Tree<'a> {
    pub fn new(paths: Vec<&'a str>) -> Self {
        let ids = paths.iter().enumerate().map(|(index, &path)| (path, FileId::new(index))).collect();
        let mut folders = FxHashSet::default();
        for path in &paths {
            for folder in paths::ancestors(paths::parent(path)) {
                if !folders.insert(folder) {
                    break;
                }
            }
        }
        let folder_names = folders.iter().map(|folder| paths::file_name(folder)).collect();
        Self { paths, ids, folders, folder_names }
    }

    pub fn path(&self, file: FileId) -> &'a str {
        self.paths[file.index()]
    }

    pub fn folder_of(&self, file: FileId) -> &'a str {
        paths::parent(self.path(file))
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    pub fn file_in(&self, folder: &str, relative: &str) -> Option<FileId> {
        self.file(&paths::join(folder, relative)?)
    }

    pub fn folder(&self, path: &str) -> Option<&'a str> {
        self.folders.get(path).copied()
    }

    pub fn has_folder_named(&self, name: &str) -> bool {
        !name.is_empty() && self.folder_names.contains(name)
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &'a str)> {
        self.slice(0..self.paths.len())
    }

    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (FileId, &'a str)> + use<'_, 'a> {
        let start = self.paths.partition_point(|path| *path < prefix);
        self.slice(start..start + self.paths[start..].partition_point(|path| path.starts_with(prefix)))
    }

    /// Every file below `folder`, with its path from there.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = (FileId, &'a str)> + use<'_, 'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let length = prefix.len();
        self.starting_with(&prefix).map(move |(file, path)| (file, &path[length..]))
    }

    fn slice(&self, range: Range<usize>) -> impl Iterator<Item = (FileId, &'a str)> + use<'_, 'a> {
        range.map(|index| (FileId::new(index), self.paths[index]))
    }
}
