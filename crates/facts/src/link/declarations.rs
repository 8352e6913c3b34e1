//! Edges that follow from how a symbol is declared: its container, its bases, its decorators.

use arrears_model::{Ecosystem, FileId, Name, NodeId, SymbolId, SymbolKind, SymbolTraits, Via, Visibility};
use rustc_hash::FxHashMap;

use super::hierarchy::OutsideBase;
use super::{Found, Linker, Origin};
use crate::knowledge::{DecoratorEffect, Names};
use crate::unit::{Decorator, Relation};

impl Linker<'_> {
    pub(super) fn link_declarations(&self, file: FileId, found: &mut Found) {
        let Some(ecosystem) = self.ecosystem(file) else { return };
        let graph = &self.facts.graph;
        for id in self.facts.file(file).symbol_ids() {
            let (symbol, node) = (self.facts.symbol(id), graph.symbol(id));
            let container = Origin::at(self.container_node(id), symbol.extent.start_line);
            found.join(node, Via::Part, container.from);
            let first = self.symbols.first_piece(id);
            if first != id {
                found.join(node, Via::Part, graph.symbol(first));
                found.join(graph.symbol(first), Via::Part, node);
            }
            if symbol.traits.contains(SymbolTraits::WITH_OWNER) || !self.facts.file(file).is_subject() {
                found.add(container, Via::Hook, node);
            }
            if symbol.traits.contains(SymbolTraits::ORDINAL) {
                found.add(container, Via::Ordinal, node);
            }
            if let Some(cause) = self.effect_of_loading(id) {
                found.add(Origin { note: cause, ..container }, Via::Effect, node);
            }
            self.declaration(id)
                .decorators
                .iter()
                .for_each(|it| self.link_decorator(ecosystem, id, it, found));
            if first == id && self.surface(id).is_some() {
                self.link_container(ecosystem, id, found);
            }
        }
        self.link_line_mates(file, found);
        for keep in &self.unit(file).keeps {
            let origin = Origin::at(graph.file(file), keep.line).noting(keep.reason);
            // It holds even if nothing loads the file, so it comes from outside.
            found.add(
                Origin { from: Origin::OUTSIDE.from, ..origin },
                Via::KeepComment,
                self.owner_node(file, keep.on),
            );
        }
    }

    fn container_node(&self, symbol: SymbolId) -> NodeId {
        self.facts.container_of(self.facts.graph.symbol(symbol)).unwrap_or(Origin::OUTSIDE.from)
    }

    /// Sites are given in lines, so a symbol that shares a line with another can only go with it.
    fn link_line_mates(&self, file: FileId, found: &mut Found) {
        let graph = &self.facts.graph;
        let mut previous: FxHashMap<Option<SymbolId>, SymbolId> = FxHashMap::default();
        for id in self.facts.file(file).symbol_ids().filter(|&id| self.facts.symbol(id).extent.start_line > 0)
        {
            let symbol = self.facts.symbol(id);
            let ends_on_our_line =
                |other: &SymbolId| self.facts.symbol(*other).extent.end_line == symbol.extent.start_line;
            if let Some(neighbour) = previous.insert(symbol.container, id).filter(ends_on_our_line) {
                found.join(graph.symbol(neighbour), Via::Part, graph.symbol(id));
                found.join(graph.symbol(id), Via::Part, graph.symbol(neighbour));
            }
        }
    }

    fn link_container(&self, ecosystem: Ecosystem, class: SymbolId, found: &mut Found) {
        let graph = &self.facts.graph;
        let origin = Origin::at(graph.symbol(class), self.facts.symbol(class).extent.start_line);
        if let Some(surface) = self.surface(class) {
            if matches!(self.facts.symbol(class).kind, SymbolKind::Enum | SymbolKind::Namespace) {
                found.join(surface, Via::Part, origin.from);
            }
            let visible = self
                .symbols
                .members(class)
                .iter()
                .filter(|&&it| self.facts.symbol(it).visibility == Visibility::Public);
            found.add_all(Origin::at(surface, 0), Via::Candidate, visible.map(|&it| graph.symbol(it)));
            found.add_all(
                Origin::at(surface, 0),
                Via::Includes,
                self.hierarchy.parents(class).iter().filter_map(|&it| self.surface(it)),
            );
        }
        if !self.is_type(class) {
            return;
        }
        self.link_overrides(class, found);
        for &member in self.symbols.members(class) {
            if self.project.knowledge.lists(
                ecosystem,
                |data| &data.protocol_methods,
                &self.facts.symbol(member).name,
            ) {
                found.add(origin, Via::Protocol, graph.symbol(member));
            }
        }
        for base in self.hierarchy.joined_bases(class) {
            let hooks =
                self.project.knowledge.base(ecosystem, &base.name).and_then(|rule| rule.hooks.as_ref());
            self.link_hooks(class, origin.noting(base.name), hooks, Via::OutsideBase, found);
        }
        self.hierarchy
            .outside_bases(class)
            .iter()
            .for_each(|base| self.link_registration(ecosystem, class, base, found));
        let registrar = self.hierarchy.ancestors(class).iter().find(|&&base| {
            self.symbols
                .members(base)
                .iter()
                .any(|&it| self.facts.symbol(it).traits.contains(SymbolTraits::SEES_SUBCLASSES))
        });
        if let Some(&base) = registrar {
            let loading =
                Origin { from: self.container_node(class), ..origin.noting(self.facts.symbol(base).name) };
            found.add(loading, Via::Effect, graph.symbol(class));
        }
    }

    /// Members with one name in related classes stand in for each other.
    fn link_overrides(&self, class: SymbolId, found: &mut Found) {
        let graph = &self.facts.graph;
        let ancestors = self.hierarchy.ancestors(class);
        for &member in self.symbols.members(class).iter().filter(|&&it| !self.is_constructor(it)) {
            let name = self.facts.symbol(member).name;
            for overridden in ancestors.iter().filter_map(|&base| self.symbols.member(base, name)) {
                found.join(graph.symbol(member), Via::Override, graph.symbol(overridden));
                found.join(graph.symbol(overridden), Via::Candidate, graph.symbol(member));
            }
        }
        // With several bases, one may override a member of another that it has never heard of.
        let [first, others @ ..] = self.hierarchy.parents(class) else { return };
        let mut earlier = vec![*first];
        for &parent in others {
            let line = |class: SymbolId| {
                std::iter::once(class).chain(self.hierarchy.ancestors(class).iter().copied())
            };
            for mixin in
                earlier.iter().flat_map(|&it| line(it)).filter(|it| !line(parent).any(|shared| shared == *it))
            {
                for &member in self.symbols.members(mixin) {
                    if let Some(twin) = line(parent)
                        .find_map(|base| self.symbols.member(base, self.facts.symbol(member).name))
                    {
                        found.join(graph.symbol(member), Via::Candidate, graph.symbol(twin));
                        found.join(graph.symbol(twin), Via::Candidate, graph.symbol(member));
                    }
                }
            }
            earlier.push(parent);
        }
    }

    pub(super) fn is_constructor(&self, member: SymbolId) -> bool {
        self.facts.symbol(member).traits.contains(SymbolTraits::CONSTRUCTOR)
    }

    /// Outside code calls the members in `hooks`. With no such list, it may call any that it can see.
    fn link_hooks(
        &self,
        class: SymbolId,
        origin: Origin,
        hooks: Option<&Names>,
        doubt: Via,
        found: &mut Found,
    ) {
        for &member in self.symbols.members(class) {
            let symbol = self.facts.symbol(member);
            let via = match hooks {
                _ if symbol.traits.contains(SymbolTraits::WITH_OWNER)
                    || symbol.visibility == Visibility::Private =>
                {
                    continue;
                }
                Some(hooks) if hooks.matches(&symbol.name) => self.certain(symbol.file, Via::Convention),
                Some(_) => continue,
                None => doubt,
            };
            found.add(origin, via, self.facts.graph.symbol(member));
            // A nested class such as `Meta` is read whole.
            found.add_all(origin, via, self.surface(member));
        }
    }

    /// In a test, what a framework calls is simply part of the test, and no lead.
    fn certain(&self, file: FileId, via: Via) -> Via {
        if self.facts.file(file).is_test() { Via::Hook } else { via }
    }

    fn link_registration(
        &self,
        ecosystem: Ecosystem,
        class: SymbolId,
        base: &OutsideBase,
        found: &mut Found,
    ) {
        let (symbol, node) = (self.facts.symbol(class), self.facts.graph.symbol(class));
        let loading = Origin::at(self.container_node(class), symbol.extent.start_line).noting(base.name);
        match self.project.knowledge.base(ecosystem, &base.name) {
            _ if base.relation == Relation::Implements => {}
            Some(rule) if rule.registers => {
                found.add(loading, self.certain(symbol.file, Via::Registered), node)
            }
            Some(_) => {}
            None => found.add(self.unconditional(class, loading), Via::UnknownBase, node),
        }
    }

    /// What we do not know may also be what loads the file, so a doubt about a top-level symbol does
    /// not wait for that.
    fn unconditional(&self, symbol: SymbolId, origin: Origin) -> Origin {
        if self.facts.symbol(symbol).container.is_none() {
            Origin { from: Origin::OUTSIDE.from, ..origin }
        } else {
            origin
        }
    }

    fn link_decorator(&self, ecosystem: Ecosystem, id: SymbolId, decorator: &Decorator, found: &mut Found) {
        let (symbol, node) = (self.facts.symbol(id), self.facts.graph.symbol(id));
        let callee = self.callee_of(symbol.file, decorator.term);
        let values = self.held(&self.evaluate(symbol.file, callee));
        let origin = Origin::at(self.container_node(id), symbol.extent.start_line)
            .noting(Name::from(&self.spell(symbol.file, callee)));
        let on_members = Origin { from: node, ..origin };
        let names = self.outside_names(symbol.file, callee, &values);

        let Some(rule) = names.iter().find_map(|name| self.project.knowledge.decorator(ecosystem, name))
        else {
            let is_ours = names.is_empty() && values.iter().any(|value| value.symbol().is_some());
            if is_ours && self.is_harmless_call(symbol.file, callee) {
                return;
            }
            // It runs as the file loads, even on a member of a class that nothing uses.
            let loading = Origin { from: self.facts.graph.file(symbol.file), ..origin };
            if is_ours {
                found.add(loading, Via::Effect, node);
            } else {
                found.add(self.unconditional(id, loading), Via::UnknownDecorator, node);
            }
            return self.link_hooks(id, on_members, None, Via::UnknownDecorator, found);
        };
        match rule.effect {
            DecoratorEffect::Inert if rule.hooks.is_none() => return,
            DecoratorEffect::Inert => {}
            DecoratorEffect::Registers => found.add(origin, self.certain(symbol.file, Via::Registered), node),
            DecoratorEffect::Fixture => return self.link_fixture(id, decorator, origin, found),
        }
        self.link_hooks(id, on_members, rule.hooks.as_ref(), Via::Handed, found);
    }

    fn link_fixture(&self, id: SymbolId, decorator: &Decorator, origin: Origin, found: &mut Found) {
        let (symbol, node) = (self.facts.symbol(id), self.facts.graph.symbol(id));
        let name = decorator.alias.unwrap_or(symbol.name);
        found.fixtures.push((name, id));
        let Some(package) = self.facts.file(symbol.file).package else { return };
        let ecosystem = self.project.package(package).ecosystem;
        if decorator.automatic || self.project.knowledge.lists(ecosystem, |data| &data.fixtures, &name) {
            found.add(origin, Via::Hook, node);
        }
    }

    /// Ties each fixture to the parameters and strings that ask for it.
    pub(super) fn link_fixtures(&self, found: &mut Found) {
        let mut groups: FxHashMap<Name, Vec<SymbolId>> = FxHashMap::default();
        found.fixtures.iter().for_each(|&(name, fixture)| groups.entry(name).or_default().push(fixture));
        for (file, _) in self.project.tree.files().filter(|_| !groups.is_empty()) {
            let mut asked = rustc_hash::FxHashSet::default();
            for mention in &self.unit(file).mentions {
                let from = self.owner_node(file, mention.owner);
                // A fixture's `name` argument is no request for it.
                let fixtures =
                    groups.get(&mention.text).into_iter().flatten().map(|&it| self.facts.graph.symbol(it));
                let wanted = fixtures.filter(|&fixture| {
                    self.language(file).is_some() && fixture != from && asked.insert((from, fixture))
                });
                found.add_all(Origin::at(from, mention.line), Via::Candidate, wanted.collect::<Vec<_>>());
            }
        }
    }
}
