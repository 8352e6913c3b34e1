//! What a sweep leaves in the backlog, and learns from it.

use std::path::Path;

use arrears_analysis::sweep::Harvest;
use arrears_model::{Fate, FollowUp, FollowUpKind, IssueStatus, Sweep, Timing};

use super::WORKFLOW;
use super::trace::{Standing, Trace, work_of};
use crate::backlog::{self, Book, Draft, set_status};
use crate::{Context, Result};

const CHECK_PASSES: &str = "Its check passes.";
const GOES_ON: &str = "What is left of it is filed anew.";

/// The items that are not to be asked again: those put off on this branch, and those whose issues a person closed.
#[derive(Default)]
pub struct Settled(Vec<(Trace, String)>);

impl Settled {
    pub fn read(context: &Context<'_>, sweep: &Sweep) -> Result<Self> {
        let (book, work) = (Book::open(context)?, work_of(sweep));
        let settled = book.issues().filter_map(|issue| {
            let (trace, note) =
                (Trace::of(issue)?, issue.issue_history.last().and_then(|it| it.note.as_deref()));
            let is_settled = match issue.status {
                IssueStatus::Completed => {
                    trace.branch == work && !matches!(note, Some(CHECK_PASSES | GOES_ON))
                }
                _ => trace.put_off_on.contains(&work),
            };
            is_settled.then(|| (trace, issue.id.clone()))
        });
        Ok(Self(settled.collect()))
    }

    /// The issue that has a part of an item.
    pub fn issue_for(&self, root: &Path, kind: FollowUpKind, path: &str, part: &str) -> Option<&String> {
        self.0.iter().find(|it| it.0.has(root, kind, path, part)).map(|it| &it.1)
    }

    pub fn mark(&self, root: &Path, item: &mut FollowUp) {
        let issues = item.parts.iter().map(|it| self.issue_for(root, item.kind, &item.path, it));
        if let Some(issues) = issues.collect::<Option<Vec<_>>>() {
            (item.fate, item.issue) = (Fate::Settled, issues.first().copied().cloned());
        }
    }
}

/// Files all that is left, and completes what is finished.
pub fn file(context: &Context<'_>, sweep: &mut Sweep, latest: &Harvest, has_executed: bool) -> Result<()> {
    let traces = Trace::all(sweep);
    backlog::edit(context, |book| {
        for issue in book.issues_mut().filter(|it| it.status != IssueStatus::Completed) {
            let Some(trace) = Trace::of(issue) else { continue };
            let fate_of = |id: &str| sweep.candidates.iter().find(|it| it.id == id).map(|it| it.fate);
            // Other inputs would hide an item that is still there.
            let is_comparable = trace.inputs == sweep.inputs
                && trace.branch == work_of(sweep)
                && (has_executed || trace.kind != FollowUpKind::FailedCheck);
            let note = match (fate_of(&trace.id), trace.standing(&context.folders.root, latest)) {
                (Some(Fate::Closed), _) => CHECK_PASSES,
                (None, Standing::Finished) if is_comparable => {
                    sweep.closed_since.push(issue.title.clone());
                    CHECK_PASSES
                }
                (None, Standing::Open(item)) if is_comparable && fate_of(&item.id) != Some(Fate::Settled) => {
                    GOES_ON
                }
                _ => continue,
            };
            set_status(context, issue, IssueStatus::Completed, Some(note));
        }
        let items = sweep.candidates.iter_mut().zip(traces);
        items
            .filter(|it| ![Fate::Closed, Fate::Settled].contains(&it.0.fate))
            .for_each(|it| enter(context, book, it));
        Ok(())
    })
    .map(drop)
}

fn enter(context: &Context<'_>, book: &mut Book, (item, mut trace): (&mut FollowUp, Trace)) {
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
        priority: Some(4 - u8::from(item.score >= 6) - u8::from(item.score >= 12)),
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
        backlog::replace_description(issue, &description);
    }
    item.issue = Some(issue.id.clone());
    if item.fate == Fate::Undecided {
        item.fate = Fate::Filed;
    }
}
