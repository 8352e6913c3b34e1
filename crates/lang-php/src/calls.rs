//! Calls, and the members that they and other expressions name.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Arguments, Expr, ExprId, Sign, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::names::camel_case;

/// What asks a reflected class for a member.
const LISTERS: &[&str] = &["getConstant", "getMethod", "getReflectionConstant", "hasMethod"];

impl Lowering<'_> {
    /// `$a->b`, `A::$b` or `A::B`, with or without a call after it.
    pub(super) fn member(&mut self, node: Node) -> ExprId {
        let parts = node.operands();
        let (Some(&holder), Some(name)) = (parts.first(), node.field("name").or(parts.get(1).copied()))
        else {
            return self.let_go(node);
        };
        let is_static = node.field("object").is_none();
        let object = if is_static { self.class_or_value(holder) } else { self.lower(holder) };
        let (written, at, is_a_call) = (self.text(name), name.at(), node.field("arguments").is_some());
        let is_fixed = name.kind() == "name" && name.named_child_count() == 0
            || is_static && name.kind() == "variable_name" && !is_a_call;
        if !is_fixed {
            let ends = self.affixes(name).unwrap_or_default();
            self.lower(if name.kind() == "name" { name.named_child(0).unwrap_or(name) } else { name });
            // Only a call can reach a method.
            if is_a_call || is_static {
                self.out.refer(object, Usage::Computed(ends), at);
                return ExprId::UNKNOWN;
            }
            return self.out.item(object);
        }
        match written.trim_start_matches('$') {
            "class" if is_static && !is_a_call => {
                self.out.refer(object, Usage::Reified, at);
                object
            }
            _ if written.eq_ignore_ascii_case("__construct") && is_static => object,
            name => {
                // Eloquent reads `nightly_rate` through `nightlyRate`.
                if !is_a_call && !is_static && name.contains('_') {
                    self.out.member(ExprId::UNKNOWN, &camel_case(name.trim_end_matches("_count")), at);
                }
                self.out.member(object, name, at)
            }
        }
    }

    pub(super) fn call(&mut self, node: Node) -> ExprId {
        let (list, function) = (node.field("arguments"), node.field("function"));
        let name = function.or(node.field("name")).map_or("", |it| self.text(it).trim_start_matches('\\'));
        let callee = match function {
            Some(named) if named.kind().ends_with("name") && !named.kind().contains("variable") => {
                self.global_named(self.text(named), named.at())
            }
            Some(value) => {
                self.affixes(value)
                    .filter(|it| !it.is_open())
                    .into_iter()
                    .for_each(|it| self.out.refer(ExprId::UNKNOWN, Usage::Pasted(it), value.at()));
                let callable = self.lower(value);
                if !self.is_used_as_an_object(value) {
                    self.note_callable(callable, value);
                }
                callable
            }
            None => self.member(node),
        };
        let values = list.map(|it| it.operands()).unwrap_or_default();
        if values.first().is_some_and(|it| it.kind() == "variadic_placeholder") {
            return callee;
        } else if name == "compact" {
            let names = values.iter().map(|&it| format!("${}", self.text(it).trim_matches(['"', '\''])));
            let held = Vec::from_iter(names.filter_map(|it| self.scope.locals.get(&it)));
            return self.out.collection(held);
        }
        if let Some(service) = self.service(node, name, &values) {
            return service;
        }
        let arguments = self.arguments(list, callee);
        self.note_reflection(name, list, &arguments, node.at());
        let result = self.out.call_with(callee, arguments, node.at());
        self.outline_call(result, node, list);
        result
    }

    fn is_used_as_an_object(&self, variable: Node) -> bool {
        let mut around = std::iter::successors(variable.parent(), Node::parent);
        let scope = around.find(|it| matches!(it.kind(), "compound_statement" | "program"));
        scope.is_some_and(|it| self.text(it).contains(&format!("{}->", self.text(variable))))
    }

    /// What is called may be an object with the name of a method, unless that name is written out beside it.
    fn note_callable(&mut self, callable: ExprId, node: Node) {
        let method = node
            .operands()
            .get(1)
            .and_then(|it| it.named_child(0))
            .filter(|_| node.kind() == "array_creation_expression");
        if self.literal(node).is_none()
            && method.is_none_or(|it| self.literal(it).is_none() && self.affixes(it).is_none())
        {
            let holder = self.out.item(callable);
            self.out.refer(holder, Usage::Indexed, node.at());
            let method = self.out.item(holder);
            self.out.call_with(method, Arguments::default(), node.at());
        }
    }

    /// A container that is asked for a class gives an object of it.
    fn service(&mut self, call: Node, name: &str, arguments: &[Node]) -> Option<ExprId> {
        let holder = call.field("object").or(call.field("scope")).map(|it| self.text(it).to_lowercase());
        let is_a_container = match holder {
            Some(it) => {
                matches!(name, "get" | "make")
                    && ["app", "app()", "container", "container()"].iter().any(|end| it.ends_with(end))
            }
            None => matches!(name, "app" | "resolve"),
        };
        let &[only] = arguments else { return None };
        let named = only.named_child(0).filter(|it| {
            is_a_container
                && it.kind() == "class_constant_access_expression"
                && self.text(*it).ends_with("::class")
        })?;
        let class = self.lower(named);
        let declared = self.out.expr(Expr::Instance(class));
        let made = self.out.call_with(class, Arguments::default(), call.at());
        Some(if matches!(self.out.ir.expr(class), Expr::This(_)) {
            class
        } else {
            self.out.typed(declared, made)
        })
    }

    fn note_reflection(&mut self, name: &str, list: Option<Node>, arguments: &Arguments, at: u32) {
        let given = list.map(|it| it.operands()).unwrap_or_default();
        let [first, second] = [0, 1].map(|it| given.get(it).and_then(|it| it.operands().last().copied()));
        let subject = arguments.values().next().unwrap_or(ExprId::UNKNOWN);
        match (name, first) {
            ("ReflectionClass" | "ReflectionObject", _)
                if !LISTERS.iter().any(|it| self.out.text.contains(it)) => {}
            ("ReflectionClass" | "ReflectionObject" | "get_class_methods", _) => {
                self.out.refer(subject, Usage::Computed(Affixes::default()), at)
            }
            (
                "call_user_func" | "call_user_func_array" | "forward_static_call" | "is_callable",
                Some(callable),
            ) => self.note_callable(subject, callable),
            ("ReflectionMethod" | "method_exists", _)
                if let Some(name) = second.filter(|&it| self.literal(it).is_none()) =>
            {
                self.out.refer(subject, Usage::Computed(self.affixes(name).unwrap_or_default()), at)
            }
            ("function_exists", Some(name)) if self.literal(name).is_none() => {
                self.out.clue(Sign::NamesFunction(self.affixes(name).unwrap_or_default().pattern()), at)
            }
            // These make a namespace out of words or out of a path.
            ("implode", Some(glue)) if self.literal(glue).is_some_and(|it| it == "\\") => {
                self.out.clue(Sign::NamesType("*".into()), at)
            }
            ("str_replace", _)
                if second.is_some_and(|it| self.text(it).contains("\\\\")) && !self.is_test =>
            {
                self.out.clue(Sign::NamesType("*".into()), at)
            }
            ("get_declared_classes", _) => self.out.clue(Sign::ScansTypes, at),
            ("is_subclass_of", _) => {
                arguments.values().skip(1).for_each(|it| self.out.refer(it, Usage::Subclasses, at))
            }
            ("isSubclassOf" | "implementsInterface", _) => {
                arguments.values().for_each(|it| self.out.refer(it, Usage::Subclasses, at))
            }
            ("app" | "class_exists" | "make" | "resolve", Some(class)) if self.affixes(class).is_some() => {
                self.note_computed_class(class)
            }
            ("constant", Some(constant)) => {
                let ends = self.affixes(constant).unwrap_or_default();
                let prefix = ends.prefix.rsplit(':').next().unwrap_or_default();
                let starts = ('A'..='Z')
                    .map(String::from)
                    .filter(|_| prefix.is_empty())
                    .chain((!prefix.is_empty()).then(|| prefix.to_owned()));
                starts.for_each(|it| {
                    self.out.refer(ExprId::UNKNOWN, Usage::Pasted(Affixes::new(&it, &ends.suffix)), at)
                });
            }
            ("glob", Some(pattern)) if self.text(pattern).contains(".php") => self.include_matching(pattern),
            _ => {}
        }
    }

    pub(super) fn creation(&mut self, node: Node) -> ExprId {
        let Some(&named) = node.operands().first() else { return ExprId::UNKNOWN };
        let is_anonymous = named.kind() == "anonymous_class";
        let class = if is_anonymous { self.anonymous_class(named) } else { self.class_or_value(named) };
        let list = if is_anonymous { named } else { node }
            .operands()
            .into_iter()
            .find(|it| it.kind() == "arguments");
        let arguments = self.arguments(list, class);
        self.note_reflection(self.text(named).trim_start_matches('\\'), list, &arguments, node.at());
        let given = Vec::from_iter(arguments.values());
        let made = self.out.call_with(class, arguments, node.at());
        self.outline_call(made, node, list);
        // A new exception holds only what it was given, though a library's other results may hold anything.
        if node.parent().is_some_and(|it| it.kind() == "throw_expression") {
            given.into_iter().for_each(|it| self.out.refer(it, Usage::Escapes, node.at()));
            return self.out.expr(Expr::Instance(class));
        }
        if matches!(self.out.ir.expr(class), Expr::This(_)) { class } else { made }
    }

    pub(super) fn arguments(&mut self, list: Option<Node>, callee: ExprId) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in list.iter().flat_map(Syntax::operands) {
            let Some(&given) = argument.operands().last() else { continue };
            let value = self.lower(given);
            self.out.refer(value, Usage::Argument(callee), given.at());
            match argument.field("name") {
                Some(name) => arguments.name(self.text(name), value),
                None if given.kind() == "variadic_unpacking" => arguments.spread(value),
                None => arguments.push(value),
            }
        }
        arguments
    }
}
