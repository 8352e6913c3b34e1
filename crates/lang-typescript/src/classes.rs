//! Classes at the top level, and their members.

use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use oxc_ast::ast::{self, *};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::declarations::Placement;
use super::outline::span;
use arrears_ir::{DeclarationId, Decorator, Expr, ExprId, Relation, Supertype};

impl Lowering<'_> {
    pub(super) fn class_declaration(&mut self, class: &Class, mut place: Placement) -> DeclarationId {
        // Decorators may stand before the `export`.
        place.span.start = class.decorators.iter().map(|it| it.span.start).fold(place.span.start, u32::min);
        let id = self.declare_named(class.id.as_ref(), SymbolKind::Class, place);
        let outer = std::mem::replace(&mut self.this, self.out.expr(Expr::This(id)));
        self.within(id, |this| {
            this.decorate(id, &class.decorators);
            this.supertypes(id, class);
            class.body.body.iter().for_each(|element| this.element(id, element));
        });
        self.outline_generics(id, class.type_parameters.as_deref(), class.span.end);
        self.out.declaration(id).traits.set(SymbolTraits::ABSTRACT, class.r#abstract);
        self.this = outer;
        id
    }

    fn supertypes(&mut self, id: DeclarationId, class: &Class) {
        class.type_parameters.iter().for_each(|it| self.visit_ts_type_parameter_declaration(it));
        if let Some(parent) = &class.heritage {
            let expr = self.lower(&parent.expression);
            if self.runs_code(&parent.expression) {
                self.out.mark(id, SymbolTraits::EFFECTS);
            }
            self.outline_types(expr, span(&parent.expression), parent.type_arguments.as_deref());
            self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::Extends });
            parent.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        }
        for interface in &class.implements {
            let expr = self.type_name(&interface.expression);
            self.outline_types(expr, span(&interface.expression), interface.type_arguments.as_deref());
            self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::Implements });
            interface.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        }
    }

    fn decorate(&mut self, id: DeclarationId, decorators: &[ast::Decorator]) {
        for decorator in decorators {
            let expr = self.lower(&decorator.expression);
            self.out.call(expr, decorator.span.start);
            self.out.declaration(id).decorators.push(Decorator { expr, alias: None, automatic: false });
        }
    }

    fn element(&mut self, class: DeclarationId, element: &ClassElement) {
        match element {
            ClassElement::MethodDefinition(method) => {
                let id = self.member(class, element, &method.key, SymbolKind::Method);
                if method.kind == MethodDefinitionKind::Constructor {
                    self.out.mark(id, SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR);
                    self.parameter_properties(class, &method.value.params);
                }
                self.within(id, |this| {
                    this.decorate(id, &method.decorators);
                    let code = this.function(&method.value, this.this);
                    match method.value.body {
                        Some(_) if method.kind.is_accessor() => {
                            this.out.define_accessor(id, code, method.kind.is_set())
                        }
                        Some(_) => this.out.define(id, code),
                        None => {}
                    }
                });
                // The language fixes the signature of an accessor.
                self.outline_function(id, &method.value, method.kind.is_accessor());
            }
            ClassElement::PropertyDefinition(property) => {
                let value = property.value.as_ref();
                let kind = match value {
                    Some(value) if value.is_function() => SymbolKind::Method,
                    Some(_) if property.r#static && property.readonly => SymbolKind::Constant,
                    _ => SymbolKind::Field,
                };
                let id = self.member(class, element, &property.key, kind);
                if kind == SymbolKind::Method {
                    self.out.mark(id, SymbolTraits::IN_FIELD);
                }
                self.within(id, |this| this.decorate(id, &property.decorators));
                self.initialise(id, property.type_annotation.as_deref(), value);
                // Any other field shows in what an object is turned into.
                let is_unseen = property.key.is_private_identifier()
                    || property.r#static
                    || (property.accessibility == Some(TSAccessibility::Private) && value.is_none());
                let is_inert = value.is_none_or(Expression::is_literal) && property.decorators.is_empty();
                // A private field with no value may be there to make the type nominal.
                let is_brand =
                    value.is_none() && self.out.declaration(id).name.to_lowercase().contains("brand");
                if kind == SymbolKind::Field
                    && is_unseen
                    && is_inert
                    && !(is_brand || property.computed || property.declare || self.is_test)
                {
                    self.out.mark_spare(id);
                }
                if kind == SymbolKind::Field {
                    let is_optional = (property.optional || value.is_some())
                        && !property.readonly
                        && property.decorators.is_empty();
                    self.out.note_member(class, span(&property.key), span(element), is_optional, false);
                }
                if property.r#static && value.is_some_and(|it| self.runs_code(it)) {
                    self.out.mark(class, SymbolTraits::EFFECTS);
                }
            }
            ClassElement::StaticBlock(block) => {
                self.out.effect();
                self.visit_statements(&block.body);
            }
            ClassElement::AccessorProperty(property) => {
                let id = self.member(class, element, &property.key, SymbolKind::Field);
                self.within(id, |this| this.decorate(id, &property.decorators));
                self.initialise(id, property.type_annotation.as_deref(), property.value.as_ref());
            }
            ClassElement::TSIndexSignature(signature) => self.visit_ts_index_signature(signature),
        }
    }

    fn member(
        &mut self,
        class: DeclarationId,
        element: &ClassElement,
        key: &PropertyKey,
        kind: SymbolKind,
    ) -> DeclarationId {
        let name = match key {
            PropertyKey::PrivateIdentifier(private) => Some(format!("#{}", private.name).into()),
            _ => key.static_name(),
        };
        let visibility = match element.accessibility() {
            _ if key.is_private_identifier() => Visibility::Private,
            Some(TSAccessibility::Private) => Visibility::Private,
            _ => Visibility::Public,
        };
        let place = Placement { container: Some(class), span: element.span(), exported: true };
        let id = self.declare(name.as_deref().unwrap_or("[computed]"), kind, place);
        self.out.declaration(id).visibility = visibility;
        if element.is_abstract() {
            self.out.mark(id, SymbolTraits::WITH_OWNER | SymbolTraits::ABSTRACT);
        }
        if element.r#static() {
            self.out.mark(id, SymbolTraits::STATIC);
        }
        if key.is_private_identifier() {
            self.out.mark(id, SymbolTraits::SEALED);
        }
        if let (None, Some(computed)) = (name, key.as_expression()) {
            // `[Symbol.iterator]` and its like are called by no name.
            self.out.mark(id, SymbolTraits::WITH_OWNER);
            self.visit_expression(computed);
        }
        id
    }

    /// `constructor(private store: Store)` declares a field.
    fn parameter_properties(&mut self, class: DeclarationId, parameters: &FormalParameters) {
        for parameter in parameters.items.iter().filter(|it| it.accessibility.is_some() || it.readonly) {
            let Some(name) = parameter.pattern.get_identifier_name() else { continue };
            let is_private = parameter.accessibility == Some(TSAccessibility::Private);
            let visibility = if is_private { Visibility::Private } else { Visibility::Public };
            let field = self.out.declare(&name, SymbolKind::Field, Some(class), visibility, None);
            self.within(field, |this| {
                let declared = this.annotation(parameter.type_annotation.as_deref());
                this.out.yields(field, declared);
            });
        }
    }

    /// Gives each field the values assigned to it. Plain JavaScript declares fields only that way.
    pub(super) fn settle_fields(&mut self) {
        let declarations = self.out.ir.declarations.iter().enumerate();
        let mut known: FxHashMap<_, _> = declarations
            .filter(|_| !self.fields.is_empty())
            .filter_map(|(index, it)| Some(((it.container?, it.name), DeclarationId(index as u32))))
            .collect();
        for (class, name, value) in std::mem::take(&mut self.fields) {
            let declare =
                || self.out.declare(&name, SymbolKind::Field, Some(class), Visibility::Public, None);
            let field = *known.entry((class, name)).or_insert_with(declare);
            self.out.yields(field, value);
        }
    }

    pub(super) fn parent_of_this(&mut self) -> ExprId {
        match self.out.ir.expr(self.this) {
            Expr::This(class) => self.out.expr(Expr::Super(class)),
            _ => ExprId::UNKNOWN,
        }
    }
}
