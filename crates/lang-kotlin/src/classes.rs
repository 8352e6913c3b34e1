//! Classes, objects, enums and aliases.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Expr, ExprId, Receives, Relation, Supertype, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::annotations::annotations;
use super::syntax::{self, has_token, part, parts};

fn body(class: Node) -> Option<Node> {
    part(class, "class_body").or_else(|| part(class, "enum_class_body"))
}

impl Lowering<'_> {
    pub(super) fn named_class(&mut self, node: Node) {
        let Some(name) = self.name_of(node) else { return };
        let kind = match () {
            _ if has_token(node, "interface") || self.has(node, "annotation") => SymbolKind::Interface,
            _ if has_token(node, "enum") => SymbolKind::Enum,
            _ => SymbolKind::Class,
        };
        let (id, first) = (self.declare(name, kind, node), self.out.ir.declarations.len());
        self.class_parts(id, node);
        if let Some(stem) = arrears_jvm::named_after(name, self.class.is_some()) {
            let expr = self.out.expr(Expr::Scoped(stem.into()));
            self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::NamedAfter });
        }
        if node.kind() == "object_declaration" {
            self.declare_instance(id, "INSTANCE");
        }
        if self.has(node, "abstract") || self.has(node, "sealed") {
            self.out.mark(id, SymbolTraits::ABSTRACT);
        }
        let is_marked = annotations(node)
            .iter()
            .any(|&it| !matches!(self.simple_name(it), "Deprecated" | "Immutable" | "Stable" | "Suppress"));
        let own = self.out.expr(Expr::Declaration(id));
        // What reads the annotation can make any of its kinds out of data.
        if is_marked && (kind == SymbolKind::Enum || self.has(node, "sealed")) {
            self.out.refer(
                own,
                if kind == SymbolKind::Enum { Usage::Stored } else { Usage::Subclasses },
                node.at(),
            );
        }
        if kind == SymbolKind::Enum {
            self.out.declare_ordinal(id, "ordinal", first);
        } else if name.ends_with("MBean") || name.ends_with("MXBean") {
            // A management console calls these.
            self.out.ir.declarations[first..].iter_mut().for_each(|it| it.traits |= SymbolTraits::WITH_OWNER);
        }
    }

    /// An object expression, or a class inside a function. It lives as long as the code around it.
    pub(super) fn local_class(&mut self, node: Node) -> ExprId {
        let (name, owner) = (self.name_of(node).filter(|_| node.kind() != "enum_entry"), self.out.owner);
        let id = self.out.declare_unnamed(name.unwrap_or("object"), SymbolKind::Class, node.span());
        self.out.mark(id, SymbolTraits::WITH_OWNER);
        let class = self.out.read(Expr::Declaration(id), node.at());
        name.into_iter().for_each(|it| self.type_parameters.bind(it, class));
        parts(node, "delegation_specifier").iter().for_each(|it| self.out.note_local_base(it.span()));
        let (types, outer) = (self.type_parameters.mark(), std::mem::replace(&mut self.out.deferred, false));
        self.out.owner = Some(id);
        self.annotate(id, node);
        self.class_parts(id, node);
        (self.out.owner, self.out.deferred) = (owner, outer);
        self.type_parameters.unwind(types);
        class
    }

    pub(super) fn is_local_class(&self, class: DeclarationId) -> bool {
        self.out.ir.declaration(class).traits.contains(SymbolTraits::ALONE)
    }

    fn class_parts(&mut self, id: DeclarationId, node: Node) {
        self.declare_type_parameters(node, ExprId::UNKNOWN);
        let has_constructors = body(node).is_some_and(|it| part(it, "secondary_constructor").is_some());
        for specifier in parts(node, "delegation_specifier") {
            let (expr, is_called) = self.supertype(Some(id), specifier);
            let is_a_base =
                is_called || has_constructors && self.out.declaration(id).kind == SymbolKind::Class;
            let relation = if is_a_base { Relation::Extends } else { Relation::Implements };
            self.out.declaration(id).supertypes.push(Supertype { expr, relation });
        }
        let outer = (self.class.replace(id), std::mem::take(&mut self.is_in_companion));
        let declared = self.declared.len();
        self.survey(node);
        self.primary_constructor(id, node);
        body(node).into_iter().for_each(|it| self.members(it));
        self.outline_generics(id, node);
        self.declared.truncate(declared);
        (self.class, self.is_in_companion) = outer;
    }

    /// Gives the type, and whether its constructor is called.
    fn supertype(&mut self, heir: Option<DeclarationId>, specifier: Node) -> (ExprId, bool) {
        let inner = specifier.operands().into_iter().next_back().unwrap_or(specifier);
        let named = syntax::type_of(inner).filter(|_| !syntax::is_type(&inner)).unwrap_or(inner);
        let heir = heir.map_or(ExprId::PLAIN, |it| self.out.expr(Expr::Declaration(it)));
        let value = self.type_of_holder(heir, named, Usage::Signature);
        let expr = match self.out.ir.expr(value) {
            Expr::Instance(class) => class,
            _ => self.out.expr(Expr::Scoped("Function".into())),
        };
        (expr, inner.kind() == "constructor_invocation")
    }

    /// Its plain parameters are in scope only where properties and `init` blocks run. They stay bound for the whole
    /// class, as what they hold, but hide no name.
    fn primary_constructor(&mut self, id: DeclarationId, class: Node) {
        let (list, mark) = (part(class, "primary_constructor"), self.locals.mark());
        list.into_iter().flat_map(annotations).for_each(|it| _ = self.lower(it));
        self.out.enter_function(Receives::Nothing);
        let parameters = syntax::parameters(list);
        let values = self.parameters(&parameters, Usage::Reflected, None);
        self.call_supertypes(id, class);
        let constructor = self.out.leave_function();
        self.out.define(id, constructor);
        self.locals.unwind(mark);
        for (parameter, value) in parameters.iter().zip(values) {
            let Some(name) = self.name_of(parameter.node) else { continue };
            if part(parameter.node, "binding_pattern_kind").is_some() {
                let field = self.declare(name, SymbolKind::Field, parameter.node);
                self.out.mark(field, SymbolTraits::PROPERTY);
                self.out.declaration(field).value = self.out.ir.simplest(value);
                self.out.initialise(field, value);
                self.keep_accessors(name, parameter.node);
                self.out.owner = Some(id);
                self.outline_member(id, parameter.node);
            } else {
                self.locals.bind(&format!("init {name}"), value);
            }
        }
    }

    fn call_supertypes(&mut self, id: DeclarationId, class: Node) {
        for inner in parts(class, "delegation_specifier").iter().flat_map(Syntax::operands) {
            match (inner.kind(), &inner.operands()[..]) {
                ("constructor_invocation", &[named, list]) => {
                    let base = self.type_name(named);
                    let arguments = self.arguments(Some(list), base);
                    self.out.apply(base, arguments, list.at());
                }
                ("explicit_delegation", &[_, delegate]) => {
                    let (this, value) = (self.out.expr(Expr::This(id)), self.lower(delegate));
                    let kept = self.out.expr(Expr::Member(this, "by".into()));
                    self.out.assign(kept, value, delegate.at());
                }
                _ => {}
            }
        }
    }

    /// It runs for each object, and so for each constant of an enum.
    pub(super) fn initialiser(&mut self, node: Node) {
        let id = self.out.declare_unnamed("init", SymbolKind::Method, node.span());
        self.out.mark(id, SymbolTraits::WITH_OWNER);
        self.out.owner = Some(id);
        if !self.is_in_companion {
            self.list_own_constants(node.at());
        }
        self.lower(node);
    }

    pub(super) fn companion(&mut self, node: Node) {
        let Some(class) = self.class else { return };
        let own = self.out.expr(Expr::Declaration(class));
        self.declare_instance(class, self.name_of(node).unwrap_or("Companion"));
        self.annotate(class, node);
        let bases = parts(node, "delegation_specifier");
        for &specifier in &bases {
            let (base, _) = self.supertype(None, specifier);
            self.out.note_local_base(specifier.span());
            self.out.refer(base, Usage::Extended, specifier.at());
            self.out.refer(own, Usage::Converted(base), specifier.at());
        }
        self.call_supertypes(class, node);
        self.is_in_companion = true;
        body(node).into_iter().for_each(|it| self.members(it));
        self.is_in_companion = false;
    }

    /// The one object of a class, which stands for the class itself.
    fn declare_instance(&mut self, class: DeclarationId, name: &str) {
        let id = self.out.declare(name, SymbolKind::Constant, Some(class), Visibility::Public, None);
        let own = self.out.expr(Expr::Declaration(class));
        self.out.mark(id, SymbolTraits::SYNTHETIC | SymbolTraits::WITH_OWNER | SymbolTraits::STATIC);
        self.out.declaration(id).value = own;
        self.out.initialise(id, own);
    }

    pub(super) fn enum_entry(&mut self, node: Node) {
        let (Some(name), Some(class)) = (self.name_of(node), self.class) else { return };
        let id = self.declare(name, SymbolKind::EnumMember, node);
        self.out.mark(id, SymbolTraits::STATIC);
        let (enumeration, this) = (self.out.expr(Expr::Declaration(class)), self.out.expr(Expr::This(class)));
        self.out.declaration(id).value = this;
        let arguments = self.arguments(part(node, "value_arguments"), enumeration);
        self.out.apply(enumeration, arguments, node.at());
        if body(node).is_some() {
            let first = self.out.ir.declarations.len();
            self.local_class(node);
            self.out.ir.declarations[first]
                .supertypes
                .push(Supertype { expr: enumeration, relation: Relation::Extends });
        }
    }

    /// For a bare `entries` or `values()`, which may stand in an enum or in its companion.
    pub(super) fn list_own_constants(&mut self, at: u32) {
        for class in self.classes() {
            let own = self.out.expr(Expr::Declaration(class));
            self.out.refer(own, Usage::Stored, at);
        }
    }

    pub(super) fn alias(&mut self, node: Node) {
        let (Some(name), Some(target)) = (self.name_of(node), syntax::type_of(node)) else { return };
        let id = self.declare(name, SymbolKind::Type, node);
        self.declare_type_parameters(node, ExprId::UNKNOWN);
        // Whatever is done with the alias is done with the class.
        self.out.declaration(id).value = self.declared_type(target, Usage::Reified);
    }
}
