//! Plans that leave code where it is, and change how it is reached.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{SymbolKind, Symptom, paths};

use super::simulation::{Destination, Layout, Step};
use super::site::Site;
use crate::prospect::structure::{ItemId, ModuleId, Reference};
use crate::prospect::symptoms::leaks::repeated;
use crate::prospect::{commonest, outside};

const MOST_INVERSIONS: usize = 6;

impl Site<'_> {
    /// One way in, for the modules that use more than one of these.
    pub fn facade(&self) -> Vec<Step> {
        let structure = self.structure;
        let mut used = BTreeMap::<_, BTreeSet<_>>::new();
        for reference in
            self.items.iter().flat_map(|&it| structure.uses_of(it)).filter(|it| it.door.is_none())
        {
            used.entry(structure.home(reference.from)).or_default().insert(reference.to);
        }
        used.retain(|user, items| {
            !self.modules.contains(user) && commonest(items.iter().map(|&it| structure.home(it))).len() > 1
        });
        let items = commonest(used.values().flatten().copied());
        let through = self.new_place(&[], Some("facade")).filter(|_| used.len() > 1);
        Vec::from_iter(through.map(|through| Step::Route {
            users: used.into_keys().collect(),
            items,
            through,
        }))
    }

    /// Offers what outsiders now take or do for themselves.
    pub fn seal(&self) -> Vec<Step> {
        let structure = self.structure;
        if self.symptom == Symptom::RepeatedSequence {
            let own =
                repeated(structure).into_iter().filter(|(_, starts)| self.heart.contains(&starts[0].to));
            let wrap = |(symbols, starts): ([_; _], Vec<&Reference>)| Step::Wrap {
                callers: starts.iter().map(|it| it.from).collect(),
                symbols: symbols.into(),
                into: self.centre(),
            };
            return own.max_by_key(|(_, starts)| starts.len()).map(wrap).into_iter().collect();
        }
        let items =
            Vec::from_iter(self.heart.iter().copied().filter(|&it| structure.home(it) != self.centre()));
        let folder = paths::parent(&structure.modules[self.centre()].path);
        let is_outsider = |module: &ModuleId| !paths::is_within(&structure.modules[*module].path, folder);
        let users = commonest(
            items
                .iter()
                .flat_map(|&it| structure.uses_of(it))
                .filter(|it| it.is_imported && it.door.is_none())
                .map(|it| structure.home(it.from))
                .filter(is_outsider),
        );
        Vec::from_iter((!users.is_empty()).then(|| Step::Route {
            users,
            items,
            through: Destination::Old(self.centre()),
        }))
    }

    /// Has the users of the items at its heart be handed them.
    pub fn inject(&self) -> Vec<Step> {
        let is_data = |item| {
            self.structure.is_only_a_type(item)
                || matches!(self.structure.kind(item), Some(SymbolKind::Struct | SymbolKind::Enum))
        };
        self.invert(|user, item| match self.symptom {
            _ if !self.heart.contains(&item) => false,
            Symptom::Patching | Symptom::SharedState => true,
            Symptom::Cycle => self.modules.contains(&user),
            _ => self.modules.contains(&user) && !is_data(item),
        })
    }

    /// Has every module get what tests patch from one function, which is then all that they patch.
    pub fn one_seam(&self) -> Vec<Step> {
        let structure = self.structure;
        let symbols = Vec::from_iter(self.heart.iter().filter_map(|&it| structure.items[it].symbol));
        let uses = self
            .heart
            .iter()
            .flat_map(|&it| structure.uses_of(it))
            .filter(|it| symbols.contains(&it.symbol) && it.file != self.files[0]);
        let callers = commonest(uses.map(|it| it.from));
        Vec::from_iter((callers.len() > 1).then(|| Step::Wrap { callers, symbols, into: self.centre() }))
    }

    /// Has the candidate's modules be handed what reaches outside the process.
    pub fn add_ports(&self) -> Vec<Step> {
        self.invert(|user, item| {
            self.modules.contains(&user)
                && self.structure.kind(item) == Some(SymbolKind::Function)
                && outside::reach(self.structure, item).is_some()
        })
    }

    /// Has the central module tell the others, and no longer name them.
    pub fn announce(&self) -> Vec<Step> {
        self.invert(|user, item| user == self.centre() && self.modules.contains(&self.structure.home(item)))
    }

    fn invert(&self, is_inverted: impl Fn(ModuleId, ItemId) -> bool) -> Vec<Step> {
        let structure = self.structure;
        let near = self.items.iter().flat_map(|&it| structure.uses_of(it).chain(structure.uses_by(it)));
        let pairs = BTreeSet::from_iter(
            near.filter(|it| structure.crosses(it)).map(|it| (structure.home(it.from), it.to)),
        );
        let chosen = Vec::from_iter(pairs.iter().copied().filter(|&(user, item)| is_inverted(user, item)));
        // Of two modules that use each other, only the one that takes less is turned round.
        let taken = |user: ModuleId, from: ModuleId| {
            (pairs.iter().filter(|it| (it.0, structure.home(it.1)) == (user, from)).count(), user)
        };
        let is_lighter = |user, item| {
            let (own, theirs) = (taken(user, structure.home(item)), taken(structure.home(item), user));
            theirs.0 == 0 || own < theirs
        };
        let step = |user| {
            let items = Vec::from_iter(
                chosen.iter().filter(|it| it.0 == user && is_lighter(user, it.1)).map(|it| it.1),
            );
            (!items.is_empty()).then_some(Step::Invert { user: Destination::Old(user), items })
        };
        let today = Layout::of(self);
        let cycles = today.figures().cycles;
        let adds_no_cycle = |step: &Step| today.after(std::slice::from_ref(step)).figures().cycles <= cycles;
        let uses = self.items.iter().flat_map(|&it| structure.uses_of(it).chain(structure.uses_by(it)));
        let busiest = commonest(
            uses.map(|it| (structure.home(it.from), it.to)).filter(|it| chosen.contains(it)).map(|it| it.0),
        );
        busiest
            .into_iter()
            .filter_map(step)
            .take(2 * MOST_INVERSIONS)
            .filter(adds_no_cycle)
            .take(MOST_INVERSIONS)
            .collect()
    }

    /// Adds a step that hides what no other module would use: all of it, or only what they use today.
    pub fn tidy(&self, today: &Layout, mut steps: Vec<Step>, is_thorough: bool) -> Vec<Step> {
        let used = |layout: &Layout| BTreeSet::from_iter(layout.crossing().map(|it| it.to));
        let (before, after) = (used(today), used(&today.after(&steps)));
        let inlined = |item: &ItemId| {
            steps
                .iter()
                .any(|step| matches!(step, Step::Inline { items } if items.iter().any(|it| it.0 == *item)))
        };
        let is_idle = |item: &ItemId| {
            let own = &self.structure.items[*item];
            own.is_public && !own.is_published && !own.is_held && self.can_move(*item) && !after.contains(item) && !inlined(item)
                // With no use at all, it is an entry point or dead, and that is for `collect` to say.
                && self.structure.uses_of(*item).next().is_some()
        };
        let items = Vec::from_iter(BTreeSet::from_iter(
            before.iter().chain(self.items.iter().filter(|_| is_thorough)).copied().filter(is_idle),
        ));
        steps.extend((!items.is_empty()).then_some(Step::Hide { items }));
        steps
    }
}
