//! Edges that follow from how a symbol is declared: its container, its declarations, its effects.

use arrears_model::{EdgeKind, FileId, NodeId, Role, SymbolId, SymbolKind, SymbolTraits};
use rustc_hash::FxHashMap;

use super::{Found, Linker, Origin};
use arrears_ir::Relation;

impl Linker<'_> {
    pub(super) fn link_declarations(&self, file: FileId, found: &mut Found) {
        let Some(ecosystem) = self.ecosystem(file) else { return };
        let graph = &self.facts.graph;
        // Whatever compiles a file that we take to be unbuilt may need any of it.
        let is_judged_whole = !self.facts.file(file).is_subject() || !self.resolver(file).is_built(file);
        for id in self.facts.file(file).symbol_ids() {
            let (symbol, node) = (self.facts.symbol(id), graph.symbol(id));
            let container = Origin::at(self.container_node(id), symbol.extent.start_line);
            found.join(node, EdgeKind::Part, container.from);
            let first = self.symbols.first_declaration(id);
            if first != id {
                found.join(node, EdgeKind::Part, graph.symbol(first));
                found.join(graph.symbol(first), EdgeKind::Part, node);
            }
            if let Some(role) = self.role_of(id) {
                found.enter(node, role, if role == Role::Test { "a test" } else { "a main method" });
            } else if symbol.traits.contains(SymbolTraits::WITH_OWNER) || is_judged_whole {
                found.add(container, EdgeKind::Hook, node);
            }
            for supertype in
                self.declaration(id).supertypes.iter().filter(|it| it.relation == Relation::NamedAfter)
            {
                let is_heeded = self.uses_libraries(file)
                    || !self.semantics(file).library_suffixes.iter().any(|it| symbol.name.ends_with(it));
                for stem in self
                    .evaluate(file, supertype.expr)
                    .iter()
                    .filter_map(|it| it.symbol())
                    .filter(|_| is_heeded)
                {
                    let origin = Origin::at(graph.symbol(stem), self.facts.symbol(stem).extent.start_line);
                    found.add(origin.noting(self.facts.symbol(stem).name), EdgeKind::Suffixed, node);
                }
            }
            if symbol.traits.contains(SymbolTraits::ORDINAL) {
                found.add(container, EdgeKind::Ordinal, node);
            }
            if let Some(cause) = self.effect_of_loading(id) {
                found.add(self.on_declaring(id, Origin { note: cause, ..container }), EdgeKind::Effect, node);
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
        for keep in &self.ir(file).keeps {
            let origin = Origin::at(graph.file(file), keep.line).noting(keep.reason);
            // It holds even if nothing loads the file, so it comes from outside.
            found.add(
                Origin { from: Origin::OUTSIDE.from, ..origin },
                EdgeKind::KeepComment,
                self.owner_node(file, keep.on),
            );
        }
    }

    /// If the symbol is an entry point by itself, of what. Tests among the product's code must not live
    /// with their file, or all that they use would count as used.
    fn role_of(&self, id: SymbolId) -> Option<Role> {
        let symbol = self.facts.symbol(id);
        let (file, traits) = (self.facts.file(symbol.file), symbol.traits);
        let is_test = traits.contains(SymbolTraits::TEST | SymbolTraits::WITH_OWNER)
            && matches!(symbol.kind, SymbolKind::Test | SymbolKind::Module);
        match () {
            _ if !self.resolver(symbol.file).is_built(symbol.file) => None,
            _ if is_test || (traits.contains(SymbolTraits::ENTRY) && file.is_test()) => Some(Role::Test),
            _ => traits.contains(SymbolTraits::ENTRY).then_some(if file.is_subject() {
                Role::Production
            } else {
                Role::Support
            }),
        }
    }

    pub(super) fn container_node(&self, symbol: SymbolId) -> NodeId {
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
                found.join(graph.symbol(neighbour), EdgeKind::Part, graph.symbol(id));
                found.join(graph.symbol(id), EdgeKind::Part, graph.symbol(neighbour));
            }
        }
    }
}
