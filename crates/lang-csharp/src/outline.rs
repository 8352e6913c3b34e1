//! Signatures and arguments, for the file's outline.

use arrears_cst::Syntax;
use arrears_ir::{Actual, DeclarationId, ExprId, Formal, Function};
use arrears_model::{Passing, Slot, SymbolTraits};
use tree_sitter::Node;

use super::Lowering;
use super::functions::Parameter;
use super::modifiers::Modifiers;

impl Lowering<'_> {
    /// Call it once the method has been lowered.
    pub(super) fn outline_method(&mut self, id: DeclarationId, node: Node, modifiers: &Modifiers) {
        let (body, is_foreign) = (node.field("body"), modifiers.has("extern") || modifiers.has("partial"));
        self.out.declaration(id).traits.set(SymbolTraits::ABSTRACT, body.is_none() && !is_foreign);
        let Some(list) = node.field("parameters").filter(|_| self.out.notes_shapes()) else { return };
        let parameters = Parameter::all(list);
        let has = |it: &Parameter, word| it.node.is_none_or(|it| self.modifiers(it).has(word));
        // A call gives the first parameter of an extension method before its dot, or else in its place.
        let has_two_forms = parameters.first().is_some_and(|it| has(it, "this"));
        let formal = |(position, it): (usize, &Parameter)| Formal {
            passing: if has_two_forms || has(it, "params") || has(it, "out") {
                Passing::Rest
            } else {
                Passing::Plain
            },
            default: it.default().map(|it| it.span()),
            ..Formal::plain(position, it.name.span(), it.declared.map(|it| it.span()))
        };
        let function = Function {
            span: list.at()..node.span().end,
            receiver: (!modifiers.is_static()).then_some("this"),
            parameters: parameters.iter().enumerate().map(formal).collect(),
            result: node.field("returns").map(|it| it.span()),
            statements: body.map(|it| it.operands().iter().map(Syntax::span).collect()),
            is_typed: is_foreign,
        };
        self.outline_generics(id, node);
        self.out.note_function(id, function);
    }

    pub(super) fn outline_generics(&mut self, id: DeclarationId, node: Node) {
        let lists = node.operands().into_iter().filter(|it| it.kind() == "type_parameter_list");
        let names = lists.flat_map(|it| it.operands()).filter_map(|it| it.field("name"));
        self.out.note_generics(id, names.map(|it| it.span()), node.span().end);
        // The result stands before them.
        let result = node.field("returns").or(node.field("type")).map_or("", |it| self.text(it));
        let own = self.out.ir.outline.generics.last_mut().filter(|it| it.0 == id);
        for parameter in own.into_iter().flat_map(|it| &mut it.1) {
            parameter.is_used |=
                arrears_ir::text::identifiers(result).any(|it| it == parameter.name.as_str());
        }
    }

    pub(super) fn outline_call(&mut self, result: ExprId, call: Node) -> ExprId {
        if let Some(list) = self.out.notes_uses().then(|| call.field("arguments")).flatten() {
            let actual = |(position, it): (usize, Node)| match it.field("name").zip(it.operands().last()) {
                Some((name, value)) => {
                    Actual { slot: Slot::Named(self.identifier(name).into()), ..Actual::at(0, value.span()) }
                }
                None => Actual::at(position, it.span()),
            };
            let actuals = Vec::from_iter(list.operands().into_iter().enumerate().map(actual));
            self.out.note_call(result, call.at()..list.at(), call.at()..list.span().end, actuals.into_iter());
        }
        result
    }

    /// A library may implement an interface that it is given, as in `Hub<IClient>` or `RestService.For<IApi>()`.
    pub(super) fn outline_proxies(&mut self, generic: Node) {
        let lists = generic
            .field("name")
            .unwrap_or(generic)
            .operands()
            .into_iter()
            .filter(|it| it.kind() == "type_argument_list");
        lists.flat_map(|it| it.operands()).for_each(|it| self.out.note_local_base(it.span()));
    }

    pub(super) fn outline_types(&mut self, generic: ExprId, node: Node) {
        if let [name, list] = node.operands()[..] {
            self.out.note_type_arguments(generic, name.span(), list.operands().iter().map(Syntax::span));
        }
    }
}
