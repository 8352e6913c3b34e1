//! Runs the command behind a tool.

use std::path::PathBuf;
use std::process::Stdio;

use arrears_workflows::{Error, Folders, Result};
use rmcp::model::JsonObject;
use serde_json::Value;

use super::paging::Outcome;
use super::tools::{DIRECTORY, Offer};
use crate::Exit;
use crate::args::Cli;

pub struct Runner {
    /// Found at the start, because an upgrade may replace the file while the server runs.
    program: PathBuf,
    folder: PathBuf,
    /// The server's own options, which hold for every call.
    common: Vec<String>,
}

impl Runner {
    pub fn new(cli: &Cli, folders: &Folders) -> std::io::Result<Self> {
        let mut common = cli.judge.words();
        common.extend(cli.no_cache.then(|| "--no-cache".to_owned()));
        Ok(Self { program: std::env::current_exe()?, folder: folders.start.clone(), common })
    }

    pub async fn run(&self, tool: &Offer, arguments: &JsonObject) -> Result<Outcome> {
        let mut command = tokio::process::Command::new(&self.program);
        command
            .current_dir(self.folder_for(arguments)?)
            .arg("--format=json")
            .args(&self.common)
            .args(tool.words(arguments)?);
        command.env_remove("CLICOLOR_FORCE").stdin(Stdio::null()).kill_on_drop(true);
        let output = command.output().await.map_err(|error| {
            Error::new(
                format!("Cannot run `arrears {}`: {error}.", tool.name),
                "Check the arguments, or restart the server.",
            )
        })?;
        let messages = Vec::from_iter(String::from_utf8_lossy(&output.stderr).lines().map(str::to_owned));
        let document: Value = serde_json::from_slice(&output.stdout).map_err(|_| {
            let cause =
                format!("`arrears {}` gave no result ({}). {}", tool.name, output.status, messages.join(" "));
            Error::new(cause.trim_end(), "Run it at a terminal to see more.")
        })?;
        if output.status.code() != Some(Exit::CouldNotComplete as i32) {
            return Ok(Outcome { document, messages });
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();

        let matches = document["matches"].as_array().into_iter().flatten().take(50).map(text).collect();
        Err(Error { cause: text(&document["cause"]), remedy: text(&document["remedy"]), matches })
    }

    fn folder_for(&self, arguments: &JsonObject) -> Result<PathBuf> {
        let Some(given) = arguments.get(DIRECTORY).filter(|it| !it.is_null()) else {
            return Ok(self.folder.clone());
        };
        let found = given.as_str().and_then(|it| self.folder.join(it).canonicalize().ok());
        found.filter(|it| it.starts_with(&self.folder) && it.is_dir()).ok_or_else(|| {
            Error::new(
                format!("{given} is not a folder inside `{}`.", self.folder.display()),
                "Name one that is, or start the server elsewhere with `arrears -C DIR mcp`.",
            )
        })
    }
}
