//! Splits an overloaded file into files that are each named for a concern, and of which none imports the old one.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Division, SymbolKind};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::groups::{FEWEST_LINES, groups};
use super::simulation::{Destination, Step};
use super::site::Site;
use crate::prospect::names::{concepts, phrases};
use crate::prospect::structure::ItemId;

const MOST_FILES: usize = 12;
/// The name of the file for what several of the others need.
const SHARED: &str = "shared";
/// Two groups with one name share a file only up to this many lines.
const LARGEST_JOINT: usize = 1000;

/// The pieces of the file, by their positions.
struct Pieces<'a> {
    division: &'a Division,
    items: Vec<Vec<ItemId>>,
    lines: Vec<usize>,
    /// Those of the file that refer to each.
    users: Vec<BTreeSet<usize>>,
    phrases: Vec<BTreeSet<String>>,
    bases: BTreeSet<usize>,
    /// It cannot leave, or needs one that cannot.
    is_fixed: Vec<bool>,
    is_function: Vec<bool>,
    /// It is used, and by no other file, and is no type that could fill a file.
    is_inner: Vec<bool>,
    fewest_lines: usize,
}

/// The name of the new file of each piece that leaves.
type Homes = BTreeMap<usize, String>;

impl Site<'_> {
    pub fn split_by_concern(&self) -> Vec<Step> {
        let Some(pieces) = self.division.as_ref().map(|it| Pieces::new(self, it)) else { return Vec::new() };
        let mut wishes = Homes::new();
        for (group, _) in groups(self.structure, &pieces.items, &self.replay) {
            pieces.name(group.into_iter().collect(), &mut wishes);
        }
        pieces.drop_small(&mut wishes);
        pieces.gather(&mut wishes);
        pieces.drop_small(&mut wishes);
        let homes = loop {
            let homes = pieces.settled(wishes.clone());
            let mut sizes = Vec::from_iter(
                by_home(&homes)
                    .into_iter()
                    .filter(|it| it.0 != SHARED)
                    .map(|(name, own)| (pieces.size(&own), name)),
            );
            sizes.sort_unstable();
            let left = pieces.lines.iter().sum::<usize>() - pieces.size(&homes.keys().copied().collect());
            let spare = match sizes.first() {
                Some(smallest) if smallest.0 < pieces.fewest_lines || sizes.len() > MOST_FILES => {
                    Some(smallest.1)
                }
                // The old file keeps a purpose.
                _ => pieces.topmost(&homes).filter(|_| left < pieces.fewest_lines),
            };
            let before = wishes.len();
            wishes.retain(|_, name| Some(name.as_str()) != spare);
            if wishes.len() == before {
                break homes;
            }
        };
        let mut steps = Vec::from_iter(by_home(&homes).into_iter().filter_map(|(name, own)| {
            let to = Destination::New(self.ground.new_file(self.files[0], name)?);
            Some(Step::Move { items: own.iter().flat_map(|&it| pieces.items[it].clone()).collect(), to })
        }));
        steps.sort_by_key(|it| {
            std::cmp::Reverse(if let Step::Move { items, .. } = it { self.lines(items) } else { 0 })
        });
        steps
    }
}

fn by_home(homes: &Homes) -> BTreeMap<&str, BTreeSet<usize>> {
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    homes.iter().for_each(|(&piece, name)| _ = all.entry(name.as_str()).or_default().insert(piece));
    all
}

impl<'a> Pieces<'a> {
    fn new(site: &Site, division: &'a Division) -> Self {
        let (structure, file) = (site.structure, site.files[0]);
        let items = Vec::from_iter(division.pieces.iter().map(|it| site.items_named(file, &it.names)));
        let piece_of = BTreeMap::from_iter(
            items.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |&it| (it, at))),
        );
        let users_of = |(at, own): (usize, &Vec<ItemId>)| {
            own.iter()
                .flat_map(|&it| structure.uses_of(it))
                .filter_map(|it| piece_of.get(&it.from).copied())
                .filter(|&it| it != at)
                .collect()
        };
        let is_inner = |own: &Vec<ItemId>| {
            let mut uses = own
                .iter()
                .flat_map(|&it| structure.uses_of(it))
                .filter(|it| !own.contains(&it.from))
                .peekable();
            uses.peek().is_some() && uses.all(|it| it.file == file)
        };
        let known = concepts(&site.ground.word_for(file));
        let is_usable = |phrase: &String| {
            let last = phrase.rsplit(' ').next().unwrap_or_default();
            !division.reserved.contains(&phrase.replace(' ', "_"))
                && !division.reserved.contains(last)
                && phrase != SHARED
                && site.ground.new_file(file, phrase).is_some()
        };
        // A piece goes by its larger declarations.
        let phrases_of = |own: &Vec<ItemId>| {
            let largest = own.iter().map(|&it| structure.items[it].lines).max().unwrap_or(0);
            let main = own.iter().map(|&it| &structure.items[it]).filter(|it| 2 * it.lines >= largest);
            BTreeSet::from_iter(main.flat_map(|it| phrases(&it.name, &known)))
        };
        let mut names = Vec::from_iter(items.iter().map(phrases_of));
        let usable = BTreeSet::from_iter(
            BTreeSet::from_iter(names.iter().flatten().cloned()).into_iter().filter(is_usable),
        );
        names.iter_mut().for_each(|it| it.retain(|it| usable.contains(it)));
        let users: Vec<BTreeSet<usize>> = items.iter().enumerate().map(users_of).collect();
        // A base that all kinds of code build on says nothing of them.
        let is_base = |&at: &usize| {
            users[at].len() > 2
                && 2 * users[at].iter().filter(|&&it| !names[it].is_disjoint(&names[at])).count()
                    < users[at].len()
        };
        let bases = BTreeSet::from_iter(
            (0..items.len()).filter(is_base).filter(|&it| site.lines(&items[it]) < LARGEST_JOINT / 5),
        );
        bases.iter().for_each(|&it| names[it].clear());
        let mut is_fixed = Vec::from_iter(division.pieces.iter().zip(&items).map(|(piece, own)| {
            piece.anchor.is_some()
                || piece.is_entangled
                || own.is_empty()
                || own.iter().any(|it| site.pinned.contains(it))
        }));
        while let Some(at) = (0..items.len())
            .find(|&at| !is_fixed[at] && division.pieces[at].needs.iter().any(|&it| is_fixed[it]))
        {
            is_fixed[at] = true;
        }
        let lines = Vec::from_iter(items.iter().map(|it| site.lines(it)));
        let fewest_lines = (lines.iter().sum::<usize>() / 50).clamp(FEWEST_LINES, 150);
        let runs =
            |&item: &ItemId| matches!(structure.kind(item), Some(SymbolKind::Function | SymbolKind::Method));
        let is_function = Vec::from_iter(items.iter().map(|own| own.iter().all(runs)));
        let is_inner = (0..items.len())
            .map(|at| is_inner(&items[at]) && (is_function[at] || lines[at] < fewest_lines))
            .collect();
        Self {
            division,
            users,
            bases,
            is_function,
            is_inner,
            phrases: names,
            items,
            lines,
            is_fixed,
            fewest_lines,
        }
    }

    fn size(&self, pieces: &BTreeSet<usize>) -> usize {
        pieces.iter().map(|&it| self.lines[it]).sum()
    }

    /// Those of a group that have a phrase in their names, with the helpers that only they use.
    fn covered(&self, group: &BTreeSet<usize>, phrase: &str) -> BTreeSet<usize> {
        let mut own =
            BTreeSet::from_iter(group.iter().copied().filter(|&it| self.phrases[it].contains(phrase)));
        // One that fills a file has no room for namesakes.
        if own.iter().any(|&it| self.lines[it] > LARGEST_JOINT) {
            own.retain(|&it| self.lines[it] > LARGEST_JOINT);
        }
        while let Some(&helper) =
            group.difference(&own).find(|&&it| self.is_inner[it] && self.users[it].is_subset(&own))
        {
            own.insert(helper);
        }
        own
    }

    /// Takes from a group the pieces that its best name accounts for, then those of the next best, and so on.
    fn name(&self, mut group: BTreeSet<usize>, wishes: &mut Homes) {
        group.retain(|&it| !self.is_fixed[it]);
        loop {
            let sizes =
                BTreeMap::from_iter(by_home(wishes).into_iter().map(|(name, own)| (name, self.size(&own))));
            let has_room = |phrase: &&String| {
                sizes
                    .get(phrase.as_str())
                    .is_none_or(|it| it + self.size(&self.covered(&group, phrase)) <= LARGEST_JOINT)
            };
            let fit = |phrase: &&String| {
                let bearers = BTreeSet::from_iter(
                    (0..self.lines.len()).filter(|&it| self.phrases[it].contains(*phrase)),
                );
                let (inside, own) = (&bearers & &group, self.covered(&group, phrase));
                // It covers much, is no chance word of one long function, and is not found all over the file.
                let precision = self.size(&inside) as f64 / self.size(&bearers).max(1) as f64;
                let length = if phrase.contains(' ') { 1.25 } else { 1.0 };
                (self.size(&own) as f64 * (inside.len() as f64 * precision).sqrt() * length * 100.0) as u64
            };
            let candidates = BTreeSet::from_iter(group.iter().flat_map(|&it| &self.phrases[it]));
            let Some(phrase) = candidates.into_iter().rev().filter(has_room).max_by_key(fit).cloned() else {
                return;
            };
            let mut taken = self.covered(&group, &phrase);
            // Its helpers and the types that build on it come along, while the name still fits half of the lines.
            let most = 2 * self.size(&taken).min(LARGEST_JOINT / 2);
            while let Some(&kin) = group.difference(&taken).find(|&&it| {
                let helps = self.is_inner[it] && 2 * (&self.users[it] & &taken).len() > self.users[it].len();
                let builds_on_it = !self.is_function[it]
                    && taken.difference(&self.bases).any(|&own| self.users[own].contains(&it));
                (helps || builds_on_it)
                    && self.size(&taken) + self.lines[it] <= most.max(3 * self.fewest_lines)
            }) {
                taken.insert(kin);
            }
            group = &group - &taken;
            wishes.extend(taken.into_iter().map(|it| (it, phrase.clone())));
        }
    }

    /// Such a group would only draw helpers away from the others. One function needs twice the lines to stand alone.
    fn drop_small(&self, wishes: &mut Homes) {
        let is_small = |own: &BTreeSet<usize>| {
            let is_lone_function = own.len() == 1 && own.iter().all(|&it| self.is_function[it]);
            self.size(own) < self.fewest_lines * (1 + usize::from(is_lone_function))
        };
        let small = Vec::from_iter(by_home(wishes).into_values().filter(is_small).flatten());
        small.iter().for_each(|it| _ = wishes.remove(it));
    }

    /// Sends each piece that lacks the name of its group to a group whose name it has or that it builds on, and
    /// each helper after its users. `global search` joins `search`.
    fn gather(&self, wishes: &mut Homes) {
        let with_room = by_home(wishes).into_iter().filter(|it| self.size(&it.1) < LARGEST_JOINT);
        let names = BTreeSet::from_iter(with_room.map(|it| it.0.to_owned()));
        for name in wishes.values_mut() {
            *name = name.rsplit(' ').next().and_then(|it| names.get(it)).unwrap_or(name).clone();
        }
        let names = &names & &wishes.values().cloned().collect();
        let is_astray = |&at: &usize| {
            !self.is_fixed[at] && wishes.get(&at).is_none_or(|it| !self.phrases[at].contains(it))
        };
        let astray = Vec::from_iter((0..self.lines.len()).filter(is_astray));
        for &at in &astray {
            let built_on = (0..self.lines.len()).filter(|it| {
                !self.is_function[at] && !self.bases.contains(it) && self.users[*it].contains(&at)
            });
            let built_on =
                BTreeSet::from_iter(built_on.map(|it| wishes.get(&it).and_then(|it| names.get(it))));
            let name = self.phrases[at].intersection(&names).max_by_key(|it| it.len());
            let name = name.or(built_on.first().copied().flatten().filter(|_| built_on.len() == 1));
            wishes.extend(name.filter(|_| self.lines[at] <= LARGEST_JOINT / 2).map(|it| (at, it.clone())));
        }
        for &at in astray.iter().chain(astray.iter().rev()).filter(|&&it| self.lines[it] <= LARGEST_JOINT / 2)
        {
            match Vec::from_iter(BTreeSet::from_iter(self.users[at].iter().map(|it| wishes.get(it).cloned())))
                .as_slice()
            {
                _ if wishes.get(&at).is_some_and(|it| self.phrases[at].contains(it)) => {}
                [Some(name)] if self.is_inner[at] => _ = wishes.insert(at, name.clone()),
                [None] if self.is_inner[at] => _ = wishes.remove(&at),
                // Its author put it between two of a kind.
                [] if let Some(name) =
                    wishes.get(&(at + 1)).filter(|&it| at > 0 && wishes.get(&(at - 1)) == Some(it)) =>
                {
                    _ = wishes.insert(at, name.clone())
                }
                _ => {}
            }
        }
    }

    /// The group that the others use least, and of those the one that uses them most, and then the largest.
    fn topmost<'h>(&self, homes: &'h Homes) -> Option<&'h str> {
        let standing = |own: &BTreeSet<usize>| {
            let users = own.iter().flat_map(|&it| self.users[it].difference(own)).count();
            let used =
                homes.keys().filter(|it| !own.contains(it) && !self.users[**it].is_disjoint(own)).count();
            (std::cmp::Reverse(users), used, self.size(own))
        };
        by_home(homes).into_iter().filter(|it| it.0 != SHARED).max_by_key(|it| standing(&it.1)).map(|it| it.0)
    }

    /// A piece with all that it needs, if that is little enough to be a helper.
    fn helper(&self, piece: usize) -> Option<BTreeSet<usize>> {
        let (mut all, mut pending) = (BTreeSet::from([piece]), vec![piece]);
        while let Some(next) = pending.pop() {
            pending.extend(self.division.pieces[next].needs.iter().filter(|&&it| all.insert(it)));
        }
        Some(all).filter(|it| self.size(it) <= 2 * self.fewest_lines.max(100))
    }

    /// Moves helpers and leaves others behind, until no new file needs the old one and no two need each other.
    fn settled(&self, mut homes: Homes) -> Homes {
        let links = Vec::from_iter(
            self.division
                .pieces
                .iter()
                .enumerate()
                .flat_map(|(at, it)| it.needs.iter().map(move |&needed| (at, needed))),
        );
        let share = |homes: &mut Homes, helper: BTreeSet<usize>| {
            homes.extend(helper.into_iter().map(|it| (it, SHARED.to_owned())))
        };
        let mut stuck = BTreeSet::new();
        loop {
            let needing = |piece: usize| {
                BTreeSet::from_iter(
                    links
                        .iter()
                        .filter(|it| it.1 == piece)
                        .filter_map(|it| homes.get(&it.0))
                        .filter(|&it| homes.get(&piece) != Some(it)),
                )
            };
            let is_loose = |&&(user, needed): &&(usize, usize)| {
                homes.contains_key(&user) && !homes.contains_key(&needed)
            };
            if let Some(&(user, needed)) = links.iter().find(is_loose) {
                match self.helper(needed).filter(|it| it.is_disjoint(&stuck)) {
                    Some(helper) if needing(needed).len() > 1 => share(&mut homes, helper),
                    Some(_) => _ = homes.insert(needed, homes[&user].clone()),
                    None => (_, _) = (homes.remove(&user), stuck.insert(user)),
                }
                continue;
            }
            let mut hubs = homes
                .iter()
                .filter(|it| it.1 != SHARED && needing(*it.0).len() > 1)
                .filter_map(|it| self.helper(*it.0));
            if let Some(helper) = hubs.next() {
                share(&mut homes, helper);
                continue;
            }
            let crossing = Vec::from_iter(
                links
                    .iter()
                    .filter_map(|it| Some((homes.get(&it.0)?.as_str(), homes.get(&it.1)?.as_str(), it.1)))
                    .filter(|it| it.0 != it.1),
            );
            let names = Vec::from_iter(BTreeSet::from_iter(homes.values().map(String::as_str)));
            let place = |name: &str| names.partition_point(|it| *it < name) as u32;
            let circles = kosaraju_scc(&DiGraph::<(), ()>::from_edges(
                crossing.iter().map(|it| (place(it.0), place(it.1))),
            ));
            let Some(circle) = circles.into_iter().find(|it| it.len() > 1) else { return homes };
            let circle = Vec::from_iter(circle.into_iter().map(|it| names[it.index()]));
            let inside = crossing
                .iter()
                .filter(|it| circle.contains(&it.0) && circle.contains(&it.1) && it.1 != SHARED);
            match inside.filter_map(|it| self.helper(it.2)).min_by_key(|it| self.size(it)) {
                Some(helper) => share(&mut homes, helper),
                None => {
                    let all = by_home(&homes);
                    let joint = circle
                        .iter()
                        .max_by_key(|it| self.size(&all[**it]))
                        .map(|it| it.to_string())
                        .unwrap_or_default();
                    let joined =
                        Vec::from_iter(circle.iter().flat_map(|it| &all[it]).map(|&it| (it, joint.clone())));
                    homes.extend(joined);
                }
            }
        }
    }
}
