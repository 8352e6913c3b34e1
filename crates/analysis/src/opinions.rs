//! What a judge's word does to claims. It can weaken one or propose one, and can never make a finding.

use std::collections::BTreeMap;

use arrears_model::judge::{CHECK, SCOUTED};
use arrears_model::{
    ActionKind, Cause, Check, CheckResult, Claim, ClaimId, EdgeKind, FileId, Lens, Locus, Node, NodeId,
    SafetyFlag, Standing, Status, SymbolKind, Tier, UsageEvidence,
};
use rustc_hash::FxHashSet;

use crate::graded::Graded;
use crate::grading;
use crate::rules::{self, Draft};
use crate::survey::Survey;
use crate::{Validation, shape_checks, sites, trace};

/// Each holds its reason.
#[derive(Clone)]
pub enum Opinion {
    Stands(String),
    Doubts(SafetyFlag, String),
    Refutes(String),
}

impl Opinion {
    /// The one that a claim of an earlier run records.
    fn of(claim: &Claim) -> Option<Self> {
        let Check { result, detail, .. } = claim.checks.iter().rfind(|it| it.name == CHECK)?.clone();
        Some(match result {
            CheckResult::Refuted => Self::Refutes(detail),
            CheckResult::Flagged => Self::Doubts(*claim.safety_flags.first()?, detail),
            CheckResult::Passed | CheckResult::Skipped => Self::Stands(detail),
        })
    }

    fn apply(self, claim: &mut Claim) {
        let (result, detail) = match self {
            Self::Stands(detail) => (CheckResult::Passed, detail),
            Self::Refutes(detail) => {
                (claim.status, claim.tier, claim.reason) = (Status::Retained, None, detail.clone());
                (CheckResult::Refuted, detail)
            }
            Self::Doubts(flag, detail) => {
                (claim.status, claim.tier, claim.reason) =
                    (Status::NeedsMeasurement, Some(Tier::C2), detail.clone());
                claim.settled_by = Some("Read the lines that the judge cites.".to_owned());
                claim.safety_flags = vec![flag];
                (CheckResult::Flagged, detail)
            }
        };
        claim.checks.push(Check::new(CHECK, result, detail));
    }
}

impl Validation<'_> {
    /// Only a claim that has passed grading is affected.
    pub fn weigh_opinions(&mut self, opinions: &BTreeMap<ClaimId, Opinion>) {
        let mut spared = Vec::new();
        for Graded { claim, node, .. } in
            self.graded.iter_mut().filter(|it| it.claim.status == Status::Finding)
        {
            opinions.get(&claim.id).cloned().into_iter().for_each(|it| it.apply(claim));
            spared
                .extend((claim.status != Status::Finding && claim.locus == Locus::DeadCode).then_some(*node));
        }
        // If that code stays, so must all that it uses, and all that holds it.
        let needed = self.needed_by(spared);
        for Graded { claim, node, .. } in &mut self.graded {
            if claim.status == Status::Finding && claim.is_removal() && needed.contains(node) {
                let reason = "Code that the judge has spared uses it.".to_owned();
                Opinion::Doubts(SafetyFlag::IndirectConsumer, reason).apply(claim);
                claim.settled_by = Some("Settle the claim on that code first.".to_owned());
            }
        }
    }

    fn needed_by(&self, spared: Vec<NodeId>) -> FxHashSet<NodeId> {
        let (facts, graph) = (self.liveness.facts, &self.liveness.facts.graph);

        let mut pending = Vec::from_iter(spared.iter().flat_map(|&it| facts.contents(it).chain([it])));
        let mut needed = FxHashSet::from_iter(pending.iter().copied());
        while let Some(node) = pending.pop() {
            let used = graph
                .outgoing(node)
                .filter(|it| it.kind < EdgeKind::Declared || it.kind > EdgeKind::Exposed)
                .map(|it| it.to);
            // What was live has been followed already.
            let next = used
                .chain(facts.container_of(node))
                .filter(|&it| graph.is_group(it) || !self.liveness.is_in_product(it));
            pending.extend(next.filter(|&it| needed.insert(it)));
        }
        needed
    }

    /// Puts a lead about the declaration or the file at a line through the checks. False if no claim can be about that.
    pub fn admit(&mut self, lens: Lens, (file, line): (FileId, u32), statement: String) -> bool {
        let facts = self.liveness.facts;
        let holds = |&id: &_| {
            let symbol = facts.symbol(id);
            (symbol.extent.start_line.max(1)..=symbol.extent.end_line).contains(&line)
                && symbol.kind != SymbolKind::Field
        };
        let innermost =
            facts.file(file).symbol_ids().filter(holds).min_by_key(|&it| facts.symbol(it).extent.lines());
        let is_subject = facts.file(file).is_subject() && facts.file(file).language.is_some();
        let node = innermost.map_or(facts.graph.file(file), |it| facts.graph.symbol(it));
        is_subject.then(|| self.admit_node(lens, node, statement)).is_some()
    }

    fn admit_node(&mut self, lens: Lens, node: NodeId, statement: String) {
        let (liveness, facts) = (&self.liveness, self.liveness.facts);
        let holders = Vec::from_iter(facts.holders(node));
        let is_known = |it: &Graded| {
            it.claim.lens == lens
                && (it.node == node
                    || it.claim.status == Status::Finding
                        && it.claim.is_removal()
                        && holders.contains(&it.node))
        };
        if self.graded.iter().any(is_known) {
            return;
        }
        let mut graded = grading::grade(liveness, Draft::scouted(liveness, lens, node, statement));
        let claim = &mut graded.claim;
        let subject =
            claim.sites.first().map(|it| format!("{} {:?}", it.file, it.symbol)).unwrap_or_default();
        (claim.id, claim.rule) =
            (ClaimId(crate::ids::fingerprint('c', &[SCOUTED, lens.as_str(), &subject])), SCOUTED.to_owned());
        (claim.lens, claim.locus) = (lens, lens.locus());
        (claim.cause, claim.action) = match (lens, facts.graph.node(node)) {
            (Lens::UnusedCode, Node::File(_)) => (Cause::NeverUsed, ActionKind::DeleteFile),
            (Lens::UnusedCode, _) => (Cause::NeverUsed, ActionKind::DeleteSymbol),
            (Lens::Redundancy, _) => (Cause::DuplicatedLogic, ActionKind::Merge),
            _ => (Cause::UnmatchedGenerality, ActionKind::Simplify),
        };
        let is_live = lens == Lens::UnusedCode && trace::standing(liveness, node) <= Standing::TestOnly;
        let path = if is_live { trace::path(liveness, node) } else { Vec::new() };
        if let (Some(first), Some(last)) = (path.first(), path.last()) {
            let reason = format!("{} A path leads there from {}.", last.how, first.site.file);
            claim.checks = vec![Check::new("reachability", CheckResult::Refuted, &reason)];
            (claim.status, claim.tier, claim.reason, claim.settled_by) =
                (Status::Retained, None, reason, None);
            claim.safety_flags.clear();
        } else if claim.status == Status::Finding {
            (claim.status, claim.tier, claim.usage_evidence) =
                (Status::NeedsMeasurement, Some(Tier::C1), UsageEvidence::None);
            claim.reason = format!("No check refutes it, and none can confirm it. {}", claim.statement);
            claim.settled_by = Some("Read the code, and decide whether the judge is right.".to_owned());
        }
        self.graded.push(graded);
    }

    /// What a judge proposed and held in an earlier run.
    pub fn recall_opinions(&mut self, claims: &[Claim]) {
        for claim in claims.iter().filter(|it| it.rule == SCOUTED) {
            let node =
                claim.sites.first().and_then(|it| sites::nodes_at(self.liveness.facts, it).first().copied());
            node.into_iter().for_each(|node| self.admit_node(claim.lens, node, claim.statement.clone()));
        }
        self.weigh_opinions(
            &claims.iter().filter_map(|it| Some((it.id.clone(), Opinion::of(it)?))).collect(),
        );
    }
}

impl Draft {
    /// It meets the checks of unused code, or else those that any claim about shape does.
    fn scouted(liveness: &crate::liveness::Liveness, lens: Lens, node: NodeId, statement: String) -> Self {
        let (facts, is_unused) = (liveness.facts, lens == Lens::UnusedCode);
        let mut case = rules::Case::default();
        if let Node::Symbol(symbol) = facts.graph.node(node) {
            case.evidence.extend(shape_checks::outside_use(&Survey::new(liveness, &[]), symbol));
        }
        Self {
            rule: if is_unused { rules::UNUSED_SYMBOL } else { &SHAPE },
            node,
            basis: rules::Basis::Unused(liveness.state(node)),
            cause: Cause::NeverUsed,
            statement,
            distinction: String::new(),
            sites: Vec::from_iter(sites::of(facts, node)),
            related: Vec::new(),
            burden: Default::default(),
            case: Some(Box::new(case)),
        }
    }
}

const SHAPE: rules::Rule = rules::Rule {
    name: SCOUTED,
    lens: Lens::OverAbstraction,
    action: ActionKind::Simplify,
    method: rules::Method::Shape {
        noun: "lead",
        obstacle: "A judge suggested it, and gave no edit.",
        checks: &[&shape_checks::OUTSIDE_USE],
        draft: |_| Vec::new(),
    },
    about: "",
    example: "",
};
