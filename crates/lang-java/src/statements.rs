//! Statements, and the expressions that branch or assign.

use tree_sitter::Node;

use super::Lowering;
use arrears_cst::Syntax;
use arrears_ir::text;
use arrears_ir::{Expr, ExprId, Usage};

impl Lowering<'_> {
    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            "if_statement" => _ = self.conditional(node),
            "return_statement" => {
                let value = self.first_of(node);
                node.operands().iter().for_each(|_| self.out.give_back(value, node.at()));
            }
            "yield_statement" => {
                let value = self.first_of(node);
                self.out.assign(self.chosen, value, node.at());
            }
            "switch_rule" => {
                for part in node.operands() {
                    if part.kind() == "expression_statement" {
                        let value = self.first_of(part);
                        self.out.assign(self.chosen, value, part.at());
                    } else {
                        self.lower(part);
                    }
                }
            }
            "assert_statement"
            | "switch_block_statement_group"
            | "dimensions_expr"
            | "do_statement"
            | "expression_statement"
            | "labeled_statement"
            | "resource"
            | "synchronized_statement"
            | "unary_expression"
            | "while_statement"
                if node.field("type").is_none() =>
            {
                _ = self.first_of(node)
            }
            "local_variable_declaration" | "field_declaration" | "resource"
                if node.field("type").is_some() =>
            {
                let declarators = node.fields("declarator");
                for declarator in declarators.iter().copied().chain(declarators.is_empty().then_some(node)) {
                    let place =
                        if self.is_plain(node.field("type")) { ExprId::PLAIN } else { self.out.place() };
                    let (known, initial) = self.variable(node, declarator, Usage::Read, place);
                    self.out.assign(place, initial, 0);
                    // A field of a class that we do not follow.
                    if node.kind() == "field_declaration" {
                        self.out.refer(place, Usage::Escapes, node.at());
                        self.out.assign(place, ExprId::UNKNOWN, 0);
                    }
                    let value = self.out.typed(known, place);
                    self.bind(declarator, value);
                }
                self.annotations_of(node);
            }
            "formal_parameter" | "spread_parameter" | "catch_formal_parameter" => {
                let place = self.out.place_with(ExprId::UNKNOWN);
                self.parameter(node, Usage::Read, place);
            }
            "enhanced_for_statement" => {
                let mark = self.locals.mark();
                self.annotations_of(node);
                let place = self.out.place();
                let (known, whole) = self.variable(node, node, Usage::Read, place);
                let is_inferred = node.field("type").is_some_and(|it| self.text(it) == "var");
                let item = self.out.item(whole);
                self.out.assign(place, item, 0);
                let value = self.out.typed(if is_inferred { ExprId::UNKNOWN } else { known }, place);
                self.bind(node, value);
                node.field("body").into_iter().for_each(|body| _ = self.lower(body));
                self.locals.unwind(mark);
            }

            kind @ ("block" | "for_statement" | "catch_clause" | "switch_block" | "constructor_body") => {
                let statements = matches!(kind, "block" | "constructor_body")
                    .then_some(node)
                    .into_iter()
                    .flat_map(|it| it.operands());
                self.out.note_block(statements.map(|it| it.span()));
                let mark = self.locals.mark();
                self.first_of(node);
                self.locals.unwind(mark);
            }
            // A resource is not in scope for the `catch` and `finally` clauses.
            "try_with_resources_statement" => {
                let (mark, parts) = (self.locals.mark(), node.operands());
                parts.iter().take(2).for_each(|&part| _ = self.lower(part));
                self.locals.unwind(mark);
                parts.iter().skip(2).for_each(|&part| _ = self.lower(part));
            }
            // The constants of the enum that is switched on need no import.
            "switch_label" => {
                for label in node.operands() {
                    if label.kind() == "identifier" {
                        self.out.member(ExprId::UNKNOWN, self.text(label), label.at());
                    }
                    self.lower(label);
                }
            }
            "explicit_constructor_invocation" => {
                let is_own = node.field("constructor").is_some_and(|it| it.kind() == "this");
                let class = self.class.filter(|_| !self.in_local_class);
                let base = class.map_or(ExprId::UNKNOWN, |it| {
                    if is_own {
                        self.out.expr(Expr::Declaration(it))
                    } else {
                        self.out.declaration(it).supertypes.first().map_or(ExprId::UNKNOWN, |it| it.expr)
                    }
                });
                let before = ["object", "type_arguments"].into_iter().filter_map(|it| node.field(it));
                before.for_each(|part| _ = self.lower(part));
                let arguments = self.arguments(node, base);
                self.out.apply(base, arguments.into_iter().collect(), node.at());
            }
            "method_declaration" | "constructor_declaration" => self.local_method(node),
            "class_declaration" | "record_declaration" | "enum_declaration" | "interface_declaration" => {
                self.bind(node, ExprId::UNKNOWN);
                self.outline_local_class(node);
                self.note_local_supertypes(node);
                let parts = node.operands().into_iter().filter(|part| part.kind() != "identifier");
                let (mark, body) = (self.locals.mark(), node.field("body"));
                parts.for_each(|part| {
                    if Some(part) == body { self.local_class(part) } else { _ = self.lower(part) }
                });
                self.locals.unwind(mark);
            }
            "superclass" | "type_list"
                if self.out.owner.is_some() && node.parent().is_some_and(|it| it.kind() != "permits") =>
            {
                for base in node.operands() {
                    let named = self.lower(base);
                    self.out.refer(named, Usage::Extended, base.at());
                }
            }
            "break_statement" | "continue_statement" => {}
            // A pattern's variable is left unbound, since its scope follows the flow of control. If
            // it hides a field, it must not take on that field's type.
            "instanceof_expression" | "type_pattern" | "record_pattern_component" => {
                let outer = self.subject;
                for part in node.operands() {
                    let is_binding = part.kind() == "identifier" && Some(part) != node.field("left");
                    match is_binding {
                        true => self.shadow(part, node.kind() == "record_pattern_component"),
                        false if Some(part) == node.field("left") => self.subject = self.lower(part),
                        false => _ = self.lower(part),
                    }
                }
                self.subject = outer;
            }
            _ => self.let_go(node),
        }
    }

    /// Makes a name mean what it did before, or what a pattern is matched against.
    fn shadow(&mut self, name: Node, is_component: bool) {
        let hidden = self.name(self.text(name), name.at());
        let (known, place) = (self.out.expr(Expr::Perhaps(hidden)), self.out.place_with(hidden));
        self.out.assign(place, self.subject, 0);
        // Patterns nest, so a component may come from any depth.
        if is_component {
            let part = self.out.item(place);
            self.out.assign(place, part, 0);
        }
        let either = self.out.typed(known, place);
        self.locals.bind(self.text(name), either);
    }

    pub(super) fn conditional(&mut self, node: Node) -> ExprId {
        let condition = node.field("condition");
        let result = if node.kind() == "if_statement" { ExprId::PLAIN } else { self.out.place() };
        for part in node.operands() {
            let test = self.text(part).trim_start_matches('(').trim_end_matches(')');
            let names: Vec<_> = test.strip_prefix('!').unwrap_or(test).split('.').take(4).collect();
            let is_name = names.len() <= 3
                && names.iter().all(|name| text::is_identifier(name))
                && !matches!(names[0], "this" | "super" | "true" | "false");
            if Some(part) != condition || !is_name {
                let value = self.lower(part);
                self.out.assign(if Some(part) == condition { ExprId::PLAIN } else { result }, value, 0);
                continue;
            }
            let expr = self.qualified(&names, part.at());
            let start = |body: &Node| if node.kind() == "if_statement" { node.at() } else { body.at() };
            let taken = node.field("consequence").map(|body| start(&body)..body.span().end);
            self.out.conditional(
                expr,
                test.starts_with('!'),
                taken,
                node.field("alternative").map(|it| it.span()),
            );
        }
        result
    }

    pub(super) fn switch(&mut self, node: Node) -> ExprId {
        let subject = node.field("condition").map_or(ExprId::UNKNOWN, |it| self.lower(it));
        let (outer, chosen) = ((self.subject, self.chosen), self.out.place());
        (self.subject, self.chosen) = (subject, chosen);
        node.field("body").into_iter().for_each(|body| _ = self.lower(body));
        (self.subject, self.chosen) = outer;
        chosen
    }

    pub(super) fn assignment(&mut self, node: Node) -> ExprId {
        let parts = node.operands();
        if self.locals.get(parts.first().map_or("", |&target| self.text(target))).is_none() {
            self.out.changes_this();
        }
        let [target, value] = [0, 1].map(|at| parts.get(at).map_or(ExprId::PLAIN, |&it| self.lower(it)));
        // Any other operator makes a number or a string.
        if node.field("operator").is_none_or(|it| it.kind() != "=") {
            return ExprId::PLAIN;
        }
        self.out.assign(target, value, node.at());
        self.out.typed(ExprId::UNKNOWN, value)
    }

    /// Lowers the parts of a node that no rule accounts for. The values among them escape.
    fn let_go(&mut self, node: Node) {
        for part in node.operands() {
            let value = self.lower(part);
            if !part.kind().ends_with("type") && !part.kind().ends_with("type_identifier") {
                self.out.refer(value, Usage::Escapes, part.at());
            }
        }
    }
}
