//! The closed set of repairs: those that a sensor offers, in files that may be changed.

use std::collections::BTreeMap;

use arrears_model::{Change, Fix, Signal, SignalKind};
use arrears_vfs::{Encoding, Snapshot};

use super::Config;

/// The changes, and the positions of the signals that they repair.
pub(super) fn repair(signals: &[Signal], snapshot: &Snapshot, config: &Config) -> (Vec<Change>, Vec<usize>) {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (position, signal) in signals
        .iter()
        .enumerate()
        .filter(|(_, it)| config.is_allowed(&it.path) && !config.is_denied(&it.path))
    {
        signal
            .fix
            .iter()
            .for_each(|fix| by_file.entry(&signal.path).or_default().push((position, signal, fix)));
    }
    let (mut changes, mut repaired) = (Vec::new(), Vec::new());
    for (path, fixes) in by_file {
        let Ok(before) = snapshot.read_bytes(path) else { continue };
        let Some((text, encoding)) =
            Encoding::decode(before.clone()).filter(|(text, it)| it.encode(text) == before)
        else {
            continue;
        };
        let mut lines = Vec::from_iter(text.split_inclusive('\n').map(str::to_owned));
        for (position, signal, fix) in fixes.into_iter().filter(|(_, _, fix)| fix.to.is_ascii()) {
            let Some(line) = lines.get_mut(signal.line as usize - 1) else { continue };
            let places = places(line, signal, fix);
            places.iter().rev().for_each(|&at| line.replace_range(at..at + fix.from.len(), &fix.to));
            repaired.extend((!places.is_empty()).then_some(position));
        }
        let after = encoding.encode(&lines.concat());
        changes.extend((after != before).then(|| Change { path: path.clone(), before, after: Some(after) }));
    }
    (changes, repaired)
}

/// Where on the line the text stands as a whole: a version after its name, a target, or a code span.
fn places(line: &str, signal: &Signal, fix: &Fix) -> Vec<usize> {
    let is_whole = |&at: &usize| {
        let (before, after) = (&line[..at], &line[at + fix.from.len()..]);
        let is_opened = match signal.kind {
            SignalKind::PinDrift => before.trim_end_matches(['"', ':', ' ', '\t']).ends_with(&signal.key),
            _ if before.matches('`').count() % 2 == 1 => {
                fix.is_in_code && before.ends_with('`') && after.starts_with('`') && !after.starts_with("`]")
            }
            _ => {
                !fix.is_in_code
                    && ["](", "]:", "href=", "src="]
                        .iter()
                        .any(|it| before.trim_end_matches([' ', '<', '"', '\'']).ends_with(it))
                    && line[at..].starts_with(&signal.snippet)
            }
        };
        is_opened && !after.starts_with(|it: char| it.is_alphanumeric() || "/.-_".contains(it))
    };
    line.match_indices(&fix.from).map(|(at, _)| at).filter(is_whole).collect()
}
