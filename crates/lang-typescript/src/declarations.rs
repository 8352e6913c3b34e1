//! Declarations that become symbols: those of the file and of its namespaces.

use std::ops::Range;

use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::Lowering;
use super::calls::required_module;
use super::outline::span;
use arrears_ir::{
    DeclarationId, Exposure, Expr, ExprId, Owner, Relation, SelfEntry, Supertype, Takes, Usage,
};

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub struct Placement {
    pub container: Owner,
    /// The whole statement, with its `export`.
    pub span: Span,
    pub exported: bool,
}

impl Placement {
    pub fn range(self) -> Range<u32> {
        self.span.start..self.span.end
    }
}

/// `const _covers: Same<A, B> = true` and `type Cases = [Expect<…>]` do their work by being compiled.
fn is_assertion(name: &str, checked: &TSType) -> bool {
    match checked {
        TSType::TSTypeReference(it) if it.type_arguments.is_some() => {
            let asserts =
                |word| it.type_name.get_identifier_reference().is_some_and(|it| it.name.starts_with(word));
            name.starts_with('_') || ["Assert", "Expect"].into_iter().any(asserts)
        }
        TSType::TSTupleType(all) => {
            all.element_types.iter().filter_map(|it| it.as_ts_type()).any(|it| is_assertion(name, it))
        }
        TSType::TSTypeReference(_)
        | TSType::TSConditionalType(_)
        | TSType::TSTypeQuery(_)
        | TSType::TSNeverKeyword(_) => name.starts_with('_'),
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration, place: Placement) {
        match declaration {
            Declaration::FunctionDeclaration(function) => _ = self.function_declaration(function, place),
            Declaration::ClassDeclaration(class) => _ = self.class_declaration(class, place),
            Declaration::TSInterfaceDeclaration(interface) => {
                let id = self.interface(interface, place);
                self.note_string_type(id, declaration);
            }
            Declaration::VariableDeclaration(variables) => {
                for variable in &variables.declarations {
                    let span = if variables.declarations.len() == 1 { place.span } else { variable.span };
                    self.variable(variable, variables.kind, Placement { span, ..place });
                }
            }
            Declaration::TSTypeAliasDeclaration(alias) => {
                let id = self.declare_named(Some(&alias.id), SymbolKind::Type, place);
                self.within(id, |this| {
                    // Another name for an enum may give keys where we do not follow it.
                    if matches!(&alias.type_annotation, TSType::TSTypeReference(it) if it.type_arguments.is_none()) {
                        this.keys(&alias.type_annotation);
                    }
                    walk::walk_ts_type_alias_declaration(this, alias);
                });
                if alias.type_parameters.is_none() && is_assertion(&alias.id.name, &alias.type_annotation) {
                    self.out.mark(id, SymbolTraits::WITH_OWNER);
                }
                self.outline_generics(id, alias.type_parameters.as_deref(), alias.span.end);
                self.note_string_type(id, declaration);
                if let TSType::TSTypeLiteral(literal) = &alias.type_annotation {
                    self.outline_signatures(id, &literal.members);
                }
            }
            Declaration::TSEnumDeclaration(declared) => {
                let id = self.enumeration(declared, place);
                self.note_string_type(id, declaration);
            }
            Declaration::TSNamespaceDeclaration(namespace) => self.namespace(namespace, place),
            Declaration::TSImportEqualsDeclaration(import) => {
                self.visit_ts_import_equals_declaration(import);
                self.export_binding(&import.id, place);
            }
            Declaration::TSExternalModuleDeclaration(_) | Declaration::TSGlobalDeclaration(_) => {
                self.out.ir.entry = Some(SelfEntry::Ambient);
                self.visit_declaration(declaration);
            }
        }
    }

    pub(super) fn declare(&mut self, name: &str, kind: SymbolKind, place: Placement) -> DeclarationId {
        let visibility = if place.exported { Visibility::Public } else { Visibility::Private };
        let id = self.out.declare(name, kind, place.container, visibility, Some(place.range()));
        let comments = self.out.declaration(id).extent.start as usize..place.span.start as usize;
        if self.out.text[comments].contains("@deprecated") {
            self.out.mark(id, SymbolTraits::DEPRECATED);
        }
        id
    }

    pub(super) fn declare_named(
        &mut self,
        name: Option<&BindingIdentifier>,
        kind: SymbolKind,
        place: Placement,
    ) -> DeclarationId {
        let id = self.declare(name.map_or("default", |name| name.name.as_str()), kind, place);
        if let Some(name) = name {
            let expr = self.out.expr(Expr::Declaration(id));
            self.bind(name, expr);
            self.export_binding(name, place);
            if self.is_reassigned(name) {
                self.out.mark(id, SymbolTraits::REASSIGNED);
            }
        }
        id
    }

    fn export_binding(&mut self, name: &BindingIdentifier, place: Placement) {
        if let Some(symbol) = name.symbol_id.get().filter(|_| place.exported && place.container.is_none()) {
            let expr = self.binding(symbol);
            self.out.export(&name.name, expr, Exposure::Declared);
        }
    }

    pub(super) fn within(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self)) {
        let outer = self.out.owner.replace(owner);
        lower(self);
        self.out.owner = outer;
    }

    pub(super) fn function_declaration(&mut self, function: &Function, place: Placement) -> DeclarationId {
        let name = function.id.as_ref().map_or("default", |id| id.name.as_str());
        let id = self.declare_named(function.id.as_ref(), self.kind_of_function(name), place);
        self.within(id, |this| {
            let code = this.function(function, ExprId::UNKNOWN);
            function.body.iter().for_each(|_| this.out.define(id, code));
        });
        self.outline_function(id, function, false);
        id
    }

    fn kind_of_function(&self, name: &str) -> SymbolKind {
        let is_pascal_case = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if is_pascal_case && self.may_have_jsx { SymbolKind::Component } else { SymbolKind::Function }
    }

    pub(super) fn kind_of_value(
        &self,
        name: &str,
        value: Option<&Expression>,
        is_constant: bool,
    ) -> SymbolKind {
        match value {
            _ if !is_constant => SymbolKind::Variable,
            Some(value) if value.is_function() => self.kind_of_function(name),
            _ => SymbolKind::Constant,
        }
    }

    fn variable(&mut self, variable: &VariableDeclarator, kind: VariableDeclarationKind, place: Placement) {
        let value = variable.init.as_ref();
        let is_import = value.is_some_and(|value| required_module(value).is_some());
        if let BindingPattern::ObjectPattern(pattern) = &variable.id
            && let Some(source) = value.and_then(required_module)
            && pattern.rest.is_none()
            && pattern.properties.iter().all(|it| !it.computed && it.value.is_binding_identifier())
        {
            self.is_module = true;
            self.annotation(variable.type_annotation.as_deref());
            value.into_iter().for_each(|it| self.read_require(it));
            for property in &pattern.properties {
                let takes = Takes::Name(property.key.static_name().unwrap_or_default().as_ref().into());
                let expr = self.out.import(source, takes, property.span.start);
                self.destructure(&property.value, expr);
            }
        } else if let BindingPattern::BindingIdentifier(name) = &variable.id
            && !is_import
            && !kind.is_using()
        {
            let id =
                self.declare_named(Some(name), self.kind_of_value(&name.name, value, kind.is_const()), place);
            let checked = match value {
                Some(Expression::TSSatisfiesExpression(it)) => Some(&it.type_annotation),
                _ => variable.type_annotation.as_ref().map(|it| &it.type_annotation),
            };
            if checked.is_some_and(|it| is_assertion(&name.name, it)) {
                self.out.mark(id, SymbolTraits::WITH_OWNER);
            }
            self.note_variable(variable);
            return self.initialise(id, variable.type_annotation.as_deref(), value);
        } else {
            // A pattern is taken apart as the file loads, whichever of its names are used.
            if !is_import {
                self.out.effect();
            }
            self.visit_variable_declarator(variable);
        }
        variable.id.get_binding_identifiers().into_iter().for_each(|name| self.export_binding(name, place));
    }

    /// Lowers the type and the value of a variable, a property or an exported expression.
    pub(super) fn initialise(
        &mut self,
        id: DeclarationId,
        declared: Option<&TSTypeAnnotation>,
        value: Option<&Expression>,
    ) {
        let outer = self.out.owner.replace(id);
        let is_typed = declared.is_some();
        let declared = self.annotation(declared);
        let holds_code = !matches!(
            self.out.declaration(id).kind,
            SymbolKind::Constant | SymbolKind::Variable | SymbolKind::Field
        );
        match value {
            Some(Expression::ArrowFunctionExpression(arrow)) if holds_code => {
                let code = self.arrow(arrow);
                self.out.define(id, code);
                self.outline_arrow(id, arrow, is_typed);
            }
            Some(Expression::FunctionExpression(function)) if holds_code => {
                let code = self.function(function, self.this);
                function.id.iter().for_each(|name| self.bind(name, code));
                self.out.define(id, code);
                self.outline_function(id, function, is_typed);
            }
            Some(value) => {
                self.fit(value, declared);
                let is_constant = self.out.declaration(id).kind == SymbolKind::Constant;
                let is_top = is_constant && !is_typed && self.out.declaration(id).container.is_none();
                let expr = match value {
                    Expression::ObjectExpression(it) if is_top && self.has_members(it) => {
                        self.object(it, Some(id))
                    }
                    _ => self.lower(value),
                };
                let declaration = self.out.declaration(id);
                let is_offered =
                    declaration.kind == SymbolKind::Field && declaration.visibility == Visibility::Public;
                self.out.refer(
                    expr,
                    if is_offered { Usage::Followed } else { Usage::Stored },
                    value.span().start,
                );
                let (held, is_nameless) = (self.out.annotated(declared, expr), self.out.is_nameless(expr));
                self.out.initialise(id, held);
                let declaration = self.out.declaration(id);
                if declaration.kind == SymbolKind::Constant && !is_nameless {
                    declaration.value = expr;
                } else {
                    self.out.yields(id, expr);
                }
                if let Expression::BooleanLiteral(literal) = value.get_inner_expression() {
                    self.out.declaration(id).flag = Some(literal.value);
                }
            }
            None => {
                let held = self.out.annotated(declared, ExprId::PLAIN);
                self.out.initialise(id, held);
            }
        }
        if !holds_code {
            self.out.yields(id, declared);
        }
        self.out.owner = outer;
    }

    pub(super) fn interface(
        &mut self,
        interface: &TSInterfaceDeclaration,
        place: Placement,
    ) -> DeclarationId {
        let id = self.declare_named(Some(&interface.id), SymbolKind::Interface, place);
        self.within(id, |this| {
            for parent in &interface.extends {
                let expr = this.type_name(&parent.type_name);
                this.outline_types(expr, span(&parent.type_name), parent.type_arguments.as_deref());
                this.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::Implements });
            }
            walk::walk_ts_interface_declaration(this, interface);
        });
        self.outline_generics(id, interface.type_parameters.as_deref(), interface.span.end);
        self.outline_signatures(id, &interface.body.body);
        id
    }

    fn enumeration(&mut self, declared: &TSEnumDeclaration, place: Placement) -> DeclarationId {
        let id = self.declare_named(Some(&declared.id), SymbolKind::Enum, place);
        let whole = self.out.expr(Expr::Declaration(id));
        let is_text = |it: &TSEnumMember| matches!(it.initializer, Some(Expression::StringLiteral(_)));
        if !declared.body.members.iter().all(is_text) {
            self.out.mark(id, SymbolTraits::NUMERIC);
        }
        // Members from here on take their number from the one before.
        let last_counted = declared.body.members.iter().rposition(|member| member.initializer.is_none());
        for (position, member) in declared.body.members.iter().enumerate() {
            let place = Placement { container: Some(id), span: member.span, exported: true };
            let member_id = self.declare(&member.id.static_name(), SymbolKind::EnumMember, place);
            if last_counted.is_some_and(|last| position < last) {
                self.out.mark(member_id, SymbolTraits::ORDINAL);
            }
            let Some(value) = &member.initializer else { continue };
            self.within(member_id, |this| this.visit_expression(value));
            // A computed value can name the other members with no prefix.
            if !value.is_literal()
                && !matches!(value, Expression::UnaryExpression(it) if it.argument.is_literal())
            {
                self.within(id, |this| this.out.refer(whole, Usage::Escapes, member.span.start));
            }
        }
        id
    }

    fn namespace(&mut self, namespace: &TSNamespaceDeclaration, place: Placement) {
        let id = self.declare_named(Some(&namespace.id), SymbolKind::Namespace, place);
        let first_member = self.out.ir.declarations.len();
        self.within(id, |this| match &namespace.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                block.body.iter().for_each(|statement| this.top_level(statement, Some(id)));
            }
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                this.namespace(inner, Placement { container: Some(id), span: inner.span, exported: true });
            }
        });
        // An ambient namespace describes something that exists whether or not we use it.
        if namespace.declare {
            for member in &mut self.out.ir.declarations[first_member..] {
                member.traits |= SymbolTraits::WITH_OWNER;
            }
        }
    }
}
