//! The last step of grading: C4, for a claim that telemetry or a proof agrees with.

use arrears_model::{
    ActionKind, Check, CheckResult, Claim, Facts, Locus, Node, NodeId, PROOF, Status, Tier, UsageEvidence,
    Verdict,
};
use rustc_hash::FxHashMap;

use crate::graded::Graded;
use crate::liveness::Liveness;
use crate::rules::Basis;
use crate::{checks, sites};

pub fn weigh_telemetry(liveness: &Liveness, node: NodeId, basis: Basis, claim: &mut Claim) {
    let facts = liveness.facts;
    let (Node::Symbol(symbol), Basis::Unused(_) | Basis::OwnTestsOnly) = (facts.graph.node(node), basis)
    else {
        return;
    };
    let declarations = sites::declarations(facts, symbol);
    let Some(source) = facts
        .observations
        .idle
        .get(&symbol)
        .filter(|_| declarations.iter().all(|it| facts.observations.idle.contains_key(it)))
    else {
        return;
    };
    let saw = format!("In production its file ran and its body did not, according to {source}.");
    if !claim.checks.iter().any(|it| it.name == checks::RUNTIME) {
        claim.checks.push(Check::new(checks::RUNTIME, CheckResult::Passed, &saw));
    }
    if liveness.cleared.contains(&node) {
        claim.resolved_flags.append(&mut claim.safety_flags);
        claim.reason = format!("{} But {}", claim.reason, saw.replacen("In", "in", 1));
        (claim.status, claim.settled_by) = (Status::Finding, None);
    } else if claim.status == Status::Finding {
        claim.reason = format!("{} {saw}", claim.reason);
    } else {
        return;
    }
    (claim.tier, claim.usage_evidence) = (Some(Tier::C4), UsageEvidence::RuntimeTelemetry);
}

pub fn weigh_earlier_proofs(facts: &Facts, graded: &mut [Graded]) {
    let failed = &facts.observations.failed;
    // To delete a file or a type is to delete what it holds.
    let holding: FxHashMap<_, _> =
        failed.iter().flat_map(|(&node, check)| facts.holders(node).map(move |it| (it, check))).collect();
    for Graded { node, claim, .. } in graded.iter_mut().filter(|it| it.claim.status == Status::Finding) {
        let inside = holding.get(node).copied().filter(|_| claim.action != ActionKind::DropExport);
        let is_proven = claim.checks.iter().any(|it| it.name == PROOF && it.result == CheckResult::Passed);
        if let Some(Check { detail, output, .. }) =
            failed.get(node).or(inside).filter(|_| !is_proven).cloned()
        {
            claim.checks.retain(|it| it.name != PROOF);
            weigh_proof(claim, &Verdict::Refuted { detail, output: output.unwrap_or_default() });
        }
    }
}

/// A proof never resolves a flag, so it bears only on what has passed grading.
pub fn weigh_proof(claim: &mut Claim, verdict: &Verdict) {
    if claim.status != Status::Finding || claim.locus != Locus::DeadCode {
        return;
    }
    claim.checks.push(match verdict {
        Verdict::Proven(detail) => {
            (claim.tier, claim.reason) = (Some(Tier::C4), format!("{} {detail}", claim.reason));
            Check::new(PROOF, CheckResult::Passed, detail)
        }
        Verdict::Refuted { detail, output } => {
            (claim.status, claim.tier, claim.reason) = (Status::Retained, None, detail.clone());
            Check { output: Some(output.clone()), ..Check::new(PROOF, CheckResult::Refuted, detail) }
        }
        Verdict::Unproven(detail) => Check::new(PROOF, CheckResult::Skipped, detail),
    });
}
