//! The driver: read each file, find the packages, and link.

use std::borrow::Cow;

use arrears_ir::project::Source;
use arrears_ir::{Classifier, Tree};
use arrears_link::{Linker, Overrides, Repository};
use arrears_model::{Facts, Progress, Settings};
use arrears_vfs::{Listed, Snapshot};
use rayon::prelude::*;

use crate::languages::registry;
use crate::read::{self, ReadOptions, Reader};
use crate::{Error, file_facts, project, readmes};

/// It spares all but the largest files a stack of their own. Only the pages that are touched cost memory.
const WORKER_STACK: usize = 256 << 20;

pub fn workers() -> Result<rayon::ThreadPool, Error> {
    Ok(rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build()?)
}

pub fn build(
    snapshot: &Snapshot,
    settings: &Settings,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Facts, Error> {
    let classifier = &Classifier::new(registry(), &settings.folders);
    let has_summaries = snapshot.has_state(arrears_ir::SUMMARIES);
    let repository = Repository {
        classifier,
        overrides: &Overrides::new(settings)?,
        nested_repositories: &snapshot.nested_repositories,
        absent_submodules: &snapshot.absent_submodules,
        link_targets: &snapshot.link_targets,
        gaps: &snapshot.gaps,
        read: &|path| snapshot.text_up_to(path, read::LARGEST_PARSED),
        read_summary: &|path| has_summaries.then(|| snapshot.read_state(path)).flatten(),
    };
    let reader = Reader { classifier, options };
    workers()?.install(|| {
        progress.begin("Reading", Some(snapshot.files.len() as u64));
        let read = |file: &Listed| reader.read(snapshot, file);
        let read_all = || -> Vec<_> {
            snapshot.files.par_iter().with_max_len(16).map(read).inspect(|_| progress.step()).collect()
        };
        let (knowledge, mut sources) =
            rayon::join(|| registry().load_knowledge(options.frameworks), read_all);

        progress.begin("Linking", None);
        let mut paths = Vec::from_iter(snapshot.paths().map(Cow::Borrowed));
        let (mut ignored, mut unlisted) = (snapshot.ignored_files.clone(), snapshot.ignored_folders.clone());
        // Ignored folders can be vast, so one is read only once an import has led into it.
        let mut facts = loop {
            let ignored_source = |file: Listed| {
                let source = Source {
                    is_ignored: true,
                    consumer_only: Some("a file that git ignores"),
                    ..read(&file)
                };
                (Cow::Owned(file.path), source)
            };
            let added: Vec<_> =
                read::ignored_code(snapshot, ignored).into_par_iter().map(ignored_source).collect();
            if !added.is_empty() {
                let mut all = Vec::from_iter(paths.into_iter().zip(sources).chain(added));
                all.sort_by(|a, b| a.0.cmp(&b.0));
                (paths, sources) = all.into_iter().unzip();
            }
            let tree = Tree::new(paths.iter().map(AsRef::as_ref).collect());
            let project = project::assemble(&tree, &sources, &knowledge, settings);
            // The settings are today's, and a commit need not have every package that they name.
            if snapshot.is_working_tree() {
                project::ensure_packages_exist(&project, settings)?;
            }
            let linker = Linker::new(&repository, &project);
            let wanted = Vec::from_iter(unlisted.extract_if(.., |folder| linker.leads_into(folder)));
            if wanted.is_empty() {
                let mut facts = linker.link(options.bindings, options.resources);
                if options.file_facts {
                    file_facts::gather(&mut facts, &project);
                }
                break facts;
            }
            ignored = wanted.iter().flat_map(|folder| snapshot.list_ignored(folder)).collect();
        };
        facts.opaque_paths.clone_from(&snapshot.opaque_paths);
        facts.advertised = readmes::advertised(&facts, snapshot);
        facts.shapes.code = arrears_link::take_code(&facts, &mut sources);
        // Nothing waits for this memory, and freeing it takes as long as linking a small project.
        rayon::spawn(move || drop(sources));
        Ok(facts)
    })
}
