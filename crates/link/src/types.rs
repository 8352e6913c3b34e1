//! Edges between a type, its members and its relatives.

use arrears_model::{EcosystemId, EdgeKind, FileId, Symbol, SymbolId, SymbolKind, SymbolTraits, Visibility};

use super::hierarchy::OutsideBase;
use super::value::Value;
use super::{Found, Linker, Origin};
use arrears_ir::Relation;
use arrears_ir::knowledge::Names;

impl Linker<'_> {
    pub(super) fn link_container(&self, ecosystem: EcosystemId, class: SymbolId, found: &mut Found) {
        let graph = &self.facts.graph;
        let origin = Origin::at(graph.symbol(class), self.facts.symbol(class).extent.start_line);
        if let Some(surface) = self.surface(class) {
            if self.is_namespace(class) {
                found.join(surface, EdgeKind::Part, origin.from);
                let nested = self
                    .symbols
                    .members(class)
                    .iter()
                    .filter(|&&it| self.facts.symbol(it).kind == SymbolKind::Namespace);
                found.add_all(
                    Origin::at(surface, 0),
                    EdgeKind::Includes,
                    nested.filter_map(|&it| self.surface(it)),
                );
            }
            let visible = self
                .symbols
                .members(class)
                .iter()
                .filter(|&&it| self.facts.symbol(it).visibility == Visibility::Public);
            found.add_all(Origin::at(surface, 0), EdgeKind::Candidate, visible.map(|&it| graph.symbol(it)));
            found.add_all(
                Origin::at(surface, 0),
                EdgeKind::Includes,
                self.hierarchy.parents(class).iter().filter_map(|&it| self.surface(it)),
            );
        }
        if self.facts.symbol(class).kind == SymbolKind::Extension {
            self.link_extension(class, found);
        } else if !self.is_type(class) {
            return;
        }
        self.link_overrides(class, found);
        self.symbols
            .members(class)
            .iter()
            .for_each(|&member| self.link_member(ecosystem, class, member, found));
        self.link_test_class(class, found);
        for base in self.hierarchy.joined_bases(class) {
            let rule = self.project.knowledge.base(ecosystem, &base.name);
            let (hooks, has_plugins) =
                (rule.and_then(|it| it.hooks.as_ref()), rule.is_none_or(|it| !it.is_closed));
            let library = self.summarised_base(class, base.name);
            found.libraries.extend(
                self.stranger_behind(self.facts.symbol(class).file, base.name).map(|it| (base.name, it)),
            );
            library.into_iter().for_each(|it| self.link_subclass(class, it, has_plugins, found));
            if hooks.is_some() || library.is_none() && !self.calls_only_overrides(class, base) {
                self.link_hooks(class, origin.noting(base.name), hooks, EdgeKind::OutsideBase, found);
            }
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
            found.add(self.on_declaring(class, loading), EdgeKind::Effect, graph.symbol(class));
        }
    }

    /// Whether the members that a base can call all say so. A base that is only mixed in below makes no such demand.
    fn calls_only_overrides(&self, class: SymbolId, base: &OutsideBase) -> bool {
        let file = self.facts.symbol(class).file;
        self.semantics(file).marks_overrides
            && self.hierarchy.outside_bases(class).contains(base)
            && (base.relation == Relation::Implements || self.export(file, base.name).is_some())
    }

    /// A test runner also runs the tests that a class inherits.
    fn link_test_class(&self, class: SymbolId, found: &mut Found) {
        let mut inherited =
            self.hierarchy.ancestors(class).iter().flat_map(|&base| self.symbols.members(base));
        let is_marked = |it: &SymbolId| {
            self.facts.symbol(*it).kind == SymbolKind::Test
                && self.facts.symbol(*it).traits.contains(SymbolTraits::TEST)
        };
        if self.facts.file(self.facts.symbol(class).file).is_test() && inherited.any(is_marked) {
            found.enter(self.facts.graph.symbol(class), arrears_model::Role::Test, "a test");
        }
    }

    /// Members with one name in related classes stand in for each other.
    fn link_overrides(&self, class: SymbolId, found: &mut Found) {
        let graph = &self.facts.graph;
        let ancestors = self.hierarchy.ancestors(class);
        let ignores_case = self.semantics(self.facts.symbol(class).file).ignores_case;
        for &member in self.symbols.members(class).iter().filter(|&&it| {
            !self.is_constructor(it) && self.symbols.member(class, self.facts.symbol(it).name) == Some(it)
        }) {
            let name = self.facts.symbol(member).name;
            let in_any_case = |base| {
                let members = self.symbols.members(base).iter().filter(|_| ignores_case);
                members.copied().find(|&it| self.facts.symbol(it).name.eq_ignore_ascii_case(&name))
            };
            for overridden in ancestors
                .iter()
                .filter_map(|&base| self.symbols.member(base, name).or_else(|| in_any_case(base)))
            {
                found.join(graph.symbol(member), EdgeKind::Override, graph.symbol(overridden));
                found.join(graph.symbol(overridden), EdgeKind::Candidate, graph.symbol(member));
                // So do the members of nested classes.
                for &inner in self.symbols.members(member) {
                    let twin = self.symbols.member(overridden, self.facts.symbol(inner).name);
                    twin.into_iter().for_each(|it| {
                        found.join(graph.symbol(it), EdgeKind::Candidate, graph.symbol(inner))
                    });
                }
            }
        }
        // With several bases, one may override a member of another that it has never heard of.
        let is_base = |it: &SymbolId| self.facts.symbol(*it).kind != SymbolKind::Extension;
        let parents: Vec<_> = self.hierarchy.parents(class).iter().copied().filter(is_base).collect();
        let [first, others @ ..] = &parents[..] else { return };
        let mut earlier = vec![*first];
        for &parent in others {
            let line = |class| self.hierarchy.line(class);
            for mixin in
                earlier.iter().flat_map(|&it| line(it)).filter(|it| !line(parent).any(|shared| shared == *it))
            {
                for &member in self.symbols.members(mixin) {
                    if let Some(twin) = line(parent)
                        .find_map(|base| self.symbols.member(base, self.facts.symbol(member).name))
                    {
                        found.join(graph.symbol(member), EdgeKind::Candidate, graph.symbol(twin));
                        found.join(graph.symbol(twin), EdgeKind::Candidate, graph.symbol(member));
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
    pub(super) fn link_hooks(
        &self,
        class: SymbolId,
        origin: Origin,
        hooks: Option<&Names>,
        doubt: EdgeKind,
        found: &mut Found,
    ) {
        // Where nothing enforces `private`, a framework finds such a method like any other. A base would declare it.
        let is_hook_all_the_same = |it: &Symbol| {
            it.kind == SymbolKind::Method
                && !self.semantics(it.file).enforces_types
                && !it.traits.contains(SymbolTraits::SEALED)
                && hooks.map_or(doubt == EdgeKind::UnknownDecorator, |hooks| hooks.lists(&it.name))
        };
        for &member in self.symbols.members(class) {
            let symbol = self.facts.symbol(member);
            let kind = match hooks {
                _ if symbol.traits.contains(SymbolTraits::WITH_OWNER) => continue,
                _ if symbol.visibility == Visibility::Private && !is_hook_all_the_same(symbol) => continue,
                Some(hooks) if hooks.matches(&symbol.name) => self.certain(symbol.file, EdgeKind::Convention),
                Some(_) => continue,
                None if doubt == EdgeKind::OutsideBase && !self.can_override(symbol) => continue,
                None => doubt,
            };
            found.add(origin, kind, self.facts.graph.symbol(member));
            // A nested class such as `Meta` is read whole.
            found.add_all(origin, kind, self.surface(member));
        }
    }

    /// Whether a member could stand in for one that another package declares.
    pub(super) fn can_override(&self, member: &Symbol) -> bool {
        let is_ruled_out = member.traits.contains(SymbolTraits::STATIC)
            || member.kind.is_type()
            || member.visibility != Visibility::Public;
        !(is_ruled_out && self.semantics(member.file).is_static)
    }

    /// In a test, what a framework calls is simply part of the test, and no lead.
    pub(super) fn certain(&self, file: FileId, kind: EdgeKind) -> EdgeKind {
        if self.facts.file(file).is_test() { EdgeKind::Hook } else { kind }
    }

    fn link_registration(
        &self,
        ecosystem: EcosystemId,
        class: SymbolId,
        base: &OutsideBase,
        found: &mut Found,
    ) {
        let (symbol, node) = (self.facts.symbol(class), self.facts.graph.symbol(class));
        let loading = Origin::at(self.container_node(class), symbol.extent.start_line).noting(base.name);
        match self.project.knowledge.base(ecosystem, &base.name) {
            _ if base.relation == Relation::Implements && !self.semantics(symbol.file).finds_implementers => {
            }
            _ if !self.semantics(symbol.file).finds_subtypes => {}
            Some(rule) if rule.registers => self.register(class, loading, found),
            Some(_) => {}
            None if self.is_plain_base(class, base.name) => {}
            None => found.add(self.unconditional(class, loading), EdgeKind::UnknownBase, node),
        }
    }

    /// An extension lives as long as its type or, failing that, its trait or its file.
    fn link_extension(&self, extension: SymbolId, found: &mut Found) {
        let (graph, file) = (&self.facts.graph, self.facts.symbol(extension).file);
        let (node, traits) = (graph.symbol(extension), self.hierarchy.parents(extension));
        let anchors = Some(self.hierarchy.augmented(extension)).filter(|it| !it.is_empty()).unwrap_or(traits);
        if anchors.is_empty() || !self.resolver(file).is_built(file) {
            found.join(self.container_node(extension), EdgeKind::Hook, node);
        } else {
            for &anchor in anchors {
                found.join(graph.symbol(anchor), EdgeKind::Hook, node);
                found.join(node, EdgeKind::Part, graph.symbol(anchor));
            }
        }
        // An outside trait needs every member. If it is one of ours that we lost track of, they need it too.
        let implemented =
            self.declaration(extension).supertypes.iter().find(|it| it.relation == Relation::Implements);
        let Some(implemented) = implemented.filter(|_| traits.is_empty()) else { return };
        let is_lost = self.evaluate(file, implemented.expr).iter().any(|value| {
        matches!(*value, Value::Outside(name) | Value::Unbound(_, name) if self.items_named(file, name).is_some())
    });
        for &member in self.symbols.members(extension) {
            found.join(node, EdgeKind::Hook, graph.symbol(member));
            let same_name = self.members_named(file, self.facts.symbol(member).name).filter(|_| is_lost);
            found.add_all(Origin::at(graph.symbol(member), 0), EdgeKind::Maybe, same_name);
        }
    }

    /// What a platform or a library may do with a member, going by its name and its marks.
    fn link_member(&self, ecosystem: EcosystemId, class: SymbolId, member: SymbolId, found: &mut Found) {
        let (graph, symbol) = (&self.facts.graph, self.facts.symbol(member));
        let (origin, node) = (
            Origin::at(graph.symbol(class), self.facts.symbol(class).extent.start_line),
            graph.symbol(member),
        );
        let has = |wanted| {
            self.symbols
                .declarations(&self.facts, &member)
                .iter()
                .any(|&it| self.facts.symbol(it).traits.contains(wanted))
        };
        // Another override is not where it comes from, since the parts of a partial class extend each other.
        let is_inherited = || {
            let mut above =
                self.hierarchy.ancestors(class).iter().filter_map(|&it| self.symbols.member(it, symbol.name));
            above.any(|it| !self.facts.symbol(it).traits.contains(SymbolTraits::OVERRIDES))
        };
        // An override of ours may be that of an outside base as well.
        let may_serve_both =
            self.semantics(symbol.file).marks_overrides && !self.hierarchy.joined_bases(class).is_empty();
        if has(SymbolTraits::OVERRIDES) && (may_serve_both || !is_inherited()) {
            found.add(origin, EdgeKind::Hook, node);
        }
        if has(SymbolTraits::ACCESSOR) && self.uses_libraries(symbol.file) {
            found.add(origin, EdgeKind::Accessor, node);
        }
        if self.project.knowledge.lists(ecosystem, |data| &data.protocol_methods, &symbol.name) {
            match self.semantics(symbol.file).has_implicit_interfaces {
                true if symbol.kind == SymbolKind::Field => {}
                true => found.add(origin, EdgeKind::WellKnown, node),
                false => found.add(origin, EdgeKind::Protocol, node),
            }
        }
        // A type satisfies a library's interface wherever it meets one, and a class that loads itself can be found by name.
        let semantics = self.semantics(symbol.file);
        if semantics.has_implicit_interfaces || semantics.autoloads() {
            self.link_summarised(member, None, found);
        }
        // Whoever can read a field can reach the members of its type.
        if symbol.kind == SymbolKind::Field
            && symbol.visibility == Visibility::Public
            && self.semantics(symbol.file).has_implicit_interfaces
        {
            let inner = self.offered(Value::Symbol(member)).into_iter().filter(|&it| graph.is_group(it));
            self.surface(class)
                .into_iter()
                .for_each(|it| found.add_all(Origin::at(it, 0), EdgeKind::Includes, inner.clone()));
        }
    }
}
