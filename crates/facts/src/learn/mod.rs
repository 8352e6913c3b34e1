//! Summaries of a project's installed libraries. Their code is parsed, and never run.

mod classes;
mod disk;
mod harvest;
mod learner;
mod shapes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use arrears_ir::knowledge::{Frameworks, Summary};
use arrears_ir::{Classifier, Tree};
use arrears_model::{Progress, Settings};
use arrears_vfs::Snapshot;
use rayon::prelude::*;

use crate::languages::registry;
use crate::read::{ReadOptions, Reader};
use crate::{Cache, Error, build, project};
use disk::Machine;
use harvest::Harvester;
use learner::Learner;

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
            Learner::new(&project, ecosystem, installs, installed).learn(&harvester, &mut learned, progress);
        }
        Ok(learned)
    })
}
