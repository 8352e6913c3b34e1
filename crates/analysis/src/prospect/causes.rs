//! Competing explanations of a friction point, each with a test that can falsify it.

use std::collections::BTreeSet;

use arrears_model::wording::count;
use arrears_model::{CauseType, FileId, Friction, Hypothesis, RootCause, Symptom};

use super::structure::ItemId;
use super::symptoms::shallow::forwarded;
use super::{Ground, design, ranked, stack, tally};

struct Case<'a> {
    ground: &'a Ground<'a>,
    files: Vec<FileId>,
    heart: Vec<ItemId>,
    all: Vec<ItemId>,
}

impl Ground<'_> {
    pub fn root_cause(&self, friction: &Friction) -> RootCause {
        let files = self.ids(&friction.files);
        let case = Case { ground: self, heart: self.heart_of(friction), all: self.items_in(&files), files };
        let hypotheses = match friction.symptom {
            Symptom::CoChange => vec![case.one_thing(), case.misplaced(), case.unguarded()],
            Symptom::Cycle => vec![case.misplaced(), case.one_thing(), case.reaches_back()],
            Symptom::Scattering => {
                vec![case.misplaced(), case.one_thing(), case.unguarded()]
            }
            Symptom::Forwarding | Symptom::Fragments => vec![case.hides_nothing(), case.misplaced()],
            Symptom::Overload => vec![case.misplaced(), case.several_things()],
            Symptom::Patching | Symptom::SharedState => {
                vec![case.reached_for(), case.misplaced(), case.unguarded()]
            }
            Symptom::ReachingIn | Symptom::StalledMigration | Symptom::Judged => {
                vec![case.misplaced(), case.unguarded()]
            }
            Symptom::RepeatedSequence => vec![case.reached_for(), case.misplaced()],
        };
        let found = hypotheses.iter().find(|it| it.survives == Some(true));
        let kind = found.map_or(CauseType::Other, |it| it.kind);
        let pattern_fix = match (kind, friction.symptom) {
            (CauseType::MissingPattern, Symptom::RepeatedSequence) => {
                Some("Offer the sequence as one operation.")
            }
            (CauseType::MissingPattern, _) => Some("Hand the dependency to the code that needs it."),
            (CauseType::WrongAbstraction, _) => Some("Draw the modules around what changes together."),
            (CauseType::AbsentBoundary, _) => Some("Put a narrow interface at the seam."),
            (CauseType::MisalignedOwnership, _) => Some("Move the code to the module that it works for."),
            (CauseType::Other, _) => None,
        };
        let stack =
            stack::in_use(&self.structure, &Vec::from_iter(friction.files.iter().map(String::as_str)));
        RootCause {
            kind,
            statement: found.map_or(
                "No hypothesis survived its test, so a design can only treat symptoms.".to_owned(),
                |it| format!("{} {}", it.statement, it.result),
            ),
            pattern_fix: pattern_fix.map(str::to_owned),
            framework_solution: stack::native_solution(&stack, friction.symptom),
            hypotheses,
        }
    }
}

impl Case<'_> {
    /// `result` is `None` if the test cannot be run.
    fn tested(kind: CauseType, statement: &str, test: &str, result: Option<(bool, String)>) -> Hypothesis {
        let (survives, result) = result
            .map_or((None, "There is nothing to measure it by.".to_owned()), |(holds, text)| {
                (Some(holds), text)
            });
        Hypothesis { kind, statement: statement.to_owned(), test: test.to_owned(), result, survives }
    }

    fn one_thing(&self) -> Hypothesis {
        let others =
            self.ground.timeline.as_ref().map(|it| it.this_year(&self.files[1..])).filter(|it| it.len() >= 3);
        let result = others.map(|all| {
            let shared = all.iter().filter(|it| it.files.contains(&self.files[0])).count();
            let name = self.ground.file_name(self.files[0]);
            (
                3 * shared >= 2 * all.len(),
                format!(
                    "In a year, {shared} of the {} to the others changed {name} too.",
                    count(all.len(), "commit")
                ),
            )
        });
        Self::tested(
            CauseType::WrongAbstraction,
            "These files are one thing, cut in the wrong place.",
            "False if over a third of the commits to the others leave the central file alone.",
            result,
        )
    }

    fn reaches_back(&self) -> Hypothesis {
        let structure = &self.ground.structure;
        let uses = self
            .heart
            .iter()
            .flat_map(|&it| structure.uses_of(it))
            .filter(|it| structure.crosses(it) && self.files.contains(&it.file));
        let most = tally(
            BTreeSet::from_iter(uses.map(|it| (structure.home(it.from), it.symbol)))
                .into_iter()
                .map(|it| it.0),
        )
        .into_values()
        .max()
        .unwrap_or(0);
        let result = (most <= 15, format!("None needs more than {}.", count(most, "name")));
        Self::tested(
            CauseType::MissingPattern,
            "Modules name those that use them, where they could be handed what they need.",
            "False if one of them needs over 15 names, too many for an interface.",
            Some(result),
        )
    }

    fn misplaced(&self) -> Hypothesis {
        let structure = &self.ground.structure;
        let is_astray = |&item: &ItemId| {
            let others = structure
                .uses_of(item)
                .map(|it| it.from)
                .chain(structure.uses_by(item).iter().map(|it| it.to));
            let ties = tally(others.map(|it| structure.home(it)));
            let at_home = ties.get(&structure.home(item)).copied().unwrap_or(0);
            let total: usize = ties.values().sum();
            ranked(ties)
                .first()
                .is_some_and(|&(_, most)| most >= 2 && most > 2 * at_home && 3 * most >= 2 * total)
        };
        let astray = Vec::from_iter(self.heart.iter().copied().filter(is_astray));
        let examples = if astray.is_empty() {
            String::new()
        } else {
            format!(": {}", self.ground.some_of(astray.iter().copied()))
        };
        let result = (!self.heart.is_empty()).then(|| {
            (
                3 * astray.len() >= self.heart.len(),
                format!("That is so for {} of {}{examples}.", astray.len(), count(self.heart.len(), "item")),
            )
        });
        Self::tested(
            CauseType::MisalignedOwnership,
            "Code lives apart from the module that it works with.",
            "False if under a third of the items at its heart have two thirds of their references with one other module.",
            result,
        )
    }

    fn unguarded(&self) -> Hypothesis {
        let structure = &self.ground.structure;
        let used = self.all.iter().filter(|&&it| !structure.users_of(it).is_empty()).count();
        let result = (!self.all.is_empty()).then(|| {
            (
                used >= 5 && 3 * used >= self.all.len(),
                format!("Other modules use {used} of its {}.", count(self.all.len(), "item")),
            )
        });
        Self::tested(
            CauseType::AbsentBoundary,
            "No interface stands between this code and its users.",
            "False if other modules use under a third of its items, or fewer than five.",
            result,
        )
    }

    fn several_things(&self) -> Hypothesis {
        let units = Vec::from_iter(self.all.iter().map(|&it| vec![it]));
        let groups =
            design::groups(&self.ground.structure, &units, &[]).into_iter().filter(|it| it.1).count();
        let result = (groups >= 2, format!("Its declarations fall into {}.", count(groups, "group")));
        Self::tested(
            CauseType::AbsentBoundary,
            "Separate concerns share a file with no boundary between them.",
            "False unless its items fall into two or more groups of 60 lines, each with more ties inside than out.",
            Some(result),
        )
    }

    fn reached_for(&self) -> Hypothesis {
        let structure = &self.ground.structure;
        let users = BTreeSet::from_iter(
            self.heart
                .iter()
                .flat_map(|&it| structure.uses_of(it))
                .map(|it| it.from)
                .filter(|it| !self.heart.contains(it)),
        );
        let result = (
            users.len() >= 3,
            format!(
                "{} name {} directly.",
                count(users.len(), "item"),
                self.ground.some_of(self.heart.iter().copied())
            ),
        );
        Self::tested(
            CauseType::MissingPattern,
            "Each caller does for itself what should be done for it.",
            "False if fewer than three items use it directly.",
            Some(result),
        )
    }

    fn hides_nothing(&self) -> Hypothesis {
        let (structure, passing) = (&self.ground.structure, forwarded(&self.ground.structure));
        let is_thin = |&&item: &&ItemId| {
            structure.items[item].lines <= 10
                || passing.get(&item).is_some_and(|(targets, total)| 2 * targets.len() > *total)
        };
        let thin = self.heart.iter().filter(is_thin).count();
        let result = (
            2 * thin >= self.heart.len(),
            format!("{thin} of {} are that thin.", count(self.heart.len(), "item")),
        );
        Self::tested(
            CauseType::WrongAbstraction,
            "These modules hide nothing that their callers do not know.",
            "False if most of their interface has over ten lines of its own behind it.",
            Some(result),
        )
    }
}
