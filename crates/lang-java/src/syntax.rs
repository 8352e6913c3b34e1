//! Parsing, with what the grammar lacks.

use std::ops::Range;

use arrears_ir::Problem;
use arrears_ir::text::is_identifier_char;
use tree_sitter::Tree;

/// The grammar takes no annotation before the dots of `String @Nullable ... words`, so those are blanked out.
pub fn parse(text: &str) -> Result<Tree, Problem> {
    let mut blanked = std::borrow::Cow::from(text);
    for range in annotations_of_dots(text) {
        blanked.to_mut().replace_range(range.clone(), &" ".repeat(range.len()));
    }
    arrears_cst::parse(&tree_sitter_java::LANGUAGE.into(), &blanked)
}

pub fn annotations_of_dots(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("...").filter_map(|(dots, _)| {
        let before = text[..dots].trim_end_matches(' ');
        let rest = before.trim_end_matches(|it| is_identifier_char(it) || it == '.').strip_suffix('@')?;
        Some(rest.len()..before.len())
    })
}
