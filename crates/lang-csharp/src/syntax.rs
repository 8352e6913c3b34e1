//! Parsing, with every branch of the preprocessor.

use arrears_ir::Problem;
use tree_sitter::Tree;

pub struct Parsed<'a> {
    pub tree: Tree,
    /// Conditional code that the tree may lack.
    pub unread: Vec<&'a str>,
}

/// The grammar skips the branches that it takes to be off, so it is given the text without the conditions. Where
/// the branches do not parse one after another, the words in them stand for their code.
pub fn parse(text: &str) -> Result<Parsed<'_>, Problem> {
    let parse = |text: &str| arrears_cst::parse(&tree_sitter_c_sharp::LANGUAGE.into(), text);
    let lines = Vec::from_iter(text.split_inclusive('\n').map(|it| (it, condition(it))));
    if lines.iter().all(|it| it.1.is_none()) {
        return Ok(Parsed { tree: parse(text)?, unread: Vec::new() });
    }
    let blank = |line: &str| String::from_iter(line.bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }));
    let blanked = String::from_iter(lines.iter().map(|it| it.1.map_or(it.0.to_owned(), |_| blank(it.0))));
    parse(&blanked).map(|tree| Parsed { tree, unread: Vec::new() }).or_else(|_| {
        let depths = lines.iter().scan(0, |depth, it| {
            *depth += it.1.unwrap_or(0);
            Some((it.0, *depth))
        });
        Ok(Parsed { tree: parse(text)?, unread: depths.filter(|it| it.1 > 0).map(|it| it.0).collect() })
    })
}

/// By how much a line of the preprocessor deepens its conditions.
fn condition(line: &str) -> Option<i32> {
    let word =
        line.trim_start().strip_prefix('#')?.trim_start().split(|it: char| !it.is_alphabetic()).next()?;
    match word {
        "if" => Some(1),
        "elif" | "else" => Some(0),
        "endif" => Some(-1),
        _ => None,
    }
}

/// Whether some code can be cut out without tearing a condition or a region.
pub fn is_whole(code: &str) -> bool {
    let mut depth = 0;
    let stays_inside = code.lines().filter_map(condition).all(|step| {
        depth += step;
        depth > 0 || depth == 0 && step != 0
    });
    stays_inside && depth == 0 && code.matches("#region").count() == code.matches("#endregion").count()
}
