//! Types.

use arrears_cst::Syntax;
use arrears_ir::{
    DeclarationId, Decorator, Exposure, Expr, ExprId, Receives, Relation, Sign, Sort, Supertype, Usage,
};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::modifiers::Modifiers;

/// Hosts look for classes with these names.
const FOUND_BY_NAME: &[&str] = &["ModuleWeaver", "Startup", "StartupHook"];
/// ASP.NET takes a public class with such a suffix as if it had the attribute.
const MARKING_SUFFIXES: &[&str] = &["Controller", "ViewComponent"];

impl<'a> Lowering<'a> {
    pub(super) fn member(&mut self, node: Node) {
        let (locals, types, owner) = (self.locals.mark(), self.type_parameters.mark(), self.out.owner);
        match node.kind() {
            _ if node.is_extra() => self.comment(node),
            "class_declaration" | "record_declaration" | "struct_declaration" | "union_declaration" => {
                self.class(node, SymbolKind::Class)
            }
            "interface_declaration" => self.class(node, SymbolKind::Interface),
            "enum_declaration" => self.class(node, SymbolKind::Enum),
            "delegate_declaration" => self.class(node, SymbolKind::Newtype),
            _ if self.class.is_none() => _ = self.lower(node),
            "extension_declaration" => self.extension_block(node),
            "enum_member_declaration" => self.enum_member(node),
            "field_declaration" | "event_field_declaration" => self.field(node),
            "property_declaration" | "event_declaration" | "indexer_declaration" => self.property(node),
            _ if node.field("parameters").is_some() => self.method(node),
            _ => _ = self.lower(node),
        }
        self.out.owner = owner;
        self.locals.unwind(locals);
        self.type_parameters.unwind(types);
    }

    pub(super) fn modifiers(&self, node: Node) -> Modifiers<'a> {
        let default = match self.class.map(|it| self.out.ir.declaration(it).kind) {
            None => Visibility::Internal,
            Some(SymbolKind::Interface | SymbolKind::Enum) => Visibility::Public,
            Some(_) => Visibility::Private,
        };
        Modifiers::of(node, self.out.text, default)
    }

    /// It also becomes the owner.
    pub(super) fn declare(&mut self, name: &str, kind: SymbolKind, node: Node) -> DeclarationId {
        let modifiers = self.modifiers(node);
        let holder = std::iter::successors(node.parent(), Node::parent).find(|it| it.field("body").is_some());
        // The other parts of a partial type see its private members.
        let is_shared = holder.is_some_and(|it| self.modifiers(it).has("partial"));
        let visibility =
            modifiers.visibility.max(if is_shared { Visibility::Internal } else { Visibility::Private });
        let id = self.out.declare(name, kind, self.class, visibility, Some(node.span()));
        self.out.owner = Some(id);
        let is_explicit = node.operands().into_iter().find(|it| it.kind() == "explicit_interface_specifier");
        is_explicit.into_iter().for_each(|it| _ = self.named_type(it, Usage::Read));
        // An interface may ask for static members too.
        let may_implement = self.class.is_some_and(|it| {
            self.out.ir.declaration(it).supertypes.iter().any(|it| it.relation == Relation::Implements)
        }) && holder.is_some_and(|it| bases(it).any(|it| self.text(it).contains('<')));
        // No keyword says that a method implements an interface, but its comment may.
        let comment = self.out.declaration(id).extent.start as usize..node.start_byte();
        let inherits_its_doc = kind == SymbolKind::Method
            && visibility == Visibility::Public
            && self.out.text[comment].contains("<inheritdoc");
        let traits = &mut self.out.declaration(id).traits;
        traits.set(
            SymbolTraits::STATIC,
            modifiers.is_static() && !(may_implement && kind == SymbolKind::Method),
        );
        traits.set(SymbolTraits::OVERRIDES, modifiers.has("override") || inherits_its_doc);
        let is_fixed = is_explicit.is_some()
            || modifiers.has("partial") && !kind.is_type()
            || may_implement && kind == SymbolKind::Variable && visibility == Visibility::Public
            || !crate::syntax::is_whole(self.text(node));
        if is_fixed {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
        }
        // The attributes of a type see its members.
        let outer = self.class;
        self.class = kind.is_type().then_some(id).or(outer);
        self.annotate(id, node);
        self.class = outer;
        id
    }

    fn class(&mut self, node: Node, kind: SymbolKind) {
        let Some(name) = node.field("name").map(|it| self.identifier(it)) else { return };
        let (modifiers, id) = (self.modifiers(node), self.declare(name, kind, node));
        let is_public = modifiers.visibility == Visibility::Public;
        if self.class.is_none() {
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(name, expr, if is_public { Exposure::Declared } else { Exposure::Open });
            // A type in such a namespace stands in for one that an older runtime lacks.
            if ["System.Diagnostics.CodeAnalysis", "System.Runtime.CompilerServices"]
                .contains(&self.namespace.as_str())
                || self.namespace == "System" && !modifiers.is_static()
                || FOUND_BY_NAME.contains(&name)
            {
                self.mark_ambient(id, node.at());
            }
            let is_found = |it: &&&str| is_public && kind == SymbolKind::Class && name.ends_with(**it);
            for suffix in MARKING_SUFFIXES.iter().filter(is_found).filter(|_| !modifiers.has("abstract")) {
                let expr = self.out.expr(Expr::Global((*suffix).into()));
                self.out.declaration(id).decorators.push(Decorator::new(expr));
            }
        }
        self.note_markup(name, modifiers.has("partial"), node.at());
        let outer = self.class.replace(id);
        self.declare_type_parameters(node, ExprId::UNKNOWN);
        self.class = outer;
        let base = self.supertypes(id, node);
        if modifiers.has("partial") {
            self.join_parts(id, name, node.at());
        }
        self.out.declaration(id).traits.set(SymbolTraits::ABSTRACT, modifiers.has("abstract"));
        self.class = Some(id);
        let members = node.field("body").map(|it| it.parts()).unwrap_or_default();
        if kind == SymbolKind::Newtype {
            self.routine(node, Usage::Signature);
        } else {
            self.primary_constructor(id, node, base);
        }
        node.field("cases").into_iter().for_each(|it| _ = self.named_type(it, Usage::Read));
        members.iter().for_each(|&it| self.member(it));
        self.outline_generics(id, node);
        self.class = outer;
    }

    /// Markup becomes a part of the class with its name, and a locator may give a view the model that is named for it.
    fn note_markup(&mut self, name: &str, is_partial: bool, offset: u32) {
        let views = name
            .strip_suffix("ViewModel")
            .into_iter()
            .flat_map(|it| ["", "Page", "View"].map(|end| format!("{it}{end}")));
        for stem in views.chain(is_partial.then(|| name.to_owned())) {
            for extension in ["axaml", "razor", "xaml"] {
                self.out.clue(Sign::GoesWith(format!("{stem}.{extension}").as_str().into()), offset);
            }
        }
    }

    /// Gives the first, which may be a class.
    fn supertypes(&mut self, id: DeclarationId, node: Node) -> ExprId {
        let is_an_interface = node.kind() == "interface_declaration";
        for base in bases(node).filter(|it| it.kind() != "predefined_type") {
            let mut classes = Vec::new();
            let expr = self.types_in(base, Usage::Signature, &mut classes);
            self.outline_proxies(base);
            let name =
                self.text(base).split('<').next().and_then(|it| it.rsplit('.').next()).unwrap_or_default();
            let names_one = name.strip_prefix('I').is_some_and(|it| it.starts_with(char::is_uppercase));
            let relation =
                if names_one && !is_an_interface { Relation::Implements } else { Relation::Extends };
            if relation == Relation::Extends {
                let [heir, whole] = [Expr::Declaration(id), Expr::Instance(expr)].map(|it| self.out.expr(it));
                self.out.declare_inner_types(heir, whole, &classes);
            }
            self.out.declaration(id).supertypes.push(Supertype { expr, relation });
        }
        self.out.declaration(id).supertypes.first().map_or(ExprId::UNKNOWN, |it| it.expr)
    }

    /// Each part of a partial type extends the others, and so has their members and their bases.
    pub(super) fn join_parts(&mut self, id: DeclarationId, name: &str, offset: u32) {
        let expr = self.look_up(name, Sort::Type, offset);
        self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::Extends });
    }

    /// Its parameters are in scope in the whole type, but for those that a member hides.
    fn primary_constructor(&mut self, id: DeclarationId, node: Node, base: ExprId) {
        let Some(list) = node.operands().into_iter().find(|it| it.kind() == "parameter_list") else { return };
        let (mark, is_a_record) = (self.locals.mark(), node.kind() == "record_declaration");
        self.out.enter_function(Receives::Nothing);
        let parameters = self.parameters(list, Usage::Reflected);
        let clauses =
            node.operands().into_iter().filter(|it| it.kind() == "base_list").flat_map(|it| it.operands());
        for list in clauses
            .flat_map(|it| it.operands().into_iter().chain([it]))
            .filter(|it| it.kind() == "argument_list")
        {
            let arguments = self.arguments(Some(list), base);
            self.out.apply(base, arguments, list.at());
        }
        let constructor = self.out.leave_function();
        self.out.define(id, constructor);
        self.locals.unwind(mark);
        let members = node.field("body").map(|it| it.operands()).unwrap_or_default();
        let own =
            Vec::from_iter(members.iter().flat_map(|&it| declared_names(it)).map(|it| self.identifier(it)));
        for (name, value) in parameters {
            if own.contains(&name) {
                self.out.refer(value, Usage::Escapes, list.at());
            } else if is_a_record {
                let field = self.out.declare(name, SymbolKind::Field, Some(id), Visibility::Public, None);
                self.out.declaration(field).value = self.out.ir.simplest(value);
                self.out.initialise(field, value);
            } else {
                self.locals.bind(name, value);
            }
        }
    }

    /// Its members are those of the class around it.
    fn extension_block(&mut self, node: Node) {
        self.declare_type_parameters(node, ExprId::UNKNOWN);
        let first = self.out.ir.declarations.len();
        for part in node.operands() {
            match part.kind() {
                "receiver_parameter" => {
                    let (known, place) = (
                        part.field("type").map(|it| self.declared_type(it, Usage::Signature)),
                        self.out.place_with(ExprId::UNKNOWN),
                    );
                    self.extended = Some(place);
                    let value = self.out.typed(known.unwrap_or(ExprId::UNKNOWN), place);
                    self.locals.bind(part.field("name").map_or("", |it| self.identifier(it)), value);
                }
                "extension_body" => part.parts().into_iter().for_each(|it| self.member(it)),
                "attribute_list" => _ = self.lower(part),
                _ => {}
            }
        }
        self.extended = None;
        let members = &mut self.out.ir.declarations[first..];
        members.iter_mut().for_each(|it| it.traits |= SymbolTraits::EXTENDS);
        if let Some(class) =
            self.class.filter(|_| members.iter().any(|it| !arrears_ir::text::is_identifier(&it.name)))
        {
            self.mark_ambient(class, node.at());
        }
    }
}

fn bases(class: Node) -> impl Iterator<Item = Node> {
    let listed =
        class.operands().into_iter().filter(|it| it.kind() == "base_list").flat_map(|it| it.operands());
    let types = listed.filter(|it| it.kind() != "argument_list");
    types.filter_map(
        |it| if it.kind() == "primary_constructor_base_type" { it.field("type") } else { Some(it) },
    )
}

pub fn declarators(declaration: Node) -> impl Iterator<Item = Node> {
    let lists = declaration.operands().into_iter().filter(|it| it.kind() == "variable_declaration");
    lists.flat_map(|it| it.operands()).filter(|it| it.kind() == "variable_declarator")
}

fn declared_names(member: Node) -> impl Iterator<Item = Node> {
    declarators(member).chain([member]).filter_map(|it| it.field("name"))
}
