//! Expressions.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Computed, Expr, ExprId, Form, Usage, text};
use tree_sitter::Node;

use super::Lowering;
use super::syntax::{has_token, is_type, part, type_of};

/// The function that each operator between two values calls.
pub const BINARY: &[(&str, &str)] = &[
    ("+", "plus"),
    ("-", "minus"),
    ("*", "times"),
    ("/", "div"),
    ("%", "rem"),
    ("..", "rangeTo"),
    ("..<", "rangeUntil"),
    ("<", "compareTo"),
    ("<=", "compareTo"),
    (">", "compareTo"),
    (">=", "compareTo"),
];
const UNARY: &[(&str, &str)] =
    &[("+", "unaryPlus"), ("-", "unaryMinus"), ("!", "not"), ("++", "inc"), ("--", "dec")];

/// The function for the operator among a node's tokens.
fn function_for(node: Node, table: &[(&str, &'static str)]) -> Option<&'static str> {
    table.iter().find(|it| has_token(node, it.0)).map(|it| it.1)
}

impl<'a> Lowering<'a> {
    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        let at = node.at();
        match (node.kind(), &node.operands()[..]) {
            ("interpolated_identifier", _) if self.text(node) == "this" => self.this(None),
            ("interpolated_identifier" | "simple_identifier" | "type_identifier", _) => {
                self.variable(self.identifier(node), at)
            }
            ("this_expression", label) => self.this(label.first().map(|&it| self.identifier(it))),
            ("super_expression", parts) => {
                parts.iter().filter(|it| is_type(it)).for_each(|&it| _ = self.classes_in(it, Usage::Read));
                let class = self.class.filter(|_| parts.is_empty() && !self.is_in_companion);
                class.map_or(ExprId::UNKNOWN, |it| self.out.expr(Expr::Super(it)))
            }
            ("call_expression", _) => self.call(node),
            ("indexing_expression" | "navigation_expression", &[object, suffix]) => {
                let path = self.dotted(node).unwrap_or_default();
                // A plugin of the build takes a library from the version catalog.
                if path.contains(&"libs") {
                    self.out.mention(&path.join("."), Form::Package, at);
                }
                let qualified = self.in_package(&path, at);
                let object = self.lower(object);
                let value = self.suffix(object, suffix);
                qualified.unwrap_or(value)
            }
            ("callable_reference", _) => {
                let object = part(node, "type_identifier").map(|it| self.lower(it));
                self.after_colons(object, node)
            }
            ("string_literal", _) => self.string(node),
            ("lambda_literal", _) => self.lambda(node),
            ("anonymous_function", _) => self.local_function(node),
            ("object_literal", _) => {
                let class = self.local_class(node);
                self.out.call_with(class, Default::default(), at)
            }
            ("collection_literal", items) => {
                let items = Vec::from_iter(items.iter().map(|&it| self.lower(it)));
                self.out.collection(items)
            }
            (kind, _) if kind.ends_with("_literal") => ExprId::PLAIN,
            ("as_expression", &[value, ..]) => {
                let value = self.lower(value);
                self.typed(type_of(node), Usage::Read, value)
            }
            ("spread_expression", _) => {
                let whole = self.last_of(node);
                self.out.item(whole)
            }
            ("infix_expression", &[left, word, right]) => {
                let [left, right] = [left, right].map(|it| self.lower(it));
                match self.identifier(word) {
                    "to" if !self.imported.contains("to") => {
                        self.out.member(left, "to", at);
                        self.out.record(vec![(None, left), (None, right)])
                    }
                    name => self.operator(left, name, &[right], word.at()),
                }
            }
            ("elvis_expression", &[left, right]) => {
                let [left, right] = [left, right].map(|it| self.lower(it));
                self.out.either(left, right)
            }
            ("check_expression", &[left, right]) if !is_type(&right) => {
                let [left, right] = [left, right].map(|it| self.lower(it));
                self.operator(right, "contains", &[left], at);
                ExprId::PLAIN
            }
            (
                "additive_expression"
                | "comparison_expression"
                | "multiplicative_expression"
                | "range_expression",
                [_, _],
            ) => self.operation(node),
            ("postfix_expression" | "prefix_expression", _) => {
                let operand = self.last_of(node);
                function_for(node, UNARY).map_or(operand, |it| self.operator(operand, it, &[], at))
            }
            (
                "check_expression"
                | "conjunction_expression"
                | "disjunction_expression"
                | "equality_expression",
                _,
            ) => {
                self.last_of(node);
                ExprId::PLAIN
            }
            (
                "annotated_lambda"
                | "control_structure_body"
                | "function_body"
                | "interpolated_expression"
                | "parenthesized_expression",
                _,
            ) => self.last_of(node),
            ("annotation" | "file_annotation", _) => {
                self.annotation(node);
                ExprId::PLAIN
            }
            _ if is_type(&node) || node.kind() == "type_arguments" => {
                self.classes_in(node, Usage::Read);
                ExprId::PLAIN
            }
            _ => self.statement(node),
        }
    }

    /// Lowers the parts of a node but for the label of an argument, and gives the last.
    pub(super) fn last_of(&mut self, node: Node) -> ExprId {
        let skipped = usize::from(self.label_of(node).is_some());
        node.operands().into_iter().skip(skipped).fold(ExprId::PLAIN, |_, it| self.lower(it))
    }

    pub(super) fn label_of(&self, argument: Node) -> Option<&'a str> {
        (argument.kind() == "value_argument" && has_token(argument, "=")).then(|| self.name_of(argument))?
    }

    /// Lowers the parts of a node that no rule accounts for. The values among them escape.
    pub(super) fn let_go(&mut self, node: Node) -> ExprId {
        for part in node.operands() {
            let value = self.lower(part);
            self.out.refer(value, Usage::Escapes, part.at());
        }
        ExprId::UNKNOWN
    }

    /// A name, which may also be a parameter of the class's constructor.
    fn variable(&mut self, name: &str, at: u32) -> ExprId {
        let value = self.name(name, at);
        let parameter = self.locals.get(&format!("init {name}")).filter(|_| self.locals.get(name).is_none());
        parameter.map_or(value, |it| self.out.either(it, value))
    }

    pub(super) fn suffix(&mut self, object: ExprId, suffix: Node) -> ExprId {
        if suffix.kind() == "indexing_suffix" {
            let keys = Vec::from_iter(suffix.operands().into_iter().map(|it| self.lower(it)));
            return self.operator(object, "get", &keys, suffix.at());
        }
        part(suffix, "type_arguments").into_iter().for_each(|it| _ = self.classes_in(it, Usage::Reified));
        match part(suffix, "simple_identifier").map(|it| (self.identifier(it), it.at())) {
            _ if has_token(suffix, "::") => self.after_colons(Some(object), suffix),
            // A class is the same value under each of these names.
            Some((name @ ("java" | "javaClass" | "javaObjectType" | "kotlin"), at)) => {
                self.out.member(object, name, at);
                object
            }
            Some((name, at)) => self.member(object, name, at),
            None if suffix.kind() == "type_arguments" => self.lower(suffix),
            None => self.let_go(suffix),
        }
    }

    fn after_colons(&mut self, object: Option<ExprId>, node: Node) -> ExprId {
        if let Some(name) = part(node, "simple_identifier") {
            return self.reference(object, self.identifier(name), name.at());
        }
        let class = object.unwrap_or(ExprId::UNKNOWN);
        self.out.refer(class, Usage::Reified, node.at());
        // A library may implement an interface that it is given.
        let end = node.start_byte() + self.text(node).find("::").unwrap_or(0);
        let start = self.out.text[..end].trim_end_matches(arrears_ir::text::is_identifier_char).len();
        self.out.note_local_base(start as u32..end as u32);
        let after = self.out.text[node.end_byte()..].trim_start_matches(".java");
        if after.starts_with(".fields") {
            self.out.refer(class, Usage::Fields, node.at());
        } else if [".functions", ".members", ".methods"].iter().any(|it| after.starts_with(it)) {
            self.out.refer(class, Usage::Computed(Affixes::default()), node.at());
        }
        class
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operation(&mut self, mut node: Node) -> ExprId {
        self.note_class_name(node);
        let mut steps = Vec::new();
        while let (Some(name), &[left, right]) =
            (function_for(node, BINARY).filter(|_| node.kind() != "prefix_expression"), &node.operands()[..])
        {
            steps.push((name, right));
            node = left;
        }
        let first = if steps.is_empty() { self.let_go(node) } else { self.lower(node) };
        steps.into_iter().rev().fold(first, |left, (name, right)| {
            let operand = self.lower(right);
            let result = self.operator(left, name, &[operand], right.at());
            if name == "compareTo" || left == ExprId::PLAIN && operand == ExprId::PLAIN {
                ExprId::PLAIN
            } else {
                result
            }
        })
    }

    fn string(&mut self, node: Node) -> ExprId {
        let inside =
            Vec::from_iter(node.operands().into_iter().filter(|it| it.kind().starts_with("interpolated_")));
        if inside.is_empty() {
            self.out.string(self.text(node).trim_start_matches('$').trim_matches('"'), node.at());
        } else {
            self.note_class_name(node);
            let fixed = node.operands().into_iter().filter(|it| it.kind() == "string_content");
            fixed.for_each(|it| self.out.string(self.text(it), it.at()));
        }
        inside.into_iter().for_each(|it| _ = self.lower(it));
        ExprId::PLAIN
    }

    /// `"com.shop.plugins.$name"` is a class name in the making, wherever it ends up.
    fn note_class_name(&mut self, string: Node) {
        let is_package = |it: &Affixes| {
            it.prefix.matches('.').count() > 1
                && it.prefix.split('.').all(|it| it.is_empty() || text::is_identifier(it))
        };
        let ends = self.affixes(string).filter(is_package);
        ends.into_iter().for_each(|it| self.out.import_computed(Computed::Between(it), string.at()));
    }

    /// The fixed ends of a string, unless all of it is fixed.
    pub(super) fn affixes(&self, string: Node) -> Option<Affixes> {
        let is_joined = |it: &Node| matches!(it.kind(), "additive_expression" | "string_literal");
        let end = |pick: fn(&[Node<'_>]) -> usize| {
            let inner = std::iter::successors(Some(string), |it| {
                let parts = it.operands();
                parts.get(pick(&parts)).copied().filter(|_| is_joined(it))
            });
            inner.last().filter(|it| it.kind() == "string_content").map_or("", |it| self.text(it))
        };
        let is_fixed = string.kind() == "string_literal"
            && string.operands().iter().all(|it| it.kind() == "string_content");
        (!is_fixed).then(|| Affixes::new(end(|_| 0), end(|it| it.len().saturating_sub(1))))
    }
}
