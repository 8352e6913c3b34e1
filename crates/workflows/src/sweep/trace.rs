//! How an item is known again by a later sweep.

use std::path::Path;

use arrears_analysis::sweep::Harvest;
use arrears_git::Git;
use arrears_model::{FollowUp, FollowUpKind, Issue, Sweep, SweepInputs};
use serde::{Deserialize, Serialize};

use super::{HARVESTING, WORKFLOW};
use crate::backlog::Book;
use crate::runs::Store;
use crate::{Context, Error, Result};

/// An issue has it as `context.sweep`.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub id: String,
    pub kind: FollowUpKind,
    path: String,
    parts: Vec<String>,
    pub check: String,
    pub inputs: SweepInputs,
    /// With no branch, a piece of work goes by its base.
    pub branch: String,
    /// The branches on which it was put off.
    pub put_off_on: Vec<String>,
}

/// What a fresh harvest says of an item.
pub enum Standing<'a> {
    Open(&'a FollowUp),
    /// Why, as a clause.
    Unknown(String),
    Finished,
}

pub fn work_of(sweep: &Sweep) -> String {
    sweep.branch.clone().or(sweep.inputs.base.clone()).unwrap_or_default()
}

impl Trace {
    pub fn new(item: &FollowUp, sweep: &Sweep) -> Self {
        Self {
            id: item.id.clone(),
            kind: item.kind,
            path: item.path.clone(),
            parts: item.parts.clone(),
            check: item.check.clone(),
            inputs: sweep.inputs.clone(),
            branch: work_of(sweep),
            put_off_on: Vec::new(),
        }
    }

    pub fn all(sweep: &Sweep) -> Vec<Self> {
        sweep.candidates.iter().map(|it| Self::new(it, sweep)).collect()
    }

    pub fn of(issue: &Issue) -> Option<Self> {
        Self::deserialize(issue.context.other.get(WORKFLOW)?).ok()
    }

    /// From the newest run that found the item, or else from the backlog, which other checkouts have too.
    pub fn find(context: &Context<'_>, id: &str) -> Result<Self> {
        let runs = Store::of(&context.folders.root).runs().filter(|it| it.id.workflow == WORKFLOW);
        let saved = runs.filter_map(|it| it.result_of::<Vec<Self>>(context, HARVESTING).ok()?).flatten();
        let book = Book::open(context)?;
        let found = saved.chain(book.issues().filter_map(Self::of)).find(|it| it.id == id);
        found.ok_or_else(|| {
            Error::new(
                format!("No sweep here has found `{id}`."),
                "`arrears sweep` gives each item with its check.",
            )
        })
    }

    /// A file that is gone may have moved, with the item in it.
    pub fn has(&self, root: &Path, kind: FollowUpKind, path: &str, part: &str) -> bool {
        self.kind == kind
            && self.parts.iter().any(|it| it == part)
            && (self.path == path || !root.join(&self.path).exists())
    }

    pub fn standing<'a>(&self, root: &Path, harvest: &'a Harvest) -> Standing<'a> {
        let is_it = |item: &&FollowUp| item.parts.iter().any(|it| self.has(root, item.kind, &item.path, it));
        let unknown = || harvest.blindness(self.kind, &self.path).map(Standing::Unknown);
        harvest
            .follow_ups
            .iter()
            .find(is_it)
            .map(Standing::Open)
            .or_else(unknown)
            .unwrap_or(Standing::Finished)
    }

    /// Whether its branch is still there, with commits that this checkout lacks.
    pub fn is_elsewhere(&self, git: Git) -> Result<bool> {
        let Some(tip) = git.commit(&format!("refs/heads/{}", self.branch))? else { return Ok(false) };
        Ok(git.merge_base("HEAD", &tip)? != Some(tip))
    }
}
