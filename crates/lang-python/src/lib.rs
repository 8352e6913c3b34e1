//! Python, through ruff's parser.
//!
//! **Internal.** This API changes without notice.

mod calls;
mod choices;
mod commands;
mod declarations;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod hosting;
mod import_style;
mod installs;
mod language;
mod manifest;
mod notebook;
mod outline;
mod requirement;
mod resolve;
mod scope;
mod statements;
mod stores;
mod strings;
mod syntax;
mod top_level;

use arrears_model::{FileTraits, Name, SymbolKind, SymbolTraits, paths};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::Visitor;
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use arrears_ir::text;
use arrears_ir::{
    Builder, DeclarationId, Export, Exposure, Expr, ExprId, FileIr, Input, Problem, SelfEntry, Support, Takes,
};
use choices::Choices;
use scope::Scope;

pub const SUPPORT: Support = Support { language: &language::Python, ecosystem: Some(&ecosystem::Pypi) };

fn extract(input: Input) -> Result<FileIr, Problem> {
    arrears_ir::depth::check(input.text)?;
    if paths::extension(input.path) == "ipynb" { notebook::extract(input) } else { lower(input) }
}

fn lower(input: Input) -> Result<FileIr, Problem> {
    let Input { path, text, depth, .. } = input;
    let parsed = ruff_python_parser::parse_module(text)
        .map_err(|error| Problem::syntax(text, error.location.start().into(), &error.error))?;
    let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    let comments: Vec<_> = comments.map(|token| token.start().into()..token.end().into()).collect();

    let mut lowering = Lowering {
        out: Builder::new(text, input.vocabulary, comments.clone()).at_depth(depth),
        is_package: paths::stem(path) == "__init__",
        is_main_module: paths::stem(path) == "main",
        is_test: input.is_test,
        place: Position::Module,
        scopes: Vec::new(),
        declared: FxHashMap::default(),
        rebound: FxHashSet::default(),
        listed: Vec::new(),
        list_is_computed: false,
        in_main_guard: false,
        in_try: false,
        anchor: None,
        loops: 0,
        subject: ExprId::UNKNOWN,
        looked_up: Vec::new(),
        looked_at: None,
        in_labels: false,
        tables: choices::tables(parsed.suite(), text),
    };
    lowering.outline_tokens(parsed.tokens());
    lowering.visit_body(parsed.suite());
    let strings = parsed.tokens().iter().filter(|it| {
        it.kind() == TokenKind::FStringMiddle
            || it.kind() == TokenKind::String && it.is_triple_quoted_string()
    });
    if input.wants_markers {
        lowering.out.find_markers(&Vec::from_iter(strings.map(outline::span)));
    }
    for comment in comments {
        if let Some(annotation) =
            text[comment.start as usize + 1..comment.end as usize].trim_start().strip_prefix("type:")
        {
            lowering.read_words(annotation.split("ignore").next().unwrap_or_default(), comment.start);
        }
    }
    let mut ir = lowering.finish();
    // Such a module lists the messages of libraries and of data, so that an extractor keeps their translations.
    let lists_messages =
        ["messages", "strings", "translations"].iter().any(|it| paths::stem(path).ends_with(it));
    if lists_messages && ["_(", "gettext"].iter().any(|it| text.contains(it)) {
        ir.entry = ir.entry.or(Some(SelfEntry::Toolchain));
        let functions = ir.declarations.iter_mut().filter(|it| it.kind == SymbolKind::Function);
        functions.for_each(|it| it.traits |= SymbolTraits::WITH_OWNER);
    }
    Ok(ir)
}

/// Where a statement stands, which decides what its bindings become.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Module,
    Class(DeclarationId),
    Function,
    /// The body of a class inside a function. Nothing there is a symbol. It has the value of its base.
    LocalClass(ExprId),
}

struct Lowering<'a> {
    out: Builder<'a>,
    is_package: bool,
    is_main_module: bool,
    is_test: bool,
    place: Position,
    /// The enclosing functions and comprehensions, innermost last.
    scopes: Vec<Scope>,
    /// The first declaration of each name, by container.
    declared: FxHashMap<(Option<DeclarationId>, Name), DeclarationId>,
    /// Module variables that a function assigns to.
    rebound: FxHashSet<Name>,
    /// The names in `__all__`.
    listed: Vec<Name>,
    list_is_computed: bool,
    in_main_guard: bool,
    in_try: bool,
    /// While a quoted annotation is lowered, where it stands in the file.
    anchor: Option<u32>,
    /// How many loops stand around the code.
    loops: u32,
    /// What the pattern that is being lowered can capture.
    subject: ExprId,
    /// What `getattr` gave for a name of which nothing is fixed, each with the object that it is from.
    looked_up: Vec<(ExprId, ExprId)>,
    /// The expression that is being lowered only to be looked at.
    looked_at: Option<TextRange>,
    /// In a literal whose strings are the names of loggers.
    in_labels: bool,
    /// The module's tuples of names.
    tables: FxHashMap<Name, Choices>,
}

impl Lowering<'_> {
    fn at(&self, node: &impl Ranged) -> u32 {
        self.anchor.unwrap_or(node.start().into())
    }

    /// Reads every word of code that is not worth parsing, both as a name and as a member.
    fn read_words(&mut self, code: &str, offset: u32) {
        for word in text::identifiers(code) {
            self.out.read(Expr::Scoped(word.into()), offset);
            self.out.member(ExprId::UNKNOWN, word, offset);
        }
    }

    fn finish(mut self) -> FileIr {
        for name in &self.rebound {
            if let Some(&id) = self.declared.get(&(None, *name)) {
                self.out.mark(id, SymbolTraits::REASSIGNED);
            }
        }
        self.note_adapted_handlers();
        let mut ir = self.out.finish();
        ir.star_names =
            Some(self.listed.clone()).filter(|listed| !listed.is_empty() && !self.list_is_computed);
        let listed: FxHashSet<Name> = self.listed.into_iter().collect();
        let read: FxHashSet<Name> = ir.scoped_names().collect();
        for export in &mut ir.exports {
            if listed.contains(&export.name) {
                export.exposure = Exposure::Declared;
            }
            let Expr::Import(index) = ir.exprs[export.expr.0 as usize] else { continue };
            let import = &mut ir.imports[index as usize];
            if export.exposure == Exposure::Declared {
                ir.traits |= FileTraits::REEXPORTS;
            } else if matches!(import.takes, Takes::Name(_) | Takes::Module) && !read.contains(&export.name) {
                import.idle = true;
                ir.traits |= FileTraits::REEXPORTS;
            }
        }
        // `__all__` may list what a star import or a submodule provides.
        let bound: FxHashSet<Name> = ir.exports.iter().map(|export| export.name).collect();
        let mut unbound: Vec<_> = listed.difference(&bound).copied().collect();
        unbound.sort();
        for name in unbound {
            ir.exprs.push(Expr::Scoped(name));
            let expr = ExprId(ir.exprs.len() as u32 - 1);
            ir.exports.push(Export { name, expr, exposure: Exposure::Declared, line: 0 });
        }
        if self.is_package && ir.declarations.is_empty() && ir.imports.is_empty() {
            ir.traits |= FileTraits::MARKER;
        }
        if ir.traits.contains(FileTraits::EFFECTS) && !self.is_package {
            ir.traits |= FileTraits::SCRIPT;
        }
        ir
    }
}
