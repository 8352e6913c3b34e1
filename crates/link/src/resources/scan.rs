//! One pass over a text, for the names that are looked for and for the strings that are put together.

use std::borrow::Cow;

use arrears_ir::edit::Span;
use arrears_ir::text::ByteClass;
use rustc_hash::FxHashMap;

use super::words::Words;

pub const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What joins the parts of a key, a path or a chain of members.
const JOINERS: [char; 3] = ['.', '/', ':'];
const MOST_PARTS: usize = 8;
/// Functions whose first argument is the key of a message, whatever that is made of.
const TRANSLATORS: &[&str] =
    &["t", "$t", "$tc", "$_", "_", "__", "getMessage", "instant", "tr", "trans", "translate"];
/// Those of which that is so if the argument is a key.
const LIKELY_TRANSLATORS: &[&str] = &[
    "T",
    "formatMessage",
    "get",
    "getString",
    "gettext",
    "has",
    "i18n",
    "i18nKey",
    "id",
    "keypath",
    "markup",
    "message",
    "msg",
    "raw",
    "rich",
    "stream",
    "tc",
    "te",
    "text",
    "tm",
    "tt",
];

#[derive(Default, PartialEq)]
pub struct Lexicon {
    /// Each with whether it counts outside quotes too.
    terms: FxHashMap<String, bool>,
    first_parts: Words,
}

/// A term, where it stands in a text.
#[derive(Clone)]
pub struct Sighting {
    pub term: Span,
    /// The whole path, key or chain of which it is a part.
    pub run: Span,
}

/// A string with parts that are computed, each of which is a `*`.
#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    pub at: usize,
    /// It is written with wildcards, and not filled in.
    pub is_glob: bool,
    pub ends_a_string: bool,
}

impl Pattern {
    /// How many of its letters are fixed.
    pub fn letters(&self) -> usize {
        self.text.bytes().filter(u8::is_ascii_alphabetic).count()
    }
}

#[derive(Default)]
pub struct Scan {
    pub sightings: Vec<Sighting>,
    pub patterns: Vec<Pattern>,
    /// Where the first argument of each call of a translator starts.
    pub translated: Vec<usize>,
}

static PART: ByteClass = ByteClass::alphanumeric_and(b"_-").and_not_ascii();
static RUN: ByteClass = ByteClass::alphanumeric_and(b"_-./:").and_not_ascii();

fn is_run_byte(byte: u8) -> bool {
    RUN.has(byte)
}

/// Whether a scan can find it.
pub fn is_term(name: &str) -> bool {
    name.bytes().all(is_run_byte)
        && name.split(JOINERS).all(|it| !it.is_empty())
        && name.split(JOINERS).count() <= MOST_PARTS
}

/// With its namespaces as groups of the key: `shop:cart:title` as `shop.cart.title`.
pub fn dotted(written: &str) -> Option<String> {
    written.contains(':').then(|| written.replace("::", ".").replace(':', "."))
}

/// Some text as it stands, and dotted.
pub fn readings(written: &str) -> impl Iterator<Item = Cow<'_, str>> {
    [written.into()].into_iter().chain(dotted(written).map(Cow::from))
}

impl Lexicon {
    pub fn add(&mut self, term: &str) {
        self.insert(term, true);
    }

    /// For a word that is everywhere in code, and says something only as a string.
    pub fn add_quoted(&mut self, term: &str) {
        self.insert(term, false);
    }

    fn insert(&mut self, term: &str, is_bare: bool) {
        *self.terms.entry(term.to_owned()).or_default() |= is_bare;
        term.split(JOINERS).take(1).for_each(|it| _ = self.first_parts.add(it));
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn scan(&self, text: &str) -> Scan {
        let (bytes, mut patterned) = (text.as_bytes(), 0);
        let mut scan = Scan { sightings: self.sightings(text), ..Scan::default() };
        for Span { start, end: at } in RUN.runs(text) {
            if start >= patterned
                && let Some((pattern, end)) = pattern_at(text, start..at)
            {
                scan.patterns.push(pattern);
                patterned = end;
            }
            if bytes.get(at) == Some(&b'(') && TRANSLATORS.contains(&callee(&text[..at])) {
                scan.translated.push(text.len() - text[at + 1..].trim_start().len());
            } else if matches!(&text[start..at], "translate" | "transloco")
                && text[..start].trim_end().ends_with('|')
            {
                // The pipe of a template, whose argument stands before it.
                let argument = text[..start].trim_end().trim_end_matches('|').trim_end();
                scan.translated.extend(
                    (!argument.ends_with(QUOTES))
                        .then(|| argument.floor_char_boundary(argument.len().saturating_sub(1))),
                );
            }
        }
        scan
    }

    fn sightings(&self, text: &str) -> Vec<Sighting> {
        let (bytes, mut sightings, mut run) = (text.as_bytes(), Vec::new(), 0..0);
        let end_of = |from: usize, class: &ByteClass| {
            from + bytes[from..].iter().take_while(|&&it| class.has(it)).count()
        };
        for Span { start, end } in
            PART.runs(text).filter(|it| self.first_parts.id(&text[it.clone()]).is_some())
        {
            if start >= run.end {
                run = start - bytes[..start].iter().rev().take_while(|&&it| is_run_byte(it)).count()
                    ..end_of(end, &RUN);
            }
            let ends =
                std::iter::successors(Some(end), |&end| (end + 1 < run.end).then(|| end_of(end + 1, &PART)));
            for end in ends.take(MOST_PARTS) {
                let sighting = Sighting { term: start..end, run: run.clone() };
                let mut known = readings(&text[start..end]).filter_map(|it| self.terms.get(it.as_ref()));
                let counts = known.any(|&is_bare| is_bare || sighting.is_quoted(text));
                sightings.extend(counts.then_some(sighting));
            }
        }
        sightings
    }
}

impl Sighting {
    /// It ends a string that holds nothing but its run.
    pub fn is_quoted(&self, text: &str) -> bool {
        self.term.end == self.run.end
            && text[..self.run.start].ends_with(QUOTES)
            && text[self.run.end..].starts_with(|it| QUOTES.contains(&it) || it == '\\')
    }

    /// The same, with at most a namespace before it.
    pub fn is_literal(&self, text: &str) -> bool {
        self.is_quoted(text) && (self.term.start == self.run.start || text[..self.term.start].ends_with(':'))
    }

    pub fn is_member(&self, text: &str) -> bool {
        text[..self.term.start].ends_with('.')
    }

    /// Its line, or as much of a long one as is near.
    pub fn line<'t>(&self, text: &'t str) -> &'t str {
        let near = &text[text.floor_char_boundary(self.run.start.saturating_sub(200))..self.run.start];
        let rest = &text[self.run.end..text.floor_char_boundary(self.run.end + 200)];
        let before = near.rsplit('\n').next().unwrap_or_default();
        &text[self.run.start - before.len()..self.run.end + rest.find('\n').unwrap_or(rest.len())]
    }
}

pub fn callee(before: &str) -> &str {
    before.rsplit(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').next().unwrap_or_default()
}

/// Whether the string that starts after some text is given to something that may translate it.
pub fn is_translated(before: &str) -> bool {
    let opened = before.trim_end_matches(QUOTES).trim_end_matches('f').trim_end().trim_end_matches('{');
    let name = callee(opened.strip_suffix(['(', '=', ':']).unwrap_or(opened));
    TRANSLATORS.contains(&name) || LIKELY_TRANSLATORS.contains(&name)
}

/// The length of the part of a string that is filled in, if one starts the text.
fn hole(text: &str, after_a_break: bool) -> Option<usize> {
    let closed = |open: usize| {
        let mut depth = 0;
        let is_last = |it| {
            depth += i32::from(it == b'{') - i32::from(it == b'}');
            depth == 0
        };
        text.bytes().skip(open).take(200).position(is_last).map(|it| open + it + 1)
    };
    match text.as_bytes() {
        [b'$' | b'#' | b'%', b'{', ..] => closed(1),
        [b'{', b'{', ..] => closed(0),
        [b'{', ..] if after_a_break => closed(0),
        [b'%', b's' | b'd' | b'v', ..] => Some(2),
        [b'%', b'(', ..] => text.find(")s").filter(|&it| it < 60).map(|it| it + 2),
        [b'<', b'%' | b'?', ..] => text.find('>').filter(|&it| it < 200).map(|it| it + 1),
        [b'$', rest @ ..] if after_a_break => {
            Some(1 + rest.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count())
        }
        [b'*', ..] if after_a_break => Some(text.bytes().take_while(|&it| it == b'*').count()),
        _ => None,
    }
}

/// The pattern of which a run is the first fixed part, and where that ends.
fn pattern_at(text: &str, run: Span) -> Option<(Pattern, usize)> {
    const BREAKS: [char; 5] = ['.', '/', ':', '_', '-'];
    let bytes = text.as_bytes();
    let [previous, next] =
        [run.start.wrapping_sub(1), run.end].map(|at| bytes.get(at).copied().unwrap_or(b' '));
    let is_beside_a_hole = matches!(previous, b'"' | b'\'' | b'`' | b'}' | b'*' | b'%' | b'>')
        || matches!(next, b'"' | b'\'' | b'`' | b'$' | b'#' | b'{' | b'%' | b'<' | b'*');
    if !is_beside_a_hole {
        return None;
    }
    let (before, own) = (&text[..run.start], &text[run.clone()]);
    let is_opened = before.ends_with(QUOTES);
    let (own, follows_a_hole) = match previous {
        b'%' if own.starts_with(['s', 'd', 'v']) => (&own[1..], true),
        b'}' | b'*' => (own, next != b'('),
        b'>' => (own, before.ends_with("%>") || before.ends_with("?>")),
        _ => (
            own,
            is_opened
                && (own.starts_with(['.', '_', '-']) && !own.contains('/')
                    || before[..before.len() - 1].trim_end().ends_with(['+', '~'])),
        ),
    };
    // Most are a whole string that nothing is added to.
    let is_last = || matches!(bytes.get(run.end + 1), Some(b',' | b')' | b']' | b':' | b';'));
    if !follows_a_hole && matches!(next, b'"' | b'\'' | b'`') && !own.ends_with(BREAKS) && is_last() {
        return None;
    }
    let mut pattern = Pattern {
        text: [if follows_a_hole { "*" } else { "" }, own].concat(),
        at: run.start,
        is_glob: previous == b'*',
        ends_a_string: false,
    };
    let mut end = run.end;
    while let Some(length) =
        hole(&text[end..], is_opened || pattern.text.ends_with(BREAKS) || pattern.text.contains('*'))
    {
        let fixed = bytes[end + length..].iter().take_while(|&&it| is_run_byte(it)).count();
        pattern.is_glob |= bytes[end] == b'*';
        pattern.text.extend(["*", &text[end + length..end + length + fixed]]);
        end += length + fixed;
    }
    pattern.ends_a_string = text[end..].starts_with(QUOTES);
    let is_continued = text[end..].strip_prefix(QUOTES).is_some_and(|rest| {
        pattern.text.ends_with(BREAKS)
            || ["+", "~", ". ", ".concat", ".$"].iter().any(|it| rest.trim_start().starts_with(it))
    });
    // A key may have any sign after a hole, and whatever follows that is left open.
    let is_cut_short = !pattern.ends_a_string && end > run.end && is_opened && is_translated(before);
    pattern.ends_a_string |= is_cut_short;
    pattern.text += if is_continued || is_cut_short && !pattern.text.ends_with('*') { "*" } else { "" };
    (pattern.text.contains('*') && pattern.text.len() > 2).then_some((pattern, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_put_a_string_together_makes_a_pattern() {
        for (code, pattern) in [
            ("t(`state.${a ?? \"b\"}.title`)", "state.*.title"),
            ("render(f\"help/{topic}.html\")", "help/*.html"),
            ("env(\"LIMIT_\" + kind)", "LIMIT_*"),
            ("Sprintf(\"%s_title\", kind)", "*_title"),
            ("t(kind + '.title')", "*.title"),
            ("src=\"/flags/{{ code }}.svg\"", "/flags/*.svg"),
            ("t(\"state.#{name}\")", "state.*"),
            ("t(`icons.${kind}.open|${side}`)", "icons.*.open*"),
            ("glob('./icons/*.svg')", "./icons/*.svg"),
        ] {
            assert_eq!(Lexicon::default().scan(code).patterns[0].text, pattern, "{code}");
        }
        assert!(Lexicon::default().scan("x := []string{\"a\"}; y = a.b * c").patterns.is_empty());
    }
}
