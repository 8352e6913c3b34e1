//! Statements, expressions and types, lowered to expressions.

use tree_sitter::Node;

use super::Lowering;
use arrears_cst::Syntax;
use arrears_ir::text;
use arrears_ir::{Affixes, Computed, Expr, ExprId, Sort, Usage};

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" if self.locals.get(self.text(node)).is_none() => {
                self.unqualified(self.text(node), Sort::Type, node.at())
            }
            "identifier" | "type_identifier" => self.name(self.text(node), node.at()),
            "this" | "super" if self.in_local_class => ExprId::UNKNOWN,
            "this" => self.class.map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::This(class))),
            "super" => self.class.map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::Super(class))),
            "field_access" | "scoped_identifier" | "scoped_type_identifier" => self.selection(node),
            "method_invocation" => self.invocation(node),
            "object_creation_expression" => self.creation(node),
            "method_reference" => {
                self.out.note_lambda(node.at());
                let parts = node.operands();
                let object = parts.first().map_or(ExprId::UNKNOWN, |&object| self.lower(object));
                match parts.get(1..).and_then(<[_]>::last).filter(|name| name.kind() == "identifier") {
                    Some(&name) => _ = self.out.member(object, self.text(name), name.at()),
                    None => _ = self.out.call(object, node.at()),
                }
                ExprId::UNKNOWN
            }
            "class_literal" => {
                let class = self.first_of(node);
                self.out.refer(class, Usage::Reified, node.at());
                class
            }
            "cast_expression" => {
                node.field("value").into_iter().for_each(|value| _ = self.lower(value));
                match node.fields("type")[..] {
                    [declared] => self.declared_type(declared, Usage::Read),
                    ref several => {
                        several.iter().for_each(|&declared| _ = self.lower(declared));
                        ExprId::UNKNOWN
                    }
                }
            }
            "parenthesized_expression" => self.first_of(node),
            "generic_type" => {
                let generic = self.first_of(node);
                self.outline_types(generic, node);
                generic
            }
            "array_access" | "array_type" | "array_creation_expression" => {
                let whole = self.first_of(node);
                self.out.expr(Expr::Perhaps(whole))
            }
            "annotation" | "marker_annotation" => self.annotation(node),
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            "string_literal" => self.out.string(self.text(node).trim_matches('"'), node.at()),
            "binary_expression" => self.operation(node),
            "assignment_expression" | "update_expression" => {
                let target = node.operands().first().map_or("", |&target| self.text(target));
                if self.locals.get(target).is_none() {
                    self.out.changes_this();
                }
                self.first_of(node);
            }
            "if_statement" | "ternary_expression" => self.conditional(node),
            "local_variable_declaration" | "field_declaration" | "resource"
                if node.field("type").is_some() =>
            {
                let declarators = node.fields("declarator");
                for declarator in declarators.iter().copied().chain(declarators.is_empty().then_some(node)) {
                    let value = self.variable(node, declarator, Usage::Read);
                    self.bind(declarator, value);
                }
                self.annotations_of(node);
            }
            "formal_parameter" | "spread_parameter" | "catch_formal_parameter" => {
                self.parameter(node, Usage::Read)
            }
            "enhanced_for_statement" => {
                let mark = self.locals.mark();
                self.annotations_of(node);
                let value = self.variable(node, node, Usage::Read);
                let is_inferred = node.field("type").is_some_and(|it| self.text(it) == "var");
                self.bind(node, if is_inferred { ExprId::UNKNOWN } else { value });
                node.field("body").into_iter().for_each(|body| _ = self.lower(body));
                self.locals.unwind(mark);
            }
            "lambda_expression" => self.lambda(node),
            kind @ ("block" | "for_statement" | "catch_clause" | "switch_block" | "constructor_body") => {
                let statements = matches!(kind, "block" | "constructor_body")
                    .then_some(node)
                    .into_iter()
                    .flat_map(|it| it.operands());
                self.out.note_block(statements.map(|it| it.span()));
                let mark = self.locals.mark();
                self.first_of(node);
                self.locals.unwind(mark);
            }
            // A resource is not in scope for the `catch` and `finally` clauses.
            "try_with_resources_statement" => {
                let (mark, parts) = (self.locals.mark(), node.operands());
                parts.iter().take(2).for_each(|&part| _ = self.lower(part));
                self.locals.unwind(mark);
                parts.iter().skip(2).for_each(|&part| _ = self.lower(part));
            }
            // The constants of the enum that is switched on need no import.
            "switch_label" => {
                for label in node.operands() {
                    if label.kind() == "identifier" {
                        self.out.member(ExprId::UNKNOWN, self.text(label), label.at());
                    }
                    self.lower(label);
                }
            }
            "explicit_constructor_invocation" => {
                let class = self.class.filter(|_| !self.in_local_class).map(|it| self.out.declaration(it));
                let base = class.and_then(|it| it.supertypes.first()).map_or(ExprId::UNKNOWN, |it| it.expr);
                let before = ["object", "type_arguments"].into_iter().filter_map(|it| node.field(it));
                before.for_each(|part| _ = self.lower(part));
                self.arguments(node, base);
            }
            "method_declaration" | "constructor_declaration" => self.local_method(node),
            "class_declaration" | "record_declaration" | "enum_declaration" | "interface_declaration" => {
                self.bind(node, ExprId::UNKNOWN);
                self.outline_local_class(node);
                let parts = node.operands().into_iter().filter(|part| part.kind() != "identifier");
                let (mark, body) = (self.locals.mark(), node.field("body"));
                parts.for_each(|part| {
                    if Some(part) == body { self.local_class(part) } else { _ = self.lower(part) }
                });
                self.locals.unwind(mark);
            }
            "break_statement" | "continue_statement" => {}
            // A pattern's variable is left unbound, since its scope follows the flow of control. If
            // it hides a field, it must not take on that field's type.
            "instanceof_expression" | "type_pattern" | "record_pattern_component" => {
                for part in node.operands() {
                    let is_binding = part.kind() == "identifier" && Some(part) != node.field("left");
                    match is_binding {
                        true => self.shadow(part),
                        false => _ = self.lower(part),
                    }
                }
            }
            _ => _ = self.first_of(node),
        }
    }

    /// Makes a name mean what it did before, or anything else.
    fn shadow(&mut self, name: Node) {
        let hidden = self.name(self.text(name), name.at());
        let either = self.out.expr(Expr::Perhaps(hidden));
        self.locals.bind(self.text(name), either);
    }

    /// Lowers all the parts of a node, and returns the first.
    fn first_of(&mut self, node: Node) -> ExprId {
        let mut exprs = node.operands().into_iter().map(|part| self.lower(part));
        let first = exprs.next().unwrap_or(ExprId::UNKNOWN);
        exprs.for_each(drop);
        first
    }

    pub(super) fn name(&mut self, name: &str, offset: u32) -> ExprId {
        match self.locals.get(name) {
            // A local class may have a field that hides the variable.
            Some(local) if self.in_local_class => self.out.expr(Expr::Perhaps(local)),
            // A type parameter hides no field.
            Some(ExprId::UNKNOWN) if super::is_class_name(name) => {
                self.out.member(ExprId::UNKNOWN, name, offset);
                ExprId::UNKNOWN
            }
            Some(local) => local,
            None => self.unqualified(name, Sort::Value, offset),
        }
    }

    fn unqualified(&mut self, name: &str, sort: Sort, offset: u32) -> ExprId {
        let expr =
            self.class.map_or(Expr::Scoped(name.into()), |class| Expr::Within(class, name.into(), sort));
        let expr = self.out.read(expr, offset);
        // A local class may have, or inherit, a member that hides the one we find.
        if self.in_local_class {
            self.out.member(ExprId::UNKNOWN, name, offset);
            if !super::is_class_name(name) {
                return self.out.expr(Expr::Perhaps(expr));
            }
        }
        expr
    }

    fn selection(&mut self, node: Node) -> ExprId {
        if let Some(names) = self.dotted(node) {
            return self.qualified(&names, node.at());
        }
        let parts = node.operands();
        let [first, middle @ .., last] = &parts[..] else { return ExprId::UNKNOWN };
        let object = self.lower(*first);
        middle.iter().for_each(|&part| _ = self.lower(part));
        match last.kind() {
            "this" => self.out.expr(Expr::Instance(object)),
            _ if first.kind() == "this" && !self.in_local_class => {
                self.unqualified(self.text(*last), Sort::Value, last.at())
            }
            _ => self.out.member(object, self.text(*last), last.at()),
        }
    }

    fn invocation(&mut self, node: Node) -> ExprId {
        let Some(name_node) = node.field("name") else { return ExprId::UNKNOWN };
        let (name, offset) = (self.text(name_node), name_node.at());
        let object = node.field("object").map(|object| self.lower(object));
        node.field("type_arguments").into_iter().for_each(|types| _ = self.lower(types));
        let callee = match object {
            Some(object) => self.out.member(object, name, offset),
            None => self.unqualified(name, Sort::Callee, offset),
        };
        let arguments = self.arguments(node, callee);
        let first = node.field("arguments").and_then(|list| list.operands().first().copied());
        let computed = first.filter(|it| it.kind() != "string_literal").map(|it| self.affixes(it));
        let receiver =
            object.or(self.class.map(|it| self.out.expr(Expr::This(it)))).unwrap_or(ExprId::UNKNOWN);
        match (name, computed) {
            ("getClass", _) => return self.out.expr(Expr::Perhaps(receiver)),
            ("forName" | "loadClass", Some(ends))
                if node.field("object").is_none_or(|it| self.text(it) != "Charset") =>
            {
                self.out.import_computed(Computed::Between(ends), offset);
            }
            ("getMethod" | "getDeclaredMethod" | "getField" | "getDeclaredField", Some(ends)) => {
                self.out.refer(receiver, Usage::Computed(ends), offset);
            }
            (
                "getMethods" | "getDeclaredMethods" | "getFields" | "getDeclaredFields"
                | "getDeclaredClasses",
                _,
            ) => {
                self.out.refer(receiver, Usage::Computed(Affixes::default()), offset);
            }
            ("getSubTypesOf" | "getSubclasses" | "getClassesImplementing" | "findSubtypes", _) => {
                arguments.iter().for_each(|&base| self.out.refer(base, Usage::Subclasses, offset));
            }
            // An enum's own overload may stand beside the one that it is given.
            ("valueOf" | "getDeclaringClass" | "getEnumConstants", _) => {
                self.list_constants(receiver, offset)
            }
            ("range" | "complementOf", _)
                if node.field("object").is_some_and(|it| self.text(it).ends_with("EnumSet")) =>
            {
                arguments.iter().for_each(|&it| self.list_constants(it, offset));
            }
            // A collection stands for what is in it, so that handing it on hands on its items.
            ("of" | "asList" | "singletonList", _) => {
                let result = self.out.call(callee, offset);
                return self.out.holding([arguments, vec![result]].concat());
            }
            _ => {}
        }
        let result = self.out.call(callee, offset);
        self.outline_call(result, node)
    }

    /// Reaches every constant of the enum that a value is, belongs to, or holds a constant of.
    fn list_constants(&mut self, value: ExprId, offset: u32) {
        self.out.refer(value, Usage::Stored, offset);
        match self.out.ir.expr(value) {
            Expr::Member(inner, _) | Expr::Instance(inner) | Expr::Perhaps(inner) => {
                self.list_constants(inner, offset)
            }
            Expr::Holding(left, right) if left == right => self.list_constants(left, offset),
            Expr::Holding(left, right) => {
                [left, right].into_iter().for_each(|it| self.list_constants(it, offset))
            }
            _ => {}
        }
    }

    fn creation(&mut self, node: Node) -> ExprId {
        let Some(declared) = node.field("type") else { return ExprId::UNKNOWN };
        let mut class = self.lower(declared);
        let mut is_anonymous = false;
        for part in node.operands().into_iter().filter(|&it| it != declared && it.kind() != "argument_list") {
            if part.kind() == "class_body" {
                is_anonymous = true;
                self.out.note_local_base(declared.span());
                self.local_class(part);
            } else if part.end_byte() < declared.start_byte() && !part.kind().contains("annotation") {
                // In `outer.new Inner()`, the class is a member of the object.
                let outer = self.lower(part);
                let name = text::identifiers(self.text(declared)).next().unwrap_or_default();
                class = self.out.member(outer, name, declared.at());
            } else {
                self.lower(part);
            }
        }
        self.arguments(node, class);
        let made = self.out.call(class, node.at());
        if is_anonymous { self.out.expr(Expr::Perhaps(made)) } else { self.outline_call(made, node) }
    }

    pub(super) fn arguments(&mut self, node: Node, callee: ExprId) -> Vec<ExprId> {
        node.field("arguments").iter().flat_map(Syntax::operands).map(|it| self.pass(it, callee)).collect()
    }

    pub(super) fn pass(&mut self, value: Node, callee: ExprId) -> ExprId {
        let expr = self.lower(value);
        self.out.refer(expr, Usage::Argument(callee), value.at());
        expr
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operation(&mut self, mut node: Node) {
        let ends = self.affixes(node);
        // `"com.shop.plugins." + name` is a class name in the making, wherever it ends up.
        if ends.prefix.matches('.').count() > 1
            && ends.prefix.split('.').all(|it| it.is_empty() || text::is_identifier(it))
        {
            self.out.import_computed(Computed::Between(ends), node.at());
        }
        let mut operands = Vec::new();
        while let (Some(left), "binary_expression") = (node.field("left"), node.kind()) {
            operands.extend(node.field("right"));
            node = left;
        }
        std::iter::once(node).chain(operands.into_iter().rev()).for_each(|operand| _ = self.lower(operand));
    }

    /// The fixed ends of a string that is built with `+`.
    fn affixes(&self, string: Node) -> Affixes {
        let literal = |node: Option<Node>| {
            node.filter(|it| it.kind() == "string_literal").map_or("", |it| self.text(it).trim_matches('"'))
        };
        let first = std::iter::successors(Some(string), |node| node.field("left")).last();
        Affixes::new(literal(first), literal(string.field("right")))
    }

    fn conditional(&mut self, node: Node) {
        let condition = node.field("condition");
        for part in node.operands() {
            let test = self.text(part).trim_start_matches('(').trim_end_matches(')');
            let names: Vec<_> = test.strip_prefix('!').unwrap_or(test).split('.').take(4).collect();
            let is_name = names.len() <= 3
                && names.iter().all(|name| text::is_identifier(name))
                && !matches!(names[0], "this" | "super" | "true" | "false");
            if Some(part) != condition || !is_name {
                self.lower(part);
                continue;
            }
            let expr = self.qualified(&names, part.at());
            let start = |body: &Node| if node.kind() == "if_statement" { node.at() } else { body.at() };
            let taken = node.field("consequence").map(|body| start(&body)..body.span().end);
            self.out.conditional(
                expr,
                test.starts_with('!'),
                taken,
                node.field("alternative").map(|it| it.span()),
            );
        }
    }

    fn lambda(&mut self, node: Node) {
        self.out.note_lambda(node.at());
        let (mark, outer) = (self.locals.mark(), std::mem::replace(&mut self.out.deferred, true));
        let parameters = node.field("parameters").into_iter();
        for parameter in
            parameters.flat_map(|it| if it.kind() == "identifier" { [it][..].into() } else { it.operands() })
        {
            match parameter.kind() {
                "identifier" => self.locals.bind(self.text(parameter), ExprId::UNKNOWN),
                _ => self.parameter(parameter, Usage::Read),
            }
        }
        node.field("body").into_iter().for_each(|body| _ = self.lower(body));
        self.out.deferred = outer;
        self.locals.unwind(mark);
    }

    /// The body of a class that is no symbol.
    pub(super) fn local_class(&mut self, body: Node) {
        let (mark, outer) = (self.locals.mark(), (self.in_local_class, self.out.deferred));
        (self.in_local_class, self.out.deferred) = (true, true);
        self.first_of(body);
        (self.in_local_class, self.out.deferred) = outer;
        self.locals.unwind(mark);
    }

    /// It may override a method of ours, which then has to stay.
    fn local_method(&mut self, node: Node) {
        let mark = self.locals.mark();
        node.field("name")
            .into_iter()
            .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, self.text(it), it.at()));
        self.annotations_of(node);
        self.routine(node, Usage::Read);
        self.locals.unwind(mark);
    }

    /// Lowers a signature and its body in the current scope, and returns a value of the result type.
    pub(super) fn routine(&mut self, node: Node, usage: Usage) -> ExprId {
        node.field("type_parameters").into_iter().for_each(|it| self.type_parameters(it));
        let declared = node.field("type");
        let result = declared.map_or(ExprId::UNKNOWN, |declared| self.declared_type(declared, usage));
        for part in node.operands().into_iter().filter(|&part| Some(part) != declared) {
            match part.kind() {
                "modifiers" | "type_parameters" => {}
                "identifier" if Some(part) == node.field("name") => {}
                "formal_parameters" => part.operands().into_iter().for_each(|it| self.parameter(it, usage)),
                _ => _ = self.lower(part),
            }
        }
        result
    }

    fn parameter(&mut self, node: Node, usage: Usage) {
        self.annotations_of(node);
        let value = self.type_of_parameter(node, usage);
        let declarator = node.operands().into_iter().find(|it| it.kind() == "variable_declarator");
        self.bind(declarator.unwrap_or(node), value);
    }

    pub(super) fn type_of_parameter(&mut self, node: Node, usage: Usage) -> ExprId {
        let is_type =
            |part: &Node| part.kind().ends_with("_type") || part.kind().ends_with("type_identifier");
        let Some(declared) = node.operands().into_iter().find(is_type) else { return ExprId::UNKNOWN };
        let value = self.declared_type(declared, usage);
        // A parameter that can be anything may be on its way to a library.
        let is_generic = self.locals.get(self.text(declared)).is_some();
        match self.text(declared) {
            name if is_generic || name == "Object" || name.starts_with("Class<") => {
                self.out.expr(Expr::Parameter)
            }
            _ if node.kind() == "formal_parameter" && node.field("dimensions").is_none() => value,
            _ => self.out.expr(Expr::Perhaps(value)),
        }
    }

    /// What a variable holds: a value of its declared type, or else its initial value.
    pub(super) fn variable(&mut self, declaration: Node, declarator: Node, usage: Usage) -> ExprId {
        let initial = declarator.field("value").map_or(ExprId::UNKNOWN, |value| self.lower(value));
        match declaration.field("type") {
            Some(declared) if self.text(declared) != "var" => {
                let value = self.declared_type(declared, usage);
                let is_loose = self.text(declared) == "Object" || self.text(declared).starts_with("Class<");
                match declarator.field("dimensions") {
                    None if !is_loose => value,
                    None => self.out.expr(Expr::Perhaps(initial)),
                    Some(_) => self.out.expr(Expr::Perhaps(value)),
                }
            }
            _ => initial,
        }
    }

    fn bind(&mut self, declarator: Node, value: ExprId) {
        declarator.field("name").into_iter().for_each(|name| self.locals.bind(self.text(name), value));
    }

    fn annotations_of(&mut self, node: Node) {
        node.named_child(0)
            .filter(|it| it.kind() == "modifiers")
            .into_iter()
            .for_each(|it| _ = self.first_of(it));
    }

    pub(super) fn type_parameters(&mut self, list: Node) {
        for parameter in list.operands() {
            let name = parameter.operands().into_iter().find(|part| part.kind() == "type_identifier");
            name.into_iter().for_each(|name| self.locals.bind(self.text(name), ExprId::UNKNOWN));
        }
        self.first_of(list);
    }

    /// A value of the type. `usage` applies to each class that the type names.
    pub(super) fn declared_type(&mut self, node: Node, usage: Usage) -> ExprId {
        match node.kind() {
            "type_identifier" | "scoped_type_identifier" => {
                let named = self.lower(node);
                self.out.refer(named, usage, node.at());
                self.out.expr(Expr::Instance(named))
            }
            "annotation" | "marker_annotation" => self.annotation(node),
            kind => {
                let parts: Vec<_> =
                    node.operands().into_iter().map(|it| self.declared_type(it, usage)).collect();
                let first = parts.first().copied().unwrap_or(ExprId::UNKNOWN);
                if let (Expr::Instance(generic), "generic_type") = (self.out.ir.expr(first), kind) {
                    self.outline_types(generic, node);
                }
                if kind == "generic_type" { first } else { self.out.expr(Expr::Perhaps(first)) }
            }
        }
    }
}
