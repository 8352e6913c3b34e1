//! CommonJS exports.

use arrears_model::FileTraits;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::Lowering;
use super::calls::required_module;
use super::declarations::Placement;
use arrears_ir::{Expr, Takes, Usage};

impl Lowering<'_> {
    /// Whether an expression is `exports` or `module.exports`.
    pub(super) fn is_exports(&self, expression: &Expression) -> bool {
        match expression {
            Expression::Identifier(name) => name.name == "exports" && self.symbol_of(name).is_none(),
            Expression::StaticMemberExpression(member) => is_module_exports(member),
            _ => false,
        }
    }

    /// Lowers `exports.name = …` or `module.exports = …`, and says whether it was one.
    pub(super) fn commonjs_export(&mut self, expression: &Expression, place: Placement) -> bool {
        let Expression::AssignmentExpression(assignment) = expression else { return false };
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return false };
        // Compilers write `exports.a = exports.b = void 0`, which declares nothing.
        if matches!(assignment.right, Expression::AssignmentExpression(_)) {
            return false;
        }
        // In a function that is a member of the exports, `this` is the module.
        let outer = std::mem::replace(&mut self.this, self.out.expr(Expr::Module));
        let is_export = if is_module_exports(target) {
            // A script for browsers too may declare it, as in `var module = module || {}`.
            if target.object.get_identifier_reference().is_some_and(|it| self.symbol_of(it).is_some()) {
                self.lower(&target.object);
            }
            self.export_whole(&assignment.right, place);
            true
        } else if self.is_exports(&target.object) && target.property.name != "__esModule" {
            self.export_value(&target.property.name, &assignment.right, place);
            // After `module.exports = value`, it is a member of that value too, which we do not follow.
            let exports = &self.out.ir.exports;
            if let [first, .., last] = exports[..]
                && first.name == "default"
            {
                self.out.refer(last.expr, Usage::Read, place.span.start);
            }
            true
        } else {
            false
        };
        self.this = outer;
        self.is_module |= is_export;
        is_export
    }

    /// For a call of `require` that is taken as an import. A module may have made that function with `createRequire`.
    pub(super) fn read_require(&mut self, call: &Expression) {
        if let Expression::CallExpression(call) = call {
            self.lower(&call.callee);
        }
    }

    /// The value is the module: `module.exports = value`, or `export = value`.
    pub(super) fn export_whole(&mut self, value: &Expression, place: Placement) {
        let Expression::ObjectExpression(object) = value else {
            if let Some(source) = required_module(value) {
                self.out.import(source, Takes::Everything, place.span.start);
            }
            self.export_value("default", value, place);
            // Whoever requires the file holds this value, with no name to show for it.
            let exported = self.out.ir.exports.last().map(|export| export.expr);
            exported.into_iter().for_each(|expr| self.out.refer(expr, Usage::Read, place.span.start));
            return;
        };
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => match property.key.static_name() {
                    Some(name) => {
                        self.export_value(&name, &property.value, Placement { span: property.span, ..place })
                    }
                    None => self.visit_object_property(property),
                },
                ObjectPropertyKind::SpreadProperty(spread) => match required_module(&spread.argument) {
                    Some(source) => {
                        self.read_require(&spread.argument);
                        self.out.import(source, Takes::Everything, spread.span.start);
                        self.out.ir.traits |= FileTraits::REEXPORTS;
                    }
                    None => self.visit_expression(&spread.argument),
                },
            }
        }
    }
}

pub fn is_module_exports(member: &StaticMemberExpression) -> bool {
    member.property.name == "exports" && member.object.is_specific_id("module")
}
