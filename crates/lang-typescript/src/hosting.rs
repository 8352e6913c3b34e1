//! Functions with the shape of a handler, whose name a hosting service may hold in its own settings.

use arrears_ir::{Clue, DeclarationId, FileIr, Sign};
use arrears_model::{SymbolKind, paths};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;

const HANDLER_NAMES: &[&str] = &["handler", "lambdaHandler"];
/// Packages that are imported in order to write handlers.
const HOSTS: &[&str] =
    &["aws-lambda", "@azure/functions", "@google-cloud/functions-framework", "firebase-functions"];
/// The usual names of parameters, without any underscore before them.
const EVENTS: &[&str] = &["", "data", "e", "ev", "event", "evt", "file", "message", "payload"];
const CONTEXTS: &[&str] = &["context", "ctx", "lambdaContext"];
const REQUESTS: &[&str] = &["req", "request"];
/// Fields that tell a hosting service's event from a browser's.
const EVENT_FIELDS: &[&str] = &[
    "Records",
    "body",
    "headers",
    "httpMethod",
    "pathParameters",
    "queryStringParameters",
    "rawPath",
    "requestContext",
];

pub fn note_handlers(ir: &mut FileIr, path: &str, program: &Program) {
    let mut search = Search {
        text: program.source_text,
        // Cloud Functions looks in these. Anywhere else, `(req, res)` is the shape of every route.
        is_main_module: matches!(paths::stem(path), "index" | "function"),
        in_object: false,
        found: Vec::new(),
    };
    program.body.iter().for_each(|it| search.visit_statement(it));
    let is_host = |specifier: &str| {
        HOSTS
            .iter()
            .any(|it| specifier.strip_prefix(it).is_some_and(|it| it.is_empty() || it.starts_with('/')))
    };
    let imports_host = ir.imports.iter().any(|it| is_host(&it.specifier));
    let handlers = ir.declared_exports().filter(|&(id, name)| {
        let declaration = ir.declaration(id);
        let (is_function, extent) = (declaration.kind == SymbolKind::Function, declaration.extent);
        let text = program.source_text.get(extent.start as usize..extent.end as usize).unwrap_or_default();
        let is_inside = |&(at, in_object): &(u32, bool)| {
            (extent.start..extent.end).contains(&at) && (is_function || !in_object)
        };
        (is_function || matches!(declaration.kind, SymbolKind::Constant | SymbolKind::Variable))
            && (HANDLER_NAMES.contains(&name.as_str())
                || (imports_host && text.contains('('))
                || search.found.iter().any(is_inside))
    });
    // At the edge of a network, a host calls a function that is not exported.
    let declared = (0..ir.declarations.len() as u32).map(DeclarationId).filter(|_| ir.exports.is_empty());
    let unexported = declared.filter(|&id| {
        let it = ir.declaration(id);
        it.kind == SymbolKind::Function && it.container.is_none() && HANDLER_NAMES.contains(&it.name.as_str())
    });
    let clue = |id| Clue { owner: Some(id), sign: Sign::Hosted, line: ir.declaration(id).extent.start_line };
    let clues = Vec::from_iter(handlers.map(|it| it.0).chain(unexported).map(clue));
    ir.clues.extend(clues);
}

/// Finds the outermost functions that are shaped like handlers, also where a call wraps them.
struct Search<'t> {
    text: &'t str,
    is_main_module: bool,
    in_object: bool,
    found: Vec<(u32, bool)>,
}

impl Search<'_> {
    fn function(&mut self, parameters: &FormalParameters, span: Span) {
        // A pattern has no name, like a parameter that is not needed.
        let names = parameters
            .items
            .iter()
            .map(|it| it.pattern.get_binding_identifier().map_or("", |it| it.name.as_str()));
        let names = Vec::from_iter(names.map(|it| it.trim_start_matches('_')));
        let text = self.text.get(span.start as usize..span.end as usize).unwrap_or_default();
        let is_shaped = match names[..] {
            ["cloudEvent" | "cloudevent"] => true,
            ["event" | "evt"] => EVENT_FIELDS.iter().any(|it| text.contains(&format!("{}.{it}", names[0]))),
            [event, context] | [event, context, "callback" | "cb" | "done"]
                if CONTEXTS.contains(&context) =>
            {
                EVENTS.contains(&event) || event.ends_with("Event")
            }
            ["event", "", ..] | ["event", "responseStream", ..] => true,
            ["context", input, ..] => REQUESTS.contains(&input) || input.starts_with("my"),
            [request, "res" | "response"] => self.is_main_module && REQUESTS.contains(&request),
            _ => false,
        };
        self.found.extend(is_shaped.then_some((span.start, self.in_object)));
    }
}

impl<'a> Visit<'a> for Search<'_> {
    fn visit_function(&mut self, function: &Function<'a>, _: ScopeFlags) {
        self.function(&function.params, function.span);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.function(&arrow.params, arrow.span);
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        let outer = std::mem::replace(&mut self.in_object, true);
        walk::walk_object_expression(self, object);
        self.in_object = outer;
    }

    fn visit_class(&mut self, _: &Class<'a>) {}

    fn visit_array_expression(&mut self, _: &ArrayExpression<'a>) {}

    fn visit_binary_expression(&mut self, _: &BinaryExpression<'a>) {}

    fn visit_ts_type(&mut self, _: &TSType<'a>) {}
}
