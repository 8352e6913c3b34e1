//! A run in progress.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::events::{self, Event, EventKind};
use super::saved::{FOLDER, LOCK};
use super::{Invocation, SavedRun, Store};
use crate::{Context, Error, Result, files};

pub enum Start<'a> {
    Afresh,
    /// From the named run, or else from the newest.
    Continue(Option<&'a str>),
}

pub(crate) struct Run<'a> {
    context: &'a Context<'a>,
    /// `None` when nothing is being saved.
    writer: Option<Writer>,
    stage: &'static str,
}

struct Writer {
    saved: SavedRun,
    log: File,
    _lock: File,
}

impl<'a> Run<'a> {
    /// A run that leaves no trace.
    pub fn unsaved(context: &'a Context<'a>) -> Self {
        Self { context, writer: None, stage: "" }
    }

    pub fn start(
        context: &'a Context<'a>,
        workflow: &str,
        fingerprint: &str,
        options: &impl Serialize,
    ) -> Self {
        let invocation = Invocation {
            schema: Invocation::SCHEMA.into(),
            workflow: workflow.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            started: context.clock.now(),
            fingerprint: fingerprint.into(),
            options,
        };
        let create = || {
            // The lock comes first, so that nobody takes the run for an interrupted one.
            let writer = Writer::open(Store::of(&context.folders.root).allocate(workflow)?)?;
            let json = serde_json::to_vec_pretty(&invocation)?;
            files::write_atomically(&writer.saved.folder.join(Invocation::FILE), &json)?;
            Ok(writer)
        };
        Self::writing_to(context, create())
    }

    pub fn resume(context: &'a Context<'a>, saved: SavedRun) -> Result<Self> {
        if saved.is_running() {
            return Err(Error::new(
                format!("Run {} is still going on in another process.", saved.id),
                "Wait for it to end, or start a new run without `--continue`.",
            ));
        }
        saved.report_damage(context);
        Ok(Self::writing_to(context, Writer::open(saved)))
    }

    /// For a workflow that keeps no stage: what it finds is worked out again when it goes on.
    pub fn open(
        context: &'a Context<'a>,
        workflow: &str,
        start: &Start,
        options: &impl Serialize,
    ) -> Result<Self> {
        match start {
            Start::Afresh => Ok(Self::start(context, workflow, "", options)),
            Start::Continue(wanted) => {
                Self::resume(context, Store::of(&context.folders.root).find(workflow, *wanted)?)
            }
        }
    }

    fn writing_to(context: &'a Context<'a>, writer: io::Result<Writer>) -> Self {
        let mut run = Self::unsaved(context);
        match writer {
            Ok(writer) => run.writer = Some(writer),
            Err(error) => run.stop_saving(&error),
        }
        run
    }

    pub fn id(&self) -> Option<String> {
        self.saved().map(|it| it.id.to_string())
    }

    /// Where an artifact is, from the root, if the run is being saved.
    pub fn path_of(&self, file: &str) -> Option<String> {
        self.saved().map(|it| it.path_of(file))
    }

    /// The same, on the disk.
    pub fn file(&self, file: &str) -> Option<PathBuf> {
        self.saved().map(|it| it.folder.join(file))
    }

    pub fn started(&self) -> Option<jiff::Timestamp> {
        Some(self.saved()?.invocation::<serde::de::IgnoredAny>().ok()?.started)
    }

    pub(super) fn saved(&self) -> Option<&SavedRun> {
        self.writer.as_ref().map(|it| &it.saved)
    }

    /// Ends the run, for now.
    pub fn pause(&mut self, gate: &str) {
        self.record(EventKind::RunPaused { gate: gate.into() });
        self.close();
    }

    pub fn has_finished(&self, stage: &str) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.saved.history.has_finished(stage))
    }

    pub fn start_stage(&mut self, stage: &'static str) {
        self.stage = stage;
        self.record(EventKind::StageStarted { stage: stage.into() });
    }

    pub fn finish_stage(&mut self) {
        self.record(EventKind::StageFinished { stage: self.stage.into() });
    }

    /// Ends the run.
    pub fn fail_stage(&mut self, error: &Error) {
        self.record(EventKind::StageFailed { stage: self.stage.into(), cause: error.cause.clone() });
        self.close();
    }

    pub fn save_json(&mut self, file: &str, artifact: &impl Serialize) {
        self.save(file, || Ok(serde_json::to_vec(artifact)?));
    }

    pub fn save_text(&mut self, file: &str, text: impl FnOnce() -> String) {
        self.save(file, || Ok(text().into_bytes()));
    }

    /// Ends the run. Returns its folder, as seen from the root, if all of it was saved.
    pub fn finish(mut self) -> Option<String> {
        if self.writer.as_ref().is_some_and(|writer| !writer.saved.history.finished) {
            self.record(EventKind::RunFinished);
        }
        self.close()
    }

    fn close(&mut self) -> Option<String> {
        // Dropping the writer unlocks the run, so that pruning counts it by its final status.
        let id = self.writer.take().map(|writer| writer.saved.id)?;
        Store::of(&self.context.folders.root).prune(&id);
        Some(format!("{FOLDER}/{id}"))
    }

    fn save(&mut self, file: &str, contents: impl FnOnce() -> io::Result<Vec<u8>>) {
        self.attempt(|writer| files::write_atomically(&writer.saved.folder.join(file), &contents()?));
        self.record(EventKind::ArtifactWritten { artifact: file.into() });
    }

    fn record(&mut self, kind: EventKind) {
        let event = Event { time: self.context.clock.now(), kind };
        self.attempt(|writer| writer.append(event));
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Writer) -> io::Result<()>) {
        if let Some(Err(error)) = self.writer.as_mut().map(write) {
            self.stop_saving(&error);
        }
    }

    /// After one failed write there are no more, so the log never vouches for a missing artifact.
    fn stop_saving(&mut self, error: &io::Error) {
        self.writer = None;
        (self.context.warn)(&format!("This run is not saved: cannot write to {FOLDER}: {error}."));
    }
}

impl Writer {
    fn open(saved: SavedRun) -> io::Result<Self> {
        let lock = files::open_to_append(&saved.folder.join(LOCK))?;
        // Some network file systems have no locks. A run is still worth saving there.
        let _ = lock.lock();
        let log = files::open_to_append(&saved.folder.join(events::FILE))?;
        Ok(Self { saved, log, _lock: lock })
    }

    fn append(&mut self, event: Event) -> io::Result<()> {
        let history = &mut self.saved.history;
        let start = if std::mem::take(&mut history.torn) { "\n" } else { "" };
        // One write for the whole line, so that a reader never sees half of it.
        self.log.write_all(format!("{start}{}\n", serde_json::to_string(&event)?).as_bytes())?;
        history.apply(event.kind);
        Ok(())
    }
}
