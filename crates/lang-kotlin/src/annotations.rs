//! Modifiers and annotations, and what all declarations have in common.

use arrears_cst::{Parts, Syntax};
use arrears_ir::{DeclarationId, Decorator, Exposure, Expr, ExprId, Sort, Usage, text};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::syntax::{self, part, parts};

/// Each annotation of a declaration, as its type or as the call of its constructor.
pub fn annotations(declaration: Node) -> Parts {
    let modifiers = part(declaration, "modifiers");
    modifiers.into_iter().flat_map(|it| parts(it, "annotation")).flat_map(applied).collect()
}

fn applied(annotation: Node) -> impl Iterator<Item = Node> {
    annotation.operands().into_iter().filter(|it| it.kind() != "use_site_target")
}

impl<'a> Lowering<'a> {
    pub(super) fn has(&self, declaration: Node, modifier: &str) -> bool {
        part(declaration, "modifiers")
            .is_some_and(|it| it.operands().iter().any(|&it| self.text(it) == modifier))
    }

    pub(super) fn simple_name(&self, annotation: Node) -> &'a str {
        let named = part(annotation, "user_type").unwrap_or(annotation);
        parts(named, "type_identifier").last().map_or("", |&it| self.text(it))
    }

    /// It also becomes the owner.
    pub(super) fn declare(&mut self, name: &str, kind: SymbolKind, node: Node) -> DeclarationId {
        let (visibility, exposure) = match () {
            _ if self.has(node, "private") => (Visibility::Private, Exposure::Hidden),
            _ if self.has(node, "internal") => (Visibility::Internal, Exposure::Open),
            _ => (Visibility::Public, Exposure::Declared),
        };
        let last = syntax::accessors(node).last().copied().unwrap_or(node);
        let id =
            self.out.declare(name, kind, self.class, visibility, Some(node.at()..syntax::end_of(last).0));
        self.out.owner = Some(id);
        if self.class.is_none() {
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(name, expr, exposure);
        }
        let is_paired = self.has(node, "expect") || self.has(node, "actual");
        // The declarations for all platforms go together or not at all.
        if is_paired && self.class.is_none() {
            self.out.read(Expr::Scoped(name.into()), node.at());
        }
        let is_in_pair = is_paired || self.class.is_some() && self.is_expected(node);
        let is_fixed = is_in_pair && self.class.is_some()
            || self.has(node, "external")
            || arrears_jvm::HOOKS.contains(&name);
        let (overrides, is_static) = (self.has(node, "override"), self.is_in_companion);
        let traits = &mut self.out.declaration(id).traits;
        traits.set(SymbolTraits::STATIC, is_static);
        traits.set(SymbolTraits::OVERRIDES, overrides);
        traits.set(SymbolTraits::EXTENDS, node.field("receiver").is_some());
        if is_fixed || overrides && is_static {
            *traits |= SymbolTraits::WITH_OWNER;
        }
        self.annotate(id, node);
        id
    }

    /// Whether it stands in a class that another platform, or JavaScript, implements.
    fn is_expected(&self, member: Node) -> bool {
        let mut holders = std::iter::successors(member.parent(), Node::parent);
        self.out.text.contains("expect ") && holders.any(|it| self.has(it, "expect"))
    }

    pub(super) fn annotate(&mut self, id: DeclarationId, declaration: Node) {
        // The annotations of a class see what is nested in it.
        let (outer, is_type) = (self.class, self.out.ir.declaration(id).kind.is_type());
        for annotation in annotations(declaration) {
            self.class = is_type.then_some(id).or(outer);
            let expr = self.apply_annotation(annotation);
            self.class = outer;
            match self.simple_name(annotation) {
                "Deprecated" => self.out.mark(id, SymbolTraits::DEPRECATED),
                "JvmName" => self.rename(id, annotation),
                _ => self.out.declaration(id).decorators.push(Decorator::new(expr)),
            }
        }
        // A context with no name is one more receiver.
        for context in part(declaration, "modifiers").iter().flat_map(|&it| parts(it, "context_parameters")) {
            self.classes_in(context, Usage::Signature);
            self.receivers.push(ExprId::UNKNOWN);
        }
    }

    /// Java calls it by this other name.
    fn rename(&mut self, id: DeclarationId, annotation: Node) {
        let Some(name) = self.text(annotation).split('"').nth(1) else { return };
        let kind = if self.class.is_some() { SymbolKind::Method } else { SymbolKind::Function };
        if self.out.ir.declaration(id).name != name {
            let alias = self.out.declare(name, kind, self.class, Visibility::Public, None);
            self.out.mark(alias, SymbolTraits::SYNTHETIC);
            let owner = self.out.owner.replace(alias);
            let own = self.out.read(Expr::Declaration(id), annotation.at());
            self.out.define(alias, own);
            self.out.owner = owner;
        }
    }

    /// Lowers one that is no decorator of a symbol.
    pub(super) fn annotation(&mut self, node: Node) {
        applied(node).for_each(|it| _ = self.apply_annotation(it));
    }

    fn apply_annotation(&mut self, node: Node) -> ExprId {
        let named = self.classes_in(part(node, "user_type").unwrap_or(node), Usage::Read).first().copied();
        let named = named.unwrap_or(ExprId::UNKNOWN);
        let Some(list) = part(node, "value_arguments") else { return named };
        if !matches!(self.simple_name(node), "Deprecated" | "JvmName" | "Suppress") {
            let strings = arrears_cst::descendants(list).filter(|it| it.kind() == "string_literal");
            strings.for_each(|it| self.annotation_string(it));
            let arguments = self.arguments(Some(list), named);
            self.out.apply(named, arguments, node.at());
        } else {
            let values = arrears_cst::descendants(list).filter(|it| it.kind().ends_with("_identifier"));
            values.for_each(|it| _ = self.name(self.identifier(it), it.at()));
        }
        named
    }

    fn annotation_string(&mut self, string: Node) {
        let value = self.text(string).trim_matches('"');
        // `@MethodSource("cases")` and its kin name a member of the class.
        if let Some(class) = self.class.filter(|_| text::is_identifier(value)) {
            self.out.read(Expr::Within(class, value.into(), Sort::Named), string.at());
        } else if value.contains(['(', '{']) {
            // An expression language, as in `@PreAuthorize("@rules.allows(#id)")`.
            text::code(value, &mut |word, form| self.out.mention(word, form, string.at()));
        }
    }
}
