//! What the answers in arrears.toml mean for the items that they are about.

use arrears_model::{Answer, ClaimId, NodeId};
use rustc_hash::FxHashMap;

use crate::evidence::{Effect, Evidence};
use crate::liveness::{Liveness, State};
use crate::question::Question;
use crate::settled::Settled;

/// `liveness` and `claims` are as they would be with no answer.
pub fn settle<'a>(
    liveness: &Liveness,
    claims: impl Iterator<Item = (ClaimId, NodeId)>,
    answers: &'a [Answer],
) -> Settled<'a> {
    let mut by_claim: FxHashMap<&ClaimId, Vec<&Answer>> = FxHashMap::default();
    for answer in answers {
        answer.claims.iter().for_each(|claim| by_claim.entry(claim).or_default().push(answer));
    }
    let mut settled = Settled::default();
    for (given, node) in claims.filter_map(|(id, node)| Some((by_claim.get(&id)?, node))) {
        let unused = given.rsplit(|it| it.used).next().unwrap_or_default();
        let Some(&last) = unused.last() else {
            settled.used.extend(given.last().map(|&it| (node, it)));
            continue;
        };
        let answered = Vec::from_iter(unused.iter().filter_map(|it| it.question.as_deref()));
        let is_open = |it: &&Evidence| !is_among(liveness, &answered, it, node);
        if answered.len() == unused.len() && doubts_within(liveness, node).iter().any(is_open) {
            settled.answered.insert(node, answered);
        } else {
            free(&mut settled, liveness, node, last);
        }
    }
    settled
}

fn free<'a>(settled: &mut Settled<'a>, liveness: &Liveness, item: NodeId, answer: &'a Answer) {
    let facts = liveness.facts;
    let mut pending = Vec::from_iter(facts.contents(item).chain([item]));
    settled.unused.extend(&pending);
    while let Some(node) = pending.pop() {
        let was_in_doubt = matches!(liveness.state(node), State::Doubted | State::TestOnly { doubted: true });
        if was_in_doubt && !settled.freed.contains_key(&node) {
            settled.freed.insert(node, answer);
            pending.extend(facts.graph.outgoing(node).map(|edge| edge.to));
        }
    }
}

/// Drops the doubts about `node` that are answered. If that leaves none, a doubt about its contents stands in.
pub fn leave_open<'l>(liveness: &'l Liveness, node: NodeId, found: &mut Vec<&'l Evidence>) {
    let Some(answered) = liveness.settled.answered.get(&node) else { return };
    let is_open = |it: &&Evidence| is_a_doubt(it) && !is_among(liveness, answered, it, node);
    found.retain(is_open);
    if found.is_empty() {
        found.extend(doubts_within(liveness, node).into_iter().find(is_open));
    }
}

fn is_a_doubt(evidence: &Evidence) -> bool {
    evidence.meaning.effect != Effect::Refutes
}

fn is_among(liveness: &Liveness, questions: &[&str], evidence: &Evidence, node: NodeId) -> bool {
    questions.contains(&Question::raised_by(liveness.facts, evidence, node).id.as_str())
}

/// To delete an item is to delete what it holds, so a doubt about any of that is one about the item.
fn doubts_within<'l>(liveness: &'l Liveness, item: NodeId) -> Vec<&'l Evidence> {
    let nodes = std::iter::once(item).chain(liveness.facts.contents(item));
    nodes.flat_map(|node| liveness.every_evidence_on(node)).filter(|it| is_a_doubt(it)).collect()
}
