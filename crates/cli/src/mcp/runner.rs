//! Runs the command behind a tool.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use arrears_workflows::{Context, Error, Result, Workspace};
use rmcp::model::JsonObject;
use serde_json::Value;

use super::in_process;
use super::paging::Outcome;
use super::tools::{DIRECTORY, Offer};
use crate::Exit;
use crate::args::Cli;
use crate::setup::Setup;

/// The tools that take no judge, write nothing and analyse once.
const QUICK: &[&str] = &["why", "patch"];
const MOST_MATCHES: usize = 50;

pub struct Runner {
    /// Found at the start, because an upgrade may replace the file while the server runs.
    program: PathBuf,
    folder: PathBuf,
    /// The server's own options, which hold for every call.
    common: Vec<String>,
    setup: Setup,
    workspace: Arc<Workspace>,
}

impl Runner {
    pub fn new(cli: &Cli, context: &Context<'_>) -> std::io::Result<Self> {
        let mut common = cli.judge.words();
        common.extend(cli.no_cache.then(|| "--no-cache".to_owned()));
        Ok(Self {
            program: std::env::current_exe()?,
            folder: context.folders.start.clone(),
            common,
            setup: Setup::of(context),
            workspace: Arc::default(),
        })
    }

    pub async fn run(&self, tool: &Offer, arguments: &JsonObject) -> Result<Outcome> {
        let (folder, words) = (self.folder_for(arguments)?, tool.words(arguments)?);
        let words =
            Vec::from_iter(["--format=json".to_owned()].into_iter().chain(self.common.clone()).chain(words));
        let outcome = match QUICK.contains(&tool.name) {
            true => in_process::run(self.setup.clone(), self.workspace.clone(), folder, words).await,
            false => self.run_apart(tool, folder, words).await,
        };
        outcome.map_err(|mut error| {
            error.matches.truncate(MOST_MATCHES);
            error
        })
    }

    async fn run_apart(&self, tool: &Offer, folder: PathBuf, words: Vec<String>) -> Result<Outcome> {
        let mut command = tokio::process::Command::new(&self.program);
        command.current_dir(folder).args(words);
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

        let matches = document["matches"].as_array().into_iter().flatten().map(text).collect();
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
