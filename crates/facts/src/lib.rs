//! From a [`Snapshot`] of a repository to [`Facts`]. This crate does not decide what is debt.
//!
//! **Internal.** This API changes without notice.

mod cache;
mod classify;
mod edit;
mod encoding;
mod error;
mod external;
mod file_facts;
pub mod fuzz;
mod git;
mod go;
mod grammar;
mod history;
mod ir;
mod java;
mod knowledge;
mod language;
mod link;
mod manifest;
mod nesting;
mod project;
mod python;
mod read;
mod reports;
mod resolver;
mod rust;
mod snapshot;
mod spelling;
mod text;
mod tree;
mod typescript;

use std::borrow::Cow;

use arrears_model::{Facts, Progress, Settings};
use rayon::prelude::*;

pub use cache::Cache;
pub use edit::{Editor, Refusal};
pub use encoding::{Encoding, decode};
pub use error::Error;
pub use external::add_observations;
pub use file_facts::finds_sample;
pub use git::{Git, GitError, Logged};
pub use history::{Effort, Past, Search};
pub use knowledge::Frameworks;
pub use snapshot::Snapshot;

use knowledge::Knowledge;
use project::Project;
use read::Source;
use snapshot::Listed;
use tree::Tree;

/// Parsers recurse as deep as the code nests. Only the pages that are touched cost memory.
const WORKER_STACK: usize = 256 << 20;

/// How to read a snapshot.
pub struct ReadOptions<'a> {
    /// Whether to fill in [`Facts::shapes`].
    pub shapes: bool,
    /// And [`Facts::bindings`].
    pub bindings: bool,
    /// And [`Facts::file_facts`].
    pub file_facts: bool,
    pub frameworks: Frameworks,
    pub cache: &'a Cache,
}

pub fn build(
    snapshot: &Snapshot,
    settings: &Settings,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Facts, Error> {
    let overrides = link::Overrides::new(settings)?;
    rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build()?.install(|| {
        progress.begin("Reading", Some(snapshot.files.len() as u64));
        let read = |file: &Listed| read::read(snapshot, file, options);
        let read_all = || -> Vec<_> {
            snapshot.files.par_iter().with_max_len(16).map(read).inspect(|_| progress.step()).collect()
        };
        let (knowledge, mut sources) = rayon::join(|| Knowledge::load(options.frameworks), read_all);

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
            let project = Project::new(&tree, &sources, &knowledge, settings);
            // The settings are today's, and a commit need not have every package that they name.
            if snapshot.is_working_tree() {
                project.ensure_packages_exist(settings)?;
            }
            let linker = link::Linker::new(snapshot, &project, &sources, &overrides);
            let wanted = Vec::from_iter(unlisted.extract_if(.., |folder| linker.leads_into(folder)));
            if wanted.is_empty() {
                let mut facts = linker.link(snapshot, &overrides, options.bindings);
                if options.file_facts {
                    file_facts::gather(&mut facts, &project, &sources);
                }
                break facts;
            }
            ignored = wanted.iter().flat_map(|folder| snapshot.list_ignored(folder)).collect();
        };
        facts.opaque_paths.clone_from(&snapshot.opaque_paths);
        facts.shapes.code = link::take_code(&facts, &mut sources);
        // Nothing waits for this memory, and freeing it takes as long as linking a small project.
        rayon::spawn(move || drop(sources));
        Ok(facts)
    })
}

/// For work that parses. If no threads can be had, it runs on this one.
fn on_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
