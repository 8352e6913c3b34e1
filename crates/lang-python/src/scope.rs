//! Which names are local to a function, and what is known of their values.

use arrears_model::Name;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::visitor::{Visitor, walk_pattern};
use ruff_python_ast::{Expr as PyExpr, MatchCase, Pattern, Stmt, StmtImport, StmtImportFrom};
use rustc_hash::FxHashMap;

use arrears_ir::{Affixes, ExprId};

#[derive(Default)]
pub struct Scope {
    pub locals: FxHashMap<Name, Local>,
    /// Names that mean the module's binding here: those declared `global`, and those imported.
    pub shared: Vec<Name>,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub bindings: u32,
    pub value: ExprId,
    /// The shape of the string that it holds.
    pub affixes: Affixes,
    /// A closure or a loop read it before its value was known.
    pub read_early: bool,
}

impl Scope {
    /// Python makes a name local to the whole function if any statement in it binds the name.
    pub fn of_body(body: &[Stmt]) -> Self {
        let mut finder = Bindings { scope: Self::default(), nested: false };
        finder.visit_body(body);
        let mut scope = finder.scope;
        for name in &scope.shared {
            scope.locals.remove(name);
        }
        scope
    }

    pub fn bind(&mut self, name: &str) -> &mut Local {
        let unbound =
            Local { bindings: 0, value: ExprId::UNKNOWN, affixes: Affixes::default(), read_early: false };
        let local = self.locals.entry(name.into()).or_insert(unbound);
        local.bindings += 1;
        local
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
            Stmt::Nonlocal(outer) => outer.names.iter().for_each(|name| scope.bind(name).bindings += 1),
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
        let name = match pattern {
            Pattern::MatchAs(it) => &it.name,
            Pattern::MatchStar(it) => &it.name,
            Pattern::MatchMapping(it) => &it.rest,
            _ => &None,
        };
        name.iter().for_each(|name| _ = self.0.bind(name));
        walk_pattern(self, pattern);
    }
}
