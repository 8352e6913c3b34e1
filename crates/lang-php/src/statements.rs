//! Statements.

use arrears_cst::Syntax;
use arrears_ir::edit::Conditional;
use arrears_ir::{ExprId, Usage};
use tree_sitter::Node;

use super::Lowering;

/// The test of an `if` that asks for a constant alone, and whether it is negated.
fn flag_of<'t>(test: Node<'t>, text: &str) -> Option<(Node<'t>, bool)> {
    let inner = test.named_child(0)?;
    let (_, is_negated) = Conditional::flag_in(&text[inner.byte_range()])?;
    Some((inner.field("argument").unwrap_or(inner), is_negated)).filter(|it| it.0.kind() != "variable_name")
}

impl Lowering<'_> {
    pub(super) fn statement(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "class_declaration"
            | "enum_declaration"
            | "function_definition"
            | "interface_declaration"
            | "trait_declaration" => self.declaration(node),
            "return_statement" => {
                self.all_of(node).into_iter().for_each(|it| self.out.give_back(it, node.at()))
            }
            "foreach_statement" => self.foreach(node),
            "if_statement" => self.conditional(node),
            "catch_clause" => {
                self.declared_type(node.field("type"), Usage::Read);
                node.field("name").into_iter().for_each(|it| _ = self.assign_to(it, ExprId::UNKNOWN));
                node.field("body").into_iter().for_each(|it| _ = self.lower(it));
            }
            "global_declaration" => node
                .operands()
                .into_iter()
                .for_each(|it| self.scope.locals.bind(self.text(it), ExprId::UNKNOWN)),
            "static_variable_declaration" if let Some(name) = node.field("name") => {
                let value = node.field("value").map_or(ExprId::PLAIN, |it| self.lower(it));
                self.assign_to(name, value);
            }
            "compound_statement" => {
                self.out.note_block(node.operands().iter().map(Syntax::span));
                self.all_of(node);
            }
            "declare_directive" | "goto_statement" | "named_label_statement" => {}
            // A thrown object goes to whoever catches it.
            "by_ref" | "dynamic_variable_name" | "reference_assignment_expression" | "throw_expression" => {
                return self.let_go(node);
            }
            kind if kind.ends_with("_statement") || kind.ends_with("_clause") || kind.ends_with("_block") => {
                _ = self.all_of(node)
            }
            "function_static_declaration"
            | "heredoc"
            | "heredoc_body"
            | "match_condition_list"
            | "nowdoc"
            | "nowdoc_body"
            | "print_intrinsic"
            | "sequence_expression"
            | "text_interpolation"
            | "unary_op_expression"
            | "update_expression" => _ = self.all_of(node),
            _ if node.named_child_count() == 0 => {}
            _ => return self.let_go(node),
        }
        ExprId::PLAIN
    }

    fn foreach(&mut self, node: Node) {
        let parts = node.operands();
        let [whole, variable, body @ ..] = &parts[..] else { return };
        let whole = self.lower(*whole);
        let item = self.out.item(whole);
        let targets = if variable.kind() == "pair" { variable.operands() } else { [*variable][..].into() };
        targets
            .iter()
            .rev()
            .zip([item, ExprId::PLAIN])
            .for_each(|(&it, value)| _ = self.assign_to(it, value));
        body.iter().for_each(|&it| _ = self.lower(it));
    }

    fn conditional(&mut self, node: Node) {
        self.all_of(node);
        let (taken, others) = (node.field("body"), node.fields("alternative"));
        let is_plain = taken.is_some_and(|it| it.kind() == "compound_statement")
            && others.iter().all(|it| it.kind() == "else_clause");
        if let Some((flag, is_negated)) =
            node.field("condition").and_then(|it| flag_of(it, self.out.text)).filter(|_| is_plain)
        {
            let (flag, other) = (self.lower(flag), others.first().and_then(|it| it.field("body")));
            self.out.conditional(
                flag,
                is_negated,
                taken.map(|it| node.at()..it.span().end),
                other.map(|it| it.span()),
            );
        }
    }
}
