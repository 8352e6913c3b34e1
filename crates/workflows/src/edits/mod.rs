//! Plans edits to the working tree's source, writes them and takes them back, for every workflow that does so.

mod apply;
mod backup;
mod plan;

pub(crate) use apply::{Lock, apply, edits, warn_if_half_applied};
pub(crate) use backup::Edit;
pub(crate) use plan::{Plan, clash};
