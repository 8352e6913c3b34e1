//! Summaries of a project's installed libraries. Their source is parsed, and never run.

mod classes;
mod disk;
mod harvest;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use arrears_ir::installed::{Installed, Installs};
use arrears_ir::knowledge::{Frameworks, Summary};
use arrears_ir::manifest::Purpose;
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{Classifier, Tree};
use arrears_model::{EcosystemId, Progress, Settings, version_numbers};
use arrears_vfs::Snapshot;
use rayon::prelude::*;

use crate::languages::registry;
use crate::read::{ReadOptions, Reader};
use crate::{Cache, Error, build, project};
use disk::Machine;
use harvest::{Harvest, Harvester};

#[derive(Default)]
pub struct Learned {
    pub modules: Vec<LearnedModule>,
    /// Dependencies that were looked for, and are not installed.
    pub missing: Vec<String>,
}

pub struct LearnedModule {
    pub module: String,
    /// Where its summary belongs, from the root.
    pub path: String,
    pub summary: Summary,
    /// Its reflection is known to go by strings and marks.
    pub is_reviewed: bool,
}

/// With no `folders`, the libraries are looked for where each ecosystem installs them.
pub fn learn(
    root: &Path,
    snapshot: &Snapshot,
    settings: &Settings,
    folders: &[PathBuf],
    progress: &dyn Progress,
) -> Result<Learned, Error> {
    let classifier = &Classifier::new(registry(), &settings.folders);
    let (frameworks, cache) = (Frameworks::On, &Cache::off());
    let options = &ReadOptions {
        shapes: false,
        bindings: false,
        file_facts: false,
        resources: false,
        frameworks,
        cache,
    };
    let reader = &Reader { classifier, options };
    build::workers()?.install(|| {
        progress.begin("Reading", None);
        let sources: Vec<_> = snapshot.files.par_iter().map(|it| reader.read(snapshot, it).into()).collect();
        let (tree, knowledge) =
            (Tree::new(snapshot.paths().collect()), registry().load_knowledge(frameworks));
        let project = project::assemble(&tree, &sources, &knowledge, settings);
        let mut learned = Learned::default();
        for (ecosystem, installs) in registry().ecosystems().filter_map(|(id, it)| Some((id, it.installs()?)))
        {
            let usual = project
                .packages_of(ecosystem)
                .flat_map(|(_, it)| installs.folders(&Machine, &disk::slashed(&root.join(&it.root))));
            let folders = match folders {
                [] => BTreeSet::from_iter(usual),
                _ if project.packages_of(ecosystem).next().is_none() => continue,
                given => given.iter().map(|it| disk::slashed(it)).collect(),
            };
            let installed = Vec::from_iter(folders.iter().flat_map(|it| installs.installed(&Machine, it)));

            let harvester = Harvester { reader, knowledge: &knowledge, ecosystem, installs };
            Learner { project: &project, ecosystem, installs, installed: &installed }.learn(
                &harvester,
                &mut learned,
                progress,
            );
        }
        Ok(learned)
    })
}

struct Learner<'a> {
    project: &'a Project<'a>,
    ecosystem: EcosystemId,
    installs: &'a dyn Installs,
    installed: &'a [Installed],
}

/// A module, with all its copies.
struct Module<'a> {
    copies: Vec<&'a Installed>,
    harvest: Harvest,
    needs: BTreeSet<String>,
}

impl<'a> Learner<'a> {
    fn learn(&self, harvester: &Harvester, learned: &mut Learned, progress: &dyn Progress) {
        let packages = self.wanted_packages();
        let is_missing = |name: &&&str| self.installed.iter().all(|it| it.package != **name);
        learned.missing.extend(packages.iter().filter(is_missing).map(|it| it.to_string()));
        let direct =
            self.installed.iter().filter(|it| it.package.is_empty() || packages.contains(&*it.package));
        let mut wanted = BTreeSet::from_iter(direct.map(|it| it.module.as_str()));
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
            let summary = Summary {
                format: Summary::FORMAT,
                package: module.copies[0].package.clone(),
                versions,
                needs: module.needs.iter().cloned().collect(),
                reflects: module.harvest.reflects.clone(),
                loads: list(&module.harvest.loads),
                shapes: list(&module.harvest.shapes),
                plain_classes: Summary::list(classes::plain(&module.harvest.classes, &around)),
                names: list(&module.harvest.names),
            };
            learned.modules.push(LearnedModule {
                module: name.to_owned(),
                path: registry().summary_path(self.ecosystem, name),
                summary,
                is_reviewed: self.project.knowledge.ships(self.ecosystem, name),
            });
        }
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

    fn read(&self, name: &str, harvester: &Harvester) -> Module<'a> {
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
            needs.extend(own.imports.iter().filter_map(|it| self.need(copy, it)).filter(|it| it != name));
            harvest = harvest.merged(own);
        }
        Module { copies, harvest, needs }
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
