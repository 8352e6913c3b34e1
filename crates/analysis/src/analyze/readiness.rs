//! The scores, risks and conditions of a change that has been made.

use arrears_model::analyze::{Dimension, Risk, Score};
use arrears_model::wording::{count, list_some};
use arrears_model::{Claim, Degree, Weights};

use super::scores::{LONG_FUNCTION, Sheet, between, fade, grow};
use super::subject::Change;
use super::{Footprint, some};
use crate::cluster::materiality;

/// No one measure of a diff is enough to rule it out.
const LEAST: f64 = 25.0;
/// A file that a diff leaves out is a condition if it came along in this many commits, and in this share of them.
const HABIT: (usize, f64) = (5, 0.8);
const MOST_OF_A_KIND: usize = 3;

fn ids(claims: &[Claim]) -> String {
    some(claims.iter().map(|it| it.id.short()))
}

impl Footprint<'_> {
    pub(super) fn score_change(&self, change: &Change, mut sheet: Sheet) -> Score {
        let floored = |points: f64| between(LEAST, 100.0, points);
        let size = format!("It adds and removes {} of the product.", count(change.lines, "line"));
        match sheet.dimension() {
            Dimension::Feasibility => {
                let missed = self.companions();
                let evidence = match &missed[..] {
                    [] => "It leaves out no file that usually changes with its own.".to_owned(),
                    _ => format!(
                        "It leaves out {}, which usually changed with its files.",
                        some(missed.iter().map(|it| &it.path))
                    ),
                };
                match self.terrain.history() {
                    Some(_) => sheet.part("companions", (floored(fade(missed.len(), 3)), 1), evidence, None),
                    None => sheet.lack("Without history, the files that usually change with it are unknown."),
                }
                self.tests_part(&mut sheet, LEAST);
            }
            Dimension::Impact if change.paid.is_empty() => {
                let reason =
                    "It ends no finding of `collect`, and its worth to users is its author's to judge.";
                return Score { applicable: false, ..Score::unscored(Dimension::Impact, reason) };
            }
            Dimension::Impact => {
                let weight =
                    change.paid.iter().map(|it| materiality(&it.burden, &Weights::default())).sum::<f64>();
                let lines = count(change.paid.iter().map(|it| it.burden.lines as usize).sum(), "line");
                let evidence = format!(
                    "It ends {} of `collect`, for {lines}: {}.",
                    count(change.paid.len(), "claim"),
                    ids(&change.paid)
                );
                // Paying a little debt must not count against a change that would pass without.
                sheet.part("debt", (between(70.0, 100.0, grow(weight as usize, 50)), 1), evidence, None);
            }
            Dimension::Risk => {
                sheet.part("size", (floored(fade(change.lines, 200)), 1), size, None);
                self.risks_of(change).into_iter().for_each(|it| sheet.lack(it.description));
            }
            Dimension::Complexity => {
                let modules = self.modules();
                let evidence = format!("It changes declarations in {}.", count(modules.len(), "module"));
                sheet.part("modules", (floored(fade(modules.len().saturating_sub(1), 8)), 1), evidence, None);
                let cycles = Some(self.new_cycles(change).join(" ")).filter(|it| !it.is_empty());
                let evidence = cycles.unwrap_or("It closes no circle of imports.".to_owned());
                sheet.part("cycles", (floored(fade(change.cycles.len(), 1)), 1), evidence, None);
            }
            Dimension::Maintainability | Dimension::Alignment => {
                let grown = some(change.grown.iter().map(|&it| self.terrain.facts.qualified_name(it)));
                let evidence = format!(
                    "It takes {} over {LONG_FUNCTION} lines.",
                    if grown.is_empty() { "no function" } else { &grown }
                );
                sheet.part("clarity", (floored(fade(change.grown.len(), 2)), 1), evidence, None);
                let evidence = match &change.incurred[..] {
                    [] => "It brings no finding of `collect`.".to_owned(),
                    all => format!("It brings {} of `collect`: {}.", count(all.len(), "claim"), ids(all)),
                };
                sheet.part("debt", (floored(fade(change.incurred.len(), 3)), 1), evidence, None);
            }
        }
        sheet.finish()
    }

    fn new_cycles(&self, change: &Change) -> Vec<String> {
        let first = change.cycles.iter().take(MOST_OF_A_KIND);
        first
            .map(|it| format!("`{}` now imports `{}`, whose imports lead back to it.", it.file, it.target))
            .collect()
    }

    /// The worst first.
    pub(super) fn risks_of(&self, change: &Change) -> Vec<Risk> {
        let risk = |description, probability, impact, mitigation: &str| Risk {
            description,
            probability,
            impact,
            mitigation: mitigation.to_owned(),
        };
        let guards = change.guards.iter().take(MOST_OF_A_KIND).map(|it| {
            let description =
                format!("It {} {}:{}: `{}`", it.note, it.file, it.line, it.code.replace('`', "'"));
            risk(description, Degree::Medium, Degree::High, "Say what takes its place.")
        });
        let broken = change
            .broken
            .iter()
            .take(MOST_OF_A_KIND)
            .map(|it| risk(it.clone(), Degree::High, Degree::High, "It takes a major release."));
        let untested = self.untested_functions().filter(|it| !it.is_empty()).map(|untested| {
            let names =
                list_some(untested.iter().map(|&it| format!("`{}`", self.terrain.name(it))).collect(), 3);
            let probability = Degree::of(100 * untested.len() / self.functions.len(), 10, 50);
            risk(
                format!("No test reaches {names}, which it changes."),
                probability,
                Degree::of(self.reach(), 12, 60),
                "Add a test.",
            )
        });
        broken.chain(guards).chain(untested).collect()
    }

    /// What a person has to look at before a diff is ready, whatever its scores.
    pub fn conditions(&self) -> Vec<String> {
        let Some(change) = self.subject.change() else { return Vec::new() };
        let grave = self
            .risks_of(change)
            .into_iter()
            .take(change.broken.len().min(MOST_OF_A_KIND) + change.guards.len().min(MOST_OF_A_KIND));
        let habits = self
            .companions()
            .into_iter()
            .filter(|it| it.together >= HABIT.0 && it.together as f64 >= HABIT.1 * it.commits as f64);
        let missed = habits.take(MOST_OF_A_KIND).map(|it| {
            format!(
                "It leaves out `{}`, which changed in {} of the last {} commits to `{}`.",
                it.path, it.together, it.commits, it.with
            )
        });
        grave.map(|it| it.description).chain(self.new_cycles(change)).chain(missed).collect()
    }
}
