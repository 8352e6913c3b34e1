//! Joins the units into one graph. Nothing here knows any syntax.
//!
//! [`Linker::new`] builds the tables that say what a name means. After that they are only read, so
//! the files find their edges in parallel.

mod api;
mod assemble;
mod bindings;
mod declarations;
mod decorators;
mod dependencies;
mod entries;
mod evaluate;
mod files;
mod handing;
mod hierarchy;
mod imports;
mod installed;
mod lookup;
mod mentions;
mod nodes;
mod purity;
mod reading;
mod references;
mod reflection;
mod shapes;
mod symbols;
mod types;

use std::collections::BTreeMap;

use arrears_model::{
    ConstantBranch, Ecosystem, Edge, Entry, Facts, FileId, FileTraits, Gap, Language, Name, NodeId,
    PackageId, Role, SymbolId, Tool, Via,
};
use rayon::prelude::*;

pub use api::UNSEEN_HOST;
pub use files::Overrides;
pub use shapes::take_code;

use crate::project::{Project, ecosystem_of};
use crate::read::Source;
use crate::resolver::{Resolution, Resolve};
use crate::snapshot::Snapshot;
use crate::unit::{Declaration, Owner, Unit};
use crate::{go, java, language, python, rust, typescript};

pub fn link(
    snapshot: &Snapshot,
    project: &Project,
    sources: &[Source],
    overrides: &Overrides,
    with_bindings: bool,
) -> Facts {
    let linker = Linker::new(snapshot, project, sources, overrides);
    let files = (0..sources.len()).into_par_iter().with_max_len(16).map(|index| {
        let (file, mut found) = (FileId::new(index), Found::default());
        linker.link_entries(file, overrides, &mut found);
        linker.link_imports(file, &mut found);
        linker.link_declarations(file, &mut found);
        linker.link_references(file, &mut found);
        linker.link_mentions(file, &mut found);
        found
    });
    let mut found = Found::merge(files.collect());
    let shapes = linker.shapes(std::mem::take(&mut found.uses));
    linker.link_groups(&mut found);
    linker.link_leaks(&mut found);
    linker.link_fixtures(&mut found);
    linker.link_likely_interfaces(&mut found);
    linker.link_api(&mut found);
    linker.link_dependencies(&mut found);
    linker.link_symbolic_links(snapshot, &mut found);
    found.gaps.extend(snapshot.gaps.iter().cloned());
    let bindings = if with_bindings { linker.each_file(|file| linker.bindings(file)) } else { Vec::new() };
    Facts { shapes, bindings: bindings.into_iter().flatten().collect(), ..linker.assemble(found) }
}

struct Linker<'a> {
    project: &'a Project<'a>,
    sources: &'a [Source],
    /// Its files, symbols and nodes are final; the rest comes at the end.
    facts: Facts,
    typescript: typescript::Resolver<'a>,
    python: python::Resolver<'a>,
    rust: rust::Resolver<'a>,
    go: go::Resolver<'a>,
    java: java::Resolver<'a>,
    symbols: symbols::SymbolTable,
    /// By file and import, where each specifier leads and what the import binds.
    resolutions: Vec<Vec<Resolution>>,
    imported: Vec<Vec<evaluate::Values>>,
    hierarchy: hierarchy::Hierarchy,
    nodes: nodes::Relays,
    aliases: dependencies::Aliases,
    /// The languages that the repository has, and whether the product imports a library in each.
    languages: BTreeMap<Language, bool>,
}

impl<'a> Linker<'a> {
    fn new(
        snapshot: &Snapshot,
        project: &'a Project<'a>,
        sources: &'a [Source],
        overrides: &Overrides,
    ) -> Self {
        let configs = project
            .tree
            .files()
            .zip(sources)
            .filter_map(|((file, _), it)| Some((file, it.tsconfig.as_deref()?.clone())));
        let configs = configs.collect();
        let tables = || {
            let mut facts = files::list(snapshot, project, sources, overrides);
            let symbols = symbols::SymbolTable::new(&facts, sources);
            let nodes = nodes::Relays::new(&mut facts, project, sources, &symbols);
            (facts, symbols, nodes)
        };
        let resolvers = || {
            (
                typescript::Resolver::new(project, &configs),
                python::Resolver::new(project.tree),
                rust::Resolver::new(project, sources),
            )
        };
        let ((facts, symbols, nodes), (typescript, python, rust)) = rayon::join(tables, resolvers);
        let mut linker = Self {
            project,
            sources,
            facts,
            typescript,
            python,
            rust,
            go: go::Resolver::new(project, sources),
            java: java::Resolver::new(project.tree, sources),
            symbols,
            resolutions: Vec::new(),
            imported: Vec::new(),
            hierarchy: hierarchy::Hierarchy::default(),
            nodes,
            aliases: dependencies::Aliases::new(project, sources),
            languages: BTreeMap::new(),
        };
        linker.resolutions = linker.each_file(|file| linker.resolve_specifiers(file));
        linker.survey_imports();
        linker.imported = linker.each_file(|file| linker.evaluate_imports(file));
        // A base can be a nested class that is itself inherited, which takes a hierarchy to find.
        for _ in 0..=usize::from(linker.languages.contains_key(&Language::Java)) {
            linker.hierarchy = hierarchy::Hierarchy::new(&linker);
        }
        linker
    }

    /// What follows once imports are resolved: the names that they bind unasked, the files that only
    /// tests compile, and the languages that use libraries.
    fn survey_imports(&mut self) {
        for (file, _) in self.project.tree.files() {
            let (unit, Some(language)) = (self.unit(file), self.language(file)) else { continue };
            let resolutions = &self.resolutions[file.index()];
            let imports_library = resolutions.iter().any(|it| it.package.is_some() && it.modules.is_empty());
            if self.rust.modules.place(file).is_some_and(|place| !place.is_product) {
                self.facts.files[file.index()].traits |= FileTraits::TEST;
            }
            *self.languages.entry(language).or_default() |=
                imports_library && !self.facts.file(file).is_test();
            for &term in &unit.unnamed_imports {
                let crate::unit::Term::Import(index) = unit.term(term) else { continue };
                for name in self.resolver(file).names_bound(&resolutions[index as usize]) {
                    self.symbols.bind(file, name, term);
                }
            }
        }
    }

    fn uses_libraries(&self, file: FileId) -> bool {
        self.language(file).is_some_and(|language| self.languages[&language])
    }

    fn rules(&self, file: FileId) -> &'static language::Rules {
        language::rules(self.language(file).unwrap_or(Language::TypeScript))
    }

    fn each_file<T: Send>(&self, work: impl Fn(FileId) -> T + Sync) -> Vec<T> {
        (0..self.sources.len()).into_par_iter().map(|index| work(FileId::new(index))).collect()
    }

    fn unit(&self, file: FileId) -> &'a Unit {
        &self.sources[file.index()].unit
    }

    fn path(&self, file: FileId) -> &'a str {
        self.project.tree.path(file)
    }

    fn language(&self, file: FileId) -> Option<Language> {
        self.sources[file.index()].language
    }

    fn ecosystem(&self, file: FileId) -> Option<Ecosystem> {
        self.language(file).map(ecosystem_of)
    }

    fn resolver(&self, file: FileId) -> &dyn Resolve {
        self.resolver_of(self.language(file))
    }

    fn resolver_of(&self, language: Option<Language>) -> &dyn Resolve {
        match language {
            Some(Language::Python) => &self.python,
            Some(Language::Rust) => &self.rust,
            Some(Language::Go) => &self.go,
            Some(Language::Java) => &self.java,
            Some(Language::TypeScript) | None => &self.typescript,
        }
    }

    fn is_published(&self, file: FileId) -> bool {
        let file = self.facts.file(file);
        !file.is_test() && file.package.is_some_and(|package| self.project.package(package).published)
    }

    fn declaration(&self, symbol: SymbolId) -> &'a Declaration {
        let file = self.facts.symbol(symbol).file;
        &self.unit(file).declarations[(symbol.0 - self.facts.file(file).symbols.start) as usize]
    }

    fn owner_symbol(&self, file: FileId, owner: Owner) -> Option<SymbolId> {
        owner.map(|declaration| SymbolId(self.facts.file(file).symbols.start + declaration.0))
    }

    fn owner_node(&self, file: FileId, owner: Owner) -> NodeId {
        self.owner_symbol(file, owner)
            .map_or(self.facts.graph.file(file), |symbol| self.facts.graph.symbol(symbol))
    }
}

/// What linking finds.
#[derive(Default)]
struct Found {
    edges: Vec<Edge>,
    entries: Vec<Entry>,
    branches: Vec<ConstantBranch>,
    gaps: Vec<Gap>,
    tools: Vec<(PackageId, Tool)>,
    leaks: handing::Leaks,
    /// Types in signatures that may be API, by the symbol that has the signature.
    signatures: Vec<(SymbolId, SymbolId)>,
    /// Package names that imports spell, with the importing file.
    imported_packages: Vec<(FileId, Name)>,
    /// A package, and an outside package that its code imports.
    needed: Vec<(PackageId, Name)>,
    /// A package, and another of the repository whose files it imports.
    borrowed: Vec<(PackageId, PackageId)>,
    /// Imports from outside that belong to no declared dependency.
    strays: Vec<(FileId, Name)>,
    /// Fixtures, by the name under which they are asked for.
    fixtures: Vec<(Name, SymbolId)>,
    /// Functions that turned out to be tests.
    tests: Vec<SymbolId>,
    uses: Vec<(shapes::Target, shapes::Use)>,
}

impl Found {
    fn merge(parts: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.edges.reserve(parts.iter().map(|part| part.edges.len()).sum::<usize>() * 3 / 2);
        for part in parts {
            all.edges.extend(part.edges);
            all.entries.extend(part.entries);
            all.branches.extend(part.branches);
            all.gaps.extend(part.gaps);
            all.tools.extend(part.tools);
            all.leaks.absorb(part.leaks);
            all.signatures.extend(part.signatures);
            all.imported_packages.extend(part.imported_packages);
            all.needed.extend(part.needed);
            all.borrowed.extend(part.borrowed);
            all.strays.extend(part.strays);
            all.fixtures.extend(part.fixtures);
            all.tests.extend(part.tests);
            all.uses.extend(part.uses);
        }
        all
    }

    fn join(&mut self, from: NodeId, via: Via, to: NodeId) {
        self.add(Origin { from, line: 0, note: None }, via, to);
    }

    fn add(&mut self, origin: Origin, via: Via, to: NodeId) {
        self.edges.push(Edge { from: origin.from, to, via, line: origin.line, note: origin.note });
    }

    fn add_all(&mut self, origin: Origin, via: Via, targets: impl IntoIterator<Item = NodeId>) {
        targets.into_iter().for_each(|to| self.add(origin, via, to));
    }

    fn enter(&mut self, node: NodeId, role: Role, reason: &str) {
        self.entries.push(Entry { node, role, reason: reason.into() });
    }
}

/// The near end of an edge.
#[derive(Clone, Copy)]
struct Origin {
    from: NodeId,
    line: u32,
    note: Option<Name>,
}

impl Origin {
    const OUTSIDE: Self = Self::at(arrears_model::Graph::OUTSIDE, 0);

    const fn at(from: NodeId, line: u32) -> Self {
        Self { from, line, note: None }
    }

    fn noting(self, note: impl Into<Name>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}
