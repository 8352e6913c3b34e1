//! Which section of a report each signal belongs in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Category, FileDebt, Hotspot, Metric, Sensor, Severity, Signal, SignalKind, wording};

/// How many signals can be Critical or High. The rest spill into Watch.
const MOST_URGENT: usize = 25;
const FEWEST_TO_CONVERGE: usize = 2;
/// Of those that converge on one file.
const MOST_RAISED: usize = 2;

/// The signals that are debt and the hotspots of churn, each with its final severity, the most pressing first.
pub fn triage(signals: &[Signal], hotspots: &[Hotspot]) -> Vec<Signal> {
    let churned = Vec::from_iter(hotspots.iter().filter(|it| it.metric == Metric::Churn));
    let heat = |signal: &Signal| churned.iter().position(|it| it.path == signal.path).unwrap_or(usize::MAX);
    let mut all = Vec::from_iter(signals.iter().filter(|it| it.is_debt).cloned());
    all.sort_by_cached_key(|it| (it.is_minor, heat(it), it.kind, Reverse(it.cost())));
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
    let urgent = all.partition_point(|it| it.severity != Severity::Watch);
    let watched = &mut all[urgent..];
    let ranks = BTreeMap::from_iter(by_file(watched).into_iter().map(|it| it.path).zip(0..));
    watched.sort_by_cached_key(|it| (ranks[&it.path], Reverse(it.cost()), it.kind, it.line));
    all
}

/// The costliest first.
pub fn by_file(signals: &[Signal]) -> Vec<FileDebt> {
    let mut files = BTreeMap::<&str, FileDebt>::new();
    for signal in signals {
        let blank = || FileDebt { path: signal.path.clone(), commits: signal.commits, ..FileDebt::default() };
        let file = files.entry(&signal.path).or_insert_with(blank);
        let is_code = signal.kind == SignalKind::Finding && signal.hint != Category::DependencyVersion;
        file.items += 1;
        file.cost += signal.cost();
        file.removable_lines += if is_code { signal.lines as usize } else { 0 };
    }
    let mut files = Vec::from_iter(files.into_values());
    files.sort_by_key(|it| Reverse((it.cost, it.commits)));
    files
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

fn commits(hotspot: &Hotspot) -> usize {
    hotspot.value.as_u64().unwrap_or_default() as usize
}

fn activity(hotspot: &Hotspot) -> String {
    format!("{} in {}", wording::count(commits(hotspot), "commit"), hotspot.window.replace('.', " "))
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
        is_debt: true,
        lines: 0,
        commits: commits(hotspot),
        key: String::new(),
        severity: Severity::Watch,
        is_minor: false,
        recommendation: "Debt here costs more than elsewhere: pay it first.".to_owned(),
        fix: None,
    }
}
