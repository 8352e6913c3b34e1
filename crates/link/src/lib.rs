//! Joins the files into one graph. Nothing here parses, or names a language.
//!
//! [`Linker::new`] builds the tables that say what a name means. After that they are only read, so
//! the files find their edges in parallel.
//!
//! **Internal.** This API changes without notice.

mod absent;
mod api;
mod assemble;
mod assembled;
mod bindings;
mod clues;
mod declarations;
mod decorators;
mod dependencies;
mod doubles;
mod entries;
mod evaluate;
mod exposure;
mod files;
mod flow;
mod flow_graph;
mod found;
mod groups;
mod hierarchy;
mod ignore_rules;
mod importers;
mod imports;
mod indirect;
mod installed;
mod libraries;
mod lookup;
mod memory;
mod mentions;
mod names;
mod overrides;
mod patterns;
mod pipeline;
mod purity;
mod raw_bytes;
mod references;
mod reflection;
mod resources;
mod rivals;
mod samples;
mod shapes;
mod spare;
mod stand_ins;
mod stated_reasons;
mod symbols;
mod types;
mod value;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use arrears_ir::project::{Project, Source};
use arrears_ir::resolver::{Resolution, Resolve};
use arrears_ir::{
    Classifier, Declaration, Expr, FileIr, Owner, PackageRules, Reflection, Registry, Semantics,
};
use arrears_model::{
    EcosystemId, Facts, FileId, FileTraits, Gap, LanguageId, Name, NodeId, RuntimeId, SymbolId,
};
use found::{Found, Origin};
pub use memory::Memory;
pub use overrides::{BadGlob, Overrides};
use rayon::prelude::*;
pub use shapes::take_code;

/// What is known of a repository besides the contents of its files.
pub struct Repository<'a> {
    pub classifier: &'a Classifier<'a>,
    pub overrides: &'a Overrides,
    /// Submodules and other repositories inside it.
    pub nested_repositories: &'a [String],
    pub absent_submodules: &'a [String],
    /// Where its symbolic links lead.
    pub link_targets: &'a [String],
    /// What could not be listed.
    pub gaps: &'a [Gap],
    /// For its `.gitignore` files, and for the text that names resources.
    pub read: &'a (dyn Fn(&str) -> Option<String> + Sync),
    /// For what it has learned of its libraries.
    pub read_summary: &'a (dyn Fn(&str) -> Option<String> + Sync),
    pub list_summaries: &'a (dyn Fn(&str) -> Vec<String> + Sync),
}

pub struct Linker<'a> {
    project: &'a Project<'a>,
    sources: &'a [Arc<Source>],
    repository: &'a Repository<'a>,
    classifier: &'a Classifier<'a>,
    registry: &'a Registry,
    /// Its files, symbols and nodes are final; the rest comes at the end.
    facts: Facts,
    /// By language.
    resolvers: Vec<Box<dyn Resolve + 'a>>,
    /// By file.
    semantics: Vec<&'static Semantics>,
    symbols: symbols::SymbolTable,
    /// By file and import, where each specifier leads and what the import binds.
    resolutions: Arc<Vec<Vec<Resolution>>>,
    imported: Arc<Vec<Vec<value::Values>>>,
    hierarchy: hierarchy::Hierarchy,
    /// By symbol, what a variable holds. It is filled on demand, once the hierarchy stands.
    contents: Vec<OnceLock<Box<[value::Value]>>>,
    layout: flow::Layout,
    groups: groups::GroupNodes,
    libraries: libraries::Libraries,
    rivals: rivals::Rivals,
    aliases: dependencies::Aliases,
    absent: Vec<absent::AbsentModule>,
    /// The languages that the repository has, and whether the product imports a library in each.
    languages: BTreeMap<LanguageId, bool>,
    /// What still holds of the last linking, if there is to be a next one.
    memory: Option<Memory>,
}

/// A file that is only searched declares nothing and imports nothing.
struct Searched;

impl Searched {
    const SEMANTICS: Semantics = Semantics {
        is_static: false,
        enforces_types: false,
        loads_files: true,
        finds_subtypes: false,
        finds_implementers: false,
        internal_spans_packages: false,
        has_extensions: false,
        prelude: None,
        marks_overrides: false,
        has_open_classes: false,
        ignores_case: false,
        call_method: None,
        other_names: |_| Vec::new(),
        reflection: Reflection::Nothing,
        private_reflection: &[],
        has_implicit_interfaces: false,
        printing_methods: &[],
        exports_by_capital: false,
        fields_hide_no_methods: false,
        inherits_nested_types: false,
        has_lambdas: false,
        has_unbound_calls: false,
        universal_methods: &[],
        has_overloads: false,
        forwarding_names: &[],
        mocks_freely: false,
        has_plain_enums: false,
        enum_bases: &[],
        structural_bases: &[],
        store_hooks: &[],
        enum_listers: &[],
        module_may_be_object: false,
        has_classic_scripts: false,
        words_name_modules: false,
        marker_decorators: &[],
        class_method_decorators: &[],
        library_suffixes: &[],
    };
}

impl Resolve for Searched {
    fn resolve(&self, _: FileId, _: &str) -> Resolution {
        Resolution::default()
    }

    fn expected_paths(&self, _: FileId, _: &str, _: Option<Name>) -> Vec<String> {
        Vec::new()
    }
}

impl<'a> Linker<'a> {
    pub fn new(repository: &'a Repository<'a>, project: &'a Project<'a>, last: Option<&Memory>) -> Self {
        let (classifier, sources) = (repository.classifier, project.sources);
        let registry = classifier.registry;
        let semantics_of = |it: &Arc<Source>| {
            it.language.map_or(&Searched::SEMANTICS, |it| registry.language(it).semantics())
        };
        let semantics = Vec::from_iter(sources.iter().map(semantics_of));
        let tables = || {
            let mut facts = files::list(repository, project);
            let symbols = symbols::SymbolTable::new(&facts, sources, &semantics);
            let groups = groups::GroupNodes::new(&mut facts, classifier, project, &symbols);
            (facts, symbols, groups)
        };
        let resolvers =
            || registry.languages().map(|(id, it)| it.resolver(project, registry.own_ids(id))).collect();
        let ((facts, symbols, groups), resolvers) = rayon::join(tables, resolvers);
        let mut linker = Self {
            project,
            sources,
            repository,
            classifier,
            registry,
            contents: vec![OnceLock::new(); facts.symbols.len()],
            facts,
            resolvers,
            semantics,
            symbols,
            resolutions: Arc::default(),
            imported: Arc::default(),
            memory: None,
            hierarchy: hierarchy::Hierarchy::default(),
            layout: flow::Layout::default(),
            groups,
            libraries: libraries::Libraries::default(),
            rivals: rivals::Rivals::default(),
            aliases: dependencies::Aliases::new(registry, project),
            absent: Vec::new(),
            languages: BTreeMap::new(),
        };
        let memory = last.map(|it| it.still_true_of(project));
        let imports = memory.as_ref().filter(|it| !it.resolutions.is_empty());
        linker.resolutions = imports.map_or_else(
            || Arc::new(linker.each_file(|file| linker.resolve_specifiers(file))),
            |it| it.resolutions.clone(),
        );
        linker.survey_imports();
        linker.imported = imports.map_or_else(
            || Arc::new(linker.each_file(|file| linker.evaluate_imports(file))),
            |it| it.imported.clone(),
        );
        // A base can be a nested class that is itself inherited, which takes a hierarchy to find.
        for _ in 0..=usize::from(linker.semantics.iter().any(|it| it.inherits_nested_types)) {
            linker.hierarchy = hierarchy::Hierarchy::new(&linker);
        }
        linker.group_families();
        linker.rivals = linker.find_rivals();
        let tables = || rayon::join(|| linker.find_absent_modules(), || flow::Layout::new(&linker));
        (linker.libraries, (linker.absent, linker.layout)) = rayon::join(|| linker.find_libraries(), tables);
        linker.memory = memory.zip(last).map(|(memory, last)| linker.remember(memory, last));
        linker
    }

    /// Adds this linking's tables to what holds of the last, and drops the code that was linked by other tables.
    fn remember(&self, memory: Memory, last: &Memory) -> Memory {
        let tables = memory::Tables {
            traits: self.facts.files.iter().map(|it| it.traits).collect(),
            published: self.project.packages.iter().map(|it| it.published).collect(),
            languages: self.languages.clone().into_iter().collect(),
            hierarchy: self.hierarchy.bases(),
            rivals: self.rivals.clone(),
            libraries: self.libraries.standing(),
            first_exprs: self.layout.first_exprs.iter().copied().chain([self.layout.len]).collect(),
        };
        Memory {
            paths: self.project.tree.files().map(|it| it.1.to_owned()).collect(),
            sources: self.sources.to_vec(),
            resolutions: self.resolutions.clone(),
            imported: self.imported.clone(),
            code: if tables == last.tables { memory.code } else { Vec::new() },
            tables,
            ..memory
        }
    }

    /// With the memory for the next time, if it was given that of the last.
    pub fn link(mut self, with_bindings: bool, with_resources: bool) -> (Facts, Option<Memory>) {
        let mut memory = self.memory.take();
        let (code, texts) = memory.as_mut().map(|it| (&mut it.code, &mut it.texts)).unzip();
        let find_the_rest = || {
            let bindings =
                if with_bindings { self.each_file(|file| self.bindings(file)) } else { Vec::new() };
            (
                with_resources.then(|| self.find_resources(texts.unwrap_or(&mut Default::default()))),
                bindings.into_iter().flatten().collect(),
            )
        };
        let known = code.iter().flat_map(|it| it.iter().flatten()).count();
        let (mut found, shapes, (resources, bindings)) = self.link_code(code, find_the_rest);
        memory.iter_mut().for_each(|it| it.relinked = self.sources.len() - known);
        resources.into_iter().for_each(|it| it.add_to(&mut self.facts, &mut found));
        (Facts { shapes, bindings, ..self.assemble(found) }, memory)
    }

    /// What follows once imports are resolved: the names that they bind unasked, the files that only
    /// tests compile, and the languages that use libraries.
    fn survey_imports(&mut self) {
        for (file, _) in self.project.tree.files() {
            let (ir, Some(language)) = (self.ir(file), self.language(file)) else { continue };
            let resolutions = &self.resolutions[file.index()];
            let imports_library = resolutions.iter().any(|it| it.package.is_some() && it.modules.is_empty());
            if self.resolver(file).is_test_only(file) {
                self.facts.files[file.index()].traits |= FileTraits::TEST;
            }
            *self.languages.entry(language).or_default() |=
                imports_library && !self.facts.file(file).is_test();
            for &expr in &ir.unnamed_imports {
                let Expr::Import(index) = ir.expr(expr) else { continue };
                for name in self.resolver(file).names_bound(&resolutions[index as usize]) {
                    self.symbols.bind(file, name, expr);
                }
            }
        }
    }

    fn uses_libraries(&self, file: FileId) -> bool {
        self.language(file).is_some_and(|language| self.languages[&language])
    }

    fn semantics(&self, file: FileId) -> &'static Semantics {
        self.semantics[file.index()]
    }

    fn package_rules(&self, ecosystem: EcosystemId) -> &'static PackageRules {
        self.registry.ecosystem(ecosystem).rules()
    }

    fn each_file<T: Send>(&self, work: impl Fn(FileId) -> T + Sync) -> Vec<T> {
        (0..self.sources.len()).into_par_iter().map(|index| work(FileId::new(index))).collect()
    }

    fn ir(&self, file: FileId) -> &'a FileIr {
        self.project.ir(file)
    }

    fn path(&self, file: FileId) -> &'a str {
        self.project.tree.path(file)
    }

    fn language(&self, file: FileId) -> Option<LanguageId> {
        self.sources[file.index()].language
    }

    fn runtime(&self, file: FileId) -> Option<RuntimeId> {
        self.language(file).map(|it| self.registry.runtime_of(it))
    }

    fn ecosystem(&self, file: FileId) -> Option<EcosystemId> {
        self.language(file).map(|it| self.registry.ecosystem_of(it))
    }

    fn resolver(&self, file: FileId) -> &dyn Resolve {
        self.language(file).map_or(&Searched, |it| self.resolver_of(it))
    }

    fn resolver_of(&self, language: LanguageId) -> &dyn Resolve {
        &*self.resolvers[language.index()]
    }

    /// Those of the languages that the repository has.
    fn resolvers_in_use(&self) -> impl Iterator<Item = (LanguageId, &dyn Resolve)> {
        self.languages.keys().map(|&it| (it, self.resolver_of(it)))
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
