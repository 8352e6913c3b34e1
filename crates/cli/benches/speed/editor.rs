//! An editor that types into one file, and waits each time for the marks in it.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::Result;
use crate::measure::Bench;

pub struct Editor {
    server: Child,
    to_server: ChildStdin,
    from_server: BufReader<ChildStdout>,
    uri: ls_types::Uri,
    version: i32,
}

impl Editor {
    /// Every text has to have unused code, or there may be no marks to wait for.
    pub fn open(bench: &Bench, folder: &Path, file: &str, text: &str) -> Result<Self> {
        let mut command = bench.command(&bench.arrears, folder, "lsp");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (to_server, from_server) = server.stdin.take().zip(server.stdout.take()).ok_or("no pipes")?;
        let uri = ls_types::Uri::from_file_path(folder.canonicalize()?.join(file)).ok_or("no URI")?;
        let mut editor =
            Self { server, to_server, from_server: BufReader::new(from_server), uri, version: 0 };
        editor.ask("initialize", json!({ "capabilities": {} }))?;
        editor.tell("initialized", json!({}))?;
        let document = json!({ "uri": editor.uri, "languageId": "", "version": 0, "text": text });
        editor.tell("textDocument/didOpen", json!({ "textDocument": document }))?;
        editor.wait_for_marks()?;
        Ok(editor)
    }

    /// Returns the seconds until the marks for this text came.
    pub fn type_in(&mut self, text: &str) -> Result<f64> {
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        let start = Instant::now();
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        )?;
        self.wait_for_marks()?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// Returns the server's peak memory, in MiB.
    pub fn close(mut self) -> Result<u64> {
        self.ask("shutdown", Value::Null)?;
        self.tell("exit", Value::Null)?;
        Ok(self.server.wait4()?.rusage.maxrss >> 20)
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), params)).write(&mut self.to_server)?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<()> {
        Message::from(Request::new(1.into(), method.to_owned(), params)).write(&mut self.to_server)?;
        self.wait_for(|it| matches!(it, Message::Response(_)))
    }

    fn wait_for_marks(&mut self) -> Result<()> {
        let (uri, version) = (json!(self.uri), self.version);
        self.wait_for(|it| matches!(it, Message::Notification(it) if it.params["uri"] == uri && it.params["version"] == version))
    }

    fn wait_for(&mut self, is_it: impl Fn(&Message) -> bool) -> Result<()> {
        while !is_it(&Message::read(&mut self.from_server)?.ok_or("the server stopped")?) {}
        Ok(())
    }
}
