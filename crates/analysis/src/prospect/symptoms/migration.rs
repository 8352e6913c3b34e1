//! A replacement that only some callers have moved to, and to which none has moved lately.

use std::collections::BTreeMap;

use arrears_model::wording::{count, words_of};
use arrears_model::{SymbolTraits, Symptom};

use super::{Point, excess};
use crate::prospect::structure::{ItemId, Structure};
use crate::prospect::timeline::{OLD, STALLED};
use crate::prospect::{Archive, Ground, commonest};

const NEW: &[&str] = &["v2", "v3"];
const FEWEST_LEFT: usize = 4;

pub fn find(ground: &Ground, archive: &dyn Archive) -> Vec<Point> {
    let (structure, Some(timeline)) = (&ground.structure, &ground.timeline) else { return Vec::new() };
    let Some(then) = timeline.history.commits.iter().find(|it| it.time <= timeline.end - STALLED) else {
        return Vec::new();
    };
    let point = |(old, new): (ItemId, ItemId)| {
        let uses = |item| {
            Vec::from_iter(
                structure
                    .uses_of(item)
                    .filter(|it| {
                        it.from != old && it.from != new && structure.items[item].symbol == Some(it.symbol)
                    })
                    .map(|it| it.file),
            )
        };
        let (left, moved) = (uses(old), uses(new));
        let [old_name, new_name] =
            [old, new].map(|it| structure.items[it].name.rsplit('.').next().unwrap_or_default());
        let mentions = |text: &str, name: &str| {
            text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| *it == name).count()
        };
        let earlier = |file| {
            archive
                .text_at(&then.id, &Vec::from_iter(timeline.history.names_of(structure.path(file))))
                .unwrap_or_default()
        };
        let has_moved_since = |&file: &_| {
            structure
                .facts
                .code_of(file)
                .is_some_and(|it| mentions(&it.text, old_name) < mentions(&earlier(file), old_name))
        };
        let is_stalled = left.len() >= FEWEST_LEFT
            && !moved.is_empty()
            && mentions(&earlier(structure.items[new].file), new_name) > 0
            && !commonest(moved.iter().copied()).iter().any(has_moved_since);
        let (files, share) =
            (commonest(left.iter().copied()), 100 * moved.len() / (moved.len() + left.len()).max(1));
        is_stalled.then(|| Point {
            symptom: Symptom::StalledMigration,
            title: format!(
                "The move from {} to {} stalled at {share}%",
                structure.code(old),
                structure.code(new)
            ),
            topic: format!("{old_name} migration"),
            excess: excess(left.len(), 2 * FEWEST_LEFT).max(1.0),
            evidence: vec![format!(
                "{} has {}, and {} still has {} in {}, the most in {}. None has moved in 90 days.",
                structure.code(new),
                count(moved.len(), "use"),
                structure.code(old),
                left.len(),
                count(files.len(), "file"),
                ground.file_name(files[0])
            )],
            files: commonest([old, old, new].map(|it| structure.items[it].file)),
            items: vec![old, new],
        })
    };
    replacements(structure).into_iter().filter_map(point).collect()
}

/// Each old item with the one that takes its place: by their names, or by the notice that deprecates it.
fn replacements(structure: &Structure) -> Vec<(ItemId, ItemId)> {
    let (facts, items) = (structure.facts, &structure.items);
    let words = |item: ItemId| Vec::from_iter(words_of(&items[item].name).into_iter().map(str::to_lowercase));
    let scope = |item: ItemId| (facts.file(items[item].file).package, facts.file(items[item].file).language);
    let (declared, mut named) = ((0..items.len()).filter(|&it| items[it].symbol.is_some()), BTreeMap::new());
    // A name that several items have is no one's.
    declared.clone().for_each(|it| {
        _ = named.entry((scope(it), words(it))).and_modify(|known| *known = None).or_insert(Some(it))
    });
    let find = |near: ItemId, words: Vec<String>| {
        named.get(&(scope(near), words)).copied().flatten().filter(|&it| it != near)
    };
    let without = |item: ItemId, marks: &[&str]| {
        find(item, words(item).into_iter().filter(|it| !marks.contains(&it.as_str())).collect())
    };
    // Without that mark, a second version may be meant to stand beside the first.
    let is_deprecated = |item: ItemId| {
        items[item].symbol.is_some_and(|it| facts.symbol(it).traits.contains(SymbolTraits::DEPRECATED))
    };
    let advised = |item: ItemId| {
        let symbol = facts.symbol(items[item].symbol.filter(|_| is_deprecated(item))?);
        let text =
            facts.code_of(symbol.file)?.text.get(symbol.extent.start as usize..symbol.extent.end as usize)?;
        let notice = text.lines().find(|it| it.to_lowercase().contains("deprecated"))?;
        let mut names = notice
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .map(words_of)
            .filter(|it| it.len() > 1);
        names.find_map(|it| find(item, it.into_iter().map(str::to_lowercase).collect()))
    };
    declared
        .filter_map(|it| {
            without(it, OLD)
                .or_else(|| advised(it))
                .map(|new| (it, new))
                .or_else(|| without(it, NEW).filter(|&old| is_deprecated(old)).map(|old| (old, it)))
        })
        .collect()
}
