//! Calls, and the built-ins that reach code by a computed name.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr as PyExpr};

use super::syntax::{affixes, is_name, is_own_module, last_name};
use super::{Lowering, Position};
use arrears_ir::{Affixes, Computed, Expr, ExprId, Form, Takes, Usage};

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ast::ExprCall) -> ExprId {
        let offset = self.at(call);
        let callee = self.lower(&call.func);
        let result = self.out.call(callee, offset);
        let is_builtin = call.func.is_name_expr();
        let name = if call.func.is_call_expr() { None } else { last_name(&call.func) };

        let object = call.func.as_attribute_expr().map(|method| &*method.value);

        // Some calls take their first arguments in a way that we follow exactly.
        let mut receiver = callee;
        let (followed, result) = match (name.unwrap_or_default(), &*call.arguments.args) {
            ("super", arguments) if is_builtin => {
                arguments.iter().for_each(|it| _ = self.lower(it));
                (arguments.len(), self.parent_of_this())
            }
            ("type", [object]) if is_builtin => (1, self.lower(object)),
            ("type", [_, _, _]) if is_builtin => {
                receiver = self.class_builder();
                (0, result)
            }
            ("get", [key]) if object.is_some_and(|it| is_own_module(it, key)) => {
                (1, self.out.expr(Expr::Module))
            }
            ("get" | "pop" | "popleft", _) if let Some(whole) = self.collection_of(callee) => {
                let item = self.out.expr(Expr::Item(whole));
                (0, self.out.either(result, item))
            }
            ("items" | "values", []) if let Some(whole) = self.collection_of(callee) => {
                (0, self.out.either(result, whole))
            }
            ("add" | "append" | "extend", [added])
                if let (Some(object), Expr::Member(whole, _)) = (object, self.out.ir.expr(callee)) =>
            {
                let added = self.consume(added, Usage::Argument(callee));
                self.fill(object, whole, added);
                (1, result)
            }
            ("cast", [declared, value]) => {
                self.annotation(declared, Usage::Signature);
                (2, self.lower(value))
            }
            ("getattr" | "hasattr", [object, member, ..]) if is_builtin => {
                (2, self.reflect(object, member, Usage::Read))
            }
            // These also cover `patch.object`, `monkeypatch.setattr` and `mocker.spy`.
            ("setattr" | "delattr" | "object" | "spy", [object, member, ..])
                if !object.is_string_literal_expr() =>
            {
                (2, self.reflect(object, member, Usage::Write))
            }
            ("dir" | "vars" | "getmembers", [object, ..])
                if name != Some("vars") || !is_name(object, "self") =>
            {
                let object = self.lower(object);
                self.out.refer(object, Usage::Computed(Affixes::default()), offset);
                (1, result)
            }
            ("globals" | "eval" | "exec", _) if is_builtin => (0, self.reflect_on_module(offset)),
            ("locals" | "vars" | "dir", []) if is_builtin && self.place == Position::Module => {
                (0, self.reflect_on_module(offset))
            }
            ("import_module" | "__import__" | "run_module", [module, ..]) => {
                let package = call
                    .arguments
                    .find_argument_value("package", 1)
                    .filter(|_| name == Some("import_module"));
                (0, self.import_by_name(module, package))
            }
            ("iter_modules" | "walk_packages" | "spec_from_file_location", arguments) => {
                if !arguments.iter().any(|it| last_name(it) == Some("__path__")) {
                    self.out.import_computed(Computed::Between(Affixes::default()), offset);
                }
                (0, result)
            }
            ("join" | "joinpath" | "listdir" | "Path", parts) => {
                parts.iter().for_each(|part| self.path_part(part));
                (0, result)
            }
            // The other arguments are for the function that comes first.
            ("partial" | "submit" | "to_thread", [function, ..]) => {
                receiver = self.consume(function, Usage::Escapes);
                (1, if name == Some("partial") { self.out.either(result, receiver) } else { result })
            }
            _ => (0, result),
        };
        for argument in call.arguments.args.iter().skip(followed) {
            self.consume(argument, Usage::Argument(receiver));
        }
        for keyword in &call.arguments.keywords {
            self.consume(&keyword.value, Usage::Argument(receiver));
        }
        result
    }

    /// Whatever joins bases into a class that we do not follow. One of them may call the others' members.
    pub(super) fn class_builder(&mut self) -> ExprId {
        self.out.expr(Expr::Global("type(…)".into()))
    }

    fn parent_of_this(&mut self) -> ExprId {
        let class = self.out.owner.and_then(|method| self.out.declaration(method).container);
        // In a local class, the owner's container is some other class.
        class
            .filter(|_| self.scopes.len() == 1)
            .map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::Super(class)))
    }

    fn reflect(&mut self, object: &PyExpr, member: &PyExpr, usage: Usage) -> ExprId {
        let object = self.lower(object);
        // Setting an attribute of an instance under a computed name reads no member.
        if usage == Usage::Write
            && !member.is_string_literal_expr()
            && matches!(self.out.ir.expr(object), Expr::This(_) | Expr::Parameter)
        {
            self.visit_expr(member);
            return ExprId::UNKNOWN;
        }
        // The object may be a module that something loaded by its path.
        if let PyExpr::StringLiteral(name) = member
            && usage == Usage::Read
            && !matches!(self.out.ir.expr(object), Expr::This(_))
        {
            self.out.mention(name.value.to_str(), Form::String, self.at(member));
        }
        let selected = self.select(object, member);
        self.out.refer(selected, usage, self.at(member));
        selected
    }

    fn reflect_on_module(&mut self, offset: u32) -> ExprId {
        let module = self.out.expr(Expr::Module);
        self.out.refer(module, Usage::Computed(Affixes::default()), offset);
        ExprId::UNKNOWN
    }

    /// The member of `object` whose name is the value of `name`.
    pub(super) fn select(&mut self, object: ExprId, name: &PyExpr) -> ExprId {
        if let PyExpr::StringLiteral(literal) = name {
            return self.out.member(object, literal.value.to_str(), self.at(name));
        }
        let ends = self.shape_of(name);
        self.out.refer(object, Usage::Computed(ends), self.at(name));
        self.visit_expr(name);
        ExprId::UNKNOWN
    }

    fn shape_of(&mut self, string: &PyExpr) -> Affixes {
        affixes(string).or_else(|| self.local(string).map(|local| local.affixes)).unwrap_or_default()
    }

    fn import_by_name(&mut self, module: &PyExpr, package: Option<&PyExpr>) -> ExprId {
        let offset = self.at(module);
        let package = package.and_then(PyExpr::as_string_literal_expr).map_or("", |it| it.value.to_str());
        let within = |name: &str| format!("{}{name}", if name.starts_with('.') { package } else { "" });
        if let PyExpr::StringLiteral(literal) = module {
            let expr = self.out.import_optional(&within(literal.value.to_str()), Takes::Module, offset);
            self.out.refer(expr, Usage::Escapes, offset);
            return expr;
        }
        let ends = self.shape_of(module);
        self.out
            .import_computed(Computed::Between(Affixes::new(&within(&ends.prefix), &ends.suffix)), offset);
        ExprId::UNKNOWN
    }
}
