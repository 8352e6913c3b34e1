//! One call to whatever answers.

mod agents;
mod apis;
mod http;

use std::io::ErrorKind;
use std::process::Command;

use arrears_model::judge::{Backend, JudgeQuestion};
use arrears_process::{Finished, Limits};
use serde_json::Value;
use tempfile::TempDir;

use crate::Settings;

const LARGEST_REPLY: u64 = 32 << 20;
const LONGEST_COMPLAINT: usize = 200;

pub struct Reply {
    pub text: String,
    pub ending: Ending,
    pub tokens: Option<Tokens>,
}

pub enum Ending {
    Whole,
    CutOff,
    Refusal,
}

#[derive(Clone, Copy)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// Why there is no reply, as a clause.
pub enum Fault {
    Passing(String),
    /// Every other call would fail too.
    Lasting(String),
}

pub fn call(settings: &Settings, question: &JudgeQuestion) -> Result<Reply, Fault> {
    match settings.backend {
        Backend::Openai => apis::openai(settings, question),
        Backend::Anthropic => apis::anthropic(settings, question),
        Backend::Claude => agents::CLAUDE.ask(settings, question),
        Backend::Codex => agents::CODEX.ask(settings, question),
        Backend::Cursor => agents::CURSOR.ask(settings, question),
        Backend::Copilot => agents::COPILOT.ask(settings, question),
        Backend::Gemini => agents::GEMINI.ask(settings, question),
        Backend::Command => command(settings, question),
    }
}

fn command(settings: &Settings, question: &JudgeQuestion) -> Result<Reply, Fault> {
    let ((line, folder), empty) = (&settings.command, scratch()?);
    let mut command = arrears_process::shell(line);
    command.current_dir(folder.as_deref().unwrap_or(empty.path()));
    let finished = run(settings, "the command", &mut command, format!("{}\n", serde_json::json!(question)))?;
    ensure_success(settings, "the command", &finished)?;
    Ok(Reply {
        text: String::from_utf8_lossy(&finished.stdout).into_owned(),
        ending: Ending::Whole,
        tokens: None,
    })
}

fn scratch() -> Result<TempDir, Fault> {
    let made = tempfile::Builder::new().prefix("arrears-judge-").tempdir();
    made.map_err(|it| Fault::Lasting(format!("no temporary folder could be made for it: {it}")))
}

fn run(settings: &Settings, name: &str, command: &mut Command, input: String) -> Result<Finished, Fault> {
    // A hook that runs arrears sets these, and they would lead an agent's git back to the repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    // An agent that is left behind goes on spending.
    arrears_process::end_programs_on_signal()
        .map_err(arrears_process::Error::Io)
        .and_then(|()| {
            arrears_process::run(
                command,
                input.into_bytes(),
                Limits { time: settings.timeout, bytes: LARGEST_REPLY },
            )
        })
        .map_err(|error| match error {
            arrears_process::Error::Io(cause) if cause.kind() == ErrorKind::NotFound => {
                Fault::Lasting(format!("{name} is not on the path"))
            }
            other => Fault::Passing(format!("{name} {other}")),
        })
}

fn ensure_success(settings: &Settings, name: &str, finished: &Finished) -> Result<(), Fault> {
    if finished.status.success() {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&finished.stderr);
    let last = stderr.trim().lines().last().map(|it| format!(": {}", complaint(settings, it)));
    Err(Fault::Passing(format!("{name} ended with {}{}", finished.status, last.unwrap_or_default())))
}

/// What a program or a server said. A key is taken out before the cut, which could leave half of it.
fn complaint(settings: &Settings, text: &str) -> String {
    let words = Vec::from_iter(settings.redact(text).split_whitespace().map(str::to_owned)).join(" ");
    words.trim_end_matches('.').chars().take(LONGEST_COMPLAINT).collect()
}

/// `None` unless both are given. Each is the sum of some fields.
fn tokens(usage: &Value, input: &[&str], output: &[&str]) -> Option<Tokens> {
    let sum =
        |fields: &[&str]| fields.iter().filter_map(|&it| usage[it].as_u64()).reduce(u64::saturating_add);
    Some(Tokens { input: sum(input)?, output: sum(output)? })
}
