//! What has to go with a claim for the code to stay whole.

use std::collections::BTreeMap;

use arrears_model::{
    ActionKind, Claim, EdgeKind, Facts, Node, NodeId, Removal, Rewrite, Status, SymbolKind, SymbolTraits,
    Visibility,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graded::Graded;
use crate::liveness::{Liveness, State};
use crate::sites;

/// Claims that are carried out together or not at all.
#[derive(Clone, Default)]
pub struct Chain {
    pub claims: Vec<Claim>,
    pub removal: Removal,
    /// Why they cannot be, as a clause.
    pub obstacle: Option<String>,
}

/// The chains of the `wanted` claims. Each holds the dead code that refers to them too, and the private code
/// that only they use.
pub fn of(liveness: &Liveness, graded: &[Graded], wanted: impl Fn(&Graded) -> bool) -> Vec<Chain> {
    let facts = liveness.facts;
    let passed: Vec<_> =
        graded.iter().filter(|it| it.claim.status == Status::Finding && it.claim.has_patch()).collect();
    let mut links: Vec<_> = passed.iter().map(|it| link(facts, it)).collect();
    let mut claims: FxHashMap<NodeId, Vec<usize>> = FxHashMap::default();
    for (position, link) in links.iter().enumerate().filter(|(_, it)| it.removal.rewrites.is_empty()) {
        link.removal.nodes.iter().for_each(|&node| claims.entry(node).or_default().push(position));
    }

    let mut pending = Vec::from_iter((0..passed.len()).filter(|&it| wanted(passed[it])));
    let mut taken: FxHashSet<_> = pending.iter().copied().collect();
    let mut joined = UnionFind::new(passed.len());
    let mut private = private_users(facts, &passed, &claims);
    loop {
        // A compiler may refuse private code that has lost its last user.
        if pending.is_empty() {
            let stranded = private.extract_if(.., |it| it.1.iter().all(|user| taken.contains(user)));
            pending.extend(stranded.map(|it| it.0).filter(|it| !taken.contains(it)));
            taken.extend(&pending);
        }
        let Some(position) = pending.pop() else { break };
        // A rewrite sees to the users of what it removes.
        let own =
            links[position].removal.nodes.iter().copied().filter(|_| passed[position].rewrites.is_empty());
        // Claims can share a test, which then goes only if all of them do.
        let mut users: Vec<_> =
            own.clone().flat_map(|node| users(facts, node)).chain(own.map(|it| (it, false))).collect();
        while let Some((user, is_certain)) = users.pop() {
            let mut holders = facts.holders(user);
            if let Some(others) = holders.find_map(|it| claims.get(&it)) {
                for &other in others {
                    joined.union(position, other);
                    pending.extend(taken.insert(other).then_some(other));
                }
            } else if is_in_extension(facts, user) && liveness.state(user) == State::Dead {
                // It only adds to a type that goes, and so has no claim of its own.
                let is_new = links[position].removal.nodes.insert(user);
                users.extend(self::users(facts, user).into_iter().filter(|_| is_new));
            } else if is_synthetic(facts, user) && liveness.state(user) == State::Dead {
                // The compiler writes it, as it does the `ordinal` of an enum.
            } else if let Some(site) = sites::of(facts, user).filter(|_| is_certain) {
                let name = site.symbol.map_or(site.file.clone(), |it| format!("`{it}` in {}", site.file));
                links[position].obstacle = Some(format!("{name} refers to it, and is not a finding"));
            }
        }
    }

    let mut chains = BTreeMap::<_, Chain>::new();
    for (position, link) in links.into_iter().enumerate().filter(|(it, _)| taken.contains(it)) {
        let chain = chains.entry(joined.find(position)).or_default();
        chain.claims.extend(link.claims);
        chain.removal.add(&link.removal);
        chain.obstacle = chain.obstacle.take().or(link.obstacle);
    }
    chains.into_values().collect()
}

/// Each claim on a private symbol that only other claims use, with those.
fn private_users(
    facts: &Facts,
    passed: &[&Graded],
    claims: &FxHashMap<NodeId, Vec<usize>>,
) -> Vec<(usize, Vec<usize>)> {
    let is_private = |it: &Graded| {
        let symbol = facts.graph.symbol_at(it.node).filter(|_| it.claim.action == ActionKind::DeleteSymbol);
        symbol.is_some_and(|it| facts.symbol(it).visibility == Visibility::Private)
    };
    let with_users = |position: usize| {
        let users = users(facts, passed[position].node).into_iter().filter(|it| it.1);
        let holders = users.map(|it| facts.holders(it.0).find_map(|it| claims.get(&it)));
        let holders = holders.collect::<Option<Vec<_>>>()?.into_iter().flatten().copied();
        let others = Vec::from_iter(holders.filter(|&it| it != position));
        (!others.is_empty()).then_some((position, others))
    };
    (0..passed.len()).filter(|&it| is_private(passed[it])).filter_map(with_users).collect()
}

fn link(facts: &Facts, graded: &Graded) -> Chain {
    let mut removal = Removal::default();
    removal.rewrites.extend(&graded.rewrites);
    match facts.graph.node(graded.node) {
        _ if !graded.rewrites.is_empty() => {
            removal.nodes.extend(graded.rewrites.iter().filter_map(|it| match *it {
                Rewrite::Redirect { from, .. } => Some(facts.graph.symbol(from)),
                Rewrite::Move { dependency, .. } => Some(facts.graph.dependency(dependency)),
                Rewrite::DropBranch(_) | Rewrite::DropParameter { .. } => None,
            }))
        }
        Node::Resource(_) => _ = removal.nodes.insert(graded.node),
        Node::Symbol(symbol) if graded.claim.action == ActionKind::DropExport => {
            _ = removal.exports.insert(symbol)
        }
        _ => removal.nodes.extend(graded.claim.sites.iter().flat_map(|site| sites::nodes_at(facts, site))),
    }
    Chain { claims: vec![graded.claim.clone()], removal, obstacle: None }
}

fn is_synthetic(facts: &Facts, node: NodeId) -> bool {
    facts.graph.symbol_at(node).is_some_and(|it| facts.symbol(it).traits.contains(SymbolTraits::SYNTHETIC))
}

fn is_in_extension(facts: &Facts, node: NodeId) -> bool {
    matches!(facts.graph.node(node), Node::Symbol(it) if facts.outwards(it).any(|it| facts.symbol(it).kind == SymbolKind::Extension))
}

/// The code that refers to a node or to something in it, and whether that is certain to break without it.
fn users(facts: &Facts, whole: NodeId) -> Vec<(NodeId, bool)> {
    let graph = &facts.graph;

    let mut users = Vec::new();
    for node in facts.contents(whole).chain([whole]) {
        for edge in graph.incoming(node) {
            match (graph.node(edge.from), edge.kind) {
                (Node::Group, _) if node == whole => {
                    users.extend(
                        graph
                            .incoming(edge.from)
                            .filter(|it| it.kind == EdgeKind::Maybe)
                            .map(|it| (it.from, false)),
                    );
                }
                (Node::Outside | Node::Group | Node::Surface(_), _) => {}
                (_, EdgeKind::Use | EdgeKind::Write | EdgeKind::Override)
                    if node != whole || !matches!(graph.node(node), Node::File(_)) =>
                {
                    users.push((edge.from, true));
                }
                (_, EdgeKind::Part | EdgeKind::Load | EdgeKind::Run | EdgeKind::Use | EdgeKind::Required) => {
                    users.push((edge.from, false))
                }
                // What it overrides may demand it.
                (_, EdgeKind::Candidate) if node == whole => users.push((edge.from, false)),
                _ => {}
            }
        }
    }
    users
}
