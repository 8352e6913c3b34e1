//! How large some commits were, and whether they had to be mended.

use std::collections::{BTreeMap, BTreeSet};

use arrears_git::GitError;
use arrears_model::History;

use super::Past;
use crate::Cache;

/// How long after a commit a fix is still put down to it, in seconds.
const WARRANTY: i64 = 90 * 24 * 60 * 60;
/// How many later fixes of one file are read.
const MOST_FIXES: usize = 10;
/// A shorter line is too common to tell where it came from.
const SHORTEST_LINE: usize = 12;

impl Past<'_> {
    /// For each commit, the lines that it added and removed in each file with one of the extensions.
    pub fn lines_changed(
        &self,
        commits: &[&str],
        extensions: &[&str],
        cache: &Cache,
    ) -> Result<BTreeMap<String, Vec<(String, u32)>>, GitError> {
        if commits.is_empty() {
            return Ok(BTreeMap::new());
        }
        let patterns = Vec::from_iter(extensions.iter().map(|it| format!("*.{it}")));
        let options = ["--no-walk", "--format=%x01%H", "--numstat", "--no-renames", "--diff-algorithm=myers"];
        let arguments =
            [&options, commits, &["--"], &Vec::from_iter(patterns.iter().map(String::as_str))].concat();
        cache.remember(&[b"sizes", arguments.join("\0").as_bytes()], || {
            self.git.log(&arguments, arrears_git::log::read_sizes)
        })
    }

    /// The position of the first bug fix that changed a line which the commit at `position` added to one of `paths`.
    pub fn later_fix(
        &self,
        history: &History,
        position: u32,
        paths: &[&str],
    ) -> Result<Option<u32>, GitError> {
        let (start, mut first) = (history.commits[position as usize].time, None);
        for (changes, objects) in
            paths.iter().filter_map(|&it| history.changes.get(it).zip(history.objects.get(it)))
        {
            let Some(own) = changes.iter().position(|&it| it == position) else { continue };
            let is_fix = |&at: &usize| {
                let commit = &history.commits[changes[at] as usize];
                commit.is_bug_fix() && !commit.is_a_sweep() && commit.time - start <= WARRANTY
            };
            let fixes = Vec::from_iter((0..own).rev().filter(is_fix).take(MOST_FIXES));
            if fixes.is_empty() {
                continue;
            }
            let wanted = [own].into_iter().chain(fixes.iter().copied()).flat_map(|at| &objects[at]);
            let (bytes, places) = self.git.contents(&Vec::from_iter(wanted.map(String::as_str)))?;
            let lines = |at: usize| {
                let all = bytes[places[at].clone().unwrap_or_default()].split(|&byte| byte == b'\n');
                BTreeSet::from_iter(all.map(<[u8]>::trim_ascii).filter(|it| it.len() >= SHORTEST_LINE))
            };
            let added = &lines(1) - &lines(0);
            let mends = |&(index, _): &(usize, &usize)| {
                !(&lines(2 * index + 2) - &lines(2 * index + 3)).is_disjoint(&added)
            };
            first = first.max(fixes.iter().enumerate().find(mends).map(|(_, &at)| changes[at]));
        }
        Ok(first)
    }
}
