//! What git ignores: the files that are there, and the rules that say which could be.

use std::fs;

use arrears_model::paths;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::{Listed, NEVER_LISTED, Snapshot};

/// The repository's own `.gitignore` files.
pub struct IgnoreRules {
    /// By folder: the rules, and a file name that fits each.
    rules: FxHashMap<String, (Gitignore, Vec<String>)>,
}

impl Snapshot {
    /// The files in a folder that git ignores.
    pub(crate) fn list_ignored(&self, folder: &str) -> Vec<Listed> {
        let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(self.on_disk(&folder)).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let path = format!("{folder}/{name}");
                match entry.file_type() {
                    _ if NEVER_LISTED.contains(&name.as_str()) || self.lists(&path) => {}
                    Ok(kind) if kind.is_dir() => pending.push(path),
                    Ok(kind) if kind.is_file() => files.push(Listed::on_disk(path, entry.metadata().ok())),
                    _ => {}
                }
            }
        }
        files
    }

    pub(crate) fn ignore_rules(&self) -> IgnoreRules {
        let parse = |path: &str| {
            let (text, mut builder) = (self.read_text(path)?, GitignoreBuilder::new("."));
            // Git too passes over a line that it cannot make sense of.
            text.lines().for_each(|line| _ = builder.add_line(None, line));
            let patterns = text.lines().map(str::trim).filter(|it| !it.starts_with(['#', '!']));
            let samples = patterns.map(|it| paths::file_name(it).replace('*', "x")).collect();
            Some((paths::parent(path).to_owned(), (builder.build().ok()?, samples)))
        };
        let files = self.paths().filter(|it| paths::file_name(it) == ".gitignore");
        IgnoreRules { rules: files.filter_map(parse).collect() }
    }
}

impl IgnoreRules {
    /// Whether a rule names the path itself, whatever holds for the folders above it.
    pub fn matches(&self, path: &str, is_folder: bool) -> bool {
        let mut verdicts = paths::ancestors(paths::parent(path)).filter_map(|folder| {
            Some(self.rules.get(folder)?.0.matched(paths::relative_to(path, folder)?, is_folder))
        });
        verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }

    /// For each rule that names files with this extension in a folder, the path of one such file.
    pub fn samples(&self, folder: &str, extension: &str) -> impl Iterator<Item = String> {
        let names = paths::ancestors(folder).filter_map(|it| self.rules.get(it)).flat_map(|it| &it.1);
        let names = names.filter(move |it| paths::extension(it) == extension);
        names.filter_map(move |it| paths::join(folder, it)).filter(|it| self.matches(it, false))
    }
}
