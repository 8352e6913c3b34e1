//! Expressions and types.

use tree_sitter::Node;

use super::calls::TYPES;
use super::{Lowering, is_basic, is_predeclared};
use arrears_cst::Syntax;
use arrears_ir::{Arguments, Expr, ExprId, Sign, Usage};
use arrears_model::Name;

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => return self.name(node),
            "selector_expression" => return self.selection(node, "operand", "field"),
            "qualified_type" => return self.selection(node, "package", "name"),
            "call_expression" => return self.call(node),
            "composite_literal" => {
                let made = node.field("type").map_or(ExprId::UNKNOWN, |it| self.value_of(it, Usage::Read));
                let Some(body) = node.field("body") else { return made };
                self.outline_literal(made, node, body);
                let whole = self.literal(body, made);
                // What it lacks, it gives as an empty value.
                if let Some(declared) =
                    node.field("type").filter(|it| matches!(it.kind(), "array_type" | "map_type"))
                {
                    let empty = self.zero(declared, made);
                    let item = self.out.item(empty);
                    self.out.put(whole, item, node.at());
                }
                return whole;
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                let made = node.field("type").map_or(ExprId::UNKNOWN, |it| self.value_of(it, Usage::Read));
                node.field("type").into_iter().for_each(|it| self.note_assertion(it));
                let value =
                    node.field("operand").map_or(ExprId::UNKNOWN, |operand| self.convert(operand, made));
                self.outline_conversion(made, node);
                return self.out.typed(made, value);
            }
            // A pointer is taken for what it points to.
            "unary_expression" | "parenthesized_expression" | "variadic_argument" | "literal_element" => {
                let inner = self.first_of(node);
                return if self.text(node).starts_with("<-") { self.item_of(inner) } else { inner };
            }
            "index_expression" => {
                let whole = self.first_of(node);
                return self.item_of(whole);
            }
            "slice_expression" | "generic_type" | "type_instantiation_expression" => {
                let whole = self.first_of(node);
                let known = self.out.expr(Expr::Perhaps(whole));
                return self.out.typed(known, whole);
            }
            "func_literal" => {
                let (mark, outer) = (self.locals.mark(), self.out.deferred);
                self.out.deferred |= node.parent().is_none_or(|parent| parent.kind() != "call_expression");
                let (result, code) = self.signature_and_body(node);
                self.out.deferred = outer;
                self.locals.unwind(mark);
                let known = self.out.expr(Expr::Perhaps(result));
                return self.out.typed(known, code);
            }
            "interpreted_string_literal" | "raw_string_literal" => {
                self.out.string(self.text(node).trim_matches(['"', '`']), node.at());
                return ExprId::PLAIN;
            }
            "binary_expression" | "false" | "float_literal" | "imaginary_literal" | "int_literal"
            | "iota" | "nil" | "rune_literal" | "true" => {
                self.first_of(node);
                return ExprId::PLAIN;
            }
            "method_elem" => _ = self.required_method(node),
            // The names in a function type, or of a struct's fields, bind nothing.
            "parameter_declaration" | "variadic_parameter_declaration" | "field_declaration" => {
                // A struct with no name converts to any that has the same fields.
                for name in node.fields("name").into_iter().filter(|_| node.kind() == "field_declaration") {
                    self.spell_field(ExprId::UNKNOWN, name);
                }
                node.field("type").into_iter().for_each(|declared| _ = self.lower(declared));
            }
            _ => self.statement(node),
        }
        ExprId::UNKNOWN
    }

    pub(super) fn note_assertion(&mut self, asserted: Node) {
        let name = self.text(asserted).split('[').next().and_then(|it| it.rsplit('.').next());
        self.out.clue(Sign::Asserts(name.unwrap_or_default().into()), asserted.at());
    }

    /// Only a field that other packages cannot see can be reported.
    fn spell_field(&mut self, of: ExprId, name: Node) {
        if !super::is_exported(self.text(name)) {
            self.out.member(of, self.text(name), name.at());
        }
    }

    /// Lowers all the parts of a node, and returns the first.
    pub(super) fn first_of(&mut self, node: Node) -> ExprId {
        let mut exprs = node.operands().into_iter().map(|part| self.lower(part));
        let first = exprs.next().unwrap_or(ExprId::UNKNOWN);
        exprs.for_each(drop);
        first
    }

    fn name(&mut self, node: Node) -> ExprId {
        match self.text(node) {
            name if let Some(local) = self.locals.get(name) => local,
            name if name == "_" || is_basic(name) => {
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

    /// The type of a slice, a map or a channel perhaps stands for that of its items.
    pub(super) fn item_of(&mut self, whole: ExprId) -> ExprId {
        let (known, item) = (self.out.expr(Expr::Perhaps(whole)), self.out.item(whole));
        self.out.typed(known, item)
    }

    /// Lowers a value that is given the type of `target`. That is how the linker learns that one of our types
    /// may have become somebody else's interface.
    pub(super) fn convert(&mut self, value: Node, target: ExprId) -> ExprId {
        let expr = self.lower(value);
        self.note_conversion(expr, target, value);
        expr
    }

    pub(super) fn note_conversion(&mut self, value: ExprId, target: ExprId, at: Node) {
        if target != ExprId::UNKNOWN {
            self.out.refer(value, Usage::Converted(target), at.at());
        }
    }

    /// The inside of a composite literal that makes `made`.
    fn elements(&mut self, body: Node, made: ExprId, is_outermost: bool) -> Vec<(Option<Name>, ExprId)> {
        let shape = self.out.ir.expr(made);
        let (mut items, mut rows) = (Vec::new(), Vec::new());
        let elements = body.operands();
        if !matches!(shape, Expr::Perhaps(_)) && elements.iter().any(|it| it.field("key").is_none()) {
            self.out.clue(Sign::Positional(elements.len() as u16), body.at());
        }
        for element in elements {
            let (key, value) = (element.field("key"), element.field("value").unwrap_or(element));
            let (mut name, mut target) = (None, made);
            match key.and_then(|key| key.operands().first().copied()) {
                Some(key) if key.kind() == "identifier" && !matches!(shape, Expr::Perhaps(_)) => {
                    name = Some(Name::from(self.text(key)));
                    self.spell_field(made, key);
                    if made == ExprId::UNKNOWN {
                        // It may be a map, and this a variable. A field's name is most often nothing else.
                        let named = self.out.expr(Expr::Scoped(self.text(key).into()));
                        let local = self.locals.get(self.text(key));
                        if local.is_none() {
                            self.out.refer(named, Usage::Key(made), key.at());
                        }
                        let key = local.unwrap_or(named);
                        items.extend(
                            (is_outermost || !matches!(self.out.ir.expr(key), Expr::Scoped(_)))
                                .then_some((None, key)),
                        );
                    } else {
                        let constant = self.out.expr(Expr::Scoped(self.text(key).into()));
                        self.out.refer(constant, Usage::Key(made), key.at());
                        // In a named map, it is a variable.
                        items.extend(
                            self.locals
                                .get(self.text(key))
                                .filter(|_| self.text(key) != self.text(value))
                                .map(|it| (Some(TYPES.into()), it)),
                        );
                        target = self.out.expr(Expr::Member(made, self.text(key).into()));
                    }
                }
                key => items.extend(key.map(|key| (None, self.element(key, made)))),
            }
            for value in value.operands() {
                // The rows of a table are followed as one.
                if made == ExprId::UNKNOWN && value.kind() == "literal_value" {
                    rows.extend(self.elements(value, made, false));
                } else {
                    items.push((name, self.element(value, target)));
                }
            }
        }
        items.extend((!rows.is_empty()).then(|| (None, self.out.record(rows))));
        items
    }

    fn literal(&mut self, body: Node, made: ExprId) -> ExprId {
        let items = self.elements(body, made, true);
        let value = match self.out.ir.expr(made) {
            Expr::Instance(named) => {
                let mut arguments = Arguments::default();
                for &(name, value) in &items {
                    match name {
                        Some(name) => arguments.name(&name, value),
                        None => arguments.push(value),
                    }
                }
                let made = self.out.apply(named, arguments, body.at());
                self.with_fields(named, made, items)
            }
            Expr::Perhaps(_) => self.out.collection(items.into_iter().map(|it| it.1)),
            _ => self.out.record(items),
        };
        self.out.typed(made, value)
    }

    /// No rule follows the fields of another module's struct, so a record holds them beside it.
    fn with_fields(&mut self, named: ExprId, made: ExprId, fields: Vec<(Option<Name>, ExprId)>) -> ExprId {
        if !matches!(self.out.ir.expr(named), Expr::Member(..)) {
            return made;
        }
        let fields = self.out.record(fields);
        self.out.either(made, fields)
    }

    fn element(&mut self, value: Node, target: ExprId) -> ExprId {
        match self.out.ir.expr(target) {
            _ if value.kind() != "literal_value" => self.convert(value, target),
            Expr::Perhaps(item) => self.literal(value, item),
            Expr::Unknown => self.literal(value, target),
            // It is an item of a named slice or map, whose type stands elsewhere.
            _ => {
                let item = self.literal(value, ExprId::UNKNOWN);
                self.out.refer(item, Usage::Escapes, value.at());
                ExprId::UNKNOWN
            }
        }
    }

    /// What a variable of the type holds before anything is assigned to it.
    pub(super) fn zero(&mut self, declared: Node, known: ExprId) -> ExprId {
        match (declared.kind(), self.out.ir.expr(known)) {
            ("array_type" | "channel_type" | "map_type" | "slice_type", shape) => {
                let item = if let Expr::Perhaps(item) = shape {
                    self.out.typed(item, ExprId::PLAIN)
                } else {
                    ExprId::PLAIN
                };
                self.out.collection([item])
            }
            ("struct_type", _) => self.out.record(Vec::new()),
            ("qualified_type", Expr::Instance(named)) => {
                let value = self.with_fields(named, known, Vec::new());
                self.out.typed(known, value)
            }
            ("generic_type" | "qualified_type" | "type_identifier", _)
                if !is_predeclared(self.text(declared)) =>
            {
                known
            }
            _ => self.out.typed(known, ExprId::PLAIN),
        }
    }

    /// A value of a type that stands in a signature.
    pub(super) fn declared_type(&mut self, node: Node) -> ExprId {
        self.value_of(node, Usage::Signature)
    }

    /// A value of the type. A slice, a map or a channel perhaps stands for what it holds.
    pub(super) fn value_of(&mut self, node: Node, usage: Usage) -> ExprId {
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
                let own = node.operands().into_iter().filter(|it| it.kind() != "type_arguments");
                let parts: Vec<_> = own.map(|part| self.value_of(part, usage)).collect();
                let first = parts.first().copied().unwrap_or(ExprId::UNKNOWN);
                if let (Expr::Instance(generic), Some(name)) = (self.out.ir.expr(first), node.field("type")) {
                    self.outline_types(generic, name, node);
                }
                // Its methods can make values of the types that it is given.
                for argument in node.field("type_arguments").iter().flat_map(Syntax::operands) {
                    let given = self.out.expr(Expr::Member(first, TYPES.into()));
                    let value = self.value_of(argument, usage);
                    self.out.assign(given, value, argument.at());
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
