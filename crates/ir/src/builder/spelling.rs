//! What can be told from the text of an expression, alike in every language.

use std::ops::Range;

use arrears_model::Given;

use crate::name_hash;
use crate::text::ByteClass;

const LONGEST_LITERAL: usize = 48;
const WORD_LITERALS: &[&str] = &["true", "false", "True", "False", "null", "None", "nil", "undefined"];

pub fn is_word_literal(text: &str) -> bool {
    WORD_LITERALS.contains(&text)
}

pub fn given(text: &str) -> Given {
    let digits = text.strip_prefix('-').unwrap_or(text);
    match text.as_bytes() {
        _ if text.len() > LONGEST_LITERAL => Given::Other,
        [open @ (b'"' | b'\''), inside @ .., close] if open == close && !inside.contains(open) => {
            Given::Literal(format!("\"{}\"", &text[1..text.len() - 1]).into())
        }
        _ if is_word_literal(text) || is_number(digits) => Given::Literal(text.into()),
        _ => Given::Other,
    }
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && !text.contains("..")
        && text.bytes().all(|byte| is_word_byte(byte) || byte == b'.')
}

static WORD: ByteClass = ByteClass::alphanumeric_and(b"_$").and_not_ascii();

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    WORD.has(byte)
}

/// The hashes of the names that may be set somewhere in the text. It errs toward yes. `declared` are
/// the sorted offsets of names that only declare a member.
pub fn written_names(text: &str, declared: &[u32]) -> Vec<u32> {
    let (bytes, mut written) = (text.as_bytes(), Vec::new());
    for Range { start, end } in WORD.runs(text) {
        if may_set(&bytes[..start], &bytes[end..]) && declared.binary_search(&(start as u32)).is_err() {
            written.push(name_hash(&text[start..end]));
        }
    }
    written.sort_unstable();
    written.dedup();
    written.shrink_to_fit();
    written
}

fn may_set(before: &[u8], after: &[u8]) -> bool {
    match after.trim_ascii_start() {
        [b'=', b'=' | b'>', ..] | [b'<' | b'>' | b'!', b'=', ..] => false,
        // A method or an index may change what it holds.
        [b'=' | b':' | b'.' | b'[' | b'"' | b'\'', ..] | [b'+', b'+', ..] | [b'-', b'-', ..] => true,
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'|' | b'&' | b'^' | b'?', rest @ ..] => {
            matches!(rest, [b'=', ..] | [b'|' | b'&' | b'?', b'=', ..])
        }
        [next, rest @ ..] if before.ends_with(b".") => {
            let path =
                before.iter().rev().take(200).take_while(|&&it| is_word_byte(it) || it == b'.').count();
            let before = &before[..before.len() - path];
            let is_one_of_several = || {
                let mut line = rest.iter().take(200).take_while(|&&it| !matches!(it, b'\n' | b'(' | b')'));
                *next == b',' && line.any(|&it| it == b'=')
            };
            before.ends_with(b"&") || before.ends_with(b"&mut ") || is_one_of_several()
        }
        [b',' | b'}' | b'(', ..] => {
            matches!(before.trim_ascii_end(), [.., b'{' | b',']) || before.ends_with(b"async ")
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_plain_value_is_a_literal() {
        assert_eq!(given("'a'"), given("\"a\""));
        assert_eq!(["-1.5", "None"].map(given), ["-1.5", "None"].map(|it| Given::Literal(it.into())));
        assert_eq!(["'a' + 'b'", "0..9", "name", "1 + 2"].map(given), [Given::Other; 4]);
    }

    #[test]
    fn a_read_is_told_from_a_write() {
        let sets = |text: &str| written_names(text, &[]).contains(&name_hash("x"));
        for text in [
            "o.x = 1",
            "{ x: 1 }",
            "f(x=1)",
            "{ a, x }",
            "f(&o.x)",
            "o.x ??= 1",
            "o.x, e = f()",
            "o.x.push(1)",
        ] {
            assert!(sets(text), "{text}");
        }
        for text in ["o.x == 1", "f(o.x, 2)", "if o.x {", "o.x ?? 1", "x?: number", "a && o.x;", "o.x >= 1"] {
            assert!(!sets(text), "{text}");
        }
    }
}
