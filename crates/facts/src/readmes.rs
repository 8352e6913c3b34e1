//! What the READMEs tell their readers to call.

use std::collections::BTreeMap;

use arrears_ir::text;
use arrears_model::{Facts, FileId, FileTraits, Location, Name, paths, wording};
use arrears_vfs::Snapshot;
use pulldown_cmark::{Event, Parser, Tag};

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

/// The names that the page's code calls, uses as a tag, or gives alone, each with its line.
fn called_in(page: &str) -> Vec<(&str, u32)> {
    let line_ends = Vec::from_iter(memchr::memchr_iter(b'\n', page.as_bytes()));
    let code = Parser::new(page)
        .into_offset_iter()
        .filter(|it| matches!(it.0, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    let names = code.flat_map(|(_, range)| text::identifiers(&page[range]));
    let called = names.filter_map(|name| {
        let start = name.as_ptr().addr() - page.as_ptr().addr();
        let (before, after) = (&page[..start], &page[start + name.len()..]);
        // One word alone could be anything.
        let stands_alone =
            before.ends_with('`') && after.starts_with('`') && wording::words_of(name).len() > 1;
        let is_tag = before.ends_with('<') && name.starts_with(char::is_uppercase);
        (after.starts_with('(') || is_tag || stands_alone)
            .then(|| (name, line_ends.partition_point(|&it| it < start) as u32 + 1))
    });
    called.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_that_is_called_or_stands_alone_counts() {
        let page =
            "Run `reset_cache`, not `reset` or purge().\n\n```js\nconst a = open(path);\n<Chart />\n```\n";
        assert_eq!(called_in(page), [("reset_cache", 1), ("open", 4), ("Chart", 5)]);
    }
}
