//! Command lines, as far as arrears reads them: simple commands, pipes and words.

use super::is_identifier;

/// Words that stand before the real program.
const PREFIXES: &[&str] = &[
    "cross-env",
    "env",
    "exec",
    "sudo",
    "time",
    "nohup",
    "then",
    "else",
    "do",
    "if",
    "!",
    "RUN",
    "CMD",
    "ENTRYPOINT",
    "--",
];

/// A program with its arguments.
#[derive(Clone, Copy)]
pub struct Command<'a> {
    text: &'a str,
    /// The operator that follows it.
    pub end: Option<char>,
}

/// Quotes hide no operator, since a quoted argument is often a command itself.
pub fn commands(text: &str) -> impl Iterator<Item = Command<'_>> {
    const OPERATORS: [char; 5] = ['&', '|', ';', '\n', '`'];
    // In `(js|jsx)` the bar is part of a pattern. A `(` after a `$` or a space opens commands.
    let (mut previous, mut in_pattern) = (' ', false);
    let is_operator = move |it: char| {
        in_pattern = match it {
            '(' => previous != '$' && !previous.is_whitespace(),
            _ => in_pattern && it != ')' && !it.is_whitespace(),
        };
        previous = it;
        OPERATORS.contains(&it) && !(in_pattern && it == '|')
    };
    text.split_inclusive(is_operator).map(|it| match it.strip_suffix(OPERATORS) {
        Some(text) => Command { text, end: it.chars().next_back() },
        None => Command { text: it, end: None },
    })
}

pub fn is_prefix(word: &str) -> bool {
    PREFIXES.contains(&word)
}

/// An option, or a variable that is set for the program.
pub fn is_setting(word: &str) -> bool {
    word.starts_with('-') || word.split_once('=').is_some_and(|(name, _)| is_identifier(name))
}

impl<'a> Command<'a> {
    /// A Dockerfile's list of words is read too.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.text.split([' ', '\t', '"', '\'', '\r']).filter(|it| !matches!(*it, "" | "[" | "]" | ","))
    }

    /// From the program's name on.
    pub fn invocation(self) -> Vec<&'a str> {
        self.words().skip_while(|it| is_prefix(it) || is_setting(it)).collect()
    }
}
