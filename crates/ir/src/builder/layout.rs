//! The comments that belong to a declaration.

use std::ops::Range;

/// Where a declaration starts once the comments directly above it are counted in.
pub fn start_with_comments(text: &str, comments: &[Range<u32>], mut start: u32) -> u32 {
    let above = comments.partition_point(|comment| comment.end <= start);
    for comment in comments[..above].iter().rev() {
        let between = &text[comment.end as usize..start as usize];
        let adjacent = between.trim_start().is_empty() && between.matches('\n').count() <= 1;
        let before = text[..comment.start as usize].trim_end_matches([' ', '\t']);
        let on_own_line = before.is_empty() || before.ends_with('\n');
        if !adjacent || !on_own_line || is_file_header(&text[comment.start as usize..comment.end as usize]) {
            break;
        }
        start = comment.start;
    }
    start
}

/// Whether a comment concerns the whole file, and not the declaration below it.
fn is_file_header(comment: &str) -> bool {
    const NOTICES: &[&str] =
        &["Copyright", "SPDX-", "coding:", "frozen_string_literal", "typed:", "<reference "];
    const TAGS: &[&str] = &[
        "license",
        "ts-nocheck",
        "ts-check",
        "jsx",
        "flow",
        "typedef",
        "callback",
        "import ",
        "jest-environment",
        "vitest-environment",
    ];
    comment.starts_with("#!")
        || NOTICES.iter().any(|word| comment.contains(word))
        || comment.split('@').skip(1).any(|rest| TAGS.iter().any(|tag| rest.starts_with(tag)))
}

/// What stands between comments such as `generated start` and `generated end`. An edit there would be overwritten.
pub fn generated_regions(text: &str, comments: &[Range<u32>]) -> Vec<Range<u32>> {
    const LONGEST_MARK: u32 = 60;
    let (mut regions, mut start) = (Vec::new(), None);
    for comment in comments.iter().filter(|it| it.end - it.start <= LONGEST_MARK) {
        let mark = &text[comment.start as usize..comment.end as usize];
        let says =
            |word: &str| mark.split(|it: char| !it.is_alphabetic()).any(|it| it.eq_ignore_ascii_case(word));
        match start {
            _ if !mark.contains("enerated") && !mark.contains("ENERATED") => {}
            None if says("start") || says("begin") => start = Some(comment.end),
            Some(from) if says("end") => {
                regions.push(from..comment.start);
                start = None;
            }
            _ => {}
        }
    }
    regions
}

/// The reason in an `arrears: keep <reason>` comment. The words must open a line of the comment, so
/// that prose about the feature keeps nothing.
pub fn keep_reason(comment: &str) -> Option<&str> {
    comment.lines().find_map(|line| {
        let rest =
            line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`').strip_prefix("arrears:")?;
        let reason = rest.trim_start().strip_prefix("keep")?;
        let is_whole_word = !reason.starts_with(char::is_alphanumeric);
        is_whole_word.then(|| reason.trim_end().trim_end_matches("*/").trim_matches([' ', ':', '-', '\t']))
    })
}

/// Where a text speaks of running something at an interactive prompt.
pub fn prompts(text: &str) -> impl Iterator<Item = usize> {
    const PHRASES: [(&[&str], &str); 3] = [
        (&["from", "from a", "from the", "from the browser", "rails"], " console"),
        (&["from a", "from the"], " debugger"),
        (&["django"], " shell"),
    ];
    PHRASES.into_iter().flat_map(move |(openings, word)| {
        memchr::memmem::find_iter(text.as_bytes(), word).filter(move |&at| {
            let before = |length| at.checked_sub(length).and_then(|start| text.get(start..at));
            openings.iter().any(|it| before(it.len()).is_some_and(|words| words.eq_ignore_ascii_case(it)))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keep_comment_gives_its_reason() {
        assert_eq!(keep_reason("/* arrears: keep called by the kiosk */"), Some("called by the kiosk"));
        assert_eq!(keep_reason("#arrears:keep"), Some(""));
        assert_eq!(keep_reason("// arrears: keeps going"), None);
        assert_eq!(keep_reason("// write `arrears: keep` above it"), None);
    }
}
