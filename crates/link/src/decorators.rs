//! Edges that follow from decorators, annotations and attributes.

use arrears_model::{EcosystemId, EdgeKind, Name, NodeId, Role, Symbol, SymbolId, SymbolKind, SymbolTraits};
use rustc_hash::FxHashMap;

use super::{Found, Linker, Origin};
use arrears_ir::Sign;
use arrears_ir::knowledge::DecoratorEffect;
use arrears_ir::knowledge::wildcard;
use arrears_ir::{Decorator, Reflection};

impl Linker<'_> {
    /// What we do not know may also be what loads the file, so a doubt about a top-level symbol does
    /// not wait for that.
    pub(super) fn unconditional(&self, symbol: SymbolId, origin: Origin) -> Origin {
        let Symbol { file, container, .. } = *self.facts.symbol(symbol);
        if (container.is_none() || !self.semantics(file).loads_files) && self.resolver(file).is_built(file) {
            Origin { from: Origin::OUTSIDE.from, ..origin }
        } else {
            origin
        }
    }

    /// What happens as a class is declared. Where classes are open, frameworks load them all as they start.
    pub(super) fn on_declaring(&self, class: SymbolId, origin: Origin) -> Origin {
        let is_eager = self.is_type(class) && self.semantics(self.facts.symbol(class).file).has_open_classes;
        if is_eager { self.unconditional(class, origin) } else { origin }
    }

    /// A framework takes the item into use. Where nothing loads files, it finds classes by scanning.
    pub(super) fn register(&self, id: SymbolId, origin: Origin, found: &mut Found) {
        let symbol = self.facts.symbol(id);
        if symbol.kind.is_type() && !self.semantics(symbol.file).loads_files {
            self.start(id, origin, found);
        } else {
            found.add(origin, self.certain(symbol.file, EdgeKind::Registered), self.facts.graph.symbol(id));
        }
    }

    fn start(&self, id: SymbolId, origin: Origin, found: &mut Found) {
        let node = self.facts.graph.symbol(id);
        let role = if self.facts.is_test_code(node) { Role::Test } else { Role::Production };
        found.enter(node, role, &origin.note.unwrap_or_default());
    }

    pub(super) fn link_decorator(
        &self,
        ecosystem: EcosystemId,
        id: SymbolId,
        decorator: &Decorator,
        found: &mut Found,
    ) {
        let (symbol, node) = (self.facts.symbol(id), self.facts.graph.symbol(id));
        let callee = self.callee_of(symbol.file, decorator.expr);
        let values = self.held(&self.evaluate(symbol.file, callee));
        let origin = Origin::at(self.container_node(id), symbol.extent.start_line)
            .noting(Name::from(&self.spell(symbol.file, callee)));
        let on_members = Origin { from: node, ..origin };
        let mut names = self.outside_names(symbol.file, callee, &values);
        // Projects declare their own copies of the well-known marker annotations.
        let own = values.iter().filter_map(|it| it.symbol()).map(|it| self.facts.symbol(it));
        names.extend(
            own.filter(|it| it.kind.is_type() && self.semantics(it.file).is_static)
                .map(|it| Name::from(&format!("?.{}", it.name))),
        );

        let Some(rule) = names.iter().find_map(|name| self.project.knowledge.decorator(ecosystem, name))
        else {
            // An annotation or an attribute macro of ours runs no code that we could follow.
            let is_ours = !self.semantics(symbol.file).is_static
                && names.is_empty()
                && values.iter().any(|value| value.symbol().is_some());
            if is_ours && self.is_harmless_decorator(symbol.file, decorator.expr) {
                return;
            }
            // It runs as the file loads, even on a member of a class that nothing uses.
            let loading = Origin { from: self.facts.graph.file(symbol.file), ..origin };
            if is_ours {
                found.add(self.on_declaring(id, loading), EdgeKind::Effect, node);
            } else {
                found.add(self.unconditional(id, loading), EdgeKind::UnknownDecorator, node);
                // Whoever calls a method of an abstract class needs one of its subclasses for that.
                if symbol.kind == SymbolKind::Method
                    && symbol.container.is_some_and(|it| self.is_abstract(it))
                {
                    found.add_all(
                        self.unconditional(id, loading),
                        EdgeKind::UnknownDecorator,
                        self.heirs(id),
                    );
                }
                self.link_expansion(ecosystem, id, loading, found);
                // What a macro writes stands beside the type, and may call its methods and the functions there.
                let is_extension = |it: &&SymbolId| self.facts.symbol(**it).kind == SymbolKind::Extension;
                let added = self
                    .hierarchy
                    .parents(id)
                    .iter()
                    .filter(is_extension)
                    .flat_map(|&it| self.symbols.members(it));
                found.add_all(
                    on_members,
                    EdgeKind::UnknownDecorator,
                    added.map(|&it| self.facts.graph.symbol(it)),
                );
                if symbol.kind.is_type() && self.semantics(symbol.file).reflection == Reflection::Nothing {
                    let beside = self.facts.file(symbol.file).symbol_ids().filter(|&it| {
                        let other = self.facts.symbol(it);
                        other.kind == SymbolKind::Function && other.container == symbol.container
                    });
                    found.add_all(
                        on_members,
                        EdgeKind::UnknownDecorator,
                        beside.map(|it| self.facts.graph.symbol(it)),
                    );
                }
                found.libraries.extend(
                    origin.note.zip(names.iter().find_map(|&it| self.stranger_behind(symbol.file, it))),
                );
            }
            return self.link_hooks(id, on_members, None, EdgeKind::UnknownDecorator, found);
        };
        match rule.effect {
            DecoratorEffect::Inert if rule.hooks.is_none() => return,
            DecoratorEffect::Inert => {}
            DecoratorEffect::Member if symbol.kind.is_type() => {}
            DecoratorEffect::Registers | DecoratorEffect::Member => self.register(id, origin, found),
            DecoratorEffect::Starts => self.start(id, origin, found),
            DecoratorEffect::Test if !self.resolver(symbol.file).is_built(symbol.file) => {}
            DecoratorEffect::Test => {
                found.tests.extend((!symbol.kind.is_type()).then_some(id));
                self.heirs(id).for_each(|heir| found.enter(heir, Role::Test, "it inherits tests"));
                return found.enter(node, Role::Test, "a test");
            }
            DecoratorEffect::Fixture => return self.link_fixture(id, decorator, origin, found),
        }
        match names.iter().find_map(|&it| self.summarised_base(id, it)).filter(|_| rule.hooks.is_none()) {
            Some(library) if symbol.kind.is_type() => self.link_subclass(id, library, true, found),
            _ => self.link_hooks(id, on_members, rule.hooks.as_ref(), EdgeKind::Handed, found),
        }
    }

    fn is_abstract(&self, class: SymbolId) -> bool {
        self.facts.symbol(class).traits.contains(SymbolTraits::ABSTRACT)
    }

    /// The classes that inherit an item, and that can have objects.
    fn heirs(&self, item: SymbolId) -> impl Iterator<Item = NodeId> {
        let all = self.facts.outwards(item).flat_map(|it| self.hierarchy.descendants(it));
        all.filter(|&&it| !self.is_abstract(it)).map(|&it| self.facts.graph.symbol(it))
    }

    /// What an unknown macro expands to may name a package that the source does not.
    fn link_expansion(&self, ecosystem: EcosystemId, id: SymbolId, origin: Origin, found: &mut Found) {
        let package = self.facts.file(self.facts.symbol(id).file).package;
        let likely = self.project.knowledge.packages(ecosystem).expanded_to.iter();
        let declared = likely.flat_map(|name| self.project.declarations(ecosystem, name.into()));
        for &dependency in declared.filter(|&&it| Some(self.info(it).package) == package) {
            let reason = format!("`{}` may expand to code that does", origin.note.unwrap_or_default());
            found.add(
                origin.noting(reason.as_str()),
                EdgeKind::Optional,
                self.facts.graph.dependency(dependency),
            );
        }
    }

    fn link_fixture(&self, id: SymbolId, decorator: &Decorator, origin: Origin, found: &mut Found) {
        let (symbol, node) = (self.facts.symbol(id), self.facts.graph.symbol(id));
        let name = decorator.alias.unwrap_or(symbol.name);
        found.fixtures.push((name, id));
        let Some(package) = self.facts.file(symbol.file).package else { return };
        let ecosystem = self.project.package(package).ecosystem;
        if decorator.automatic || self.project.knowledge.lists(ecosystem, |data| &data.fixtures, &name) {
            found.add(origin, EdgeKind::Hook, node);
        }
    }

    /// Ties each fixture to the parameters and strings that ask for it.
    pub(super) fn link_fixtures(&self, found: &mut Found) {
        let mut groups: FxHashMap<Name, Vec<SymbolId>> = FxHashMap::default();
        found.fixtures.iter().for_each(|&(name, fixture)| groups.entry(name).or_default().push(fixture));
        for (file, _) in self.project.tree.files().filter(|_| !groups.is_empty()) {
            let mut asked = rustc_hash::FxHashSet::default();
            for mention in &self.ir(file).mentions {
                let from = self.owner_node(file, mention.owner);
                // A fixture's `name` argument is no request for it.
                let fixtures =
                    groups.get(&mention.text).into_iter().flatten().map(|&it| self.facts.graph.symbol(it));
                let wanted = fixtures.filter(|&fixture| {
                    self.language(file).is_some() && fixture != from && asked.insert((from, fixture))
                });
                found.add_all(
                    Origin::at(from, mention.line),
                    EdgeKind::Candidate,
                    wanted.collect::<Vec<_>>(),
                );
            }
            for clue in &self.ir(file).clues {
                let Sign::NamesFixture(pattern) = clue.sign else { continue };
                let fitting = found.fixtures.iter().filter(|it| wildcard(&pattern, &it.0));
                let wanted = Vec::from_iter(fitting.map(|it| self.facts.graph.symbol(it.1)));
                found.add_all(
                    Origin::at(self.owner_node(file, clue.owner), clue.line),
                    EdgeKind::Candidate,
                    wanted,
                );
            }
        }
    }
}
