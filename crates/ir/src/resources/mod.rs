//! The items in catalogues of messages, stylesheets and samples of settings.

mod catalogue;
mod locale;
mod stylesheet;

use arrears_model::paths;
pub use locale::{HOMES, Locale, locale_of};

use crate::edit::{Group, Span};

/// What a file holds, and how to take some of it out.
#[derive(Default)]
pub struct Items {
    pub all: Vec<Item>,
    pub groups: Vec<Group>,
    /// The names that cannot go, whatever uses them.
    pub pinned: Vec<String>,
}

pub struct Item {
    pub name: String,
    /// What a removal cuts.
    pub span: Span,
    /// What it says, or the rule that it heads.
    pub body: Span,
    /// The words by which code asks for it, if those are its text and not its name.
    pub phrase: Option<String>,
}

impl Item {
    fn new(name: impl Into<String>, span: Span, body: Span) -> Self {
        Self { name: name.into(), span, body, phrase: None }
    }
}

/// Empty for a file that does not parse, or is of no kind that has items.
pub fn items(path: &str, text: &str) -> Items {
    let found = match paths::extension(path) {
        _ if is_settings_sample(path) => Some(variables(text)),
        "css" | "scss" | "less" => stylesheet::classes(text),
        "json" | "arb" => catalogue::json(text),
        "yaml" | "yml" => catalogue::yaml(text),
        "properties" => Some(catalogue::properties(text)),
        "po" | "pot" => Some(catalogue::gettext(text)),
        "xlf" | "xliff" => catalogue::xliff(text),
        _ => None,
    };
    found.unwrap_or_default()
}

/// `.env.example`, `sample.env`, `app.conf.example` and the like.
pub fn is_settings_sample(path: &str) -> bool {
    let has = |words: &[&str]| paths::file_name(path).split(['.', '-', '_']).any(|it| words.contains(&it));
    let ends = ["conf", "dist", "env", "example", "sample", "template"].contains(&paths::extension(path));
    ends && has(&["env", "conf"]) && has(&["dist", "example", "sample", "template"])
}

/// Each variable, set or commented out, with the comment above it if that is its alone.
fn variables(text: &str) -> Items {
    let lines = crate::manifest::cuts::line_spans(text);
    let variable = |line: &Span| {
        let setting = text[line.clone()].trim_start_matches(['#', ' ']).trim_start_matches("export ");
        let (name, value) = setting.split_once('=')?;
        let is_name = name.starts_with(char::is_uppercase)
            && name.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_');
        // A value in quotes may go on over several lines.
        (is_name && value.matches('"').count().is_multiple_of(2) && !value.ends_with('\\')).then_some(name)
    };
    let is_comment = |line: &&Span| text[(*line).clone()].starts_with('#') && variable(line).is_none();
    let item = |(at, line): (usize, &Span)| {
        let is_alone = lines.get(at + 1).is_none_or(|next| variable(next).is_none());
        let above =
            lines[..at].iter().rev().take_while(is_comment).last().filter(|it| is_alone && it.start > 0);
        Some(Item::new(variable(line)?, above.unwrap_or(line).start..line.end, line.clone()))
    };
    Items { all: lines.iter().enumerate().filter_map(item).collect(), ..Items::default() }
}
