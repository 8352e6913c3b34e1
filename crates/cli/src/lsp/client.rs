//! The editor: what it can do, and the messages that go to it.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use arrears_workflows::Error;
use ls_types::notification::{DidChangeWatchedFiles, LogMessage, Notification, ShowMessage};
use ls_types::request::{RegisterCapability, Request as _};
use ls_types::{
    ClientCapabilities, LogMessageParams, MessageType, PositionEncodingKind, ResourceOperationKind,
    ShowMessageParams, TextDocumentSyncKind,
};
use lsp_server::{Connection, ErrorCode, Message, Request, RequestId, Response};
use serde::Serialize;
use serde_json::{Value, json};

pub struct Client {
    send: Box<dyn Fn(Message) + Send + Sync>,
    /// Each request gets one response: its answer or its cancellation, whichever is first.
    unanswered: Mutex<BTreeSet<RequestId>>,
    watches_files: bool,
    pub encoding: PositionEncodingKind,
    /// It takes edits that say which version of a document they are for.
    pub checks_versions: bool,
    pub file_operations: Vec<ResourceOperationKind>,
}

impl Client {
    pub fn new(connection: &Connection, can: &ClientCapabilities) -> Self {
        let (sender, workspace) = (connection.sender.clone(), can.workspace.clone().unwrap_or_default());
        let (edits, known) = (
            workspace.workspace_edit.unwrap_or_default(),
            [PositionEncodingKind::UTF8, PositionEncodingKind::UTF16, PositionEncodingKind::UTF32],
        );
        let mut offered = can.general.iter().flat_map(|it| it.position_encodings.iter().flatten());
        Self {
            // If the editor has gone, the reading thread finds out.
            send: Box::new(move |it| _ = sender.send(it)),
            unanswered: Mutex::default(),
            watches_files: workspace.did_change_watched_files.and_then(|it| it.dynamic_registration)
                == Some(true),
            encoding: offered.find(|it| known.contains(it)).cloned().unwrap_or(PositionEncodingKind::UTF16),
            checks_versions: edits.document_changes == Some(true) || edits.resource_operations.is_some(),
            file_operations: edits.resource_operations.unwrap_or_default(),
        }
    }

    pub fn greeting(&self) -> Value {
        json!({
            "serverInfo": { "name": "arrears", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding,
                "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::FULL, "save": true },
                "hoverProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    pub fn ask_to_watch_files(&self) {
        let method = DidChangeWatchedFiles::METHOD;
        let options = json!({ "watchers": [{ "globPattern": "**/*" }] });
        let params =
            json!({ "registrations": [{ "id": method, "method": method, "registerOptions": options }] });
        if self.watches_files {
            (self.send)(Request::new(1.into(), RegisterCapability::METHOD.to_owned(), params).into());
        }
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        (self.send)(lsp_server::Notification::new(N::METHOD.to_owned(), params).into());
    }

    pub fn log(&self, message: &str) {
        self.notify::<LogMessage>(LogMessageParams {
            typ: MessageType::WARNING,
            message: message.to_owned(),
        });
    }

    pub fn complain(&self, error: &Error) {
        let message = format!("arrears: {} {}", error.cause, error.remedy);
        self.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message });
    }

    pub fn expect(&self, id: RequestId) {
        self.unanswered().insert(id);
    }

    pub fn awaits(&self, id: &RequestId) -> bool {
        self.unanswered().contains(id)
    }

    pub fn answer(&self, id: RequestId, result: impl Serialize) {
        self.respond(Response::new_ok(id, result));
    }

    pub fn refuse(&self, id: RequestId, code: ErrorCode, message: &str) {
        self.respond(Response::new_err(id, code as i32, message.to_owned()));
    }

    fn respond(&self, response: Response) {
        if self.unanswered().remove(&response.id) {
            (self.send)(response.into());
        }
    }

    fn unanswered(&self) -> MutexGuard<'_, BTreeSet<RequestId>> {
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
