//! What git knows of the files that exist now.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Lexeme;
use crate::vocabulary::vocabulary;

/// A commit that touches more files than this is a sweep, and says nothing of how they are related.
const WIDEST_RELATED: u32 = 50;
const BOT_WORDS: &[&str] = &["bot", "dependabot", "greenkeeper", "renovate", "robot"];
const FIX_WORDS: &[&str] =
    &["bug", "bugfix", "bugs", "fix", "fixed", "fixes", "fixing", "hotfix", "regression"];

/// Commits other than merges, with renames followed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// Newest first.
    pub commits: Vec<Commit>,
    /// The positions of the commits that changed each file, by its path at the newest.
    pub changes: BTreeMap<String, Vec<u32>>,
    /// For each of those changes, git's objects for the file before and after it.
    pub objects: BTreeMap<String, Vec<[String; 2]>>,
    /// The newest path of each file that had another.
    pub renames: BTreeMap<String, String>,
    /// There are older commits than these.
    pub is_cut_off: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// Seconds since 1970.
    pub time: i64,
    /// An e-mail address, in lower case.
    pub author: String,
    pub subject: String,
    /// How many files it changed.
    pub width: u32,
}

impl Commit {
    pub fn is_by_a_bot(&self) -> bool {
        let name = self.author.split('@').next().unwrap_or_default();
        name.split(|c: char| !c.is_alphanumeric()).any(|word| BOT_WORDS.contains(&word))
    }

    pub fn is_bug_fix(&self) -> bool {
        names_a_fix(&self.subject)
    }

    /// Whether it only sets a version, going by its subject.
    pub fn is_a_release(&self) -> bool {
        let subject = self.subject.to_lowercase();
        let words = Vec::from_iter(
            subject.split(|it: char| !it.is_alphanumeric() && it != '.').filter(|it| !it.is_empty()),
        );
        let is_number = |word: &&str| {
            word.trim_start_matches('v').split_once('.').is_some_and(|it| it.0.parse::<u32>().is_ok())
        };
        let has = |starts: &[&str]| words.iter().any(|word| starts.iter().any(|it| word.starts_with(it)));
        has(&["version"]) && has(&["bump", "increment", "reset"])
            || words.iter().any(is_number)
                && (words.len() <= 2
                    || words.len() <= 7 && has(&["release", "version", "publish"]) && !self.is_bug_fix())
    }

    pub fn is_a_sweep(&self) -> bool {
        self.width > WIDEST_RELATED
    }
}

fn names_a_fix(subject: &str) -> bool {
    let mut words = subject.split(|c: char| !c.is_alphanumeric());
    words.any(|word| FIX_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// The past of some lines of a file. Commits are given by their positions in the [`History`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// The commit that wrote them, or the oldest that was searched. `None` if they are not committed.
    pub since: Option<u32>,
    /// The later commits that changed more than their layout and comments, newest first.
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub commit: u32,
    pub before: String,
    pub after: String,
}

impl Revision {
    /// Whether it is work on this code, and not a formatter's or that of a sweep through the repository.
    pub fn is_an_edit(&self, history: &History) -> bool {
        let [before, after] =
            [&self.before, &self.after].map(|it| Lexeme::all(it).into_iter().filter(|it| !it.is_bracket()));
        !history.commits[self.commit as usize].is_a_sweep() && !before.eq(after)
    }
}

/// The work that went into code while it was unused, or that had to be done in more than one copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Upkeep {
    pub edits: usize,
    /// Those of the edits whose subject has a word such as `fix` or `bug`.
    pub fixes: usize,
    /// The edits, newest first.
    pub commits: Vec<CommitSummary>,
}

impl Upkeep {
    /// `None` if there was none.
    pub fn of(commits: impl IntoIterator<Item = CommitSummary>) -> Option<Self> {
        let mut seen = BTreeSet::new();
        let mut commits = Vec::from_iter(commits.into_iter().filter(|it| seen.insert(it.id.clone())));
        commits.sort_by(|a, b| b.date.cmp(&a.date));
        let fixes = commits.iter().filter(|it| names_a_fix(&it.subject)).count();
        (!commits.is_empty()).then_some(Self { edits: commits.len(), fixes, commits })
    }
}

/// A commit changed a declaration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Touch {
    pub commit: String,
    /// As it was then.
    pub path: String,
    /// `Cart` or `Cart.total`. It is empty for what lies outside every declaration.
    pub name: String,
}

/// How much some files have been worked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub commits: usize,
    /// Commits whose subject has a word such as `fix` or `bug`.
    pub bug_fixes: usize,
    pub authors: usize,
}

/// The commits that changed any of some files, leaving out those that changed over 50.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CoChange {
    /// Commits that changed at least two of them.
    pub together: usize,
    /// Commits that changed only one.
    pub apart: usize,
}

vocabulary! {
    /// What became of the last caller of some unused code.
    Trace {
        /// The commit removed the last mention of its name.
        Removed = "removed",
        /// A change that is not committed yet removed it.
        Uncommitted = "uncommitted",
        /// It had no caller in the commit that added it, and none was seen since. With no commit, it is new.
        Never = "never",
        /// Other code has the same name, so its mentions cannot be told apart.
        NameIsShared = "name_is_shared",
        /// The part of history that was searched did not settle it.
        NotFound = "not_found",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LastCaller {
    pub trace: Trace,
    pub commit: Option<CommitSummary>,
}

impl From<Trace> for LastCaller {
    fn from(trace: Trace) -> Self {
        Self { trace, commit: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CommitSummary {
    pub id: String,
    /// When it was written, as YYYY-MM-DD in UTC.
    pub date: String,
    pub subject: String,
}

impl CommitSummary {
    pub fn short_id(&self) -> &str {
        crate::wording::short_commit(&self.id)
    }
}

impl std::fmt::Display for CommitSummary {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} ({}): {}", self.short_id(), self.date, self.subject)
    }
}

impl From<&Commit> for CommitSummary {
    fn from(commit: &Commit) -> Self {
        Self { id: commit.id.clone(), date: date_of(commit.time), subject: commit.subject.clone() }
    }
}

/// Seconds since 1970, as YYYY-MM-DD in UTC.
pub fn date_of(time: i64) -> String {
    let time = jiff::Timestamp::from_second(time).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::UTC).date().to_string()
}

impl History {
    /// The time of the newest commit. An author's date can be older than those before it.
    pub fn end(&self) -> Option<i64> {
        self.commits.iter().take(10).map(|it| it.time).max()
    }

    /// Those that changed a file at or after `since`, newest first.
    pub fn commits_to(&self, path: &str, since: i64) -> impl Iterator<Item = &Commit> {
        let all = self.changes.get(path).into_iter().flatten().map(|&it| &self.commits[it as usize]);
        all.filter(move |it| it.time >= since)
    }

    /// A file's path, and those that it had before.
    pub fn names_of<'p>(&'p self, path: &'p str) -> impl Iterator<Item = &'p str> {
        let former = self.renames.iter().filter(move |(_, now)| *now == path).map(|(old, _)| old.as_str());
        [path].into_iter().chain(former)
    }

    /// Over the commits at or after `since`.
    pub fn activity<'a>(&self, paths: impl IntoIterator<Item = &'a str>, since: i64) -> Activity {
        let commits = self.touching(paths).into_keys().map(|it| &self.commits[it as usize]);
        let commits: Vec<_> = commits.filter(|commit| commit.time >= since).collect();
        Activity {
            commits: commits.len(),
            bug_fixes: commits.iter().filter(|commit| commit.is_bug_fix()).count(),
            authors: commits.iter().map(|commit| &commit.author).collect::<BTreeSet<_>>().len(),
        }
    }

    pub fn co_change<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> CoChange {
        let mut touching = self.touching(paths);
        touching.retain(|&commit, _| !self.commits[commit as usize].is_a_sweep());
        let together = touching.values().filter(|&&files| files > 1).count();
        CoChange { together, apart: touching.len() - together }
    }

    /// How many of the files each commit changed.
    fn touching<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> BTreeMap<u32, usize> {
        let mut touching = BTreeMap::new();
        for path in BTreeSet::from_iter(paths) {
            self.changes
                .get(path)
                .into_iter()
                .flatten()
                .for_each(|&it| *touching.entry(it).or_default() += 1);
        }
        touching
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_only_sets_a_version() {
        let is_release = |subject: &str| {
            Commit { id: String::new(), time: 0, author: String::new(), subject: subject.into(), width: 1 }
                .is_a_release()
        };
        assert_eq!(
            ["v1.2.0", "Bumps version to 2.3", "Reset dev versioning", "chore(release): 0.4.1"]
                .map(is_release),
            [true; 4]
        );
        assert_eq!(
            ["Release the lock", "Show the version", "Fix the version check for 1.2"].map(is_release),
            [false; 3]
        );
    }

    #[test]
    fn a_bug_fix_takes_a_whole_word_in_any_case() {
        let is_fix = |subject: &str| {
            Commit { id: String::new(), time: 0, author: String::new(), subject: subject.into(), width: 1 }
                .is_bug_fix()
        };
        assert_eq!(
            ["FIX(cart): round", "Add a prefix", "Debug output", "A hotfix"].map(is_fix),
            [true, false, false, true]
        );
    }
}
