//! Turns results into each output format. This crate decides nothing about them, and does no I/O.
//!
//! **Internal.** This API changes without notice. The public interface of arrears is its command
//! line, its JSON, its configuration and its stored files.

pub mod annotations;
mod debt_phrases;
#[cfg(test)]
mod fixtures;
mod forecast;
mod friction;
mod groups;
pub mod html;
pub mod markdown;
mod phrases;
mod retirement;
pub mod terminal;
mod untrusted;

pub use friction::step;

/// A document as indented JSON, ending in a newline.
pub fn json(document: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(document).expect("our documents have only string keys") + "\n"
}
