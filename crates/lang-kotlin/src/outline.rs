//! Signatures, arguments and members, for the file's outline.

use arrears_cst::Syntax;
use arrears_ir::{Actual, DeclarationId, ExprId, Formal, Function, Span};
use arrears_model::{Passing, Slot};
use tree_sitter::Node;

use super::Lowering;
use super::calls::{Call, STANDARD};
use super::syntax::{self, Parameter, part};

impl Lowering<'_> {
    /// Call it once the function has been lowered.
    pub(super) fn outline_function(&mut self, id: DeclarationId, node: Node, parameters: &[Parameter]) {
        // An operator's signature is fixed, and calls of an extension are known only by their name.
        let is_free = node.field("receiver").is_none()
            && !["actual", "expect", "infix", "operator"].iter().any(|it| self.has(node, it));
        let Some(list) =
            part(node, "function_value_parameters").filter(|_| self.out.notes_shapes() && is_free)
        else {
            return;
        };
        let formal = |(position, it): (usize, &Parameter)| {
            let name = part(it.node, "simple_identifier").unwrap_or(it.node).span();
            let is_rest = it.modifiers.is_some_and(|it| self.text(it).contains("vararg"));
            Formal {
                passing: if is_rest { Passing::Rest } else { Passing::Plain },
                default: it.default.map(|it| it.span()),
                ..Formal::plain(position, name, syntax::type_of(it.node).map(|it| it.span()))
            }
        };
        let body = part(node, "function_body").map(|it| part(it, "statements").unwrap_or(it));
        let function = Function {
            span: list.at()..syntax::end_of(node).0,
            receiver: self.class.filter(|_| !self.is_in_companion).map(|_| "this"),
            parameters: parameters.iter().enumerate().map(formal).collect(),
            result: syntax::type_of(node).map(|it| it.span()),
            statements: body.map(|it| it.operands().iter().map(Syntax::span).collect()),
            // With other parameters it could hide a standard function. A default may do something as it is made.
            is_typed: self.has(node, "external")
                || self.name_of(node).is_some_and(|it| STANDARD.contains(&it))
                || parameters.iter().filter_map(|it| it.default).any(|it| it.kind() == "call_expression"),
        };
        self.outline_generics(id, node);
        self.out.note_function(id, function);
    }

    /// A property among the parameters of a constructor.
    pub(super) fn outline_member(&mut self, class: DeclarationId, parameter: Node) {
        if let Some(name) = part(parameter, "simple_identifier").filter(|_| self.out.notes_uses()) {
            self.out.note_member(class, name.span(), parameter.span(), false, false);
        }
    }

    pub(super) fn outline_generics(&mut self, id: DeclarationId, node: Node) {
        let parameters = part(node, "type_parameters").into_iter().flat_map(|it| it.operands());
        let names = parameters.filter_map(|it| part(it, "type_identifier"));
        self.out.note_generics(id, names.map(|it| it.span()), node.span().end);
    }

    pub(super) fn outline_call(&mut self, result: ExprId, node: Node, call: &Call) {
        if !self.out.notes_uses() {
            return;
        }
        let actual = |(position, argument): (usize, Node)| {
            let value = argument.operands().last().copied().unwrap_or(argument);
            let actual = Actual::at(position, value.span()).spread_if(value.kind() == "spread_expression");
            Actual {
                slot: self.label_of(argument).map_or(actual.slot, |it| Slot::Named(it.into())),
                ..actual
            }
        };
        let mut actuals = Vec::from_iter(call.list.iter().flat_map(Syntax::operands).enumerate().map(actual));
        actuals.extend(call.lambda.map(|it| Actual::at(actuals.len(), it.span()).spread_if(true)));
        // An edit of such a call could lose an effect, or give it to a receiver.
        let is_a_getter = |it: Node| {
            self.label_of(it).is_none() && self.declares(self.text(it)) && self.out.text.contains("get()")
        };
        let has_effects =
            |it: &Node| self.text(*it).contains("!!") || self.text(*it).contains("${") || is_a_getter(*it);
        if call.list.is_some_and(|it| it.operands().iter().any(has_effects))
            || call.callee.kind() == "simple_identifier" && !self.receivers.is_empty()
        {
            actuals.push(Actual::at(0, node.span()).spread_if(true));
        }
        self.out.note_call(result, call.callee.span(), node.span(), actuals.into_iter());
    }

    pub(super) fn outline_types(&mut self, generic: ExprId, named: Node) {
        if let Some(list) = part(named, "type_arguments") {
            self.outline_type_arguments(generic, named.at()..list.at(), list);
        }
    }

    pub(super) fn outline_type_arguments(&mut self, generic: ExprId, head: Span, list: Node) {
        self.out.note_type_arguments(generic, head, list.operands().iter().map(Syntax::span));
    }
}
