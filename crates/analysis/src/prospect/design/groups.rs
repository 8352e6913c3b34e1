//! The groups into which the code of a file falls, by references, shared words and commits, and nearness.

use std::collections::{BTreeMap, BTreeSet};

use crate::prospect::names::concepts;
use crate::prospect::structure::{ItemId, Structure};

pub const FEWEST_LINES: usize = 60;
/// The search is quadratic, so only this many of the largest units take part.
const MOST_UNITS: usize = 600;
/// A commit or a word that more units share says nothing of them.
const WIDEST: usize = 25;
/// What each kind of tie weighs, where all the references to a unit weigh 1.
const WORD: f64 = 1.0;
const COMMIT: f64 = 0.3;
const SUPPLIER: f64 = 0.2;
const NEIGHBOUR: f64 = 0.7;

type Ties = BTreeMap<(usize, usize), f64>;

/// `units` are items that cannot be parted, in the order of their file. Returns their positions by group, the largest
/// first, each with whether it has more ties inside than out. It merges greedily while modularity grows.
pub fn groups(
    structure: &Structure,
    units: &[Vec<ItemId>],
    commits: &[Vec<ItemId>],
) -> Vec<(Vec<usize>, bool)> {
    let mut sizes =
        Vec::from_iter(units.iter().map(|it| it.iter().map(|&it| structure.items[it].lines).sum::<usize>()));
    let mut taking_part = Vec::from_iter((0..units.len()).filter(|&it| !units[it].is_empty()));
    taking_part.sort_by_key(|&it| std::cmp::Reverse(sizes[it]));
    taking_part.truncate(MOST_UNITS);
    taking_part.sort_unstable();
    let (mut ties, mut degree) = (ties(structure, units, &taking_part, commits), vec![0.0; units.len()]);
    ties.iter().for_each(|(pair, weight)| [pair.0, pair.1].into_iter().for_each(|it| degree[it] += weight));
    let total: f64 = degree.iter().sum();
    let mut members = BTreeMap::from_iter(taking_part.iter().map(|&it| (it, (vec![it], 0.0))));
    // A group that is most of the file would be the same trouble under another name.
    let largest = sizes.iter().sum::<usize>() / 2;
    loop {
        let open = ties.iter().filter(|(pair, _)| sizes[pair.0] + sizes[pair.1] <= largest);
        let gains = open.map(|(&pair, weight)| (weight - degree[pair.0] * degree[pair.1] / total, pair));
        let Some((_, (kept, gone))) =
            gains.max_by(|one, other| one.0.total_cmp(&other.0)).filter(|it| it.0 > 0.0)
        else {
            break;
        };
        let (joined, inside) = members.remove(&gone).unwrap_or_default();
        let between = ties.remove(&(kept, gone)).unwrap_or_default();
        members.entry(kept).and_modify(|it| *it = ([&it.0[..], &joined].concat(), it.1 + inside + between));
        degree[kept] += degree[gone];
        sizes[kept] += sizes[gone];
        for (pair, weight) in Vec::from_iter(ties.extract_if(.., |pair, _| pair.0 == gone || pair.1 == gone))
        {
            let other = pair.0 + pair.1 - gone;
            *ties.entry((kept.min(other), kept.max(other))).or_default() += weight;
        }
    }
    let mut all = Vec::from_iter(members);
    all.sort_by_key(|it| std::cmp::Reverse(sizes[it.0]));
    all.into_iter()
        .map(|(id, (group, inside))| (group, 3.0 * inside >= degree[id] && sizes[id] >= FEWEST_LINES))
        .collect()
}

fn ties(
    structure: &Structure,
    units: &[Vec<ItemId>],
    taking_part: &[usize],
    commits: &[Vec<ItemId>],
) -> Ties {
    let mut ties = Ties::new();
    let mut tie = |one: usize, other: usize, weight: f64| {
        *ties.entry((one.min(other), one.max(other))).or_default() += weight
    };
    let unit_of = BTreeMap::from_iter(
        taking_part.iter().flat_map(|&unit| units[unit].iter().map(move |&it| (it, unit))),
    );
    let (mut words, mut suppliers) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (&item, &unit) in &unit_of {
        let users = BTreeSet::from_iter(
            structure.uses_of(item).filter_map(|it| unit_of.get(&it.from)).filter(|&&it| it != unit),
        );
        // A helper that everything uses belongs to none of them.
        users.iter().for_each(|&&user| tie(user, unit, 1.0 / users.len() as f64));
        let name = structure.items[item].name.rsplit('.').next().unwrap_or_default();
        concepts(name).into_iter().for_each(|word| _ = words.entry(word).or_default().insert(unit));
        let outside = structure.uses_by(item).iter().filter(|it| !unit_of.contains_key(&it.to));
        outside.for_each(|it| _ = suppliers.entry(it.to).or_default().insert(unit));
    }
    taking_part.windows(2).for_each(|pair| tie(pair[0], pair[1], NEIGHBOUR));
    let changed = commits.iter().map(|all| all.iter().filter_map(|it| unit_of.get(it).copied()).collect());
    let sets = words
        .into_values()
        .map(|it| (it, WORD))
        .chain(changed.map(|it| (it, COMMIT)))
        .chain(suppliers.into_values().map(|it| (it, SUPPLIER)));
    for (set, weight) in sets.filter(|it| (2..=WIDEST).contains(&it.0.len())) {
        for &one in &set {
            set.range(one + 1..).for_each(|&other| tie(one, other, weight / (set.len() - 1) as f64));
        }
    }
    ties
}
