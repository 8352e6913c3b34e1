//! The attempts to refute a claim about shape. Those that several rules share are here, and the rest
//! stand with their rule.

mod merging;
mod places;
mod signatures;

use arrears_model::{Location, SafetyFlag};

pub use merging::{DATA, DELIBERATE, DIFFERENCES, HISTORY, PURPOSE, SAVING, on_pair, purpose, saving};
pub use places::{PARALLEL, SEPARATE_PACKAGES, TWINS, apart};
pub use signatures::{
    BRANCH, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, SIBLINGS, SPREAD, TESTS, on_signature, only_names,
    outside_use, outside_use_of_type, siblings, spread,
};

use crate::checks;
use crate::evidence::Effect;

pub struct ShapeCheck {
    pub name: &'static str,
    /// What refutes the claim or puts it in doubt, for the manual.
    pub looks_for: &'static str,
    /// What it reports when it finds nothing.
    pub searched: &'static str,
}

pub const KEEP: ShapeCheck = ShapeCheck {
    name: checks::KEEP,
    looks_for: "An `arrears: keep` comment, or a `[[keep]]` entry.",
    searched: checks::KEEP_CHECK.searched,
};

/// Grading raises it against every claim of a rule that lists it.
pub const WORTH: ShapeCheck = ShapeCheck {
    name: "worth",
    looks_for: "Nothing: it always makes the claim a hint. Fewer than nine in ten of this rule's claims on real repositories were worth \
                acting on.",
    searched: "",
};

/// What a shape check found.
pub struct ShapeEvidence {
    pub check: &'static str,
    pub effect: Effect,
    pub saw: String,
    pub settled_by: String,
    pub at: Option<Location>,
}

impl ShapeCheck {
    pub fn refutes(&self, saw: String) -> ShapeEvidence {
        ShapeEvidence { check: self.name, effect: Effect::Refutes, saw, settled_by: String::new(), at: None }
    }

    pub fn doubts(&self, flag: SafetyFlag, saw: String, settled_by: String) -> ShapeEvidence {
        ShapeEvidence { effect: Effect::Flags(flag), settled_by, ..self.refutes(saw) }
    }

    /// For a kind of claim that holds, but that too often has a reason which the code does not show.
    pub fn hints(&self, saw: &str, settled_by: String) -> ShapeEvidence {
        ShapeEvidence { effect: Effect::Hints, settled_by, ..self.refutes(saw.to_owned()) }
    }
}

impl ShapeEvidence {
    pub fn at(self, at: Location) -> Self {
        Self { at: Some(at), ..self }
    }
}
