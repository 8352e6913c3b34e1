//! What a file is lowered to, and what a language has to provide. Nothing here names one, or parses one.
//!
//! **Internal.** This API changes without notice.

mod builder;
pub mod classify;
pub mod depth;
mod ecosystem;
pub mod edit;
mod file_ir;
pub mod installed;
pub mod json;
pub mod knowledge;
mod language;
mod lines;
pub mod lockfile;
pub mod manifest;
pub mod markers;
mod problem;
pub mod project;
mod registry;
pub mod resolver;
pub mod resources;
pub mod search;
pub mod spelling;
pub mod text;
pub mod top_level;
mod tree;
pub mod xml;
pub mod yaml;

pub use builder::{Actual, Arguments, Builder, Formal, Function, Locals, Reached, Span, is_word_byte};
pub use classify::Classifier;
pub use ecosystem::*;
pub use file_ir::*;
pub use language::*;
pub use lines::Lines;
pub use problem::Problem;
pub use registry::{Registry, SUMMARIES, Support};
pub use tree::Tree;
