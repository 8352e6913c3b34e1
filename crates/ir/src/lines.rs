//! From byte offsets to lines.

use std::ops::Range;

use arrears_model::Extent;

pub struct Lines {
    starts: Vec<u32>,
    length: u32,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self { starts: std::iter::once(0).chain(breaks).collect(), length: text.len() as u32 }
    }

    /// The line that holds a byte.
    pub fn of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn count(&self) -> u32 {
        self.starts.partition_point(|&start| start < self.length) as u32
    }

    pub fn extent(&self, range: Range<u32>) -> Extent {
        let end_line = self.of(range.end.saturating_sub(1).max(range.start));
        Extent { start: range.start, end: range.end, start_line: self.of(range.start), end_line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_line_counts_with_or_without_a_line_break() {
        assert_eq!(
            [Lines::new("a\nb").count(), Lines::new("a\nb\n").count(), Lines::new("").count()],
            [2, 2, 0]
        );
    }
}
