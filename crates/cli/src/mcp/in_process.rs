//! Runs a command on the repository that the server has in memory.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstream::adapter::strip_str;
use arrears_render::terminal;
use arrears_workflows::{Error, Folders, Result, Workspace};
use clap::Parser;

use super::paging::Outcome;
use crate::args::{Cli, usage_error};
use crate::commands;
use crate::progress::Meter;
use crate::setup::{STACK, Setup};

/// `words` are its command line, without the program.
pub async fn run(
    setup: Setup,
    workspace: Arc<Workspace>,
    folder: PathBuf,
    words: Vec<String>,
) -> Result<Outcome> {
    let (sender, outcome) = tokio::sync::oneshot::channel();
    let work = move || _ = sender.send(run_here(&setup, &workspace, &folder, words));
    // A thread that cannot start, or that panics, drops the sender.
    _ = std::thread::Builder::new().stack_size(STACK).spawn(work);
    outcome.await.unwrap_or_else(|_| {
        Err(Error::new("The command gave no result.", "Run it at a terminal to see more."))
    })
}

fn run_here(setup: &Setup, workspace: &Workspace, folder: &Path, words: Vec<String>) -> Result<Outcome> {
    let cli = Cli::try_parse_from(["arrears".to_owned()].into_iter().chain(words))
        .map_err(|it| usage_error(&it))?;
    let messages = RefCell::new(Vec::new());
    let say = |styled: String| {
        messages.borrow_mut().extend(strip_str(&styled).to_string().lines().map(str::to_owned))
    };
    let (warn, tell) = (|it: &str| say(terminal::warning(it)), |it: &str| say(terminal::note(it)));
    let folders = Folders::discover(folder)?;
    let reply = commands::run(&cli, &setup.context(&folders, workspace, [&warn, &tell]), &Meter::hidden())?;
    reply.remarks.iter().for_each(|it| tell(it));
    let document = serde_json::from_str(&reply.text).expect("it was asked for JSON");
    Ok(Outcome { document, messages: messages.take() })
}
