//! The objects that the nodes hold.

use smallvec::SmallVec;

use super::marks::ObjectSet;
use crate::flow_graph::Object;

/// Most nodes hold nothing else, so each of these is a bit of the node's [`Held`].
const BARE: [Object; 3] = [Object::UNKNOWN, Object::STRANGER, Object::KNOWN];

/// The bare objects of a node, and above them the position of the list of its others.
#[derive(Clone, Copy)]
pub struct Held(pub u32);

impl Held {
    fn bit(bare: Object) -> u32 {
        BARE.iter().position(|&it| it == bare).map_or(0, |it| 1 << it)
    }

    fn list(self) -> usize {
        (self.0 >> BARE.len()) as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has_unknown(self) -> bool {
        self.0 & Self::bit(Object::UNKNOWN) != 0
    }

    /// `None` if it adds nothing.
    pub fn with_bare(self, bare: Object) -> Option<Self> {
        let is_covered = self.0 & Self::bit(bare) != 0 || bare == Object::KNOWN && self.has_unknown();
        let covered = if bare == Object::UNKNOWN { Self::bit(Object::KNOWN) } else { 0 };
        (!is_covered).then_some(Self(self.0 & !covered | Self::bit(bare)))
    }
}

/// The first list is empty, and all nodes start with it.
pub struct Contents(Vec<SmallVec<[Object; 2]>>);

impl Contents {
    pub fn with_capacity(lists: usize) -> Self {
        let mut all = Vec::with_capacity(lists);
        all.push(SmallVec::new());
        Self(all)
    }

    /// For an object that is not bare.
    pub fn has(&self, held: Held, object: Object) -> bool {
        self.0[held.list()].contains(&object)
    }

    pub fn count(&self, held: Held) -> usize {
        self.0[held.list()].len() + (held.0 % (1 << BARE.len())).count_ones() as usize
    }

    /// For an object that is not bare.
    pub fn add(&mut self, held: Held, object: Object) -> Held {
        if held.list() > 0 {
            self.0[held.list()].push(object);
            return held;
        }
        self.0.push(SmallVec::from_slice(&[object]));
        Held(held.0 | (self.0.len() as u32 - 1) << BARE.len())
    }

    /// It leaves out those that have escaped since they came, if a foreign one stands for them.
    pub fn each(&self, held: Held, lost: &ObjectSet, mut visit: impl FnMut(Object)) {
        BARE.into_iter().filter(|&it| held.0 & Held::bit(it) != 0).for_each(&mut visit);
        self.0[held.list()]
            .iter()
            .copied()
            .filter(|&it| !(held.has_unknown() && lost.contains(it)))
            .for_each(visit);
    }
}
