//! Expressions, but for calls.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Computed, Expr, ExprId, Sort, Usage, text};
use tree_sitter::Node;

use super::Lowering;

/// The methods that the compiler calls for a piece of syntax.
const IMPLIED: &[(&str, &[&str])] = &[
    ("await_expression", &["GetAwaiter", "GetResult", "OnCompleted", "UnsafeOnCompleted"]),
    ("collection_expression", &["Add", "GetEnumerator"]),
    ("element_access_expression", &["Slice"]),
    ("fixed_statement", &["GetPinnableReference"]),
    (
        "foreach_statement",
        &["GetEnumerator", "GetAsyncEnumerator", "MoveNext", "MoveNextAsync", "GetAwaiter"],
    ),
    ("initializer_expression", &["Add"]),
    ("interpolation", &["AppendFormatted", "AppendLiteral"]),
    ("list_pattern", &["Slice"]),
    ("parenthesized_variable_designation", &["Deconstruct"]),
    ("positional_pattern_clause", &["Deconstruct"]),
    (
        "query_expression",
        &[
            "Cast",
            "GroupBy",
            "GroupJoin",
            "Join",
            "OrderBy",
            "OrderByDescending",
            "Select",
            "SelectMany",
            "ThenBy",
            "ThenByDescending",
            "Where",
        ],
    ),
    ("tuple_expression", &["Deconstruct"]),
];

impl Lowering<'_> {
    pub(super) fn imply(&mut self, node: Node) {
        let implied = IMPLIED.iter().filter(|it| it.0 == node.kind()).flat_map(|it| it.1);
        implied.for_each(|name| _ = self.out.member(ExprId::UNKNOWN, name, node.at()));
    }

    pub(super) fn lower(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => return self.name(self.identifier(node), node.at()),
            "member_access_expression" | "member_binding_expression" => {
                return self.selection(node, Usage::Read).0;
            }
            "invocation_expression" => return self.invocation(node),
            _ => self.imply(node),
        }
        match node.kind() {
            "this" => self.class.map_or(ExprId::UNKNOWN, |it| self.out.expr(Expr::This(it))),
            "base" => self.class.map_or(ExprId::UNKNOWN, |it| self.out.expr(Expr::Super(it))),
            "generic_name" => self.selection(node, Usage::Read).0,
            "qualified_name" | "alias_qualified_name" => self.named_type(node, Usage::Read),
            "object_creation_expression" | "implicit_object_creation_expression" => {
                self.creation(node, ExprId::UNKNOWN)
            }
            "conditional_access_expression" => self.conditional_access(node),
            "lambda_expression" | "anonymous_method_expression" => self.closure(node),
            "conditional_expression" => self.conditional(node),
            "switch_expression" => self.switch(node),
            "assignment_expression" => self.assignment(node),
            "binary_expression" => self.operation(node),
            "interpolated_string_expression" => self.interpolated(node),
            "is_pattern_expression" | "is_expression" => self.test(node),
            "parenthesized_expression"
            | "argument"
            | "expression_element"
            | "collection_element"
            | "checked_expression"
            | "ref_expression"
            | "arrow_expression_clause" => self.first_of(node),
            "postfix_unary_expression" if self.text(node).ends_with('!') => self.first_of(node),
            "prefix_unary_expression" | "postfix_unary_expression" => {
                if self.text(node).contains("++") || self.text(node).contains("--") {
                    self.out.changes_this();
                }
                let operand = self.first_of(node);
                self.out.typed(ExprId::UNKNOWN, operand)
            }
            "await_expression" => {
                let task = self.first_of(node);
                self.out.typed(ExprId::UNKNOWN, task)
            }
            "cast_expression" | "as_expression" => {
                let value =
                    node.field("value").or(node.field("left")).map_or(ExprId::UNKNOWN, |it| self.lower(it));
                let declared = node.field("type").or(node.field("right"));
                let place = self.out.place_with(value);
                let known =
                    declared.map_or(ExprId::UNKNOWN, |it| self.type_of_holder(place, it, Usage::Read));
                self.out.typed(known, place)
            }
            "default_expression" if let Some(declared) = node.field("type") => {
                let known = self.declared_type(declared, Usage::Read);
                self.out.typed(known, ExprId::PLAIN)
            }
            "typeof_expression" => {
                let mut types = Vec::new();
                node.field("type")
                    .into_iter()
                    .for_each(|it| _ = self.types_in(it, Usage::Reified, &mut types));
                self.described(&types, node.at())
            }
            "element_access_expression" | "element_binding_expression" => self.element(node),
            "collection_expression" | "initializer_expression" => {
                let items = Vec::from_iter(node.operands().into_iter().map(|it| self.lower(it)));
                self.out.collection(items)
            }
            "range_expression" => {
                self.first_of(node);
                ExprId::PLAIN
            }
            "spread_element" => {
                let whole = self.first_of(node);
                self.out.item(whole)
            }
            "array_creation_expression" | "implicit_array_creation_expression" => {
                let items = node.operands().into_iter().find(|it| it.kind() == "initializer_expression");
                let array = items.map(|it| self.lower(it)).unwrap_or_else(|| self.out.collection([]));
                // It starts full of empty values, which for a struct are objects.
                let mut classes = Vec::new();
                node.field("type")
                    .into_iter()
                    .for_each(|it| _ = self.types_in(it, Usage::Read, &mut classes));
                for class in classes {
                    let known = self.out.expr(Expr::Instance(class));
                    let item = self.out.typed(known, ExprId::PLAIN);
                    self.out.put(array, item, node.at());
                }
                array
            }
            "with_expression" => {
                let parts = node.operands();
                let object = parts.first().map_or(ExprId::UNKNOWN, |&it| self.lower(it));
                parts.iter().skip(1).for_each(|&it| self.initialise_member(object, it));
                object
            }
            "declaration_expression" => {
                self.declare_variables(node, ExprId::UNKNOWN);
                node.field("name")
                    .and_then(|it| self.locals.get(self.identifier(it)))
                    .unwrap_or(ExprId::UNKNOWN)
            }
            "attribute" => self.attribute(node),
            _ if self.is_a_snapshot && self.literal(node).is_some() => ExprId::PLAIN,
            _ if let Some(string) = self.literal(node) => {
                self.out.string(string, node.at());
                ExprId::PLAIN
            }
            kind if kind.ends_with("_literal") => ExprId::PLAIN,
            "predefined_type" => self.out.expr(Expr::Global(self.text(node).into())),
            kind if kind.ends_with("_type") => self.named_type(node, Usage::Read),
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// For a value that stands where a `known` is wanted, which `new()` then makes.
    pub(super) fn lower_as(&mut self, node: Node, known: ExprId) -> ExprId {
        match (node.kind(), self.out.ir.expr(known)) {
            ("implicit_object_creation_expression", Expr::Instance(class)) => self.creation(node, class),
            _ => self.lower(node),
        }
    }

    /// Lowers all the parts of a node, and gives the first.
    pub(super) fn first_of(&mut self, node: Node) -> ExprId {
        let parts = values_in(node)
            .into_iter()
            .filter(|&it| node.kind() != "argument" || Some(it) != node.field("name"));
        Vec::from_iter(parts.map(|it| self.lower(it))).first().copied().unwrap_or(ExprId::UNKNOWN)
    }

    /// A name or a member, with the types that it is given and the object that it is read from.
    pub(super) fn selection(&mut self, node: Node, usage: Usage) -> (ExprId, Vec<ExprId>, Option<ExprId>) {
        let object = match node.kind() {
            "member_binding_expression" => Some(self.bound),
            "member_access_expression" => node.child(0).map(|it| self.lower(it)),
            _ => None,
        };
        // An extension of a string or a number may do anything with its arguments.
        let object = object.map(|it| match self.out.ir.expr(it) {
            Expr::Plain => ExprId::UNKNOWN,
            Expr::Typed(known, ExprId::PLAIN) => self.out.typed(known, ExprId::UNKNOWN),
            _ => it,
        });
        let last = node.field("name").filter(|_| object.is_some()).unwrap_or(node);
        let (name, types) = self.generic(last, usage);
        self.note_namespace(node);
        self.note_scan(name, last.at());
        let named = match object {
            Some(object) => self.out.member(object, name, last.at()),
            None => self.name(name, last.at()),
        };
        // A member hides no type that takes arguments.
        if object.is_none() && !types.is_empty() && usage == Usage::Read {
            self.look_up(name, Sort::Type, last.at());
        }
        (named, types, object)
    }

    /// Some types as one value.
    pub(super) fn described(&mut self, types: &[ExprId], offset: u32) -> ExprId {
        let all = self.out.place();
        for &named in types {
            self.out.assign(all, named, offset);
        }
        let known = types.last().map_or(ExprId::UNKNOWN, |&it| self.out.expr(Expr::Perhaps(it)));
        self.out.typed(known, all)
    }

    fn conditional_access(&mut self, node: Node) -> ExprId {
        let parts = Vec::from_iter(values_in(node));
        let (outer, mut value) = (self.bound, ExprId::UNKNOWN);
        for part in parts {
            value = self.lower(part);
            self.bound = value;
        }
        self.bound = outer;
        value
    }

    fn element(&mut self, node: Node) -> ExprId {
        let (whole, keys) = match node.field("subscript") {
            Some(keys) => (node.child(0).map_or(ExprId::UNKNOWN, |it| self.lower(it)), keys),
            None => (self.bound, node),
        };
        for key in keys.operands() {
            let key = self.lower(key);
            self.out.put(whole, key, node.at());
        }
        self.out.item(whole)
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let Some((left, right)) = node.field("left").zip(node.field("right")) else { return ExprId::UNKNOWN };
        if self.text(left) == "_" {
            return self.lower(right);
        } else if self.locals.get(self.text(left)).is_none() {
            self.out.changes_this();
        }
        let (target, value) = (self.lower(left), self.lower(right));
        self.out.assign(target, value, node.at());
        self.out.typed(ExprId::UNKNOWN, value)
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operation(&mut self, mut node: Node) -> ExprId {
        self.note_type_name(node);
        let (mut operands, mut yields) = (Vec::new(), false);
        while let (Some(left), "binary_expression") = (node.field("left"), node.kind()) {
            yields |= node
                .field("operator")
                .is_some_and(|it| matches!(it.kind(), "??" | "+" | "-" | "*" | "/" | "|" | "&"));
            operands.extend(node.field("right"));
            node = left;
        }
        let result = if yields { self.out.place() } else { ExprId::PLAIN };
        for operand in std::iter::once(node).chain(operands.into_iter().rev()) {
            let value = self.lower(operand);
            self.out.assign(result, value, 0);
        }
        result
    }

    fn interpolated(&mut self, node: Node) -> ExprId {
        self.note_type_name(node);
        for part in node.operands() {
            match part.kind() {
                "string_content" => self.out.string(self.text(part), part.at()),
                "interpolation" => {
                    self.imply(part);
                    self.first_of(part);
                }
                _ => {}
            }
        }
        ExprId::PLAIN
    }

    /// `"Shop.Plugins." + name` is a type's name in the making, wherever it ends up.
    fn note_type_name(&mut self, string: Node) {
        let ends = self.affixes(string);
        let is_a_name =
            |it: &str| it.is_empty() || text::is_identifier(it) && it.starts_with(char::is_uppercase);
        // The product's own name starts those of its files and settings too.
        let is_deep = ends.prefix.matches('.').count() > 1;
        let is_near_a_loader = || {
            let text = self.out.text;
            text.contains("CreateInstance") || text.split("GetType(").skip(1).any(|it| !it.starts_with(')'))
        };
        if (is_deep || ends.prefix.contains('.') && is_near_a_loader())
            && ends.prefix.len() > 2
            && ends.prefix.split('.').all(is_a_name)
        {
            self.out.import_computed(Computed::Between(ends), string.at());
        }
    }

    /// The fixed ends of a string that is put together.
    pub(super) fn affixes(&self, string: Node) -> Affixes {
        if string.kind() == "interpolated_string_expression" {
            let inside = self.text(string).trim_start_matches(['$', '@']).trim_matches('"');
            return Affixes::new(
                inside.split('{').next().unwrap_or_default(),
                inside.rsplit('}').next().unwrap_or_default(),
            );
        }
        let first = std::iter::successors(Some(string), |it| it.field("left")).last();
        let [prefix, suffix] =
            [first, string.field("right")].map(|it| it.and_then(|it| self.literal(it)).unwrap_or_default());
        Affixes::new(prefix, suffix)
    }
}

/// Its operands, with `this` and `base`, which the grammar gives no name.
pub fn values_in(node: Node) -> arrears_cst::Parts {
    node.children(&mut node.walk())
        .filter(|it| it.is_named() && !it.is_extra() || matches!(it.kind(), "this" | "base"))
        .collect()
}
