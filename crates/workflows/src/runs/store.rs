//! The folder that holds the runs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::document::Unreadable;
use super::id::RunId;
use super::saved::FOLDER;
use super::{Invocation, RunStatus, SavedRun};
use crate::{Error, Result, files};

/// How many runs of each status survive pruning. Those that are running or paused all do.
const KEPT: usize = 20;

#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    root: &'a Path,
}

impl<'a> Store<'a> {
    pub fn of(root: &'a Path) -> Self {
        Self { root }
    }

    /// Newest first. Each is opened only when it is reached.
    pub fn runs(self) -> impl Iterator<Item = SavedRun> {
        self.ids().into_iter().map(move |id| self.open(id))
    }

    /// The run of `workflow` that the user named, or else the newest.
    pub fn find(&self, workflow: &str, wanted: Option<&str>) -> Result<SavedRun> {
        let mut ids = self.ids();
        ids.retain(|id| id.workflow == workflow);
        let Some(newest) = ids.first() else {
            return Err(Error::new(
                format!("There is no saved `{workflow}` run to continue."),
                "Start one, without `--continue`.",
            ));
        };
        let Some(wanted) = wanted else { return Ok(self.open(newest.clone())) };
        match ids.iter().find(|id| id.answers_to(wanted)) {
            Some(id) => Ok(self.open(id.clone())),
            None => Err(Error::new(
                format!("There is no saved `{workflow}` run `{wanted}`."),
                format!("`arrears runs` lists them. The newest is {newest}."),
            )),
        }
    }

    /// Waits for a lock that lasts as long as the returned file.
    pub fn lock(&self, name: &str) -> io::Result<File> {
        let file = files::open_to_append(&self.prepare()?.join(format!("{name}.lock")))?;
        file.lock()?;
        Ok(file)
    }

    /// Makes the folder of a new run. Creating a folder is atomic, so no two processes get one ID.
    pub(super) fn allocate(&self, workflow: &str) -> io::Result<SavedRun> {
        let runs = self.prepare()?;
        let mut id =
            RunId { number: self.ids().first().map_or(0, |id| id.number), workflow: workflow.into() };
        loop {
            id.number = id.number.checked_add(1).ok_or_else(|| io::Error::other("no run number is left"))?;
            match fs::create_dir(runs.join(id.to_string())) {
                Ok(()) => return Ok(self.open(id)),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Statuses are counted apart, so that finished runs never push out one that can be continued.
    /// `current` is spared however old it is: the user is about to be pointed at it.
    pub(super) fn prune(&self, current: &RunId) {
        let ids = self.ids();
        if ids.len() <= KEPT {
            return;
        }
        let mut seen = HashMap::new();
        for run in ids.into_iter().map(|id| self.open(id)) {
            let status = run.status();
            let count = seen.entry(status).or_insert(0);
            *count += 1;
            if *count > KEPT
                && !matches!(status, RunStatus::Running | RunStatus::Paused)
                && run.id != *current
                && !is_newer(&run)
            {
                // Another process may be pruning it too, and the next run tries again.
                let _ = fs::remove_dir_all(&run.folder);
            }
        }
    }

    fn open(&self, id: RunId) -> SavedRun {
        let folder = self.root.join(FOLDER).join(id.to_string());
        SavedRun::open(id, folder)
    }

    /// Newest first. A link is never a run.
    fn ids(&self) -> Vec<RunId> {
        let entries =
            files::unlinked(self.root, FOLDER).and_then(fs::read_dir).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut ids: Vec<_> = folders.filter_map(|entry| RunId::parse(entry.file_name().to_str()?)).collect();
        ids.sort_by(|a, b| b.cmp(a));
        ids
    }

    fn prepare(&self) -> io::Result<PathBuf> {
        files::ignored_folder(self.root, FOLDER)
    }
}

fn is_newer(run: &SavedRun) -> bool {
    matches!(run.read::<IgnoredAny>(Invocation::FILE, Invocation::SCHEMA), Err(Unreadable::Newer(_)))
}
