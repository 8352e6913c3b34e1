//! Classes, modules and constants. A module that only holds other classes is no symbol.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Exposure, Expr, ExprId, Relation, Supertype, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::constants::REOPENED;
use super::{Lowering, Scope, inflection};

/// What libraries add to the name of a class in order to find a related one.
const SUFFIXES: &[&str] =
    &["Dashboard", "Decorator", "Drop", "Finder", "Policy", "Presenter", "Preview", "Resource", "Serializer"];

fn is_a_class(node: &Node) -> bool {
    matches!(node.kind(), "class" | "module")
}

impl<'a> Lowering<'a> {
    /// The statements of a file or a class, which can declare its members.
    pub(super) fn body(&mut self, body: Node<'a>) {
        for node in body.operands() {
            let owner = self.out.owner;
            match node.kind() {
                "class" | "module" => self.class(node),
                "singleton_class"
                    if self.class.is_some() && node.field("value").is_some_and(|it| it.kind() == "self") =>
                {
                    self.static_body(node.field("body"))
                }
                "alias"
                    if self.class.is_some()
                        && let [new, old] = node.operands()[..] =>
                {
                    let [new, old] = [new, old].map(|it| self.text(it).trim_start_matches(':'));
                    self.alias(new, old, node.at())
                }
                "method" | "singleton_method" => self.method(node, node, self.scope.is_hidden),
                "assignment" if let Some(name) = node.field("left").filter(|it| it.kind() == "constant") => {
                    self.constant_declaration(self.text(name), node)
                }
                "identifier" if matches!(self.text(node), "private" | "protected" | "public") => {
                    self.scope.is_hidden = self.text(node) != "public"
                }
                "call" | "identifier" if self.class.is_some() => self.class_macro(node),
                "uninterpreted" => {}
                _ => {
                    let is_a_require =
                        node.field("method").is_some_and(|it| self.text(it).starts_with("require"));
                    if self.class.is_none() && !is_a_require {
                        self.out.effect();
                    }
                    self.lower(node);
                }
            }
            self.out.owner = owner;
        }
    }

    pub(super) fn static_body(&mut self, body: Option<Node<'a>>) {
        let outer = std::mem::replace(&mut self.scope, Scope { is_static: true, ..Scope::default() });
        body.into_iter().for_each(|it| self.body(it));
        self.scope = outer;
    }

    pub(super) fn class(&mut self, node: Node<'a>) {
        let Some(path) = node.field("name").and_then(|it| self.constant_path(it)) else {
            self.let_go(node);
            return;
        };
        let (name, body, at) = (path[path.len() - 1], node.field("body"), node.at());
        let outer = self.nesting.last().map(String::as_str).filter(|_| !path[0].is_empty());
        let full = Vec::from_iter(outer.into_iter().chain(path.iter().copied().filter(|it| !it.is_empty())))
            .join("::");
        // Its includer gets these as its own.
        if let Some(holder) = self.class.filter(|_| matches!(name, "ClassMethods" | "InstanceMethods")) {
            self.export(holder, name, &full);
            return self.static_body(body);
        }
        let members = body.map(|it| it.operands()).unwrap_or_default();
        let is_a_namespace =
            node.field("superclass").is_none() && !members.is_empty() && members.iter().all(is_a_class);
        let (owner, class, scope) = (self.out.owner, self.class, std::mem::take(&mut self.scope));
        if !is_a_namespace {
            let id =
                self.out.declare(name, SymbolKind::Class, self.class, Visibility::Public, Some(node.span()));
            self.out.owner = Some(id);
            self.export(id, name, &full);
            self.supertypes(id, node, &path, &full);
            self.class = Some(id);
        }
        self.nesting.push(full);
        body.into_iter().for_each(|it| self.body(it));
        self.nesting.pop();
        if let Some(id) = self.class.filter(|_| !is_a_namespace) {
            self.note_conventions(id, name, node, at);
        }
        (self.out.owner, self.class, self.scope) = (owner, class, scope);
    }

    /// Other files find it under its full name, and take it by its own.
    fn export(&mut self, id: DeclarationId, name: &str, full: &str) {
        let expr = self.out.expr(Expr::Declaration(id));
        self.out.export(name, expr, Exposure::Open);
        self.out.export(&format!("::{full}"), expr, Exposure::Hidden);
        if name.contains(char::is_lowercase) || self.out.ir.declaration(id).kind == SymbolKind::Class {
            self.out.export(&inflection::key_of_class(name), expr, Exposure::Hidden);
        }
    }

    /// Each place that opens a class extends the others, and so has their members and their bases.
    fn supertypes(&mut self, id: DeclarationId, node: Node<'a>, path: &[&str], full: &str) {
        let (name, at) = (path[path.len() - 1], node.at());
        let base =
            node.field("superclass").and_then(|it| it.operands().first().copied()).map(|it| self.lower(it));
        let others = self.import(format!("{REOPENED}|{full}"), name, at);
        for expr in base.into_iter().chain([others]) {
            self.extend(id, expr);
        }
        self.constant(&path[..path.len() - 1], at);
        if let Some(outer) = self.nesting.last().cloned() {
            self.constant(&Vec::from_iter(std::iter::once("").chain(outer.split("::"))), at);
        }
    }

    pub(super) fn extend(&mut self, class: DeclarationId, expr: ExprId) {
        self.out.declaration(class).supertypes.push(Supertype { expr, relation: Relation::Extends });
    }

    fn note_conventions(&mut self, id: DeclarationId, name: &str, node: Node, at: u32) {
        if let Some(stem) = SUFFIXES.iter().find_map(|it| name.strip_suffix(it)).filter(|it| !it.is_empty()) {
            let key = inflection::key(stem, "");
            let expr = self.out.import_optional(&key, arrears_ir::Takes::Name(key.as_str().into()), at);
            self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::NamedAfter });
        }
        // A row of its table may name any subclass.
        let base = node.field("superclass").map_or("", |it| self.text(it));
        if base.contains("Record") && !self.text(node).contains("abstract_class") {
            let own = self.out.expr(Expr::Declaration(id));
            self.out.refer(own, Usage::Subclasses, at);
        }
    }

    fn constant_declaration(&mut self, name: &'a str, node: Node<'a>) {
        let last_heredoc = self.heredocs.iter().rfind(|it| node.span().contains(&it.0));
        let end = last_heredoc.map_or(0, |it| it.1.span().end).max(node.span().end);
        let id = self.out.declare(
            name,
            SymbolKind::Constant,
            self.class,
            Visibility::Public,
            Some(node.at()..end),
        );
        self.out.owner = Some(id);
        self.out.mark(id, SymbolTraits::STATIC);
        let full = self.nesting.last().map_or(name.to_owned(), |it| format!("{it}::{name}"));
        self.export(id, name, &full);
        let Some(right) = node.field("right") else { return };
        let value = self.lower(right);
        self.out.declaration(id).value = self.out.ir.simplest(value);
        self.out.declaration(id).flag = self.text(right).parse().ok();
        self.out.initialise(id, value);
    }
}
