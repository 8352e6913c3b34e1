//! Strings that can only be one of a few names, as `field` is in `for field in ("host", "port")`.

use std::rc::Rc;

use arrears_model::Name;
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};
use rustc_hash::FxHashMap;

use super::Lowering;

pub type Choices = Rc<[Name]>;

fn listed(collection: &PyExpr) -> Option<Choices> {
    let (PyExpr::List(ast::ExprList { elts, .. })
    | PyExpr::Tuple(ast::ExprTuple { elts, .. })
    | PyExpr::Set(ast::ExprSet { elts, .. })) = collection
    else {
        return None;
    };
    elts.iter().map(|it| Some(Name::from(it.as_string_literal_expr()?.value.to_str()))).collect()
}

/// The tuples of strings that a module binds once. A list is left out, since any code may add to it.
pub fn tables(module: &[Stmt], text: &str) -> FxHashMap<Name, Choices> {
    let table = |statement: &Stmt| {
        let (target, value) = match statement {
            Stmt::Assign(it) if it.targets.len() == 1 => (&it.targets[0], &*it.value),
            Stmt::AnnAssign(it) => (&*it.target, it.value.as_deref()?),
            _ => return None,
        };
        let (name, names) =
            (target.as_name_expr()?.id.as_str(), listed(value).filter(|_| value.is_tuple_expr())?);
        let stores = text.match_indices(name).filter(|it| {
            let after = text[it.0 + name.len()..].trim_start_matches(' ');
            let is_annotated =
                after.starts_with(':') && after.lines().next().is_some_and(|it| it.contains('='));
            is_annotated || after.starts_with('=') || after.starts_with("+=")
        });
        (stores.count() == 1).then(|| (Name::from(name), names))
    };
    let reflects = text.contains("attr(");
    module.iter().filter(|_| reflects).filter_map(table).collect()
}

impl Lowering<'_> {
    /// Call it once a loop's variable is bound.
    pub(super) fn note_choices(&mut self, variable: &PyExpr, collection: &PyExpr) {
        let table = collection.as_name_expr().filter(|_| !self.is_local(collection));
        let names = listed(collection).or_else(|| self.tables.get(&Name::from(table?.id.as_str())).cloned());
        if let (Some(names), Some(name)) = (names, variable.as_name_expr())
            && self.local(variable).is_some_and(|it| it.bindings == 1)
            && let Some(scope) = self.scopes.last_mut()
        {
            scope.choices.push((name.id.as_str().into(), names));
        }
    }

    pub(super) fn choices_of(&self, string: &PyExpr) -> Option<Choices> {
        let name = Name::from(string.as_name_expr()?.id.as_str());
        let scope =
            self.scopes.iter().rfind(|it| it.locals.contains_key(&name) || it.shared.contains(&name))?;
        let is_bound_once = scope.locals.get(&name)?.bindings == 1;
        scope.choices.iter().find(|it| is_bound_once && it.0 == name).map(|it| it.1.clone())
    }
}
