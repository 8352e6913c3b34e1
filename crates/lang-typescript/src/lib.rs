//! TypeScript and JavaScript, through oxc.
//!
//! **Internal.** This API changes without notice.

mod calls;
mod catalogs;
mod classes;
mod commands;
mod commonjs;
mod component;
mod conditionals;
mod declarations;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod fields;
mod functions;
mod hosting;
mod import_style;
mod installs;
mod jsdoc;
mod language;
mod lints;
mod literals;
mod lockfile;
mod manifest;
mod manifest_edits;
mod modules;
mod outline;
mod patches;
mod resolve;
mod scripts;
mod spans;
mod sprockets;
mod stores;
mod string_types;
mod top_level;
mod tsconfig;
mod types;
mod untyped;
mod visit;

use std::cell::RefCell;
use std::ops::Range;

use arrears_model::{FileTraits, Name, SymbolKind, SymbolTraits, Visibility, paths};
use oxc_allocator::Allocator;
use oxc_ast::ast::{BindingIdentifier, IdentifierReference, Program};
use oxc_parser::config::RuntimeParserConfig;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::SourceType;
use rustc_hash::{FxHashMap, FxHashSet};

use arrears_ir::{
    Affixes, Builder, Declaration, DeclarationId, Depth, Exposure, Expr, ExprId, FileIr, Form, Input,
    Problem, SelfEntry, StringType, Support, Usage,
};
use component::Component;

/// JSX compiles to calls of a factory that the file never spells.
const JSX_FACTORIES: &[&str] = &["React", "h", "jsx", "createElement", "Fragment"];

thread_local! {
    /// Reused from file to file, so that its memory is mapped once.
    static ALLOCATOR: RefCell<Allocator> = RefCell::default();
}

pub const SUPPORT: Support = Support { language: &language::TypeScript, ecosystem: Some(&ecosystem::Npm) };

fn extract(input: Input) -> Result<FileIr, Problem> {
    let Input { path, text, depth, .. } = input;
    arrears_ir::depth::check(text)?;
    let component = Component::split(path, text);
    let script = component.as_ref().map_or(text, |component| &component.script);
    ALLOCATOR.with_borrow_mut(|allocator| {
        allocator.reset();
        let ParserReturn { program, tokens, .. } =
            parse(allocator, script, &dialects(path, component.as_ref()), depth)?;
        let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
        let comments = program.comments.iter().map(|comment| comment.span.start..comment.span.end).collect();
        let mut lowering = Lowering {
            out: Builder::new(text, input.vocabulary, comments).at_depth(depth),
            bindings: vec![None; scoping.symbols_len()],
            scoping: &scoping,
            this: ExprId::UNKNOWN,
            is_test: input.is_test,
            may_have_jsx: matches!(paths::extension(path), "jsx" | "tsx" | "js"),
            is_module: component.is_some() || matches!(paths::extension(path), "mjs" | "mts" | "cjs" | "cts"),
            has_jsx: false,
            in_mock: false,
            in_markup: false,
            is_settings: input.is_tool_settings,
            in_coverage: false,
            runs_closures: false,
            shapes: FxHashMap::default(),
            untyped: FxHashSet::default(),
            spelled: FxHashSet::default(),
            has_templates: script.contains("${"),
            string_types: FxHashMap::default(),
            visited: None,
            fields: Vec::new(),
            uses_this: false,
            uses_arguments: false,
            templates: Vec::new(),
        };
        lowering.outline_tokens(&tokens);
        program.body.iter().for_each(|statement| lowering.top_level(statement, None));
        lowering.comments(&program);
        lowering.follow_sprockets(path, &program);
        if input.wants_markers {
            lowering.templates.sort_by_key(|it| it.start);
            lowering.out.find_markers(&lowering.templates);
        }
        lowering.in_markup = true;
        component.iter().for_each(|component| lowering.markup(component));
        let mut ir = lowering.finish(path, &program);
        lints::note_excused(&mut ir, &program);
        lints::keep_for_tools(&mut ir, &program, input.is_test);
        if component.is_none() && !input.is_test {
            hosting::note_handlers(&mut ir, path, &program);
        }
        Ok(ir)
    })
}

/// The ways to read a file, likeliest first.
fn dialects(path: &str, component: Option<&Component>) -> Vec<SourceType> {
    match component {
        Some(_) => vec![SourceType::ts().with_module(true), SourceType::tsx().with_module(true)],
        None => match SourceType::from_path(path) {
            Ok(dialect) if dialect.is_typescript() => vec![dialect],
            // TypeScript's grammar also takes most Flow annotations.
            _ => vec![SourceType::unambiguous().with_jsx(true), SourceType::tsx()],
        },
    }
}

fn parse<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    dialects: &[SourceType],
    depth: Depth,
) -> Result<ParserReturn<'a>, Problem> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let mut first_problem = None;
    for &dialect in dialects {
        let parser = Parser::new(allocator, text, dialect).with_options(options);
        let parsed = parser.with_config(RuntimeParserConfig::new(depth == Depth::Shapes)).parse();
        let Some(error) = parsed.diagnostics.errors().next() else { return Ok(parsed) };
        let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
        first_problem.get_or_insert_with(|| Problem::syntax(text, offset, &error.message));
    }
    Err(first_problem.unwrap_or_else(|| Problem::new("could not be parsed")))
}

struct Lowering<'s> {
    out: Builder<'s>,
    scoping: &'s Scoping,
    /// What each of oxc's symbols holds.
    bindings: Vec<Option<ExprId>>,
    this: ExprId,
    is_test: bool,
    may_have_jsx: bool,
    /// It imports or exports something, so its top-level names are not globals.
    is_module: bool,
    has_jsx: bool,
    /// In the factory of a mocked module, where copying the real exports uses none of them.
    in_mock: bool,
    in_markup: bool,
    is_settings: bool,
    /// Among the settings of coverage.
    in_coverage: bool,
    /// Whether a function that is made here is taken to run at once.
    runs_closures: bool,
    /// The fixed ends of the strings that constants hold.
    shapes: FxHashMap<SymbolId, Affixes>,
    /// The variables whose type may be `any`.
    untyped: FxHashSet<SymbolId>,
    /// The constants that hold one of some literal strings.
    spelled: FxHashSet<SymbolId>,
    has_templates: bool,
    /// The variables whose types may list their strings. They matter only to templates.
    string_types: FxHashMap<SymbolId, StringType>,
    /// Where the parameter stands that gets each item of a collection, and the type that is declared for those.
    visited: Option<(u32, ExprId)>,
    /// Assignments to `this.name`, which may come before the field's declaration.
    fields: Vec<(DeclarationId, Name, ExprId)>,
    /// What the innermost function that is no arrow has read so far.
    uses_this: bool,
    uses_arguments: bool,
    /// The text of template literals.
    templates: Vec<Range<u32>>,
}

impl Lowering<'_> {
    fn bind(&mut self, name: &BindingIdentifier, value: ExprId) {
        let Some(symbol) = name.symbol_id.get() else { return };
        let known = *self.bindings[symbol.index()].get_or_insert(value);
        self.out.settle(known, value);
        // A type may share its name with a value that is no symbol, and a use can mean either.
        let settled = if let Expr::Same(it) = self.out.ir.expr(known) { it } else { known };
        let is_symbol = |it| matches!(self.out.ir.expr(it), Expr::Declaration(_));
        if known != value && is_symbol(settled) != is_symbol(value) {
            for expr in [settled, value] {
                self.out.refer(expr, Usage::Read, name.span.start);
                self.out.refer(expr, Usage::Stored, name.span.start);
            }
        }
    }

    fn is_reassigned(&self, name: &BindingIdentifier) -> bool {
        name.symbol_id.get().is_some_and(|symbol| self.scoping.symbol_is_mutated(symbol))
    }

    fn is_redeclared(&self, name: &BindingIdentifier) -> bool {
        name.symbol_id.get().is_some_and(|symbol| {
            self.scoping.symbol_redeclarations(symbol).iter().filter(|it| it.flags.is_variable()).count() > 1
        })
    }

    fn symbol_of(&self, name: &IdentifierReference) -> Option<SymbolId> {
        self.scoping.get_reference(name.reference_id.get()?).symbol_id()
    }

    fn binding(&mut self, symbol: SymbolId) -> ExprId {
        *self.bindings[symbol.index()].get_or_insert_with(|| self.out.reserve())
    }

    /// What a name means, without counting it as a use.
    fn meaning(&mut self, name: &IdentifierReference) -> ExprId {
        match self.symbol_of(name) {
            Some(symbol) => self.binding(symbol),
            None if self.read_store(&name.name, name.span.start) => ExprId::UNKNOWN,
            None if name.name == "undefined" => ExprId::PLAIN,
            None => self.out.expr(Expr::Global(name.name.as_str().into())),
        }
    }

    fn identifier(&mut self, name: &IdentifierReference) -> ExprId {
        let expr = self.meaning(name);
        self.uses_arguments |= name.name == "arguments";
        self.out.refer(expr, Usage::Read, name.span.start);
        expr
    }

    /// Reads a top-level name that markup or a comment spells.
    fn read_top_level(&mut self, name: &str, offset: u32) -> Option<ExprId> {
        let expr = self.binding(self.scoping.get_root_binding(name.into())?);
        self.out.refer(expr, Usage::Read, offset);
        Some(expr)
    }

    fn finish(mut self, path: &str, program: &Program) -> FileIr {
        if self.has_jsx {
            for factory in JSX_FACTORIES {
                self.read_top_level(factory, 0)
                    .into_iter()
                    .for_each(|it| self.out.refer(it, Usage::Escapes, 0));
            }
            ["react", "preact", "solid-js"]
                .iter()
                .for_each(|runtime| self.out.mention(runtime, Form::Package, 0));
        }
        self.settle_fields();
        // Code that asks whether there is a module system also runs as a classic script.
        if program.source_type.is_script()
            && ["typeof module", "typeof exports"].iter().any(|it| self.out.text.contains(it))
        {
            self.is_module = false;
        }
        let is_declaration_file = arrears_model::paths::file_name(path).contains(".d.");
        // A declaration file that exports anything exports everything.
        if is_declaration_file && !self.out.ir.exports.is_empty() {
            for id in (0..self.out.ir.declarations.len() as u32).map(DeclarationId) {
                let Declaration { name, container, visibility, .. } = *self.out.declaration(id);
                if container.is_none() && visibility == Visibility::Private {
                    let expr = self.out.expr(Expr::Declaration(id));
                    self.out.export(&name, expr, Exposure::Open);
                }
            }
        }
        let mut ir = self.out.finish();
        for export in &ir.exports {
            let expr = match ir.expr(export.expr) {
                Expr::Same(settled) => ir.expr(settled),
                expr => expr,
            };
            match expr {
                Expr::Declaration(id) => ir.declarations[id.0 as usize].visibility = Visibility::Public,
                _ => ir.traits |= FileTraits::REEXPORTS,
            }
        }
        // The types that it refers to are there for the whole program.
        if is_declaration_file && program.source_text.contains("/// <reference") {
            ir.entry = ir.entry.or(Some(SelfEntry::Ambient));
        }
        // A declaration file with no exports is there for what it declares globally.
        if !self.is_module
            || (is_declaration_file && ir.exports.is_empty() && !ir.traits.contains(FileTraits::REEXPORTS))
        {
            let is_ambient =
                is_declaration_file || (program.source_type.is_typescript() && !ir.declarations.is_empty());
            for global in ir.declarations.iter_mut().filter(|it| it.container.is_none()) {
                global.visibility = Visibility::Public;
                // An interface merges with the global one of its name.
                if is_declaration_file || global.kind == SymbolKind::Interface {
                    global.traits |= SymbolTraits::WITH_OWNER;
                }
            }
            ir.entry = ir.entry.or(is_ambient.then_some(SelfEntry::Ambient));
            ir.traits |= FileTraits::SCRIPT;
        }
        if ir.traits.contains(FileTraits::EFFECTS) && ir.exports.is_empty() {
            ir.traits |= FileTraits::SCRIPT;
        }
        ir
    }
}
