//! The doubts that production telemetry answers.

use arrears_model::{EdgeKind, Node, NodeId, SafetyFlag};
use rustc_hash::FxHashSet;

use crate::evidence::{Effect, Evidence};
use crate::liveness::{Liveness, State};

/// Functions that never ran, that only a hidden or dynamic caller could reach, and that no code which has
/// to stay refers to.
pub fn cleared(liveness: &Liveness) -> FxHashSet<NodeId> {
    let facts = liveness.facts;
    let is_answered = |evidence: &Evidence| {
        let effect = evidence.meaning.effect;
        effect != Effect::Blocks
            && matches!(effect.flag(), Some(SafetyFlag::DynamicDispatch | SafetyFlag::HiddenConsumer))
    };
    let idle = facts.observations.idle.keys().map(|&it| facts.graph.symbol(it));
    let mut cleared: FxHashSet<_> = idle
        .filter(|&node| {
            liveness.state(node) == State::Doubted
                && liveness.evidence_on(node).into_iter().all(is_answered)
                && liveness.inherited_doubt(node).is_some_and(|(_, origin)| is_answered(origin))
                // In a type that is itself in doubt, the claim is on the type.
                && facts.container_of(node).is_some_and(|it| liveness.state(it) != State::Doubted)
        })
        .collect();
    loop {
        let stays = |user: NodeId| liveness.state(user) != State::Dead && !cleared.contains(&user);
        let held = Vec::from_iter(cleared.iter().copied().filter(|&node| users(liveness, node).any(stays)));
        if held.is_empty() {
            return cleared;
        }
        held.iter().for_each(|node| _ = cleared.remove(node));
    }
}

/// The code that names a node, or may.
fn users<'a>(liveness: &'a Liveness, node: NodeId) -> impl Iterator<Item = NodeId> + 'a {
    let graph = &liveness.facts.graph;
    let direct = graph.incoming(node).filter(|edge| edge.kind.is_use());
    let groups = direct.clone().filter(|edge| graph.node(edge.from) == Node::Group);
    let by_name =
        groups.flat_map(|edge| graph.incoming(edge.from)).filter(|edge| edge.kind == EdgeKind::Maybe);
    direct.chain(by_name).map(|edge| edge.from).filter(|&it| !graph.is_group(it))
}
