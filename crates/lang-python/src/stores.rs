//! Assignments to targets that make no symbol worth reporting.

use arrears_model::{Name, SymbolKind, SymbolTraits};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr as PyExpr};

use super::{Lowering, Position};
use arrears_ir::{Affixes, DeclarationId, Expr, ExprId, Usage};

impl Lowering<'_> {
    pub(super) fn store(&mut self, target: &PyExpr, value: ExprId) {
        let offset = self.at(target);
        if self.local(target).is_none_or(|it| it.bindings > 1 || it.place.is_some()) {
            self.pass_on_lookup(value, offset);
        }
        match target {
            PyExpr::Name(name) => self.store_name(&name.id, value, offset),
            PyExpr::Attribute(attribute) => {
                let object = self.lower(&attribute.value);
                let member = self.out.member(object, &attribute.attr, offset);
                self.out.refer(member, Usage::Write, offset);
                self.out.refer(
                    value,
                    if attribute.attr.starts_with('_') { Usage::Stored } else { Usage::Followed },
                    offset,
                );
                // Code that holds the object may then call any member of that class.
                if &attribute.attr == "__class__" {
                    self.out.refer(value, Usage::Computed(Affixes::default()), offset);
                }
                self.out.assign(member, value, offset);
                match self.out.ir.expr(object) {
                    Expr::This(class) => self.field(class, &attribute.attr, value),
                    _ => self.out.effect(),
                }
            }
            PyExpr::Subscript(item) => {
                let (collection, key) = (self.lower(&item.value), self.follow(&item.slice));
                self.out.refer(value, Usage::Followed, offset);
                let value = if item.slice.is_slice_expr() { self.out.item(value) } else { value };
                [key, value].into_iter().for_each(|it| self.out.put(collection, it, offset));
                self.out.effect();
            }
            PyExpr::Tuple(ast::ExprTuple { elts, .. }) | PyExpr::List(ast::ExprList { elts, .. }) => {
                self.out.refer(value, Usage::Followed, offset);
                let part = self.out.item(value);
                elts.iter().for_each(|item| self.store(item, part));
            }
            PyExpr::Starred(starred) => {
                let rest = self.out.collection([value]);
                self.store(&starred.value, rest);
            }
            _ => {
                self.visit_expr(target);
                self.out.refer(value, Usage::Escapes, offset);
            }
        }
    }

    pub(super) fn store_name(&mut self, text: &str, value: ExprId, offset: u32) {
        let name = Name::from(text);
        if let Position::LocalClass(_) = self.place {
            return self.out.refer(value, Usage::Escapes, offset);
        }
        if let Some(&mut known) = self.local_named(name) {
            let is_only = known.bindings == 1 && known.stores == 0;
            let held = if is_only { value } else { self.out.either(value, known.value) };
            if !is_only || known.place.is_some() {
                let place = self.place_of(name);
                self.out.assign(place, value, 0);
                self.out.refer(value, Usage::Followed, offset);
            }
            return self
                .local_named(name)
                .into_iter()
                .for_each(|local| (local.value, local.stores) = (held, local.stores + 1));
        }
        if let Some(container) = self.container() {
            // A loop variable, one of several targets, or a script's own state.
            let id = self.declare(text, SymbolKind::Variable, container, None);
            self.out.mark(id, SymbolTraits::WITH_OWNER);
            self.out.yields(id, value);
            self.out.initialise(id, value);
        } else {
            let variable = self.out.read(Expr::Scoped(name), offset);
            self.out.assign(variable, value, offset);
            self.rebound.insert(name);
            self.out.effect();
        }
        self.out.refer(value, Usage::Followed, offset);
    }

    /// `self.name = value` declares a field, unless the class already has that name.
    fn field(&mut self, class: DeclarationId, name: &str, value: ExprId) {
        self.out.changes_this();
        let known = self.declared.get(&(Some(class), Name::from(name))).copied();
        let id = known.unwrap_or_else(|| self.declare(name, SymbolKind::Field, Some(class), None));
        self.out.yields(id, value);
    }
}
