//! Outside code that no data file describes. The unknown is never safe.

use arrears_model::EdgeKind;
use arrears_model::SafetyFlag::{HiddenConsumer, ProtectedObligation};

use super::Check;
use crate::evidence::Meaning;
use crate::topics;

pub const CHECK: Check = Check {
    name: "outside-code",
    searched: "It has no unknown decorator, and no unknown base class could call or register it.",
    topic: &topics::LIBRARY,
    reads: &[
        (
            EdgeKind::UnknownDecorator,
            Meaning::flags(
                HiddenConsumer,
                "It is marked with `{note}` at {at}, which is unknown and may register it.",
                "Check what becomes of code that is marked with `{note}`.",
            )
            .asking(&topics::DECORATOR),
        ),
        (
            EdgeKind::OutsideBase,
            Meaning::flags(
                ProtectedObligation,
                "It may override a member of `{note}`, which we cannot see into.",
                "Check whether `{note}` has or looks up this name.",
            ),
        ),
        (
            EdgeKind::Plugin,
            Meaning::flags(
                HiddenConsumer,
                "`{note}` extends the library of its base, has no summary, and may call it.",
                "Install `{note}`, and run `arrears learn`.",
            )
            .asking(&topics::PLUGIN),
        ),
        (
            EdgeKind::UnknownBase,
            Meaning::flags(
                HiddenConsumer,
                "Its base `{note}` at {at} is unknown, and may register subclasses.",
                "Check whether `{note}` finds its subclasses by itself.",
            ),
        ),
        (
            EdgeKind::UnknownFramework,
            Meaning::flags(
                HiddenConsumer,
                "The base `{note}` at {at} is unknown, and may be part of a framework that loads by convention.",
                "Check whether the library of `{note}` finds classes by their folder or their name.",
            ),
        ),
        (
            EdgeKind::StandsIn,
            Meaning::flags(
                HiddenConsumer,
                "Its package may be one of the dependency `{note}` at {at}, which would load it as its own.",
                "Search the installed libraries for the full name of its class.",
            ),
        ),
    ],
    ..Check::DEFAULT
};
