//! Reading what `git log` prints.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use arrears_model::{Commit, History};
use rustc_hash::FxHashSet;

use crate::{Git, Result, records};

/// A header starts with a byte that no status does.
pub const HEADER: &str = "--format=%x01%H%x00%at%x00%aE%x00%s";

/// A commit, with the files that it changed.
pub struct Logged {
    pub subject: String,
    pub paths: Vec<String>,
}

impl Git<'_> {
    /// What a commit has at a path.
    pub fn file(self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(object) = self.answer(&["rev-parse", "--verify", "--quiet", &format!("{commit}:{path}")])?
        else {
            return Ok(None);
        };
        self.output(&["cat-file", "blob", &object], Vec::new()).map(Some)
    }

    pub fn message(self, commit: &str) -> Result<String> {
        let object = self.answer(&["cat-file", "commit", commit])?.unwrap_or_default();
        Ok(object.split_once("\n\n").map(|(_, message)| message.to_owned()).unwrap_or_default())
    }

    /// The commit that the branch of `tip` stood on at a time, in seconds since 1970.
    pub fn commit_at(self, tip: &str, time: i64) -> Result<Option<String>> {
        let found =
            self.answer(&["rev-list", "-1", "--first-parent", &format!("--min-age={time}"), tip, "--"])?;
        Ok(found.filter(|it| !it.is_empty()))
    }

    /// The commits that changed a file, newest first.
    pub fn versions(self, commit: &str, path: &str) -> Result<Vec<String>> {
        Ok(self
            .answer(&["rev-list", commit, "--", path])?
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// The commits other than merges that `tip` has and `since` lacks.
    pub fn commits_between(self, since: &str, tip: &str) -> Result<Vec<Logged>> {
        let arguments = ["--format=%x01%s", "--name-only", "--no-renames", &format!("{since}..{tip}"), "--"];
        self.log(&arguments, |log| {
            let (mut bytes, mut commits) = (Vec::new(), Vec::<Logged>::new());
            log.read_to_end(&mut bytes)?;
            for record in records(&bytes) {
                match record.trim_start_matches('\n').strip_prefix('\x01') {
                    Some(subject) => commits.push(Logged { subject: subject.to_owned(), paths: Vec::new() }),
                    None => commits
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.paths.push(record.trim_start_matches('\n').to_owned())),
                }
            }
            Ok(commits)
        })
    }

    /// The files in which a commit differs from `base`, or with none the working tree does.
    pub fn changed_paths(self, base: &str, commit: Option<&str>) -> Result<Vec<String>> {
        let filters =
            self.answer(&["config", "--name-only", "--get-regexp", r"^filter\."])?.unwrap_or_default();
        let off = Vec::from_iter(
            filters
                .lines()
                .map(|key| format!("{key}={}", if key.ends_with(".required") { "false" } else { "" })),
        );
        let mut arguments = Vec::from_iter(off.iter().flat_map(|it| ["-c", it]));
        arguments.extend([
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--no-relative",
            "--ignore-submodules=dirty",
            base,
        ]);
        arguments.extend(commit.into_iter().chain(["--"]));
        let mut paths = Vec::from_iter(records(&self.output(&arguments, Vec::new())?));
        if commit.is_none() {
            paths.extend(records(
                &self.output(&["ls-files", "-z", "--others", "--exclude-standard"], Vec::new())?,
            ));
        }
        Ok(paths)
    }
}

/// A changed file, as the log gives it.
pub struct Change {
    pub path: String,
    pub renamed_from: Option<String>,
    pub is_added: bool,
    /// Before and after, if the log was asked for `--raw`.
    pub objects: [String; 2],
}

/// Calls `each` with every commit in a log that was asked for with [`HEADER`].
pub fn read_log(log: &mut dyn BufRead, mut each: impl FnMut(Commit, Vec<Change>)) -> io::Result<()> {
    let mut fields = log.split(0).map(|field| field.map(|it| String::from_utf8_lossy(&it).into_owned()));
    let mut current: Option<(Commit, Vec<Change>)> = None;
    let mut finish = |done: Option<(Commit, Vec<Change>)>| {
        done.into_iter()
            .for_each(|(commit, changes)| each(Commit { width: changes.len() as u32, ..commit }, changes));
    };
    while let Some(first) = fields.next().transpose()? {
        let mut next = || fields.next().unwrap_or(Ok(String::new()));
        let first = first.trim_start_matches('\n');
        if let Some(id) = first.strip_prefix('\x01') {
            let (time, author, subject) = (next()?.parse().unwrap_or(0), next()?.to_lowercase(), next()?);
            finish(
                current.replace((Commit { id: id.to_owned(), time, author, subject, width: 0 }, Vec::new())),
            );
        } else if let Some((_, changes)) = current.as_mut().filter(|_| !first.is_empty()) {
            // A raw line has two modes and two objects before the status.
            let mut parts = first.rsplit(' ');
            let [status, after, before] = [(); 3].map(|()| parts.next().unwrap_or_default());
            let renamed_from = status.starts_with('R').then(&mut next).transpose()?;
            let objects = [before, after].map(str::to_owned);
            changes.push(Change { path: next()?, renamed_from, is_added: status == "A", objects });
        }
    }
    finish(current);
    Ok(())
}

/// Files the changes under the paths that their files have at the newest commit.
pub fn follow(log: &mut dyn BufRead, limit: usize) -> io::Result<History> {
    let (mut history, mut added) = (History::default(), FxHashSet::default());

    read_log(log, |commit, changes| {
        if history.commits.len() == limit {
            history.is_cut_off = true;
            return;
        }
        let mut renames = Vec::new();
        for Change { path: then, renamed_from, is_added, objects } in changes {
            let path = history.renames.get(&then).unwrap_or(&then).clone();
            // What had this name before the file was added is another file.
            renames.extend(renamed_from.filter(|_| !added.contains(&then)).map(|old| (old, path.clone())));
            added.extend(is_added.then_some(then));
            history.objects.entry(path.clone()).or_default().push(objects);
            history.changes.entry(path).or_default().push(history.commits.len() as u32);
        }
        history.renames.extend(renames);
        history.commits.push(commit);
    })?;
    Ok(history)
}

/// What `--numstat` prints, by commit: each file with the lines added and removed.
pub fn read_sizes(log: &mut dyn BufRead) -> io::Result<BTreeMap<String, Vec<(String, u32)>>> {
    let (mut bytes, mut sizes, mut commit) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), String::new());
    log.read_to_end(&mut bytes)?;
    for record in records(&bytes) {
        let record = record.trim_start_matches('\n');
        if let Some(id) = record.strip_prefix('\x01') {
            id.clone_into(&mut commit);
        } else if let [added, removed, path] = Vec::from_iter(record.splitn(3, '\t'))[..] {
            let lines = [added, removed].iter().filter_map(|it| it.parse::<u32>().ok()).sum();
            sizes.entry(commit.clone()).or_default().push((path.to_owned(), lines));
        }
    }
    Ok(sizes)
}

/// A file, as a commit left it.
#[derive(Default)]
pub struct Version {
    pub commit: String,
    pub path: String,
    pub object: String,
    pub changed: Vec<RangeInclusive<u32>>,
}

pub fn read_patches(log: &mut dyn BufRead) -> io::Result<Vec<Version>> {
    let (mut versions, mut commit, mut is_in_header) = (Vec::<Version>::new(), String::new(), false);
    for line in log.split(b'\n') {
        let line = line?;
        // Every line of a file's text has a sign before it, so it can pass for none of these.
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\0');
        if let Some(id) = line.strip_prefix('\x01') {
            id.trim_end_matches('\0').clone_into(&mut commit);
        } else if line.starts_with("diff --git ") {
            versions.push(Version { commit: commit.clone(), ..Version::default() });
            is_in_header = true;
        } else if let Some(version) = versions.last_mut() {
            if let Some(hunk) = line.strip_prefix("@@ ") {
                version.changed.extend(lines_of(hunk));
                is_in_header = false;
            } else if let Some((_, object)) = line.strip_prefix("index ").and_then(|it| it.split_once("..")) {
                object.split(' ').next().unwrap_or_default().clone_into(&mut version.object);
            } else if let Some(path) = line.strip_prefix("+++ ").filter(|_| is_in_header) {
                path.trim_end_matches('\t').clone_into(&mut version.path);
            }
        }
    }
    versions.retain(|it| !it.changed.is_empty() && it.path != "/dev/null");
    Ok(versions)
}

/// The new lines of a hunk, or the one before a deletion.
fn lines_of(hunk: &str) -> Option<RangeInclusive<u32>> {
    let new = hunk.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, count) = new.split_once(',').unwrap_or((new, "1"));
    let start: u32 = start.parse().ok()?;
    Some(start..=start.saturating_add(count.parse::<u32>().ok()?.max(1) - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "\x01c3\x0030\0A@x\0Fix it\0\nM\0new.rs\0M\0b.rs\0\
                       \x01c2\x0020\0a@x\0\0\nR090\0old.rs\0new.rs\0\
                       \x01c1\x0010\0b@x\0Start\0\nA\0old.rs\0A\0b.rs\0";

    #[test]
    fn a_file_keeps_its_history_through_a_rename() {
        let history = follow(&mut LOG.as_bytes(), 10).unwrap();
        let (all, recent) = (history.activity(["new.rs"], 0), history.activity(["new.rs"], 20));
        assert_eq!(
            [all.commits, all.bug_fixes, all.authors, recent.commits, recent.authors],
            [3, 1, 2, 2, 1]
        );
        let both = history.co_change(["new.rs", "b.rs"]);
        assert_eq!((both.together, both.apart, history.is_cut_off), (2, 1, false));
    }

    #[test]
    fn a_limit_is_owned_up_to() {
        let history = follow(&mut LOG.as_bytes(), 2).unwrap();
        assert_eq!((history.commits.len(), history.is_cut_off), (2, true));
    }
}
