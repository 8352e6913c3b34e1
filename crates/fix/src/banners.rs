//! Comments that head a section of a file.

use arrears_ir::edit::Span;
use arrears_ir::manifest::cuts::line_spans;

const RULES: &[&str] = &["---", "===", "***", "###", "~~~", "___", "───", "═══", "━━━", "MARK:"];
/// A comment with one of these is a notice, a directive, or one of a pair.
#[rustfmt::skip]
const MORE: &[&str] = &[
    "begin", "copyright", "disable", "enable", "end", "endregion", "fixme", "ignore", "licence", "license", "licensed", "noqa", "region", "start", "todo",
];
/// A longer comment may explain something.
const MOST_WORDS: usize = 8;

/// The banners that had code under them in `before`, and have none in `after`.
pub fn emptied(before: &str, after: &str, comment: &str) -> Vec<Span> {
    let mut idle = Vec::from_iter(idle_banners(before, comment).into_iter().map(|it| before[it].trim()));
    let mut is_old = |span: &Span| {
        let known = idle.iter().position(|it| *it == after[span.clone()].trim());
        known.map(|at| idle.swap_remove(at)).is_some()
    };
    idle_banners(after, comment).into_iter().filter(|it| !is_old(it)).collect()
}

/// Those that only another like them, the end of a block or that of the file follows.
fn idle_banners(text: &str, comment: &str) -> Vec<Span> {
    let lines = line_spans(text);
    let is_comment = |line: &Span| {
        let line = text[line.clone()].trim_start();
        line.starts_with(comment) || line.starts_with("/*") && line.ends_with("*/")
    };
    let blocks = lines.chunk_by(|a, b| is_comment(a) && is_comment(b)).filter(|it| !it[0].is_empty());
    let blocks = Vec::from_iter(blocks.map(|it| (it[0].start..it[it.len() - 1].end, is_comment(&it[0]))));
    let style = |(span, is_comment): &(Span, bool)| {
        let block = &text[span.clone()];
        let words = block.split_whitespace().filter(|it| it.contains(char::is_alphabetic)).count();
        let is_title = *is_comment && (1..=MOST_WORDS).contains(&words) && !is_more_than_a_title(block);
        RULES.iter().position(|it| is_title && block.contains(it))
    };
    let ends_a_block = |span: &Span| text[span.clone()].trim_start().starts_with('}');
    let idle = blocks.iter().enumerate().filter(|&(at, block)| {
        style(block).is_some()
            && blocks.get(at + 1).is_none_or(|next| style(next) == style(block) || ends_a_block(&next.0))
    });
    idle.map(|(_, it)| it.0.clone()).collect()
}

fn is_more_than_a_title(comment: &str) -> bool {
    arrears_ir::text::identifiers(comment).any(|word| MORE.iter().any(|it| word.eq_ignore_ascii_case(it)))
}
