//! Signatures, arguments and members, for the file's outline.

use arrears_model::{Name, Passing, SymbolKind};
use tree_sitter::Node;

use super::Lowering;
use arrears_cst::{Parts, Syntax};
use arrears_ir::{Actual, DeclarationId, Expr, ExprId, FileIr, Formal, Function};

/// What an exported name may not turn into.
const RESERVED: &[&str] = &[
    "append", "clear", "close", "copy", "default", "delete", "error", "go", "import", "init", "len", "main",
    "make", "map", "max", "min", "new", "print", "range", "select", "string", "switch", "type",
];

impl Lowering<'_> {
    /// Call it once the function, or the method of an interface, has been lowered.
    pub(super) fn outline_function(&mut self, id: DeclarationId, node: Node) {
        let Some(list) = node.field("parameters").filter(|_| self.out.notes_shapes()) else { return };
        let mut parameters = Vec::new();
        for group in list.operands() {
            let (names, declared) = (group.fields("name"), group.field("type").map(|it| it.span()));
            let is_plain = group.kind() == "parameter_declaration" && !names.is_empty();
            for name in names.iter().chain(names.is_empty().then_some(&group)) {
                let passing = if is_plain { Passing::Plain } else { Passing::Rest };
                parameters.push(Formal {
                    passing,
                    ..Formal::plain(parameters.len(), name.span(), declared.clone())
                });
            }
        }
        let receiver = node.field("receiver").map(|list| {
            list.operands().first().and_then(|it| it.field("name")).map_or("_", |name| self.text(name))
        });
        let function = Function {
            span: list.at()..node.span().end,
            receiver,
            parameters,
            result: node.field("result").map(|it| it.span()),
            statements: node.field("body").map(|body| statements(body).iter().map(Syntax::span).collect()),
            is_typed: false,
        };
        self.outline_generics(id, node);
        self.out.note_function(id, function);
    }

    pub(super) fn outline_generics(&mut self, id: DeclarationId, node: Node) {
        let groups = node.field("type_parameters").into_iter().flat_map(|list| list.operands());
        self.out.note_generics(
            id,
            groups.flat_map(|it| it.fields("name")).map(|it| it.span()),
            node.span().end,
        );
    }

    pub(super) fn outline_call(&mut self, result: ExprId, call: Node, function: Node, arguments: &[Node]) {
        if let (Expr::Call(mut callee), true) = (self.out.ir.expr(result), self.out.notes_uses()) {
            // The grammar cannot tell one type argument from an index.
            if let (Expr::Typed(known, _), Some(index)) = (self.out.ir.expr(callee), function.field("index"))
                && let Expr::Perhaps(generic) = self.out.ir.expr(known)
            {
                self.out.note_type_arguments(generic, function.span(), std::iter::once(index.span()));
                callee = generic;
            }
            self.outline_types(callee, function, call);
            let result = self.out.expr(Expr::Call(callee));
            let actual = |(position, it): (usize, &Node)| {
                Actual::at(position, it.span()).spread_if(it.kind() == "variadic_argument")
            };
            self.out.note_call(
                result,
                function.span(),
                call.span(),
                arguments.iter().enumerate().map(actual),
            );
        }
    }

    /// The grammar takes `Parse[Order](text)` for a conversion.
    pub(super) fn outline_conversion(&mut self, made: ExprId, node: Node) {
        if let (Expr::Instance(callee), true) = (self.out.ir.expr(made), self.out.notes_uses())
            && let Some((generic, operand)) = node.field("type").zip(node.field("operand"))
            && (node.kind(), generic.kind()) == ("type_conversion_expression", "generic_type")
        {
            let result = self.out.expr(Expr::Call(callee));
            self.out.note_call(
                result,
                generic.span(),
                node.span(),
                std::iter::once(Actual::at(0, operand.span())),
            );
        }
    }

    /// A literal with no keys sets every field.
    pub(super) fn outline_literal(&mut self, made: ExprId, literal: Node, body: Node) {
        if let (Expr::Instance(named), true) = (self.out.ir.expr(made), self.out.notes_uses())
            && body.operands().first().is_some_and(|it| it.kind() != "keyed_element")
        {
            let (result, all) =
                (self.out.expr(Expr::Call(named)), Actual::at(0, body.span()).spread_if(true));
            self.out.note_call(result, literal.at()..body.at(), literal.span(), std::iter::once(all));
        }
    }

    /// `node` has the type arguments, and `name` is what they are given to.
    pub(super) fn outline_types(&mut self, generic: ExprId, name: Node, node: Node) {
        let arguments = node.field("type_arguments").into_iter().flat_map(|list| list.operands());
        self.out.note_type_arguments(generic, name.span(), arguments.map(|it| it.span()));
    }
}

fn statements(block: Node) -> Parts {
    block.operands().first().map(Syntax::operands).unwrap_or_default()
}

/// The name of a type is also that of the field which embeds it, and constants are named as a group.
pub fn exports(ir: &FileIr) -> Vec<DeclarationId> {
    let is_free = |&(id, name): &(DeclarationId, Name)| {
        matches!(ir.declaration(id).kind, SymbolKind::Function | SymbolKind::Variable)
            && !RESERVED.contains(&name.to_lowercase().as_str())
    };
    ir.declared_exports().filter(is_free).map(|(id, _)| id).collect()
}
