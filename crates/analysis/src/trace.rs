//! Why an item is live: the shortest path to it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use arrears_model::{Edge, EdgeKind, Facts, FileTraits, Graph, Location, Node, NodeId, Role, Standing, Step};
use rustc_hash::FxHashMap;

use crate::evidence::{Effect, Evidence};
use crate::liveness::{Liveness, State};
use crate::sites;

/// Compared in order: a start in support code, observations, possible references, steps.
type Cost = [u32; 4];

#[derive(Clone, Copy)]
enum Link<'a> {
    Entry(&'a str),
    Edge(&'a Edge),
    Evidence(&'a Evidence),
}

pub fn standing(liveness: &Liveness, node: NodeId) -> Standing {
    let facts = liveness.facts;
    let state = match facts.graph.node(node) {
        Node::File(file) if !facts.file(file).traits.contains(FileTraits::PARSED) => {
            return Standing::NotAnalysed;
        }
        Node::File(file) => crate::rules::file_state(liveness, file),
        _ => liveness.state(node),
    };
    match state {
        State::Dead => Standing::Unused,
        State::Doubted if liveness.cleared.contains(&node) => Standing::Unused,
        State::Doubted => Standing::InDoubt,
        _ if liveness.is_in_product(node) => Standing::Live,
        _ => Standing::TestOnly,
    }
}

/// Searches backwards from the item, through the product alone if that reaches it.
pub fn path(liveness: &Liveness, target: NodeId) -> Vec<Step> {
    let (facts, in_product) = (liveness.facts, liveness.is_in_product(target));
    let may_pass = |node| if in_product { liveness.is_in_product(node) } else { liveness.is_in_use(node) };
    let mut entries = FxHashMap::<_, Vec<_>>::default();
    facts
        .entries
        .iter()
        .filter(|it| !in_product || it.role != Role::Test)
        .for_each(|it| entries.entry(it.node).or_default().push(it));

    let mut best: FxHashMap<NodeId, (Cost, NodeId, Link)> = FxHashMap::default();
    let mut queue = BinaryHeap::from_iter(may_pass(target).then_some(Reverse((Cost::default(), target))));
    while let Some(Reverse((cost, node))) = queue.pop().filter(|Reverse((_, node))| *node != Graph::OUTSIDE) {
        if best.get(&node).is_some_and(|known| known.0 < cost) {
            continue;
        }
        let starts = entries.get(&node).into_iter().flatten().map(|it| {
            (Graph::OUTSIDE, [u32::from(it.role == Role::Support), 0, 0, 0], Link::Entry(it.reason.as_str()))
        });
        let edges = facts.graph.incoming(node).filter(|edge| edge.kind.is_use()).map(|edge| {
            let is_possible = edge.kind >= EdgeKind::Maybe && !facts.graph.is_group(edge.from);
            (
                edge.from,
                [0, 0, u32::from(is_possible), u32::from(!facts.graph.is_group(edge.from))],
                Link::Edge(edge),
            )
        });
        let refutations = liveness.evidence_about(node).filter(|it| it.meaning.effect == Effect::Refutes);
        let observations = refutations
            .map(|it| (it.source, [u32::from(it.source == Graph::OUTSIDE), 1, 0, 1], Link::Evidence(it)));
        for (from, step, link) in
            starts.chain(edges).chain(observations).filter(|it| it.0 != target && may_pass(it.0))
        {
            let total = std::array::from_fn(|it| cost[it] + step[it]);
            if best.get(&from).is_none_or(|known| total < known.0) {
                best.insert(from, (total, node, link));
                queue.push(Reverse((total, from)));
            }
        }
    }

    let (mut steps, mut node, mut first_link) = (Vec::new(), Graph::OUTSIDE, None);
    while let Some(&(_, next, link)) = best.get(&node) {
        // What leads into a group says how its members are reached.
        let link = *first_link.get_or_insert(link);
        if let Some(site) = sites::of(facts, next) {
            steps.push(Step { site, how: describe(facts, link) });
            first_link = None;
        }
        node = next;
    }
    steps
}

fn describe(facts: &Facts, link: Link) -> String {
    let edge = match link {
        Link::Entry(reason) => return format!("It is an entry point ({reason})."),
        Link::Evidence(evidence) => return evidence.saw(facts),
        Link::Edge(edge) => edge,
    };
    let place = facts
        .file_of(edge.from)
        .filter(|_| edge.line > 0)
        .map(|file| facts.place(Location { file, line: edge.line }));
    let at = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let before = sites::of(facts, edge.from)
        .and_then(|it| it.symbol)
        .map_or("that file".to_owned(), |it| format!("`{it}`"));
    match edge.kind {
        EdgeKind::Maybe if matches!(facts.graph.node(edge.to), Node::Resource(_)) => match edge.note {
            Some(note) => format!("It may be asked for by {note}."),
            None => format!("A computed name or a word{at} may stand for it."),
        },
        EdgeKind::Write => format!("It is assigned to{at}."),
        EdgeKind::Load if edge.line == 0 => format!("It is loaded along with {before}."),
        EdgeKind::Load => format!("It is imported{at}."),
        EdgeKind::Run => format!("It is run{at}."),
        EdgeKind::Part => format!("It holds {before}."),
        EdgeKind::Override => format!("It is overridden by {before}."),
        EdgeKind::Candidate => format!("It overrides {before}."),
        EdgeKind::Hook => format!("The language or a framework uses it wherever {before} is in use."),
        EdgeKind::Maybe | EdgeKind::Includes => format!("Its name is used{at}, where the type is not known."),
        _ => format!("It is used{at}."),
    }
}
