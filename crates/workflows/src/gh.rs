//! The GitHub CLI.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arrears_process::Limits;

use crate::{Error, Result};

const LIMITS: Limits = Limits { time: Duration::from_secs(60), bytes: 16 << 20 };
/// The exit code with which `gh` asks for a login.
const NOT_LOGGED_IN: i32 = 4;

/// What it prints. `task` follows "could not", and `remedy` is for a failure that has no usual one.
pub(crate) fn run(root: &Path, arguments: &[&str], input: &str, task: &str, remedy: &str) -> Result<String> {
    let mut gh = Command::new("gh");
    let finished = arrears_process::run(gh.args(arguments).current_dir(root), input.into(), LIMITS).map_err(
        |error| {
            Error::new(
                format!("It takes `gh` to {task}, and that {error}."),
                "Install the GitHub CLI, and check that it works.",
            )
        },
    )?;
    if finished.status.success() {
        return Ok(String::from_utf8_lossy(&finished.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&finished.stderr);
    let complaint =
        complaint.lines().find(|it| !it.is_empty()).unwrap_or("it gave no reason").trim_end_matches('.');
    let remedy = if finished.status.code() == Some(NOT_LOGGED_IN) { "Run `gh auth login`." } else { remedy };
    Err(Error::new(format!("`gh` could not {task}: {complaint}."), remedy))
}

#[derive(serde::Deserialize)]
pub(crate) struct PullRequest {
    pub number: u64,
    /// `OPEN`, `MERGED` or `CLOSED`.
    pub state: String,
}

/// The one with this number, or else that of the current branch. `None` if `gh` cannot say.
pub(crate) fn pull_request(root: &Path, number: Option<u64>) -> Option<PullRequest> {
    let number = number.map(|it| it.to_string());
    let arguments =
        Vec::from_iter(["pr", "view"].into_iter().chain(number.as_deref()).chain(["--json", "number,state"]));
    let limits = Limits { time: Duration::from_secs(5), ..LIMITS };
    let finished =
        arrears_process::run(Command::new("gh").args(arguments).current_dir(root), Vec::new(), limits);
    serde_json::from_slice(&finished.ok()?.stdout).ok()
}
