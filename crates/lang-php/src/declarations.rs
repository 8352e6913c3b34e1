//! Classes, and their constants and properties.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Exposure, Expr, ExprId, Relation, Supertype, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;

/// What libraries add to the name of a class in order to find a related one.
const SUFFIXES: &[&str] = &["Collection", "Factory", "Handler", "Policy", "Resource", "Validator"];

impl Lowering<'_> {
    pub(super) fn has(&self, declaration: Node, modifier: &str) -> bool {
        declaration
            .operands()
            .iter()
            .any(|it| it.kind().ends_with("_modifier") && self.text(*it).eq_ignore_ascii_case(modifier))
    }

    /// A class or a function with a name, wherever it stands.
    pub(super) fn declaration(&mut self, node: Node) {
        let (owner, class, deferred) =
            (self.out.owner, self.class.take(), std::mem::take(&mut self.out.deferred));
        let first = self.out.ir.declarations.len();
        match node.kind() {
            "function_definition" => self.function(node),
            _ => self.class(node),
        }
        // One that is declared under a condition stands in for another, which any library may ask for.
        let is_conditional = node.parent().is_some_and(|it| {
            it.kind() != "program" && it.parent().is_none_or(|it| it.kind() != "namespace_definition")
        });
        if let Some(declared) = self.out.ir.declarations.get_mut(first).filter(|_| is_conditional) {
            declared.traits |= SymbolTraits::WITH_OWNER;
        }
        (self.out.owner, self.class, self.out.deferred) = (owner, class, deferred);
    }

    /// It also becomes the owner.
    pub(super) fn declare(&mut self, name: &str, kind: SymbolKind, node: Node) -> DeclarationId {
        let is_closed = || node.parent().and_then(|it| it.parent()).is_some_and(|it| self.has(it, "final"));
        let visibility = match () {
            _ if self.has(node, "private") => Visibility::Private,
            _ if self.has(node, "protected") && (kind == SymbolKind::Field || is_closed()) => {
                Visibility::Internal
            }
            _ => Visibility::Public,
        };
        let id = self.out.declare(name, kind, self.class, visibility, Some(node.span()));
        self.out.owner = Some(id);
        if self.class.is_none() {
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(name, expr, Exposure::Open);
            self.out.export(&name.to_lowercase(), expr, Exposure::Hidden);
            self.out.export(&format!(".{}", self.qualified(name).to_lowercase()), expr, Exposure::Hidden);
        }
        let traits = [("static", SymbolTraits::STATIC), ("abstract", SymbolTraits::ABSTRACT)];
        for (_, marks) in traits.into_iter().filter(|it| self.has(node, it.0)).collect::<Vec<_>>() {
            self.out.mark(id, marks);
        }
        self.annotate(id, node);
        id
    }

    fn class(&mut self, node: Node) {
        let Some(name) = node.field("name").map(|it| self.text(it)) else { return };
        let kind = match node.kind() {
            "enum_declaration" => SymbolKind::Enum,
            "interface_declaration" => SymbolKind::Interface,
            _ => SymbolKind::Class,
        };
        let id = self.declare(name, kind, node);
        self.class_parts(id, node);
        if let Some(stem) = SUFFIXES.iter().find_map(|it| name.strip_suffix(it)).filter(|it| !it.is_empty()) {
            let expr = self.out.import_optional(
                &format!("*.{stem}"),
                arrears_ir::Takes::Name(stem.into()),
                node.at(),
            );
            self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::NamedAfter });
        }
    }

    /// It lives as long as the code around it.
    pub(super) fn anonymous_class(&mut self, node: Node) -> ExprId {
        let (owner, class, deferred) = (self.out.owner, self.class, std::mem::take(&mut self.out.deferred));
        let id = self.out.declare_unnamed("class", SymbolKind::Class, node.span());
        self.out.mark(id, SymbolTraits::WITH_OWNER);
        let expr = self.out.read(Expr::Declaration(id), node.at());
        self.out.owner = Some(id);
        self.annotate(id, node);
        self.class_parts(id, node);
        (self.out.owner, self.class, self.out.deferred) = (owner, class, deferred);
        expr
    }

    fn class_parts(&mut self, id: DeclarationId, node: Node) {
        for clause in node.operands() {
            let relation = match clause.kind() {
                "base_clause" => Relation::Extends,
                "class_interface_clause" => Relation::Implements,
                _ => continue,
            };
            for base in clause.operands() {
                self.extend(id, base, relation);
                if node.kind() == "anonymous_class" {
                    self.out.note_local_base(base.span());
                }
            }
        }
        self.class = Some(id);
        for member in node.field("body").iter().flat_map(Syntax::parts) {
            match member.kind() {
                "comment" => self.comment(member),
                "const_declaration" => self.constants(member),
                "enum_case" => self.enum_case(id, member),
                "method_declaration" => self.function(member),
                "property_declaration" => self.properties(member),
                "use_declaration" => self.traits(id, member),
                _ => _ = self.lower(member),
            }
            self.out.owner = Some(id);
        }
    }

    fn extend(&mut self, class: DeclarationId, base: Node, relation: Relation) {
        let expr = self.class_or_value(base);
        self.out.declaration(class).supertypes.push(Supertype { expr, relation });
    }

    fn traits(&mut self, class: DeclarationId, node: Node) {
        for part in node.operands() {
            if part.kind() != "use_list" {
                self.extend(class, part, Relation::Extends);
                continue;
            }
            // A method that is given another name is called under that.
            for name in arrears_cst::descendants(part).filter(|it| it.kind() == "name") {
                self.out.member(ExprId::UNKNOWN, self.text(name), name.at());
            }
        }
    }

    fn enum_case(&mut self, class: DeclarationId, node: Node) {
        let id =
            self.declare(node.field("name").map_or("", |it| self.text(it)), SymbolKind::EnumMember, node);
        let this = self.out.expr(Expr::This(class));
        self.out.declaration(id).value = this;
        self.out.define(id, this);
        // Stored data may hold its value.
        if let Some(value) = node.field("value") {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
            self.lower(value);
        }
    }

    pub(super) fn constants(&mut self, node: Node) {
        let owner = self.out.owner;
        let all = Vec::from_iter(node.operands().into_iter().filter(|it| it.kind() == "const_element"));
        for element in &all {
            let [name, value] = element.operands()[..] else { continue };
            let id = self.declare(self.text(name), SymbolKind::Constant, node);
            self.declared_type(node.field("type"), Usage::Signature);
            // Several names in one declaration go only together.
            self.out.mark(
                id,
                if all.len() > 1 {
                    SymbolTraits::STATIC | SymbolTraits::WITH_OWNER
                } else {
                    SymbolTraits::STATIC
                },
            );
            self.out.declaration(id).flag = self.text(value).parse().ok();
            let value = self.lower(value);
            self.out.initialise(id, value);
        }
        self.out.owner = owner;
    }

    fn properties(&mut self, node: Node) {
        let all = Vec::from_iter(node.operands().into_iter().filter(|it| it.kind() == "property_element"));
        for element in &all {
            let name = element.field("name").map_or("", |it| &self.text(it)[1..]);
            let id = self.declare(name, SymbolKind::Field, node);
            self.out.mark(id, SymbolTraits::PROPERTY);
            self.out.declaration(id).value = self.declared_type(node.field("type"), Usage::Reflected);
            let value = element.field("default_value").map_or(ExprId::PLAIN, |it| self.lower(it));
            let known = self.out.declaration(id).value;
            let value = self.out.annotated(known, value);
            self.out.initialise(id, value);
            let has_hooks = self.property_hooks(id, node);
            let declared = self.out.ir.declaration(id);
            if declared.visibility == Visibility::Private
                && declared.decorators.is_empty()
                && all.len() == 1
                && !has_hooks
            {
                self.out.mark_spare(id);
            }
        }
    }

    /// What its hooks give and take is what it holds. Says whether it has any.
    pub(super) fn property_hooks(&mut self, id: DeclarationId, node: Node) -> bool {
        let Some(list) = node.operands().into_iter().find(|it| it.kind() == "property_hook_list") else {
            return false;
        };
        let (own, mark) = (self.out.expr(Expr::Declaration(id)), self.scope.locals.mark());
        self.scope.locals.bind("$value", own);
        for hook in list.operands() {
            let code = self.closure(hook);
            let read = self.out.apply(code, [own].into_iter().collect(), hook.at());
            self.out.initialise(id, read);
        }
        self.scope.locals.unwind(mark);
        true
    }
}
