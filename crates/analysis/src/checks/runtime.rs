//! Coverage or telemetry shows that the item ran.

use arrears_model::{EdgeKind, Node, ObservationKind, SafetyFlag};

use super::{Check, Context};
use crate::evidence::{Evidence, Meaning};
use crate::topics;

pub const NAME: &str = "runtime";

pub const CHECK: Check = Check {
    name: NAME,
    searched: "No `--coverage` or `--telemetry` data shows that it ran.",
    topic: &topics::STARTED,
    // Without data, there is nothing to record.
    applies_to: |_| false,
    refutes,
    doubts,
    ..Check::DEFAULT
};

static IN_TESTS: Meaning = Meaning::refutes("The tests ran it, according to {note}.");
static IN_PRODUCTION: Meaning = Meaning::refutes("It ran in production, according to {note}.");
static BESIDE: Meaning = Meaning::flags(
    SafetyFlag::HiddenConsumer,
    "Its file ran, according to {note}, though nothing is known to load it.",
    "Find out what loads its file, and which names that takes.",
);

/// That tests run what they are known to reach is no news.
fn refutes(context: &Context) -> Vec<Evidence> {
    let news = context.facts.observations.seen.iter().filter_map(|it| {
        let (meaning, known) = match it.observed {
            ObservationKind::RanInTests => (&IN_TESTS, context.with_tests),
            ObservationKind::RanInProduction => (&IN_PRODUCTION, context.product),
            _ => return None,
        };
        (!known.contains(it.subject)).then(|| Evidence::about(it.subject, meaning).noting(&it.source))
    });
    news.collect()
}

fn doubts(context: &Context) -> Vec<Evidence> {
    let (facts, mut found) = (context.facts, Vec::new());
    for observation in
        facts.observations.seen.iter().filter(|it| it.observed <= ObservationKind::RanInProduction)
    {
        let Node::File(file) = facts.graph.node(observation.subject) else { continue };
        let is_explained =
            context.with_tests.arrival(observation.subject).is_some_and(|it| it.evidence.is_none())
                || facts
                    .graph
                    .incoming(observation.subject)
                    .any(|edge| edge.kind == EdgeKind::Load && context.with_tests.contains(edge.from));
        let symbols = facts.file(file).symbol_ids().filter(|_| !is_explained);
        found.extend(
            symbols.map(|it| Evidence::about(facts.graph.symbol(it), &BESIDE).noting(&observation.source)),
        );
    }
    found
}
