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

/// Something in a text that its author may have meant to take out again.
#[derive(Clone, Debug, PartialEq)]
pub struct Residue {
    pub kind: ResidueKind,
    pub line: u32,
    /// Its line from where it starts. For a comment, that is the code in it.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResidueKind {
    ConflictMarker,
    Breakpoint,
    /// A call that only serves debugging, or output that reads like it.
    DebugOutput,
    /// Output of bare values, with no sentence for a reader.
    BareOutput,
    /// Any other output.
    Output,
    Stub,
    CommentedCode,
}
