//! Why a command could not complete, and what to do about it.

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T> = std::result::Result<T, Error>;

/// Both parts are whole sentences on one line, with code in backticks.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Error {
    /// What went wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
    /// What an ambiguous argument could mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), matches: Vec::new() }
    }
}

impl From<arrears_facts::Error> for Error {
    fn from(error: arrears_facts::Error) -> Self {
        let remedy = match &error {
            arrears_facts::Error::Snapshot(arrears_vfs::Error::NotFetched { commit, .. }) => &format!(
                "Run `git diff --shortstat {commit}`, which fetches what it needs, and then this command again."
            ),
            arrears_facts::Error::Data { .. } => {
                "Record it again from this source, or run `arrears collect` without it."
            }
            _ => "Correct that, then run the command again.",
        };
        Self::new(error.to_string(), remedy)
    }
}

impl From<arrears_vfs::Error> for Error {
    fn from(error: arrears_vfs::Error) -> Self {
        arrears_facts::Error::from(error).into()
    }
}

impl From<arrears_git::GitError> for Error {
    fn from(error: arrears_git::GitError) -> Self {
        Self::new(
            format!("This needs git, and {error}."),
            "Check that git works in the repository, and can reach any remote that is needed.",
        )
    }
}

/// What a command prints in place of its result when it cannot complete.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ErrorReport {
    pub schema: &'static str,
    #[serde(flatten)]
    pub error: Error,
}

impl ErrorReport {
    pub const SCHEMA: &str = "arrears.error/1";

    pub fn new(error: Error) -> Self {
        Self { schema: Self::SCHEMA, error }
    }
}
