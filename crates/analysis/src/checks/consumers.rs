//! Another checkout uses the item.

use arrears_model::{ObservationKind, SafetyFlag};

use super::{Check, Context};
use crate::evidence::{Evidence, Meaning};
use crate::topics;

pub const CHECK: Check = Check {
    name: "consumers",
    searched: "No checkout that `--consumers` names refers to it.",
    topic: &topics::CONSUMERS,
    applies_to: |_| false,
    refutes: |context| seen(context, &REFUTATIONS),
    doubts: |context| seen(context, &DOUBTS),
    ..Check::DEFAULT
};

static REFUTATIONS: [(ObservationKind, Meaning); 2] = [
    (ObservationKind::Used, Meaning::refutes("Another checkout uses it, at {note}.")),
    (
        ObservationKind::Called,
        Meaning::refutes("Another checkout uses a member with its name, at {note}.").in_a_live_container(),
    ),
];
static DOUBTS: [(ObservationKind, Meaning); 1] = [(
    ObservationKind::Hinted,
    Meaning::flags(
        SafetyFlag::HiddenConsumer,
        "Another checkout could reach it without naming it, at {note}.",
        "Check what {note} can reach.",
    )
    .in_a_live_container(),
)];

fn seen(context: &Context, meanings: &'static [(ObservationKind, Meaning)]) -> Vec<Evidence> {
    let evidence = context.facts.observations.seen.iter().filter_map(|it| {
        let (_, meaning) = meanings.iter().find(|(observed, _)| *observed == it.observed)?;
        Some(Evidence::about(it.subject, meaning).noting(&it.source))
    });
    evidence.collect()
}
