//! One file as a move reads it, and the texts that can be made of it.

use std::collections::{BTreeMap, BTreeSet};

use arrears_ir::edit::{EditSyntax, Span, TextEdit};
use arrears_ir::top_level::{ImportStyle, ImportedName, Linkage, Statement, TopLevel};

use crate::text_edit;

/// An error is a clause that says what stops the move.
pub type Result<T> = std::result::Result<T, String>;

/// Where each statement of a file goes, by its position. Those that stay are not in it.
pub type Homes<'m> = BTreeMap<usize, &'m str>;

/// A comment at the head of a file that has one of these holds for its parts too.
#[rustfmt::skip]
const NOTICES: &[&str] = &[
    "copyright", "license", "spdx", "coding:", "go:build", "+build", "@ts-", "@flow", "@jsx", "biome-ignore", "eslint", "flake8:", "mypy:", "pylint:", "pyright:", "ruff:",
];

pub struct Sheet {
    pub path: String,
    pub text: String,
    pub top: TopLevel,
    pub syntax: EditSyntax,
}

impl Sheet {
    pub fn style(&self) -> Result<&dyn ImportStyle> {
        match &self.top.linkage {
            Linkage::Imports(style) => Ok(&**style),
            _ => Err(format!("{} has no imports to rewrite", self.path)),
        }
    }

    /// The statements that go to a file, or with `None` those that stay.
    pub fn going_to<'s>(
        &'s self,
        homes: &'s Homes,
        home: Option<&'s str>,
    ) -> impl Iterator<Item = &'s Statement> + Clone {
        self.top
            .statements
            .iter()
            .enumerate()
            .filter(move |(at, _)| homes.get(at).copied() == home)
            .map(|it| it.1)
    }

    /// The positions of the statements that declare a name.
    pub fn declaring<'s>(&'s self, name: &'s str) -> impl Iterator<Item = usize> + Clone {
        (0..self.top.statements.len())
            .filter(move |&at| self.top.statements[at].declares.iter().any(|it| it == name))
    }

    pub fn using<'s>(&'s self, name: &'s str) -> impl Iterator<Item = usize> + Clone {
        (0..self.top.statements.len()).filter(move |&at| self.top.statements[at].uses.contains(name))
    }

    /// The imports that stand alone, outside every statement.
    pub fn header(&self) -> impl Iterator<Item = &ImportedName> + Clone {
        self.top.imports.iter().filter(|it| !it.is_nested)
    }

    /// All that it declares or imports.
    pub fn names(&self) -> BTreeSet<&str> {
        let declared = self.top.statements.iter().flat_map(|it| &it.declares);
        declared
            .chain(self.header().map(|it| &it.name))
            .map(String::as_str)
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// The text with some edits. A statement that is cut takes the edits inside it along.
    pub fn with(&self, edits: Vec<TextEdit>) -> String {
        let cuts = Vec::from_iter(edits.iter().filter(|it| it.with.is_empty()).map(|it| it.span.clone()));
        let is_cut =
            |it: &TextEdit| !it.with.is_empty() && cuts.iter().any(|cut| cut.contains(&it.span.start));
        // An insertion replaces the character after it, so that the cut before it cannot swallow it.
        let anchored = edits.iter().filter(|it| !is_cut(it)).map(|it| {
            match self.text[it.span.start..].chars().next().filter(|_| it.span.is_empty()) {
                Some(next) => TextEdit::replace(
                    it.span.start..it.span.start + next.len_utf8(),
                    format!("{}{next}", self.breaks(&it.with)),
                ),
                None => TextEdit::replace(it.span.clone(), self.breaks(&it.with)),
            }
        });
        let edited =
            text_edit::carry_out(&self.text, &self.syntax.groups, anchored.collect(), self.syntax.comment);
        if edited.trim().is_empty() { String::new() } else { edited }
    }

    /// Some text with the line breaks of this file.
    pub fn breaks(&self, text: &str) -> String {
        let plain = text.replace("\r\n", "\n");
        if self.text.contains("\r\n") { plain.replace('\n', "\r\n") } else { plain }
    }

    /// What leaves only the statements that `stays`, and the notices at the head of the file.
    pub fn cuts_for_a_part(&self, stays: impl Fn(usize) -> bool) -> Vec<TextEdit> {
        let statements =
            self.top.statements.iter().enumerate().filter(|it| !stays(it.0)).map(|it| it.1.span.clone());
        let is_notice =
            |span: &Span| NOTICES.iter().any(|it| self.text[span.clone()].to_lowercase().contains(it));
        let end = self.top.statements.first().map_or(usize::MAX, |it| it.span.start).min(self.top.code_start);
        statements
            .chain(paragraphs(&self.text[..end]).into_iter().filter(|it| !is_notice(it)))
            .map(TextEdit::cut)
            .collect()
    }

    /// Where the line around a place ends, before its line break.
    pub fn line_end(&self, at: usize) -> usize {
        at + self.text[at..].find(['\r', '\n']).unwrap_or(self.text.len() - at)
    }
}

/// Of comments. A blank line inside a block comment parts nothing.
fn paragraphs(text: &str) -> Vec<Span> {
    let (mut all, mut at, mut is_open) = (Vec::<Span>::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let end = at + line.trim_end().len();
        match all.last_mut() {
            _ if line.trim().is_empty() => {
                is_open &=
                    all.last().is_some_and(|it| text[it.clone()].rfind("/*") > text[it.clone()].rfind("*/"))
            }
            Some(last) if is_open => last.end = end,
            _ => (is_open, ()) = (true, all.push(at..end)),
        }
        at += line.len();
    }
    all
}

pub fn destinations<'m>(homes: &Homes<'m>) -> BTreeSet<&'m str> {
    homes.values().copied().collect()
}
