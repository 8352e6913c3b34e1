//! The plan of a retirement, in the parts that its formats share.

use arrears_model::wording::{count, list_some};
use arrears_model::{KeepReason, RemovalReason, RetirementPlan, Site};
use serde::Serialize;

use crate::phrases;

#[derive(Serialize)]
pub(crate) struct Section {
    pub title: &'static str,
    /// Each has a place, and a sentence or a name.
    pub rows: Vec<(String, String)>,
}

fn named(site: &Site) -> String {
    site.symbol.as_ref().map_or(site.label.clone(), |it| format!("{} `{it}`", site.label))
}

fn places(sites: &[Site]) -> String {
    list_some(sites.iter().map(phrases::location).collect(), 3)
}

/// None is empty. What a person has to do comes last, next to the diff or the prompt.
pub(crate) fn sections(plan: &RetirementPlan) -> Vec<Section> {
    let removed = [
        ("Retired", RemovalReason::Target),
        ("Registrations", RemovalReason::Registration),
        ("Folded", RemovalReason::Flag),
        ("Nothing else uses these", RemovalReason::Exclusive),
        ("Their tests", RemovalReason::Test),
    ];
    let removed = removed.map(|(title, why)| {
        let row = |sites: &[Site]| match sites {
            [first, _, _, _, ..] if first.symbol.is_some() => {
                (phrases::location(first), format!("{}, in {}", named(first), count(sites.len(), "place")))
            }
            _ => (places(sites), named(&sites[0])),
        };
        Section {
            title,
            rows: plan.removed.iter().filter(|it| it.why == why).map(|it| row(&it.sites)).collect(),
        }
    });
    let kept = [
        ("Shared, and stays", KeepReason::Shared),
        ("Stays, since it cannot be told", KeepReason::InDoubt),
        ("Stored data, which stays", KeepReason::StoredData),
    ];
    let kept = kept.map(|(title, why)| {
        let own = plan.kept.iter().filter(|it| it.why == why);
        Section {
            title,
            rows: own
                .map(|it| (places(&it.sites), format!("{}. {}", named(&it.sites[0]), it.reason)))
                .collect(),
        }
    });
    let asked = [("Worth a look", false), ("Decide first", true)].map(|(title, blocks)| {
        let own = plan.decisions.iter().filter(|it| it.blocks == blocks);
        Section { title, rows: own.map(|it| (places(&it.sites), it.question.clone())).collect() }
    });
    removed.into_iter().chain(kept).chain(asked).filter(|it| !it.rows.is_empty()).collect()
}
