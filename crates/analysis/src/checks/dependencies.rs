//! Reasons to install a package that no import shows.

use arrears_model::SafetyFlag::{HiddenConsumer, IndirectConsumer};
use arrears_model::{EdgeKind, Node};

use super::Check;
use crate::evidence::Meaning;
use crate::topics;

pub const CHECK: Check = Check {
    name: "dependency-use",
    searched: "No script runs it, and no framework, compiler option or other dependency is known to load it.",
    topic: &topics::DEPENDENCIES,
    applies_to: |node| matches!(node, Node::Dependency(_)),
    reads: &[
        (EdgeKind::Program, Meaning::refutes("The command at {at} runs `{note}`.")),
        (EdgeKind::Required, Meaning::refutes("It is needed by {note}.")),
        (
            EdgeKind::Hoisted,
            Meaning::refutes("{at} imports `{note}`, and relies on this declaration for it."),
        ),
        (
            EdgeKind::Optional,
            Meaning::flags(
                IndirectConsumer,
                "No import of it was found, but {note}.",
                "Remove it, install afresh, then build and run the project.",
            ),
        ),
        (
            EdgeKind::GuessedName,
            Meaning::flags(
                HiddenConsumer,
                "Its import name is not known, and the import `{note}` belongs to no other dependency.",
                "Check whether this package provides the module `{note}`.",
            ),
        ),
    ],
    ..Check::DEFAULT
};
