//! Pages that stand alone: one file each, which asks for nothing else. Their prose lives in `templates/html/`.
//!
//! Every value that a template prints is escaped. A sentence with names in backticks takes the filter `prose`.

mod analyze;
mod collection;
mod debt;
mod diagram;
mod excerpt;
mod prospect;
mod sweep;
mod treemap;

pub use analyze::analysis;
use arrears_model::wording;
pub use collection::collection;
pub use debt::debt;
pub use excerpt::Read;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
pub use prospect::prospect;
use serde::Serialize;
pub use sweep::sweep;

use crate::friction;
use crate::untrusted::{Piece, pieces, visible};

const SHARED: [(&str, &str); 2] = [
    ("page", include_str!("../../templates/html/page.html")),
    ("parts", include_str!("../../templates/html/parts.html")),
];
const STYLE: &str = include_str!("../../templates/html/page.css");
const SCRIPT: &str = include_str!("../../templates/html/page.js");

fn fill(template: &str, view: impl Serialize) -> String {
    let render = || {
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        // This marks what a macro gives as safe. The formatter does the escaping.
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        environment.set_formatter(|out, _, value| {
            let text = value.to_string();
            Ok(out.write_str(&if value.is_safe() { text } else { escape(&text) })?)
        });
        environment.add_filter("prose", |text: &str| Value::from_safe_string(prose(text)));
        environment.add_filter("plain", |text: &str| text.replace('`', ""));
        environment.add_filter("spaced", |word: &str| friction::spaced(word));
        environment.add_filter("number", wording::number);
        environment.add_filter("counted", |value: usize, noun: &str| wording::count(value, noun));
        environment.add_global("style", Value::from_safe_string(STYLE.to_owned()));
        environment.add_global("script", Value::from_safe_string(SCRIPT.to_owned()));
        environment.add_global("version", env!("CARGO_PKG_VERSION"));
        for (name, text) in SHARED {
            environment.add_template(name, text)?;
        }
        environment.render_str(template, Serde(view))
    };
    render().expect("the built-in templates fit their views") + "\n"
}

/// For an element, or an attribute in double quotes.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in visible(text).chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            other => escaped.push(other),
        }
    }
    escaped
}

fn prose(sentence: &str) -> String {
    let piece = |piece| match piece {
        Piece::Words(words) => escape(words),
        Piece::Code(code) => format!("<code>{}</code>", escape(code)),
    };
    pieces(sentence).into_iter().map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures;

    #[test]
    fn names_become_code_and_nothing_else_becomes_markup() {
        assert_eq!(prose("`a<b>` & \"c\"\n"), r"<code>a&lt;b&gt;</code> &amp; &quot;c&quot;\n");
    }

    #[test]
    fn no_field_of_a_collection_goes_unescaped() {
        let hostile = "\"><img src=x>`<img>`";
        let page = collection("<img>", &fixtures::with_every_text(hostile), &|_| Some(hostile.repeat(2)));
        assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img"));
    }
}
