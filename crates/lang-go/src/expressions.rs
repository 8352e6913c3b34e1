//! Statements, expressions and types, lowered to expressions.
//!
//! Wherever a value meets a declared type, it counts as an argument to that type. That is how the
//! linker learns that one of our types may have become somebody else's interface.

use tree_sitter::Node;

use super::Lowering;
use arrears_cst::{Parts, Syntax};
use arrears_ir::{Expr, ExprId, Form, Usage};

pub const BASIC_TYPES: &[&str] = &[
    "bool",
    "byte",
    "complex64",
    "complex128",
    "error",
    "float32",
    "float64",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "rune",
    "string",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
];

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => return self.name(node),
            "selector_expression" => return self.selection(node, "operand", "field"),
            "qualified_type" => return self.selection(node, "package", "name"),
            "call_expression" => return self.call(node),
            "composite_literal" => {
                let made = node.field("type").map_or(ExprId::UNKNOWN, |it| self.value_of(it, Usage::Read));
                if let Some(body) = node.field("body") {
                    self.outline_literal(made, node, body);
                    self.elements(body, made);
                }
                return made;
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                let made = node.field("type").map_or(ExprId::UNKNOWN, |it| self.value_of(it, Usage::Read));
                node.field("operand").into_iter().for_each(|operand| _ = self.convert(operand, made));
                self.outline_conversion(made, node);
                return made;
            }
            "unary_expression" | "parenthesized_expression" | "variadic_argument" | "literal_element" => {
                let inner = self.first_of(node);
                return if self.text(node).starts_with("<-") {
                    self.out.expr(Expr::Perhaps(inner))
                } else {
                    inner
                };
            }
            "index_expression" | "slice_expression" | "generic_type" | "type_instantiation_expression" => {
                let whole = self.first_of(node);
                return self.out.expr(Expr::Perhaps(whole));
            }
            "func_literal" => {
                let (mark, outer) = (self.locals.mark(), self.out.deferred);
                self.out.deferred |= node.parent().is_none_or(|parent| parent.kind() != "call_expression");
                let result = self.signature_and_body(node);
                self.out.deferred = outer;
                self.locals.unwind(mark);
                return self.out.expr(Expr::Perhaps(result));
            }
            "interpreted_string_literal" | "raw_string_literal" => {
                self.out.string(self.text(node).trim_matches(['"', '`']), node.at());
            }
            "method_elem" => _ = self.required_method(node),
            // The names in a function type, or of a struct's fields, bind nothing.
            "parameter_declaration" | "variadic_parameter_declaration" | "field_declaration" => {
                node.field("type").into_iter().for_each(|declared| _ = self.lower(declared));
            }
            _ => self.statement(node),
        }
        ExprId::UNKNOWN
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            "block"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "type_case"
            | "communication_case" => {
                let mark = self.locals.mark();
                self.first_of(node);
                self.locals.unwind(mark);
            }
            "statement_list" => {
                self.out
                    .note_block(std::iter::once(node).flat_map(|list| list.operands()).map(|it| it.span()));
                self.first_of(node);
            }
            "if_statement" => self.conditional(node),
            "type_switch_statement" => {
                let (mark, alias) = (self.locals.mark(), node.field("alias"));
                // The variable is not in scope for the types that the cases list.
                let types = node.operands().into_iter().filter(|it| it.kind() == "type_case");
                for listed in types.flat_map(|it| it.fields("type")) {
                    if alias.is_some_and(|name| {
                        arrears_ir::text::identifiers(self.text(listed)).any(|it| it == self.text(name))
                    }) {
                        self.lower(listed);
                    }
                }
                for part in node.operands().into_iter().filter(|&part| Some(part) != alias) {
                    self.lower(part);
                    if Some(part) == node.field("value") {
                        alias.into_iter().for_each(|names| self.bind_all(&names.operands(), &[]));
                    }
                }
                self.locals.unwind(mark);
            }
            "short_var_declaration" | "assignment_statement" | "range_clause" | "receive_statement" => {
                self.assignment(node);
            }
            "var_spec" | "const_spec" => {
                let values = self.initial_values(node);
                self.bind_all(&node.fields("name"), &values);
            }
            "type_spec" | "type_alias" => {
                self.bind_all(&node.fields("name"), &[]);
                let mark = self.locals.mark();
                node.field("type_parameters").into_iter().for_each(|it| self.type_parameters(it));
                node.field("type").into_iter().for_each(|body| _ = self.lower(body));
                self.locals.unwind(mark);
            }
            "return_statement" => {
                for (position, value) in node.operands().iter().flat_map(Syntax::operands).enumerate() {
                    self.convert(value, self.results.get(position).copied().unwrap_or(ExprId::UNKNOWN));
                }
            }
            "send_statement" => {
                let channel = node.field("channel").map_or(ExprId::UNKNOWN, |it| self.lower(it));
                node.field("value").into_iter().for_each(|value| _ = self.convert(value, channel));
                self.out.effect();
            }
            "inc_statement" | "dec_statement" => {
                node.operands().into_iter().for_each(|it| _ = self.target(it))
            }
            _ => _ = self.first_of(node),
        }
    }

    /// Lowers all the parts of a node, and returns the first.
    fn first_of(&mut self, node: Node) -> ExprId {
        let mut exprs = node.operands().into_iter().map(|part| self.lower(part));
        let first = exprs.next().unwrap_or(ExprId::UNKNOWN);
        exprs.for_each(drop);
        first
    }

    fn name(&mut self, node: Node) -> ExprId {
        match self.text(node) {
            name if let Some(local) = self.locals.get(name) => local,
            name if name == "_" || BASIC_TYPES.contains(&name) => {
                // A package may give one of these names a meaning of its own.
                self.out.read(Expr::Scoped(name.into()), node.at());
                ExprId::UNKNOWN
            }
            name => self.out.read(Expr::Scoped(name.into()), node.at()),
        }
    }

    fn selection(&mut self, node: Node, object: &str, member: &str) -> ExprId {
        let object = node.field(object).map_or(ExprId::UNKNOWN, |object| self.lower(object));
        node.field(member).map_or(ExprId::UNKNOWN, |name| self.out.member(object, self.text(name), name.at()))
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return ExprId::UNKNOWN };
        let arguments = node.field("arguments").map(|list| list.operands()).unwrap_or_default();
        node.field("type_arguments").into_iter().for_each(|types| _ = self.lower(types));
        let callee = self.lower(function);
        let last_name = self.text(function).rsplit('.').next().unwrap_or_default();
        match (last_name, &arguments[..]) {
            ("new" | "make" | "append", [first, rest @ ..]) if function.kind() == "identifier" => {
                let made = if last_name == "append" {
                    self.lower(*first)
                } else {
                    self.value_of(*first, Usage::Read)
                };
                rest.iter().for_each(|&item| _ = self.convert(item, made));
                return self.out.expr(Expr::Perhaps(made));
            }
            ("MethodByName", [name]) if !name.kind().ends_with("string_literal") => {
                self.out.refer(ExprId::UNKNOWN, Usage::Computed(arrears_ir::Affixes::default()), node.at());
            }
            // A plugin's symbol may be of any kind.
            ("Lookup", [name])
                if name.kind().ends_with("string_literal") && self.out.text.contains("\"plugin\"") =>
            {
                self.out.mention(self.text(*name).trim_matches(['"', '`']), Form::Code, node.at());
            }
            _ => {}
        }
        arguments.iter().for_each(|&argument| _ = self.convert(argument, callee));
        if function.kind() == "func_literal" {
            return callee;
        }
        let result = self.out.call(callee, node.at());
        self.outline_call(result, node, function, &arguments);
        result
    }

    /// Lowers a value that goes to `target`: a callee, a variable, or a value of some declared type.
    fn convert(&mut self, value: Node, target: ExprId) -> ExprId {
        let expr = self.lower(value);
        if target != ExprId::UNKNOWN {
            self.out.refer(expr, Usage::Argument(target), value.at());
        }
        expr
    }

    /// The inside of a composite literal that makes `made`.
    fn elements(&mut self, body: Node, made: ExprId) {
        for element in body.operands() {
            let (key, value) = (element.field("key"), element.field("value").unwrap_or(element));
            let mut target = made;
            match key.and_then(|key| key.operands().first().copied()) {
                Some(key) if key.kind() == "identifier" && made != ExprId::UNKNOWN => {
                    let constant = self.out.expr(Expr::Scoped(self.text(key).into()));
                    self.out.refer(constant, Usage::Key(made), key.at());
                    target = self.out.expr(Expr::Member(made, self.text(key).into()));
                }
                key => key.into_iter().for_each(|key| self.element(key, made)),
            }
            value.operands().into_iter().for_each(|value| self.element(value, target));
        }
    }

    fn element(&mut self, value: Node, target: ExprId) {
        if value.kind() == "literal_value" {
            self.elements(value, target)
        } else {
            _ = self.convert(value, target)
        }
    }

    fn assignment(&mut self, node: Node) {
        let left = node.field("left").map(|list| list.operands()).unwrap_or_default();
        let Some(right) = node.field("right") else { return };
        let values =
            if right.kind() == "expression_list" { right.operands() } else { Parts::from_iter([right]) };
        let operator = left.last().map_or("", |last| &self.out.text[last.end_byte()..right.start_byte()]);
        if operator.contains(":=") {
            let mut exprs: Vec<_> = values.into_iter().map(|value| self.lower(value)).collect();
            if let (Some(&whole), "range_clause") = (exprs.first(), node.kind()) {
                exprs = vec![self.out.expr(Expr::Perhaps(whole)); 2];
            }
            // With several names, one may be a variable that is already there, and has its own type.
            for (expr, &name) in exprs.iter_mut().zip(&left).filter(|_| left.len() > 1) {
                if self.locals.get(self.text(name)).is_some() {
                    *expr = self.out.expr(Expr::Perhaps(*expr));
                }
            }
            return self.bind_all(&left, &exprs);
        }
        let targets: Vec<_> = left.into_iter().map(|target| self.target(target)).collect();
        for (position, value) in values.into_iter().enumerate() {
            self.convert(value, targets.get(position).copied().unwrap_or(ExprId::UNKNOWN));
        }
    }

    fn target(&mut self, node: Node) -> ExprId {
        let name = self.text(node);
        if name != "_" && self.locals.get(name).is_none() {
            self.out.effect();
        }
        self.lower(node)
    }

    fn bind_all(&mut self, names: &[Node], values: &[ExprId]) {
        for (position, &name) in names.iter().enumerate() {
            self.locals.bind(self.text(name), values.get(position).copied().unwrap_or(ExprId::UNKNOWN));
        }
    }

    /// What the names of a `var` or `const` line hold.
    pub(super) fn initial_values(&mut self, spec: Node) -> Vec<ExprId> {
        let declared = spec.field("type").map(|declared| self.value_of(declared, Usage::Read));
        let values = spec.field("value").map(|list| list.operands()).unwrap_or_default();
        let exprs = values.into_iter().map(|value| self.convert(value, declared.unwrap_or(ExprId::UNKNOWN)));
        let exprs = exprs.collect();
        declared.map_or(exprs, |declared| vec![declared; spec.fields("name").len()])
    }

    fn conditional(&mut self, node: Node) {
        let (mark, condition) = (self.locals.mark(), node.field("condition"));
        for part in node.operands() {
            let expr = self.lower(part);
            let test = self.text(part);
            if Some(part) == condition
                && test.strip_prefix('!').unwrap_or(test).split('.').all(arrears_ir::text::is_identifier)
            {
                let taken = node.field("consequence").map(|body| node.at()..body.span().end);
                let other = node.field("alternative").map(|body| body.span());
                self.out.conditional(expr, test.starts_with('!'), taken, other);
            }
        }
        self.locals.unwind(mark);
    }

    /// Lowers a function in the current scope, and returns its first result.
    pub(super) fn signature_and_body(&mut self, node: Node) -> ExprId {
        node.field("type_parameters").into_iter().for_each(|it| self.type_parameters(it));
        // No parameter is in scope for the types of the others, or of the results.
        let mut named = node.field("parameters").map(|list| self.typed_names(list)).unwrap_or_default();
        // What is passed for a parameter becomes a value of its type. A pointer is never an interface.
        let passed = self.out.expr(Expr::Parameter);
        let types = node
            .field("parameters")
            .into_iter()
            .flat_map(|list| list.operands())
            .filter_map(|it| it.field("type"));
        for declared in types.filter(|&it| !self.text(it).contains(['*', '('])).collect::<Vec<_>>() {
            let declared = self.declared_type(declared);
            if !self.is_any(declared) {
                self.out.refer(passed, Usage::Argument(declared), node.at());
            }
        }
        for (_, declared) in &mut named {
            if self.is_any(*declared) {
                *declared = self.out.expr(Expr::Parameter);
            }
        }
        let results = match node.field("result") {
            Some(list) if list.kind() == "parameter_list" => self.typed_names(list),
            single => single.into_iter().map(|declared| (None, self.declared_type(declared))).collect(),
        };
        let receiver = node.field("receiver").map(|list| self.typed_names(list)).unwrap_or_default();
        for &(name, value) in receiver.iter().chain(&named).chain(&results) {
            name.into_iter().for_each(|name| self.locals.bind(self.text(name), value));
        }
        let outer = std::mem::replace(&mut self.results, results.iter().map(|&(_, value)| value).collect());
        node.field("body").into_iter().for_each(|body| _ = self.lower(body));
        std::mem::replace(&mut self.results, outer).first().copied().unwrap_or(ExprId::UNKNOWN)
    }

    fn is_any(&self, value: ExprId) -> bool {
        match self.out.ir.expr(value) {
            Expr::Perhaps(inner) | Expr::Instance(inner) => self.is_any(inner),
            expr => matches!(expr, Expr::Scoped(name) if name == "any"),
        }
    }

    /// Any type may have to supply a method that an interface lists, even one that nobody calls.
    pub(super) fn required_method(&mut self, element: Node) -> ExprId {
        let mark = self.locals.mark();
        element
            .field("name")
            .into_iter()
            .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, self.text(it), it.at()));
        let result = self.signature_and_body(element);
        self.locals.unwind(mark);
        result
    }

    fn typed_names<'t>(&mut self, list: Node<'t>) -> Vec<(Option<Node<'t>>, ExprId)> {
        let mut typed = Vec::new();
        for parameter in list.operands() {
            let mut value = parameter.field("type").map_or(ExprId::UNKNOWN, |it| self.declared_type(it));
            if parameter.kind() == "variadic_parameter_declaration" {
                value = self.out.expr(Expr::Perhaps(value));
            }
            let names = parameter.fields("name");
            typed.extend(names.is_empty().then_some((None, value)));
            typed.extend(names.into_iter().map(|name| (Some(name), value)));
        }
        typed
    }

    pub(super) fn type_parameters(&mut self, list: Node) {
        list.operands().into_iter().for_each(|parameter| self.bind_all(&parameter.fields("name"), &[]));
        for constraint in list.operands().into_iter().filter_map(|parameter| parameter.field("type")) {
            let (bound, passed) = (self.declared_type(constraint), self.out.expr(Expr::Parameter));
            if !self.is_any(bound) {
                self.out.refer(passed, Usage::Argument(bound), constraint.at());
            }
        }
    }

    /// A value of a type that stands in a signature.
    pub(super) fn declared_type(&mut self, node: Node) -> ExprId {
        self.value_of(node, Usage::Signature)
    }

    /// A value of the type. A slice, a map or a channel perhaps stands for what it holds.
    fn value_of(&mut self, node: Node, usage: Usage) -> ExprId {
        match node.kind() {
            "type_identifier" | "qualified_type" | "identifier" | "selector_expression" => {
                let named = self.lower(node);
                self.out.refer(named, usage, node.at());
                self.out.expr(Expr::Instance(named))
            }
            "interface_type" if node.operands().is_empty() => {
                let any = self.out.expr(Expr::Scoped("any".into()));
                self.out.expr(Expr::Instance(any))
            }
            "pointer_type" | "parenthesized_type" | "generic_type" | "type_elem" | "type_constraint" => {
                let parts: Vec<_> =
                    node.operands().into_iter().map(|part| self.value_of(part, usage)).collect();
                let first = parts.first().copied().unwrap_or(ExprId::UNKNOWN);
                if let (Expr::Instance(generic), Some(name)) = (self.out.ir.expr(first), node.field("type")) {
                    self.outline_types(generic, name, node);
                }
                first
            }
            "slice_type"
            | "array_type"
            | "implicit_length_array_type"
            | "map_type"
            | "channel_type"
            | "type_arguments"
            | "function_type"
            | "parameter_list" => {
                let parts: Vec<_> =
                    node.operands().into_iter().map(|part| self.value_of(part, usage)).collect();
                self.out.expr(Expr::Perhaps(parts.last().copied().unwrap_or(ExprId::UNKNOWN)))
            }
            "parameter_declaration" | "variadic_parameter_declaration" => {
                node.field("type").map_or(ExprId::UNKNOWN, |declared| self.value_of(declared, usage))
            }
            _ => {
                self.lower(node);
                ExprId::UNKNOWN
            }
        }
    }
}
