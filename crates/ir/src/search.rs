//! Searching a whole file that has no front end for the names in it.

use arrears_model::FileTraits;

use crate::text::{
    ByteClass, Sink, Vocabulary, code, command, identifiers, prose, settings, stylesheet, template, words,
};
use crate::{Builder, FileIr, Form};

/// How a file without a front end is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Settings,
    /// Translations, which use nothing but the values that they are filled with.
    Messages,
    Commands,
    Template,
    Xml,
    Stylesheet,
    Markdown,
    /// Markdown that is also a module.
    Mdx,
    /// reStructuredText and plain text.
    Prose,
    Sql,
    /// A template whose code may stand anywhere but between `{{--` and `--}}`.
    Blade,
    /// A programming language with no front end.
    Code,
    /// The same on the JVM, where operators call methods that Java can declare.
    JvmCode,
    /// A source file that its front end rejected.
    Unparsed,
}

/// The methods that Kotlin, Groovy and Scala call for a piece of syntax.
const OPERATORS: &[(&str, &str)] = &[
    ("+", "plus plusAssign unaryPlus positive inc next"),
    ("-", "minus minusAssign unaryMinus negative dec previous"),
    ("*", "times timesAssign multiply power"),
    (" / ", "div divAssign"),
    ("%", "rem mod remainder"),
    ("<<", "leftShift"),
    (">>", "rightShift"),
    ("[", "get set getAt putAt"),
    ("(", "invoke call apply update unapply component1 component2 component3"),
    ("..", "rangeTo rangeUntil"),
    (" in ", "contains iterator hasNext next isCase"),
    (" by ", "getValue setValue"),
    (" as ", "asType"),
    ("!", "not asBoolean"),
    (" & ", "and"),
    (" | ", "or"),
    (" ^ ", "xor"),
];

pub fn search(known: &Vocabulary, text: &str, style: Style) -> FileIr {
    let mut builder = Builder::new(text, known, Vec::new());
    let sink: Sink = &mut |word, form| builder.mention(word, form, builder.offset_of(word));
    match style {
        Style::Settings => settings::scan(known, text, sink),
        Style::Messages => {
            let holes = text.split('{').skip(1).filter_map(|it| it.split_once('}')).map(|it| it.0);
            let members = holes.filter(|it| !it.contains('"')).flat_map(|it| it.split('.').skip(1));
            members.filter_map(|it| identifiers(it).next()).for_each(|name| sink(name, Form::Code));
        }
        Style::Commands => command::scan_script(known, text, sink),
        Style::Template => template::scan(text, sink),
        Style::Xml => xml(known, text, sink),
        Style::Stylesheet => stylesheet::scan(known, text, sink),
        Style::Markdown => prose::scan_markdown(known, text, false, sink),
        Style::Mdx => prose::scan_markdown(known, text, true, sink),
        Style::Prose => prose::scan_plain(text, sink),
        Style::Code | Style::JvmCode => text
            .lines()
            .filter(|line| !is_comment(line))
            .flat_map(around_encoded_data)
            .for_each(|it| code(it, sink)),
        Style::Blade => {
            let parts = text.split("{{--").enumerate();
            parts
                .map(|(at, it)| it.split_once("--}}").filter(|_| at > 0).map_or(it, |it| it.1))
                .for_each(|it| code(it, sink))
        }
        Style::Sql => text.lines().filter(|line| !is_comment(line)).for_each(|line| sql(known, line, sink)),
        Style::Unparsed => {
            identifiers(text).chain(words(text)).for_each(|word| sink(word, Form::Unparsed));
        }
    }
    if matches!(style, Style::Settings | Style::Commands | Style::Code) {
        for name in console_calls(text) {
            builder.mention(name, Form::Embedded, builder.offset_of(name));
        }
    }
    if style == Style::Stylesheet {
        for (written, path) in stylesheet::scripts(text) {
            builder.mention(&path, Form::String, builder.offset_of(written));
        }
    }
    for (operator, methods) in OPERATORS.iter().filter(|_| style == Style::JvmCode) {
        if let Some(at) = text.find(operator) {
            methods.split(' ').for_each(|method| builder.mention(method, Form::Code, at as u32));
        }
    }
    FileIr { traits: FileTraits::SEARCHED, ..builder.finish() }
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "# ", "-- "].iter().any(|opener| line.starts_with(opener))
}

/// The methods that comments tell an operator to call by hand, as in `# Run Keys.rotate! in the console`.
fn console_calls(text: &str) -> impl Iterator<Item = &str> {
    let has_a_prompt =
        |it: &str| ["console", "rails runner", "shell", "tinker"].iter().any(|word| it.contains(word));
    let lines = has_a_prompt(text).then(|| text.lines()).into_iter().flatten();
    let words = lines.filter(move |it| is_comment(it) && has_a_prompt(it)).flat_map(words);
    let calls =
        words.filter(|it| it.starts_with(char::is_uppercase)).filter_map(|it| it.rsplit_once(['.', ':']));
    calls.filter_map(|it| identifiers(it.1).next())
}

/// The parts of a line that are not Base64, which would fall apart into thousands of names.
fn around_encoded_data(line: &str) -> impl Iterator<Item = &str> {
    static BASE64: ByteClass = ByteClass::alphanumeric_and(b"+/");
    const SHORTEST: usize = 400;
    let data = BASE64.runs(if line.len() < SHORTEST { "" } else { line }).filter(|it| it.len() >= SHORTEST);
    let mut start = 0;
    data.chain(std::iter::once(line.len()..line.len()))
        .map(move |it| &line[std::mem::replace(&mut start, it.end)..it.start])
}

/// The text in a row of data is a string, and no code.
fn sql<'a>(known: &Vocabulary, line: &'a str, sink: Sink<'_, 'a>) {
    if !line.trim_start().get(..7).is_some_and(|it| it.eq_ignore_ascii_case("insert ")) {
        return code(line, sink);
    }
    for (piece, is_quoted) in line.split('\'').zip([false, true].into_iter().cycle()) {
        if is_quoted { settings::scan_string(known, piece, sink) } else { code(piece, sink) }
    }
}

/// XML is also configuration, whose values stand between its tags.
fn xml<'a>(known: &Vocabulary, text: &'a str, sink: Sink<'_, 'a>) {
    template::scan(text, sink);
    let contents =
        text.split('>').filter_map(|after| after.split_once("</")).map(|(content, _)| content.trim());
    for content in contents.filter(|content| !content.contains('<')) {
        settings::scan_string(known, content, sink);
    }
}
