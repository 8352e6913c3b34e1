//! Who else may ask for a resource.

use arrears_model::SafetyFlag::HiddenConsumer;
use arrears_model::{EdgeKind, Node};

use super::Check;
use crate::evidence::Meaning;
use crate::topics;

pub const CHECK: Check = Check {
    name: "outside-requests",
    searched: "It is not served as it is, and no library is known to ask for such a name.",
    topic: &topics::REQUESTED,
    applies_to: |node| matches!(node, Node::Resource(_)),
    reads: &[
        (
            EdgeKind::Served,
            Meaning::flags(
                HiddenConsumer,
                "Outsiders may link to a file in `{note}`.",
                "Search the server's logs, and pages elsewhere, for its name.",
            )
            .asking(&topics::SERVED),
        ),
        (
            EdgeKind::Requested,
            Meaning::flags(
                HiddenConsumer,
                "{note} may ask for it by name.",
                "Search the installed libraries for its name.",
            ),
        ),
    ],
    ..Check::DEFAULT
};
