//! The options that choose a judge.

use std::num::{NonZeroU32, NonZeroUsize};

use arrears_workflows::Result;
use arrears_workflows::judge::Choices;
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Judge")]
pub struct JudgeArgs {
    /// Let a model take the steps that need judgement: claude, codex, cursor, copilot, gemini, openai, anthropic, command or none
    #[arg(long, value_name = "NAME", global = true)]
    judge: Option<String>,

    /// Print what would be sent to the judge, in place of the result, and send nothing
    #[arg(long, global = true)]
    pub judge_dry_run: bool,

    /// Its model, for all roles or for one
    #[arg(long, value_name = "[ROLE=]MODEL", global = true)]
    judge_model: Vec<String>,

    /// How hard it should think, for all roles or for one
    #[arg(long, value_name = "[ROLE=]EFFORT", global = true, hide_short_help = true)]
    judge_effort: Vec<String>,

    /// The address of an API, as in http://localhost:11434/v1
    #[arg(long, value_name = "URL", global = true, hide_short_help = true)]
    judge_url: Option<String>,

    /// A program that reads a question as JSON and prints the answer
    #[arg(long, value_name = "COMMAND", global = true, hide_short_help = true)]
    judge_command: Option<String>,

    /// The most calls to make [default: 24]
    #[arg(long, value_name = "N", global = true, hide_short_help = true)]
    judge_calls: Option<usize>,

    /// The most tokens to spend [default: 1000000]
    #[arg(long, value_name = "N", global = true, hide_short_help = true)]
    judge_tokens: Option<u64>,

    /// The most calls at once [default: 5]
    #[arg(long, value_name = "N", global = true, hide_short_help = true)]
    judge_concurrency: Option<NonZeroUsize>,

    /// How long each call may take [default: 300]
    #[arg(long, value_name = "SECONDS", global = true, hide_short_help = true)]
    judge_timeout: Option<NonZeroU32>,
}

impl JudgeArgs {
    /// The same options, for another process.
    pub fn words(&self) -> Vec<String> {
        fn spell<T: ToString>(name: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
            values.into_iter().map(|it| format!("--judge{name}={}", it.to_string())).collect()
        }
        [
            spell("", &self.judge),
            spell("-model", &self.judge_model),
            spell("-effort", &self.judge_effort),
            spell("-url", &self.judge_url),
            spell("-command", &self.judge_command),
            spell("-calls", self.judge_calls),
            spell("-tokens", self.judge_tokens),
            spell("-concurrency", self.judge_concurrency),
            spell("-timeout", self.judge_timeout),
            Vec::from_iter(self.judge_dry_run.then(|| "--judge-dry-run".to_owned())),
        ]
        .concat()
    }

    pub fn choices(&self) -> Result<Choices> {
        let choices = Choices {
            name: self.judge.as_deref().map(str::to_lowercase),
            command: self.judge_command.clone(),
            url: self.judge_url.clone(),
            calls: self.judge_calls,
            tokens: self.judge_tokens,
            concurrency: self.judge_concurrency,
            timeout: self.judge_timeout,
            ..Choices::default()
        };
        choices.tuned(&self.judge_model, &self.judge_effort)
    }
}
