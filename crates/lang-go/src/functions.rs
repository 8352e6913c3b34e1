//! Signatures and bodies.

use tree_sitter::Node;

use super::Lowering;
use super::calls::TYPES;
use super::is_basic;
use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Receives};

/// A parameter or a result.
struct Typed<'t> {
    name: Option<Node<'t>>,
    declaration: Node<'t>,
    known: ExprId,
}

impl Lowering<'_> {
    /// Lowers a function in the current scope, and returns a value of its first result type and the function.
    pub(super) fn signature_and_body(&mut self, node: Node) -> (ExprId, ExprId) {
        self.out.enter_function(if node.field("receiver").is_some() {
            Receives::First
        } else {
            Receives::Nothing
        });
        let types = node.field("type_parameters").map(|it| self.type_parameters(it));
        // No parameter is in scope for the types of the others, or of the results.
        let parameters = node.field("parameters").map(|list| self.typed_names(list)).unwrap_or_default();
        let results = match node.field("result") {
            Some(list) if list.kind() == "parameter_list" => self.typed_names(list),
            single => single
                .into_iter()
                .map(|it| Typed { name: None, declaration: it, known: self.declared_type(it) })
                .collect(),
        };
        for Typed { name, known, .. } in
            node.field("receiver").map(|list| self.typed_names(list)).unwrap_or_default()
        {
            name.into_iter().for_each(|name| self.bind(name, known, known));
        }
        parameters.into_iter().for_each(|it| self.parameter(it, types));
        if let Some(types) = types {
            let given = self.out.param(TYPES, false);
            self.out.assign(types, given, 0);
        }
        let mut named = Vec::new();
        for Typed { name, declaration, known } in &results {
            let zero = self.zero(declaration.field("type").unwrap_or(*declaration), *known);
            let (Some(name), place) = (name, self.out.place_with(zero)) else { continue };
            self.note_conversion(place, *known, *declaration);
            self.bind(*name, *known, place);
            named.push(place);
        }
        self.give_back(named, node);
        let outer = std::mem::replace(&mut self.results, results.iter().map(|it| it.known).collect());
        if let [only] = self.results[..] {
            self.out.declare_result(only);
        }
        node.field("body").into_iter().for_each(|body| _ = self.lower(body));
        let result = std::mem::replace(&mut self.results, outer).first().copied().unwrap_or(ExprId::UNKNOWN);
        (result, self.out.leave_function())
    }

    fn parameter(&mut self, Typed { name, declaration, known }: Typed, types: Option<ExprId>) {
        let is_rest = declaration.kind() == "variadic_parameter_declaration";
        let place = self.out.param("", is_rest);
        // What is passed becomes a value of the type. A pointer is never an interface.
        if !self.text(declaration).contains(['*', '(']) {
            self.note_conversion(place, known, declaration);
        }
        // A library that is given the function may make its arguments, and call their methods.
        self.out.show_in_signature(known);
        // Type arguments are inferred from it.
        types.into_iter().for_each(|types| self.out.assign(types, place, 0));
        let value = match declaration.field("type").map(|it| self.text(it)) {
            _ if is_rest => self.out.collection([place]),
            Some(basic) if basic != "error" && is_basic(basic) => ExprId::PLAIN,
            _ => place,
        };
        name.into_iter().for_each(|name| self.bind(name, known, value));
    }

    /// Any type may have to supply a method that an interface lists, even one that nobody calls.
    pub(super) fn required_method(&mut self, element: Node) -> ExprId {
        let mark = self.locals.mark();
        element
            .field("name")
            .into_iter()
            .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, self.text(it), it.at()));
        let (result, _) = self.signature_and_body(element);
        self.locals.unwind(mark);
        result
    }

    fn typed_names<'t>(&mut self, list: Node<'t>) -> Vec<Typed<'t>> {
        let mut typed = Vec::new();
        for declaration in list.operands() {
            let mut known = declaration.field("type").map_or(ExprId::UNKNOWN, |it| self.declared_type(it));
            if declaration.kind() == "variadic_parameter_declaration" {
                known = self.out.expr(Expr::Perhaps(known));
            }
            let names = declaration.fields("name");
            let unnamed = names.is_empty().then_some(None);
            typed.extend(names.into_iter().map(Some).chain(unnamed).map(|name| Typed {
                name,
                declaration,
                known,
            }));
        }
        typed
    }

    /// They all stand for one place, which holds values of the types that are given for them.
    pub(super) fn type_parameters(&mut self, list: Node) -> ExprId {
        let types = self.out.place();
        for name in list.operands().into_iter().flat_map(|parameter| parameter.fields("name")) {
            self.locals.bind(self.text(name), types);
        }
        for constraint in list.operands().into_iter().filter_map(|parameter| parameter.field("type")) {
            let bound = self.declared_type(constraint);
            self.note_conversion(types, bound, constraint);
        }
        types
    }
}
