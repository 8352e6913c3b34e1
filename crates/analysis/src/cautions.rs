//! What a person should know before deleting unused code, though the code is unused all the same.

use arrears_model::{
    Facts, FileTraits, Location, Name, Node, NodeId, SymbolId, SymbolKind, Visibility, paths,
};

use crate::liveness::{Liveness, State};

pub fn on_deleting(liveness: &Liveness, node: NodeId) -> Vec<String> {
    let facts = liveness.facts;
    let whole = match facts.graph.node(node) {
        Node::File(file) => {
            facts.file(file).symbol_ids().filter(|&it| facts.symbol(it).container.is_none()).collect()
        }
        _ => Vec::from_iter(facts.graph.symbol_at(node)),
    };
    let in_readme = whole.iter().find_map(|&it| advertised(liveness, it));
    in_readme
        .into_iter()
        .chain(whole.iter().find_map(|&it| parked(liveness, it)))
        .chain(facts.graph.symbol_at(node).and_then(|it| one_of_a_list(liveness, it)))
        .chain(facts.graph.symbol_at(node).and_then(|it| among_tests(facts, it)))
        .chain(kept_on_purpose(facts, node))
        .collect()
}

fn kept_on_purpose(facts: &Facts, node: NodeId) -> Option<String> {
    let file = facts.file(facts.file_of(node)?);
    if matches!(paths::extension(&file.path), "po" | "pot") {
        return Some(
            "An extractor writes such a catalogue. Run that, and these go by themselves.".to_owned(),
        );
    }
    if let Some(what) = file.kept_whole_as.filter(|_| facts.graph.symbol_at(node).is_some()) {
        return Some(format!("{} is {what}, which may be better left whole.", file.path));
    }
    // A module's own file stands in its folder, or beside it.
    let extension = paths::extension(&file.path);
    let around = paths::ancestors(paths::without_extension(&file.path));
    let modules =
        around.flat_map(|it| ["", "/lib", "/main", "/mod"].map(|own| format!("{it}{own}.{extension}")));
    let modules = modules.filter_map(|it| facts.file_at(it.trim_start_matches('/')));
    let lax = modules
        .filter(|it| it.traits.contains(FileTraits::ALLOWS_UNUSED) && it.package == file.package)
        .last()?;
    Some(format!("{} switches off the warnings about unused code, so this may be kept on purpose.", lax.path))
}

fn among_tests(facts: &Facts, id: SymbolId) -> Option<String> {
    let symbol = facts.symbol(id);
    let mut others = facts.file(symbol.file).symbol_ids().map(|it| facts.symbol(it));
    (symbol.kind == SymbolKind::Method
        && symbol.visibility == Visibility::Public
        && others.any(|it| it.container == symbol.container && it.kind == SymbolKind::Test))
    .then(|| format!("`{}` stands among tests. If it is one, the runner does not find it.", symbol.name))
}

fn advertised(liveness: &Liveness, id: SymbolId) -> Option<String> {
    let (facts, name) = (liveness.facts, liveness.facts.symbol(id).name);
    let &at = facts.advertised.get(&name)?;
    (!has_a_live_namesake(liveness, name)).then(|| {
        format!("{} tells its readers about `{name}`. Take that out too, or keep the code.", facts.place(at))
    })
}

/// Live code has a use of it that is switched off.
fn parked(liveness: &Liveness, id: SymbolId) -> Option<String> {
    let (facts, symbol) = (liveness.facts, liveness.facts.symbol(id));
    let is_elsewhere = |at: &&Location| {
        let file = facts.file(at.file);
        let is_its_own =
            at.file == symbol.file && (symbol.extent.start_line..=symbol.extent.end_line).contains(&at.line);
        !is_its_own
            && file.package == facts.file(symbol.file).package
            && file.is_test() == facts.file(symbol.file).is_test()
            && liveness.is_in_use(facts.graph.file(at.file))
    };
    let &at = facts.commented_out.get(&symbol.name)?.iter().find(is_elsewhere)?;
    (!has_a_live_namesake(liveness, symbol.name)).then(|| {
        format!(
            "Commented-out code at {} uses `{}`. Take that out too, or keep the code if it is to come back.",
            facts.place(at),
            symbol.name
        )
    })
}

fn has_a_live_namesake(liveness: &Liveness, name: Name) -> bool {
    let facts = liveness.facts;
    let mut namesakes =
        (0..facts.symbols.len()).map(SymbolId::new).filter(|&it| facts.symbol(it).name == name);
    namesakes.any(|it| matches!(liveness.state(facts.graph.symbol(it)), State::Used | State::Refuted))
}

/// A language with no enums lists constants of one type instead.
fn type_of_several(facts: &Facts, id: SymbolId) -> Option<SymbolId> {
    let graph = &facts.graph;
    let is_constant =
        |node| graph.symbol_at(node).is_some_and(|it| facts.symbol(it).kind == SymbolKind::Constant);
    let mut used = graph.outgoing(graph.symbol(id)).filter_map(|it| graph.symbol_at(it.to));
    used.find(|&it| {
        facts.symbol(it).kind == SymbolKind::Newtype
            && graph.incoming(graph.symbol(it)).any(|it| it.from != graph.symbol(id) && is_constant(it.from))
    })
}

fn one_of_a_list(liveness: &Liveness, id: SymbolId) -> Option<String> {
    let facts = liveness.facts;
    let list = match facts.symbol(id).kind {
        SymbolKind::EnumMember => facts.symbol(id).container?,
        SymbolKind::Constant => {
            type_of_several(facts, id).filter(|&it| liveness.is_in_use(facts.graph.symbol(it)))?
        }
        _ => return None,
    };
    Some(format!(
        "The enum `{}` at {} loses a member. If it mirrors an API or stored data, keep it whole.",
        facts.qualified_name(list),
        facts.place(facts.location(list))
    ))
}
