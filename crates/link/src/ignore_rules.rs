//! The repository's own `.gitignore` files, which say where generated code could stand.

use arrears_ir::Tree;
use arrears_model::paths;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

pub struct IgnoreRules {
    /// By folder: the rules, and a file name that fits each.
    rules: FxHashMap<String, (Gitignore, Vec<String>)>,
}

impl IgnoreRules {
    pub fn new(tree: &Tree, read: impl Fn(&str) -> Option<String>) -> Self {
        let parse = |path: &str| {
            let (text, mut builder) = (read(path)?, GitignoreBuilder::new("."));
            // Git too passes over a line that it cannot make sense of.
            text.lines().for_each(|line| _ = builder.add_line(None, line));
            let patterns = text.lines().map(str::trim).filter(|it| !it.starts_with(['#', '!']));
            let samples = patterns.map(|it| paths::file_name(it).replace('*', "x")).collect();
            Some((paths::parent(path).to_owned(), (builder.build().ok()?, samples)))
        };
        let files = tree.files().map(|(_, path)| path).filter(|it| paths::file_name(it) == ".gitignore");
        Self { rules: files.filter_map(parse).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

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
