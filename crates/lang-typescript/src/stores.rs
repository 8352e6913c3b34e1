//! Where values are put: assignments, binding patterns and collections.

use arrears_model::SymbolKind;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Lowering;
use arrears_ir::{Builder, Expr, ExprId, Usage};

impl Lowering<'_> {
    pub(super) fn assign(&mut self, assignment: &AssignmentExpression) -> ExprId {
        let offset = assignment.span.start;
        let Some(member) = assignment.left.as_member_expression() else {
            if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left {
                self.identifier(name);
                self.changes(name);
                let value = self.consume(&assignment.right, Usage::Escapes);
                self.update(name, |out, known| out.either(known, value));
                return value;
            }
            self.visit_assignment_target(&assignment.left);
            return self.consume(&assignment.right, Usage::Escapes);
        };
        let target = self.access(member);
        self.out.refer(target, Usage::Write, offset);
        let value = self.consume(&assignment.right, Usage::AssignedTo(target));
        self.fill(member.object(), vec![value]);
        match self.out.ir.expr(target) {
            Expr::Member(object, name) if object == self.this && object != ExprId::UNKNOWN => {
                self.store_in_field(name, value)
            }
            _ => self.out.effect(),
        }
        value
    }

    /// Binds the names in a pattern to the parts of `value`.
    pub(super) fn destructure(&mut self, pattern: &BindingPattern, value: ExprId) {
        let offset = pattern.span().start;
        match pattern {
            BindingPattern::BindingIdentifier(name)
                if self.is_reassigned(name) || self.is_redeclared(name) =>
            {
                self.out.refer(value, Usage::Escapes, offset);
                let perhaps = self.out.expr(Expr::Perhaps(value));
                self.bind(name, perhaps);
            }
            BindingPattern::BindingIdentifier(name) => self.bind(name, value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let part = match (property.key.static_name(), property.key.as_expression()) {
                        (Some(name), _) => self.out.member(value, &name, property.span.start),
                        (None, key) => key.map_or(ExprId::UNKNOWN, |key| self.select(value, key, false)),
                    };
                    self.destructure(&property.value, part);
                }
                if let Some(rest) = &object.rest {
                    self.out.refer(value, Usage::Escapes, offset);
                    self.destructure(&rest.argument, ExprId::UNKNOWN);
                }
            }
            BindingPattern::ArrayPattern(array) => {
                self.out.refer(value, Usage::Escapes, offset);
                let (part, rest) =
                    (self.out.expr(Expr::Item(value)), array.rest.iter().map(|rest| &rest.argument));
                array.elements.iter().flatten().chain(rest).for_each(|item| self.destructure(item, part));
            }
            BindingPattern::AssignmentPattern(defaulted) => {
                let default = self.consume(&defaulted.right, Usage::Escapes);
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

    /// Notes that items are put into a collection that a variable holds.
    pub(super) fn fill(&mut self, collection: &Expression, items: Vec<ExprId>) {
        if let Expression::Identifier(variable) = collection {
            self.update(variable, |out, known| out.filled(known, items));
        }
    }

    /// Changes what a variable is known to hold. For a local, that counts from here on.
    fn update(
        &mut self,
        variable: &IdentifierReference,
        change: impl FnOnce(&mut Builder, ExprId) -> ExprId,
    ) {
        let Some(symbol) = self.symbol_of(variable) else { return };
        let known = self.binding(symbol);
        match self.out.ir.expr(known) {
            Expr::Declaration(id) => {
                let declared = self.out.ir.declaration(id);
                if let (SymbolKind::Constant | SymbolKind::Variable, value) = (declared.kind, declared.value)
                {
                    self.out.declaration(id).value = change(&mut self.out, value);
                }
            }
            Expr::Same(_) | Expr::Import(_) => {}
            _ => self.bindings[symbol.index()] = Some(change(&mut self.out, known)),
        }
    }
}
