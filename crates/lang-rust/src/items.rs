//! Items: what a module, a trait or an `impl` block declares.

use arrears_model::{FileTraits, SymbolKind, SymbolTraits, Visibility};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{AstNode, SyntaxNode, ast};

use super::attributes::Attributes;
use super::modules::Link;
use super::{Lowering, at, child, has_token, span};
use arrears_ir::{DeclarationId, Exposure, Expr, ExprId, Locals, Relation, Supertype, Takes};

impl<'a> Lowering<'a> {
    /// The contents of a file, or of anything in braces that holds items.
    pub(super) fn items(&mut self, list: &SyntaxNode) {
        // An attribute may come before the `use` that says what it is.
        let (uses, others): (Vec<_>, Vec<_>) = list.children().partition(|it| it.kind() == USE);
        for tree in
            uses.iter().flat_map(|it| it.descendants()).filter(|it| matches!(it.kind(), NAME | NAME_REF))
        {
            self.imported_names.insert(self.text(&tree));
        }
        self.doctests(list);
        others.iter().chain(&uses).for_each(|item| self.item(item));
    }

    pub(super) fn item(&mut self, node: &SyntaxNode) {
        if node.kind() == ATTR {
            return self.attribute(node, None);
        }
        let outer = (self.out.owner, self.in_test, self.generics.len(), std::mem::take(&mut self.locals));
        let attributes = self.attributes_of(node);
        self.in_test |= attributes.is_test_only;
        let declared = self.declare_item(node, &attributes);
        self.doctests(node);
        node.children().filter(|it| it.kind() == ATTR).for_each(|it| self.attribute(&it, declared));
        self.bind_generics(node);
        match (node.kind(), declared) {
            (USE, _) => {
                child(node, USE_TREE).into_iter().for_each(|it| self.use_tree(&it, &[], self.exposure(node)))
            }
            (EXTERN_CRATE, _) => self.extern_crate(node, self.exposure(node)),
            (MODULE, _) => self.module(node, declared, &attributes),
            (EXTERN_BLOCK, _) => self.foreign_items(node),
            (IMPL | TRAIT, _) => self.implementation(node, declared),
            (MACRO_RULES | MACRO_DEF, _) => self.macro_definition(node),
            (MACRO_CALL, _) => self.item_macro(node),
            (STRUCT | UNION | ENUM, Some(id)) => self.data_type(node, id),
            _ => self.function_or_value(node, declared),
        }
        self.note_raw_bytes(node, declared);
        declared.into_iter().for_each(|id| self.note_applicability(node, id));
        declared.into_iter().for_each(|id| self.outline_item(id, node));
        self.generics.truncate(outer.2);
        (self.out.owner, self.in_test, self.locals) = (outer.0, outer.1, outer.3);
    }

    fn exposure(&self, node: &SyntaxNode) -> Exposure {
        match child(node, VISIBILITY) {
            _ if self.in_body => Exposure::Hidden,
            Some(visibility) if self.text(&visibility) == "pub" && !self.in_inline_test() => {
                Exposure::Declared
            }
            Some(_) => Exposure::Open,
            None => Exposure::Hidden,
        }
    }

    fn in_inline_test(&self) -> bool {
        self.out
            .owner
            .is_some_and(|it| self.out.ir.declarations[it.0 as usize].traits.contains(SymbolTraits::TEST))
    }

    /// Makes the item a symbol and the owner, unless it is local or declares nothing.
    fn declare_item(&mut self, node: &SyntaxNode, attributes: &Attributes) -> Option<DeclarationId> {
        let holder = self.container.map(|it| self.out.declaration(it).kind);
        let is_associated = holder.is_some_and(|kind| kind != SymbolKind::Module);
        let kind = match node.kind() {
            _ if self.in_body => return None,
            FN if attributes.is_test => SymbolKind::Test,
            FN if is_associated => SymbolKind::Method,
            FN => SymbolKind::Function,
            STRUCT | UNION => SymbolKind::Struct,
            ENUM => SymbolKind::Enum,
            TRAIT => SymbolKind::Trait,
            TYPE_ALIAS => SymbolKind::Type,
            CONST => SymbolKind::Constant,
            STATIC => SymbolKind::Variable,
            MACRO_RULES | MACRO_DEF => SymbolKind::Macro,
            IMPL => SymbolKind::Extension,
            MODULE if attributes.is_test_only || child(node, ITEM_LIST).is_some() => SymbolKind::Module,
            _ => return None,
        };
        let name = if kind == SymbolKind::Extension {
            Some(self.implementer_name(node))
        } else {
            self.name_of(node)
        };
        let exposure = self.exposure(node);
        let is_public = exposure == Exposure::Declared || attributes.is_exported_macro || self.in_trait;
        let start = self.leading_comments(node);
        let visibility = if is_public { Visibility::Public } else { Visibility::Internal };
        let id = self.out.declare(
            name.unwrap_or("_"),
            kind,
            self.container,
            visibility,
            Some(start..span(node).end),
        );

        let is_main = name == Some("main") && self.container.is_none();
        let is_implicit = name.is_none()
            || self.is_assertion(node)
            || is_main
            || kind == SymbolKind::Module
            || (is_associated && kind == SymbolKind::Type);
        let is_test = attributes.is_test || attributes.is_test_only || self.in_inline_test();
        let traits = &mut self.out.declaration(id).traits;
        traits.set(SymbolTraits::TEST, is_test);
        traits.set(SymbolTraits::DEPRECATED, attributes.is_deprecated);
        if is_implicit {
            *traits |= SymbolTraits::WITH_OWNER;
        }
        if let Some(name) =
            name.filter(|_| !is_associated && !matches!(kind, SymbolKind::Extension | SymbolKind::Module))
        {
            let expr = self.out.expr(Expr::Declaration(id));
            let exposure = if attributes.is_exported_macro { Exposure::Open } else { exposure };
            self.out.export(name, expr, if is_test { exposure.min(Exposure::Open) } else { exposure });
        }
        self.out.owner = Some(id);
        Some(id)
    }

    /// `const FITS: () = assert!(…)`, `fn assert_send()` and `fn _is_object_safe(…)` do their work by being
    /// compiled, and so does whatever is said to be unused for a reason.
    fn is_assertion(&self, node: &SyntaxNode) -> bool {
        let is_empty = |kind| child(node, kind).is_some_and(|part| self.text(&part) == "()");
        let asserts = || self.name_of(node).is_some_and(|name| name.starts_with("assert_"));
        let excuses = |attribute: SyntaxNode| {
            let text = self.text(&attribute);
            text.contains("reason") && (text.contains("dead_code") || text.contains("(unused,"))
        };
        match node.kind() {
            FN | CONST | STATIC | STRUCT if self.name_of(node).is_some_and(|name| name.starts_with('_')) => {
                true
            }
            _ if node.children().filter(|it| it.kind() == ATTR).any(excuses) => true,
            CONST => is_empty(TUPLE_TYPE),
            FN => is_empty(PARAM_LIST) && child(node, RET_TYPE).is_none() && asserts(),
            _ => false,
        }
    }

    /// Records the comments that the parser attached to the item, and says where the rest begins.
    fn leading_comments(&mut self, node: &SyntaxNode) -> u32 {
        for part in node.children_with_tokens() {
            let range = part.text_range().start().into()..part.text_range().end().into();
            match part.kind() {
                // A doc comment belongs to the item even with a blank line after it.
                COMMENT if self.out.text[part.text_range()].starts_with("///") => return range.start,
                COMMENT => self.out.add_comment(range),
                WHITESPACE => {}
                _ => return range.start,
            }
        }
        at(node)
    }

    fn implementer_name(&self, block: &SyntaxNode) -> &'a str {
        let implementer = ast::Impl::cast(block.clone()).and_then(|it| it.self_ty());
        let path = implementer.as_ref().and_then(|it| it.syntax().descendants().find(|it| it.kind() == PATH));
        let name = path.and_then(|path| child(&path, PATH_SEGMENT)).and_then(|it| self.name_of(&it));
        name.unwrap_or("_")
    }

    fn bind_generics(&mut self, node: &SyntaxNode) {
        let parameters = child(node, GENERIC_PARAM_LIST).into_iter().flat_map(|list| list.children());
        let names: Vec<_> = parameters.filter_map(|parameter| self.name_of(&parameter)).collect();
        self.generics.extend(names);
    }

    fn module(&mut self, node: &SyntaxNode, declared: Option<DeclarationId>, attributes: &Attributes<'a>) {
        let Some(name) = self.name_of(node) else { return };
        let exposure = self.exposure(node);
        let Some(list) = child(node, ITEM_LIST) else {
            let by_name = (!attributes.has_fixed_path).then_some(Link::Module(name));
            for link in attributes.paths.iter().map(|path| Link::Path(path)).chain(by_name) {
                let is_optional = !attributes.paths.is_empty() && !attributes.has_fixed_path;
                self.link_module(name, link, exposure, is_optional, at(node));
            }
            return;
        };
        let this_file = self.out.expr(Expr::Module);
        self.out.export(name, this_file, Exposure::Hidden);
        let outer = std::mem::replace(&mut self.container, declared);
        self.inline_modules.push(attributes.paths.first().unwrap_or(&name));
        self.items(&list);
        self.inline_modules.pop();
        self.container = outer;
    }

    pub(super) fn link_module(
        &mut self,
        name: &str,
        link: Link,
        exposure: Exposure,
        is_optional: bool,
        offset: u32,
    ) {
        let specifier = link.specifier(&self.inline_modules);
        let expr = self.out.import(&specifier, Takes::Module, offset);
        self.out.ir.imports.last_mut().into_iter().for_each(|import| import.optional = is_optional);
        self.out.export(name, expr, exposure);
        self.out.ir.traits |= FileTraits::REEXPORTS;
    }

    fn foreign_items(&mut self, block: &SyntaxNode) {
        let Some(list) = child(block, EXTERN_ITEM_LIST) else { return };
        // A bridge to another language lists, under this ABI, the functions that we provide.
        if child(block, ABI).is_some_and(|abi| self.text(&abi).contains("Rust")) {
            let names: Vec<_> = list.children().filter_map(|item| self.name_of(&item)).collect();
            names.into_iter().for_each(|name| self.read_loosely(name, at(block)));
        }
        self.items(&list);
    }

    /// An `impl` block or a trait.
    fn implementation(&mut self, node: &SyntaxNode, declared: Option<DeclarationId>) {
        let outer = (self.container, self.self_type, self.in_trait);
        let is_type = |part: &SyntaxNode| ast::Type::can_cast(part.kind());
        let mut named: Vec<_> = node.children().filter(is_type).map(|it| self.named_type(&it)).collect();
        let implementer = named.pop();
        self.in_trait = !named.is_empty() || node.kind() == TRAIT;
        self.self_type = implementer.filter(|_| declared.is_some()).unwrap_or(ExprId::UNKNOWN);
        if let Some(implemented) =
            node.children().find(is_type).filter(|_| declared.is_none() && self.in_trait)
        {
            self.out.note_local_base(span(&implemented));
        }
        let rest = node
            .children()
            .filter(|it| !is_type(it) && !matches!(it.kind(), ASSOC_ITEM_LIST | ATTR | VISIBILITY));
        rest.for_each(|part| _ = self.lower(&part));
        if let Some(id) = declared {
            let supertypes = &mut self.out.declaration(id).supertypes;
            supertypes.extend(implementer.map(|expr| Supertype { expr, relation: Relation::Augments }));
            supertypes.extend(named.iter().map(|&expr| Supertype { expr, relation: Relation::Implements }));
            self.container = declared;
        }
        for list in child(node, ASSOC_ITEM_LIST).into_iter() {
            // The members of a local block are no symbols, but the trait must still declare them.
            for member in list.children().filter(|_| declared.is_none() && self.in_trait) {
                self.name_of(&member)
                    .into_iter()
                    .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, it, at(&member)));
            }
            self.items(&list);
        }
        (self.container, self.self_type, self.in_trait) = outer;
    }

    fn data_type(&mut self, node: &SyntaxNode, id: DeclarationId) {
        let outer = std::mem::replace(&mut self.self_type, self.out.expr(Expr::Declaration(id)));
        let first = self.out.ir.declarations.len();
        for part in node.children().filter(|it| !matches!(it.kind(), ATTR | VISIBILITY)) {
            match part.kind() {
                RECORD_FIELD_LIST | TUPLE_FIELD_LIST => self.fields(&part, id),
                VARIANT_LIST => part.children().for_each(|variant| self.variant(&variant, id)),
                _ => _ = self.lower(&part),
            }
        }
        // Only an enum with no fields can be cast to a number.
        if !node.descendants().any(|it| matches!(it.kind(), RECORD_FIELD | TUPLE_FIELD))
            && node.kind() == ENUM
        {
            self.out.declare_ordinal(id, super::expressions::CAST, first);
        }
        self.self_type = outer;
    }

    fn fields(&mut self, list: &SyntaxNode, owner: DeclarationId) {
        for (position, field) in list.children().enumerate() {
            let visibility = if self.exposure(&field) == Exposure::Declared {
                Visibility::Public
            } else {
                Visibility::Internal
            };
            let name = self.name_of(&field).map_or_else(|| position.to_string(), str::to_owned);
            let id = self.out.declare(&name, SymbolKind::Field, Some(owner), visibility, None);
            self.out.owner = Some(id);
            self.function_or_value(&field, Some(id));
            field.children().filter(|it| it.kind() == ATTR).for_each(|it| self.attribute(&it, None));
            self.doctests(&field);
        }
        self.out.owner = Some(owner);
    }

    fn variant(&mut self, node: &SyntaxNode, enumeration: DeclarationId) {
        let range = self.leading_comments(node)..span(node).end;
        let name = self.name_of(node).unwrap_or("_");
        let id = self.out.declare(
            name,
            SymbolKind::EnumMember,
            Some(enumeration),
            Visibility::Public,
            Some(range),
        );
        self.out.declaration(id).value = self.out.expr(Expr::This(enumeration));
        self.out.owner = Some(id);
        // `#[default]`, `#[from]` and their kin have derived code make the variant.
        if node.descendants().any(|it| it.kind() == ATTR && !self.only_describes(&it)) {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
        }
        self.doctests(node);
        node.children().for_each(|part| _ = self.lower(&part));
        self.out.owner = Some(enumeration);
    }

    /// A function, a constant, a static, a field or a type alias.
    fn function_or_value(&mut self, node: &SyntaxNode, declared: Option<DeclarationId>) {
        let mut value = ExprId::UNKNOWN;
        self.locals = Locals::default();
        for part in node.children().filter(|it| !matches!(it.kind(), ATTR | VISIBILITY | NAME)) {
            if part.kind() == RET_TYPE || ast::Type::can_cast(part.kind()) {
                let declared = if part.kind() == RET_TYPE { part.first_child() } else { Some(part) };
                value = declared.map_or(ExprId::UNKNOWN, |declared| self.value_of(&declared));
            } else if ast::Expr::can_cast(part.kind()) {
                if let Some(id) = declared {
                    self.out.declaration(id).flag = self.text(&part).parse().ok();
                }
                let outer = (
                    std::mem::replace(&mut self.in_body, true),
                    std::mem::replace(&mut self.in_trait, false),
                );
                self.lower(&part);
                (self.in_body, self.in_trait) = outer;
            } else {
                self.lower(&part);
            }
        }
        // Calling an `async fn` gives a future, which has methods of its own.
        if let Some(id) = declared.filter(|_| !has_token(node, ASYNC_KW)) {
            self.out.declaration(id).value = value;
        }
    }
}
