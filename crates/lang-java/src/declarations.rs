//! Classes and their members.

use arrears_jvm::HOOKS;
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::annotations::Modifiers;
use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Exposure, Expr, ExprId, Receives, Relation, Supertype, Usage};

impl Lowering<'_> {
    pub(super) fn member(&mut self, node: Node) {
        let (mark, owner) = (self.locals.mark(), self.out.owner);
        let in_interface =
            self.class.is_some_and(|it| self.out.declaration(it).kind == SymbolKind::Interface);
        let modifiers = Modifiers::of(node, in_interface);
        match node.kind() {
            _ if node.is_extra() => self.out.add_comment(node.span()),
            "class_declaration" | "record_declaration" => self.class(node, SymbolKind::Class, modifiers),
            "interface_declaration" | "annotation_type_declaration" => {
                self.class(node, SymbolKind::Interface, modifiers);
            }
            "enum_declaration" => self.class(node, SymbolKind::Enum, modifiers),
            _ if self.class.is_none() => _ = self.lower(node),
            "enum_body_declarations" => node.parts().into_iter().for_each(|part| self.member(part)),
            "enum_constant" => self.enum_constant(node, modifiers),
            "field_declaration" => self.field(node, modifiers),
            "constant_declaration" => self.field(node, Modifiers::constant(modifiers)),
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration" => self.method(node, modifiers),
            _ => {
                // An initialiser runs only once something uses the class.
                let outer = std::mem::replace(&mut self.out.deferred, node.kind() == "static_initializer");
                self.lower(node);
                self.out.deferred = outer;
            }
        }
        self.out.owner = owner;
        self.locals.unwind(mark);
    }

    fn declare(&mut self, name: Node, kind: SymbolKind, whole: Node, modifiers: Modifiers) -> DeclarationId {
        let name = self.text(name);
        let id = self.out.declare(name, kind, self.class, modifiers.visibility, Some(whole.span()));
        self.out.owner = Some(id);
        let traits = &mut self.out.declaration(id).traits;
        traits.set(SymbolTraits::STATIC, modifiers.is_static);
        // Native code may register a method under its name.
        if HOOKS.contains(&name) || modifiers.is_native || (self.is_test && name.starts_with("parametersFor"))
        {
            *traits |= SymbolTraits::WITH_OWNER;
        }
        self.annotate(id, modifiers);
        id
    }

    fn class(&mut self, node: Node, kind: SymbolKind, modifiers: Modifiers) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare(name, kind, node, modifiers);
        if self.class.is_none() {
            let is_public = modifiers.visibility == Visibility::Public;
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(
                self.text(name),
                expr,
                if is_public { Exposure::Declared } else { Exposure::Open },
            );
        }
        node.field("type_parameters").into_iter().for_each(|it| self.type_parameters(it));
        for clause in node.operands() {
            match clause.kind() {
                "superclass" | "extends_interfaces" => self.supertypes(id, clause, Relation::Extends),
                "super_interfaces" => self.supertypes(id, clause, Relation::Implements),
                _ => {}
            }
        }
        let name = self.text(name);
        if let Some(stem) = arrears_jvm::named_after(name, self.class.is_some()) {
            let expr = self.out.expr(Expr::Scoped(stem.into()));
            self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::NamedAfter });
        }
        let outer = self.class.replace(id);
        node.field("permits").into_iter().for_each(|list| _ = self.lower(list));
        if let Some(components) = node.field("parameters") {
            self.out.enter_function(Receives::Nothing);
            components.operands().into_iter().for_each(|it| self.component(it));
            let constructor = self.out.leave_function();
            self.out.define(id, constructor);
            self.out.owner = Some(id);
        }
        let first = self.out.ir.declarations.len();
        let members = node.field("body").map(|body| body.parts()).unwrap_or_default();
        members.iter().for_each(|&member| self.member(member));
        self.out.declaration(id).traits.set(SymbolTraits::ABSTRACT, modifiers.is_abstract);
        self.outline_class(id, node, &members);
        match kind {
            SymbolKind::Enum => self.out.declare_ordinal(id, "ordinal", first),
            // A management console calls these.
            SymbolKind::Interface if name.ends_with("MBean") || name.ends_with("MXBean") => {
                self.out.ir.declarations[first..]
                    .iter_mut()
                    .for_each(|it| it.traits |= SymbolTraits::WITH_OWNER);
            }
            SymbolKind::Interface => self.keep_sole_abstract_method(&members, first),
            _ => {}
        }
        self.class = outer;
    }

    fn supertypes(&mut self, id: DeclarationId, clause: Node, relation: Relation) {
        for part in clause.operands() {
            if part.kind() == "type_list" {
                self.supertypes(id, part, relation);
                continue;
            }
            // A base such as `Repository<Order>` may read the types that it is given.
            let heir = if relation == Relation::Extends {
                self.out.expr(Expr::Declaration(id))
            } else {
                ExprId::PLAIN
            };
            let value = self.type_of_holder(heir, part, Usage::Signature);
            let expr =
                if let Expr::Instance(named) = self.out.ir.expr(value) { named } else { ExprId::UNKNOWN };
            self.out.declaration(id).supertypes.push(Supertype { expr, relation });
        }
    }

    /// A lambda implements that method without naming it.
    fn keep_sole_abstract_method(&mut self, members: &[Node], first: usize) {
        let is_abstract = |it: &&Node| it.kind() == "method_declaration" && it.field("body").is_none();
        let names =
            members.iter().filter(is_abstract).filter_map(|it| it.field("name")).map(|it| self.text(it));
        let mut names: Vec<_> =
            names.filter(|name| !matches!(*name, "equals" | "hashCode" | "toString")).collect();
        names.dedup();
        if let [name] = names[..] {
            let sole = self.out.ir.declarations[first..].iter_mut().filter(|it| it.name == name);
            sole.for_each(|method| method.traits |= SymbolTraits::WITH_OWNER);
        }
    }

    fn component(&mut self, node: Node) {
        let declarator = node.operands().into_iter().find(|it| it.kind() == "variable_declarator");
        let Some(name) = declarator.unwrap_or(node).field("name") else { return };
        let id = self.declare(name, SymbolKind::Field, node, Modifiers::of(node, true));
        let own = self.out.expr(Expr::Declaration(id));
        self.out.declaration(id).value = self.type_of_parameter(own, node, Usage::Reflected);
        // It declares an accessor too, which may be what an interface asks for.
        let accessor =
            self.out.declare(self.text(name), SymbolKind::Method, self.class, Visibility::Public, None);
        self.out.mark(accessor, SymbolTraits::WITH_OWNER);
        self.out.declaration(accessor).value = self.out.declaration(id).value;
        let (field, mut given) =
            (self.out.expr(Expr::Declaration(id)), self.out.param("", node.kind() == "spread_parameter"));
        if node.kind() == "spread_parameter" {
            given = self.out.collection([given]);
        }
        let known = self.out.declaration(id).value;
        let held = self.out.typed(known, given);
        self.out.initialise(id, held);
        self.out.enter_function(Receives::Nothing);
        self.out.give_back(field, 0);
        let code = self.out.leave_function();
        self.out.define(accessor, code);
    }

    fn enum_constant(&mut self, node: Node, modifiers: Modifiers) {
        let (Some(name), Some(class)) = (node.field("name"), self.class) else { return };
        let id = self.declare(name, SymbolKind::EnumMember, node, Modifiers::constant(modifiers));
        let enumeration = self.out.expr(Expr::Declaration(class));
        self.out.declaration(id).value = self.out.expr(Expr::This(class));
        let arguments = self.arguments(node, enumeration);
        self.out.apply(enumeration, arguments.into_iter().collect(), node.at());
        node.field("body").into_iter().for_each(|body| self.local_class(body));
    }

    fn field(&mut self, node: Node, modifiers: Modifiers) {
        let kind = match modifiers {
            Modifiers { is_static: false, .. } => SymbolKind::Field,
            Modifiers { is_final: true, .. } => SymbolKind::Constant,
            _ => SymbolKind::Variable,
        };
        let declarators = node.fields("declarator");
        for &declarator in &declarators {
            let Some(name) = declarator.field("name") else { continue };
            let id = self.declare(name, kind, node, modifiers);
            let usage = if kind == SymbolKind::Field { Usage::Reflected } else { Usage::Signature };
            let own = self.out.expr(Expr::Declaration(id));
            let (known, initial) = self.variable(node, declarator, usage, own);
            self.out.declaration(id).value = known;
            let held = self.out.typed(known, initial);
            self.out.initialise(id, held);
            self.out.declaration(id).flag =
                declarator.field("value").and_then(|it| self.text(it).parse().ok());
            // Several names in one declaration go only together.
            if declarators.len() > 1 {
                self.out.mark(id, SymbolTraits::WITH_OWNER);
            } else if kind == SymbolKind::Field && self.is_inert_field(node, modifiers) {
                self.out.mark_spare(id);
            }
        }
    }

    /// A private field with one name, no annotation, and nothing that runs for its first value.
    pub(super) fn is_inert_field(&self, node: Node, modifiers: Modifiers) -> bool {
        let is_inert = |it: Node| it.kind().ends_with("_literal") || matches!(it.kind(), "true" | "false");
        let [declarator] = node.fields("declarator")[..] else { return false };
        modifiers.visibility == Visibility::Private
            && modifiers.annotations().next().is_none()
            && declarator.field("value").is_none_or(is_inert)
            && !self.out.text.contains(" native ")
    }

    fn method(&mut self, node: Node, modifiers: Modifiers) {
        let Some(name_node) = node.field("name") else { return };
        let name = self.text(name_node);
        let parameters = node.field("parameters").map(|list| list.operands()).unwrap_or_default();
        let is_test = modifiers.annotations().any(|it| self.simple_name(it).ends_with("Test"))
            || (name.starts_with("test")
                && parameters.is_empty()
                && modifiers.visibility == Visibility::Public);
        let kind = if is_test && self.is_test { SymbolKind::Test } else { SymbolKind::Method };
        let id = self.declare(name_node, kind, node, modifiers);
        let traits = match node.kind() {
            _ if kind == SymbolKind::Test => SymbolTraits::TEST,
            "annotation_type_element_declaration" => SymbolTraits::WITH_OWNER,
            "method_declaration" if name == "main" && parameters.len() <= 1 => {
                let is_launched = modifiers.visibility != Visibility::Private;
                if is_launched { SymbolTraits::ENTRY } else { SymbolTraits::empty() }
            }
            "method_declaration" if is_accessor(name, parameters.len(), modifiers) => SymbolTraits::ACCESSOR,
            "method_declaration" => SymbolTraits::empty(),
            _ => SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR,
        };
        self.out.mark(id, traits);
        if modifiers.visibility == Visibility::Private
            && modifiers.annotations().next().is_none()
            && !(modifiers.is_native || HOOKS.contains(&name))
            && self.is_idle_overload(node, name, &parameters)
        {
            self.out.mark_spare(id);
            self.out.mark(id, SymbolTraits::ALONE);
        }
        if modifiers.visibility == Visibility::Public && node.field("body").is_some() {
            self.note_handler(node, name);
        }
        // An annotation on a parameter, such as `@Observes`, can be what has the method called.
        for parameter in parameters.iter().filter(|_| node.kind() == "method_declaration") {
            self.annotate(id, Modifiers::of(*parameter, false));
        }
        let is_bound = !self.out.declaration(id).decorators.is_empty() || !traits.is_empty();
        let (result, code) = self.routine(node, if is_bound { Usage::Reflected } else { Usage::Signature });
        self.out.declaration(id).value = result;
        // With no body it still says what type the code that stands in for it gives.
        if node.field("body").is_some() {
            self.out.define(id, code)
        } else {
            self.out.initialise(id, code)
        }
        if node.kind() != "annotation_type_element_declaration" {
            self.outline_method(id, node, modifiers);
        }
    }
}

impl Modifiers<'_> {
    fn constant(mut self) -> Self {
        (self.visibility, self.is_static, self.is_final) = (Visibility::Public, true, true);
        self
    }
}

fn is_accessor(name: &str, parameters: usize, modifiers: Modifiers) -> bool {
    arrears_jvm::is_accessor(name, parameters)
        && !modifiers.is_static
        && modifiers.visibility != Visibility::Private
}
