//! The history of a repository, from one pass over its log.

mod mentions;
pub(crate) mod touches;

use std::io::{self, BufRead};

use arrears_model::{Commit, History};
use rustc_hash::FxHashSet;

pub use mentions::{Effort, Search};

use crate::{Cache, Git, GitError};

/// A header starts with a byte that no status does.
const HEADER: &str = "--format=%x01%H%x00%at%x00%aE%x00%s";

/// The commits up to one, or as many of them as a clone has.
pub struct Past<'a> {
    git: Git<'a>,
    head: String,
    boundary: Option<Vec<u8>>,
}

impl<'a> Past<'a> {
    /// `None` if there is no such commit, as in a new repository.
    pub fn at(git: Git<'a>, name: &str) -> Result<Option<Self>, GitError> {
        let Some(head) = git.commit(name)? else { return Ok(None) };
        Ok(Some(Self { git, head, boundary: git.shallow_boundary()? }))
    }

    /// Only if none of it is missing. An error is a clause.
    pub fn whole(git: Option<Git<'a>>, name: &str) -> Result<Self, String> {
        let past = Self::at(git.ok_or("this is not a git repository")?, name).map_err(|it| it.to_string())?;
        let past = past.ok_or("there are no commits yet")?;
        if past.is_shallow() {
            Err("the clone is shallow (run `git fetch --unshallow`)".to_owned())
        } else {
            Ok(past)
        }
    }

    pub fn head(&self) -> &str {
        &self.head
    }

    pub fn is_shallow(&self) -> bool {
        self.boundary.is_some()
    }

    /// Reads at most the newest `limit` commits.
    pub fn history(&self, limit: usize, cache: &Cache) -> Result<History, GitError> {
        let count = format!("--max-count={}", limit + 1);
        let read = |renames| {
            let arguments = [HEADER, "--name-status", renames, "-l1000", &count, &self.head, "--"];
            self.git.log(&arguments, move |log| follow(log, limit))
        };
        // A partial clone lacks the contents by which a rename with edits is known.
        cache.remember(&self.key("history", count.as_bytes()), || read("-M50%").or_else(|_| read("-M100%")))
    }

    fn key<'k>(&'k self, subject: &'k str, detail: &'k [u8]) -> [&'k [u8]; 4] {
        [subject.as_bytes(), self.head.as_bytes(), self.boundary.as_deref().unwrap_or_default(), detail]
    }
}

/// A changed file, as the log gives it.
struct Change {
    path: String,
    renamed_from: Option<String>,
    is_added: bool,
}

/// Calls `each` with every commit in a log that was asked for with [`HEADER`].
fn read_log(log: &mut dyn BufRead, mut each: impl FnMut(Commit, Vec<Change>)) -> io::Result<()> {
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
            let renamed_from = first.starts_with('R').then(&mut next).transpose()?;
            changes.push(Change { path: next()?, renamed_from, is_added: first == "A" });
        }
    }
    finish(current);
    Ok(())
}

/// Files the changes under the paths that their files have at the newest commit.
pub(crate) fn follow(log: &mut dyn BufRead, limit: usize) -> io::Result<History> {
    let (mut history, mut added) = (History::default(), FxHashSet::default());

    read_log(log, |commit, changes| {
        if history.commits.len() == limit {
            history.is_cut_off = true;
            return;
        }
        let mut renames = Vec::new();
        for Change { path: then, renamed_from, is_added } in changes {
            let path = history.renames.get(&then).unwrap_or(&then).clone();
            // What had this name before the file was added is another file.
            renames.extend(renamed_from.filter(|_| !added.contains(&then)).map(|old| (old, path.clone())));
            added.extend(is_added.then_some(then));
            history.changes.entry(path).or_default().push(history.commits.len() as u32);
        }
        history.renames.extend(renames);
        history.commits.push(commit);
    })?;
    Ok(history)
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
