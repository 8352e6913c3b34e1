//! Which commits a pull request is about. `gh` knows that; the comparison itself is made locally.

use std::path::Path;

use arrears_git::Git;
use serde::Deserialize;

use crate::{Error, Result, gh};

const WITHOUT_GH: &str = "Or check the branch out, and use `--base REF`.";

#[derive(Deserialize)]
pub(super) struct Commits {
    #[serde(rename = "headRefOid")]
    pub head: String,
    #[serde(rename = "baseRefOid")]
    pub base: String,
}

/// The 12 of `pull/12/diff`, `PR #12` or `PR 12`.
pub(super) fn number(scope: &str) -> Option<u64> {
    let as_path = scope.strip_prefix("pull/").and_then(|rest| rest.strip_suffix("/diff"));
    let digits = as_path.or_else(|| scope.strip_prefix("PR ").map(|rest| rest.trim_start_matches('#')))?;
    digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Both are in the local repository.
pub(super) fn commits(git: Git, root: &Path, number: u64) -> Result<Commits> {
    let (arguments, task) = (
        ["pr", "view", &number.to_string(), "--json", "headRefOid,baseRefOid"],
        format!("look up pull request {number}"),
    );
    let answer = gh::run(root, &arguments, "", &task, "Check the number.")
        .map_err(|error| Error::new(error.cause, format!("{} {WITHOUT_GH}", error.remedy)))?;
    let commits: Commits = serde_json::from_str(&answer)
        .map_err(|_| Error::new(format!("`gh` could not {task}: its answer has no commits."), WITHOUT_GH))?;
    for commit in [&commits.head, &commits.base] {
        if git.commit(commit)?.is_none() {
            let cause = format!("The commit `{commit}` of pull request {number} is not in this clone.");
            return Err(Error::new(
                cause,
                format!("Run `git fetch origin pull/{number}/head {}`.", commits.base),
            ));
        }
    }
    Ok(commits)
}
