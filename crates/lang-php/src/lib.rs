//! PHP, through tree-sitter. Each use of a class, a function or a constant is an import of its full name, with
//! dots for backslashes. After `*.` a name may be in any namespace, and after `?.` it may be nothing at all.
//!
//! **Internal.** This API changes without notice.

mod annotations;
mod calls;
mod composer;
mod declarations;
mod ecosystem;
mod edit_syntax;
mod expressions;
mod functions;
mod language;
mod names;
mod outline;
mod resolve;
mod statements;
mod strings;

use arrears_cst::Syntax;
use arrears_ir::{
    Affixes, Builder, DeclarationId, ExprId, FileIr, Input, Locals, Owner, Problem, SelfEntry, Sign, Support,
};
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

pub const SUPPORT: Support = Support { language: &language::Php, ecosystem: Some(&ecosystem::Composer) };

fn parse(text: &str) -> Result<Tree, Problem> {
    // An archive goes on with data.
    let end = text.find("__HALT_COMPILER();").or(text.find("__halt_compiler();")).unwrap_or(text.len());
    arrears_cst::parse(&tree_sitter_php::LANGUAGE_PHP.into(), &text[..end])
}

fn extract(input: Input) -> Result<FileIr, Problem> {
    let tree = parse(input.text)?;
    let mut lowering = Lowering {
        out: arrears_cst::builder(input, &tree),
        scope: Scope::default(),
        namespace: String::new(),
        aliases: Vec::new(),
        class: None,
        imports: FxHashMap::default(),
        is_test: input.is_test,
    };
    lowering.top_level(tree.root_node());
    if input.text.get(..input.text.floor_char_boundary(2000)).is_some_and(|it| it.contains("Plugin Name:")) {
        lowering.out.ir.entry = Some(SelfEntry::Program);
        // Themes and other plugins call a WordPress plugin's functions.
        lowering.out.clue(Sign::NamesFunction("*".into()), 0);
    }
    let mut ir = lowering.out.finish();
    if input.is_test {
        ir.forget_flow();
    }
    Ok(ir)
}

struct Lowering<'a> {
    out: Builder<'a>,
    scope: Scope<'a>,
    namespace: String,
    /// What `use` has bound, each with its full name.
    aliases: Vec<(&'a str, String)>,
    class: Option<DeclarationId>,
    imports: FxHashMap<(Owner, String), ExprId>,
    is_test: bool,
}

/// What a function has to itself.
#[derive(Default)]
struct Scope<'a> {
    locals: Locals,
    /// The variables that hold a string which the function puts together.
    names: Vec<(&'a str, Affixes)>,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.out.text[node.byte_range()]
    }

    fn top_level(&mut self, holder: Node) {
        for node in holder.parts() {
            match node.kind() {
                "namespace_definition" => {
                    self.namespace = node.field("name").map_or("", |it| self.text(it)).replace('\\', ".");
                    self.aliases.clear();
                    node.field("body").into_iter().for_each(|it| self.top_level(it));
                }
                "namespace_use_declaration" => self.use_declaration(node),
                "comment" => self.comment(node),
                "const_declaration" => self.constants(node),
                "class_declaration"
                | "enum_declaration"
                | "function_definition"
                | "interface_declaration"
                | "trait_declaration" => self.declaration(node),
                "declare_statement" | "empty_statement" | "php_tag" => _ = self.lower(node),
                "text" | "text_interpolation"
                    if self.text(node).replace("?>", "").replace("<?php", "").trim().is_empty() => {}
                _ => {
                    // A server or a person can run any file that does something.
                    if !self.is_preamble(node) {
                        self.out.ir.entry = Some(SelfEntry::Program);
                    }
                    self.lower(node);
                }
            }
        }
    }

    /// It only includes other files, or stops the file from being run by itself.
    fn is_preamble(&self, statement: Node) -> bool {
        let text = self.text(statement);
        let is_a_guard =
            text.contains("defined") && (text.contains("exit") || text.contains("die")) && text.len() < 120;
        let declares = || {
            statement.parent().is_some_and(|it| {
                it.operands().iter().any(|it| {
                    it.field("body").is_some()
                        && it.field("name").is_some()
                        && it.kind() != "namespace_definition"
                })
            })
        };
        (is_a_guard || text.starts_with("require_once") || text.starts_with("include_once")) && declares()
    }
}
