//! The types that the arrears crates share. This crate does no I/O.
//!
//! **Internal.** This API changes without notice. The public interface of arrears is its command
//! line, its JSON, its configuration and its stored files.

pub mod analyze;
mod binding;
mod claim;
mod code;
mod collection;
mod deferral;
mod design;
mod diff;
mod edit;
mod explanation;
mod facts;
mod file_fact;
mod friction;
mod gate;
mod graph;
mod history;
mod ids;
mod issue;
pub mod judge;
mod knowledge;
mod lesson;
mod name;
mod observation;
pub mod paths;
mod plan;
mod progress;
mod proof;
mod report;
mod settings;
mod shapes;
mod signal;
mod sweep;
mod vocabulary;
pub mod wording;

pub use binding::*;
pub use claim::*;
pub use code::*;
pub use collection::*;
pub use deferral::*;
pub use design::*;
pub use diff::*;
pub use edit::*;
pub use explanation::*;
pub use facts::*;
pub use file_fact::*;
pub use friction::*;
pub use gate::*;
pub use graph::*;
pub use history::*;
pub use ids::*;
pub use issue::*;
pub use knowledge::*;
pub use lesson::*;
pub use name::Name;
pub use observation::*;
pub use plan::*;
pub use progress::*;
pub use proof::*;
pub use report::*;
pub use settings::*;
pub use shapes::*;
pub use signal::*;
pub use sweep::*;
