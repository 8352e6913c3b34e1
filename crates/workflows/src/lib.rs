//! Runs, and the workflows that use them. This crate neither parses arguments nor prints.
//!
//! **Internal.** This API changes without notice. The public interface of arrears is its command
//! line, its JSON, its configuration and its stored files.

pub mod analyze;
mod archive;
pub mod backlog;
mod bench;
pub mod collect;
mod context;
pub mod defers;
mod diff;
pub mod editor;
mod edits;
mod error;
mod files;
pub mod fuzz;
pub mod gates;
mod gh;
pub mod graph;
pub mod judge;
pub mod keep;
pub mod learn;
mod ledger;
pub mod lesson;
mod loader;
mod lookup;
mod output;
mod owners;
mod pages;
pub mod patch;
mod patterns;
pub mod plan;
mod preferences;
pub mod prospect;
mod pulls;
mod quoting;
pub mod recurring;
pub mod report;
pub mod retire;
pub mod runs;
mod settings;
pub mod settle;
mod shell;
pub mod sweep;
pub mod why;

pub use arrears_facts::Workspace;
pub use context::{Clock, Context, Folders};
pub use error::{Error, ErrorReport, Result};
pub use output::write_output;
pub use quoting::source_reader;
pub use shell::Permission;
