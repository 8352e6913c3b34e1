//! Groups the claims that need measurement by the question that each waits for.

use std::collections::BTreeMap;

use arrears_model::{Doubt, Facts, Status};
use rustc_hash::FxHashMap;

use crate::graded::Graded;

/// The questions of the selected claims, the most lines first. A claim that is in doubt only through another is
/// not listed, and adds its lines to the question at the start of its chain.
pub fn of(facts: &Facts, graded: &[Graded]) -> Vec<Doubt> {
    let waiting = Vec::from_iter(graded.iter().filter(|it| is_waiting(it)));
    let by_node = FxHashMap::from_iter(waiting.iter().map(|&it| (it.node, it)));
    let before = |it: &&Graded| facts.holders(it.user?).find_map(|it| by_node.get(&it).copied());
    let mut doubts = BTreeMap::new();
    for &own in &waiting {
        // Files can hold each other's users, and so form a circle.
        let mut chain = std::iter::successors(Some(own), before).take(waiting.len());
        let root = chain.find(|it| before(it).is_none()).unwrap_or(own);
        let Some(question) = &root.question else { continue };
        let doubt = doubts.entry(&question.id).or_insert_with(|| Doubt {
            id: question.id.clone(),
            question: question.text(),
            origin: question.origin.clone(),
            claims: Vec::new(),
            lines: 0,
        });
        doubt.lines += own.claim.burden.lines;
        doubt.claims.extend((root.node == own.node).then(|| own.claim.id.clone()));
    }
    let mut doubts = Vec::from_iter(doubts.into_values());
    doubts.sort_by_key(|it| std::cmp::Reverse((it.lines, it.claims.len())));
    doubts
}

pub fn is_waiting(graded: &Graded) -> bool {
    graded.is_selected && graded.claim.status == Status::NeedsMeasurement && graded.question.is_some()
}
