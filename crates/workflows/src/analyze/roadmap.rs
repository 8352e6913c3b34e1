//! The phases and milestones of the roadmap.

use std::collections::BTreeSet;

use arrears_analysis::analyze::rules_out;
use arrears_model::analyze::Statement;

use super::guidance::{Block, BlockKind, Documents};
use super::state::text_of;
use crate::{Error, Result};

/// A phase, with its number, or else a milestone.
pub struct Planned {
    pub phase: Option<String>,
    pub heading: Statement,
    pub parts: Vec<(String, String)>,
}

struct Phase<'a> {
    number: String,
    title: &'a str,
    heading: &'a Block,
}

/// `03` is `3`, and `2.1` is a phase too.
pub fn number(text: &str) -> Option<String> {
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

/// What stands under a heading, without the labels that every phase has, and what it rules out.
fn details(roadmap: &[Block], heading: &Block) -> String {
    let own =
        roadmap.iter().filter(|it| it.headings.starts_with(&heading.headings) && it.line != heading.line);
    let own = own.filter(|it| !it.headings[heading.headings.len()..].iter().any(|it| rules_out(it)));
    let text = own.map(|block| match block.text.split_once(": ") {
        Some((label, _)) if label.to_lowercase().starts_with("depends") || rules_out(label) => "",
        Some((label, rest)) if label.split(' ').count() < 3 && !label.contains('`') => rest,
        _ => &block.text,
    });
    Vec::from_iter(text).join("\n")
}

/// Whether the text has the name as whole words.
fn mentions(text: &str, name: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", text.to_lowercase().replace([':', '(', ')', ','], " "));
    [name, &format!("v{name}")].iter().any(|it| spaced(text).contains(&spaced(it)))
}

fn planned(
    documents: &Documents,
    phase: Option<String>,
    line: u32,
    text: String,
    phases: &[&Phase],
) -> Planned {
    let parts =
        phases.iter().map(|it| (it.title.to_owned(), details(documents.roadmap(), it.heading))).collect();
    Planned { phase, heading: Statement { file: documents.roadmap_file.clone(), line, text }, parts }
}

pub fn phase(documents: &Documents, wanted: String) -> Result<Planned> {
    let (all, file) = (phases(documents.roadmap()), &documents.roadmap_file);
    // Each milestone may count its phases from 1.
    let is_current = |phase: &&Phase| {
        current(documents, &all).is_some_and(|it| phase.heading.headings.starts_with(&it.headings))
    };
    if let Some(own) = all.iter().filter(|it| it.number == wanted).min_by_key(|it| !is_current(it)) {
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

/// The heading of the current milestone.
fn current<'d>(documents: &'d Documents, phases: &[Phase]) -> Option<&'d Block> {
    let state = &documents.state;
    let names = [state.milestone(), state.milestone_entry().and_then(|it| text_of(&it["name"]))];
    documents.roadmap().iter().find(|block| {
        block.kind == BlockKind::Heading
            && names.iter().flatten().any(|it| mentions(&block.text, it))
            && phases.iter().all(|it| it.heading.line != block.line)
    })
}

pub fn milestone(documents: &Documents) -> Result<Planned> {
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
    let name = state.milestone().ok_or_else(|| lack("there is none".to_owned()))?;
    let first = roadmap.first().ok_or_else(|| lack("there is no roadmap".to_owned()))?;
    let entry = state.milestone_entry().unwrap_or(&serde_json::Value::Null);
    let all = phases(roadmap);
    let heading = current(documents, &all);
    let listed = Vec::from_iter(
        entry["phases"].as_array().into_iter().flatten().filter_map(|it| number(&text_of(it)?)),
    );
    let parents = BTreeSet::from_iter(all.iter().filter_map(|it| it.heading.headings.iter().nth_back(1)));
    if heading.is_none() && listed.is_empty() && parents.len() > 1 {
        let cause = format!("{} has no heading for the current milestone, `{name}`.", documents.roadmap_file);
        let remedy = format!("Set `current_milestone` in {} to the name in one of these:", state.file);
        return Err(Error { matches: parents.into_iter().cloned().collect(), ..Error::new(cause, remedy) });
    }
    let is_own = |phase: &&Phase| match heading {
        _ if !listed.is_empty() => listed.contains(&phase.number),
        Some(heading) => phase.heading.headings.starts_with(&heading.headings),
        None => true,
    };
    let (own, heading) = (Vec::from_iter(all.iter().filter(is_own)), heading.unwrap_or(first));
    let mut milestone = planned(documents, None, heading.line, format!("Milestone {name}"), &own);
    if own.is_empty() {
        milestone.parts.push((heading.text.clone(), details(roadmap, heading)));
    }
    Ok(milestone)
}
