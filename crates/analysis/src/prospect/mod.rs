//! Architectural friction, its history and causes, and redesigns that are tried on the graph.
//!
//! Each stage is a method of [`Ground`], and its result names code by path, so that it can be saved, edited
//! and handed to the next.

mod assessment;
mod causes;
pub mod convergence;
mod design;
mod frame;
mod genealogy;
mod hotspots;
mod judged;
pub(crate) mod names;
mod outside;
mod stack;
mod structure;
mod symptoms;
mod timeline;
pub mod trajectory;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use arrears_model::{Facts, FileId, Friction, Stack, paths};

pub use assessment::rank;
pub use design::{Contest, Proposal, Rehearsal};
pub use judged::JudgedFriction;
use structure::{ItemId, Structure};
use timeline::Timeline;

use crate::archive::{Archive, HistoryQuery};

pub struct Ground<'a> {
    structure: Structure<'a>,
    /// `None` without the whole history.
    timeline: Option<Timeline<'a>>,
}

impl<'a> Ground<'a> {
    /// The facts need their shapes, bindings and notices.
    pub fn new(facts: &'a Facts) -> Self {
        let structure = Structure::new(facts);
        Self { timeline: facts.history.as_ref().map(|it| Timeline::new(&structure, it)), structure }
    }

    pub fn stack(&self, path: &str) -> Stack {
        stack::declared(&self.structure, &self.files_within(path))
    }

    pub fn files_within(&self, path: &str) -> Vec<&'a str> {
        self.structure
            .files()
            .map(|it| self.structure.path(it))
            .filter(|it| paths::is_within(it, path))
            .collect()
    }

    /// Whether `path::name` is a declaration of the product.
    pub fn knows(&self, key: &str) -> bool {
        self.structure.find(key).is_some_and(|it| self.structure.items[it].symbol.is_some())
    }

    /// Those that are the product's.
    fn ids(&self, paths: &[impl AsRef<str>]) -> Vec<FileId> {
        let all = paths.iter().filter_map(|it| self.structure.facts.file_id(it.as_ref()));
        all.filter(|&it| self.structure.loose(it).is_some()).collect()
    }

    fn heart_of(&self, friction: &Friction) -> Vec<ItemId> {
        friction.symbols.iter().filter_map(|it| self.structure.find(it)).collect()
    }

    /// The declarations in some files.
    fn items_in(&self, files: &[FileId]) -> Vec<ItemId> {
        let items = &self.structure.items;
        (0..items.len()).filter(|&it| items[it].symbol.is_some() && files.contains(&items[it].file)).collect()
    }
}

pub(crate) fn tally<T: Ord>(all: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    all.into_iter().for_each(|it| *counts.entry(it).or_default() += 1);
    counts
}

/// The commonest first.
pub(crate) fn ranked<T>(counts: BTreeMap<T, usize>) -> Vec<(T, usize)> {
    let mut all = Vec::from_iter(counts);
    all.sort_by_key(|it| Reverse(it.1));
    all
}

/// Without repeats, the commonest first.
pub(crate) fn commonest<T: Ord>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    ranked(tally(all)).into_iter().map(|it| it.0).collect()
}
