//! Questions about the past, with their answers kept in the cache.

mod lineage;
mod mentions;
mod outcomes;
mod touches;

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Mutex, PoisonError};

use arrears_git::log::{HEADER, follow};
use arrears_git::{Git, GitError};
use arrears_model::History;

pub use lineage::Region;
pub use mentions::{Effort, Search};

use crate::Cache;

/// The commits up to one, or as many of them as a clone has.
pub struct Past<'a> {
    git: Git<'a>,
    head: String,
    boundary: Option<Vec<u8>>,
    /// By their distance, since finding one walks all the commits between.
    ancestors: Mutex<BTreeMap<usize, Option<String>>>,
}

impl<'a> Past<'a> {
    /// `None` if there is no such commit, as in a new repository.
    pub fn at(git: Git<'a>, name: &str) -> Result<Option<Self>, GitError> {
        let Some(head) = git.commit(name)? else { return Ok(None) };
        Ok(Some(Self { git, head, boundary: git.shallow_boundary()?, ancestors: Mutex::default() }))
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
            let arguments = [HEADER, "--raw", renames, "-l1000", &count, &self.head, "--"];
            self.git.log(&arguments, move |log| follow(log, limit))
        };
        // A partial clone lacks the contents by which a rename with edits is known.
        cache.remember(&self.key("history", count.as_bytes()), || read("-M50%").or_else(|_| read("-M100%")))
    }

    /// The commit that many first parents back, if there is one.
    fn ancestor(&self, distance: usize) -> Result<Option<String>, GitError> {
        let mut known = self.ancestors.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match known.entry(distance) {
            Entry::Occupied(it) => it.get().clone(),
            Entry::Vacant(it) => it.insert(self.git.commit(&format!("{}~{distance}", self.head))?).clone(),
        })
    }

    fn key<'k>(&'k self, subject: &'k str, detail: &'k [u8]) -> [&'k [u8]; 4] {
        [subject.as_bytes(), self.head.as_bytes(), self.boundary.as_deref().unwrap_or_default(), detail]
    }
}
