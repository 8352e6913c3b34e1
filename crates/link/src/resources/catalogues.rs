//! The files of translations, grouped by what they translate.

use std::collections::BTreeMap;

use arrears_ir::resources::{self, Item};
use arrears_model::{FileId, paths};
use rayon::prelude::*;

use super::corpus::Corpus;
use super::keys::{contexts, generated_names, singulars, splits};
use super::scan::{Lexicon, is_term};
use crate::Linker;
use crate::patterns::fits;

/// With one of these in the repository, a translation service owns every locale but the source.
const SERVICES: &[&str] = &[
    ".lokalise.yml",
    ".phrase.yml",
    ".phraseapp.yml",
    ".tx/config",
    ".weblate",
    "crowdin.yaml",
    "crowdin.yml",
    "localazy.json",
    "transifex.yml",
];

pub struct Catalogue {
    pub source: FileId,
    pub others: Vec<FileId>,
    pub text: String,
    pub items: Vec<Item>,
    /// The name of its file, which code may put before a key.
    pub namespace: String,
}

pub fn list(linker: &Linker) -> Vec<Catalogue> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    // The catalogue of a manual is for its pages, which spell no key.
    let is_of_docs =
        |path: &str| path.split('/').any(|it| matches!(it, "doc" | "docs" | "documentation" | "website"));
    for (file, path) in linker.own_files().filter(|it| !is_of_docs(it.1)) {
        resources::locale_of(path)
            .into_iter()
            .for_each(|it| groups.entry(it.catalogue).or_default().push((it.code, file)));
    }
    let read = |(name, mut locales): (String, Vec<(String, FileId)>)| {
        let rank =
            |code: &str| ["", "en", "en-US", "en_US", "en-us", "en-GB"].iter().position(|it| *it == code);
        locales.sort_by_key(|it| rank(&it.0).unwrap_or(usize::MAX));
        let (source, path) = (locales[0].1, linker.path(locales[0].1));
        let tree = linker.project.tree;
        let service =
            paths::ancestors(path).find_map(|folder| SERVICES.iter().find_map(|it| tree.file_in(folder, it)));
        let has_service = service.is_some();
        let settings = service.and_then(|it| (linker.repository.read)(linker.path(it))).unwrap_or_default();
        let is_the_source = rank(&locales[0].0).is_some() && may_be_a_source(&settings, path);
        let text = (linker.repository.read)(path).filter(|_| !has_service || is_the_source)?;
        let others = locales[1..].iter().map(|it| it.1).filter(|_| !has_service).collect();
        let namespace = paths::file_name(&name).split('.').next().unwrap_or_default().to_owned();
        Some(Catalogue { source, others, items: resources::items(path, &text).all, text, namespace })
    };
    Vec::from_iter(groups).into_par_iter().filter_map(read).filter(|it| !it.items.is_empty()).collect()
}

/// False if the settings of a translation service name their sources, and a file is not among them.
fn may_be_a_source(settings: &str, path: &str) -> bool {
    let values = settings.lines().filter_map(|it| it.split_once([':', '=']));
    let sources =
        values.filter(|it| matches!(it.0.trim_matches([' ', '-', '"', '\'', '{']), "source" | "source_file"));
    let mut sources =
        sources.map(|it| it.1.trim_matches([' ', '"', '\'', ',', '/']).replace("**/", "*")).peekable();
    sources.peek().is_none() || sources.any(|it| fits(&format!("*{it}"), path))
}

impl Catalogue {
    /// Whether it is XLIFF whose units have the keys that code asks for, and no names that a tool made up.
    pub fn is_keyed(&self, corpus: &Corpus) -> bool {
        !corpus.linker.path(self.source).contains(".po") && self.text.contains("resname=")
    }

    pub fn name_terms(&self, lexicon: &mut Lexicon) {
        for key in self.items.iter().map(|it| it.name.as_str()).filter(|it| is_term(it)) {
            for key in singulars(key) {
                lexicon.add(key);
                for (group, rest) in splits(key) {
                    lexicon.add(group);
                    lexicon.add_quoted(rest);
                    splits(rest).for_each(|(inner, _)| lexicon.add_quoted(inner));
                }
            }
            contexts(key).for_each(|it| lexicon.add_quoted(it));
            generated_names(key).for_each(|it| lexicon.add(&it));
        }
    }
}
