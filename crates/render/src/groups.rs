//! How results are grouped, in every format.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use arrears_model::analyze::Risk;
use arrears_model::{
    Check, CheckResult, Claim, Collection, Degree, Doubt, Finding, Item, PROOF, Report, Severity, Status,
    Trial,
};

use crate::untrusted::{Piece, pieces};

/// Claims with one status, by reason: the largest group first, and none empty.
pub(crate) fn by_reason<'a>(
    claims: impl IntoIterator<Item = &'a Claim>,
    status: Status,
) -> Vec<Vec<&'a Claim>> {
    let mut groups: Vec<Vec<&Claim>> = Vec::new();
    let mut places = HashMap::new();
    for claim in claims.into_iter().filter(|claim| claim.status == status) {
        let place = *places.entry((claim.tier, wording_of(&claim.reason))).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(claim);
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// Each question with its claims.
pub(crate) fn questions(collection: &Collection) -> Vec<(&Doubt, Vec<&Claim>)> {
    let by_id: HashMap<_, _> = collection.claims.iter().map(|claim| (&claim.id, claim)).collect();
    let claims_of = |doubt: &Doubt| doubt.claims.iter().filter_map(|id| by_id.get(id).copied()).collect();
    collection.doubts.iter().map(|doubt| (doubt, claims_of(doubt))).collect()
}

/// The claims that are part of no question.
pub(crate) fn unasked(collection: &Collection) -> Vec<&Claim> {
    let asked: HashSet<_> = collection.doubts.iter().flat_map(|it| &it.claims).collect();
    collection.claims.iter().filter(|claim| !asked.contains(&claim.id)).collect()
}

/// A reason without the names, paths and numbers that make it about one claim.
fn wording_of(reason: &str) -> Vec<&str> {
    let prose = pieces(reason).into_iter().filter_map(|piece| match piece {
        Piece::Words(words) => Some(words),
        Piece::Code(_) => None,
    });
    let words = prose.flat_map(str::split_whitespace).map(|word| word.trim_end_matches(['.', ',', ';', ':']));
    words.filter(|word| word.chars().all(char::is_alphabetic)).collect()
}

/// The first `top` findings, each with its claims in the finding's own order.
pub(crate) fn top_findings(collection: &Collection, top: usize) -> Vec<(&Finding, Vec<&Claim>)> {
    let confirmed = collection.claims.iter().filter(|claim| claim.status == Status::Finding);
    let by_id: HashMap<_, _> = confirmed.map(|claim| (&claim.id, claim)).collect();
    let claims_of =
        |finding: &Finding| finding.claims.iter().filter_map(|id| by_id.get(id).copied()).collect();
    collection.findings.iter().take(top).map(|finding| (finding, claims_of(finding))).collect()
}

/// The items of one section: the urgent ones by kind, and the rest by file, the costliest first.
pub(crate) fn items(report: &Report, severity: Severity) -> Vec<&Item> {
    let mut items = Vec::from_iter(report.items.iter().filter(|it| it.severity == severity));
    items.sort_by_key(|it| (severity != Severity::Watch).then_some(it.kind));
    items
}

/// Those that appeared or came back in the report's period.
pub(crate) fn opened(report: &Report) -> Vec<&Item> {
    let opened = HashSet::<&String>::from_iter(report.period.iter().flat_map(|it| &it.opened));
    report.items.iter().filter(|it| opened.contains(&it.fingerprint)).collect()
}

/// The claims that a completed proof did not lift, by what it saw: the refuted first.
pub(crate) fn setbacks<'a>(trials: &[Trial], claims: &'a [Claim]) -> Vec<(&'a Check, Vec<&'a Claim>)> {
    let mut groups = BTreeMap::new();
    for claim in claims {
        let is_setback = |check: &&Check| {
            check.name == PROOF
                && check.result != CheckResult::Passed
                && trials.iter().all(|it| it.detail != check.detail)
        };
        if let Some(check) = claim.checks.iter().find(is_setback) {
            groups
                .entry((check.result, &check.detail, &check.output))
                .or_insert((check, Vec::new()))
                .1
                .push(claim);
        }
    }
    groups.into_values().collect()
}

/// A row for each probability, the highest first. Its cells name the risks of each impact, from `R1` on.
pub(crate) fn risk_matrix(risks: &[Risk]) -> Vec<(Degree, Vec<Vec<String>>)> {
    let cell = |place: (Degree, Degree)| {
        let own = risks.iter().zip(1..).filter(|(it, _)| (it.probability, it.impact) == place);
        own.map(|(_, number)| format!("R{number}")).collect()
    };
    let row = |&probability: &Degree| {
        (probability, Degree::ALL.iter().map(|&impact| cell((probability, impact))).collect())
    };
    Degree::ALL.iter().rev().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::claim;

    #[test]
    fn reasons_that_differ_only_in_names_and_places_are_one_group() {
        let claims = [
            claim(1, Status::Retained, "It is declared API of `shop`."),
            claim(2, Status::Retained, "`a` is named at src/a.py:3."),
            claim(3, Status::Retained, "`b c` is named at setup.cfg:14."),
            claim(4, Status::Finding, "`d` is named at d.py:1."),
        ];
        assert_eq!(by_reason(&claims, Status::Retained), [vec![&claims[1], &claims[2]], vec![&claims[0]]]);
    }
}
