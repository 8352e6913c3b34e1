//! What other checkouts use of this one. They are linked with it apart from the real analysis, so that
//! their names cannot capture its imports.

use arrears_model::{
    Edge, EdgeKind, Facts, Graph, Location, Name, Node, NodeId, Observation, ObservationKind, SymbolId,
    UNSEEN_HOST, paths,
};
use rustc_hash::FxHashSet;

/// `joint` has the repository's files where `own` has them, and a checkout under `folder`, which the user
/// knows as `name`.
pub fn observations(own: &Facts, joint: &Facts, folder: &str, name: &str) -> Vec<Observation> {
    let graph = &joint.graph;
    let ours = |node: NodeId| {
        let theirs = joint.file(joint.file_of(node)?);
        let file = own.file_id(&theirs.path)?;
        match graph.node(node) {
            Node::File(_) => Some(own.graph.file(file)),
            Node::Symbol(symbol) => {
                let id = own.file(file).symbols.start + (symbol.0 - theirs.symbols.start);
                own.file(file).symbols.contains(&id).then(|| own.graph.symbol(SymbolId(id)))
            }
            _ => None,
        }
    };
    let (mut seen, mut observations) = (FxHashSet::default(), Vec::new());
    for edge in graph.edges() {
        let Some(file) =
            joint.file_of(edge.from).filter(|&it| paths::is_within(&joint.file(it).path, folder))
        else {
            continue;
        };
        let source = || {
            Name::from(&format!("{name}{}", &joint.place(Location { file, line: edge.line })[folder.len()..]))
        };
        let observed = match edge.kind {
            EdgeKind::Candidate => ObservationKind::Called,
            kind if kind <= EdgeKind::Hook => ObservationKind::Used,
            _ => ObservationKind::Hinted,
        };
        let mut pending = vec![(edge.to, observed)];
        while let Some((node, observed)) = pending.pop() {
            if !seen.insert((node, observed)) {
                continue;
            }
            observations.extend(ours(node).map(|subject| Observation {
                subject,
                observed,
                source: source(),
            }));
            for next in graph.outgoing(node).filter(|it| graph.is_group(node) && it.kind.is_use()) {
                pending.push((
                    next.to,
                    if next.kind == EdgeKind::Candidate {
                        observed.max(ObservationKind::Called)
                    } else {
                        observed
                    },
                ));
            }
        }
    }
    observations
}

/// A library that a consumer imports needs no unseen host to explain it.
pub fn forget_hosts(facts: &mut Facts) {
    let used = facts.observations.seen.iter().filter(|it| it.observed == ObservationKind::Used);
    let imported: FxHashSet<_> =
        used.filter_map(|it| facts.file(facts.file_of(it.subject)?).package).collect();
    let is_explained = |edge: &&Edge| {
        let package = facts.file_of(edge.to).and_then(|it| facts.file(it).package);
        (edge.from, edge.kind, edge.note.as_deref()) == (Graph::OUTSIDE, EdgeKind::Whole, Some(UNSEEN_HOST))
            && package.is_some_and(|it| facts.package(it).library && imported.contains(&it))
    };
    if facts.graph.outgoing(Graph::OUTSIDE).any(|edge| is_explained(&edge)) {
        let edges = facts.graph.edges().iter().filter(|edge| !is_explained(edge)).copied().collect();
        facts.graph.connect(edges);
    }
}
