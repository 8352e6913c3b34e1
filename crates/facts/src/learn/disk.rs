//! This machine's files, outside any snapshot.

use std::fs;
use std::io::BufReader;
use std::path::Path;

use arrears_ir::installed::{Disk, Stream};

pub struct Machine;

impl Disk for Machine {
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
        names.sort();
        names
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        arrears_vfs::decode(fs::read(path).ok()?)
    }

    fn open(&self, path: &str) -> Option<Box<dyn Stream>> {
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Box::new(BufReader::new(fs::File::open(path).ok()?)))
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|it| !it.is_empty())
    }
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned()
}

/// The files at or below a path, each with its size. No link below it is followed.
pub fn files_at(path: &str, is_left_out: fn(&str) -> bool) -> Vec<(String, u64)> {
    let mut walk = ignore::WalkBuilder::new(path);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |it| it.depth() == 0 || !is_left_out(&it.file_name().to_string_lossy()));
    let files = walk.build().flatten().filter_map(|it| Some((slashed(it.path()), it.metadata().ok()?)));
    files.filter(|it| it.1.is_file()).map(|(path, it)| (path, it.len())).collect()
}
