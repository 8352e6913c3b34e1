//! Patterns, and the variables that expressions declare.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Sort, Usage, text};
use tree_sitter::Node;

use super::Lowering;
use super::expressions::values_in;

impl Lowering<'_> {
    /// `value is pattern`.
    pub(super) fn test(&mut self, node: Node) -> ExprId {
        let parts = values_in(node);
        let subject = parts.first().map_or(ExprId::UNKNOWN, |&it| self.lower(it));
        let outer = std::mem::replace(&mut self.subject, subject);
        parts.iter().skip(1).for_each(|&it| self.pattern(it));
        self.subject = outer;
        ExprId::PLAIN
    }

    pub(super) fn switch(&mut self, node: Node) -> ExprId {
        let parts = values_in(node);
        let subject = parts.first().map_or(ExprId::UNKNOWN, |&it| self.lower(it));
        let (outer, result, mark) =
            (std::mem::replace(&mut self.subject, subject), self.out.place(), self.locals.mark());
        let arms = node.field("body").map_or(parts.into_iter().skip(1).collect(), |it| it.operands());
        for part in arms.into_iter().flat_map(|arm| values_in(arm).into_iter().map(move |it| (arm, it))) {
            let is_the_result =
                part.0.kind() == "switch_expression_arm" && part.0.end_byte() == part.1.end_byte();
            if is_the_result {
                let value = self.lower(part.1);
                self.out.assign(result, value, 0);
            } else {
                self.pattern(part.1);
            }
        }
        self.subject = outer;
        self.locals.unwind(mark);
        result
    }

    fn pattern(&mut self, node: Node) {
        match node.kind() {
            // A name alone may be a type or a constant.
            "identifier" | "generic_name" => {
                self.named_type(node, Usage::Read);
                self.lower(node);
            }
            "subpattern" => {
                let parts = node.operands();
                let Some((&pattern, path)) = parts.split_last() else { return };
                for name in path.iter().flat_map(|&it| text::identifiers(&self.out.text[it.byte_range()])) {
                    self.out.member(ExprId::UNKNOWN, name, node.at());
                }
                self.inner_pattern(pattern);
            }
            "declaration_pattern" | "var_pattern" | "recursive_pattern" | "list_pattern" | "type_pattern" => {
                self.imply(node);
                self.declare_variables(node, self.subject);
            }
            kind if kind.ends_with("_pattern") || kind.ends_with("_pattern_clause") => {
                self.imply(node);
                node.operands().into_iter().for_each(|it| self.pattern(it));
            }
            _ => _ = self.lower(node),
        }
    }

    /// What such a pattern takes out of the subject is not followed.
    fn inner_pattern(&mut self, node: Node) {
        if arrears_cst::descendants(node)
            .any(|it| it.kind().ends_with("_pattern") && it.field("name").is_some())
        {
            self.out.refer(self.subject, Usage::Escapes, node.at());
        }
        let outer = std::mem::replace(&mut self.subject, ExprId::UNKNOWN);
        self.pattern(node);
        self.subject = outer;
    }

    /// For a node with a type, names and inner patterns, each of which it may lack.
    pub(super) fn declare_variables(&mut self, node: Node, value: ExprId) {
        let (declared, names) = (node.field("type"), node.fields("name"));
        let known = declared.map_or(ExprId::UNKNOWN, |it| self.declared_type(it, Usage::Read));
        names.iter().for_each(|&it| self.shadow(it, known, value));
        for part in node.operands().into_iter().filter(|it| Some(*it) != declared && !names.contains(it)) {
            match (node.kind(), part.kind()) {
                (_, "parenthesized_variable_designation") => {
                    self.imply(part);
                    self.out.refer(value, Usage::Escapes, part.at());
                    self.declare_variables(part, ExprId::UNKNOWN);
                }
                ("list_pattern", _) => self.inner_pattern(part),
                _ => self.pattern(part),
            }
        }
    }

    /// Binds a variable to the end of the block, though its scope may end earlier. So the name may still mean a member.
    pub(super) fn shadow(&mut self, name: Node, known: ExprId, value: ExprId) {
        let (word, place) = (self.identifier(name), self.out.place_with(value));
        let member =
            self.class.map(|it| self.out.read(Expr::Within(it, word.into(), Sort::Named), name.at()));
        self.locals.get(word).or(member).into_iter().for_each(|it| self.out.assign(place, it, 0));
        let known = self.out.expr(Expr::Perhaps(known));
        let value = self.out.typed(known, place);
        self.locals.bind(word, value);
    }
}
