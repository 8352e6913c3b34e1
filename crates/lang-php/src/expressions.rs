//! Expressions.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Usage, text};
use tree_sitter::Node;

use super::Lowering;

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        let (at, operator) = (node.at(), node.field("operator").map_or("", |it| it.kind()));
        match node.kind() {
            "variable_name" => self.variable(self.text(node)),
            "name" if self.text(node) == "__CLASS__" => self.class_named("self", at),
            "name" if self.text(node).starts_with("__") => ExprId::PLAIN,
            "name" | "qualified_name" | "relative_name" => self.global_named(self.text(node), at),
            "class_constant_access_expression"
            | "member_access_expression"
            | "nullsafe_member_access_expression"
            | "scoped_property_access_expression" => self.member(node),
            "function_call_expression"
            | "member_call_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression" => self.call(node),
            "object_creation_expression" => self.creation(node),
            "anonymous_function" | "arrow_function" => self.closure(node),
            "encapsed_string" | "string" => self.string(node),
            "binary_expression" if operator == "." => self.string(node),
            "binary_expression" => self.operation(node),
            "include_expression"
            | "include_once_expression"
            | "require_expression"
            | "require_once_expression" => self.include(node),
            "array_creation_expression" => self.array(node),
            "subscript_expression" | "variadic_unpacking" => {
                let parts = self.all_of(node);
                self.out.item(parts.first().copied().unwrap_or(ExprId::UNKNOWN))
            }
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "conditional_expression" => {
                let parts = self.all_of(node);
                self.out.one_of(&parts[parts.len().saturating_sub(2)..])
            }
            "match_block" => {
                let arms = self.all_of(node);
                self.out.one_of(&arms)
            }
            "array_element_initializer"
            | "clone_expression"
            | "error_suppression_expression"
            | "match_conditional_expression"
            | "match_default_expression"
            | "match_expression"
            | "parenthesized_expression" => self.all_of(node).pop().unwrap_or(ExprId::PLAIN),
            "cast_expression" => {
                let value = self.all_of(node).pop().unwrap_or(ExprId::PLAIN);
                let item = self.out.item(value);
                match node.field("type").map(|it| self.text(it)) {
                    Some("array") => self.out.collection([value, item]),
                    // Its items become members, under names that we do not follow.
                    Some("object") => {
                        self.out.refer(value, Usage::Escapes, node.at());
                        ExprId::UNKNOWN
                    }
                    _ => ExprId::PLAIN,
                }
            }
            "yield_expression" => {
                let value = self.all_of(node).pop().unwrap_or(ExprId::PLAIN);
                let is_delegated =
                    node.operands().last().is_some_and(|it| it.kind() != "array_element_initializer");
                let item = if is_delegated { self.out.item(value) } else { value };
                self.out.generate(item, at)
            }
            "nowdoc_string" | "text" => {
                text::template::scan(self.text(node), &mut |word, form| self.out.mention(word, form, at));
                ExprId::PLAIN
            }
            _ => self.statement(node),
        }
    }

    pub(super) fn all_of(&mut self, node: Node) -> Vec<ExprId> {
        let (comments, parts): (Vec<_>, Vec<_>) =
            node.parts().into_iter().partition(|it| it.kind() == "comment");
        comments.into_iter().for_each(|it| self.comment(it));
        parts.into_iter().map(|it| self.lower(it)).collect()
    }

    /// Lowers the parts of a node that no rule accounts for. The values among them escape.
    pub(super) fn let_go(&mut self, node: Node) -> ExprId {
        self.all_of(node).into_iter().for_each(|it| self.out.refer(it, Usage::Escapes, node.at()));
        ExprId::UNKNOWN
    }

    pub(super) fn variable(&mut self, name: &str) -> ExprId {
        match (name, self.class) {
            ("$this", Some(class)) => self.out.expr(Expr::This(class)),
            ("$this" | "$GLOBALS" | "$_SESSION", _) => ExprId::UNKNOWN,
            _ => self.scope.locals.get(name).unwrap_or_else(|| {
                // Outside a function it is global, and any included file can use it.
                let is_global =
                    self.out.owner.is_none() && !self.out.deferred && self.out.text.contains("global ");
                let place = self.out.place();
                self.out.refer(if is_global { place } else { ExprId::PLAIN }, Usage::Escapes, 0);
                self.scope.locals.bind(name, place);
                place
            }),
        }
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operation(&mut self, mut node: Node) -> ExprId {
        let mut steps = Vec::new();
        while let (Some(left), Some(operator), "binary_expression") =
            (node.field("left"), node.field("operator").filter(|it| it.kind() != "."), node.kind())
        {
            steps.extend(node.field("right").map(|it| (operator.kind(), it)));
            node = left;
        }
        let first = self.lower(node);
        steps.into_iter().rev().fold(first, |left, (operator, right)| {
            let is_a_class = operator == "instanceof" && !right.kind().contains("variable");
            let value = if is_a_class { self.class_or_value(right) } else { self.lower(right) };
            match operator {
                "??" | "+" => self.out.one_of(&[left, value]),
                "|>" => self.out.call_with(value, [left].into_iter().collect(), right.at()),
                _ => ExprId::PLAIN,
            }
        })
    }

    /// An object or a class, and then a string, may be a method to call.
    fn array(&mut self, node: Node) -> ExprId {
        let (elements, mut items) =
            (Vec::from_iter(node.operands().iter().map(Syntax::operands)), Vec::new());
        if let [first, second] = &elements[..]
            && let (&[holder], &[method]) = (&first[..], &second[..])
            && (holder.kind() == "variable_name"
                || self.text(holder).to_lowercase().ends_with("class")
                || matches!(self.text(holder), "__CLASS__")
                || holder.kind().starts_with("member_")
                || holder.kind() == "object_creation_expression")
        {
            let object = self.lower(holder);
            match self.literal(method).filter(|it| text::is_identifier(it)) {
                Some(name) => items.push(self.out.member(object, &name, method.at())),
                None => {
                    let is_named = self.text(holder) == "$this" && method.kind() == "variable_name";
                    let ends = self.affixes(method).or(is_named.then(Default::default));
                    ends.into_iter().for_each(|it| self.out.refer(object, Usage::Computed(it), method.at()));
                    items.push(self.lower(method));
                }
            }
            return self.out.collection(items.into_iter().chain([object]));
        }
        items = self.all_of(node);
        self.out.collection(items)
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let Some((left, right)) = node.field("left").zip(node.field("right")) else {
            return self.let_go(node);
        };
        if left.kind() == "variable_name" {
            let is_joined = node.field("operator").is_some_and(|it| it.kind() == ".=");
            let ends = if is_joined { Some(Default::default()) } else { self.affixes(right) };
            let is_first = self.scope.names.iter().all(|it| it.0 != self.text(left));
            self.scope
                .names
                .extend(ends.map(|it| (self.text(left), if is_first { it } else { Default::default() })));
        } else {
            self.out.changes_this();
        }
        let value = self.lower(right);
        let target = self.assign_to(left, value);
        if node.kind() == "assignment_expression" { value } else { target }
    }

    /// Gives what reading the target would.
    pub(super) fn assign_to(&mut self, target: Node, value: ExprId) -> ExprId {
        match (target.kind(), target.named_child(0)) {
            ("list_literal", _) => {
                let item = self.out.item(value);
                let is_a_key = |it: &Node| it.next_sibling().is_some_and(|it| it.kind() == "=>");
                target
                    .operands()
                    .into_iter()
                    .for_each(|it| _ = if is_a_key(&it) { self.lower(it) } else { self.assign_to(it, item) });
                value
            }
            // An array comes to be when something is first put into it.
            ("subscript_expression", Some(whole)) => {
                target.operands().into_iter().skip(1).for_each(|it| _ = self.lower(it));
                let array = self.out.collection([value]);
                let held = self.assign_to(whole, array);
                self.out.item(held)
            }
            ("by_ref", Some(inner)) => self.assign_to(inner, value),
            _ => {
                let place = self.lower(target);
                self.out.assign(place, value, target.at());
                place
            }
        }
    }
}
