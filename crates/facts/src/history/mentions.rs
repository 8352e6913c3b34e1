//! Which commit removed the last mention of a name.
//!
//! Old versions are not parsed. Whole words outside comments are counted, so a name that other code
//! also has gets no answer.

use std::collections::BTreeSet;

use arrears_model::{Commit, LastCaller, Trace, paths};
use memchr::memmem;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Change, HEADER, Past, read_log};
use crate::{Cache, GitError, Snapshot, classify};

/// How many commits have their files read at a time.
const BATCH: usize = 50;
/// Most answers are in the newest commits, and a short log is quicker to get.
const FIRST_LOOK: usize = 200;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Effort {
    pub commits: usize,
    /// Of old versions of files.
    pub bytes: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Search {
    /// Where the item is declared.
    pub file: String,
    /// What code calls it, or what is in it, by.
    pub names: Vec<String>,
    /// What an import statement calls it.
    pub import_name: Option<String>,
    /// The item is the file itself.
    pub is_whole_file: bool,
    /// Only its own file can name it.
    pub is_private: bool,
    pub counts_tests: bool,
    /// Files in which a mention is already accounted for.
    pub expected_in: Vec<String>,
    /// Of the files that could use it.
    pub extensions: Vec<String>,
}

/// A search on its way back through the commits.
struct Trail {
    search: Search,
    /// No name had to be given up.
    is_complete: bool,
    /// The mentions at the commit that has been reached.
    left: i64,
    found: Option<LastCaller>,
}

impl Past<'_> {
    /// One answer for each search. `present` is what was analysed, if that is not the newest commit.
    pub fn last_callers(
        &self,
        searches: &[Search],
        present: Option<&Snapshot>,
        effort: Effort,
        cache: &Cache,
    ) -> Result<Vec<LastCaller>, GitError> {
        let detail =
            postcard::to_stdvec(&(searches, effort, present.map(Snapshot::fingerprint))).unwrap_or_default();
        cache.remember(&self.key("last callers", &detail), || {
            let mut trails = self.start(searches, present)?;
            let unanswered = self.follow(&mut trails, effort)?;
            Ok(trails.into_iter().map(|it| it.found.unwrap_or(unanswered.clone())).collect())
        })
    }

    fn start(&self, searches: &[Search], present: Option<&Snapshot>) -> Result<Vec<Trail>, GitError> {
        let words: Vec<_> = searches.iter().flat_map(Search::words).map(|(word, _)| word).collect();
        let patterns = pathspecs(searches.iter());
        let mut files = match words[..] {
            [] => Vec::new(),
            _ => self.git.files_with(
                &self.head,
                &words,
                &Vec::from_iter(patterns.iter().map(String::as_str)),
            )?,
        };
        files.extend(searches.iter().map(|it| it.file.clone()));
        let files = BTreeSet::from_iter(files.into_iter().filter(|path| !path.contains('\n')));
        let objects: Vec<_> = files.iter().map(|path| format!("{}:{path}", self.head)).collect();
        let (bytes, places) = self.git.contents(&Vec::from_iter(objects.iter().map(String::as_str)))?;
        let committed: Vec<_> = files
            .iter()
            .zip(places)
            .filter_map(|(path, place)| Some((path.as_str(), &bytes[place?])))
            .collect();

        let start = |asked: &Search| {
            let is_shared = |word: &str, in_imports| {
                let mut others =
                    committed.iter().filter(|(path, _)| asked.covers(path) && !asked.expects(path));
                others.any(|(_, text)| count(text, word, in_imports) > 0)
            };
            let mut search = asked.clone();
            search.names.retain(|name| !is_shared(name, false));
            search.import_name.take_if(|name| is_shared(name, true));
            let left: i64 = committed.iter().map(|(path, text)| search.mentions(path, text)).sum();
            let now = |snapshot: &Snapshot| -> i64 {
                let texts = files.iter().filter_map(|path| Some((path, snapshot.read_text(path)?)));
                texts.map(|(path, text)| search.mentions(path, text.as_bytes())).sum()
            };
            let is_shared = search.words().next().is_none();
            let found = match () {
                _ if present.is_some_and(|it| asked.lost_a_mention(&committed, it)) => {
                    Some(Trace::Uncommitted)
                }
                _ if is_shared => Some(Trace::NameIsShared),
                _ if left == 0 && present.is_some_and(|it| now(it) > 0) => Some(Trace::Never),
                _ => None,
            };
            let is_complete = !asked.names.is_empty() && search.names.len() == asked.names.len();
            Trail { is_complete, left, found: found.map(LastCaller::from), search }
        };
        Ok(searches.iter().map(start).collect())
    }

    /// Returns the answer for the trails that do not end.
    fn follow(&self, trails: &mut [Trail], effort: Effort) -> Result<LastCaller, GitError> {
        let patterns = pathspecs(trails.iter().filter(|it| it.found.is_none()).map(|it| &it.search));
        let (mut commits_read, mut bytes_read) = (0, 0);
        let mut counts: FxHashMap<(String, String), Option<Vec<i64>>> = FxHashMap::default();
        let is_done = |trails: &[Trail]| trails.iter().all(|it| it.found.is_some());
        'log: for wanted in [FIRST_LOOK.min(effort.commits), effort.commits] {
            if is_done(trails) {
                break;
            }
            let range = [format!("--skip={commits_read}"), format!("--max-count={}", wanted - commits_read)];
            let options = [HEADER, "--raw", "--no-renames", &range[0], &range[1], &self.head, "--"];
            let arguments = Vec::from_iter(options.into_iter().chain(patterns.iter().map(String::as_str)));
            let log = self.git.log(&arguments, |log| {
                let mut commits = Vec::new();
                read_log(log, |commit, changes| commits.push((commit, changes))).map(|()| commits)
            })?;
            for batch in log.chunks(BATCH) {
                if is_done(trails) || bytes_read > effort.bytes {
                    break 'log;
                }
                bytes_read += self.count_batch(batch, trails, &mut counts)?;
                for (commit, changes) in batch {
                    let open = trails.iter_mut().enumerate().filter(|(_, it)| it.found.is_none());
                    for (position, trail) in open {
                        let count =
                            |version| counts.get(&version).map_or(Some(0), |it| Some(it.as_ref()?[position]));
                        let gains =
                            changes.iter().map(versions).map(|[old, new]| Some(count(new)? - count(old)?));
                        // A commit with a file that the clone lacks could hold anything.
                        match gains.sum() {
                            Some(gain) => trail.pass(commit, gain, self.is_boundary(commit)),
                            None => trail.is_complete = false,
                        }
                    }
                }
                commits_read += batch.len();
            }
            if commits_read < wanted {
                break;
            }
        }
        Ok(LastCaller { commits_searched: Some(commits_read), ..Trace::NotFound.into() })
    }

    /// Counts each trail's mentions in the versions that are new, and says how many bytes that took.
    fn count_batch(
        &self,
        batch: &[(Commit, Vec<Change>)],
        trails: &[Trail],
        counts: &mut FxHashMap<(String, String), Option<Vec<i64>>>,
    ) -> Result<usize, GitError> {
        let open = || trails.iter().filter(|it| it.found.is_none());
        let changes = batch.iter().flat_map(|(_, changes)| changes);
        let mut wanted: Vec<_> = changes
            .filter(|it| open().any(|trail| trail.search.covers(&it.path)))
            .flat_map(versions)
            .collect();
        wanted.retain(|version| version.1.contains(|digit| digit != '0') && !counts.contains_key(version));
        // Versions of one file are stored as changes to each other, so they are quicker to read together.
        wanted.sort_by(|a, b| a.0.cmp(&b.0));
        wanted.dedup();
        let (bytes, places) =
            self.git.contents(&Vec::from_iter(wanted.iter().map(|(_, object)| object.as_str())))?;
        for (version, place) in wanted.into_iter().zip(places) {
            let of =
                |text, it: &Trail| if it.found.is_none() { it.search.mentions(&version.0, text) } else { 0 };
            let each =
                place.map(|place| trails.iter().map(|trail| of(&bytes[place.clone()], trail)).collect());
            counts.insert(version, each);
        }
        Ok(bytes.len())
    }

    fn is_boundary(&self, commit: &Commit) -> bool {
        self.boundary.as_ref().is_some_and(|listed| memmem::find(listed, commit.id.as_bytes()).is_some())
    }
}

impl Trail {
    /// Steps back over a commit that added `gain` mentions.
    fn pass(&mut self, commit: &Commit, gain: i64, is_boundary: bool) {
        self.left -= gain;
        let trace = match () {
            _ if gain < 0 => Trace::Removed,
            // The oldest commit of a shallow clone seems to add everything.
            _ if gain == 0 || self.left > 0 || is_boundary => return,
            _ if self.is_complete => Trace::Never,
            _ => return self.found = Some(Trace::NameIsShared.into()),
        };
        self.found = Some(LastCaller { commit: Some(commit.into()), ..trace.into() });
    }
}

impl Search {
    /// Each with whether it counts in an import statement.
    fn words(&self) -> impl Iterator<Item = (&str, bool)> {
        self.names
            .iter()
            .map(|it| (it.as_str(), false))
            .chain(self.import_name.as_deref().map(|it| (it, true)))
    }

    fn expects(&self, path: &str) -> bool {
        path == self.file || self.expected_in.iter().any(|it| it == path)
    }

    fn covers(&self, path: &str) -> bool {
        let is_namesake = paths::file_name(path) == paths::file_name(&self.file);
        let is_code = self.extensions.iter().any(|it| it == paths::extension(path));
        path == self.file
            || (is_code
                && (is_namesake || !self.is_private)
                && (self.counts_tests || !classify::is_test(path)))
    }

    /// A whole file counts as one mention of itself, wherever it has moved.
    fn mentions(&self, path: &str, text: &[u8]) -> i64 {
        let words = self.words().filter(|_| self.covers(path));
        let mentions = words.map(|(word, in_imports)| count(text, word, in_imports)).sum::<usize>() as i64;
        match self.is_whole_file && paths::file_name(path) == paths::file_name(&self.file) {
            true => i64::from(path == self.file || mentions > 0),
            false => mentions,
        }
    }

    fn lost_a_mention(&self, committed: &[(&str, &[u8])], present: &Snapshot) -> bool {
        let now = |path: &str| present.read_text(path).map_or(0, |text| self.mentions(path, text.as_bytes()));
        committed.iter().map(|(path, text)| self.mentions(path, text) - now(path)).sum::<i64>() > 0
            && committed.iter().any(|(path, _)| *path == self.file)
    }
}

/// The path and object before a change, and after it. An object of zeroes is none.
fn versions(change: &Change) -> [(String, String); 2] {
    [2, 3].map(|field| {
        (change.path.clone(), change.status.split(' ').nth(field).unwrap_or_default().to_owned())
    })
}

fn pathspecs<'s>(searches: impl Iterator<Item = &'s Search>) -> BTreeSet<String> {
    let of = |search: &Search| -> Vec<String> {
        let kinds = search.extensions.iter().map(|it| format!(":(glob)**/*.{it}"));
        kinds.chain([format!(":(literal){}", search.file)]).collect()
    };
    searches.flat_map(of).collect()
}

fn count(text: &[u8], word: &str, in_imports: bool) -> usize {
    let joins = |byte: Option<&u8>| {
        byte.is_some_and(|&it| {
            it.is_ascii_alphanumeric() || b"_$".contains(&it) || (in_imports && it == b'-')
        })
    };
    let is_mention = |&at: &usize| {
        let line = text[memchr::memrchr(b'\n', &text[..at]).map_or(0, |it| it + 1)..at].trim_ascii_start();
        let starts = |openers: &[&str]| openers.iter().any(|it| line.starts_with(it.as_bytes()));
        !joins(text[..at].last())
            && !joins(text.get(at + word.len()))
            && !starts(&["//", "/*", "* ", "# "])
            && (in_imports || !starts(&["import ", "from ", "use ", "pub use ", "export {"]))
    };
    memmem::find_iter(text, word).filter(is_mention).count()
}
