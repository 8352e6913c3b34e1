//! Derives the version of the cache from the source, so that no build reads the entries of another.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// Whatever decides what a file is lowered to. The workspace's manifest pins the parsers.
const EXTRACTOR: &[&str] = &["src", "../cst", "../git", "../ir", "../jvm", "../model", "../../Cargo.toml"];

fn main() -> io::Result<()> {
    let crates = fs::read_dir("..")?.map(|entry| Ok(format!("../{}", entry?.file_name().display())));
    let mut languages = crates.collect::<io::Result<Vec<_>>>()?;
    languages.retain(|it| it.starts_with("../lang-"));
    languages.sort();
    let mut version = DefaultHasher::new();
    for path in EXTRACTOR.iter().copied().chain(languages.iter().map(String::as_str)) {
        println!("cargo::rerun-if-changed={path}");
        digest(Path::new(path), &mut version)?;
    }
    println!("cargo::rustc-env=EXTRACTOR_VERSION={:016x}", version.finish());
    Ok(())
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| digest(entry, hasher))
}
