//! `arrears analyze`: explore a proposed change, score it, and decide.

mod board;
mod conclusions;
mod gaps;
mod guidance;
mod judged;
mod outcome;
mod past;
mod record;
mod roadmap;
mod sheet;
mod state;
mod subject;
mod tasks;
mod waves;
mod worker;

use std::num::NonZeroUsize;

use arrears_analysis::analyze::{Footprint, Subject, Terrain};
use arrears_facts::Past;
use arrears_git::Git;
use arrears_model::analyze::{Angle, Conclusions, Dimension, Matched, Mode, SubjectScope};
use arrears_model::{Choice, Gate, Question};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::collect::{self, Review};
use crate::gates::{Answers, Ending, Step, Stop};
use crate::runs::{Run, SavedRun, Stages, Start, Store};
use crate::{Context, Error, Result};
pub use board::Discovery;
use conclusions::Grounds;
use guidance::Documents;
pub use state::ProjectState;
use subject::Asked;
use tasks::Tasks;
use waves::Waves;
use worker::Worker;

const WORKFLOW: &str = "analyze";
const GATES: &[&str] = &["tasks", "record"];
const ANGLES: &str = "tasks.explore";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Options {
    /// With any path from the root, and a candidate with its run. For `gaps`, the issue.
    pub subject: Option<String>,
    /// The ref whose merge base the working tree is compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub mode: Mode,
    pub no_record: bool,
}

pub struct Request<'a> {
    pub start: Start<'a>,
    pub subject: Option<&'a str>,
    pub base: Option<&'a str>,
    /// `None` if no flag says.
    pub mode: Option<Mode>,
    pub no_record: bool,
    pub scores: &'a [(Dimension, u8)],
    pub concurrency: NonZeroUsize,
    pub answers: Answers<'a>,
}

/// Shows a run to a person.
pub trait Pages {
    fn context(&self, conclusions: &Conclusions) -> String;
    fn analysis(&self, conclusions: &Conclusions) -> String;
    /// An item of a Markdown list, without its line break.
    fn entry(&self, title: &str, text: &str) -> String;
    /// The gate `tasks` may follow.
    fn approach_tasks(&self, subject: &str, matched: &Matched);
    /// The gate `record` may follow.
    fn approach_record(&self, conclusions: &Conclusions);
}

pub fn analyze<'a>(
    context: &'a Context<'a>,
    request: Request<'a>,
    pages: &dyn Pages,
) -> Result<Ending<Conclusions>> {
    request.answers.ensure_among(GATES)?;
    let (saved, options) = options(context, &request)?;
    if options.mode != Mode::Full && !request.scores.is_empty() {
        return Err(Error::new("`--quick` and `--gaps` give no scores.", "Leave out `--score`."));
    }
    let documents = Documents::load(context)?;
    // A mistake in the arguments is found before the repository is read, and leaves no run behind.
    let asked = Asked::of(context, &options, &documents, saved.is_some())?;
    collect::review_with_history(context, asked.claim(), asked.base(), |review| {
        let read = |path: &str| review.snapshot.read_text(path);
        context.progress.begin("Matching the subject", None);
        let terrain = Terrain::new(review.facts, review.validation.claims().collect(), &read);
        let subject = asked.resolve(context, &review, &terrain)?;
        let options = Options { subject: asked.canonical().or(options.subject), ..options };
        let (run, is_stale) = open(context, saved, &review, &options)?;
        let mut stages = Stages { context, run, answers: request.answers };

        let mut conclusions = conclusions::blank(context, &options, &asked, &documents);
        let guidance = documents.guidance(&conclusions.subject, asked.planned());
        let footprint = subject.as_ref().map(|it| Footprint::new(&terrain, it, &guidance));
        conclusions.matched = subject.as_ref().map(|it| it.matched.clone());
        context.progress.begin("Reading history", None);
        let past =
            Past::whole(Git::at(&context.folders.root), "HEAD").ok().zip(review.facts.history.as_ref());
        let commits =
            past.map(|(past, history)| past::Commits { past, history, cache: &review.loader.cache });
        conclusions.forecast = footprint.as_ref().map(|it| it.forecast(commits.as_ref().map(|it| it as _)));
        if commits.is_none() && footprint.is_none() {
            conclusions.notes.push("There is no git history to go by, or the clone is shallow.".to_owned());
        }
        let grounds = Grounds {
            is_exact: subject.as_ref().is_some_and(Subject::is_exact),
            conditions: footprint.iter().flat_map(Footprint::conditions).collect(),
            questions: footprint
                .iter()
                .zip(&conclusions.forecast)
                .flat_map(|(it, forecast)| it.questions(forecast))
                .collect(),
        };
        let now = context.clock.timestamp();
        let (title, sources) = (
            conclusions
                .matched
                .as_ref()
                .and_then(|it| it.title.clone())
                .unwrap_or(conclusions.subject.clone()),
            documents.paths(),
        );
        let read_any = |path: &str| read(path).or_else(|| documents.text_of(path));
        let council = context.judge.map(|judge| {
            let paths = review.snapshot.paths().chain(sources.iter().map(String::as_str));
            let session = judge.open(paths, &read_any).hiding_declarations(review.facts);
            judged::Council {
                session,
                subject: &title,
                matched: subject.as_ref().map(|it| &it.matched),
                documents: &sources,
            }
        });
        let worker = Worker {
            terrain: &terrain,
            footprint: footprint.as_ref(),
            issues: asked.issues(),
            council,
            now: &now,
        };
        let work = || {
            let mut tasks = Tasks::open(&mut stages, &options, asked.issues())?;
            conclusions.matched.iter().for_each(|it| pages.approach_tasks(&conclusions.subject, it));
            tasks.give(request.scores);
            tasks.save(&mut stages.run);
            confirm(&mut stages, &mut tasks, options.mode)?;
            let waves = Waves::run(&mut stages, tasks, &worker, request.concurrency, is_stale)?;
            conclusions::complete(&mut conclusions, &waves, grounds);
            conclusions.judge = context.judge_usage();
            if options.mode == Mode::Gaps && !options.no_record {
                stages.stage("write_back", |_| Ok(gaps::write_back(context, &conclusions)?))?;
            }
            let earlier_files = conclusions::saved(&stages.run);
            let files = conclusions::write(&mut stages.run, &mut conclusions, &waves.tasks, pages);
            if !options.no_record {
                pages.approach_record(&conclusions);
                let is_usual = !matches!(conclusions.scope, SubjectScope::Adhoc | SubjectScope::Standalone);
                let recorder = record::Recorder {
                    context,
                    conclusions: &conclusions,
                    files: &files,
                    earlier_files: &earlier_files,
                    patterns: &waves.patterns(),
                    pages,
                };
                conclusions.recorded = recorder.offer(&mut stages, is_usual)?;
            }
            Ok(conclusions)
        };
        let result = { work }();
        stages.end(WORKFLOW, result)
    })
}

/// With the run to go on with, if there is one.
fn options(context: &Context<'_>, request: &Request) -> Result<(Option<SavedRun>, Options)> {
    let subject = request.subject.map(|it| subject::from_root(context.folders, it.trim()));
    let Start::Continue(wanted) = request.start else {
        return Ok((
            None,
            Options {
                subject,
                base: request.base.map(str::to_owned),
                mode: request.mode.unwrap_or(Mode::Full),
                no_record: request.no_record,
            },
        ));
    };
    let saved = Store::of(&context.folders.root).find(WORKFLOW, wanted)?;
    let options = saved.invocation::<Options>()?.options;
    let is_same = |own: &String| {
        options.subject.as_ref().is_some_and(|it| it == own || it.ends_with(&format!("/{own}")))
    };
    if !subject.as_ref().is_none_or(is_same)
        || request.base.is_some_and(|it| options.base.as_deref() != Some(it))
        || request.mode.is_some_and(|it| it != options.mode)
    {
        return Err(Error::new(
            format!("Run {} has another subject or mode.", saved.id),
            "Leave them out, or start a new run without `--continue`.",
        ));
    }
    Ok((Some(saved), Options { no_record: options.no_record || request.no_record, ..options }))
}

/// The run, and whether what it has measured is out of date.
fn open<'a>(
    context: &'a Context<'a>,
    saved: Option<SavedRun>,
    review: &Review,
    options: &Options,
) -> Result<(Run<'a>, bool)> {
    // Recording changes the project's own files.
    let fingerprint = review.snapshot.fingerprint_of(|it| !it.starts_with(".workflow/"));
    let Some(saved) = saved else { return Ok((Run::start(context, WORKFLOW, &fingerprint, options), false)) };
    let is_stale = saved.invocation::<Options>()?.fingerprint != fingerprint;
    if is_stale {
        (context.warn)(&format!(
            "The repository has changed since run {}. What was measured is measured again; your edits to {} stay.",
            saved.id,
            tasks::FILE
        ));
    }
    Ok((Run::resume(context, saved)?, is_stale))
}

/// The gate `tasks`.
fn confirm(stages: &mut Stages, tasks: &mut Tasks, mode: Mode) -> Step<()> {
    let file = stages.run.path_of(tasks::FILE);
    let edit = file.map(|it| Choice::new("edit", format!("Pause, so that you can edit `{it}`")));
    let options = [Choice::new("run", "Run them")].into_iter().chain(edit).collect();
    let mut questions = vec![Question::single("tasks", "Run these tasks?", options, "run")];
    if mode == Mode::Full {
        let angles = Angle::ALL.iter().map(|it| Choice::new(it.as_str(), it.question())).collect();
        questions
            .push(Question::multiple(ANGLES, "Explore from other angles", angles, tasks.angles()).optional());
    }
    let gate = Gate { id: "tasks".to_owned(), notes: tasks.breakdown(), questions };
    if stages.answers.has_one_for("tasks") {
        stages.reopen("tasks");
    }
    let (mut chosen, is_prompted) = (None, stages.answers.will_prompt());
    stages.stage("tasks", |answers| {
        let mut reply = answers.ask(gate.clone())?;
        chosen = reply.remove(ANGLES).filter(|_| answers.is_explicit(ANGLES));
        if reply["tasks"] == ["edit"] {
            let note = "Edit the file now. The command below goes on with what you save.".to_owned();
            Err(Stop::At(Gate { notes: vec![note], ..gate }))
        } else {
            Ok(())
        }
    })?;
    // The file may have been edited while the prompt waited.
    if let Some(edited) = Tasks::read(&stages.run)?.filter(|_| is_prompted) {
        *tasks = edited;
    }
    chosen.iter().for_each(|it| tasks.choose_angles(it));
    Ok(())
}
