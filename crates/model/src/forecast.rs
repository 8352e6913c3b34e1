//! What a change will probably touch. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::Serialize;

use crate::CommitSummary;
use crate::vocabulary::vocabulary;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Forecast {
    /// In the order of `matched.files`.
    pub files: Vec<LikelyFile>,
    /// The files that usually change with those. For a diff, the ones that it left out.
    pub companions: Vec<Companion>,
    /// The nearest first.
    pub tests: Vec<TestInReach>,
    pub people: Vec<Person>,
    /// The most similar past commits.
    pub precedents: Vec<Precedent>,
    pub lines: Option<LineRange>,
    pub sensitive: Vec<Sensitive>,
    /// What could not be forecast.
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LikelyFile {
    pub path: String,
    pub symbols: Vec<String>,
    pub evidence: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Companion {
    pub path: String,
    /// The likely file that it changes with.
    pub with: String,
    /// How many of that file's recent commits changed both, and how many there were.
    pub together: usize,
    pub commits: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestInReach {
    /// Null for code of a test file that is in no named test.
    pub name: Option<String>,
    pub file: String,
    pub line: u32,
    /// The declaration that it leads to.
    pub reaches: String,
    /// Otherwise it gets there through other code.
    pub is_direct: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Person {
    /// An e-mail address.
    pub author: String,
    /// To the likely files, in the year before the repository's newest.
    pub commits: usize,
    pub newest: CommitSummary,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Precedent {
    pub commit: CommitSummary,
    /// The likely files that it changed.
    pub files: Vec<String>,
    /// Of the product, added and removed. Null if the clone lacks its contents.
    pub lines: Option<u32>,
    pub reverted_by: Option<CommitSummary>,
    /// The first bug fix within 90 days that changed a line which it added.
    pub fixed_by: Option<CommitSummary>,
}

/// Lines of the product, added and removed. For a change that is yet to be made, 80% should lie within it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LineRange {
    pub low: u32,
    pub high: u32,
    pub evidence: String,
}

vocabulary! {
    Sensitivity {
        Authentication = "authentication",
        Validation = "validation",
        Migration = "migration",
        DataDeletion = "data_deletion",
        PublishedApi = "published_api",
    }
}

impl Sensitivity {
    pub fn title(self) -> &'static str {
        match self {
            Self::Authentication => "authentication",
            Self::Validation => "validation",
            Self::Migration => "migrations",
            Self::DataDeletion => "deletion of data",
            Self::PublishedApi => "published API",
        }
    }
}

/// A declaration that the change holds or calls. But for published API, its name or its path gave it away.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Sensitive {
    pub kind: Sensitivity,
    pub name: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LeftOut {
    pub fields: Vec<&'static str>,
    pub reason: String,
}
