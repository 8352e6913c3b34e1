//! Edits to `package.json`. JSON is an expression of JavaScript, whose parser keeps spans.

use arrears_ir::edit::{Cuts, Group, TextEdit};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, ObjectExpression, ObjectProperty};
use oxc_span::SourceType;

use crate::manifest::PATCHED;
use crate::spans::span;

fn with_document<T>(text: &str, read: impl FnOnce(&ObjectExpression) -> Option<T>) -> Option<T> {
    let allocator = Allocator::default();
    read(object(&oxc_parser::Parser::new(&allocator, text, SourceType::mjs()).parse_expression().ok()?)?)
}

fn object<'e, 'a>(value: &'e Expression<'a>) -> Option<&'e ObjectExpression<'a>> {
    if let Expression::ObjectExpression(object) = value { Some(object) } else { None }
}

fn fields<'e, 'a>(object: &'e ObjectExpression<'a>) -> impl Iterator<Item = &'e ObjectProperty<'a>> {
    object.properties.iter().filter_map(|it| it.as_property())
}

fn field<'e, 'a>(object: &'e ObjectExpression<'a>, name: &str) -> Option<&'e ObjectProperty<'a>> {
    fields(object).find(|it| it.key.is_specific_static_name(name))
}

/// The tables of dependencies, each with the field that holds it.
fn tables<'e, 'a>(
    document: &'e ObjectExpression<'a>,
) -> impl Iterator<Item = (&'e ObjectProperty<'a>, &'e ObjectExpression<'a>)> {
    let is_one = |key: &str| key.ends_with("ependencies") && key != PATCHED;
    let named = fields(document).filter(move |it| it.key.static_name().is_some_and(|key| is_one(&key)));
    named.filter_map(|it| Some((it, object(&it.value)?)))
}

pub fn without(text: &str, name: &str) -> Option<Cuts> {
    with_document(text, |document| {
        let mut cuts = Cuts::new("//");
        for (_, table) in tables(document) {
            cuts.groups
                .push(Group::list(fields(table).map(span)).or_else(TextEdit::replace(span(table), "{}")));
            fields(table).filter(|it| it.key.is_specific_static_name(name)).for_each(|it| cuts.cut(span(it)));
        }
        Some(cuts)
    })
}

pub fn without_patches(text: &str, keys: &[&str]) -> Option<Cuts> {
    with_document(text, |document| {
        let mut cuts = Cuts::new("//");
        cuts.groups.push(Group::list(fields(document).map(span)));
        let mut open = |holder: &ObjectProperty, table: &ObjectExpression| {
            cuts.groups.push(Group::list(fields(table).map(span)).holding_up(span(holder)));
        };
        let pnpm = field(document, "pnpm").and_then(|it| Some((it, object(&it.value)?)));
        pnpm.into_iter().for_each(|(holder, table)| open(holder, table));
        let mut going = Vec::new();
        for holder in pnpm.map(|it| it.1).into_iter().chain([document]).filter_map(|it| field(it, PATCHED)) {
            let table = object(&holder.value)?;
            open(holder, table);
            going.extend(keys.iter().filter_map(|key| field(table, key)).map(span));
        }
        going.into_iter().for_each(|it| cuts.cut(it));
        Some(cuts)
    })
}

/// It goes into the same table, in the order of the alphabet. A path would lead elsewhere from there.
pub fn copy(name: &str, from: &str, to: &str) -> Option<TextEdit> {
    let (heading, entry) = with_document(from, |document| {
        let (holder, entry) =
            tables(document).find_map(|(holder, table)| Some((holder, field(table, name)?)))?;
        Some((holder.key.static_name()?.into_owned(), from[span(entry)].to_owned()))
    })
    .filter(|(_, entry)| !["file:", "link:", "\"."].iter().any(|it| entry.contains(it)))?;
    let gap_before = |at: usize| &to[to[..at].trim_end().len()..at];
    with_document(to, |document| {
        let last = span(fields(document).last()?);
        let outer = gap_before(last.start);
        let inner = format!("{outer}{}", outer.rsplit_once('\n').map_or("", |it| it.1));
        let lone = format!("{{{inner}{entry}{outer}}}");
        let Some(table) = field(document, &heading) else {
            return Some(TextEdit::replace(last.end..last.end, format!(",{outer}\"{heading}\": {lone}")));
        };
        let table = object(&table.value)?;
        let next = fields(table).find(|it| it.key.static_name().is_some_and(|key| *key > *name));
        Some(match (next.map(span), fields(table).last().map(span)) {
            (Some(next), _) => {
                TextEdit::replace(next.start..next.start, format!("{entry},{}", gap_before(next.start)))
            }
            (None, Some(last)) => {
                TextEdit::replace(last.end..last.end, format!(",{}{entry}", gap_before(last.start)))
            }
            (None, None) => TextEdit::replace(span(table), lone),
        })
    })
}
