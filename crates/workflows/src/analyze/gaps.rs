//! The issues that `--gaps` explores, and what it writes back to them.

use arrears_model::analyze::Conclusions;
use arrears_model::{Issue, IssueEvent, IssueStatus};

use crate::backlog::{self, Book};
use crate::{Context, Error, Result};

/// A run that goes on has its issues in its tasks, whatever has become of them since.
pub fn issues(context: &Context<'_>, wanted: Option<&str>, is_resumed: bool) -> Result<Vec<Issue>> {
    let book = Book::open(context)?;
    let is_wanted = |issue: &&Issue| match wanted {
        Some(id) => issue.id.eq_ignore_ascii_case(id),
        None => is_resumed || matches!(issue.status, IssueStatus::Open | IssueStatus::Registered),
    };
    let mut issues = Vec::from_iter(book.issues().filter(is_wanted).cloned());
    issues.sort_by_key(|it| it.priority);
    if !issues.is_empty() {
        return Ok(issues);
    }
    let cause = wanted
        .map_or("No issue is open or registered.".to_owned(), |id| format!("There is no issue `{id}`."));
    let matches = Vec::from_iter(book.issues().map(|it| format!("{} ({}) {}", it.id, it.status, it.title)));
    let remedy = if matches.is_empty() {
        "The backlog has no issue that can be read. `arrears backlog add` files an issue."
    } else {
        "The backlog has these:"
    };
    Err(Error { matches, ..Error::new(cause, remedy) })
}

pub fn write_back(context: &Context<'_>, conclusions: &Conclusions) -> Result<()> {
    let edit = |book: &mut Book| {
        for report in conclusions.issues.iter().flatten() {
            let analysis = Some(serde_json::json!(report.analysis));
            // One that has it already was written by this run, before it was stopped.
            let Some(issue) = book.issues_mut().find(|it| it.id == report.id && it.analysis != analysis)
            else {
                continue;
            };
            issue.analysis = analysis;
            let note = Some("Analysed by `arrears analyze --gaps`.".to_owned());
            issue.issue_history.push(IssueEvent {
                timestamp: context.clock.timestamp(),
                note,
                ..IssueEvent::default()
            });
        }
        Ok(())
    };
    backlog::edit(context, edit).map(drop)
}
