//! XML, whose parser recurses as deep as its elements nest.

use crate::Problem;

const MOST_ELEMENTS: usize = 200;

/// An XML document, unless it is broken or too deep.
pub fn parse(text: &str) -> Result<roxmltree::Document<'_>, Problem> {
    let mut depth = 0usize;
    for tag in text.split('<').skip(1) {
        let is_empty = tag.split('>').next().is_some_and(|it| it.ends_with('/'));
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!is_empty && !tag.starts_with(['!', '?']))
        };
        if depth > MOST_ELEMENTS {
            return Err(Problem::new(format!(
                "elements are nested deeper than the limit of {MOST_ELEMENTS}"
            )));
        }
    }
    roxmltree::Document::parse_with_options(
        text,
        roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() },
    )
    .map_err(|error| Problem { line: Some(error.pos().row), reason: format!("not valid XML: {error}") })
}
