//! From [`Facts`] to graded claims and ranked findings. This crate does no I/O.
//!
//! Rules make leads, checks try to refute them, and only the gate makes a finding.
//!
//! **Internal.** This API changes without notice.

mod action;
mod checks;
mod cluster;
mod evidence;
mod gate;
mod liveness;
mod reach;
mod rules;
mod sites;

use arrears_model::{Claim, Facts, Finding, Keep, Lead, Lens, Order, Weights};
use jiff::civil::Date;
use rayon::prelude::*;

use gate::Graded;
use liveness::{Liveness, Plain};

pub struct Request<'a> {
    pub lenses: &'a [Lens],
    pub keeps: &'a [Keep],
    /// Decides which keeps have expired.
    pub today: Date,
}

/// What looks unused when only plain references are followed.
pub struct Scouting<'a> {
    facts: &'a Facts,
    request: &'a Request<'a>,
    plain: Plain,
}

pub struct Validation<'a> {
    facts: &'a Facts,
    graded: Vec<Graded>,
}

pub fn scout<'a>(facts: &'a Facts, request: &'a Request<'a>) -> Scouting<'a> {
    Scouting { facts, request, plain: Plain::new(facts) }
}

impl<'a> Scouting<'a> {
    pub fn leads(&self) -> Vec<Lead> {
        let leads = rules::of(self.request.lenses).flat_map(|rule| {
            (rule.scout)(self.facts, &self.plain)
                .into_iter()
                .map(|site| Lead { rule: rule.name.to_owned(), site })
        });
        leads.collect()
    }

    pub fn validate(self) -> Validation<'a> {
        let liveness = Liveness::new(self.facts, self.request, self.plain);
        let drafts: Vec<_> =
            rules::of(self.request.lenses).flat_map(|rule| (rule.draft)(&liveness)).collect();
        let graded = drafts.into_par_iter().map(|draft| gate::grade(&liveness, draft)).collect();
        Validation { facts: self.facts, graded }
    }
}

impl Validation<'_> {
    /// Clusters and ranks the claims that `select` accepts. It may also fill in their owners.
    pub fn rank(
        mut self,
        mut select: impl FnMut(&mut Claim) -> bool,
        weights: &Weights,
        order: Order,
    ) -> (Vec<Finding>, Vec<Claim>) {
        self.graded.retain_mut(|graded| select(&mut graded.claim));
        let weight = |graded: &Graded| cluster::materiality(&graded.claim.burden, weights);
        self.graded.sort_by(|a, b| a.claim.status.cmp(&b.claim.status).then(weight(b).total_cmp(&weight(a))));
        let findings = cluster::findings(self.facts, &self.graded, weights, order);
        (findings, self.graded.into_iter().map(|graded| graded.claim).collect())
    }
}
