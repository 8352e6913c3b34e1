//! Files that a removal leaves with no purpose.

use arrears_model::{Edge, EdgeKind, Facts, FileId, FileTraits, NodeId, Removal, SymbolKind, paths};
use rustc_hash::FxHashSet;

use crate::neighbours::{Neighbours, has_word};

/// Whether a source file with nothing left in it can go. `marks_folders` says that an index makes its folder a
/// module in its language.
pub fn can_go(facts: &Facts, removal: &Removal, id: FileId, marks_folders: bool) -> bool {
    let (file, node) = (facts.file(id), facts.graph.file(id));
    let had_tests = file.symbol_ids().any(|it| facts.symbol(it).kind == SymbolKind::Test);
    let is_import = |edge: &Edge| {
        let imports = facts.file_of(edge.from).map_or(&[][..], |it| facts.bindings_in(it));
        edge.line > 0 && imports.iter().any(|it| it.line == edge.line && it.loads.contains(&id))
    };
    let is_beside = |other| {
        facts.file_of(other).map(|it| facts.file(it)).is_some_and(|it| {
            it.language == file.language && paths::parent(&it.path) == paths::parent(&file.path)
        })
    };
    let is_only_imported = facts.graph.incoming(node).all(|edge| match edge.kind {
        EdgeKind::Part | EdgeKind::Documented => true,
        EdgeKind::Load | EdgeKind::Import | EdgeKind::Use if is_import(edge) => true,
        // The other files of its package brought it along for an initialiser, which it no longer has.
        EdgeKind::Load if edge.line == 0 && is_beside(edge.from) => true,
        _ => is_idle(facts, removal, edge.from),
    });
    file.is_subject()
        && (had_tests || is_only_imported && facts.entries.iter().all(|it| it.node != node))
        && (!marks_folders || neighbours_of(facts, id).all(|it| removal.takes(facts, facts.graph.file(it))))
}

/// Whether a node goes, or is a group to which nothing refers that stays.
fn is_idle(facts: &Facts, removal: &Removal, node: NodeId) -> bool {
    let (mut seen, mut pending) = (FxHashSet::from_iter([node]), vec![node]);
    while let Some(node) = pending.pop() {
        if facts.graph.is_group(node) {
            pending.extend(facts.graph.incoming(node).map(|it| it.from).filter(|&it| seen.insert(it)));
        } else if !removal.takes(facts, node) {
            return false;
        }
    }
    true
}

/// The other files in its folder, at any depth.
fn neighbours_of(facts: &Facts, id: FileId) -> impl Iterator<Item = FileId> {
    let folder = paths::parent(&facts.file(id).path);
    let inside = facts.files.iter().enumerate().filter(move |(_, it)| paths::is_within(&it.path, folder));
    inside.map(|(at, _)| FileId::new(at)).filter(move |&it| it != id)
}

/// The files with no code that served only what is removed: stylesheets, test data, snapshots, and markers of
/// packages. `is_named` says whether some text stands in a file that stays.
pub fn of(
    facts: &Facts,
    removal: &Removal,
    neighbours: &Neighbours,
    is_named: impl Fn(&str) -> bool,
) -> Vec<FileId> {
    let graph = &facts.graph;
    let is_gone = |file: FileId| removal.nodes.contains(&graph.file(file));
    let is_orphan = |&id: &FileId| {
        let (file, name) = (facts.file(id), paths::file_name(&facts.file(id).path));
        let folder = paths::parent(&file.path);
        if file.traits.contains(FileTraits::MARKER) {
            let has_lost = removal
                .nodes
                .iter()
                .filter_map(|&it| facts.file_of(it))
                .any(|it| paths::is_within(&facts.file(it).path, folder));
            return has_lost && neighbours_of(facts, id).next().is_some() && can_go(facts, removal, id, true);
        }
        if paths::file_name(folder) == "__snapshots__" {
            let test = paths::join(paths::parent(folder), paths::without_extension(name));
            return test.and_then(|it| facts.file_id(&it)).is_some_and(is_gone);
        }
        let is_imported = graph.incoming(graph.file(id)).any(|it| it.kind == EdgeKind::Load && it.line > 0);
        is_imported && is_unused_data(facts, removal, id) && !is_served(&file.path) && !is_named(name)
            || was_test_data(facts, removal, neighbours, id, &is_named) && !is_listed(folder, &is_named)
    };
    (0..facts.files.len()).map(FileId::new).filter(|&it| !is_gone(it)).filter(is_orphan).collect()
}

fn is_unused_data(facts: &Facts, removal: &Removal, id: FileId) -> bool {
    let file = facts.file(id);
    file.language.is_none()
        && file.other_language.is_none()
        && facts.graph.incoming(facts.graph.file(id)).all(|it| is_idle(facts, removal, it.from))
}

/// Whether removed tests name a file, and nothing that stays has even the stem of its name.
pub fn was_test_data(
    facts: &Facts,
    removal: &Removal,
    neighbours: &Neighbours,
    id: FileId,
    is_named: impl Fn(&str) -> bool,
) -> bool {
    let (file, name) = (facts.file(id), paths::file_name(&facts.file(id).path));
    let mut tests = removal.nodes.iter().filter(|&&it| facts.is_test_code(it));
    file.is_test()
        && name.contains('.')
        && is_unused_data(facts, removal, id)
        && tests.any(|&it| has_word(neighbours.source_of(it), name))
        && !is_named(paths::stem(name))
}

/// Whether code may list a folder or one above it, or put together the names of files there. That of all the tests
/// is named by whatever runs them.
fn is_listed(folder: &str, is_named: impl Fn(&str) -> bool) -> bool {
    let mut names =
        folder.rsplit('/').take_while(|it| !matches!(*it, "test" | "tests" | "__tests__" | "spec"));
    let ends = ["\"", "'", "`", "/\"", "/'", "/*", "/$", "/{", "/%"];
    names.clone().next().is_none()
        || names.any(|name| ends.iter().any(|end| is_named(&format!("{name}{end}"))))
}

/// Outsiders may link to it.
fn is_served(path: &str) -> bool {
    path.split('/').any(|it| matches!(it, "public" | "static"))
}
