//! Edges for what a front end took as a sign of use, where no reference shows one.

use std::collections::BTreeMap;

use arrears_ir::{Affixes, Computed, Expr, ExprId, Sign, Usage};
use arrears_model::{Edge, EdgeKind, FileId, Name, Node, SymbolId, SymbolKind, SymbolTraits, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::{Found, Linker, Origin};

impl Linker<'_> {
    pub(super) fn link_clues(&self, found: &mut Found) {
        let (mut accessed, mut by_name) = (FxHashMap::default(), None);
        for (file, _) in self.project.tree.files() {
            for clue in &self.ir(file).clues {
                let origin = Origin::at(self.owner_node(file, clue.owner), clue.line);
                let (stem, kind) = match clue.sign {
                    Sign::LoadsByPath(stem) => (stem, EdgeKind::ComputedImport),
                    // Which files it loads is for the computed import to say.
                    Sign::LoadsByName => (None, EdgeKind::ComputedMember),
                    Sign::Hosted if !self.facts.file(file).is_test() => {
                        found.add(
                            Origin { from: Origin::OUTSIDE.from, ..origin },
                            EdgeKind::Hosted,
                            origin.from,
                        );
                        continue;
                    }
                    Sign::GoesWith(name) => {
                        let files = || self.project.tree.files().map(|it| (paths::file_name(it.1), it.0));
                        if let Some(&user) =
                            by_name.get_or_insert_with(|| FxHashMap::from_iter(files())).get(name.as_str())
                        {
                            found.add(
                                Origin::at(self.facts.graph.file(user), 1),
                                EdgeKind::Maybe,
                                origin.from,
                            );
                        }
                        continue;
                    }
                    Sign::ScansTypes => {
                        self.link_scan(file, origin, found);
                        continue;
                    }
                    Sign::NamesFunction(pattern) | Sign::NamesType(pattern) => {
                        let kind_fits = |it| {
                            if clue.sign == Sign::NamesType(pattern) {
                                self.is_type(it)
                            } else {
                                self.facts.symbol(it).kind == SymbolKind::Function
                            }
                        };
                        let files = self
                            .resolver(file)
                            .matching(file, Computed::Between(Affixes::of_pattern(&pattern)));
                        let symbols = files.into_iter().flat_map(|it| self.facts.file(it).symbol_ids());
                        let items = symbols.filter(|&it| kind_fits(it)).map(|it| self.facts.graph.symbol(it));
                        found.add_all(origin.noting(pattern), EdgeKind::ComputedImport, items);
                        continue;
                    }
                    Sign::Excused | Sign::Interactive => {
                        let kind = if clue.sign == Sign::Excused {
                            EdgeKind::Excused
                        } else {
                            EdgeKind::Interactive
                        };
                        found.add(Origin { from: self.facts.graph.file(file), ..origin }, kind, origin.from);
                        continue;
                    }
                    Sign::Combines(first, second) => {
                        self.link_combination(file, origin, [first, second], found);
                        continue;
                    }
                    _ => continue,
                };
                let items = accessed
                    .entry((self.runtime(file), self.facts.file(file).is_test()))
                    .or_insert_with(|| self.items_accessed_blindly(file));
                for &(module, name, item) in items.iter().filter(|it| it.0 != file) {
                    if stem.is_none_or(|it| self.groups.with_stem(&it).contains(&module)) {
                        found.add(origin.noting(name), kind, self.facts.graph.symbol(item));
                    }
                }
            }
            if self.semantics(file).has_lambdas {
                self.facts.file(file).symbol_ids().for_each(|it| self.link_lambda_method(it, found));
            }
        }
    }

    fn link_scan(&self, scanner: FileId, origin: Origin, found: &mut Found) {
        let ecosystem = self
            .ecosystem(scanner)
            .or(self.sources[scanner.index()].manifest.as_ref().map(|it| it.ecosystem));
        let is_picked = |&id: &SymbolId| {
            let symbol = self.facts.symbol(id);
            let is_another = |it: &SymbolId| self.facts.symbol(*it).name != symbol.name;
            symbol.kind == SymbolKind::Class
                && !symbol.traits.contains(SymbolTraits::ABSTRACT)
                && self.ecosystem(symbol.file) == ecosystem
                && self.hierarchy.parents(id).iter().any(is_another)
        };
        // It is most likely after the subtypes of a type that the code takes as a value.
        let wanted = FxHashSet::from_iter(found.described.iter().copied());
        for class in (0..self.facts.symbols.len()).map(SymbolId::new).filter(is_picked) {
            let (note, kind) = match self.hierarchy.ancestors(class).iter().find(|it| wanted.contains(it)) {
                Some(&base) => (self.facts.symbol(base).name, EdgeKind::Discovered),
                None => ("*".into(), EdgeKind::ComputedImport),
            };
            found.add(origin.noting(note), kind, self.facts.graph.symbol(class));
        }
    }

    /// Where a type loads as soon as it is named, a framework needs only a folder and a convention to find it.
    pub(super) fn link_unknown_frameworks(&self, found: &mut Found) {
        let mut first_bases = BTreeMap::new();
        for edge in found.edges.iter().filter(|it| it.kind == EdgeKind::UnknownBase) {
            let Some(class) = self.facts.graph.symbol_at(edge.to) else { continue };
            let file = self.facts.file(self.facts.symbol(class).file);
            if let Some(package) = file.package
                && self.semantics(self.facts.symbol(class).file).autoloads()
                && !file.is_test()
                && !self.project.package(package).frameworks.iter().any(|it| it.data.lays_out)
            {
                let origin = Origin { from: edge.to, line: edge.line, note: edge.note };
                first_bases.entry(package).or_insert(origin);
            }
        }
        if first_bases.is_empty() {
            return;
        }
        let (facts, graph) = (&self.facts, &self.facts.graph);
        let file_of = |node| match graph.node(node) {
            Node::File(file) => Some(file),
            _ => graph.symbol_at(node).map(|it| facts.symbol(it).file),
        };
        let is_from_afar = |it: &&Edge| {
            it.kind.is_use()
                && file_of(it.from)
                    .is_some_and(|from| Some(from) != file_of(it.to) && !facts.file(from).is_test())
        };
        let named = FxHashSet::from_iter(found.edges.iter().filter(is_from_afar).map(|it| it.to));
        for (package, origin) in first_bases {
            let files = facts.files.iter().filter(|it| it.package == Some(package) && !it.is_test());
            for class in files.flat_map(|it| it.symbol_ids()).filter(|&it| self.is_type(it)) {
                // If only the framework can make one, nothing shows which members it then calls.
                let members = self.surface(class).filter(|_| !named.contains(&graph.symbol(class)));
                found.add_all(
                    origin,
                    EdgeKind::UnknownFramework,
                    members.into_iter().chain([graph.symbol(class)]),
                );
            }
        }
    }

    /// What each module offers under a name that is read from a value which may be the loader's result.
    fn items_accessed_blindly(&self, loader: FileId) -> Vec<(FileId, Name, SymbolId)> {
        let files = || {
            self.project.tree.files().map(|it| it.0).filter(|&it| self.runtime(it) == self.runtime(loader))
        };
        let offered: FxHashSet<Name> =
            files().flat_map(|it| &self.ir(it).exports).map(|it| it.name).collect();
        let (mut names, mut shapes) = (FxHashSet::default(), FxHashSet::default());
        for file in files().filter(|&it| self.facts.file(it).is_test() || !self.facts.file(loader).is_test())
        {
            let ir = self.ir(file);
            let mut known = FxHashMap::default();
            let mut is_blind = |object: ExprId| {
                *known
                    .entry(object)
                    .or_insert_with(|| self.held(&self.evaluate(file, object)).contains(&Value::Unknown))
            };
            for reference in &ir.references {
                match (reference.usage, ir.expr(reference.expr)) {
                    (Usage::Computed(ends) | Usage::Chosen(ends), _)
                        if !ends.is_open() && is_blind(reference.expr) =>
                    {
                        _ = shapes.insert(ends)
                    }
                    (Usage::Read, Expr::Member(object, name))
                        if offered.contains(&name) && !names.contains(&name) && is_blind(object) =>
                    {
                        names.insert(name);
                    }
                    _ => {}
                }
            }
        }
        let mut items = Vec::new();
        for file in files() {
            for export in &self.ir(file).exports {
                if names.contains(&export.name) || shapes.iter().any(|it| it.matches(&export.name)) {
                    let values = self.evaluate(file, export.expr);
                    items.extend(values.iter().filter_map(|it| Some((file, export.name, it.symbol()?))));
                }
            }
        }
        items
    }

    /// A member that a type inherits from the first supertype may be what the second asks for.
    fn link_combination(&self, file: FileId, origin: Origin, supertypes: [ExprId; 2], found: &mut Found) {
        let (graph, Some(ecosystem)) = (&self.facts.graph, self.ecosystem(file)) else { return };
        let [first, second] = supertypes.map(|it| self.evaluate(file, it));
        let lines = |values: &[Value]| -> Vec<SymbolId> {
            values.iter().filter_map(|it| it.symbol()).flat_map(|it| self.hierarchy.line(it)).collect()
        };
        let askers = lines(&second);
        let mut outside: Vec<Name> = second.iter().filter_map(|it| it.outside_name()).collect();
        outside.extend(askers.iter().flat_map(|&it| self.hierarchy.outside_bases(it)).map(|it| it.name));
        if askers.is_empty() && outside.is_empty() {
            outside.push(self.spell(file, supertypes[1]).into());
        }
        for class in lines(&first) {
            for &member in self.symbols.members(class) {
                let name = self.facts.symbol(member).name;
                for twin in askers.iter().filter_map(|&it| self.symbols.member(it, name)) {
                    found.join(graph.symbol(twin), EdgeKind::Candidate, graph.symbol(member));
                }
            }
            for &base in &outside {
                let hooks = self.project.knowledge.base(ecosystem, &base).and_then(|it| it.hooks.as_ref());
                self.link_hooks(class, origin.noting(base), hooks, EdgeKind::OutsideBase, found);
            }
        }
    }

    /// A lambda implements the one method that an interface leaves abstract, wherever that is declared.
    fn link_lambda_method(&self, interface: SymbolId, found: &mut Found) {
        if self.facts.symbol(interface).kind != SymbolKind::Interface {
            return;
        }
        let count = |member: &SymbolId, wanted| {
            let parts = self.symbols.declarations(&self.facts, member).iter();
            parts.filter(|&&it| self.facts.symbol(it).traits.contains(wanted)).count()
        };
        let (mut certain, mut possible) = (FxHashSet::default(), Vec::new());
        for holder in self.hierarchy.line(interface) {
            for member in
                self.symbols.members(holder).iter().filter(|it| count(it, SymbolTraits::ABSTRACT) > 0)
            {
                let name = self.facts.symbol(*member).name;
                let below = self
                    .hierarchy
                    .line(interface)
                    .filter(|&it| self.hierarchy.ancestors(it).contains(&holder));
                let namesakes = Vec::from_iter(below.filter_map(|it| self.symbols.member(it, name)));
                // A namesake that does not say that it overrides may be an overload.
                let overloads = self.symbols.declarations(&self.facts, member).len();
                if !namesakes.iter().any(|it| count(it, SymbolTraits::OVERRIDES) >= overloads) {
                    possible.push(*member);
                }
                if namesakes.is_empty()
                    && !self
                        .semantics(self.facts.symbol(holder).file)
                        .universal_methods
                        .contains(&name.as_str())
                {
                    certain.insert(name);
                }
            }
        }
        for member in possible.into_iter().filter(|_| certain.len() <= 1) {
            found.join(self.facts.graph.symbol(interface), EdgeKind::Hook, self.facts.graph.symbol(member));
        }
    }
}
