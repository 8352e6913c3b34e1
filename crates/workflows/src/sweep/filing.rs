//! What a sweep leaves in the backlog, and learns from it.

use arrears_model::{Fate, Issue, IssueStatus, Leftover, LeftoverKind, Sweep, SweepInputs, Timing};
use serde::{Deserialize, Serialize};

use super::{HARVESTING, WORKFLOW};
use crate::backlog::{self, Book, Draft, set_status};
use crate::runs::Store;
use crate::{Context, Error, Result};

const CHECK_PASSES: &str = "Its check passes.";

/// How to look for an item again. An issue has it as `context.sweep`.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    id: String,
    kind: String,
    pub check: String,
    pub inputs: SweepInputs,
    /// Those on which it was put off.
    #[serde(default)]
    put_off_on: Vec<String>,
    #[serde(default)]
    branch: String,
}

impl Trace {
    fn new(item: &Leftover, sweep: &Sweep) -> Self {
        Self {
            id: item.id.clone(),
            kind: item.kind.to_string(),
            check: item.check.clone(),
            inputs: sweep.inputs.clone(),
            put_off_on: Vec::new(),
            branch: work_of(sweep),
        }
    }

    fn of(issue: &Issue) -> Option<Self> {
        Self::deserialize(issue.context.other.get(WORKFLOW)?).ok()
    }

    pub fn takes_execution(&self) -> bool {
        self.kind == LeftoverKind::FailedCheck.as_str()
    }
}

/// With no branch, a piece of work goes by its base.
fn work_of(sweep: &Sweep) -> String {
    sweep.branch.clone().or(sweep.inputs.base.clone()).unwrap_or_default()
}

pub fn traces(sweep: &Sweep) -> Vec<Trace> {
    sweep.candidates.iter().map(|it| Trace::new(it, sweep)).collect()
}

/// From the newest run that found the item, or else from the backlog, which other checkouts have too.
pub fn trace_of(context: &Context<'_>, id: &str) -> Result<Trace> {
    let runs = Store::of(&context.place.root).runs().filter(|it| it.id.workflow == WORKFLOW);
    let saved = runs.filter_map(|it| it.result_of::<Vec<Trace>>(context, HARVESTING).ok()?).flatten();
    let book = Book::open(context)?;
    let found = saved.chain(book.issues().filter_map(Trace::of)).find(|it| it.id == id);
    found.ok_or_else(|| {
        Error::new(
            format!("No sweep here has found `{id}`."),
            "`arrears sweep` gives each item with its check.",
        )
    })
}

/// An item is settled if it was put off on this branch, or a person has closed its issue.
pub fn mark_settled(context: &Context<'_>, sweep: &mut Sweep) -> Result<()> {
    let (book, work) = (Book::open(context)?, work_of(sweep));
    for (issue, trace) in book.issues().filter_map(|it| Some((it, Trace::of(it)?))) {
        let is_settled = match issue.status {
            IssueStatus::Completed => {
                trace.branch == work
                    && issue.issue_history.last().is_none_or(|it| it.note.as_deref() != Some(CHECK_PASSES))
            }
            _ => trace.put_off_on.contains(&work),
        };
        for item in sweep.candidates.iter_mut().filter(|it| is_settled && it.id == trace.id) {
            (item.fate, item.issue) = (Fate::Settled, Some(issue.id.clone()));
        }
    }
    Ok(())
}

/// Files all that is left, and completes what is finished.
pub fn file(context: &Context<'_>, sweep: &mut Sweep, has_executed: bool) -> Result<()> {
    let traces = traces(sweep);
    backlog::edit(context, |book| {
        for issue in book.issues_mut().filter(|it| it.status != IssueStatus::Completed) {
            let Some(trace) = Trace::of(issue) else { continue };
            let item = sweep.candidates.iter().find(|it| it.id == trace.id);
            // Other inputs would hide an item that is still there.
            let is_comparable = trace.inputs == sweep.inputs
                && trace.branch == work_of(sweep)
                && (has_executed || !trace.takes_execution());
            if item.map_or(is_comparable, |it| it.fate == Fate::Closed) {
                set_status(context, issue, IssueStatus::Completed, Some(CHECK_PASSES));
                sweep.closed_since.extend(item.is_none().then(|| issue.title.clone()));
            }
        }
        let items = sweep.candidates.iter_mut().zip(traces);
        items
            .filter(|it| ![Fate::Closed, Fate::Settled].contains(&it.0.fate))
            .for_each(|it| enter(context, book, it));
        Ok(())
    })
    .map(drop)
}

fn enter(context: &Context<'_>, book: &mut Book, (item, mut trace): (&mut Leftover, Trace)) {
    let status = match (item.fate, item.timing) {
        (Fate::Open, _) => IssueStatus::InProgress,
        (Fate::Declined, _) | (_, Timing::Later) => IssueStatus::Deferred,
        _ => IssueStatus::Open,
    };
    let mut description =
        format!("{} Done when: {} Check: `{}`", item.evidence, item.finish_line, item.check);
    if status == IssueStatus::Deferred {
        description += &format!("\ndefer: {}, the next change to {}", item.title.replace(',', ""), item.path);
    }
    let draft = Draft {
        title: &item.title,
        priority: 4 - u8::from(item.score >= 6) - u8::from(item.score >= 12),
        source: WORKFLOW,
        description: &description,
        location: Some(&item.place()),
        key: Some(&item.id),
    };
    let issue = book.enter(context, &draft);
    trace.put_off_on = Trace::of(issue).map(|it| it.put_off_on).unwrap_or_default();
    trace.put_off_on.extend((status == IssueStatus::Deferred).then(|| trace.branch.clone()));
    issue.context.other.insert(WORKFLOW.to_owned(), serde_json::json!(trace));
    if status != IssueStatus::Open && status != issue.status {
        let why = item
            .caveat
            .as_ref()
            .filter(|_| item.timing == Timing::Later)
            .map(|it| format!("It is LATER, since {it}."));
        set_status(context, issue, status, why.as_deref());
        issue.description.clone_from(&description);
    }
    item.issue = Some(issue.id.clone());
    if item.fate == Fate::Undecided {
        item.fate = Fate::Filed;
    }
}
