//! Which commit removed the last mention of a name.
//!
//! Reading every old version of every file would take many times as long as the analysis. So the search
//! follows only the files that are known to have had the name. At each commit that it stops at, it
//! searches the whole tree, and starts over if that shows more.
//!
//! Old versions are not parsed. Whole words outside comments are counted, so a name that other code
//! also has gets no answer.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Commit, LastCaller, Trace, paths};
use memchr::memmem;
use serde::Serialize;

use arrears_git::GitError;
use arrears_git::log::{HEADER, read_log};
use arrears_vfs::Snapshot;

use super::Past;
use crate::Cache;
use crate::languages::USUAL_FOLDERS;

const MOST_LOOKED_UP: usize = 100;

type Result<T> = std::result::Result<T, GitError>;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Effort {
    /// How far back to go, along first parents.
    pub commits: usize,
    /// How many commits to stop at.
    pub stops: usize,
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

/// The contents of some files at one commit.
type Texts = BTreeMap<String, Vec<u8>>;

impl Past<'_> {
    /// `present` is what was analysed, if that is not the newest commit.
    pub fn last_caller(
        &self,
        asked: &Search,
        present: Option<&Snapshot>,
        effort: Effort,
        cache: &Cache,
    ) -> Result<LastCaller> {
        let detail = postcard::to_stdvec(&(asked, effort)).unwrap_or_default();
        let committed: Texts =
            cache.remember(&self.key("mentions", &detail), || self.texts_with(asked, &self.head))?;
        if !committed.contains_key(&asked.file) {
            // If the last commit has the name at all, the file has moved since.
            return Ok(if asked.total(&committed) == 0 { Trace::Never } else { Trace::NotFound }.into());
        }
        if let Some(present) = present {
            let now: Texts = committed
                .keys()
                .filter_map(|it| Some((it.clone(), present.read_text(it)?.into_bytes())))
                .collect();
            if asked.total(&now) < asked.total(&committed) {
                return Ok(Trace::Uncommitted.into());
            }
        }
        let is_shared = |word: &str, in_imports| {
            let mut others = committed.iter().filter(|(path, _)| asked.covers(path) && !asked.expects(path));
            others.any(|(_, text)| count(text, word, in_imports) > 0)
        };
        let mut search = asked.clone();
        search.names.retain(|name| !is_shared(name, false));
        search.import_name.take_if(|name| is_shared(name, true));
        if search.words().next().is_none() {
            return Ok(Trace::NameIsShared.into());
        }
        let found =
            cache.remember(&self.key("last caller", &detail), || self.follow(&search, &committed, effort))?;
        // That there never was one takes every name by which the item could have been used.
        let is_complete = !asked.names.is_empty() && search.names.len() == asked.names.len();
        Ok(if found.trace == Trace::Never && !is_complete { Trace::NotFound.into() } else { found })
    }

    /// Whether the words stood in more places at a commit than they do now. It takes one search, not a trace.
    pub fn was_named_at(
        &self,
        commit: &str,
        search: &Search,
        present: &Snapshot,
        cache: &Cache,
    ) -> Result<bool> {
        let detail = postcard::to_stdvec(&(commit, search)).unwrap_or_default();
        let then = cache.remember(&self.key("named", &detail), || {
            self.texts_with(search, commit).map(|it| search.total(&it))
        })?;
        let now = search
            .expected_in
            .iter()
            .filter_map(|it| Some((it.clone(), present.read_text(it)?.into_bytes())));
        Ok(then > search.total(&now.filter(|it| search.covers(&it.0)).collect()))
    }

    fn follow(&self, search: &Search, committed: &Texts, effort: Effort) -> Result<LastCaller> {
        let (mut tip, mut left) = (self.head.clone(), search.total(committed));
        if left == 0 {
            return Ok(Trace::Never.into());
        }
        let mut files: BTreeSet<_> = search.mentioning(committed).collect();
        let limit = self.ancestor(effort.commits)?.map(|it| format!("^{it}"));
        for _ in 0..effort.stops {
            let Some((commit, changed)) = self.newest_change(search, &tip, limit.as_deref(), &files)? else {
                break;
            };
            let (known, then) = (files.len(), self.texts_with(search, &commit.id)?);
            files.extend(search.mentioning(&then));
            if files.len() > known && search.total(&then) > left {
                continue;
            }
            // The oldest commit of a shallow clone seems to add everything.
            if self
                .boundary
                .as_ref()
                .is_some_and(|listed| memmem::find(listed, commit.id.as_bytes()).is_some())
            {
                break;
            }
            tip = format!("{}^", commit.id);
            let changed: BTreeSet<_> = changed.into_iter().filter(|path| search.covers(path)).collect();
            let before = self.texts(&tip, changed.iter())?;
            let after: Texts = then.into_iter().filter(|(path, _)| changed.contains(path)).collect();
            let gain = search.total(&after) - search.total(&before);
            left -= gain;
            // It had a caller from the start, which has gone in a way that was not seen, as into a comment.
            if left < 0 {
                break;
            }
            if gain < 0 || left == 0 {
                let trace = if gain < 0 { Trace::Removed } else { Trace::Never };
                return Ok(LastCaller { trace, commit: Some((&commit).into()) });
            }
            files.extend(search.mentioning(&before));
        }
        Ok(Trace::NotFound.into())
    }

    /// The newest commit that changed how often the files have the words, with all the files that it changed.
    fn newest_change(
        &self,
        search: &Search,
        tip: &str,
        limit: Option<&str>,
        files: &BTreeSet<String>,
    ) -> Result<Option<(Commit, Vec<String>)>> {
        let newest = |filter: &[&str]| {
            let paths: Vec<_> = files.iter().map(|path| format!(":(literal){path}")).collect();
            let options = [HEADER, "--max-count=1", "--no-patch", "--no-renames"]
                .into_iter()
                .chain(filter.iter().copied());
            let arguments =
                options.chain([tip]).chain(limit).chain(["--"]).chain(paths.iter().map(String::as_str));
            self.first_in_log(&Vec::from_iter(arguments))
        };
        let by_words = match Vec::from_iter(search.words().map(|(word, _)| word))[..] {
            [word] => newest(&[&format!("-S{word}")])?,
            ref words => {
                let pattern =
                    words.join("|").replace(|c: char| !c.is_alphanumeric() && !"|_-".contains(c), ".");
                newest(&["--pickaxe-regex", &format!("-S{pattern}")])?
            }
        };
        // A file need not have its own name in it.
        let found =
            if by_words.is_none() && search.is_whole_file { newest(&["--diff-filter=A"])? } else { by_words };
        let Some((commit, _)) = found else { return Ok(None) };
        self.first_in_log(&[HEADER, "--max-count=1", "--name-status", "--no-renames", &commit.id, "--"])
    }

    fn first_in_log(&self, arguments: &[&str]) -> Result<Option<(Commit, Vec<String>)>> {
        self.git.log(arguments, |log| {
            let mut first = None;
            read_log(log, |commit, changes| {
                first = Some((commit, changes.into_iter().map(|it| it.path).collect()))
            })?;
            Ok(first)
        })
    }

    /// The item's own file, and those that have one of its words.
    fn texts_with(&self, search: &Search, commit: &str) -> Result<Texts> {
        let words: Vec<_> = search.words().map(|(word, _)| word).collect();
        let patterns = match search.is_private {
            true => vec![format!(":(glob)**/{}", globset::escape(paths::file_name(&search.file)))],
            false => search.extensions.iter().map(|it| format!(":(glob)**/*.{it}")).collect(),
        };
        let files = match words[..] {
            [] => Vec::new(),
            _ => self.git.files_with(commit, &words, &Vec::from_iter(patterns.iter().map(String::as_str)))?,
        };
        self.texts(commit, files.iter().filter(|path| search.covers(path)).chain([&search.file]))
    }

    fn texts<'p>(&self, commit: &str, paths: impl Iterator<Item = &'p String>) -> Result<Texts> {
        let paths = BTreeSet::from_iter(paths.filter(|path| !path.contains('\n')));
        // Git reads each folder on the way again for every path, so many paths are looked up in one listing.
        let (paths, objects): (Vec<_>, Vec<_>) = if paths.len() <= MOST_LOOKED_UP {
            paths.into_iter().map(|path| (path, format!("{commit}:{path}"))).unzip()
        } else {
            // The first commit has no parent to list.
            let entries = self.git.commit(commit)?.map(|it| self.git.tree(&it)).transpose()?;
            entries.into_iter().flatten().filter_map(|it| Some((*paths.get(&it.path)?, it.object))).unzip()
        };
        let (bytes, places) = self.git.contents(&Vec::from_iter(objects.iter().map(String::as_str)))?;
        Ok(paths
            .into_iter()
            .zip(places)
            .filter_map(|(path, place)| Some((path.clone(), bytes[place?].to_vec())))
            .collect())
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
                && !USUAL_FOLDERS.is_vendored(path)
                && (is_namesake || !self.is_private)
                && (self.counts_tests || !USUAL_FOLDERS.is_test(path)))
    }

    /// A whole file counts as one mention of itself, wherever it has moved.
    fn mentions(&self, path: &str, text: &[u8]) -> i64 {
        let mentions =
            self.words().map(|(word, in_imports)| count(text, word, in_imports)).sum::<usize>() as i64;
        match self.is_whole_file && paths::file_name(path) == paths::file_name(&self.file) {
            true => i64::from(path == self.file || mentions > 0),
            false => mentions,
        }
    }

    fn total(&self, texts: &Texts) -> i64 {
        texts.iter().map(|(path, text)| self.mentions(path, text)).sum()
    }

    fn mentioning(&self, texts: &Texts) -> impl Iterator<Item = String> {
        texts.iter().filter(|(path, text)| self.mentions(path, text) > 0).map(|(path, _)| path.clone())
    }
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
            && !text[at + word.len()..].starts_with(b".displayName =")
            && !starts(&["//", "/*", "* ", "# ", "super("])
            && (in_imports || !starts(&["import ", "from ", "use ", "pub use ", "export {"]))
    };
    memmem::find_iter(text, word).filter(is_mention).count()
}
