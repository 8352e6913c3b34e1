//! `arrears lsp`: a language server. This thread reads messages, and each repository has a thread that
//! analyses it.

mod client;
mod convert;
mod worker;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrears_workflows::{Context, Error, Folders, Result};
use ls_types::notification::{self as note, Notification as _};
use ls_types::request::{self, Request as _};
use ls_types::{InitializeParams, Uri, WorkspaceFolder};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, from_value, json};

use crate::args::LspArgs;
use crate::setup::Setup;
use client::Client;
use worker::{Document, Event, Question, Shared, Worker};

struct Server {
    shared: Shared,
    folders: Vec<PathBuf>,
    /// By the root, as the editor spells it.
    workers: BTreeMap<PathBuf, Worker>,
    documents: BTreeMap<PathBuf, Document>,
}

pub fn serve(args: LspArgs, context: &Context<'_>) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::new(
            format!("The language server stopped: {error}."),
            "Have an editor start `arrears lsp` over stdio.",
        )
    };
    // The threads of the connection end with the process, as does an analysis that is under way.
    let (connection, _threads) = Connection::stdio();
    let (id, greeting) = connection.initialize_start().map_err(|it| failed(&it))?;
    let InitializeParams { capabilities, workspace_folders, .. } =
        from_value(greeting.clone()).map_err(|it| failed(&it))?;
    let client = Arc::new(Client::new(&connection, &capabilities));
    connection.initialize_finish(id, client.greeting()).map_err(|it| failed(&it))?;
    client.ask_to_watch_files();

    // An editor that knows no workspace folders gives one root, or starts the server in it.
    let mut folders = paths(workspace_folders.unwrap_or_default());
    if folders.is_empty() {
        let root = from_value(greeting["rootUri"].clone()).ok().and_then(|it| path(&it));
        folders.push(root.unwrap_or(context.folders.start.clone()));
    }
    let shared = Shared { client, args, setup: Setup::of(context) };
    let mut server = Server { shared, folders, workers: BTreeMap::new(), documents: BTreeMap::new() };
    server.follow_folders();
    for message in &connection.receiver {
        match message {
            Message::Request(it) if connection.handle_shutdown(&it).map_err(|it| failed(&it))? => {
                return Ok(());
            }
            Message::Request(it) => server.ask(it),
            Message::Notification(it) => {
                server.hear(it).unwrap_or_else(|error| server.shared.client.log(&error.to_string()))
            }
            Message::Response(_) => {}
        }
    }
    Err(failed(&"the editor left without `shutdown`"))
}

fn path(uri: &Uri) -> Option<PathBuf> {
    Some(uri.to_file_path().filter(|_| uri.scheme().as_str() == "file")?.into_owned())
}

fn paths(folders: Vec<WorkspaceFolder>) -> Vec<PathBuf> {
    folders.iter().filter_map(|it| path(&it.uri)).collect()
}

impl Server {
    /// Folders of one repository share a worker.
    fn follow_folders(&mut self) {
        let mut before = std::mem::take(&mut self.workers);
        for folder in &self.folders {
            let Ok(folders) = Folders::discover(folder).inspect_err(|it| self.shared.client.complain(it))
            else {
                continue;
            };
            // The way to it may lead through a link.
            let is_the_root = |it: &&Path| it.canonicalize().is_ok_and(|it| it == folders.root);
            let root = folder.ancestors().find(is_the_root).unwrap_or(&folders.root).to_owned();
            self.workers.entry(root.clone()).or_insert_with(|| {
                let open =
                    self.documents.iter().map(|(path, it)| Event::Edit(path.clone(), Some(it.clone())));
                before
                    .remove(&root)
                    .unwrap_or_else(|| Worker::start(self.shared.clone(), folders, root, open))
            });
        }
    }

    fn ask(&self, Request { id, method, params }: Request) {
        let client = &self.shared.client;
        client.expect(id.clone());
        let question = match method.as_str() {
            request::HoverRequest::METHOD => from_value(params).map(|it: ls_types::HoverParams| {
                let place = it.text_document_position_params;
                (place.text_document.uri, Question::Why(place.position.line))
            }),
            request::CodeActionRequest::METHOD => from_value(params).map(|it: ls_types::CodeActionParams| {
                (it.text_document.uri, Question::Actions(it.range.start.line))
            }),
            _ => return client.refuse(id, ErrorCode::MethodNotFound, &format!("arrears has no `{method}`")),
        };
        let (uri, question) = match question {
            Ok(it) => it,
            Err(error) => return client.refuse(id, ErrorCode::InvalidParams, &error.to_string()),
        };
        let file = path(&uri).unwrap_or_default();
        match self.workers.iter().rfind(|it| file.starts_with(it.0)) {
            Some((_, innermost)) => innermost.send(Event::Ask(id, file, question)),
            None => client.answer(id, Value::Null),
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            note::DidOpenTextDocument::METHOD => {
                let it = from_value::<ls_types::DidOpenTextDocumentParams>(params)?.text_document;
                self.edit(&it.uri, Some(Document { version: it.version, text: it.text }));
            }
            note::DidChangeTextDocument::METHOD => {
                let ls_types::DidChangeTextDocumentParams { text_document: it, mut content_changes } =
                    from_value(params)?;
                if let Some(whole) = content_changes.pop() {
                    self.edit(&it.uri, Some(Document { version: it.version, text: whole.text }));
                }
            }
            note::DidCloseTextDocument::METHOD => self
                .edit(&from_value::<ls_types::DidCloseTextDocumentParams>(params)?.text_document.uri, None),
            note::DidChangeWatchedFiles::METHOD | note::DidSaveTextDocument::METHOD => {
                self.workers.values().for_each(|it| it.send(Event::Written))
            }
            note::DidChangeWorkspaceFolders::METHOD => {
                let event = from_value::<ls_types::DidChangeWorkspaceFoldersParams>(params)?.event;
                let removed = paths(event.removed);
                self.folders.retain(|it| !removed.contains(it));
                self.folders.extend(paths(event.added));
                self.follow_folders();
            }
            note::Cancel::METHOD => {
                let id: RequestId = from_value(json!(params["id"]))?;
                self.shared.client.refuse(id, ErrorCode::RequestCanceled, "cancelled");
            }
            _ => {}
        }
        Ok(())
    }

    fn edit(&mut self, uri: &Uri, document: Option<Document>) {
        let Some(file) = path(uri) else { return };
        self.workers.values().for_each(|it| it.send(Event::Edit(file.clone(), document.clone())));
        match document {
            Some(document) => self.documents.insert(file, document),
            None => self.documents.remove(&file),
        };
    }
}
