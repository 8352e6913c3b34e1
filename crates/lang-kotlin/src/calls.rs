//! Calls, written out or implied by an operator, and references to functions.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Arguments, Computed, Expr, ExprId, Receives, Sort, Usage};
use tree_sitter::Node;

use super::functions::TYPES;
use super::syntax::{has_token, part};
use super::{Lowering, is_class_name};

/// Functions of the standard library that no receiver is likely to hide.
pub const STANDARD: &[&str] = &[
    "TODO",
    "arrayOf",
    "check",
    "checkNotNull",
    "emptyList",
    "emptyMap",
    "emptySet",
    "error",
    "lazy",
    "listOf",
    "listOfNotNull",
    "mapOf",
    "mutableListOf",
    "mutableMapOf",
    "mutableSetOf",
    "print",
    "println",
    "repeat",
    "require",
    "requireNotNull",
    "setOf",
];

/// The parts of a call. The grammar may give a trailing lambda a call of its own.
pub struct Call<'t> {
    pub callee: Node<'t>,
    pub types: Option<Node<'t>>,
    pub list: Option<Node<'t>>,
    pub lambda: Option<Node<'t>>,
}

impl<'t> Call<'t> {
    fn of(node: Node<'t>) -> Option<Self> {
        let [callee, suffix] = node.operands()[..] else { return None };
        let [types, list, lambda] =
            ["type_arguments", "value_arguments", "annotated_lambda"].map(|it| part(suffix, it));
        let is_continued = callee.kind() == "call_expression" && list.is_none();
        let inner = is_continued.then(|| Self::of(callee)).flatten().filter(|it| it.lambda.is_none());
        Some(inner.map_or(Self { callee, types, list, lambda }, |it| Self { lambda, ..it }))
    }
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: Node) -> ExprId {
        let Some(call) = Call::of(node) else { return self.let_go(node) };
        let (object, name) = match (call.callee.kind(), &call.callee.operands()[..]) {
            ("simple_identifier", _) => (None, Some(call.callee)),
            ("navigation_expression", &[object, suffix]) if !has_token(suffix, "::") => {
                part(suffix, "simple_identifier").map_or((None, None), |name| (Some(object), Some(name)))
            }
            _ => (None, None),
        };
        self.out.member(ExprId::UNKNOWN, "invoke", node.at());
        let Some((name, at)) = name.map(|it| (self.identifier(it), it.at())) else {
            let callee = self.lower(call.callee);
            let arguments = self.all_arguments(&call, callee, "");
            return self.out.call_with(callee, arguments, node.at());
        };
        let qualified = self.dotted(call.callee).and_then(|it| self.in_package(&it, at));
        let receiver = object.map(|it| self.lower(it));
        let member = receiver.map(|it| self.member(it, name, at));
        let callee = qualified.or(member).unwrap_or_else(|| self.function_named(name, at));
        if let Some(value) = self.scope_function(&call, receiver, name) {
            return value;
        }
        let arguments = self.all_arguments(&call, callee, name);
        self.note_reflection(&call, receiver, name, &arguments);
        let others = match receiver {
            Some(receiver) => self.call_as_extension(receiver, name, &arguments, at),
            None => self.call_otherwise(name, &arguments, at),
        };
        let result = self.out.call_with(callee, arguments, at);
        self.outline_call(result, node, &call);
        self.or_one_of(result, &others)
    }

    pub(super) fn member(&mut self, object: ExprId, name: &str, at: u32) -> ExprId {
        // An extension may be imported under another name.
        if self.imported.contains(name) {
            self.out.read(Expr::Scoped(name.into()), at);
        }
        match name {
            "entries" | "enumConstants" | "valueOf" | "values" | "declaringJavaClass" => {
                self.list_constants(object, at)
            }
            "sealedSubclasses" | "permittedSubclasses" => self.out.refer(object, Usage::Subclasses, at),
            "declaredFields" | "declaredMemberProperties" | "memberProperties" => {
                self.out.refer(object, Usage::Fields, at)
            }
            "declaredFunctions"
            | "declaredMemberFunctions"
            | "declaredMembers"
            | "declaredMethods"
            | "memberFunctions"
            | "nestedClasses"
            | "declaredClasses" => self.out.refer(object, Usage::Computed(Affixes::default()), at),
            _ => {}
        }
        self.out.member(object, name, at)
    }

    /// Reaches every constant of the enum that a value is, or belongs to.
    fn list_constants(&mut self, value: ExprId, at: u32) {
        self.out.refer(value, Usage::Stored, at);
        if let Expr::Member(inner, _) | Expr::Instance(inner) | Expr::Perhaps(inner) | Expr::Typed(inner, _) =
            self.out.ir.expr(value)
        {
            self.list_constants(inner, at);
        }
    }

    fn function_named(&mut self, name: &str, at: u32) -> ExprId {
        if matches!(name, "valueOf" | "values") {
            self.list_own_constants(at);
        }
        let found = self.look_up(name, Sort::Any, at);
        self.type_parameters.get(name).unwrap_or(found)
    }

    /// The results of what else a bare name can call: a local, a function further out, or a method of a receiver.
    fn call_otherwise(&mut self, name: &str, arguments: &Arguments, at: u32) -> Vec<ExprId> {
        let locals =
            [format!("fun {name}"), format!("init {name}"), name.to_owned()].map(|it| self.locals.get(&it));
        let receivers = self.ask_receivers(name, at);
        let mut callees = Vec::from_iter(locals.into_iter().flatten());
        let mut arguments = arguments.clone();
        if !callees.is_empty() {
            // A function in a variable may take the implicit receiver.
            arguments.push(self.this(None));
        } else if !(STANDARD.contains(&name) || self.imported.contains(name) || self.declares(name)) {
            callees.extend(receivers.into_iter().map(|it| self.out.expr(Expr::Member(it, name.into()))));
        }
        if self.class.is_some() && self.imported.contains(name) && self.declares(name) {
            callees.push(self.out.expr(Expr::Scoped(name.into())));
        }
        callees.into_iter().map(|it| self.out.apply(it, arguments.clone(), at)).collect()
    }

    /// A function that is imported or local may take the receiver as its first argument.
    fn call_as_extension(
        &mut self,
        receiver: ExprId,
        name: &str,
        arguments: &Arguments,
        at: u32,
    ) -> Vec<ExprId> {
        let is_imported = self.imported.contains(name) && !is_class_name(name);
        let imported = is_imported.then(|| self.out.expr(Expr::Scoped(name.into())));
        let callees = [imported, self.locals.get(&format!("fun {name}")), self.locals.get(name)];
        let all = Arguments::from_iter(std::iter::once(receiver).chain(arguments.values()));
        callees.into_iter().flatten().map(|it| self.out.apply(it, all.clone(), at)).collect()
    }

    /// A call that an operator or an infix word stands for.
    pub(super) fn operator(&mut self, receiver: ExprId, name: &str, operands: &[ExprId], at: u32) -> ExprId {
        let (method, arguments) =
            (self.member(receiver, name, at), Arguments::from_iter(operands.iter().copied()));
        let others = self.call_as_extension(receiver, name, &arguments, at);
        let result = self.out.apply(method, arguments, at);
        self.or_one_of(result, &others)
    }

    /// `let`, `apply` and their like, which run a lambda on a value and keep neither.
    fn scope_function(&mut self, call: &Call, receiver: Option<ExprId>, name: &str) -> Option<ExprId> {
        let lambda =
            call.lambda.filter(|it| it.operands().len() == 1).and_then(|it| part(it, "lambda_literal"))?;
        let is_free = call.types.is_none() && !self.imported.contains(name) && !self.declares(name);
        let subject = match (name, receiver, &call.list.map(|it| it.operands()).unwrap_or_default()[..]) {
            ("also" | "apply" | "let" | "run" | "takeIf" | "takeUnless" | "use", Some(it), []) if is_free => {
                it
            }
            ("with", None, &[argument]) if is_free => self.last_of(argument),
            _ => return None,
        };
        let value = self.inline_lambda(lambda, subject, matches!(name, "apply" | "run" | "with"));
        Some(if matches!(name, "let" | "run" | "use" | "with") { value } else { subject })
    }

    pub(super) fn arguments(&mut self, list: Option<Node>, callee: ExprId) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in list.iter().flat_map(Syntax::operands) {
            let value = self.last_of(argument);
            self.out.refer(value, Usage::Argument(callee), argument.at());
            match self.label_of(argument) {
                Some(name) => arguments.name(name, value),
                None if part(argument, "spread_expression").is_some() => arguments.spread(value),
                None => arguments.push(value),
            }
        }
        arguments
    }

    fn all_arguments(&mut self, call: &Call, callee: ExprId, name: &str) -> Arguments {
        let mut arguments = self.arguments(call.list, callee);
        // It is for the last parameter, whichever that is.
        call.lambda.into_iter().for_each(|it| arguments.spread(self.last_of(it)));
        // Only a function can have its types at run time, and those that make collections have no use for them.
        let is_reified = !is_class_name(name) && !STANDARD.contains(&name) && !name.ends_with("Of")
            || name == "enumValueOf"
            || name == "typeOf";
        if let Some(types) = call.types {
            self.outline_type_arguments(callee, call.callee.span(), types);
            let classes = self.classes_in(types, if is_reified { Usage::Reified } else { Usage::Read });
            classes.into_iter().filter(|_| is_reified).for_each(|it| arguments.name(TYPES, it));
        }
        arguments
    }

    fn note_reflection(&mut self, call: &Call, receiver: Option<ExprId>, name: &str, arguments: &Arguments) {
        let first = call.list.and_then(|it| it.operands().first()?.operands().last().copied());
        let (receiver, at) = (receiver.unwrap_or(ExprId::UNKNOWN), call.callee.at());
        match (name, first.and_then(|it| self.affixes(it))) {
            ("forName" | "loadClass", Some(ends)) if !self.text(call.callee).contains("Charset") => {
                self.out.import_computed(Computed::Between(ends), at)
            }
            ("getDeclaredField" | "getField", Some(ends)) if ends.is_open() => {
                self.out.refer(receiver, Usage::Fields, at)
            }
            ("getDeclaredFields" | "getFields", _) => self.out.refer(receiver, Usage::Fields, at),
            ("getDeclaredField" | "getDeclaredMethod" | "getField" | "getMethod", Some(ends)) => {
                self.out.refer(receiver, Usage::Computed(ends), at)
            }
            ("getDeclaredMethods" | "getMethods", _) => {
                self.out.refer(receiver, Usage::Computed(Affixes::default()), at)
            }
            ("findSubtypes" | "getClassesImplementing" | "getSubTypesOf" | "getSubclasses", _) => {
                arguments.values().for_each(|it| self.out.refer(it, Usage::Subclasses, at))
            }
            ("isAssignableFrom" | "isSuperclassOf", _) => self.out.refer(receiver, Usage::Subclasses, at),
            ("complementOf" | "range", _) => arguments.values().for_each(|it| self.list_constants(it, at)),
            _ => {}
        }
    }

    /// `::name` or `object::name`, as a function that passes its arguments on.
    pub(super) fn reference(&mut self, object: Option<ExprId>, name: &str, at: u32) -> ExprId {
        self.out.note_lambda(at);
        // The grammar loses a generic type before the colons.
        let member = self.member(object.unwrap_or(ExprId::UNKNOWN), name, at);
        let target = if object.is_some() { member } else { self.function_named(name, at) };
        let target = self.locals.get(&format!("fun {name}")).filter(|_| object.is_none()).unwrap_or(target);
        self.out.enter_function(Receives::Nothing);
        let (given, mut arguments) = (self.out.param("", true), Arguments::default());
        arguments.spread(given);
        // After a class, the first argument is the receiver. A property gives its value.
        let unbound = object.map(|_| self.out.apply_method(given, name, [], at));
        for result in [self.out.apply(target, arguments, at), target].into_iter().chain(unbound) {
            self.out.give_back(result, at);
        }
        self.out.leave_function()
    }
}
