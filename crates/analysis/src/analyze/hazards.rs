//! The risk matrix. Probability follows how well a break would be noticed, and impact how far it would go.

use arrears_model::analyze::Risk;
use arrears_model::{Degree, Status};

use super::{Footprint, Promise, some};

impl Footprint<'_> {
    /// The worst first.
    pub fn risks(&self) -> Vec<Risk> {
        let mut risks = Vec::new();
        match self.subject.change() {
            Some(change) => return self.risks_of(change),
            None if self.subject.matched.is_guessed => return risks,
            None => {}
        }
        let mut add = |description, probability, impact, mitigation| {
            risks.push(Risk { description, probability, impact, mitigation });
        };
        let names = |nodes: &[_]| some(nodes.iter().map(|&it| self.terrain.name(it)));
        let (callers, dependents) = (self.callers(), self.dependents());
        let reach = Degree::of(self.reach(), 12, 60);

        for claim in self.subject.claims().iter().filter(|it| it.status != Status::Finding).take(3) {
            let probability = if claim.status == Status::Retained { Degree::High } else { Degree::Medium };
            let mitigation = claim.settled_by.clone().unwrap_or("Leave it as it is.".to_owned());
            add(format!("The claim is wrong. {}", claim.reason), probability, Degree::High, mitigation);
        }
        if let Some(promise) = self.promised.iter().map(|it| it.1).max() {
            let probability = if promise == Promise::Declared { Degree::High } else { Degree::Low };
            let mitigation = "Deprecate before changing a signature.".to_owned();
            add(
                format!("Outside users break. {}", self.publication()),
                probability,
                Degree::High,
                mitigation,
            );
        }
        if self.is_removal() {
            return risks;
        }
        if !dependents.is_empty() {
            let (probability, mitigation) = match self.untested(callers.iter().copied()) {
                None => (
                    Degree::Medium,
                    "Run the tests with coverage, to see which of its users they reach.".to_owned(),
                ),
                Some(untested) if untested.is_empty() => (Degree::Low, self.test_reach(&callers, "user").1),
                Some(untested) => (
                    Degree::of(100 * untested.len() / callers.len(), 10, 50),
                    format!("Test {}.", names(&untested)),
                ),
            };
            add(format!("Its users break. {}", self.blast_radius()), probability, reach, mitigation);
        }
        if let Some(untested) = self.untested_functions().filter(|it| !it.is_empty()) {
            let all = self.functions.len();
            let description = format!("A mistake goes unnoticed. No test reaches {}.", names(&untested));
            add(
                description,
                Degree::of(100 * untested.len() / all, 10, 50),
                reach,
                format!("Test {}.", names(&untested)),
            );
        }
        let fixes =
            self.work.as_ref().map_or(0, |it| (it.recent_fixes as f64 * self.share_of_files()) as usize);
        if let Some(churn) = self.churn().filter(|_| fixes >= 2) {
            let mitigation = "Read those fixes for the cases that they protect.".to_owned();
            add(format!("An old bug returns. {churn}"), Degree::of(fixes, 5, 15), reach, mitigation);
        }
        if let Some(copy) = self.copies().next() {
            let description = format!("A copy is missed. {}", copy.statement);
            add(
                description,
                Degree::Medium,
                Degree::Low,
                format!("`arrears why {}` lists them.", copy.id.short()),
            );
        }
        risks.sort_by_key(|it| std::cmp::Reverse(it.probability.points() * it.impact.points()));
        risks
    }
}
