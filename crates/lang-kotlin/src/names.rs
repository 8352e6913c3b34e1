//! Names and types. A name can mean several functions at once, so every scope around it is searched.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Expr, ExprId, Sort, Takes, Usage};
use tree_sitter::Node;

use super::syntax::{is_type, part, parts};
use super::{Lowering, is_class_name};

/// How the names of packages usually start.
const ROOTS: &[&str] = &[
    "android", "androidx", "com", "dev", "io", "jakarta", "java", "javax", "kotlin", "kotlinx", "net", "org",
];
const PLAIN_TYPES: &[&str] =
    &["Boolean", "Byte", "Char", "Double", "Float", "Int", "Long", "Short", "String", "Unit"];

impl<'a> Lowering<'a> {
    /// The classes around, innermost first.
    pub(super) fn classes(&self) -> Vec<DeclarationId> {
        let holders = std::iter::successors(self.class, |&it| self.out.ir.declaration(it).container);
        holders.filter(|&it| self.out.ir.declaration(it).kind.is_type()).collect()
    }

    /// Reads a name in the classes around and in the file, and gives the nearest meaning.
    pub(super) fn look_up(&mut self, name: &str, sort: Sort, at: u32) -> ExprId {
        let mut nearest = self.out.read(Expr::Scoped(name.into()), at);
        for class in self.classes().into_iter().rev() {
            nearest = self.out.read(Expr::Within(class, name.into(), sort), at);
            if sort == Sort::Any {
                // A property hides no function that is inherited or further out.
                self.out.read(Expr::Within(class, name.into(), Sort::Callee), at);
            }
        }
        nearest
    }

    /// Reads a name as a member of each implicit receiver. Gives those among them that are likely to have it.
    pub(super) fn ask_receivers(&mut self, name: &str, at: u32) -> Vec<ExprId> {
        let mut receivers = self.receivers.clone();
        receivers.iter().for_each(|&it| _ = self.out.member(it, name, at));
        if is_class_name(name) {
            return Vec::new();
        } else if self.imported.contains(name) || self.declares(name) {
            return receivers;
        }
        let heirs =
            self.classes().into_iter().filter(|&it| !self.out.ir.declaration(it).supertypes.is_empty());
        for class in Vec::from_iter(heirs) {
            receivers.push(self.out.expr(Expr::This(class)));
        }
        receivers
    }

    pub(super) fn name(&mut self, name: &str, at: u32) -> ExprId {
        // A local class may have a member that hides the variable.
        let is_hidden = self.classes().iter().any(|&it| self.is_local_class(it));
        match self.locals.get(name).or_else(|| self.type_parameters.get(name)) {
            Some(local) if !is_hidden => local,
            Some(local) => {
                self.look_up(name, Sort::Value, at);
                local
            }
            None => {
                if name == "entries" {
                    self.list_own_constants(at);
                }
                let (known, receivers) = (self.look_up(name, Sort::Value, at), self.ask_receivers(name, at));
                let members =
                    Vec::from_iter(receivers.iter().map(|&it| self.out.expr(Expr::Member(it, name.into()))));
                self.or_one_of(known, &members)
            }
        }
    }

    /// A value whose members are looked up on `known`, though it may be one of the others.
    pub(super) fn or_one_of(&mut self, known: ExprId, others: &[ExprId]) -> ExprId {
        if others.is_empty() {
            return known;
        }
        let place = self.out.place_with(known);
        others.iter().for_each(|&it| self.out.assign(place, it, 0));
        let known = if self.receivers.is_empty() { known } else { self.out.expr(Expr::Perhaps(known)) };
        self.out.typed(known, place)
    }

    pub(super) fn this(&mut self, label: Option<&str>) -> ExprId {
        let classes = self.classes();
        let named =
            classes.iter().copied().find(|&it| Some(self.out.ir.declaration(it).name.as_str()) == label);
        let own = named.or(classes.first().copied()).map(|it| self.out.expr(Expr::This(it)));
        let receivers = if named.is_some() { Vec::new() } else { self.receivers.clone() };
        own.into_iter()
            .chain(receivers)
            .reduce(|outer, it| self.out.either(it, outer))
            .unwrap_or(ExprId::UNKNOWN)
    }

    /// The names of `a.b.c`, if the node is nothing else.
    pub(super) fn dotted(&self, node: Node) -> Option<Vec<&'a str>> {
        match (node.kind(), &node.operands()[..]) {
            ("simple_identifier", _) => Some(vec![self.identifier(node)]),
            ("navigation_expression", &[outer, suffix]) if self.text(suffix).starts_with('.') => {
                let mut names = self.dotted(outer).filter(|it| it.len() < 16)?;
                names.push(self.identifier(part(suffix, "simple_identifier")?));
                Some(names)
            }
            _ => None,
        }
    }

    /// What the last of these names means if the others spell a package. A property can hide a package, so unless
    /// they are sure to, the item is only kept.
    pub(super) fn in_package(&mut self, names: &[&str], at: u32) -> Option<ExprId> {
        let (&last, package) = names.split_last().filter(|it| !it.1.is_empty())?;
        if package.iter().any(|it| is_class_name(it)) || self.locals.get(names[0]).is_some() {
            return None;
        }
        let is_likely = is_class_name(last) && last.contains(char::is_lowercase)
            || package.len() > 1 && ROOTS.contains(&names[0]);
        if !is_likely || self.declares(names[0]) {
            self.out.read(Expr::Anywhere(last.into()), at);
            return None;
        }
        let imported = self.out.import_optional(&package.join("."), Takes::Name(last.into()), at);
        self.out.refer(imported, Usage::Read, at);
        Some(imported)
    }

    /// The class that a `user_type` names. Its arguments are left to the caller.
    pub(super) fn type_name(&mut self, node: Node) -> ExprId {
        let names = Vec::from_iter(parts(node, "type_identifier").iter().map(|&it| self.identifier(it)));
        let Some(&first) = names.first() else { return ExprId::UNKNOWN };
        let local = self.type_parameters.get(first);
        let mut expr = local.unwrap_or_else(|| self.look_up(first, Sort::Type, node.at()));
        for end in 1..names.len() {
            expr = self.out.member(expr, names[end], node.at());
            expr = self.in_package(&names[..=end], node.at()).unwrap_or(expr);
        }
        expr
    }

    /// Lowers a type, and gives each class in it, the outermost first. `usage` applies to them all.
    pub(super) fn classes_in(&mut self, node: Node, usage: Usage) -> Vec<ExprId> {
        let mut classes = Vec::new();
        if node.kind() == "annotation" {
            self.annotation(node);
            return classes;
        } else if node.kind() == "user_type" {
            let class = self.type_name(node);
            self.out.refer(class, usage, node.at());
            self.outline_types(class, node);
            classes.push(class);
        }
        node.operands().into_iter().for_each(|it| classes.extend(self.classes_in(it, usage)));
        classes
    }

    /// A value of the type.
    pub(super) fn declared_type(&mut self, node: Node, usage: Usage) -> ExprId {
        self.type_of_holder(ExprId::PLAIN, node, usage)
    }

    /// The same, for a place, a property or a class that is declared with it.
    pub(super) fn type_of_holder(&mut self, holder: ExprId, node: Node, usage: Usage) -> ExprId {
        let inner = std::iter::successors(Some(node), |it| {
            it.parts()
                .into_iter()
                .find(is_type)
                .filter(|_| !matches!(it.kind(), "function_type" | "user_type"))
        });
        let is_named = inner.last().is_some_and(|it| it.kind() == "user_type");
        let classes = self.classes_in(node, usage);
        let class = classes.first().copied().filter(|_| is_named);
        let whole = class.map_or(ExprId::UNKNOWN, |it| self.out.expr(Expr::Instance(it)));
        self.out.declare_inner_types(holder, whole, if is_named { &classes } else { &[] });
        whole
    }

    /// A variable that may have a type. Without one, its members are those of its value.
    pub(super) fn typed(&mut self, declared: Option<Node>, usage: Usage, value: ExprId) -> ExprId {
        let Some(declared) = declared else { return value };
        let value = if self.text(declared).contains('<') { self.out.place_with(value) } else { value };
        let known = self.type_of_holder(value, declared, usage);
        let is_plain = PLAIN_TYPES.contains(&self.text(declared).trim_end_matches('?'));
        self.out.typed(known, if is_plain { ExprId::PLAIN } else { value })
    }

    pub(super) fn declare_type_parameters(&mut self, node: Node, given: ExprId) {
        let list = part(node, "type_parameters");
        for parameter in list.iter().flat_map(Syntax::operands) {
            self.type_parameters.bind(self.name_of(parameter).unwrap_or_default(), given);
        }
        list.into_iter()
            .chain(part(node, "type_constraints"))
            .for_each(|it| _ = self.classes_in(it, Usage::Signature));
    }
}
