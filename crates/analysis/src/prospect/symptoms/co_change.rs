//! Files of different modules that keep changing in the same commits.

use std::collections::BTreeSet;

use arrears_model::wording::{count, list_some};
use arrears_model::{FileId, Symptom};

use super::{Point, excess};
use crate::prospect::timeline::{DAY, fixes};
use crate::prospect::{Ground, ranked, tally};

const FEWEST_TOGETHER: usize = 4;
/// The commits of one piece of work come close together, and show no habit.
const FEWEST_WEEKS: usize = 3;
/// Nor do those by which a file is first written.
const INFANCY: i64 = 30 * DAY;
/// In a wider commit, two files meet by chance.
const WIDEST: usize = 12;
const LARGEST_GROUP: usize = 5;

pub fn find(ground: &Ground) -> Vec<Point> {
    let (structure, Some(timeline)) = (&ground.structure, &ground.timeline) else { return Vec::new() };
    let changes =
        || timeline.changes.iter().filter(|it| timeline.is_this_year(it) && it.files.len() <= WIDEST);
    let totals = tally(changes().flat_map(|it| it.files.iter().copied()));
    let pairs = changes()
        .flat_map(|it| it.files.iter().flat_map(|&one| it.files.iter().map(move |&other| (one, other))));
    let mut pairs = tally(
        pairs.filter(|&(one, other)| one < other && structure.module_of(one) != structure.module_of(other)),
    );
    // The calmer file seldom changes alone, and that is no small part of what the busier one does.
    pairs.retain(|(one, other), together| {
        let (one, other) = (totals[one], totals[other]);
        *together >= FEWEST_TOGETHER && 2 * *together >= one.min(other) && 4 * *together >= one.max(other)
    });

    pairs.retain(|&(one, other), _| !structure.is_table(one) && !structure.is_table(other));

    let weeks = |pair: &(FileId, FileId)| {
        let births =
            [pair.0, pair.1].into_iter().filter_map(|it| Some(timeline.touching(&[it]).last()?.commit.time));
        let settled = births.max().unwrap_or_default() + INFANCY;
        let shared = timeline
            .this_year(&[pair.0])
            .into_iter()
            .filter(|it| it.files.len() <= WIDEST && it.files.contains(&pair.1) && it.commit.time >= settled);
        BTreeSet::from_iter(shared.map(|it| it.commit.time / (7 * DAY))).len()
    };
    pairs.retain(|pair, together| {
        *together = weeks(pair);
        *together >= FEWEST_WEEKS
    });

    let (mut points, mut taken) = (Vec::new(), BTreeSet::new());
    let strongest = ranked(pairs.clone());
    for &((one, other), _) in &strongest {
        if taken.contains(&one) || taken.contains(&other) {
            continue;
        }
        let mut files = vec![one, other];
        for third in strongest.iter().flat_map(|&((one, other), _)| [one, other]) {
            let ties =
                files.iter().filter(|&&it| pairs.contains_key(&(it.min(third), it.max(third)))).count();
            if files.len() < LARGEST_GROUP
                && !files.contains(&third)
                && !taken.contains(&third)
                && 2 * ties > files.len()
            {
                files.push(third);
            }
        }
        taken.extend(files.iter().copied());
        files.sort_by_key(|it| std::cmp::Reverse(totals[it]));
        points.push(describe(ground, files, pairs[&(one, other)]));
    }
    points
}

fn describe(ground: &Ground, files: Vec<FileId>, weeks: usize) -> Point {
    let structure = &ground.structure;
    let all = ground.timeline.as_ref().map(|it| it.this_year(&files)).unwrap_or_default();
    let shared = Vec::from_iter(all.iter().copied().filter(|it| it.among(&files) > 1));
    let between = structure.references.iter().filter(|it| {
        structure.crosses(it) && files.contains(&it.file) && files.contains(&structure.items[it.to].file)
    });
    let ties = ranked(tally(between.map(|it| it.to)));
    let mut evidence = vec![format!(
        "In a year, {} of the {} that changed one of them changed another too; {} of those fixed a bug.",
        shared.len(),
        count(all.len(), "commit"),
        fixes(&shared)
    )];
    evidence.extend(match ties.len() {
        _ if structure.facts.file(files[0]).language.is_none() => None,
        0 => Some(
            "None of them refers to another, so nothing in the code says that they belong together."
                .to_owned(),
        ),
        _ => Some(format!("They are tied by {}.", ground.some_of(ties.iter().map(|it| it.0)))),
    });
    Point {
        symptom: Symptom::CoChange,
        title: format!(
            "{} change together",
            list_some(files.iter().map(|&it| ground.file_name(it)).collect(), 3)
        ),
        topic: format!("{} {}", ground.word_for(files[0]), ground.word_for(files[1])),
        excess: excess(weeks, FEWEST_WEEKS),
        items: ties.into_iter().map(|it| it.0).collect(),
        files,
        evidence,
    }
}
