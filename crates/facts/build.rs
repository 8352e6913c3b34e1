//! Derives the version of the cache from the source, so that no build reads the entries of another.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// Whatever decides what a file is lowered to. The workspace's manifest pins the parsers.
const EXTRACTOR: &[&str] = &["src", "../model/src", "../../Cargo.toml"];

fn main() -> io::Result<()> {
    // The data files are compiled in, and Cargo would not notice a new one.
    println!("cargo::rerun-if-changed=data");
    let mut version = DefaultHasher::new();
    for path in EXTRACTOR {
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
