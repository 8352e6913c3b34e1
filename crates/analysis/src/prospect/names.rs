//! What to call files, modules and groups of items.

use std::collections::BTreeSet;

use arrears_model::wording::{list_some, words_of};
use arrears_model::{FileId, ModuleLayout, paths};

use super::structure::{ItemId, ModuleId};
use super::{Ground, ranked, tally};

/// File names that say nothing without their folder.
const ANONYMOUS: &[&str] = &["__init__", "index", "lib", "main", "mod"];
/// Words that name a role or an act, and no concept.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "abstract", "action", "add", "all", "and", "api", "app", "base", "client", "cmd", "command", "common", "component", "constant", "controller",
    "core", "create", "data", "default", "delete", "edit", "error", "exception", "factory", "find", "for", "from", "get", "handle", "handler", "has",
    "helper", "http", "impl", "index", "info", "init", "interface", "lib", "list", "main", "make", "manager", "maybe", "mod", "model", "module", "new", "option",
    "prop", "provider", "remove", "repository", "resolve", "result", "run", "service", "set", "shared", "should", "type", "update", "use", "util", "value", "view", "with",
];

/// The words of a name that could stand for a concept, in the singular.
pub fn concepts(name: &str) -> BTreeSet<String> {
    let singular = |word: &str| {
        let word = word.to_lowercase();
        word.strip_suffix('s')
            .filter(|it| {
                !it.ends_with(['s', 'u', 'i', 'e', 'a']) && it.len() > 2
                    || it.ends_with("pe")
                    || it.ends_with("le")
                    || it.ends_with("ce")
            })
            .unwrap_or(&word)
            .to_owned()
    };
    name.split(['-', '.'])
        .flat_map(words_of)
        .map(singular)
        .filter(|it| it.len() > 2 && !GENERIC.contains(&it.as_str()))
        .collect()
}

/// Where the children of a Rust module are.
fn nursery(path: &str) -> &str {
    if ANONYMOUS.contains(&paths::stem(path)) { paths::parent(path) } else { paths::without_extension(path) }
}

/// A Rust module and its child are one unit of privacy, and are meant to know each other.
pub fn is_family(one: &str, other: &str) -> bool {
    paths::extension(one) == "rs"
        && (paths::is_within(other, nursery(one)) || paths::is_within(one, nursery(other)))
}

impl Ground<'_> {
    /// The shortest end of a path that no other has, in backticks.
    fn short(path: &str, others: impl Iterator<Item = impl AsRef<str>>) -> String {
        let shared = |other: &str| {
            path.rsplit('/').zip(other.rsplit('/')).take_while(|(own, theirs)| own == theirs).count()
        };
        let longest =
            others.filter(|it| it.as_ref() != path).map(|it| shared(it.as_ref())).max().unwrap_or(0);
        let kept = longest.max(usize::from(ANONYMOUS.contains(&paths::stem(path))));
        format!("`{}`", path.rmatch_indices('/').nth(kept).map_or(path, |(at, _)| &path[at + 1..]))
    }

    pub(super) fn file_name(&self, file: FileId) -> String {
        Self::short(self.structure.path(file), self.structure.files().map(|it| self.structure.path(it)))
    }

    pub(super) fn module_name(&self, module: ModuleId) -> String {
        Self::short(&self.structure.modules[module].path, self.structure.modules.iter().map(|it| &it.path))
    }

    pub(super) fn word_for(&self, file: FileId) -> String {
        let path = self.structure.path(file);
        paths::without_extension(path)
            .rsplit('/')
            .find(|it| !ANONYMOUS.contains(it) && *it != "src")
            .unwrap_or(paths::stem(path))
            .to_owned()
    }

    pub(super) fn some_of(&self, items: impl IntoIterator<Item = ItemId>) -> String {
        list_some(items.into_iter().map(|it| self.structure.code(it)).collect(), 3)
    }

    /// The word that the most of some items have in their names, besides those of their file.
    pub(super) fn theme(&self, items: &[ItemId]) -> Option<String> {
        let words = |&item: &ItemId| {
            let own = &self.structure.items[item];
            let each = concepts(own.name.rsplit('.').next().unwrap_or_default());
            Vec::from_iter(each)
                .into_iter()
                .flat_map(|it| std::iter::repeat_n(it, 1 + own.lines.min(200) / 50))
        };
        let known = concepts(&self.word_for(self.structure.items[*items.first()?].file));
        ranked(tally(items.iter().flat_map(words))).into_iter().map(|it| it.0).find(|it| !known.contains(it))
    }

    /// A path that is free, for a new module beside `near`.
    pub(super) fn new_path(&self, near: ModuleId, word: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let module = &self.structure.modules[near];
        let (stem, extension) = (self.word_for(module.files[0]), paths::extension(&module.path));
        let layout = module
            .language
            .map_or(ModuleLayout::Sibling('_'), |it| self.structure.facts.language(it).modules);
        let spell = |word: String| match layout {
            ModuleLayout::Folder => paths::join(&module.path, &word),
            ModuleLayout::Child => paths::join(nursery(&module.path), &format!("{word}.{extension}")),
            ModuleLayout::Sibling(joint) => {
                let name = if stem.to_lowercase().contains(&word) {
                    format!("{word}{joint}core")
                } else {
                    format!("{stem}{joint}{word}")
                };
                paths::join(paths::parent(&module.path), &format!("{name}.{extension}"))
            }
        };
        let each = (1..)
            .filter_map(|count| spell(if count == 1 { word.to_owned() } else { format!("{word}{count}") }));
        let is_free = |path: &String| {
            !is_taken(path) && !self.structure.facts.files.iter().any(|it| paths::is_within(&it.path, path))
        };
        each.take(100).find(is_free).unwrap_or_default()
    }
}
