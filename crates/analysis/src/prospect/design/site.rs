//! The code that a design may rearrange, and the commits that it is tried against.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Candidate, Division, FileId, Frame, Friction, Move, Relocation, Symptom, Touch};

use crate::prospect::Ground;
use crate::prospect::hotspots::MOST_REPLAYED;
use crate::prospect::structure::{ItemId, ModuleId, Structure};

/// Tries moves on the source, and writes nothing. An error is a clause that says what stops them.
pub trait Rehearsal {
    fn division(&self, path: &str) -> Result<Division, String>;

    fn carry_out(&self, moves: &[Move]) -> Result<Relocation, String>;
}

pub struct Site<'a> {
    pub ground: &'a Ground<'a>,
    pub structure: &'a Structure<'a>,
    pub symptom: Symptom,
    pub topic: &'a str,
    pub files: Vec<FileId>,
    /// The central one first.
    pub modules: Vec<ModuleId>,
    pub items: Vec<ItemId>,
    pub heart: Vec<ItemId>,
    /// The items that each commit changed. In other files than these, the loose code stands for all of it.
    pub replay: Vec<Vec<ItemId>>,
    /// That of the central file, or else why nothing can leave it.
    pub division: Option<Division>,
    pub obstacle: Option<String>,
    /// What the user wants left where it is.
    pub pinned: BTreeSet<ItemId>,
    /// That, and what cannot go to another module.
    fixed: BTreeSet<ItemId>,
}

impl<'a> Site<'a> {
    pub fn new(
        ground: &'a Ground<'a>,
        candidate: &Candidate,
        lead: &'a Friction,
        frame: &Frame,
        touches: &[Touch],
    ) -> Self {
        let (structure, files) = (&ground.structure, ground.ids(&candidate.files));
        let mut modules = Vec::new();
        files
            .iter()
            .filter_map(|&it| structure.module_of(it))
            .for_each(|it| modules.extend((!modules.contains(&it)).then_some(it)));
        let mut replay = Vec::new();
        if let Some(timeline) = &ground.timeline {
            let mut touched = BTreeMap::<_, Vec<_>>::new();
            for Touch { commit, path, name } in touches {
                let path = timeline
                    .history
                    .renames
                    .get(path)
                    .filter(|_| !candidate.files.contains(path))
                    .unwrap_or(path);
                touched
                    .entry((commit.as_str(), path.as_str()))
                    .or_default()
                    .extend(structure.find(&format!("{path}::{name}")));
            }
            for change in timeline.recent(&files).into_iter().take(MOST_REPLAYED) {
                let items = |&file: &FileId| {
                    touched
                        .get(&(change.commit.id.as_str(), structure.path(file)))
                        .cloned()
                        .unwrap_or_else(|| Vec::from_iter(structure.loose(file)))
                };
                replay.push(Vec::from_iter(BTreeSet::from_iter(change.files.iter().flat_map(items))));
            }
        }
        let pinned = BTreeSet::from_iter(frame.pinned.iter().filter_map(|it| structure.find(it)));
        // A type and its methods share a module.
        let with_methods =
            structure.items.iter().enumerate().filter_map(|(at, it)| Some([at, it.owner?])).flatten();
        Self {
            ground,
            structure,
            symptom: lead.symptom,
            topic: &lead.topic,
            modules,
            items: ground.items_in(&files),
            heart: ground.heart_of(lead),
            files,
            replay,
            division: None,
            obstacle: None,
            fixed: pinned.iter().copied().chain(with_methods).collect(),
            pinned,
        }
    }

    /// Learns what holds the declarations of its files in their places.
    pub fn surveyed(mut self, rehearsal: &dyn Rehearsal) -> Self {
        for file in self.files.clone().into_iter().rev() {
            let division = rehearsal.division(self.structure.path(file));
            let anchored = division.iter().flat_map(|it| &it.pieces).filter(|it| it.anchor.is_some());
            self.fixed.extend(Vec::from_iter(anchored.flat_map(|it| self.items_named(file, &it.names))));
            (self.obstacle, self.division) = (division.as_ref().err().cloned(), division.ok());
        }
        self
    }

    pub fn items_named(&self, file: FileId, names: &[String]) -> Vec<ItemId> {
        let items = &self.structure.items;
        self.items
            .iter()
            .copied()
            .filter(|&it| items[it].file == file && names.contains(&items[it].name))
            .collect()
    }

    /// That of any of its files for which there is no front end.
    pub fn unparsed_language(&self) -> Option<&'static str> {
        self.files.iter().find_map(|&it| self.structure.facts.file(it).other_language)
    }

    pub fn centre(&self) -> ModuleId {
        self.modules[0]
    }

    pub fn can_move(&self, item: ItemId) -> bool {
        self.structure.items[item].symbol.is_some() && !self.fixed.contains(&item)
    }

    /// Whether every declaration of a module could go to another.
    pub fn can_dissolve(&self, module: ModuleId) -> bool {
        let (facts, own) = (self.structure.facts, &self.structure.modules[module]);
        own.items.iter().all(|&it| !self.fixed.contains(&it) && !self.structure.items[it].is_published)
            && facts
                .entries
                .iter()
                .all(|entry| own.files.iter().all(|&it| facts.graph.file(it) != entry.node))
    }

    pub fn lines(&self, items: &[ItemId]) -> usize {
        items.iter().map(|&it| self.structure.items[it].lines).sum()
    }

    /// Some items, with what nothing else uses in their module.
    pub fn with_helpers(&self, items: &[ItemId]) -> Vec<ItemId> {
        self.grown(items, |group, it| {
            self.can_move(it) && self.structure.uses_of(it).all(|it| group.contains(&it.from))
        })
    }

    /// Some items, with all that they need from their module. `None` if any of that has to stay.
    pub fn with_needs(&self, items: &[ItemId]) -> Option<Vec<ItemId>> {
        Some(self.grown(items, |_, _| true)).filter(|all| all.iter().all(|&it| self.can_move(it)))
    }

    fn grown(&self, items: &[ItemId], joins: impl Fn(&BTreeSet<ItemId>, ItemId) -> bool) -> Vec<ItemId> {
        let (mut group, mut pending) = (BTreeSet::from_iter(items.iter().copied()), items.to_vec());
        while let Some(item) = pending.pop() {
            for reference in self.structure.uses_by(item).iter().filter(|it| !self.structure.crosses(it)) {
                if !group.contains(&reference.to) && joins(&group, reference.to) {
                    group.insert(reference.to);
                    pending.push(reference.to);
                }
            }
        }
        group.into_iter().collect()
    }
}
