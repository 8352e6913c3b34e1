//! The code in doc comments.

use ra_ap_syntax::SyntaxKind::COMMENT;
use ra_ap_syntax::{SyntaxNode, SyntaxToken};

use super::Lowering;
use arrears_ir::text;

impl Lowering<'_> {
    /// The examples in the doc comments of a node are compiled and run by `cargo test`.
    pub(super) fn doctests(&mut self, node: &SyntaxNode) {
        let is_doc = |it: &SyntaxToken| {
            it.kind() == COMMENT
                && ["///", "//!", "/**", "/*!"].iter().any(|mark| it.text().starts_with(mark))
        };
        let comments: Vec<_> =
            node.children_with_tokens().filter_map(|it| it.into_token()).filter(is_doc).collect();
        // Whether the open block, if there is one, is Rust.
        let mut block = None;
        for comment in comments {
            for line in self.token_text(&comment)[3..].lines() {
                let start = line.trim_start_matches([' ', '*']);
                match (start.strip_prefix("```").or(start.strip_prefix("~~~")), block) {
                    (Some(_), Some(_)) => block = None,
                    (Some(info), None) => block = Some(is_example(info)),
                    (None, Some(true)) => self.code(line, comment.text_range().start().into()),
                    (None, None) if line.starts_with("     ") => {
                        self.code(line, comment.text_range().start().into())
                    }
                    (None, _) => {}
                }
            }
        }
    }
}

/// Whether rustdoc compiles a fenced block with these words after the fence.
pub fn is_example(info: &str) -> bool {
    let is_known = |word: &str| {
        matches!(word, "rust" | "no_run" | "should_panic" | "standalone_crate") || word.starts_with("edition")
    };
    text::identifiers(info).all(is_known)
}
