//! Which of the installed libraries a project needs, and the summary of each.

use std::collections::{BTreeMap, BTreeSet};

use arrears_ir::installed::{Installed, Installs};
use arrears_ir::knowledge::{Carry, Summary, Trust};
use arrears_ir::manifest::Purpose;
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{Import, Takes};
use arrears_model::{EcosystemId, Progress, version_numbers};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::harvest::{Harvest, Harvester};
use super::{Learned, LearnedModule, classes};
use crate::languages::registry;

pub struct Learner<'a> {
    project: &'a Project<'a>,
    ecosystem: EcosystemId,
    installs: &'a dyn Installs,
    installed: Vec<Installed>,
    /// The modules that have each namespace.
    providers: FxHashMap<String, BTreeSet<String>>,
}

/// A module, with all its copies.
struct Module<'a> {
    copies: Vec<&'a Installed>,
    harvest: Harvest,
    needs: BTreeSet<String>,
}

impl<'a> Learner<'a> {
    pub fn new(
        project: &'a Project<'a>,
        ecosystem: EcosystemId,
        installs: &'a dyn Installs,
        mut installed: Vec<Installed>,
    ) -> Self {
        let mut providers: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        for copy in installed.iter_mut().filter(|it| !it.namespaces.is_empty()) {
            // The name of a file leaves out the group.
            let is_meant = |key: &&str| key.rsplit_once(':').is_some_and(|it| it.1 == copy.package);
            if let Some(key) = project.dependencies.iter().map(|it| it.key.as_str()).find(is_meant) {
                (copy.package, copy.module) = (key.to_owned(), key.to_owned());
            }
            for namespace in &copy.namespaces {
                providers.entry(namespace.clone()).or_default().insert(copy.module.clone());
            }
        }
        Self { project, ecosystem, installs, installed, providers }
    }

    pub fn learn(&self, harvester: &Harvester, learned: &mut Learned, progress: &dyn Progress) {
        let mut packages = self.wanted_packages();
        packages.retain(|it| !self.installs.goes_by_types() || !self.installs.is_local(it));
        let is_missing = |name: &&&str| self.installed.iter().all(|it| it.package != **name);
        learned.missing.extend(packages.iter().filter(is_missing).map(|it| it.to_string()));
        let is_declared = |it: &&Installed| {
            it.namespaces.is_empty() && (it.package.is_empty() || packages.contains(&*it.package))
        };
        let mut wanted = self.imported_modules();
        wanted.extend(self.installed.iter().filter(is_declared).map(|it| it.module.as_str()));
        let mut modules: BTreeMap<&str, Module> = BTreeMap::new();
        while !wanted.is_empty() {
            progress.begin("Learning", Some(wanted.len() as u64));
            let read = wanted.into_par_iter().map(|name| (name, self.read(name, harvester)));
            modules.extend(read.inspect(|_| progress.step()).collect::<Vec<_>>());
            let is_needed = |name: &&str| modules.values().any(|it| it.needs.contains(*name));
            let all = self.installed.iter().map(|it| it.module.as_str());
            wanted = all.filter(|it| !modules.contains_key(it)).filter(is_needed).collect();
        }
        for (&name, module) in &modules {
            let needed = module.needs.iter().filter_map(|it| modules.get(it.as_str()));
            let around = Vec::from_iter(needed.chain([module]).flat_map(|it| &it.harvest.classes));
            let list = |words: &BTreeSet<String>| Summary::list(words.iter().map(String::as_str));
            let mut versions = Vec::from_iter(module.copies.iter().map(|it| it.version.clone()));
            versions.sort_by_key(|it| (version_numbers(it), it.clone()));
            versions.dedup();
            let contents = &module.harvest.contents;
            let summary = Summary {
                format: Summary::FORMAT,
                package: module.copies[0].package.clone(),
                versions,
                needs: module.needs.iter().cloned().collect(),
                reflects: contents.reflects.clone(),
                loads: list(&module.harvest.loads),
                shapes: list(&module.harvest.shapes),
                plain_classes: Summary::list(classes::plain(&module.harvest.classes, &around)),
                types: list(&contents.types),
                derived_types: list(&contents.derived_types),
                members: list(&contents.members),
                names: list(&contents.names),
            };
            learned.modules.push(LearnedModule {
                module: name.to_owned(),
                path: registry().summary_path(self.ecosystem, name),
                summary,
                is_reviewed: self.project.knowledge.ships(self.ecosystem, name),
            });
        }
    }

    /// The modules with a namespace that the code imports from. Its own may be installed too.
    fn imported_modules(&self) -> BTreeSet<&str> {
        let files = || self.project.sources.iter().map(|it| &it.ir);
        let own = FxHashSet::from_iter(files().filter_map(|it| it.namespace));
        let qualified = |it: &Import| match it.takes {
            Takes::Name(name) => format!("{}.{name}", it.specifier),
            _ => format!("{}.*", it.specifier),
        };
        let imports = files().flat_map(|it| &it.imports).filter(|it| !own.contains(&it.specifier));
        let imports = BTreeSet::from_iter(imports.filter(|_| !self.providers.is_empty()).map(qualified));
        let modules = imports.iter().filter(|it| !self.is_known(it)).filter_map(|it| self.providers_of(it));
        modules.flatten().map(String::as_str).collect()
    }

    /// The modules that have the namespace of a type.
    fn providers_of(&self, name: &str) -> Option<&BTreeSet<String>> {
        self.providers.get(namespace_of(name))
    }

    /// Whether a type is the platform's, or the data files say what it does.
    fn is_known(&self, name: &str) -> bool {
        let behaviour =
            self.project.knowledge.behaviour(self.ecosystem, Some(format!("{name}.*").as_str().into()), None);
        self.installs.is_local(name) || behaviour.trust == Trust::Known || behaviour.carry == Carry::Blind
    }

    /// A development tool counts only if some file imports it.
    fn wanted_packages(&self) -> BTreeSet<&'a str> {
        let (project, ecosystem) = (self.project, registry().ecosystem(self.ecosystem));
        let imports = project.sources.iter().flat_map(|it| &it.ir.imports);
        let imported = BTreeSet::from_iter(imports.map(|it| ecosystem.imported_name(it.specifier).as_str()));
        let is_wanted = |it: &&DependencyInfo| {
            let is_imported =
                || it.import_names.iter().any(|name| imported.iter().any(|it| is_inside(it, name)));
            project.package(it.package).ecosystem == self.ecosystem
                && !ecosystem.is_stubs(&it.key)
                && project.packages_of(self.ecosystem).all(|(_, own)| own.name != it.name.as_str())
                && it.purpose != Purpose::Shared
                && (it.purpose != Purpose::Development || is_imported())
        };
        project.dependencies.iter().filter(is_wanted).map(|it| it.real_name().as_str()).collect()
    }

    fn read(&self, name: &str, harvester: &Harvester) -> Module<'_> {
        let mut copies = Vec::from_iter(self.installed.iter().filter(|it| it.module == name));
        // A shared cache has the versions of other projects too.
        let is_declared = |copy: &&Installed| {
            let declarations = self.project.declarations(self.ecosystem, copy.package.as_str().into());
            declarations
                .iter()
                .any(|it| self.project.dependencies[it.index()].range.as_deref() == Some(&copy.version))
        };
        if copies.iter().any(|it| it.requires.is_none() && is_declared(it)) {
            copies.retain(is_declared);
        }
        copies.sort_by_key(|&it| (&it.version, &it.path));
        copies.dedup_by_key(|it| (&it.version, arrears_model::paths::file_name(&it.path)));
        let (mut harvest, mut needs) = (Harvest::default(), BTreeSet::new());
        for copy in &copies {
            let own = harvester.harvest(copy);
            needs.extend(self.needs(copy, &own.contents.imports).into_iter().filter(|it| it != name));
            harvest = harvest.merged(own);
        }
        Module { copies, harvest, needs }
    }

    /// The modules that it may pass a value on to. One that is not installed goes by any name that it is known by.
    fn needs(&self, copy: &Installed, imports: &BTreeSet<String>) -> BTreeSet<String> {
        match &copy.requires {
            _ if !self.installs.goes_by_types() => {
                imports.iter().filter_map(|it| self.need(copy, it)).collect()
            }
            Some(required) => required.iter().filter(|it| !self.installs.is_local(it)).cloned().collect(),
            None => {
                let missing = |name| BTreeSet::from([namespace_of(name).to_owned()]);
                let unknown = imports.iter().filter(|it| !self.is_known(it));
                unknown.flat_map(|it| self.providers_of(it).cloned().unwrap_or_else(|| missing(it))).collect()
            }
        }
    }

    /// The module behind an import, unless the importer can do without it.
    fn need(&self, importer: &Installed, specifier: &str) -> Option<String> {
        if self.installs.is_local(specifier) {
            return None;
        }
        let providers = self.installed.iter().filter(|it| is_inside(specifier, &it.module));
        match (providers.max_by_key(|it| it.module.len()), &importer.requires) {
            // What is not there is no part of the build.
            (provider, None) => provider.map(|it| it.module.clone()),
            (Some(it), Some(required)) => {
                (it.package == importer.package || required.contains(&it.package)).then(|| it.module.clone())
            }
            (None, Some(required)) => {
                required.iter().find(|it| is_inside(&specifier.replace('_', "-"), it)).cloned()
            }
        }
    }
}

fn is_inside(specifier: &str, module: &str) -> bool {
    specifier.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
}

/// The `a.b` of `a.b.Type.Inner`, `a.b.function` or `a.b.*`.
fn namespace_of(name: &str) -> &str {
    let mut dots = name.match_indices('.').map(|it| it.0);
    let end = dots.find(|at| name[at + 1..].starts_with(char::is_uppercase)).or(name.rfind('.'));
    &name[..end.unwrap_or(0)]
}
