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
}

impl Error {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }
}

impl From<arrears_facts::Error> for Error {
    fn from(error: arrears_facts::Error) -> Self {
        Self::new(error.to_string(), "Correct that, then run the command again.")
    }
}

impl From<arrears_facts::GitError> for Error {
    fn from(error: arrears_facts::GitError) -> Self {
        Self::new(
            format!("This scope needs git, and {error}."),
            "Check that `git log` works in the repository.",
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
