//! The classes and objects that a test puts in the place of others, as `monkeypatch.setattr` and `vi.mock` do.
//!
//! No value flows from the test to the code that then uses one. That code still names the original.

use arrears_ir::Expr;
use arrears_model::{EdgeKind, FileId, Name, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Found, Linker, Origin};

impl Linker<'_> {
    pub(super) fn link_doubles(&self, found: &mut Found) {
        let (facts, files) = (&self.facts, (0..self.sources.len()).map(FileId::new));
        // Where types are checked, a double has a supertype that says which of its members count.
        let files = files.filter(|&it| self.language(it).is_some() && !self.semantics(it).is_static);
        let (tests, product): (Vec<_>, Vec<_>) = files.partition(|&it| facts.file(it).is_test());
        let mut members = FxHashMap::<Name, Vec<SymbolId>>::default();
        for id in tests.into_iter().flat_map(|it| facts.file(it).symbol_ids()) {
            let symbol = facts.symbol(id);
            let is_nested = |it| matches!(facts.symbol(it).kind, SymbolKind::Function | SymbolKind::Test);
            if symbol.kind != SymbolKind::Test && symbol.container.is_some_and(|it| !is_nested(it)) {
                members.entry(symbol.name).or_default().push(id);
            }
        }
        for file in product {
            let ir = self.ir(file);
            for reference in ir.references.iter().take(if members.is_empty() { 0 } else { usize::MAX }) {
                let Expr::Member(_, name) = ir.expr(reference.expr) else { continue };
                for member in members.remove(&name).into_iter().flatten() {
                    let place = format!("{}:{}", self.path(file), reference.line);
                    let origin =
                        Origin::at(self.container_node(member), facts.symbol(member).extent.start_line);
                    found.add(origin.noting(place.as_str()), EdgeKind::Double, facts.graph.symbol(member));
                }
            }
        }
    }
}
