//! Statements, and the expressions that branch.

use arrears_cst::Syntax;
use arrears_ir::{ExprId, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::expressions::values_in;

impl Lowering<'_> {
    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            "if_statement" => _ = self.conditional(node),
            "switch_statement" => _ = self.switch(node),
            "return_statement" => {
                let value = self.first_of(node);
                values_in(node).iter().for_each(|_| self.out.give_back(value, node.at()));
            }
            "yield_statement" => {
                let item = self.first_of(node);
                let items = self.out.collection([item]);
                self.out.give_back(items, node.at());
            }
            "variable_declaration" => self.variables(node),
            "foreach_statement" => self.each(node),
            // Code above it may call it, so its calls are not followed.
            "local_function_statement" => {
                let code = self.closure(node);
                self.out.refer(code, Usage::Escapes, node.at());
            }
            "block" | "for_statement" | "while_statement" | "do_statement" | "using_statement"
            | "fixed_statement" | "catch_clause" => {
                let statements = if node.kind() == "block" { node.operands() } else { Default::default() };
                self.out.note_block(statements.iter().map(Syntax::span));
                let mark = self.locals.mark();
                self.first_of(node);
                self.locals.unwind(mark);
            }
            "expression_statement"
            | "local_declaration_statement"
            | "lock_statement"
            | "try_statement"
            | "finally_clause"
            | "when_clause"
            | "catch_filter_clause" => _ = self.first_of(node),
            "query_expression" => {
                let mark = self.locals.mark();
                node.fields("name")
                    .into_iter()
                    .for_each(|it| self.shadow(it, ExprId::UNKNOWN, ExprId::UNKNOWN));
                self.let_go(node);
                self.locals.unwind(mark);
            }
            "catch_declaration" | "from_clause" | "let_clause" | "join_clause" | "join_into_clause" => {
                node.fields("name")
                    .into_iter()
                    .for_each(|it| self.shadow(it, ExprId::UNKNOWN, ExprId::UNKNOWN));
                self.let_go(node);
            }
            "break_statement" | "continue_statement" | "modifier" => {}
            _ => self.let_go(node),
        }
    }

    fn variables(&mut self, node: Node) {
        let declared = node.field("type").filter(|it| it.kind() != "implicit_type");
        for declarator in node.operands().into_iter().filter(|it| it.kind() == "variable_declarator") {
            let place = if self.is_plain(declared) { ExprId::PLAIN } else { self.out.place() };
            let known = declared.map(|it| self.type_of_holder(place, it, Usage::Read));
            let name = declarator.field("name");
            let values = values_in(declarator).into_iter().filter(|&it| Some(it) != name);
            let initial = values
                .map(|it| self.lower_as(it, known.unwrap_or(ExprId::UNKNOWN)))
                .last()
                .unwrap_or(ExprId::PLAIN);
            self.out.assign(place, initial, 0);
            let value = self.out.typed(known.unwrap_or(initial), place);
            name.into_iter().for_each(|it| self.locals.bind(self.identifier(it), value));
        }
    }

    fn each(&mut self, node: Node) {
        let mark = self.locals.mark();
        let whole = node.field("right").or(values_in(node).into_iter().find(|it| it.kind() == "this"));
        let whole = whole.map_or(ExprId::UNKNOWN, |it| self.lower(it));
        let known = node.field("type").map_or(ExprId::UNKNOWN, |it| self.declared_type(it, Usage::Read));
        let item = self.out.item(whole);
        match node.field("left") {
            Some(name) if name.kind() == "identifier" => {
                let place = self.out.place_with(item);
                let value = self.out.typed(known, place);
                self.locals.bind(self.identifier(name), value);
            }
            parts => {
                self.out.refer(item, Usage::Escapes, node.at());
                parts.into_iter().for_each(|it| _ = self.lower(it));
            }
        }
        node.field("body").into_iter().for_each(|it| _ = self.lower(it));
        self.locals.unwind(mark);
    }

    pub(super) fn conditional(&mut self, node: Node) -> ExprId {
        let (condition, is_a_statement) = (node.field("condition"), node.kind() == "if_statement");
        let result = if is_a_statement { ExprId::PLAIN } else { self.out.place() };
        for part in values_in(node) {
            if Some(part) != condition {
                let value = self.lower(part);
                self.out.assign(result, value, 0);
                continue;
            }
            let negated = part
                .named_child(0)
                .filter(|_| part.kind() == "prefix_unary_expression" && self.text(part).starts_with('!'));
            let tested = self.lower(negated.unwrap_or(part));
            if self.dotted(negated.unwrap_or(part)).is_some() {
                let start = |body: &Node| if is_a_statement { node.at() } else { body.at() };
                let taken = node.field("consequence").map(|it| start(&it)..it.span().end);
                self.out.conditional(
                    tested,
                    negated.is_some(),
                    taken,
                    node.field("alternative").map(|it| it.span()),
                );
            }
        }
        result
    }

    /// Lowers the parts of a node that no rule accounts for. The values among them escape.
    pub(super) fn let_go(&mut self, node: Node) {
        let (names, types) = (node.fields("name"), node.fields("type"));
        for part in values_in(node).into_iter().filter(|it| !names.contains(it)) {
            if types.contains(&part) {
                self.named_type(part, Usage::Read);
            } else {
                let value = self.lower(part);
                self.out.refer(value, Usage::Escapes, part.at());
            }
        }
    }
}
