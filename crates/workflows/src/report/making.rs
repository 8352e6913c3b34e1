//! Makes a report until the checkers pass it. Without a judge, a second attempt would give the same.

use arrears_analysis::triage::triage;
use arrears_vfs::Snapshot;

use super::checker::{Checker, Difference, Fault, Objection};
use super::judged::{ATTEMPTS, Desk, Draft};
use super::{Made, Maker, Scan};
use crate::{Context, Result};

/// The last thing that `attempt` made of a draft, with the objections to it.
pub(crate) fn until_passed<T>(
    context: &Context<'_>,
    snapshot: &Snapshot,
    scan: &Scan,
    attempt: impl Fn(&Draft) -> Result<(T, Vec<Objection>)>,
) -> Result<(T, Vec<Objection>)> {
    let (read, found) = (|path: &str| snapshot.read_text(path), &scan.detection);
    let Some(session) = context.session(snapshot, &read) else { return attempt(&Draft::default()) };
    let desk = Desk {
        context,
        session,
        signals: triage(&found.signals, &found.hotspots),
        hotspots: &found.hotspots,
    };
    let mut reasons = Vec::new();
    while let Some(draft) = desk.make(&reasons) {
        let (made, mut objections) = attempt(&draft)?;
        if objections.is_empty() {
            let Some(details) = desk.check(&draft) else { break };
            objections.extend(details.into_iter().map(|detail| Objection { fault: Fault::Judged, detail }));
        }
        reasons.push(Vec::from_iter(objections.iter().map(|it| it.detail.clone())));
        if objections.is_empty() || reasons.len() == ATTEMPTS {
            return Ok((made, objections));
        }
    }
    attempt(&Draft::default())
}

/// Those that the checker has to the page alone, wherever it is to go.
pub(crate) fn objections_to(maker: &Maker, made: &Made) -> Vec<Objection> {
    let [(path, page), _] = made.records.clone();
    let differences = [Difference { path, before: None, after: Some(page) }];
    let checker = Checker {
        scan: maker.scan,
        config: maker.config,
        history: maker.history.clone(),
        differences: &differences,
    };
    checker
        .objections()
        .into_iter()
        .filter(|it| !matches!(it.fault, Fault::OutsideAllowlist | Fault::OnDenylist))
        .collect()
}
