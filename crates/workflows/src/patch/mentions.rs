//! The documents, comments and settings that still name what a patch removes.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, MatchKind};
use arrears_ir::text::is_identifier_char;
use arrears_model::{Change, Facts, File, FileTraits, Node, Removal, SymbolId, SymbolKind, paths, wording};
use arrears_vfs::Snapshot;
use rayon::prelude::*;

use super::result::Mention;

/// Files with these in their path tell of the past, and are right to name what is gone.
const CHRONICLES: &[&str] =
    &["changelog", "changes", "history", "news", "release-notes", "releases", "migrations"];
const WIDEST_QUOTE: usize = 120;

pub(super) fn of(facts: &Facts, snapshot: &Snapshot, removal: &Removal, changes: &[Change]) -> Vec<Mention> {
    let names = Vec::from_iter(names(facts, removal, changes));
    let Ok(searcher) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&names) else {
        return Vec::new();
    };
    let after = snapshot.overlaid(changes);
    let is_read = |file: &&File| {
        let is_chronicle = file.path.to_lowercase().split(['/', '.']).any(|it| CHRONICLES.contains(&it));
        file.traits.contains(FileTraits::MAINTAINED)
            && file.traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED)
            && !is_chronicle
            && arrears_facts::registry().lockfile_of(&file.path).is_none()
    };
    let search = |file: &File| {
        let (text, mut found) = (after.read_text(&file.path).unwrap_or_default(), BTreeMap::new());
        for hit in searcher.find_iter(&text) {
            let (before, rest) = (&text[..hit.start()], &text[hit.end()..]);
            let start = before.rfind('\n').map_or(0, |it| it + 1);
            let is_part = |it: char| is_identifier_char(it) || it == '-';
            if !before.ends_with(is_part)
                && !rest.starts_with(is_part)
                && is_meant(file, &names[hit.pattern()], &before[start..], rest)
            {
                found.entry(start).or_insert_with(|| Mention {
                    file: file.path.clone(),
                    line: before.matches('\n').count() + 1,
                    name: names[hit.pattern()].clone(),
                    text: text[start..]
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim()
                        .chars()
                        .take(WIDEST_QUOTE)
                        .collect(),
                });
            }
        }
        found.into_values()
    };
    facts.files.par_iter().filter(is_read).flat_map_iter(search).collect()
}

/// Those of the removed symbols, files and folders that nothing left has.
fn names(facts: &Facts, removal: &Removal, changes: &[Change]) -> BTreeSet<String> {
    let deleted =
        BTreeSet::from_iter(changes.iter().filter(|it| it.after.is_none()).map(|it| it.path.as_str()));
    let is_gone = |id: &SymbolId| removal.takes(facts, facts.graph.symbol(*id));
    let (gone, left): (Vec<_>, Vec<_>) = (0..facts.symbols.len()).map(SymbolId::new).partition(is_gone);
    let files = || facts.files.iter().map(|it| it.path.as_str()).filter(|it| !deleted.contains(it));
    let mut taken = BTreeSet::from_iter(left.into_iter().map(|it| facts.symbol(it).name.as_str()));
    taken.extend(
        files()
            .flat_map(|it| [paths::file_name(it), paths::stem(it)].into_iter().chain(paths::ancestors(it))),
    );

    // Others knew an item by its own name, or by that of its outermost container which goes.
    let is_known = |&id: &SymbolId| {
        let node = facts.graph.symbol(id);
        let is_outermost = facts
            .container_of(node)
            .is_some_and(|it| matches!(facts.graph.node(it), Node::File(_)) || !removal.takes(facts, it));
        is_outermost && !facts.is_test_code(node) && facts.symbol(id).kind != SymbolKind::Extension
    };
    let symbols = gone.into_iter().filter(is_known).map(|it| facts.symbol(it).name.as_str());
    let folders = deleted
        .iter()
        .flat_map(|it| paths::ancestors(it).filter(|it| it.contains('/')).chain([paths::file_name(it)]));
    symbols.chain(folders).filter(|it| it.len() > 3 && !taken.contains(it)).map(str::to_owned).collect()
}

/// A name of one word is too likely to mean something else, unless a document sets it as code. In source, a name
/// that the analysis did not count is another's, unless it stands in a comment or is a key in a test's double.
fn is_meant(file: &File, name: &str, before: &str, after: &str) -> bool {
    let is_distinct = name.contains(['/', '.']) || wording::words_of(name).len() > 1;
    if file.language.is_none() {
        return is_distinct || before.ends_with('`') && after.starts_with('(');
    }
    let lead = before.trim_start();
    let is_comment = lead.starts_with(['*', '#']) || before.contains("// ") || before.contains("/*");
    is_distinct && (is_comment || file.is_test() && lead.is_empty() && after.starts_with(':'))
}
