//! Finds the names of denied files in what was measured.
//!
//! The globs alone cannot: `secrets*` fits a word of English, and `*.key` a field.

use std::collections::BTreeSet;

use arrears_model::{Facts, File, paths};

use crate::Denylist;

pub(crate) struct DeniedNames<'a> {
    /// The denied files and folders, by path and by name, with and without an extension.
    names: BTreeSet<&'a str>,
    /// Those of the names that are more than one word.
    phrases: Vec<&'a str>,
    /// What only denied files declare.
    declarations: BTreeSet<String>,
    denylist: &'a Denylist,
}

fn is_in_a_path(character: char) -> bool {
    character.is_alphanumeric() || "/._-".contains(character)
}

impl<'a> DeniedNames<'a> {
    pub fn new(denied: &[&'a str], allowed: &BTreeSet<&'a str>, denylist: &'a Denylist) -> Self {
        let forms = |path: &'a str| {
            paths::ancestors(path).chain([paths::without_extension(path)]).filter(|it| !it.is_empty())
        };
        let mut names = BTreeSet::from_iter(
            (denied.iter().copied().flat_map(forms))
                .filter(|it| denylist.denies(it))
                .flat_map(|it| [it, paths::file_name(it)]),
        );
        // `index.js` gives nothing away where an allowed file has that name too.
        allowed.iter().copied().flat_map(forms).for_each(|it| _ = names.remove(paths::file_name(it)));
        let phrases = names.iter().copied().filter(|it| !it.chars().all(is_in_a_path)).collect();
        Self { names, phrases, declarations: BTreeSet::new(), denylist }
    }

    pub fn add_declarations(&mut self, facts: &Facts) {
        let declared = |file: &File| {
            Vec::from_iter(
                file.symbol_ids()
                    .flat_map(|it| [facts.qualified_name(it), facts.symbol(it).name.to_string()]),
            )
        };
        let (denied, allowed): (Vec<_>, Vec<_>) =
            facts.files.iter().partition(|it| self.denylist.denies(&it.path));
        self.declarations = denied.into_iter().flat_map(declared).collect();
        if !self.declarations.is_empty() {
            allowed.into_iter().flat_map(declared).for_each(|it| _ = self.declarations.remove(&it));
        }
    }

    /// Whether a text is such a file, or a line or a declaration in it.
    pub fn is_place(&self, text: &str) -> bool {
        let path = text.split(':').next().unwrap_or(text);
        // The history has files that are gone.
        self.names.contains(path) || path.contains('/') && !path.contains(' ') && self.denylist.denies(path)
    }

    pub fn are_in(&self, text: &str) -> bool {
        let words = text.split(|it| !is_in_a_path(it)).map(|it| it.trim_end_matches('.'));
        // A name that could be a word of the sentence counts only as code.
        let code = text.split('`').skip(1).step_by(2);
        words
            .filter(|it| it.contains(['/', '.']))
            .chain(code)
            .chain([text])
            .any(|it| self.is_place(it) || self.declarations.contains(it))
            || self.phrases.iter().any(|it| text.contains(it))
    }
}
