//! The part of a repository that a judge may see.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use arrears_model::{is_marked, paths};
use tempfile::TempDir;

use crate::Denylist;
use crate::denied::DeniedNames;

const LARGEST: usize = 1 << 20;

/// The text of a file.
pub type Read<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

pub(crate) struct Source<'a> {
    pub paths: BTreeSet<&'a str>,
    pub denied: DeniedNames<'a>,
    pub denylist: &'a Denylist,
    digest: OnceLock<String>,
    read: Read<'a>,
    copy: OnceLock<io::Result<TempDir>>,
}

impl<'a> Source<'a> {
    pub fn new(paths: impl IntoIterator<Item = &'a str>, read: Read<'a>, denylist: &'a Denylist) -> Self {
        let (denied, allowed): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| denylist.denies(it));
        let paths = BTreeSet::from_iter(allowed);
        Self {
            denied: DeniedNames::new(&denied, &paths, denylist),
            denylist,
            paths,
            digest: OnceLock::new(),
            read,
            copy: OnceLock::new(),
        }
    }

    pub fn text(&self, path: &str) -> Option<String> {
        let text =
            (self.read)(self.paths.get(path)?).filter(|it| it.len() <= LARGEST && !it.contains('\0'))?;
        // What arrears wrote earlier names and quotes any file. The other lines keep their numbers.
        let is_own =
            is_marked(&text) || [".arrears", ".workflow"].iter().any(|it| paths::is_within(path, it));
        let kept = |line| if self.denied.are_in(line) { "\n" } else { line };
        Some(if is_own { text.split_inclusive('\n').map(kept).collect() } else { text })
    }

    /// It changes with the text of any file.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let mut hash = xxhash_rust::xxh3::Xxh3::new();
            self.paths.iter().for_each(|it| {
                hash.update(format!("{it}\0{}\0", self.text(it).unwrap_or_default()).as_bytes())
            });
            format!("{:032x}", hash.digest128())
        })
    }

    /// A folder with a read-only copy of each file, made when it is first wanted. Nothing in it comes back.
    pub fn copy(&self, redact: impl Fn(&str) -> String) -> Result<&Path, String> {
        let make = || {
            let folder = tempfile::Builder::new().prefix("arrears-source-").tempdir()?;
            for (path, text) in self.paths.iter().filter_map(|&it| Some((it, self.text(it)?))) {
                let place = folder.path().join(path);
                fs::create_dir_all(folder.path().join(paths::parent(path)))?;
                fs::write(&place, redact(&text))?;
                let mut permissions = fs::metadata(&place)?.permissions();
                permissions.set_readonly(true);
                fs::set_permissions(&place, permissions)?;
            }
            Ok(folder)
        };
        self.copy
            .get_or_init(make)
            .as_ref()
            .map(TempDir::path)
            .map_err(|it| format!("the source could not be copied for it: {it}"))
    }
}

#[cfg(test)]
mod tests {
    use arrears_model::REPORT_MARK;

    use super::*;

    #[test]
    fn an_earlier_report_loses_its_rows_about_denied_files() {
        let denylist = Denylist::new(&[]).unwrap();
        let read = |_: &str| {
            Some(format!("{REPORT_MARK}\n| `ops/secrets.js:1` | hunter2 |\n| `a.js:1` | no secrets |\n"))
        };
        let source = Source::new(["report.md", "ops/secrets.js", "a.js"], &read, &denylist);
        assert_eq!(
            source.text("report.md").unwrap(),
            format!("{REPORT_MARK}\n\n| `a.js:1` | no secrets |\n")
        );
    }
}
