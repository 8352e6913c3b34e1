//! Statements other than declarations: imports, control flow and bare expressions.

use std::ops::Range;

use arrears_model::FileTraits;
use ruff_python_ast::visitor::{Visitor, walk_pattern, walk_stmt};
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};
use ruff_text_size::Ranged;

use super::scope::captured;
use super::syntax::{is_name, last_name};
use super::{Lowering, Position};
use arrears_ir::text;
use arrears_ir::{Exposure, Expr, ExprId, Form, SelfEntry, Takes, Usage};

impl Visitor<'_> for Lowering<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Assign(assign) => self.assignment(statement, &assign.targets, None, Some(&assign.value)),
            Stmt::AnnAssign(assign) => {
                let target = std::slice::from_ref(&*assign.target);
                self.assignment(statement, target, Some(&assign.annotation), assign.value.as_deref());
            }
            Stmt::AugAssign(assign) if is_name(&assign.target, "__all__") => self.list_names(&assign.value),
            Stmt::AugAssign(assign) => {
                let offset = self.at(assign);
                let target = match &*assign.target {
                    PyExpr::Name(name) => self.name(&name.id, offset),
                    target => self.lower(target),
                };
                self.words_for_a_loader(last_name(&assign.target).unwrap_or_default(), &assign.value);
                let value = self.follow(&assign.value);
                // A list or a set changes in place.
                if matches!(assign.op, ast::Operator::Add | ast::Operator::BitOr) && value != ExprId::PLAIN {
                    self.out.apply_method(target, assign.op.in_place_dunder(), [value], offset);
                }
                let result = self.operate(target, assign.op, value, offset);
                self.store(&assign.target, result);
            }
            Stmt::TypeAlias(alias) => self.type_alias(alias),
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import_module(alias)),
            Stmt::ImportFrom(import) => self.import_names(import),
            Stmt::If(conditional) => self.conditional(conditional),
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                let value = self.follow(value);
                self.out.give_back(value, self.at(statement));
                if let Some(function) = self.out.owner {
                    self.out.yields(function, value);
                }
            }
            Stmt::Expr(expression) => self.expression_statement(&expression.value),
            Stmt::Try(_) => {
                let outer = std::mem::replace(&mut self.in_try, true);
                walk_stmt(self, statement);
                self.in_try = outer;
            }
            Stmt::With(with) => {
                for item in &with.items {
                    let value = self.follow(&item.context_expr);
                    let Some(target) = &item.optional_vars else { continue };
                    let entered = self.out.apply_method(
                        value,
                        if with.is_async { "__aenter__" } else { "__enter__" },
                        [],
                        self.at(item),
                    );
                    let entered = self.out.either(value, entered);
                    self.store(target, entered);
                }
                self.effect_outside_functions();
                self.visit_body(&with.body);
            }
            Stmt::For(each) => {
                self.effect_outside_functions();
                let item = self.item_of(&each.iter);
                self.store(&each.target, item);
                self.note_choices(&each.target, &each.iter);
                self.loop_body(&each.body);
                self.visit_body(&each.orelse);
            }
            Stmt::While(each) => {
                self.effect_outside_functions();
                self.look_at(&each.test);
                self.loop_body(&each.body);
                self.visit_body(&each.orelse);
            }
            Stmt::Match(choice) => {
                // A pattern may capture the subject, or anything at any depth in it.
                let subject = self.follow(&choice.subject);
                let parts = self.out.place_with(subject);
                let deeper = self.out.item(parts);
                self.out.assign(parts, deeper, 0);
                for case in &choice.cases {
                    self.subject = parts;
                    self.visit_pattern(&case.pattern);
                    case.guard.iter().for_each(|it| _ = self.follow(it));
                    self.visit_body(&case.body);
                }
            }
            Stmt::Assert(check) => {
                std::iter::once(&check.test).chain(&check.msg).for_each(|it| _ = self.look_at(it))
            }
            Stmt::Delete(deleted) => deleted.targets.iter().for_each(|it| _ = self.follow(it)),
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_body(&mut self, body: &[Stmt]) {
        if self.place == Position::Function {
            self.out.note_block(body.iter().map(super::outline::span));
        }
        body.iter().for_each(|statement| self.visit_stmt(statement));
    }

    fn visit_expr(&mut self, expression: &PyExpr) {
        self.consume(expression, Usage::Escapes);
    }

    fn visit_except_handler(&mut self, ast::ExceptHandler::ExceptHandler(handler): &ast::ExceptHandler) {
        handler.type_.iter().for_each(|it| _ = self.follow(it));
        self.visit_body(&handler.body);
    }

    fn visit_elif_else_clause(&mut self, clause: &ast::ElifElseClause) {
        clause.test.iter().for_each(|it| _ = self.look_at(it));
        self.visit_body(&clause.body);
    }

    fn visit_pattern(&mut self, pattern: &ast::Pattern) {
        captured(pattern).into_iter().for_each(|name| self.store_name(name, self.subject, self.at(pattern)));
        match pattern {
            ast::Pattern::MatchClass(class) => {
                self.follow(&class.cls);
                self.visit_pattern_arguments(&class.arguments);
            }
            ast::Pattern::MatchValue(constant) => _ = self.follow(&constant.value),
            _ => walk_pattern(self, pattern),
        }
    }

    fn visit_pattern_keyword(&mut self, keyword: &ast::PatternKeyword) {
        self.out.member(ExprId::UNKNOWN, &keyword.attr, self.at(keyword));
        self.visit_pattern(&keyword.pattern);
    }
}

impl Lowering<'_> {
    /// In a function, only what a statement calls or assigns tells whether it has an effect.
    fn effect_outside_functions(&mut self) {
        if matches!(self.place, Position::Module | Position::Class(_)) {
            self.out.effect();
        }
    }

    fn loop_body(&mut self, body: &[Stmt]) {
        self.loops += 1;
        self.visit_body(body);
        self.loops -= 1;
    }

    fn expression_statement(&mut self, expression: &PyExpr) {
        match expression {
            PyExpr::StringLiteral(docstring) => self.docstring(docstring),
            PyExpr::EllipsisLiteral(_) => {}
            PyExpr::Call(call)
                if call.func.as_attribute_expr().is_some_and(|to| is_name(&to.value, "__all__")) =>
            {
                call.arguments.args.iter().for_each(|names| self.list_names(names));
            }
            _ => {
                self.effect_outside_functions();
                self.lower(expression);
            }
        }
    }

    /// A doctest runs whether or not anything calls the function that it documents.
    fn docstring(&mut self, docstring: &ast::ExprStringLiteral) {
        let (offset, owner) = (self.at(docstring), self.out.owner.take());
        text::doctests(docstring.value.to_str(), &mut |word, form| self.out.mention(word, form, offset));
        self.out.owner = owner;
    }

    /// Adds to `__all__`. Its strings declare names and use none.
    pub(super) fn list_names(&mut self, names: &PyExpr) {
        match names {
            PyExpr::StringLiteral(name) => self.listed.push(name.value.to_str().into()),
            PyExpr::List(ast::ExprList { elts, .. }) | PyExpr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().for_each(|name| self.list_names(name));
            }
            PyExpr::BinOp(sum) => {
                self.list_names(&sum.left);
                self.list_names(&sum.right);
            }
            _ => {
                self.list_is_computed = true;
                // No patch could take a name out of `"a b".split()`.
                let (code, offset) = (&self.out.text[names.range()], self.at(names));
                code.split(['"', '\''])
                    .skip(1)
                    .step_by(2)
                    .filter(|it| it.contains(char::is_whitespace))
                    .for_each(|it| self.read_words(it, offset));
                self.visit_expr(names);
            }
        }
    }

    fn conditional(&mut self, statement: &ast::StmtIf) {
        let is_guard = self.place == Position::Module && is_main_guard(&statement.test);
        let (test, negated) = match &*statement.test {
            PyExpr::UnaryOp(ast::ExprUnaryOp { op: ast::UnaryOp::Not, operand, .. }) => (&**operand, true),
            test => (test, false),
        };
        let condition = if test.is_bool_op_expr() { self.look_at(test) } else { self.lower(test) };
        if matches!(self.out.ir.expr(condition), Expr::Scoped(_) | Expr::Member(..)) && !self.is_local(test) {
            let clauses = &statement.elif_else_clauses;
            let taken = Some(
                statement.start().into()..statement.body.last().map_or(statement.end(), Ranged::end).into(),
            );
            let other: Option<Range<u32>> =
                clauses.first().map(|first| first.start().into()..statement.end().into());
            if negated {
                self.out.branch(condition, other, taken)
            } else {
                self.out.branch(condition, taken, other)
            }
        }
        if is_guard {
            self.out.ir.entry = Some(SelfEntry::Program);
        }
        let outer = self.in_main_guard;
        self.in_main_guard |= is_guard;
        let first = self.out.ir.imports.len();
        self.visit_body(&statement.body);
        self.out.ir.imports[first..]
            .iter_mut()
            .for_each(|it| it.type_only |= super::syntax::is_for_type_checkers(statement));
        self.in_main_guard = outer;
        statement.elif_else_clauses.iter().for_each(|clause| self.visit_elif_else_clause(clause));
    }

    fn import_module(&mut self, alias: &ast::Alias) {
        let top = alias.name.split('.').next().unwrap_or_default();
        let (name, module) = match &alias.asname {
            Some(name) => (name.as_str(), alias.name.as_str()),
            None => (top, top),
        };
        if module != alias.name.as_str() {
            self.import(&alias.name, Takes::Nothing, alias);
        }
        let expr = self.import(module, Takes::Module, alias);
        self.bind_import(name, expr, Exposure::Hidden);
    }

    fn import_names(&mut self, import: &ast::StmtImportFrom) {
        let module = import.module.as_ref().map_or("", ast::Identifier::as_str);
        let specifier = format!("{}{module}", ".".repeat(import.level as usize));
        for alias in import.names.iter().filter(|_| specifier != "__future__") {
            if alias.name.as_str() == "*" {
                self.import(&specifier, Takes::Everything, alias);
                self.out.ir.traits |= FileTraits::REEXPORTS;
                continue;
            }
            let name = alias.asname.as_ref().unwrap_or(&alias.name);
            // A linter is told to leave it alone, so it is there for what loading does.
            let lines = self.out.text[usize::from(import.range.start())..].lines();
            let count = self.out.line(import.range.end().into()) - self.out.line(import.range.start().into());
            if lines.take(count as usize + 1).any(|it| it.contains("noqa") || it.contains("pylint")) {
                self.out.clue(arrears_ir::Sign::ImportsForEffect, self.at(alias));
            }
            let expr = self.import(&specifier, Takes::Name(alias.name.as_str().into()), alias);
            let passes_on = self.is_package || alias.asname.as_ref().is_some_and(|to| to.id == alias.name.id);
            let exposure = match () {
                _ if name.starts_with('_') || self.place != Position::Module => Exposure::Hidden,
                _ if passes_on => Exposure::Declared,
                _ => Exposure::Open,
            };
            self.bind_import(name, expr, exposure);
        }
    }

    fn import(&mut self, specifier: &str, takes: Takes, alias: &ast::Alias) -> ExprId {
        let offset = self.at(alias);
        if self.in_try {
            self.out.import_optional(specifier, takes, offset)
        } else {
            self.out.import(specifier, takes, offset)
        }
    }

    /// An import inside a function joins the module's names, which can only keep more alive.
    fn bind_import(&mut self, name: &str, expr: ExprId, exposure: Exposure) {
        if matches!(self.place, Position::Class(_) | Position::LocalClass(_)) {
            // It becomes an attribute, which we do not follow.
            self.out.refer(expr, Usage::Read, 0);
            self.out.refer(expr, Usage::Escapes, 0);
        }
        self.out.export(name, expr, exposure);
    }

    pub(super) fn mention_parameters(&mut self, parameters: &ast::Parameters) {
        for parameter in parameters.iter() {
            self.out.mention(parameter.name(), Form::Parameter, self.at(&parameter));
        }
    }
}

fn is_main_guard(test: &PyExpr) -> bool {
    match test {
        PyExpr::Compare(compare) => {
            let mut operands = std::iter::once(&*compare.left).chain(&compare.comparators);
            let is_main =
                |side: &PyExpr| side.as_string_literal_expr().is_some_and(|text| text.value == *"__main__");
            operands.clone().any(is_main) && operands.any(|side| is_name(side, "__name__"))
        }
        PyExpr::BoolOp(joined) => joined.values.iter().any(is_main_guard),
        _ => false,
    }
}
