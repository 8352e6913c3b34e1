//! The imports that a project has ruled out: those across a `[[boundary]]`, and those that close a new circle.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{
    Boundary, Crossing, Edge, EdgeKind, Facts, FileId, FileTraits, ModuleLayout, SymbolKind, paths,
};

use crate::PathPattern;
use crate::prospect::names::is_family;

/// An earlier version of the repository.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub facts: &'a Facts,
    /// The path that each of its files has now, if that is another.
    pub moves: &'a dyn Fn(&str) -> Option<&'a str>,
}

impl<'a> Earlier<'a> {
    fn path(&self, file: FileId) -> &'a str {
        let path = &self.facts.file(file).path;
        (self.moves)(path).unwrap_or(path)
    }
}

/// One for each file and each module that it may not use, unless it did so `earlier` too.
pub fn crossings(facts: &Facts, boundaries: &[Boundary], earlier: Option<Earlier>) -> Vec<Crossing> {
    let mut all = Vec::new();
    for boundary in boundaries {
        let known = earlier.map(|it| crossing(it, boundary)).unwrap_or_default();
        let own = crossing(Earlier { facts, moves: &|_| None }, boundary);
        all.extend(own.into_iter().filter(|it| !known.contains_key(&it.0)).map(|it| it.1));
    }
    all
}

fn crossing(version: Earlier, boundary: &Boundary) -> BTreeMap<[String; 2], Crossing> {
    let facts = version.facts;
    let [is_inside, is_denied] = [&boundary.from, &boundary.deny].map(|globs| {
        let patterns = Vec::from_iter(globs.iter().map(|it| PathPattern::new(it)));
        Vec::from_iter(
            (0..facts.files.len())
                .map(|at| patterns.iter().any(|it| it.covers(version.path(FileId::new(at))))),
        )
    });
    let mut all = BTreeMap::<_, Crossing>::new();
    // A member of an object that is at hand takes no import.
    let is_import = |edge: &&Edge| match facts.graph.symbol_at(edge.to) {
        Some(it) => {
            matches!(edge.kind, EdgeKind::Use | EdgeKind::Write | EdgeKind::Import)
                && facts.symbol(it).container.is_none()
        }
        None => edge.kind == EdgeKind::Load,
    };
    for edge in facts
        .graph
        .edges()
        .iter()
        .filter(|it| it.line > 0 && !facts.graph.is_group(it.from))
        .filter(is_import)
    {
        let Some((from, to)) = facts.file_of(edge.from).zip(facts.file_of(edge.to)) else { continue };
        if !is_inside[from.index()]
            || !is_denied[to.index()]
            || is_denied[from.index()]
            || facts.file(from).language.is_none()
        {
            continue;
        }
        let is_package = facts.language_of(to).is_some_and(|it| it.modules == ModuleLayout::Folder)
            && paths::parent(version.path(from)) != paths::parent(version.path(to));
        let [file, target] =
            [version.path(from), if is_package { paths::parent(version.path(to)) } else { version.path(to) }]
                .map(str::to_owned);
        let known = all.entry([file.clone(), target.clone()]).or_insert(Crossing {
            file,
            line: edge.line,
            target,
            reason: boundary.reason.clone(),
        });
        known.line = known.line.min(edge.line);
    }
    all
}

/// The new imports whose targets lead back to them, between files that were on no circle together. The facts need
/// their bindings.
pub fn new_cycles(facts: &Facts, earlier: Earlier) -> Vec<Crossing> {
    let (then, now) = (imports(earlier), imports(Earlier { facts, moves: &|_| None }));
    let links =
        now.iter().flat_map(|(from, targets)| targets.iter().map(move |(to, &line)| (from, to, line)));
    let closing = links
        .filter(|(from, to, _)| then.get(*from).is_none_or(|it| !it.contains_key(*to)))
        .filter(|(from, to, _)| {
            !is_family(from, to)
                && leads(&now, to, from)
                && !(leads(&then, to, from) && leads(&then, from, to))
        });
    closing
        .map(|(from, to, line)| Crossing {
            file: from.clone(),
            line,
            target: to.clone(),
            reason: "Its imports lead back.".to_owned(),
        })
        .collect()
}

/// Each with its line.
type Imports = BTreeMap<String, BTreeMap<String, u32>>;

fn leads(imports: &Imports, from: &str, to: &str) -> bool {
    paths::leads(from, to, |file| imports.get(file).into_iter().flat_map(BTreeMap::keys).cloned())
}

/// The product's files that each one both imports and runs code of. Naming a type ties nothing together.
fn imports(version: Earlier) -> Imports {
    let (facts, graph) = (version.facts, &version.facts.graph);
    let runs = |edge: &&Edge| {
        graph
            .symbol_at(edge.to)
            .is_some_and(|it| !matches!(facts.symbol(it).kind, SymbolKind::Interface | SymbolKind::Type))
    };
    let uses =
        graph.edges().iter().filter(|it| it.kind == EdgeKind::Use && !graph.is_group(it.from)).filter(runs);
    let uses = BTreeSet::from_iter(uses.filter_map(|it| facts.file_of(it.from).zip(facts.file_of(it.to))));
    let mut imports = Imports::new();
    for binding in facts.bindings.iter().filter(|it| !it.is_type_only) {
        let (from, file) = (binding.file, facts.file(binding.file));
        let declaring = binding
            .denotes
            .iter()
            .filter_map(|&it| facts.file_of(it))
            .filter(|_| binding.kind != arrears_model::BindingKind::Export);
        // Where an import runs a file, it counts even if nothing of that is used.
        let is_run = |to: FileId| {
            binding.name.is_none()
                && binding.loads.last() == Some(&to)
                && facts.language_of(to).is_some_and(|it| matches!(it.modules, ModuleLayout::Sibling(_)))
        };
        let targets = binding
            .loads
            .iter()
            .copied()
            .chain(declaring)
            .filter(|&to| to != from && (uses.contains(&(from, to)) || is_run(to)));
        for to in targets.filter(|_| file.traits.contains(FileTraits::MAINTAINED) && !file.is_test()) {
            imports
                .entry(version.path(from).to_owned())
                .or_default()
                .entry(version.path(to).to_owned())
                .or_insert(binding.line);
        }
    }
    imports
}
