//! Functions, methods and closures, with their parameters.

use arrears_cst::Syntax;
use arrears_ir::{Declaration, DeclarationId, Expr, ExprId, Receives, SelfEntry, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;

const RELATIONS: &[&str] = &["$this->belongsTo", "$this->hasMany", "$this->hasOne", "$this->morph"];

/// The rest of a name such as `getTotal`.
fn after<'n>(name: &'n str, verbs: &[&str]) -> Option<&'n str> {
    verbs.iter().find_map(|it| name.strip_prefix(it)).filter(|it| it.starts_with(char::is_uppercase))
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, node: Node) {
        let Some(name) = node.field("name").map(|it| self.text(it)) else { return };
        let class = self.class.map(|it| self.out.ir.declaration(it).name);
        let id =
            self.declare(name, if class.is_some() { SymbolKind::Method } else { SymbolKind::Function }, node);
        let parameters = node.field("parameters").map(|it| it.operands()).unwrap_or_default();
        let required = parameters.iter().filter(|it| it.field("default_value").is_none()).count();
        let is_offered = class.is_some()
            && self.out.declaration(id).visibility == Visibility::Public
            && !self.has(node, "static")
            && !self.has(node, "protected");
        // Before PHP 8, a constructor could have the name of its class.
        let is_a_constructor = name.eq_ignore_ascii_case("__construct")
            || self.namespace.is_empty() && class.is_some_and(|it| it.eq_ignore_ascii_case(name));
        let is_test = self.is_test && class.is_some() && name.starts_with("test");
        let can_run = |class: &Declaration| {
            !class.supertypes.is_empty() && !class.traits.contains(SymbolTraits::ABSTRACT)
        };
        if is_test && is_offered && self.class.is_some_and(|it| can_run(self.out.ir.declaration(it))) {
            self.out.ir.entry.get_or_insert(SelfEntry::Tests);
        }
        let traits = match name {
            _ if is_a_constructor => SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR,
            _ if name.starts_with("__") || is_test => SymbolTraits::WITH_OWNER,
            _ if node.field("body").is_none() => SymbolTraits::ABSTRACT,
            // Eloquent makes the name of a relation out of that of a model.
            _ if required == 0 && RELATIONS.iter().any(|it| self.text(node).contains(it)) => {
                SymbolTraits::ACCESSOR
            }
            _ if is_offered && required == 0 && after(name, &["get", "has", "is"]).is_some() => {
                SymbolTraits::ACCESSOR
            }
            _ if is_offered && parameters.len() == 1 && after(name, &["add", "remove", "set"]).is_some() => {
                SymbolTraits::ACCESSOR
            }
            _ => SymbolTraits::empty(),
        };
        self.out.mark(id, traits);
        let outer = std::mem::take(&mut self.scope);
        let (result, code) = self.routine(node, Usage::Reflected);
        self.scope = outer;
        self.out.declaration(id).value = result;
        self.out.define(id, code);
        self.outline_function(id, node);
        self.declare_scope(id, name, node.at());
    }

    /// Eloquent lets `scopeDry` be called as `dry`.
    fn declare_scope(&mut self, method: DeclarationId, name: &str, at: u32) {
        let Some(rest) = after(name, &["scope"]).filter(|_| self.class.is_some()) else { return };
        let (first, rest) = rest.split_at(rest.ceil_char_boundary(1));
        let id = self.out.declare(
            &format!("{}{rest}", first.to_lowercase()),
            SymbolKind::Method,
            self.class,
            Visibility::Public,
            None,
        );
        self.out.mark(id, SymbolTraits::SYNTHETIC);
        self.out.owner = Some(id);
        self.out.read(Expr::Declaration(method), at);
    }

    /// It sees the variables around it, whether or not it asks for them.
    pub(super) fn closure(&mut self, node: Node) -> ExprId {
        let captured = node.operands().into_iter().filter(|it| it.kind() == "anonymous_function_use_clause");
        captured
            .flat_map(|it| it.operands())
            .for_each(|it| _ = self.lower(it.named_child(0).filter(|_| it.kind() == "by_ref").unwrap_or(it)));
        let (mark, outer) = (self.scope.locals.mark(), std::mem::replace(&mut self.out.deferred, true));
        self.attributes(node);
        let (_, code) = self.routine(node, Usage::Reflected);
        self.out.deferred = outer;
        self.scope.locals.unwind(mark);
        code
    }

    /// Gives a value of the result's type, and the function.
    fn routine(&mut self, node: Node, usage: Usage) -> (ExprId, ExprId) {
        self.out.enter_function(Receives::Nothing);
        node.field("parameters").iter().flat_map(Syntax::parts).for_each(|it| self.parameter(it, usage));
        let result = self.declared_type(node.field("return_type"), Usage::Signature);
        self.out.declare_result(result);
        if result != ExprId::UNKNOWN {
            self.out.give_back(ExprId::PLAIN, 0);
        }
        if let Some(body) = node.field("body") {
            let value = self.lower(body);
            self.out.give_back(
                if body.kind() == "compound_statement" { ExprId::PLAIN } else { value },
                body.at(),
            );
        }
        (result, self.out.leave_function())
    }

    fn parameter(&mut self, node: Node, usage: Usage) {
        let Some(name) = node.field("name").map(|it| self.text(it).trim_start_matches(['&', ' '])) else {
            return self.comment(node);
        };
        let is_rest = node.kind() == "variadic_parameter";
        let (place, known) = (
            self.out.param(name.trim_start_matches('$'), is_rest),
            self.declared_type(node.field("type"), usage),
        );
        self.attributes(node);
        let default = node.field("default_value").map_or(ExprId::PLAIN, |it| self.lower(it));
        self.out.assign(place, default, 0);
        // Its type holds only until it is given another value.
        let function = node.parent().and_then(|it| it.parent()?.field("body")).map_or("", |it| self.text(it));
        let is_set = |at: usize| {
            let after = function[at + name.len()..].trim_start();
            after.starts_with(['=', '?'])
                && !after.starts_with("==")
                && !after.starts_with("=>")
                && !after.starts_with("?->")
                && !after.starts_with("? ")
                || function[..at].ends_with("as ")
                || function[..at].ends_with("=> ") && after.starts_with(')')
        };
        let mut value = match () {
            _ if function.match_indices(name).any(|it| is_set(it.0)) => {
                let declared = self.out.annotated(known, place);
                self.out.place_with(declared)
            }
            _ if self.is_plain(node.field("type")) => self.out.place(),
            _ => self.out.annotated(known, place),
        };
        if is_rest {
            let items = self.out.collection([value]);
            value = self.out.place_with(items);
        }
        // The way back to the caller is not followed.
        if node.field("reference_modifier").is_some() {
            self.out.refer(value, Usage::Escapes, node.at());
        }
        self.scope.locals.bind(name, value);
        if node.kind() == "property_promotion_parameter" {
            let visibility = [("private", Visibility::Private), ("protected", Visibility::Internal)]
                .into_iter()
                .find(|it| self.has(node, it.0))
                .map_or(Visibility::Public, |it| it.1);
            let field = self.out.declare(
                name.trim_start_matches('$'),
                SymbolKind::Field,
                self.class,
                visibility,
                None,
            );
            self.out.declaration(field).value = known;
            self.out.initialise(field, value);
            self.property_hooks(field, node);
        }
    }
}
