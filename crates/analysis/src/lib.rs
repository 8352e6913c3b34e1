//! From [`Facts`] to graded claims and ranked findings. This crate does no I/O.
//!
//! Rules make leads, checks try to refute them, and only the gate makes a finding.
//!
//! **Internal.** This API changes without notice.

mod action;
mod challenges;
mod checks;
mod cluster;
mod copies;
mod evidence;
mod gate;
mod liveness;
mod manual;
mod reach;
mod rules;
mod sites;
mod survey;
mod title;

use arrears_model::{Claim, Facts, Finding, Keep, Lead, Lens, Order, Weights};
use jiff::civil::Date;
use rayon::prelude::*;

pub use manual::{RulePage, rule_pages};

use gate::Graded;
use liveness::{Liveness, Plain};
use rules::{Draft, Method, Rule};
use survey::Survey;

pub struct Request<'a> {
    pub lenses: &'a [Lens],
    pub keeps: &'a [Keep],
    /// Decides which keeps have expired.
    pub today: Date,
}

/// What the rules suspect.
pub struct Scouting<'a> {
    liveness: Liveness<'a>,
    drafts: Vec<(&'static Rule, Vec<Draft>)>,
}

pub struct Validation<'a> {
    facts: &'a Facts,
    graded: Vec<Graded>,
}

pub fn scout<'a>(facts: &'a Facts, request: &Request) -> Scouting<'a> {
    let liveness = Liveness::new(facts, request, Plain::new(facts));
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
        let drafts: Vec<_> = self.drafts.into_iter().flat_map(|(_, drafts)| drafts).collect();
        let graded = drafts.into_par_iter().map(|draft| gate::grade(&self.liveness, draft)).collect();
        Validation { facts: self.liveness.facts, graded }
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
