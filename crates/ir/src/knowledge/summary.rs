//! What a library can do with the code that uses it. `arrears learn` derives this from the library's code.

use std::cmp::Ordering;

use arrears_model::version_numbers;
use serde::{Deserialize, Serialize};

/// Minifiers make up names of this length, so none is listed and all count as used.
pub const LONGEST_UNLISTED: usize = 2;
const WIDTH: usize = 110;

/// One importable module of a package. The lists of words are sorted, and separated by white space.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub format: u32,
    /// As the registry compares it. Empty for a module of the platform.
    pub package: String,
    /// Those that were read, in order.
    pub versions: Vec<String>,
    /// The modules of other packages that it may hand a value on to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// A place where it lists members, or calls one by a name of which nothing is fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reflects: Option<String>,
    /// The last names of the modules that it imports from a package of its user's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub loads: String,
    /// The names that it puts together, with `*` for what is filled in.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub shapes: String,
    /// Its classes that keep no list of their subclasses.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub plain_classes: String,
    /// Its public types in full, where those are how code finds a library.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub types: String,
    /// Those among them that inherit from a type of another library, or of the platform.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub derived_types: String,
    /// The public members of a compiled library.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub members: String,
    /// Every member that it declares, reads or spells. A compiled library has only those that it looks up by name.
    pub names: String,
}

impl Summary {
    pub const FORMAT: u32 = 1;

    /// The name of the file that holds a module's summary.
    pub fn file_name(module: &str) -> String {
        module.replace(['/', '\\', ':'], "+") + ".toml"
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        match toml::from_str::<Self>(text).map_err(|error| error.message().to_owned())? {
            Self { format: 0, .. } => Err("it has no `format`".to_owned()),
            Self { format, .. } if format > Self::FORMAT => {
                Err(format!("format {format} needs a newer arrears"))
            }
            summary => Ok(summary),
        }
    }

    pub fn text(&self) -> String {
        toml::to_string(self).expect("strings and lists of them are valid TOML")
    }

    /// Whether a version's first number is among, or between, those of the versions that were read.
    pub fn covers(&self, version: &str) -> bool {
        let major = |it: &str| version_numbers(it).first().copied();
        let read = || self.versions.iter().filter_map(|it| major(it));
        // A year says nothing of what has changed.
        let is_dated = |major| major >= 2000 && read().any(|it| it >= 2000);
        major(version).is_some_and(|major| {
            is_dated(major) || read().any(|it| it <= major) && read().any(|it| it >= major)
        })
    }

    /// Whether one of the lists above has a word. It is found by bisection.
    pub fn has(list: &str, word: &str) -> bool {
        let mut rest = list.as_bytes().trim_ascii();
        while !rest.is_empty() {
            let start =
                rest[..rest.len() / 2].iter().rposition(u8::is_ascii_whitespace).map_or(0, |it| it + 1);
            let (before, after) = rest.split_at(start);
            let after = after.trim_ascii_start();
            let (middle, after) =
                after.split_at(after.iter().position(u8::is_ascii_whitespace).unwrap_or(after.len()));
            rest = match middle.cmp(word.as_bytes()) {
                Ordering::Equal => return true,
                Ordering::Less => after.trim_ascii_start(),
                Ordering::Greater => before.trim_ascii_end(),
            };
        }
        false
    }

    /// Words in the form of the lists above.
    pub fn list<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
        let (mut text, mut start) = (String::new(), 0);
        for word in std::collections::BTreeSet::from_iter(words) {
            if text.len() - start + word.len() >= WIDTH {
                text.push('\n');
                start = text.len();
            } else if !text.is_empty() {
                text.push(' ');
            }
            text.push_str(word);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_versions_between_those_that_were_read_are_covered() {
        let summary = Summary { versions: vec!["3.2.1".into(), "5.0".into()], ..Summary::default() };
        let covered = ["2.9", "3.0", "^4.1", "v5.9.0", "6", "latest"].map(|it| summary.covers(it));
        assert_eq!(covered, [false, true, true, true, false, false]);
    }

    #[test]
    fn a_version_that_is_a_date_covers_the_other_years() {
        let summary = Summary { versions: vec!["2025.8.3".into()], ..Summary::default() };
        assert_eq!(["2021.10.8", "2031.1", "14.5"].map(|it| summary.covers(it)), [true, true, false]);
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        assert_eq!(Summary::parse("format = 2").unwrap_err(), "format 2 needs a newer arrears");
    }
}
