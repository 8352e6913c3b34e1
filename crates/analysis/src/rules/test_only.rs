//! Whether code that only tests reach can go together with those tests.

use arrears_model::{Edge, EdgeKind, Facts, FileId, FileTraits, Node, NodeId, SymbolKind, wording};
use rustc_hash::FxHashSet;

use super::{Basis, Draft};
use crate::liveness::{Liveness, State};
use crate::sites;

/// A tangle larger than this is a test library, not dead code.
const LARGEST_TANGLE: usize = 200;
const UNDOUBTED: State = State::TestOnly { doubted: false };

/// If the tests that reach the subject exercise nothing that the product uses, adds them to the removal.
pub fn resolve(liveness: &Liveness, draft: &mut Draft) {
    if draft.basis == Basis::Unused(UNDOUBTED)
        && let Some(tests) = own_tests(liveness, draft.node)
    {
        draft.basis = Basis::OwnTestsOnly;
        draft.sites.extend(tests.into_iter().filter_map(|test| sites::of(liveness.facts, test)));
    }
}

fn own_tests(liveness: &Liveness, subject: NodeId) -> Option<Vec<NodeId>> {
    let facts = liveness.facts;
    let home = facts.file_of(subject).map(|it| facts.file(it));
    // The tests that use a fake are those of the code that it is put into.
    if home.is_some_and(|it| it.traits.contains(FileTraits::BRIDGE) || wording::names_a_double(&it.path)) {
        return None;
    }
    let mut tests = Vec::new();
    for tester in testers(liveness, subject)? {
        let file = facts.file_of(tester)?;
        let removed = if is_test(facts, tester) && !is_only_for_test_only_code(liveness, file) {
            tester
        } else {
            facts.graph.file(file)
        };
        let can_go = if removed == tester && is_test(facts, tester) {
            exercises_only_test_only_code(liveness, [tester])
        } else {
            is_only_for_test_only_code(liveness, file)
        };
        if !can_go || !facts.file(file).is_subject() || is_a_helper_of(liveness, subject, file) {
            return None;
        }
        tests.push(removed);
    }
    tests.sort_unstable();
    tests.dedup();
    Some(tests).filter(|tests| !tests.is_empty())
}

/// A helper may stand in any folder. It gives itself away by a library for tests that it shares with them.
fn is_a_helper_of(liveness: &Liveness, subject: NodeId, tests: FileId) -> bool {
    let graph = &liveness.facts.graph;
    let libraries = |file| {
        let imported = graph.outgoing(graph.file(file)).map(|it| it.to);
        imported.filter(|&it| matches!(graph.node(it), Node::Dependency(_)))
    };
    let home = liveness.facts.file_of(subject).filter(|&it| it != tests);
    let is_for_tests = |it: NodeId| {
        !liveness.is_in_product(it)
            || matches!(graph.node(it), Node::Dependency(id) if liveness.facts.dependency(id).drives_browser)
    };
    home.into_iter()
        .flat_map(libraries)
        .any(|it| is_for_tests(it) && libraries(tests).any(|other| other == it))
}

/// The test code that refers to the subject, directly or through other test-only code. `None` if any
/// of it does so in a way that is not a plain reference.
fn testers(liveness: &Liveness, subject: NodeId) -> Option<Vec<NodeId>> {
    let (facts, graph) = (liveness.facts, &liveness.facts.graph);
    let (mut seen, mut pending, mut testers) = (FxHashSet::from_iter([subject]), vec![subject], Vec::new());
    while let Some(node) = pending.pop() {
        let container_goes_too = facts
            .container_of(node)
            .is_some_and(|container| seen.contains(&container) || liveness.state(container) == UNDOUBTED);
        for edge in graph.incoming(node).filter(|edge| liveness.state(edge.from) != State::Dead) {
            let is_import = matches!(edge.kind, EdgeKind::Import | EdgeKind::Load);
            match graph.node(edge.from) {
                Node::Group if container_goes_too => {}
                Node::Outside | Node::Group | Node::Surface(_) => return None,
                _ if facts.is_test_code(edge.from) && is_import => {}
                _ if facts.is_test_code(edge.from) && edge.kind == EdgeKind::Use => testers.push(edge.from),
                _ if liveness.state(edge.from) == UNDOUBTED => {
                    pending.extend(seen.insert(edge.from).then_some(edge.from))
                }
                _ if is_import => {}
                _ => return None,
            }
        }
        if seen.len() > LARGEST_TANGLE {
            return None;
        }
    }
    // A test that only reads a constant, such as the path to some data, is a test of something else.
    let is_code = |node: &NodeId| matches!(graph.node(*node), Node::Symbol(it) if !matches!(facts.symbol(it).kind, SymbolKind::Constant | SymbolKind::Variable));
    seen.iter().any(is_code).then_some(testers)
}

fn is_test(facts: &Facts, node: NodeId) -> bool {
    matches!(facts.graph.node(node), Node::Symbol(symbol) if facts.symbol(symbol).kind == SymbolKind::Test)
}

/// Whether a file holds tests, serves no other file, and exercises nothing that the product uses.
fn is_only_for_test_only_code(liveness: &Liveness, file: FileId) -> bool {
    let (facts, graph) = (liveness.facts, &liveness.facts.graph);
    let nodes = || facts.file(file).symbol_ids().map(|symbol| graph.symbol(symbol)).chain([graph.file(file)]);
    let is_used_elsewhere = |node| {
        graph.incoming(node).any(|edge| {
            matches!(edge.kind, EdgeKind::Use | EdgeKind::Load) && facts.file_of(edge.from) != Some(file)
        })
    };
    nodes().any(|node| is_test(facts, node))
        && !nodes().any(is_used_elsewhere)
        && nodes().filter(|&node| is_test(facts, node)).all(|test| {
            uses_test_only_code(liveness, test) || uses_test_only_code(liveness, graph.file(file))
        })
        && exercises_only_test_only_code(liveness, nodes())
}

/// A test that names no product code may still drive the product from outside.
fn uses_test_only_code(liveness: &Liveness, node: NodeId) -> bool {
    liveness
        .facts
        .graph
        .outgoing(node)
        .any(|edge| edge.kind == EdgeKind::Use && liveness.state(edge.to) == UNDOUBTED)
}

/// Follows test helpers and fixtures. Types of the product are not exercised by being named.
fn exercises_only_test_only_code(liveness: &Liveness, starts: impl IntoIterator<Item = NodeId>) -> bool {
    let (facts, graph) = (liveness.facts, &liveness.facts.graph);
    let mut pending: Vec<_> = starts.into_iter().collect();
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    let is_product = |node| liveness.is_in_product(node) && !facts.is_test_code(node);
    // A call on a value of unknown type, or a program that the test starts.
    let may_drive_product = |edge: &Edge| match (edge.kind, graph.node(edge.to)) {
        (EdgeKind::Maybe, Node::Group) => graph.outgoing(edge.to).any(|it| is_product(it.to)),
        // A test that imports a module by itself does so to run it.
        (EdgeKind::Load, Node::File(_)) if is_test(facts, edge.from) => is_product(edge.to),
        (EdgeKind::Maybe, Node::Symbol(_)) | (EdgeKind::Named | EdgeKind::Run, Node::File(_)) => {
            is_product(edge.to)
        }
        _ => false,
    };
    while let Some(node) = pending.pop() {
        if graph.outgoing(node).any(may_drive_product) {
            return false;
        }
        for edge in graph
            .outgoing(node)
            .filter(|edge| matches!(edge.kind, EdgeKind::Use | EdgeKind::Candidate | EdgeKind::Named))
        {
            let Node::Symbol(symbol) = graph.node(edge.to) else { continue };
            let is_inert = matches!(
                facts.symbol(symbol).kind,
                SymbolKind::Type
                    | SymbolKind::Interface
                    | SymbolKind::Trait
                    | SymbolKind::Enum
                    | SymbolKind::EnumMember
            );
            if facts.is_test_code(edge.to) {
                pending.extend(seen.insert(edge.to).then_some(edge.to));
            } else if !is_inert && liveness.state(edge.to) != UNDOUBTED {
                return false;
            }
        }
    }
    true
}
