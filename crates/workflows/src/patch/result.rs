//! What `arrears patch` prints.

use arrears_model::{Applicability, Boundary, Check, ClaimId, FindingId, LastCaller, Move, wording};
use schemars::JsonSchema;
use serde::Serialize;

use crate::bench::Failure;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Patch {
    pub schema: &'static str,
    /// The run of `collect` whose options were used, if there was one.
    pub run: Option<String>,
    /// Null unless it carries out a design of `prospect`.
    pub design: Option<Redesign>,
    pub applied: bool,
    /// The folder with the files as they were, if any was changed.
    pub backup: Option<String>,
    /// Those that were asked for, those on the dead code that refers to them, and those on what they leave unused.
    pub claims: Vec<ClaimId>,
    /// The same by finding, in the order of their payoff. On a branch, each is a commit.
    pub parts: Vec<Part>,
    /// The checks that the claims passed.
    pub checks: Vec<Check>,
    pub files: Vec<PatchedFile>,
    /// Text that still names what is removed, and cannot be edited safely.
    pub mentions: Vec<Mention>,
    /// The formatters and lockfile tools that `--execute` ran.
    pub executed: Vec<String>,
    pub proof: Option<Proof>,
    /// Null unless commits were made.
    pub branch: Option<Branch>,
    pub pull_request: Option<PullRequest>,
    /// The findings that `--all` leaves to a person.
    pub skipped: Vec<Skipped>,
    /// What to know before applying it.
    pub cautions: Vec<String>,
    /// What brings the lockfiles up to date afterwards.
    pub follow_up: Vec<String>,
    /// For `git apply`. Null if some file is not UTF-8; the text format has it all the same.
    #[serde(serialize_with = "as_text")]
    #[schemars(with = "Option<String>")]
    pub diff: Vec<u8>,
}

impl Patch {
    pub const SCHEMA: &str = "arrears.patch/1";

    /// `3 findings, -120 lines in 4 files`.
    pub fn summary(&self) -> String {
        let [removed, added] = [|it: &PatchedFile| it.lines_removed, |it: &PatchedFile| it.lines_added]
            .map(|lines| self.files.iter().map(lines).sum::<usize>());
        let added = if added > 0 { format!("+{} ", wording::number(added)) } else { String::new() };
        let noun = if self.branch.is_some() {
            "commit"
        } else if self.design.is_some() {
            "design"
        } else {
            "finding"
        };
        let parts = wording::count(self.parts.len(), noun);
        format!(
            "{parts}, {added}-{} in {}",
            wording::count(removed, "line"),
            wording::count(self.files.len(), "file")
        )
    }
}

fn as_text<S: serde::Serializer>(bytes: &[u8], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    str::from_utf8(bytes).ok().serialize(serializer)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PatchedFile {
    pub path: String,
    pub deleted: bool,
    pub created: bool,
    pub lines_removed: usize,
    pub lines_added: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Skipped {
    pub claim: ClaimId,
    /// Whether there is a patch for it at all.
    pub is_mechanical: bool,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Redesign {
    /// As in `0003-prospect/c1/a`.
    pub id: String,
    pub title: String,
    /// What it is meant to relieve.
    pub friction: String,
    pub moves: Vec<Move>,
    /// For `arrears.toml`, which the patch does not change.
    pub boundaries: Vec<Boundary>,
}

/// A finding, or several that have to go together.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Part {
    pub title: String,
    pub findings: Vec<FindingId>,
    pub items: Vec<Item>,
    /// From CODEOWNERS.
    pub owners: Vec<String>,
    pub commit: Option<String>,
    /// The later commits that build on it, and so have to be reverted first.
    pub needed_by: Vec<String>,
}

/// A claim that is carried out.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Item {
    pub claim: ClaimId,
    pub statement: String,
    /// A file, or a file and a line, before the patch.
    pub place: String,
    pub lines: u32,
    pub applicability: Applicability,
    /// It is unused only once the rest is gone.
    pub is_leftover: bool,
    pub last_caller: Option<LastCaller>,
}

impl Item {
    /// Its statement with its place, spelled as given, unless it has that already.
    pub fn placed(&self, place: &str) -> String {
        if self.statement.contains(&self.place) {
            self.statement.clone()
        } else {
            wording::with_place(self.statement.clone(), place)
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Mention {
    pub file: String,
    /// After the patch.
    pub line: usize,
    /// The name or the path that it has.
    pub name: String,
    pub text: String,
}

/// What `--prove` did.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Proof {
    /// The commands that pass with the patch.
    pub passed: Vec<String>,
    /// Those that fail without it, and so show nothing.
    pub failing_before: Vec<Failed>,
    /// The parts that were left out because a command fails with them.
    pub dropped: Vec<Dropped>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failed {
    /// A clause that names the command.
    pub what: String,
    /// The end of what it printed.
    pub output: String,
}

impl From<&Failure> for Failed {
    fn from(failure: &Failure) -> Self {
        Self { what: failure.what.clone(), output: failure.excerpt() }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Dropped {
    pub title: String,
    pub claims: Vec<ClaimId>,
    pub failure: Failed,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Branch {
    pub name: String,
    /// The commit that it starts from.
    pub base: String,
    pub tip: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    /// Otherwise an open one was updated.
    pub is_new: bool,
}

/// What `arrears patch --undo` did.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Undo {
    pub schema: &'static str,
    /// The backup that was used up.
    pub backup: String,
    /// The files that were put back. Those that were already as before are not listed.
    pub files: Vec<String>,
}

impl Undo {
    pub const SCHEMA: &str = "arrears.undo/1";
}
