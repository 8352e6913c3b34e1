//! Promises to code outside the repository.

use arrears_model::SafetyFlag::{EcosystemBoundary, ProtectedObligation};
use arrears_model::{EdgeKind, Node, SymbolId, SymbolTraits, Visibility};

use super::{Check, Context};
use crate::evidence::{Evidence, Meaning};
use crate::topics;

const CLOSE_THE_WORLD: &str =
    "If nothing outside imports `{note}`, pass `--closed-world` or set `published = false`.";

pub const NAME: &str = "obligations";

pub const CHECK: Check = Check {
    name: NAME,
    searched: "It is not published API, and overrides nothing that is in use.",
    topic: &topics::PUBLISHED,
    applies_to: |node| !matches!(node, Node::Dependency(_)),
    reads: &[
        (EdgeKind::Declared, Meaning::refutes("It is declared API of the published package `{note}`.")),
        (
            EdgeKind::Bundled,
            Meaning::refutes("`{note}` at {at} is bundled or aliased, and exports it to its users."),
        ),
        (
            EdgeKind::Importable,
            Meaning::flags(
                EcosystemBoundary,
                "Users of the published package `{note}` could import it.",
                CLOSE_THE_WORLD,
            ),
        ),
        (
            EdgeKind::Exposed,
            Meaning::flags(
                EcosystemBoundary,
                "An instance of its class leaves the code at {at}, and could reach users of the package.",
                "If nothing outside uses the package, pass `--closed-world` or set `published = false`.",
            ),
        ),
    ],
    doubts: deprecations,
    ..Check::DEFAULT
};

static DEPRECATED: Meaning = Meaning::flags(
    ProtectedObligation,
    "It is deprecated in the published package `{note}`, which promises users time to move.",
    "Remove it in the release that the deprecation names.",
);

fn deprecations(context: &Context) -> Vec<Evidence> {
    let facts = context.facts;
    let promised = facts.symbols.iter().enumerate().filter_map(|(index, symbol)| {
        let package = facts.package(facts.file(symbol.file).package?);
        let is_promise =
            symbol.traits.contains(SymbolTraits::DEPRECATED) && symbol.visibility == Visibility::Public;
        let node = facts.graph.symbol(SymbolId::new(index));
        let source = facts.container_of(node).filter(|_| is_promise && package.published)?;
        Some(Evidence { source, ..Evidence::about(node, &DEPRECATED).noting(&package.name) })
    });
    promised.collect()
}
