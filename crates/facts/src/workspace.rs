//! A repository in memory, for a server that is asked about it again after each edit.

use std::sync::{Mutex, MutexGuard, PoisonError};

use arrears_model::{Facts, Progress, Settings};
use arrears_vfs::Snapshot;

use crate::build::{Kept, build_on, workers};
use crate::{Cache, Error, ReadOptions};

/// It reads only the files that have changed since it was last asked, and links as few as it can.
#[derive(Default)]
pub struct Workspace(Mutex<Option<State>>);

struct State {
    workers: rayon::ThreadPool,
    /// All but the files that `kept` depends on.
    terms: String,
    kept: Kept,
}

impl Workspace {
    /// The same as [`build`](crate::build) gives.
    pub fn build(
        &self,
        snapshot: &Snapshot,
        settings: &Settings,
        options: &ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Facts, Error> {
        let ReadOptions { shapes, file_facts, frameworks, .. } = *options;
        let settings_for_facts = Settings { keep: Vec::new(), settle: Vec::new(), ..settings.clone() };
        let terms = format!("{:?}", (snapshot.root(), shapes, file_facts, frameworks, settings_for_facts));
        // It is taken out meanwhile, so that a panic leaves nothing half done.
        let mut slot = self.state();
        let (mut state, cache) = match slot.take().filter(|it| it.terms == terms) {
            // Each keystroke would add a version of its file to the cache.
            Some(state) => (state, &Cache::off()),
            None => (State { workers: workers()?, terms, kept: Kept::default() }, options.cache),
        };
        let options = &ReadOptions { cache, ..*options };
        let facts =
            state.workers.install(|| build_on(Some(&mut state.kept), snapshot, settings, options, progress));
        *slot = Some(state);
        facts
    }

    /// How many files had their code linked the last time, if there was one.
    pub fn relinked(&self) -> Option<usize> {
        self.state().as_ref().map(|it| it.kept.links.relinked())
    }

    fn state(&self) -> MutexGuard<'_, Option<State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
