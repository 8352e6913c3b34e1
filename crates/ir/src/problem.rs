//! Why a file is a gap.

use serde::{Deserialize, Serialize};

use crate::Lines;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub line: Option<u32>,
    pub reason: String,
}

impl Problem {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { line: None, reason: reason.into() }
    }

    pub fn syntax(text: &str, offset: usize, message: impl std::fmt::Display) -> Self {
        Self { line: Some(Lines::new(text).of(offset as u32)), reason: format!("syntax error: {message}") }
    }
}
