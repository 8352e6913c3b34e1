//! Which names fit the strings that code puts together.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;

/// Whether a name fits a pattern in which `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    // Its two ends rule out nearly every name, before it is taken apart.
    let differ = |own: Option<&u8>, other: Option<&u8>| own != other && own.is_some_and(|&it| it != b'*');
    let (own, other) = (pattern.as_bytes(), name.as_bytes());
    if differ(own.first(), other.first()) || differ(own.last(), other.last()) {
        return false;
    }
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    middle.and_then(|it| parts.try_fold(it, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// Finds the few patterns that a name could fit: those of which it has the longest fixed part.
pub struct PatternIndex {
    finder: Option<AhoCorasick>,
    /// For each part that the finder has, the positions of its patterns.
    by_part: Vec<Vec<usize>>,
    /// Those with nothing fixed.
    open: Vec<usize>,
    count: usize,
}

impl PatternIndex {
    pub fn new<'p>(patterns: impl Iterator<Item = &'p str>) -> Self {
        let (mut by_part, mut count) = (FxHashMap::<_, Vec<_>>::default(), 0);
        for pattern in patterns {
            by_part
                .entry(pattern.split('*').max_by_key(|it| it.len()).unwrap_or_default())
                .or_default()
                .push(count);
            count += 1;
        }
        let open = by_part.remove("").unwrap_or_default();
        let (parts, by_part): (Vec<_>, Vec<_>) = by_part.into_iter().unzip();
        let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(parts).ok();
        Self { finder, by_part, open, count }
    }

    /// Their positions, in order.
    pub fn candidates<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<usize> {
        let Some(finder) = &self.finder else { return (0..self.count).collect() };
        let parts = names.into_iter().flat_map(|it| finder.find_overlapping_iter(it));
        let mut all = Vec::from_iter(
            parts.flat_map(|it| &self.by_part[it.pattern().as_usize()]).chain(&self.open).copied(),
        );
        all.sort_unstable();
        all.dedup();
        all
    }
}
