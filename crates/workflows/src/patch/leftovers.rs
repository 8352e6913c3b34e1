//! What becomes unused once a patch is made. The patched files are analysed as an overlay, and what that finds is
//! added to the patch, until it finds no more.

use std::collections::BTreeSet;

use arrears_analysis::{Chain, Request};
use arrears_fix::Editor;
use arrears_model::{Change, Claim, Facts, Lens, NodeId, PROOF, Removal, Rewrite, Status, judge};

use super::step::{Step, removal_of};
use crate::Result;
use crate::collect::Review;
use crate::edits::clash;
use crate::loader::{Wanted, drop_in_background};

pub(super) struct Leftovers<'a> {
    pub review: &'a Review<'a>,
    pub editor: &'a Editor<'a>,
    pub wants: &'a dyn Fn(&Claim) -> bool,
    /// Whether the changes of the whole patch may be made.
    pub allows: &'a dyn Fn(&[Change]) -> bool,
}

impl Leftovers<'_> {
    /// Gives each to the last of the steps that cause it, and returns the changes of them all.
    pub fn add_to(&self, steps: &mut [Step]) -> Result<Vec<Change>> {
        let mut changes = self.editor.changes(&removal_of(steps)).map_err(clash)?;
        let mut seen = BTreeSet::new();
        while !changes.is_empty() {
            let mut found = self.unused_after(&changes, steps)?;
            found.retain(|it| !self.causes(it, steps).is_empty() && seen.insert(it.claims[0].id.clone()));
            let mut take = |chains: &[Chain]| {
                let mut wider = removal_of(steps);
                chains.iter().for_each(|it| wider.add(&it.removal));
                let Some(after) = self.editor.changes(&wider).ok().filter(|it| (self.allows)(it)) else {
                    return false;
                };
                changes = after;
                for chain in chains {
                    let mut causes = self.causes(chain, steps);
                    let step = &mut steps[causes.pop_last().unwrap_or_default()];
                    step.needs.extend(causes);
                    step.removal.add(&chain.removal);
                    step.leftovers.extend(chain.claims.iter().cloned());
                }
                true
            };
            if found.is_empty() || !take(&found) && found.chunks(1).filter(|&it| take(it)).count() == 0 {
                break;
            }
        }
        Ok(changes)
    }

    /// With the nodes that their code has before the patch.
    fn unused_after(&self, changes: &[Change], steps: &[Step]) -> Result<Vec<Chain>> {
        let Review { facts: before, snapshot, loader, settings, request, validation, .. } = self.review;
        let wanted = Wanted { shapes: true, ..Wanted::default() };
        let mut after = loader.facts(&snapshot.overlaid(changes), settings, wanted)?;
        after.observations = before.observations.carried_over(|node| after.counterparts(before, node));

        // What was a finding already was not chosen, and what a proof or a judge spared stays.
        let chosen = BTreeSet::from_iter(steps.iter().flat_map(Step::all_claims).map(|it| &it.id));
        let is_spared = |claim: &&Claim| {
            let was_examined = claim.checks.iter().any(|it| it.name == PROOF || it.name == judge::CHECK);
            claim.lens == Lens::UnusedCode
                && !chosen.contains(&claim.id)
                && (claim.status == Status::Finding || was_examined)
        };
        let spared =
            Vec::from_iter(validation.claims().filter(is_spared).filter_map(|it| validation.subject(&it.id)));
        let request = Request { lenses: &[Lens::UnusedCode], ..**request };
        let chains = arrears_analysis::scout(&after, &request)
            .validate()
            .chains(|it| it.is_removal() && (self.wants)(it));
        let moved_back = chains.into_iter().filter(|it| it.obstacle.is_none()).filter_map(|chain| {
            let removal =
                Removal { nodes: moved_back(before, &after, &chain.removal.nodes)?, ..Removal::default() };
            spared.iter().all(|&it| !removal.takes(before, it)).then_some(Chain { removal, ..chain })
        });
        let found = moved_back.collect();
        drop_in_background(after);
        Ok(found)
    }

    /// The steps that take out or rewrite code which refers to a chain, or code in a file of the chain.
    fn causes(&self, chain: &Chain, steps: &[Step]) -> BTreeSet<usize> {
        let (facts, graph) = (self.review.facts, &self.review.facts.graph);
        let nodes = Vec::from_iter(chain.removal.nodes.iter().flat_map(|&it| facts.contents(it).chain([it])));
        let direct = Vec::from_iter(nodes.iter().flat_map(|&it| graph.incoming(it)).map(|it| it.from));
        let by_name = direct
            .iter()
            .filter(|&&it| graph.is_group(it))
            .flat_map(|&it| graph.incoming(it))
            .map(|it| it.from);
        let users = BTreeSet::from_iter(direct.iter().copied().chain(by_name).chain(nodes));
        let is_cause = |step: &Step| {
            let rewritten = step.removal.rewrites.iter().flat_map(|rewrite| match *rewrite {
                Rewrite::DropBranch(index) => vec![facts.constant_branches[index].owner],
                Rewrite::DropParameter { function, .. } => {
                    let calls = facts.shapes.routine(function).into_iter().flat_map(|it| &it.calls);
                    calls.map(|it| it.caller).chain([graph.symbol(function)]).collect()
                }
                Rewrite::Move { .. } | Rewrite::Redirect { .. } => Vec::new(),
            });
            // An import belongs to its file, and goes with the last code there that needs it.
            let homes =
                step.removal.nodes.iter().filter_map(|&it| facts.file_of(it)).map(|it| graph.file(it));
            users.iter().any(|&it| step.removal.takes(facts, it))
                || rewritten.chain(homes).any(|it| users.contains(&it))
        };
        (0..steps.len()).filter(|&at| is_cause(&steps[at])).collect()
    }
}

/// Only names tell the nodes of two versions apart, so those that share one must all be among `nodes`.
fn moved_back(before: &Facts, after: &Facts, nodes: &BTreeSet<NodeId>) -> Option<BTreeSet<NodeId>> {
    let each = nodes.iter().map(|&node| {
        let is_whole = after.counterparts(after, node).iter().all(|it| nodes.contains(it));
        Some(before.counterparts(after, node)).filter(|it| is_whole && !it.is_empty())
    });
    Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}
