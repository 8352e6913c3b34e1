//! What a change did to the text of files.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct FileDiff {
    /// Where it is now, or was if it is gone.
    pub path: String,
    /// `None` if it is new.
    pub old_path: Option<String>,
    pub before: String,
    pub after: String,
    /// A change of indentation or of line endings makes none.
    pub hunks: Vec<Hunk>,
}

/// Lines, from 1, that others took the place of. Either side may be empty.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl Hunk {
    /// Whether one side of a hunk changes the lines from `first` to `last`.
    pub fn meets(side: &Range<u32>, first: u32, last: u32) -> bool {
        side.start <= last && side.end > first
    }
}

impl FileDiff {
    pub fn adds(&self, line: u32) -> bool {
        self.hunks.iter().any(|it| it.new.contains(&line))
    }

    /// In today's lines, with both ends.
    pub fn changes(&self, first: u32, last: u32) -> bool {
        self.hunks.iter().any(|it| Hunk::meets(&it.new, first, last))
    }

    /// Where an old line that did not change is now.
    pub fn line_now(&self, old: u32) -> u32 {
        self.hunks.iter().rfind(|it| it.old.end <= old).map_or(old, |it| old - it.old.end + it.new.end)
    }
}
