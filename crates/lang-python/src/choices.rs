//! Strings that can only be one of a few names, as `field` is in `for field in ("host", "port")`.

use std::rc::Rc;

use arrears_model::Name;
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};
use rustc_hash::FxHashMap;

use super::{Lowering, Position};

pub type Choices = Rc<[Name]>;

fn items(collection: &PyExpr) -> Option<&[PyExpr]> {
    let (PyExpr::List(ast::ExprList { elts, .. })
    | PyExpr::Tuple(ast::ExprTuple { elts, .. })
    | PyExpr::Set(ast::ExprSet { elts, .. })) = collection
    else {
        return None;
    };
    (!elts.iter().any(PyExpr::is_starred_expr)).then_some(elts)
}

fn name_in(string: &PyExpr) -> Option<Name> {
    Some(string.as_string_literal_expr()?.value.to_str().into())
}

fn listed(collection: &PyExpr) -> Option<Choices> {
    items(collection)?.iter().map(name_in).collect()
}

/// The names at one position of each row of a table.
fn column(rows: &PyExpr, index: usize) -> Option<Choices> {
    items(rows)?.iter().map(|row| name_in(row.as_tuple_expr().and(items(row))?.get(index)?)).collect()
}

fn spelled(string: &PyExpr) -> Option<Vec<Name>> {
    match string {
        PyExpr::StringLiteral(literal) => Some(vec![literal.value.to_str().into()]),
        PyExpr::If(choice) => Some([spelled(&choice.body)?, spelled(&choice.orelse)?].concat()),
        _ => None,
    }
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
        for (index, part) in items(variable).into_iter().flatten().enumerate() {
            self.add_choices(part, column(collection, index));
        }
        let table = collection.as_name_expr().filter(|_| !self.is_local(collection));
        let names = listed(collection).or_else(|| self.tables.get(&Name::from(table?.id.as_str())).cloned());
        self.add_choices(variable, names);
    }

    /// The same for an assignment.
    pub(super) fn note_choice(&mut self, variable: &PyExpr, value: &PyExpr) {
        self.add_choices(variable, spelled(value).map(Choices::from));
    }

    fn add_choices(&mut self, variable: &PyExpr, names: Option<Choices>) {
        if let (Some(names), Some(name)) = (names, variable.as_name_expr())
            && !matches!(self.place, Position::LocalClass(_))
            && let Some(scope) = self.scopes.last_mut()
        {
            scope.choices.push((name.id.as_str().into(), names));
        }
    }

    /// `None` unless each binding of the variable has been seen to give it a fixed name.
    pub(super) fn choices_of(&self, string: &PyExpr) -> Option<Vec<Name>> {
        let Some(variable) = string.as_name_expr() else { return spelled(string) };
        let name = Name::from(variable.id.as_str());
        let scope =
            self.scopes.iter().rfind(|it| it.locals.contains_key(&name) || it.shared.contains(&name))?;
        let bindings = scope.choices.iter().filter(|it| it.0 == name);
        (bindings.clone().count() == scope.locals.get(&name)?.bindings as usize)
            .then(|| bindings.flat_map(|it| it.1.iter().copied()).collect())
    }
}
