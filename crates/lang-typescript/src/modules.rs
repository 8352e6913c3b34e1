//! The top level of a file: ES imports and exports, and what is a declaration and what an effect.

use arrears_model::{FileTraits, SymbolKind, Visibility};
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Lowering;
use super::declarations::Placement;
use arrears_ir::{Exposure, Expr, Owner, Takes, Usage};

impl Lowering<'_> {
    /// A statement of the file itself, or of a namespace.
    pub(super) fn top_level(&mut self, statement: &Statement, container: Owner) {
        let place = Placement { container, span: statement.span(), exported: false };
        self.is_module |= container.is_none() && statement.is_module_declaration();
        match statement {
            Statement::ImportDeclaration(import) => self.import(import),
            Statement::ExportDeclaration(export) => {
                self.declaration(&export.declaration, Placement { exported: true, ..place })
            }
            Statement::ExportNamedDeclaration(list) => {
                for specifier in &list.specifiers {
                    let ModuleExportName::IdentifierReference(local) = &specifier.local else { continue };
                    let expr = if container.is_some() { self.identifier(local) } else { self.meaning(local) };
                    self.out.export_listed(&specifier.exported.name(), expr, specifier.span.start);
                }
            }
            Statement::ExportFromDeclaration(list) => {
                for specifier in &list.specifiers {
                    let takes = Takes::Name(specifier.local.name().as_str().into());
                    let expr = self.out.import(&list.source.value, takes, specifier.span.start);
                    self.out.export(&specifier.exported.name(), expr, Exposure::Declared);
                }
            }
            Statement::ExportAllDeclaration(all) => {
                let takes = if all.exported.is_some() { Takes::Module } else { Takes::Everything };
                let expr = self.out.import(&all.source.value, takes, all.span.start);
                all.exported.iter().for_each(|name| self.out.export(&name.name(), expr, Exposure::Declared));
                self.out.ir.traits |= FileTraits::REEXPORTS;
            }
            Statement::ExportDefaultDeclaration(export) => self.export_default(&export.declaration, place),
            Statement::TSExportAssignment(export) => self.export_whole(&export.expression, place),
            Statement::ExpressionStatement(it) if self.commonjs_export(&it.expression, place) => {}
            Statement::ExpressionStatement(it) if self.property_of_declaration(&it.expression, place) => {}
            Statement::EmptyStatement(_) | Statement::TSNamespaceExportDeclaration(_) => {}
            _ => match statement.as_declaration() {
                Some(declaration) => self.declaration(declaration, place),
                None => {
                    self.out.effect();
                    self.visit_statement(statement);
                }
            },
        }
    }

    pub(super) fn import(&mut self, import: &ImportDeclaration) {
        let source = import.source.value.as_str();
        let Some(specifiers) = import.specifiers.as_ref().filter(|specifiers| !specifiers.is_empty()) else {
            self.out.import(source, Takes::Nothing, import.span.start);
            self.out.mark_last_import_idle();
            // A stylesheet goes with the code that imports it; any other module may do anything.
            if !source.ends_with("css") && !source.ends_with(".less") {
                self.out.effect();
            }
            return;
        };
        for specifier in specifiers {
            let takes = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Takes::Name(named.imported.name().as_str().into())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Takes::Name("default".into()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => Takes::Module,
            };
            let expr = self.out.import(source, takes, specifier.span().start);
            let is_type = matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type());
            self.out
                .ir
                .imports
                .last_mut()
                .into_iter()
                .for_each(|it| it.type_only = is_type || import.import_kind.is_type());
            // `./job.js?worker` runs the whole file, and its default export is the bundler's.
            if source.contains('?') {
                let module = self.out.import(source, Takes::Module, specifier.span().start);
                self.out.refer(module, Usage::Escapes, specifier.span().start);
            }
            self.bind(specifier.local(), expr);
        }
    }

    fn export_default(&mut self, exported: &ExportDefaultDeclarationKind, place: Placement) {
        let id = match exported {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                self.function_declaration(function, place)
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class_declaration(class, place),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                self.interface(interface, place)
            }
            _ => return self.export_value("default", exported.to_expression(), place),
        };
        let expr = self.out.expr(Expr::Declaration(id));
        self.out.export("default", expr, Exposure::Declared);
    }

    /// Exports an expression: a plain name is passed on, and anything else becomes a symbol.
    pub(super) fn export_value(&mut self, name: &str, value: &Expression, place: Placement) {
        if let Expression::Identifier(local) = value
            && self.symbol_of(local).is_some()
        {
            let expr = self.meaning(local);
            return self.out.export_listed(name, expr, local.span.start);
        }
        let id = self.declare(name, self.kind_of_value(name, Some(value), true), place);
        self.initialise(id, None, Some(value));
        let expr = self.out.expr(Expr::Declaration(id));
        self.out.export(name, expr, Exposure::Declared);
    }

    /// `Button.displayName = "Button"` is a piece of `Button`, and no use of it.
    fn property_of_declaration(&mut self, expression: &Expression, place: Placement) -> bool {
        let Expression::AssignmentExpression(assignment) = expression else { return false };
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return false };
        let Expression::Identifier(object) = &target.object else { return false };
        let object = self.meaning(object);
        let Expr::Declaration(id) = self.out.ir.expr(object) else { return false };
        let (name, kind) = (self.out.declaration(id).name, self.out.declaration(id).kind);
        if self.runs_code(&assignment.right) || !matches!(kind, SymbolKind::Function | SymbolKind::Component)
        {
            return false;
        }
        let piece = self.out.declare(&name, kind, place.container, Visibility::Private, Some(place.range()));
        let outer = self.out.owner.replace(piece);
        if !assignment.right.is_specific_string_literal(&name) {
            self.visit_expression(&assignment.right);
        }
        self.out.owner = outer;
        true
    }
}
