//! Finds friction. A new symptom is a function and one line in [`ALL`].

mod co_change;
mod cycles;
pub(super) mod leaks;
mod migration;
mod overload;
mod patching;
mod scattering;
pub(super) mod shallow;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use arrears_model::{Area, Degree, FileId, Focus, Friction, FrictionType, Symptom, Trajectory, Trend, paths};

use super::structure::ItemId;
use super::{Archive, Ground};

const ALL: &[fn(&Ground) -> Vec<Point>] = &[
    co_change::find,
    cycles::find,
    cycles::shared_state,
    leaks::reaching_in,
    leaks::sequences,
    overload::find,
    patching::find,
    scattering::find,
    shallow::forwarding,
    shallow::fragments,
];
pub(super) const MOST: usize = 8;
/// So that no symptom and no file crowds out the others.
const MOST_ALIKE: usize = 3;
/// But large files that are much worked on have more room.
const MOST_OVERLOADED: usize = 5;
const MOST_ON_A_FILE: usize = 2;
/// Enough to put a Low point before a High one that changes as often.
const FAVOUR: u32 = 4;
const FEWEST_FOR_A_MAP: usize = 20;
const CONTAINERS: &[&str] = &["apps", "cmd", "crates", "internal", "lib", "libs", "packages", "pkg", "src"];

pub struct Point {
    symptom: Symptom,
    title: String,
    topic: String,
    /// How far past the least that counts it is. Twice that is Medium, and four times High.
    excess: f64,
    files: Vec<FileId>,
    items: Vec<ItemId>,
    evidence: Vec<String>,
}

fn excess(value: usize, least: usize) -> f64 {
    value as f64 / least as f64
}

fn is_favoured(focus: Focus, kind: FrictionType) -> bool {
    use FrictionType::*;
    match focus {
        Focus::Testability => kind == TestabilityBarrier,
        Focus::Coupling => matches!(kind, Coupling | ScatteredDomain),
        Focus::Complexity => matches!(kind, Other | ScatteredDomain),
        Focus::Depth => matches!(kind, ShallowModules | LeakyAbstraction),
    }
}

/// Severity times frequency.
pub(super) fn standing(friction: &Friction, focus: Option<Focus>) -> u32 {
    let favour = if focus.is_some_and(|it| is_favoured(it, friction.kind)) { FAVOUR } else { 1 };
    friction.severity.points() * friction.heat.as_ref().map_or(1, |it| it.frequency as u32 + 1) * favour
}

impl Ground<'_> {
    /// The points whose most central file is within `path`, by severity times frequency.
    pub fn explore(&self, path: &str, focus: Option<Focus>, archive: Option<&dyn Archive>) -> Vec<Friction> {
        let structure = &self.structure;
        let points = ALL
            .iter()
            .flat_map(|find| find(self))
            .chain(archive.into_iter().flat_map(|it| migration::find(self, it)))
            .filter(|it| paths::is_within(structure.path(it.files[0]), path));
        let mut ranked = Vec::from_iter(points.map(|point| {
            let heat = self.timeline.as_ref().and_then(|it| it.heat(structure, point.symptom, &point.files));
            let (kind, severity) = (point.symptom.friction_type(), Degree::of(point.excess as usize, 2, 4));
            let friction = Friction {
                id: String::new(),
                kind,
                symptom: point.symptom,
                title: point.title,
                topic: point.topic,
                severity,
                files: point.files.iter().map(|&it| structure.path(it).to_owned()).collect(),
                symbols: point.items.iter().map(|&it| structure.key(it)).collect(),
                evidence: point.evidence,
                heat,
                functions: Vec::new(),
                trajectory: Trajectory { status: Trend::New, runs: 1, was_track_only: false },
                genealogy: None,
                root_cause: None,
            };
            (point.excess, friction)
        }));
        let rank = |(excess, friction): &(f64, Friction)| {
            let work = friction.heat.as_ref().map_or(0, |it| it.commits + it.bug_fixes);
            Reverse((
                standing(friction, focus),
                (excess.min(8.0) * (1 + work) as f64 * 100.0) as u64,
                (excess * 100.0) as u64,
            ))
        };
        ranked.sort_by_key(rank);
        // It takes parsing old versions, so only those that could be kept are narrowed.
        if let Some(archive) = archive {
            ranked.iter_mut().take(2 * MOST).for_each(|it| _ = self.narrow_heat(&mut it.1, archive));
            ranked.sort_by_key(rank);
        }
        let mut kept = Vec::<Friction>::new();
        for (_, friction) in ranked {
            let alike = || kept.iter().filter(|it| it.symptom == friction.symptom);
            let is_repeat = |other: &Friction| {
                other.kind == friction.kind
                    && 2 * friction.files.iter().filter(|it| other.files.contains(it)).count()
                        > friction.files.len()
            };
            if kept.len() < MOST
                && alike().count()
                    < if friction.symptom == Symptom::Overload { MOST_OVERLOADED } else { MOST_ALIKE }
                && kept.iter().filter(|it| it.files[0] == friction.files[0]).count() < MOST_ON_A_FILE
                && !kept.iter().any(is_repeat)
            {
                kept.push(Friction { id: format!("f{}", kept.len() + 1), ..friction });
            }
        }
        archive
            .into_iter()
            .for_each(|archive| kept.iter_mut().for_each(|it| _ = self.add_hot_functions(it, archive)));
        kept
    }

    /// The busiest first, if there are enough to need a map.
    pub fn heat_map(&self, path: &str, frictions: &[Friction]) -> Vec<Area> {
        let files = self.files_within(path);
        // Folders such as `src` and `packages` hold the top-level modules, and are none themselves.
        let area = |file: &str| {
            let holds_others = |folder: &str| {
                folder == path
                    || paths::is_within(path, folder)
                    || CONTAINERS.contains(&paths::file_name(folder))
                    || files.iter().all(|it| paths::is_within(it, folder))
            };
            let folders = Vec::from_iter(paths::ancestors(paths::parent(file)));
            folders.into_iter().rev().find(|it| !holds_others(it)).map(str::to_owned)
        };
        let folders = BTreeSet::from_iter(files.iter().map(|it| paths::parent(it)));
        let areas = BTreeSet::from_iter(folders.into_iter().filter_map(|it| area(&format!("{it}/-"))));
        let describe = |area: &String| {
            let own = self.ids(&Vec::from_iter(self.files_within(area)));
            let is_here = |it: &&Friction| it.files.iter().any(|file| paths::is_within(file, area));
            Area {
                path: area.clone(),
                files: own.len(),
                commits: self.timeline.as_ref().map_or(0, |it| it.recent(&own).len()),
                frictions: frictions.iter().filter(is_here).map(|it| it.id.clone()).collect(),
            }
        };
        let mut map = Vec::from_iter(areas.iter().filter(|_| areas.len() >= FEWEST_FOR_A_MAP).map(describe));
        map.sort_by_key(|it| Reverse((it.commits, it.files)));
        map
    }
}
