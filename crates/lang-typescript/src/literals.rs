//! Object literals, and the constants whose literal is a list of functions: `const api = { load() {…} }`.

use arrears_model::{Name, SymbolKind, SymbolTraits, Visibility};
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::Lowering;
use arrears_ir::{DeclarationId, ExprId, Form, Usage, text};

impl Lowering<'_> {
    /// With a `holder`, its properties are declared as the members of that constant.
    pub(super) fn object(&mut self, object: &ObjectExpression, holder: Option<DeclarationId>) -> ExprId {
        let lower = |property: &ObjectPropertyKind| match property.as_property().zip(holder) {
            Some((it, holder)) => self.declared_property(it, holder),
            None => self.property(property),
        };
        let properties = object.properties.iter().map(lower).collect();
        let whole = self.out.record(properties);
        // An accessor runs unasked, on the whole object.
        if object.properties.iter().filter_map(|it| it.as_property()).any(|it| it.kind != PropertyKind::Init)
        {
            self.out.refer(whole, Usage::Escapes, object.span.start);
        }
        whole
    }

    /// Whether each function in it is reached by its name alone.
    pub(super) fn has_members(&self, object: &ObjectExpression) -> bool {
        let is_named = |it: &ObjectPropertyKind| {
            it.as_property()
                .is_some_and(|it| it.kind == PropertyKind::Init && it.key.is_identifier() && !it.computed)
        };
        !(self.is_test || self.is_settings)
            && object.properties.iter().filter_map(|it| it.as_property()).any(|it| it.value.is_function())
            && object.properties.iter().all(is_named)
            && text::identifiers(object.span.source_text(self.out.text)).all(|it| it != "this")
    }

    /// Whether a setting is a plain list of the files to measure.
    fn only_selects_files(&self, key: &str, value: &Expression) -> bool {
        let Expression::ArrayExpression(list) = value else { return false };
        (text::settings::FILTER_KEYS.contains(&key)
            || self.in_coverage && matches!(key, "exclude" | "include"))
            && list.elements.iter().all(|it| it.as_expression().is_some_and(Expression::is_string_literal))
    }

    fn declared_property(
        &mut self,
        property: &ObjectProperty,
        holder: DeclarationId,
    ) -> (Option<Name>, ExprId) {
        let name = property.key.static_name().unwrap_or_default();
        self.outline_key(&property.key);
        if !property.value.is_function() {
            self.out.declare(&name, SymbolKind::Field, Some(holder), Visibility::Public, None);
            return (Some(name.as_ref().into()), self.follow(&property.value));
        }
        let end = property.span.end + u32::from(self.out.text[property.span.end as usize..].starts_with(','));
        let id = self.out.declare(
            &name,
            SymbolKind::Method,
            Some(holder),
            Visibility::Public,
            Some(property.span.start..end),
        );
        // Its code is lowered as a closure, whose calls are not looked into.
        self.out.mark(id, SymbolTraits::EFFECTS);
        let outer = self.out.owner.replace(id);
        let code = self.follow(&property.value);
        self.out.define(id, code);
        self.out.owner = outer;
        (Some(name.as_ref().into()), code)
    }

    fn property(&mut self, property: &ObjectPropertyKind) -> (Option<Name>, ExprId) {
        match property {
            ObjectPropertyKind::ObjectProperty(property) => {
                self.visit_property_key(&property.key);
                self.outline_key(&property.key);
                // Settings name their plugins with keys: `{ plugins: { autoprefixer: {} } }`.
                if let (PropertyKey::StaticIdentifier(key), true) = (&property.key, self.is_settings) {
                    self.out.mention(&key.name, Form::Package, key.span.start);
                }
                match property.key.static_name() {
                    Some(name) if self.is_settings && self.only_selects_files(&name, &property.value) => {
                        (Some(name.as_ref().into()), ExprId::PLAIN)
                    }
                    Some(name) if self.is_settings && name == "coverage" => {
                        let outer = std::mem::replace(&mut self.in_coverage, true);
                        let value = self.follow(&property.value);
                        self.in_coverage = outer;
                        (Some(name.as_ref().into()), value)
                    }
                    Some(name) if name == "__proto__" => (None, self.item_of(&property.value)),
                    name => (name.map(|it| it.as_ref().into()), self.follow(&property.value)),
                }
            }
            ObjectPropertyKind::SpreadProperty(spread) if self.in_mock => {
                self.lower(&spread.argument);
                (None, ExprId::UNKNOWN)
            }
            ObjectPropertyKind::SpreadProperty(spread) => (None, self.item_of(&spread.argument)),
        }
    }
}
