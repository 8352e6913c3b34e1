//! How much of a published package its users may count on.

use arrears_model::{EdgeKind, Facts, Symbol, SymbolId, SymbolKind, Visibility};

/// What outsiders have been led to expect of an item.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    None,
    /// They could import it.
    Importable,
    /// It is declared API.
    Declared,
}

/// By node.
pub fn promises(facts: &Facts) -> Vec<Promise> {
    let graph = &facts.graph;
    let mut promises = vec![Promise::None; graph.node_count()];
    for (kind, promise) in
        [(EdgeKind::Declared, Promise::Declared), (EdgeKind::Importable, Promise::Importable)]
    {
        let mut pending = Vec::from_iter(graph.edges().iter().filter(|it| it.kind == kind).map(|it| it.to));
        while let Some(node) = pending.pop() {
            if promises[node.index()] == Promise::None {
                promises[node.index()] = promise;
                pending.extend(graph.outgoing(node).filter(|_| graph.is_group(node)).map(|it| it.to));
            }
        }
    }
    // `collect` spares all that outsiders could reach. Less than that is promised to them.
    for id in (0..facts.symbols.len()).map(SymbolId::new) {
        let is_hidden = |id: SymbolId| {
            let Symbol { name, visibility, kind, .. } = facts.symbol(id);
            *kind != SymbolKind::Extension && *visibility != Visibility::Public
                || name.starts_with('_') && !name.ends_with("__")
        };
        let promise = &mut promises[graph.symbol(id).index()];
        if facts.outwards(id).any(is_hidden) {
            *promise = Promise::None;
        } else if facts.file(facts.symbol(id).file).path.contains("/internal/") {
            *promise = Promise::Importable.min(*promise);
        }
    }
    promises
}
