//! Statements, and the expressions that branch.

use arrears_cst::Syntax;
use arrears_ir::edit::Conditional;
use arrears_ir::{ExprId, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::annotations::annotations;
use super::expressions::BINARY;
use super::syntax::{self, has_token, part, type_of};

impl Lowering<'_> {
    /// Gives its value, if it is an expression.
    pub(super) fn statement(&mut self, node: Node) -> ExprId {
        let mark = self.locals.mark();
        let value = match node.kind() {
            "property_declaration" | "destructuring_declaration" => return self.local_variable(node),
            "function_declaration" => return self.named_local_function(node),
            "class_declaration" | "object_declaration" => return self.local_class(node),
            "statements" => {
                self.out.note_block(node.operands().iter().map(Syntax::span));
                let last = self.last_of(node);
                // The condition of a `do` loop sees the variables of its body.
                if node
                    .parent()
                    .and_then(|it| it.parent())
                    .is_some_and(|it| it.kind() == "do_while_statement")
                {
                    return last;
                }
                last
            }
            "assignment" => self.assignment(node),
            "if_expression" => self.conditional(node),
            "when_expression" => self.when(node),
            "for_statement" if lacks_its_body(node) => return self.for_loop(node),
            "for_statement" => self.for_loop(node),
            "try_expression" => {
                let values = Vec::from_iter(node.operands().into_iter().map(|it| self.lower(it)));
                self.out.one_of(&values)
            }
            "catch_block" => {
                let value = self.typed(type_of(node), Usage::Read, ExprId::UNKNOWN);
                self.locals.bind(self.name_of(node).unwrap_or_default(), value);
                part(node, "statements").map_or(ExprId::PLAIN, |it| self.lower(it))
            }
            "jump_expression" => {
                let value = self.last_of(node);
                if self.text(node).starts_with("return") {
                    self.leave(value, part(node, "label").is_some(), node.at());
                } else {
                    self.out.refer(value, Usage::Escapes, node.at());
                }
                ExprId::PLAIN
            }
            "anonymous_initializer"
            | "constructor_invocation"
            | "do_while_statement"
            | "finally_block"
            | "guard_condition"
            | "label"
            | "type_test"
            | "value_argument"
            | "value_arguments"
            | "while_statement" => {
                self.last_of(node);
                ExprId::PLAIN
            }
            _ => self.let_go(node),
        };
        self.locals.unwind(mark);
        value
    }

    fn local_variable(&mut self, node: Node) -> ExprId {
        annotations(node).into_iter().for_each(|it| _ = self.lower(it));
        let value = self.initial_value(node);
        let is_fixed = part(node, "binding_pattern_kind").is_some_and(|it| self.text(it) == "val");
        let is_set = syntax::initialiser(node).is_some();
        let value = if is_fixed && is_set {
            value
        } else {
            let place = self.out.place_with(value);
            self.out.typed(value, place)
        };
        let pattern = part(node, "variable_declaration").or(part(node, "multi_variable_declaration"));
        match pattern {
            Some(pattern) => self.bind(pattern, value),
            None => _ = self.let_go(node),
        }
        ExprId::PLAIN
    }

    /// Binds a variable, or those that take a value apart.
    pub(super) fn bind(&mut self, pattern: Node, value: ExprId) {
        match pattern.kind() {
            "variable_declaration" => {
                let value = self.typed(type_of(pattern), Usage::Read, value);
                self.locals.bind(self.name_of(pattern).unwrap_or_default(), value);
            }
            "multi_variable_declaration" => {
                for (variable, position) in pattern.operands().into_iter().zip(1..) {
                    let given = self.operator(value, &format!("component{position}"), &[], variable.at());
                    let field = self.out.item(value);
                    let part = self.out.one_of(&[given, field]);
                    self.bind(variable, part);
                }
            }
            _ => _ = self.lower(pattern),
        }
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let [target, source] = node.operands()[..] else { return self.let_go(node) };
        let (path, value, at) = (target.operands(), self.lower(source), node.at());
        let Some((&first, suffixes)) = path.split_first() else { return self.let_go(target) };
        if !suffixes.is_empty() || self.locals.get(self.identifier(first)).is_none() {
            self.out.changes_this();
        }
        // A package may stand before a variable.
        if let Some(name) = suffixes.last().and_then(|&it| self.name_of(it)) {
            self.in_package(&[self.identifier(first), name], at);
        }
        let (mut holder, mut place) = (ExprId::UNKNOWN, self.lower(first));
        for &suffix in suffixes {
            (holder, place) = (place, self.suffix(place, suffix));
        }
        let compound = BINARY.iter().find(|it| has_token(node, &format!("{}=", it.0)));
        let value = match compound {
            Some((_, name)) => {
                self.operator(place, &format!("{name}Assign"), &[value], at);
                self.operator(place, name, &[value], at)
            }
            // Gradle lets `=` call this.
            None => {
                self.out.member(ExprId::UNKNOWN, "assign", at);
                value
            }
        };
        if suffixes.last().is_some_and(|it| it.kind() == "indexing_suffix") {
            self.operator(holder, "set", &[ExprId::PLAIN, value], at);
        } else if suffixes.is_empty() && self.locals.get(self.identifier(first)).is_none() {
            self.assign_to_name(self.identifier(first), value, at);
        } else {
            self.out.assign(place, value, at);
        }
        ExprId::PLAIN
    }

    fn assign_to_name(&mut self, name: &str, value: ExprId, at: u32) {
        let nearest = self.look_up(name, arrears_ir::Sort::Value, at);
        let receivers = self.ask_receivers(name, at);
        let members = Vec::from_iter(receivers.iter().map(|&it| self.out.member(it, name, at)));
        let is_ours = members.is_empty() || self.imported.contains(name) || self.declares(name);
        members.into_iter().chain(is_ours.then_some(nearest)).for_each(|it| self.out.assign(it, value, at));
    }

    fn conditional(&mut self, node: Node) -> ExprId {
        let [test, taken, other] = ["condition", "consequence", "alternative"].map(|it| node.field(it));
        let Some(test) = test else { return self.let_go(node) };
        let negated = test
            .operands()
            .first()
            .copied()
            .filter(|_| test.kind() == "prefix_expression" && has_token(test, "!"));
        let value = self.lower(negated.unwrap_or(test));
        if negated.is_some() {
            self.out.member(value, "not", test.at());
        }
        if Conditional::is_flag(self.text(test)) {
            let taken = taken.map(|it| {
                if other.is_some() && !is_statement(node) { it.span() } else { node.at()..it.span().end }
            });
            self.out.conditional(
                self.out.ir.simplest(value),
                negated.is_some(),
                taken,
                other.map(|it| it.span()),
            );
        }
        let values = [taken, other].map(|it| it.map_or(ExprId::PLAIN, |it| self.lower(it)));
        self.out.one_of(&values)
    }

    fn when(&mut self, node: Node) -> ExprId {
        let (mut subject, mut values) = (ExprId::PLAIN, Vec::new());
        for entry in node.operands() {
            let parts = entry.operands();
            if entry.kind() == "when_subject" {
                let is_pattern = |it: &Node| it.kind() == "variable_declaration";
                subject = parts.iter().filter(|it| !is_pattern(it)).fold(subject, |_, &it| self.lower(it));
                parts.into_iter().filter(is_pattern).for_each(|it| self.bind(it, subject));
                continue;
            }
            for part in parts {
                match part.kind() {
                    "when_condition" => {
                        part.operands().into_iter().for_each(|it| self.when_condition(it, subject))
                    }
                    _ => values.push(self.lower(part)),
                }
            }
        }
        self.out.one_of(&values)
    }

    fn when_condition(&mut self, test: Node, subject: ExprId) {
        if test.kind() == "range_test" {
            let range = self.last_of(test);
            self.operator(range, "contains", &[subject], test.at());
            return;
        }
        // The compiler may find a bare name among the kinds of the subject.
        let name = self.text(test).trim_start_matches("is ");
        if arrears_ir::text::is_identifier(name) {
            self.out.member(ExprId::UNKNOWN, name, test.at());
        }
        self.lower(test);
    }

    fn for_loop(&mut self, node: Node) -> ExprId {
        let parts = node.operands();
        let Some(variable) = parts.iter().position(|it| it.kind().ends_with("variable_declaration")) else {
            return self.let_go(node);
        };
        for (position, &part) in parts.iter().enumerate().filter(|it| it.0 != variable) {
            let value = self.lower(part);
            if position == variable + 1 {
                self.out.member(ExprId::UNKNOWN, "hasNext", part.at());
                let iterator = self.operator(value, "iterator", &[], part.at());
                let item = self.operator(iterator, "next", &[], part.at());
                self.bind(parts[variable], item);
            }
        }
        ExprId::PLAIN
    }
}

/// Whether nothing takes the value of an `if`.
pub fn is_statement(node: Node) -> bool {
    let is_a_body = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling)
        .find(|it| !it.is_extra())
        .is_some_and(lacks_its_body);
    node.parent().filter(|it| it.kind() == "statements" && !is_a_body).is_some_and(|block| {
        block.operands().last() != Some(&node)
            || block.parent().is_some_and(|it| it.kind() == "function_body")
    })
}

/// The grammar takes a loop's body for the next statement, if it has no braces and is on the next line.
fn lacks_its_body(node: Node) -> bool {
    matches!(node.kind(), "for_statement" | "while_statement")
        && part(node, "control_structure_body").is_none()
}
