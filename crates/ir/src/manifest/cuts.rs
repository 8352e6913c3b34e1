//! Taking a dependency out of the formats that several ecosystems use.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::edit::{Cuts, Group, Span, TextEdit};

/// Where a TOML manifest declares dependencies, and which of them is to go.
pub struct TomlLayout<'a> {
    /// Whether the table at a path has a key for each dependency.
    pub is_table: fn(&[&str]) -> bool,
    pub is_key: &'a dyn Fn(&str) -> bool,
    /// Whether the list at a path has a string for each.
    pub is_list: fn(&[&str]) -> bool,
    pub is_item: &'a dyn Fn(&str) -> bool,
}

pub fn in_toml(text: &str, layout: &TomlLayout) -> Option<Cuts> {
    let (document, mut cuts) = (DeTable::parse(text).ok()?, Cuts::new("#"));
    let mut pending = vec![(Vec::new(), document.get_ref(), false)];
    while let Some((path, table, is_inline)) = pending.pop() {
        let holds_dependencies = (layout.is_table)(&path);
        if is_inline {
            let mut entries =
                Vec::from_iter(table.iter().map(|(key, value)| key.span().start..value.span().end));
            entries.sort_by_key(|it| it.start);
            cuts.groups.push(Group::list(entries));
        }
        for (key, value) in table {
            let inner = [&path[..], &[key.get_ref().as_ref()]].concat();
            match value.get_ref() {
                _ if holds_dependencies && (layout.is_key)(key.get_ref()) && is_inline => {
                    cuts.cut(key.span().start..value.span().end)
                }
                _ if holds_dependencies && (layout.is_key)(key.get_ref()) => {
                    toml_entry(text, key.span(), value, &mut cuts)
                }
                DeValue::Table(table) => pending.push((inner, table, text[value.span()].starts_with('{'))),
                DeValue::Array(list) if (layout.is_list)(&inner) => {
                    let is_wanted =
                        |it: &&Spanned<DeValue>| it.get_ref().as_str().is_some_and(layout.is_item);
                    let entries = Group::list(list.iter().map(Spanned::span));
                    cuts.groups.push(entries.or_else(TextEdit::replace(value.span(), "[]")));
                    list.iter().filter(is_wanted).for_each(|it| cuts.cut(it.span()));
                }
                _ => {}
            }
        }
    }
    Some(cuts)
}

/// `name = …`, each `name.key = …`, or a `[table.name]` with all that is under it.
fn toml_entry(text: &str, key: Span, value: &Spanned<DeValue>, cuts: &mut Cuts) {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
    let start = line_start(key.start);
    match value.get_ref() {
        DeValue::Table(table) if text[start..].trim_start().starts_with('[') => {
            cuts.cut(start..table.values().map(|it| it.span().end).fold(value.span().end, usize::max));
        }
        DeValue::Table(table) if !text[value.span()].starts_with('{') => {
            table.iter().for_each(|(key, value)| toml_entry(text, key.span(), value, cuts));
        }
        _ => cuts.cut(start..value.span().end),
    }
}

/// For formats with one dependency to a line, which a backslash or an open brace continues.
pub fn in_lines(text: &str, lines: &[u32], name: &str, comment: &'static str) -> Cuts {
    let mut cuts = Cuts::new(comment);
    let spans = line_spans(text);
    for first in lines.iter().map(|&it| it as usize - 1) {
        let mut depth = 0;
        let is_last = |span: &&Span| {
            let line = &text[(*span).clone()];
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
            depth <= 0 && !line.ends_with('\\') && !text[span.end..].trim_start().starts_with('{')
        };
        let (line, last) = (&spans[first], spans[first..].iter().find(is_last).unwrap_or(&spans[first]));
        // The first can share its line with the key.
        let key = text[line.clone()].find(name).filter(|&at| text[line.start..line.start + at].contains('='));
        cuts.cut(line.start + key.unwrap_or(0)..last.end);
    }
    cuts
}

/// Each line, without the space at its end.
pub fn line_spans(text: &str) -> Vec<Span> {
    Vec::from_iter(text.split_inclusive('\n').scan(0, |end, line| {
        let start = std::mem::replace(end, *end + line.len());
        Some(start..start + line.trim_end().len())
    }))
}
