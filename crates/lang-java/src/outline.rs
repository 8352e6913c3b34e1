//! Signatures, arguments and members, for the file's outline.

use arrears_model::{Passing, SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::annotations::Modifiers;
use arrears_cst::Syntax;
use arrears_ir::{Actual, DeclarationId, ExprId, FileIr, Formal, Function};

impl Lowering<'_> {
    /// Call it once the method has been lowered.
    pub(super) fn outline_method(&mut self, id: DeclarationId, node: Node, modifiers: Modifiers) {
        let body = node.field("body");
        self.out.declaration(id).traits.set(SymbolTraits::ABSTRACT, body.is_none() && !modifiers.is_native);
        let Some(list) = node.field("parameters").filter(|_| self.out.notes_shapes()) else { return };
        let formal = |(position, parameter): (usize, Node)| {
            let declarator = parameter.operands().into_iter().find(|it| it.kind() == "variable_declarator");
            let name = declarator.unwrap_or(parameter).field("name").unwrap_or(parameter);
            let passing = if parameter.kind() == "formal_parameter" { Passing::Plain } else { Passing::Rest };
            Formal {
                passing,
                ..Formal::plain(position, name.span(), parameter.field("type").map(|it| it.span()))
            }
        };
        let function = Function {
            span: list.at()..node.span().end,
            receiver: (!modifiers.is_static).then_some("this"),
            parameters: list.operands().into_iter().enumerate().map(formal).collect(),
            result: node.field("type").map(|it| it.span()),
            statements: body.map(|body| body.operands().iter().map(Syntax::span).collect()),
            is_typed: modifiers.is_native,
        };
        self.outline_generics(id, node);
        self.out.note_function(id, function);
    }

    pub(super) fn outline_class(&mut self, id: DeclarationId, node: Node, members: &[Node]) {
        if !self.out.notes_uses() {
            return;
        }
        self.outline_generics(id, node);
        for component in node.field("parameters").iter().flat_map(Syntax::operands) {
            let name = component.field("name").unwrap_or(component);
            self.out.note_member(id, name.span(), component.span(), false, false);
        }
        for field in members.iter().filter(|it| it.kind() == "field_declaration") {
            let modifiers = Modifiers::of(*field, false);
            // An annotation, here or on the class, may have a library set it.
            let is_plain =
                modifiers.annotations().chain(Modifiers::of(node, false).annotations()).next().is_none();
            for name in field
                .fields("declarator")
                .iter()
                .filter_map(|it| it.field("name"))
                .filter(|_| !modifiers.is_static)
            {
                self.out.note_member(id, name.span(), field.span(), is_plain && !modifiers.is_final, false);
            }
        }
    }

    fn outline_generics(&mut self, id: DeclarationId, node: Node) {
        let parameters = node.field("type_parameters").into_iter().flat_map(|list| list.operands());
        let names =
            parameters.filter_map(|it| it.operands().into_iter().find(|it| it.kind() == "type_identifier"));
        self.out.note_generics(id, names.map(|name| name.span()), node.span().end);
    }

    pub(super) fn outline_call(&mut self, result: ExprId, call: Node) -> ExprId {
        if let Some(list) = self.out.notes_uses().then(|| call.field("arguments")).flatten() {
            let actuals =
                list.operands().into_iter().enumerate().map(|(position, it)| Actual::at(position, it.span()));
            self.out.note_call(result, call.at()..list.at(), call.span(), actuals);
        }
        result
    }

    pub(super) fn outline_types(&mut self, generic: ExprId, node: Node) {
        if let [name, list] = node.operands()[..] {
            self.out.note_type_arguments(generic, name.span(), list.operands().iter().map(Syntax::span));
        }
    }

    /// The clauses of a class inside a method.
    pub(super) fn outline_local_class(&mut self, class: Node) {
        let lists = class.field("interfaces").into_iter().flat_map(|it| it.operands());
        for base in class.field("superclass").into_iter().chain(lists).flat_map(|it| it.operands()) {
            self.out.note_local_base(base.span());
        }
    }
}

/// An instance method may be there for an interface or a subclass, and a constant for documentation.
pub fn exports(ir: &FileIr) -> Vec<DeclarationId> {
    let is_offered = |&id: &DeclarationId| {
        let method = ir.declaration(id);
        (method.kind, method.visibility) == (SymbolKind::Method, Visibility::Public)
            && method.traits.contains(SymbolTraits::STATIC)
            && method.container.is_some_and(|class| {
                (ir.declaration(class).kind, ir.declaration(class).container) == (SymbolKind::Class, None)
            })
    };
    (0..ir.declarations.len() as u32).map(DeclarationId).filter(is_offered).collect()
}
