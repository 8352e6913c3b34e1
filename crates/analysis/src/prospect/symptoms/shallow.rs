//! Modules that hide little: they pass calls on, or are slivers of one thing.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::wording::{count, list_some};
use arrears_model::{Body, Callee, Symptom, paths};

use super::{Point, excess};
use crate::prospect::structure::{ItemId, Structure};
use crate::prospect::{Ground, commonest};

const FEWEST_FORWARDERS: usize = 4;
const FEWEST_FRAGMENTS: usize = 4;
const LARGEST_FRAGMENT: usize = 25;

/// The items in other files to which the functions of an item only pass their calls, and how many it has.
type Passing = (Vec<ItemId>, usize);

pub(in crate::prospect) fn forwarded(structure: &Structure) -> BTreeMap<ItemId, Passing> {
    let mut all = BTreeMap::<_, (Vec<_>, usize)>::new();
    for routine in structure.facts.shapes.routines.iter().filter(|it| !matches!(it.body, Body::Absent)) {
        let Some(item) = structure.item_of(routine.symbol) else { continue };
        let (targets, total) = all.entry(item).or_default();
        *total += 1;
        if let Body::Passes(passage) = routine.body
            && let Callee::Ours(callee) = passage.callee
            && passage.is_whole
        {
            targets.extend(
                structure
                    .item_of(callee)
                    .filter(|&it| structure.items[it].file != structure.items[item].file),
            );
        }
    }
    all
}

pub fn forwarding(ground: &Ground) -> Vec<Point> {
    let structure = &ground.structure;
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    forwarded(structure)
        .into_iter()
        .for_each(|it| by_file.entry(structure.items[it.0].file).or_default().push(it));
    let point = |(file, items): (_, Vec<(ItemId, Passing)>)| {
        let targets = Vec::from_iter(
            items.iter().flat_map(|(_, (targets, _))| targets).map(|&it| structure.items[it].file),
        );
        let (passing, total) = (targets.len(), items.iter().map(|(_, (_, total))| total).sum::<usize>());
        let targets = Vec::from_iter(commonest(targets).into_iter().take(3));
        let items =
            Vec::from_iter(items.into_iter().filter(|(_, (targets, _))| !targets.is_empty()).map(|it| it.0));
        (passing >= FEWEST_FORWARDERS && 5 * passing >= 3 * total).then(|| Point {
            symptom: Symptom::Forwarding,
            title: format!("{} mostly passes calls on", ground.file_name(file)),
            topic: format!("{} layer", ground.word_for(file)),
            excess: excess(passing, FEWEST_FORWARDERS),
            evidence: vec![format!(
                "{passing} of its {} only hand their arguments to {}: see {}.",
                count(total, "function"),
                list_some(targets.iter().map(|&it| ground.file_name(it)).collect(), 3),
                ground.some_of(items.iter().copied())
            )],
            files: [file].into_iter().chain(targets).collect(),
            items,
        })
    };
    by_file.into_iter().filter_map(point).collect()
}

pub fn fragments(ground: &Ground) -> Vec<Point> {
    let structure = &ground.structure;
    let only_user = |module: usize| {
        let own = &structure.modules[module];
        let users =
            Vec::from_iter(BTreeSet::from_iter(own.items.iter().flat_map(|&it| structure.users_of(it))));
        let is_sliver = (1..=LARGEST_FRAGMENT).contains(&own.lines)
            && !own.items.iter().any(|&it| structure.items[it].is_published);
        let [user] = users[..] else { return None };
        (is_sliver && paths::is_within(&own.path, paths::parent(&structure.modules[user].path)))
            .then_some(user)
    };
    let mut wholes = BTreeMap::<_, Vec<_>>::new();
    for module in 0..structure.modules.len() {
        let chain = std::iter::successors(only_user(module), |&it| only_user(it)).take(FEWEST_FRAGMENTS * 4);
        chain
            .last()
            .filter(|&it| it != module)
            .into_iter()
            .for_each(|whole| wholes.entry(whole).or_default().push(module));
    }
    let point = |(whole, parts): (usize, Vec<usize>)| {
        // Parts that only their list knows are plug-ins, and each is understood alone.
        let chained = parts.iter().filter(|&&it| only_user(it) != Some(whole)).count();
        let items = Vec::from_iter(
            parts
                .iter()
                .flat_map(|&it| &structure.modules[it].items)
                .copied()
                .filter(|&it| !structure.users_of(it).is_empty()),
        );
        let files = Vec::from_iter([whole].iter().chain(&parts).map(|&it| structure.modules[it].files[0]));
        (parts.len() >= FEWEST_FRAGMENTS && chained >= 2).then(|| Point {
            symptom: Symptom::Fragments,
            title: format!("{} is cut into {}", ground.module_name(whole), count(parts.len(), "tiny module")),
            topic: format!("{} fragments", ground.word_for(files[0])),
            excess: excess(parts.len(), FEWEST_FRAGMENTS),
            evidence: vec![format!(
                "They have {} in all behind {}, and each has one user: {}.",
                count(parts.iter().map(|&it| structure.modules[it].lines).sum(), "line"),
                count(items.len(), "public name"),
                ground.some_of(items.iter().copied())
            )],
            files,
            items,
        })
    };
    wholes.into_iter().filter_map(point).collect()
}
