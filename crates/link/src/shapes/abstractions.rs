//! Interfaces, traits and abstract classes, with what implements them.

use arrears_model::{
    Abstraction, FileId, Location, Name, Opening, RuntimeId, SymbolId, SymbolKind, SymbolTraits, Visibility,
};
use rustc_hash::FxHashMap;

use super::{Target, Uses};
use crate::Linker;
use arrears_ir::Usage;

/// Who has each name, by runtime.
type Index<T> = FxHashMap<(RuntimeId, Name), Vec<T>>;

#[derive(Default)]
struct Indexes {
    members: Index<SymbolId>,
    local_bases: Index<Location>,
    keys: Index<Location>,
}

impl Linker<'_> {
    pub(super) fn abstractions(&self, files: &[FileId], uses: &Uses) -> Vec<Abstraction> {
        let symbols = files.iter().flat_map(|&file| self.facts.file(file).symbol_ids());
        let declared: Vec<_> =
            symbols.map(|it| (it, self.required_methods(it))).filter(|(_, it)| !it.is_empty()).collect();
        let mut indexes = Indexes::default();
        for (symbol, methods) in &declared {
            let Some(runtime) = self.runtime(self.facts.symbol(*symbol).file) else { continue };
            indexes.local_bases.entry((runtime, self.facts.symbol(*symbol).name)).or_default();
            for &name in methods {
                indexes.members.entry((runtime, name)).or_default();
                indexes.keys.entry((runtime, name)).or_default();
            }
        }
        self.fill(&mut indexes);
        declared
            .iter()
            .filter_map(|(symbol, methods)| self.abstraction(*symbol, methods, &indexes, uses))
            .collect()
    }

    /// Fills in the names that the indexes already have.
    fn fill(&self, indexes: &mut Indexes) {
        for (file, _) in self.project.tree.files() {
            let (outline, Some(runtime)) = (&self.ir(file).outline, self.runtime(file)) else { continue };
            for (names, index) in
                [(&outline.local_bases, &mut indexes.local_bases), (&outline.keys, &mut indexes.keys)]
            {
                for &(name, line) in names {
                    index
                        .get_mut(&(runtime, name))
                        .into_iter()
                        .for_each(|it| it.push(Location { file, line }));
                }
            }
            for symbol in self.facts.file(file).symbol_ids().map(|it| self.facts.symbol(it)) {
                if let (Some(holder), Some(holders)) =
                    (symbol.container, indexes.members.get_mut(&(runtime, symbol.name)))
                {
                    let types = self.hierarchy.augmented(holder);
                    holders.extend(if types.is_empty() { std::slice::from_ref(&holder) } else { types });
                }
            }
        }
    }

    /// What an implementer has to supply. Empty for anything but an abstraction.
    fn required_methods(&self, id: SymbolId) -> Vec<Name> {
        let symbol = self.facts.symbol(id);
        let is_contract = matches!(symbol.kind, SymbolKind::Interface | SymbolKind::Trait)
            || (symbol.kind == SymbolKind::Class && symbol.traits.contains(SymbolTraits::STRUCTURAL));
        if !is_contract && symbol.kind != SymbolKind::Class {
            return Vec::new();
        }
        let is_required = |it: &&arrears_model::Symbol| {
            let is_asked = is_contract
                && (symbol.kind != SymbolKind::Interface || symbol.traits.contains(SymbolTraits::STRUCTURAL));
            it.kind == SymbolKind::Method && (is_asked || it.traits.contains(SymbolTraits::ABSTRACT))
        };
        let members = self.symbols.members(id).iter().map(|&it| self.facts.symbol(it));
        let methods: Vec<_> = members.filter(is_required).map(|it| it.name).collect();
        if !methods.is_empty() || symbol.kind != SymbolKind::Interface {
            return methods;
        }
        // Its members are no symbols. With more data than methods, it describes a value.
        let records = self.ir(symbol.file).outline.records.iter();
        let listed =
            records.filter(|(it, _)| self.symbol_at(symbol.file, *it) == id).flat_map(|(_, members)| members);
        let (callable, data): (Vec<_>, Vec<_>) =
            listed.filter(|it| !it.is_optional).partition(|it| it.is_callable);
        callable
            .iter()
            .filter(|_| callable.len() >= data.len())
            .map(|it: &&arrears_model::Member| it.name)
            .collect()
    }

    fn abstraction(
        &self,
        id: SymbolId,
        methods: &[Name],
        indexes: &Indexes,
        uses: &Uses,
    ) -> Option<Abstraction> {
        let symbol = self.facts.symbol(id);
        let (runtime, semantics) = (self.runtime(symbol.file)?, self.semantics(symbol.file));
        let is_structural = symbol.traits.contains(SymbolTraits::STRUCTURAL);
        let kind = |it: SymbolId| self.facts.symbol(it).kind;
        let mut implementers: Vec<_> = self.hierarchy.descendants(id).to_vec();
        implementers
            .retain(|&it| kind(it) != SymbolKind::Extension || self.hierarchy.augmented(it).is_empty());
        // Members that are no symbols say too little for a likeness to be more than chance.
        if is_structural && implementers.is_empty() && self.symbols.members(id).is_empty() {
            return None;
        }
        let mut unnamed_implementer = indexes.local_bases[&(runtime, symbol.name)].first().copied();
        if is_structural {
            let rarest =
                methods.iter().map(|&name| &indexes.members[&(runtime, name)]).min_by_key(|it| it.len())?;
            let candidates =
                rarest.iter().flat_map(|it| std::iter::once(it).chain(self.hierarchy.descendants(*it)));
            let is_concrete =
                |it: &&SymbolId| **it != id && self.is_type(**it) && kind(**it) != SymbolKind::Interface;
            implementers.extend(
                candidates
                    .filter(is_concrete)
                    .filter(|&&it| methods.iter().all(|&name| self.has_member(it, name))),
            );
            let keys = |name: &Name| &indexes.keys[&(runtime, *name)];
            let has_all = |at: &&Location| {
                methods.iter().all(|name| keys(name).binary_search_by_key(&at.file, |it| it.file).is_ok())
            };
            unnamed_implementer = unnamed_implementer.or(methods
                .iter()
                .map(keys)
                .min_by_key(|it| it.len())?
                .iter()
                .find(has_all)
                .copied());
        }
        implementers.sort_unstable();
        implementers.dedup();

        let mut all = uses.get(&Target::Symbol(id)).into_iter().flatten();
        let in_test = all.find(|it| semantics.mocks_freely && self.facts.is_test_code(it.user));
        let open_to = match in_test {
            Some(found) => Some(Opening::Mocks(found.at)),
            None if is_structural => (!self.is_sealed(id)).then_some(Opening::AnyType),
            None if semantics.has_lambdas && symbol.kind == SymbolKind::Interface && methods.len() == 1 => {
                self.lambda_near(id, uses).map(Opening::Lambda)
            }
            None => None,
        };
        Some(Abstraction { symbol: id, implementers, unnamed_implementer, open_to })
    }

    /// Whether no library can have the methods: one is private, or its signature has a type of ours.
    fn is_sealed(&self, id: SymbolId) -> bool {
        let (file, methods) = (self.facts.symbol(id).file, self.symbols.members(id));
        let is_own = |owner| self.owner_symbol(file, owner).is_some_and(|it| methods.contains(&it));
        let mut types =
            self.ir(file).references.iter().filter(|it| it.usage == Usage::Signature && is_own(it.owner));
        (self.semantics(file).exports_by_capital
            && methods.iter().any(|&it| self.facts.symbol(it).visibility != Visibility::Public))
            || types.any(|it| self.evaluate(file, it.expr).iter().any(|value| value.symbol().is_some()))
    }

    /// A lambda in a file that names the interface, or that uses code which does.
    fn lambda_near(&self, id: SymbolId, uses: &Uses) -> Option<Location> {
        let of = |target| uses.get(&target).into_iter().flatten();
        let runtime = self.runtime(self.facts.symbol(id).file)?;
        let users = of(Target::Symbol(id)).filter_map(|it| self.facts.graph.symbol_at(it.user));
        let takers = users.flat_map(|user| {
            let class =
                self.facts.symbol(user).container.filter(|_| {
                    self.is_constructor(user) || self.facts.symbol(user).kind == SymbolKind::Field
                });
            [Target::Symbol(class.unwrap_or(user)), Target::Named(runtime, self.facts.symbol(user).name)]
        });
        let mut files = of(Target::Symbol(id)).chain(takers.flat_map(of)).map(|it| it.at.file);
        files.find_map(|file| Some(Location { file, line: self.ir(file).outline.lambda? }))
    }

    fn has_member(&self, class: SymbolId, name: Name) -> bool {
        let mut line = std::iter::once(&class).chain(self.hierarchy.ancestors(class));
        line.any(|&it| self.symbols.member(it, name).is_some())
    }
}
