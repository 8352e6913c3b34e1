//! What each expression holds.

use arrears_ir::resolver::Module;
use arrears_ir::{Affixes, Expr, ExprId, Reference, Usage};
use arrears_model::{Name, SymbolId, SymbolKind, SymbolTraits};

use super::{Describer, is_foreign};
use crate::flow_graph::{Node, Object, Rule, Source};
use crate::value::Value;

impl Describer<'_, '_, '_> {
    pub(super) fn source(&mut self, expr: ExprId) -> Source {
        if let Some(known) = self.sources[expr.0 as usize] {
            return known;
        }
        let (node, linker, file) = (self.node(expr), self.linker, self.names.file);
        let source = match self.ir.expr(expr) {
            Expr::Plain => Source::Nothing,
            Expr::Place => Source::Node(node),
            kind @ (Expr::Collection | Expr::Record) => {
                self.unfilled.push(expr);
                Source::Object(if kind == Expr::Record {
                    Object::Record(node)
                } else {
                    Object::Collection(node)
                })
            }
            Expr::Closure(index) => Source::Object(Object::Function(file, index)),
            Expr::Call(_) if let Some(export) = self.unused_results.remove(&expr) => {
                self.attach(export.source(), Rule::Copy(node));
                Source::Node(node)
            }
            Expr::Chosen(whole, pattern) => {
                let is_it =
                    |it: &&Reference| matches!(it.usage, Usage::Chosen(ends) if ends.pattern() == pattern);
                let (owner, line) =
                    self.ir.references.iter().find(is_it).map_or((None, 0), |it| (it.owner, it.line));
                let site = self.site(owner, line, None);
                self.add(whole, Rule::Choose(Affixes::of_pattern(&pattern), node, site));
                Source::Node(node)
            }
            Expr::Unknown | Expr::Call(_) | Expr::Anywhere(_) => Source::UNKNOWN,
            Expr::This(class) | Expr::Super(class) => {
                let class =
                    linker.owner_symbol(file, Some(class)).map(|it| linker.symbols.first_declaration(it));
                class.map_or(Source::UNKNOWN, |it| Source::Object(Object::Family(it)))
            }
            Expr::Instance(named) => match self.declared_class(expr) {
                Some(class) => Source::Object(Object::Family(class)),
                // An interface that nothing is assigned to holds no object.
                None if linker.semantics(file).is_static
                    && matches!(self.names.values(expr)[..], [Value::Instance(_)]) =>
                {
                    Source::Nothing
                }
                // A type parameter holds values of the types that are given for it.
                None if self.ir.expr(named) == Expr::Place => {
                    self.union(node, &[Source::Node(self.node(named)), Source::UNKNOWN])
                }
                None => self.of_outside_type(expr),
            },
            Expr::Typed(known, value) => self.typed(known, value, node),
            Expr::Perhaps(inner) => {
                let sides = [self.source(inner), Source::UNKNOWN];
                self.union(node, &sides)
            }
            Expr::Either(first, second) => {
                let sides = [self.source(first), self.source(second)];
                self.union(node, &sides)
            }
            Expr::Item(whole) => {
                let whole = self.source(whole);
                self.derived(whole, Rule::Items(node), node)
            }
            Expr::Same(inner) if !self.is_name(inner) => {
                self.pending.push((inner, node));
                Source::Node(node)
            }
            Expr::Same(inner) => self.source(inner),
            Expr::Member(object, name) if let Expr::Super(_) = self.ir.expr(object) => {
                self.inherited(object, Some(name), node)
            }
            Expr::Member(object, name) if !self.is_name(expr) => {
                let whole = self.holder(object, name);
                let own = self.derived(whole, Rule::Load(name, node), node);
                linker.layout.extensions(name).iter().for_each(|&it| self.add(object, Rule::Copy(it)));
                match linker.layout.extensions(name) {
                    [] => own,
                    others => self
                        .union(node, &Vec::from_iter(others.iter().map(|&it| Source::Node(it)).chain([own]))),
                }
            }
            _ => self.named(expr, node),
        };
        let source = match self.ir.expr(expr) {
            Expr::Member(..) | Expr::Within(..) => self.as_declared(expr, source),
            _ => source,
        };
        *self.sources[expr.0 as usize].insert(source)
    }

    /// What a member is taken from. A name may also be a member of a base from outside, but not if it is one of
    /// our types and that has a static member to match.
    pub(super) fn holder(&mut self, object: ExprId, member: Name) -> Source {
        let linker = self.linker;
        let has_it = |class: &SymbolId| {
            let is_static = |it| linker.facts.symbol(it).traits.contains(SymbolTraits::STATIC);
            linker.is_type(*class) && linker.symbols.same_name(*class, member).any(is_static)
        };
        if let Expr::Within(..) = self.ir.expr(object) {
            let values = self.names.values(object);
            let mut ours = values.iter().filter_map(|it| it.symbol());
            if let (Some(class), None) = (ours.next().filter(has_it), ours.next()) {
                return Source::Object(Object::Class(class));
            }
        }
        self.source(object)
    }

    fn derived(&mut self, whole: Source, rule: Rule, node: Node) -> Source {
        match whole {
            Source::Nothing => Source::Nothing,
            whole if is_foreign(whole) => match rule {
                Rule::Load(name, _) if self.is_ours(name) => {
                    self.union(node, &[whole, Source::Members(self.names.runtime, name)])
                }
                _ => whole,
            },
            whole => {
                self.attach(whole, rule);
                Source::Node(node)
            }
        }
    }

    fn union(&mut self, node: Node, sources: &[Source]) -> Source {
        let mut some = sources.iter().copied().filter(|it| *it != Source::Nothing);
        let first = some.next().unwrap_or(Source::Nothing);
        if some.all(|it| it == first) {
            return first;
        }
        sources.iter().for_each(|&it| self.attach(it, Rule::Copy(node)));
        Source::Node(node)
    }

    /// Whether it is a name, or a path of them through modules, whose meaning no value decides.
    pub(super) fn is_name(&mut self, expr: ExprId) -> bool {
        match self.ir.expr(expr) {
            Expr::Declaration(_)
            | Expr::Import(_)
            | Expr::Scoped(_)
            | Expr::Global(_)
            | Expr::Within(..)
            | Expr::Module => true,
            Expr::Member(outer, _) => {
                let outer = if let Expr::Same(it) = self.ir.expr(outer) { it } else { outer };
                if !self.is_name(outer) {
                    return false;
                }
                let (linker, values) = (self.linker, self.names.values(outer));
                let is_object = |it: &Value| match *it {
                    Value::Symbol(it) => linker.facts.symbol(it).kind != SymbolKind::Namespace,
                    _ => matches!(it, Value::Instance(_)),
                };
                // What a module lacks may be a member of the object that has replaced it.
                let is_lost = values.iter().any(|it| matches!(it, Value::Module(_)))
                    && self.names.values(expr).iter().any(|it| matches!(it, Value::Unbound(..)));
                !values.iter().any(is_object) && !is_lost
            }
            _ => false,
        }
    }

    fn named(&mut self, expr: ExprId, node: Node) -> Source {
        let (linker, mut values) = (self.linker, self.names.values(expr));
        let mut sources = smallvec::SmallVec::<[_; 4]>::new();
        for index in 0..values.len() {
            if let Value::Module(module @ Module::File(file)) = values[index]
                && linker.semantics(file).module_may_be_object
            {
                values.extend(
                    linker
                        .member_of(Value::Module(module), "default".into())
                        .into_iter()
                        .filter(|it| it.symbol().is_some()),
                );
            }
        }
        let is_outside = values.iter().any(|it| it.outside_name().is_some());
        for value in values {
            sources.push(match value {
                Value::Outside(name) | Value::OutsideModule(name) => self.of_outside(name),
                // These stand beside a name from outside in case it is ours after all.
                Value::Unbound(_, name)
                    if is_outside && linker.items_named(self.names.file, name).is_none() =>
                {
                    continue;
                }
                Value::Unknown if is_outside => match self.ir.expr(expr) {
                    Expr::Member(_, name) | Expr::Within(_, name, _) if self.is_ours(name) => {
                        Source::Members(self.names.runtime, name)
                    }
                    _ => continue,
                },
                Value::Symbol(class) if linker.is_type(class) => Source::Object(Object::Class(class)),
                Value::Symbol(symbol) => Source::Node(linker.layout.symbol(symbol)),
                Value::Module(Module::File(file)) => Source::Object(Object::Module(file)),
                _ => Source::UNKNOWN,
            });
        }
        if sources.is_empty() { Source::UNKNOWN } else { self.union(node, &sources) }
    }

    /// What `super` gives under a name, or the constructors that it calls.
    pub(super) fn inherited(&mut self, this: ExprId, name: Option<Name>, node: Node) -> Source {
        let (linker, [Value::Super(class)]) = (self.linker, &self.names.values(this)[..]) else {
            return Source::UNKNOWN;
        };
        // With several bases, the next class in line may be one that a subclass mixes in.
        let others = linker
            .hierarchy
            .family(*class)
            .filter(|it| it != class && !linker.hierarchy.ancestors(*it).contains(class));
        let members = others.flat_map(|it| linker.symbols.members(it)).copied();
        let wanted = members.filter(|&it| {
            name.map_or(linker.is_constructor(it), |name| linker.facts.symbol(it).name == name)
        });
        let mut sources = Vec::from_iter(wanted.map(|it| Source::Node(linker.layout.symbol(it))));
        if sources.is_empty() || !linker.hierarchy.joined_bases(*class).is_empty() {
            sources.push(Source::Object(Object::Foreign(linker.builder_of(*class))));
        }
        self.union(node, &sources)
    }
}
