//! The loop's pull requests. Each branch has one head branch for them, so GitHub itself allows no second.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::state::{Outcome, Pending, Target};
use crate::{Error, Result, gh};

/// In the body of a pull request and in the message of its commit, before the commit that it reports on.
pub(super) const SOURCE: &str = "Arrears-Source: ";
const REMEDY: &str =
    "Check that the token may write pull requests, and that the repository lets Actions create them.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pull {
    number: u64,
    #[serde(default)]
    url: String,
    state: String,
    #[serde(default)]
    body: String,
    created_at: Option<Timestamp>,
    /// Anyone can give a branch of their fork the same name.
    #[serde(default)]
    is_cross_repository: bool,
}

pub(super) fn head_of(branch: &str) -> String {
    format!("arrears/tech-debt/{branch}")
}

pub(super) fn source_in(text: &str) -> Option<String> {
    let digits = text.split_once(SOURCE)?.1.split(|it: char| !it.is_ascii_hexdigit()).next()?;
    (digits.len() >= 40).then(|| digits.to_owned())
}

/// Oldest first.
pub(super) fn list(root: &Path, branch: &str) -> Result<Vec<Pull>> {
    let fields = "number,url,state,body,createdAt,isCrossRepository";
    let arguments = [
        "pr",
        "list",
        "--head",
        &head_of(branch),
        "--base",
        branch,
        "--state",
        "all",
        "--limit",
        "20",
        "--json",
        fields,
    ];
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
pub(super) fn create(root: &Path, branch: &str, title: &str, body: &str) -> Result<(u64, String)> {
    let arguments =
        ["pr", "create", "--head", &head_of(branch), "--base", branch, "--title", title, "--body-file", "-"];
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

pub(super) fn edit(root: &Path, number: u64, title: &str, body: &str) -> Result<()> {
    let arguments = ["pr", "edit", &number.to_string(), "--title", title, "--body-file", "-"];
    gh::run(root, &arguments, body, "refresh the pull request", REMEDY).map(drop)
}

/// Brings a target up to date with what GitHub says, including a pull request that a run opened and did not
/// live to record. Doing it twice changes nothing.
pub(super) fn settle(target: &mut Target, pulls: &[Pull], now: Timestamp) {
    let newest = pulls.last().map(|it| it.number);
    for pull in pulls {
        let own = target.pending.clone().filter(|it| it.pr == pull.number);
        // With nothing recorded, older ones are history and no run of failures.
        let is_news =
            own.is_some() || target.last_pr.map_or(Some(pull.number) == newest, |last| pull.number > last);
        let source = source_in(&pull.body).or(own.as_ref().map(|it| it.sha.clone()));
        match pull.state.as_str() {
            "OPEN" => {
                let found = Pending {
                    pr: pull.number,
                    pr_url: pull.url.clone(),
                    created_at: pull.created_at.unwrap_or(now),
                    ..Pending::default()
                };
                target.outcome = if own.is_some() { target.outcome } else { Some(Outcome::PrCreated) };
                target.pending = Some(Pending { sha: source.unwrap_or_default(), ..own.unwrap_or(found) });
                continue;
            }
            _ if !is_news => continue,
            "MERGED" => target.accept(Outcome::Merged, source),
            _ => target.fail(
                Outcome::PrClosed,
                format!("Pull request #{} was closed without being merged.", pull.number),
            ),
        }
        target.last_pr = target.last_pr.max(Some(pull.number));
        target.pending.take_if(|it| it.pr == pull.number);
    }
}
