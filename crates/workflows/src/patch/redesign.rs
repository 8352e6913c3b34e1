//! The patch for a design of `prospect`.

use std::collections::BTreeSet;

use arrears_analysis::analyze::Intent;
use arrears_fix::Mover;
use arrears_model::wording::{count, list, list_some};
use arrears_model::{Design, Move, MoveKind, paths};

use super::result::Redesign;
use super::whole::{Edit, Whole};
use crate::collect::Review;
use crate::{Context, Error, Result, prospect};

/// The design that the IDs name, as `c1/a`, as `c1` for the chosen one, or with a run before either.
pub(super) fn named(context: &Context<'_>, ids: &[String]) -> Result<Option<Redesign>> {
    let is_candidate = |it: &&str| it.strip_prefix('c').is_some_and(|it| it.parse::<u8>().is_ok());
    let Some(id) =
        ids.iter().map(|it| it.to_lowercase()).find(|it| it.split('/').any(|it| is_candidate(&it)))
    else {
        return Ok(None);
    };
    if ids.len() > 1 {
        return Err(Error::new(
            format!("`{id}` is a design, and takes a patch of its own."),
            "Name it alone.",
        ));
    }
    let parts = Vec::from_iter(id.split('/'));
    let at = parts.iter().position(is_candidate).unwrap_or_default();
    let (wanted, recalled) =
        (parts[at], prospect::candidate(context, at.checked_sub(1).map(|it| parts[it]), parts[at])?);
    let Intent::Redesign { candidate, designs, chosen } = recalled.intent else { return Ok(None) };
    if designs.is_empty() {
        let remedy = format!("Run `arrears prospect --yes --answer candidate={wanted}`.");
        return Err(Error::new(format!("Run {} has no designs for `{wanted}`.", recalled.run), remedy));
    }
    let (letter, made) =
        (parts.get(at + 1).copied().or(chosen.as_deref()), designs.iter().filter(|it| !it.moves.is_empty()));
    let Some(design) = made.clone().find(|it| Some(&*it.id) == letter) else {
        let others = Vec::from_iter(made.map(|it| format!("`{wanted}/{}`", it.id)));
        let remedy = if others.is_empty() {
            "It has no mechanical redesign.".to_owned()
        } else {
            format!("Name {}.", list(&others))
        };
        return Err(Error::new(format!("Run {} has no design `{id}` to carry out.", recalled.run), remedy));
    };
    Ok(Some(Redesign {
        id: format!("{}/{wanted}/{}", recalled.run, design.id),
        title: title(design),
        friction: format!("{}. {}", candidate.title, candidate.cost_of_inaction),
        moves: design.moves.clone(),
        boundaries: design.boundaries.clone(),
    }))
}

fn title(design: &Design) -> String {
    let moves = Vec::from_iter(design.moves.iter().filter(|it| it.kind != MoveKind::Hide));
    let names = |paths: BTreeSet<&str>| {
        list_some(paths.into_iter().map(|it| paths::file_name(it).to_owned()).collect(), 2)
    };
    let (from, to) = (
        names(moves.iter().flat_map(|it| sources(it)).collect()),
        names(moves.iter().filter_map(|it| it.to.as_deref()).collect()),
    );
    match moves[..] {
        [_, _, ..] if moves.iter().all(|it| it.kind == MoveKind::Split) => {
            format!("Split {from} into {}", count(moves.len() + 1, "file"))
        }
        [only] if only.kind == MoveKind::Merge => format!("Merge {from} into {to}"),
        _ => format!("Move code from {from} to {to}"),
    }
}

/// The files that a move takes code from.
fn sources(step: &Move) -> impl Iterator<Item = &str> {
    let merged = step.from.iter().map(String::as_str).filter(|_| step.kind == MoveKind::Merge);
    step.symbols.iter().filter_map(|it| it.split_once("::")).map(|it| it.0).chain(merged)
}

impl Whole for Redesign {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn design(&self) -> Option<&Redesign> {
        Some(self)
    }

    fn branch(&self) -> String {
        let first = self.moves.iter().flat_map(sources).next().unwrap_or_default();
        format!("arrears/redesign/{}", arrears_model::wording::kebab(paths::stem(first), "code"))
    }

    fn body(&self) -> String {
        let line = |step: &Move| {
            let names = step.symbols.iter().filter_map(|it| it.split_once("::")).map(|it| it.1.to_owned());
            let what = if step.kind == MoveKind::Merge { step.from.clone() } else { names.collect() };
            Some(super::description::fill(&format!("{}: {}", step.to.as_ref()?, list_some(what, 4)), "- "))
        };
        format!(
            "{}\n\n{}",
            super::description::fill(&self.friction, ""),
            Vec::from_iter(self.moves.iter().filter_map(line)).join("\n")
        )
    }

    fn edit(&self, _: &Context<'_>, review: &Review) -> Result<Edit> {
        let Review { facts, snapshot, .. } = review;
        let relocation = Mover::new(arrears_facts::registry(), snapshot, facts)
            .carry_out(&self.moves)
            .map_err(|reason| {
                Error::new(
                    format!("{} cannot be patched: {reason}.", self.id),
                    "Make that change by hand, or run `arrears prospect` again if the code has changed.",
                )
            })?;
        let names = |all: Vec<&str>| {
            Some(list_some(all.into_iter().map(|it| format!("`{it}`")).collect(), 3))
                .filter(|it| !it.is_empty())
        };
        let hidden = self
            .moves
            .iter()
            .filter(|it| it.kind == MoveKind::Hide)
            .flat_map(|it| &it.symbols)
            .filter_map(|it| it.rsplit("::").next());
        let cautions = [
            names(relocation.guessed_mocks.iter().map(String::as_str).collect()).map(|it| format!("Several files now have a name that {it} patches. Each patch goes to the file that its test seems to be about.")),
            names(relocation.still_offered.iter().map(String::as_str).collect())
                .map(|it| format!("The old module still offers {it}, since others may get them there.")),
            names(hidden.collect()).map(|it| {
                format!("No other module needs {it} afterwards. The patch does not make them private.")
            }),
        ];
        Ok(Edit {
            changes: relocation.changes,
            cautions: cautions.into_iter().flatten().collect(),
            ..Edit::default()
        })
    }
}
