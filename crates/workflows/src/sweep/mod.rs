//! `arrears sweep`: what a piece of work left, one round of questions, and what came of the answers.

mod change;
mod filing;
mod follow_ups;
mod implementer;
mod mistakes;
mod papers;
mod questions;
mod sarif;
mod trace;
mod verification;

use arrears_analysis::sweep::Harvest;
use arrears_git::Git;
use arrears_model::{
    Fate, FollowUpKind, Gate, PlanStatus, PlanVerdict, Readiness, Sweep, SweepCheck, SweepInputs,
};
use change::Change;
use filing::Settled;
use papers::Papers;
use trace::{Standing, Trace};
use verification::Verification;

use crate::gates::{Answers, Ending, Reply, Stop};
use crate::plan::{self, Checking, close, registry};
use crate::runs::{Run, Stages, Start, Store};
use crate::{Context, Error, Result, diff, graph, settings, shell};

const WORKFLOW: &str = "sweep";
const HARVESTING: &str = "harvesting";
const REPORTING: &str = "reporting";
const RECORD: &str = "record.md";

/// What the user said. Paths are from the start folder.
pub struct Request<'a> {
    pub base: Option<&'a str>,
    pub plan: Option<&'a str>,
    pub notes: &'a [String],
    pub diagnostics: &'a [String],
    pub pull_request: Option<u64>,
    pub checking: Checking<'a>,
    /// Patch the mechanical items among those that `--yes` takes.
    pub apply: bool,
    pub unattended: bool,
}

/// Shows a sweep to a person.
pub trait Pages {
    /// A prompt or a pause may follow.
    fn recap(&self, sweep: &Sweep);
    fn record(&self, sweep: &Sweep) -> String;
}

struct Sweeper<'a> {
    context: &'a Context<'a>,
    request: &'a Request<'a>,
    papers: Papers,
    settled: Settled,
    /// Of the working tree as it is now.
    latest: Harvest,
    sweep: Sweep,
}

pub fn sweep<'a>(
    context: &'a Context<'a>,
    request: &'a Request<'a>,
    (start, answers): (Start, Answers<'a>),
    pages: &dyn Pages,
) -> Result<Ending<Sweep>> {
    answers.ensure_among(&[questions::FOLLOW_UPS, close::GATE, questions::GRAPH])?;
    let root = &context.folders.root;
    let earlier = match start {
        Start::Afresh => SweepInputs::default(),
        Start::Continue(wanted) => Store::of(root).find(WORKFLOW, wanted)?.invocation()?.options,
    };
    let sweep = request.blank(context, earlier)?;
    let (papers, settled) = (Papers::read(context, &sweep.inputs)?, Settled::read(context, &sweep)?);
    let mut stages = Stages { context, run: Run::open(context, WORKFLOW, &start, &sweep.inputs)?, answers };
    let mut sweeper = Sweeper { context, request, papers, settled, latest: Harvest::default(), sweep };
    let result = sweeper.run(&mut stages, pages).map(|()| {
        let (sweep, run) = (sweeper.sweep, &mut stages.run);
        run.start_stage(REPORTING);
        run.save_text(RECORD, || pages.record(&sweep));
        let sweep = Sweep { record: run.path_of(RECORD), judge: context.judge_usage(), ..sweep };
        run.save_json("result.json", &sweep);
        run.finish_stage();
        sweep
    });
    stages.end(&request.command(), result)
}

/// The harvest alone. It asks nothing, runs no command and writes nothing, and no earlier answer hides an item.
pub fn check(context: &Context<'_>, request: &Request) -> Result<Sweep> {
    let mut sweep = request.blank(context, SweepInputs::default())?;
    let Some(base) = sweep.inputs.base.clone() else {
        return Err(Error::new(
            "There is no git history, so `--check` has no change to look at.",
            "Run it in a clone with at least one commit.",
        ));
    };
    let (papers, change) = (Papers::read(context, &sweep.inputs)?, Change::read(context, Some(&base), None)?);
    let mut harvest = change.harvest(context, &papers, &[], &Settled::default());
    change.sum_up(&mut sweep);
    change.release();
    sweep.notes.append(&mut harvest.notes);
    Ok(Sweep { candidates: harvest.follow_ups, ..sweep })
}

/// Looks for one item again, with the inputs of the sweep that found it. It runs no command.
pub fn verify(context: &Context<'_>, id: &str) -> Result<SweepCheck> {
    let (trace, root) = (Trace::find(context, id)?, &context.folders.root);
    let unknown = |why: &str, remedy: String| {
        Error::new(format!("Whether {id} is finished cannot be told, since {why}."), remedy)
    };
    if trace.kind == FollowUpKind::FailedCheck {
        return Err(unknown("that takes a command", format!("Run `{}`.", trace.check)));
    }
    if Git::at(root).map(|it| trace.is_elsewhere(it)).transpose()? == Some(true) {
        return Err(unknown(
            "this checkout lacks its work",
            format!("Switch to the branch `{}`.", trace.branch),
        ));
    }
    let papers = Papers::read(context, &trace.inputs)?;
    let change = Change::read(context, trace.inputs.base.as_deref(), None)?;
    let verification = Verification::of(context, &papers, Checking::NEVER)?;
    let harvest = change.harvest(context, &papers, &verification.gaps, &Settled::default());
    change.release();
    let open = match trace.standing(root, &harvest) {
        Standing::Unknown(why) => return Err(unknown(&why, "Put that right first.".to_owned())),
        Standing::Open(item) => Some(item.clone()),
        Standing::Finished => None,
    };
    Ok(SweepCheck { schema: SweepCheck::SCHEMA, id: id.to_owned(), open })
}

impl Request<'_> {
    /// A sweep that knows only its inputs. What is not given is as it was in the run that goes on.
    fn blank(&self, context: &Context<'_>, earlier: SweepInputs) -> Result<Sweep> {
        let (branch, mut notes) =
            (Git::at(&context.folders.root).map(Git::current_branch).transpose()?.flatten(), Vec::new());
        let files = |given: &[String], earlier| match given {
            [] => earlier,
            _ => Vec::from_iter(given.iter().map(|it| papers::locate(context, it))),
        };
        let plan = self.plan.map(|it| plan::Plan::open(context, it)).transpose()?;
        let inputs = SweepInputs {
            base: match earlier.base.filter(|_| self.base.is_none()) {
                None => diff::base(context, self.base, branch.as_deref(), &mut notes)?,
                known => known,
            },
            plan: plan.map(|it| it.path).or(earlier.plan),
            notes: files(self.notes, earlier.notes),
            diagnostics: files(self.diagnostics, earlier.diagnostics),
        };
        Ok(Sweep {
            schema: Sweep::SCHEMA,
            date: context.clock.today().to_string(),
            branch,
            inputs,
            notes,
            ..Sweep::default()
        })
    }

    fn command(&self) -> String {
        let number = self.pull_request.map(|it| it.to_string());
        let single = [("base", self.base), ("plan", self.plan), ("pr", number.as_deref())];
        let single = single.into_iter().filter_map(|(flag, value)| Some((flag, value?)));
        let lists = [("notes", self.notes), ("diagnostics", self.diagnostics)];
        let lists = lists.into_iter().flat_map(|(flag, all)| all.iter().map(move |it| (flag, it.as_str())));
        let flags = single.chain(lists).map(|(flag, value)| format!(" --{flag} {}", shell::quote(value)));
        let apply = if self.apply { " --apply" } else { "" };
        format!("{WORKFLOW}{}{}{apply}", String::from_iter(flags), self.checking.flags())
    }
}

impl Sweeper<'_> {
    fn run(&mut self, stages: &mut Stages, pages: &dyn Pages) -> std::result::Result<(), Stop> {
        let (context, checking) = (self.context, self.request.checking);
        let mut verification = Verification::of(context, &self.papers, checking)?;
        let recorded = || registry::pull_request_of(context, self.sweep.branch.as_deref()?);
        let known = self.request.pull_request.or_else(recorded);
        let change = Change::read(context, self.sweep.inputs.base.as_deref(), Some(known))?;
        change.sum_up(&mut self.sweep);
        self.sweep.stopped = verification.has_unfinished_task();
        self.sweep.blocked = self.papers.blocked();
        if !self.sweep.stopped {
            verification.check_project(context, &change, checking.permission)?;
        }
        self.sweep.preconditions = verification.preconditions(&change);
        if self.sweep.stopped {
            return Ok(());
        }
        self.papers.plan.iter().for_each(|it| registry::record(context, &it.path, change.pull_request));

        self.latest = change.harvest(context, &self.papers, &verification.gaps, &self.settled);
        self.sweep.candidates.clone_from(&self.latest.follow_ups);
        self.sweep.notes.append(&mut self.latest.notes);
        self.sweep.lessons = mistakes::proposals(context, &self.sweep.inputs)?;
        self.sweep.candidates.iter_mut().for_each(|it| self.settled.mark(&context.folders.root, it));
        stages.reopen(HARVESTING);
        stages.stage(HARVESTING, |_| Ok(Trace::all(&self.sweep)))?;

        let keeps_graph = change.settings.sweep.graph;
        let has_graph = graph::exists(context);
        if !self.request.unattended {
            let reply =
                self.ask(stages, pages, verification.readiness.as_ref(), keeps_graph && !has_graph)?;
            self.follow_up(&reply, &stages.answers, &change, &verification)?;
            self.sweep.answers = reply;
        }
        change.release();
        filing::file(context, &mut self.sweep, &self.latest, checking.permission.is_some())?;
        self.close_plan(&stages.answers)?;
        self.tend_graph(keeps_graph && has_graph);
        Ok(())
    }

    fn ask(
        &mut self,
        stages: &mut Stages,
        pages: &dyn Pages,
        readiness: Option<&Readiness>,
        offers_graph: bool,
    ) -> std::result::Result<Reply, Stop> {
        let readiness = readiness.filter(|it| it.status != PlanStatus::Complete);
        let is_answered =
            [questions::FOLLOW_UPS, questions::GRAPH].iter().any(|it| stages.answers.has_one_for(it));
        if readiness.is_none() && !is_answered && questions::open(&self.sweep.candidates).next().is_none() {
            return Ok(Reply::new());
        }
        let mut questions = questions::follow_ups(
            &self.sweep.candidates,
            self.request.apply || !stages.answers.will_prompt(),
        );
        questions.extend(readiness.map(close::question));
        questions
            .extend((offers_graph || stages.answers.has_one_for(questions::GRAPH)).then(questions::graph));
        pages.recap(&self.sweep);
        let reply =
            stages.answers.ask(Gate { id: questions::FOLLOW_UPS.to_owned(), notes: Vec::new(), questions });
        if let (true, Some(plan), Some(readiness)) =
            (stages.answers.is_dismissed(), &mut self.papers.plan, readiness)
        {
            close::leave_pending(self.context, plan, readiness)?;
        }
        reply
    }

    fn close_plan(&mut self, answers: &Answers) -> Result<()> {
        let (Some(plan), Some(answer)) = (&mut self.papers.plan, self.sweep.answers.get(close::GATE)) else {
            return Ok(());
        };
        if !answers.is_decided(close::GATE) {
            self.sweep.answers.remove(close::GATE);
            self.sweep
                .aftermath
                .push(format!("`{}` got no answer, so the plan stays as it is.", close::GATE));
            return Ok(());
        }
        let mut readiness = plan::assess(self.context, plan, self.request.checking)?;
        // A check that fails is not put off by declining it.
        for item in self
            .sweep
            .candidates
            .iter()
            .filter(|it| it.fate == Fate::Open || it.kind == FollowUpKind::FailedCheck)
        {
            readiness.verdict = PlanVerdict::NotReady;
            readiness.remains.push(format!("A follow-up is open: {}", item.title));
        }
        self.sweep.closeout =
            Some(close::decide(self.context, plan, answer, readiness, &self.request.command())?);
        Ok(())
    }

    /// The sweep is done by now, so a failure is one warning.
    fn tend_graph(&mut self, is_kept: bool) {
        let answer = self.sweep.answers.get(questions::GRAPH).map(|it| it.concat());
        let note = match answer.as_deref() {
            Some(questions::NEVER) => settings::switch_off(&self.context.folders.root, WORKFLOW, "graph")
                .map(|()| Some(format!("`graph = false` is saved under `[sweep]` in {}.", settings::FILE))),
            _ if is_kept || answer.as_deref() == Some(questions::REGISTER) => {
                graph::sync(self.context, false)
                    .map(|it| it.was_stale.then(|| "The knowledge graph is brought up to date.".to_owned()))
            }
            _ => Ok(None),
        };
        match note {
            Ok(note) => self.sweep.aftermath.extend(note),
            Err(error) => (self.context.warn)(&format!("The knowledge graph is as it was. {}", error.cause)),
        }
    }
}
