//! Uses of constants. The specifier of one is its scopes, innermost first, and then its path, with `|` between them.

use arrears_cst::Syntax;
use arrears_ir::{ExprId, Takes, Usage};
use tree_sitter::Node;

use super::{Lowering, inflection};

/// The scope of a specifier that asks for the other places which open a class.
pub const REOPENED: &str = "=";

impl<'a> Lowering<'a> {
    /// The names of `A::B`, if the node is nothing else. The first is empty after a leading `::`.
    pub(super) fn constant_path(&self, node: Node) -> Option<Vec<&'a str>> {
        match node.kind() {
            "constant" => Some(vec![self.text(node)]),
            "scope_resolution" => {
                let mut path = node.field("scope").map_or(Some(vec![""]), |it| self.constant_path(it))?;
                path.push(self.text(node.field("name")?));
                Some(path).filter(|it| it.len() < 20)
            }
            _ => None,
        }
    }

    /// Each name on the way is needed too.
    pub(super) fn constant(&mut self, path: &[&str], at: u32) -> ExprId {
        let (scopes, path) = match path {
            ["", rest @ ..] => (String::new(), rest),
            _ => (Vec::from_iter(self.nesting.iter().rev().map(String::as_str)).join("|"), path),
        };
        let read =
            |_, end: usize| self.import(format!("{scopes}|{}", path[..=end].join("::")), path[end], at);
        (0..path.len()).fold(ExprId::UNKNOWN, read)
    }

    pub(super) fn import(&mut self, specifier: String, name: &str, at: u32) -> ExprId {
        let owner = self.out.owner;
        let import =
            |(_, specifier): &(_, String)| self.out.import_optional(specifier, Takes::Name(name.into()), at);
        let expr = *self.imports.entry((owner, specifier)).or_insert_with_key(import);
        self.out.refer(expr, Usage::Read, at);
        expr
    }

    /// The classes that a framework would derive from a word.
    pub(super) fn class_named(&mut self, word: &str, role: &str, at: u32) -> ExprId {
        let key = inflection::key(word, role);
        self.import(key.clone(), &key, at)
    }

    pub(super) fn scope_resolution(&mut self, node: Node<'a>) -> ExprId {
        if let Some(path) = self.constant_path(node) {
            return self.constant(&path, node.at());
        }
        // As in `self.class::LIMIT`.
        let holder = node.field("scope").map_or(ExprId::UNKNOWN, |it| self.lower(it));
        let name = node.field("name").map_or("", |it| self.text(it));
        self.out.member(holder, name, node.at());
        self.import(format!("*|{name}"), name, node.at())
    }
}
