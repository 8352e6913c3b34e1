//! Source 5: what a sensor finds now, and did not at the base.

use arrears_model::{Factor, FollowUpKind, Sensor, Severity, Signal, SignalKind};

use super::{Found, Harvest, Work, quoted};

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    let mut earlier = Vec::from_iter(
        work.earlier_signals
            .iter()
            .map(|it| (it.kind, work.diff_from(&it.path).map_or(&it.path, |it| &it.path), &it.key)),
    );
    // Comments and findings are sources of their own, and a page does not grow stale by one change.
    let counts = |it: &&Signal| {
        !matches!(it.source, Sensor::Comments | Sensor::Collect)
            && it.kind != SignalKind::StaleDoc
            && !work.papers.contains(&it.path.as_str())
    };
    for signal in work.signals.iter().filter(counts) {
        if let Some(at) = earlier.iter().position(|it| *it == (signal.kind, &signal.path, &signal.key)) {
            earlier.swap_remove(at);
            continue;
        }
        let what = quoted(&signal.snippet);
        let (kind, title, risk) = match signal.kind {
            SignalKind::PinDrift => (
                FollowUpKind::LockfileDrift,
                format!("Update the lockfile for {what}"),
                Factor::new(3, "a frozen install fails"),
            ),
            SignalKind::BrokenDocRef => (
                FollowUpKind::BrokenLink,
                format!("Mend the link to {what}"),
                Factor::new(2, "it leads readers nowhere"),
            ),
            kind => (
                FollowUpKind::Signal,
                format!("Settle the {} in {what}", kind.as_str().replace('_', " ")),
                match signal.severity {
                    Severity::Critical => Factor::new(3, "a report would call it Critical"),
                    Severity::High => Factor::new(2, "a report would call it High-Priority"),
                    Severity::Watch => Factor::new(1, "a report would only watch it"),
                },
            ),
        };
        let found = Found {
            kind,
            path: &signal.path,
            line: Some(signal.line),
            key: &format!("{} {}", signal.kind, signal.key),
            title,
            evidence: format!("{} It was not so before the change. {}", signal.detail, signal.recommendation),
            finish_line: "`arrears detect` no longer finds it.".to_owned(),
            risk,
            cheapness: Factor::new(2, "it is in one place"),
        };
        harvest.add(work, found);
    }
}
