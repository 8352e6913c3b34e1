//! Expressions and binding patterns, lowered to terms.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Lowering;
use super::calls::{affixes, literal};
use super::commonjs::is_module_exports;
use super::outline::span;
use crate::unit::{Affixes, Form, Term, TermId, Usage};

impl Lowering<'_> {
    /// Lowers an expression whose value meets `usage`.
    pub(super) fn consume(&mut self, expression: &Expression, usage: Usage) -> TermId {
        match expression {
            Expression::ConditionalExpression(choice) => {
                self.condition(&choice.test, Some(choice.consequent.span()), Some(choice.alternate.span()));
                self.consume(&choice.alternate, usage);
                let chosen = self.consume(&choice.consequent, usage);
                self.out.term(Term::Perhaps(chosen))
            }
            Expression::LogicalExpression(logic) => {
                if logic.operator == LogicalOperator::And {
                    self.condition(&logic.left, Some(logic.right.span()), None);
                } else {
                    self.consume(&logic.left, usage);
                }
                let right = self.consume(&logic.right, usage);
                self.out.term(Term::Perhaps(right))
            }
            _ => {
                let term = self.lower(expression);
                self.out.refer(term, usage, expression.span().start);
                term
            }
        }
    }

    fn property(&mut self, property: &ObjectPropertyKind) -> TermId {
        match property {
            ObjectPropertyKind::ObjectProperty(property) => {
                self.visit_property_key(&property.key);
                self.outline_key(&property.key);
                // Settings name their plugins with keys: `{ plugins: { autoprefixer: {} } }`.
                if let (PropertyKey::StaticIdentifier(key), true) = (&property.key, self.is_settings) {
                    self.out.mention(&key.name, Form::Package, key.span.start);
                }
                self.consume(&property.value, Usage::Escapes)
            }
            ObjectPropertyKind::SpreadProperty(spread) if self.in_mock => {
                self.lower(&spread.argument);
                TermId::UNKNOWN
            }
            ObjectPropertyKind::SpreadProperty(spread) => self.consume(&spread.argument, Usage::Escapes),
        }
    }

    fn item(&mut self, item: &ArrayExpressionElement) -> TermId {
        match item {
            ArrayExpressionElement::SpreadElement(spread) => self.consume(&spread.argument, Usage::Escapes),
            _ => item.as_expression().map_or(TermId::UNKNOWN, |value| self.consume(value, Usage::Escapes)),
        }
    }

    /// Records every name that an expression reads. What becomes of its value is the caller's to say.
    pub(super) fn lower(&mut self, expression: &Expression) -> TermId {
        match expression {
            Expression::Identifier(_) | Expression::StaticMemberExpression(_)
                if self.is_exports(expression) =>
            {
                self.is_module = true;
                self.out.term(Term::Module)
            }
            Expression::Identifier(name) => self.identifier(name),
            Expression::ThisExpression(_) => self.this,
            Expression::Super(_) => self.parent_of_this(),
            Expression::CallExpression(call) => self.call(call),
            Expression::NewExpression(new) => {
                new.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
                let result = self.invoke(&new.callee, &new.arguments);
                self.outline_call(
                    result,
                    (&new.callee, span(&**new)),
                    new.type_arguments.as_deref(),
                    &new.arguments,
                )
            }
            Expression::TaggedTemplateExpression(tagged) => {
                tagged.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
                self.visit_template_literal(&tagged.quasi);
                self.invoke(&tagged.tag, &[])
            }
            Expression::AwaitExpression(awaited) => match &awaited.argument {
                Expression::ImportExpression(import) => self.load(&import.source),
                argument => self.lower(argument),
            },
            Expression::ImportExpression(import) => {
                let module = self.load(&import.source);
                self.out.refer(module, Usage::Escapes, import.span.start);
                TermId::UNKNOWN
            }
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call(call),
                ChainElement::TSNonNullExpression(inner) => self.lower(&inner.expression),
                element => self.access(element.to_member_expression()),
            },
            Expression::TSNonNullExpression(inner) => self.lower(&inner.expression),
            Expression::TSAsExpression(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::TSSatisfiesExpression(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::TSTypeAssertion(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::AssignmentExpression(assignment) => self.assign(assignment),
            Expression::ConditionalExpression(_) | Expression::LogicalExpression(_) => {
                self.consume(expression, Usage::Escapes)
            }
            Expression::ObjectExpression(object) => {
                let values = object.properties.iter().map(|property| self.property(property)).collect();
                self.out.holding(values)
            }
            Expression::ArrayExpression(array) => {
                let items = array.elements.iter().map(|item| self.item(item)).collect();
                self.out.holding(items)
            }
            Expression::BinaryExpression(_) => self.operands(expression),
            // Whoever gets a function can get what it returns.
            Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_) => {
                let outer = self.results.len();
                walk::walk_expression(self, expression);
                let results = self.results.split_off(outer);
                self.out.holding(results)
            }
            _ => match expression.as_member_expression() {
                Some(member) => self.access(member),
                None => {
                    walk::walk_expression(self, expression);
                    TermId::UNKNOWN
                }
            },
        }
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operands(&mut self, mut expression: &Expression) -> TermId {
        self.computed_path(affixes(expression), expression.span().start);
        while let Expression::BinaryExpression(operation) = expression {
            self.visit_expression(&operation.right);
            expression = &operation.left;
        }
        self.visit_expression(expression);
        TermId::UNKNOWN
    }

    fn cast(&mut self, value: &Expression, declared: &TSType) -> TermId {
        self.visit_ts_type(declared);
        self.lower(value)
    }

    pub(super) fn access(&mut self, member: &MemberExpression) -> TermId {
        let offset = member.span().end - 1;
        match member {
            MemberExpression::StaticMemberExpression(member) if is_module_exports(member) => {
                self.out.term(Term::Module)
            }
            MemberExpression::StaticMemberExpression(member) => {
                let (object, name) = (self.lower(&member.object), member.property.name.as_str());
                match self.out.unit.term(object) {
                    Term::Global(global)
                        if matches!(global.as_str(), "window" | "globalThis" | "self" | "global") =>
                    {
                        self.out.member(TermId::UNKNOWN, name, offset);
                        self.out.read(Term::Global(name.into()), offset)
                    }
                    _ if matches!(name, "prototype" | "constructor") => object,
                    _ => self.out.member(object, name, offset),
                }
            }
            MemberExpression::PrivateFieldExpression(member) => {
                let object = self.lower(&member.object);
                self.out.member(object, &format!("#{}", member.field.name), offset)
            }
            MemberExpression::ComputedMemberExpression(member) => {
                let object = self.lower(&member.object);
                self.select(object, &member.expression, false)
            }
        }
    }

    /// The member of `object` that `key` names.
    pub(super) fn select(&mut self, object: TermId, key: &Expression, is_called: bool) -> TermId {
        let offset = key.span().start;
        if let Some(name) = literal(key) {
            return self.out.member(object, name, offset);
        }
        self.visit_expression(key);
        let ends = self.shape_of(key);
        let usage = match key {
            Expression::NumericLiteral(_) => Usage::Stored,
            _ if is_called || !ends.is_open() => Usage::Computed(ends),
            _ => Usage::Indexed,
        };
        self.out.refer(object, usage, offset);
        TermId::UNKNOWN
    }

    pub(super) fn shape_of(&self, string: &Expression) -> Affixes {
        let string = string.get_inner_expression();
        let held = || self.shapes.get(&self.symbol_of(string.get_identifier_reference()?)?).copied();
        affixes(string).or_else(held).unwrap_or_default()
    }

    fn assign(&mut self, assignment: &AssignmentExpression) -> TermId {
        let offset = assignment.span.start;
        let Some(member) = assignment.left.as_member_expression() else {
            if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left {
                let variable = self.identifier(name);
                if self
                    .symbol_of(name)
                    .is_none_or(|it| self.scoping.symbol_scope_id(it) == self.scoping.root_scope_id())
                {
                    self.out.effect();
                }
                let value = self.consume(&assignment.right, Usage::Escapes);
                if let Term::Declaration(id) = self.out.unit.term(variable) {
                    self.out.yields(id, value);
                }
                return value;
            }
            self.visit_assignment_target(&assignment.left);
            return self.consume(&assignment.right, Usage::Escapes);
        };
        let target = self.access(member);
        self.out.refer(target, Usage::Write, offset);
        let value = self.consume(&assignment.right, Usage::AssignedTo(target));
        match self.out.unit.term(target) {
            Term::Member(object, name) if object == self.this && object != TermId::UNKNOWN => {
                self.store_in_field(name, value)
            }
            _ => self.out.effect(),
        }
        value
    }

    /// Binds the names in a pattern to the parts of `value`.
    pub(super) fn destructure(&mut self, pattern: &BindingPattern, value: TermId) {
        let offset = pattern.span().start;
        match pattern {
            BindingPattern::BindingIdentifier(name)
                if self.is_reassigned(name) || self.is_redeclared(name) =>
            {
                self.out.refer(value, Usage::Escapes, offset);
                let perhaps = self.out.term(Term::Perhaps(value));
                self.bind(name, perhaps);
            }
            BindingPattern::BindingIdentifier(name) => self.bind(name, value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let part = match (property.key.static_name(), property.key.as_expression()) {
                        (Some(name), _) => self.out.member(value, &name, property.span.start),
                        (None, key) => key.map_or(TermId::UNKNOWN, |key| self.select(value, key, false)),
                    };
                    self.destructure(&property.value, part);
                }
                if let Some(rest) = &object.rest {
                    self.out.refer(value, Usage::Escapes, offset);
                    self.destructure(&rest.argument, TermId::UNKNOWN);
                }
            }
            BindingPattern::ArrayPattern(array) => {
                self.out.refer(value, Usage::Escapes, offset);
                let rest = array.rest.iter().map(|rest| &rest.argument);
                array
                    .elements
                    .iter()
                    .flatten()
                    .chain(rest)
                    .for_each(|item| self.destructure(item, TermId::UNKNOWN));
            }
            BindingPattern::AssignmentPattern(defaulted) => {
                self.visit_expression(&defaulted.right);
                let perhaps = self.out.term(Term::Perhaps(value));
                self.destructure(&defaulted.left, perhaps);
            }
        }
    }
}
