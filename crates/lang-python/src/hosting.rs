//! Code that is reached with no import: the handlers of hosting services, and modules loaded by their path.

use arrears_ir::Sign;
use arrears_model::paths;
use ruff_python_ast::{self as ast, Expr as PyExpr};
use ruff_text_size::Ranged;

use super::Lowering;

const HANDLER_NAMES: &[&str] = &["handler", "lambda_handler"];
/// The usual names of a handler's two parameters, without any underscore before them.
const EVENTS: &[&str] = &["", "data", "e", "ev", "event", "events", "evt", "message", "msg", "payload"];
const CONTEXTS: &[&str] = &["", "c", "context", "ctx", "lambda_context"];
/// Parts of the annotations that only a handler has.
const HOST_TYPES: &[&str] = &["LambdaContext", "CloudEvent", "func.", "functions.", "context_.Context"];

/// The functions that load a file as a module, and where each takes the path.
const LOADERS: &[(&str, usize)] = &[
    ("SourceFileLoader", 1),
    ("SourcelessFileLoader", 1),
    ("load_source", 1),
    ("module_from_spec", usize::MAX),
    ("load_module", usize::MAX),
    ("run_path", 0),
    ("spec_from_file_location", 1),
];

impl Lowering<'_> {
    /// Call it for a top-level function, while that is the owner.
    pub(super) fn note_handler(&mut self, function: &ast::StmtFunctionDef) {
        let names = Vec::from_iter(function.parameters.iter().map(|it| it.name().trim_start_matches('_')));
        let annotations = function.parameters.iter().filter_map(|it| it.annotation());
        let mut annotations = annotations.map(|it| &self.out.text[it.range()]);
        let is_shaped = match names[..] {
            [] => false,
            _ if HANDLER_NAMES.contains(&function.name.as_str()) && names.len() == 2 => true,
            ["cloud_event" | "cloudevent"] => true,
            // Cloud Functions looks in `main.py`. Anywhere else, this is the shape of every view.
            ["request" | "req"] if self.is_main_module => true,
            _ if function.name.as_str() == "main" && self.out.text.contains("azure.functions") => true,
            [event, context] if EVENTS.contains(&event) && CONTEXTS.contains(&context) => true,
            [event, context, ..] => event.ends_with("event") && context.ends_with("context"),
            _ => false,
        };
        let is_host_type =
            |it: &str| HOST_TYPES.iter().any(|part| it.starts_with(part) || it.ends_with(part));
        if is_shaped || annotations.any(is_host_type) {
            self.out.clue(Sign::Hosted, self.at(function));
        }
    }

    /// An adapter makes a handler of an application, as in `handler = Mangum(app)`.
    pub(super) fn note_adapted_handlers(&mut self) {
        for &name in HANDLER_NAMES {
            let Some(&id) = self.declared.get(&(None, name.into())) else { continue };
            let declaration = self.out.ir.declaration(id);
            if declaration.kind == arrears_model::SymbolKind::Variable {
                let start = declaration.extent.start;
                let outer = self.out.owner.replace(id);
                self.out.clue(Sign::Hosted, start);
                self.out.owner = outer;
            }
        }
    }

    pub(super) fn note_loader(&mut self, name: &str, call: &ast::ExprCall) {
        let Some(&(_, position)) = LOADERS.iter().find(|it| it.0 == name) else { return };
        // These take what another call found, which says more of the path if it is in this file.
        if position == usize::MAX {
            if !LOADERS.iter().any(|it| it.1 != usize::MAX && self.out.text.contains(it.0)) {
                self.out.clue(Sign::LoadsByName, self.at(call));
            }
            return;
        }
        let stem = call.arguments.args.get(position).and_then(file_name).map(|it| paths::stem(it).into());
        self.out.clue(Sign::LoadsByPath(stem), self.at(call));
        if stem.is_none() && name != "spec_from_file_location" {
            self.out.import_computed(arrears_ir::Computed::Between(Default::default()), self.at(call));
        }
    }
}

/// The last part of a path, if that is written out.
fn file_name(path: &PyExpr) -> Option<&str> {
    let name = match path {
        PyExpr::StringLiteral(literal) => literal.value.to_str(),
        PyExpr::BinOp(joined) if joined.op == ast::Operator::Div => file_name(&joined.right)?,
        PyExpr::Call(call)
            if matches!(super::syntax::last_name(path), Some("join" | "joinpath" | "Path" | "str")) =>
        {
            file_name(call.arguments.args.last()?)?
        }
        _ => return None,
    };
    Some(name).filter(|it| it.ends_with(".py") && !it.ends_with("__init__.py") && !it.contains('\\'))
}
