//! Plans that make new modules.

use std::collections::BTreeSet;

use arrears_model::{ModuleLayout, SymbolKind};

use super::estimator::MoveEstimator;
use super::groups::{FEWEST_LINES, groups};
use super::simulation::{Destination, Step};
use super::site::Site;
use crate::prospect::names::concepts;
use crate::prospect::structure::ItemId;
use crate::prospect::{commonest, outside, ranked, tally};

const LARGEST_SHARED: usize = 400;

/// Which group of items to split off first.
#[derive(Clone, Copy)]
pub enum First {
    Largest,
    /// The one that most commits changed.
    Busiest,
    /// The one with the most lines behind each name that others need.
    Narrowest,
}

impl Site<'_> {
    /// A new module for some items, named for what they have in common.
    pub fn new_place(&self, items: &[ItemId], word: Option<&str>, steps: &[Step]) -> Destination {
        let word = word.map(str::to_owned).or_else(|| self.ground.theme(items)).unwrap_or("core".to_owned());
        let is_taken = |path: &str| {
            steps.iter().any(|it| matches!(it, Step::Move { to: Destination::New(own), .. } if own == path))
        };
        Destination::New(
            self.ground.new_path(
                commonest(items.iter().map(|&it| self.structure.home(it)))
                    .first()
                    .copied()
                    .unwrap_or(self.centre()),
                &word,
                is_taken,
            ),
        )
    }

    fn split_off(&self, items: Vec<ItemId>, word: Option<&str>) -> Vec<Step> {
        let homes = commonest(items.iter().map(|&it| self.structure.home(it)));
        // To move all of one module is to rename it.
        let is_rename =
            matches!(homes[..], [only] if 10 * self.lines(&items) >= 9 * self.structure.modules[only].lines);
        Vec::from_iter(
            (!items.is_empty() && !is_rename)
                .then(|| Step::Move { to: self.new_place(&items, word, &[]), items }),
        )
    }

    /// As many of the seeds as can leave, each with what it needs, without a new cycle.
    fn extractable(&self, seeds: impl IntoIterator<Item = ItemId>, most_lines: usize) -> Vec<ItemId> {
        let (mut estimator, mut taken, new) =
            (MoveEstimator::new(self), Vec::new(), self.structure.modules.len());
        for seed in seeds {
            let is_near = taken.first().is_none_or(|&first| {
                self.structure.are_neighbours(self.structure.home(first), self.structure.home(seed))
            });
            let Some(mut group) = self.with_needs(&[seed]).filter(|_| is_near) else { continue };
            group.retain(|it| !taken.contains(it));
            if self.lines(&taken) + self.lines(&group) <= most_lines
                && estimator.weigh(&group, new).cycles <= 0
            {
                estimator.shift(&group, new);
                taken.extend(group);
            }
        }
        taken
    }

    /// Puts what ties the modules together below them all.
    pub fn extract_shared(&self) -> Vec<Step> {
        self.split_off(
            self.extractable(self.heart.iter().copied(), LARGEST_SHARED.max(self.lines(&self.items) / 4)),
            None,
        )
    }

    /// Gives most callers a small module, so that they no longer depend on the rest.
    pub fn serve_the_commonest(&self) -> Vec<Step> {
        let own =
            Vec::from_iter(self.items.iter().copied().filter(|&it| self.structure.home(it) == self.centre()));
        let callers = self.ground.callers(&self.files[..1], &own);
        let wishes = commonest(callers.values()).into_iter().filter(|it| it.len() <= 4).flatten().copied();
        let wanted = wishes.filter(|item| callers.values().filter(|it| it.contains(item)).count() > 1);
        self.split_off(self.extractable(wanted, LARGEST_SHARED.min(self.lines(&own) / 2)), Some("basics"))
    }

    /// Takes the logic away from what touches files, processes or the network.
    pub fn purify(&self) -> Vec<Step> {
        let own = Vec::from_iter(
            self.items.iter().copied().filter(|&it| self.structure.items[it].file == self.files[0]),
        );
        let is_impure = |item: &ItemId| {
            self.structure.patches.contains_key(item) || outside::reach(self.structure, *item).is_some()
        };
        let (impure, rest): (Vec<_>, Vec<_>) = own.into_iter().partition(is_impure);
        let is_pure = |&item: &ItemId| {
            !impure.is_empty()
                && self.with_needs(&[item]).is_some_and(|all| !all.iter().any(|it| impure.contains(it)))
        };
        let logic = rest
            .into_iter()
            .filter(|&it| self.structure.kind(it) == Some(SymbolKind::Function))
            .filter(is_pure);
        self.split_off(self.extractable(logic, usize::MAX), Some("logic"))
    }

    /// One module for the items that change together across modules, or else that are named for the topic.
    pub fn gather_domain(&self) -> Vec<Step> {
        let structure = self.structure;
        let own =
            |all: &Vec<ItemId>| Vec::from_iter(all.iter().copied().filter(|it| self.items.contains(it)));
        let spanning = self
            .replay
            .iter()
            .map(own)
            .filter(|it| BTreeSet::from_iter(it.iter().map(|&it| structure.home(it))).len() > 1);
        let changed = ranked(tally(spanning.flatten())).into_iter().filter(|it| it.1 > 1).map(|it| it.0);
        let named =
            self.items.iter().copied().filter(|&it| concepts(&structure.items[it].name).contains(self.topic));
        let items = self.extractable(changed.chain(named), 3 * LARGEST_SHARED);
        let is_gathering = commonest(items.iter().map(|&it| structure.home(it))).len() > 1;
        if is_gathering {
            self.split_off(items, Some(self.topic).filter(|it| !it.contains(' ')))
        } else {
            Vec::new()
        }
    }

    /// Splits off up to `most` of the groups in the central file, after passing over `skipped` of them.
    pub fn split_by_concern(&self, first: First, skipped: usize, most: usize) -> Vec<Step> {
        let structure = self.structure;
        let own = Vec::from_iter(
            self.items.iter().copied().filter(|&it| structure.items[it].file == self.files[0]),
        );
        let (mut estimator, mut steps, mut made) = (MoveEstimator::new(self), Vec::new(), 0);
        // There the new module is a child, which may use its parent.
        let is_child = structure.modules[self.centre()]
            .language
            .is_some_and(|it| structure.facts.language(it).modules == ModuleLayout::Child);
        let mut room = self.lines(&own) * 2 / 3;
        let (mut all, fewest) =
            (groups(structure, &own, &self.replay), (self.lines(&own) / 20).clamp(FEWEST_LINES, 250));
        all.retain(|it| self.lines(it) >= fewest);
        all.sort_by_cached_key(|group| match first {
            First::Largest => 0,
            First::Busiest => {
                self.replay.iter().filter(|items| !items.iter().any(|it| group.contains(it))).count()
            }
            First::Narrowest => {
                let offered =
                    group.iter().filter(|&&item| structure.uses_of(item).any(|it| !group.contains(&it.from)));
                1000 * offered.count() / self.lines(group)
            }
        });
        for group in all.into_iter().skip(skipped) {
            let (new, stays) =
                (structure.modules.len() + made, |it: &ItemId| estimator.home[*it] == self.centre());
            let group = Vec::from_iter(group.into_iter().filter(|it| self.can_move(*it) && stays(it)));
            let whole = self
                .with_needs(&group)
                .map(|all| Vec::from_iter(all.into_iter().filter(stays)))
                .filter(|it| 2 * self.lines(it) <= 3 * self.lines(&group));
            let leaves = Vec::from_iter(group.iter().copied().filter(|&it| {
                self.with_needs(&[it])
                    .is_some_and(|all| all.iter().all(|it| group.contains(it) || !stays(it)))
            }));
            let variants = [
                Some(group.clone()),
                whole,
                Some(leaves).filter(|it| 2 * self.lines(it) >= self.lines(&group)),
            ];
            let fits = |items: &Vec<ItemId>| (fewest..=room).contains(&self.lines(items));
            let clean = variants
                .into_iter()
                .flatten()
                .filter(fits)
                .find(|it| estimator.weigh(it, new).cycles <= i64::from(is_child));
            // Methods cannot leave their object behind, so they are handed the part of it that they use.
            let are_methods = group.iter().any(|&it| structure.items[it].owner.is_some()) && !is_child;
            let Some(items) =
                clean.clone().or(Some(group).filter(|it| (are_methods || most == 1) && fits(it)))
            else {
                continue;
            };
            estimator.shift(&items, new);
            let needed = BTreeSet::from_iter(
                items
                    .iter()
                    .flat_map(|&it| structure.uses_by(it))
                    .map(|it| it.to)
                    .filter(|&it| estimator.home[it] == self.centre()),
            );
            let to = self.new_place(&items, None, &steps);
            (room, made) = (room - self.lines(&items), made + 1);
            steps.push(Step::Move { items, to: to.clone() });
            steps.extend(
                (clean.is_none() && are_methods)
                    .then(|| Step::Invert { user: to, items: needed.into_iter().collect() }),
            );
            if made == most {
                break;
            }
        }
        steps
    }
}
