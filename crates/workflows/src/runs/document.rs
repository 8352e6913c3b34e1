//! Reads stored JSON documents, which say in `schema` what they are.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, files};

#[derive(Debug, PartialEq)]
pub(crate) enum Unreadable {
    Missing,
    /// It has this schema, which a later version of arrears introduced.
    Newer(String),
    Damaged(String),
}

impl Unreadable {
    /// For a newer file that belongs to no run.
    pub fn needs_upgrade(&self, file: &str) -> Error {
        Error::new(self.explain(file).cause, "Upgrade arrears.")
    }

    pub fn explain(&self, file: &str) -> Error {
        let afresh = "Start a new run, without `--continue`.";
        match self {
            Self::Missing => Error::new(format!("{file} is missing."), afresh),
            Self::Damaged(why) => Error::new(format!("{file} is damaged: {why}."), afresh),
            Self::Newer(schema) => Error::new(
                format!("{file} has the format `{schema}`, which is newer than this arrears can read."),
                "Upgrade arrears, or start a new run without `--continue`.",
            ),
        }
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path, expected: &str) -> Result<T, Unreadable> {
    match files::plain(path).and_then(fs::read) {
        Ok(bytes) => parse(&bytes, expected),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Unreadable::Missing),
        Err(error) => Err(Unreadable::Damaged(error.to_string())),
    }
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8], expected: &str) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Header {
        schema: String,
    }

    let damaged = |error: serde_json::Error| Unreadable::Damaged(error.to_string());
    let Header { schema } = serde_json::from_slice(bytes).map_err(damaged)?;
    match (name_and_version(&schema), name_and_version(expected)) {
        _ if schema == expected => serde_json::from_slice(bytes).map_err(damaged),
        (Some(found), Some(known)) if found.0 == known.0 && found.1 > known.1 => {
            Err(Unreadable::Newer(schema))
        }
        _ => Err(Unreadable::Damaged(format!("its schema is `{schema}`, not `{expected}`"))),
    }
}

fn name_and_version(schema: &str) -> Option<(&str, u32)> {
    let (name, version) = schema.split_once('/')?;
    Some((name, version.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_format_is_told_from_damage() {
        let read = |text: &str| parse::<serde_json::Value>(text.as_bytes(), "arrears.run/1");
        assert!(read(r#"{"schema": "arrears.run/1", "later": true}"#).is_ok());
        assert_eq!(read(r#"{"schema": "arrears.run/2"}"#), Err(Unreadable::Newer("arrears.run/2".into())));
        assert!(matches!(read(r#"{"schema": "arrears.other/2"}"#), Err(Unreadable::Damaged(_))));
        assert!(matches!(read(r#"{"schema": "#), Err(Unreadable::Damaged(_))));
    }
}
