//! Signatures and arguments, for the file's outline.

use arrears_cst::Syntax;
use arrears_ir::{Actual, DeclarationId, ExprId, Formal, Function, text};
use arrears_model::{Passing, Slot};
use tree_sitter::Node;

use super::Lowering;

impl Lowering<'_> {
    /// Call it once the method has been lowered.
    pub(super) fn outline_method(&mut self, id: DeclarationId, node: Node) {
        let Some(name) = node.field("name").filter(|_| self.out.notes_shapes()) else { return };
        // These read parameters without naming them.
        let reads_all = text::identifiers(self.text(node)).any(|it| matches!(it, "binding" | "super"));
        // Required parameters are filled first, so after an optional one they have no fixed position.
        let list = node.field("parameters").map(|it| it.operands()).unwrap_or_default();
        let floats =
            list.windows(2).any(|it| (it[0].kind(), it[1].kind()) == ("optional_parameter", "identifier"));
        let formal = |(position, it): (usize, Node)| Formal {
            passing: match it.kind() {
                _ if reads_all || floats => Passing::Rest,
                "identifier" | "optional_parameter" => Passing::Plain,
                "keyword_parameter" => Passing::NameOnly,
                _ => Passing::Rest,
            },
            default: it.field("value").map(|it| it.span()),
            ..Formal::plain(position, it.field("name").unwrap_or(it).span(), None)
        };
        let body = node
            .field("body")
            .map(|it| if it.kind() == "body_statement" { it.operands() } else { [it][..].into() });
        let function = Function {
            span: name.span().end..node.span().end,
            receiver: Some("self"),
            parameters: list.into_iter().enumerate().map(formal).collect(),
            result: None,
            statements: Some(body.iter().flatten().map(Syntax::span).collect()),
            // The text of a heredoc stands outside the statement that has it.
            is_typed: reads_all || self.text(node).contains("<<"),
        };
        self.out.note_function(id, function);
    }

    pub(super) fn outline_call(&mut self, result: ExprId, call: Node, list: &[Node]) {
        let Some(method) = call.field("method").filter(|_| self.out.notes_uses()) else { return };
        // It looks like a variable or a field, and may do anything.
        let is_a_call = |it: &Node| {
            arrears_cst::descendants(*it).any(|it| {
                it.kind() == "call"
                    || it.kind() == "identifier" && self.scope.locals.get(self.text(it)).is_none()
            })
        };
        let actual = |(position, it): (usize, &Node)| match it
            .field("key")
            .filter(|it| it.kind() == "hash_key_symbol")
        {
            // It may also be the hash that a plain parameter takes.
            Some(key) => Actual {
                slot: Slot::Named(self.text(key).into()),
                ..Actual::at(position, it.field("value").unwrap_or(key).span())
            }
            .spread_if(true),
            None => Actual::at(position, it.span())
                .spread_if(it.kind().ends_with("_argument") || it.kind() == "pair" || is_a_call(it)),
        };
        let actuals = Vec::from_iter(list.iter().enumerate().map(actual));
        self.out.note_call(result, call.at()..method.span().end, call.span(), actuals.into_iter());
    }
}
