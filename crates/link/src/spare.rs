//! Fields, constructors and interface methods. Each is kept wherever it may matter without being named.

use arrears_ir::{Relation, Sign};
use arrears_model::{EdgeKind, Name, SymbolId, SymbolKind, SymbolTraits};
use rustc_hash::FxHashSet;

use super::{Found, Linker};

impl Linker<'_> {
    /// `is_listed` says whether the objects of a class go where their members can be listed.
    pub(super) fn link_spare_members(&self, is_listed: &dyn Fn(SymbolId) -> bool, found: &mut Found) {
        let (facts, described) = (&self.facts, FxHashSet::from_iter(std::mem::take(&mut found.described)));
        let signs =
            self.sources.iter().flat_map(|it| it.ir.clues.iter().map(|clue| (it.ir.namespace, clue.sign)));
        let signs = FxHashSet::from_iter(signs.flat_map(|(package, sign)| [(package, sign), (None, sign)]));
        let is_spare = |it: SymbolId| facts.symbol(it).traits.contains(SymbolTraits::SPARE);
        // There a library may read the constants of a class as settings.
        let is_setting = |it: SymbolId| {
            let symbol = facts.symbol(it);
            symbol.container.is_some_and(|it| facts.symbol(it).kind == SymbolKind::Class)
                && self.is_variable(it)
                && !symbol.traits.contains(SymbolTraits::WITH_OWNER)
                && !self.semantics(symbol.file).is_static
        };
        for member in (0..facts.symbols.len()).map(SymbolId::new).filter(|&it| is_spare(it) || is_setting(it))
        {
            let Some(class) = facts.symbol(member).container.map(|it| self.symbols.first_declaration(it))
            else {
                continue;
            };
            let is_kept = described.contains(&class)
                || is_listed(class)
                || is_spare(member)
                    && match facts.symbol(class).kind {
                        SymbolKind::Interface => {
                            !self.link_implementations(member, found)
                                || signs.contains(&(None, Sign::Asserts(facts.symbol(class).name)))
                        }
                        SymbolKind::Struct => self.has_fixed_layout(class, member, &signs),
                        _ => self.is_built_by_reflection(class),
                    };
            if is_kept {
                found.join(facts.graph.symbol(class), EdgeKind::Hook, facts.graph.symbol(member));
            }
        }
    }

    /// A method of an interface stays as long as any with its name does. Says whether the product has one.
    fn link_implementations(&self, required: SymbolId, found: &mut Found) -> bool {
        let (facts, mut is_implemented) = (&self.facts, false);
        for &other in self.layout.namesakes(facts.symbol(required).name).iter().filter(|&&it| it != required)
        {
            let holder = facts.symbol(other).container.map(|it| facts.symbol(it).kind);
            let file = facts.file(facts.symbol(other).file);
            is_implemented |= holder == Some(SymbolKind::Extension) && file.is_subject() && !file.is_test();
            found.join(facts.graph.symbol(other), EdgeKind::Candidate, facts.graph.symbol(required));
        }
        is_implemented
    }

    /// Its package fills such a struct by position, looks at its memory, or may convert it to a twin.
    fn has_fixed_layout(
        &self,
        class: SymbolId,
        field: SymbolId,
        signs: &FxHashSet<(Option<Name>, Sign)>,
    ) -> bool {
        let package = |it: SymbolId| self.ir(self.facts.symbol(it).file).namespace;
        let count = Sign::Positional(self.symbols.members(class).len() as u16);
        let mut namesakes = self.layout.namesakes(self.facts.symbol(field).name).iter();
        [count, Sign::UsesLayout].iter().any(|&it| signs.contains(&(package(class), it)))
            || namesakes.any(|&it| it != field && package(it) == package(class))
    }

    /// A decorator, a metaclass, a base or the class around it sees all that it declares.
    fn is_built_by_reflection(&self, class: SymbolId) -> bool {
        let sees_subclasses =
            |it: &SymbolId| self.facts.symbol(*it).traits.contains(SymbolTraits::SEES_SUBCLASSES);
        let symbol = self.facts.symbol(class);
        (symbol.container.is_some() && !self.semantics(symbol.file).is_static)
            || self
                .hierarchy
                .joined_bases(class)
                .iter()
                .any(|it| it.relation != Relation::Extends || it.name != "object")
            || self.hierarchy.family(class).any(|it| {
                !self.declaration(it).decorators.is_empty()
                    || self.symbols.members(it).iter().any(sees_subclasses)
            })
    }
}
