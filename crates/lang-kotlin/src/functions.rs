//! Functions, constructors, accessors and lambdas.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Receives, Sign, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::annotations::annotations;
use super::syntax::{self, Parameter, part, parts};

/// The name of the parameter through which a generic function gets its types.
pub const TYPES: &str = "<>";

/// Where a `return` puts its value.
#[derive(Clone, Copy)]
pub struct Exit {
    place: ExprId,
    /// Only a `return` with a label can stop here.
    is_lambda: bool,
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, node: Node) {
        let Some(name) = self.name_of(node) else { return };
        let list = part(node, "function_value_parameters");
        let parameters = syntax::parameters(list);
        let is_test =
            self.is_test && annotations(node).iter().any(|&it| self.simple_name(it).ends_with("Test"));
        let kind = match self.class {
            _ if is_test => SymbolKind::Test,
            Some(_) => SymbolKind::Method,
            None => SymbolKind::Function,
        };
        let id = self.declare(name, kind, node);
        let is_public = self.out.declaration(id).visibility == Visibility::Public;
        let has_body = part(node, "function_body").is_some();
        let traits = match () {
            _ if is_test => SymbolTraits::TEST,
            _ if matches!(name, "agentmain" | "premain") => SymbolTraits::ENTRY,
            _ if name == "main" && parameters.len() <= 1 && !self.has(node, "private") => SymbolTraits::ENTRY,
            _ if kind == SymbolKind::Function => SymbolTraits::empty(),
            _ if !has_body && !self.has(node, "external") => SymbolTraits::ABSTRACT,
            _ if is_public && !self.is_in_companion && arrears_jvm::is_accessor(name, parameters.len()) => {
                SymbolTraits::ACCESSOR
            }
            _ => SymbolTraits::empty(),
        };
        self.out.mark(id, traits);
        if is_public
            && has_body
            && arrears_jvm::is_handler(name, list.map_or("", |it| self.text(it)), self.out.text)
        {
            self.out.clue(Sign::Hosted, node.at());
        }
        let is_bound = !self.out.declaration(id).decorators.is_empty();
        let (result, code) = self.routine(node, if is_bound { Usage::Reflected } else { Usage::Signature });
        self.out.declaration(id).value = result;
        // With no body it still says what type the code that stands in for it gives.
        if has_body {
            self.out.define(id, code)
        } else {
            self.out.initialise(id, code)
        }
        self.outline_function(id, node, &parameters);
    }

    pub(super) fn secondary_constructor(&mut self, node: Node) {
        let id = self.declare("constructor", SymbolKind::Method, node);
        self.out.mark(id, SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR);
        let (_, code) = self.routine(node, Usage::Reflected);
        self.out.define(id, code);
    }

    /// Lowers a signature and its body in the current scope. Gives a value of the result's type, and the function.
    fn routine(&mut self, node: Node, usage: Usage) -> (ExprId, ExprId) {
        // Calls give the receiver apart or as a first argument, so its place is that of all the arguments.
        let shared = node.field("receiver").map(|_| self.out.place());
        self.out.enter_function(shared.map_or(Receives::Nothing, Receives::In));
        let types = self.out.place();
        self.declare_type_parameters(node, types);
        if let Some(shared) = shared {
            let given = self.out.param("", true);
            self.out.assign(shared, given, 0);
            let value = self.typed(node.field("receiver"), Usage::Signature, shared);
            self.receivers.push(value);
        }
        self.parameters(&syntax::parameters(part(node, "function_value_parameters")), usage, shared);
        if part(node, "type_parameters").is_some() {
            let given = self.out.param(TYPES, false);
            self.out.assign(types, given, 0);
        }
        let declared = syntax::type_of(node).map(|it| self.type_of_holder(self.out.result(), it, usage));
        self.out.declare_result(declared.unwrap_or(ExprId::UNKNOWN));
        part(node, "constructor_delegation_call").into_iter().for_each(|it| self.delegate_to_constructor(it));
        let value = self.body(part(node, "function_body").or(part(node, "statements")), false);
        (declared.unwrap_or(self.out.ir.simplest(value)), self.out.leave_function())
    }

    /// Gives back what a body returns, and says what its last expression is.
    fn body(&mut self, body: Option<Node>, is_lambda: bool) -> ExprId {
        let place = self.out.place();
        self.results.push(Exit { place, is_lambda });
        let last = body.map_or(ExprId::PLAIN, |it| self.lower(it));
        let value = if is_lambda || body.is_some_and(|it| self.text(it).starts_with('=')) {
            last
        } else {
            ExprId::PLAIN
        };
        self.results.pop();
        self.out.assign(place, value, 0);
        self.out.give_back(place, body.map_or(0, |it| it.at()));
        value
    }

    /// A label may name any of the lambdas around, or the function.
    pub(super) fn leave(&mut self, value: ExprId, has_label: bool, at: u32) {
        let function = self.results.iter().rposition(|it| !it.is_lambda).unwrap_or(0);
        for exit in Vec::from_iter(
            self.results.iter().skip(function).take(if has_label { usize::MAX } else { 1 }).copied(),
        ) {
            self.out.assign(exit.place, value, at);
        }
    }

    fn delegate_to_constructor(&mut self, call: Node) {
        let Some(class) = self.class else { return };
        let targets = match self.text(call).starts_with("this") {
            true => vec![self.out.expr(Expr::Declaration(class))],
            false => self.out.declaration(class).supertypes.iter().map(|it| it.expr).collect(),
        };
        let arguments = self.arguments(part(call, "value_arguments"), ExprId::UNKNOWN);
        targets.into_iter().for_each(|it| _ = self.out.apply(it, arguments.clone(), call.at()));
    }

    /// Binds them, and gives their values. With a `shared` place, each may be any of the arguments.
    pub(super) fn parameters(
        &mut self,
        all: &[Parameter],
        usage: Usage,
        shared: Option<ExprId>,
    ) -> Vec<ExprId> {
        let lower = |it: &Parameter| {
            let name = self.name_of(it.node).unwrap_or_default();
            let modifiers = it.modifiers.iter().flat_map(Syntax::operands);
            let is_rest = modifiers.clone().any(|it| self.text(it) == "vararg");
            modifiers.filter(|it| it.kind() == "annotation").for_each(|it| self.annotation(it));
            let place = shared.unwrap_or_else(|| self.out.param(name, is_rest));
            if let Some(default) = it.default {
                let value = self.lower(default);
                self.out.assign(place, value, default.at());
            }
            let mut value = self.typed(syntax::type_of(it.node), usage, place);
            if is_rest {
                value = self.out.collection([value]);
            }
            self.locals.bind(name, value);
            value
        };
        all.iter().map(lower).collect()
    }

    /// Lowers code that runs later, in a scope of its own.
    fn later(&mut self, lower: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let (locals, types, receivers) =
            (self.locals.mark(), self.type_parameters.mark(), self.receivers.len());
        let outer = std::mem::replace(&mut self.out.deferred, true);
        let code = lower(self);
        self.out.deferred = outer;
        self.receivers.truncate(receivers);
        self.locals.unwind(locals);
        self.type_parameters.unwind(types);
        code
    }

    /// It is a symbol only if nothing can call it.
    pub(super) fn named_local_function(&mut self, node: Node) -> ExprId {
        let (owner, name) = (self.out.owner, self.name_of(node).unwrap_or_default());
        let is_plain = owner.is_some() && part(node, "modifiers").is_none() && !name.is_empty();
        if is_plain && node.parent().is_some_and(|it| self.out.stands_once(name, it.span())) {
            self.out.owner = Some(self.out.declare_unnamed(name, SymbolKind::Function, node.span()));
        }
        self.local_function(node);
        self.out.owner = owner;
        ExprId::PLAIN
    }

    /// A function inside another, with or without a name.
    pub(super) fn local_function(&mut self, node: Node) -> ExprId {
        annotations(node).into_iter().for_each(|it| _ = self.lower(it));
        let place = self.out.place();
        if let Some(name) = part(node, "simple_identifier") {
            self.locals.bind(&format!("fun {}", self.identifier(name)), place);
        } else {
            // The grammar does not tell its receiver from its result.
            node.operands()
                .into_iter()
                .filter(|it| syntax::is_type(it) || it.kind() == "type_arguments")
                .for_each(|it| _ = self.classes_in(it, Usage::Read));
            parts(node, "type_identifier").iter().for_each(|&it| _ = self.name(self.identifier(it), it.at()));
        }
        let code = self.later(|this| {
            this.receivers.extend((node.kind() == "anonymous_function").then_some(ExprId::UNKNOWN));
            this.routine(node, Usage::Read).1
        });
        self.out.assign(place, code, 0);
        code
    }

    /// Gives what a getter returns. A setter is given what the property holds.
    pub(super) fn accessor(&mut self, node: Node, property: ExprId) -> ExprId {
        let Some(body) = part(node, "function_body") else { return ExprId::PLAIN };
        let code = self.later(|this| {
            this.out.enter_function(Receives::Nothing);
            syntax::type_of(node).into_iter().for_each(|it| _ = this.classes_in(it, Usage::Signature));
            if let Some(parameter) = part(node, "parameter_with_optional_type") {
                this.classes_in(parameter, Usage::Signature);
                this.locals.bind(this.name_of(parameter).unwrap_or_default(), property);
            }
            this.body(Some(body), false);
            this.out.leave_function()
        });
        self.out.apply(code, Default::default(), node.at())
    }

    /// Only its callee knows whether a lambda has a receiver, so that may be any of its arguments.
    pub(super) fn lambda(&mut self, node: Node) -> ExprId {
        self.out.note_lambda(node.at());
        self.later(|this| {
            this.out.enter_function(Receives::Nothing);
            let given = this.out.param("", true);
            this.receivers.push(given);
            this.bind_lambda_parameters(node, given);
            this.body(part(node, "statements"), true);
            this.out.leave_function()
        })
    }

    /// A lambda that a scope function runs at once, on a value that is its receiver or else its argument.
    pub(super) fn inline_lambda(&mut self, node: Node, subject: ExprId, is_receiver: bool) -> ExprId {
        let (mark, receivers, place) = (self.locals.mark(), self.receivers.len(), self.out.place());
        if is_receiver {
            self.receivers.push(subject)
        } else {
            self.bind_lambda_parameters(node, subject)
        }
        self.results.push(Exit { place, is_lambda: true });
        let value = part(node, "statements").map_or(ExprId::PLAIN, |it| self.lower(it));
        self.results.pop();
        self.out.assign(place, value, 0);
        self.receivers.truncate(receivers);
        self.locals.unwind(mark);
        place
    }

    fn bind_lambda_parameters(&mut self, lambda: Node, given: ExprId) {
        match part(lambda, "lambda_parameters") {
            Some(list) => list.operands().into_iter().for_each(|it| self.bind(it, given)),
            None => {
                // With no parameter of its own, it sees that of the lambda around it.
                let value = self.locals.get("it").map_or(given, |outer| self.out.either(given, outer));
                self.locals.bind("it", value);
            }
        }
    }
}
