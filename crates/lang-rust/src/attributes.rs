//! Attributes, and the code in their arguments.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::SyntaxNode;

use super::paths::Segments;
use super::{Lowering, at, child, unquote};
use arrears_ir::text;
use arrears_ir::{DeclarationId, Decorator, Expr, ExprId, Takes, Usage};

/// Attributes whose arguments name no code.
const DESCRIPTIVE: &[&str] = &[
    "allow",
    "cfg",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "feature",
    "forbid",
    "inline",
    "must_use",
    "path",
    "repr",
    "warn",
];
/// Keys whose strings are types or expressions, whatever they look like.
const CODE_KEYS: &[&str] = &["as", "bound", "default", "from", "into", "try_from"];
/// Keys whose strings are for people, or are names in data.
const PROSE_KEYS: &[&str] = &[
    "about",
    "alias",
    "content",
    "env",
    "expected",
    "help",
    "long",
    "name",
    "rename",
    "rename_all",
    "tag",
    "value_name",
];

/// What the attributes of an item say about the item itself.
#[derive(Default)]
pub struct Attributes<'a> {
    pub is_test: bool,
    /// It is compiled only for tests.
    pub is_test_only: bool,
    pub is_exported_macro: bool,
    pub is_deprecated: bool,
    /// The values of `path`, under any condition.
    pub paths: Vec<&'a str>,
    /// One of them holds under every condition.
    pub has_fixed_path: bool,
}

/// What an attribute applies, inside any `cfg_attr` or `unsafe`.
fn metas(attribute: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> {
    attribute.descendants().filter(|it| matches!(it.kind(), PATH_META | KEY_VALUE_META | TOKEN_TREE_META))
}

impl<'a> Lowering<'a> {
    pub(super) fn attributes_of(&self, item: &SyntaxNode) -> Attributes<'a> {
        let mut found = Attributes::default();
        for attribute in item.children().filter(|it| it.kind() == ATTR) {
            let condition = child(&attribute, CFG_META).map_or("", |it| self.text(&it));
            found.is_test_only |= condition == "cfg(test)" || condition.starts_with("cfg(all(test,");
            for meta in metas(&attribute) {
                match self.meta_name(&meta).rsplit("::").next().unwrap_or_default() {
                    "test" | "bench" => found.is_test = true,
                    "macro_export" => found.is_exported_macro = true,
                    "deprecated" => found.is_deprecated = true,
                    "path" => {
                        found.paths.push(unquote(self.text(&meta)));
                        found.has_fixed_path |= meta.parent().as_ref() == Some(&attribute);
                    }
                    _ => {}
                }
            }
        }
        found
    }

    fn meta_name(&self, meta: &SyntaxNode) -> &'a str {
        child(meta, PATH).map_or("", |path| self.text(&path))
    }

    pub(super) fn only_describes(&self, attribute: &SyntaxNode) -> bool {
        metas(attribute)
            .all(|meta| DESCRIPTIVE.contains(&self.meta_name(&meta)) || self.meta_name(&meta) == "error")
    }

    /// Reads what an attribute names, and makes it a decorator of `subject`.
    pub(super) fn attribute(&mut self, attribute: &SyntaxNode, subject: Option<DeclarationId>) {
        for meta in metas(attribute) {
            let (name, offset) = (self.meta_name(&meta), at(&meta));
            let arguments = child(&meta, TOKEN_TREE);
            let mut decorators = Vec::new();
            if name == "derive" {
                let list = arguments.map_or("", |list| self.text(&list)).trim_matches(['(', ')']);
                for derive in
                    list.lines().filter_map(|line| line.split("//").next()).flat_map(|it| it.split(','))
                {
                    let segments: Segments = text::identifiers(derive).collect();
                    decorators
                        .extend((!segments.is_empty()).then(|| self.attribute_macro(&segments, offset)));
                }
            } else {
                decorators.push(self.attribute_macro(&text::identifiers(name).collect::<Segments>(), offset));
                // `doc = include_str!(…)` is code, though a plain value is not.
                meta.children().filter(|it| it.kind() == MACRO_EXPR).for_each(|value| _ = self.lower(&value));
                if !DESCRIPTIVE.contains(&name) {
                    arguments.iter().for_each(|tree| self.loose_tokens(tree));
                    self.attribute_strings(&meta);
                }
            }
            if let Some(id) = subject {
                self.out.declaration(id).decorators.extend(decorators.into_iter().map(Decorator::new));
            }
        }
    }

    fn attribute_macro(&mut self, segments: &[&str], offset: u32) -> ExprId {
        match segments {
            ["rustfmt" | "clippy" | "diagnostic" | "rust_analyzer", ..] => {
                self.out.expr(Expr::Global(segments.join(".").into()))
            }
            [name] if !self.imported_names.contains(name) => self.out.expr(Expr::Global((*name).into())),
            _ => self.read_path(segments, offset),
        }
    }

    /// The brackets of an attribute that a macro is given, or writes.
    pub(super) fn attribute_tokens(&mut self, brackets: &SyntaxNode) {
        if text::identifiers(self.text(brackets)).next().is_some_and(|name| !DESCRIPTIVE.contains(&name)) {
            self.attribute_strings(brackets);
        }
    }

    /// Derives take paths and expressions as strings: `#[serde(with = "crate::hex")]`.
    fn attribute_strings(&mut self, meta: &SyntaxNode) {
        let mut key = "";
        for token in meta.descendants_with_tokens().filter_map(|it| it.into_token()) {
            let (text, offset) = (self.token_text(&token), token.text_range().start().into());
            match token.kind() {
                IDENT | AS_KW => key = text,
                STRING if PROSE_KEYS.contains(&key) => {}
                STRING if unquote(text).split("::").all(text::is_identifier) => {
                    let segments: Segments = unquote(text).split("::").collect();
                    segments.last().into_iter().for_each(|name| self.read_loosely(name, offset));
                    let named = self.read_path(&segments, offset);
                    self.out.refer(named, Usage::Stored, offset);
                    self.use_crate(segments[0], offset);
                }
                STRING if text.contains("::") || text.contains('(') || CODE_KEYS.contains(&key) => {
                    self.code(unquote(text), offset)
                }
                _ => {}
            }
        }
    }

    /// Rust that is not worth parsing. Each name in it keeps whatever has that name.
    pub(super) fn code(&mut self, code: &str, offset: u32) {
        for name in text::identifiers(code) {
            self.read_loosely(name, offset);
            let after = &code[name.as_ptr() as usize - code.as_ptr() as usize + name.len()..];
            if after.starts_with('!') {
                self.out.read(Expr::Anywhere(format!("{name}!").into()), offset);
            } else if after.starts_with("::") || code.contains("use ") || code.contains("extern crate") {
                self.use_crate(name, offset);
            }
        }
    }

    /// Notes a name that may be that of a crate.
    pub(super) fn use_crate(&mut self, name: &str, offset: u32) {
        let key = (self.out.owner, name.into(), "".into());
        if !super::is_capitalised(name) && !self.path_imports.contains_key(&key) {
            let expr = self.out.import_optional(name, Takes::Nothing, offset);
            self.path_imports.insert(key, expr);
        }
    }
}
