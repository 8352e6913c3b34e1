//! The files of the backlog, read as one list.

use std::collections::BTreeSet;

use arrears_model::{Issue, IssueContext, IssueStatus};
use xxhash_rust::xxh3::xxh3_64;

use super::{Draft, event, merge, set_status};
use crate::ledger::{self, Line};
use crate::{Context, Result};

/// Other tools refer to the issues in the first, so those keep their IDs in a clash.
const FILES: [&str; 2] = [".workflow/issues/issues.jsonl", ".arrears/issues.jsonl"];

pub(crate) struct Book {
    /// The file for new issues.
    pub home: &'static str,
    /// Each with its file.
    lines: Vec<(&'static str, Line<Issue>)>,
    /// The lines of each file, as they were read.
    stored: Vec<(&'static str, Vec<String>)>,
}

impl Book {
    /// What a merge of branches leaves is put right as it is read.
    pub fn open(context: &Context<'_>) -> Result<Self> {
        let home = context.folders.project_file(FILES);
        let mut book = Self { home, lines: Vec::new(), stored: Vec::new() };
        for file in FILES.into_iter().filter(|it| *it == home || context.folders.root.join(it).exists()) {
            let lines = ledger::read::<Issue>(context, file, Issue::SCHEMA)?;
            ledger::report_damage(context, file, &lines);
            book.stored.push((file, lines.iter().map(|it| it.text.clone()).collect()));
            for line in lines {
                let record = line.record.map(completed);
                match record.as_ref().and_then(|own| Some((book.with_fingerprint(&own.fingerprint)?, own))) {
                    Some((twin, own)) => merge::join(twin, own.clone()),
                    None => book.lines.push((file, Line { record, ..line })),
                }
            }
        }
        book.renumber();
        Ok(book)
    }

    fn renumber(&mut self) {
        let mut taken = BTreeSet::new();
        for at in 0..self.lines.len() {
            let id = self.lines[at].1.record.as_ref().map(|it| it.id.clone());
            let Some(id) = id.filter(|it| !taken.insert(it.clone())) else { continue };
            let free = self.free_id(id.rsplit_once('-').map_or(&id, |it| it.0));
            self.lines[at].1.record.iter_mut().for_each(|it| it.id.clone_from(&free));
        }
    }

    /// In the order of reading, so an issue that was in both files is whole in one before it leaves the other.
    pub(super) fn save(&self, context: &Context<'_>) -> Result<()> {
        for (file, before) in &self.stored {
            let lines = Vec::from_iter(self.lines.iter().filter(|it| it.0 == *file).map(|it| spelled(&it.1)));
            if lines != *before {
                ledger::write(context, file, lines)?;
            }
        }
        Ok(())
    }

    pub fn issues(&self) -> impl Iterator<Item = &Issue> {
        self.lines.iter().filter_map(|it| it.1.record.as_ref())
    }

    pub fn issues_mut(&mut self) -> impl Iterator<Item = &mut Issue> {
        self.lines.iter_mut().filter_map(|it| it.1.record.as_mut())
    }

    pub(super) fn files_of(&self, issues: &[Issue]) -> Vec<&'static str> {
        let ids = BTreeSet::from_iter(issues.iter().map(|it| &it.id));
        let own = self.lines.iter().filter(|it| it.1.record.as_ref().is_some_and(|it| ids.contains(&it.id)));
        BTreeSet::from_iter(own.map(|it| it.0)).into_iter().collect()
    }

    fn with_fingerprint(&mut self, fingerprint: &str) -> Option<&mut Issue> {
        self.issues_mut().find(|it| it.fingerprint == fingerprint)
    }

    /// The issue that has an ID, or else the one that had it on another branch.
    pub(super) fn with_id(&mut self, id: &str) -> Option<&mut Issue> {
        let current = self.issues().position(|it| it.id.eq_ignore_ascii_case(id));
        let had_it = |it: &Issue| merge::earlier_ids(it).any(|it| it.eq_ignore_ascii_case(id));
        let at = current.or_else(|| self.issues().position(had_it))?;
        self.issues_mut().nth(at)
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
                priority: draft.priority.unwrap_or(Issue::usual_priority()),
                source: draft.source.to_owned(),
                description: draft.description.to_owned(),
                context: IssueContext {
                    location: draft.location.map(str::to_owned),
                    ..IssueContext::default()
                },
                issue_history: vec![event(context, IssueStatus::Open, None)],
                analysis: None,
                replaced_values: Default::default(),
                other: Default::default(),
            };
            self.lines.push((self.home, Line { text: String::new(), number: 0, record: Some(issue) }));
        }
        let issue = self.with_fingerprint(&fingerprint).expect("it was there, or has just been added");
        if issue.status == IssueStatus::Completed {
            set_status(context, issue, IssueStatus::Open, Some("Filed again."));
        }
        issue
    }

    /// The next after those that start so, even in a damaged line.
    fn free_id(&self, start: &str) -> String {
        let start = format!("{start}-");
        let texts =
            self.lines.iter().map(|(_, it)| it.record.as_ref().map_or(&it.text, |it| &it.id).as_str());
        let number = |text: &str| {
            text.split_once(&start)?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok()
        };
        let last = texts.chain(self.issues().flat_map(merge::earlier_ids)).filter_map(number).max();
        format!("{start}{:03}", u64::from(last.unwrap_or(0)) + 1)
    }
}

fn fingerprint(source: &str, key: &str) -> String {
    format!("i-{:016x}", xxh3_64(format!("{source}\0{key}").as_bytes()))
}

/// A line stays as it was written until its issue changes.
fn spelled(line: &Line<Issue>) -> String {
    let written = serde_json::from_str(&line.text).map(completed).ok();
    match &line.record {
        Some(issue) if line.record != written => {
            serde_json::to_string(issue).expect("an issue has only string keys")
        }
        _ => line.text.clone(),
    }
}

/// With what a line from another tool lacks.
fn completed(mut issue: Issue) -> Issue {
    Issue::SCHEMA.clone_into(&mut issue.schema);
    if issue.fingerprint.is_empty() {
        issue.fingerprint = fingerprint(&issue.id, &issue.title);
    }
    issue
}
