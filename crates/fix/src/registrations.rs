//! The lines that only make something known to a router, a command line or a list. They are told by their layout,
//! which every language writes alike.

use arrears_ir::edit::Span;
use arrears_ir::manifest::cuts::line_spans;
use arrears_ir::text::is_identifier_char;
use arrears_model::{Lexeme, wording};

/// The first word of the name of a function that takes a route, a command or a plugin.
const REGISTERING: &[&str] = &[
    "all",
    "any",
    "command",
    "delete",
    "get",
    "group",
    "handle",
    "head",
    "include",
    "install",
    "mount",
    "nest",
    "patch",
    "path",
    "post",
    "put",
    "re",
    "register",
    "route",
    "service",
    "subcommand",
    "url",
    "use",
];
/// The same, after `add` or `map`.
const REGISTERED: &[&str] =
    &["api", "command", "get", "parser", "post", "resource", "route", "routes", "typer", "url"];
const MOST_LEVELS: usize = 4;

/// Whether a function with this name takes a route, a command or a plugin.
pub fn registers(callee: &str) -> bool {
    let words = Vec::from_iter(wording::words(callee).map(str::to_lowercase));
    match &words[..] {
        [first, second, ..] if first == "add" || first == "map" => REGISTERED.contains(&second.as_str()),
        [only] => REGISTERING.contains(&only.as_str()),
        [first, ..] => {
            ["handle", "include", "re", "register"].contains(&first.as_str())
                && (first != "handle" || words[1] == "func")
        }
        [] => false,
    }
}

/// What to cut so that the name or the string at `mention` is no longer registered. `None` if it is used in any
/// other way.
pub fn around(text: &str, mention: Span) -> Option<Span> {
    element(text, &mention).or_else(|| {
        let lines = line_spans(text);
        let indent = |at: usize| text[lines[at].clone()].len() - text[lines[at].clone()].trim_start().len();
        let is_blank = |at: usize| lines[at].is_empty();
        let parent = |&at: &usize| (0..at).rev().find(|&it| !is_blank(it) && indent(it) < indent(at));
        let own = lines.iter().rposition(|it| it.start <= mention.start)?;
        std::iter::successors(Some(own), parent)
            .take(MOST_LEVELS)
            .map_while(|first| {
                let closes = |at: usize| {
                    indent(at) == indent(first)
                        && text[lines[at].clone()].trim_start().starts_with([')', ']', '}', '/'])
                        || indent(at) == indent(first)
                            && text[lines[at].clone()].trim_start().starts_with("</")
                };
                let below = (first + 1..lines.len()).filter(|&it| !is_blank(it));
                let last =
                    below.take_while(|&it| indent(it) > indent(first) || closes(it)).last().unwrap_or(first);
                let span = lines[first].start + indent(first)..lines[last].end;
                let above = parent(&first).map_or("", |it| &text[lines[it].clone()]);
                // Inside a function that is registered, a name is used and not registered.
                let is_in_a_body = first != own
                    && ["=> {", "function", "func(", "func (", "def ", "lambda"]
                        .iter()
                        .any(|it| text[span.start..mention.start].contains(it));
                let is_a_bare_body = above.ends_with([')', 'e'])
                    && ["if", "else", "} else", "for", "while"]
                        .iter()
                        .any(|it| above.trim_start().starts_with(it));
                (!is_in_a_body && !is_a_bare_body)
                    .then(|| is_registration(text, &span, &mention, above).then_some(span))
            })
            .flatten()
            .next()
    })
}

/// A bare name in a list, or among the bare names that a call registers, with its comma.
fn element(text: &str, mention: &Span) -> Option<Span> {
    let is_in_a_name = |it: char| is_identifier_char(it) || it == '.';
    let start = text[..mention.start].trim_end_matches(is_in_a_name).len();
    let (before, after) = (&text[..start], text[mention.end..].trim_start_matches("()"));
    let is_among_names = |it: char| is_in_a_name(it) || it == ',' || it.is_whitespace();
    let (opening, closing) =
        (before.trim_end_matches(is_among_names), after.trim_start_matches(is_among_names));
    let callee = opening.strip_suffix('(').map(|it| &it[it.trim_end_matches(is_identifier_char).len()..]);
    let is_a_list = opening
        .strip_suffix('[')
        .and_then(|it| it.trim_end().strip_suffix(['=', ':', '(']))
        .and_then(|it| it.trim_end().rsplit(|it| !is_identifier_char(it)).next())
        // In a list that is unpacked or indexed, each item has its place.
        .is_some_and(|name| !name.is_empty() && !text.contains(&format!("{name}[")))
        && closing.starts_with(']');
    let is_given = callee.is_some_and(|it| registers(it) && wording::words(it).count() > 1)
        && closing.starts_with(')')
        && text[opening.len()..text.len() - closing.len()].trim_end().trim_end_matches(',').contains(',');
    ((is_a_list || is_given)
        && before.trim_end().ends_with(['[', '(', ','])
        && after.trim_start().starts_with([']', ')', ',']))
    .then_some(())?;
    let end = text.len() - after.len();
    Some(match (after.starts_with(','), before.trim_end().strip_suffix(',')) {
        (true, _) => start..end + 1,
        (false, Some(earlier)) => earlier.len()..end,
        (false, None) => start..end,
    })
}

/// `above` is the line under which the item is indented.
fn is_registration(text: &str, item: &Span, mention: &Span, above: &str) -> bool {
    let (code, lexemes) = (&text[item.clone()], Lexeme::all(&text[item.clone()]));
    let count = |signs: &str| {
        lexemes.iter().filter(|it| matches!(it, Lexeme::Sign(it) if signs.contains(*it))).count()
    };
    let head = code.split('(').next().unwrap_or_default();
    let is_plain_call = head.chars().all(|it| is_identifier_char(it) || ".:".contains(it))
        && mention.start > item.start + head.len();
    let callee = head.rsplit(['.', ':']).next().unwrap_or_default();
    // The last link of a chain ends its statement too.
    let is_registering =
        is_plain_call && registers(callee) && !(code.starts_with('.') && code.ends_with(';'));
    let is_an_entry = above.ends_with('[') || above.ends_with('{') && above.contains("[]");
    let is_a_route = code.starts_with('{')
        && ["path:", "href:", "to:", "name:", "Name:", "url:"].iter().any(|it| code.contains(it));
    let is_a_string = text[..mention.start].ends_with(['"', '\'', '`', '^', '/']);
    let is_called = !is_a_string
        && text[mention.end..].starts_with('(')
        && !["Add", "Register", "register", "add_"].iter().any(|it| callee.starts_with(it));
    let has_a_name = lexemes.iter().any(|it| matches!(it, Lexeme::Text(_)))
        || wording::words(callee).count() > 1
        || matches!(callee, "register" | "use" | "install");
    // The function that is named here registers routes itself.
    let is_a_registrar = item.start + head.len() == mention.end
        && head.chars().all(|it| is_identifier_char(it) || ".:".contains(it))
        && !code.starts_with('.')
        && callee.to_lowercase().starts_with("register")
        && count("(") == 1;
    let is_given = is_registering && has_a_name || is_an_entry && is_a_route || code.starts_with("<Route");
    count("([{") == count(")]}") && (is_a_registrar || is_given && !is_called)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Option<&str> {
        let at = text.find("survey").unwrap();
        around(text, at..at + "survey".len()).map(|it| &text[it])
    }

    #[test]
    fn a_registration_is_told_from_a_use() {
        for (text, expected) in [
            (
                "urls = [\n  path('s/', views.survey),\n  path('', home),\n]",
                Some("path('s/', views.survey),"),
            ),
            ("app.get(\n  '/s',\n  survey,\n);\nrun();", Some("app.get(\n  '/s',\n  survey,\n);")),
            (
                "const routes = [\n  {\n    path: '/s',\n    view: survey,\n  },\n];",
                Some("{\n    path: '/s',\n    view: survey,\n  },"),
            ),
            ("root.AddCommand(serve, survey)", Some(", survey")),
            ("plugins = [survey, cart]", Some("survey,")),
            ("app.get('/', () => {\n  show(survey);\n});", None),
            ("total = survey(cart)", None),
            ("const [first, second] = [survey, cart]", None),
            ("steps = [survey, cart]\nsteps[1]", None),
            ("if (isLocal)\n  app.get('/s', survey);\napp.get('/', home);", None),
            ("cache.get(survey)", None),
        ] {
            assert_eq!(cut(text), expected, "{text}");
        }
    }
}
