//! Calls, and the ones that load modules.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;
use smallvec::SmallVec;

use super::Lowering;
use super::outline::span;
use arrears_ir::knowledge::without_groups;
use arrears_ir::{Affixes, Arguments, Computed, Expr, ExprId, Form, Reached, Sign, Takes, Usage};

/// The methods of collections that give each item to a function, and those that return one.
const VISITORS: &[&str] = &["every", "filter", "find", "findIndex", "flatMap", "forEach", "map", "some"];
const PICKERS: &[&str] = &["at", "find", "get", "pop", "shift"];

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &CallExpression) -> ExprId {
        let offset = call.span.start;
        let arguments: SmallVec<[_; 4]> = call.arguments.iter().map_while(Argument::as_expression).collect();
        let (object, method) = match &call.callee {
            Expression::StaticMemberExpression(member) => {
                (Some(&member.object), member.property.name.as_str())
            }
            Expression::Identifier(name) => (None, name.name.as_str()),
            _ => (None, ""),
        };
        let on = |name| object.is_some_and(|object| object.is_specific_id(name));
        let on_test_runner = on("vi") || on("jest");
        // `importActual<typeof import("./cart")>` uses none of the module's names.
        let outer = self.in_mock;
        self.in_mock |= on_test_runner;
        call.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        self.in_mock = outer;
        // A file may declare these globals for the type checker, and the calls below do not look at them.
        if on("require") && method == "context" || on("jest") {
            object.into_iter().for_each(|it| _ = self.lower(it));
        }
        match (object, method, &arguments[..]) {
            (None, _, [source]) if is_require(method) => {
                self.lower(&call.callee);
                self.load(source)
            }
            (
                Some(Expression::ImportExpression(import)),
                "then",
                [Expression::ArrowFunctionExpression(then), ..],
            ) => {
                let module = self.load_import(import);
                self.bind_first_parameter(&then.params, module);
                self.invoke(arguments[0], &call.arguments[1..])
            }
            (Some(Expression::ImportMeta(_)), "glob" | "globEager", [patterns, options @ ..]) => {
                options.iter().for_each(|it| self.visit_expression(it));
                self.load_globs(patterns, options.first().and_then(|it| glob_base(it)))
            }
            (_, "context", [folder, rest @ ..]) if on("require") => {
                let folder = literal(folder).unwrap_or(".").trim_end_matches('/');
                let pattern = match rest.get(1).and_then(|it| required_infix(it)) {
                    Some(infix) => format!("{folder}/**/*.{infix}.*"),
                    None => format!("{folder}/**"),
                };
                self.out.import_computed(Computed::Glob(pattern.into()), offset);
                ExprId::UNKNOWN
            }
            (_, "mock" | "doMock" | "unmock" | "doUnmock", [source, ..]) if on_test_runner => {
                self.mock(source, &arguments[1..])
            }
            (_, "importActual" | "requireActual" | "importMock" | "requireMock", [source])
                if on_test_runner =>
            {
                self.load(source)
            }
            (_, "mocked", [value, options @ ..]) if on_test_runner => {
                options.iter().for_each(|it| self.visit_expression(it));
                self.lower(value)
            }
            (_, "spyOn", [target, key, options @ ..]) => {
                options.iter().for_each(|it| self.visit_expression(it));
                object.into_iter().for_each(|object| _ = self.lower(object));
                let target = self.lower(target);
                self.select(target, key, true);
                ExprId::UNKNOWN
            }
            (_, "get" | "has", [target, key]) if on("Reflect") => {
                let target = self.lower(target);
                self.select(target, key, true)
            }
            (_, "join" | "resolve", [.., _, last])
                if literal(last).is_some() && arguments.len() == call.arguments.len() =>
            {
                let mut parts: Vec<_> = arguments.iter().rev().map_while(|part| literal(part)).collect();
                parts.reverse();
                self.out.mention(&format!("./{}", parts.join("/")), Form::String, offset);
                self.invoke(&call.callee, &call.arguments[..arguments.len() - parts.len()])
            }
            // A loader that is given its caller's folder takes the modules there.
            (None, _, [folder, ..]) if folder.is_specific_id("__dirname") && is_a_loader(method) => {
                self.out.import_computed(Computed::Glob("./*".into()), offset);
                self.invoke(&call.callee, &call.arguments)
            }
            // A title is prose, even when it is one word.
            (None, "describe" | "it" | "suite" | "test", [title, _, ..])
                if self.is_test && literal(title).is_some() =>
            {
                self.invoke(&call.callee, &call.arguments[1..])
            }
            (None, "eval", _) => {
                let module = self.out.expr(Expr::Module);
                self.out.refer(module, Usage::Computed(Affixes::default()), offset);
                self.invoke(&call.callee, &call.arguments)
            }
            _ => {
                let result = self.invoke(&call.callee, &call.arguments);
                self.outline_call(
                    result,
                    (&call.callee, span(call)),
                    call.type_arguments.as_deref(),
                    &call.arguments,
                )
            }
        }
    }

    pub(super) fn invoke(&mut self, function: &Expression, arguments: &[Argument]) -> ExprId {
        let offset = function.span().end - 1;
        let callee = match function.get_inner_expression() {
            Expression::ComputedMemberExpression(member) => {
                self.visit_casts(function);
                if self.pries(member) {
                    self.out.clue(Sign::Pries, offset);
                }
                let object = self.lower(&member.object);
                self.select(object, &member.expression, true)
            }
            inner if inner.is_function() => self.running_closures(true, |this| this.lower(function)),
            _ => self.lower(function),
        };
        // A method of some value, such as `forEach`, is likely to run its callback at once.
        let runs_callbacks = match self.out.ir.expr(callee) {
            Expr::Member(object, _) => !matches!(self.out.ir.expr(object), Expr::Import(_)),
            _ => false,
        };
        let (receiver, method) = match self.out.ir.expr(callee) {
            Expr::Member(object, name) => (object, name.as_str()),
            _ => (ExprId::UNKNOWN, ""),
        };
        if let Some(Argument::ArrowFunctionExpression(visit)) = arguments.first()
            && let Some(first) = visit.params.items.first().filter(|_| VISITORS.contains(&method))
        {
            self.visited = Some((first.span.start, self.out.item_type(receiver, Reached::ByKey)));
        }
        let mut passed = Arguments::default();
        self.running_closures(runs_callbacks, |this| {
            for argument in arguments {
                match argument {
                    Argument::SpreadElement(spread) => {
                        let whole = this.consume(&spread.argument, Usage::Argument(callee));
                        passed.spread(this.out.item(whole));
                    }
                    _ => passed.push(this.consume(argument.to_expression(), Usage::Argument(callee))),
                }
            }
        });
        if function.is_function() {
            let result = self.out.apply(callee, passed, offset);
            return self.out.typed(ExprId::UNKNOWN, result);
        }
        match self.built_in_method(callee, &passed, offset) {
            Some(value) => {
                let known = self.out.call(callee, offset);
                self.out.typed(known, value)
            }
            None => {
                let result = self.out.call_with(callee, passed, offset);
                let picked = if PICKERS.contains(&method) { receiver } else { ExprId::UNKNOWN };
                self.out.annotated(self.out.item_type(picked, Reached::ByKey), result)
            }
        }
    }

    /// The result of a built-in method that the data files cannot describe. A promise is taken for the value that it gives.
    fn built_in_method(&mut self, callee: ExprId, arguments: &Arguments, offset: u32) -> Option<ExprId> {
        let Expr::Member(receiver, name) = self.out.ir.expr(callee) else { return None };
        let arguments = SmallVec::<[_; 2]>::from_iter(arguments.values());
        let (outcome, handlers) = match (name.as_str(), &arguments[..]) {
            ("bind", &[this]) if matches!(self.out.ir.expr(this), Expr::This(_)) => return Some(receiver),
            ("then", [on_value, on_error @ ..]) if on_error.len() < 2 => {
                let value = self.out.expr(Expr::Perhaps(receiver));
                (self.out.apply(*on_value, Arguments::from_iter([value]), offset), on_error)
            }
            ("from", &[items, convert, ..]) if self.out.ir.expr(receiver) == Expr::Global("Array".into()) => {
                let items = self.out.item(items);
                let items = self.out.collection([items]);
                return Some(self.out.apply_method(items, "map", [convert], offset));
            }
            ("stringify", &[value, replacer, ..]) if replacer != ExprId::PLAIN => {
                self.out.refer(value, Usage::Escapes, offset);
                return None;
            }
            ("values" | "entries", &[value]) => {
                self.out.refer(value, Usage::Listed, offset);
                return None;
            }
            ("catch" | "finally", [_]) => (receiver, &arguments[..]),
            _ => return None,
        };
        // It may be a method of ours, which takes something else.
        if arguments.iter().any(|&it| !matches!(self.out.ir.expr(it), Expr::Closure(_) | Expr::Plain)) {
            self.out.apply(callee, arguments.iter().copied().collect(), offset);
        }
        Some(handlers.iter().fold(outcome, |outcome, &handler| {
            let handled = self.out.apply(handler, Arguments::from_iter([ExprId::UNKNOWN]), offset);
            self.out.either(outcome, handled)
        }))
    }

    /// Whether an expression is a call, or makes an object of any but a built-in class.
    pub(super) fn runs_code(&self, expression: &Expression) -> bool {
        match expression.get_inner_expression() {
            Expression::NewExpression(new) => {
                new.callee.get_identifier_reference().is_none_or(|it| self.symbol_of(it).is_some())
            }
            inner => matches!(inner, Expression::CallExpression(_)),
        }
    }

    /// The types around an expression, without the expression.
    fn visit_casts(&mut self, mut outer: &Expression) {
        loop {
            let (inner, cast) = match outer {
                Expression::ParenthesizedExpression(it) => (&it.expression, None),
                Expression::TSNonNullExpression(it) => (&it.expression, None),
                Expression::TSAsExpression(it) => (&it.expression, Some(&it.type_annotation)),
                Expression::TSSatisfiesExpression(it) => (&it.expression, Some(&it.type_annotation)),
                Expression::TSTypeAssertion(it) => (&it.expression, Some(&it.type_annotation)),
                Expression::TSInstantiationExpression(it) => {
                    self.visit_ts_type_parameter_instantiation(&it.type_arguments);
                    (&it.expression, None)
                }
                _ => return,
            };
            cast.into_iter().for_each(|it| self.visit_ts_type(it));
            outer = inner;
        }
    }

    fn running_closures<T>(&mut self, at_once: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.runs_closures;
        self.runs_closures |= at_once;
        let result = lower(self);
        self.runs_closures = outer;
        result
    }

    fn bind_first_parameter(&mut self, parameters: &FormalParameters, value: ExprId) {
        match parameters.items.first() {
            Some(first) => self.destructure(&first.pattern, value),
            None if parameters.rest.is_some() => self.out.refer(value, Usage::Escapes, parameters.span.start),
            None => {}
        }
    }

    pub(super) fn load_import(&mut self, import: &ImportExpression) -> ExprId {
        import.options.iter().for_each(|it| self.visit_expression(it));
        self.load(&import.source)
    }

    /// The module that `require(source)` or `import(source)` gives.
    pub(super) fn load(&mut self, source: &Expression) -> ExprId {
        self.is_module = true;
        if self.out.owner.is_some() {
            self.out.effect();
        }
        if let Some(specifier) = literal(source) {
            return self.out.import_optional(specifier, Takes::Module, source.span().start);
        }
        self.visit_expression(source);
        self.out.import_computed(Computed::Between(self.shape_of(source)), source.span().start);
        ExprId::UNKNOWN
    }

    fn load_globs(&mut self, patterns: &Expression, base: Option<&str>) -> ExprId {
        match patterns {
            Expression::ArrayExpression(array) => {
                array
                    .elements
                    .iter()
                    .filter_map(|it| it.as_expression())
                    .for_each(|it| _ = self.load_globs(it, base));
            }
            _ => {
                let pattern = literal(patterns).filter(|pattern| !pattern.starts_with('!'));
                if let Some(pattern) = pattern {
                    let based = base
                        .zip(pattern.strip_prefix("./"))
                        .map(|(base, rest)| format!("{}/{rest}", base.trim_end_matches('/')));
                    self.out.import_computed(
                        Computed::Glob(without_groups(based.as_deref().unwrap_or(pattern)).as_str().into()),
                        patterns.span().start,
                    );
                }
            }
        }
        ExprId::UNKNOWN
    }

    /// `vi.mock(source, factory)` needs the module to exist, and uses only the names that it spells.
    fn mock(&mut self, source: &Expression, rest: &[&Expression]) -> ExprId {
        let module = match source {
            Expression::ImportExpression(import) => self.load(&import.source),
            _ => self.load(source),
        };
        self.out.mark_last_import_idle();
        if let Some(Expression::ArrowFunctionExpression(factory)) = rest.first() {
            // The parameter imports the original, and calling a module gives the module.
            self.bind_first_parameter(&factory.params, module);
        }
        let outer = std::mem::replace(&mut self.in_mock, true);
        rest.iter().for_each(|argument| self.visit_expression(argument));
        self.in_mock = outer;
        ExprId::UNKNOWN
    }

    /// `` `./jobs/${name}.js` `` is a module path in the making, wherever it ends up.
    pub(super) fn computed_path(&mut self, ends: Option<Affixes>, offset: u32) {
        let is_relative =
            |prefix: &str| prefix.starts_with('.') && prefix.trim_start_matches(['.', '/']).contains('/');
        if let Some(ends) = ends.filter(|ends| is_relative(&ends.prefix)) {
            self.out.import_computed(Computed::Between(ends), offset);
        }
    }
}

/// The `base` among the options of `import.meta.glob`.
fn glob_base<'a>(options: &'a Expression) -> Option<&'a str> {
    let Expression::ObjectExpression(options) = options else { return None };
    let mut properties = options.properties.iter().filter_map(|it| it.as_property());
    literal(&properties.find(|it| it.key.is_specific_static_name("base"))?.value)
}

/// The `spec` of `/\.spec\.ts$/`: a word that stands between dots in every name that the filter takes.
fn required_infix<'a>(filter: &'a Expression) -> Option<&'a str> {
    let Expression::RegExpLiteral(filter) = filter else { return None };
    let pattern = filter.regex.pattern.text.as_str().trim_start_matches(['.', '*', '+']);
    let (word, rest) = pattern.strip_prefix("\\.")?.split_once("\\.")?;
    let has_other_branch = rest.split(['(', ')']).step_by(2).any(|it| it.contains('|'));
    let is_plain = word.chars().all(char::is_alphanumeric) && !rest.starts_with(['?', '*', '{']);
    (is_plain && !has_other_branch && filter.regex.flags.is_empty()).then_some(word)
}

fn is_a_loader(name: &str) -> bool {
    ["import", "require"].iter().any(|it| name.starts_with(it))
}

fn is_require(name: &str) -> bool {
    name.trim_start_matches('_') == "require"
}

/// The `x` of `require("x")`.
pub fn required_module<'a>(expression: &'a Expression) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression else { return None };
    let [source] = &call.arguments[..] else { return None };
    call.callee.get_identifier_reference().filter(|name| is_require(&name.name))?;
    literal(source.as_expression()?)
}

pub fn literal<'a>(expression: &'a Expression) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(string) => Some(string.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}

/// The fixed ends of a string that is built with a template or with `+`.
pub fn affixes(string: &Expression) -> Option<Affixes> {
    match string {
        Expression::TemplateLiteral(template) => template_affixes(template),
        // `path.join(folder, "package.json")` ends in its last part.
        Expression::CallExpression(call)
            if matches!(call.callee_name(), Some("join" | "resolve")) && call.arguments.len() > 1 =>
        {
            let last = call.arguments.last()?.as_expression()?;
            let suffix = literal(last)
                .map(|name| format!("/{}", name.trim_start_matches(['.', '/'])))
                .or(affixes(last).map(|ends| ends.suffix.to_string()))?;
            Some(Affixes::new("", &suffix))
        }
        Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
            let mut first = &sum.left;
            while let Expression::BinaryExpression(inner) = first {
                first = &inner.left;
            }
            let (prefix, suffix) = (literal(first), literal(&sum.right));
            prefix.or(suffix).map(|_| Affixes::new(prefix.unwrap_or_default(), suffix.unwrap_or_default()))
        }
        _ => None,
    }
}

pub fn template_affixes(template: &TemplateLiteral) -> Option<Affixes> {
    let [first, .., last] = &template.quasis[..] else { return None };
    Some(Affixes::new(&first.value.raw, &last.value.raw))
}
