//! The outermost statements of a file and the names that each needs, for moving them.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, ExprContext, Stmt};
use ruff_text_size::Ranged;

use super::import_style::Style;
use super::syntax::{is_for_type_checkers, is_name};
use arrears_ir::edit::Span;
use arrears_ir::top_level::{ImportedName, Linkage, Role, Statement, TopLevel, with_comments};
use arrears_ir::{Problem, text};

pub fn top_level(text: &str) -> Result<TopLevel, Problem> {
    let parsed = ruff_python_parser::parse_module(text)
        .map_err(|error| Problem::syntax(text, error.location.start().into(), error.error))?;
    let body = parsed.suite();
    let spans = with_comments(text, &Vec::from_iter(body.iter().map(span)));
    let mut out = TopLevel::new(Linkage::Imports(Box::new(Style::of(body))));
    out.code_start = body.first().map_or(0, |it| span(it).start);
    out.reserved = ["test", "tests"].map(str::to_owned).into();
    for (statement, whole) in body.iter().zip(spans) {
        let guarded =
            statement.as_if_stmt().filter(|it| is_for_type_checkers(it) && it.elif_else_clauses.is_empty());
        if let Some(block) = guarded.filter(|it| it.body.iter().all(is_import)) {
            let guard = text::identifiers(&text[span(&*block.test)]).next().map(str::to_owned);
            let names = block.body.iter().flat_map(imported);
            out.imports.extend(names.map(|it| ImportedName { is_type: true, guard: guard.clone(), ..it }));
        } else if is_import(statement) {
            out.imports.extend(imported(statement));
        } else {
            let mut reader =
                Reader { out: Statement { span: whole, ..Statement::default() }, ..Reader::default() };
            reader.visit_stmt(statement);
            out.imports.append(&mut reader.imports);
            out.statements.push(classified(reader.out, statement, text));
        }
    }
    let lists_its_names =
        out.statements.iter().any(|it| it.uses.contains("globals")) || text.contains("modules[__name__]");
    let is_overridden = out.imports.iter().any(|it| it.is_nested && it.name.is_empty());
    out.obstacle = lists_its_names
        .then_some("it looks up its own names at run time")
        .or(is_overridden.then_some("an import may replace any of its names"));
    Ok(out)
}

fn span(node: &impl Ranged) -> Span {
    node.range().into()
}

fn is_import(statement: &Stmt) -> bool {
    statement.is_import_stmt() || statement.is_import_from_stmt()
}

fn imported(statement: &Stmt) -> Vec<ImportedName> {
    let (from, aliases) = match statement {
        Stmt::Import(it) => (None, &it.names),
        Stmt::ImportFrom(it) => {
            (Some(".".repeat(it.level as usize) + it.module.as_deref().unwrap_or_default()), &it.names)
        }
        _ => return Vec::new(),
    };
    let one = |alias: &ast::Alias| {
        let name = alias.asname.as_deref().or(alias.name.split('.').next()).unwrap_or_default();
        let is_for_all = name == "*" || from.as_deref() == Some("__future__");
        ImportedName {
            span: span(alias),
            statement: span(statement),
            module: from.clone().unwrap_or(alias.name.to_string()),
            takes: from.as_ref().map(|_| alias.name.to_string()),
            name: if is_for_all { "" } else { name }.to_owned(),
            is_passed_on: alias.asname.as_ref().is_some_and(|it| it.id == alias.name.id),
            ..ImportedName::default()
        }
    };
    aliases.iter().map(one).collect()
}

fn classified(mut own: Statement, statement: &Stmt, text: &str) -> Statement {
    let code = &text[span(statement)];
    let assigned = statement
        .as_assign_stmt()
        .map(|it| &*it.value)
        .or(statement.as_ann_assign_stmt().and_then(|it| it.value.as_deref()));
    let logger = assigned.and_then(Expr::as_call_expr).filter(|it| {
        matches!(text[span(&*it.func)].rsplit('.').next(), Some("getLogger" | "get_logger"))
            && it.arguments.keywords.is_empty()
            && it.arguments.args.iter().all(|it| it.is_string_literal_expr() || is_name(it, "__name__"))
    });
    let only_imports = |body: &[Stmt]| {
        body.iter().all(|it| {
            is_import(it)
                || it.as_assign_stmt().is_some_and(|it| it.value.is_literal_expr() || it.value.is_name_expr())
                || it.is_pass_stmt()
        })
    };
    let is_special = own.declares.iter().any(|it| it.starts_with("__") && it.ends_with("__"))
        || code.starts_with("__all__");
    own.role = match statement {
        _ if is_special => Role::Inert,
        _ if logger.is_some() => Role::Copyable,
        Stmt::Try(it)
            if it.body.iter().any(is_import)
                && only_imports(&it.body)
                && it.handlers.iter().all(|ast::ExceptHandler::ExceptHandler(it)| only_imports(&it.body))
                && own.calls_at_load.is_empty() =>
        {
            Role::Copyable
        }
        Stmt::If(it)
            if it.body.iter().any(is_import)
                && only_imports(&it.body)
                && it.elif_else_clauses.iter().all(|it| only_imports(&it.body))
                && own.calls_at_load.is_empty() =>
        {
            Role::Copyable
        }
        Stmt::Expr(it) if it.value.is_string_literal_expr() => Role::Inert,
        Stmt::If(it) if text[span(&*it.test)].contains("__main__") => Role::Inert,
        Stmt::Delete(_) | Stmt::For(_) | Stmt::While(_) | Stmt::With(_) => Role::Effect,
        _ if own.declares.is_empty() => Role::Effect,
        _ => Role::Declaration,
    };
    if code.starts_with("__all__") {
        own.uses.extend(text::identifiers(code).map(str::to_owned));
    }
    own.module_name =
        logger.and_then(|it| it.arguments.args.iter().find(|it| is_name(it, "__name__"))).map(span);
    let knows_its_place =
        ["__name__", "__file__", "__package__", "__doc__"].iter().any(|it| own.uses.contains(*it));
    own.anchor =
        (knows_its_place && logger.is_none()).then_some("it uses the name or the path of its module");
    Statement { is_exported: true, is_variable: assigned.is_some(), ..own }
}

#[derive(Default)]
struct Reader {
    out: Statement,
    imports: Vec<ImportedName>,
    /// The locals of each function around.
    functions: Vec<BTreeSet<String>>,
    /// How many classes and comprehensions are around.
    depth: usize,
    is_in_annotation: bool,
    /// There or elsewhere.
    is_in_type: bool,
    is_for_type_checkers: bool,
}

impl Reader {
    fn bind(&mut self, name: &str) {
        if self.functions.is_empty() && self.depth == 0 && !self.out.declares.iter().any(|it| it == name) {
            self.out.declares.push(name.to_owned());
        }
    }

    fn read(&mut self, name: &str) {
        if self.functions.iter().all(|it| !it.contains(name)) {
            self.out.uses.insert(name.to_owned());
            self.out.computes_at_load |= self.functions.is_empty() && !self.is_in_annotation;
            self.out.reads_at_load.extend(self.functions.is_empty().then(|| name.to_owned()));
        }
    }

    fn call(&mut self, mut callee: &Expr) {
        loop {
            callee = match callee {
                Expr::Attribute(it) => &it.value,
                Expr::Call(it) => &it.func,
                Expr::Name(it) if self.functions.is_empty() => {
                    return self.out.calls_at_load.extend([it.id.to_string()]);
                }
                _ => return,
            }
        }
    }

    fn function(
        &mut self,
        parameters: Option<&ast::Parameters>,
        body: &[Stmt],
        inside: impl FnOnce(&mut Self),
    ) {
        let mut scope = Scope::default();
        scope.visit_body(body);
        if let Some(parameters) = parameters {
            self.visit_parameters(parameters);
            scope.locals.extend(parameters.iter().map(|it| it.name().to_string()));
        }
        self.out.uses.extend(scope.globals.iter().cloned());
        self.out.assigns.extend(scope.globals.iter().cloned());
        self.functions.push(&scope.locals - &scope.globals);
        inside(self);
        self.functions.pop();
    }

    fn typed(&mut self, is_in_type: bool, inside: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_in_type, is_in_type);
        inside(self);
        self.is_in_type = outer;
    }
}

impl<'a> Visitor<'a> for Reader {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.bind(&function.name);
                function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                function.type_params.iter().for_each(|it| self.visit_type_params(it));
                function.returns.iter().for_each(|it| self.visit_annotation(it));
                self.function(Some(&function.parameters), &function.body, |it| it.visit_body(&function.body));
            }
            Stmt::ClassDef(class) => {
                self.bind(&class.name);
                self.depth += 1;
                walk_stmt(self, statement);
                self.depth -= 1;
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                for import in imported(statement) {
                    self.bind(&import.name);
                    self.out.is_tied_to_folder |= import.module.starts_with('.');
                    let (is_deferred, is_type) = (!self.functions.is_empty(), self.is_for_type_checkers);
                    self.imports.push(ImportedName { is_nested: true, is_deferred, is_type, ..import });
                }
            }
            Stmt::If(block) if is_for_type_checkers(block) => {
                self.visit_expr(&block.test);
                let outer = std::mem::replace(&mut self.is_for_type_checkers, true);
                self.visit_body(&block.body);
                self.is_for_type_checkers = outer;
                block.elif_else_clauses.iter().for_each(|it| self.visit_elif_else_clause(it));
            }
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_decorator(&mut self, decorator: &'a ast::Decorator) {
        self.call(&decorator.expression);
        self.visit_expr(&decorator.expression);
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        let outer = std::mem::replace(&mut self.is_in_annotation, true);
        self.typed(true, |it| it.visit_expr(annotation));
        self.is_in_annotation = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let last_name = |expr: &Expr| match expr {
            Expr::Name(it) => it.id.to_string(),
            _ => expr.as_attribute_expr().map(|it| it.attr.to_string()).unwrap_or_default(),
        };
        match expr {
            Expr::Name(name) if name.ctx == ExprContext::Store => self.bind(&name.id),
            Expr::Name(name) => self.read(&name.id),
            Expr::Lambda(lambda) => {
                self.function(lambda.parameters.as_deref(), &[], |it| it.visit_expr(&lambda.body))
            }
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                self.depth += 1;
                walk_expr(self, expr);
                self.depth -= 1;
            }
            Expr::Call(call) => {
                self.call(&call.func);
                let name = last_name(&call.func);
                call.arguments
                    .args
                    .iter()
                    .take(usize::from(name == "cast"))
                    .for_each(|it| self.visit_annotation(it));
                self.typed(name == "TypeVar", |it| walk_expr(it, expr));
            }
            Expr::Subscript(subscript) => {
                let name = last_name(&subscript.value);
                let is_generic = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
                    || matches!(&*name, "dict" | "list" | "set" | "tuple" | "type");
                self.typed((self.is_in_type || is_generic) && name != "Literal", |it| walk_expr(it, expr));
            }
            // A type in quotes, or a doctest.
            Expr::StringLiteral(it) if self.is_in_type || it.value.to_str().contains(">>>") => {
                self.out.uses.extend(text::identifiers(it.value.to_str()).map(str::to_owned));
            }
            _ => walk_expr(self, expr),
        }
    }
}

/// The names that the body of one function binds.
#[derive(Default)]
struct Scope {
    locals: BTreeSet<String>,
    globals: BTreeSet<String>,
}

impl<'a> Visitor<'a> for Scope {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => _ = self.locals.insert(it.name.to_string()),
            Stmt::ClassDef(it) => _ = self.locals.insert(it.name.to_string()),
            Stmt::Global(it) => self.globals.extend(it.names.iter().map(|it| it.to_string())),
            _ => {
                self.locals.extend(imported(statement).into_iter().map(|it| it.name));
                walk_stmt(self, statement);
            }
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx == ExprContext::Store => _ = self.locals.insert(name.id.to_string()),
            // What these bind is their own.
            Expr::Lambda(_)
            | Expr::ListComp(_)
            | Expr::SetComp(_)
            | Expr::DictComp(_)
            | Expr::Generator(_) => {}
            _ => walk_expr(self, expr),
        }
    }
}
