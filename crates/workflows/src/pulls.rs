//! The pull requests that arrears opens. Each kind has one head branch for a base, so GitHub itself allows no second.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use crate::{Error, Result, gh};

/// In the body of a pull request and in the message of its commit, before the commit that it starts from.
pub(crate) const SOURCE: &str = "Arrears-Source: ";
const REMEDY: &str =
    "Check that the token may write pull requests, and that the repository lets Actions create them.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pull {
    pub number: u64,
    #[serde(default)]
    pub url: String,
    pub state: String,
    #[serde(default)]
    pub body: String,
    pub created_at: Option<Timestamp>,
    /// Anyone can give a branch of their fork the same name.
    #[serde(default)]
    is_cross_repository: bool,
}

pub(crate) fn source_in(text: &str) -> Option<String> {
    let digits = text.split_once(SOURCE)?.1.split(|it: char| !it.is_ascii_hexdigit()).next()?;
    (digits.len() >= 40).then(|| digits.to_owned())
}

/// Oldest first.
pub(crate) fn list(root: &Path, head: &str, branch: &str) -> Result<Vec<Pull>> {
    let fields = "number,url,state,body,createdAt,isCrossRepository";
    let arguments =
        ["pr", "list", "--head", head, "--base", branch, "--state", "all", "--limit", "20", "--json", fields];
    let answer = gh::run(root, &arguments, "", "list the pull requests", REMEDY)?;
    let unreadable = |error| {
        Error::new(
            format!("`gh pr list` gave an answer that cannot be read: {error}."),
            "Upgrade the GitHub CLI.",
        )
    };
    let mut pulls: Vec<Pull> = serde_json::from_str(&answer).map_err(unreadable)?;
    pulls.retain(|it| !it.is_cross_repository);
    pulls.sort_by_key(|it| it.number);
    Ok(pulls)
}

/// Its number and its address.
pub(crate) fn create(
    root: &Path,
    head: &str,
    branch: &str,
    title: &str,
    body: &str,
) -> Result<(u64, String)> {
    let arguments = ["pr", "create", "--head", head, "--base", branch, "--title", title, "--body-file", "-"];
    let answer = gh::run(root, &arguments, body, "open the pull request", REMEDY)?;
    let created = answer
        .split_whitespace()
        .find_map(|url| Some((url.rsplit_once("/pull/")?.1.parse().ok()?, url.to_owned())));
    created.ok_or_else(|| {
        Error::new(
            "`gh pr create` did not say which pull request it opened.",
            "Run the command again, which will find it.",
        )
    })
}

pub(crate) fn edit(root: &Path, number: u64, title: &str, body: &str) -> Result<()> {
    let arguments = ["pr", "edit", &number.to_string(), "--title", title, "--body-file", "-"];
    gh::run(root, &arguments, body, "refresh the pull request", REMEDY).map(drop)
}
