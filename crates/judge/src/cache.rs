//! Valid answers, by their question. They are kept among the user's files, where no repository can plant one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

const MOST_KEPT: usize = 1000;

pub struct Entry(PathBuf);

impl Entry {
    pub fn new(cache_folder: &Path, key: &Value) -> Self {
        Self(cache_folder.join(format!("answers/{:032x}.json", xxh3_128(key.to_string().as_bytes()))))
    }

    pub fn read(&self) -> Option<Value> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    pub fn write(&self, answer: &Value) -> io::Result<()> {
        let folder = self.0.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(answer.to_string().as_bytes())?;
        draft.persist(&self.0)?;
        let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
        let mut all = Vec::from_iter(fs::read_dir(folder)?.flatten().filter_map(dated));
        all.sort();
        // Another process may be taking out the same ones.
        all.iter().rev().skip(MOST_KEPT).for_each(|it| _ = fs::remove_file(&it.1));
        Ok(())
    }
}
