//! Signatures, bodies and lambdas.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Receives, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::attributes::attributes;

/// The name of the parameter through which a generic method gets its types.
pub const TYPES: &str = "<>";

/// One parameter. The grammar gives a `params` array no node of its own.
pub struct Parameter<'t> {
    pub node: Option<Node<'t>>,
    pub name: Node<'t>,
    pub declared: Option<Node<'t>>,
}

impl<'t> Parameter<'t> {
    pub fn all(list: Node<'t>) -> Vec<Self> {
        let plain = list.operands().into_iter().filter(|it| it.kind() == "parameter");
        let plain = plain.filter_map(|it| {
            Some(Self { node: Some(it), name: it.field("name")?, declared: it.field("type") })
        });
        plain
            .chain(list.field("name").map(|name| Self { node: None, name, declared: list.field("type") }))
            .collect()
    }

    pub fn default(&self) -> Option<Node<'t>> {
        self.node?.operands().last().copied().filter(|&it| it != self.name)
    }
}

impl<'a> Lowering<'a> {
    /// Lowers a signature and its body in the current scope. Gives a value of the result's type, and the function.
    pub(super) fn routine(&mut self, node: Node, usage: Usage) -> (ExprId, ExprId) {
        let extended = self.extended.filter(|_| node.kind() == "method_declaration");
        self.out.enter_function(extended.map_or(Receives::Nothing, Receives::In));
        let types = self.out.place();
        self.declare_type_parameters(node, types);
        let declared = node.field("returns").or(node.field("type"));
        let result = declared.map_or(ExprId::UNKNOWN, |it| self.type_of_holder(self.out.result(), it, usage));
        self.out.declare_result(result);
        for list in node.fields("parameters") {
            if list.kind() == "implicit_parameter" {
                let place = self.out.param("", false);
                self.locals.bind(self.identifier(list), place);
            } else {
                self.parameters(list, usage);
            }
        }
        if node.field("type_parameters").is_some() {
            let given = self.out.param(TYPES, false);
            self.out.assign(types, given, 0);
        }
        node.operands()
            .into_iter()
            .filter(|it| it.kind() == "constructor_initializer")
            .for_each(|it| self.chain(it));
        match node.field("body").or(node.operands().into_iter().find(|it| it.kind() == "block")) {
            Some(body) => self.body(body),
            None => self.out.give_back(ExprId::PLAIN, 0),
        }
        (result, self.out.leave_function())
    }

    pub(super) fn body(&mut self, body: Node) {
        let value =
            if body.kind() == "arrow_expression_clause" { self.first_of(body) } else { self.lower(body) };
        self.out.give_back(if body.kind() == "block" { ExprId::PLAIN } else { value }, body.at());
    }

    /// `: base(…)` or `: this(…)`.
    fn chain(&mut self, node: Node) {
        let Some(class) = self.class else { return };
        let target = match self.text(node).trim_start_matches([':', ' ']).starts_with("this") {
            true => self.out.expr(Expr::Declaration(class)),
            false => self.out.declaration(class).supertypes.first().map_or(ExprId::UNKNOWN, |it| it.expr),
        };
        let arguments = self.arguments(node.operands().first().copied(), target);
        self.out.apply(target, arguments, node.at());
    }

    /// Binds them, and gives the name and the value of each.
    pub(super) fn parameters(&mut self, list: Node, usage: Usage) -> Vec<(&'a str, ExprId)> {
        attributes(list).for_each(|it| _ = self.attribute(it));
        let mut bound = Vec::new();
        for parameter in Parameter::all(list) {
            let name = self.identifier(parameter.name);
            let modifiers = parameter.node.map(|it| self.modifiers(it));
            let has = |word| modifiers.as_ref().is_some_and(|it| it.has(word));
            parameter.node.into_iter().flat_map(attributes).for_each(|it| _ = self.attribute(it));
            parameter.default().into_iter().for_each(|it| _ = self.lower(it));
            let mut place = if has("this") {
                self.out.place()
            } else {
                self.out.param(name, parameter.node.is_none() || has("params"))
            };
            let known =
                parameter.declared.map_or(ExprId::UNKNOWN, |it| self.type_of_holder(place, it, usage));
            if parameter.node.is_none() || has("params") {
                // It takes the items, or a collection of them.
                let items = self.out.collection([place]);
                place = self.out.place_with(place);
                self.out.assign(place, items, 0);
            }
            if has("this") {
                self.out.receive(Receives::In(place));
            }
            let value =
                self.out.typed(known, if self.is_plain(parameter.declared) { ExprId::PLAIN } else { place });
            // The way back to the caller is not followed.
            if has("out") || has("ref") {
                self.out.refer(value, Usage::Escapes, parameter.name.at());
            }
            self.locals.bind(name, value);
            bound.push((name, value));
        }
        bound
    }

    /// A lambda, an anonymous method or a local function.
    pub(super) fn closure(&mut self, node: Node) -> ExprId {
        self.out.note_lambda(node.at());
        let (locals, types) = (self.locals.mark(), self.type_parameters.mark());
        let outer = std::mem::replace(&mut self.out.deferred, true);
        attributes(node).for_each(|it| _ = self.attribute(it));
        let (_, code) = self.routine(node, Usage::Read);
        self.out.deferred = outer;
        self.locals.unwind(locals);
        self.type_parameters.unwind(types);
        code
    }
}
