//! Where something stands in a file.

use serde::{Deserialize, Serialize};

/// A stretch of a file. Bytes are offsets into its decoded text; lines count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
    pub start_line: u32,
    pub end_line: u32,
}

impl Extent {
    pub fn lines(&self) -> u32 {
        self.end_line - self.start_line + 1
    }
}
