//! Where the files that a pattern matched have gone.

use std::collections::BTreeMap;

use arrears_analysis::PathPattern;
use arrears_facts::{Cache, Past};
use arrears_git::Git;
use arrears_model::paths;
use arrears_vfs::Snapshot;

use crate::loader::COMMITS_READ;

/// The newest path of each file that had another. Where git cannot say, a pattern is left unmatched.
pub(super) fn all(git: Option<Git>, commit: &str, cache: &Cache) -> BTreeMap<String, String> {
    let Some(git) = git else { return BTreeMap::new() };
    let history = Past::at(git, commit).ok().flatten().and_then(|it| it.history(COMMITS_READ, cache).ok());
    let mut renames = history.map(|it| it.renames).unwrap_or_default();
    let staged = (commit == "HEAD").then(|| git.staged_renames().ok()).flatten().unwrap_or_default();
    for path in renames.values_mut() {
        *path = staged.get(path).unwrap_or(path).clone();
    }
    renames.extend(staged);
    renames
}

/// The new paths of its files, and patterns for them.
pub(super) fn follow<'a>(
    pattern: &str,
    renames: &'a BTreeMap<String, String>,
    snapshot: &Snapshot,
) -> (Vec<&'a str>, Vec<String>) {
    let matcher = PathPattern::new(pattern);
    let moved =
        Vec::from_iter(renames.iter().filter(|(old, new)| matcher.covers(old) && snapshot.lists(new)));

    // When its folder has moved, it also covers the files that git did not pair, and those added since.
    let folder = paths::ancestors(pattern).find(|it| !super::spelling::has_wildcard(it)).unwrap_or_default();
    let mut arrivals = BTreeMap::<&str, usize>::new();
    for (old, new) in moved.iter().filter(|_| !folder.is_empty()) {
        let home = paths::relative_to(old, folder).and_then(|it| new.strip_suffix(it)?.strip_suffix('/'));
        home.into_iter().for_each(|it| *arrivals.entry(it).or_default() += 1);
    }
    let is_successor = |&(home, count): &(&str, usize)| {
        count * 2 >= snapshot.paths().filter(|it| paths::is_within(it, home)).count()
    };
    let homes = arrivals.into_iter().filter(is_successor);
    let mut patterns =
        Vec::from_iter(homes.map(|(home, _)| globset::escape(home) + &pattern[folder.len()..]));

    let wider = Vec::from_iter(patterns.iter().map(|it| PathPattern::new(it)));
    let mut files = Vec::from_iter(moved.iter().map(|it| it.1.as_str()));
    files.sort_unstable();
    files.dedup();
    let strays = files.iter().filter(|file| !wider.iter().any(|it| it.covers(file)));
    let strays = Vec::from_iter(strays.map(|it| globset::escape(it)));
    patterns.extend(strays);
    (files, patterns)
}
