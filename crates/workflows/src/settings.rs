//! Reads and writes `arrears.toml`.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use arrears_model::{Settings, Weights};
use arrears_vfs::Encoding;
use toml_edit::{Document, Item};

use crate::{Error, Result, files};

pub(crate) const FILE: &str = "arrears.toml";

pub(crate) fn load(root: &Path) -> Result<Settings> {
    parse(&SettingsFile::read(root)?.text)
}

/// Sets `key = false` in a table, and keeps the rest as it is written.
pub(crate) fn switch_off(root: &Path, table: &str, key: &str) -> Result<()> {
    let file = SettingsFile::read(root)?;
    parse(&file.text)?;
    let mut document = Document::parse(file.text.clone())
        .map_err(|it| invalid(&file.text, it.span(), it.message()))?
        .into_mut();
    document.entry(table).or_insert(toml_edit::table())[key] = toml_edit::value(false);
    file.replace_text(&document.to_string())
}

/// The text of the settings, and what it takes to write it back the way its author saved it.
pub(crate) struct SettingsFile {
    path: PathBuf,
    /// With `\n` line endings. Empty if there is no file.
    pub text: String,
    encoding: Encoding,
    crlf: bool,
}

impl SettingsFile {
    pub fn read(root: &Path) -> Result<Self> {
        let unreadable = |why: String| {
            Error::new(
                format!("Cannot read {FILE}: {why}."),
                "Make it a readable text file inside the repository, or remove it.",
            )
        };
        let path =
            files::resolve_inside(root, &root.join(FILE)).map_err(|error| unreadable(error.to_string()))?;
        let bytes = match files::plain(&path).and_then(fs::read) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(unreadable(error.to_string())),
        };
        let (text, encoding) =
            Encoding::decode(bytes).ok_or_else(|| unreadable("it holds binary data".into()))?;
        Ok(Self { path, encoding, crlf: text.contains("\r\n"), text: text.replace("\r\n", "\n") })
    }

    pub fn replace_text(&self, text: &str) -> Result<()> {
        let text = if self.crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        files::write_atomically(&self.path, &self.encoding.encode(&text)).map_err(|error| {
            Error::new(format!("Cannot write {FILE}: {error}."), "Make the file and its folder writable.")
        })
    }
}

pub(crate) fn parse(text: &str) -> Result<Settings> {
    let document = Document::parse(text).map_err(|error| {
        conflict_marker(text)
            .or_else(|| lookalike(text, error.span()?.start))
            .unwrap_or_else(|| invalid(text, error.span(), error.message()))
    })?;
    let text = quote_dates(&document);
    let settings: Settings =
        toml::from_str(&text).map_err(|error| invalid(&text, error.span(), error.message()))?;

    let Weights { files, dependencies, lines, ci_minutes } = settings.weights;
    let weights =
        [("files", files), ("dependencies", dependencies), ("lines", lines), ("ci_minutes", ci_minutes)];
    match weights.iter().find(|(_, weight)| !(0.0..=MAX_WEIGHT).contains(weight)) {
        Some((key, _)) => {
            let span = document.get("weights").and_then(|table| table.get(key)?.span());
            let message = format!("the weight `{key}` must be between 0 and {MAX_WEIGHT}");
            Err(invalid(document.raw(), span, &message))
        }
        None => Ok(settings),
    }
}

/// Keeps materiality finite, as JSON needs it to be.
const MAX_WEIGHT: f64 = 1e9;

/// `Keep` reads its date from a string. Quoting TOML dates in place keeps every line number.
fn quote_dates(document: &Document<&str>) -> String {
    let keeps = (0..).map_while(|index| document.get("keep")?.get(index));
    let dates = keeps.filter_map(|keep| keep.get("until")).filter(|until| until.is_datetime());
    let spans: Vec<_> = dates.filter_map(Item::span).collect();
    let mut text = document.raw().to_owned();
    for span in spans.iter().rev() {
        text.insert(span.end, '"');
        text.insert(span.start, '"');
    }
    text
}

fn line_of(text: &str, at: usize) -> usize {
    text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1
}

fn conflict_marker(text: &str) -> Option<Error> {
    let is_marker =
        |line: &str| ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|it| line.starts_with(it));
    Some(Error::new(
        format!("{FILE}:{}: a merge left a conflict marker here.", text.lines().position(is_marker)? + 1),
        "Resolve the conflict, and take out the marker lines.",
    ))
}

/// A character on the line of a syntax error that only looks like TOML, as in text pasted from a page.
fn lookalike(text: &str, at: usize) -> Option<Error> {
    let describe = |character: char| match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => {
            Some(("a no-break space", " ", "Type a plain space in its place."))
        }
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            Some(("an invisible character", "", "Delete it."))
        }
        '“' | '”' | '‘' | '’' => Some(("a curly quote", "\"", "Type straight quotes.")),
        _ if character.is_whitespace() && !character.is_ascii() => {
            Some(("a typographic space", " ", "Type a plain space in its place."))
        }
        _ => None,
    };
    let number = line_of(text, at);
    let mut lines = Vec::from_iter(text.split('\n'));
    let line = lines[number - 1];
    let (column, character, (what, _, remedy)) =
        line.chars().zip(1..).find_map(|(it, column)| Some((column, it, describe(it)?)))?;
    // In a string or a comment it does no harm, and then the error stays without it.
    let plain =
        String::from_iter(line.chars().map(|it| describe(it).map_or(it.to_string(), |it| it.1.to_owned())));
    lines[number - 1] = &plain;
    let mended = lines.join("\n");
    let next = Document::parse(mended.as_str()).err().and_then(|it| it.span());
    let cause = format!("{FILE}:{number}: column {column} has {what} (U+{:04X}).", u32::from(character));
    next.is_none_or(|it| line_of(&mended, it.start) > number).then(|| Error::new(cause, remedy))
}

fn invalid(text: &str, span: Option<Range<usize>>, message: &str) -> Error {
    let place = span.map_or(FILE.to_owned(), |span| format!("{FILE}:{}", line_of(text, span.start)));
    match unknown_key(message) {
        Some(("judge", _)) => Error::new(
            format!("{place}: a repository cannot choose the judge."),
            "Take that out, and use `--judge` or your own config.toml.",
        ),
        Some((key, known)) => Error::new(format!("{place}: unknown key `{key}`."), suggest(key, &known)),
        None => Error::new(
            format!("{place}: {}.", message.trim().replace('\n', "; ")),
            format!("Correct that line of {FILE}."),
        ),
    }
}

/// Serde gives the key and its alternatives only as a sentence.
fn unknown_key(message: &str) -> Option<(&str, Vec<&str>)> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    Some((key, known.split('`').skip(1).step_by(2).collect()))
}

fn suggest(key: &str, known: &[&str]) -> String {
    let likeness = |other: &str| strsim::jaro_winkler(&key.to_lowercase(), other);
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let choices = format!("The keys allowed there are `{}`.", known.join("`, `"));
    match nearest.filter(|nearest| likeness(nearest) > 0.7) {
        Some(nearest) => format!("Did you mean `{nearest}`? {choices}"),
        None => choices,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn until_is_a_toml_date_or_a_string() {
        let tables = "[[keep]]\npath = 'a'\nreason = 'r'\nuntil = 2031-01-02\n\
                      [[keep]]\npath = 'b'\nreason = 'r'\nuntil = '2031-01-02'\n";
        let inline = "keep = [{ path = 'a', reason = 'r', until = 2031-01-02 },\n\
                      { path = 'é', reason = 'r', until = 2031-01-02 }]";
        for text in [tables, inline] {
            let dates: Vec<_> = parse(text).unwrap().keep.iter().map(|keep| keep.until).collect();
            assert_eq!(dates, [Some(date(2031, 1, 2)); 2]);
        }
    }

    #[test]
    fn an_unknown_key_gets_its_line_and_the_nearest_key() {
        let error = parse("[[keep]]\nuntil = 2031-01-02\npath = 'a'\nraeson = 'r'\n").unwrap_err();
        assert_eq!(error.cause, "arrears.toml:4: unknown key `raeson`.");
        assert!(error.remedy.starts_with("Did you mean `reason`?"), "{error:?}");
    }

    #[test]
    fn a_key_like_no_other_gets_the_whole_list() {
        let error = parse("zzz = 1").unwrap_err();
        assert!(error.remedy.starts_with("The keys allowed there are `entry`, `exclude`"), "{error:?}");
    }

    #[test]
    fn a_conflict_marker_or_a_lookalike_is_named() {
        let cases = [
            (
                "\n<<<<<<< HEAD\nentry = []\n=======\nentry = ['a']\n>>>>>>> work\n",
                "a merge left a conflict marker here.",
            ),
            (
                "entry = [\n<<<<<<< HEAD\n'a',\n=======\n>>>>>>> work\n]",
                "a merge left a conflict marker here.",
            ),
            ("\nentry\u{a0}= []\ntests\u{a0}= []", "column 6 has a no-break space (U+00A0)."),
            ("\nentry =\u{a0}['a']", "column 8 has a no-break space (U+00A0)."),
            ("entry = [\n\u{a0}\u{a0}'a',\n]", "column 1 has a no-break space (U+00A0)."),
            ("\n\u{a0}\nentry = []", "column 1 has a no-break space (U+00A0)."),
            ("\nentry = [“a”]", "column 10 has a curly quote (U+201C)."),
            ("\n\u{200b}entry = []", "column 1 has an invisible character (U+200B)."),
        ];
        for (text, cause) in cases {
            assert_eq!(parse(text).unwrap_err().cause, format!("arrears.toml:2: {cause}"), "{text}");
        }
        let innocent = parse("entry = = 1 # a\u{a0}b").unwrap_err().cause;
        assert!(!innocent.contains("no-break"), "{innocent}");
    }

    #[test]
    fn bad_syntax_and_bad_values_name_their_line() {
        let texts = [
            "\nentry = [",
            "\nentry = 'a'",
            "\npublished = 3",
            "\nkeep = [{ path = 'a', reason = 'r', until = 'soon' }]",
            "[weights]\nlines = nan",
            "[weights]\nfiles = -1",
        ];
        for text in texts {
            let error = parse(text).unwrap_err();
            assert!(error.cause.starts_with("arrears.toml:2: "), "{text}: {error:?}");
        }
    }
}
