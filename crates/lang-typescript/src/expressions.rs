//! Expressions and binding patterns, lowered to expressions.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Lowering;
use super::calls::{affixes, literal};
use super::commonjs::is_module_exports;
use super::outline::span;
use arrears_ir::{Affixes, Expr, ExprId, Reached, Usage};

impl Lowering<'_> {
    /// Lowers an expression whose value meets `usage`.
    pub(super) fn consume(&mut self, expression: &Expression, usage: Usage) -> ExprId {
        match expression {
            Expression::ConditionalExpression(choice) => {
                self.condition(&choice.test, Some(choice.consequent.span()), Some(choice.alternate.span()));
                let other = self.consume(&choice.alternate, usage);
                let chosen = self.consume(&choice.consequent, usage);
                self.out.either(chosen, other)
            }
            Expression::LogicalExpression(logic) => {
                let left = if logic.operator == LogicalOperator::And {
                    self.condition(&logic.left, Some(logic.right.span()), None);
                    ExprId::PLAIN
                } else {
                    self.consume(&logic.left, usage)
                };
                let right = self.consume(&logic.right, usage);
                self.out.either(right, left)
            }
            _ => {
                let expr = self.lower(expression);
                self.out.refer(expr, usage, expression.span().start);
                expr
            }
        }
    }

    /// Lowers an expression whose value the caller puts somewhere, or only looks at.
    pub(super) fn follow(&mut self, expression: &Expression) -> ExprId {
        self.consume(expression, Usage::Followed)
    }

    pub(super) fn item_of(&mut self, collection: &Expression) -> ExprId {
        let whole = self.follow(collection);
        self.out.typed_item(whole, Reached::InTurn)
    }

    fn item(&mut self, item: &ArrayExpressionElement) -> ExprId {
        match item {
            ArrayExpressionElement::SpreadElement(spread) => self.item_of(&spread.argument),
            _ => item.as_expression().map_or(ExprId::PLAIN, |value| self.follow(value)),
        }
    }

    /// Records every name that an expression reads. What becomes of its value is the caller's to say.
    pub(super) fn lower(&mut self, expression: &Expression) -> ExprId {
        match expression {
            Expression::Identifier(_) | Expression::StaticMemberExpression(_)
                if self.is_exports(expression) =>
            {
                self.is_module = true;
                self.out.expr(Expr::Module)
            }
            Expression::Identifier(name) => self.identifier(name),
            Expression::ThisExpression(_) => {
                self.uses_this = true;
                self.this
            }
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
                self.template_text(&tagged.quasi);
                let result = self.invoke(&tagged.tag, &[]);
                let tag = if let Expr::Call(tag) = self.out.ir.expr(result) { tag } else { ExprId::UNKNOWN };
                let parts =
                    tagged.quasi.expressions.iter().map(|part| self.consume(part, Usage::Argument(tag)));
                let arguments = std::iter::once(ExprId::PLAIN).chain(parts).collect();
                self.out.apply(tag, arguments, tagged.span.start)
            }
            Expression::AwaitExpression(awaited) => match &awaited.argument {
                Expression::ImportExpression(import) => self.load_import(import),
                argument => {
                    // What comes after may rely on the wait.
                    if !matches!(argument, Expression::CallExpression(_)) {
                        self.out.effect();
                    }
                    self.lower(argument)
                }
            },
            Expression::ImportExpression(import) => {
                let module = self.load_import(import);
                self.out.refer(module, Usage::Escapes, import.span.start);
                ExprId::UNKNOWN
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
                self.follow(expression)
            }
            Expression::ObjectExpression(object) => self.object(object, None),
            Expression::ArrayExpression(array) => {
                let items = Vec::from_iter(array.elements.iter().map(|item| self.item(item)));
                self.out.collection(items)
            }
            Expression::SequenceExpression(list) => {
                list.expressions.iter().fold(ExprId::PLAIN, |_, it| self.follow(it))
            }
            Expression::YieldExpression(step) => {
                let item = step.argument.as_ref().map_or(ExprId::PLAIN, |it| {
                    if step.delegate { self.item_of(it) } else { self.follow(it) }
                });
                self.out.generate(item, step.span.start)
            }
            Expression::BinaryExpression(_) => self.operands(expression),
            Expression::PrivateInExpression(test) => {
                self.out.member(ExprId::UNKNOWN, &format!("#{}", test.left.name), test.span.start);
                self.follow(&test.right);
                ExprId::PLAIN
            }
            Expression::ArrowFunctionExpression(arrow) => {
                self.closure(&arrow.params, |this| this.arrow(arrow))
            }
            Expression::FunctionExpression(function) => self.local_function(function),
            _ => match expression.as_member_expression() {
                Some(member) => self.access(member),
                None => {
                    walk::walk_expression(self, expression);
                    let is_computed = matches!(
                        expression,
                        Expression::TemplateLiteral(_)
                            | Expression::UnaryExpression(_)
                            | Expression::UpdateExpression(_)
                    );
                    if is_computed || expression.is_literal() { ExprId::PLAIN } else { ExprId::UNKNOWN }
                }
            },
        }
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operands(&mut self, mut expression: &Expression) -> ExprId {
        self.computed_path(affixes(expression), expression.span().start);
        while let Expression::BinaryExpression(operation) = expression {
            let right = self.follow(&operation.right);
            if operation.operator.is_equality() && !matches!(operation.left, Expression::BinaryExpression(_))
            {
                let left = self.follow(&operation.left);
                self.compare(left, &operation.right);
                self.compare(right, &operation.left);
                return ExprId::PLAIN;
            }
            expression = &operation.left;
        }
        self.follow(expression);
        ExprId::PLAIN
    }

    fn cast(&mut self, value: &Expression, declared: &TSType) -> ExprId {
        self.visit_ts_type(declared);
        let value = self.lower(value);
        // The compiler now looks for members elsewhere than on the type that the value had.
        let Expr::Typed(known, _) = self.out.ir.expr(value) else { return value };
        let known = self.out.expr(Expr::Perhaps(known));
        self.out.typed(known, value)
    }

    pub(super) fn access(&mut self, member: &MemberExpression) -> ExprId {
        let offset = member.span().end - 1;
        match member {
            MemberExpression::StaticMemberExpression(member) if is_module_exports(member) => {
                self.out.expr(Expr::Module)
            }
            MemberExpression::StaticMemberExpression(member) => {
                let (object, name) = (self.lower(&member.object), member.property.name.as_str());
                match self.out.ir.expr(object) {
                    Expr::Global(global)
                        if matches!(global.as_str(), "window" | "globalThis" | "self" | "global") =>
                    {
                        self.out.member(ExprId::UNKNOWN, name, offset);
                        self.out.read(Expr::Global(name.into()), offset)
                    }
                    _ if matches!(name, "prototype" | "constructor") => object,
                    // In a function that is called as a member of the exports, `this` is the module.
                    Expr::Unknown | Expr::Place if matches!(member.object, Expression::ThisExpression(_)) => {
                        self.out.read(Expr::Scoped(name.into()), offset);
                        self.out.member(object, name, offset)
                    }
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
    pub(super) fn select(&mut self, object: ExprId, key: &Expression, is_called: bool) -> ExprId {
        let offset = key.span().start;
        if let Some(name) = literal(key) {
            return self.out.member(object, name, offset);
        }
        self.follow(key);
        let ends = self.shape_of(key);
        let usage = match key {
            _ if is_a_number(key) => Usage::Stored,
            _ if is_called || !ends.is_open() => Usage::Computed(ends),
            _ => Usage::Indexed,
        };
        self.out.refer(object, usage, offset);
        self.out.typed_item(object, Reached::ByKey)
    }

    pub(super) fn shape_of(&self, string: &Expression) -> Affixes {
        let string = string.get_inner_expression();
        let held = || self.shapes.get(&self.symbol_of(string.get_identifier_reference()?)?).copied();
        affixes(string).or_else(held).unwrap_or_default()
    }
}

/// Whether it is one by its form. A sum may be a string.
fn is_a_number(key: &Expression) -> bool {
    match key.get_inner_expression() {
        Expression::NumericLiteral(_) | Expression::UpdateExpression(_) => true,
        Expression::BinaryExpression(it) if it.operator == BinaryOperator::Addition => {
            is_a_number(&it.left) && is_a_number(&it.right)
        }
        Expression::BinaryExpression(it) => it.operator.is_arithmetic() || it.operator.is_bitwise(),
        _ => false,
    }
}
