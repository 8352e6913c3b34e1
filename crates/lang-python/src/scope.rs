//! Which names are local to a function, and what is known of their values.

use arrears_model::Name;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::visitor::{Visitor, walk_pattern};
use ruff_python_ast::{Expr as PyExpr, MatchCase, Pattern, Stmt, StmtImport, StmtImportFrom};
use rustc_hash::FxHashMap;

use arrears_ir::{Affixes, ComputedImport, ExprId};

use crate::choices::Choices;

#[derive(Default)]
pub struct Scope {
    pub locals: FxHashMap<Name, Local>,
    /// Each binding that gives a variable one of some fixed names.
    pub choices: Vec<(Name, Choices)>,
    /// Names that mean the module's binding here: those declared `global`, and those imported.
    pub shared: Vec<Name>,
    /// Names that an inner function assigns to.
    rebound: Vec<Name>,
    /// The code lists its own locals.
    pub is_listed: bool,
    pub is_comprehension: bool,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub bindings: u32,
    pub value: ExprId,
    /// The shape of the string that it holds.
    pub affixes: Affixes,
    /// What that string may load, unless it is only ever used as a label.
    pub module_name: Option<ComputedImport>,
    /// How many of the bindings have been lowered.
    pub stores: u32,
    pub place: Option<ExprId>,
}

impl Scope {
    /// Python makes a name local to the whole function if any statement in it binds the name.
    pub fn of_body(body: &[Stmt]) -> Self {
        let mut finder = Bindings { scope: Self::default(), nested: false, outer: Vec::new() };
        finder.visit_body(body);
        let mut scope = finder.scope;
        scope.locals.iter_mut().filter(|it| scope.rebound.contains(it.0)).for_each(|it| it.1.bindings += 1);
        for name in scope.shared.iter().chain(&finder.outer) {
            scope.locals.remove(name);
        }
        scope
    }

    pub fn bind(&mut self, name: &str) -> &mut Local {
        let unbound = Local {
            bindings: 0,
            value: ExprId::UNKNOWN,
            affixes: Affixes::default(),
            module_name: None,
            stores: 0,
            place: None,
        };
        let local = self.locals.entry(name.into()).or_insert(unbound);
        local.bindings += 1;
        local
    }

    pub fn bind_parameter(&mut self, name: &str, value: ExprId) {
        let is_rebound = self.rebound.contains(&name.into());
        let local = self.bind(name);
        (local.value, local.stores) = (value, 1);
        local.bindings += u32::from(is_rebound);
    }

    pub fn bind_target(&mut self, target: &PyExpr) {
        match target {
            PyExpr::Name(name) => _ = self.bind(&name.id),
            PyExpr::Tuple(tuple) => tuple.elts.iter().for_each(|item| self.bind_target(item)),
            PyExpr::List(list) => list.elts.iter().for_each(|item| self.bind_target(item)),
            PyExpr::Starred(starred) => self.bind_target(&starred.value),
            _ => {}
        }
    }
}

struct Bindings {
    scope: Scope,
    /// Inside an inner function or class, whose own bindings are not ours.
    nested: bool,
    /// The names that belong to a function around this one.
    outer: Vec<Name>,
}

impl Bindings {
    fn nest(&mut self, name: &str, body: &[Stmt]) {
        let was_nested = std::mem::replace(&mut self.nested, true);
        if !was_nested {
            self.scope.bind(name);
        }
        self.visit_body(body);
        self.nested = was_nested;
    }
}

impl StatementVisitor<'_> for Bindings {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let scope = &mut self.scope;
        match statement {
            Stmt::FunctionDef(function) => return self.nest(&function.name, &function.body),
            Stmt::ClassDef(class) => return self.nest(&class.name, &class.body),
            Stmt::Nonlocal(outer) => {
                let list = if self.nested { &mut scope.rebound } else { &mut self.outer };
                list.extend(outer.names.iter().map(|name| Name::from(name.as_str())));
            }
            _ if self.nested => {}
            Stmt::Global(global) => {
                scope.shared.extend(global.names.iter().map(|name| Name::from(name.as_str())))
            }
            Stmt::Import(StmtImport { names, .. }) | Stmt::ImportFrom(StmtImportFrom { names, .. }) => {
                let bound = names.iter().map(|alias| alias.asname.as_ref().unwrap_or(&alias.name).as_str());
                scope.shared.extend(bound.map(|name| Name::from(name.split('.').next().unwrap_or(name))));
            }
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| scope.bind_target(target)),
            Stmt::AnnAssign(assign) => scope.bind_target(&assign.target),
            Stmt::AugAssign(assign) => scope.bind_target(&assign.target),
            Stmt::For(each) => scope.bind_target(&each.target),
            Stmt::Try(attempt) => {
                let caught = attempt.handlers.iter().filter_map(|it| it.as_except_handler()?.name.as_ref());
                caught.for_each(|name| _ = scope.bind(name));
            }
            Stmt::With(with) => {
                with.items
                    .iter()
                    .filter_map(|item| item.optional_vars.as_deref())
                    .for_each(|to| scope.bind_target(to));
            }
            _ => {}
        }
        walk_stmt(self, statement);
    }

    fn visit_match_case(&mut self, case: &MatchCase) {
        if !self.nested {
            Captures(&mut self.scope).visit_pattern(&case.pattern);
        }
        self.visit_body(&case.body);
    }
}

struct Captures<'a>(&'a mut Scope);

impl Visitor<'_> for Captures<'_> {
    fn visit_pattern(&mut self, pattern: &Pattern) {
        captured(pattern).into_iter().for_each(|name| _ = self.0.bind(name));
        walk_pattern(self, pattern);
    }
}

/// The name that a pattern binds, apart from those of its parts.
pub fn captured(pattern: &Pattern) -> Option<&str> {
    let name = match pattern {
        Pattern::MatchAs(it) => &it.name,
        Pattern::MatchStar(it) => &it.name,
        Pattern::MatchMapping(it) => &it.rest,
        _ => &None,
    };
    name.as_deref()
}
