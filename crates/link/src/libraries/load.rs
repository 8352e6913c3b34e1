//! Finding the summary of each library, and of all that it needs.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use arrears_ir::classify::{self, Kind};
use arrears_ir::knowledge::Summary;
use arrears_ir::manifest::Purpose;
use arrears_ir::search::Style;
use arrears_ir::{Form, ImportNames};
use arrears_model::{DependencyId, EcosystemId, Name, SymbolKind, SymbolTraits};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Libraries, Library, LibraryId, Provider};
use crate::Linker;

/// A module in its ecosystem.
type Key = (EcosystemId, Name);

impl Linker<'_> {
    pub(crate) fn find_libraries(&self) -> Libraries {
        let mut imported: FxHashMap<Key, _> = FxHashMap::default();
        for (file, _) in self.project.tree.files() {
            let Some(ecosystem) = self.ecosystem(file) else { continue };
            for (import, resolution) in self.ir(file).imports.iter().zip(&self.resolutions[file.index()]) {
                let Some(module) = resolution.outside else { continue };
                imported.entry((ecosystem, module)).or_insert((file, import, resolution));
            }
        }
        let declared = self.project.dependencies.iter().flat_map(|dependency| {
            let ecosystem = self.project.package(dependency.package).ecosystem;
            dependency.import_names.iter().map(move |&it| (ecosystem, it))
        });
        let starts = imported.keys().flat_map(|&(ecosystem, it)| self.starts_of(ecosystem, it));
        let (mut libraries, by_module) =
            self.load_summaries(starts.chain(declared).chain(self.learned_by_types()).collect());

        for (&(ecosystem, module), &(file, import, resolution)) in &imported {
            let found = self.starts_of(ecosystem, module).find_map(|it| by_module.get(&it).copied());
            let mut providers = self.providers(file, import, resolution);
            providers.retain(|it| !self.registry.ecosystem(ecosystem).is_stubs(&self.info(*it).key));
            let is_exact = self.package_rules(ecosystem).import_names == ImportNames::Exact;
            let longest = providers.iter().map(|&it| self.info(it).key.len()).max();
            providers.retain(|it| !is_exact || Some(self.info(*it).key.len()) == longest);
            // A fork may be imported under the name of the original.
            let is_meant = |&id: &LibraryId| {
                let package = libraries.get(id).summary.package.as_str();
                providers.is_empty() || providers.iter().any(|&it| self.info(it).real_name() == package)
            };
            let found = found.filter(|&it| libraries.get(it).goes_by_module());
            let provider = match resolution.package {
                None => Provider::Platform(found),
                Some(_) => found.filter(is_meant).map_or(Provider::Stranger, Provider::Library),
            };
            libraries.modules.insert((ecosystem, module.as_str()), provider);
        }
        for id in libraries.ids() {
            libraries.all[usize::from(id.0)].closure = closure(&libraries, &by_module, id);
        }
        let known = || libraries.all.iter().filter(|it| it.closure.is_some());
        let frameworks = self.project.knowledge.frameworks.iter().filter(|framework| {
            known().any(|it| {
                it.ecosystem == framework.ecosystem && framework.data.packages.lists(&it.summary.package)
            })
        });
        let packages = known().map(|it| (it.ecosystem, Name::from(&it.summary.package))).collect();
        libraries.frameworks = frameworks.map(|it| Name::from(&it.data.name)).collect();
        libraries.packages = packages;
        self.find_plugins(&mut libraries);
        libraries.types = self.find_types(&libraries);
        libraries.handlers = handler_shapes(&libraries);
        self.find_users(&mut libraries);
        libraries.keys = self.getters_among_keys();
        libraries
    }

    /// The module, and then those that it may be a part of.
    fn starts_of(&self, ecosystem: EcosystemId, module: Name) -> impl Iterator<Item = Key> + use<> {
        let is_path = self.package_rules(ecosystem).import_names == ImportNames::Exact;
        let text = module.as_str();
        let ends =
            text.rmatch_indices(if is_path { '/' } else { '.' }).map(move |it| Name::from(&text[..it.0]));
        std::iter::once(module).chain(ends).map(move |it| (ecosystem, it))
    }

    fn load_summaries(&self, mut wanted: BTreeSet<Key>) -> (Libraries, FxHashMap<Key, LibraryId>) {
        let (mut libraries, mut by_module) = (Libraries::default(), FxHashMap::default());
        let mut asked = FxHashSet::from_iter(wanted.iter().copied());
        while !wanted.is_empty() {
            let keys = Vec::from_iter(std::mem::take(&mut wanted));
            let loaded: Vec<_> = keys.into_par_iter().map(|key| (key, self.summary_of(key))).collect();
            for ((ecosystem, module), (summary, damage)) in loaded {
                libraries.damaged.extend(damage);
                let (Some(summary), Ok(id)) = (summary, u16::try_from(libraries.all.len() + 1)) else {
                    continue;
                };
                let needs = summary.needs.iter().map(|it| (ecosystem, Name::from(it)));
                wanted.extend(needs.filter(|&it| asked.insert(it)));
                by_module.insert((ecosystem, module), LibraryId(id - 1));
                let is_reviewed = self.project.knowledge.ships(ecosystem, &module);
                libraries.all.push(Library {
                    ecosystem,
                    module,
                    summary,
                    is_reviewed,
                    closure: None,
                    plugin: None,
                });
            }
        }
        (libraries, by_module)
    }

    /// The repository's own comes first. If that is damaged, its path and the cause are given too.
    fn summary_of(&self, (ecosystem, module): Key) -> (Option<Summary>, Option<(String, String)>) {
        let path = self.registry.summary_path(ecosystem, &module);
        let learned = (self.repository.read_summary)(&path).map(|it| Summary::parse(&it)).transpose();
        let fits = |it: &Summary| self.fits_versions(ecosystem, it);
        let shipped = || self.project.knowledge.summary(ecosystem, &module).filter(fits);
        match learned {
            Ok(learned) => (learned.filter(fits).or_else(shipped), None),
            Err(cause) => (shipped(), Some((path, cause))),
        }
    }

    /// The lockfiles decide, or else the manifests.
    fn fits_versions(&self, ecosystem: EcosystemId, summary: &Summary) -> bool {
        let key = Name::from(&summary.package);
        let lockfiles = self.project.packages_of(ecosystem).filter_map(|(_, it)| it.lockfile);
        let locked = Vec::from_iter(lockfiles.filter_map(|(_, it)| it.versions.get(&key)).flatten());
        let allows = |range: &str| {
            let mut verdicts =
                summary.versions.iter().map(|it| self.registry.ecosystem(ecosystem).allows(range, it));
            let is_a_version = range.starts_with(|it: char| it.is_ascii_digit());
            summary.covers(range) || verdicts.any(|it| it.unwrap_or(!is_a_version))
        };
        let ranges = self.project.declarations(ecosystem, key).iter().filter_map(|&it| self.info(it).range);
        match locked[..] {
            [] => ranges.into_iter().all(|it| allows(&it)),
            _ => locked.iter().all(|it| summary.covers(it)),
        }
    }

    fn find_plugins(&self, libraries: &mut Libraries) {
        // As in `{% load charts %}`.
        let loaded_by_templates = LazyCell::new(|| {
            let is_template =
                |it: &(_, &str)| classify::kind_of(self.registry, it.1) == Kind::Text(Style::Template);
            let mentions =
                self.project.tree.files().filter(is_template).flat_map(|it| &self.ir(it.0).mentions);
            FxHashSet::from_iter(mentions.filter(|it| it.form == Form::String).map(|it| it.text))
        });
        for (dependency, id) in self.project.dependencies.iter().zip((0..).map(DependencyId::new)) {
            let ecosystem = self.project.package(dependency.package).ecosystem;
            if matches!(dependency.purpose, Purpose::Development | Purpose::Shared)
                || self.registry.ecosystem(ecosystem).is_stubs(&dependency.key)
                || libraries.packages.contains(&(ecosystem, dependency.real_name()))
                || self.project.knowledge.lists(ecosystem, |data| &data.commands, &dependency.key)
                || !self.semantics_in(ecosystem).finds_subtypes
            {
                continue;
            }
            let words = Vec::from_iter(dependency.key.split(['-', '/', '@', '.']));
            let table = &self.project.knowledge.packages(ecosystem).plugin_words;
            let has_tags = self.semantics_in(ecosystem).words_name_modules
                && dependency.import_names.iter().any(|it| loaded_by_templates.contains(it));
            for library in libraries.all.iter_mut().filter(|it| it.ecosystem == ecosystem) {
                let package = library.summary.package.as_str();
                let mut signs = table.get(package).into_iter().flatten().map(String::as_str).chain([package]);
                let is_extended =
                    signs.any(|it| words.contains(&it)) || has_tags && table.contains_key(package);
                if !package.is_empty() && dependency.key != package && is_extended {
                    library.plugin.get_or_insert(id);
                }
            }
        }
    }

    pub(crate) fn semantics_in(&self, ecosystem: EcosystemId) -> &'static arrears_ir::Semantics {
        let mut languages =
            self.registry.languages().filter(|it| self.registry.ecosystem_of(it.0) == ecosystem);
        languages.next().map_or(&crate::Searched::SEMANTICS, |it| it.1.semantics())
    }

    fn find_users(&self, libraries: &mut Libraries) {
        let ours = FxHashMap::from_iter(self.facts.symbols.iter().map(|it| (it.name.as_str(), it.name)));
        let used_by = |it: &Library| {
            Vec::from_iter(it.summary.names.split_ascii_whitespace().filter_map(|it| ours.get(it).copied()))
        };
        let used: Vec<_> = libraries.all.par_iter().map(used_by).collect();
        for (id, names) in libraries.ids().zip(used) {
            let ecosystem = libraries.get(id).ecosystem;
            names.into_iter().for_each(|name| _ = libraries.users.entry((ecosystem, name)).or_insert(id));
        }
        libraries.ours = ours;
    }

    fn getters_among_keys(&self) -> FxHashSet<Name> {
        let getters = self.facts.symbols.iter().filter(|it| it.traits.contains(SymbolTraits::GETTER));
        let getters = FxHashSet::from_iter(getters.map(|it| it.name));
        // A library may fill a record of one class from the properties of another.
        let fields = self.facts.symbols.iter().filter(|it| it.kind == SymbolKind::Field).map(|it| it.name);
        let keys = self.sources.iter().flat_map(|it| &it.ir.flow.keys).copied().chain(fields);
        keys.filter(|it| getters.contains(it)).collect()
    }
}

fn handler_shapes(libraries: &Libraries) -> Vec<(LibraryId, Name)> {
    const VERBS: &[&str] = &["auth", "convert", "depart", "do", "handle", "on", "resolve", "smtp", "visit"];
    let imported = libraries
        .modules
        .values()
        .filter_map(|it| if let Provider::Library(id) = *it { Some(id) } else { None });
    let shapes = BTreeSet::from_iter(imported).into_iter().flat_map(|id| {
        let shapes = libraries.get(id).summary.shapes.split_ascii_whitespace();
        shapes
            .filter(|it| it.strip_suffix("_*").is_some_and(|it| VERBS.contains(&it)))
            .map(move |it| (id, Name::from(it)))
    });
    shapes.collect()
}

fn closure(
    libraries: &Libraries,
    by_module: &FxHashMap<Key, LibraryId>,
    first: LibraryId,
) -> Option<Vec<LibraryId>> {
    let (mut line, mut next) = (vec![first], 0);
    while let Some(library) = line.get(next).map(|&it| libraries.get(it)) {
        if library.summary.reflects.is_some() && !library.is_reviewed {
            return None;
        }
        for need in &library.summary.needs {
            let id = *by_module.get(&(library.ecosystem, Name::from(need)))?;
            line.extend((!line.contains(&id)).then_some(id));
        }
        next += 1;
    }
    Some(line)
}
