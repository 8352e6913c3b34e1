//! Which section of a report each signal belongs in.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Hotspot, Metric, Sensor, Severity, Signal, SignalKind, wording};

/// How many signals can be Critical or High. The rest spill into Watch.
const MOST_URGENT: usize = 25;
const FEWEST_TO_CONVERGE: usize = 2;
/// Of those that converge on one file.
const MOST_RAISED: usize = 2;

/// The signals and the hotspots of churn, each with its final severity, the most pressing first.
pub fn triage(signals: &[Signal], hotspots: &[Hotspot]) -> Vec<Signal> {
    let churned = Vec::from_iter(hotspots.iter().filter(|it| it.metric == Metric::Churn));
    let heat = |signal: &Signal| churned.iter().position(|it| it.path == signal.path).unwrap_or(usize::MAX);
    let mut all = signals.to_vec();
    all.sort_by_cached_key(|it| (it.is_minor, heat(it), it.kind));
    for hotspot in &churned {
        let counts = |it: &&mut Signal| it.path == hotspot.path && !it.is_minor;
        let mut converging = Vec::from_iter(all.iter_mut().filter(counts));
        let together = converging.len();
        converging.retain(|it| it.severity == Severity::Watch && together >= FEWEST_TO_CONVERGE);
        for signal in converging.into_iter().take(MOST_RAISED) {
            signal.severity = Severity::High;
            signal.detail += &format!(" (One of {together} signals in a file with {}.)", activity(hotspot));
        }
    }
    all.extend(churned.iter().map(|it| churn(it)));

    in_order(&mut all);
    all.iter_mut().skip(MOST_URGENT).for_each(|it| it.severity = Severity::Watch);
    all
}

/// Within a section the kinds take turns, so that no one of them crowds out the others. What repeats a
/// signal word for word comes last.
fn in_order(signals: &mut Vec<Signal>) {
    let (mut counts, mut seen) = (BTreeMap::<_, usize>::new(), BTreeSet::new());
    let place = |it: &Signal| {
        let is_repeat = !it.key.is_empty() && !seen.insert((it.kind, it.key.clone()));
        let turn =
            *counts.entry((it.severity, is_repeat, it.kind)).and_modify(|count| *count += 1).or_default();
        // The first of a minor kind is shown early all the same, so that the kind is seen.
        (it.severity, is_repeat, it.is_minor && turn > 0, turn, it.kind)
    };
    let places = Vec::from_iter(signals.iter().map(place));
    let mut ranked = Vec::from_iter(signals.drain(..).zip(places));
    ranked.sort_by_key(|(_, place)| *place);
    signals.extend(ranked.into_iter().map(|(it, _)| it));
}

fn activity(hotspot: &Hotspot) -> String {
    let commits = hotspot.value.as_u64().unwrap_or_default() as usize;
    format!("{} in {}", wording::count(commits, "commit"), hotspot.window.replace('.', " "))
}

fn churn(hotspot: &Hotspot) -> Signal {
    Signal {
        kind: SignalKind::Churn,
        path: hotspot.path.clone(),
        line: 1,
        snippet: String::new(),
        source: Sensor::History,
        hint: SignalKind::Churn.category(),
        detail: format!("{}.", activity(hotspot)),
        key: String::new(),
        severity: Severity::Watch,
        is_minor: false,
        recommendation: "Debt here costs more than elsewhere: pay it first.".to_owned(),
        fix: None,
    }
}
