//! The names that a library puts together: `"on_" + event`, `f"get_{field}"`, `` `use${name}` ``.
//!
//! Such a string is often made far from where it is looked up, so any that could be a name counts.

use std::collections::BTreeSet;

use arrears_ir::Affixes;
use arrears_ir::text::is_identifier_char;

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn find(source: &str) -> BTreeSet<String> {
    let shapes = source.match_indices(QUOTES).filter_map(|(at, quote)| {
        let (before, rest) = (source[..at].trim_end(), &source[at + 1..]);
        let (prefix, rest) = split_name(rest);
        let (suffix, rest) = match after_hole(rest) {
            Some(rest) => split_name(rest),
            None => return joined(before, prefix, rest.strip_prefix(quote)?.trim_start()),
        };
        // With more holes, only the outer ends are fixed.
        let mut last = (suffix, rest);
        while let Some(rest) = after_hole(last.1) {
            last = split_name(rest);
        }
        last.1.starts_with(quote).then(|| Affixes::new(prefix, last.0))
    });
    shapes.filter(|it| it.is_telling()).map(|it| it.pattern().to_string()).collect()
}

/// A whole string that is one end of a name.
fn joined(before: &str, word: &str, after: &str) -> Option<Affixes> {
    let tail = &before[before.floor_char_boundary(before.len().saturating_sub(12))..];
    let is_tested = |call: &str| tail.ends_with('(') && tail.to_lowercase().ends_with(call);
    match () {
        _ if word.starts_with("__") => None,
        _ if word.ends_with('_') || after.starts_with('+') || is_tested("startswith(") => {
            Some(Affixes::new(word, ""))
        }
        _ if before.ends_with('+') || is_tested("endswith(") => Some(Affixes::new("", word)),
        _ => None,
    }
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|it: char| !it.is_ascii() || it == '$' || !is_identifier_char(it)).unwrap_or(text.len()),
    )
}

fn after_hole(text: &str) -> Option<&str> {
    let holes = [("${", "}"), ("#{", "}"), ("{", "}"), ("%(", ")s"), ("%s", "")];
    let (end, inside) = holes.iter().find_map(|(start, end)| Some((end, text.strip_prefix(start)?)))?;
    let near = &inside[..inside.floor_char_boundary(80)];
    near.find(end).map(|at| &inside[at + end.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_string_that_could_be_a_name_has_a_shape() {
        let source = r#"f"get_{field}_display"; "visit_%s" % kind; 'on' + event; `use${name}`; name + "_changed";
            key.startswith("test"); "%(a)s_set"; f"row {n}"; "plain"; f"{a}_{b}"; "no such " + thing"#;
        let expected = ["*_changed", "*_set", "get_*_display", "on*", "test*", "use*", "visit_*"];
        assert_eq!(Vec::from_iter(find(source)), expected);
    }
}
