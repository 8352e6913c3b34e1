//! What to call files, modules and groups of items.

use std::collections::BTreeSet;

use arrears_model::wording::{list_some, words};
use arrears_model::{FileId, ModuleLayout, paths};

use super::structure::{ItemId, ModuleId};
use super::{Ground, ranked, tally};

/// File names that say nothing without their folder.
const ANONYMOUS: &[&str] = &["__init__", "index", "lib", "main", "mod"];
/// Words that name a role or an act, and no concept.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "abstract", "action", "add", "after", "all", "and", "api", "app", "apply", "base", "before", "build", "can", "check", "class", "client", "cmd", "command",
    "common", "component", "compute", "constant", "controller", "core", "create", "data", "default", "delete", "edit", "ensure",
    "error", "exception", "factory", "fetch", "find", "for", "from", "func", "function", "get", "handle", "handler", "has", "helper",
    "http", "impl", "index", "info", "init", "interface", "into", "item", "lib", "list", "load", "main", "make", "manager", "max", "maybe",
    "min", "mixin", "mod", "model", "module", "new", "not", "option", "param", "process", "prop", "provider", "raw", "read", "remove",
    "repository", "request", "resolve", "response", "result", "run", "service", "set", "shared", "should", "the", "try", "type", "update",
    "use", "util", "value", "view", "viewset", "with", "write",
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
    words(name).map(singular).filter(|it| it.len() > 2 && !GENERIC.contains(&it.as_str())).collect()
}

/// What a file of such declarations could be named for: a concept in a name, or two words of it in a row. Those of
/// `known` are left out, as is what follows a word such as `from`.
pub fn phrases(name: &str, known: &BTreeSet<String>) -> Vec<String> {
    let is_preposition = |word: &&str| {
        ["by", "for", "from", "in", "into", "to", "with"].contains(&word.to_lowercase().as_str())
    };
    let own = words(name.rsplit('.').next().unwrap_or_default())
        .enumerate()
        .take_while(|(at, it)| *at < 2 || !is_preposition(it));
    let words = Vec::from_iter(own.map(|it| concepts(it.1).pop_first().filter(|it| !known.contains(it))));
    let pairs =
        words.windows(2).filter_map(|pair| Some(format!("{} {}", pair[0].as_ref()?, pair[1].as_ref()?)));
    words
        .iter()
        .flatten()
        .cloned()
        .chain(pairs)
        .filter(|it| it.starts_with(|it: char| it.is_ascii_alphabetic()))
        .collect()
}

/// A Rust module and its child are one unit of privacy, and are meant to know each other.
pub fn is_family(one: &str, other: &str) -> bool {
    paths::extension(one) == "rs"
        && (paths::is_within(other, paths::children_of(one))
            || paths::is_within(one, paths::children_of(other)))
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

    /// A word that the names of most of some items have, besides those of their file.
    pub(super) fn theme(&self, items: &[ItemId]) -> Option<String> {
        let words = items
            .iter()
            .flat_map(|&it| concepts(self.structure.items[it].name.rsplit('.').next().unwrap_or_default()));
        let known = concepts(&self.word_for(self.structure.items[*items.first()?].file));
        ranked(tally(words))
            .into_iter()
            .find(|it| 2 * it.1 > items.len() && !known.contains(&it.0))
            .map(|it| it.0)
    }

    /// A path for a new file that takes code of another, in the style of its name. `None` if that is taken.
    pub(super) fn new_file(&self, file: FileId, phrase: &str) -> Option<String> {
        let (facts, path) = (self.structure.facts, self.structure.path(file));
        let (stem, layout) = (paths::stem(path), facts.language_of(file)?.modules);
        let capital = |word: &str| {
            word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest).unwrap_or_default()
        };
        let (folder, name) = match layout {
            ModuleLayout::Child => (paths::children_of(path), phrase.replace(' ', "_")),
            ModuleLayout::Sibling('-') if stem.contains(char::is_uppercase) => {
                (paths::parent(path), stem.to_owned() + &String::from_iter(phrase.split(' ').map(capital)))
            }
            _ => {
                let joint =
                    if layout == ModuleLayout::Sibling('-') && !stem.contains('_') { "-" } else { "_" };
                let start = if ANONYMOUS.contains(&stem) { String::new() } else { format!("{stem} ") };
                (paths::parent(path), (start + phrase).replace(' ', joint))
            }
        };
        let bare = paths::join(folder, &name)?;
        let is_taken = facts.files.iter().any(|it| {
            paths::is_within(&it.path, &bare)
                || paths::without_extension(&it.path).eq_ignore_ascii_case(&bare)
        });
        // A file beside a script would hide a library of its name.
        let hides = facts.dependencies.iter().any(|it| it.name == name);
        (!is_taken && !hides).then(|| format!("{bare}.{}", paths::extension(path)))
    }

    /// The same for a new module beside `near`.
    pub(super) fn new_module(&self, near: ModuleId, word: &str) -> Option<String> {
        let (facts, module) = (self.structure.facts, &self.structure.modules[near]);
        if facts.language(module.language?).modules != ModuleLayout::Folder {
            return self.new_file(module.files[0], word);
        }
        paths::join(&module.path, word)
            .filter(|path| !facts.files.iter().any(|it| paths::is_within(&it.path, path)))
    }
}
