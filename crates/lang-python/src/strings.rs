//! Strings that may name a module, and the calls that show them not to.

use ruff_python_ast::Expr as PyExpr;

use super::Lowering;
use super::syntax::affixes;
use arrears_ir::{Computed, ExprId, Form, Usage, text};

/// They take a label, which is often dotted like a module and loads none.
const LABEL_TAKERS: &[&str] = &[
    "assertLogs",
    "assertNoLogs",
    "assign_perm",
    "at_level",
    "endswith",
    "getChild",
    "getLogger",
    "get_logger",
    "get_objects_for_user",
    "get_task_logger",
    "has_perm",
    "has_perms",
    "permission_required",
    "remove_perm",
    "set_level",
    "startswith",
];

impl Lowering<'_> {
    /// `"shop.plugins." + name` is a module name in the making, wherever it ends up.
    pub(super) fn computed_string(&mut self, expression: &PyExpr) {
        let is_module_name =
            |text: &str| text.contains('.') && text.split('.').next().is_some_and(text::is_identifier);
        if let Some(ends) = affixes(expression).filter(|ends| is_module_name(&ends.prefix)) {
            self.out.import_computed(Computed::Between(ends), self.at(expression));
        }
    }

    /// In a local with one value, such a name waits to see where it goes. `mark` is where its import stands.
    pub(super) fn hold_computed_name(&mut self, target: &PyExpr, value: &PyExpr, mark: usize) {
        let is_made = affixes(value).is_some() && self.out.ir.computed_imports.len() == mark + 1;
        if is_made && self.local(target).is_some_and(|it| it.bindings == 1 && it.place.is_none()) {
            let held = self.out.ir.computed_imports.pop();
            self.local(target).into_iter().for_each(|local| local.module_name = held);
        }
    }

    /// Lowers an argument of a function with this name.
    pub(super) fn argument(
        &mut self,
        function: &str,
        position: usize,
        argument: &PyExpr,
        usage: Usage,
    ) -> ExprId {
        let is_label = LABEL_TAKERS.contains(&function);
        let is_patched = position == 0 && self.is_test && matches!(function, "patch" | "setattr" | "delattr");
        match argument {
            PyExpr::StringLiteral(_) if is_label => ExprId::PLAIN,
            PyExpr::StringLiteral(path)
                if is_patched && path.value.to_str().split('.').all(text::is_identifier) =>
            {
                self.out.mention(path.value.to_str(), Form::Replaced, self.at(argument));
                ExprId::PLAIN
            }
            _ if is_label && self.local(argument).is_some_and(|it| it.module_name.is_some()) => ExprId::PLAIN,
            _ => {
                let mark = self.out.ir.computed_imports.len();
                let value = self.consume(argument, usage);
                if is_label && affixes(argument).is_some() && self.out.ir.computed_imports.len() == mark + 1 {
                    self.out.ir.computed_imports.pop();
                }
                value
            }
        }
    }
}
