//! The groups into which the items of a module fall, by references, shared commits and shared words.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::prospect::names::concepts;
use crate::prospect::structure::{ItemId, Structure};

pub const FEWEST_LINES: usize = 60;
const LARGEST: usize = 3000;
/// The search is quadratic, so only this many of the largest items take part.
const MOST_ITEMS: usize = 600;
/// A commit or a word that more items share says nothing of them.
const WIDEST: usize = 25;

/// Those with more ties inside than out, the largest first. It merges greedily while modularity grows.
pub fn groups(structure: &Structure, items: &[ItemId], commits: &[Vec<ItemId>]) -> Vec<Vec<ItemId>> {
    // Every method is tied to its type, which tells none apart.
    let owners = Vec::from_iter(items.iter().filter_map(|&it| structure.items[it].owner));
    let mut items = Vec::from_iter(items.iter().copied().filter(|it| !owners.contains(it)));
    items.sort_by_key(|&it| std::cmp::Reverse(structure.items[it].lines));
    items.truncate(MOST_ITEMS);
    let mut ties = ties(structure, &items, commits);
    let mut degree = BTreeMap::<_, f64>::new();
    ties.iter().for_each(|(pair, weight)| {
        [pair.0, pair.1].into_iter().for_each(|it| *degree.entry(it).or_default() += weight)
    });
    let total: f64 = degree.values().sum();
    let mut degree = FxHashMap::from_iter(degree);
    let mut members = BTreeMap::from_iter(items.iter().map(|&it| (it, (vec![it], 0.0))));
    let mut sizes = FxHashMap::from_iter(items.iter().map(|&it| (it, structure.items[it].lines)));
    // A group that is most of the file would be the same trouble under another name.
    let largest = (sizes.values().sum::<usize>() / 2).min(LARGEST);
    loop {
        let gains = ties
            .iter()
            .filter(|(pair, _)| sizes[&pair.0] + sizes[&pair.1] <= largest)
            .map(|(&pair, weight)| (weight - degree[&pair.0] * degree[&pair.1] / total, pair));
        let Some((_, (kept, gone))) =
            gains.max_by(|one, other| one.0.total_cmp(&other.0)).filter(|it| it.0 > 0.0)
        else {
            break;
        };
        let (joined, inside) = members.remove(&gone).unwrap_or_default();
        let between = ties.remove(&(kept, gone)).unwrap_or_default();
        members.entry(kept).and_modify(|it| *it = ([&it.0[..], &joined].concat(), it.1 + inside + between));
        *degree.entry(kept).or_default() += degree[&gone];
        *sizes.entry(kept).or_default() += sizes[&gone];
        for (pair, weight) in Vec::from_iter(ties.extract_if(.., |pair, _| pair.0 == gone || pair.1 == gone))
        {
            let other = pair.0 + pair.1 - gone;
            *ties.entry((kept.min(other), kept.max(other))).or_default() += weight;
        }
    }
    let lines = |group: &[ItemId]| group.iter().map(|&it| structure.items[it].lines).sum::<usize>();
    let holds_together =
        |id: &ItemId, inside: f64| 3.0 * inside >= degree.get(id).copied().unwrap_or_default();
    let sound = members
        .into_iter()
        .filter(|(id, (group, inside))| holds_together(id, *inside) && lines(group) >= FEWEST_LINES);
    let mut all = Vec::from_iter(sound.map(|(_, (group, _))| group));
    all.sort_by_key(|it| std::cmp::Reverse(lines(it)));
    all
}

fn ties(structure: &Structure, items: &[ItemId], commits: &[Vec<ItemId>]) -> BTreeMap<(ItemId, ItemId), f64> {
    let mut ties = BTreeMap::new();
    let mut tie = |one: ItemId, other: ItemId, weight: f64| {
        *ties.entry((one.min(other), one.max(other))).or_default() += weight
    };
    let mut words = BTreeMap::<_, Vec<_>>::new();
    for &item in items {
        let mut users =
            Vec::from_iter(structure.uses_of(item).map(|it| it.from).filter(|it| items.contains(it)));
        users.dedup();
        // A helper that everything uses belongs to none of them.
        users.iter().for_each(|&user| tie(user, item, 1.0 / users.len() as f64));
        let name = structure.items[item].name.rsplit('.').next().unwrap_or_default();
        concepts(name).into_iter().for_each(|word| words.entry(word).or_default().push(item));
    }
    let changed =
        commits.iter().map(|all| Vec::from_iter(all.iter().copied().filter(|it| items.contains(it))));
    for set in words.into_values().chain(changed).filter(|it| (2..=WIDEST).contains(&it.len())) {
        for (at, &one) in set.iter().enumerate() {
            set[at + 1..].iter().for_each(|&other| tie(one, other, 0.5 / (set.len() - 1) as f64));
        }
    }
    ties
}
