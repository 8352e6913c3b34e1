//! What `arrears patch` is asked to do.

use arrears_model::Lens;

use crate::Permission;

pub struct Request<'a> {
    /// Of findings or claims. None means all.
    pub ids: &'a [String],
    /// Unless there are none, only these.
    pub lenses: &'a [Lens],
    pub closed_world: bool,
    /// How many lines the patch may add and remove, besides those of lockfiles.
    pub max_lines: Option<usize>,
    pub delivery: Delivery,
    pub tools: &'a Tools,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Diff,
    Apply,
    Branch,
    PullRequest,
}

/// Which of the project's commands may run.
pub enum Tools {
    None,
    /// Its formatters and lockfile tools.
    Execute(Permission),
    /// Also its build, linters and tests.
    Prove(Permission),
}

impl Tools {
    pub(super) fn permission(&self) -> Option<&Permission> {
        if let Self::Execute(it) | Self::Prove(it) = self { Some(it) } else { None }
    }
}

/// Where a branch starts.
pub(crate) struct Base {
    /// The branch that it is to be merged into.
    pub branch: String,
    pub commit: String,
}
