//! The values whose type may be `any`. The compiler lets any name index one, also that of a private member.

use arrears_ir::Expr;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::Lowering;
use super::calls::literal;

/// Whether a string can only be one of some literals.
fn is_spelled(string: &Expression) -> bool {
    struct Results(bool);
    impl<'a> Visit<'a> for Results {
        fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
            self.0 &= statement.argument.as_ref().is_some_and(is_spelled);
        }
    }
    match string.get_inner_expression() {
        Expression::ConditionalExpression(choice) => {
            is_spelled(&choice.consequent) && is_spelled(&choice.alternate)
        }
        Expression::CallExpression(call)
            if let Expression::ArrowFunctionExpression(arrow) = &call.callee
                && let ArrowFunctionBody::FunctionBody(body) = &arrow.body =>
        {
            let mut results = Results(true);
            results.visit_function_body(body);
            results.0
        }
        other => literal(other).is_some(),
    }
}

impl Lowering<'_> {
    /// Whether the access may give a private member that no string names.
    pub(super) fn pries(&self, access: &ComputedMemberExpression) -> bool {
        let key = access.expression.get_identifier_reference().and_then(|it| self.symbol_of(it));
        self.is_untyped(&access.object)
            && !is_spelled(&access.expression)
            && key.is_none_or(|it| !self.spelled.contains(&it))
    }

    fn is_untyped(&self, mut value: &Expression) -> bool {
        loop {
            value = match value {
                Expression::TSAsExpression(_) | Expression::TSTypeAssertion(_) => return true,
                Expression::TSNonNullExpression(inner) => &inner.expression,
                Expression::Identifier(name) => {
                    return self.symbol_of(name).is_some_and(|it| self.untyped.contains(&it));
                }
                Expression::AwaitExpression(inner) => &inner.argument,
                Expression::CallExpression(call) => return self.is_from_a_package(&call.callee),
                _ if let Some(member) = value.as_member_expression() => member.object(),
                _ => return false,
            }
        }
    }

    /// What such a function returns may be `any`, and nothing here would show it.
    fn is_from_a_package(&self, mut callee: &Expression) -> bool {
        while let Some(member) = callee.as_member_expression() {
            callee = member.object();
        }
        let bound =
            callee.get_identifier_reference().and_then(|it| self.bindings[self.symbol_of(it)?.index()]);
        let ir = &self.out.ir;
        matches!(bound.map(|it| ir.expr(it)), Some(Expr::Import(it)) if !ir.imports[it as usize].specifier.starts_with('.'))
    }

    pub(super) fn note_variable(&mut self, variable: &VariableDeclarator) {
        self.note_string_variable(&variable.id, variable.type_annotation.as_deref(), variable.init.as_ref());
        if let BindingPattern::BindingIdentifier(name) = &variable.id
            && variable.init.as_ref().is_some_and(is_spelled)
            && !self.is_reassigned(name)
        {
            self.spelled.extend(name.symbol_id.get());
        }
        match (&variable.type_annotation, &variable.init) {
            (None, Some(value)) if self.is_untyped(value) => self.mark_untyped(&variable.id),
            (declared, _) => self.note_untyped(&variable.id, declared.as_deref()),
        }
    }

    pub(super) fn note_untyped(&mut self, name: &BindingPattern, declared: Option<&TSTypeAnnotation>) {
        if declared.is_some_and(|it| it.span.source_text(self.out.text).contains("any")) {
            self.mark_untyped(name);
        }
    }

    fn mark_untyped(&mut self, name: &BindingPattern) {
        self.untyped.extend(name.get_binding_identifiers().iter().filter_map(|it| it.symbol_id.get()));
    }
}
