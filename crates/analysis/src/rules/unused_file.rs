//! `unused-file`: a file that nothing loads, or in which nothing is live.

use arrears_model::{ActionKind, EdgeKind, Facts, FileId, FileTraits, Graph, Lens, Node, Site, SymbolTraits};
use rustc_hash::FxHashSet;

use super::{Draft, Method, Rule, test_only};
use crate::evidence::{Effect, Evidence};
use crate::liveness::{Liveness, Plain, State};
use crate::sites;

pub const RULE: Rule = Rule {
    name: "unused-file",
    lens: Lens::UnusedCode,
    action: ActionKind::DeleteFile,
    method: Method::Reach { scout, draft },
    about: "\
Nothing loads a file, or nothing in it is live.

A file that is imported is still unused if the imports are all that is left of its use. One that only
tests reach is a finding if those tests exercise nothing else, and then they go with it.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
import { total } from "./cart.js";
console.log(total);
-- cart.js --
export const total = 3;
-- coupon.js --
export const halve = (price) => price / 2;
"#,
};

fn subjects(facts: &Facts) -> impl Iterator<Item = FileId> {
    (0..facts.files.len()).map(FileId::new).filter(|&id| {
        let file = facts.file(id);
        file.language.is_some()
            && file.is_subject()
            && file.lines > 0
            && !file.traits.contains(FileTraits::MARKER)
    })
}

fn scout(facts: &Facts, plain: &Plain) -> Vec<Site> {
    let nodes = subjects(facts).map(|file| facts.graph.file(file));
    nodes.filter(|&node| !plain.is_used(facts, node)).filter_map(|node| sites::of(facts, node)).collect()
}

fn draft(liveness: &Liveness) -> Vec<Draft> {
    let facts = liveness.facts;
    let drafts = subjects(facts).filter_map(|id| {
        let (file, node) = (facts.file(id), facts.graph.file(id));
        let mut draft =
            Draft::unused(&RULE, liveness, node, state(liveness, id), &format!("The file {}", file.path))?;
        draft.burden = sites::burden(facts, id, file.lines);
        test_only::resolve(liveness, &mut draft);
        draft.relate(
            liveness,
            std::iter::once(node).chain(file.symbol_ids().map(|it| facts.graph.symbol(it))),
        );
        Some(draft)
    });
    drafts.collect()
}

/// A file that is imported is still dead if the imports are all that is left of its use.
pub fn state(liveness: &Liveness, file: FileId) -> State {
    if is_hollow(liveness, file) && !is_only_loader(liveness, file) {
        State::Dead
    } else {
        liveness.state(liveness.facts.graph.file(file))
    }
}

/// Whether deleting a file would stop another from being loaded, also by way of files that go with it.
fn is_only_loader(liveness: &Liveness, file: FileId) -> bool {
    let (facts, graph) = (liveness.facts, &liveness.facts.graph);
    // That a test loads a module does nothing for the product.
    let is_as_good = |loader: FileId| match liveness.is_in_product(graph.file(file)) {
        true => liveness.is_in_product(graph.file(loader)),
        false => liveness.state(graph.file(loader)) != State::Dead,
    };
    let (mut seen, mut pending) = (FxHashSet::from_iter([file]), vec![file]);
    while let Some(from) = pending.pop() {
        for edge in graph.outgoing(graph.file(from)).filter(|edge| edge.kind == EdgeKind::Load) {
            let Node::File(target) = graph.node(edge.to) else { continue };
            let mut loaders = graph
                .incoming(edge.to)
                .filter(|it| it.kind == EdgeKind::Load)
                .filter_map(|it| facts.file_of(it.from));
            if !seen.insert(target) || loaders.any(|it| is_as_good(it) && !is_hollow(liveness, it)) {
                continue;
            }
            if !is_hollow(liveness, target) {
                return true;
            }
            pending.push(target);
        }
    }
    false
}

fn is_hollow(liveness: &Liveness, id: FileId) -> bool {
    let (facts, node) = (liveness.facts, liveness.facts.graph.file(id));
    let file = facts.file(id);
    let mut symbols = file
        .symbol_ids()
        .filter(|&it| !facts.symbol(it).traits.contains(SymbolTraits::WITH_OWNER))
        .peekable();
    let only_imported = |edge: &arrears_model::Edge| match edge.kind {
        EdgeKind::Load => edge.line > 0,
        EdgeKind::Part => !facts.graph.is_group(edge.from) || liveness.state(edge.from) == State::Dead,
        _ => liveness.state(edge.from) == State::Dead,
    };
    let is_from_outside = |it: &Evidence| it.source == Graph::OUTSIDE && it.meaning.effect == Effect::Refutes;
    !file.traits.intersects(FileTraits::EFFECTS | FileTraits::REEXPORTS)
        && symbols.peek().is_some()
        && symbols.all(|symbol| liveness.state(facts.graph.symbol(symbol)) == State::Dead)
        && file.symbol_ids().all(|it| {
            facts.symbol(it).container.is_some()
                || !facts.symbol(it).traits.contains(SymbolTraits::WITH_OWNER)
        })
        && facts.graph.incoming(node).all(only_imported)
        && !liveness.evidence_about(node).any(is_from_outside)
        && !facts.entries.iter().any(|entry| entry.node == node)
}
