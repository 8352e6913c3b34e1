//! What an earlier branch offered, and what its reviewers made of it.

use std::collections::BTreeSet;

use arrears_git::Git;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Result;
use crate::pulls::{self, SOURCE};

/// The trailers of a commit: one for each claim, and one that shows whether someone has changed what it does.
const CLAIM: &str = "Arrears-Claim: ";
const CHANGE: &str = "Arrears-Change: ";

/// Claims by their short IDs.
pub(super) type Claims = BTreeSet<String>;

/// One line, in the description of a pull request or in a commit that is on no branch.
#[derive(Default)]
pub(super) struct Offer {
    pub base: String,
    pub offered: Claims,
    pub declined: Claims,
}

impl Offer {
    pub fn read(text: &str) -> Option<Self> {
        let line = text.lines().rfind(|it| it.contains(SOURCE))?;
        let list = |key| {
            let words = line.split_whitespace().skip_while(|it| *it != key).skip(1);
            words.take_while(|it| it.starts_with("c-")).map(str::to_owned).collect()
        };
        Some(Self { base: pulls::source_in(line)?, offered: list("offered:"), declined: list("declined:") })
    }

    pub fn line(&self) -> String {
        let [offered, declined] =
            [&self.offered, &self.declined].map(|it| String::from_iter(it.iter().map(|it| format!(" {it}"))));
        format!("{SOURCE}{} offered:{offered} declined:{declined}", self.base)
    }

    /// All that was turned down, given what has `survived` of this offer.
    pub fn refusals(&self, survived: &Claims) -> Claims {
        self.offered.difference(survived).chain(&self.declined).cloned().collect()
    }
}

/// It depends only on the lines that a change takes out and puts in, so it outlasts a rebase. That of two changes
/// together is the sum of theirs.
pub(super) fn digest<'a>(files: impl Iterator<Item = (&'a str, [Option<&'a [u8]>; 2])>) -> u64 {
    files.fold(0, |total: u64, (path, versions)| {
        let [before, after] = versions.map(|bytes| {
            let lines = bytes.unwrap_or_default().split(|&byte| byte == b'\n').filter(|it| !it.is_empty());
            lines
                .fold(0, |sum: u64, line| sum.wrapping_add(xxh3_64_with_seed(line, xxh3_64(path.as_bytes()))))
        });
        total.wrapping_add(after).wrapping_sub(before)
    })
}

pub(super) fn trailers<'c>(claims: impl Iterator<Item = &'c str>, digest: u64) -> String {
    String::from_iter(claims.map(|it| format!("{CLAIM}{it}\n"))) + &format!("{CHANGE}{digest:016x}\n")
}

/// What a branch holds now.
#[derive(Default)]
pub(super) struct Holdings {
    pub claims: Claims,
    /// The subject of a commit that a person wrote or changed.
    pub foreign: Option<String>,
}

/// Of the commits that `tip` has and `bases` lack.
pub(super) fn holdings(git: Git, tip: &str, bases: &[&str]) -> Result<Holdings> {
    let (mut standing, mut foreign) = (Vec::<(u64, Claims)>::new(), None);
    for commit in git.commits_only_in(tip, bases)? {
        let message = git.message(&commit)?;
        if let Some(has_edits) = git.edits_in_merging(&commit)? {
            foreign = foreign.or(message.lines().next().filter(|_| has_edits).map(str::to_owned));
            continue;
        }
        let values = |key| message.lines().filter_map(move |it| it.trim_start().strip_prefix(key));
        let stated =
            values(CHANGE).filter_map(|it| u64::from_str_radix(it, 16).ok()).reduce(u64::wrapping_add);
        let actual = match stated {
            Some(stated) if git.is_own(&commit)? => stated,
            _ => digest_of(git, &commit)?,
        };
        if stated == Some(actual) {
            standing.push((actual, values(CLAIM).map(str::to_owned).collect()));
        } else if let Some(reverted) = standing.iter().position(|it| it.0.wrapping_add(actual) == 0) {
            standing.remove(reverted);
        } else {
            foreign = foreign.or(message.lines().next().map(str::to_owned));
        }
    }
    Ok(Holdings { claims: standing.into_iter().flat_map(|it| it.1).collect(), foreign })
}

fn digest_of(git: Git, commit: &str) -> Result<u64> {
    let Some(parent) = git.commit(&format!("{commit}^"))? else { return Ok(0) };
    let read = |path: String| ([&parent, commit].map(|it| git.file(it, &path).ok().flatten()), path);
    let files = Vec::from_iter(git.changed_paths(&parent, Some(commit))?.into_iter().map(read));
    Ok(digest(
        files.iter().map(|(versions, path)| (path.as_str(), versions.each_ref().map(Option::as_deref))),
    ))
}
