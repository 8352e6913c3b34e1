//! Plans that bring code together in modules that exist.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::paths;

use super::estimator::MoveEstimator;
use super::simulation::{Destination, Step};
use super::site::Site;
use crate::prospect::structure::{ItemId, ModuleId};
use crate::prospect::symptoms::shallow::forwarded;
use crate::prospect::{commonest, tally};

/// A merge may not make a larger module than this, unless it adds under a tenth.
const LARGEST_MERGE: usize = 1200;
const LARGEST_MOVE: usize = 400;
const SMALL: usize = 30;
const MOST_MOVES: usize = 8;

impl Site<'_> {
    pub fn merge(&self) -> Vec<Step> {
        let modules = &self.structure.modules;
        let into = self
            .modules
            .iter()
            .copied()
            .max_by_key(|&it| modules[it].lines)
            .filter(|_| self.modules.len() == 2)
            .unwrap_or(self.centre());
        self.absorb(into, self.modules.iter().copied())
    }

    /// Takes in the modules that nothing else uses.
    pub fn swallow_helpers(&self) -> Vec<Step> {
        let structure = self.structure;
        let used = commonest(
            structure.modules[self.centre()]
                .items
                .iter()
                .flat_map(|&it| structure.uses_by(it))
                .map(|it| structure.home(it.to)),
        );
        let is_helper = |module: &ModuleId| {
            structure.modules[*module]
                .items
                .iter()
                .flat_map(|&it| structure.users_of(it))
                .all(|it| self.modules.contains(&it))
        };
        self.absorb(self.centre(), used.into_iter().filter(is_helper))
    }

    fn absorb(&self, into: ModuleId, others: impl Iterator<Item = ModuleId>) -> Vec<Step> {
        let modules = &self.structure.modules;
        let mut room = LARGEST_MERGE.saturating_sub(modules[into].lines).max(modules[into].lines / 10);
        // Folders are layers or features, and say that their files are meant to be apart.
        let is_beside =
            |module: ModuleId| paths::parent(&modules[module].path) == paths::parent(&modules[into].path);
        let fits = |&module: &ModuleId| {
            let is_free = module != into
                && self.structure.are_neighbours(module, into)
                && self.can_dissolve(module)
                && is_beside(module);
            room.checked_sub(modules[module].lines).filter(|_| is_free).map(|left| room = left).is_some()
        };
        let from = Vec::from_iter(others.filter(fits));
        Vec::from_iter((!from.is_empty()).then_some(Step::Merge { from, into }))
    }

    /// Moves items to whichever of their users they have the most to do with.
    pub fn rehome(&self) -> Vec<Step> {
        self.climb(|item| self.structure.users_of(item).into_iter().collect())
    }

    /// The same, among the candidate's own modules.
    pub fn regroup(&self) -> Vec<Step> {
        self.climb(|_| self.modules.clone())
    }

    /// Moves what one other module alone uses to that module.
    pub fn hand_over(&self) -> Vec<Step> {
        self.climb(|item| {
            if self.structure.home(item) != self.centre() && !self.heart.contains(&item) {
                return Vec::new();
            }
            let users = commonest(self.structure.uses_of(item).map(|it| self.structure.home(it.from)));
            if users.len() == 1 { users } else { Vec::new() }
        })
    }

    /// How many references a group has with each module, apart from those inside it.
    fn ties(&self, group: &[ItemId]) -> BTreeMap<ModuleId, usize> {
        let structure = self.structure;
        let others = group.iter().flat_map(|&it| {
            structure.uses_of(it).map(|it| it.from).chain(structure.uses_by(it).iter().map(|it| it.to))
        });
        tally(others.filter(|it| !group.contains(it)).map(|it| structure.home(it)))
    }

    /// Makes the best move that adds no cycle, until none helps.
    fn climb(&self, destinations: impl Fn(ItemId) -> Vec<ModuleId>) -> Vec<Step> {
        let structure = self.structure;
        let mut options = Vec::new();
        let free = Vec::from_iter(
            self.items.iter().copied().filter(|&it| self.can_move(it) && structure.items[it].owner.is_none()),
        );
        // An edge goes only once all that it carries has moved, so that is tried as a whole too.
        let mut carried = BTreeMap::<_, Vec<_>>::new();
        for &item in &free {
            destinations(item)
                .into_iter()
                .filter(|it| structure.users_of(item).contains(it))
                .for_each(|user| carried.entry((user, structure.home(item))).or_default().push(item));
        }
        let singles = free.iter().map(|&it| (vec![it], destinations(it)));
        for (seeds, places) in singles.chain(
            carried.into_iter().filter(|it| it.1.len() > 1).map(|((user, _), items)| (items, vec![user])),
        ) {
            let (group, home) = (self.with_helpers(&seeds), structure.home(seeds[0]));
            // To move most of a module is to merge it.
            let is_part = self.lines(&group)
                <= LARGEST_MOVE.min(structure.modules[home].lines / 2).max(SMALL)
                && self.lines(&group) < structure.modules[home].lines;
            // Sharing commits is no reason to live with strangers, and nor is being listed by one.
            let ties = self.ties(&group);
            let least =
                ties.get(&home).copied().unwrap_or(0).max(if self.lines(&group) > SMALL { 2 } else { 1 });
            let is_open = |&to: &ModuleId| {
                to != home
                    && ties.get(&to).is_some_and(|&it| it >= least)
                    && structure.are_neighbours(to, home)
            };
            let open = places.into_iter().filter(is_open);
            options.extend(open.filter(|_| is_part).map(|to| (group.clone(), to)));
        }
        let (mut estimator, mut moves) = (MoveEstimator::new(self), BTreeMap::<_, Vec<_>>::new());
        for _ in 0..MOST_MOVES {
            let weighed = options.iter().map(|option| (estimator.weigh(&option.0, option.1), option));
            let helpful = weighed
                .filter(|(tension, _)| tension.cycles <= 0 && tension.edges <= 1 && tension.cost() < 0);
            let Some((_, (group, to))) =
                helpful.min_by_key(|(tension, (group, _))| (tension.cost(), self.lines(group)))
            else {
                break;
            };
            let (group, to) = (group.clone(), *to);
            estimator.shift(&group, to);
            options.retain(|(other, _)| !other.iter().any(|it| group.contains(it)));
            moves.entry(to).or_default().extend(group);
        }
        moves.into_iter().map(|(to, items)| Step::Move { items, to: Destination::Old(to) }).collect()
    }

    /// Drops the items that do nothing but forward.
    pub fn go_direct(&self) -> Vec<Step> {
        let is_free = |item: ItemId| {
            self.items.contains(&item) && self.can_move(item) && !self.structure.items[item].is_published
        };
        let passing = forwarded(self.structure)
            .into_iter()
            .filter(|(item, (targets, total))| is_free(*item) && targets.len() == *total);
        let items = Vec::from_iter(
            passing.map(|(item, (targets, _))| (item, Vec::from_iter(BTreeSet::from_iter(targets)))),
        );
        Vec::from_iter((!items.is_empty()).then_some(Step::Inline { items }))
    }
}
