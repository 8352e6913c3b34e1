//! The two kinds of pattern in data files and settings.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashSet;
use serde::Deserialize;

/// Names in which `*` matches any text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Names {
    exact: FxHashSet<String>,
    /// Each with the lengths of its two fixed ends.
    wild: Vec<(String, usize, usize)>,
}

impl From<Vec<String>> for Names {
    fn from(patterns: Vec<String>) -> Self {
        let (wild, exact): (Vec<_>, Vec<_>) = patterns.into_iter().partition(|pattern| pattern.contains('*'));
        let with_ends = |pattern: String| {
            let [start, end] =
                [pattern.split('*').next(), pattern.rsplit('*').next()].map(|it| it.map_or(0, str::len));
            (pattern, start, end)
        };
        Self { exact: exact.into_iter().collect(), wild: wild.into_iter().map(with_ends).collect() }
    }
}

impl Names {
    pub fn matches(&self, name: &str) -> bool {
        // The bytes beside the stars rule out most patterns before they are taken apart.
        let fits = |(pattern, start, end): &(String, usize, usize)| {
            let (own, other) = (pattern.as_bytes(), name.as_bytes());
            start + end <= other.len()
                && (*start == 0 || own[start - 1] == other[start - 1])
                && (*end == 0 || own[own.len() - end] == other[other.len() - end])
                && wildcard(pattern, name)
        };
        self.lists(name) || self.wild.iter().any(fits)
    }

    /// All that any of some lists has.
    pub fn union<'n>(lists: impl Iterator<Item = &'n Self>) -> Self {
        let mut all = Self::default();
        for list in lists {
            all.exact.extend(list.exact.iter().cloned());
            all.wild.extend(list.wild.iter().cloned());
        }
        all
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

/// With a `*` for each group of an extended glob, such as `!(news)`.
pub fn without_groups(pattern: &str) -> String {
    let mut parts = pattern.split('(');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(')').filter(|_| plain.ends_with(['!', '*', '+', '?', '@'])) {
            Some((_, rest)) => plain.replace_range(plain.len() - 1.., &format!("*{rest}")),
            None => plain.extend(["(", part]),
        }
    }
    plain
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
