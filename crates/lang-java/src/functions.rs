//! Methods, lambdas and method references, with their parameters and results.

use tree_sitter::Node;

use super::Lowering;
use super::annotations::Modifiers;
use arrears_cst::Syntax;
use arrears_ir::{Arguments, DeclarationId, Expr, ExprId, Receives, Usage};
use arrears_jvm::HOOKS;
use arrears_model::{SymbolKind, Visibility};

impl Lowering<'_> {
    pub(super) fn lambda(&mut self, node: Node) -> ExprId {
        self.out.enter_function(Receives::Nothing);
        self.out.note_lambda(node.at());
        let (mark, outer) = (self.locals.mark(), std::mem::replace(&mut self.out.deferred, true));
        let parameters = node.field("parameters").into_iter();
        for parameter in
            parameters.flat_map(|it| if it.kind() == "identifier" { [it][..].into() } else { it.operands() })
        {
            let place = self.out.param("", parameter.kind() == "spread_parameter");
            match parameter.kind() {
                "identifier" => self.locals.bind(self.text(parameter), place),
                _ => self.parameter(parameter, Usage::Read, place),
            }
        }
        if let Some(body) = node.field("body") {
            let value = self.lower(body);
            self.out.give_back(if body.kind() == "block" { ExprId::PLAIN } else { value }, body.at());
        }
        self.out.deferred = outer;
        self.locals.unwind(mark);
        self.out.leave_function()
    }

    /// The body of a class that is no symbol.
    pub(super) fn local_class(&mut self, body: Node) {
        let (mark, outer) = (self.locals.mark(), (self.in_local_class, self.out.deferred));
        (self.in_local_class, self.out.deferred) = (true, true);
        for member in body.operands() {
            let owner = self.out.owner;
            self.out.owner = self.unnamed_member(body, member).or(owner);
            self.lower(member);
            self.out.owner = owner;
        }
        (self.in_local_class, self.out.deferred) = outer;
        self.locals.unwind(mark);
    }

    /// Declares a private member of an anonymous class, if its name stands nowhere else in the file.
    fn unnamed_member(&mut self, body: Node, member: Node) -> Option<DeclarationId> {
        let modifiers = Modifiers::of(member, false);
        let (named, kind) = match member.kind() {
            "method_declaration" if !modifiers.is_native => (member, SymbolKind::Method),
            "field_declaration" if self.is_inert_field(member, modifiers) => {
                (member.field("declarator")?, SymbolKind::Field)
            }
            _ => return None,
        };
        let name = self.text(named.field("name")?);
        let is_unnamed = modifiers.visibility == Visibility::Private
            && modifiers.annotations().next().is_none()
            && matches!(body.parent()?.kind(), "object_creation_expression" | "enum_constant")
            && !HOOKS.contains(&name)
            && !self.is_test
            && self.out.owner.is_some()
            && self.out.stands_once(name, 0..self.out.text.len() as u32);
        is_unnamed.then(|| self.out.declare_unnamed(name, kind, member.span()))
    }

    /// It may override a method of ours, which then has to stay.
    pub(super) fn local_method(&mut self, node: Node) {
        let mark = self.locals.mark();
        node.field("name")
            .into_iter()
            .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, self.text(it), it.at()));
        self.annotations_of(node);
        let (_, code) = self.routine(node, Usage::Read);
        self.out.refer(code, Usage::Escapes, node.at());
        self.locals.unwind(mark);
    }

    /// Lowers a signature and its body in the current scope, and returns a value of the result type and the function.
    pub(super) fn routine(&mut self, node: Node, usage: Usage) -> (ExprId, ExprId) {
        self.out.enter_function(Receives::Nothing);
        node.field("type_parameters").into_iter().for_each(|it| self.type_parameters(it));
        let declared = node.field("type");
        let result = declared.map_or(ExprId::UNKNOWN, |it| self.type_of_holder(self.out.result(), it, usage));
        self.out.declare_result(result);
        if node.field("body").is_none() {
            self.out.give_back(ExprId::PLAIN, 0);
        }
        for part in node.operands().into_iter().filter(|&part| Some(part) != declared) {
            match part.kind() {
                "modifiers" | "type_parameters" => {}
                "identifier" if Some(part) == node.field("name") => {}
                "formal_parameters" => {
                    for parameter in part.operands() {
                        let place = if parameter.kind() == "receiver_parameter" {
                            ExprId::PLAIN
                        } else {
                            self.out.param("", parameter.kind() == "spread_parameter")
                        };
                        self.parameter(parameter, usage, place);
                    }
                }
                _ => _ = self.lower(part),
            }
        }
        (result, self.out.leave_function())
    }

    pub(super) fn parameter(&mut self, node: Node, usage: Usage, mut place: ExprId) {
        self.annotations_of(node);
        let known = self.type_of_parameter(place, node, usage);
        if node.kind() == "spread_parameter" {
            // It takes the items, or an array of them.
            let items = self.out.collection([place]);
            place = self.out.place_with(place);
            self.out.assign(place, items, 0);
        }
        let value =
            self.out.typed(known, if self.is_plain(node.field("type")) { ExprId::PLAIN } else { place });
        let declarator = node.operands().into_iter().find(|it| it.kind() == "variable_declarator");
        self.bind(declarator.unwrap_or(node), value);
    }

    pub(super) fn type_of_parameter(&mut self, holder: ExprId, node: Node, usage: Usage) -> ExprId {
        let is_type =
            |part: &Node| part.kind().ends_with("_type") || part.kind().ends_with("type_identifier");
        let Some(declared) = node.operands().into_iter().find(is_type) else { return ExprId::UNKNOWN };
        let value = self.type_of_holder(holder, declared, usage);
        let is_generic = self.locals.get(self.text(declared)).is_some();
        match self.text(declared) {
            name if is_generic || name == "Object" || name.starts_with("Class<") => ExprId::UNKNOWN,
            _ if node.kind() == "formal_parameter" && node.field("dimensions").is_none() => value,
            _ => self.out.expr(Expr::Perhaps(value)),
        }
    }

    /// Whether a type is that of numbers or of strings.
    pub(super) fn is_plain(&self, declared: Option<Node>) -> bool {
        declared.is_some_and(|it| {
            matches!(it.kind(), "boolean_type" | "floating_point_type" | "integral_type")
                || self.text(it) == "String"
        })
    }

    /// It is a function that passes its arguments on.
    pub(super) fn method_reference(&mut self, node: Node) -> ExprId {
        self.out.note_lambda(node.at());
        let parts = node.operands();
        let object = parts.first().map_or(ExprId::UNKNOWN, |&object| self.lower(object));
        self.out.enter_function(Receives::Nothing);
        let (given, mut arguments) = (self.out.param("", true), Arguments::default());
        arguments.spread(given);
        let result = match parts.get(1..).and_then(<[_]>::last).filter(|name| name.kind() == "identifier") {
            Some(&name) => {
                // After a class, the first argument may be the receiver.
                if parts
                    .first()
                    .and_then(|&it| self.text(it).rsplit('.').next())
                    .is_some_and(super::is_class_name)
                {
                    let result = self.out.apply_method(given, self.text(name), [ExprId::UNKNOWN], name.at());
                    self.out.give_back(result, name.at());
                }
                let method = self.out.member(object, self.text(name), name.at());
                self.out.apply(method, arguments, name.at())
            }
            None => self.out.call_with(object, arguments, node.at()),
        };
        self.out.give_back(result, node.at());
        self.out.leave_function()
    }
}
