//! The outermost statements of a module and the names that each needs, for moving them.

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, *};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{ScopeFlags, Scoping, SemanticBuilder};

use super::component::Component;
use super::import_style::Style;
use super::spans::span;
use super::{JSX_FACTORIES, dialects, parse};
use arrears_ir::edit::{Span, TextEdit};
use arrears_ir::top_level::{ImportedName, Linkage, Role, Statement, TopLevel, with_comments};
use arrears_ir::{Depth, Problem};
use arrears_model::paths;

pub fn top_level(path: &str, text: &str) -> Result<TopLevel, Problem> {
    let (component, allocator) = (Component::split(path, text), Allocator::default());
    let script = component.as_ref().map_or(text, |it| &it.script);
    let program = parse(&allocator, script, &dialects(path, component.as_ref()), Depth::References)?.program;
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    let sample = program.body.iter().rfind(|it| matches!(it, ast::Statement::ImportDeclaration(_)));
    let is_typed = paths::extension(path).contains('t') || component.is_some();
    let mut out = TopLevel::new(Linkage::Imports(Box::new(Style::of(
        sample.map_or(script, |it| &script[span(it)]),
        is_typed,
    ))));
    // A semicolon at the start of a line guards that line.
    let unguarded = |own: Span| {
        own.start
            ..script[..own.end].strip_suffix("\n;").map_or(own.end, |it| it.trim_end().len().max(own.start))
    };
    let all = Vec::from_iter(
        program.directives.iter().map(span).chain(program.body.iter().map(span)).map(unguarded),
    );
    out.code_start = all.first().map_or(0, |it| it.start);
    out.reserved = ["test", "spec", "d"].map(str::to_owned).into();
    out.obstacle = match () {
        _ if component.is_some() => Some("its markup uses its names"),
        _ if !is_typed && ["@typedef", "@callback", "@import"].iter().any(|it| text.contains(it)) => {
            Some("its comments declare types")
        }
        _ if !program.body.iter().any(ast::Statement::is_module_declaration) => Some("it is no ES module"),
        _ if program.directives.iter().any(|it| it.directive == "use server") => {
            Some("all that it exports can be called from outside")
        }
        _ => None,
    };
    for (statement, whole) in
        program.body.iter().zip(with_comments(script, &all).into_iter().skip(program.directives.len()))
    {
        out.imports.extend(imported(statement));
        if !matches!(statement, ast::Statement::ImportDeclaration(_)) {
            let mut reader = Reader {
                out: Statement { span: whole, ..Statement::default() },
                scoping: &scoping,
                functions: 0,
            };
            reader.visit_statement(statement);
            out.statements.push(classified(reader.out, statement, script));
        }
    }
    Ok(out)
}

fn imported(statement: &ast::Statement) -> Vec<ImportedName> {
    let base = |source: &StringLiteral| ImportedName {
        span: span(statement),
        statement: span(statement),
        module: source.value.to_string(),
        ..ImportedName::default()
    };
    match statement {
        ast::Statement::ImportDeclaration(import) => {
            let one = |specifier: &ImportDeclarationSpecifier| {
                let (takes, is_type) = match specifier {
                    ImportDeclarationSpecifier::ImportSpecifier(it) => {
                        (Some(it.imported.name().to_string()), it.import_kind.is_type())
                    }
                    ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                        (Some("default".to_owned()), false)
                    }
                    ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (None, false),
                };
                let (name, is_type) =
                    (specifier.local().name.to_string(), is_type || import.import_kind.is_type());
                ImportedName { span: span(specifier), takes, name, is_type, ..base(&import.source) }
            };
            let names = Vec::from_iter(import.specifiers.iter().flatten().map(one));
            if names.is_empty() { vec![base(&import.source)] } else { names }
        }
        ast::Statement::ExportFromDeclaration(list) => {
            let one = |it: &ExportSpecifier| ImportedName {
                span: span(it),
                takes: Some(it.local.name().to_string()),
                name: it.exported.name().to_string(),
                is_type: list.export_kind.is_type() || it.export_kind.is_type(),
                is_passed_on: true,
                is_nested: true,
                ..base(&list.source)
            };
            list.specifiers.iter().map(one).collect()
        }
        ast::Statement::ExportAllDeclaration(all) => {
            vec![ImportedName { is_passed_on: true, is_nested: true, ..base(&all.source) }]
        }
        _ => Vec::new(),
    }
}

fn classified(mut own: Statement, statement: &ast::Statement, text: &str) -> Statement {
    let declaration = match statement {
        ast::Statement::ExportDeclaration(export) => Some(&export.declaration),
        _ => statement.as_declaration(),
    };
    own.is_exported = statement.is_module_declaration();
    own.role = match (declaration, statement) {
        (Some(Declaration::TSInterfaceDeclaration(_) | Declaration::TSTypeAliasDeclaration(_)), _) => {
            Role::Type
        }
        (Some(it), _) if it.declare() => Role::Inert,
        (
            Some(
                Declaration::VariableDeclaration(_)
                | Declaration::FunctionDeclaration(_)
                | Declaration::ClassDeclaration(_)
                | Declaration::TSEnumDeclaration(_),
            ),
            _,
        ) => Role::Declaration,
        (Some(_), _) | (_, ast::Statement::EmptyStatement(_)) => Role::Inert,
        _ if own.is_exported => Role::Inert,
        _ => Role::Effect,
    };
    let names = match (declaration, statement) {
        (Some(Declaration::VariableDeclaration(all)), _) => {
            all.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()).collect()
        }
        (Some(it), _) => Vec::from_iter(it.id()),
        (_, ast::Statement::ExportDefaultDeclaration(export)) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => Vec::from_iter(&it.id),
            ExportDefaultDeclarationKind::ClassDeclaration(it) => Vec::from_iter(&it.id),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    own.is_variable = matches!(declaration, Some(Declaration::VariableDeclaration(all)) if !all.declarations.iter().any(|it| it.init.as_ref().is_some_and(Expression::is_function)));
    own.declares = names.into_iter().map(|it| it.name.to_string()).collect();
    if matches!(statement, ast::Statement::ExportNamedDeclaration(_)) {
        own.reads_at_load.clear();
    }
    // Decorators stand before the keyword.
    let start = match declaration {
        Some(Declaration::ClassDeclaration(class)) if let Some(last) = class.decorators.last() => {
            text.len() - text[span(last).end..].trim_start().len()
        }
        _ => span(statement).start,
    };
    own.export.extend((!own.is_exported).then(|| TextEdit::replace(start..start, "export ")));
    let code = &text[span(statement)];
    own.is_tied_to_folder =
        ["import(", "require(", "import.meta", "__dirname"].iter().any(|it| code.contains(it));
    let knows_its_place =
        ["__filename", "import.meta.hot", "import.meta.main", "import.meta.vitest", "module.exports"]
            .iter()
            .any(|it| code.contains(it));
    Statement { anchor: knows_its_place.then_some("it refers to its own module"), ..own }
}

struct Reader<'s> {
    out: Statement,
    scoping: &'s Scoping,
    /// How many are around.
    functions: usize,
}

impl Reader<'_> {
    fn later(&mut self, inside: impl FnOnce(&mut Self)) {
        self.functions += 1;
        inside(self);
        self.functions -= 1;
    }

    fn call(&mut self, mut callee: &Expression) {
        loop {
            callee = match callee.get_inner_expression() {
                Expression::StaticMemberExpression(it) => &it.object,
                Expression::CallExpression(it) => &it.callee,
                it if self.functions == 0 => {
                    let name = it.get_identifier_reference().map(|it| it.name.to_string());
                    return self.out.calls_at_load.extend([name.unwrap_or_default()]);
                }
                _ => return,
            }
        }
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        let Some(reference) = name.reference_id.get().map(|it| self.scoping.get_reference(it)) else {
            return;
        };
        if reference
            .symbol_id()
            .is_none_or(|it| self.scoping.symbol_scope_id(it) == self.scoping.root_scope_id())
        {
            let name = || name.name.to_string();
            self.out.uses.insert(name());
            self.out.reads_at_load.extend((self.functions == 0 && reference.is_value()).then(name));
            self.out.computes_at_load |= self.functions == 0 && reference.is_value();
            self.out.assigns.extend(reference.is_write().then(name));
        }
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.later(|it| walk::walk_function(it, function, flags));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.later(|it| walk::walk_arrow_function_expression(it, arrow));
    }

    fn visit_property_definition(&mut self, property: &PropertyDefinition<'a>) {
        match property.r#static || property.computed || !property.decorators.is_empty() {
            true => walk::walk_property_definition(self, property),
            false => self.later(|it| walk::walk_property_definition(it, property)),
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.call(&call.callee);
        walk::walk_call_expression(self, call);
    }

    fn visit_new_expression(&mut self, call: &NewExpression<'a>) {
        self.call(&call.callee);
        walk::walk_new_expression(self, call);
    }

    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        self.call(&decorator.expression);
        walk::walk_decorator(self, decorator);
    }

    fn visit_jsx_children(&mut self, children: &oxc_allocator::Vec<'a, JSXChild<'a>>) {
        self.out.implies = JSX_FACTORIES;
        walk::walk_jsx_children(self, children);
    }
}
