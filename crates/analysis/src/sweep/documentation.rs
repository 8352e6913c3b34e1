//! Source 4: public surface that changed while no page, changelog or doc comment did.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::wording::list;
use arrears_model::{
    EdgeKind, Factor, Facts, FileDiff, FollowUpKind, Graph, Node, SymbolId, SymbolKind, SymbolTraits,
    Visibility, paths,
};

use super::{Found, Harvest, Work, effort, is_changelog, is_page, names};

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    let is_about_the_work = |path: &str| work.papers.contains(&path) || paths::is_within(path, "docs/plans");
    if work.diff.iter().any(|it| is_page(&it.path) && !is_about_the_work(&it.path)) {
        return;
    }
    let (before, after) = (surface(work.before), surface(work.after));
    // By file: what was removed, changed and added.
    let mut files = BTreeMap::<&str, ([Vec<&str>; 3], Option<u32>)>::new();
    for (key @ (_, name), declarations) in &after {
        let symbol = declarations[0];
        let Some(diff) = work.diff_of(&work.after.file(work.after.symbol(symbol).file).path) else {
            continue;
        };
        let is_in_new_type =
            || name.rsplit_once('.').is_some_and(|it| !before.contains_key(&(key.0, it.0.to_owned())));
        let is_new = !before.contains_key(key);
        let is_changed = before.get(key).is_some_and(|old| {
            !signatures(work.before, old).is_subset(&signatures(work.after, declarations))
        });
        if (is_changed || is_new && !is_in_new_type())
            && !declarations.iter().any(|&it| has_new_comment(work.after, it, diff, is_new))
        {
            let (changes, line) = files.entry(&diff.path).or_default();
            changes[1 + usize::from(is_new)].push(name);
            line.get_or_insert(work.after.location(symbol).line);
        }
    }
    for ((package, name), declarations) in before.iter().filter(|it| !after.contains_key(it.0)) {
        let is_in_gone_type =
            name.rsplit_once('.').is_some_and(|it| !after.contains_key(&(*package, it.0.to_owned())));
        let diff = work.diff_from(&work.before.file(work.before.symbol(declarations[0]).file).path);
        // A file that no longer parses has not lost its names.
        let diff =
            diff.filter(|diff| !is_in_gone_type && work.after.gaps.iter().all(|it| it.file != diff.path));
        diff.into_iter().for_each(|it| files.entry(&it.path).or_default().0[0].push(name));
    }
    let changelog =
        work.after.files.iter().map(|it| &it.path).filter(|it| is_changelog(it)).min_by_key(|it| it.len());
    for (path, (changes, line)) in files {
        let verbs =
            ["removes", "alters the signature of", "adds"].iter().zip(&changes).filter(|it| !it.1.is_empty());
        let clauses = Vec::from_iter(verbs.map(|(verb, all)| format!("{verb} {}", names(all))));
        let found = Found {
            kind: FollowUpKind::Undocumented,
            path,
            line,
            key: &changes.concat().join("\n"),
            title: format!("Document the public {}", names(changes.concat())),
            evidence: format!("The change {}, and touches no docs.", list(&clauses)),
            finish_line: format!(
                "A page, its doc comment or {} changes with it.",
                changelog.map_or("a changelog", |it| it)
            ),
            risk: match changes.each_ref().map(Vec::is_empty) {
                [false, ..] => Factor::new(3, "callers will break with no notice"),
                [_, false, _] => Factor::new(2, "callers may have to change"),
                _ => Factor::new(1, "it only adds"),
            },
            cheapness: effort(changes.concat().len(), "entry"),
        };
        harvest.add(work, found).blast_radius = Factor::new(3, "it is the API of a published package");
    }
}

/// What published packages declare, with its public members, by package and name.
fn surface(facts: &Facts) -> BTreeMap<(&str, String), Vec<SymbolId>> {
    let graph = &facts.graph;
    // A wildcard in `exports` lays every file open, and says nothing of what is meant to be used.
    let entries = BTreeSet::from_iter(facts.entries.iter().map(|it| it.node));
    let is_by_wildcard = |node| {
        let is_script = facts
            .file_of(node)
            .is_some_and(|it| facts.language_of(it).is_some_and(|it| it.has_wildcard_exports));
        matches!(graph.node(node), Node::Surface(file) if is_script && !entries.contains(&file))
    };
    let offered = graph.outgoing(Graph::OUTSIDE).filter(|it| it.kind == EdgeKind::Declared).map(|it| it.to);
    let mut pending = Vec::from_iter(offered.filter(|&it| !is_by_wildcard(it)));
    let mut declared = BTreeSet::new();
    while let Some(node) = pending.pop() {
        if declared.insert(node) && graph.is_group(node) {
            pending.extend(graph.outgoing(node).filter(|it| it.kind == EdgeKind::Includes).map(|it| it.to));
        }
    }
    let exposed = declared.iter().flat_map(|&it| {
        graph
            .outgoing(it)
            .filter(move |edge| edge.kind == EdgeKind::Exposed && graph.node(edge.to) == Node::Surface(it))
    });
    let members = Vec::from_iter(exposed.flat_map(|it| graph.outgoing(it.to)).map(|it| it.to));
    let mut surface = BTreeMap::<_, Vec<_>>::new();
    for node in declared.iter().copied().chain(members) {
        let Node::Symbol(id) = graph.node(node) else { continue };
        let (symbol, file) = (facts.symbol(id), facts.file(facts.symbol(id).file));
        let is_own = !symbol.traits.intersects(SymbolTraits::SYNTHETIC | SymbolTraits::OVERRIDES)
            && symbol.kind != SymbolKind::Extension;
        if is_own
            && file.is_subject()
            && !facts.is_test_code(node)
            && (symbol.container.is_none() || symbol.visibility == Visibility::Public)
        {
            let package = file.package.map_or("", |it| &facts.package(it).name);
            surface.entry((package, facts.qualified_name(id))).or_default().push(id);
        }
    }
    surface
}

/// The name of a parameter is left out where its type says what it is.
fn signatures(facts: &Facts, declarations: &[SymbolId]) -> BTreeSet<Vec<(arrears_model::Name, bool)>> {
    let routines = declarations.iter().filter_map(|&it| facts.shapes.routine(it));
    routines
        .map(|it| {
            it.signature
                .parameters
                .iter()
                .map(|it| (it.declared.unwrap_or(it.name), it.default.is_some()))
                .collect()
        })
        .collect()
}

/// A comment is a line with text and no token. In a function, only those before its first statement count.
fn has_new_comment(facts: &Facts, id: SymbolId, diff: &FileDiff, is_new: bool) -> bool {
    let symbol = facts.symbol(id);
    let Some(code) = facts.code_of(symbol.file) else { return false };
    let body = code.function(id).and_then(|it| code.tokens.get(it.body as usize));
    let lines = symbol.extent.start_line..=body.map_or(symbol.extent.end_line, |it| it.line);
    let is_comment = |&(line, text): &(u32, &str)| {
        text.contains(char::is_alphabetic) && code.tokens.iter().all(|it| it.line != line)
    };
    (1..)
        .zip(diff.after.lines())
        .filter(|it| lines.contains(&it.0) && (is_new || diff.adds(it.0)))
        .any(|it| is_comment(&it))
}
