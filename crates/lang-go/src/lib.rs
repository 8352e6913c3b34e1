//! Go, through tree-sitter. Build constraints are ignored, so every configuration counts at once.
//!
//! **Internal.** This API changes without notice.

mod calls;
mod declarations;
mod directives;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod functions;
mod installs;
mod language;
mod manifest;
mod outline;
mod resolve;
mod statements;
mod top_level;

use arrears_model::{FileTraits, Name, SymbolKind, paths};
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use arrears_cst::Syntax;
use arrears_ir::{
    Builder, Declaration, DeclarationId, Decorator, Expr, ExprId, FileIr, Input, Locals, Problem, SelfEntry,
    Support, Takes,
};

pub const SUPPORT: Support = Support { language: &language::Go, ecosystem: Some(&ecosystem::GoModules) };

fn extract(input: Input) -> Result<FileIr, Problem> {
    let Input { path, text, .. } = input;
    let tree = parse(text)?;
    let mut lowering = Lowering {
        out: arrears_cst::builder(input, &tree),
        locals: Locals::default(),
        package: "",
        is_test: path.ends_with("_test.go"),
        lists_constants: text.contains("//go:generate") && text.contains("-type"),
        extensions: FxHashMap::default(),
        own_tag: None,
        results: Vec::new(),
        comments: Vec::new(),
    };
    tree.root_node().parts().into_iter().for_each(|node| lowering.top_level(node));
    Ok(lowering.finish(path))
}

fn parse(text: &str) -> Result<Tree, Problem> {
    let grammar = tree_sitter_go::LANGUAGE.into();
    arrears_cst::parse(&grammar, text).or_else(|_| arrears_cst::parse(&grammar, &with_ordinary_new(text)))
}

/// Since Go 1.26, `new` also takes a value, which the grammar allows only for other names. The result
/// has the same offsets as the text.
fn with_ordinary_new(text: &str) -> String {
    let mut renamed = text.to_owned();
    for (at, call) in text.match_indices("new(") {
        let argument = text[at + call.len()..].split(')').next().unwrap_or_default();
        let is_type =
            ["[", "map[", "chan", "func", "struct", "interface"].iter().any(|it| argument.starts_with(it));
        if !is_type || argument.ends_with('}') && !argument.starts_with(['s', 'i']) {
            renamed.replace_range(at..=at, "N");
        }
    }
    renamed
}

struct Lowering<'a> {
    out: Builder<'a>,
    locals: Locals,
    package: &'a str,
    is_test: bool,
    /// A generator such as stringer goes through all the constants of a type.
    lists_constants: bool,
    /// A constraint of one tag that is no platform, which may hide the file for some tool to compile.
    own_tag: Option<&'a str>,
    /// By receiver type, what holds this file's methods.
    extensions: FxHashMap<&'a str, DeclarationId>,
    /// The result types of the innermost function.
    results: Vec<ExprId>,
    /// The comments since the last declaration.
    comments: Vec<&'a str>,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.out.text[node.byte_range()]
    }

    fn top_level(&mut self, node: Node) {
        let first = self.out.ir.declarations.len();
        match node.kind() {
            "comment" => {
                self.out.add_comment(node.span());
                return self.comments.push(self.text(node));
            }
            "package_clause" => self.package = node.operands().first().map_or("", |&name| self.text(name)),
            "import_declaration" | "import_spec_list" => {
                return node.parts().into_iter().for_each(|part| self.top_level(part));
            }
            "import_spec" => self.import(node),
            "function_declaration" | "method_declaration" => self.function(node),
            "type_declaration" | "var_declaration" | "const_declaration" => self.group(node),
            _ => _ = self.lower(node),
        }
        self.obey_comments(first);
    }

    fn import(&mut self, spec: Node) {
        let path = spec.field("path").map_or("", |path| self.text(path).trim_matches(['"', '`']));
        if matches!(path, "C" | "encoding/binary" | "syscall" | "unsafe")
            || path.starts_with("golang.org/x/sys/")
        {
            self.out.clue(arrears_ir::Sign::UsesLayout, spec.at());
        }
        match spec.field("name").map(|name| self.text(name)) {
            _ if path == "C" => self.c_preamble(),
            Some("_") => {
                self.out.import(path, Takes::Nothing, spec.at());
                self.out.effect();
            }
            Some(".") => self.out.import_privately(path, spec.at()),
            Some(alias) => {
                let package = self.out.import(path, Takes::Module, spec.at());
                self.locals.bind(alias, package);
            }
            // Only the package itself can say what it is called.
            None => {
                let package = self.out.import(path, Takes::Module, spec.at());
                self.out.ir.unnamed_imports.push(package);
            }
        }
    }

    fn finish(mut self, path: &str) -> FileIr {
        self.obey_comments(self.out.ir.declarations.len());
        if let Some(tag) =
            self.own_tag.filter(|_| !self.is_test && self.out.ir.entry != Some(SelfEntry::Program))
        {
            let tool = Decorator::new(self.out.expr(Expr::Global(tag.trim().into())));
            let is_callable = |it: &&mut Declaration| {
                (it.kind == SymbolKind::Function && self.package != "main")
                    || (is_exported(&it.name) && it.kind != SymbolKind::Extension)
            };
            self.out.ir.declarations.iter_mut().filter(is_callable).for_each(|it| it.decorators.push(tool));
        }
        let mut ir = self.out.finish();
        ir.namespace = Some(namespace(paths::parent(path), self.package));
        let has_effects = ir.traits.contains(FileTraits::EFFECTS);
        if ir.declarations.is_empty() && !has_effects {
            ir.traits |= FileTraits::MARKER;
        }
        // With nothing but blank imports, it records the tools that the module needs.
        let lists_tools = has_effects && ir.declarations.is_empty();
        if ir.entry.is_none() && (lists_tools || (self.is_test && has_effects)) {
            ir.entry = Some(SelfEntry::Toolchain);
        }
        ir
    }
}

/// One folder can hold a package, its outside tests, and programs that a build constraint hides.
fn namespace(folder: &str, package: &str) -> Name {
    Name::from(&format!("{folder}#{package}"))
}

const BASIC_TYPES: &[&str] = &[
    "bool",
    "byte",
    "complex64",
    "complex128",
    "error",
    "float32",
    "float64",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "rune",
    "string",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
];

fn is_basic(name: &str) -> bool {
    BASIC_TYPES.contains(&name)
}

fn is_predeclared(name: &str) -> bool {
    const NAMES: &str = "_ C any append cap clear close comparable complex copy delete false imag iota len make \
        max min new New nil panic print println real recover true";
    is_basic(name) || NAMES.split(' ').any(|it| it == name)
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
