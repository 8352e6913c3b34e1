//! Another checkout uses the item.

use arrears_model::{SafetyFlag, Sight};

use super::{Check, Context};
use crate::evidence::{Evidence, Meaning};

pub const CHECK: Check = Check {
    name: "consumers",
    searched: "No checkout that `--consumers` names refers to it.",
    applies_to: |_| false,
    refutes: |context| seen(context, &REFUTATIONS),
    doubts: |context| seen(context, &DOUBTS),
    ..Check::DEFAULT
};

static REFUTATIONS: [(Sight, Meaning); 2] = [
    (Sight::Used, Meaning::refutes("Another checkout uses it, at {note}.")),
    (
        Sight::Called,
        Meaning::refutes("Another checkout uses a member with its name, at {note}.").in_a_live_container(),
    ),
];
static DOUBTS: [(Sight, Meaning); 1] = [(
    Sight::Hinted,
    Meaning::flags(
        SafetyFlag::HiddenConsumer,
        "Another checkout could reach it without naming it, at {note}.",
        "Check what {note} can reach.",
    )
    .in_a_live_container(),
)];

fn seen(context: &Context, meanings: &'static [(Sight, Meaning)]) -> Vec<Evidence> {
    let evidence = context.facts.sightings.seen.iter().filter_map(|it| {
        let (_, meaning) = meanings.iter().find(|(sight, _)| *sight == it.sight)?;
        Some(Evidence::about(it.subject, meaning).noting(&it.source))
    });
    evidence.collect()
}
