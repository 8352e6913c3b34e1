//! Tries out moves one at a time, at the cost of only the references that each affects.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::site::Site;
use crate::prospect::structure::{ItemId, ModuleId};

#[derive(Clone, Copy, Default)]
pub struct Tension {
    /// Each as the change from today's.
    pub cycles: i64,
    pub edges: i64,
    /// Modules touched, over all the replayed commits.
    pub touched: i64,
}

impl Tension {
    /// It only steers the search. What is reported comes from the simulation.
    pub fn cost(self) -> i64 {
        4 * self.cycles + self.edges + self.touched
    }
}

pub struct MoveEstimator<'a> {
    site: &'a Site<'a>,
    pub home: Vec<ModuleId>,
    pairs: FxHashMap<(ModuleId, ModuleId), u32>,
    pub tension: Tension,
}

impl<'a> MoveEstimator<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let home = site.structure.items.iter().map(|it| it.module).collect();
        let mut estimator = Self { site, home, pairs: FxHashMap::default(), tension: Tension::default() };
        site.structure
            .references
            .iter()
            .filter(|it| !it.is_type_only)
            .for_each(|it| estimator.count(it.from, it.to, true));
        estimator.tension = Tension::default();
        estimator
    }

    /// What moving a group would do. Nothing moves.
    pub fn weigh(&mut self, group: &[ItemId], to: ModuleId) -> Tension {
        let (homes, before) = (Vec::from_iter(group.iter().map(|&it| self.home[it])), self.tension);
        self.shift(group, to);
        let after = self.tension;
        group.iter().zip(homes).for_each(|(&item, home)| self.shift_one(item, home));
        self.tension = before;
        Tension {
            cycles: after.cycles - before.cycles,
            edges: after.edges - before.edges,
            touched: after.touched - before.touched,
        }
    }

    pub fn shift(&mut self, group: &[ItemId], to: ModuleId) {
        self.tension.touched -= self.touched(group);
        group.iter().for_each(|&item| self.shift_one(item, to));
        self.tension.touched += self.touched(group);
    }

    fn touched(&self, group: &[ItemId]) -> i64 {
        let commits =
            self.site.replay.iter().filter(|items| group.iter().any(|it| items.binary_search(it).is_ok()));
        commits.map(|items| BTreeSet::from_iter(items.iter().map(|&it| self.home[it])).len() as i64).sum()
    }

    fn shift_one(&mut self, item: ItemId, to: ModuleId) {
        let structure = self.site.structure;
        let references =
            || structure.uses_of(item).chain(structure.uses_by(item)).filter(|it| !it.is_type_only);
        references().for_each(|it| self.count(it.from, it.to, false));
        self.home[item] = to;
        references().for_each(|it| self.count(it.from, it.to, true));
    }

    fn count(&mut self, from: ItemId, to: ItemId, is_added: bool) {
        let (from, to) = (self.home[from], self.home[to]);
        if from == to {
            return;
        }
        let (count, change) = (self.pairs.entry((from, to)).or_default(), if is_added { 1 } else { -1 });
        *count = count.saturating_add_signed(change);
        if *count == u32::from(is_added) {
            self.tension.edges += i64::from(change);
            self.tension.cycles +=
                i64::from(change) * i64::from(self.pairs.get(&(to, from)).is_some_and(|&it| it > 0));
        }
    }
}
