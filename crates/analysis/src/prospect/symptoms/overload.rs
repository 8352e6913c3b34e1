//! A file so large that unrelated work meets in it.

use std::collections::BTreeSet;

use arrears_model::wording::{count, number};
use arrears_model::{FileId, Symptom};

use super::{Point, excess};
use crate::prospect::Ground;
use crate::prospect::timeline::fixes;

const FEWEST_LINES: usize = 500;
const FEWEST_ITEMS: usize = 12;
const FEWEST_COMMITS: usize = 12;

pub fn find(ground: &Ground) -> Vec<Point> {
    let structure = &ground.structure;
    let point = |file: FileId| {
        let module = &structure.modules[structure.module_of(file)?];
        let mut items = Vec::from_iter(
            module
                .items
                .iter()
                .copied()
                .filter(|&it| structure.items[it].file == file && structure.items[it].symbol.is_some()),
        );
        items.sort_by_key(|&it| std::cmp::Reverse(structure.items[it].lines));
        let lines = items
            .iter()
            .map(|&it| structure.items[it].lines)
            .sum::<usize>()
            .min(structure.facts.file(file).lines as usize);
        let used = BTreeSet::from_iter(
            items
                .iter()
                .flat_map(|&it| structure.uses_by(it))
                .map(|it| structure.items[it.to].file)
                .filter(|&it| it != file),
        )
        .len();
        let users = BTreeSet::from_iter(
            items.iter().flat_map(|&it| structure.uses_of(it)).map(|it| it.file).filter(|&it| it != file),
        )
        .len();
        let declared = structure.facts.file(file).symbols.len();
        let recent = ground.timeline.as_ref().map(|it| it.recent(&[file])).unwrap_or_default();
        // One that knows few other files is in nobody's way, unless it is much worked on.
        let is_central = used.max(users) >= 5 || recent.len() >= FEWEST_COMMITS;
        if lines < FEWEST_LINES
            || declared < FEWEST_ITEMS && recent.len() < FEWEST_COMMITS
            || !is_central
            || structure.is_table(file)
        {
            return None;
        }
        let logic = items
            .iter()
            .filter(|&&it| !structure.is_only_a_type(it))
            .map(|&it| structure.items[it].lines)
            .sum::<usize>()
            .min(lines);
        let mut evidence = vec![format!(
            "It has {} lines in {}, the largest {}. It uses {}, and is used by {}.",
            number(lines),
            count(items.len(), "item"),
            ground.some_of(items.iter().copied()),
            count(used, "file"),
            number(users)
        )];
        if recent.len() > 1 {
            let met = BTreeSet::from_iter(recent.iter().flat_map(|it| &it.files)).len() - 1;
            let authors = BTreeSet::from_iter(recent.iter().map(|it| &it.commit.author)).len();
            evidence.push(format!(
                "In six months, {} by {} changed it, {} to fix a bug. They changed {} with it.",
                count(recent.len(), "commit"),
                count(authors, "author"),
                fixes(&recent),
                count(met, "other file")
            ));
        }
        (logic >= FEWEST_LINES).then(|| Point {
            symptom: Symptom::Overload,
            title: format!("{} carries too much", ground.file_name(file)),
            topic: ground.word_for(file),
            excess: excess(logic, FEWEST_LINES),
            files: vec![file],
            items,
            evidence,
        })
    };
    structure.files().filter_map(point).collect()
}
