//! `unused-symbol`: a function, type, constant, variable, member or fixture that nothing reaches.

use std::collections::BTreeSet;

use arrears_model::{ActionKind, EdgeKind, Facts, FileId, Lens, Site, SymbolId, SymbolKind, SymbolTraits};
use rayon::prelude::*;

use super::{Draft, Method, Rule, test_only, unused_file};
use crate::liveness::{Liveness, Plain, State};
use crate::sites;

pub const RULE: Rule = Rule {
    name: "unused-symbol",
    lens: Lens::UnusedCode,
    action: ActionKind::DeleteSymbol,
    method: Method::Reach { scout, draft },
    about: "\
Nothing reaches a function, method, type, macro, constant, variable, field, enum member or fixture.

Use means a path from an entry point over resolved references, so whole chains and cycles are found at
once. Unused imports and local variables are not reported. Nor is a field that is assigned somewhere, or
whose objects may be serialised.",
    example: r#"
-- shop.py --
def total(prices):
    return sum(prices)

def halve(price):
    return price / 2

if __name__ == "__main__":
    print(total([1, 2]))
"#,
};

fn subjects(facts: &Facts, file: FileId) -> impl Iterator<Item = SymbolId> {
    let is_subject = move |id: &SymbolId| {
        facts.file(file).is_subject()
            && !facts.symbol(*id).traits.intersects(SymbolTraits::WITH_OWNER | SymbolTraits::SYNTHETIC)
    };
    facts.file(file).symbol_ids().filter(is_subject)
}

fn scout(facts: &Facts, plain: &Plain) -> Vec<Site> {
    let nodes = (0..facts.files.len())
        .flat_map(|file| subjects(facts, FileId::new(file)))
        .map(|it| facts.graph.symbol(it));
    let outermost = nodes.filter(|&node| {
        !plain.is_used(facts, node) && facts.container_of(node).is_some_and(|it| plain.is_used(facts, it))
    });
    outermost.filter_map(|node| sites::of(facts, node)).collect()
}

fn draft(liveness: &Liveness) -> Vec<Draft> {
    let files = (0..liveness.facts.files.len()).into_par_iter().map(FileId::new);
    files
        .flat_map_iter(|file| {
            let file_state = unused_file::state(liveness, file);
            subjects(liveness.facts, file).filter_map(move |symbol| draft_one(liveness, symbol, file_state))
        })
        .collect()
}

fn draft_one(liveness: &Liveness, id: SymbolId, file_state: State) -> Option<Draft> {
    let (facts, node) = (liveness.facts, liveness.facts.graph.symbol(id));
    let (symbol, state) = (facts.symbol(id), liveness.state(node));
    let holder = stands_in(facts, id);
    let container_state = holder.map_or(file_state, |holder| liveness.state(facts.graph.symbol(holder)));
    // The claim on the container says it all.
    let goes_with_container = match (container_state, state) {
        (State::TestOnly { .. }, State::TestOnly { .. }) => true,
        (State::Refuted, State::Refuted) => holder.is_some(),
        _ => container_state == state,
    };
    let is_unwritten = symbol.kind == SymbolKind::Extension && symbol.extent.start_line == 0;
    if state == State::Used || goes_with_container || is_unwritten {
        return None;
    }
    if symbol.kind == SymbolKind::EnumMember && holder.is_some_and(|it| has_only_dead_members(liveness, it)) {
        return None;
    }
    let declarations = sites::declarations(facts, id);
    if declarations[0] != id {
        return None;
    }
    let described = match symbol.name.as_str() {
        "default" => format!("The default export of {}", facts.file(symbol.file).path),
        _ if symbol.traits.contains(SymbolTraits::ALONE | SymbolTraits::SPARE) => {
            format!("This overload of `{}`", facts.qualified_name(id))
        }
        _ => format!("The {} `{}`", symbol.label(), facts.qualified_name(id)),
    };
    let mut draft = Draft::unused(&RULE, liveness, node, state, &described)?;
    if symbol.kind == SymbolKind::Extension || symbol.traits.contains(SymbolTraits::ALONE) {
        let is_earlier = |it: &SymbolId| *it < id && facts.symbol(*it).name == symbol.name;
        draft.distinction = facts.file(symbol.file).symbol_ids().filter(is_earlier).count().to_string();
    }
    draft.sites = declarations
        .iter()
        .chain(&extensions(facts, id))
        .filter(|&&it| facts.symbol(it).extent.start_line > 0)
        .filter_map(|&it| sites::of(facts, facts.graph.symbol(it)))
        .collect();
    draft.burden = sites::burden(
        facts,
        symbol.file,
        draft.sites.iter().map(|site| site.end_line - site.start_line + 1).sum(),
    );
    test_only::resolve(liveness, &mut draft);
    draft.relate(liveness, std::iter::once(node));
    Some(draft)
}

/// An enum that is in use as a type gets its values from somewhere, and is of no use empty.
fn has_only_dead_members(liveness: &Liveness, list: SymbolId) -> bool {
    let facts = liveness.facts;
    let is_a_member = |it: &SymbolId| {
        facts.symbol(*it).container == Some(list) && facts.symbol(*it).kind == SymbolKind::EnumMember
    };
    let mut members = facts.file(facts.symbol(list).file).symbol_ids().filter(is_a_member);
    members.all(|it| liveness.state(facts.graph.symbol(it)) == State::Dead)
}

/// The symbol whose removal takes this one with it. An extension goes with its type, if they share a file.
fn stands_in(facts: &Facts, id: SymbolId) -> Option<SymbolId> {
    let symbol = facts.symbol(id);
    if symbol.kind != SymbolKind::Extension {
        let is_unwritten = |it: &SymbolId| {
            facts.symbol(*it).kind == SymbolKind::Extension && facts.symbol(*it).extent.start_line == 0
        };
        return symbol.container.filter(is_unwritten).map_or(symbol.container, |it| stands_in(facts, it));
    }
    let anchors = facts.graph.outgoing(facts.graph.symbol(id)).filter(|edge| edge.kind == EdgeKind::Part);
    let mut types = anchors.filter_map(|edge| facts.graph.symbol_at(edge.to));
    types
        .find(|&it| facts.symbol(it).file == symbol.file && facts.symbol(it).kind.is_type())
        .or(symbol.container)
}

/// What goes with a type, but stands beside it.
fn extensions(facts: &Facts, id: SymbolId) -> Vec<SymbolId> {
    if !facts.symbol(id).kind.is_type() {
        return Vec::new();
    }
    let parts = |of: SymbolId| {
        let edges = facts.graph.incoming(facts.graph.symbol(of)).filter(|edge| edge.kind == EdgeKind::Part);
        edges.filter_map(|edge| facts.graph.symbol_at(edge.from))
    };
    // An extension that is not written out leaves its members to stand for it.
    let beside = BTreeSet::from_iter(parts(id).flat_map(|it| parts(it).chain([it])));
    beside
        .into_iter()
        .filter(|&it| facts.symbol(it).container != Some(id) && stands_in(facts, it) == Some(id))
        .collect()
}
