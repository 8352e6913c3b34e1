//! The types that the arrears crates share. This crate does no I/O.
//!
//! **Internal.** This API changes without notice. The public interface of arrears is its command
//! line, its JSON, its configuration and its stored files.

mod claim;
mod code;
mod collection;
mod edit;
mod explanation;
mod facts;
mod graph;
mod history;
mod ids;
pub mod paths;
mod progress;
mod proof;
mod settings;
mod shapes;
mod sighting;
pub mod wording;

pub use claim::*;
pub use code::*;
pub use collection::*;
pub use edit::*;
pub use explanation::*;
pub use facts::*;
pub use graph::*;
pub use history::*;
pub use ids::*;
pub use progress::*;
pub use proof::*;
pub use settings::*;
pub use shapes::*;
pub use sighting::*;

/// An interned string: copied, compared and hashed as one word.
pub type Name = ustr::Ustr;
