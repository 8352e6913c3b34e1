//! Where values are put: assignments and binding patterns.

use arrears_model::SymbolKind;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Lowering;
use arrears_ir::{Expr, ExprId, Usage};

impl Lowering<'_> {
    pub(super) fn assign(&mut self, assignment: &AssignmentExpression) -> ExprId {
        let offset = assignment.span.start;
        let Some(member) = assignment.left.as_member_expression() else {
            if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left {
                let variable = self.identifier(name);
                self.changes(name);
                let value = self.follow(&assignment.right);
                self.out.assign(variable, value, offset);
                self.update(name, value);
                return self.assigned(assignment, variable, value);
            }
            self.visit_assignment_target(&assignment.left);
            return self.consume(&assignment.right, Usage::Escapes);
        };
        let target = self.access(member);
        self.out.refer(target, Usage::Write, offset);
        let value = self.consume(
            &assignment.right,
            if matches!(member, MemberExpression::PrivateFieldExpression(_)) {
                Usage::Stored
            } else {
                Usage::Followed
            },
        );
        self.out.assign(target, value, offset);
        // A method that is borrowed takes the class's objects for those of its own.
        if let Expr::Member(class, _) = self.out.ir.expr(target)
            && matches!(member.object(), Expression::StaticMemberExpression(it) if it.property.name == "prototype")
            && assignment.right.is_member_expression()
        {
            self.out.refer(class, Usage::Escapes, offset);
        }
        match self.out.ir.expr(target) {
            Expr::Member(object, name) if object == self.this && object != ExprId::UNKNOWN => {
                self.store_in_field(name, value)
            }
            _ => self.out.effect(),
        }
        self.assigned(assignment, target, value)
    }

    /// `a ??= b` may leave, and give, what was there.
    fn assigned(&mut self, assignment: &AssignmentExpression, target: ExprId, value: ExprId) -> ExprId {
        if assignment.operator.is_logical() { self.out.either(value, target) } else { value }
    }

    pub(super) fn bind_variable(&mut self, name: &BindingIdentifier, value: ExprId) {
        let Some(symbol) =
            name.symbol_id.get().filter(|_| self.is_reassigned(name) || self.is_redeclared(name))
        else {
            return self.bind(name, value);
        };
        self.out.refer(value, Usage::Followed, name.span.start);
        let (known, place) = (self.out.expr(Expr::Perhaps(value)), self.out.place());
        let variable = self.out.typed(known, place);
        self.bind(name, variable);
        // An earlier declaration of the name may have bound it.
        let variable = self.binding(symbol);
        self.out.assign(variable, value, name.span.start);
    }

    /// Binds the names in a pattern to the parts of `value`.
    pub(super) fn destructure(&mut self, pattern: &BindingPattern, value: ExprId) {
        let offset = pattern.span().start;
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.bind_variable(name, value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let part = match (property.key.static_name(), property.key.as_expression()) {
                        (Some(name), _) => self.out.member(value, &name, property.span.start),
                        (None, key) => key.map_or(ExprId::UNKNOWN, |key| self.select(value, key, false)),
                    };
                    self.destructure(&property.value, part);
                }
                if let Some(rest) = &object.rest {
                    self.out.refer(value, Usage::Followed, offset);
                    let part = self.out.item(value);
                    let others = self.out.record(vec![(None, part)]);
                    self.destructure(&rest.argument, others);
                }
            }
            BindingPattern::ArrayPattern(array) => {
                self.out.refer(value, Usage::Followed, offset);
                let part = self.out.item(value);
                array.elements.iter().flatten().for_each(|item| self.destructure(item, part));
                if let Some(rest) = &array.rest {
                    let others = self.out.collection([part]);
                    self.destructure(&rest.argument, others);
                }
            }
            BindingPattern::AssignmentPattern(defaulted) => {
                let default = self.follow(&defaulted.right);
                let either = self.out.either(value, default);
                self.destructure(&defaulted.left, either);
            }
        }
    }

    /// Changing a variable of the file, or of another, is an effect.
    pub(super) fn changes(&mut self, variable: &IdentifierReference) {
        let is_local = |it| self.scoping.symbol_scope_id(it) != self.scoping.root_scope_id();
        if !self.symbol_of(variable).is_some_and(is_local) {
            self.out.effect();
        }
    }

    /// Adds a value on which to look up a variable's members. For a local, that counts from here on.
    fn update(&mut self, variable: &IdentifierReference, value: ExprId) {
        let Some(symbol) = self.symbol_of(variable).filter(|_| !self.out.is_nameless(value)) else { return };
        let variable = self.binding(symbol);
        let (known, place) = match self.out.ir.expr(variable) {
            Expr::Declaration(id) if self.out.ir.declaration(id).kind == SymbolKind::Variable => {
                return self.out.yields(id, value);
            }
            Expr::Typed(known, place) => (known, place),
            Expr::Place => (ExprId::UNKNOWN, variable),
            _ => return,
        };
        let known = self.out.either(known, value);
        self.bindings[symbol.index()] = Some(self.out.typed(known, place));
    }
}
