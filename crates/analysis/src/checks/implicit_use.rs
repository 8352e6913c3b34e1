//! Use with no name in the source: hooks, iteration, and values in the hands of other code.

use arrears_model::EdgeKind;
use arrears_model::SafetyFlag::{DynamicDispatch, HiddenConsumer};

use super::Check;
use crate::evidence::Meaning;
use crate::topics;

pub const CHECK: Check = Check {
    name: "implicit-use",
    searched: "It is no hook, and what holds it is not iterated, loaded whole or handed to outside code.",
    reads: &[
        (EdgeKind::Enumerated, Meaning::refutes("`{note}` is iterated, indexed or passed on at {at}.")),
        (EdgeKind::WellKnown, Meaning::refutes("A well-known interface has a method of this name.")),
        (
            EdgeKind::Double,
            Meaning::refutes("A test may put it in the place of the code at {note}."),
        ),
        (EdgeKind::Convention, Meaning::refutes("`{note}` calls it by name.")),
        (
            EdgeKind::Summarised,
            Meaning::refutes("Its objects reach libraries, and {note} uses a member of this name."),
        ),
        (
            EdgeKind::Autoloaded,
            Meaning::flags(
                HiddenConsumer,
                "`{note}` imports modules with the name of this one.",
                "Check whether `{note}` is pointed at its package.",
            )
            .asking(&topics::TOOL),
        ),
        (
            EdgeKind::Shaped,
            Meaning::flags(
                DynamicDispatch,
                "Its objects reach {note}, which could be its name.",
                "Check whether it is one that is looked up by {note}.",
            ),
        ),
        (
            EdgeKind::Whole,
            Meaning::flags(
                HiddenConsumer,
                "Its module or class is loaded through `{note}` at {at}, so any public name in it may be used.",
                "Check which names are read from `{note}`.",
            )
            .asking(&topics::LOADED),
        ),
        (
            EdgeKind::Handed,
            Meaning::flags(
                DynamicDispatch,
                "Its class or an instance is handed to `{note}` at {at}, which may call it.",
                "Check which members `{note}` uses.",
            )
            .asking(&topics::LIBRARY),
        ),
        (
            EdgeKind::Escaped,
            Meaning::flags(
                DynamicDispatch,
                "Its class or an instance can reach {note}, which may call it.",
                "Check which members are used by {note}.",
            )
            .asking(&topics::LIBRARY),
        ),
        (
            EdgeKind::Reflected,
            Meaning::flags(
                DynamicDispatch,
                "The annotation at {at} may have input parsed into `{note}`.",
                "Check whether stored or incoming data holds this value.",
            ),
        ),
        (
            EdgeKind::Protocol,
            Meaning::flags(
                DynamicDispatch,
                "The platform calls a method of this name on any object that has one.",
                "Check where instances of its class end up.",
            ),
        ),
        (
            EdgeKind::FromBytes,
            Meaning::flags(
                DynamicDispatch,
                "The code at {at} may make a `{note}` out of raw bytes.",
                "Check whether the bytes at {at} can hold this value.",
            )
            .in_a_live_container(),
        ),
        (
            EdgeKind::Scanned,
            Meaning::flags(
                DynamicDispatch,
                "Outside code is handed `{note}` at {at}, and may search for its subtypes.",
                "Check whether the code at {at} scans for classes.",
            ),
        ),
        (
            EdgeKind::Hosted,
            Meaning::flags(
                HiddenConsumer,
                "Its declaration at {at} has the shape of a handler, which a hosting service calls by a name in its own settings.",
                "Check whether a deployed function names it.",
            )
            .asking(&topics::STARTED),
        ),
        (
            EdgeKind::Excused,
            Meaning::flags(
                HiddenConsumer,
                "The comment at {at} tells a linter that it is unused on purpose, as when a tool reads the source as text.",
                "Check why {at} is there.",
            )
            .asking(&topics::STARTED),
        ),
        (
            EdgeKind::Interactive,
            Meaning::flags(
                HiddenConsumer,
                "The text at {at} speaks of a console or a debugger, in which a person may call it.",
                "Ask whether anyone still runs it by hand.",
            )
            .asking(&topics::STARTED),
        ),
        (
            EdgeKind::Suffixed,
            Meaning::flags(
                HiddenConsumer,
                "It is named after `{note}`, and a platform may find it by that.",
                "Check whether anything derives its name from `{note}`.",
            ),
        ),
        (
            EdgeKind::Accessor,
            Meaning::flags(
                DynamicDispatch,
                "It is named like a property's accessor, which libraries find by reflection.",
                "Check whether its class is serialised, mapped or shown in a template.",
            ),
        ),
        (
            EdgeKind::Satisfies,
            Meaning::flags(
                DynamicDispatch,
                "It may be there to satisfy an interface of another module: {note}.",
                "Remove it and build. Then check for interfaces that are asserted at run time.",
            ),
        ),
    ],
    ..Check::DEFAULT
};
