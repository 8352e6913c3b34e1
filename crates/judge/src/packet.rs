//! The evidence that goes with a question.
//!
//! Each line of it is JSON, or code behind its number, so nothing in a repository can pass for a heading.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use arrears_model::paths;
use serde::Serialize;
use serde_json::Value;

use crate::source::Source;

const MOST_LINES: usize = 2000;
const WIDEST_CODE: usize = 300;
const WIDEST_DATA: usize = 6000;
/// Of a list inside a line.
const MOST_INSIDE: usize = 30;
const MOST_LISTED: usize = 300;
const WITHHELD: &str = "[withheld: it names a file that you may not see]";

/// What is added first is the last to be cut.
#[derive(Clone)]
pub struct Packet<'a> {
    source: &'a Source<'a>,
    lines: Vec<String>,
    shown: BTreeSet<(String, u32)>,
}

fn clipped(line: &str, widest: usize) -> String {
    line.char_indices().nth(widest).map_or_else(|| line.to_owned(), |(at, _)| format!("{}…", &line[..at]))
}

fn shortened(mut data: Value) -> Value {
    if let Some(items) = data.as_array_mut().filter(|it| it.len() > MOST_INSIDE) {
        let more = items.split_off(MOST_INSIDE).len();
        items.push(format!("and {more} more").into());
    }
    data
}

impl<'a> Packet<'a> {
    pub(crate) fn new(source: &'a Source<'a>) -> Self {
        Self { source, lines: Vec::new(), shown: BTreeSet::new() }
    }

    fn section(&mut self, title: &str, lines: impl IntoIterator<Item = String>) {
        let room = MOST_LINES.saturating_sub(self.lines.len() + 1);
        let lines = Vec::from_iter(lines.into_iter().take(room));
        if !lines.is_empty() {
            self.lines.push(format!("## {}", title.replace(char::is_control, " ")));
            self.lines.extend(lines);
        }
    }

    /// A line for each item of a list, or each field of an object. What is about a denied file is left out,
    /// and so is each text that names one.
    pub fn data(mut self, title: &str, data: &impl Serialize) -> Self {
        let lines = match self.filtered(serde_json::json!(data)) {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(items)) => items.iter().map(Value::to_string).collect(),
            Some(Value::Object(fields)) => {
                fields.iter().map(|(key, it)| format!("{}: {it}", Value::from(key.as_str()))).collect()
            }
            Some(other) => vec![other.to_string()],
        };
        self.section(title, lines.iter().map(|it| clipped(it, WIDEST_DATA)));
        self
    }

    fn filtered(&self, data: Value) -> Option<Value> {
        let is_denied =
            |key| data.get(key).and_then(Value::as_str).is_some_and(|it| self.source.denylist.denies(it));
        let denied = &self.source.denied;
        let is_place = |it: &Value| it.as_str().is_some_and(|it| denied.is_place(it));
        // The other fields of such an item would name its declarations.
        let is_about_one =
            |it: &Value| is_place(it) || it.as_object().is_some_and(|it| it.values().any(is_place));
        match data {
            _ if ["path", "file"].into_iter().any(is_denied) => None,
            Value::String(text) if denied.are_in(&text) => Some(WITHHELD.into()),
            Value::Array(items) => Some(
                items.into_iter().filter(|it| !is_about_one(it)).filter_map(|it| self.filtered(it)).collect(),
            ),
            Value::Object(fields) => {
                let fields = fields.into_iter().filter(|it| !denied.are_in(&it.0));
                let kept = fields.filter_map(|(key, it)| Some((key, self.filtered(it)?)));
                Some(
                    kept.filter(|it| !it.1.is_null() && it.1 != Value::Array(Vec::new()))
                        .map(|(key, it)| (key, shortened(it)))
                        .collect(),
                )
            }
            other => Some(other),
        }
    }

    /// Some lines of a file, but for those that it has already.
    pub fn code(mut self, path: &str, lines: RangeInclusive<u32>) -> Self {
        let text = self.source.text(path).unwrap_or_default();
        let wanted = (1..)
            .zip(text.lines())
            .filter(|it| lines.contains(&it.0) && self.shown.insert((path.to_owned(), it.0)));
        let numbered =
            Vec::from_iter(wanted.map(|(number, line)| format!("{number}| {}", clipped(line, WIDEST_CODE))));
        self.section(&format!("File {path}"), numbered);
        self
    }

    /// The lines before and after one.
    pub fn around(self, path: &str, line: u32, before: u32, after: u32) -> Self {
        self.code(path, line.saturating_sub(before)..=line.saturating_add(after))
    }

    /// The paths of the repository, those nearest to `near` first.
    pub fn files(mut self, near: &str) -> Self {
        let mut all = Vec::from_iter(self.source.paths.iter().copied());
        let distance =
            |path: &str| paths::ancestors(paths::parent(near)).position(|it| paths::is_within(path, it));
        all.sort_by_cached_key(|it| (distance(it), it.starts_with('.'), it.matches('/').count()));
        let title = format!("{} of the repository's {} files", all.len().min(MOST_LISTED), all.len());
        all.truncate(MOST_LISTED);
        self.section(&title, all.chunks(10).map(|it| Value::from(it).to_string()));
        self
    }

    pub(crate) fn text(&self) -> String {
        self.lines.join("\n")
    }
}
