//! Keeps repository text from becoming Markdown or HTML.

use crate::untrusted::{Piece, pieces, visible};

/// A sentence whose only markup is its code spans.
pub(super) fn prose(sentence: &str) -> String {
    let escape = |piece| match piece {
        Piece::Words(text) => words(text),
        Piece::Code(text) => code(text),
    };
    pieces(sentence).into_iter().map(escape).collect()
}

/// A code span, with a fence longer than any run of backticks inside it.
pub(super) fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", visible(text))
}

/// A bar ends a cell even inside a code span, unless a backslash stands before it.
pub(super) fn cell(escaped: &str) -> String {
    escaped.replace("\\|", "|").replace('|', "\\|")
}

fn words(text: &str) -> String {
    let characters: Vec<char> = visible(text).chars().collect();
    let is_alphanumeric =
        |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::with_capacity(text.len());
    for (at, &character) in characters.iter().enumerate() {
        let is_markup = match character {
            // Inside a word it means nothing, and snake_case is easier to read unescaped.
            '_' => !(is_alphanumeric(at.checked_sub(1)) && is_alphanumeric(Some(at + 1))),
            _ => r"\`*[]<>&|~#$".contains(character),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_spans_survive_as_markup() {
        assert_eq!(prose("`a<b>` in <b>[x]|y\n"), r"`a<b>` in \<b\>\[x\]\|y\\n");
        assert_eq!(prose("my_app/__init__.py `"), r"my_app/\_\_init\_\_.py \`");
    }

    #[test]
    fn code_cannot_close_its_own_span() {
        assert_eq!(code("a``<b>"), "``` a``<b> ```");
    }
}
