//! Paths, names and reasons come from the repository, and must stay text wherever they are shown.

/// Spells out the characters that could steer a terminal, break a line or reorder what is shown.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece<'a> {
    Words(&'a str),
    /// Without its backticks.
    Code(&'a str),
}

/// Splits a sentence at its backticks. If they do not pair up, it has no code.
pub(crate) fn pieces(sentence: &str) -> Vec<Piece<'_>> {
    if sentence.contains("``") || !sentence.matches('`').count().is_multiple_of(2) {
        return vec![Piece::Words(sentence)];
    }
    let kinds = [Piece::Words, Piece::Code].into_iter().cycle();
    sentence.split('`').zip(kinds).map(|(text, kind)| kind(text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_are_spelled_out() {
        assert_eq!(visible("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }

    #[test]
    fn only_paired_backticks_mark_code() {
        assert_eq!(pieces("a `b`."), [Piece::Words("a "), Piece::Code("b"), Piece::Words(".")]);
        assert_eq!(pieces("a `b"), [Piece::Words("a `b")]);
        assert_eq!(pieces("a `` b"), [Piece::Words("a `` b")]);
    }
}
