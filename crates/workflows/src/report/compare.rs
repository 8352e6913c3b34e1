//! Tells which of today's signals earlier reports had, and which of their items are gone.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Counts, Item, Recurrence, ResolvedItem, Severity, Signal, SignalKind, paths};
use xxhash_rust::xxh3::xxh3_64;

use super::ledger::{Entry, Known, Ledger, Record};
use super::{Config, Scan};

pub(super) struct Comparison {
    /// In the order of the signals.
    pub items: Vec<Item>,
    pub resolved: Vec<ResolvedItem>,
    pub entry: Entry,
}

pub(super) fn compare(
    signals: &[Signal],
    ledger: &Ledger,
    scan: &Scan,
    config: &Config,
    date: &str,
) -> Comparison {
    let known = ledger.items();
    let matches = pair_up(signals, &known, scan);
    let mut taken = BTreeSet::from_iter(known.keys().cloned());
    let (mut opened, mut moved, mut items) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (signal, before) in signals.iter().zip(&matches) {
        let fingerprint =
            before.map_or_else(|| fresh_fingerprint(signal, &mut taken), |it| it.record.fingerprint.clone());
        let status = before.map_or(Recurrence::New, |it| {
            if it.is_open { Recurrence::Recurring } else { Recurrence::Regression }
        });
        if status != Recurrence::Recurring {
            let (kind, path, key) = (signal.kind.to_string(), signal.path.clone(), signal.key.clone());
            opened.push(Record {
                fingerprint: fingerprint.clone(),
                kind,
                path,
                key,
                evidence: signal.detail.clone(),
            });
        } else if before.is_some_and(|it| it.record.path != signal.path) {
            moved.insert(fingerprint.clone(), signal.path.clone());
        }
        items.push(Item {
            fingerprint,
            status,
            severity: signal.severity,
            category: signal.hint,
            kind: signal.kind,
            path: signal.path.clone(),
            line: signal.line,
            evidence: signal.detail.clone(),
            recommendation: signal.recommendation.clone(),
            first_seen: before.map_or(date, |it| &it.first_seen).to_owned(),
            cost: signal.cost(),
            fixed: false,
        });
    }

    // What is still there is not resolved, though no report lists it any more.
    let excused = Vec::from_iter(scan.detection.signals.iter().filter(|it| !it.is_debt).cloned());
    let excused = pair_up(&excused, &known, scan).into_iter().flatten().map(|it| &it.record.fingerprint);
    let present = BTreeSet::from_iter(items.iter().map(|it| &it.fingerprint).chain(excused));
    let is_gone = |it: &&Known| {
        it.is_open
            && !present.contains(&it.record.fingerprint)
            && scan.could_see(&it.record.kind, scan.home(&it.record.path), config)
    };
    let mut resolved = Vec::from_iter(known.values().filter(is_gone).map(|it| {
        let Record { fingerprint, kind, path, evidence, .. } = it.record.clone();
        ResolvedItem {
            fingerprint,
            status: Recurrence::Resolved,
            kind,
            path,
            evidence,
            first_seen: it.first_seen.clone(),
        }
    }));
    resolved.sort_by_cached_key(|it| {
        (SignalKind::ALL.iter().position(|kind| kind.as_str() == it.kind), it.path.clone())
    });
    let entry = Entry {
        schema: Entry::SCHEMA.to_owned(),
        date: date.to_owned(),
        file: config.report_file.clone(),
        counts: count(&items, resolved.len()),
        resolved: resolved.iter().map(|it| it.fingerprint.clone()).collect(),
        opened,
        moved,
        samples: Vec::new(),
    };
    Comparison { items, resolved, entry }
}

/// For each signal, the item that it is. Twins in one file pair up in order, the open ones first.
fn pair_up<'a>(
    signals: &'a [Signal],
    known: &'a BTreeMap<String, Known>,
    scan: &'a Scan,
) -> Vec<Option<&'a Known>> {
    let (mut placed, mut adrift) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for item in known.values().filter(|it| !it.is_open).chain(known.values().filter(|it| it.is_open)) {
        let (Record { kind, key, .. }, path) = (&item.record, scan.home(&item.record.path));
        match scan.files.contains(path) {
            true => placed.entry((kind.as_str(), key.as_str(), path)).or_default().push(item),
            false => adrift
                .entry((
                    kind.as_str(),
                    key.as_str(),
                    if can_drift(item) { "" } else { paths::file_name(path) },
                ))
                .or_default()
                .push(item),
        }
    }
    let mut order = Vec::from_iter(0..signals.len());
    order.sort_by_key(|&it| signals[it].line);
    let mut matches = vec![None; signals.len()];
    for position in order {
        let Signal { kind, key, path, .. } = &signals[position];
        let here = placed.get_mut(&(kind.as_str(), key.as_str(), path.as_str())).and_then(Vec::pop);
        matches[position] = here.or_else(|| {
            [paths::file_name(path), ""]
                .into_iter()
                .find_map(|name| adrift.get_mut(&(kind.as_str(), key.as_str(), name))?.pop())
        });
    }
    matches
}

/// An item whose file has gone may have moved without git knowing. Only one that the last report had, and that
/// has words of its own, is known in a file of another name.
fn can_drift(item: &Known) -> bool {
    let Record { kind, key, .. } = &item.record;
    item.is_open && kind != SignalKind::Suppression.as_str() && !key.is_empty() && !key.ends_with(' ')
}

fn fresh_fingerprint(signal: &Signal, taken: &mut BTreeSet<String>) -> String {
    let mut each = (0u32..).map(|twin| {
        format!(
            "d-{:016x}",
            xxh3_64(format!("{}\0{}\0{}\0{twin}", signal.kind, signal.path, signal.key).as_bytes())
        )
    });
    each.find(|it| taken.insert(it.clone())).unwrap_or_default()
}

fn count(items: &[Item], resolved: usize) -> Counts {
    let [critical, high, watch] = [Severity::Critical, Severity::High, Severity::Watch]
        .map(|own| items.iter().filter(|it| it.severity == own).count());
    let [new, recurring, regressions] = [Recurrence::New, Recurrence::Recurring, Recurrence::Regression]
        .map(|own| items.iter().filter(|it| it.status == own).count());
    Counts { critical, high, watch, new, recurring, regressions, resolved }
}
