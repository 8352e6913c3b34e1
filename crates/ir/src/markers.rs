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
    (Suppression, Setting::Code, &["#[allow(", "#![allow(", "@SuppressWarnings("]),
    (
        SkippedTest,
        Setting::Code,
        &["@pytest.mark.skip", "@unittest.skip", "@skip(", "#[ignore", "@Disabled", "@Ignore"],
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

/// `region` is asked only where a sign stands, in the order of the text.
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
            file_facts.push(FileFact::new(line, &said, what));
        }
    }
    file_facts
}
