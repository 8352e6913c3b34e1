//! The thread that analyses one repository again whenever it changes, and answers questions meanwhile.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use arrears_model::Claim;
use arrears_workflows::editor::{self, Buffers, View, lines};
use arrears_workflows::{Folders, Workspace};
use ls_types::notification::PublishDiagnostics;
use ls_types::{Diagnostic, PublishDiagnosticsParams};
use lsp_server::{ErrorCode, RequestId};
use serde_json::Value;

use super::client::Client;
use super::convert::{self, Converter};
use crate::args::LspArgs;
use crate::setup::{STACK, Setup};

#[derive(Clone)]
pub struct Shared {
    pub client: Arc<Client>,
    pub args: LspArgs,
    pub setup: Setup,
}

#[derive(Clone)]
pub struct Document {
    pub version: i32,
    pub text: String,
}

pub enum Event {
    /// With no document, it was closed.
    Edit(PathBuf, Option<Document>),
    /// Something may have changed on disk.
    Written,
    Ask(RequestId, PathBuf, Question),
}

/// Each is about a line, counted from 0.
pub enum Question {
    Why(u32),
    Actions(u32),
}

/// The thread ends when this is dropped.
pub struct Worker(mpsc::Sender<Event>);

struct State<'a> {
    shared: &'a Shared,
    root: PathBuf,
    events: mpsc::Receiver<Event>,
    buffers: Buffers,
    versions: BTreeMap<String, i32>,
    questions: Vec<(RequestId, String, Question)>,
    published: BTreeMap<String, Vec<Diagnostic>>,
    is_dismissed: bool,
}

impl Worker {
    pub fn start(
        shared: Shared,
        folders: Folders,
        root: PathBuf,
        first: impl Iterator<Item = Event>,
    ) -> Self {
        let (sender, events) = mpsc::channel();
        let (worker, client) = (Self(sender), shared.client.clone());
        first.for_each(|it| worker.send(it));
        let run = move || {
            let (buffers, versions, questions, published) = Default::default();
            State {
                shared: &shared,
                root,
                events,
                buffers,
                versions,
                questions,
                published,
                is_dismissed: false,
            }
            .run(&folders)
        };
        if let Err(error) = std::thread::Builder::new().stack_size(STACK).spawn(run) {
            client.log(&format!("No thread could be started: {error}"));
        }
        worker
    }

    pub fn send(&self, event: Event) {
        _ = self.0.send(event);
    }
}

impl State<'_> {
    fn run(mut self, folders: &Folders) {
        let (Shared { client, args, setup }, mut complaint) = (self.shared, None);
        let (workspace, log) = (Workspace::default(), |it: &str| client.log(it));
        let context = setup.context(folders, &workspace, [&log, &log]);
        while !self.is_dismissed {
            self.take_events(false);
            let buffers = self.buffers.clone();
            match editor::analyse(&context, &buffers, args.closed_world, |view| self.serve(view, &buffers)) {
                Ok(()) => complaint = None,
                Err(error) => {
                    if complaint.replace(error.cause.clone()).is_none_or(|it| it != error.cause) {
                        client.complain(&error);
                    }
                    self.withdraw();
                    self.take_events(true);
                }
            }
        }
        self.withdraw();
    }

    /// With no analysis, there are no marks and no answers.
    fn withdraw(&mut self) {
        self.publish(BTreeMap::new());
        self.questions.drain(..).for_each(|it| self.shared.client.answer(it.0, Value::Null));
    }

    /// Returns when the analysis is out of date.
    fn serve(&mut self, view: &View, analysed: &Buffers) {
        let mut is_first = true;
        loop {
            let is_written = self.take_events(!is_first);
            // Opening or closing a file changes nothing if it is as on disk.
            let differs = |(path, text): (&String, &String)| {
                analysed.get(path).map_or_else(|| view.text(path).as_ref() != Some(text), |it| it != text)
            };
            let is_closed = |path| !self.buffers.contains_key(path);
            // Not every editor tells of changes on disk, and a stale answer could delete live code.
            let checks_disk = is_written || !self.questions.is_empty();
            if self.is_dismissed
                || self.buffers.iter().any(differs)
                || analysed.keys().any(is_closed)
                || checks_disk && !view.is_current()
            {
                return;
            }
            if std::mem::take(&mut is_first) {
                self.publish(self.diagnostics(view));
            }
            for (id, path, question) in std::mem::take(&mut self.questions) {
                self.answer(view, id, &path, question);
            }
        }
    }

    /// Takes the events that have come, and returns whether one says that the disk has changed.
    fn take_events(&mut self, waits: bool) -> bool {
        let mut is_written = false;
        let mut next = if waits { self.events.recv().map_err(Into::into) } else { self.events.try_recv() };
        while let Ok(event) = next {
            match event {
                Event::Edit(file, document) => self.edit(&file, document),
                Event::Written => is_written = true,
                Event::Ask(id, file, it) => {
                    self.questions.push((id, self.path(&file).unwrap_or_default(), it))
                }
            }
            next = self.events.try_recv();
        }
        self.is_dismissed = matches!(next, Err(mpsc::TryRecvError::Disconnected));
        is_written
    }

    fn path(&self, file: &Path) -> Option<String> {
        let parts = file.strip_prefix(&self.root).ok()?.iter().map(|it| it.to_string_lossy());
        Some(Vec::from_iter(parts).join("/"))
    }

    fn edit(&mut self, file: &Path, document: Option<Document>) {
        let Some(path) = self.path(file) else { return };
        for (id, ..) in self.questions.extract_if(.., |it| it.1 == path) {
            self.shared.client.refuse(id, ErrorCode::ContentModified, "the document has changed");
        }
        if let Some(Document { version, text }) = document {
            self.versions.insert(path.clone(), version);
            self.buffers.insert(path, text);
        } else {
            self.versions.remove(&path);
            self.buffers.remove(&path);
        }
    }

    fn converter(&self) -> Converter<'_> {
        Converter { client: &self.shared.client, root: &self.root, versions: &self.versions }
    }

    fn diagnostics(&self, view: &View) -> BTreeMap<String, Vec<Diagnostic>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for claim in view.claims(self.shared.args.doubts) {
            by_file.entry(&claim.sites[0].file).or_default().push(claim);
        }
        let of_file = |(path, claims): (&String, Vec<&Claim>)| {
            let text = view.text(path).unwrap_or_default();
            let lines = lines(&text);
            (path.clone(), claims.iter().map(|it| self.converter().diagnostic(it, &lines)).collect())
        };
        by_file.into_iter().map(of_file).collect()
    }

    /// An editor moves marks along as the user types, so those of an open file are sent even if unchanged.
    fn publish(&mut self, all: BTreeMap<String, Vec<Diagnostic>>) {
        let cleared = self.published.keys().filter(|it| !all.contains_key(*it)).map(|it| (it, Vec::new()));
        let is_due = |it: &(&String, &Vec<_>)| {
            self.buffers.contains_key(it.0) || self.published.get(it.0) != Some(it.1)
        };
        for (path, diagnostics) in cleared.chain(all.iter().filter(is_due).map(|it| (it.0, it.1.clone()))) {
            if let Some(uri) = self.converter().uri(path) {
                let version = self.versions.get(path).copied();
                self.shared.client.notify::<PublishDiagnostics>(PublishDiagnosticsParams {
                    uri,
                    diagnostics,
                    version,
                });
            }
        }
        self.published = all;
    }

    fn answer(&self, view: &View, id: RequestId, path: &str, question: Question) {
        let client = &self.shared.client;
        match question {
            _ if !client.awaits(&id) => {}
            Question::Why(line) => {
                client.answer(id, view.explain(path, line.saturating_add(1)).as_ref().map(convert::hover))
            }
            Question::Actions(line) => {
                let is_there =
                    |it: &&Claim| it.sites[0].file == path && convert::marked_lines(it).contains(&line);
                let actions =
                    view.claims(self.shared.args.doubts).filter(is_there).flat_map(|it| view.actions(it));
                let text = view.text(path).unwrap_or_default();
                let lines = lines(&text);
                client
                    .answer(id, Vec::from_iter(actions.filter_map(|it| self.converter().action(it, &lines))))
            }
        }
    }
}
