//! How many lines a change will take, going by the repository's own commits.

use arrears_model::wording::words;

/// What a word in a commit's subject adds to the logarithm of its size. `docs/measurements.md` says how these were fitted.
#[rustfmt::skip]
const EFFECTS: &[(f64, &[&str])] = &[
    (1.06, &["feat", "feature"]),
    (0.73, &["extract", "migrate", "redesign", "refactor", "refactored", "refactoring", "restructure", "rework", "rewrite", "split"]),
    (0.69, &["clean", "cleanup", "improve", "move", "moved", "replace", "simplify"]),
    (0.54, &["and"]),
    (0.46, &["implement", "implementation", "implemented", "implements", "initial", "introduce", "support"]),
    (0.09, &["add", "added", "adding", "adds", "new"]),
    (-0.32, &["don", "incorrect", "missing", "not", "t", "wrong"]),
    (-0.41, &["default", "message", "minor", "small", "text", "tweak"]),
    (-0.44, &["comment", "comments", "doc", "docs", "docstring", "documentation"]),
    (-0.48, &["spelling", "typo", "typos"]),
    (-0.56, &["bug", "bugfix", "correct", "fix", "fixed", "fixes"]),
    (-0.73, &["bump", "release", "version"]),
];
/// The shares of the past commits that lie below each end of a range.
const ENDS: [f64; 2] = [0.11, 0.89];

fn effect(subject: &str) -> f64 {
    let says =
        |wanted: &[&str]| words(subject).any(|word| wanted.iter().any(|it| word.eq_ignore_ascii_case(it)));
    EFFECTS.iter().filter(|it| says(it.1)).map(|it| it.0).sum()
}

/// `past` has the subject and the size of at least one commit. With no `subject`, the words of neither count.
pub(super) fn range(subject: Option<&str>, past: &[(&str, u32)]) -> [u32; 2] {
    let shift = |text: &str| subject.map_or(0.0, |own| effect(own) - effect(text));
    let mut sizes = Vec::from_iter(past.iter().map(|&(text, lines)| f64::from(lines) * shift(text).exp()));
    sizes.sort_by(f64::total_cmp);
    ENDS.map(|share| sizes[(share * (sizes.len() - 1) as f64).round() as usize].round().max(1.0) as u32)
}
