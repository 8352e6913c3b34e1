//! From a typed question to a validated answer, by an agent's CLI or a model's API. This crate decides no tier.
//!
//! **Internal.** This API changes without notice.

pub mod answers;
mod backend;
mod cache;
mod denied;
mod denylist;
mod meter;
mod packet;
mod schema;
mod session;
mod settings;
mod source;

use std::sync::{Mutex, MutexGuard, PoisonError};

use arrears_model::judge::{Backend, DryRun, JudgeUsage};
pub use denylist::Denylist;
use meter::Meter;
pub use packet::Packet;
pub use session::Session;
pub use settings::{REDACTED, Settings, Tuning};
pub use source::Read;
use source::Source;

/// One for each command, shared by all its threads.
pub struct Judge {
    settings: Settings,
    meter: Meter,
    unsent: Mutex<DryRun>,
}

impl Judge {
    pub fn new(settings: Settings) -> Self {
        let unsent = DryRun { schema: DryRun::SCHEMA, questions: Vec::new(), readable_files: Vec::new() };
        Self { meter: Meter::new(&settings), settings, unsent: Mutex::new(unsent) }
    }

    /// Questions about some files.
    pub fn open<'a>(&'a self, paths: impl IntoIterator<Item = &'a str>, read: Read<'a>) -> Session<'a> {
        Session::new(self, Source::new(paths, read, &self.settings.denylist))
    }

    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    pub fn usage(&self) -> JudgeUsage {
        self.meter.usage()
    }

    /// Allows at most so many more tokens.
    pub fn limit_tokens(&self, more: u64) {
        self.meter.limit_tokens(more);
    }

    /// What would have been sent, if this is a dry run.
    pub fn into_dry_run(self) -> Option<DryRun> {
        let mut unsent = self.unsent.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Threads ask in any order.
        unsent.questions.sort_by(|a, b| (a.role, &a.evidence).cmp(&(b.role, &b.evidence)));
        self.settings.is_dry_run.then_some(unsent)
    }
}

/// What these locks guard is whole after each step, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
