//! Stages that each save one result, so that a run can stop after any of them and go on later.

use arrears_model::{Gate, Pause, Question};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::document::Unreadable;
use super::{Run, SavedRun};
use crate::gates::{Answers, Ending, Reply, Step, Stop};
use crate::{Context, Result};

/// The file `<stage>.json` of a run.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Artifact<T> {
    schema: String,
    /// Its form depends on the stage.
    result: T,
}

impl Artifact<()> {
    pub const SCHEMA: &str = "arrears.stage/1";
}

impl SavedRun {
    /// What a stage gave, if it finished.
    pub(crate) fn result_of<T: DeserializeOwned>(
        &self,
        context: &Context<'_>,
        stage: &str,
    ) -> Result<Option<T>> {
        let artifact =
            self.artifact::<Artifact<T>>(context, stage, &format!("{stage}.json"), Artifact::SCHEMA)?;
        Ok(artifact.map(|it| it.result))
    }
}

pub(crate) struct Stages<'a> {
    pub context: &'a Context<'a>,
    pub run: Run<'a>,
    pub answers: Answers<'a>,
}

impl Stages<'_> {
    /// What the stage gave before, if it finished; and otherwise what `work` gives now.
    pub fn stage<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&mut Answers) -> Step<T>,
    ) -> Step<T> {
        if let Some(result) =
            self.run.saved().map(|it| it.result_of(self.context, name)).transpose()?.flatten()
        {
            return Ok(result);
        }
        self.run.start_stage(name);
        let result = work(&mut self.answers)?;
        self.keep(name, &result);
        self.run.finish_stage();
        Ok(result)
    }

    /// Saves `<name>.json`. Several stages may add to one.
    pub fn keep(&mut self, name: &str, result: &impl Serialize) {
        self.run
            .save_json(&format!("{name}.json"), &Artifact { schema: Artifact::SCHEMA.to_owned(), result });
    }

    /// What [`Self::keep`] saved last.
    pub fn kept<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let (Some(saved), file) = (self.run.saved(), format!("{name}.json")) else { return Ok(None) };
        match saved.read::<Artifact<T>>(&file, Artifact::SCHEMA) {
            Err(Unreadable::Missing) => Ok(None),
            read => read.map(|it| Some(it.result)).map_err(|why| why.explain(&saved.path_of(&file))),
        }
    }

    /// A stage that asks, and makes something of the reply. A new answer reopens a gate that was passed.
    pub fn gate<T: Serialize + DeserializeOwned>(
        &mut self,
        id: &'static str,
        (notes, questions): (Vec<String>, Vec<Question>),
        decide: impl FnOnce(Reply) -> Result<T>,
    ) -> Step<T> {
        if self.answers.has_one_for(id) {
            self.reopen(id);
        }
        self.stage(id, |answers| Ok(decide(answers.ask(Gate { id: id.to_owned(), notes, questions })?)?))
    }

    /// Voids a stage, and those after it.
    pub fn reopen(&mut self, name: &'static str) {
        if self.run.has_finished(name) {
            self.run.start_stage(name);
        }
    }

    /// `command` is what follows `arrears` to go on after a pause.
    pub fn end<T>(mut self, command: &str, result: Step<T>) -> Result<Ending<T>> {
        match result {
            Ok(result) => {
                self.answers.unused().for_each(|it| {
                    (self.context.warn)(&format!(
                        "The answer to `{it}` was not used: the run did not ask for it."
                    ))
                });
                self.run.finish();
                Ok(Ending::Done(result))
            }
            Err(Stop::Failed(error)) => {
                self.run.fail_stage(&error);
                Err(error)
            }
            Err(Stop::At(gate)) => {
                let run = self.run.id();
                self.run.pause(&gate.id);
                let again = run.as_ref().map(|it| format!(" --continue={it}")).unwrap_or_default();
                // The first question, and that of each other gate in the round.
                let asked =
                    gate.questions.iter().enumerate().filter(|(at, it)| *at == 0 || !it.id.contains('.'));
                let answers =
                    asked.map(|(_, it)| format!(" --answer {}={}", it.id, Question::spell(&it.recommended)));
                // A run does not remember its judge.
                let options = String::from_iter(
                    self.context.judge_options.iter().map(|it| format!(" {}", crate::shell::quote(it))),
                );
                let judge = self
                    .context
                    .judge
                    .map(|it| format!(" --judge {}{options}", it.backend()))
                    .unwrap_or_default();
                let resume = format!("arrears {command}{again}{judge}{}", String::from_iter(answers));
                Ok(Ending::Paused(Pause {
                    schema: Pause::SCHEMA,
                    run,
                    gate,
                    evidence: String::new(),
                    resume,
                }))
            }
        }
    }
}
