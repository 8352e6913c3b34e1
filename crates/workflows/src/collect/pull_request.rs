//! Which commits a pull request is about. `gh` knows that; the comparison itself is made locally.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arrears_facts::Git;
use arrears_process::Limits;
use serde::Deserialize;

use crate::{Error, Result};

const LIMITS: Limits = Limits { time: Duration::from_secs(60), bytes: 1 << 20 };
const WITHOUT_GH: &str = "Or check the branch out, and use `--base REF`.";
/// The exit code with which `gh` asks for a login.
const NOT_LOGGED_IN: i32 = 4;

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
    let mut gh = Command::new("gh");
    gh.args(["pr", "view", &number.to_string(), "--json", "headRefOid,baseRefOid"]).current_dir(root);
    let finished = arrears_process::run(&mut gh, Vec::new(), LIMITS).map_err(|error| {
        let cause = format!("A pull request is looked up with `gh`, which {error}.");
        Error::new(cause, format!("Install the GitHub CLI, and check that it works. {WITHOUT_GH}"))
    })?;
    let answer =
        serde_json::from_slice::<Commits>(&finished.stdout).ok().filter(|_| finished.status.success());
    let Some(commits) = answer else {
        let complaint = String::from_utf8_lossy(&finished.stderr);
        let complaint = complaint.lines().next().unwrap_or("its answer has no commits").trim_end_matches('.');
        let remedy = if finished.status.code() == Some(NOT_LOGGED_IN) {
            "Run `gh auth login`."
        } else {
            "Check the number."
        };
        let cause = format!("`gh` could not look up pull request {number}: {complaint}.");
        return Err(Error::new(cause, format!("{remedy} {WITHOUT_GH}")));
    };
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
