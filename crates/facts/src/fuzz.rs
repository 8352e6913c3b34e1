//! Ways in to this crate's own parsers, for a fuzzer. Each panics if a parser does.

use crate::{Cache, Frameworks, ReadOptions, classify, decode, external, history, read};

/// The first line is the path of a file, and the rest its contents.
pub fn file(input: &[u8]) {
    let Some(text) = decode(input.to_vec()) else { return };
    let (path, text) = text.split_once('\n').unwrap_or((&text, ""));
    let options = ReadOptions {
        shapes: true,
        bindings: false,
        file_facts: true,
        frameworks: Frameworks::Off,
        cache: &Cache::off(),
    };
    read::lower(path, classify::kind_of(path), text, &options);
}

pub fn git(input: &[u8]) {
    _ = history::follow(&mut &*input, 100);
    _ = history::touches::read_patches(&mut &*input);
    let entries = crate::git::tree_entries(input);
    let places = crate::git::places(input, entries.len() + 3);
    assert!(places.into_iter().flatten().all(|it| input.get(it).is_some()));
}

pub fn coverage(input: &[u8]) {
    _ = decode(input.to_vec()).map(|it| external::formats::parse(&it));
}
