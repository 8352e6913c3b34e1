//! The imports, blocks and `__all__` of a file, for a patch.

use arrears_model::Name;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_body, walk_stmt};
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use super::syntax::is_name;
use arrears_ir::edit::{Arm, Conditional, EditSyntax, Group, Import, Separator, Span, TextEdit};
use arrears_ir::{Expr, Form, Input, Problem};

pub fn edit_syntax(input: Input) -> Result<EditSyntax, Problem> {
    let text = input.text;
    let ir = super::extract(input)?;

    // A doctest sees the module's names, a parameter can ask for a fixture, and a string can be a type.
    let mentions =
        ir.mentions.iter().filter(|it| matches!(it.form, Form::Code | Form::Parameter | Form::String));
    let mut sketcher = SyntaxReader {
        out: EditSyntax {
            comment: "#",
            shares_imports: true,
            import_form: Some("from {module} import {name}".to_owned()),
            imports_may_idle: true,
            ..EditSyntax::default()
        },
        text,
        used: ir.scoped_names().chain(mentions.map(|it| it.text)).collect(),
        is_in_try: false,
    };
    if let Ok(parsed) = ruff_python_parser::parse_module(text) {
        sketcher.statements(parsed.suite());
        sketcher.out.is_empty = parsed.suite().iter().all(|it| does_nothing(it, text));
        sketcher.out.new_import = new_import(parsed.suite(), text);
    }
    let bound = FxHashSet::from_iter(
        ir.exports.iter().filter(|it| !matches!(ir.expr(it.expr), Expr::Scoped(_))).map(|it| it.name),
    );

    sketcher.out.unbound =
        ir.scoped_names().filter(|it| !bound.contains(it)).map(|it| it.to_string()).collect();
    let EditSyntax { imports, listed, .. } = &mut sketcher.out;
    imports
        .iter_mut()
        .for_each(|import| import.is_used |= listed.iter().any(|(name, _)| *name == import.name));
    Ok(sketcher.out)
}

struct SyntaxReader<'a> {
    out: EditSyntax,
    text: &'a str,
    used: FxHashSet<Name>,
    /// An import there may test whether its module is installed.
    is_in_try: bool,
}

fn span(node: &impl Ranged) -> Span {
    node.range().into()
}

impl<'a> StatementVisitor<'a> for SyntaxReader<'_> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        if let Some((first, last)) = body.first().zip(body.last()) {
            let filler = TextEdit::replace(span(first).start..span(last).end, "pass");
            self.out.groups.push(Group::block(body.iter().map(span)).or_else(filler));
        }
        self.statements(body);
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let outer = self.is_in_try;
        match statement {
            Stmt::Import(import) => self.import(statement, None, &import.names),
            Stmt::ImportFrom(import) => {
                let module =
                    ".".repeat(import.level as usize) + import.module.as_ref().map_or("", |it| it.as_str());
                self.import(statement, Some(&module), &import.names);
            }
            Stmt::Assign(assign) if assign.targets.iter().any(|it| is_name(it, "__all__")) => {
                self.list(&assign.value)
            }
            Stmt::AugAssign(assign) if is_name(&assign.target, "__all__") => self.list(&assign.value),
            Stmt::AnnAssign(assign) if is_name(&assign.target, "__all__") => {
                assign.value.iter().for_each(|it| self.list(it))
            }
            Stmt::Expr(it) if self.text[span(it)].starts_with("__all__.") => {
                for argument in it.value.as_call_expr().iter().flat_map(|call| &call.arguments.args) {
                    match argument {
                        PyExpr::StringLiteral(name) => {
                            self.out.listed.push((name.value.to_string(), span(it)))
                        }
                        _ => self.list(argument),
                    }
                }
            }
            Stmt::If(it)
                if it
                    .elif_else_clauses
                    .iter()
                    .filter_map(|it| it.test.as_ref())
                    .chain([&*it.test])
                    .all(is_inert) =>
            {
                self.compound(
                    statement,
                    it.body.iter().chain(it.elif_else_clauses.iter().flat_map(|it| &it.body)),
                );
            }
            Stmt::Try(it) => {
                let handlers = it.handlers.iter().flat_map(|ast::ExceptHandler::ExceptHandler(it)| &it.body);
                self.compound(
                    statement,
                    it.body.iter().chain(handlers).chain(&it.orelse).chain(&it.finalbody),
                );
                self.is_in_try = true;
            }
            _ => {}
        }
        walk_stmt(self, statement);
        self.is_in_try = outer;
    }
}

impl SyntaxReader<'_> {
    fn statements(&mut self, body: &[Stmt]) {
        let conditionals = body
            .iter()
            .enumerate()
            .filter_map(|(index, it)| conditional(it.as_if_stmt()?, index + 1 == body.len(), self.text));
        self.out.conditionals.extend(conditionals);
        walk_body(self, body);
    }

    fn compound<'s>(&mut self, whole: &Stmt, parts: impl Iterator<Item = &'s Stmt>) {
        self.out.groups.push(Group::block(parts.map(span)).holding_up(span(whole)));
    }

    fn import(&mut self, statement: &Stmt, from: Option<&str>, aliases: &[ast::Alias]) {
        let whole = span(statement);
        let rest_of_line = self.text[whole.end..].lines().next().unwrap_or_default();
        let is_excused = self.text[whole.clone()].contains("noqa") || rest_of_line.contains("noqa");
        let semicolon = usize::from(rest_of_line.starts_with(';'));
        self.out
            .groups
            .push(Group::list(aliases.iter().map(span)).holding_up(whole.start..whole.end + semicolon));
        for alias in aliases {
            let name = alias
                .asname
                .as_ref()
                .map_or(alias.name.split('.').next().unwrap_or_default(), |it| it.as_str());
            let is_passed_on = alias.asname.as_ref().is_some_and(|it| it.id == alias.name.id);
            let excuse = if rest_of_line.trim().is_empty() { "  # noqa: F401" } else { "" };
            self.out.imports.push(Import {
                span: span(alias),
                module: Some(from.unwrap_or(&alias.name).to_owned()),
                takes: Some(alias.name.to_string()).filter(|it| from.is_some() && it != "*"),
                name: name.to_owned(),
                is_used: self.is_in_try
                    || is_excused
                    || is_passed_on
                    || name == "*"
                    || self.used.contains(&name.into()),
                needed_for: Some(from.unwrap_or(&alias.name))
                    .filter(|it| it.contains('.') && !it.starts_with('.') && *it != "os.path")
                    .map(|it| format!("{it}.")),
                for_effect: from
                    .and_then(bare_import)
                    .map(|it| TextEdit::replace(whole.clone(), it + excuse)),
                ..Import::default()
            });
        }
    }

    fn list(&mut self, names: &PyExpr) {
        let (items, group) = match names {
            PyExpr::BinOp(sum) => return [&sum.left, &sum.right].into_iter().for_each(|it| self.list(it)),
            PyExpr::List(list) => (
                &list.elts,
                Group::list(list.elts.iter().map(span)).or_else(TextEdit::replace(span(list), "[]")),
            ),
            PyExpr::Tuple(tuple) => {
                let group =
                    Group::list(tuple.elts.iter().map(span)).or_else(TextEdit::replace(span(tuple), "()"));
                (&tuple.elts, Group { separator: Separator::TupleComma, ..group })
            }
            _ => return,
        };
        self.out.groups.push(group);
        self.out.listed.extend(
            items
                .iter()
                .filter_map(PyExpr::as_string_literal_expr)
                .map(|it| (it.value.to_string(), span(it))),
        );
    }
}

fn is_docstring(statement: &Stmt) -> bool {
    statement.as_expr_stmt().is_some_and(|it| it.value.is_string_literal_expr())
}

fn does_nothing(statement: &Stmt, text: &str) -> bool {
    let code = &text[span(statement)];
    is_docstring(statement) && !code.contains(">>>")
        || code.starts_with("from __future__")
        || matches!(code, "pass" | "__all__ = []" | "__all__ = ()")
}

/// After the imports at the top, or else after the docstring.
fn new_import(module: &[Stmt], text: &str) -> Option<TextEdit> {
    let is_import = |it: &Stmt| it.is_import_stmt() || it.is_import_from_stmt();
    let Some(last) = module.iter().take_while(|it| is_import(it) || is_docstring(it)).last() else {
        let at = span(module.first()?).start;
        return Some(TextEdit::replace(at..at, "{import}\n\n\n"));
    };
    let at = span(last).end + text[span(last).end..].find(['\r', '\n']).unwrap_or(0);
    Some(TextEdit::replace(at..at, if is_import(last) { "\n{import}" } else { "\n\n{import}" }))
}

fn conditional(statement: &ast::StmtIf, is_last: bool, text: &str) -> Option<Conditional> {
    let (whole, test) = (span(statement), span(&*statement.test));
    let block = |at: Span, head: usize| {
        Some(Arm { code: head + text[head..].find(':')? + 1..at.end, span: at, is_indented: true })
    };
    let other = statement.elif_else_clauses.first().and_then(|clause| {
        let rest = span(clause).start..whole.end;
        match clause.test {
            // Without its first two letters, `elif` starts a statement.
            Some(_) => Some(Arm::whole(rest.clone(), rest.start + 2..rest.end)),
            None => block(rest.clone(), rest.start),
        }
    });
    Conditional::is_flag(&text[test.clone()]).then_some(Conditional {
        taken: block(whole.start..span(statement.body.last()?).end, test.end)?,
        removal: Some(TextEdit::cut(whole.clone())),
        span: whole,
        test,
        other,
        is_last,
    })
}

/// Whether a condition calls nothing and binds nothing.
fn is_inert(test: &PyExpr) -> bool {
    !ast::helpers::any_over_expr(test, |it: &PyExpr| it.is_call_expr() || it.is_named_expr())
}

/// A statement that loads a module under a name which hides no other.
fn bare_import(module: &str) -> Option<String> {
    let (package, name) = module.split_at(module.rfind('.').map_or(0, |dot| dot + 1));
    let package =
        package.strip_suffix('.').filter(|it| !it.is_empty() && !it.ends_with('.')).unwrap_or(package);
    match (package, name) {
        (_, "") => None,
        ("", _) => Some(format!("import {name} as _{name}")),
        _ => Some(format!("from {package} import {name} as _{name}")),
    }
}
