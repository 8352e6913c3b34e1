//! From [`Facts`] to graded claims and ranked findings. This crate does no I/O.
//!
//! Rules make leads, checks try to refute them, and only grading makes a finding.
//!
//! **Internal.** This API changes without notice.

mod action;
pub mod analyze;
mod answers;
pub mod archive;
pub mod boundaries;
mod cautions;
mod chains;
mod checks;
mod cluster;
mod co_evolution;
mod copies;
pub mod defers;
mod doubts;
mod evidence;
mod graded;
mod grading;
pub mod hot_files;
mod ids;
mod liveness;
mod manual;
mod missed_fix;
mod opinions;
mod path_pattern;
mod payoff;
mod promises;
pub mod prospect;
mod question;
mod reach;
pub mod retire;
mod rules;
mod second_source;
pub mod sensors;
mod settled;
mod shape_checks;
mod sites;
mod survey;
pub mod sweep;
mod telemetry;
mod title;
mod topics;
mod trace;
pub mod triage;

use std::collections::BTreeMap;

use arrears_model::{
    Answer, Claim, ClaimId, Doubt, Explanation, Facts, FileId, Finding, Keep, Lead, Lens, NodeId,
    Observation, ObservationKind, Order, Settings, Site, Standing, Verdict, Weights,
};
use jiff::civil::Date;
use rayon::prelude::*;

pub use chains::Chain;
pub use checks::kept_by;
pub use manual::{RulePage, rule_pages};
pub use opinions::Opinion;
pub use path_pattern::PathPattern;

use graded::Graded;
use liveness::{Liveness, Plain};
use rules::{Basis, Draft, Method, Rule};
use settled::Settled;
use survey::Survey;

pub struct Request<'a> {
    pub lenses: &'a [Lens],
    pub keeps: &'a [Keep],
    pub answers: &'a [Answer],
    /// Decides which keeps have expired.
    pub today: Date,
}

impl<'a> Request<'a> {
    pub fn new(lenses: &'a [Lens], settings: &'a Settings, today: Date) -> Self {
        Self { lenses, keeps: &settings.keep, answers: &settings.settle, today }
    }
}

/// What the rules suspect.
pub struct Scouting<'a> {
    liveness: Liveness<'a>,
    drafts: Vec<(&'static Rule, Vec<Draft>)>,
}

/// The claims, graded.
pub struct Validation<'a> {
    liveness: Liveness<'a>,
    graded: Vec<Graded>,
}

pub fn scout<'a>(facts: &'a Facts, request: &Request<'a>) -> Scouting<'a> {
    let mut liveness = Liveness::new(facts, request, Plain::new(facts), Settled::default());
    if !request.answers.is_empty() {
        // An answer names claims, so it takes the claims without it to tell which items it is about.
        let drafts =
            rules::of(&[Lens::UnusedCode, Lens::UnusedResources]).flat_map(|rule| match rule.method {
                Method::Reach { draft, .. } => draft(&liveness),
                Method::Shape { .. } => Vec::new(),
            });
        let unused = drafts.filter(|it| matches!(it.basis, Basis::Unused(_) | Basis::OwnTestsOnly));
        let settled =
            answers::settle(&liveness, unused.map(|it| (grading::id(&it), it.node)), request.answers);
        liveness = Liveness::new(facts, request, liveness.plain, settled);
    }
    liveness.cleared = telemetry::cleared(&liveness);
    let survey = Survey::new(&liveness, request.lenses);
    let draft = |rule: &'static Rule| match rule.method {
        Method::Reach { draft, .. } => (rule, draft(&liveness)),
        Method::Shape { draft, .. } => (rule, rules::numbered(draft(&survey))),
    };
    let drafts = Vec::from_iter(rules::of(request.lenses)).into_par_iter().map(draft).collect();
    Scouting { liveness, drafts }
}

impl<'a> Scouting<'a> {
    pub fn leads(&self) -> Vec<Lead> {
        let leads = self.drafts.iter().flat_map(|(rule, drafts)| {
            let sites = match rule.method {
                Method::Reach { scout, .. } => scout(self.liveness.facts, &self.liveness.plain),
                Method::Shape { .. } => drafts.iter().filter_map(|it| it.sites.first().cloned()).collect(),
            };
            sites.into_iter().map(|site| Lead { rule: rule.name.to_owned(), site })
        });
        leads.collect()
    }

    pub fn validate(self) -> Validation<'a> {
        let mut validation = self.validate_for_a_proof();
        validation.weigh_earlier_proofs();
        validation
    }

    /// Leaves out what earlier proofs found, so that it is tested again.
    pub fn validate_for_a_proof(self) -> Validation<'a> {
        let drafts: Vec<_> = self.drafts.into_iter().flat_map(|(_, drafts)| drafts).collect();
        let graded = drafts.into_par_iter().map(|draft| grading::grade(&self.liveness, draft)).collect();
        Validation { liveness: self.liveness, graded }
    }
}

impl Validation<'_> {
    pub fn claims(&self) -> impl Iterator<Item = &Claim> + Clone {
        self.graded.iter().map(|graded| &graded.claim)
    }

    /// For what history adds to claims, which cannot change their status.
    pub fn annotate(&mut self, each: impl FnMut(&mut Claim)) {
        self.graded.iter_mut().map(|it| &mut it.claim).for_each(each);
    }

    /// Narrows the claims to those that `select` accepts. It may also fill in their owners.
    pub fn select(&mut self, mut select: impl FnMut(&mut Claim) -> bool) {
        self.graded.iter_mut().for_each(|graded| graded.is_selected = select(&mut graded.claim));
    }

    /// How to carry out those of the selected claims that are `wanted`, passed grading and have a patch.
    pub fn chains(&self, wanted: impl Fn(&Claim) -> bool) -> Vec<Chain> {
        chains::of(&self.liveness, &self.graded, |graded| graded.is_selected && wanted(&graded.claim))
    }

    /// The files that certainly run, in the product or its tests.
    pub fn files_in_use(&self) -> impl Iterator<Item = FileId> {
        let facts = self.liveness.facts;
        (0..facts.files.len()).map(FileId::new).filter(|&it| self.liveness.is_in_use(facts.graph.file(it)))
    }

    pub fn weigh_proof(&mut self, verdicts: &BTreeMap<ClaimId, Verdict>) {
        for Graded { claim, .. } in &mut self.graded {
            verdicts
                .get(&claim.id)
                .into_iter()
                .for_each(|verdict| second_source::weigh_proof(claim, verdict));
        }
    }

    /// Retains the findings that would take out what an earlier proof could not.
    pub fn weigh_earlier_proofs(&mut self) {
        second_source::weigh_earlier_proofs(self.liveness.facts, &mut self.graded);
    }

    /// Whether it says that code ran which no plain reference reaches.
    pub fn is_unexplained(&self, observation: &Observation) -> bool {
        match observation.observed {
            ObservationKind::RanInTests => !self.liveness.is_referenced(observation.subject),
            ObservationKind::RanInProduction => {
                !self.liveness.plain.is_used(self.liveness.facts, observation.subject)
            }
            _ => false,
        }
    }

    /// The node that a claim is about.
    pub fn subject(&self, id: &ClaimId) -> Option<NodeId> {
        self.graded.iter().find(|graded| graded.claim.id == *id).map(|graded| graded.node)
    }

    /// `None` if the node only stands for others.
    pub fn explain(&self, node: NodeId) -> Option<Explanation> {
        let (liveness, facts) = (&self.liveness, self.liveness.facts);
        let (subject, standing) = (sites::of(facts, node)?, trace::standing(liveness, node));
        let claims_on = |node: NodeId, site: Site| {
            let on_it = self.graded.iter().filter(|it| {
                it.node == node
                    || it.claim.subjects().contains(&site)
                    || it.claim.sites.contains(&site) && it.claim.is_removal()
            });
            Vec::from_iter(on_it.map(|it| it.claim.clone()))
        };
        // What is unused along with its container has no claim of its own.
        let holders = facts.holders(node);
        let alike = holders.filter(|&it| {
            it == node || standing != Standing::Live && trace::standing(liveness, it) == standing
        });
        let claims =
            alike.filter_map(|it| Some(claims_on(it, sites::of(facts, it)?))).find(|it| !it.is_empty());
        let path = if standing <= Standing::TestOnly { trace::path(liveness, node) } else { Vec::new() };
        Some(Explanation {
            schema: Explanation::SCHEMA,
            subject,
            standing,
            path,
            claims: claims.unwrap_or_default(),
        })
    }

    /// Clusters and ranks the selected claims.
    pub fn rank(&mut self, weights: &Weights, order: Order) -> Vec<Finding> {
        let weight = |graded: &Graded| cluster::materiality(&graded.claim.burden, weights);
        self.graded.sort_by(|a, b| a.claim.status.cmp(&b.claim.status).then(weight(b).total_cmp(&weight(a))));
        cluster::findings(self.liveness.facts, &self.graded, weights, order)
    }

    /// The questions behind the selected claims.
    pub fn doubts(&self) -> Vec<Doubt> {
        doubts::of(self.liveness.facts, &self.graded)
    }

    /// Leaves out the claims that are in doubt only through another, which stands for them in `doubts`.
    pub fn hide_chains(&mut self, doubts: &[Doubt]) {
        let listed = rustc_hash::FxHashSet::from_iter(doubts.iter().flat_map(|it| &it.claims));
        let waiting = self.graded.iter_mut().filter(|it| doubts::is_waiting(it));
        waiting.for_each(|it| it.is_selected = listed.contains(&it.claim.id));
    }

    /// The selected claims.
    pub fn into_claims(self) -> Vec<Claim> {
        self.graded.into_iter().filter(|graded| graded.is_selected).map(|graded| graded.claim).collect()
    }
}
