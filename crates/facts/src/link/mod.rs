//! Joins the files' IR into one graph. Nothing here parses.
//!
//! [`Linker::new`] builds the tables that say what a name means. After that they are only read, so
//! the files find their edges in parallel.

mod absent;
mod api;
mod assemble;
mod bindings;
mod declarations;
mod decorators;
mod dependencies;
mod entries;
mod escapes;
mod evaluate;
mod files;
mod found;
mod hierarchy;
mod imports;
mod indirect;
mod installed;
mod lookup;
mod mentions;
mod names;
mod nodes;
mod purity;
mod references;
mod reflection;
mod shapes;
mod symbols;
mod types;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use arrears_model::{Ecosystem, Facts, FileId, FileTraits, Language, NodeId, SymbolId};
use rayon::prelude::*;

pub use api::UNSEEN_HOST;
pub use files::Overrides;
use found::{Found, Origin};
pub use shapes::take_code;

use crate::ir::{Declaration, FileIr, Owner};
use crate::project::{Project, ecosystem_of};
use crate::read::Source;
use crate::resolver::{Resolution, Resolve};
use crate::snapshot::Snapshot;
use crate::{go, java, language, python, rust, typescript};

const WAVE: usize = 1024;

pub struct Linker<'a> {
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
    /// By symbol, what a variable holds. It is filled on demand, once the hierarchy stands.
    contents: Vec<OnceLock<Box<[evaluate::Value]>>>,
    nodes: nodes::GroupNodes,
    aliases: dependencies::Aliases,
    absent: Vec<absent::AbsentModule>,
    /// The languages that the repository has, and whether the product imports a library in each.
    languages: BTreeMap<Language, bool>,
}

impl<'a> Linker<'a> {
    pub fn new(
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
            let nodes = nodes::GroupNodes::new(&mut facts, project, sources, &symbols);
            (facts, symbols, nodes)
        };
        let resolvers = || {
            (
                typescript::Resolver::new(project, sources, &configs),
                python::Resolver::new(project.tree),
                rust::Resolver::new(project, sources),
            )
        };
        let ((facts, symbols, nodes), (typescript, python, rust)) = rayon::join(tables, resolvers);
        let mut linker = Self {
            project,
            sources,
            contents: vec![OnceLock::new(); facts.symbols.len()],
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
            absent: Vec::new(),
            languages: BTreeMap::new(),
        };
        linker.resolutions = linker.each_file(|file| linker.resolve_specifiers(file));
        linker.survey_imports();
        linker.imported = linker.each_file(|file| linker.evaluate_imports(file));
        // A base can be a nested class that is itself inherited, which takes a hierarchy to find.
        for _ in 0..=usize::from(linker.languages.contains_key(&Language::Java)) {
            linker.hierarchy = hierarchy::Hierarchy::new(&linker);
        }
        linker.absent = linker.find_absent_modules(snapshot);
        linker
    }

    pub fn link(self, snapshot: &Snapshot, overrides: &Overrides, with_bindings: bool) -> Facts {
        let mut found = self.link_files(overrides);
        let shapes = self.shapes(std::mem::take(&mut found.uses));
        self.link_groups(&mut found);
        self.link_escapes(&mut found);
        self.link_fixtures(&mut found);
        self.link_likely_interfaces(&mut found);
        self.link_api(&mut found);
        self.link_dependencies(&mut found);
        self.link_symbolic_links(snapshot, &mut found);
        self.link_absent_code(snapshot, &mut found);
        let bindings = if with_bindings { self.each_file(|file| self.bindings(file)) } else { Vec::new() };
        Facts { shapes, bindings: bindings.into_iter().flatten().collect(), ..self.assemble(found) }
    }

    /// A wave of files at a time, so that the lists of one use the memory that those of the last gave back.
    fn link_files(&self, overrides: &Overrides) -> Found {
        let link = |index| {
            let (file, mut found) = (FileId::new(index), Found::default());
            self.link_entries(file, overrides, &mut found);
            self.link_imports(file, &mut found);
            self.link_declarations(file, &mut found);
            self.link_references(file, &mut found);
            self.link_mentions(file, &mut found);
            found
        };
        let (mut all, mut parts) = (Found::with_room_for(self.sources), Vec::new());
        for start in (0..self.sources.len()).step_by(WAVE) {
            let wave = (start..self.sources.len().min(start + WAVE)).into_par_iter().with_max_len(8);
            ((), parts) = rayon::join(|| all.absorb(parts), || wave.map(link).collect());
        }
        all.absorb(parts);
        all
    }

    /// What follows once imports are resolved: the names that they bind unasked, the files that only
    /// tests compile, and the languages that use libraries.
    fn survey_imports(&mut self) {
        for (file, _) in self.project.tree.files() {
            let (ir, Some(language)) = (self.ir(file), self.language(file)) else { continue };
            let resolutions = &self.resolutions[file.index()];
            let imports_library = resolutions.iter().any(|it| it.package.is_some() && it.modules.is_empty());
            if self.rust.modules.place(file).is_some_and(|place| !place.is_product) {
                self.facts.files[file.index()].traits |= FileTraits::TEST;
            }
            *self.languages.entry(language).or_default() |=
                imports_library && !self.facts.file(file).is_test();
            for &expr in &ir.unnamed_imports {
                let crate::ir::Expr::Import(index) = ir.expr(expr) else { continue };
                for name in self.resolver(file).names_bound(&resolutions[index as usize]) {
                    self.symbols.bind(file, name, expr);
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

    fn ir(&self, file: FileId) -> &'a FileIr {
        &self.sources[file.index()].ir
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
        &self.ir(file).declarations[(symbol.0 - self.facts.file(file).symbols.start) as usize]
    }

    fn owner_symbol(&self, file: FileId, owner: Owner) -> Option<SymbolId> {
        owner.map(|declaration| SymbolId(self.facts.file(file).symbols.start + declaration.0))
    }

    fn owner_node(&self, file: FileId, owner: Owner) -> NodeId {
        self.owner_symbol(file, owner)
            .map_or(self.facts.graph.file(file), |symbol| self.facts.graph.symbol(symbol))
    }
}
