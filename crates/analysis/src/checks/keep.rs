//! A person has said that the item stays.

use arrears_model::{Answer, EdgeKind, Facts, Keep, Lens, Node, NodeId, SafetyFlag, SymbolKind, paths};
use rustc_hash::FxHashMap;

use super::{Check, Context};
use crate::evidence::{Evidence, Meaning};
use crate::{PathPattern, Request, topics};

pub const NAME: &str = "keep";

pub const CHECK: Check = Check {
    name: NAME,
    searched: "No keep comment or `[[keep]]` entry covers it.",
    topic: &topics::SETTINGS,
    applies_to: |_| true,
    reads: &[(EdgeKind::KeepComment, BY_COMMENT)],
    refutes,
    doubts,
    ..Check::DEFAULT
};

const BY_COMMENT: Meaning = Meaning::refutes("Kept by the comment at {at}: {note}");
static BY_COMMENT_ABOVE: Meaning = BY_COMMENT;
static BY_SETTING: Meaning = Meaning::refutes("Kept in arrears.toml: {note}");
static AS_USED: Meaning = Meaning::refutes("Kept as used in arrears.toml: {note}");
static BY_ANSWER: Meaning = Meaning::refutes("{note}");
static BY_LIKENESS: Meaning = Meaning::flags(
    SafetyFlag::ProtectedObligation,
    "{note} in arrears.toml matches nothing, and may mean this.",
    "Correct that setting, or remove it.",
);

fn refutes(context: &Context) -> Vec<Evidence> {
    let facts = context.facts;
    let mut found = Vec::new();
    for edge in facts.graph.edges().iter().filter(|edge| edge.kind == EdgeKind::KeepComment) {
        let evidence = Evidence::from_edge(facts, edge, &BY_COMMENT_ABOVE);
        found.extend(contents(facts, edge.to).map(|subject| Evidence { subject, ..evidence }));
    }
    for keep in in_force(context.request).filter(|it| it.lens.is_none_or(|lens| lens == Lens::UnusedCode)) {
        let meaning = if keep.lens.is_some() { &AS_USED } else { &BY_SETTING };
        let reason = terms(keep);
        found.extend(covered(facts, keep).map(|node| Evidence::about(node, meaning).noting(&reason)));
    }
    for &(item, answer) in &context.settled.used {
        let word = format!("{} {}", Answer::USED, answer.word());
        found.extend(with_contents(facts, item).map(|node| Evidence::about(node, &BY_ANSWER).noting(&word)));
    }
    found
}

/// Whether evidence of this check holds for the lenses about shape too.
pub fn covers_every_lens(evidence: &Evidence) -> bool {
    !std::ptr::eq(evidence.meaning, &AS_USED)
}

/// The items that are kept from one of the lenses about shape, each with the reason. They do not count as used.
pub fn kept_from_one_lens(facts: &Facts, request: &Request) -> FxHashMap<(Lens, NodeId), String> {
    let mut kept = FxHashMap::default();
    for keep in in_force(request) {
        let Some(lens) = keep.lens.filter(|&it| it != Lens::UnusedCode) else { continue };
        let saw = BY_SETTING.saw.replace("{note}", &terms(keep));
        kept.extend(covered(facts, keep).map(|node| ((lens, node), saw.clone())));
    }
    kept
}

fn in_force<'a>(request: &Request<'a>) -> impl Iterator<Item = &'a Keep> {
    request.keeps.iter().filter(|keep| keep.until.is_none_or(|last| request.today <= last))
}

fn terms(keep: &Keep) -> String {
    keep.until.map_or(keep.reason.clone(), |last| format!("{} (until {last})", keep.reason))
}

fn covered(facts: &Facts, keep: &Keep) -> impl Iterator<Item = NodeId> {
    kept_by(facts, keep).into_iter().flat_map(|node| with_contents(facts, node))
}

fn doubts(context: &Context) -> Vec<Evidence> {
    let facts = context.facts;
    let each = facts.observations.maybe_kept.iter().flat_map(|(outer, setting)| {
        with_contents(facts, *outer).map(|node| Evidence::about(node, &BY_LIKENESS).noting(setting))
    });
    each.collect()
}

fn with_contents(facts: &Facts, outer: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::once(outer).chain(contents(facts, outer))
}

/// The symbols inside a file, a symbol or that symbol's extensions, which are kept with it.
fn contents(facts: &Facts, outer: NodeId) -> impl Iterator<Item = NodeId> {
    let is_extension = |node: &NodeId| matches!(facts.graph.node(*node), Node::Symbol(it) if facts.symbol(it).kind == SymbolKind::Extension);
    let parts = facts.graph.incoming(outer).filter(|edge| edge.kind == EdgeKind::Part).map(|edge| edge.from);
    std::iter::once(outer).chain(parts.filter(is_extension)).flat_map(|holder| facts.contents(holder))
}

/// The items that a keep names, without what is inside them.
pub fn kept_by(facts: &Facts, keep: &Keep) -> Vec<NodeId> {
    let pattern = PathPattern::new(&keep.path);
    let covered: Vec<bool> = facts.files.iter().map(|file| pattern.covers(&file.path)).collect();
    let nodes = (0..facts.graph.node_count())
        .map(NodeId::new)
        .filter(|&node| facts.file_of(node).is_some_and(|it| covered[it.index()]));
    let Some(written) = keep.symbol.as_deref() else {
        return nodes
            .filter(|&it| {
                matches!(facts.graph.node(it), Node::File(_) | Node::Dependency(_) | Node::Resource(_))
            })
            .collect();
    };
    let dotted = dotted(written);
    let fits = Vec::from_iter(nodes.filter_map(|node| Some((fit(facts, node, written, &dotted)?, node))));
    let best = fits.iter().map(|it| it.0).min();
    fits.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect()
}

/// How a keep names an item. Only those that it names best are kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// As in `shop.cart.rebate`, or `group:artifact`.
    WithModule,
    WithoutContainers,
}

fn fit(facts: &Facts, node: NodeId, written: &str, dotted: &str) -> Option<Fit> {
    let id = match facts.graph.node(node) {
        Node::Symbol(id) => id,
        Node::Resource(id) => return (facts.resource(id).name == written).then_some(Fit::Exact),
        Node::Dependency(id) if facts.dependency(id).name == written.trim() => return Some(Fit::Exact),
        Node::Dependency(id) => {
            let artifact = written.trim().split(':').nth(1)?;
            return (facts.dependency(id).name == artifact).then_some(Fit::WithModule);
        }
        _ => return None,
    };
    let symbol = facts.symbol(id);
    if ![written, dotted].iter().any(|it| it.ends_with(symbol.name.as_str())) {
        return None;
    }
    let own = facts.qualified_name(id);
    let is_its_module = |module: &str| {
        let innermost = module.rsplit(['.', '/']).next().unwrap_or(module);
        innermost == "crate"
            || paths::without_extension(&facts.file(symbol.file).path).split('/').any(|it| it == innermost)
    };
    let outer = |long: &'_ str, short: &str| Some(long.strip_suffix(short)?.strip_suffix('.')?.to_owned());
    match () {
        _ if own == written || own == dotted => Some(Fit::Exact),
        _ if outer(dotted, &own).is_some_and(|it| is_its_module(&it)) => Some(Fit::WithModule),
        _ => outer(&own, dotted).map(|_| Fit::WithoutContainers),
    }
}

/// `Cart.rebate` for `Cart::rebate`, `Cart#rebate(int)`, `(*Cart).rebate` and the like.
fn dotted(written: &str) -> String {
    let name = written.trim();
    let name = name.strip_suffix(')').and_then(|it| it.rsplit_once('(')).map_or(name, |it| it.0);
    let name = name.replace(['(', '*', ')'], "").replace("::", ".").replace(':', ".");
    // After a dot or at the start, `#` belongs to a private name.
    match name.split_once('#') {
        Some((outer, member)) if !outer.is_empty() && !outer.ends_with('.') => format!("{outer}.{member}"),
        _ => name,
    }
}
