//! Plans that make new modules.

use std::collections::BTreeSet;

use arrears_model::{ModuleLayout, SymbolKind};

use super::estimator::MoveEstimator;
use super::simulation::{Destination, Step};
use super::site::Site;
use crate::prospect::names::concepts;
use crate::prospect::structure::ItemId;
use crate::prospect::{commonest, outside, ranked, tally};

const LARGEST_SHARED: usize = 400;

impl Site<'_> {
    /// A new module for some items, named for what they have in common.
    pub fn new_place(&self, items: &[ItemId], word: Option<&str>) -> Option<Destination> {
        let word =
            word.map(str::to_owned).or_else(|| self.ground.theme(items)).unwrap_or("shared".to_owned());
        let near = commonest(items.iter().map(|&it| self.structure.home(it))).first().copied();
        self.ground.new_module(near.unwrap_or(self.centre()), &word).map(Destination::New)
    }

    fn split_off(&self, items: Vec<ItemId>, word: Option<&str>) -> Vec<Step> {
        let homes = commonest(items.iter().map(|&it| self.structure.home(it)));
        // To move all of one module is to rename it.
        let is_rename =
            matches!(homes[..], [only] if 10 * self.lines(&items) >= 9 * self.structure.modules[only].lines);
        // A child would stay behind its parent.
        let is_child = self
            .structure
            .facts
            .language_of(self.files[0])
            .is_some_and(|it| it.modules == ModuleLayout::Child);
        let to = self.new_place(&items, word).filter(|_| !items.is_empty() && !is_rename && !is_child);
        Vec::from_iter(to.map(|to| Step::Move { to, items }))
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
        self.split_off(self.extractable(wanted, LARGEST_SHARED.min(self.lines(&own) / 2)), None)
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
        self.split_off(self.extractable(logic, usize::MAX), None)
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
}
