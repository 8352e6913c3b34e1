//! The driver: read each file, find the packages, and link.

use std::borrow::Cow;
use std::sync::Arc;

use arrears_ir::knowledge::Knowledge;
use arrears_ir::project::Source;
use arrears_ir::{Classifier, Tree};
use arrears_link::{Linker, Memory, Overrides, Repository};
use arrears_model::{Facts, FileId, Location, Progress, Settings};
use arrears_vfs::{Listed, Snapshot};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
    workers()?.install(|| build_on(None, snapshot, settings, options, progress))
}

/// What one build leaves for the next, if that has the same settings and options.
#[derive(Default)]
pub struct Kept {
    knowledge: Option<Arc<Knowledge>>,
    /// By path, each with the [`Listed::version`] that it was read from.
    sources: FxHashMap<String, (u128, Arc<Source>)>,
    pub links: Memory,
}

/// Call it on one of the [`workers`].
pub fn build_on(
    kept: Option<&mut Kept>,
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
        list_summaries: &|folder| if has_summaries { snapshot.list_state(folder) } else { Vec::new() },
    };
    let reader = Reader { classifier, options };
    let last = kept.as_deref();
    progress.begin("Reading", Some(snapshot.files.len() as u64));
    let read = |file: &Listed, is_ignored: bool| {
        let known = last.and_then(|it| it.sources.get(&file.path));
        let known = known.filter(|it| Some(it.0) == file.version && it.1.is_ignored == is_ignored);
        known.map(|it| it.1.clone()).unwrap_or_else(|| {
            let source = reader.read(snapshot, file);
            let consumer_only = is_ignored.then_some("a file that git ignores").or(source.consumer_only);
            Arc::new(Source { is_ignored, consumer_only, ..source })
        })
    };
    let read_all = || -> Vec<_> {
        snapshot
            .files
            .par_iter()
            .with_max_len(16)
            .map(|it| read(it, false))
            .inspect(|_| progress.step())
            .collect()
    };
    let load = || {
        last.and_then(|it| it.knowledge.clone())
            .unwrap_or_else(|| registry().load_knowledge(options.frameworks).into())
    };
    let (knowledge, mut sources) = rayon::join(load, read_all);

    progress.begin("Linking", None);
    let mut files = Vec::from_iter(snapshot.files.iter().map(Cow::Borrowed));
    let (mut ignored, mut unlisted) = (snapshot.ignored_files.clone(), snapshot.ignored_folders.clone());
    // Ignored folders can be vast, so one is read only once an import has led into it.
    let (mut facts, links) = loop {
        let ignored_source = |file: Listed| {
            let source = read(&file, true);
            (Cow::Owned(file), source)
        };
        let added: Vec<_> =
            read::ignored_code(snapshot, ignored).into_par_iter().map(ignored_source).collect();
        if !added.is_empty() {
            let mut all = Vec::from_iter(files.into_iter().zip(sources).chain(added));
            all.sort_by(|a, b| a.0.path.cmp(&b.0.path));
            (files, sources) = all.into_iter().unzip();
        }
        let tree = Tree::new(files.iter().map(|it| it.path.as_str()).collect());
        let project = project::assemble(&tree, &sources, &knowledge, settings);
        // The settings are today's, and a commit need not have every package that they name.
        if snapshot.is_working_tree() {
            project::ensure_packages_exist(&project, settings)?;
        }
        let linker = Linker::new(&repository, &project, last.map(|it| &it.links));
        let wanted = Vec::from_iter(unlisted.extract_if(.., |folder| linker.leads_into(folder)));
        if wanted.is_empty() {
            let (mut facts, links) = linker.link(options.bindings, options.resources);
            if options.file_facts {
                file_facts::gather(&mut facts, &project);
            }
            break (facts, links);
        }
        ignored = wanted.iter().flat_map(|folder| snapshot.list_ignored(folder)).collect();
    };
    facts.opaque_paths.clone_from(&snapshot.opaque_paths);
    facts.advertised = readmes::advertised(&facts, snapshot);
    for (source, file) in sources.iter().zip((0..).map(FileId::new)) {
        for &(name, line) in &source.ir.commented_out {
            facts.commented_out.entry(name).or_default().push(Location { file, line });
        }
    }
    facts.shapes.code = arrears_link::take_code(&facts, &mut sources);
    if let Some((kept, links)) = kept.zip(links) {
        let versioned = |(file, source): (&Cow<Listed>, &Arc<Source>)| {
            Some((file.path.clone(), (file.version?, source.clone())))
        };
        let sources = files.iter().zip(&sources).filter_map(versioned).collect();
        let outdated = std::mem::replace(kept, Kept { knowledge: Some(knowledge), sources, links });
        rayon::spawn(move || drop(outdated));
    }
    // Nothing waits for this memory, and freeing it takes as long as linking a small project.
    rayon::spawn(move || drop(sources));
    Ok(facts)
}
