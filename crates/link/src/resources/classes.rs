//! The classes of stylesheets.

use std::collections::BTreeMap;

use arrears_ir::resources::{self, Items};
use arrears_ir::text::is_identifier_char;
use arrears_ir::{Lines, spelling};
use arrears_model::{EdgeKind, FileId, ResourceKind, paths};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::corpus::{Corpus, Draft, Text, Use, extent};
use super::scan::{Lexicon, Sighting};
use crate::Linker;
use crate::patterns::{PatternIndex, fits};

/// Packages that write no class of their own into a page.
const WRITING_NO_CLASSES: &[&str] = &[
    "clsx",
    "classnames",
    "express",
    "fastapi",
    "flask",
    "gunicorn",
    "jinja2",
    "next",
    "preact",
    "react",
    "react-dom",
    "sass",
    "svelte",
    "typescript",
    "uvicorn",
    "vite",
    "vue",
];
/// How classes start and end that frameworks and browsers' helpers set on an element as it changes.
const SET_AT_RUN_TIME: &[&str] = &[
    "active", "cdk", "collaps", "disabled", "enter", "exit", "fade", "focus", "leave", "mat", "modal",
    "move", "ng", "open", "router", "selected", "show", "tooltip",
];

pub struct Sheet {
    file: FileId,
    path: String,
    text: String,
    items: Items,
}

pub fn is_module(path: &str) -> bool {
    is_stylesheet(path) && paths::without_extension(path).ends_with(".module")
}

fn is_stylesheet(path: &str) -> bool {
    matches!(paths::extension(path), "css" | "less" | "scss")
}

pub fn sheets(linker: &Linker) -> Vec<Sheet> {
    let read = |&(file, path): &(FileId, &str)| {
        let text = (linker.repository.read)(path)?;
        // A licence at the top marks a copy of someone else's.
        let is_own = !text.starts_with("/*!") && !path.split('/').any(|it| matches!(it, "doc" | "docs"));
        // The controls of JavaFX and GTK have classes of their own.
        let is_for_pages = !["-fx-", "-gtk-", "@define-color"].iter().any(|it| text.contains(it));
        (is_own && is_for_pages).then(|| Sheet {
            file,
            path: path.to_owned(),
            items: resources::items(path, &text),
            text,
        })
    };
    Vec::from_iter(linker.own_files().filter(|it| is_stylesheet(it.1))).par_iter().filter_map(read).collect()
}

impl Sheet {
    pub fn name_terms(&self, lexicon: &mut Lexicon) {
        lexicon.add(paths::file_name(&self.path));
        for item in &self.items.all {
            lexicon.add(&item.name);
            lexicon.add(&spelling::camel_case(&item.name));
        }
    }
}

pub fn link(corpus: &Corpus, sheets: &[Sheet]) -> Vec<Draft> {
    let mut dependencies = corpus.linker.project.dependencies.iter();
    let has_libraries = dependencies
        .any(|it| !WRITING_NO_CLASSES.contains(&it.key.as_str()) && !it.key.starts_with("@types/"))
        || corpus.texts().any(|it| {
            it.is_code
                && ["src=\"http", "src=\"//", "from \"http"].iter().any(|sign| it.content.contains(sign))
        });
    let is_for_classes =
        |it: &str| !it.contains(['/', '.']) && it.bytes().filter(u8::is_ascii_alphabetic).count() >= 2;
    let patterns = Vec::from_iter(
        corpus.patterns().filter(|it| it.0.is_code && !it.1.is_glob && is_for_classes(&it.1.text)),
    );
    let index = PatternIndex::new(patterns.iter().map(|it| it.1.text.as_str()));
    let link_sheet = |sheet: &Sheet| {
        let (lines, mut drafts) = (Lines::new(&sheet.text), BTreeMap::<&str, Draft>::new());
        let pinned = FxHashSet::from_iter(&sheet.items.pinned);
        for item in sheet.items.all.iter().filter(|it| !pinned.contains(&it.name)) {
            let draft = drafts
                .entry(&item.name)
                .or_insert_with(|| Draft::new(&item.name, ResourceKind::StyleClass, Vec::new()));
            draft.places.push((sheet.file, extent(&lines, &item.span)));
        }
        let importers = Vec::from_iter(
            corpus
                .sightings(paths::file_name(&sheet.path))
                .filter(|it| !it.0.is_prose && it.0.file != sheet.file),
        );
        let (is_module, is_scoped) = (is_module(&sheet.path), sheet.path.contains(".component."));
        let escapes = Vec::from_iter(
            importers.iter().filter(|_| is_module).filter_map(|&(text, it)| Some((text, escape(text, it)?))),
        );
        let is_reader = |text: &Text| {
            !is_module || !escapes.is_empty() || importers.iter().any(|it| it.0.file == text.file)
        };
        let composing = Vec::from_iter(sheet.text.match_indices("composes").map(|it| it.0));
        for (name, draft) in &mut drafts {
            let names = [name.to_string(), spelling::camel_case(name)];
            let spelled = names[..if is_module { 2 } else { 1 }].iter().flat_map(|it| corpus.sightings(it));
            let counts = |(text, it): &(&Text, &Sighting)| {
                is_reader(text)
                    && (!is_stylesheet(corpus.path(text))
                        || it.line(&text.content).contains("composes") && text.file != sheet.file
                        || it.line(&text.content).contains("@extend")
                        || it.line(&text.content).contains("@apply"))
            };
            draft.add(corpus.uses(spelled.filter(counts), EdgeKind::Use));
            let fitting = index
                .candidates(names.iter().map(String::as_str))
                .into_iter()
                .map(|it| patterns[it])
                .filter(|(text, it)| is_reader(text) && names.iter().any(|name| fits(&it.text, name)));
            fitting.for_each(|(text, it)| draft.add_fitting(corpus, text, it, EdgeKind::Maybe));
            draft.add(
                escapes
                    .iter()
                    .map(|&(text, at)| corpus.use_at(text, at, EdgeKind::ComputedMember).noting("*")),
            );
            draft.add(composers(sheet, &composing, name));
            // A library's class is often named after the directive or the component that writes it.
            draft.phrase = (!is_module && has_libraries).then(|| name.to_string());
            let is_set_at_run_time =
                name.split('-').any(|word| SET_AT_RUN_TIME.iter().any(|it| word.starts_with(it)));
            if !is_module && (is_set_at_run_time || has_libraries && !is_scoped) {
                draft.add([Use::from_outside(EdgeKind::Requested, "A library")]);
            }
            draft.add(
                corpus
                    .publisher(&sheet.path)
                    .filter(|_| !is_module)
                    .map(|it| Use::from_outside(EdgeKind::Importable, it)),
            );
        }
        // A module that nothing imports goes as a whole. Where few classes are asked for, it styles what others write.
        let used = drafts.values().filter(|it| it.uses.iter().any(|it| it.kind.is_use())).count();
        let is_judged = if is_module {
            !importers.is_empty()
        } else {
            is_scoped || !has_libraries || used * 2 >= drafts.len()
        };
        Vec::from_iter(drafts.into_values().filter(|_| is_judged))
    };
    sheets.par_iter().flat_map_iter(link_sheet).collect()
}

/// The classes of a module that take in another of it.
fn composers(sheet: &Sheet, composing: &[usize], name: &str) -> Vec<Use> {
    let composing = composing.iter().filter(|&&at| {
        sheet.text[at..]
            .split([';', '}'])
            .next()
            .is_some_and(|it| it.split([' ', ':', ',', '\n']).any(|it| it == name))
    });
    let users = composing.flat_map(|&at| {
        let holders = Vec::from_iter(
            sheet.items.all.iter().filter(|it| it.body.contains(&at)).map(|it| it.name.as_str()),
        );
        if holders.is_empty() { vec![""] } else { holders }
    });
    users.map(|it| Use::by_item(sheet.file, it, 0)).collect()
}

/// Where a file does more with a module that it imports than read classes by their names.
fn escape(text: &Text, import: &Sighting) -> Option<usize> {
    let line = import.line(&text.content).trim();
    let words = Vec::from_iter(line.split([' ', ',']).filter(|it| !["*", "as", ""].contains(it)));
    let binding = match words[..] {
        ["import" | "const" | "var" | "let", name, "from" | "=", ..]
            if arrears_ir::text::is_identifier(name) =>
        {
            name
        }
        ["import", "{", ..] | ["}", "from", ..] | ["composes:", ..] | ["@value", ..] => return None,
        _ => return Some(import.term.start),
    };
    let own = line.as_ptr() as usize - text.content.as_ptr() as usize;
    text.content.match_indices(binding).map(|it| it.0).find(|&at| {
        let (before, after) = (
            &text.content[..at],
            text.content[at + binding.len()..].trim_start_matches('?').trim_start_matches('.'),
        );
        let is_member = text.content[at + binding.len()..].trim_start_matches('?').starts_with('.')
            && !after.starts_with('[');
        let is_spelled = after
            .strip_prefix('[')
            .and_then(|it| it.strip_prefix(['"', '\'', '`']))
            .is_some_and(|it| it.starts_with(char::is_alphabetic));
        let is_another_word = before
            .ends_with(|it| is_identifier_char(it) || matches!(it, '/' | '-' | '"' | '\''))
            || before.ends_with('.') && !before.ends_with("...")
            || text.content[at + binding.len()..]
                .starts_with(|it| is_identifier_char(it) || matches!(it, '=' | '/' | '-'));
        !(own..own + line.len()).contains(&at) && !is_member && !is_spelled && !is_another_word
    })
}
