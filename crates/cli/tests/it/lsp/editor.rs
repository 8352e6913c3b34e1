//! A stand-in for an editor, which speaks the protocol to the binary.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use ls_types::Uri;
use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::support::Project;

pub struct Editor<'a> {
    project: &'a Project,
    server: Child,
    replies: BufReader<ChildStdout>,
    /// Of the last request, or the last version of a document.
    number: i32,
    /// The last diagnostics for each URI.
    pub marks: BTreeMap<String, Value>,
    pub complaints: Vec<String>,
}

pub fn uri(path: &Path) -> Value {
    json!(Uri::from_file_path(path).unwrap())
}

impl<'a> Editor<'a> {
    pub fn start(project: &'a Project, options: &[&str]) -> Self {
        let edits = json!({ "documentChanges": true, "resourceOperations": ["create", "delete"] });
        Self::that_can(project, options, json!({ "workspace": { "workspaceEdit": edits } }))
    }

    pub fn that_can(project: &'a Project, options: &[&str], capabilities: Value) -> Self {
        let mut command = project.command(&[&["lsp"], options].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Self { project, server, replies, number: 0, marks: BTreeMap::new(), complaints: Vec::new() };
        let folders = [json!({ "uri": uri(&project.path("")), "name": "project" })];
        editor
            .ask("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }))
            .unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> Value {
        uri(&self.project.path(path))
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    /// Returns the request's ID.
    pub fn send(&mut self, method: &str, params: Value) -> i32 {
        self.number += 1;
        let request = Request::new(self.number.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        self.number
    }

    pub fn response(&mut self, id: i32) -> Result<Value, ResponseError> {
        loop {
            match Message::read(&mut self.replies).unwrap().expect("the server is running") {
                Message::Response(it) => {
                    assert_eq!(it.id, id.into());
                    return it.response_result;
                }
                Message::Notification(Notification { method, params }) => match method.as_str() {
                    "textDocument/publishDiagnostics" => {
                        self.marks.insert(params["uri"].to_string(), params["diagnostics"].clone());
                    }
                    "window/showMessage" => self.complaints.push(params["message"].to_string()),
                    _ => {}
                },
                Message::Request(_) => {}
            }
        }
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        let id = self.send(method, params);
        self.response(id)
    }

    pub fn open(&mut self, path: &str, text: &str) {
        let document = json!({ "uri": self.uri(path), "languageId": "", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn type_in(&mut self, path: &str, text: &str) {
        self.number += 1;
        let document = json!({ "uri": self.uri(path), "version": self.number });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    pub fn close(&mut self, path: &str) {
        self.tell("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    /// The parameters of a request about a line, counted from 0.
    pub fn at(&self, path: &str, line: u32) -> Value {
        let position = json!({ "line": line, "character": 0 });
        json!({
            "textDocument": { "uri": self.uri(path) }, "position": position,
            "range": { "start": position, "end": position }, "context": { "diagnostics": [] },
        })
    }

    /// The server answers a question only once its diagnostics are up to date.
    pub fn marks_in(&mut self, path: &str) -> Vec<Value> {
        self.ask("textDocument/hover", self.at(path, 0)).unwrap();
        self.marks.get(&self.uri(path).to_string()).and_then(Value::as_array).cloned().unwrap_or_default()
    }

    pub fn messages_in(&mut self, path: &str) -> Vec<String> {
        self.marks_in(path).iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
    }

    pub fn actions(&mut self, path: &str, line: u32) -> Vec<Value> {
        self.ask("textDocument/codeAction", self.at(path, line)).unwrap().as_array().unwrap().clone()
    }

    /// Carries out an action on files of ASCII, and saves them.
    pub fn apply(&self, action: &Value) {
        for change in action["edit"]["documentChanges"].as_array().unwrap() {
            let uri = change.get("uri").unwrap_or(&change["textDocument"]["uri"]);
            let uri: Uri = serde_json::from_value(uri.clone()).unwrap();
            let file = uri.to_file_path().unwrap();
            match change["kind"].as_str() {
                Some("create") => std::fs::write(file, "").unwrap(),
                Some(_) => std::fs::remove_file(file).unwrap(),
                None => {
                    let mut text = std::fs::read_to_string(&file).unwrap();
                    for edit in change["edits"].as_array().unwrap().iter().rev() {
                        let [start, end] = ["start", "end"].map(|it| offset(&text, &edit["range"][it]));
                        text.replace_range(start..end, edit["newText"].as_str().unwrap());
                    }
                    std::fs::write(file, text).unwrap();
                }
            }
        }
    }

    pub fn shut_down(mut self) -> Option<i32> {
        self.ask("shutdown", Value::Null).unwrap();
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
    text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
