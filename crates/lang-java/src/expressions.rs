//! Expressions and types.

use tree_sitter::Node;

use super::Lowering;
use arrears_cst::Syntax;
use arrears_ir::text;
use arrears_ir::{Affixes, Computed, Expr, ExprId, Sort, Usage};

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "type_identifier" | "identifier"
                if self.local_supertypes.iter().any(|it| it.0 == self.text(node)) =>
            {
                let known = self.type_name(self.text(node), node.at());
                let object = self.local_object(Some(self.text(node)));
                self.out.typed(known, object)
            }
            "type_identifier" => self.type_name(self.text(node), node.at()),
            "scoped_type_identifier" if let Some(names) = self.dotted(node) => {
                self.qualified_type(&names, node.at())
            }
            "identifier" => self.name(self.text(node), node.at()),
            "this" | "super" if self.in_local_class => self.local_object(None),
            "this" => self.class.map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::This(class))),
            "super" => self.class.map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::Super(class))),
            "field_access" | "scoped_identifier" | "scoped_type_identifier" => self.selection(node),
            "method_invocation" => self.invocation(node),
            "object_creation_expression" => self.creation(node),
            "method_reference" => self.method_reference(node),
            "switch_expression" => self.switch(node),
            "lambda_expression" => self.lambda(node),
            "ternary_expression" => self.conditional(node),
            "assignment_expression" | "update_expression" => self.assignment(node),
            "string_literal" => {
                self.out.string(self.text(node).trim_matches('"'), node.at());
                ExprId::PLAIN
            }
            "binary_expression" => {
                self.operation(node);
                ExprId::PLAIN
            }
            "array_initializer" => {
                let items = Vec::from_iter(node.operands().into_iter().map(|it| self.lower(it)));
                self.out.collection(items)
            }
            "class_literal" => {
                let class = self.first_of(node);
                self.out.refer(class, Usage::Reified, node.at());
                self.note_scan(node, class);
                // A library may implement an interface that it is given.
                self.out.note_local_base(node.at()..node.span().end - ".class".len() as u32);
                class
            }
            "cast_expression" => {
                let mut value = node.field("value").map_or(ExprId::UNKNOWN, |value| self.lower(value));
                let declared = match node.fields("type")[..] {
                    [declared] if matches!(declared.kind(), "array_type" | "generic_type") => {
                        value = self.out.place_with(value);
                        self.type_of_holder(value, declared, Usage::Read)
                    }
                    [declared] => self.declared_type(declared, Usage::Read),
                    ref several => {
                        several.iter().for_each(|&declared| _ = self.lower(declared));
                        ExprId::UNKNOWN
                    }
                };
                self.out.typed(declared, value)
            }
            "parenthesized_expression" => self.first_of(node),
            "generic_type" => {
                let generic = self.first_of(node);
                self.outline_types(generic, node);
                generic
            }
            "array_type" => {
                let whole = self.first_of(node);
                self.out.expr(Expr::Perhaps(whole))
            }
            "array_access" => {
                let whole = self.first_of(node);
                let (known, item) = (self.out.expr(Expr::Perhaps(whole)), self.out.item(whole));
                self.out.typed(known, item)
            }
            "array_creation_expression" => {
                let parts = Vec::from_iter(node.operands().into_iter().map(|it| self.lower(it)));
                let known = self.out.expr(Expr::Perhaps(parts.first().copied().unwrap_or(ExprId::UNKNOWN)));
                let filled = node.field("value").and(parts.last().copied());
                let array = filled.unwrap_or_else(|| self.out.collection([]));
                self.out.typed(known, array)
            }
            kind if kind.ends_with("_literal") || matches!(kind, "true" | "false") => ExprId::PLAIN,
            "annotation" | "marker_annotation" => self.annotation(node),
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// A class that is no symbol, or an object of one, stands for the classes that it extends. With no name, it
    /// may be any such class so far.
    fn local_object(&mut self, name: Option<&str>) -> ExprId {
        let object = self.out.place_with(ExprId::UNKNOWN);
        for &(_, base) in self.local_supertypes.iter().filter(|it| name.is_none_or(|name| it.0 == name)) {
            self.out.assign(object, base, 0);
        }
        object
    }

    /// Lowers all the parts of a node, and returns the first.
    pub(super) fn first_of(&mut self, node: Node) -> ExprId {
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

    pub(super) fn unqualified(&mut self, name: &str, sort: Sort, offset: u32) -> ExprId {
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
            ("getField" | "getDeclaredField", Some(ends)) if ends.is_open() => {
                self.out.refer(receiver, Usage::Fields, offset);
            }
            ("getFields" | "getDeclaredFields", _) => self.out.refer(receiver, Usage::Fields, offset),
            ("getMethod" | "getDeclaredMethod" | "getField" | "getDeclaredField", Some(ends)) => {
                self.out.refer(receiver, Usage::Computed(ends), offset);
            }
            ("getMethods" | "getDeclaredMethods" | "getDeclaredClasses", _) => {
                self.out.refer(receiver, Usage::Computed(Affixes::default()), offset);
            }
            ("getSubTypesOf" | "getSubclasses" | "getClassesImplementing" | "findSubtypes", _) => {
                arguments.iter().for_each(|&base| self.out.refer(base, Usage::Subclasses, offset));
            }
            // These fill their argument.
            ("toArray" | "copyInto" | "drainTo", _)
                if first.is_some_and(|it| matches!(it.kind(), "identifier" | "field_access")) =>
            {
                let item = self.out.item(receiver);
                arguments.iter().take(1).for_each(|&it| self.out.put(it, item, offset));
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
            // `EnumSet.of` names the enum through its constants.
            ("of", _) if node.field("object").is_some_and(|it| self.text(it).ends_with("EnumSet")) => {
                let first =
                    self.out.expr(Expr::Perhaps(arguments.first().copied().unwrap_or(ExprId::UNKNOWN)));
                let result = self.out.call_with(callee, arguments.into_iter().collect(), offset);
                return self.out.typed(first, result);
            }
            _ => {}
        }
        let result = self.out.call_with(callee, arguments.into_iter().collect(), offset);
        self.outline_call(result, node)
    }

    /// Reaches every constant of the enum that a value is, belongs to, or holds a constant of.
    fn list_constants(&mut self, value: ExprId, offset: u32) {
        self.out.refer(value, Usage::Stored, offset);
        match self.out.ir.expr(value) {
            Expr::Member(inner, _) | Expr::Instance(inner) | Expr::Perhaps(inner) | Expr::Typed(inner, _) => {
                self.list_constants(inner, offset)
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
                self.out.refer(class, Usage::Extended, declared.at());
                // With no members, it is only there to carry its type arguments to run time.
                if part.operands().is_empty() && declared.kind() == "generic_type" {
                    self.declared_type(declared, Usage::Escapes);
                }
                self.local_supertypes.push(("", class));
                self.local_class(part);
                self.local_supertypes.retain(|it| *it != ("", class));
            } else if part.end_byte() < declared.start_byte() && !part.kind().contains("annotation") {
                // In `outer.new Inner()`, the class is a member of the object.
                let outer = self.lower(part);
                let name = text::identifiers(self.text(declared)).next().unwrap_or_default();
                class = self.out.member(outer, name, declared.at());
            } else {
                self.lower(part);
            }
        }
        let arguments = self.arguments(node, class);
        let made = self.out.call_with(class, arguments.into_iter().collect(), node.at());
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

    /// What to look a variable's members up on, and its initial value.
    pub(super) fn variable(
        &mut self,
        declaration: Node,
        declarator: Node,
        usage: Usage,
        holder: ExprId,
    ) -> (ExprId, ExprId) {
        let initial = declarator.field("value").map_or(ExprId::PLAIN, |value| self.lower(value));
        let known = match declaration.field("type") {
            Some(declared) if self.text(declared) != "var" => {
                let value = self.type_of_holder(holder, declared, usage);
                let is_loose = self.text(declared) == "Object" || self.text(declared).starts_with("Class<");
                match declarator.field("dimensions") {
                    None if !is_loose => value,
                    None => self.out.expr(Expr::Perhaps(initial)),
                    Some(_) => self.out.expr(Expr::Perhaps(value)),
                }
            }
            _ => initial,
        };
        (known, initial)
    }

    pub(super) fn bind(&mut self, declarator: Node, value: ExprId) {
        declarator.field("name").into_iter().for_each(|name| self.locals.bind(self.text(name), value));
    }

    pub(super) fn annotations_of(&mut self, node: Node) {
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
        self.types_in(node, usage, &mut Vec::new())
    }

    /// The same, for a place, a field or a class that is declared with it.
    pub(super) fn type_of_holder(&mut self, holder: ExprId, node: Node, usage: Usage) -> ExprId {
        let mut classes = Vec::new();
        let whole = self.types_in(node, usage, &mut classes);
        self.out.declare_inner_types(holder, whole, &classes);
        whole
    }

    fn types_in(&mut self, node: Node, usage: Usage, classes: &mut Vec<ExprId>) -> ExprId {
        match node.kind() {
            "type_identifier" | "scoped_type_identifier" => {
                let named = self.lower(node);
                self.out.refer(named, usage, node.at());
                classes.push(named);
                self.out.expr(Expr::Instance(named))
            }
            "annotation" | "marker_annotation" => self.annotation(node),
            kind => {
                let parts: Vec<_> =
                    node.operands().into_iter().map(|it| self.types_in(it, usage, classes)).collect();
                let first = parts.first().copied().unwrap_or(ExprId::UNKNOWN);
                if let (Expr::Instance(generic), "generic_type") = (self.out.ir.expr(first), kind) {
                    self.outline_types(generic, node);
                }
                if kind == "generic_type" { first } else { self.out.expr(Expr::Perhaps(first)) }
            }
        }
    }
}
