//! The CLIs of coding agents. Each runs headless and read-only, in a folder that has none of a repository's settings.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use arrears_model::judge::JudgeQuestion;
use serde_json::Value;

use super::{Ending, Fault, Reply, Tokens, complaint, ensure_success, run, scratch, tokens};
use crate::{Settings, schema};

/// An answer and its cost. An error is what the agent said went wrong.
type Parsed = Result<(String, Option<Tokens>), String>;

/// In the arguments, `{schema}` is the schema, `{schema file}` a file with it, and `{answer file}` where the
/// answer is to go. The question goes to the standard input, unless `{pointer}` says which file has it: it
/// can be longer than an argument may be.
pub struct Agent {
    program: &'static str,
    arguments: &'static [&'static str],
    /// With `{}` for the effort. They are empty if it takes none.
    effort: &'static [&'static str],
    /// The last of the arguments.
    tail: &'static [&'static str],
    variables: &'static [(&'static str, &'static str)],
    /// From what it printed.
    read: fn(&str) -> Parsed,
}

#[rustfmt::skip]
pub const CLAUDE: Agent = Agent {
    program: "claude",
    // The user's own settings may hold the way to log in, or a gateway's address.
    arguments: &[
        "-p", "--output-format", "json", "--json-schema", "{schema}", "--tools", "Read,Grep,Glob",
        "--setting-sources=user", "--strict-mcp-config", "--max-turns", "40",
    ],
    effort: &["--effort", "{}"],
    tail: &[],
    variables: &[],
    read: result_object,
};

#[rustfmt::skip]
pub const CODEX: Agent = Agent {
    program: "codex",
    arguments: &[
        "exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check",
        "--output-schema", "{schema file}", "--output-last-message", "{answer file}",
    ],
    effort: &["--config", "model_reasoning_effort={}"],
    tail: &["-"],
    variables: &[],
    read: codex_events,
};

pub const CURSOR: Agent = Agent {
    program: "cursor-agent",
    arguments: &["-p", "--output-format", "json", "--mode", "ask", "--trust"],
    effort: &[],
    tail: &["{pointer}"],
    variables: &[],
    read: result_object,
};

#[rustfmt::skip]
pub const COPILOT: Agent = Agent {
    program: "copilot",
    arguments: &["-s", "--no-ask-user", "--deny-tool=shell", "--deny-tool=write", "--deny-tool=url"],
    effort: &["--reasoning-effort", "{}"],
    tail: &["-p", "{pointer}"],
    variables: &[],
    read: |printed| Ok((printed.to_owned(), None)),
};

pub const GEMINI: Agent = Agent {
    program: "gemini",
    // Headless, `plan` may write and `default` may not.
    arguments: &["--output-format", "json", "--approval-mode", "default"],
    effort: &[],
    tail: &["-p", "Answer the question above."],
    // It refuses to start in a folder that it has not met. This one holds none of the repository's settings.
    variables: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
    read: gemini_object,
};

impl Agent {
    pub fn ask(&self, settings: &Settings, question: &JudgeQuestion) -> Result<Reply, Fault> {
        let (own, name) = (scratch()?, format!("`{}`", self.program));
        let unwritable =
            |error: std::io::Error| Fault::Passing(format!("its question could not be written: {error}"));
        let (schema_file, answer_file) = (own.path().join("schema.json"), own.path().join("answer.json"));
        let folder = question.source.as_deref().map_or(own.path(), Path::new);
        let (text, schema) = (
            format!("{}\n\n# Evidence\n\n{}\n", question.prompt, question.evidence),
            schema::without_bounds(&question.answer_schema).to_string(),
        );
        std::fs::write(&schema_file, &schema).map_err(unwritable)?;
        let write = || {
            let mut file = tempfile::Builder::new().prefix("question-").suffix(".md").tempfile_in(folder)?;
            file.write_all(text.as_bytes()).map(|()| file)
        };
        let question_file = self.tail.contains(&"{pointer}").then(write).transpose().map_err(unwritable)?;
        let fill = |argument: &str| match (argument, &question_file) {
            ("{schema}", _) => schema.clone(),
            ("{schema file}", _) => schema_file.display().to_string(),
            ("{answer file}", _) => answer_file.display().to_string(),
            ("{pointer}", Some(file)) => {
                format!("Read {} in full, and answer as it says.", file.path().display())
            }
            _ => argument.to_owned(),
        };
        let mut command = Command::new(self.program);
        command.current_dir(folder).envs(self.variables.iter().copied());
        command.args(self.arguments.iter().map(|it| fill(it)));
        command.args(question.model.iter().flat_map(|it| ["--model", it]));
        command.args(
            question.effort.iter().flat_map(|effort| self.effort.iter().map(|it| it.replace("{}", effort))),
        );
        command.args(self.tail.iter().map(|it| fill(it)));

        let finished =
            run(settings, &name, &mut command, if question_file.is_some() { String::new() } else { text })?;
        let read = (self.read)(&String::from_utf8_lossy(&finished.stdout));
        let (text, tokens) =
            read.map_err(|it| Fault::Passing(format!("{name} said: {}", complaint(settings, &it))))?;
        ensure_success(settings, &name, &finished)?;
        Ok(Reply {
            text: std::fs::read_to_string(answer_file).unwrap_or(text),
            ending: Ending::Whole,
            tokens,
        })
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn result_object(printed: &str) -> Parsed {
    let whole = serde_json::from_str(printed).or_else(|_| schema::extract(printed)).unwrap_or_default();
    // With verbose output, it is the last of all the messages.
    let result = whole.as_array().and_then(|it| it.last()).unwrap_or(&whole);
    // This can be true while `subtype` is `success`.
    if result["is_error"] == true {
        return Err(text_of(result.get("result").unwrap_or(&result["subtype"])));
    }
    let text = result
        .get("structured_output")
        .filter(|it| it.is_object())
        .map_or_else(|| text_of(&result["result"]), Value::to_string);
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Ok((text, tokens(&result["usage"], &input, &["output_tokens"])))
}

fn codex_events(printed: &str) -> Parsed {
    let events = Vec::from_iter(printed.lines().filter_map(|it| serde_json::from_str::<Value>(it).ok()));
    // An `error` may be only a connection that it went on to make again.
    let is_end =
        |it: &&Value| matches!(it["type"].as_str(), Some("turn.completed" | "turn.failed" | "error"));
    match events.iter().rfind(is_end) {
        Some(end) if end["type"] != "turn.completed" => {
            Err(text_of(end.get("message").unwrap_or(&end["error"]["message"])))
        }
        end => Ok((
            String::new(),
            end.and_then(|it| tokens(&it["usage"], &["input_tokens"], &["output_tokens"])),
        )),
    }
}

fn gemini_object(printed: &str) -> Parsed {
    let result = schema::extract(printed).unwrap_or_default();
    if result["error"].is_object() {
        return Err(text_of(&result["error"]["message"]));
    }
    let models = result["stats"]["models"].as_object().into_iter().flatten();
    let each = models.filter_map(|(_, it)| tokens(&it["tokens"], &["prompt"], &["candidates", "thoughts"]));
    let sum = each.reduce(|a, b| Tokens {
        input: a.input.saturating_add(b.input),
        output: a.output.saturating_add(b.output),
    });
    Ok((text_of(&result["response"]), sum))
}
