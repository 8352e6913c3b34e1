//! Markers, suppressions and skipped tests.

use arrears_model::{FactKind, SignalKind};

use super::{Field, Sink, code};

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
        sink.add(kind, place, code(&file_fact.text), recommendation);
    }
}
