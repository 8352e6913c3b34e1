//! The messages of a catalogue, in each of the usual formats.

use arrears_model::paths;
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::{Item, Items};
use crate::edit::{Group, Span};
use crate::manifest::cuts::line_spans;
use crate::yaml;

/// The extensions of the files in which the phrase of a gettext entry stands as it was extracted.
const SEARCHED: &[&str] = &[
    "astro", "cs", "cshtml", "erb", "go", "haml", "hbs", "htm", "html", "j2", "java", "jinja", "jinja2",
    "js", "jsx", "kt", "mjs", "php", "phtml", "py", "rb", "rs", "slim", "svelte", "tmpl", "ts", "tsx",
    "twig", "vue",
];

/// A map with only such keys is one message, and no group of them.
const FORMS: &[&str] = &["few", "many", "one", "other", "two", "zero"];
const DETAILS: &[&str] =
    &["context", "defaultMessage", "description", "hash", "message", "placeholders", "string"];

fn is_one_message<'a>(mut keys: impl Iterator<Item = &'a str> + Clone) -> bool {
    let says = ["defaultMessage", "message", "other", "string"];
    keys.clone().any(|it| says.contains(&it)) && keys.all(|it| FORMS.contains(&it) || DETAILS.contains(&it))
}

fn joined(prefix: &str, key: &str) -> String {
    if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") }
}

pub fn json(text: &str) -> Option<Items> {
    fn visit(object: &Object, prefix: &str, holder: Option<Span>, items: &mut Items) {
        let span = |it: &dyn Ranged| it.start()..it.end();
        let group = Group::list(object.properties.iter().map(|it| span(it)));
        items.groups.push(holder.into_iter().fold(group, Group::holding_up));
        // Such a key describes the file, or the message beside it.
        for property in object.properties.iter().filter(|it| !it.name.as_str().starts_with(['@', '$', '_'])) {
            let name = joined(prefix, property.name.as_str());
            match &property.value {
                Value::Object(inner)
                    if !is_one_message(inner.properties.iter().map(|it| it.name.as_str())) =>
                {
                    visit(inner, &name, Some(span(property)), items)
                }
                value => items.all.push(Item::new(name, span(property), span(value))),
            }
        }
        let described =
            object.properties.iter().filter_map(|it| Some((it.name.as_str().strip_prefix('@')?, span(it))));
        for (name, place) in described.filter(|it| !it.0.starts_with('@')) {
            items.all.push(Item::new(joined(prefix, name), place.clone(), place.end..place.end));
        }
    }
    let parse = || {
        let (document, mut items) = (
            jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?,
            Items::default(),
        );
        visit(document.value.as_ref()?.as_object()?, "", None, &mut items);
        Some(items)
    };
    // That parser has a limit to its depth, and this one has none.
    crate::json::parse(text).ok().and_then(|_| parse())
}

pub fn yaml(text: &str) -> Option<Items> {
    struct Reader<'a> {
        text: &'a str,
        lines: Vec<Span>,
        items: Items,
    }
    impl Reader<'_> {
        /// A key that opens its line, with the lines that are indented under it.
        fn block(&self, key: &yaml::Node) -> Option<Span> {
            let indent =
                |line: &Span| self.text[line.clone()].len() - self.text[line.clone()].trim_start().len();
            let own = self.lines.get(key.line - 1).filter(|it| indent(it) == key.column)?;
            let below =
                self.lines[key.line..].iter().filter(|it| !self.text[(*it).clone()].trim().is_empty());
            let is_inside = |it: &&Span| {
                indent(it) > key.column
                    || indent(it) == key.column && self.text[(*it).clone()].trim_start().starts_with("- ")
            };
            Some(own.start + key.column..below.take_while(is_inside).last().unwrap_or(own).end)
        }

        fn visit(&mut self, map: &yaml::Node, prefix: &str, holder: Option<Span>) {
            let group = Group::block(map.entries().iter().map(|it| self.block(&it.0).unwrap_or(0..0)));
            self.items.groups.push(holder.into_iter().fold(group, Group::holding_up));
            for (key, value) in map.entries() {
                let (Some(name), Some(span)) = (key.text(), self.block(key)) else { continue };
                let (name, first) =
                    (joined(prefix, name), self.text[span.clone()].lines().next().unwrap_or_default());
                let keys = value.entries().iter().filter_map(|it| it.0.text());
                if [": &", ": *", ": {"].iter().any(|it| first.contains(it)) {
                    // An anchor lends its messages to other keys, and a flow map has no lines to cut.
                } else if value.entries().is_empty() || is_one_message(keys) {
                    self.items.all.push(Item::new(
                        name,
                        span.clone(),
                        span.start + key.text().map_or(0, str::len).min(first.len())..span.end,
                    ));
                } else {
                    self.visit(value, &name, Some(span));
                }
            }
        }
    }
    let documents = yaml::parse(text, 1).ok()?;
    let mut reader = Reader { text, lines: line_spans(text), items: Items::default() };
    // Rails puts everything under the locale.
    let is_locale = |key: &yaml::Node| {
        super::locale_of(&format!("locales/{}.yml", key.text().unwrap_or_default())).is_some()
    };
    match documents.first()?.entries() {
        [(key, inner)] if is_locale(key) && !inner.entries().is_empty() => reader.visit(inner, "", None),
        _ => reader.visit(&documents[0], "", None),
    }
    reader.items.all.retain(|it| text.is_char_boundary(it.body.start));
    Some(reader.items)
}

pub fn properties(text: &str) -> Items {
    let lines = line_spans(text);
    let item = |entry: &[Span]| {
        let (span, first) = (entry[0].start..entry[entry.len() - 1].end, &text[entry[0].clone()]);
        let end = first.find(['=', ':']).filter(|_| !first.trim_start().starts_with(['#', '!']))?;
        Some(Item::new(first[..end].trim(), span.clone(), span.start + end..span.end))
            .filter(|it| !it.name.contains('\\'))
    };
    let entries = lines.chunk_by(|line, _| text[line.clone()].trim_end().ends_with('\\'));
    Items { all: entries.filter_map(item).collect(), ..Items::default() }
}

/// An entry that names no place in the project's source is there for a library.
pub fn gettext(text: &str) -> Items {
    let lines = line_spans(text);
    let is_blank = |line: &Span| text[line.clone()].trim().is_empty();
    let item = |entry: &[Span]| {
        let own = || entry.iter().map(|it| text[it.clone()].trim());
        let mut id = own().skip_while(|it| !it.starts_with("msgid "));
        let first = id.next()?.trim_start_matches("msgid ");
        let pieces = [first].into_iter().chain(id.take_while(|it| it.starts_with('"')));
        let name = String::from_iter(pieces.filter_map(|it| it.strip_prefix('"')?.strip_suffix('"')));
        let mut places = own().filter(|it| it.starts_with("#:")).peekable();
        let span = entry[0].start..entry[entry.len() - 1].end;
        (!name.is_empty() && places.peek().is_some() && places.all(|it| !is_installed(it) && is_searched(it)))
            .then(|| Item {
                phrase: Some(
                    ["\\n", "\\r", "\\t"].iter().fold(name.clone(), |text, it| text.replace(it, " ")),
                ),
                ..Item::new(name, span.clone(), span.end..span.end)
            })
    };
    let entries = lines.chunk_by(|line, next| !is_blank(line) && !is_blank(next));
    Items { all: entries.filter_map(item).collect(), ..Items::default() }
}

fn is_installed(place: &str) -> bool {
    ["node_modules/", "site-packages/", "vendor/"].iter().any(|it| place.contains(it))
}

/// Whether a line of places names only code and templates, and no prose, data or row of a database.
fn is_searched(places: &str) -> bool {
    let is_one = |place: &str| place.split(':').any(|it| SEARCHED.contains(&paths::extension(it)));
    places.trim_start_matches("#:").split_whitespace().all(is_one)
}

pub fn xliff(text: &str) -> Option<Items> {
    let document = crate::xml::parse(text).ok()?;
    let item = |unit: roxmltree::Node| {
        let source = unit.descendants().find(|it| it.has_tag_name("source"))?;
        let words = Vec::from_iter(source.children().filter(|it| it.is_text()).filter_map(|it| it.text()));
        let (name, span) =
            (unit.attribute("resname").or(unit.attribute("name")).or(unit.attribute("id"))?, unit.range());
        (!is_installed(&text[span.clone()])).then(|| Item {
            // A sentence in the name is the key, whatever has become of the source since.
            phrase: Some(if name.contains(' ') { name.to_owned() } else { words.join(" ") }),
            ..Item::new(name, span.clone(), span.end..span.end)
        })
    };
    let units = document.descendants().filter(|it| it.has_tag_name("trans-unit") || it.has_tag_name("unit"));
    Some(Items { all: units.filter_map(item).collect(), ..Items::default() })
}
