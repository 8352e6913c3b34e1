//! What debugging, unfinished work and merges leave in a text. A sweep asks this of the files that changed.

mod commented;
mod output;

use std::ops::Range;
use std::sync::LazyLock;

use arrears_ir::Depth;
use arrears_ir::markers::Region;
use arrears_ir::text::is_identifier_char;
use arrears_model::{Residue, ResidueKind, TokenKind, paths};
use serde::Deserialize;

use crate::file_facts::comments;
use crate::languages::{USUAL_FOLDERS, registry};

/// How a message says that code is still to come.
const UNFINISHED: &[&str] = &[
    "fixme",
    "implement me",
    "not implemented",
    "not yet implemented",
    "notimplemented",
    "to be implemented",
    "todo",
    "unimplemented",
];

#[derive(Deserialize)]
struct Dialects {
    dialect: Vec<Dialect>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Dialect {
    extensions: Vec<String>,
    comment: String,
    breakpoints: Vec<String>,
    dumps: Vec<String>,
    wrappers: Vec<String>,
    prints: Vec<String>,
    stubs: Vec<String>,
    failures: Vec<String>,
}

static DIALECTS: LazyLock<Dialects> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/residue.toml")).expect("every test of the sweep reads this file")
});

/// In the order of the text.
pub fn residue(path: &str, text: &str) -> Vec<Residue> {
    let dialect =
        DIALECTS.dialect.iter().find(|it| it.extensions.iter().any(|it| it == paths::extension(path)));
    let layout = Layout::of(path, text);
    let lines = Vec::from_iter(text.split_inclusive('\n').zip(1..).scan(0, |at, (line, number)| {
        let start = std::mem::replace(at, *at + line.len()) + line.len() - line.trim_start().len();
        Some(Line { number, start, text: line.trim(), is_indented: line.starts_with([' ', '\t']) })
    }));
    let mut all = conflict_markers(&lines, &layout);
    if let Some(dialect) = dialect {
        all.extend(lines.iter().filter_map(|line| dialect.statement(line, text, &layout)));
        all.extend(commented::find(&lines, &dialect.comment, &layout));
    }
    all.sort_by_key(|it| it.line);
    all
}

struct Line<'a> {
    number: u32,
    /// Of its text, which has no white space around it.
    start: usize,
    text: &'a str,
    is_indented: bool,
}

impl Line<'_> {
    fn residue(&self, kind: ResidueKind, text: &str) -> Residue {
        Residue { kind, line: self.number, text: text.to_owned() }
    }
}

/// Where the strings of a text are, and where else there is no code.
struct Layout {
    strings: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

impl Layout {
    /// By the language's front end if that takes the text, and else by the plain scanner.
    fn of(path: &str, text: &str) -> Self {
        let input = USUAL_FOLDERS.input(path, text, Depth::Shapes);
        let parsed = registry().language_of(path).and_then(|it| registry().lower(it, input).ok());
        let Some(tokens) = parsed.map(|it| it.outline.tokens).filter(|it| !it.is_empty()) else {
            let regions = comments::syntax_of(path, text).map(|it| it.regions(text)).unwrap_or_default();
            let those = |are_strings| {
                regions
                    .iter()
                    .filter(move |it| (it.1 == Region::String) == are_strings)
                    .map(|it| it.0.clone())
            };
            return Self { strings: those(true).collect(), comments: those(false).collect() };
        };
        let spans = || {
            tokens
                .iter()
                .filter(|it| it.start < it.end)
                .map(|it| (it.start as usize..it.end as usize, it.kind))
        };
        let gaps = [0]
            .into_iter()
            .chain(spans().map(|it| it.0.end))
            .zip(spans().map(|it| it.0.start).chain([text.len()]));
        Self {
            strings: spans().filter(|it| it.1 == TokenKind::Literal).map(|it| it.0).collect(),
            comments: gaps.map(|(start, end)| start..end).collect(),
        }
    }

    fn is_string(&self, at: usize) -> bool {
        holds(&self.strings, at)
    }

    fn is_code(&self, at: usize) -> bool {
        !self.is_string(at) && !holds(&self.comments, at)
    }
}

fn holds(spans: &[Range<usize>], at: usize) -> bool {
    spans.get(spans.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(&at))
}

/// The first marker of each conflict. A page that shows one inside a fence, which it opens just before, has none.
fn conflict_markers(lines: &[Line], layout: &Layout) -> Vec<Residue> {
    let (mut found, mut is_open) = (Vec::new(), false);
    for (at, line) in
        lines.iter().enumerate().filter(|(_, it)| !it.is_indented && !layout.is_string(it.start))
    {
        let [opens, closes] = ["<<<<<<< ", ">>>>>>> "].map(|it| line.text.starts_with(it));
        let is_shown = || lines[..at].last().is_some_and(|it| it.text.starts_with("```"));
        if opens && !is_shown() || closes && !is_open {
            found.push(line.residue(ResidueKind::ConflictMarker, line.text));
        }
        is_open = opens || is_open && !closes;
    }
    found
}

impl Dialect {
    fn statement(&self, line: &Line, text: &str, layout: &Layout) -> Option<Residue> {
        let find = |signs: &[String], is_fit: &dyn Fn(&str, &str) -> bool| {
            let places = signs.iter().flat_map(|sign| line.text.match_indices(sign.as_str()));
            let mut fitting = places.filter(|&(at, sign)| {
                let (before, after) = (&line.text[..at], &line.text[at + sign.len()..]);
                !before.ends_with(|it| is_identifier_char(it) || matches!(it, '.' | ':' | '>' | '@'))
                    && layout.is_code(line.start + at)
                    && is_fit(before.trim_end(), after)
            });
            fitting
                .next()
                .map(|(at, sign)| (&line.text[at..], arguments(&text[line.start + at + sign.len()..])))
        };
        let opens = |before: &str, _: &str| before.is_empty() || before.ends_with([';', '{', ')', ':', '>']);
        let stands_alone = |before: &str, after: &str| {
            let ends = [";", ")", " if ", " }", " /", " #", "  ", ".set_trace"];
            opens(before, after) && (after.is_empty() || ends.iter().any(|it| after.starts_with(it)))
        };
        let is_no_definition = |before: &str, after: &str| {
            !["def", "fn", "fun", "func", "function", "void"].iter().any(|it| before.ends_with(it))
                && !after.trim_start().starts_with(['=', '+', '-'])
        };
        if let Some((written, _)) = find(&self.breakpoints, &stands_alone) {
            return Some(line.residue(ResidueKind::Breakpoint, written));
        }
        let is_call = |before: &str, after: &str| opens(before, after) && is_no_definition(before, after);
        if let Some((written, _)) =
            find(&self.dumps, &is_call).or_else(|| find(&self.wrappers, &is_no_definition))
        {
            return Some(line.residue(ResidueKind::DebugOutput, written));
        }
        let says_so = |message: &str| UNFINISHED.iter().any(|it| message.to_lowercase().contains(it));
        // With a message of its own, it is a limit that someone chose.
        let stub = find(&self.stubs, &is_no_definition).filter(|(written, rest)| {
            output::message(rest).is_none_or(says_so) || written.to_lowercase().starts_with("todo")
        });
        let failure = || {
            find(&self.failures, &is_no_definition).filter(|it| {
                output::message(it.1).is_some_and(|it| says_so(it) && it.split(' ').count() <= 5)
            })
        };
        if let Some((written, _)) = stub.or_else(failure) {
            return Some(line.residue(ResidueKind::Stub, written));
        }
        let (written, rest) = find(&self.prints, &is_call)?;
        Some(line.residue(output::kind(rest), written))
    }
}

/// What follows a sign on its line or, if nothing does, on the next.
fn arguments(rest: &str) -> &str {
    let mut lines = rest.lines().map(str::trim);
    match lines.next() {
        Some("(") => lines.next(),
        Some("") if rest.len() > 1 => lines
            .next()
            .filter(|it| it.ends_with(',') || it.contains(['"', '\'', '`']) && !it.contains(['(', '='])),
        first => first,
    }
    .unwrap_or_default()
}
