//! The names that commented-out code uses.

use crate::text::{identifiers, is_identifier_char};

/// Each with its offset: what a line that is all comment calls, or has as a tag.
pub fn uses(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let starts = memchr::memchr2_iter(b'/', b'#', text.as_bytes()).filter(|&at| {
        let before = text[..at].trim_end_matches([' ', '\t', '{']);
        before.is_empty() || before.ends_with('\n')
    });
    let code = starts.filter_map(|at| Some((code_in(text[at..].lines().next()?)?, at)));
    code.flat_map(|(code, at)| used_in(code).map(move |name| (name, at)))
}

fn code_in(line: &str) -> Option<&str> {
    let body = ["//", "/*", "#"].iter().find_map(|it| line.strip_prefix(it))?;
    let code = body.trim_end().trim_end_matches('}').trim_end_matches("*/").trim();
    let is_word = |it: &&str| it.chars().all(char::is_alphabetic);
    let words = || code.split_whitespace();
    // Documentation, attributes and directives go on with a mark, and prose with three plain words in a row.
    (!body.starts_with(['/', '*', '!', '[', ':'])
        && (code.ends_with([';', ')', '(', '{', '>', ',']) || code.starts_with('<'))
        && !words()
            .zip(words().skip(1))
            .zip(words().skip(2))
            .any(|((a, b), c)| [a, b, c].iter().all(is_word)))
    .then_some(code)
}

fn used_in(code: &str) -> impl Iterator<Item = &str> {
    let called =
        code.match_indices('(').filter_map(|(at, _)| code[..at].rsplit(|it| !is_identifier_char(it)).next());
    let tags = code
        .match_indices('<')
        .map(|(at, _)| &code[at + 1..])
        .filter(|it| it.starts_with(char::is_uppercase));
    called.chain(tags.filter_map(|it| identifiers(it).next())).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_prose() {
        let text = "// tidy(load(1));\n  # jobs.pause()\n{/* <Banner wide /> */}\n\
                    /// total(cart);\n// It is slower than sort()\n#[derive(Debug)]\nrun(); // stop();\n";
        assert_eq!(Vec::from_iter(uses(text).map(|it| it.0)), ["tidy", "load", "pause", "Banner"]);
    }
}
