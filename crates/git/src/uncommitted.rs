//! What it takes to tell the work in a checkout from what `HEAD` holds.

use std::collections::BTreeMap;

use super::{Git, Result, records};

impl Git<'_> {
    /// The contents of each file in `HEAD`, if it is there.
    pub fn committed(self, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        // A line break would end the request, and an empty one names no object.
        let name = |path: &&str| if path.contains('\n') { String::new() } else { format!("HEAD:{path}") };
        let names = Vec::from_iter(paths.iter().map(name));
        let (bytes, places) = self.contents(&Vec::from_iter(names.iter().map(String::as_str)))?;
        Ok(places.into_iter().map(|place| Some(bytes[place?].to_vec())).collect())
    }

    /// The path in the index of each file that has another in `HEAD`.
    pub fn staged_renames(self) -> Result<BTreeMap<String, String>> {
        let arguments = [
            "diff-index",
            "--cached",
            "-z",
            "--name-status",
            "-M50%",
            "-l1000",
            "--diff-filter=R",
            "HEAD",
            "--",
        ];
        let fields = Vec::from_iter(records(&self.output(&arguments, Vec::new())?));
        Ok(fields.as_chunks().0.iter().map(|[_, old, new]| (old.clone(), new.clone())).collect())
    }
}
