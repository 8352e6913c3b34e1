//! What a person should know before deleting unused code, though the code is unused all the same.

use arrears_model::{Facts, Node, NodeId, SymbolId, SymbolKind};

use crate::liveness::{Liveness, State};

pub fn on_deleting(liveness: &Liveness, node: NodeId) -> Vec<String> {
    let facts = liveness.facts;
    let whole = match facts.graph.node(node) {
        Node::File(file) => {
            facts.file(file).symbol_ids().filter(|&it| facts.symbol(it).container.is_none()).collect()
        }
        _ => Vec::from_iter(facts.graph.symbol_at(node)),
    };
    let in_readme = whole.into_iter().find_map(|it| advertised(liveness, it));
    in_readme
        .into_iter()
        .chain(facts.graph.symbol_at(node).and_then(|it| one_of_a_list(liveness, it)))
        .collect()
}

fn advertised(liveness: &Liveness, id: SymbolId) -> Option<String> {
    let (facts, name) = (liveness.facts, liveness.facts.symbol(id).name);
    let &at = facts.advertised.get(&name)?;
    let mut namesakes =
        (0..facts.symbols.len()).map(SymbolId::new).filter(|&it| facts.symbol(it).name == name);
    let means_another =
        namesakes.any(|it| matches!(liveness.state(facts.graph.symbol(it)), State::Used | State::Refuted));
    (!means_another).then(|| {
        format!("{} tells its readers about `{name}`. Take that out too, or keep the code.", facts.place(at))
    })
}

/// A language with no enums lists constants of one type instead.
fn type_of_several(facts: &Facts, id: SymbolId) -> Option<SymbolId> {
    let graph = &facts.graph;
    let is_constant =
        |node| graph.symbol_at(node).is_some_and(|it| facts.symbol(it).kind == SymbolKind::Constant);
    let mut used = graph.outgoing(graph.symbol(id)).filter_map(|it| graph.symbol_at(it.to));
    used.find(|&it| {
        facts.symbol(it).kind == SymbolKind::Newtype
            && graph.incoming(graph.symbol(it)).any(|it| it.from != graph.symbol(id) && is_constant(it.from))
    })
}

fn one_of_a_list(liveness: &Liveness, id: SymbolId) -> Option<String> {
    let facts = liveness.facts;
    let list = match facts.symbol(id).kind {
        SymbolKind::EnumMember => facts.symbol(id).container?,
        SymbolKind::Constant => {
            type_of_several(facts, id).filter(|&it| liveness.is_in_use(facts.graph.symbol(it)))?
        }
        _ => return None,
    };
    Some(format!(
        "The enum `{}` at {} loses a member. If it mirrors an API or stored data, keep it whole.",
        facts.qualified_name(list),
        facts.place(facts.location(list))
    ))
}
