//! Items that do their work by being declared.

use arrears_model::EdgeKind;
use arrears_model::SafetyFlag::HiddenConsumer;

use super::Check;
use crate::evidence::Meaning;
use crate::topics;

pub const CHECK: Check = Check {
    name: "side-effects",
    searched: "No initialiser, decorator or base class registers it when its file loads.",
    topic: &topics::EFFECTS,
    reads: &[
        (EdgeKind::Registered, Meaning::refutes("`{note}` at {at} registers it when its file loads.")),
        (EdgeKind::Ordinal, Meaning::refutes("Removing it would renumber the members after it.")),
        (
            EdgeKind::Effect,
            Meaning::flags(
                HiddenConsumer,
                "Declaring it runs `{note}` at {at}, which may register it or have another effect.",
                "Check whether anything depends on what `{note}` does at {at}.",
            ),
        ),
    ],
    ..Check::DEFAULT
};
