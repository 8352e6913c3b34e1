//! Ways in to this crate's own parsers, for a fuzzer. Each panics if a parser does.

use arrears_git::log;
use arrears_ir::classify;
use arrears_vfs::decode;

use crate::languages::{USUAL_FOLDERS, registry};
use crate::read::{ReadOptions, Reader};
use crate::{Cache, Frameworks, coverage};

/// The first line is the path of a file, and the rest its contents.
pub fn file(input: &[u8]) {
    let Some(text) = decode(input.to_vec()) else { return };
    let (path, text) = text.split_once('\n').unwrap_or((&text, ""));
    let options = ReadOptions {
        shapes: true,
        bindings: false,
        file_facts: true,
        resources: false,
        frameworks: Frameworks::Off,
        cache: &Cache::off(),
    };
    Reader { classifier: &USUAL_FOLDERS, options: &options }.lower(
        path,
        classify::kind_of(registry(), path),
        text,
    );
}

pub fn git(input: &[u8]) {
    _ = log::follow(&mut &*input, 100);
    _ = log::read_patches(&mut &*input);
    let entries = arrears_git::tree_entries(input);
    let places = arrears_git::places(input, entries.len() + 3);
    assert!(places.into_iter().flatten().all(|it| input.get(it).is_some()));
}

pub fn coverage(input: &[u8]) {
    _ = decode(input.to_vec()).map(|it| coverage::parse(&it));
}
