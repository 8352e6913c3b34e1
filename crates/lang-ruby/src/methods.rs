//! Methods and blocks, with their parameters.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Exposure, Expr, ExprId, Receives, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;

/// The names of the parameters that take a block, and the keywords that no other does.
pub const BLOCK: &str = "&";
pub const KEYWORDS: &str = "**";

/// What the language calls unasked, apart from operators.
const HOOKS: &[&str] = &[
    "append_features",
    "coerce",
    "const_added",
    "const_missing",
    "deconstruct",
    "deconstruct_keys",
    "each",
    "eql?",
    "extend_object",
    "extended",
    "hash",
    "included",
    "inherited",
    "initialize_clone",
    "initialize_copy",
    "initialize_dup",
    "inspect",
    "marshal_dump",
    "marshal_load",
    "method_added",
    "method_missing",
    "new",
    "prepend_features",
    "prepended",
    "respond_to?",
    "respond_to_missing?",
    "singleton_method_added",
    "succ",
    "to_a",
    "to_ary",
    "to_hash",
    "to_int",
    "to_io",
    "to_path",
    "to_proc",
    "to_regexp",
    "to_s",
    "to_str",
];

impl<'a> Lowering<'a> {
    /// `whole` is the statement, which may have `private` before the method.
    pub(super) fn method(&mut self, node: Node<'a>, whole: Node<'a>, is_hidden: bool) {
        let Some(name) = node.field("name").map(|it| self.text(it)) else { return };
        if node.field("object").is_some_and(|it| it.kind() != "self" || self.class.is_none()) {
            self.foreign_method(node);
            return;
        }
        let is_static = self.scope.is_static || node.kind() == "singleton_method";
        let id = self.declare_method(name, Some(self.extent_of(whole)), is_hidden && node.kind() == "method");
        let traits = match name {
            _ if self.is_test && name.starts_with("test_") => SymbolTraits::WITH_OWNER,
            "initialize" => SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR,
            "inherited" | "included" if self.text(node).contains("<<") => {
                SymbolTraits::WITH_OWNER | SymbolTraits::SEES_SUBCLASSES
            }
            _ if HOOKS.contains(&name) || !name.starts_with(|it: char| it.is_alphabetic() || it == '_') => {
                SymbolTraits::WITH_OWNER
            }
            // Any form or hash of attributes may name it.
            _ if name.ends_with('=') && !is_static => SymbolTraits::ACCESSOR,
            _ => SymbolTraits::empty(),
        };
        self.out.mark(id, if is_static { traits | SymbolTraits::STATIC } else { traits });
        let parameters = node.field("parameters").map_or("", |it| self.text(it));
        if parameters.contains("event:") && parameters.contains("context:") {
            self.out.clue(arrears_ir::Sign::Hosted, node.at());
        }
        let code = self.routine(node, name);
        self.out.define(id, code);
        self.outline_method(id, node);
    }

    /// With its heredocs, and a signature above it.
    pub(super) fn extent_of(&self, statement: Node) -> std::ops::Range<u32> {
        let is_a_signature = |it: &Node| it.field("method").is_some_and(|it| self.text(it) == "sig");
        let first = statement.prev_named_sibling().filter(is_a_signature).unwrap_or(statement);
        let last_heredoc = self.heredocs.iter().rfind(|it| statement.span().contains(&it.0));
        first.at()..last_heredoc.map_or(0, |it| it.1.span().end).max(statement.span().end)
    }

    /// It also becomes the owner. With no extent, a macro writes it.
    pub(super) fn declare_method(
        &mut self,
        name: &str,
        extent: Option<std::ops::Range<u32>>,
        is_hidden: bool,
    ) -> DeclarationId {
        let kind = if self.class.is_some() { SymbolKind::Method } else { SymbolKind::Function };
        let traits = if extent.is_none() { SymbolTraits::SYNTHETIC } else { SymbolTraits::empty() };
        // Subclasses and `send` reach a private method.
        let id = self.out.declare(
            name,
            kind,
            self.class,
            if is_hidden { Visibility::Internal } else { Visibility::Public },
            extent,
        );
        self.out.mark(id, traits);
        self.out.owner = Some(id);
        if self.class.is_none() {
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(name, expr, Exposure::Open);
        }
        id
    }

    /// A method of some object or class that is no symbol. Anything may call it, and it may override one of ours.
    pub(super) fn foreign_method(&mut self, node: Node<'a>) -> ExprId {
        node.field("object").into_iter().for_each(|it| _ = self.lower(it));
        let name = node.field("name").map_or("", |it| self.text(it));
        self.out.member(ExprId::UNKNOWN, name, node.at());
        let outer = std::mem::replace(&mut self.out.deferred, true);
        let code = self.routine(node, name);
        self.out.deferred = outer;
        self.out.refer(code, Usage::Escapes, node.at());
        ExprId::PLAIN
    }

    fn routine(&mut self, node: Node<'a>, name: &'a str) -> ExprId {
        let outer = std::mem::take(&mut self.scope);
        self.out.enter_function(Receives::Nothing);
        let (block, result) = (self.out.place(), self.out.place());
        (self.scope.method, self.scope.exits[0]) = (Some((name, block)), Some(result));
        self.parameters(node.field("parameters"), block);
        let value = node.field("body").map_or(ExprId::PLAIN, |it| self.lower(it));
        [value, result].into_iter().for_each(|it| self.out.give_back(it, node.at()));
        self.scope = outer;
        self.out.leave_function()
    }

    fn parameters(&mut self, list: Option<Node<'a>>, block: ExprId) {
        let all = list.map(|it| it.operands()).unwrap_or_default();
        let is_named =
            |it: &Node| matches!(it.kind(), "block_parameter" | "hash_splat_parameter" | "keyword_parameter");
        // Callers give their keywords as one more argument too, which must not reach a named parameter.
        let positional = all.iter().position(is_named).unwrap_or(all.len());
        let rest =
            all[..positional].iter().any(|it| matches!(it.kind(), "forward_parameter" | "splat_parameter"));
        let shared = rest.then(|| self.out.param("", true));
        for (position, &parameter) in all.iter().enumerate() {
            if position == positional {
                self.out.param("", false);
            }
            let name = parameter.field("name").map_or(self.text(parameter), |it| self.text(it));
            let value = match (parameter.kind(), shared) {
                ("block_parameter", _) => block,
                ("hash_splat_parameter", _) => self.out.param(KEYWORDS, false),
                ("keyword_parameter", _) | (_, None) => self.out.param(name, false),
                ("forward_parameter" | "splat_parameter", Some(shared)) => {
                    let items = self.out.collection([shared]);
                    self.out.place_with(items)
                }
                (_, Some(shared)) => self.out.place_with(shared),
            };
            let default = parameter.field("value").map_or(ExprId::PLAIN, |it| self.lower(it));
            self.out.assign(value, default, 0);
            if parameter.kind() == "destructured_parameter" {
                self.assign_to(parameter, value);
            } else {
                self.scope.locals.bind(name, value);
            }
        }
        self.out.param("", false);
        let given = self.out.param(BLOCK, false);
        self.out.assign(block, given, 0);
    }

    /// A block or a lambda. With `takes_names`, it is given the items of a list that the code spells.
    pub(super) fn block(&mut self, node: Node<'a>, takes_names: bool) -> ExprId {
        let (mark, names, next) = (self.scope.locals.mark(), self.scope.names.len(), self.scope.exits[1]);
        let outer = std::mem::replace(&mut self.out.deferred, true);
        self.out.enter_function(Receives::Nothing);
        let (given, result) = (self.out.param("", true), self.out.place());
        self.scope.exits[1] = Some(result);
        let parameters = node.field("parameters").map(|it| it.operands()).unwrap_or_default();
        for &parameter in &parameters {
            let place = self.out.place_with(given);
            // Several parameters take one list apart, and a named one takes from a hash.
            if parameters.len() > 1 || parameter.kind() != "identifier" {
                let (item, all) = (self.out.item(given), self.out.collection([given]));
                self.out.assign(place, item, 0);
                self.out.assign(
                    place,
                    if parameter.kind().contains("splat") { all } else { ExprId::PLAIN },
                    0,
                );
            }
            let default = parameter.field("value").map_or(ExprId::PLAIN, |it| self.lower(it));
            self.out.assign(place, default, 0);
            let name = self.text(parameter.field("name").unwrap_or(parameter));
            self.scope.names.extend(takes_names.then_some((name, None)));
            if parameter.kind() == "destructured_parameter" {
                self.assign_to(parameter, place)
            } else {
                self.scope.locals.bind(name, place)
            }
        }
        for name in ["it", "_1", "_2", "_3"].into_iter().filter(|_| parameters.is_empty()) {
            let value = if name == "it" || name == "_1" { given } else { self.out.item(given) };
            self.scope.locals.bind(name, value);
            self.scope.names.extend(takes_names.then_some((name, None)));
        }
        let body = node
            .field("body")
            .map(|it| if node.kind() == "lambda" { it.field("body").unwrap_or(it) } else { it });
        let value = body.map_or(ExprId::PLAIN, |it| self.lower(it));
        [value, result].into_iter().for_each(|it| self.out.give_back(it, node.at()));
        (self.out.deferred, self.scope.exits[1]) = (outer, next);
        self.scope.names.truncate(names);
        self.scope.locals.unwind(mark);
        self.out.leave_function()
    }
}
