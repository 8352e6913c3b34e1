//! Properties, with their accessors and delegates.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Usage};
use arrears_model::{SymbolKind, SymbolTraits};
use tree_sitter::Node;

use super::Lowering;
use super::annotations::annotations;
use super::syntax::{self, part};

/// The methods by which Java reads and writes a property.
pub fn accessor_names(property: &str) -> [String; 2] {
    match property.strip_prefix("is").filter(|it| it.starts_with(|c: char| !c.is_lowercase())) {
        Some(rest) => [property.to_owned(), format!("set{rest}")],
        None => {
            let (first, rest) = property.split_at(property.ceil_char_boundary(1));
            ["get", "set"].map(|verb| format!("{verb}{}{rest}", first.to_uppercase()))
        }
    }
}

impl Lowering<'_> {
    pub(super) fn property(&mut self, node: Node) {
        let (Some(name), Some(variable)) = (self.name_of(node), part(node, "variable_declaration")) else {
            self.lower(node);
            return;
        };
        let is_overridable = self.is_overridable(node);
        let is_in_object =
            node.parent().and_then(|it| it.parent()).is_some_and(|it| it.kind() == "object_declaration");
        let is_single = self.class.is_none() || self.is_in_companion || is_in_object && !is_overridable;
        let is_fixed = part(node, "binding_pattern_kind").is_some_and(|it| self.text(it) == "val");
        let kind = match (is_single, is_fixed) {
            (false, _) => SymbolKind::Field,
            (true, true) => SymbolKind::Constant,
            (true, false) => SymbolKind::Variable,
        };
        let id = self.declare(name, kind, node);
        if !self.has(node, "const") {
            self.out.mark(id, SymbolTraits::PROPERTY);
        }
        self.declare_type_parameters(node, ExprId::UNKNOWN);
        if let Some(receiver) = node.field("receiver") {
            // Whoever reads it puts the receiver among its values.
            let own = self.out.expr(Expr::Declaration(id));
            let value = self.typed(Some(receiver), Usage::Signature, own);
            self.receivers.push(value);
        }
        let (own, initial, delegate) = (
            self.out.expr(Expr::Declaration(id)),
            syntax::initialiser(node),
            part(node, "property_delegate"),
        );
        let usage = if is_single { Usage::Signature } else { Usage::Reflected };
        let value = self.initial_value(node);
        // Naming an object is what sets it up.
        if initial.is_some_and(|it| {
            it.kind() == "simple_identifier"
                && crate::is_class_name(self.text(it))
                && self.text(it).contains(char::is_lowercase)
        }) {
            self.out.effect();
            self.out.call(value, node.at());
        }
        let value = self.typed(syntax::type_of(variable), usage, value);
        self.out.declaration(id).value = self.out.ir.simplest(value);
        self.out.initialise(id, value);
        part(node, "backing_field").into_iter().for_each(|it| _ = self.lower(it));

        let accessors = syntax::accessors(node);
        self.locals.bind("field", own);
        for &accessor in &accessors {
            self.annotate(id, accessor);
            let read = self.accessor(accessor, own);
            self.out.initialise(id, read);
        }
        self.keep_accessors(name, node);
        self.out.declaration(id).flag =
            initial.filter(|_| accessors.is_empty()).and_then(|it| self.text(it).parse().ok());
        let is_lazy = |it: Node| self.text(it).trim_start_matches("by").trim_start().starts_with("lazy ");
        let is_inert = initial.is_none_or(|it| {
            it.kind().ends_with("_literal") && part(it, "interpolated_expression").is_none()
        }) && delegate.is_none_or(is_lazy);
        let is_marked = accessors.iter().chain([&node]).any(|&it| !annotations(it).is_empty());
        let is_kept = self.has(node, "actual")
            || self.has(node, "external")
            || self.classes().iter().any(|&it| self.is_local_class(it));
        if kind == SymbolKind::Field && is_inert && !(is_overridable || is_marked || is_kept) {
            self.out.mark_spare(id);
        }
    }

    fn is_overridable(&self, property: Node) -> bool {
        self.class.is_some_and(|it| self.out.ir.declaration(it).kind == SymbolKind::Interface)
            || ["abstract", "open", "override"].iter().any(|it| self.has(property, it))
    }

    /// In Java, methods override a property or are overridden by it.
    pub(super) fn keep_accessors(&mut self, name: &str, property: Node) {
        if self.is_overridable(property) {
            accessor_names(name)
                .iter()
                .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, it, property.at()));
        }
    }

    /// What a property or a local variable starts with, or what its delegate gives.
    pub(super) fn initial_value(&mut self, declaration: Node) -> ExprId {
        let Some(delegate) = part(declaration, "property_delegate") else {
            return syntax::initialiser(declaration).map_or(ExprId::PLAIN, |it| self.lower(it));
        };
        let (holder, at) = (self.last_of(delegate), delegate.at());
        ["provideDelegate", "setValue"].iter().for_each(|it| _ = self.out.member(ExprId::UNKNOWN, it, at));
        let held = self.operator(holder, "getValue", &[], at);
        self.out.either(held, holder)
    }
}
