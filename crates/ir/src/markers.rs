//! Markers and suppressions in comments, and the code that skips a test or silences a warning.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use arrears_model::SignalKind::{self, *};
use arrears_model::{FactKind, FileFact};

use crate::text;

/// What a byte of source is part of.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Code,
    /// One that starts at this offset.
    Comment(usize),
    String,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Setting {
    /// It opens a line of a comment, or has a colon or an author after it.
    Label,
    /// It opens a line of a comment.
    Directive,
    /// It opens a line of code.
    Code,
    /// The same, in the outermost block of a function.
    Unconditional,
    /// It opens a line of code, and a title follows.
    Titled,
}

const SIGNS: &[(SignalKind, Setting, &[&str])] = &[
    (TodoComment, Setting::Label, &["TODO"]),
    (TodoComment, Setting::Directive, &["todo:", "Todo:", "ToDo:", "@todo"]),
    (Fixme, Setting::Label, &["FIXME"]),
    (Fixme, Setting::Directive, &["fixme:"]),
    (Hack, Setting::Label, &["HACK"]),
    (Xxx, Setting::Label, &["XXX"]),
    (Defer, Setting::Directive, &["defer:"]),
    (
        Suppression,
        Setting::Directive,
        &[
            "eslint-disable",
            "oxlint-disable",
            "stylelint-disable",
            "biome-ignore",
            "@ts-ignore",
            "@ts-nocheck",
            "@ts-expect-error",
            "noqa",
            "type: ignore",
            "pyright: ignore",
            "pylint: disable",
            "nosec",
            "nolint",
            "NOLINT",
            "lint:ignore",
            "NOSONAR",
            "NOPMD",
            "shellcheck disable",
            "rubocop:disable",
            "hadolint ignore",
            "tflint-ignore",
        ],
    ),
    (
        Suppression,
        Setting::Code,
        &["#[allow(", "#![allow(", "@Suppress(", "@SuppressWarnings(", "[SuppressMessage("],
    ),
    (
        SkippedTest,
        Setting::Code,
        &[
            "@pytest.mark.skip",
            "@unittest.skip",
            "@skip(",
            "#[ignore",
            "@Disabled",
            "@Ignore",
            "[Fact(Skip",
            "[Theory(Skip",
            "[Ignore(",
        ],
    ),
    (
        FocusedTest,
        Setting::Titled,
        &[
            "it.only(",
            "test.only(",
            "describe.only(",
            "test.describe.only(",
            "fdescribe(",
            "fit(",
            "it.concurrent.only(",
            "test.concurrent.only(",
        ],
    ),
    (FocusedTest, Setting::Code, &["it.only.each", "test.only.each", "describe.only.each"]),
    (SkippedTest, Setting::Code, &["it.skip.each", "test.skip.each", "describe.skip.each"]),
    (SkippedTest, Setting::Unconditional, &["t.Skip(", "t.Skipf(", "t.SkipNow("]),
    (
        SkippedTest,
        Setting::Titled,
        &[
            "it.skip(",
            "test.skip(",
            "describe.skip(",
            "xit(",
            "xtest(",
            "xdescribe(",
            "it.todo(",
            "test.todo(",
            "test.fixme(",
            "it.concurrent.skip(",
            "test.concurrent.skip(",
        ],
    ),
];

static FINDER: LazyLock<(AhoCorasick, Vec<(SignalKind, Setting)>)> = LazyLock::new(|| {
    let each =
        || SIGNS.iter().flat_map(|&(kind, place, signs)| signs.iter().map(move |sign| (sign, (kind, place))));
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(each().map(|it| it.0));
    (finder.expect("the signs are few and short"), each().map(|it| it.1).collect())
});

/// `region` is asked only where a sign stands.
pub fn find(text: &str, mut region: impl FnMut(usize) -> Region) -> Vec<FileFact> {
    let (finder, meanings) = &*FINDER;
    let (mut file_facts, mut line, mut counted) = (Vec::<FileFact>::new(), 1, 0);
    for found in finder.find_iter(text) {
        let ((kind, place), at) = (meanings[found.pattern().as_usize()], found.start());
        let (sign, after) = (&text[found.range()], &text[found.end()..]);
        let continues =
            sign.ends_with(text::is_identifier_char) && after.starts_with(text::is_identifier_char);
        if continues || text[..at].ends_with(text::is_identifier_char) {
            continue;
        }
        let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
        let (indent, rest) = (&text[start..at], text[at..].lines().next().unwrap_or_default());
        let is_marker = match (place, region(at)) {
            (Setting::Label | Setting::Directive, Region::Comment(opened)) => {
                let before = &text[opened.max(start)..at];
                let opens = !before
                    .rsplit('#')
                    .next()
                    .unwrap_or_default()
                    .contains(|it: char| it.is_alphanumeric() || "`'\"".contains(it));
                let is_quoted = before.matches(['`', '"']).count() % 2 == 1;
                let is_word =
                    !after.starts_with(['-', '.', '/']) || !after[1..].starts_with(char::is_alphanumeric);
                !is_quoted
                    && if place == Setting::Label {
                        is_word && (opens || after.starts_with([':', '('])) && !before.ends_with('.')
                    } else {
                        opens
                    }
            }
            (Setting::Code, Region::Code) => indent.trim().is_empty(),
            (Setting::Unconditional, Region::Code) => indent == "\t",
            (Setting::Titled, Region::Code) => {
                indent.trim().is_empty() && after.trim_start().starts_with(['"', '\'', '`'])
            }
            _ => false,
        };
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[std::mem::replace(&mut counted, at)..at]).count()
            as u32;
        let what = FactKind::Marker(kind);
        if is_marker && file_facts.last().is_none_or(|last| (last.line, &last.what) != (line, &what)) {
            let code = if place <= Setting::Directive {
                rest.split("*/").next().and_then(|it| it.split("-->").next())
            } else {
                None
            };
            let mut said = code.unwrap_or(rest).trim_end().to_owned();
            if kind == Defer && said.ends_with(',') {
                // Its trigger is on the next line, if the comment goes on.
                let next = text[at..].split_inclusive('\n').next().map_or(text.len(), |it| at + it.len());
                let words = text[next..].lines().next().unwrap_or_default();
                let indent = words.len() - words.trim_start_matches(|it: char| !it.is_alphanumeric()).len();
                if indent < words.len() && region(next + indent) != Region::Code {
                    said = format!("{said} {}", words[indent..].split("*/").next().unwrap_or_default());
                }
            }
            let context = match (kind, region(at)) {
                (Suppression, _) => reason_for(&said, text, start).to_owned(),
                (_, Region::Comment(opened)) if kind != Defer => rest_of_comment(text, opened, start),
                _ => String::new(),
            };
            file_facts.push(FileFact::new(line, &said, what).with_context(&context));
        }
    }
    file_facts
}

/// The lines that go on with the sentence of a marker. Its comment starts at `opened`, and its line at `start`.
fn rest_of_comment(text: &str, opened: usize, start: usize) -> String {
    let opener = text[opened..].split(|it: char| !it.is_ascii_punctuation()).next().unwrap_or_default();
    let closer =
        [("/*", "*/"), ("<!--", "-->")].into_iter().find(|it| opener.starts_with(it.0)).map(|it| it.1);
    let end = closer.and_then(|it| text[start..].find(it)).map_or(text.len(), |it| start + it);
    // After code, a comment ends with its line.
    let is_alone = opened <= start || text[start..opened].trim().is_empty();
    let lines = text[start..end].lines().skip(1).map(str::trim).map_while(|line| match closer {
        Some(_) => Some(line.trim_start_matches('*').trim()),
        None => line.strip_prefix(opener).filter(|_| is_alone && !opener.is_empty()).map(str::trim),
    });
    let is_more = |line: &&str| {
        line.contains(char::is_alphabetic)
            && !line.starts_with(['@', '*', '/'])
            && FINDER.0.find(*line).is_none_or(|it| it.start() > 0)
    };
    Vec::from_iter(lines.take_while(is_more).take(8)).join(" ")
}

/// The words that explain a suppression: its own, or a comment after or above it. Its line starts at `start`.
fn reason_for<'a>(suppression: &'a str, text: &'a str, start: usize) -> &'a str {
    let after = text[start..].lines().next().and_then(|it| Some(it.split_once(suppression)?.1));
    let beside = [text[..start].lines().next_back(), after].into_iter().flatten().map(str::trim);
    let mut comments = beside.filter(|it| {
        ["// ", "# ", "/* ", "{/* "].iter().any(|opening| it.starts_with(opening))
            && FINDER.0.find(*it).is_none()
    });
    // An attribute can go on over several lines.
    let attribute = text[start..].split(']').next().filter(|_| suppression.ends_with('('));
    if has_reason(suppression) || attribute.is_some_and(|it| it.contains("reason =")) {
        suppression
    } else {
        comments.find(|it| has_reason(it)).unwrap_or_default()
    }
}

/// Names of rules have digits, dashes or commas in them, and a reason is plain words.
fn has_reason(suppression: &str) -> bool {
    let words = Vec::from_iter(suppression.split_whitespace());
    let is_plain = |word: &str| {
        word.trim_matches(['.', '"', ')', ']']).chars().all(|it| it.is_alphabetic() || it == '\'')
    };
    let is_directive = |word: &str| word.ends_with(':') || FINDER.0.is_match(word);
    let rest = words.get(1..).unwrap_or_default();
    rest.windows(2).any(|it| ["--", "-", "//", "#", "reason"].contains(&it[0]) && !is_directive(it[1]))
        || rest.windows(3).any(|it| it.iter().all(|it| is_plain(it)))
        // These take no rule, or a colon after it, so any words are a reason.
        || suppression.starts_with("@ts-") && !rest.is_empty()
        || suppression.starts_with("biome-ignore")
            && suppression.split_once(": ").is_some_and(|it| it.1.starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_is_told_from_the_names_of_rules() {
        let explained = [
            "eslint-disable-next-line no-eval -- sandboxed",
            "@ts-ignore wrong types",
            "#[allow(unused, reason = \"ffi\")]",
            "nolint:gosec // trusted",
            "biome-ignore lint/a11y/useKey: decorative",
        ];
        let bare = [
            "eslint-disable no-eval, curly",
            "noqa: E501, F401",
            "type: ignore  # noqa: E1",
            "@ts-ignore",
            "#[allow(dead_code, unused)]",
            "biome-ignore lint/style: <explanation>",
        ];
        assert_eq!((explained.map(has_reason), bare.map(has_reason)), ([true; 5], [false; 6]));
    }

    #[test]
    fn a_marker_goes_on_to_the_end_of_its_paragraph() {
        assert_eq!(rest_of_comment("  // TODO: a\n  // b c\n  //\n  // d\n", 2, 0), "b c");
        assert_eq!(rest_of_comment("/*\n * TODO: a\n * b */\nc\n", 0, 3), "b");
        assert_eq!(rest_of_comment("# TODO: a\n# FIXME: b\n", 0, 0), "");
        assert_eq!(rest_of_comment("x = 1 # TODO: a\n# About y.\n", 6, 0), "");
    }
}
