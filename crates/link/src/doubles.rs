//! Code that takes the place of other code at run time: a test's fake, or what a module's variable is set to.
//!
//! The code that then uses it still names the original, so no reference leads to it.

use arrears_ir::{Affixes, Expr, Usage};
use arrears_model::{EdgeKind, FileId, Name, NodeId, SymbolId, SymbolKind, paths, wording};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::{Found, Linker, Origin};

impl Linker<'_> {
    /// Where types are checked, a double has a supertype that says which of its members count.
    pub(super) fn link_doubles(&self, found: &mut Found) {
        let files = (0..self.sources.len()).map(FileId::new);
        let files =
            Vec::from_iter(files.filter(|&it| self.language(it).is_some() && !self.semantics(it).is_static));
        if !files.is_empty() {
            self.link_members_of_doubles(&files, found);
            self.link_modules_of_doubles(&files, found);
            self.link_replacements(found);
        }
    }

    /// A member of a double stays if the product uses any member of that name.
    fn link_members_of_doubles(&self, files: &[FileId], found: &mut Found) {
        let (facts, for_tests) = (&self.facts, self.only_for_tests(found));
        let mut members = FxHashMap::<Name, Vec<SymbolId>>::default();
        for &file in files {
            let holds_doubles = facts.file(file).is_test() || wording::names_a_double(self.path(file));
            let is_a_double = |it: SymbolId| {
                !matches!(facts.symbol(it).kind, SymbolKind::Function | SymbolKind::Test)
                    && (holds_doubles || for_tests.contains(&it))
            };
            for id in facts.file(file).symbol_ids() {
                let symbol = facts.symbol(id);
                if symbol.kind != SymbolKind::Test && symbol.container.is_some_and(is_a_double) {
                    members.entry(symbol.name).or_default().push(id);
                }
            }
        }
        if members.is_empty() {
            return;
        }
        let mut tried = FxHashSet::from_iter([Affixes::default()]);
        for &file in files.iter().filter(|&&it| !facts.file(it).is_test()) {
            let ir = self.ir(file);
            for reference in &ir.references {
                let used = match (reference.usage, ir.expr(reference.expr)) {
                    (Usage::Computed(ends) | Usage::Chosen(ends), _) if tried.insert(ends) => {
                        members.extract_if(|name, _| ends.matches(name)).flat_map(|it| it.1).collect()
                    }
                    (Usage::Read, Expr::Member(_, name)) => members.remove(&name).unwrap_or_default(),
                    _ => continue,
                };
                for member in used {
                    let place = format!("{}:{}", self.path(file), reference.line);
                    let origin =
                        Origin::at(self.container_node(member), facts.symbol(member).extent.start_line);
                    found.add(origin.noting(place.as_str()), EdgeKind::Double, facts.graph.symbol(member));
                }
            }
        }
    }

    /// The classes of the product that tests name, and no other file of the product.
    fn only_for_tests(&self, found: &Found) -> FxHashSet<SymbolId> {
        let (facts, mut by_tests, mut by_others) = (&self.facts, FxHashSet::default(), FxHashSet::default());
        for edge in found.edges.iter().filter(|it| it.kind == EdgeKind::Use) {
            let class =
                facts.graph.symbol_at(edge.to).filter(|&it| facts.symbol(it).kind == SymbolKind::Class);
            let Some((class, user)) = class.and_then(|it| Some((it, facts.file_of(edge.from)?))) else {
                continue;
            };
            if facts.file(user).is_test() {
                by_tests.insert(class);
            } else if user != facts.symbol(class).file {
                by_others.insert(class);
            }
        }
        &by_tests - &by_others
    }

    /// A test's settings may send the imports of a module to one of the same name in a folder of fakes.
    fn link_modules_of_doubles(&self, files: &[FileId], found: &mut Found) {
        let among_doubles = |file: FileId| wording::names_a_double(paths::parent(self.path(file)));
        for &double in files.iter().filter(|&&it| among_doubles(it)) {
            let path = self.path(double);
            let namesakes =
                self.groups.with_stem(paths::stem(path)).iter().filter(|_| !self.registry.is_index(path));
            let is_original = |&&it: &&FileId| {
                !self.facts.file(it).is_test()
                    && !among_doubles(it)
                    && self.runtime(it) == self.runtime(double)
            };
            for &original in namesakes.filter(is_original) {
                let origin = Origin::at(self.facts.graph.file(original), 1).noting(self.path(original));
                let parts = self.file_surface(double).into_iter().chain([self.facts.graph.file(double)]);
                found.add_all(origin, EdgeKind::Double, parts);
            }
        }
    }

    /// Once another file sets a module's variable or class, a use of a member of its first value is one of any
    /// member of that name. The same goes for what those members give.
    fn link_replacements(&self, found: &mut Found) {
        let (facts, graph) = (&self.facts, &self.facts.graph);
        let replaced = |from: NodeId, to: NodeId| {
            let symbol = graph.symbol_at(to)?;
            let is_elsewhere = facts.file_of(from)? != facts.symbol(symbol).file;
            (is_elsewhere && !self.semantics(facts.symbol(symbol).file).is_static).then_some(symbol)
        };
        let writes = found.edges.iter().filter(|it| it.kind == EdgeKind::Write);
        let mut pending = Vec::from_iter(writes.filter_map(|it| replaced(it.from, it.to)));
        let mut seen = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            let (value, own) = (Value::Symbol(symbol), facts.symbol(symbol));
            let returned = self.evaluate(own.file, self.declaration(symbol).value);
            let classes = self.held(&[value]).into_iter().chain(returned).filter_map(|it| self.class_of(it));
            let classes =
                Vec::from_iter(classes.flat_map(|it| self.hierarchy.line(it)).filter(|&it| seen.insert(it)));
            for &member in classes.into_iter().flat_map(|it| self.symbols.members(it)) {
                let own = facts.symbol(member);
                let origin = Origin::at(graph.symbol(member), own.extent.start_line);
                found.add_all(origin, EdgeKind::Maybe, self.members_named(own.file, own.name));
                pending.push(member);
            }
        }
    }
}
