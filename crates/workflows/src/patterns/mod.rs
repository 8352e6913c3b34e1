//! What the paths in `arrears.toml` mean in the repository as it is now. One that silently matched nothing
//! would leave the code that it protects to be deleted.

mod likeness;
mod renames;
mod spelling;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use arrears_analysis::{PathPattern, kept_by};
use arrears_facts::Cache;
use arrears_git::Git;
use arrears_model::{Facts, Keep, Name, Settings, wording};
use arrears_vfs::Snapshot;

use crate::Context;
use crate::settings::FILE;

pub(crate) struct Resolved {
    /// With each pattern respelled, and joined by the paths that its files were renamed to.
    pub settings: Settings,
    /// Each keep in force as it is written, and what it became.
    keeps: Vec<(Keep, Vec<Keep>)>,
    unmatched_entries: Vec<String>,
    warnings: Vec<String>,
}

impl Resolved {
    /// `commit` is the one that the snapshot holds, or `HEAD` for the working tree.
    pub fn new(
        context: &Context<'_>,
        stated: &Settings,
        snapshot: &Snapshot,
        commit: &str,
        cache: &Cache,
    ) -> Self {
        let renames = LazyCell::new(|| renames::all(Git::at(&context.folders.root), commit, cache));
        let mut warnings = Vec::new();
        let mut follow = |what: &str, pattern: &str| {
            let (moved, patterns) = renames::follow(pattern, &renames, snapshot);
            let moved = wording::list_some(moved.iter().map(|it| format!("`{it}`")).collect(), 3);
            warnings.extend(
                (!moved.is_empty())
                    .then(|| format!("{what} follows a rename to {moved}. Update it in {FILE}.")),
            );
            patterns
        };

        let (mut settings, mut unmatched_entries) = (stated.clone(), Vec::new());
        settings.tests.iter_mut().for_each(|it| *it = spelling::path(it, snapshot));
        let Settings { entry, exclude, generated, .. } = &mut settings;
        for (key, globs) in [("entry", entry), ("exclude", exclude), ("generated", generated)] {
            for written in std::mem::take(globs) {
                let glob = spelling::path(&written, snapshot);
                if !matches_any(&glob, snapshot) {
                    let mut others = follow(&glob_title(key, &written), &glob);
                    if key == "entry" && others.is_empty() {
                        others.extend(
                            spelling::module(&glob, snapshot).filter(|it| it.1.is_none()).map(|it| it.0),
                        );
                        unmatched_entries.extend(others.is_empty().then_some(written));
                    }
                    globs.extend(others);
                }
                // The base of a comparison may still have the old path.
                globs.push(glob);
            }
        }

        let mut unmatched = Vec::new();
        for globs in settings.boundary.iter_mut().flat_map(|it| [&mut it.from, &mut it.deny]) {
            for written in std::mem::take(globs) {
                let glob = spelling::path(&written, snapshot);
                if !matches_any(&glob, snapshot) {
                    let moved = follow(&glob_title("boundary", &written), &glob);
                    unmatched.extend(moved.is_empty().then(|| glob_title("boundary", &written)));
                    globs.extend(moved);
                }
                globs.push(glob);
            }
        }

        let mut keeps = Vec::new();
        for written in
            stated.keep.iter().filter(|it| it.until.is_none_or(|last| context.clock.today() <= last))
        {
            let keep = spelling::keep(written, snapshot);
            let mut meanings = Vec::new();
            // Another file may have taken the old name, with the symbol gone to the new one.
            let has_left = |symbol: &String| {
                let text = snapshot.read_text(&keep.path);
                text.is_some_and(|it| !it.contains(likeness::last_name(symbol)))
            };
            if !matches_any(&keep.path, snapshot) || keep.symbol.as_ref().is_some_and(has_left) {
                let moved = follow(&keep_title(written), &keep.path);
                meanings.extend(moved.into_iter().map(|path| Keep { path, ..keep.clone() }));
                if let Some((path, symbol)) =
                    spelling::module(&keep.path, snapshot).filter(|_| meanings.is_empty())
                {
                    let symbol = Vec::from_iter(symbol.into_iter().chain(keep.symbol.clone())).join(".");
                    meanings.push(Keep {
                        path,
                        symbol: Some(symbol).filter(|it| !it.is_empty()),
                        ..keep.clone()
                    });
                }
            }
            meanings.push(keep);
            keeps.push((written.clone(), meanings));
        }
        warnings.extend(
            unmatched.iter().map(|it| format!("{it} matches nothing. Correct it in {FILE}, or remove it.")),
        );
        settings.keep = keeps.iter().flat_map(|it| it.1.clone()).collect();
        Self { settings, keeps, unmatched_entries, warnings }
    }

    /// Puts in doubt what a keep or an entry that matches nothing may have meant. Returns the warnings.
    pub fn doubt_unmatched(&self, facts: &mut Facts) -> Vec<String> {
        let entries =
            self.unmatched_entries.iter().map(|it| (glob_title("entry", it), likeness::files(facts, it)));
        let keeps = self.keeps.iter().filter(|it| it.1.iter().all(|keep| kept_by(facts, keep).is_empty()));
        let keeps = keeps.map(|(written, meanings)| {
            let alike = BTreeSet::from_iter(meanings.iter().flat_map(|it| likeness::items(facts, it)));
            (keep_title(written), Vec::from_iter(alike))
        });
        let mut warnings = self.warnings.clone();
        for (title, alike) in Vec::from_iter(entries.chain(keeps)) {
            let files = BTreeSet::from_iter(alike.iter().filter_map(|&it| facts.file_of(it)));
            let files =
                wording::list_some(files.into_iter().map(|it| facts.file(it).path.clone()).collect(), 3);
            let spared = match alike.is_empty() {
                true => String::new(),
                false => format!(" What it may mean in {files} is not patched."),
            };
            warnings.push(format!("{title} matches nothing.{spared} Correct it in {FILE}, or remove it."));
            facts.observations.maybe_kept.extend(alike.into_iter().map(|it| (it, Name::from(&title))));
        }
        warnings
    }
}

fn matches_any(pattern: &str, snapshot: &Snapshot) -> bool {
    let pattern = PathPattern::new(pattern);
    snapshot.paths().any(|it| pattern.covers(it))
}

fn glob_title(key: &str, glob: &str) -> String {
    format!("The `{key}` glob `{glob}`")
}

fn keep_title(keep: &Keep) -> String {
    let symbol = keep.symbol.as_ref().map(|it| format!("`{it}` in ")).unwrap_or_default();
    format!("The keep for {symbol}`{}`", keep.path)
}
