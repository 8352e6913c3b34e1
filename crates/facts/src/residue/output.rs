//! Whether a print is for the program's users, or for whoever was debugging it.

use arrears_ir::text::is_identifier_char;
use arrears_model::ResidueKind;

/// Words that, in a short message, tell its writer where the program has got to.
const TRACERS: &[&str] = &[
    "aaa", "asdf", "called", "dbg", "debug", "entered", "entering", "foo", "here", "reached", "test", "tmp",
    "wtf", "xxx", "zzz",
];

/// The first string among some arguments.
pub fn message(arguments: &str) -> Option<&str> {
    let start = arguments.find(['"', '\'', '`'])?;
    let (quote, rest) = arguments[start..].split_at(1);
    rest.split(quote).next()
}

/// `arguments` are the text after the name of the call.
pub fn kind(arguments: &str) -> ResidueKind {
    let start = arguments
        .trim_start_matches(|it: char| it.is_alphabetic() && arguments.contains('('))
        .trim_start_matches('(');
    let is_text =
        [arguments, start].iter().any(|it| it.trim_start_matches(['f', '$']).starts_with(['"', '\'', '`']));
    let Some(message) = message(arguments).filter(|_| is_text) else {
        let is_empty = !arguments.contains(is_identifier_char) || ["ln();", "Line();"].contains(&arguments);
        return if is_empty { ResidueKind::Output } else { ResidueKind::BareOutput };
    };
    // What is filled in is no word of the message.
    let plain = String::from_iter(message.split('{').map(|it| it.split_once('}').map_or(it, |it| it.1)));
    let words =
        plain.split(|it: char| !is_identifier_char(it) && it != '%' && it != '\\' && it != '+' && it != '#');
    let words = Vec::from_iter(
        words.map(|it| it.trim_end_matches("\\n")).filter(|it| it.starts_with(char::is_alphabetic)),
    );
    let is_tracer = |word: &&str| TRACERS.contains(&word.to_lowercase().trim_end_matches(char::is_numeric));
    let is_fenced =
        ["###", "***", "---", "===", ">>>", "!!!", "@@@", "???"].iter().any(|it| message.starts_with(it));
    let shows_innards = [":?}", ":#?}", "=}", "%+v", "%#v"].iter().any(|it| message.contains(it));
    // `"total", total` labels a value with its own name.
    let is_label = matches!(words[..], [word] if arguments.matches(word).count() > 1);
    let is_shouted = matches!(words.first(), Some(&("DEBUG" | "DBG" | "HERE" | "XXX")));
    match words.len() {
        _ if is_shouted => ResidueKind::DebugOutput,
        ..=3 if words.iter().any(is_tracer) && !message.starts_with(char::is_uppercase) => {
            ResidueKind::DebugOutput
        }
        1 if words.iter().any(is_tracer) => ResidueKind::DebugOutput,
        ..=3 if is_label || shows_innards || is_fenced || !message.starts_with(char::is_uppercase) => {
            ResidueKind::BareOutput
        }
        _ => ResidueKind::Output,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_told_from_a_trace() {
        let traces =
            [r#""HERE")"#, r#""got here 2", x)"#, r#"f"DEBUG: the cart is {cart}")"#, r#"ln("here1");"#];
        let bare = ["cart)", r#""cart", cart)"#, r#""{:?}", cart);"#, r#"f"{total=}")"#, r#""%+v\n", user)"#];
        let sentences = [r#""Listening on port", port)"#, r#""Done.")"#, ")", r#""Test passed")"#];
        assert_eq!(traces.map(kind), [ResidueKind::DebugOutput; 4]);
        assert_eq!(bare.map(kind), [ResidueKind::BareOutput; 5]);
        assert_eq!(sentences.map(kind), [ResidueKind::Output; 4]);
    }
}
