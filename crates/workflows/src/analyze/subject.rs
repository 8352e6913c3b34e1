//! What the argument of `analyze` stands for.

use arrears_analysis::analyze::{Subject, Terrain};
use arrears_model::analyze::{Mode, Statement, SubjectScope};
use arrears_model::{Issue, paths};

use super::guidance::{Block, BlockKind, Documents};
use super::state::text_of;
use super::{Options, gaps};
use crate::collect::Review;
use crate::prospect::{self, Recalled};
use crate::{Context, Error, Place, Result, why};

pub(super) enum Asked {
    Gaps(Vec<Issue>),
    /// A phase, with its number, or else a milestone.
    Planned {
        phase: Option<String>,
        heading: Statement,
        parts: Vec<(String, String)>,
    },
    Claim(String),
    Candidate(String, Recalled),
    /// A path, a symbol or a topic.
    Text(String),
}

struct Phase<'a> {
    number: String,
    title: &'a str,
    heading: &'a Block,
}

/// A subject that starts with a path, with that as seen from the root.
pub(super) fn from_root(place: &Place, subject: &str) -> String {
    let (path, rest) = subject.split_at(subject.find(':').unwrap_or(subject.len()));
    match place.locate(path).filter(|_| number(subject).is_none()) {
        Some(path) if path.is_empty() => format!(".{rest}"),
        Some(path) => path + rest,
        None => subject.to_owned(),
    }
}

/// `03` is `3`, and `2.1` is a phase too.
fn number(text: &str) -> Option<String> {
    let parts = text
        .split('.')
        .map(|it| it.parse::<u64>().ok().filter(|_| !it.starts_with('+')).map(|it| it.to_string()));
    Some(parts.collect::<Option<Vec<_>>>()?.join("."))
}

fn phases(roadmap: &[Block]) -> Vec<Phase<'_>> {
    let headings = roadmap.iter().filter(|it| it.kind == BlockKind::Heading);
    let phases = headings.filter_map(|heading| {
        let (_, rest) = heading.text.split_once(' ').filter(|it| it.0.eq_ignore_ascii_case("phase"))?;
        let (digits, title) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(rest.len()));
        let title = title.trim_start_matches([':', ' ', '-', '–', '—']);
        Some(Phase { number: number(digits.trim_end_matches('.'))?, title, heading })
    });
    phases.collect()
}

/// What stands under a heading, without the labels that every phase has.
fn details(roadmap: &[Block], heading: &Block) -> String {
    let own =
        roadmap.iter().filter(|it| it.headings.starts_with(&heading.headings) && it.line != heading.line);
    let text = own.map(|block| match block.text.split_once(": ") {
        Some((label, _)) if label.to_lowercase().starts_with("depends") => "",
        Some((label, rest)) if label.split(' ').count() < 3 && !label.contains('`') => rest,
        _ => &block.text,
    });
    Vec::from_iter(text).join("\n")
}

/// Whether the text has the name as whole words.
fn mentions(text: &str, name: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", text.to_lowercase().replace([':', '(', ')', ','], " "));
    spaced(text).contains(&spaced(name))
}

fn planned(
    documents: &Documents,
    phase: Option<String>,
    line: u32,
    text: String,
    phases: &[&Phase],
) -> Asked {
    let parts =
        phases.iter().map(|it| (it.title.to_owned(), details(documents.roadmap(), it.heading))).collect();
    Asked::Planned { phase, heading: Statement { file: documents.roadmap_file.clone(), line, text }, parts }
}

fn phase(documents: &Documents, wanted: String) -> Result<Asked> {
    let (all, file) = (phases(documents.roadmap()), &documents.roadmap_file);
    if let Some(own) = all.iter().find(|it| it.number == wanted) {
        return Ok(planned(documents, Some(wanted), own.heading.line, own.heading.text.clone(), &[own]));
    }
    let remedy = if all.is_empty() {
        "Give it a heading such as `### Phase 1: title`, or name a topic instead."
    } else {
        "It has these:"
    };
    let cause = if documents.roadmap().is_empty() {
        format!("There is no roadmap at {file}, and so no phase {wanted}.")
    } else {
        format!("{file} has no phase {wanted}.")
    };
    Err(Error {
        matches: all.iter().map(|it| it.heading.text.clone()).collect(),
        ..Error::new(cause, remedy)
    })
}

fn milestone(documents: &Documents) -> Result<Asked> {
    let (state, roadmap) = (&documents.state, documents.roadmap());
    let lack = |what: String| {
        Error::new(
            format!("With no subject, `analyze` weighs the current milestone, and {what}."),
            format!(
                "Name a topic, path, symbol or ID; or set `current_milestone` in {} and write {}.",
                state.file, documents.roadmap_file
            ),
        )
    };
    let current = state.milestone().ok_or_else(|| lack("there is none".to_owned()))?;
    let first = roadmap.first().ok_or_else(|| lack("there is no roadmap".to_owned()))?;
    let entry = state.milestone_entry().unwrap_or(&serde_json::Value::Null);
    let names = Vec::from_iter([Some(current.clone()), text_of(&entry["name"])].into_iter().flatten());
    let all = phases(roadmap);
    let is_heading = |block: &&Block| {
        block.kind == BlockKind::Heading
            && names.iter().any(|it| mentions(&block.text, it))
            && all.iter().all(|it| it.heading.line != block.line)
    };
    let heading = roadmap.iter().find(is_heading);
    let listed = Vec::from_iter(
        entry["phases"].as_array().into_iter().flatten().filter_map(|it| number(&text_of(it)?)),
    );
    let is_own = |phase: &&Phase| match heading {
        _ if !listed.is_empty() => listed.contains(&phase.number),
        Some(heading) => phase.heading.headings.starts_with(&heading.headings),
        None => true,
    };
    let (own, heading) = (Vec::from_iter(all.iter().filter(is_own)), heading.unwrap_or(first));
    let mut asked = planned(documents, None, heading.line, format!("Milestone {current}"), &own);
    if let (Asked::Planned { parts, .. }, true) = (&mut asked, own.is_empty()) {
        parts.push((heading.text.clone(), details(roadmap, heading)));
    }
    Ok(asked)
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
            None => return milestone(documents),
            Some("") => {
                return Err(Error::new("The subject is empty.", "Name a topic, a path, a symbol or an ID."));
            }
            Some(subject) => subject,
        };
        let is_all =
            |text: &str, is_it: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(is_it);
        let (run, last) = subject.split_once("-prospect/").map_or((None, subject), |it| (Some(it.0), it.1));
        if let Some(wanted) = number(subject) {
            phase(documents, wanted)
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

    pub fn issues(&self) -> &[Issue] {
        if let Self::Gaps(issues) = self { issues } else { &[] }
    }

    pub fn planned(&self) -> Option<Statement> {
        if let Self::Planned { heading, .. } = self { Some(heading.clone()) } else { None }
    }

    /// How to name it so that it means the same after other runs, if what was typed would not.
    pub fn canonical(&self) -> Option<String> {
        if let Self::Candidate(id, recalled) = self { Some(format!("{}/{id}", recalled.run)) } else { None }
    }

    pub fn scope(&self, has_milestone: bool) -> SubjectScope {
        match self {
            Self::Gaps(_) => SubjectScope::Gaps,
            Self::Planned { phase: Some(_), .. } => SubjectScope::Phase,
            Self::Planned { .. } => SubjectScope::Milestone,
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
            Self::Planned { parts, .. } => {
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
            Self::Text(text) => text_subject(context, review, terrain, text)?,
        }))
    }
}

fn text_subject(context: &Context<'_>, review: &Review, terrain: &Terrain, text: &str) -> Result<Subject> {
    if let Some(path) = paths::join("", text).filter(|it| review.snapshot.holds(it)) {
        return Ok(terrain.folder(&path));
    }
    let root = Place { start: context.place.root.clone(), root: context.place.root.clone() };
    let named = |text: &str| Vec::from_iter(why::named(review.facts, &root, text).into_values());
    let mut nodes = named(text);
    // A type may inherit the member.
    if let Some((_, member)) = text
        .split_once('.')
        .filter(|it| nodes.is_empty() && it.0.starts_with(char::is_uppercase) && !named(it.0).is_empty())
    {
        nodes = named(member);
    }
    if let Some(subject) = terrain.named(text, nodes) {
        return Ok(subject);
    }
    let path = text.split(':').next().unwrap_or_default();
    if !text.contains(' ')
        && !paths::extension(path).is_empty()
        && (path.contains('/') || text.contains("::"))
    {
        return Err(Error::new(
            format!("`{text}` is no file or symbol of this repository, or is ignored."),
            "Correct it, or describe the change in words.",
        ));
    }
    Ok(terrain.topic(text, &[(text.to_owned(), String::new())]))
}
