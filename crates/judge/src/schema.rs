//! Schemas in the plain form that every backend takes, and the answers that fit them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// These keep a small model from running on. An answer that passes one is cut, and not refused.
const BOUNDS: [&str; 2] = ["maxItems", "maxLength"];
const LONGEST_TEXT: usize = 600;
const MOST_ITEMS: usize = 5;

/// It has no references or formats, and each object requires all of its properties and allows no others.
pub fn of<T: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    visit(&mut schema, &|node| {
        let Some(fields) = node.as_object_mut() else { return };
        if let Some(Value::Array(choices)) = fields.remove("oneOf") {
            let names = choices
                .iter()
                .flat_map(|it| it["enum"].as_array().cloned().unwrap_or_else(|| vec![it["const"].clone()]));
            fields.extend([("type".to_owned(), json!("string")), ("enum".to_owned(), names.collect())]);
        }
        ["title", "format"].into_iter().for_each(|it| _ = fields.remove(it));
        match fields.get("type").and_then(Value::as_str) {
            Some("string") if !fields.contains_key("enum") => {
                _ = fields.entry("maxLength").or_insert(LONGEST_TEXT.into())
            }
            Some("array") => _ = fields.entry("maxItems").or_insert(MOST_ITEMS.into()),
            _ => {}
        }
        // Zero asks for no bound.
        fields.retain(|key, value| !BOUNDS.contains(&key.as_str()) || *value != 0);
    });
    schema
}

fn visit(node: &mut Value, change: &impl Fn(&mut Value)) {
    change(node);
    node.get_mut("items").into_iter().for_each(|it| visit(it, change));
    node.get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
        .for_each(|it| visit(it.1, change));
}

/// For the backends that refuse a schema with bounds.
pub fn without_bounds(schema: &Value) -> Value {
    let mut schema = schema.clone();
    visit(&mut schema, &|node| {
        let is_bound = |key: &str| BOUNDS.contains(&key) || matches!(key, "minimum" | "maximum");
        node.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| !is_bound(key)));
    });
    schema
}

/// Holds an answer to the bounds of its schema, and passes each text through `clean`. Its type checks the rest.
pub fn fit(answer: &mut Value, schema: &Value, clean: &impl Fn(&str) -> String) -> Result<(), String> {
    let bound = |key: &str| schema[key].as_u64().map_or(usize::MAX, |it| it as usize);
    match answer {
        Value::String(text) => {
            // A model may change the case of a choice, even where its server enforces the schema.
            let mut choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            *text = match choices.find(|it| it.eq_ignore_ascii_case(text.trim())) {
                Some(choice) => choice.to_owned(),
                None => clean(text).chars().take(bound("maxLength")).collect(),
            }
        }
        Value::Number(number)
            if number.as_f64().zip(schema["maximum"].as_f64()).is_some_and(|(own, most)| own > most) =>
        {
            return Err(format!("{number} is over the maximum of {}", schema["maximum"]));
        }
        Value::Array(items) => {
            items.truncate(bound("maxItems"));
            items.iter_mut().try_for_each(|it| fit(it, &schema["items"], clean))?;
        }
        Value::Object(fields) => {
            fields.iter_mut().try_for_each(|(key, it)| fit(it, &schema["properties"][key], clean))?
        }
        _ => {}
    }
    Ok(())
}

/// The JSON object in a reply, which may have a code fence or some words around it.
pub fn extract(reply: &str) -> Result<Value, String> {
    let first_in = |text: &str| {
        let start = text.find('{').ok_or("it has no JSON object")?;
        let first = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>().next();
        first.ok_or("it is empty")?.map_err(|it| format!("it is not valid JSON: {it}"))
    };
    let fenced = reply.split_once("```json").filter(|_| !reply.trim_start().starts_with('{'));
    first_in(fenced.map_or(reply, |it| it.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_found_behind_words_and_fences() {
        let replies = [
            r#"{"a": "```json"}"#,
            "Use {x}:\n```json\n{\"a\": \"```json\"}\n```\nDone.",
            "```\n{\"a\": \"```\"}```",
        ];
        assert_eq!(replies.map(|it| extract(it).unwrap()["a"].as_str().unwrap().len()), [7, 7, 3]);
        assert!(extract(r#"{"a": {"b": 1}, "c"#).is_err() && extract("No.").is_err());
    }
}
