//! `arrears prospect`: from friction to a design document, with a gate wherever a person may know better.

mod document;
mod dry_run;
mod handover;
mod judged;
mod questions;
mod recall;
mod stages;
mod trajectory;

use arrears_analysis::analyze::Intent;
use arrears_analysis::prospect::Ground;
use arrears_facts::Past;
use arrears_git::Git;
use arrears_model::{
    Candidate, Comparison, Design, Focus, Frame, Friction, Move, Prospect, Unanalysed, paths, wording,
};
use arrears_vfs::Snapshot;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::gates::{Answers, Ending};
use crate::loader::{Loader, Wanted, drop_in_background};
use crate::runs::{Run, Stages, Start, Store};
use crate::{Context, Error, Result, graph, settings};
use stages::Prospector;

const WORKFLOW: &str = "prospect";
const GATES: &[&str] = &["review", "merge", "candidate", "frame", "design", "next", handover::TRACKER];
const MOST_COMMITS: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Options {
    /// From the root. It is empty for the whole repository.
    pub path: String,
    pub focus: Option<Focus>,
}

pub struct Request<'a> {
    pub start: Start<'a>,
    /// From the start folder.
    pub path: Option<&'a str>,
    pub focus: Option<Focus>,
    pub answers: Answers<'a>,
}

/// Shows a run to a person.
pub trait Pages {
    /// The design document. When it is stored, a mark that names the run replaces its own.
    fn document(&self, prospect: &Prospect) -> String;
    /// A move as a sentence, with at most so many names in each list.
    fn step(&self, step: &Move, most: Option<usize>) -> String;
    /// A prompt or a pause for this gate may follow, and this is what the run has so far.
    fn approach(&self, gate: &str, prospect: &Prospect);
}

pub fn prospect<'a>(
    context: &'a Context<'a>,
    request: Request<'a>,
    pages: &dyn Pages,
) -> Result<Ending<Prospect>> {
    request.answers.ensure_among(GATES)?;
    let root = &context.folders.root;
    let settings = settings::load(root)?;
    context.progress.begin("Listing files", None);
    let snapshot = arrears_facts::working_tree(root)?;
    let asked = Options {
        path: request.path.map(|it| locate(context, &snapshot, it)).transpose()?.unwrap_or_default(),
        focus: request.focus,
    };
    let past = Past::whole(Git::at(root), "HEAD");
    let inputs = serde_json::json!([
        snapshot.fingerprint_of(|it| !document::is_one(it)),
        settings,
        past.as_ref().map(Past::head).ok(),
        env!("CARGO_PKG_VERSION")
    ]);
    let (run, options, started) =
        open(context, &request, asked, &format!("{:016x}", xxh3_64(inputs.to_string().as_bytes())))?;
    let mut stages = Stages { context, run, answers: request.answers };

    let loader = Loader::new(context);
    let wanted = Wanted { shapes: true, bindings: true, file_facts: true, ..Wanted::default() };
    let loaded = loader.facts_and_history(&snapshot, &settings, wanted, |cache| {
        let past = past.as_ref().map_err(String::clone)?;
        past.history(MOST_COMMITS, cache).map(Some).map_err(|it| it.to_string())
    });
    let (facts, lack) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return stages.end(WORKFLOW, Err(error.into())),
    };
    let lack = lack.map(|why| format!("There is no history to go by, since {why}. Origins are Indeterminate, no commits are replayed, and the rank follows structure alone."));
    Unanalysed::sentence(&Unanalysed::in_project(&facts)).inspect(|it| (context.warn)(it));
    context.progress.begin("Prospecting", None);
    let ground = Ground::new(&facts);
    let run_id = stages.run.id().unwrap_or("unsaved".to_owned());
    let read = |path: &str| snapshot.read_text(path);
    let prospector = Prospector {
        panel: context.session(&snapshot, &read).map(|session| judged::Panel {
            context,
            session: session.hiding_declarations(&facts),
            ground: &ground,
        }),
        context,
        facts: &facts,
        ground: &ground,
        snapshot: &snapshot,
        past: past.as_ref().ok(),
        cache: &loader.cache,
        pages,
        run_id,
        started,
    };
    let result =
        prospector.run(&mut stages, options, lack).map(|it| Prospect { judge: context.judge_usage(), ..it });
    drop(prospector);
    loader.save();
    drop_in_background(facts);
    if let Some(Err(error)) = (result.is_ok() && settings.sweep.graph && graph::exists(context))
        .then(|| graph::sync(context, false))
    {
        (context.warn)(&format!("The knowledge graph is as it was. {}", error.cause));
    }
    stages.end(WORKFLOW, result)
}

/// What `analyze` needs of a candidate.
pub(crate) struct Recalled {
    pub run: String,
    pub intent: Intent,
    pub frictions: Vec<Friction>,
}

/// From the named run, or else from the newest that has candidates.
pub(crate) fn candidate(context: &Context<'_>, run: Option<&str>, id: &str) -> Result<Recalled> {
    let runs = Store::of(&context.folders.root).runs();
    for saved in runs.filter(|it| it.id.workflow == WORKFLOW && run.is_none_or(|run| it.id.answers_to(run))) {
        let Some(candidates) = saved.result_of::<Vec<Candidate>>(context, "analysis")? else { continue };
        let Some(candidate) = candidates.iter().find(|it| it.id == id) else {
            let remedy = format!(
                "It has {}.",
                wording::list(&Vec::from_iter(candidates.iter().map(|it| format!("`{}`", it.id))))
            );
            return Err(Error::new(format!("Run {} has no candidate `{id}`.", saved.id), remedy));
        };
        let explored = saved.result_of::<(Vec<Friction>, IgnoredAny)>(context, "explore")?;
        let is_designed = saved.result_of::<Frame>(context, "frame")?.is_some_and(|it| it.candidate == id);
        let contest =
            saved.result_of::<(Vec<Design>, Comparison)>(context, "designs")?.filter(|_| is_designed);
        let (designs, comparison) = contest.unzip();
        let chosen = saved.result_of(context, "design")?.or(comparison.map(|it| it.recommended));
        return Ok(Recalled {
            run: saved.id.to_string(),
            intent: Intent::Redesign {
                candidate: Box::new(candidate.clone()),
                designs: designs.unwrap_or_default(),
                chosen,
            },
            frictions: explored.map(|it| it.0).unwrap_or_default(),
        });
    }
    Err(Error::new(
        format!("No saved `prospect` run has a candidate `{id}`."),
        "Run `arrears prospect` as far as its candidates.",
    ))
}

/// The run, its options and when it started.
fn open<'a>(
    context: &'a Context<'a>,
    request: &Request,
    asked: Options,
    fingerprint: &str,
) -> Result<(Run<'a>, Options, Timestamp)> {
    let afresh = |options: Options| {
        let run = Run::start(context, WORKFLOW, fingerprint, &options);
        let started = run.started().unwrap_or(context.clock.now());
        (run, options, started)
    };
    let Start::Continue(wanted) = request.start else { return Ok(afresh(asked)) };
    let saved = Store::of(&context.folders.root).find(WORKFLOW, wanted)?;
    let invocation = saved.invocation::<Options>()?;
    let options = invocation.options;
    if request.path.is_some() && asked.path != options.path
        || asked.focus.is_some() && asked.focus != options.focus
    {
        return Err(Error::new(
            format!("Run {} has another path or focus.", saved.id),
            "Leave them out, or start a new run without `--continue`.",
        ));
    }
    if invocation.fingerprint == fingerprint {
        return Ok((Run::resume(context, saved)?, options, invocation.started));
    }
    // The IDs in an answer could now stand for other points.
    if GATES.iter().any(|it| request.answers.has_one_for(it)) {
        let cause = format!(
            "The repository has changed since run {}, so its questions may be out of date.",
            saved.id
        );
        return Err(Error::new(cause, "Run the command again without `--answer`, which explores afresh."));
    }
    (context.warn)(&format!(
        "The repository has changed since run {}. Exploring again, in a new run.",
        saved.id
    ));
    Ok(afresh(options))
}

/// A path from the start folder, as seen from the root.
fn locate(context: &Context<'_>, snapshot: &Snapshot, path: &str) -> Result<String> {
    ensure_held(snapshot, &context.folders.locate(path).ok_or_else(|| unknown(path))?)
}

/// `path` is from the root.
fn ensure_held(snapshot: &Snapshot, path: &str) -> Result<String> {
    paths::join("", path).filter(|it| it.is_empty() || snapshot.holds(it)).ok_or_else(|| unknown(path))
}

fn unknown(path: &str) -> Error {
    Error::new(
        format!("`{path}` is no file or folder of this repository, or is ignored."),
        "Name one that is, or leave it out.",
    )
}
