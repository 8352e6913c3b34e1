//! Which designs are worth offering, which is recommended, and what is left to a person when there is none.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use arrears_model::wording::number;
use arrears_model::{Candidate, Constraint, Degree, Design, Friction, Measure, MoveKind, Symptom};

use super::site::Site;

impl Site<'_> {
    /// Whether it changes the code that the friction names, and gains enough to repay that.
    pub fn is_worthwhile(&self, design: &Design, measure: Measure) -> bool {
        let (structure, before) = (self.structure, design.before.get(measure).unwrap_or(0.0));
        let named = BTreeSet::from_iter(self.heart.iter().map(|&it| structure.key(it)));
        let is_central = |path: &String| {
            *path == structure.modules[self.centre()].path || path == structure.path(self.files[0])
        };
        let touches_it = design.moves.iter().filter(|it| it.kind != MoveKind::Hide).any(|step| {
            step.symbols.iter().any(|it| named.contains(it))
                || step.from.iter().chain(&step.to).any(is_central)
        });
        let size = self.lines(&self.items) as f64;
        let least = match measure {
            Measure::LinesPerCommit | Measure::LargestModule => size / 4.0,
            Measure::ModulesPerCommit => (before / 7.0).max(0.25),
            Measure::Cycles => (self.modules.len().saturating_sub(1) as f64 / 2.0).max(1.0),
            Measure::HardWiredUses => before / 2.0,
            Measure::CrossModuleReferences => 3.0,
            _ => 1.0,
        };
        touches_it && design.leverage >= least && design.leverage > 0.0 && !adds_a_cycle(design)
    }

    /// What a person would have to settle before any code could move.
    fn open_question(&self, lead: &Friction) -> String {
        let (ground, structure) = (self.ground, self.structure);
        let (names, file) = (ground.some_of(self.heart.iter().copied()), ground.file_name(self.files[0]));
        match self.symptom {
            _ if let Some(language) = self.unparsed_language() => format!("what can move. arrears does not parse {language}, and knows only its history"),
            Symptom::Overload => {
                let largest = self.items.iter().copied().max_by_key(|&it| structure.items[it].lines).filter(|&it| 2 * structure.items[it].lines > self.lines(&self.items));
                let hottest = lead.functions.first().filter(|it| largest.is_none_or(|item| structure.items[item].name != it.name)).map(|it| format!(", starting with `{}`", it.name)).unwrap_or_default();
                let anchored = self.division.iter().flat_map(|it| &it.pieces).filter_map(|it| Some((it.names.first()?, it.anchor.as_ref()?, self.lines(&self.items_named(self.files[0], &it.names)))));
                let stuck = anchored.clone().map(|it| it.2).sum::<usize>();
                match (largest, anchored.max_by_key(|it| it.2), &self.obstacle) {
                    (Some(item), ..) => format!("how to take apart {}, which is {} of its lines{hottest}", if structure.items[item].name == "default" { "its default export".to_owned() } else { structure.code(item) }, number(structure.items[item].lines)),
                    (_, _, Some(obstacle)) => format!("how to divide {file} by hand: {obstacle}"),
                    (_, Some((name, reason, _)), _) if 4 * stuck > self.lines(&self.items) => format!("how to move declarations such as `{name}`, which has to stay since {reason}"),
                    _ => format!("which concerns {file} holds, since no groups of it stand apart from the code that changes{hottest}"),
                }
            }
            Symptom::Cycle => format!("which side owns {names}, or how the other can be handed them"),
            Symptom::CoChange | Symptom::Scattering => "whether one of these files can be derived from another, or whether they are layers that are meant to change together".to_owned(),
            Symptom::Patching => format!("what tests should be given in place of {names}"),
            Symptom::SharedState => format!("who owns {names}"),
            Symptom::StalledMigration => "whether to finish the move or to undo it".to_owned(),
            _ => format!("what {file} should offer, and what it should hide"),
        }
    }

    /// The ID of a design, and the reason.
    pub fn recommend(
        &self,
        designs: &[Design],
        measure: Measure,
        candidate: &Candidate,
        lead: &Friction,
    ) -> (String, String) {
        let best = |parts: usize| best(designs.iter().filter(|it| it.constraints.len() == parts));
        let Some(single) = best(1) else {
            let has_others = designs.iter().any(|it| !it.moves.is_empty());
            let others = if has_others { " What is shown takes new code or much work by hand." } else { "" };
            return (
                "nothing".to_owned(),
                format!(
                    "There is no mechanical redesign.{others} A person would have to decide {}.",
                    self.open_question(lead)
                ),
            );
        };
        if candidate.track_only {
            return ("nothing".to_owned(), "It changes too seldom to repay a redesign.".to_owned());
        }
        // Twice the work has to buy clearly more.
        let chosen = best(2)
            .filter(|it| it.leverage >= 1.5 * single.leverage && it.has_patch >= single.has_patch)
            .unwrap_or(single);
        let [before, after] = [chosen.before, chosen.after].map(|it| it.show(measure));
        let cause =
            if chosen.addresses_root_cause == Some(true) { ", and addresses the root cause" } else { "" };
        (chosen.id.clone(), format!("It takes the {} from {before} to {after}{cause}.", measure.title()))
    }
}

/// The parts of a file inherit the circles that it was on, and its patch has checked the order in which they load.
fn adds_a_cycle(design: &Design) -> bool {
    design.worsens.contains(&Measure::Cycles)
        && !(design.has_patch && design.constraints == [Constraint::MostFlexible])
}

/// The one that most helps, of those that have a patch, take little work and no new code, or are a judge's. Among those within a
/// third of it, the patch, the root cause, the effort and the other measures decide.
pub fn best<'d>(designs: impl Iterator<Item = &'d Design>) -> Option<&'d Design> {
    let is_feasible = |it: &&Design| {
        let takes_new_code = it.moves.iter().any(|it| matches!(it.kind, MoveKind::Invert | MoveKind::Wrap));
        it.has_patch || it.effort == Degree::Low && !takes_new_code || it.rationale.is_some()
    };
    let sound =
        Vec::from_iter(designs.filter(is_feasible).filter(|it| it.leverage > 0.0 && !adds_a_cycle(it)));
    let most = sound.iter().map(|it| it.leverage).fold(0.0, f64::max);
    let standing = |it: &&Design| {
        let balance = it.improves.len() as i64 - it.worsens.len() as i64;
        (
            it.has_patch,
            it.addresses_root_cause == Some(true),
            Reverse(it.effort),
            balance,
            (it.leverage * 100.0) as i64,
            Reverse(it.lines_changed),
        )
    };
    sound.into_iter().rev().filter(|it| 3.0 * it.leverage >= 2.0 * most).max_by_key(standing)
}

/// Whether one design only does some of what another does, wherever each puts it.
pub fn is_subset(one: &Design, other: &Design) -> bool {
    let parts = |design: &Design| {
        let steps = design.moves.iter().filter(|it| it.kind != MoveKind::Hide);
        BTreeSet::from_iter(steps.flat_map(|step| {
            let to = step.to.clone().filter(|_| step.kind != MoveKind::Split);
            let subjects =
                step.symbols.iter().chain(step.from.iter().filter(|_| step.kind != MoveKind::Split));
            subjects.map(move |it| (step.kind, it.clone(), to.clone()))
        }))
    };
    parts(one).is_subset(&parts(other))
}
