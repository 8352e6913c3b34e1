//! `arrears backlog`, and filing to it from other workflows.

use arrears_model::{Backlog, Issue, IssueContext, IssueEvent, IssueStatus};
use xxhash_rust::xxh3::xxh3_64;

use crate::ledger::{self, Line};
use crate::runs::Store;
use crate::{Context, Error, Result};

pub struct Draft<'a> {
    pub title: &'a str,
    pub priority: u8,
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
    Ok(Backlog { schema: Backlog::SCHEMA, file: book.file, issues, changed: false })
}

/// Filing the same thing again adds nothing, and reopens it if it was completed.
pub fn add(context: &Context<'_>, draft: &Draft) -> Result<Backlog> {
    if draft.title.trim().is_empty() {
        return Err(Error::new("The title is empty.", "Say in a few words what is to be done."));
    }
    edit(context, |book| Ok(book.enter(context, draft).clone())).map(with_issue)
}

pub fn close(context: &Context<'_>, id: &str, reason: Option<&str>) -> Result<Backlog> {
    edit(context, |book| {
        let issue = book.find(|it| it.id.eq_ignore_ascii_case(id));
        let issue = issue.ok_or_else(|| {
            Error::new(format!("There is no issue `{id}`."), "`arrears backlog` lists them.")
        })?;
        if issue.status != IssueStatus::Completed {
            set_status(context, issue, IssueStatus::Completed, reason);
        }
        Ok(issue.clone())
    })
    .map(with_issue)
}

fn with_issue((issue, backlog): (Issue, Backlog)) -> Backlog {
    Backlog { issues: vec![issue], ..backlog }
}

fn fingerprint(source: &str, key: &str) -> String {
    format!("i-{:016x}", xxh3_64(format!("{source}\0{key}").as_bytes()))
}

fn event(context: &Context<'_>, status: IssueStatus, note: Option<&str>) -> IssueEvent {
    let timestamp = context.clock.timestamp();
    IssueEvent { timestamp, status: Some(status), note: note.map(str::to_owned), ..IssueEvent::default() }
}

pub(crate) fn set_status(context: &Context<'_>, issue: &mut Issue, status: IssueStatus, note: Option<&str>) {
    issue.status = status;
    issue.issue_history.push(event(context, status, note));
}

/// The file is written once, and only if an issue has changed.
pub(crate) fn edit<T>(
    context: &Context<'_>,
    edit: impl FnOnce(&mut Book) -> Result<T>,
) -> Result<(T, Backlog)> {
    // Where no lock can be had, a lone writer is still safe.
    let _lock = Store::of(&context.place.root).lock("backlog");
    let mut book = Book::open(context)?;
    let before = Vec::from_iter(book.issues().cloned());
    let result = edit(&mut book)?;
    let changed = !book.issues().eq(&before);
    if changed {
        ledger::write(context, book.file, book.lines.into_iter().map(spelled))?;
    }
    Ok((result, Backlog { schema: Backlog::SCHEMA, file: book.file, issues: Vec::new(), changed }))
}

/// A line stays as it was written until its issue changes.
fn spelled(line: Line<Issue>) -> String {
    let is_changed =
        |issue: &Issue| serde_json::from_str(&line.text).map(completed).ok().as_ref() != Some(issue);
    line.record
        .clone()
        .filter(is_changed)
        .map_or(line.text, |it| serde_json::to_string(&it).expect("an issue has only string keys"))
}

/// With what a line from another tool lacks.
fn completed(mut issue: Issue) -> Issue {
    Issue::SCHEMA.clone_into(&mut issue.schema);
    if issue.fingerprint.is_empty() {
        issue.fingerprint = fingerprint(&issue.id, &issue.title);
    }
    issue
}

pub(crate) struct Book {
    file: &'static str,
    lines: Vec<Line<Issue>>,
}

impl Book {
    /// What a merge of branches leaves is put right as it is read.
    pub fn open(context: &Context<'_>) -> Result<Self> {
        let file = if context.place.has_workflow_folder() {
            ".workflow/issues/issues.jsonl"
        } else {
            ".arrears/issues.jsonl"
        };
        let lines = ledger::read::<Issue>(context, file, Issue::SCHEMA)?;
        ledger::report_damage(context, file, &lines);
        let mut book = Self { file, lines: Vec::new() };
        for line in lines {
            let record = line.record.map(completed);
            match record
                .as_ref()
                .and_then(|own| Some((book.find(|it| it.fingerprint == own.fingerprint)?, own)))
            {
                Some((twin, own)) => join(twin, own.clone()),
                None => book.lines.push(Line { record, ..line }),
            }
        }
        let mut taken = std::collections::BTreeSet::new();
        for at in 0..book.lines.len() {
            let Some(id) =
                book.lines[at].record.as_ref().map(|it| it.id.clone()).filter(|it| !taken.insert(it.clone()))
            else {
                continue;
            };
            let free = book.free_id(id.rsplit_once('-').map_or(&id, |it| it.0));
            book.lines[at].record.iter_mut().for_each(|it| it.id.clone_from(&free));
        }
        Ok(book)
    }

    pub fn issues(&self) -> impl Iterator<Item = &Issue> {
        self.lines.iter().filter_map(|it| it.record.as_ref())
    }

    pub fn issues_mut(&mut self) -> impl Iterator<Item = &mut Issue> {
        self.lines.iter_mut().filter_map(|it| it.record.as_mut())
    }

    fn find(&mut self, is_it: impl Fn(&Issue) -> bool) -> Option<&mut Issue> {
        self.issues_mut().find(|it| is_it(it))
    }

    /// The issue for a draft. It is added if it is new, and reopened if it was completed.
    pub fn enter(&mut self, context: &Context<'_>, draft: &Draft) -> &mut Issue {
        let title = draft.title.trim();
        let usual_key = format!("{title}\0{}", draft.location.unwrap_or_default());
        let fingerprint = fingerprint(draft.source, draft.key.unwrap_or(&usual_key));
        if self.issues().all(|it| it.fingerprint != fingerprint) {
            let issue = Issue {
                schema: Issue::SCHEMA.to_owned(),
                id: self.free_id(&format!("ISS-{}", context.clock.today().strftime("%Y%m%d"))),
                fingerprint: fingerprint.clone(),
                title: title.to_owned(),
                status: IssueStatus::Open,
                priority: draft.priority,
                source: draft.source.to_owned(),
                description: draft.description.to_owned(),
                context: IssueContext {
                    location: draft.location.map(str::to_owned),
                    ..IssueContext::default()
                },
                issue_history: vec![event(context, IssueStatus::Open, None)],
                analysis: None,
                other: Default::default(),
            };
            self.lines.push(Line { text: String::new(), number: 0, record: Some(issue) });
        }
        let issue =
            self.find(|it| it.fingerprint == fingerprint).expect("it was there, or has just been added");
        if issue.status == IssueStatus::Completed {
            set_status(context, issue, IssueStatus::Open, Some("Filed again."));
        }
        issue
    }

    /// The next after those that start so, even in a damaged line.
    fn free_id(&self, start: &str) -> String {
        let start = format!("{start}-");
        let texts = self.lines.iter().map(|it| it.record.as_ref().map_or(&it.text, |it| &it.id));
        let number = |text: &String| {
            text.split_once(&start)?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok()
        };
        format!("{start}{:03}", u64::from(texts.filter_map(number).max().unwrap_or(0)) + 1)
    }
}

/// Two branches had one issue. The one that was changed last speaks for it, with the history of both.
fn join(first: &mut Issue, mut second: Issue) {
    let changed =
        |it: &Issue| (it.issue_history.iter().map(|it| it.timestamp.clone()).max(), it.issue_history.len());
    if changed(&second) > changed(first) {
        std::mem::swap(first, &mut second);
        first.id.clone_from(&second.id);
    }
    second.issue_history.retain(|it| !first.issue_history.contains(it));
    first.issue_history.extend(second.issue_history);
    first.issue_history.sort_by(|a, b| a.timestamp.cmp(&b.timestamp));
    first.analysis = first.analysis.take().or(second.analysis);
    second.other.into_iter().for_each(|(key, value)| _ = first.other.entry(key).or_insert(value));
}
