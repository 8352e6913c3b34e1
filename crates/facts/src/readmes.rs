//! What the READMEs tell their readers to call.

use std::collections::BTreeMap;

use arrears_ir::text;
use arrears_model::{Facts, FileId, FileTraits, Location, Name, paths, wording};
use arrears_vfs::Snapshot;

pub fn advertised(facts: &Facts, snapshot: &Snapshot) -> BTreeMap<Name, Location> {
    let mut found = BTreeMap::new();
    let files = facts.files.iter().zip((0..).map(FileId::new));
    let readmes = files.filter(|(it, _)| {
        paths::stem(&it.path).eq_ignore_ascii_case("readme") && it.traits.contains(FileTraits::MAINTAINED)
    });
    for (page, file) in readmes.filter_map(|(it, id)| Some((snapshot.read_text(&it.path)?, id))) {
        for (name, line) in called_in(&page) {
            Name::from_existing(name)
                .into_iter()
                .for_each(|it| _ = found.entry(it).or_insert(Location { file, line }));
        }
    }
    found
}

/// The names on a page that can only be code, each with its line.
fn called_in(page: &str) -> impl Iterator<Item = (&str, u32)> {
    page.lines().zip(1..).flat_map(|(line, number)| {
        let is_import = ["import ", "from ", "use "].iter().any(|it| line.trim_start().starts_with(it))
            && line.contains(['{', ';', '.']);
        let is_code = move |name: &&str| {
            let start = name.as_ptr().addr() - line.as_ptr().addr();
            let (before, after) = (&line[..start], &line[start + name.len()..]);
            let is_tag = before.ends_with('<') && name.starts_with(char::is_uppercase);
            let is_argument = after.starts_with(')')
                && before.strip_suffix('(').is_some_and(|it| it.ends_with(char::is_alphanumeric));
            is_import || is_tag || is_argument || after.starts_with('(') || wording::words_of(name).len() > 1
        };
        text::identifiers(line).filter(is_code).map(move |name| (name, number))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_word_counts_only_where_it_is_used_as_code() {
        let page = "Run reset_cache, not `reset` (or purge).\n\n    open(cors);\n<Chart />\n";
        assert_eq!(
            Vec::from_iter(called_in(page)),
            [("reset_cache", 1), ("open", 3), ("cors", 3), ("Chart", 4)]
        );
    }
}
