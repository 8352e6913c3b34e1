//! Names, and the types that they spell.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Form, Sort, Usage};
use tree_sitter::Node;

use super::Lowering;

/// No namespace is deeper.
const MOST_NAMES: usize = 32;

impl<'a> Lowering<'a> {
    /// The names of `A.B.C`, if the node is nothing else.
    pub(super) fn dotted(&self, mut node: Node) -> Option<Vec<&'a str>> {
        let mut names = Vec::new();
        while node.kind() != "identifier" {
            (names.len() < MOST_NAMES).then_some(())?;
            let is_a_path =
                matches!(node.kind(), "qualified_name" | "member_access_expression" | "alias_qualified_name");
            names.push(
                self.identifier(node.field("name").filter(|it| is_a_path && it.kind() == "identifier")?),
            );
            match node.field("qualifier").or(node.field("expression")) {
                Some(outer) => node = outer,
                None if node.kind() == "alias_qualified_name" => {
                    return Some(names.into_iter().rev().collect());
                }
                None => return None,
            }
        }
        names.push(self.identifier(node));
        Some(names.into_iter().rev().collect())
    }

    pub(super) fn look_up(&mut self, name: &str, sort: Sort, offset: u32) -> ExprId {
        let expr =
            self.class.map_or(Expr::Scoped(name.into()), |class| Expr::Within(class, name.into(), sort));
        self.out.read(expr, offset)
    }

    /// A simple name in an expression.
    pub(super) fn name(&mut self, name: &str, offset: u32) -> ExprId {
        self.locals.get(name).unwrap_or_else(|| self.look_up(name, Sort::Any, offset))
    }

    /// The name in `Name` or `Name<A, B>`, and the types that it is given.
    pub(super) fn generic(&mut self, node: Node, usage: Usage) -> (&'a str, Vec<ExprId>) {
        let parts = node.operands();
        let [name, list] = parts[..] else { return (self.identifier(node), Vec::new()) };
        let mut types = Vec::new();
        list.operands().into_iter().for_each(|it| _ = self.types_in(it, usage, &mut types));
        (self.identifier(name), types)
    }

    /// The type that a node names. `usage` applies to it, and to each type that it is made of.
    pub(super) fn named_type(&mut self, node: Node, usage: Usage) -> ExprId {
        self.types_in(node, usage, &mut Vec::new())
    }

    /// The same, which also adds them all to a list.
    pub(super) fn types_in(&mut self, node: Node, usage: Usage, all: &mut Vec<ExprId>) -> ExprId {
        let named = match node.kind() {
            "identifier" if let Some(given) = self.type_parameters.get(self.identifier(node)) => {
                all.push(given);
                return ExprId::UNKNOWN;
            }
            "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" => {
                let outer = node.field("qualifier").map(|it| self.named_type(it, Usage::Read));
                self.note_namespace(node);
                let last = node.field("name").unwrap_or(node);
                let (name, inner) = self.generic(last, usage);
                all.extend(inner);
                let named = match outer {
                    Some(outer) => self.out.member(outer, name, last.at()),
                    None if node.kind() == "alias_qualified_name" => {
                        self.out.read(Expr::Scoped(name.into()), last.at())
                    }
                    None => self.look_up(name, Sort::Type, last.at()),
                };
                self.outline_types(named, last);
                named
            }
            "nullable_type" | "ref_type" | "scoped_type" if let Some(inner) = node.field("type") => {
                return self.types_in(inner, usage, all);
            }
            "array_rank_specifier" => return self.first_of(node),
            _ => {
                for part in node.operands().into_iter().filter(|&it| Some(it) != node.field("name")) {
                    self.types_in(part, usage, all);
                }
                return ExprId::UNKNOWN;
            }
        };
        self.out.refer(named, usage, node.at());
        all.push(named);
        named
    }

    /// A value of the type.
    pub(super) fn declared_type(&mut self, node: Node, usage: Usage) -> ExprId {
        let named = self.named_type(node, usage);
        self.out.expr(Expr::Instance(named))
    }

    /// The same, for a place, a field or a class that is declared with it.
    pub(super) fn type_of_holder(&mut self, holder: ExprId, node: Node, usage: Usage) -> ExprId {
        let mut classes = Vec::new();
        let named = self.types_in(node, usage, &mut classes);
        let whole = self.out.expr(Expr::Instance(named));
        // A logger has a class for its name alone.
        if !self.text(node).starts_with("ILogger<") {
            self.out.declare_inner_types(holder, whole, &classes);
        }
        whole
    }

    /// A qualified name needs its package as a `using` does.
    pub(super) fn note_namespace(&mut self, node: Node) {
        let outer = node.field("qualifier").or(node.field("expression")).and_then(|it| self.dotted(it));
        if let Some(names) =
            outer.filter(|it| it[0].starts_with(char::is_uppercase) && self.locals.get(it[0]).is_none())
        {
            self.out.mention(&names.join("."), Form::Package, node.at());
        }
    }

    /// For the places where a name may be that of a namespace, and of no type.
    pub(super) fn name_a_namespace(&mut self, node: Node) {
        if let Some(names) = self.dotted(node).filter(|it| it.len() > 1) {
            self.out.mention(&names.join("."), Form::Namespace, node.at());
        }
    }

    /// Whether a type is that of numbers or of strings.
    pub(super) fn is_plain(&self, declared: Option<Node>) -> bool {
        declared.is_some_and(|it| it.kind() == "predefined_type" && self.text(it) != "object")
    }

    /// `given` stands for the types that callers choose.
    pub(super) fn declare_type_parameters(&mut self, declaration: Node, given: ExprId) {
        for part in declaration.operands() {
            match part.kind() {
                "type_parameter_list" => {
                    for parameter in part.operands() {
                        crate::attributes::attributes(parameter).for_each(|it| _ = self.attribute(it));
                        let name = parameter.field("name").map_or("", |it| self.identifier(it));
                        self.type_parameters.bind(name, given);
                    }
                }
                "type_parameter_constraints_clause" => _ = self.named_type(part, Usage::Signature),
                _ => {}
            }
        }
    }

    /// The contents of a string with nothing filled in.
    pub(super) fn literal(&self, node: Node) -> Option<&'a str> {
        let contents = || self.text(node).trim_end_matches("u8").trim_start_matches('@').trim_matches('"');
        node.kind().ends_with("string_literal").then(contents)
    }
}
