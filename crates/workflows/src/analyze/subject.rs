//! What the argument of `analyze` stands for.

use arrears_analysis::analyze::{Subject, Terrain};
use arrears_model::analyze::{Mode, Statement, SubjectScope};
use arrears_model::{Issue, paths};

use super::guidance::Documents;
use super::roadmap::{Planned, milestone, number, phase};
use super::{Options, gaps, past};
use crate::collect::Review;
use crate::prospect::{self, Recalled};
use crate::{Context, Error, Folders, Result, why};

pub(super) enum Asked {
    Gaps(Vec<Issue>),
    Planned(Planned),
    Claim(String),
    Candidate(String, Recalled),
    /// What the working tree has changed since a commit, with any words for that.
    Diff(String, String),
    /// A path, a symbol or a topic.
    Text(String),
}

/// A subject that starts with a path, with that as seen from the root.
pub(super) fn from_root(folders: &Folders, subject: &str) -> String {
    let (path, rest) = subject.split_at(subject.find(':').unwrap_or(subject.len()));
    match folders.locate(path).filter(|_| number(subject).is_none()) {
        Some(path) if path.is_empty() => format!(".{rest}"),
        Some(path) => path + rest,
        None => subject.to_owned(),
    }
}

impl Asked {
    pub fn of(
        context: &Context<'_>,
        options: &Options,
        documents: &Documents,
        is_resumed: bool,
    ) -> Result<Self> {
        let subject = match options.subject.as_deref() {
            wanted if options.mode == Mode::Gaps => {
                return Ok(Self::Gaps(gaps::issues(context, wanted, is_resumed)?));
            }
            words if let Some(name) = &options.base => {
                return Ok(Self::Diff(past::base(context, name)?, words.unwrap_or_default().to_owned()));
            }
            None => return milestone(documents).map(Self::Planned),
            Some("") => {
                return Err(Error::new("The subject is empty.", "Name a topic, a path, a symbol or an ID."));
            }
            Some(subject) => subject,
        };
        let is_all =
            |text: &str, is_it: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(is_it);
        let (run, last) = subject.split_once("-prospect/").map_or((None, subject), |it| (Some(it.0), it.1));
        let (lower, last) = (subject.to_lowercase(), &last.to_lowercase());
        if lower.starts_with("iss-") && !subject.contains(' ') {
            Err(Error::new(
                format!("`{subject}` is the ID of an issue."),
                format!("Run `arrears analyze --gaps={subject}`."),
            ))
        } else if let Some(wanted) = number(lower.trim_start_matches("phase ")) {
            phase(documents, wanted).map(Self::Planned)
        } else if subject
            .strip_prefix("c-")
            .or(subject.strip_prefix("f-"))
            .is_some_and(|it| is_all(it, u8::is_ascii_hexdigit))
        {
            Ok(Self::Claim(subject.to_owned()))
        } else if last.strip_prefix('c').is_some_and(|it| is_all(it, u8::is_ascii_digit)) {
            Ok(Self::Candidate(last.to_owned(), prospect::candidate(context, run, last)?))
        } else {
            Ok(Self::Text(subject.to_owned()))
        }
    }

    pub fn claim(&self) -> Option<&str> {
        if let Self::Claim(id) = self { Some(id) } else { None }
    }

    pub fn base(&self) -> Option<&str> {
        if let Self::Diff(base, _) = self { Some(base) } else { None }
    }

    pub fn issues(&self) -> &[Issue] {
        if let Self::Gaps(issues) = self { issues } else { &[] }
    }

    pub fn planned(&self) -> Option<Statement> {
        if let Self::Planned(Planned { heading, .. }) = self { Some(heading.clone()) } else { None }
    }

    /// How to name it so that it means the same after other runs, if what was typed would not.
    pub fn canonical(&self) -> Option<String> {
        if let Self::Candidate(id, recalled) = self { Some(format!("{}/{id}", recalled.run)) } else { None }
    }

    pub fn scope(&self, has_milestone: bool) -> SubjectScope {
        match self {
            Self::Gaps(_) => SubjectScope::Gaps,
            Self::Planned(Planned { phase: Some(_), .. }) => SubjectScope::Phase,
            Self::Planned(Planned { .. }) => SubjectScope::Milestone,
            _ if has_milestone => SubjectScope::Adhoc,
            _ => SubjectScope::Standalone,
        }
    }

    /// `None` for issues, which are each a subject.
    pub fn resolve(
        &self,
        context: &Context<'_>,
        review: &Review,
        terrain: &Terrain,
    ) -> Result<Option<Subject>> {
        Ok(Some(match self {
            Self::Gaps(_) => return Ok(None),
            Self::Planned(Planned { parts, .. }) => {
                terrain.topic(&Vec::from_iter(parts.iter().map(|it| it.0.as_str())).join("; "), parts)
            }
            Self::Claim(id) => {
                let target = review.find(id)?;
                let claims =
                    Vec::from_iter(target.claims.iter().filter_map(|it| review.claim(&it.id)).cloned());
                let gone = || {
                    Error::new(
                        format!("{} no longer holds: the code has changed since.", target.id),
                        "Run `arrears collect` again.",
                    )
                };
                let finding = review.findings.iter().find(|it| it.id.0 == target.id).map(|it| &it.title);
                let title = finding.or(claims.first().map(|it| &it.statement)).ok_or_else(gone)?.clone();
                terrain.claimed(&title, claims)
            }
            Self::Candidate(_, recalled) => terrain.redesign(recalled.intent.clone(), &recalled.frictions),
            Self::Diff(base, text) => past::diff_since(context, review, terrain, base, text)?,
            Self::Text(text) => text_subject(context, review, terrain, text)?,
        }))
    }
}

fn text_subject(context: &Context<'_>, review: &Review, terrain: &Terrain, text: &str) -> Result<Subject> {
    if let Some(path) = paths::join("", text).filter(|it| review.snapshot.holds(it)) {
        return Ok(terrain.folder(&path));
    }
    let root = Folders { start: context.folders.root.clone(), root: context.folders.root.clone() };
    let named = |text: &str| Vec::from_iter(why::named(review.facts, &root, text).into_values());
    let name = &text.replace('#', ".");
    let (mut nodes, is_one_word) = (named(name), !text.contains(' '));
    let member = name
        .split_once('.')
        .filter(|it| is_one_word && it.0.starts_with(char::is_uppercase) && !named(it.0).is_empty());
    if let Some((owner, member)) = member.filter(|_| nodes.is_empty()) {
        nodes = terrain.inherited(named(owner), named(member));
    }
    let (path, line) = text.split_once(':').unwrap_or((text, ""));
    let is_past_the_end = review
        .facts
        .file_at(path)
        .zip(line.parse::<u32>().ok())
        .is_some_and(|(file, line)| line > file.lines);
    let is_in_a_folder = path
        .split_once('/')
        .is_some_and(|(folder, _)| matches!(folder, "" | "." | "..") || review.snapshot.holds(folder));
    let is_a_file = !paths::extension(path).is_empty() && (path.contains('/') || text.contains("::"));
    match terrain.named(text, nodes).filter(|_| !is_past_the_end) {
        Some(subject) => Ok(subject),
        None if is_one_word && (is_past_the_end || is_in_a_folder || is_a_file || member.is_some()) => {
            Err(Error::new(
                format!("`{text}` is no file, line or symbol of this repository, or is ignored."),
                "Correct it, or describe the change in words.",
            ))
        }
        None => Ok(terrain.topic(text, &[(text.to_owned(), String::new())])),
    }
}
