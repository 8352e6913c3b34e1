//! An import that binds nothing of use may still be all that runs a module.

use arrears_model::{Binding, EdgeKind, Facts, FileId, FileTraits, Node};
use rustc_hash::FxHashSet;

type Files = FxHashSet<FileId>;

/// Those of the `dropped` imports without which some module with an effect would no longer be loaded.
/// `in_use` are the files that certainly run.
pub fn needed<'a>(facts: &Facts, in_use: &Files, dropped: &[&'a Binding]) -> Vec<&'a Binding> {
    let is_dropped = |binding: &Binding| dropped.iter().any(|&it| std::ptr::eq(it, binding));
    let is_severed = |from: FileId, to: FileId| {
        let mut imports = facts.bindings_in(from).iter().filter(|it| it.loads.contains(&to));
        // With no import, `package.module` only expects the module to be there. A package loads with its modules.
        let is_implied = || {
            facts
                .graph
                .outgoing(facts.graph.file(from))
                .any(|it| (it.to, it.kind, it.line) == (facts.graph.file(to), EdgeKind::Load, 0))
        };
        imports.all(is_dropped) && !is_implied()
    };
    let at_risk =
        spread(facts, dropped.iter().flat_map(|it| it.loads.iter().copied()), |_, to| in_use.contains(&to));
    let entered: Files = facts.entries.iter().filter_map(|it| facts.file_of(it.node)).collect();
    let safe = || in_use.iter().copied().filter(|it| !at_risk.contains(it) || entered.contains(it));
    // That a test loads a module does nothing for the product.
    let [in_product, in_tests] = [false, true].map(|with_tests| {
        let roots = safe().filter(|&it| with_tests || !facts.file(it).is_test());
        spread(facts, roots, |from, to| in_use.contains(&to) && !is_severed(from, to))
    });
    let is_needed = |binding: &&Binding| {
        let held = if facts.file(binding.file).is_test() { &in_tests } else { &in_product };
        let is_lost = |file: &FileId| in_use.contains(file) && !held.contains(file);
        let lost = spread(facts, binding.loads.iter().copied().filter(is_lost), |_, to| is_lost(&to));
        lost.into_iter().any(|file| has_effect(facts, file) || is_expected(facts, file))
    };
    dropped.iter().copied().filter(is_needed).collect()
}

fn has_effect(facts: &Facts, file: FileId) -> bool {
    facts.file(file).traits.intersects(FileTraits::EFFECTS | FileTraits::INITIALISES)
        || facts.graph.outgoing(facts.graph.file(file)).any(|edge| {
            matches!(
                edge.kind,
                EdgeKind::Registered | EdgeKind::Effect | EdgeKind::UnknownDecorator | EdgeKind::UnknownBase
            )
        })
}

/// Other code counts on its being loaded: it lists subclasses, or reaches the module as an attribute.
fn is_expected(facts: &Facts, file: FileId) -> bool {
    let graph = &facts.graph;
    let mut loaders = graph
        .incoming(graph.file(file))
        .filter(|edge| edge.kind == EdgeKind::Load && edge.line > 0)
        .filter_map(|edge| facts.file_of(edge.from));
    loaders.any(|it| !facts.bindings_in(it).iter().any(|import| import.loads.contains(&file)))
        || facts
            .file(file)
            .symbol_ids()
            .any(|it| graph.incoming(graph.symbol(it)).any(|edge| edge.kind == EdgeKind::Subclass))
}

fn spread(
    facts: &Facts,
    roots: impl Iterator<Item = FileId>,
    follows: impl Fn(FileId, FileId) -> bool,
) -> Files {
    let mut pending: Vec<_> = roots.collect();
    let mut reached: Files = pending.iter().copied().collect();
    while let Some(from) = pending.pop() {
        for edge in facts.graph.outgoing(facts.graph.file(from)).filter(|edge| edge.kind == EdgeKind::Load) {
            if let Node::File(to) = facts.graph.node(edge.to)
                && !reached.contains(&to)
                && follows(from, to)
            {
                reached.insert(to);
                pending.push(to);
            }
        }
    }
    reached
}

/// Whether loading one file loads another.
pub fn leads_to(facts: &Facts, from: FileId, to: FileId) -> bool {
    spread(facts, [from].into_iter(), |_, _| true).contains(&to)
}

/// Some files, and those whose names they may pass on.
pub fn behind(facts: &Facts, fronts: &[FileId]) -> Files {
    spread(facts, fronts.iter().copied(), |from, _| facts.file(from).traits.contains(FileTraits::REEXPORTS))
}
