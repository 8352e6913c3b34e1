//! Code that was turned into a comment.

use arrears_ir::text::is_identifier_char;
use arrears_model::{Residue, ResidueKind};

use super::{Layout, Line};

const KEYWORDS: &[&str] = &[
    "async", "await", "class", "const", "def", "defer", "elif", "else", "export", "fn", "for", "from",
    "func", "function", "if", "import", "let", "pub", "public", "raise", "return", "throw", "use", "var",
    "while",
];

/// The first line of each run of comments in which code stands with no sentence to introduce it.
pub fn find(lines: &[Line], opener: &str, layout: &Layout) -> Vec<Residue> {
    let body = |line: &Line<'_>| {
        let rest = line.text.strip_prefix(opener).filter(|_| !layout.is_string(line.start))?;
        // Documentation, or a directive.
        (!rest.starts_with(['/', '!', ':']) && !rest.starts_with("go:")).then(|| rest.trim().to_owned())
    };
    let runs = lines.chunk_by(|a, b| body(a).is_some() == body(b).is_some());
    let first_code = |run: &[Line]| {
        let bodies = Vec::from_iter(run.iter().map_while(body));
        let at = bodies.iter().position(|it| is_code(it))?;
        let is_prose = |text: &&String| {
            text.split_whitespace().count() > 3 && !is_code(text) && !text.ends_with([',', '{', '(', ';'])
        };
        let introduces = |text: &String| {
            text.ends_with(':')
                || ["e.g.", "example", "like"].iter().any(|it| text.to_lowercase().contains(it))
        };
        let (code, prose) =
            (bodies.iter().filter(|it| is_code(it)).count(), bodies.iter().filter(is_prose).count());
        (code > prose && !bodies[..at].iter().any(introduces))
            .then(|| run[at].residue(ResidueKind::CommentedCode, &bodies[at]))
    };
    runs.filter_map(first_code).collect()
}

fn is_code(text: &str) -> bool {
    let outside = String::from_iter(text.split(['"', '\'']).step_by(2));
    let words = Vec::from_iter(outside.split_whitespace());
    let is_word = |it: &str| {
        it.trim_end_matches([',', '.']).chars().all(char::is_alphabetic) && !KEYWORDS.contains(&it)
    };
    if words.windows(3).any(|it| {
        it.iter().all(|it| is_word(it) && !["in", "not", "is", "as", "or", "and", "new", "mut"].contains(it))
    }) || text.contains('`') && !text.ends_with(';')
    {
        return false;
    }
    let name = text
        .split(|it| !is_identifier_char(it) && !matches!(it, '.' | '!' | ':' | '-' | '>'))
        .next()
        .unwrap_or_default();
    let rest = &text[name.len()..];
    let is_named = name.starts_with(is_identifier_char)
        && !name.ends_with([':', '.'])
        && !["TODO", "FIXME", "NOTE"].contains(&name);
    let has_signs = text.contains(['(', '=', '.', '"', '\'']);
    match () {
        _ if KEYWORDS.contains(&name) => {
            text.ends_with([';', '{'])
                || has_signs && text.ends_with([':', ')'])
                || name == "from" && text.contains(" import ")
        }
        _ if is_named && rest.starts_with('(') => text.ends_with([';', ')', '{', '(']),
        _ => {
            is_named
                && [" = ", " := ", " += ", ", err := ", ", err = "].iter().any(|it| rest.starts_with(it))
                && (text.ends_with([';', ')', '{', '(', ']'])
                    || words.len() == 3 && name.contains(['_', '.']))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_prose() {
        let code = [
            "const a = total(b);",
            "save(cart)",
            "if cart.is_empty():",
            "x, err := load(id)",
            "return None;",
            "self.n = 3",
        ];
        let prose = [
            "if the cart is empty:",
            "see save(cart)",
            "TODO(ann)",
            "n = number of rows",
            "return early",
            "0 = off",
        ];
        assert_eq!((code.map(is_code), prose.map(is_code)), ([true; 6], [false; 6]));
    }
}
