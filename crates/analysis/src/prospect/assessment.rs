//! What each cluster of friction costs, and their rank.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use arrears_model::wording::count;
use arrears_model::{
    Brief, CallerPattern, Candidate, Coverage, Degree, DependencyCategory, FileId, Frequency, Friction,
    Origin,
};

use super::structure::ItemId;
use super::{Ground, outside, stack};

const PATTERNS: usize = 5;
const LONGEST_SURFACE: usize = 12;

/// Scores, orders and numbers them. Ties go to what took more work, and then to what is harder to understand.
pub fn rank(candidates: &mut [Candidate]) {
    candidates.iter_mut().for_each(|it| it.score = it.leverage.points() * it.modification_friction.points());
    candidates.sort_by_key(|it| (it.track_only, Reverse((it.score, it.work, it.comprehension_friction))));
    candidates.iter_mut().zip(1..).for_each(|(it, rank)| it.id = format!("c{rank}"));
}

impl Ground<'_> {
    pub fn candidates(&self, frictions: &[Friction], clusters: &[Vec<String>]) -> Vec<Candidate> {
        let members = |ids: &Vec<String>| Vec::from_iter(frictions.iter().filter(|it| ids.contains(&it.id)));
        let mut all = Vec::from_iter(
            clusters.iter().map(members).filter(|it| !it.is_empty()).map(|it| self.assess(&it)),
        );
        rank(&mut all);
        all
    }

    pub fn assess(&self, points: &[&Friction]) -> Candidate {
        let (structure, lead) = (&self.structure, points[0]);
        let mut paths = Vec::new();
        points
            .iter()
            .flat_map(|it| &it.files)
            .for_each(|path| paths.extend((!paths.contains(path)).then(|| path.clone())));
        let files = self.ids(&paths);
        let items = self.items_in(&files);
        let lines: usize = files.iter().map(|&it| structure.facts.file(it).lines as usize).sum();
        let dependents = BTreeSet::from_iter(
            items
                .iter()
                .flat_map(|&it| structure.uses_of(it))
                .map(|it| it.file)
                .filter(|it| !files.contains(it)),
        )
        .len();
        let heat =
            points.iter().filter_map(|it| it.heat.as_ref()).max_by_key(|it| (it.commits, it.bug_fixes));

        // A change here reaches those that use it, and those that it has had to change with.
        let recent = self
            .timeline
            .as_ref()
            .map(|it| it.own(structure, lead.symptom, &self.ids(&lead.files)))
            .unwrap_or_default();
        let companions =
            super::tally(recent.iter().flat_map(|it| &it.files).filter(|it| !files.contains(it)))
                .values()
                .filter(|&&it| it >= 3)
                .count();
        let reach = Degree::of(dependents.max(companions) + files.len() - 1, 4, 12).max(Degree::of(
            heat.map_or(0, |it| it.bug_fixes),
            3,
            10,
        ));
        // The mean, rounded down: a slight fault in central code is no great lever.
        let leverage = Degree::ALL
            [(reach as usize + points.iter().map(|it| it.severity as usize).max().unwrap_or(0)) / 2];
        let modification = match &heat {
            None => Degree::of(dependents + files.len(), 5, 20),
            Some(heat)
                if heat.frequency == Frequency::Daily
                    || heat.frequency == Frequency::Weekly && heat.bug_fixes >= 5 =>
            {
                Degree::High
            }
            Some(heat)
                if heat.frequency == Frequency::Weekly
                    || heat.frequency == Frequency::Monthly && heat.bug_fixes > 0 =>
            {
                Degree::Medium
            }
            Some(_) => Degree::Low,
        };
        let comprehension = Degree::of(lines, 800, 2500).max(Degree::of(files.len(), 3, 7));
        let track_only = heat.as_ref().is_some_and(|heat| {
            modification == Degree::Low && heat.bug_fixes == 0
                || heat.frequency == Frequency::Rarely && comprehension > modification
        });
        let shift = match lead.genealogy.as_ref().map(|it| it.origin) {
            Some(Origin::IncompleteMigration | Origin::VestigialStructure) => Some(Degree::Low),
            Some(Origin::ForcedMarriage) => Some(Degree::Medium),
            Some(Origin::Accretion | Origin::OriginalSin) => Some(Degree::High),
            Some(Origin::Indeterminate) | None => None,
        };
        let size = Degree::of(lines, 500, 2000);
        let effort = shift.map_or(size, |toward| {
            Degree::ALL[(size as usize).saturating_add_signed(toward.cmp(&size) as isize)]
        });

        let calls = BTreeSet::from_iter(items.iter().filter_map(|&it| outside::reach(structure, it)));
        let category = calls.last().map_or(DependencyCategory::InProcess, |it| it.0);
        let stack = stack::in_use(structure, &Vec::from_iter(paths.iter().map(String::as_str)));
        Candidate {
            id: String::new(),
            title: lead.title.clone(),
            frictions: points.iter().map(|it| it.id.clone()).collect(),
            tag: if points.iter().any(|it| it.root_cause.is_some()) {
                Coverage::Full
            } else {
                Coverage::Limited
            },
            track_only,
            score: leverage.points() * modification.points(),
            work: heat.map_or(0, |it| it.commits + it.bug_fixes),
            leverage,
            modification_friction: modification,
            comprehension_friction: comprehension,
            effort,
            why_coupled: points
                .iter()
                .find_map(|it| it.root_cause.as_ref())
                .map_or_else(|| lead.evidence.join(" "), |it| it.statement.clone()),
            dependency_category: category,
            outside_calls: calls.iter().filter(|it| it.0 == category).map(|it| it.1.to_owned()).collect(),
            impact: format!(
                "{} in {}, used by {}.",
                count(lines, "line"),
                count(files.len(), "file"),
                count(dependents, "other file")
            ),
            framework_check: stack::native_solution(&stack, lead.symptom)
                .map_or("No framework in use is known to offer a solution.".to_owned(), |it| {
                    format!("It could use {it}.")
                }),
            cost_of_inaction: match heat {
                None => "Unknown without history.".to_owned(),
                Some(heat) if heat.commits == 0 => "No commit has changed it in six months.".to_owned(),
                Some(heat) => format!(
                    "In six months it took {} with {}.",
                    count(heat.commits, "commit"),
                    count(heat.bug_fixes, "bug fix")
                ),
            },
            brief: self.brief(&files, &items),
            files: paths,
        }
    }

    /// The items that each file outside uses.
    pub(super) fn callers(&self, files: &[FileId], items: &[ItemId]) -> BTreeMap<FileId, BTreeSet<ItemId>> {
        let mut callers = BTreeMap::<_, BTreeSet<_>>::new();
        for reference in
            items.iter().flat_map(|&it| self.structure.uses_of(it)).filter(|it| !files.contains(&it.file))
        {
            callers.entry(reference.file).or_default().insert(reference.to);
        }
        callers
    }

    fn brief(&self, files: &[FileId], items: &[ItemId]) -> Brief {
        let (structure, callers) = (&self.structure, self.callers(files, items));
        let mut patterns = BTreeMap::<_, Vec<_>>::new();
        callers.iter().for_each(|(&file, used)| {
            patterns.entry(used).or_default().push(structure.path(file).to_owned())
        });
        let mut patterns = Vec::from_iter(patterns);
        patterns.sort_by_key(|(used, callers)| Reverse((callers.len(), used.len())));
        let names =
            |items: &BTreeSet<ItemId>| items.iter().map(|&it| structure.items[it].name.clone()).collect();
        let describe = |&file: &FileId| {
            let own = items.iter().filter(|&&it| structure.items[it].file == file).count();
            format!(
                "`{}`: {}, {}",
                structure.path(file),
                count(structure.facts.file(file).lines as usize, "line"),
                count(own, "item")
            )
        };
        Brief {
            public_surface: super::commonest(callers.values().flatten())
                .into_iter()
                .take(LONGEST_SURFACE)
                .map(|&it| structure.key(it))
                .collect(),
            caller_patterns: patterns
                .into_iter()
                .take(PATTERNS)
                .map(|(used, callers)| CallerPattern { uses: names(used), callers })
                .collect(),
            structure: files.iter().map(describe).collect(),
        }
    }
}
