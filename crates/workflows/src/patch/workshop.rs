//! `--execute`: the project's formatters and lockfile tools, run in a scratch copy.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Change, Facts, Formatter, LockCommand, Settings, paths};
use arrears_vfs::Snapshot;

use crate::bench::{Bench, Failure, trouble};
use crate::{Context, Result, files, shell};

pub(super) struct Workshop<'a> {
    pub bench: Bench<'a>,
    context: &'a Context<'a>,
    facts: &'a Facts,
    snapshot: &'a Snapshot,
    settings: &'a Settings,
    /// What a formatter makes of a file, by its path and the digest of its contents.
    formatted: BTreeMap<(String, String), Vec<u8>>,
    /// Each formatter that was tried, and whether it works.
    formatters: BTreeMap<Formatter, bool>,
    /// What a tool changes, by the digests of the manifests.
    locked: BTreeMap<(&'a LockCommand, Vec<String>), Vec<Change>>,
}

impl<'a> Workshop<'a> {
    pub fn new(
        bench: Bench<'a>,
        context: &'a Context<'a>,
        facts: &'a Facts,
        snapshot: &'a Snapshot,
        settings: &'a Settings,
    ) -> Self {
        let (formatted, formatters, locked) = Default::default();
        Self { bench, context, facts, snapshot, settings, formatted, formatters, locked }
    }

    /// The commands that have run and worked.
    pub fn executed(&self) -> Vec<String> {
        let formatters = self
            .formatters
            .iter()
            .filter(|it| *it.1)
            .map(|(it, _)| arrears_ir::in_folder(&it.folder, &it.command));
        let locks = BTreeSet::from_iter(self.locked.keys().map(|it| it.0.command.clone()));
        formatters.chain(locks).collect()
    }

    /// The changes with their files formatted and their lockfiles up to date, unless a lockfile's tool fails.
    pub fn finish(&mut self, changes: &[Change]) -> Result<std::result::Result<Vec<Change>, Failure>> {
        let mut done = BTreeMap::from_iter(self.format(changes)?.into_iter().map(|it| (it.path.clone(), it)));
        for (lock, manifests) in locks(self.facts, changes) {
            let key = (
                lock,
                Vec::from_iter(
                    manifests.iter().map(|it| files::digest(it.after.as_deref().unwrap_or_default())),
                ),
            );
            if !self.locked.contains_key(&key) {
                match self.lock(lock, changes)? {
                    Ok(written) => _ = self.locked.insert(key.clone(), written),
                    Err(failure) => return Ok(Err(failure)),
                }
            }
            done.extend(self.locked[&key].iter().map(|it| (it.path.clone(), it.clone())));
        }
        Ok(Ok(done.into_values().filter(|it| it.after.as_ref() != Some(&it.before)).collect()))
    }

    fn lock(
        &mut self,
        lock: &LockCommand,
        changes: &[Change],
    ) -> Result<std::result::Result<Vec<Change>, Failure>> {
        if self.locked.keys().all(|it| it.0 != lock) {
            (self.context.tell)(&format!("Updating the lockfile with `{}`.", lock.command));
        }
        let written =
            self.snapshot.paths().filter(|path| lock.writes.iter().any(|it| paths::is_within(path, it)));
        // An install may have rewritten them in the copy.
        let originals = Vec::from_iter(
            written.filter_map(|path| Some(untouched(path, self.snapshot.read_any(path).ok()?))),
        );
        self.bench.scratch.set(&[&originals, changes].concat()).map_err(trouble)?;
        if let Some(failure) = self.bench.execute("for the lockfile", std::slice::from_ref(&lock.command))? {
            return Ok(Err(failure));
        }
        let read = |file: Change| {
            Ok(Change { after: self.bench.scratch.read(&file.path).map_err(trouble)?, ..file })
        };
        let mut results = originals.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        results.retain(|it| it.after.as_ref() != Some(&it.before));
        Ok(Ok(results))
    }

    /// A file that its formatter would have changed anyway is left alone, so that the diff holds only the patch.
    pub fn format(&mut self, changes: &[Change]) -> Result<Vec<Change>> {
        let mut by_formatter = BTreeMap::<_, Vec<_>>::new();
        for change in changes.iter().filter(|it| it.after.is_some()) {
            self.formatter_of(&change.path)
                .into_iter()
                .for_each(|it| by_formatter.entry(it).or_default().push(change));
        }
        let mut done = BTreeMap::new();
        for (formatter, mut edited) in by_formatter {
            let originals = Vec::from_iter(
                edited.iter().filter_map(|it| Some(untouched(&it.path, it.original()?.to_vec()))),
            );
            self.run(&formatter, &originals, &Vec::from_iter(&originals))?;
            edited.retain(|it| {
                it.original().is_none() || self.formatted.get(&key(&it.path, &it.before)) == Some(&it.before)
            });
            self.run(&formatter, changes, &edited)?;
            let result = |it: &Change| self.formatted.get(&key(&it.path, it.after.as_ref()?)).cloned();
            done.extend(edited.into_iter().filter_map(|it| Some((&it.path, result(it)?))));
        }
        Ok(changes
            .iter()
            .map(|it| Change { after: done.remove(&it.path).or(it.after.clone()), ..it.clone() })
            .collect())
    }

    /// Formats those of `files` that it has not seen, in a copy with `changes`.
    fn run(&mut self, formatter: &Formatter, changes: &[Change], files: &[&Change]) -> Result<()> {
        let key_of = |it: &Change| key(&it.path, it.after.as_deref().unwrap_or_default());
        let unseen = Vec::from_iter(files.iter().filter(|it| !self.formatted.contains_key(&key_of(it))));
        if unseen.is_empty() || self.formatters.get(formatter) == Some(&false) {
            return Ok(());
        }
        let mut failure = None;
        if self.formatters.insert(formatter.clone(), true).is_none() {
            (self.context.tell)(&format!("Formatting with `{}`.", formatter.command));
            failure = self.bench.prepare("for the formatter", &[])?;
        }
        let arguments = unseen.iter().filter(|_| formatter.takes_files).map(|it| {
            format!(" {}", shell::quote(&format!("./{}", paths::route(&formatter.folder, &it.path))))
        });
        let line = arrears_ir::in_folder(
            &formatter.folder,
            &(formatter.command.clone() + &String::from_iter(arguments)),
        );
        self.bench.scratch.set(changes).map_err(trouble)?;
        if let Some(failure) =
            if failure.is_some() { failure } else { self.bench.execute("formatting", &[line])? }
        {
            (self.context.warn)(&format!(
                "`{}` failed, so files are left unformatted: {}",
                formatter.command,
                failure.last_line()
            ));
            self.formatters.insert(formatter.clone(), false);
            return Ok(());
        }
        for file in unseen {
            let result = self.bench.scratch.read(&file.path).map_err(trouble)?;
            self.formatted.extend(result.map(|it| (key_of(file), it)));
        }
        Ok(())
    }

    fn formatter_of(&self, path: &str) -> Option<Formatter> {
        let stated = self.settings.patch.format.get(paths::extension(path));
        let detected = || {
            // A new file goes by the nearest of its kind.
            let is_near = |folder| {
                self.facts.files.iter().find(|it| {
                    paths::parent(&it.path) == folder && paths::extension(&it.path) == paths::extension(path)
                })
            };
            let file = self
                .facts
                .file_at(path)
                .or_else(|| paths::ancestors(path).find_map(is_near))
                .filter(|it| it.language.is_some())?;
            self.facts.package(file.package?).commands.formatter.clone()
        };
        stated
            .map(|it| Formatter { folder: String::new(), command: it.clone(), takes_files: true })
            .or_else(detected)
    }
}

/// The tools of the manifests that change, each with those changes.
pub(super) fn locks<'f, 'c>(
    facts: &'f Facts,
    changes: &'c [Change],
) -> BTreeMap<&'f LockCommand, Vec<&'c Change>> {
    let mut locks = BTreeMap::<_, Vec<_>>::new();
    for change in changes {
        let file = facts.file_id(&change.path);
        let declared = facts
            .dependencies
            .iter()
            .find(|it| Some(it.manifest) == file)
            .map(|it| facts.package(it.package));
        let package =
            declared.or_else(|| facts.packages.iter().find(|it| file.is_some() && it.manifest == file));
        package
            .and_then(|it| it.commands.lock.as_ref())
            .into_iter()
            .for_each(|it| locks.entry(it).or_default().push(change));
    }
    locks
}

fn untouched(path: &str, bytes: Vec<u8>) -> Change {
    Change { path: path.to_owned(), after: Some(bytes.clone()), before: bytes }
}

fn key(path: &str, bytes: &[u8]) -> (String, String) {
    (path.to_owned(), files::digest(bytes))
}
