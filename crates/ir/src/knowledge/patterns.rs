//! The two kinds of pattern in data files and settings.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashSet;
use serde::Deserialize;

/// Names in which `*` matches any text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Names {
    exact: FxHashSet<String>,
    wild: Vec<String>,
}

impl From<Vec<String>> for Names {
    fn from(patterns: Vec<String>) -> Self {
        let (wild, exact): (Vec<_>, Vec<_>) = patterns.into_iter().partition(|pattern| pattern.contains('*'));
        Self { exact: exact.into_iter().collect(), wild }
    }
}

impl Names {
    pub fn matches(&self, name: &str) -> bool {
        // Comparing the first bytes rules out most patterns before they are taken apart.
        let could_match = |pattern: &&String| {
            pattern.starts_with('*') || pattern.as_bytes().first() == name.as_bytes().first()
        };
        self.lists(name) || self.wild.iter().filter(could_match).any(|pattern| wildcard(pattern, name))
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.wild.is_empty()
    }

    /// Whether `name` is given in full.
    pub fn lists(&self, name: &str) -> bool {
        self.exact.contains(name)
    }
}

pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((first, pattern)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(first) else { return false };
    let Some((middle, last)) = pattern.rsplit_once('*') else { return text.ends_with(pattern) };
    let inner = text.strip_suffix(last);
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// A file glob, in which `*` stops at `/`.
pub fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build()
}

pub fn glob_set<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(glob(pattern.as_ref())?);
    }
    set.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_text_once() {
        assert!(
            wildcard("flask.*.route", "flask.Flask.route") && wildcard("*a*b*", "xaybz") && wildcard("*", "")
        );
        assert!(!wildcard("ab*ba", "aba") && !wildcard("*b*a*", "ab"));
    }
}
