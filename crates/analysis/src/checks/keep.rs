//! A person has said that the item stays.

use arrears_model::{Facts, Keep, Node, NodeId, SymbolId, SymbolKind, Via, paths};
use globset::GlobBuilder;

use super::{Check, Context};
use crate::challenges::Challenge;
use crate::evidence::{Evidence, Meaning};

pub const NAME: &str = "keep";

pub const CHECK: Check = Check {
    name: NAME,
    searched: "No keep comment or `[[keep]]` entry covers it.",
    applies_to: |_| true,
    reads: &[(Via::KeepComment, BY_COMMENT)],
    refutes,
    ..Check::DEFAULT
};

pub const CHALLENGE: Challenge = Challenge {
    name: NAME,
    looks_for: "An `arrears: keep` comment, or a `[[keep]]` entry.",
    searched: CHECK.searched,
};

const BY_COMMENT: Meaning = Meaning::refutes("Kept by the comment at {at}: {note}");
static BY_COMMENT_ABOVE: Meaning = BY_COMMENT;
static BY_SETTING: Meaning = Meaning::refutes("Kept in arrears.toml: {note}");

fn refutes(context: &Context) -> Vec<Evidence> {
    let facts = context.facts;
    let mut found = Vec::new();
    for edge in facts.graph.edges().iter().filter(|edge| edge.via == Via::KeepComment) {
        let evidence = Evidence::from_edge(facts, edge, &BY_COMMENT_ABOVE);
        found.extend(contents(facts, edge.to).map(|subject| Evidence { subject, ..evidence }));
    }
    for keep in context
        .request
        .keeps
        .iter()
        .filter(|keep| keep.until.is_none_or(|last| context.request.today <= last))
    {
        let reason = keep.until.map_or(keep.reason.clone(), |last| format!("{} (until {last})", keep.reason));
        let nodes = named(facts, keep)
            .into_iter()
            .flat_map(|node| std::iter::once(node).chain(contents(facts, node)));
        found.extend(nodes.map(|node| Evidence::about(node, &BY_SETTING).noting(&reason)));
    }
    found
}

/// The symbols inside a file, a symbol or that symbol's extensions, which are kept with it.
fn contents(facts: &Facts, outer: NodeId) -> impl Iterator<Item = NodeId> {
    let is_extension = |node: &NodeId| matches!(facts.graph.node(*node), Node::Symbol(it) if facts.symbol(it).kind == SymbolKind::Extension);
    let parts = facts.graph.incoming(outer).filter(|edge| edge.via == Via::Part).map(|edge| edge.from);
    std::iter::once(outer).chain(parts.filter(is_extension)).flat_map(|holder| facts.contents(holder))
}

fn named(facts: &Facts, keep: &Keep) -> Vec<NodeId> {
    let pattern = if keep.path == "." { "" } else { keep.path.trim_start_matches("./").trim_matches('/') };
    let matcher =
        GlobBuilder::new(pattern).literal_separator(true).build().ok().map(|glob| glob.compile_matcher());
    let covers = |path: &str| {
        paths::ancestors(path)
            .any(|it| it == pattern || matcher.as_ref().is_some_and(|glob| glob.is_match(it)))
    };
    let covered: Vec<bool> = facts.files.iter().map(|file| covers(&file.path)).collect();
    let is_named = |symbol: SymbolId, wanted: &str| {
        wanted.ends_with(facts.symbol(symbol).name.as_str()) && facts.qualified_name(symbol) == wanted
    };

    let nodes = (0..facts.graph.node_count())
        .map(NodeId::new)
        .filter(|&node| facts.file_of(node).is_some_and(|it| covered[it.index()]));
    let wanted = nodes.filter(|&node| match (facts.graph.node(node), keep.symbol.as_deref()) {
        (Node::File(_) | Node::Dependency(_), None) => true,
        (Node::Symbol(symbol), Some(wanted)) => is_named(symbol, wanted),
        (Node::Dependency(dependency), Some(wanted)) => facts.dependency(dependency).name == wanted,
        _ => false,
    });
    wanted.collect()
}
