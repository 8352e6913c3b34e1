//! How a gate gets its answers: from `--answer`, from `--yes`, or from a person.

use std::collections::BTreeMap;

use arrears_model::wording::list_some;
use arrears_model::{Gate, Pause, Question, QuestionKind};

use crate::{Error, Result};

/// The IDs of the chosen options, or the text, by the ID of the question.
pub type Reply = BTreeMap<String, Vec<String>>;

/// Asks a person. `None` if they walk away.
pub type Prompt<'a> = &'a dyn Fn(&Gate) -> Option<Reply>;

pub struct Answers<'a> {
    /// Each is used once, so a gate that comes round again takes the next.
    given: Vec<(String, String)>,
    takes_recommended: bool,
    prompt: Option<Prompt<'a>>,
    /// The questions that someone answered, as against taking what is recommended.
    explicit: Vec<String>,
    is_dismissed: bool,
}

/// How a workflow with gates ends.
pub enum Ending<T> {
    Done(T),
    Paused(Pause),
}

/// Why a stage did not finish.
pub(crate) enum Stop {
    Failed(Error),
    At(Gate),
}

pub(crate) type Step<T> = std::result::Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

fn gate_of(question: &str) -> &str {
    question.split('.').next().unwrap_or(question)
}

fn quoted<'t>(names: impl Iterator<Item = &'t str>) -> String {
    list_some(names.map(|it| format!("`{it}`")).collect(), 30)
}

impl<'a> Answers<'a> {
    /// Each of `given` is `QUESTION=VALUE`.
    pub fn new(given: &[String], takes_recommended: bool, prompt: Option<Prompt<'a>>) -> Result<Self> {
        let split = |text: &String| {
            let parts =
                text.split_once('=').map(|(id, value)| (id.trim().to_owned(), value.trim().to_owned()));
            parts.ok_or_else(|| {
                Error::new(format!("`--answer {text}` has no value."), "Write it as `GATE=VALUE`.")
            })
        };
        let given = given.iter().map(split).collect::<Result<_>>()?;
        Ok(Self { given, takes_recommended, prompt, explicit: Vec::new(), is_dismissed: false })
    }

    pub(crate) fn ensure_among(&self, gates: &[&str]) -> Result<()> {
        self.given.iter().find(|(id, _)| !gates.contains(&gate_of(id))).map_or(Ok(()), |(id, _)| {
            Err(Error::new(
                format!("There is no gate `{}`.", gate_of(id)),
                format!("The gates are {}.", quoted(gates.iter().copied())),
            ))
        })
    }

    pub(crate) fn has_one_for(&self, gate: &str) -> bool {
        self.given.iter().any(|(id, _)| gate_of(id) == gate)
    }

    /// The questions that were answered and never asked.
    pub(crate) fn unused(&self) -> impl Iterator<Item = &str> {
        self.given.iter().map(|(id, _)| id.as_str())
    }

    pub(crate) fn is_explicit(&self, question: &str) -> bool {
        self.explicit.iter().any(|it| it == question)
    }

    /// Whether a question got its answer from someone, or from `--yes`.
    pub(crate) fn is_decided(&self, question: &str) -> bool {
        self.takes_recommended || self.is_explicit(question)
    }

    pub(crate) fn will_prompt(&self) -> bool {
        self.prompt.is_some() && !self.takes_recommended && self.given.is_empty()
    }

    /// Whether a person has walked away from a prompt.
    pub(crate) fn is_dismissed(&self) -> bool {
        self.is_dismissed
    }

    /// One answer passes a gate, and any others that are asked in its round: the rest take what is recommended.
    pub(crate) fn ask(&mut self, gate: Gate) -> Step<Reply> {
        let mut reply =
            Reply::from_iter(gate.questions.iter().map(|it| (it.id.clone(), it.recommended.clone())));
        let is_asked = |id: &str| {
            gate_of(id) == gate.id || gate.questions.iter().any(|it| gate_of(&it.id) == gate_of(id))
        };
        if !self.given.iter().any(|(id, _)| is_asked(id)) {
            let chosen = if self.takes_recommended {
                Some(Reply::new())
            } else {
                self.prompt.and_then(|it| it(&gate))
            };
            self.is_dismissed = chosen.is_none() && self.prompt.is_some();
            let chosen = chosen.ok_or(Stop::At(gate))?;
            self.explicit.extend(chosen.keys().cloned());
            reply.extend(chosen);
            return Ok(reply);
        }
        if let Some((id, _)) = self.given.iter().find(|(id, _)| is_asked(id) && !reply.contains_key(id)) {
            let remedy = format!("Its questions are {}.", quoted(reply.keys().map(String::as_str)));
            return Err(Error::new(format!("The gate `{}` has no question `{id}`.", gate.id), remedy).into());
        }
        for question in &gate.questions {
            if let Some(at) = self.given.iter().position(|(id, _)| *id == question.id) {
                reply.insert(question.id.clone(), parse(question, &self.given.remove(at).1)?);
                self.explicit.push(question.id.clone());
            }
        }
        Ok(reply)
    }
}

/// An answer, as `--answer` spells it.
pub fn parse(question: &Question, value: &str) -> Result<Vec<String>> {
    let parts = match question.kind {
        QuestionKind::Text => return Ok(vec![value.to_owned()]),
        QuestionKind::Multiple if value == Question::NONE => Vec::new(),
        QuestionKind::Multiple => value.split(',').map(str::trim).collect(),
        QuestionKind::Single => vec![value],
    };
    let mut chosen = Vec::new();
    for part in parts {
        let ids = || question.options.iter().map(|it| it.id.as_str());
        let Some(id) = ids().find(|it| it.eq_ignore_ascii_case(part)).map(str::to_owned) else {
            return Err(Error::new(
                format!("`{part}` is no answer to `{}`.", question.id),
                format!("The options are {}.", quoted(ids())),
            ));
        };
        chosen.extend((!chosen.contains(&id)).then_some(id));
    }
    Ok(chosen)
}
