//! Styled lines that know their width. All terminal text passes through here, which disarms it.

use std::fmt::{self, Write};
use std::ops::Range;

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use super::{CODE, PLAIN};
use crate::untrusted::{Piece, pieces, visible};

pub(super) const WIDTH: usize = 100;
/// A longer word is cut or broken like any other.
pub(super) const LONGEST_PATH: usize = 300;

#[derive(Clone, Default)]
pub(super) struct Line {
    cells: Vec<(Style, char)>,
}

impl Line {
    pub fn indented(columns: usize) -> Self {
        Self { cells: vec![(PLAIN, ' '); columns] }
    }

    pub fn styled(style: Style, text: impl AsRef<str>) -> Self {
        Self::default().text(style, text)
    }

    pub fn text(mut self, style: Style, text: impl AsRef<str>) -> Self {
        self.cells.extend(visible(text.as_ref()).chars().map(|character| (style, character)));
        self
    }

    /// Adds a sentence with its code highlighted. The backticks stay, for output without colour.
    pub fn prose(self, style: Style, sentence: impl AsRef<str>) -> Self {
        pieces(sentence.as_ref()).into_iter().fold(self, |line, piece| match piece {
            Piece::Words(words) => line.text(style, words),
            Piece::Code(code) => line.text(CODE.effects(style.get_effects()), format!("`{code}`")),
        })
    }

    pub fn then(mut self, other: Self) -> Self {
        self.cells.extend(other.cells);
        self
    }

    pub fn width(&self) -> usize {
        self.cells.iter().map(columns).sum()
    }

    /// Cuts the end off, if it is wider than `width`. A path is for opening, so one that is cut into stays whole.
    pub fn clip(mut self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let cut = self.cells_within(width.saturating_sub(1));
        let path = self.path_at(cut);
        if path.as_ref().is_none_or(|it| it.end < self.cells.len()) {
            self.cells.truncate(path.map_or(cut, |it| it.end + 1));
            self.cells.push((self.cells.last().map_or(PLAIN, |cell| cell.0), '…'));
        }
        self
    }

    /// The word at a position, if it may be a path.
    fn path_at(&self, at: usize) -> Option<Range<usize>> {
        let is_space = |cell: &(Style, char)| cell.1 == ' ';
        let start = self.cells[..at].iter().rposition(is_space).map_or(0, |it| it + 1);
        let end = self.cells[at..].iter().position(is_space).map_or(self.cells.len(), |it| at + it);
        let is_path = end - start <= LONGEST_PATH && self.cells[start..end].iter().any(|it| it.1 == '/');
        is_path.then_some(start..end)
    }

    /// Splits after the last word that fits, and indents the rest. A path that fits no row runs over the margin.
    fn wrap(mut self, indent: usize) -> (Self, Option<Self>) {
        let fitting = self.cells_within(WIDTH);
        if fitting == self.cells.len() {
            return (self, None);
        }
        let path = self.path_at(fitting);
        let least = if path.is_some() { indent + 2 } else { WIDTH / 2 };
        let space = self.cells[..=fitting].iter().rposition(|cell| cell.1 == ' ').filter(|&at| at > least);
        let space = space.or(path.map(|it| it.end));
        if space == Some(self.cells.len()) {
            return (self, None);
        }
        let rest = Self { cells: self.cells.split_off(space.map_or(fitting, |at| at + 1)) };
        self.cells.truncate(space.unwrap_or(fitting));
        (self, Some(Self::indented(indent).then(rest)))
    }

    fn cells_within(&self, width: usize) -> usize {
        let mut used = 0;
        let fits = |cell: &&(Style, char)| {
            used += columns(cell);
            used <= width
        };
        self.cells.iter().take_while(fits).count()
    }
}

fn columns(cell: &(Style, char)) -> usize {
    cell.1.width().unwrap_or(0)
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for run in self.cells.chunk_by(|a, b| a.0 == b.0) {
            let style = run[0].0;
            write!(out, "{style}")?;
            run.iter().try_for_each(|cell| out.write_char(cell.1))?;
            write!(out, "{style:#}")?;
        }
        out.write_char('\n')
    }
}

/// Lines of at most [`WIDTH`] columns, but for their paths.
#[derive(Default)]
pub(super) struct Screen {
    text: String,
}

impl Screen {
    pub fn line(&mut self, line: Line) {
        self.text.push_str(&line.clip(WIDTH).to_string());
    }

    /// Gives a long line a second row before cutting it.
    pub fn wrapped(&mut self, line: Line, indent: usize) {
        let (first, rest) = line.wrap(indent);
        self.line(first);
        if let Some(rest) = rest {
            self.line(rest);
        }
    }

    /// Gives a long line all the rows that it needs.
    pub fn paragraph(&mut self, line: Line, indent: usize) {
        let mut rest = Some(line);
        while let Some((row, more)) = rest.map(|it| it.wrap(indent.min(WIDTH / 2))) {
            self.line(row);
            rest = more;
        }
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    pub fn finish(self) -> String {
        self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &str) -> Line {
        Line::styled(PLAIN, text)
    }

    #[test]
    fn clipping_counts_columns_not_characters() {
        assert_eq!(plain("日本語.ts").clip(6).to_string(), "日本…\n");
        assert_eq!(plain("exact").clip(5).to_string(), "exact\n");
    }

    #[test]
    fn a_path_is_never_cut_or_broken() {
        assert_eq!(plain("at src/deep/a.ts").clip(6).to_string(), "at src/deep/a.ts\n");
        assert_eq!(plain("at src/deep/a.ts and on").clip(6).to_string(), "at src/deep/a.ts …\n");
        let (path, mut screen) = ("deep/".repeat(30), Screen::default());
        screen.paragraph(plain(&format!("It is at {path} too")), 2);
        assert_eq!(screen.finish(), format!("It is at\n  {path}\n  too\n"));
    }

    #[test]
    fn wrapping_breaks_at_a_space_if_there_is_one() {
        let wrapped = |text: String| {
            let mut screen = Screen::default();
            screen.wrapped(plain(&text), 2);
            screen.finish()
        };
        let full = "x".repeat(WIDTH);
        assert_eq!(wrapped(format!("{full} tail")), format!("{full}\n  tail\n"));
        assert_eq!(wrapped(format!("{full}tail")), format!("{full}\n  tail\n"));
        assert_eq!(wrapped(full.repeat(3)), format!("{full}\n  {}…\n", &full[3..]));
    }
}
