//! What a judge needs to look for friction, and how a point that it saw joins those that were measured.

use std::cmp::Reverse;

use arrears_model::{Degree, FileHeat, Focus, Friction, FrictionType, Symptom, Trajectory, Trend, paths};

use super::symptoms::{MOST, standing};
use super::{Ground, commonest};

pub struct JudgedFriction {
    pub kind: FrictionType,
    pub severity: Degree,
    pub title: String,
    pub topic: String,
    pub evidence: String,
    /// Paths with a line, the most central first.
    pub places: Vec<(String, u32)>,
}

impl<'a> Ground<'a> {
    /// Without history, the largest come first.
    pub fn busiest_files(&self, path: &str) -> Vec<FileHeat> {
        let mut files = self.ids(&self.files_within(path));
        files.sort_by_key(|&it| Reverse(self.structure.facts.file(it).lines));
        let unknown = || {
            files
                .iter()
                .map(|&it| FileHeat { path: self.structure.path(it).to_owned(), commits: 0, bug_fixes: 0 })
                .collect()
        };
        self.timeline
            .as_ref()
            .and_then(|it| it.heat(&self.structure, Symptom::Judged, &files))
            .map_or_else(unknown, |it| it.files)
    }

    /// The path and the first and last line of each declaration at its heart, and then of each of its files.
    pub fn places_of(&self, friction: &Friction) -> Vec<(&'a str, u32, u32)> {
        let (structure, facts) = (&self.structure, self.structure.facts);
        let symbols = self
            .heart_of(friction)
            .into_iter()
            .filter_map(|it| structure.items[it].symbol)
            .map(|it| facts.symbol(it));
        let declarations =
            symbols.map(|it| (structure.path(it.file), it.extent.start_line, it.extent.end_line));
        declarations
            .chain(
                self.ids(&friction.files).into_iter().map(|it| (structure.path(it), 1, facts.file(it).lines)),
            )
            .collect()
    }

    /// It takes its rank, and may push the last point out. False unless it centres on the product's code within `path`.
    pub fn add_judged(
        &self,
        frictions: &mut Vec<Friction>,
        judged: JudgedFriction,
        path: &str,
        focus: Option<Focus>,
    ) -> bool {
        let (structure, facts) = (&self.structure, self.structure.facts);
        let places = Vec::from_iter(
            judged.places.iter().filter_map(|(path, line)| Some((*self.ids(&[path]).first()?, *line))),
        );
        let Some(&(centre, _)) = places.first().filter(|it| paths::is_within(structure.path(it.0), path))
        else {
            return false;
        };
        let mut files = commonest(places.iter().map(|it| it.0));
        files.sort_by_key(|&it| it != centre);
        let items = places.iter().filter_map(|&(file, line)| {
            let holds = |&it: &_| {
                (facts.symbol(it).extent.start_line..=facts.symbol(it).extent.end_line).contains(&line)
            };
            structure.item_of(facts.file(file).symbol_ids().filter(holds).last()?)
        });
        let friction = Friction {
            id: String::new(),
            kind: judged.kind,
            symptom: Symptom::Judged,
            title: judged.title,
            topic: judged.topic,
            severity: judged.severity,
            files: files.iter().map(|&it| structure.path(it).to_owned()).collect(),
            symbols: commonest(items).into_iter().map(|it| structure.key(it)).collect(),
            evidence: vec![judged.evidence],
            functions: Vec::new(),
            heat: self.timeline.as_ref().and_then(|it| it.heat(structure, Symptom::Judged, &files)),
            trajectory: Trajectory { status: Trend::New, runs: 1, was_track_only: false },
            genealogy: None,
            root_cause: None,
        };
        // A tie goes to what was measured.
        let at = frictions.partition_point(|it| standing(it, focus) >= standing(&friction, focus));
        frictions.insert(at, friction);
        frictions.truncate(MOST);
        frictions.iter_mut().zip(1..).for_each(|(it, rank)| it.id = format!("f{rank}"));
        true
    }
}
