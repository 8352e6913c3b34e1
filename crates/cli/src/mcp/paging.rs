//! Cuts a JSON document to what an agent can read at once, and keeps it so that the rest can be asked for.

use std::collections::VecDeque;

use arrears_workflows::{Error, Result};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Of compact JSON, for the document.
const PAGE_BYTES: usize = 20_000;
/// With less room than this, a part is left for a page of its own.
const LEAST_BYTES: usize = 1_500;
/// What a result is mostly read for.
const MAIN_FIELDS: &[&str] = &["findings", "designs", "items"];
const RESULTS_KEPT: usize = 8;
const MESSAGES_SHOWN: usize = 20;

/// What a command printed, before it is cut.
pub struct Outcome {
    pub document: Value,
    /// What went to stderr.
    pub messages: Vec<String>,
}

/// A result, or as much of one of its parts as fits.
#[derive(Serialize, JsonSchema)]
#[schemars(transform = without_formats)]
pub struct Page {
    /// Always `arrears.page/1`.
    schema: &'static str,
    /// What the tool `page` knows this result by.
    result: usize,
    /// What the command prints with `--format json`, or the part that was asked for. If its `schema` is
    /// `arrears.gate/1`, the run is paused: call the tool again, with its `run` as `continue` and with `answer`.
    document: Value,
    /// The lists and texts that are not whole here.
    cuts: Vec<Cut>,
    /// The warnings and notes of the command.
    messages: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(transform = without_formats)]
struct Cut {
    /// A JSON Pointer from the top of the result.
    pointer: String,
    /// Where it goes on, in items or in characters.
    offset: usize,
    total: usize,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = without_formats)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// The `result` of an earlier call
    result: usize,
    /// A JSON Pointer into it, such as `/findings`
    pointer: String,
    /// The first item of a list to give, or the first character of a text
    #[serde(default)]
    offset: usize,
}

/// Clients warn of `uint`, which no standard defines.
fn without_formats(schema: &mut schemars::Schema) {
    schema.remove("format");
    schemars::transform::transform_subschemas(&mut without_formats, schema);
}

/// The newest results, each with its number.
#[derive(Default)]
pub struct Shelf(VecDeque<(usize, Value)>);

impl Shelf {
    pub fn put(&mut self, Outcome { document, mut messages }: Outcome) -> Page {
        let result = self.0.front().map_or(1, |it| it.0 + 1);
        messages.truncate(MESSAGES_SHOWN);
        let page =
            Page { messages, ..Page::of(&document, &Turn { result, pointer: String::new(), offset: 0 }) };
        self.0.push_front((result, document));
        self.0.truncate(RESULTS_KEPT);
        page
    }

    pub fn turn(&self, arguments: JsonObject) -> Result<Page> {
        let remedy = "Give the `result` of a call, with the `pointer` and `offset` of one of its `cuts`.";
        let turn =
            Turn::deserialize(arguments).map_err(|it| Error::new(format!("Bad arguments: {it}."), remedy))?;
        let (_, document) = self.0.iter().find(|it| it.0 == turn.result).ok_or_else(|| {
            Error::new(
                format!("There is no result {}: the newest {RESULTS_KEPT} are kept.", turn.result),
                "Call its tool again.",
            )
        })?;
        let missing = || Error::new(format!("The result has nothing at `{}`.", turn.pointer), remedy);
        Ok(Page::of(document.pointer(&turn.pointer).ok_or_else(missing)?, &turn))
    }
}

impl Page {
    fn of(part: &Value, turn: &Turn) -> Self {
        let mut cuts = Vec::new();
        let document = fit(part, &turn.pointer, turn.offset, PAGE_BYTES, &mut cuts);
        Self { schema: "arrears.page/1", result: turn.result, document, cuts, messages: Vec::new() }
    }
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

fn fit(value: &Value, pointer: &str, offset: usize, room: usize, cuts: &mut Vec<Cut>) -> Value {
    let (fitted, shown, total) = match value {
        Value::Object(fields) => return fit_fields(fields, pointer, room, cuts),
        Value::Array(items) => {
            let (rest, mut used) = (items.get(offset..).unwrap_or_default(), 0);
            let fits = |item: &&Value| {
                used += size(item) + 1;
                used <= room
            };
            let mut taken = Vec::from_iter(rest.iter().take_while(fits).cloned());
            if let Some(first) = rest.first().filter(|_| taken.is_empty() && room >= LEAST_BYTES) {
                taken.push(fit(first, &format!("{pointer}/{offset}"), 0, room, cuts));
            }
            let shown = taken.len();
            (taken.into(), shown, items.len())
        }
        Value::String(text) => {
            let rest = &text[text.char_indices().nth(offset).map_or(text.len(), |it| it.0)..];
            let most = &rest[..rest.floor_char_boundary(room)];
            let part = most.rfind('\n').filter(|_| most.len() < rest.len()).map_or(most, |end| &most[..=end]);
            (part.into(), part.chars().count(), text.chars().count())
        }
        other => return other.clone(),
    };
    let offset = offset.saturating_add(shown);
    cuts.extend((offset < total).then(|| Cut { pointer: pointer.to_owned(), offset, total }));
    fitted
}

/// The small fields are whole, and the others share what is left, with most of it for a main one.
fn fit_fields(fields: &JsonObject, pointer: &str, mut room: usize, cuts: &mut Vec<Cut>) -> Value {
    let mut sizes = Vec::from_iter(fields.iter().map(|(name, value)| (size(value), name, value)));
    let weight = |name: &str| if MAIN_FIELDS.contains(&name) { 8 } else { 1 };
    sizes.sort_by_key(|it| it.0 / weight(it.1));
    let mut weights: usize = fields.keys().map(|it| weight(it)).sum();
    let mut fitted = JsonObject::from_iter(fields.keys().map(|it| (it.clone(), Value::Null)));
    for (whole, name, value) in sizes {
        let (share, place) = (room * weight(name) / weights, name.replace('~', "~0").replace('/', "~1"));
        // To cut a short text would take more room than to keep it.
        let is_whole = whole <= share.max(100);
        fitted[name] =
            if is_whole { value.clone() } else { fit(value, &format!("{pointer}/{place}"), 0, share, cuts) };
        weights -= weight(name);
        room = room.saturating_sub(size(&fitted[name]) + name.len() + 4);
    }
    fitted.into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Follows every cut, and puts what it gets in its place.
    fn gather(shelf: &Shelf, page: Page, (pointer, offset): (&str, usize)) -> Value {
        assert!(size(&json!(page)) < PAGE_BYTES * 5 / 4);
        let mut whole = page.document;
        for cut in page.cuts {
            let turn = json!({"result": 1, "pointer": cut.pointer, "offset": cut.offset});
            let rest =
                gather(shelf, shelf.turn(rmcp::model::object(turn)).unwrap(), (&cut.pointer, cut.offset));
            let inside = cut.pointer[pointer.len()..].replacen(
                &format!("/{offset}"),
                "/0",
                usize::from(whole.is_array()),
            );
            match (whole.pointer_mut(&inside).unwrap(), rest) {
                (Value::Array(items), Value::Array(rest)) => items.extend(rest),
                (Value::String(text), Value::String(rest)) => *text += &rest,
                other => panic!("{other:?}"),
            }
        }
        whole
    }

    #[test]
    fn the_pages_add_up_to_the_document() {
        let long = Vec::from_iter((0..3000).map(|it| json!({"id": it, "title": "é".repeat(it % 40)})));
        let document = json!({"name": "shop", "a/b": long, "diff": "-ünused\n".repeat(9000), "nested": [1, {"list": long}, 2]});
        let mut shelf = Shelf::default();
        let page = shelf.put(Outcome { document: document.clone(), messages: Vec::new() });
        assert_eq!((page.cuts.len(), &page.document["name"]), (3, &json!("shop")));
        assert!(gather(&shelf, page, ("", 0)) == document);
    }
}
