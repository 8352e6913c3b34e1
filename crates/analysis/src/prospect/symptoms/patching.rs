//! Code that tests have to replace from the inside.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::Symptom;
use arrears_model::wording::{count, list_some};

use super::{Point, excess};
use crate::prospect::{Ground, outside, ranked, tally};

const FEWEST_PATCHES: usize = 8;
const FEWEST_TEST_FILES: usize = 2;
const MOST_USERS: usize = 3;

pub fn find(ground: &Ground) -> Vec<Point> {
    let (structure, facts) = (&ground.structure, ground.structure.facts);
    let mut by_file = BTreeMap::<_, BTreeMap<_, _>>::new();
    // A double for an interface is how an interface is meant to be used.
    for (&item, places) in structure.patches.iter().filter(|(item, _)| !structure.is_only_a_type(**item)) {
        by_file.entry(structure.items[item].file).or_default().insert(item, places.len());
    }
    let point = |(file, patched): (_, BTreeMap<_, _>)| {
        let places = BTreeSet::from_iter(
            patched.keys().flat_map(|it| &structure.patches[it]).map(|it| (it.file, it.line)),
        );
        let tests = Some(ranked(tally(places.iter().map(|it| it.0))))
            .filter(|it| it.len() >= FEWEST_TEST_FILES && places.len() >= FEWEST_PATCHES)?;
        let mut items = Vec::from_iter(
            ranked(patched).into_iter().map(|it| it.0).filter(|&it| structure.items[it].symbol.is_some()),
        );
        if items.is_empty() {
            // The whole module is replaced.
            items.extend(
                structure.modules[structure.module_of(file)?]
                    .items
                    .iter()
                    .filter(|&&it| !structure.users_of(it).is_empty() && !structure.is_only_a_type(it)),
            );
        }
        let users = ranked(tally(
            items.iter().flat_map(|&it| structure.uses_of(it)).map(|it| it.file).filter(|&it| it != file),
        ));
        let mut evidence = vec![format!(
            "Tests replace {} in {}; `{}` does so {} times.",
            ground.some_of(items.iter().copied()),
            count(tests.len(), "file"),
            structure.path(tests[0].0),
            tests[0].1
        )];
        let all = &structure.modules[structure.module_of(file)?].items;
        let calls = BTreeSet::from_iter(
            all.iter().filter_map(|&it| outside::reach(structure, it)).map(|it| format!("`{}`", it.1)),
        );
        evidence.extend(
            (!calls.is_empty()).then(|| {
                format!("Beside its logic, it calls {}.", list_some(calls.into_iter().collect(), 3))
            }),
        );
        if let Some(timeline) = &ground.timeline {
            let changed = BTreeSet::from_iter(
                tests
                    .iter()
                    .filter_map(|it| timeline.history.changes.get(&facts.file(it.0).path))
                    .flatten()
                    .map(|&at| &timeline.history.commits[at as usize].id),
            );
            let own = timeline.this_year(&[file]);
            let broken = own.iter().filter(|it| changed.contains(&it.commit.id)).count();
            evidence.extend((broken > 1).then(|| {
                format!("In a year, {broken} of its {} changed those tests too.", count(own.len(), "commit"))
            }));
        }
        (!items.is_empty()).then(|| Point {
            symptom: Symptom::Patching,
            title: format!("Tests patch {} in {}", ground.file_name(file), count(places.len(), "place")),
            topic: format!("{} seams", ground.word_for(file)),
            excess: excess(places.len(), FEWEST_PATCHES),
            files: [file].into_iter().chain(users.into_iter().map(|it| it.0).take(MOST_USERS)).collect(),
            items,
            evidence,
        })
    };
    by_file.into_iter().filter_map(point).collect()
}
