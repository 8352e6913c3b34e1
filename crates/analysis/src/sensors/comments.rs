//! Markers, suppressions and skipped tests.

use arrears_model::wording::count;
use arrears_model::{FactKind, History, Sensor, Signal, SignalKind, date_of};
use jiff::Timestamp;

use super::{DAY, Field, Sink, code_up_to};
use crate::archive::Lineages;

const LONGEST: usize = 400;

pub fn sense(field: &Field, sink: &mut Sink) {
    for place @ (_, file_fact) in field.file_facts() {
        let FactKind::Marker(kind) = file_fact.what else { continue };
        let recommendation = match kind {
            SignalKind::Fixme => "Fix it, or track it as a bug.",
            SignalKind::Hack => "Check whether the workaround is still needed.",
            SignalKind::Defer => "Check whether its trigger has been reached.",
            SignalKind::Suppression => "Fix what it silences, or say why that cannot be done.",
            SignalKind::SkippedTest => "Mend the test, or delete it.",
            SignalKind::FocusedTest => "Let the other tests run again.",
            _ => "Do it, or delete the comment.",
        };
        let is_explained = kind == SignalKind::Suppression && !file_fact.context.is_empty();
        let whole = format!("{} {}", file_fact.text, if is_explained { "" } else { &file_fact.context });
        sink.add(kind, place, code_up_to(whole.trim_end(), LONGEST), recommendation).is_debt = !is_explained;
    }
}

/// Says of each marker and skipped test when it was written, where history knows.
pub fn add_ages(signals: &mut [Signal], history: &History, lineages: Lineages, now: Timestamp) {
    let is_marker = |it: &&mut Signal| it.source == Sensor::Comments && it.kind != SignalKind::Suppression;
    let markers = Vec::from_iter(signals.iter_mut().filter(is_marker));
    let found = lineages(&Vec::from_iter(markers.iter().map(|it| (it.path.as_str(), it.line, it.line))));
    for (marker, lineage) in markers.into_iter().zip(found) {
        let Some((at, commit)) = lineage.since.and_then(|at| Some((at, history.commits.get(at as usize)?)))
        else {
            continue;
        };
        let age = match ((now.as_second() - commit.time) / DAY).max(0) as usize {
            days @ ..60 => count(days, "day"),
            days @ ..730 => count(days / 30, "month"),
            days => count(days / 365, "year"),
        };
        // Otherwise the search ended there.
        marker.detail += &match history.changes.get(&marker.path).is_some_and(|it| it.contains(&at)) {
            true => format!(" It is {age} old ({}).", date_of(commit.time)),
            false => format!(" It is over {age} old."),
        };
    }
}
