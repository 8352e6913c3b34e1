//! The local variables in scope, for languages in which a block hides the names around it.

use super::ExprId;

#[derive(Default)]
pub struct Locals {
    /// Innermost last.
    bound: Vec<(Box<str>, ExprId)>,
}

/// The locals that were in scope at some point.
pub struct Mark(usize);

impl Locals {
    pub fn bind(&mut self, name: &str, value: ExprId) {
        self.bound.push((name.into(), value));
    }

    pub fn get(&self, name: &str) -> Option<ExprId> {
        self.bound.iter().rev().find(|(known, _)| **known == *name).map(|&(_, value)| value)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.bound.len())
    }

    /// Ends the scope of everything that was bound since `mark`.
    pub fn unwind(&mut self, mark: Mark) {
        self.bound.truncate(mark.0);
    }
}
