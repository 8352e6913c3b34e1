//! Names in text that no front end parses: settings, commands, templates, documentation and strings.
//!
//! Each scanner hands slices of its input to a sink, with the form in which they stand.

pub mod command;
pub mod prose;
mod runs;
pub mod settings;
pub mod shell;
pub mod stylesheet;
pub mod template;
mod vocabulary;

pub use runs::ByteClass;
pub use vocabulary::Vocabulary;

use crate::Form;

pub type Sink<'s, 'a> = &'s mut dyn FnMut(&'a str, Form);

/// The stretches of text in binary data, one on each line. Shorter ones arise by chance.
pub fn printable(bytes: &[u8]) -> String {
    let runs = bytes.split(|it| !it.is_ascii_graphic() && !it.is_ascii_whitespace());
    runs.filter(|it| it.len() >= 8).flat_map(|it| [str::from_utf8(it).unwrap_or_default(), "\n"]).collect()
}

/// Finds what a string literal in source code may name. A sentence names nothing.
pub fn string_literal<'a>(known: &Vocabulary, value: &'a str, sink: Sink<'_, 'a>) {
    let value = value.trim();
    if value.contains('(') {
        calls_in(value).for_each(|name| sink(name, Form::String));
    }
    // Most strings are one plain word, and need none of the searches below.
    if value.bytes().all(|it| it.is_ascii_graphic() && !matches!(it, b'{' | b'<' | b'>')) {
        return sink(value, Form::String);
    }
    let is_template = ["{{", "{%", "<%", "</", "/>"].iter().any(|mark| value.contains(mark));
    if is_template {
        template::scan(value, sink);
    } else if !value.contains(char::is_whitespace) {
        sink(value, Form::String);
    } else if command::looks_like_one(known, value) {
        command::scan(known, value, &mut |word, form| {
            sink(word, if form == Form::Program { Form::Package } else { form })
        });
    } else if value.starts_with("import ") || value.starts_with("from ") || value.starts_with("export ") {
        code(value, sink);
    } else if let Some((_, target)) = value.split_once('=').filter(|(_, target)| target.contains(':')) {
        // An entry point: `name = module:function`.
        words(target).take(1).for_each(|word| sink(word, Form::String));
    } else if value.contains('/') || known.names_a_script(value) {
        words(value).filter(|word| known.is_source_path(word)).for_each(|word| sink(word, form_among(value)));
    }
    if value.contains(['"', '\'']) && value.contains(char::is_whitespace) {
        let quoted = value
            .split(['"', '\''])
            .filter(|part| part.contains('.') && part.split(['.', ':']).all(is_identifier));
        quoted.for_each(|name| sink(name, Form::Embedded));
    }
    if value.contains('\n') {
        names_in_a_snippet(value).for_each(|name| sink(name, Form::Embedded));
    }
    // `"{order.total}".format(...)` reads members.
    for field in value.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        if !field.0.contains(char::is_whitespace) {
            field.0.split('.').skip(1).flat_map(identifiers).for_each(|name| sink(name, Form::Code));
        }
    }
}

/// What some lines of code in a string import, also in a diff, or give to a call as a quoted name.
fn names_in_a_snippet(lines: &str) -> impl Iterator<Item = &str> {
    let imports =
        lines.lines().filter_map(|it| it.trim_start_matches([' ', '\t', '+']).strip_prefix("from "));
    let imported = imports.filter_map(|it| it.split_once(" import ")).flat_map(|it| identifiers(it.1));
    let quoted = lines.split("(\"").skip(1).filter_map(|it| it.split_once("\")")).map(|it| it.0);
    imported.chain(quoted.filter(|it| is_identifier(it)))
}

/// The functions that a piece of script calls: a handler in a part of a tag, a link, or all of a condition or of what a timer is given.
fn calls_in(value: &str) -> impl Iterator<Item = &str> {
    let is_a_handler = |at: &usize| {
        let attribute = value[..*at].rsplit(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
        attribute.len() > 4 && attribute.starts_with("on")
    };
    let is_a_call = value.trim_end_matches(';').ends_with(')')
        && value.split_once('(').is_some_and(|it| is_identifier(it.0.trim_start_matches("not ")));
    let handler = || value.match_indices('=').map(|it| it.0).find(is_a_handler);
    let start = is_a_call.then_some(0).or_else(handler).or_else(|| value.find("javascript:"));
    let callers = start.into_iter().flat_map(|at| value[at..].split_inclusive('('));
    callers.filter_map(|it| it.strip_suffix('(')?.rsplit(|it| !is_identifier_char(it)).next())
}

/// A name among a few words may be an argument. In a sentence, it is far less likely to be loaded.
fn form_among(words: &str) -> Form {
    if words.split_whitespace().nth(4).is_some() { Form::Embedded } else { Form::String }
}

/// Finds the examples that a doctest runner would execute.
pub fn doctests<'a>(text: &'a str, sink: Sink<'_, 'a>) {
    if text.contains(">>>") {
        let examples = text
            .lines()
            .map(str::trim_start)
            .filter_map(|line| line.strip_prefix(">>> ").or_else(|| line.strip_prefix("... ")));
        examples.for_each(|example| code(example, sink));
    }
}

/// Every identifier, and every word that could be a path or a qualified name.
pub fn code<'a>(text: &'a str, sink: Sink<'_, 'a>) {
    identifiers(text).for_each(|name| sink(name, Form::Code));
    for line in text.lines() {
        // Such an import takes only the names that it spells, and those are counted above.
        let takes_names = line.contains("import ") && !line.contains('*');
        for word in words(line).filter(|word| takes_names || word.contains(['/', '.', '-', '@'])) {
            sink(word, if takes_names { Form::Imported } else { Form::String });
        }
    }
}

#[inline]
pub fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty()
        && text.chars().all(is_identifier_char)
        && !text.starts_with(|c: char| c.is_ascii_digit())
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_identifier_char(c)).filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Runs of the characters that paths, package names and qualified names are made of.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| {
        !is_identifier_char(c) && !matches!(c, '/' | '\\' | '.' | '-' | '@' | ':' | '*' | '~' | '#')
    })
    .map(|word| word.trim_end_matches(['.', ':', '\\']))
    .filter(|word| !word.is_empty())
}

/// A scanner that has to know the words of each language.
pub type Scanner<'a> = fn(&Vocabulary, &'a str, Sink<'_, 'a>);

#[cfg(test)]
fn collect<'a>(text: &'a str, scan: Scanner<'a>, wanted: Form) -> Vec<&'a str> {
    let known = Vocabulary {
        extensions: ["js", "py", "ts"].into_iter().collect(),
        script_extensions: vec![".py"],
        interpreters: vec!["python", "tsx"],
        runners: vec!["npx"],
        ..Vocabulary::default()
    };
    let mut found = Vec::new();
    scan(&known, text, &mut |word, form| found.extend((form == wanted).then_some(word)));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_names_only_the_source_files_in_it() {
        assert!(collect("could not render the page", string_literal, Form::String).is_empty());
        assert_eq!(collect("now run tools/seed.py again", string_literal, Form::String), ["tools/seed.py"]);
        let advice = "new rows belong in tools/seed.py now";
        assert_eq!(collect(advice, string_literal, Form::Embedded), ["tools/seed.py"]);
    }

    #[test]
    fn a_format_string_reads_members() {
        assert_eq!(collect("due: {0.total:.2f} for {name}", string_literal, Form::Code), ["total"]);
    }
}
