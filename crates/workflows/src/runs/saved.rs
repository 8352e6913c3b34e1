//! A run as it lies on disk, for reading.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::document::{self, Unreadable};
use super::events::{self, History};
use super::id::RunId;
use crate::{Context, Result, files};

pub(super) const FOLDER: &str = ".arrears/runs";
/// The process that works on a run holds a lock on this file, and a kill releases it.
pub(super) const LOCK: &str = "lock";

/// What a run was asked to do. It never holds a permission.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Invocation<Options> {
    pub schema: String,
    pub workflow: String,
    /// The version of arrears that started the run.
    pub version: String,
    #[schemars(with = "String")]
    pub started: Timestamp,
    /// Stands for everything that the result depends on, apart from the options.
    pub fingerprint: String,
    pub options: Options,
}

impl Invocation<()> {
    pub const SCHEMA: &str = "arrears.run/1";
    pub(super) const FILE: &str = "invocation.json";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Finished,
    /// It waits for an answer.
    Paused,
    /// A stage failed.
    Failed,
    /// Its process ended before it was done.
    Interrupted,
    /// Its invocation is damaged, or in a newer format.
    Unreadable,
}

pub(crate) struct SavedRun {
    pub id: RunId,
    pub(super) folder: PathBuf,
    pub(super) history: History,
}

impl SavedRun {
    pub(super) fn open(id: RunId, folder: PathBuf) -> Self {
        let log = files::plain(&folder.join(events::FILE)).and_then(fs::read).unwrap_or_default();
        Self { id, folder, history: History::replay(&log) }
    }

    pub fn invocation<Options: DeserializeOwned>(&self) -> Result<Invocation<Options>> {
        self.read(Invocation::FILE, Invocation::SCHEMA)
            .map_err(|why| why.explain(&self.path_of(Invocation::FILE)))
    }

    /// The artifact of a finished stage. One that is missing or damaged is a warning, since the
    /// stage can be done again; one in a newer format is an error, since that would overwrite it.
    pub fn artifact<T: DeserializeOwned>(
        &self,
        context: &Context<'_>,
        stage: &str,
        file: &str,
        schema: &str,
    ) -> Result<Option<T>> {
        if !self.history.has_finished(stage) {
            return Ok(None);
        }
        match self.read(file, schema) {
            Ok(artifact) => Ok(Some(artifact)),
            Err(why @ Unreadable::Newer(_)) => Err(why.explain(&self.path_of(file))),
            Err(why) => {
                (context.warn)(&why.explain(&self.path_of(file)).cause);
                Ok(None)
            }
        }
    }

    pub(super) fn read<T: DeserializeOwned>(
        &self,
        file: &str,
        schema: &str,
    ) -> std::result::Result<T, Unreadable> {
        document::read(&self.folder.join(file), schema)
    }

    pub(super) fn status(&self) -> RunStatus {
        if self.is_running() {
            RunStatus::Running
        } else if self.history.finished {
            RunStatus::Finished
        } else if self.history.is_paused {
            RunStatus::Paused
        } else if self.history.failure.is_some() {
            RunStatus::Failed
        } else {
            RunStatus::Interrupted
        }
    }

    pub(super) fn is_running(&self) -> bool {
        let lock = files::plain(&self.folder.join(LOCK)).and_then(File::open);
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn report_damage(&self, context: &Context<'_>) {
        let log = self.path_of(events::FILE);
        for line in &self.history.damaged_lines {
            (context.warn)(&format!("Line {line} of {log} is damaged. It is ignored and left in place."));
        }
    }

    /// As the user sees it from the root.
    pub(super) fn path_of(&self, file: &str) -> String {
        format!("{FOLDER}/{}/{file}", self.id)
    }
}
