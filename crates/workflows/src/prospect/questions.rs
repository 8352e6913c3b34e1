//! What each gate asks, and what its reply means.

use std::collections::BTreeMap;

use arrears_analysis::prospect::Ground;
use arrears_analysis::prospect::convergence::Pairing;
use arrears_model::wording::count;
use arrears_model::{
    Candidate, Choice, Comparison, Degree, DependencyCategory, Design, Focus, Frame, Friction, Question,
    Trend,
};
use serde::{Deserialize, Serialize};

use super::Options;
use crate::gates::Reply;
use crate::{Error, Result};

/// The notes of a gate, and its questions.
type Asking = (Vec<String>, Vec<Question>);

fn words<T: Copy>(all: &[T], name: fn(T) -> &'static str) -> Vec<Choice> {
    all.iter().map(|&it| Choice::new(name(it), "")).collect()
}

fn word<T: Copy>(reply: &Reply, id: &str, all: &[T], name: fn(T) -> &'static str) -> Option<T> {
    all.iter().copied().find(|&it| reply.get(id).is_some_and(|own| *own == [name(it)]))
}

fn parts(reply: &Reply, id: &str, separator: char) -> Vec<String> {
    reply[id]
        .concat()
        .split(separator)
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn review(frictions: &[Friction], options: &Options, caveats: &[String]) -> Asking {
    let rising = frictions
        .iter()
        .filter(|it| it.trajectory.was_track_only && it.trajectory.status == Trend::Accelerating);
    let notes = rising
        .map(|it| format!("{} was Track Only, and is now accelerating.", it.id))
        .chain(caveats.iter().cloned());
    let points = frictions.iter().map(|it| Choice::new(&it.id, &it.title)).collect();
    let foci = [Choice::new("none", "")].into_iter().chain(words(Focus::ALL, Focus::as_str)).collect();
    let mut questions = vec![
        Question::multiple(
            "review",
            "Which points should go on, and in what order?",
            points,
            frictions.iter().map(|it| it.id.clone()).collect(),
        ),
        Question::single(
            "review.focus",
            "Explore again with another focus",
            foci,
            options.focus.map_or("none", Focus::as_str),
        )
        .optional(),
        Question::text(
            "review.path",
            "Explore again in another path, from the root",
            if options.path.is_empty() { "." } else { &options.path },
        )
        .optional(),
    ];
    questions.extend(frictions.iter().map(|it| {
        let (id, text) = (format!("review.severity.{}", it.id), format!("Change the severity of {}", it.id));
        Question::single(&id, &text, words(Degree::ALL, Degree::as_str), it.severity.as_str()).optional()
    }));
    (notes.collect(), questions)
}

#[derive(Serialize, Deserialize)]
pub struct Review {
    pub options: Options,
    kept: Vec<String>,
    severities: BTreeMap<String, Degree>,
}

impl Review {
    pub fn of(reply: &Reply, locate: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let severity = |id: &String| {
            Some((id.clone(), word(reply, &format!("review.severity.{id}"), Degree::ALL, Degree::as_str)?))
        };
        Ok(Self {
            options: Options {
                path: locate(&reply["review.path"].concat())?,
                focus: word(reply, "review.focus", Focus::ALL, Focus::as_str),
            },
            kept: reply["review"].clone(),
            severities: reply["review"].iter().filter_map(severity).collect(),
        })
    }

    /// Returns those that it prunes.
    pub fn apply(&self, frictions: &mut Vec<Friction>) -> Vec<Friction> {
        let pruned = frictions.extract_if(.., |it| !self.kept.contains(&it.id)).collect();
        frictions.sort_by_key(|own| self.kept.iter().position(|it| *it == own.id));
        frictions
            .iter_mut()
            .for_each(|it| it.severity = self.severities.get(&it.id).copied().unwrap_or(it.severity));
        pruned
    }
}

pub fn merge(frictions: &[Friction], pairings: &[Pairing]) -> Asking {
    let named =
        frictions.iter().filter(|own| pairings.iter().any(|it| it.id.split('+').any(|id| id == own.id)));
    let options = pairings.iter().map(|it| Choice::new(&it.id, &it.reason)).collect();
    let confident = pairings.iter().filter(|it| it.is_confident).map(|it| it.id.clone()).collect();
    let questions = vec![
        Question::multiple("merge", "Which points would one design fix together?", options, confident),
        Question::text("merge.force", "Merge others too, as in f1+f4,f2+f3", "").optional(),
    ];
    (named.map(|it| format!("{}: {}", it.id, it.title)).collect(), questions)
}

pub fn merges(reply: &Reply, frictions: &[Friction]) -> Result<Vec<String>> {
    let forced = parts(reply, "merge.force", ',');
    match forced.iter().flat_map(|it| it.split('+')).find(|id| !frictions.iter().any(|it| it.id == *id)) {
        Some(id) => Err(Error::new(
            format!("There is no point `{id}` to merge."),
            "Write each merge as in `f1+f4`, with points that the review kept.",
        )),
        None => Ok([reply["merge"].clone(), forced].concat()),
    }
}

pub fn candidate(candidates: &[Candidate], designed: &[String]) -> Asking {
    let best = candidates.iter().find(|it| !it.track_only && !designed.contains(&it.id));
    let options =
        candidates.iter().map(|it| Choice::new(&it.id, &it.title)).chain([Choice::new("none", "Stop here")]);
    (
        Vec::new(),
        vec![Question::single(
            "candidate",
            "Which candidate should be redesigned?",
            options.collect(),
            best.map_or("none", |it| &it.id),
        )],
    )
}

pub fn frame(frame: &Frame) -> Asking {
    let categories = words(DependencyCategory::ALL, DependencyCategory::as_str);
    let questions = vec![
        Question::single(
            "frame",
            "Design within this frame?",
            vec![Choice::new("proceed", "Go on to the designs")],
            "proceed",
        ),
        Question::text(
            "frame.constraints",
            "Edit the constraints, with `;` between them",
            &frame.constraints.join("; "),
        )
        .optional(),
        Question::text("frame.pin", "Name what must stay where it is, as in path::name,path::name", "")
            .optional(),
        Question::single(
            "frame.category",
            "Change the dependency category",
            categories,
            frame.dependency_category.as_str(),
        )
        .optional(),
    ];
    (Vec::new(), questions)
}

pub fn edited(draft: &Frame, reply: &Reply, ground: &Ground) -> Result<Frame> {
    let pinned = parts(reply, "frame.pin", ',');
    if let Some(unknown) = pinned.iter().find(|it| !ground.knows(it)) {
        return Err(Error::new(
            format!("There is no declaration `{unknown}` to pin."),
            "Write it as `path::name`, with the path from the root.",
        ));
    }
    let category = word(reply, "frame.category", DependencyCategory::ALL, DependencyCategory::as_str)
        .unwrap_or(draft.dependency_category);
    Ok(Frame {
        constraints: parts(reply, "frame.constraints", ';'),
        pinned,
        dependency_category: category,
        testing: category.testing().to_owned(),
        ..draft.clone()
    })
}

pub fn design(designs: &[Design], comparison: &Comparison) -> Asking {
    let label = |it: &Design| {
        if it.moves.is_empty() {
            it.title()
        } else {
            format!("{}, in {}", it.title(), count(it.moves.len(), "move"))
        }
    };
    let options = designs.iter().map(|it| Choice::new(&it.id, label(it))).collect();
    (
        Vec::new(),
        vec![Question::single(
            "design",
            "Which design should the document propose?",
            options,
            &comparison.recommended,
        )],
    )
}

pub fn next(path: &str, has_more: bool) -> Asking {
    let another = has_more.then(|| Choice::new("another", "Keep it, and take another candidate"));
    let options = [
        Choice::new("keep", "Keep the document"),
        Choice::new("file", "Keep it, and file it in the backlog"),
        Choice::new("tracker", "Keep it, and file it with my tracker command"),
        Choice::new("plan", "Keep it, and write a plan"),
    ]
    .into_iter()
    .chain(another)
    .collect();
    (
        vec![format!("The design is in `{path}`.")],
        vec![Question::single("next", "What next?", options, "keep")],
    )
}
