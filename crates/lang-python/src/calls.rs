//! Calls, and the built-ins that reach code by a computed name.

use arrears_model::Visibility;
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr as PyExpr};

use super::syntax::{affixes, is_name, is_own_module, last_name};
use super::{Lowering, Position};
use arrears_ir::{Affixes, Arguments, Computed, Expr, ExprId, Form, Reached, Sign, Takes, Usage};

/// Built-ins that neither call an argument nor give it back.
const INSPECTORS: &[&str] = &["bool", "float", "int", "isinstance", "len", "print", "repr", "str"];

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ast::ExprCall) -> ExprId {
        let offset = self.at(call);
        let callee = self.lower(&call.func);
        if self.pass_on_lookup(callee, offset) && !self.is_named_by_own_callers(&call.func) {
            self.out.clue(Sign::Pries, offset);
        }
        let is_builtin = call.func.is_name_expr();
        let name = if call.func.is_call_expr() { None } else { last_name(&call.func) };
        self.note_loader(name.unwrap_or_default(), call);

        let object = call.func.as_attribute_expr().map(|method| &*method.value);

        // Some calls take their first arguments in a way that we follow exactly.
        let mut receiver = callee;
        let (followed, known) = match (name.unwrap_or_default(), &*call.arguments.args) {
            ("super", arguments) if is_builtin => {
                arguments.iter().for_each(|it| _ = self.lower(it));
                (arguments.len(), Some(self.parent_of_this()))
            }
            ("type", [object]) if is_builtin => (1, Some(self.lower(object))),
            ("type", [_, _, _]) if is_builtin => {
                receiver = self.class_builder();
                (0, None)
            }
            ("get", [key]) if object.is_some_and(|it| is_own_module(it, key)) => {
                (1, Some(self.out.expr(Expr::Module)))
            }
            ("getfixturevalue", [fixture]) if !fixture.is_string_literal_expr() => {
                // With no fixed part, it is one of the strings that the tests spell.
                let ends = Some(self.shape_of(fixture)).filter(|it| *it != Affixes::default());
                ends.into_iter().for_each(|it| self.out.clue(Sign::NamesFixture(it.pattern()), offset));
                (0, None)
            }
            ("cast", [declared, value]) => {
                self.annotation(declared, Usage::Signature);
                (2, Some(self.lower(value)))
            }
            ("getattr" | "hasattr", [object, member, ..]) if is_builtin => {
                let member = self.reflect(object, member, Usage::Read);
                // Whether it is there at all matters for a method too.
                let asks = name == Some("hasattr") || call.arguments.len() > 2;
                if let Some(&(_, object)) = self.looked_up.last().filter(|it| asks && it.0 == member) {
                    self.out.refer(object, Usage::Indexed, offset);
                }
                (2, Some(member))
            }
            // These also cover `patch.object`, `monkeypatch.setattr` and `mocker.spy`.
            ("setattr" | "__setattr__" | "delattr" | "object" | "spy", [object, member, ..])
                if !object.is_string_literal_expr()
                    && (name != Some("__setattr__") || call.arguments.len() == 3) =>
            {
                (2, Some(self.reflect(object, member, Usage::Write)))
            }
            ("dir" | "vars" | "getmembers", [object, ..])
                if name != Some("vars") || !is_name(object, "self") =>
            {
                let object = self.lower(object);
                self.out.refer(object, Usage::Computed(Affixes::default()), offset);
                (1, None)
            }
            ("globals" | "eval" | "exec", _) if is_builtin => {
                self.scopes.iter_mut().for_each(|scope| scope.is_listed |= name != Some("globals"));
                (0, Some(self.reflect_on_module(offset)))
            }
            ("locals" | "vars" | "dir", []) if is_builtin && self.place == Position::Module => {
                (0, Some(self.reflect_on_module(offset)))
            }
            ("import_module" | "__import__" | "run_module", [module, ..]) => {
                let package = call
                    .arguments
                    .find_argument_value("package", 1)
                    .filter(|_| name == Some("import_module"));
                (0, Some(self.import_by_name(module, package)))
            }
            ("iter_modules" | "walk_packages" | "spec_from_file_location", arguments) => {
                if !arguments.iter().any(|it| last_name(it) == Some("__path__")) {
                    self.out.import_computed(Computed::Between(Affixes::default()), offset);
                }
                (0, None)
            }
            ("split", []) if let Some(PyExpr::StringLiteral(words)) = object => {
                words.value.to_str().split_whitespace().for_each(|it| self.out.string(it, offset));
                (0, None)
            }
            ("join" | "joinpath" | "listdir" | "Path", parts) => {
                parts.iter().for_each(|part| self.path_part(part));
                (0, None)
            }
            ("locals" | "vars", []) if is_builtin => {
                self.scopes.last_mut().into_iter().for_each(|scope| scope.is_listed = true);
                (0, None)
            }
            // The other arguments are for the function that comes first.
            ("partial" | "submit" | "to_thread", [function, ..]) => {
                receiver = self.consume(function, Usage::Escapes);
                (
                    1,
                    Some(self.out.expr(Expr::Perhaps(if name == Some("partial") {
                        receiver
                    } else {
                        ExprId::UNKNOWN
                    }))),
                )
            }
            _ => (0, None),
        };
        // A method of ours may have one of those names, and then the arguments keep their positions.
        let skipped = if receiver == callee { followed } else { 0 };
        let mut arguments = Arguments::from_iter(std::iter::repeat_n(ExprId::PLAIN, skipped));
        for (position, argument) in call.arguments.args.iter().enumerate().skip(followed) {
            let value = match name {
                Some(name) if is_builtin && INSPECTORS.contains(&name) => self.look_at(argument),
                _ => self.argument(name.unwrap_or_default(), position, argument, Usage::Argument(receiver)),
            };
            if argument.is_starred_expr() { arguments.spread(value) } else { arguments.push(value) }
        }
        for keyword in &call.arguments.keywords {
            if self.labels(name.unwrap_or_default(), keyword) {
                continue;
            }
            keyword.arg.iter().for_each(|it| self.words_for_a_loader(it, &keyword.value));
            let value = self.argument(
                name.unwrap_or_default(),
                usize::MAX,
                &keyword.value,
                Usage::Argument(receiver),
            );
            // A logger gives these to every handler.
            if keyword.arg.as_ref().is_some_and(|it| it == "extra") {
                self.out.refer(value, Usage::Escapes, offset);
            }
            match &keyword.arg {
                Some(name) => arguments.name(name, value),
                None => arguments.spread(self.out.item(value)),
            }
        }
        if known.is_none() && receiver == callee {
            let result = self.out.call_with(callee, arguments, offset);
            return self.taken_from_a_collection(callee, result);
        }
        self.out.call(callee, offset);
        let last = arguments.values().last().filter(|_| call.arguments.len() == 3);
        match (name, known, last) {
            (Some("getattr"), Some(member), Some(default)) if is_builtin => {
                let either = self.out.either(member, default);
                let object = self.looked_up.iter().rfind(|it| it.0 == member).map(|it| it.1);
                self.looked_up.extend(object.map(|it| (either, it)));
                either
            }
            (Some("getattr"), Some(member), _) if is_builtin && call.arguments.len() == 2 => member,
            (Some("hasattr"), Some(_), _) if is_builtin => ExprId::PLAIN,
            (Some("setattr" | "__setattr__"), Some(member), Some(value))
                if is_builtin || name != Some("setattr") =>
            {
                self.out.assign(member, value, offset);
                ExprId::PLAIN
            }
            _ => {
                let result = self.out.apply(receiver, arguments, offset);
                known.unwrap_or(result)
            }
        }
    }

    /// The result of a method, under the type that is declared for the items of its receiver.
    fn taken_from_a_collection(&mut self, callee: ExprId, result: ExprId) -> ExprId {
        let Expr::Member(receiver, name) = self.out.ir.expr(callee) else { return result };
        let item = self.out.item_type(receiver, Reached::ByKey);
        let declared = match name.as_str() {
            "get" | "pop" | "popleft" => item,
            "values" => self.out.with_items(ExprId::UNKNOWN, item, Reached::InTurn),
            _ => ExprId::UNKNOWN,
        };
        self.out.annotated(declared, result)
    }

    /// Whether it is a `getattr` whose name is a parameter of a private function. A private name would be spelled.
    fn is_named_by_own_callers(&mut self, lookup: &PyExpr) -> bool {
        let name = lookup.as_call_expr().and_then(|it| it.arguments.args.get(1));
        let value = name.and_then(|it| self.local(it)).filter(|it| it.bindings == 1).map(|it| it.value);
        let place = value.map(|it| if let Expr::Typed(_, place) = self.out.ir.expr(it) { place } else { it });
        self.out.owner.is_some_and(|it| self.out.ir.declaration(it).visibility != Visibility::Public)
            && place.is_some_and(|it| self.out.params().contains(&it))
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
            && self.choices_of(member).is_none()
            && matches!(self.out.ir.expr(object), Expr::This(_) | Expr::Place)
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
        if let Some(names) = self.choices_of(name) {
            self.look_at(name);
            let members = Vec::from_iter(names.iter().map(|it| self.out.member(object, it, self.at(name))));
            return members.into_iter().reduce(|all, it| self.out.either(all, it)).unwrap_or(ExprId::UNKNOWN);
        }
        let ends = self.shape_of(name);
        self.visit_expr(name);
        if !ends.is_telling() {
            let is_open = ends.is_open() && self.out.ir.expr(object) != Expr::Module;
            self.out.refer(
                object,
                if is_open { Usage::Inspected } else { Usage::Computed(ends) },
                self.at(name),
            );
            let member = self.out.place_with(ExprId::UNKNOWN);
            let field = self.out.item(object);
            self.out.assign(member, field, 0);
            self.looked_up.push((member, object));
            return member;
        }
        self.out.refer(object, Usage::Chosen(ends), self.at(name));
        self.out.expr(Expr::Chosen(object, ends.pattern()))
    }

    /// A member that is only looked into is data. One that is called or handed on may be a method.
    /// Says whether the value is such a member.
    pub(super) fn pass_on_lookup(&mut self, value: ExprId, offset: u32) -> bool {
        let object = self.looked_up.iter().rfind(|it| it.0 == value).map(|it| it.1);
        object.inspect(|&it| self.out.refer(it, Usage::Computed(Affixes::default()), offset)).is_some()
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
        if ends.is_open() {
            self.out.clue(Sign::LoadsByName, offset);
        }
        self.out
            .import_computed(Computed::Between(Affixes::new(&within(&ends.prefix), &ends.suffix)), offset);
        ExprId::UNKNOWN
    }
}
