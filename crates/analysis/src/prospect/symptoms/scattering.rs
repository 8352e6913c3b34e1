//! One concept in several folders that change together, none of which owns it.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::wording::{count, list_some};
use arrears_model::{FileId, Symptom, paths};

use super::{Point, excess};
use crate::prospect::names::concepts;
use crate::prospect::{Ground, ranked, tally};

const FEWEST_FOLDERS: usize = 3;
const FEWEST_COMMITS: usize = 2;
const MOST_FILES: usize = 10;

pub fn find(ground: &Ground) -> Vec<Point> {
    let (structure, Some(timeline)) = (&ground.structure, &ground.timeline) else { return Vec::new() };
    let mut named = BTreeMap::<_, Vec<FileId>>::new();
    for file in structure.files().filter(|&it| !structure.is_table(it)) {
        concepts(paths::stem(structure.path(file)))
            .into_iter()
            .for_each(|word| named.entry(word).or_default().push(file));
    }
    let folder = |file: &FileId| paths::parent(structure.path(*file));
    let point = |(word, all): (String, Vec<FileId>)| {
        let folders = tally(all.iter().map(folder));
        if folders.len() < FEWEST_FOLDERS || folders.values().any(|&files| 3 * files > 2 * all.len()) {
            return None;
        }
        let changes = timeline.this_year(&all);
        let own = |files: &[FileId]| Vec::from_iter(files.iter().copied().filter(|it| all.contains(it)));
        let wide = Vec::from_iter(
            changes
                .iter()
                .map(|it| own(&it.files))
                .filter(|it| tally(it.iter().map(folder)).len() >= FEWEST_FOLDERS),
        );
        let files = Vec::from_iter(
            ranked(tally(wide.iter().flatten().copied()))
                .into_iter()
                .filter(|it| it.1 >= FEWEST_COMMITS)
                .map(|it| it.0)
                .take(MOST_FILES),
        );
        let folders = BTreeSet::from_iter(files.iter().map(folder));
        if folders.len() < FEWEST_FOLDERS {
            return None;
        }
        // Items of one name that never refer to each other follow a convention, and share no concept.
        let between = structure.references.iter().filter(|it| {
            structure.crosses(it) && files.contains(&it.file) && files.contains(&structure.items[it.to].file)
        });
        let ties = ranked(tally(between.map(|it| it.to)));
        let is_parsed = structure.facts.file(*files.first()?).language.is_some();
        if is_parsed && ties.is_empty() {
            return None;
        }
        let wide_fixes = changes
            .iter()
            .filter(|it| {
                it.commit.is_bug_fix() && tally(own(&it.files).iter().map(folder)).len() >= FEWEST_FOLDERS
            })
            .count();
        let mut evidence = vec![format!(
            "In a year, {} of the {} to files named for it spanned at least three folders, {wide_fixes} to fix a bug. It lives in {}.",
            wide.len(),
            count(changes.len(), "commit"),
            list_some(files.iter().map(|&it| ground.file_name(it)).collect(), 4)
        )];
        evidence.extend(
            is_parsed.then(|| format!("They are tied by {}.", ground.some_of(ties.iter().map(|it| it.0)))),
        );
        Some(Point {
            symptom: Symptom::Scattering,
            title: format!("`{word}` is spread over {}", count(folders.len(), "folder")),
            topic: word,
            // A feature is meant to cross the layers, and a fix is not.
            excess: excess(wide_fixes, FEWEST_COMMITS).max(1.0),
            items: ties.into_iter().map(|it| it.0).collect(),
            files,
            evidence,
        })
    };
    named.into_iter().filter_map(point).collect()
}
