//! `arrears backlog`, and filing to it from other workflows.

mod book;
mod merge;

use arrears_model::{Backlog, Issue, IssueEvent, IssueStatus};
pub(crate) use book::Book;
pub(crate) use merge::{add_description, replace_description};

use crate::runs::Store;
use crate::{Context, Error, Result};

pub struct Draft<'a> {
    pub title: &'a str,
    /// Without one, a new issue gets the usual.
    pub priority: Option<u8>,
    pub source: &'a str,
    pub description: &'a str,
    pub location: Option<&'a str>,
    /// What tells it from the others of its source, if its title and location can change while it stays.
    pub key: Option<&'a str>,
}

/// The most urgent first. Without `all`, what is completed is left out.
pub fn list(context: &Context<'_>, all: bool) -> Result<Backlog> {
    let book = Book::open(context)?;
    let mut issues =
        Vec::from_iter(book.issues().filter(|it| all || it.status != IssueStatus::Completed).cloned());
    issues.sort_by_cached_key(|it| (it.status == IssueStatus::Completed, it.priority, it.id.clone()));
    let files = book.files_of(&issues);
    Ok(Backlog { schema: Backlog::SCHEMA, file: book.home, files, issues, changed: false })
}

/// Filing the same thing again adds its description to the issue, sets any priority, and reopens it if it was
/// completed.
pub fn add(context: &Context<'_>, draft: &Draft) -> Result<Backlog> {
    if draft.title.trim().is_empty() {
        return Err(Error::new("The title is empty.", "Say in a few words what is to be done."));
    }
    edit_one(context, |book| {
        let issue = book.enter(context, draft);
        add_description(issue, draft.description);
        draft.priority.into_iter().for_each(|it| merge::replace_priority(issue, it));
        Ok(issue.clone())
    })
}

pub fn close(context: &Context<'_>, id: &str, reason: Option<&str>) -> Result<Backlog> {
    edit_one(context, |book| {
        let issue = book.with_id(id).ok_or_else(|| {
            Error::new(format!("There is no issue `{id}`."), "`arrears backlog` lists them.")
        })?;
        let is_said = |reason| issue.issue_history.iter().any(|it| it.note.as_deref() == Some(reason));
        if issue.status != IssueStatus::Completed || !reason.is_none_or(is_said) {
            set_status(context, issue, IssueStatus::Completed, reason);
        }
        Ok(issue.clone())
    })
}

fn edit_one(context: &Context<'_>, change: impl FnOnce(&mut Book) -> Result<Issue>) -> Result<Backlog> {
    let (backlog, changed) = edit(context, |book| {
        let issues = vec![change(book)?];
        let files = book.files_of(&issues);
        let file = files.first().copied().unwrap_or(book.home);
        Ok(Backlog { schema: Backlog::SCHEMA, file, files, issues, changed: false })
    })?;
    Ok(Backlog { changed, ..backlog })
}

fn event(context: &Context<'_>, status: IssueStatus, note: Option<&str>) -> IssueEvent {
    let timestamp = context.clock.timestamp();
    IssueEvent { timestamp, status: Some(status), note: note.map(str::to_owned), ..IssueEvent::default() }
}

pub(crate) fn set_status(context: &Context<'_>, issue: &mut Issue, status: IssueStatus, note: Option<&str>) {
    issue.status = status;
    issue.issue_history.push(event(context, status, note));
}

/// With whether an issue has changed. Nothing is written unless one has.
pub(crate) fn edit<T>(context: &Context<'_>, edit: impl FnOnce(&mut Book) -> Result<T>) -> Result<(T, bool)> {
    // Where no lock can be had, a lone writer is still safe.
    let _lock = Store::of(&context.folders.root).lock("backlog");
    let mut book = Book::open(context)?;
    let before = Vec::from_iter(book.issues().cloned());
    let result = edit(&mut book)?;
    let changed = !book.issues().eq(&before);
    if changed {
        book.save(context)?;
    }
    Ok((result, changed))
}
