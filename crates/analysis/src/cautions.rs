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
    in_readme.into_iter().chain(facts.graph.symbol_at(node).and_then(|it| one_of_a_list(facts, it))).collect()
}

fn advertised(liveness: &Liveness, id: SymbolId) -> Option<String> {
    let (facts, name) = (liveness.facts, liveness.facts.symbol(id).name);
    let &at = facts.advertised.get(&name)?;
    let mut namesakes =
        (0..facts.symbols.len()).map(SymbolId::new).filter(|&it| facts.symbol(it).name == name);
    let means_another =
        namesakes.any(|it| matches!(liveness.state(facts.graph.symbol(it)), State::Used | State::Refuted));
    (!means_another).then(|| {
        format!("{} tells its readers to use `{name}`. Take that out too, or keep the code.", facts.place(at))
    })
}

fn one_of_a_list(facts: &Facts, id: SymbolId) -> Option<String> {
    let list = facts.symbol(id).container.filter(|_| facts.symbol(id).kind == SymbolKind::EnumMember)?;
    Some(format!(
        "The enum `{}` at {} loses a member. If it mirrors an API or stored data, keep it whole.",
        facts.qualified_name(list),
        facts.place(facts.location(list))
    ))
}
