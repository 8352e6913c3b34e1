//! From a snapshot to its facts and history, through the cache. Every workflow reads a repository here.

use std::thread;

use arrears_facts::{Cache, Frameworks, ReadOptions};
use arrears_model::{ExternalEvidence, Facts, History, Observation, ObservationKind, Settings};
use arrears_vfs::Snapshot;

use crate::{Context, Result};

/// Unless more of the history is needed. Workflows that read as many share a cache entry.
pub(crate) const COMMITS_READ: usize = 2000;

/// The parts of [`Facts`] that are filled in only on request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    pub shapes: bool,
    pub bindings: bool,
    pub file_facts: bool,
    pub resources: bool,
    pub external_evidence: Option<&'a ExternalEvidence>,
}

pub(crate) struct Loader<'a> {
    context: &'a Context<'a>,
    pub cache: Cache,
}

impl<'a> Loader<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self::open(context, Cache::off)
    }

    /// Several snapshots share their parsing, even under `--no-cache`.
    pub fn for_a_comparison(context: &'a Context<'a>) -> Self {
        Self::open(context, Cache::in_memory)
    }

    fn open(context: &'a Context<'a>, otherwise: fn() -> Cache) -> Self {
        let folder = context.cache_folder.as_ref();
        let cache = folder.map_or_else(otherwise, |it| Cache::open(it, &context.folders.root));
        Self { context, cache: cache.partial_if(context.workspace.is_some_and(|it| it.relinked().is_some())) }
    }

    pub fn facts(&self, snapshot: &Snapshot, settings: &Settings, wanted: Wanted) -> Result<Facts> {
        let (context, Wanted { shapes, bindings, file_facts, resources, external_evidence }) =
            (self.context, wanted);
        let options = ReadOptions {
            shapes,
            bindings,
            file_facts,
            resources,
            frameworks: Frameworks::On,
            cache: &self.cache,
        };
        let mut facts = match context.workspace.filter(|_| snapshot.is_working_tree()) {
            Some(workspace) => workspace.build(snapshot, settings, &options, context.progress)?,
            None => arrears_facts::build(snapshot, settings, &options, context.progress)?,
        };
        let Some(evidence) = external_evidence else { return Ok(facts) };
        let root = &context.folders.root;
        arrears_facts::add_observations(root, evidence, snapshot, &mut facts, &options, context.progress)?;
        for checkout in &evidence.consumers {
            let is_use =
                |it: &Observation| it.observed == ObservationKind::Used && it.source.starts_with(checkout);
            if !facts.observations.seen.iter().any(is_use) {
                (context.warn)(&format!(
                    "Nothing in `{checkout}` imports this repository. Is it the right checkout?"
                ));
            }
        }
        Ok(facts)
    }

    /// `history` runs on a thread of its own meanwhile. If it fails, its error comes back beside the facts.
    pub fn facts_and_history(
        &self,
        snapshot: &Snapshot,
        settings: &Settings,
        wanted: Wanted,
        history: impl Fn(&Cache) -> std::result::Result<Option<History>, String> + Sync,
    ) -> Result<(Facts, Option<String>)> {
        let cache = &self.cache;
        let read = || history(cache);
        let (facts, history) = thread::scope(|scope| {
            let reader = thread::Builder::new().spawn_scoped(scope, read);
            (self.facts(snapshot, settings, wanted), reader.map(|it| it.join()))
        });
        let facts = facts?;
        // If no thread could be started, it is read now.
        Ok(match history.unwrap_or_else(|_| Ok(read())) {
            Ok(Ok(history)) => (Facts { history, ..facts }, None),
            Ok(Err(why)) => (facts, Some(why)),
            Err(_) => (facts, Some("it could not be read".to_owned())),
        })
    }

    /// Call it after the last use of the cache.
    pub fn save(&self) {
        if let Err(error) = self.cache.save() {
            (self.context.warn)(&format!(
                "The cache could not be written: {error}. Set ARREARS_CACHE_DIR, or pass `--no-cache`."
            ));
        }
    }
}

/// Freeing large tables takes a noticeable share of a run, and exit does not wait for a thread.
pub(crate) fn drop_in_background(facts: Facts) {
    // If no thread can be started, the closure drops them here.
    let _ = thread::Builder::new().spawn(move || drop(facts));
}
