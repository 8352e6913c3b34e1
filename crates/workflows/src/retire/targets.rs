//! What the user means by each target, and the lines that register those.

use std::collections::BTreeSet;

use arrears_analysis::retire;
use arrears_fix::registrations;
use arrears_ir::Lines;
use arrears_ir::edit::Span;
use arrears_ir::text::is_identifier_char;
use arrears_model::{
    Edge, EdgeKind, Facts, FileId, Node, NodeId, Removal, RemovalReason, Removed, Site, Splice, paths,
    wording,
};

use super::draft::Draft;
use super::routes::{Home, Route, Routes};
use crate::{Context, Error, Result, why};

const FORMS: &str = "A target is a route such as `/reports/:id`, a command, a name, `path::name`, a file, a folder, a package or a dependency.";

#[derive(Default)]
pub(super) struct Targets<'r> {
    /// Of the review's facts.
    pub nodes: Vec<(NodeId, RemovalReason)>,
    pub routes: Vec<&'r Route>,
    /// Those by which code asks a router for the paths of the routes.
    pub names: Vec<String>,
}

/// It also cuts what only registers them.
pub(super) fn resolve<'r>(
    context: &Context<'_>,
    draft: &mut Draft,
    routes: &'r Routes,
    written: &[String],
) -> Result<Targets<'r>> {
    let (facts, mut targets, mut cuts) = (draft.review.facts, Targets::default(), Vec::new());
    let mut own = Vec::new();
    for target in written {
        let nodes = by_path(facts, context, target);
        let served = if nodes.is_empty() { routes.named(target) } else { Vec::new() };
        own.extend(if nodes.is_empty() && served.is_empty() {
            by_name(facts, context, target)?
        } else {
            nodes
        });
        for route in served {
            match &route.home {
                Home::Node(node) => own.push(*node),
                Home::Lines(file, span) => cuts.push((*file, span.clone())),
            }
            targets.routes.push(route);
        }
    }
    targets.nodes.extend(own.iter().map(|&it| (it, RemovalReason::Target)));
    targets.nodes.extend(handlers(draft, &cuts).into_iter().map(|it| (it, RemovalReason::Exclusive)));
    let tests = targets.routes.iter().flat_map(|it| it.tests(draft.review));
    targets.nodes.extend(Vec::from_iter(tests).into_iter().map(|it| (it, RemovalReason::Test)));
    let whole = BTreeSet::from_iter(own.iter().flat_map(|&it| facts.contents(it).chain([it])));
    for edge in retire::references(facts, &whole).iter().filter(|it| !facts.is_test_code(it.from)) {
        let Some(file) = facts.file_of(edge.from).filter(|&it| facts.file(it).language.is_some()) else {
            continue;
        };
        let text = draft.snapshot.read_text(&facts.file(file).path).unwrap_or_default();
        cuts.extend(
            mentions(facts, &text, edge)
                .filter_map(|it| registrations::around(&text, it))
                .map(|it| (file, it)),
        );
    }
    targets.names = cuts.iter().filter_map(|(file, span)| name_of_route(draft, *file, span)).collect();
    cut(draft, cuts);
    Ok(targets)
}

/// The functions and classes that some registrations name, and that no other code of the product does. A decorator
/// on one is no reason to doubt it, since the registration shows how it was reached.
fn handlers(draft: &Draft, cuts: &[(FileId, Span)]) -> BTreeSet<NodeId> {
    let facts = draft.review.facts;
    let extent = |(file, span): &(FileId, Span)| {
        let text = draft.snapshot.read_text(&facts.file(*file).path).unwrap_or_default();
        (*file, Lines::new(&text).extent(span.start as u32..span.end as u32))
    };
    let extents = Vec::from_iter(cuts.iter().map(extent));
    let is_cut = |edge: &Edge| {
        extents.iter().any(|(file, it)| {
            facts.file_of(edge.from) == Some(*file) && (it.start_line..=it.end_line).contains(&edge.line)
        })
    };
    let users = extents.iter().map(|it| facts.graph.file(it.0)).flat_map(|it| facts.contents(it).chain([it]));
    let named =
        users.flat_map(|it| facts.graph.outgoing(it)).filter(|it| it.kind == EdgeKind::Use && is_cut(it));
    let is_decorated = |&node: &NodeId| {
        facts.graph.symbol_at(node).map(|it| facts.symbol(it)).is_some_and(|it| {
            let text = draft.snapshot.read_text(&facts.file(it.file).path).unwrap_or_default();
            let name = it.name.as_str();
            let written = cuts.iter().filter(|cut| cut.0 == it.file).count() + 1;
            // The graph has one edge for all the uses by one declaration.
            let only_there = |cut: &(FileId, Span)| {
                let own = draft.snapshot.read_text(&facts.file(cut.0).path).unwrap_or_default();
                let outside = own
                    .match_indices(name)
                    .map(|it| it.0)
                    .filter(|at| !cuts.iter().any(|it| it.0 == cut.0 && it.1.contains(at)));
                outside.filter(|&at| !own[at + name.len()..].starts_with(is_identifier_char)).count()
                    < written
            };
            text.get(it.extent.start as usize..).is_some_and(|it| it.starts_with('@'))
                && cuts.iter().all(only_there)
        })
    };
    let mut handlers = BTreeSet::from_iter(named.map(|it| it.to).filter(is_decorated));
    loop {
        let whole = handlers.iter().flat_map(|&it| facts.contents(it).chain([it])).collect();
        let mut others = retire::references(facts, &whole).into_iter();
        let Some(used) = others.find(|it| !is_cut(it) && !facts.is_test_code(it.from)) else {
            return handlers;
        };
        handlers.retain(|&it| facts.holders(used.to).all(|holder| holder != it));
    }
}

fn name_of_route(draft: &Draft, file: FileId, span: &Span) -> Option<String> {
    let text = draft.snapshot.read_text(&draft.review.facts.file(file).path)?;
    let (_, rest) =
        ["name=", "name: ", ".Name(", "->name("].iter().find_map(|it| text[span.clone()].split_once(it))?;
    Some(rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?.to_owned())
}

/// The files of a folder or a package.
fn by_path(facts: &Facts, context: &Context<'_>, target: &str) -> Vec<NodeId> {
    let package = facts.packages.iter().find(|it| it.name == target).map(|it| it.root.clone());
    let folder = context
        .folders
        .locate(target)
        .or(package)
        .or(Some(target.trim_end_matches('/').to_owned()))
        .filter(|it| !it.is_empty());
    let inside = (0..facts.files.len())
        .map(FileId::new)
        .filter(|&it| folder.as_ref().is_some_and(|folder| paths::is_within(&facts.file(it).path, folder)));
    inside.map(|it| facts.graph.file(it)).collect()
}

fn by_name(facts: &Facts, context: &Context<'_>, target: &str) -> Result<Vec<NodeId>> {
    let matches = why::named(facts, context.folders, target);
    let are_declarations = matches.values().all(|&it| matches!(facts.graph.node(it), Node::Dependency(_)));
    match matches.len() {
        0 => Err(Error::new(format!("Nothing here is called `{target}`."), FORMS)),
        2.. if !are_declarations => {
            let cause = format!("`{target}` has {}.", wording::count(matches.len(), "match"));
            Err(Error { matches: matches.into_keys().collect(), ..Error::new(cause, "Name one of these:") })
        }
        _ => Ok(matches.into_values().flat_map(|it| facts.counterparts(facts, it)).collect()),
    }
}

/// The places in a file where the code at the near end of an edge may name its far end.
fn mentions<'t>(facts: &Facts, text: &'t str, edge: &arrears_model::Edge) -> impl Iterator<Item = Span> + 't {
    let lines = Lines::new(text);
    let (own, file) = (
        facts.graph.symbol_at(edge.to).map(|it| facts.symbol(it).name.to_string()),
        facts.file_of(edge.from),
    );
    let imported = file.into_iter().flat_map(|it| facts.bindings_in(it)).filter(|it| {
        it.denotes.contains(&edge.to) || it.loads.iter().any(|&it| facts.graph.file(it) == edge.to)
    });
    // An import may bind another name, which stands on its line.
    let bound = imported.filter_map(|it| {
        let line = text.lines().nth(it.line.checked_sub(1)? as usize)?;
        let words = Vec::from_iter(arrears_ir::text::identifiers(line).filter(|it| !it.is_empty()));
        match words[..] {
            ["import" | "const", name, "from" | "require", ..] | [.., "as", name] => Some(name.to_owned()),
            _ => None,
        }
    });
    let stem = facts
        .file_of(edge.to)
        .filter(|_| own.is_none())
        .map(|it| arrears_facts::registry().module_stem(&facts.file(it).path).to_owned());
    let (names, line) = (BTreeSet::from_iter(own.into_iter().chain(bound)), edge.line);
    let holder = facts.graph.symbol_at(edge.from).map_or(0..text.len(), |it| {
        facts.symbol(it).extent.start as usize..facts.symbol(it).extent.end as usize
    });
    let find = |name: &str| Vec::from_iter(text.match_indices(name).map(|(at, it)| at..at + it.len()));
    let mut by_name =
        Vec::from_iter(names.iter().flat_map(|it| find(it)).filter(|it| holder.contains(&it.start)));
    // A namesake on another object is told by what stands before its dot.
    let object = |it: &Span| {
        &text[text[..it.start].trim_end_matches(|it| is_identifier_char(it) || it == '.').len()..it.start]
    };
    let objects = Vec::from_iter(by_name.iter().filter(|it| lines.of(it.start as u32) == line).map(object));
    by_name.retain(|it| objects.contains(&object(it)) || objects.is_empty() && object(it).is_empty());
    let by_path = stem.iter().flat_map(|it| find(it)).filter(|it| lines.of(it.start as u32) == line);
    let all = Vec::from_iter(by_name.into_iter().chain(by_path));
    all.into_iter().filter(|it| {
        !text[..it.start].ends_with(is_identifier_char) && !text[it.end..].starts_with(is_identifier_char)
    })
}

fn cut(draft: &mut Draft, mut cuts: Vec<(FileId, Span)>) {
    let facts = draft.review.facts;
    cuts.sort_by_key(|(file, span)| (*file, span.start, usize::MAX - span.end));
    cuts.dedup_by(|inner, outer| inner.0 == outer.0 && inner.1.end <= outer.1.end);
    for (file, span) in &cuts {
        let path = &facts.file(*file).path;
        let extent = Lines::new(&draft.snapshot.read_text(path).unwrap_or_default())
            .extent(span.start as u32..span.end as u32);
        let sites = vec![Site::span(path, extent.start_line, extent.end_line, "registration")];
        draft.plan.removed.push(Removed { why: RemovalReason::Registration, sites });
    }
    let splices = cuts.into_iter().map(|(file, span)| Splice { file, span, with: String::new() }).collect();
    // Nothing is said to be in use, so that no import is kept for the sake of loading a target.
    draft.carry_out(facts, Vec::new(), Removal { splices, ..Removal::default() });
}
