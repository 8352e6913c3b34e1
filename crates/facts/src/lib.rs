//! From a [`Snapshot`](arrears_vfs::Snapshot) of a repository to [`Facts`](arrears_model::Facts). This crate has the
//! languages, the cache and the driver. It knows no syntax, and does not decide what is debt.
//!
//! **Internal.** This API changes without notice.

mod build;
mod cache;
mod coverage;
mod error;
mod external;
mod file_facts;
pub mod fuzz;
mod history;
mod languages;
mod learn;
mod project;
mod read;
mod readmes;
mod reports;
mod residue;
mod workspace;

pub use arrears_ir::knowledge::Frameworks;
pub use build::build;
pub use cache::Cache;
pub use error::Error;
pub use external::add_observations;
pub use file_facts::finds_sample;
pub use history::{Effort, Past, Region, Search};
pub use languages::registry;
pub use learn::{Learned, LearnedModule, learn};
pub use read::{ReadOptions, commit, working_tree};
pub use residue::residue;
pub use workspace::Workspace;
