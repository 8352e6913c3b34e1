//! The run mechanism that all workflows share.
//!
//! A run is a folder with an invocation, a log of events and the artifacts of its stages. Saving
//! one is a convenience: when it fails, the workflow goes on and the user gets a warning.

pub(crate) mod document;
mod events;
mod id;
mod listing;
mod run;
mod saved;
mod stages;
mod store;

pub use events::Event;
pub use listing::{RunList, RunSummary, list};
pub(crate) use run::Run;
pub use run::Start;
pub(crate) use saved::SavedRun;
pub use saved::{Invocation, RunStatus};
pub use stages::Artifact;
pub(crate) use stages::Stages;
pub(crate) use store::Store;
