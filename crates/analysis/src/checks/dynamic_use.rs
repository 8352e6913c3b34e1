//! Reflection, computed imports and globs that could reach this particular item.

use arrears_model::SafetyFlag::DynamicDispatch;
use arrears_model::{EdgeKind, Node};

use super::Check;
use crate::evidence::Meaning;
use crate::topics;

pub const CHECK: Check = Check {
    name: "dynamic-use",
    searched: "No reflection, computed import or glob in use could reach it.",
    topic: &topics::COMPUTED,
    applies_to: |node| !matches!(node, Node::Dependency(_)),
    reads: &[
        (EdgeKind::Glob, Meaning::refutes("The import of `{note}` at {at} matches it.")),
        (
            EdgeKind::Discovered,
            Meaning::refutes("The code at {at} scans for types, and it is a kind of `{note}`."),
        ),
        (
            EdgeKind::Subclass,
            Meaning::refutes("The code at {at} lists the subclasses of `{note}`.").in_a_live_container(),
        ),
        (
            EdgeKind::Chosen,
            Meaning::refutes("The code at {at} looks up members named `{note}`.").in_a_live_container(),
        ),
        (
            EdgeKind::ComputedImport,
            Meaning::flags(
                DynamicDispatch,
                "The computed import at {at} could load it.",
                "Find out which modules {at} loads in production.",
            ),
        ),
        (
            EdgeKind::ComputedMember,
            Meaning::flags(
                DynamicDispatch,
                "The code at {at} puts together a name{shape} at run time, which could be this one.",
                "Find out which names {at} looks up in production.",
            )
            .in_a_live_container(),
        ),
    ],
    ..Check::DEFAULT
};
