//! What else goes, what stays and what breaks once some code is gone.

use std::collections::BTreeSet;

use arrears_model::{
    ActionKind, ClaimId, Edge, EdgeKind, Entry, Facts, FileId, Lens, Location, Node, NodeId, RemovalReason,
    Role, Site, Status, SymbolKind, paths, wording,
};

use crate::liveness::State;
use crate::{Request, Validation, scout, sites};

const LENSES: &[Lens] = &[Lens::UnusedCode, Lens::UnusedResources];

/// How things stood before anything was retired.
pub struct Baseline {
    /// What was dead or in doubt already is not this change's to remove.
    findings: BTreeSet<ClaimId>,
    /// The nodes that plain references reached, and those of them that the product reached.
    pub used: Vec<NodeId>,
    pub in_product: Vec<NodeId>,
}

#[derive(Default)]
pub struct Consequences {
    /// With the targets.
    pub gone: Vec<(NodeId, RemovalReason)>,
    /// The live code that refers to what goes.
    pub breaking: Vec<(Location, NodeId)>,
    /// The files that certainly still run.
    pub in_use: Vec<FileId>,
}

pub fn site(facts: &Facts, node: NodeId) -> Option<Site> {
    sites::of(facts, node)
}

/// All the places that a node takes up.
pub fn places(facts: &Facts, node: NodeId) -> Vec<Site> {
    match facts.graph.node(node) {
        Node::Resource(it) => sites::places_of(facts, facts.resource(it)).collect(),
        _ => Vec::from_iter(site(facts, node)),
    }
}

impl Validation<'_> {
    pub fn baseline(&self) -> Baseline {
        let (liveness, graph) = (&self.liveness, &self.liveness.facts.graph);
        let nodes = (0..graph.node_count()).map(NodeId::new);
        let used = Vec::from_iter(nodes.filter(|&it| !graph.is_group(it) && liveness.is_referenced(it)));
        Baseline {
            findings: self
                .claims()
                .filter(|it| matches!(it.status, Status::Finding | Status::NeedsMeasurement))
                .map(|it| it.id.clone())
                .collect(),
            in_product: used.iter().copied().filter(|&it| liveness.is_in_product(it)).collect(),
            used,
        }
    }

    /// Why a node stays: the live code that uses it, or else the doubt about it.
    pub fn hold_on(&self, node: NodeId) -> Result<Location, String> {
        let (liveness, facts) = (&self.liveness, self.liveness.facts);
        let is_own = |user: NodeId| facts.holders(user).any(|it| it == node);
        let mut users = facts.graph.incoming(node).filter(|it| {
            it.kind.is_use() && it.line > 0 && liveness.is_in_product(it.from) && !is_own(it.from)
        });
        let user = users.find_map(|it| Some(Location { file: facts.file_of(it.from)?, line: it.line }));
        user.ok_or_else(|| {
            let claim =
                facts.holders(node).find_map(|it| self.graded.iter().find(|graded| graded.node == it));
            claim
                .filter(|it| it.claim.status == Status::NeedsMeasurement)
                .map_or(String::new(), |it| it.claim.reason.clone())
        })
    }
}

pub fn validate<'a>(facts: &'a Facts, request: &Request<'a>) -> Validation<'a> {
    scout(facts, &Request { lenses: LENSES, ..*request }).validate()
}

/// Takes `targets` out of the graph, with their tests. `was_product` says of a node whether the product used it,
/// and `stays` are the nodes that must not go.
pub fn consequences(
    facts: &mut Facts,
    request: &Request,
    baseline: &Baseline,
    (targets, stays): (&[(NodeId, RemovalReason)], &[NodeId]),
    was_product: &BTreeSet<NodeId>,
) -> Consequences {
    facts.entries.extend(stays.iter().map(|&node| Entry {
        node,
        role: Role::Support,
        reason: "stored data".into(),
    }));
    let mut result = Consequences::default();
    let (mut gone, mut crossings) = (BTreeSet::new(), Vec::new());
    let mut pending = targets.to_vec();
    loop {
        while !pending.is_empty() {
            pending.retain(|it| !gone.contains(&it.0));
            gone.extend(pending.iter().flat_map(|it| facts.contents(it.0).chain([it.0])));
            result.gone.append(&mut pending);
            let (of_tests, others): (Vec<_>, Vec<_>) =
                references(facts, &gone).into_iter().partition(|it| facts.is_test_code(it.from));
            pending.extend(
                broken_tests(facts, &of_tests, &gone).into_iter().map(|it| (it, RemovalReason::Test)),
            );
            crossings.extend(others);
            facts.graph.cut(|it| gone.contains(&it.from) || gone.contains(&it.to));
            facts.entries.retain(|it| !gone.contains(&it.node));
        }
        let validation = validate(facts, request);
        let liveness = &validation.liveness;
        let is_left_to_tests = |&&it: &&NodeId| {
            !gone.contains(&it)
                && liveness.state(it) == State::TestOnly { doubted: false }
                && has_only_its_own_tests(&validation, it)
        };
        pending.extend(was_product.iter().filter(is_left_to_tests).map(|&it| (it, RemovalReason::Exclusive)));
        if !pending.is_empty() {
            continue;
        }
        let is_dead = |it: &Edge| liveness.state(it.from) == State::Dead;
        let (from_the_dead, from_the_living): (Vec<Edge>, Vec<_>) =
            crossings.iter().filter(|it| !gone.contains(&it.from)).partition(|it| is_dead(it));
        let dead_users = BTreeSet::from_iter(
            from_the_dead.iter().filter(|it| it.kind != EdgeKind::Load).flat_map(|it| facts.holders(it.from)),
        );
        let is_new = |claim: &arrears_model::Claim| {
            claim.is_removal()
                && claim.action != ActionKind::DropExport
                && (!baseline.findings.contains(&claim.id)
                    || validation.subject(&claim.id).is_some_and(|it| dead_users.contains(&it)))
        };
        let nodes = validation
            .chains(is_new)
            .into_iter()
            .filter(|it| it.obstacle.is_none())
            .flat_map(|it| it.removal.nodes);
        let reason = |it| if facts.is_test_code(it) { RemovalReason::Test } else { RemovalReason::Exclusive };
        result.gone.extend(nodes.filter(|it| !gone.contains(it)).map(|it| (it, reason(it))));
        let taken = BTreeSet::from_iter(result.gone.iter().map(|it| it.0));
        // An import is taken out with the code that needed it, unless it is there for its effects.
        let breaks = |it: &&Edge| {
            !facts.holders(it.from).any(|it| taken.contains(&it))
                && (it.kind != EdgeKind::Load
                    || !facts
                        .bindings_in(facts.file_of(it.from).unwrap_or(FileId(0)))
                        .iter()
                        .any(|binding| binding.line == it.line)
                        && !matches!(facts.graph.node(it.to), Node::Dependency(_)))
        };
        result.breaking = from_the_living
            .iter()
            .filter(breaks)
            .filter_map(|it| Some((Location { file: facts.file_of(it.from)?, line: it.line }, it.to)))
            .collect();
        result.in_use = validation.files_in_use().collect();
        result.gone.retain(|it| !facts.holders(it.0).skip(1).any(|it| taken.contains(&it)));
        return result;
    }
}

/// The edges by which other code certainly refers to some nodes.
pub fn references(facts: &Facts, nodes: &BTreeSet<NodeId>) -> Vec<Edge> {
    use EdgeKind::*;
    let graph = &facts.graph;
    let incoming = nodes.iter().flat_map(|&it| graph.incoming(it)).flat_map(|edge| {
        // A name that only such nodes have means one of them.
        let is_theirs = graph.node(edge.from) == Node::Group
            && graph.outgoing(edge.from).all(|it| nodes.contains(&it.to));
        let by_name = graph
            .incoming(edge.from)
            .filter(move |it| is_theirs && it.kind == Maybe)
            .map(|it| Edge { to: edge.to, kind: Use, ..*it });
        by_name.chain([*edge])
    });
    let is_certain = |it: &Edge| matches!(it.kind, Use | Write | Load | Run | Named | Program) && it.line > 0;
    incoming.filter(|it| is_certain(it) && !nodes.contains(&it.from) && !graph.is_group(it.from)).collect()
}

fn is_a_test(facts: &Facts, node: NodeId) -> bool {
    facts.graph.symbol_at(node).is_some_and(|it| facts.symbol(it).kind == SymbolKind::Test)
}

/// The tests and helpers that cannot do without what is gone. A file goes whole with the last of its tests.
fn broken_tests(facts: &Facts, edges: &[Edge], gone: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
    let is_an_import = |it: &&Edge| {
        it.kind == EdgeKind::Load
            || facts
                .file_of(it.from)
                .is_some_and(|file| facts.bindings_in(file).iter().any(|binding| binding.line == it.line))
    };
    let mut broken = BTreeSet::from_iter(edges.iter().filter(|it| !is_an_import(it)).map(|it| it.from));
    for file in BTreeSet::from_iter(edges.iter().filter_map(|it| facts.file_of(it.from))) {
        let whole = facts.graph.file(file);
        let mut tests = facts
            .contents(whole)
            .filter(|&it| is_a_test(facts, it) && facts.contents(it).all(|it| !is_a_test(facts, it)))
            .peekable();
        let is_all = tests.peek().is_some()
            && tests.all(|it| facts.holders(it).any(|it| broken.contains(&it) || gone.contains(&it)));
        let is_named_for = |it: &Edge| {
            facts.file_of(it.from) == Some(file)
                && facts.file_of(it.to).is_some_and(|home| {
                    gone.contains(&facts.graph.file(home)) && is_test_of(facts, file, home)
                })
        };
        if facts.file(file).is_test() && (is_all || edges.iter().any(is_named_for)) {
            broken.insert(whole);
        }
    }
    broken
}

/// Going by their names.
fn is_test_of(facts: &Facts, test: FileId, subject: FileId) -> bool {
    let words = |file| {
        let all = wording::words(paths::stem(&facts.file(file).path)).map(str::to_lowercase);
        Vec::from_iter(all.filter(|it| !["spec", "test", "tests"].contains(&it.as_str())))
    };
    words(test) == words(subject)
}

/// Whether each test that refers to a node is named for it or for its file. Any other only makes use of it.
fn has_only_its_own_tests(validation: &Validation, node: NodeId) -> bool {
    let (liveness, facts) = (&validation.liveness, validation.liveness.facts);
    let Some((id, home)) = facts.graph.symbol_at(node).zip(facts.file_of(node)) else { return false };
    let squashed = |name: &str| name.replace(['_', ' '], "").to_lowercase();
    let is_own = |test: NodeId| {
        let mut names = facts
            .holders(test)
            .filter_map(|it| facts.graph.symbol_at(it))
            .map(|it| squashed(&facts.symbol(it).name));
        facts.is_test_code(test)
            && (names.any(|it| it.contains(&squashed(&facts.symbol(id).name)))
                || facts.file_of(test).is_some_and(|it| is_test_of(facts, it, home)))
    };
    let users = references(facts, &facts.contents(node).chain([node]).collect());
    let users = Vec::from_iter(users.into_iter().filter(|it| liveness.state(it.from) != State::Dead));
    !users.is_empty() && users.iter().all(|it| is_own(it.from))
}
