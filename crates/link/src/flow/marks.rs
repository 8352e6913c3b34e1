//! Sets that the solver asks about at nearly every step, laid out so that an answer is one read.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::layout::Layout;
use crate::flow_graph::{Foreign, Node, Object};

/// A set of objects. Each is one bit beside the node that it is made at.
pub struct ObjectSet<'s> {
    layout: &'s Layout,
    bits: Vec<u8>,
}

impl<'s> ObjectSet<'s> {
    pub fn new(layout: &'s Layout) -> Self {
        Self { layout, bits: vec![0; layout.len as usize] }
    }

    /// `None` for a bare object, which is in no set.
    fn place(&self, object: Object) -> Option<(usize, u8)> {
        let (Node(node), bit) = match object {
            Object::Collection(items) => (items, 0),
            Object::Record(items) => (items, 1),
            Object::Foreign(Foreign::Holding(keeper)) => (keeper, 2),
            Object::Class(class) => (Node(class.0), 3),
            Object::Instance(class) => (Node(class.0), 4),
            Object::Family(class) => (Node(class.0), 5),
            // A file has at least as many nodes as functions.
            Object::Function(file, index) => (self.layout.expr(file, arrears_ir::ExprId(index)), 6),
            Object::Module(file) => (Node(file.0), 7),
            Object::Foreign(_) => return None,
        };
        Some((node as usize, 1 << bit))
    }

    pub fn contains(&self, object: Object) -> bool {
        self.place(object).is_some_and(|(at, bit)| self.bits.get(at).is_some_and(|it| it & bit != 0))
    }

    /// Says whether it is new.
    pub fn insert(&mut self, object: Object) -> bool {
        let Some((at, bit)) = self.place(object) else { return false };
        if at >= self.bits.len() {
            self.bits.resize(at + 1, 0);
        }
        let before = self.bits[at];
        self.bits[at] |= bit;
        before & bit == 0
    }
}

/// A set that forgets, for work that is harmless to do twice. It stays in the processor's cache.
pub struct Recent<T>(Vec<Option<T>>);

impl<T: Copy + Eq + Hash> Recent<T> {
    pub fn new(room: usize) -> Self {
        Self(vec![None; room])
    }

    /// Says whether it may be new.
    pub fn insert(&mut self, item: T) -> bool {
        let slot = FxBuildHasher.hash_one(item) as usize % self.0.len();
        self.0[slot].replace(item) != Some(item)
    }
}
