//! The imports, exports and lists of a file, for a patch.

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{Scoping, SemanticBuilder};
use rustc_hash::FxHashSet;

use super::calls::required_module;
use super::commonjs::is_module_exports;
use super::component::Component;
use super::spans::span;
use super::{JSX_FACTORIES, conditionals, dialects, fields, parse};
use arrears_ir::edit::{EditSyntax, Group, Import, Marker, Span, TextEdit};
use arrears_ir::{Depth, Problem};
use arrears_ir::{spelling, text};

const HOOKS: &[&str] = &["after", "afterAll", "afterEach", "before", "beforeAll", "beforeEach"];

pub fn edit_syntax(path: &str, text: &str) -> Result<EditSyntax, Problem> {
    let (component, allocator) = (Component::split(path, text), Allocator::default());
    let script = component.as_ref().map_or(text, |component| &component.script);
    let program = parse(&allocator, script, &dialects(path, component.as_ref()), Depth::References)?.program;
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    let is_module = component.is_none() && program.body.iter().any(Statement::is_module_declaration);
    let out = EditSyntax {
        comment: "//",
        stays_a_module: is_module.then_some("export {};"),
        is_empty: component.is_none()
            && program.body.iter().all(does_nothing)
            && !text.contains("/// <reference"),
        conditionals: conditionals::of(&program, script),
        import_form: is_module.then(|| import_form(&program, script)),
        new_import: new_import(&program, script),
        is_boundary: program.directives.iter().any(|it| it.directive != "use strict")
            || text.contains("server-only"),
        ..EditSyntax::default()
    };
    let mut sketcher = SyntaxReader { out, text: script, scoping: &scoping, spelled: FxHashSet::default() };
    program.body.iter().for_each(|statement| sketcher.top_level(statement));
    sketcher.visit_program(&program);

    let SyntaxReader { mut out, mut spelled, .. } = sketcher;
    out.unbound = scoping.root_unresolved_references().keys().map(|it| it.to_string()).collect();
    let comments =
        program.comments.iter().map(|it| it.span.source_text(script)).filter(|it| it.starts_with("/**"));
    let tags =
        comments.flat_map(str::lines).filter_map(|line| line.split_once('@')).map(|(_, tagged)| tagged);
    spelled.extend(tags.flat_map(text::identifiers).map(spelling::squashed));
    // Markup can spell `PriceTag` as `price-tag`, and a store as `$store`.
    let markup = component.iter().flat_map(|it| &it.markup);
    let words = markup
        .flat_map(|it| it.split(|c| c != '-' && !text::is_identifier_char(c)).chain(text::identifiers(it)));
    let stores = text::identifiers(script).filter(|it| component.is_some() && it.starts_with('$'));
    spelled.extend(words.chain(stores).map(spelling::squashed));
    out.imports.iter_mut().for_each(|it| it.is_used |= spelled.contains(&spelling::squashed(&it.name)));
    Ok(out)
}

fn does_nothing(statement: &Statement) -> bool {
    match statement {
        Statement::ExportNamedDeclaration(list) => list.specifiers.is_empty(),
        _ => matches!(statement, Statement::EmptyStatement(_)),
    }
}

fn last_import(program: &Program) -> Option<Span> {
    program.body.iter().rfind(|it| matches!(it, Statement::ImportDeclaration(_))).map(span)
}

fn import_form(program: &Program, text: &str) -> String {
    let sample = last_import(program).map_or(text, |it| &text[it]);
    let quote = sample.chars().find(|it| matches!(it, '"' | '\'')).unwrap_or('"');
    let end = if sample.contains(';') { ";" } else { "" };
    format!("import {{ {{name}} }} from {quote}{{module}}{quote}{end}")
}

/// After the last import, or else before the first statement and its comments.
fn new_import(program: &Program, text: &str) -> Option<TextEdit> {
    let first = span(program.body.first()?).start;
    let above = program
        .comments
        .iter()
        .map(|it| it.span.start as usize)
        .find(|&at| at < first && text[at..first].lines().all(|line| !line.trim().is_empty()));
    Some(match last_import(program) {
        Some(last) => {
            let at = last.end + text[last.end..].find(['\r', '\n']).unwrap_or(0);
            TextEdit::replace(at..at, "\n{import}")
        }
        None => TextEdit::replace(above.unwrap_or(first)..above.unwrap_or(first), "{import}\n\n"),
    })
}

struct SyntaxReader<'s> {
    out: EditSyntax,
    text: &'s str,
    scoping: &'s Scoping,
    /// Names that are used with no reference to show for it, squashed.
    spelled: FxHashSet<String>,
}

impl SyntaxReader<'_> {
    fn top_level(&mut self, statement: &Statement) {
        let whole = self.whole(statement);
        match statement {
            Statement::ImportDeclaration(import) => self.import(import, whole),
            Statement::ExportFromDeclaration(list) => {
                let passed_on = self.loading(&list.source, &whole, list.export_kind.is_type());
                self.out.groups.push(Group::list(list.specifiers.iter().map(span)).holding_up(whole));
                let takes = |it: &ExportSpecifier| Some(it.local.name().to_string());
                self.out.imports.extend(list.specifiers.iter().map(|it| Import {
                    span: span(it),
                    takes: takes(it),
                    ..passed_on()
                }));
            }
            Statement::ExportAllDeclaration(all) => {
                self.out.imports.push(self.loading(&all.source, &whole, true)())
            }
            Statement::ExportNamedDeclaration(list) => {
                self.out.groups.push(Group::list(list.specifiers.iter().map(span)).holding_up(whole));
                self.out
                    .listed
                    .extend(list.specifiers.iter().map(|it| (it.exported.name().to_string(), span(it))));
            }
            Statement::ExportDefaultDeclaration(export) => {
                if let ExportDefaultDeclarationKind::Identifier(_) = export.declaration {
                    self.out.listed.push(("default".to_owned(), whole));
                }
            }
            Statement::ExportDeclaration(export) => {
                self.mark(export);
                if let Declaration::VariableDeclaration(variables) = &export.declaration {
                    self.variables(variables, whole);
                }
            }
            Statement::TSImportEqualsDeclaration(import)
                if let TSModuleReference::ExternalModuleReference(module) = &import.module_reference =>
            {
                let loading = self.loading(&module.expression, &whole, import.import_kind.is_type());
                self.out.imports.push(self.binding(&import.id, loading()));
            }
            Statement::VariableDeclaration(variables) => self.variables(variables, whole),
            Statement::ExpressionStatement(it) => {
                self.mock(&it.expression, &whole);
                self.commonjs_export(&it.expression, whole);
            }
            _ => {}
        }
    }

    /// With the directives above it, and without a semicolon that guards the next line.
    fn whole(&self, statement: &Statement) -> Span {
        let Span { mut start, end } = span(statement);
        let is_directive = |line: &str| {
            line.starts_with("//") && ["@ts-", "-next-line", "-ignore"].iter().any(|it| line.contains(it))
        };
        while let Some(above) =
            self.text[..start].trim_end().lines().next_back().map(str::trim).filter(|it| is_directive(it))
        {
            start = self.text[..start].trim_end().len() - above.len();
        }
        let guarded = self.text[..end].strip_suffix("\n;").map(|code| code.trim_end().len());
        start..guarded.unwrap_or(end)
    }

    /// Makes imports that stand for a whole statement, and count as used.
    fn loading(&self, source: &StringLiteral, whole: &Span, is_erased: bool) -> impl Fn() -> Import + use<> {
        let end = if self.text[whole.clone()].ends_with(';') { ";" } else { "" };
        let bare = TextEdit::replace(whole.clone(), format!("import {}{end}", &self.text[span(source)]));
        let module = source.value.to_string();
        move || Import {
            span: bare.span.clone(),
            module: Some(module.clone()),
            is_used: true,
            for_effect: Some(bare.clone()).filter(|_| !is_erased),
            ..Import::default()
        }
    }

    fn binding(&self, name: &BindingIdentifier, import: Import) -> Import {
        let is_used = name.symbol_id.get().is_none_or(|it| !self.scoping.symbol_is_unused(it));
        Import { name: name.name.to_string(), is_used, ..import }
    }

    fn import(&mut self, import: &ImportDeclaration, whole: Span) {
        let loading = self.loading(&import.source, &whole, import.import_kind.is_type());
        let (mut outer, mut named) = (Vec::new(), Vec::new());
        for specifier in import.specifiers.iter().flatten() {
            let (takes, list) = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    (Some(it.imported.name().to_string()), &mut named)
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    (Some("default".to_owned()), &mut outer)
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (None, &mut outer),
            };
            list.push(span(specifier));
            self.out
                .imports
                .push(self.binding(specifier.local(), Import { span: span(specifier), takes, ..loading() }));
        }
        let braces = named.first().zip(named.last()).and_then(|(first, last)| {
            Some(self.text[..first.start].rfind('{')?..last.end + self.text[last.end..].find('}')? + 1)
        });
        if let Some(braces) = braces {
            self.out.groups.push(Group::list(named).holding_up(braces.clone()));
            outer.push(braces);
        }
        self.out.imports.extend(outer.is_empty().then(loading));
        self.out.groups.push(Group::list(outer).holding_up(whole));
    }

    fn variables(&mut self, variables: &VariableDeclaration, whole: Span) {
        self.out.groups.push(Group::list(variables.declarations.iter().map(span)).holding_up(whole.clone()));
        let is_exported = self.text[whole.start..span(variables).start].contains("export");
        for variable in &variables.declarations {
            let Some((value, module)) =
                variable.init.as_ref().and_then(|it| Some((it, required_module(it)?)))
            else {
                continue;
            };
            let bare = TextEdit::replace(span(variables), format!("{};", &self.text[span(value)]));
            let import = |span: Span, takes: Option<String>| Import {
                span,
                takes,
                module: Some(module.to_owned()),
                for_effect: Some(bare.clone()).filter(|_| variables.declarations.len() == 1),
                ..Import::default()
            };
            let mut bound = Vec::new();
            match &variable.id {
                BindingPattern::BindingIdentifier(name) => {
                    bound.push(self.binding(name, import(span(variable), None)))
                }
                BindingPattern::ObjectPattern(pattern) if pattern.rest.is_none() => {
                    self.out
                        .groups
                        .push(Group::list(pattern.properties.iter().map(span)).holding_up(span(variable)));
                    for property in &pattern.properties {
                        let BindingPattern::BindingIdentifier(name) = &property.value else { continue };
                        bound.push(self.binding(
                            name,
                            import(span(property), property.key.static_name().map(String::from)),
                        ));
                    }
                }
                _ => {}
            }
            self.out
                .imports
                .extend(bound.into_iter().map(|it| Import { is_used: it.is_used || is_exported, ..it }));
        }
    }

    fn mark(&mut self, export: &ExportDeclaration) {
        let name = match &export.declaration {
            Declaration::VariableDeclaration(variables) => match &variables.declarations[..] {
                [only] => only.id.get_binding_identifier(),
                _ => None,
            },
            declaration => declaration.id(),
        };
        // Decorators can stand on either side of the keyword.
        let Some(name) = name else { return };
        let start = span(export).start.min(span(&export.declaration).start);
        if let Some(at) = self.text[start..span(name).start].rfind("export ").map(|at| start + at) {
            self.out.markers.push(Marker::new(&name.name, TextEdit::cut(at..at + "export".len())));
        }
    }

    /// `vi.mock(module, () => ({ … }))` goes with its module, and each key with its export.
    fn mock(&mut self, expression: &Expression, whole: &Span) {
        let Expression::CallExpression(call) = expression else { return };
        let is_mock = ["vi", "jest"].iter().any(|it| call.callee.is_specific_member_access(it, "mock"));
        let Some(Argument::StringLiteral(source)) = call.arguments.first().filter(|_| is_mock) else {
            return;
        };
        self.out.imports.push(self.loading(source, whole, true)());
        let Some(Argument::ArrowFunctionExpression(factory)) = call.arguments.get(1) else { return };
        let returned = factory.get_function_body().and_then(|body| match body.statements.last()? {
            Statement::ReturnStatement(it) => it.argument.as_ref(),
            _ => None,
        });
        let exports = factory.get_expression().or(returned).map(Expression::get_inner_expression);
        let Some(Expression::ObjectExpression(exports)) = exports else { return };
        let entries = Group::list(exports.properties.iter().map(span));
        self.out.groups.push(entries.or_else(TextEdit::replace(span(&**exports), "{}")));
        let keys = exports.properties.iter().filter_map(ObjectPropertyKind::as_property);
        self.out.mocked.extend(
            keys.filter_map(|it| {
                Some((source.value.to_string(), it.key.static_name()?.into_owned(), span(it)))
            }),
        );
    }

    fn commonjs_export(&mut self, expression: &Expression, whole: Span) {
        let Expression::AssignmentExpression(assignment) = expression else { return };
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return };
        let is_named = target.object.is_specific_id("exports")
            || matches!(&target.object, Expression::StaticMemberExpression(it) if is_module_exports(it));
        match &assignment.right {
            Expression::ObjectExpression(object) if is_module_exports(target) => {
                let entries = Group::list(object.properties.iter().map(span));
                self.out.groups.push(entries.or_else(TextEdit::replace(span(&**object), "{}")));
                for property in &object.properties {
                    let ObjectPropertyKind::SpreadProperty(spread) = property else { continue };
                    let module = required_module(&spread.argument).map(str::to_owned);
                    self.out.imports.extend(module.is_some().then(|| Import {
                        span: span(property),
                        module,
                        is_used: true,
                        ..Import::default()
                    }));
                }
                let properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
                self.out
                    .listed
                    .extend(properties.filter_map(|it| Some((it.key.static_name()?.into_owned(), span(it)))));
            }
            _ if is_named => self.out.listed.push((target.property.name.to_string(), whole)),
            _ => {}
        }
    }
}

impl<'a> Visit<'a> for SyntaxReader<'_> {
    fn visit_ts_enum_body(&mut self, body: &TSEnumBody<'a>) {
        self.out.groups.push(Group::list(body.members.iter().map(span)));
    }

    /// A test runner fails a suite that has no test left.
    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        let calls =
            |code: &str, names: &[&str]| text::identifiers(code).next().is_some_and(|it| names.contains(&it));
        if let Expression::CallExpression(call) = &statement.expression
            && calls(&self.text[span(&call.callee)], &["describe", "suite", "context"])
        {
            let body = match call.arguments.last() {
                Some(Argument::ArrowFunctionExpression(arrow)) => arrow.get_function_body(),
                Some(Argument::FunctionExpression(function)) => function.body.as_deref(),
                _ => None,
            };
            let statements =
                body.iter().flat_map(|it| &it.statements).filter(|it| !it.is_declaration()).map(span);
            let tests = statements.filter(|it| !calls(&self.text[it.clone()], HOOKS));
            self.out.groups.push(Group::block(tests).holding_up(span(statement)));
        }
        walk::walk_expression_statement(self, statement);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.out.fields.extend(fields::private(class, self.text));
        walk::walk_class(self, class);
    }

    fn visit_ts_module_block(&mut self, block: &TSModuleBlock<'a>) {
        for statement in &block.body {
            let declaration = match statement {
                Statement::ExportDeclaration(export) => Some(&export.declaration),
                _ => statement.as_declaration(),
            };
            if let Some(Declaration::VariableDeclaration(variables)) = declaration {
                self.variables(variables, span(statement));
            }
        }
        walk::walk_ts_module_block(self, block);
    }

    fn visit_jsx_children(&mut self, children: &oxc_allocator::Vec<'a, JSXChild<'a>>) {
        self.spelled.extend(JSX_FACTORIES.iter().copied().map(spelling::squashed));
        walk::walk_jsx_children(self, children);
    }
}
