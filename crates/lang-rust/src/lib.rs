//! Rust, through rust-analyzer's parser. Of `cfg` only `test` is read, so every configuration counts at once.
//!
//! The names of a file's inline modules, and of its `use` lines at any depth, share one table. That
//! can only keep a namesake alive.
//!
//! **Internal.** This API changes without notice.

mod attributes;
mod doctests;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod generators;
mod items;
mod language;
mod macros;
mod manifest;
mod methods;
mod modules;
mod outline;
mod paths;
mod raw_bytes;
mod resolve;
mod top_level;

use arrears_model::{FileTraits, Name};
use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind, SyntaxNode, SyntaxToken, TextSize, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use arrears_ir::markers::{self, Region};
use arrears_ir::text::identifiers;
use arrears_ir::{Builder, Exposure, Expr, ExprId, FileIr, Input, Locals, Owner, Problem, Support, Takes};

pub const SUPPORT: Support = Support { language: &language::Rust, ecosystem: Some(&ecosystem::Cargo) };

fn extract(input: Input) -> Result<FileIr, Problem> {
    let Input { text, depth, .. } = input;
    arrears_ir::depth::check(text)?;
    let root = parse(text)?;
    // Few files need every comment to be known. Those above items are added on the way.
    let everything = Builder::needs_every_comment(text).then(|| root.descendants_with_tokens());
    let comments = everything.into_iter().flatten().filter(|it| it.kind() == SyntaxKind::COMMENT);
    let comments = comments.map(|it| it.text_range().start().into()..it.text_range().end().into()).collect();
    let mut lowering = Lowering {
        out: Builder::new(text, input.vocabulary, comments).at_depth(depth),
        locals: Locals::default(),
        generics: Vec::new(),
        inline_modules: Vec::new(),
        container: None,
        self_type: ExprId::UNKNOWN,
        in_body: false,
        in_trait: false,
        has_opaque_macro: false,
        allows_lower_case: text.contains("non_upper_case_globals"),
        in_test: input.is_test,
        imported_names: FxHashSet::default(),
        path_imports: FxHashMap::default(),
        reinterpreters: FxHashSet::default(),
    };
    // Nothing runs when a module is compiled.
    lowering.out.deferred = true;
    lowering.outline_tokens(&root);
    lowering.find_reinterpreters(&root);
    match root.kind() {
        SyntaxKind::SOURCE_FILE => lowering.items(&root),
        _ => _ = lowering.lower(&root),
    }
    let mut ir = lowering.out.finish();
    let mut attributes = root.children().filter(|it| it.kind() == SyntaxKind::ATTR).map(|it| it.to_string());
    let is_lax = |it: String| {
        it.starts_with("#![allow(") && identifiers(&it).any(|it| matches!(it, "dead_code" | "unused"))
    };
    ir.traits.set(FileTraits::ALLOWS_UNUSED, attributes.any(is_lax));
    if input.wants_markers {
        ir.markers = markers::find(text, |at| region(&root, at));
    }
    if lowering.has_opaque_macro {
        mark_imports_for_macros(&mut ir);
    }
    if ir.declarations.iter().any(|it| it.name == "main" && it.container.is_none()) {
        ir.traits |= FileTraits::SCRIPT;
    }
    Ok(ir)
}

fn region(root: &SyntaxNode, at: usize) -> Region {
    let at = TextSize::new(at as u32);
    let token = root.text_range().contains(at).then(|| root.token_at_offset(at).right_biased()).flatten();
    match token {
        Some(token) if token.kind() == SyntaxKind::COMMENT => {
            Region::Comment(token.text_range().start().into())
        }
        Some(token) if token.kind().is_literal() => Region::String,
        _ => Region::Code,
    }
}

/// The compiler warns of an unused import, so one that the source does not use is there for a macro.
fn mark_imports_for_macros(ir: &mut FileIr) {
    let read: FxHashSet<Name> = ir.scoped_names().collect();
    for export in ir.exports.iter().filter(|it| it.exposure == Exposure::Hidden && !read.contains(&it.name)) {
        if let Expr::Import(index) = ir.exprs[export.expr.0 as usize] {
            let import = &mut ir.imports[index as usize];
            import.idle = matches!(import.takes, Takes::Name(_));
        }
    }
}

/// The edition is the package's business, so the newest that fits is taken.
fn parse(text: &str) -> Result<SyntaxNode, Problem> {
    let mut first_problem = None;
    for edition in [Edition::Edition2024, Edition::Edition2021, Edition::Edition2015] {
        let parsed = SourceFile::parse(text, edition);
        let Some(error) = parsed.errors().into_iter().next() else { return Ok(parsed.syntax_node()) };
        first_problem.get_or_insert_with(|| Problem::syntax(text, error.range().start().into(), error));
    }
    // A file for `include!` may be one expression. The parser for those panics on some text that is none.
    let is_expression =
        SourceFile::parse(&format!("const _: () = {text}\n;"), Edition::Edition2021).errors().is_empty();
    let parsed = is_expression
        .then(|| ast::Expr::parse(text, Edition::Edition2021))
        .filter(|it| it.errors().is_empty());
    let expression = parsed.and_then(|it| ast::Expr::cast(it.syntax_node())).map(|it| it.syntax().clone());
    expression.ok_or_else(|| first_problem.unwrap_or_else(|| Problem::new("could not be parsed")))
}

struct Lowering<'a> {
    out: Builder<'a>,
    locals: Locals,
    /// The type parameters in scope.
    generics: Vec<&'a str>,
    /// The folder names of the inline modules around this point.
    inline_modules: Vec<&'a str>,
    /// The module, trait or `impl` block that the next item belongs to.
    container: Owner,
    self_type: ExprId,
    /// Inside a function or an initialiser, where items are no symbols and types are no signature.
    in_body: bool,
    in_trait: bool,
    /// Some macro here may expand to names that it was not given.
    has_opaque_macro: bool,
    /// A lower-case name in any pattern may be a constant.
    allows_lower_case: bool,
    in_test: bool,
    imported_names: FxHashSet<&'a str>,
    /// Each path with a module in it is an import, made once for each owner.
    path_imports: FxHashMap<(Owner, Name, Name), ExprId>,
    /// The functions and macros that give raw bytes a type.
    reinterpreters: FxHashSet<&'a str>,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: &SyntaxNode) -> &'a str {
        &self.out.text[node.text_range()]
    }

    fn token_text(&self, token: &SyntaxToken) -> &'a str {
        let text = &self.out.text[token.text_range()];
        text.strip_prefix("r#").filter(|_| token.kind() == SyntaxKind::IDENT).unwrap_or(text)
    }

    /// The name that a node declares or refers to.
    fn name_of(&self, node: &SyntaxNode) -> Option<&'a str> {
        let name = node.children().find(|it| matches!(it.kind(), SyntaxKind::NAME | SyntaxKind::NAME_REF))?;
        Some(self.text(&name).trim_start_matches("r#"))
    }
}

fn child(node: &SyntaxNode, kind: SyntaxKind) -> Option<SyntaxNode> {
    node.children().find(|child| child.kind() == kind)
}

fn has_token(node: &SyntaxNode, kind: SyntaxKind) -> bool {
    node.children_with_tokens().any(|child| child.kind() == kind)
}

fn at(node: &SyntaxNode) -> u32 {
    node.text_range().start().into()
}

fn span(node: &SyntaxNode) -> std::ops::Range<u32> {
    at(node)..node.text_range().end().into()
}

/// The inside of a string literal of any kind, with its escapes as they are.
fn unquote(literal: &str) -> &str {
    literal.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"')).map_or("", |(inside, _)| inside)
}

fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}
