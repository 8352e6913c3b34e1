//! JSON as people write it, with comments and trailing commas.

use serde_json::Value;

use crate::Problem;

pub fn parse(text: &str) -> Result<Value, Problem> {
    let mut plain = text.to_owned();
    json_strip_comments::strip(&mut plain)
        .map_err(|error| Problem::new(format!("not valid JSON: {error}")))?;
    if plain.trim().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(&plain).map_err(|error| Problem {
        line: Some(error.line() as u32),
        reason: format!("not valid JSON: {error}"),
    })
}

/// TOML, as the same kind of value.
pub fn parse_toml(text: &str) -> Result<Value, Problem> {
    toml::from_str(text)
        .map_err(|error| Problem::syntax(text, error.span().map_or(0, |span| span.start), error.message()))
}

/// Every string in a value, however deep.
pub fn strings(value: &Value) -> Box<dyn Iterator<Item = &str> + '_> {
    match value {
        Value::String(text) => Box::new(std::iter::once(text.as_str())),
        Value::Array(items) => Box::new(items.iter().flat_map(strings)),
        Value::Object(fields) => Box::new(fields.values().flat_map(strings)),
        _ => Box::new(std::iter::empty()),
    }
}

/// The fields of an object. Any other value has none.
pub fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
