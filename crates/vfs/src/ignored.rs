//! The files in a folder that git ignores.

use std::fs;

use super::{Listed, NEVER_LISTED, Snapshot};

impl Snapshot {
    pub fn list_ignored(&self, folder: &str) -> Vec<Listed> {
        let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(self.on_disk(&folder)).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let path = format!("{folder}/{name}");
                match entry.file_type() {
                    _ if NEVER_LISTED.contains(&name.as_str()) || self.lists(&path) => {}
                    Ok(kind) if kind.is_dir() => pending.push(path),
                    Ok(kind) if kind.is_file() => files.push(Listed::on_disk(path, entry.metadata().ok())),
                    _ => {}
                }
            }
        }
        files
    }
}
