//! Signatures and arguments, for the file's outline.

use arrears_cst::Syntax;
use arrears_ir::{Actual, DeclarationId, ExprId, Formal, Function};
use arrears_model::{Passing, Slot};
use tree_sitter::Node;

use super::Lowering;

/// Through these, a function reads a parameter without naming it.
const SCOPE_READERS: &[&str] = &["$$", "compact", "func_get_arg", "get_defined_vars", "include", "require"];

impl Lowering<'_> {
    /// Call it once the function has been lowered.
    pub(super) fn outline_function(&mut self, id: DeclarationId, node: Node) {
        let Some(list) = node.field("parameters").filter(|_| self.out.notes_shapes()) else { return };
        let reads_all = SCOPE_READERS.iter().any(|it| self.text(node).contains(it));
        let formal = |(position, it): (usize, Node)| Formal {
            passing: if it.kind() == "simple_parameter" && !reads_all {
                Passing::Plain
            } else {
                Passing::Rest
            },
            default: it.field("default_value").map(|it| it.span()),
            ..Formal::plain(
                position,
                it.field("name").unwrap_or(it).span(),
                it.field("type").map(|it| it.span()),
            )
        };
        let function = Function {
            span: list.at()..node.span().end,
            receiver: self.class.filter(|_| !self.has(node, "static")).map(|_| "$this"),
            parameters: list.operands().into_iter().enumerate().map(formal).collect(),
            result: node.field("return_type").map(|it| it.span()),
            statements: node.field("body").map(|it| it.operands().iter().map(Syntax::span).collect()),
            is_typed: reads_all,
        };
        self.out.note_function(id, function);
    }

    pub(super) fn outline_call(&mut self, result: ExprId, call: Node, list: Option<Node>) {
        let Some(list) = list.filter(|_| self.out.notes_uses()) else { return };
        let actual = |(position, argument): (usize, Node)| {
            let value = argument.operands().last().copied().unwrap_or(argument);
            let actual = Actual::at(position, value.span()).spread_if(value.kind() == "variadic_unpacking");
            Actual {
                slot: argument
                    .field("name")
                    .map_or(actual.slot, |it| Slot::Named(format!("${}", self.text(it)).as_str().into())),
                ..actual
            }
        };
        let actuals = Vec::from_iter(list.operands().into_iter().enumerate().map(actual));
        self.out.note_call(result, call.at()..list.at(), call.span(), actuals.into_iter());
    }
}
