//! Calls, and the members that they and other expressions name.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Arguments, Expr, ExprId, Sign, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::names::camel_case;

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
                self.lower(value)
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
        let arguments = self.arguments(list, callee);
        self.note_reflection(
            name,
            values.first().and_then(|it| it.operands().last().copied()),
            &arguments,
            node.at(),
        );
        let result = self.out.call_with(callee, arguments, node.at());
        self.outline_call(result, node, list);
        result
    }

    fn note_reflection(&mut self, name: &str, first: Option<Node>, arguments: &Arguments, at: u32) {
        let subject = arguments.values().next().unwrap_or(ExprId::UNKNOWN);
        match (name, first) {
            ("ReflectionClass" | "ReflectionObject" | "get_class_methods", _) => {
                self.out.refer(subject, Usage::Computed(Affixes::default()), at)
            }
            ("get_declared_classes", _) => self.out.clue(Sign::ScansTypes, at),
            ("isSubclassOf" | "implementsInterface" | "is_subclass_of", _) => {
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
        self.note_reflection(self.text(named).trim_start_matches('\\'), None, &arguments, node.at());
        let made = self.out.call_with(class, arguments, node.at());
        self.outline_call(made, node, list);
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
