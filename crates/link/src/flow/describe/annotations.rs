//! What a declared type says of the objects that have it.

use arrears_ir::{Expr, ExprId};
use arrears_model::{SymbolId, SymbolKind};

use super::Describer;
use crate::flow_graph::{Node, Object, Rule, Source};
use crate::value::Value;

impl Describer<'_, '_, '_> {
    /// What a variable gives, or a call, under the type that is declared for it elsewhere.
    pub(super) fn as_declared(&mut self, expr: ExprId, source: Source) -> Source {
        let (linker, semantics) = (self.linker, self.linker.semantics(self.names.file));
        if !semantics.enforces_types
            || semantics.has_implicit_interfaces
            || !matches!(source, Source::Node(_))
        {
            return source;
        }
        let is_declared =
            self.names.values(expr).iter().all(|it| matches!(it, Value::Symbol(_) | Value::Instance(_)));
        let node = linker.layout.declared(self.names.file, expr);
        let rule = match self.names.held(expr)[..] {
            [Value::Instance(class)] if linker.has_no_other_kinds(class) => Rule::Declared(class, node),
            [Value::Outside(name), Value::Unknown] if is_declared && self.is_a_known_library(name) => {
                Rule::Trust(node)
            }
            _ => return source,
        };
        self.attach(source, rule);
        Source::Node(node)
    }

    /// A framework may fill a `List<Order>` with orders that no code of ours has made.
    pub(super) fn inner_type(&mut self, holder: ExprId, named: ExprId) {
        let (linker, values) = (self.linker, self.names.values(named));
        for class in values.iter().filter_map(|it| it.symbol()).filter(|&it| linker.is_type(it)) {
            let class = linker.symbols.first_declaration(class);
            match self.source(holder) {
                Source::Node(node) => self.attach(Source::Node(node), Rule::Holds(class, node)),
                // What it inherits from outside may give them, as the methods of a `Repository<Order>` do.
                Source::Object(Object::Class(heir))
                    if heir != class && !linker.hierarchy.joined_bases(heir).is_empty() =>
                {
                    let keeper = Source::Node(linker.layout.rest(heir));
                    self.attach(Source::Object(Object::Family(class)), Rule::Keep(keeper, None));
                }
                _ => {}
            }
        }
    }

    /// The type that an annotation gives, if it is ours and a value has to name it to be of it.
    pub(super) fn declared_class(&mut self, annotation: ExprId) -> Option<SymbolId> {
        let (linker, Expr::Instance(_)) = (self.linker, self.ir.expr(annotation)) else { return None };
        let semantics = linker.semantics(self.names.file);
        let ([Value::Instance(class)] | [Value::Instance(class), Value::Unknown]) =
            self.names.values(annotation)[..]
        else {
            return None;
        };
        let is_structural = match linker.facts.symbol(class).kind {
            SymbolKind::Interface => semantics.has_implicit_interfaces || !semantics.enforces_types,
            _ => {
                !semantics.is_static
                    && linker
                        .hierarchy
                        .outside_bases(class)
                        .iter()
                        .any(|it| semantics.structural_bases.contains(&it.name.as_str()))
            }
        };
        (!is_structural).then_some(class)
    }

    /// The same, if no other kind of value can have that type. All objects of a class share the nodes of their
    /// members, so the name then says all that there is to know.
    pub(super) fn exact_class(&mut self, annotation: ExprId) -> Option<SymbolId> {
        let linker = self.linker;
        let is_exact = |it: &SymbolId| {
            matches!(linker.facts.symbol(*it).kind, SymbolKind::Class | SymbolKind::Struct | SymbolKind::Enum)
        };
        linker
            .semantics(self.names.file)
            .enforces_types
            .then(|| self.declared_class(annotation))?
            .filter(is_exact)
    }

    /// For a union of our classes, on which some access has been narrowed.
    fn classes_of_union(&mut self, annotation: ExprId) -> Option<Vec<SymbolId>> {
        let union = self.ir.simplest(annotation);
        let is_narrowed =
            matches!(self.ir.expr(union), Expr::Either(..)) && self.names.narrowed.contains(&union);
        let types = is_narrowed.then(|| self.ir.annotations(union))??;
        types.into_iter().map(|it| self.declared_class(it)).collect()
    }

    pub(super) fn typed(&mut self, known: ExprId, value: ExprId, node: Node) -> Source {
        if let Some(classes) = self.classes_of_union(known) {
            for class in classes {
                self.attach(Source::Object(Object::Family(class)), Rule::Copy(node));
                self.add(value, Rule::Narrow(class, node));
            }
            return Source::Node(node);
        }
        let Some(class) = self.declared_class(known) else {
            if !self.is_of_a_known_library(known) {
                return self.source(value);
            }
            self.add(value, Rule::Trust(node));
            return Source::Node(node);
        };
        let family = Source::Object(Object::Family(class));
        if self.exact_class(known).is_some() {
            return family;
        }
        self.attach(family, Rule::Copy(node));
        self.add(value, Rule::Narrow(class, node));
        Source::Node(node)
    }
}
