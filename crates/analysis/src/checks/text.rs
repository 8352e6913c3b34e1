//! The item's name or path in strings, settings, commands and templates.

use arrears_model::SafetyFlag::HiddenConsumer;
use arrears_model::{Edge, EdgeKind, Node, NodeId};

use super::{Check, Context};
use crate::evidence::Meaning;
use crate::topics;

const READ_IT: &str = "Check whether `{note}` at {at} refers to it.";

pub const NAME: &str = "text-search";

pub const CHECK: Check = Check {
    name: NAME,
    searched: "No string, setting, command or template in use gives its name or path.",
    topic: &topics::LOADED,
    applies_to: |_| true,
    reads: &[
        (EdgeKind::Named, Meaning::refutes("`{note}` at {at} names it.")),
        (EdgeKind::Template, Meaning::refutes("The code at {at} uses the name `{note}`.")),
        (
            EdgeKind::Spelled,
            Meaning::flags(HiddenConsumer, "The string `{note}` at {at} could name it.", READ_IT)
                .asking(&topics::STRINGS),
        ),
        (
            EdgeKind::Folder,
            Meaning::flags(
                HiddenConsumer,
                "`{note}` at {at} names its folder, from which nothing is imported.",
                READ_IT,
            ),
        ),
        (
            EdgeKind::Pattern,
            Meaning::flags(HiddenConsumer, "The pattern `{note}` at {at} matches it.", READ_IT),
        ),
        (
            EdgeKind::Documented,
            Meaning::flags(
                HiddenConsumer,
                "Code in the documentation at {at} names `{note}`.",
                "Check whether people still follow {at}.",
            )
            .asking(&topics::DOCUMENTS),
        ),
    ],
    heeds,
    ..Check::DEFAULT
};

/// Folders are named all the time, to be linted or copied. Only one that nothing imports from is
/// likely to be named in order to be loaded.
fn heeds(context: &Context, edge: &Edge) -> bool {
    edge.kind != EdgeKind::Folder || !holds_a_used_file(context, edge.to)
}

fn holds_a_used_file(context: &Context, node: NodeId) -> bool {
    let graph = &context.facts.graph;
    match graph.node(node) {
        Node::File(file) => {
            let file = context.facts.file(file);
            let reach = if file.is_test() { context.with_tests } else { context.product };
            (reach.contains(node) || context.facts.once_used.contains(&node))
                && !file.traits.contains(arrears_model::FileTraits::MARKER)
        }
        _ => graph.outgoing(node).any(|edge| holds_a_used_file(context, edge.to)),
    }
}
