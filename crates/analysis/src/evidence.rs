//! What a check saw, and what that means for an item.

use arrears_model::{CheckResult, Edge, Facts, Graph, Location, Name, NodeId, SafetyFlag};

use crate::topics::Topic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The item has a consumer or an obligation.
    Refutes,
    /// It might have one.
    Flags(SafetyFlag),
    /// It might be used from something that is a gap, so the search was partial.
    Obscures,
    /// The claim holds, but acting on it is a matter of taste.
    Hints,
    /// The check could not run.
    Blocks,
}

impl Effect {
    pub fn is_a_gap(self) -> bool {
        matches!(self, Self::Obscures | Self::Blocks)
    }

    /// The flag that a doubt raises.
    pub fn flag(self) -> Option<SafetyFlag> {
        match self {
            Self::Flags(flag) => Some(flag),
            Self::Obscures | Self::Blocks => Some(SafetyFlag::HiddenConsumer),
            Self::Refutes | Self::Hints => None,
        }
    }

    pub fn result(self) -> CheckResult {
        match self {
            Self::Refutes => CheckResult::Refuted,
            Self::Blocks => CheckResult::Skipped,
            Self::Flags(_) | Self::Obscures | Self::Hints => CheckResult::Flagged,
        }
    }
}

/// A kind of observation. In its sentences, `{note}` is the name or string concerned and `{at}` the place.
#[derive(Debug)]
pub struct Meaning {
    pub effect: Effect,
    pub saw: &'static str,
    /// What would turn a doubt into an answer.
    pub settled_by: &'static str,
    /// It holds only once the item's container is in use.
    pub needs_container: bool,
    /// What it asks as a doubt, if not what its check does.
    pub topic: Option<&'static Topic>,
}

impl Meaning {
    pub const fn refutes(saw: &'static str) -> Self {
        Self::new(Effect::Refutes, saw, "")
    }

    pub const fn flags(flag: SafetyFlag, saw: &'static str, settled_by: &'static str) -> Self {
        Self::new(Effect::Flags(flag), saw, settled_by)
    }

    pub const fn new(effect: Effect, saw: &'static str, settled_by: &'static str) -> Self {
        Self { effect, saw, settled_by, needs_container: false, topic: None }
    }

    pub const fn asking(self, topic: &'static Topic) -> Self {
        Self { topic: Some(topic), ..self }
    }

    pub const fn in_a_live_container(self) -> Self {
        Self { needs_container: true, ..self }
    }
}

/// An observation about `subject`. It counts once `source` is itself in use.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub meaning: &'static Meaning,
    pub source: NodeId,
    pub subject: NodeId,
    pub note: Option<Name>,
    pub at: Option<Location>,
    /// Its place in [`crate::checks::ALL`].
    pub check: usize,
}

impl Evidence {
    /// Evidence that holds whatever else is in use.
    pub fn about(subject: NodeId, meaning: &'static Meaning) -> Self {
        Self { meaning, source: Graph::OUTSIDE, subject, note: None, at: None, check: 0 }
    }

    pub fn from_edge(facts: &Facts, edge: &Edge, meaning: &'static Meaning) -> Self {
        // An edge from outside has no file of its own, so its line is in that of its target.
        let file = facts.file_of(edge.from).or_else(|| facts.file_of(edge.to).filter(|_| edge.line > 0));
        let at = file.map(|file| Location { file, line: edge.line });
        Self { source: edge.from, note: edge.note, at, ..Self::about(edge.to, meaning) }
    }

    pub fn noting(self, note: &str) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    pub fn saw(&self, facts: &Facts) -> String {
        self.fill(facts, self.meaning.saw)
    }

    pub fn settled_by(&self, facts: &Facts) -> String {
        self.fill(facts, self.meaning.settled_by)
    }

    fn fill(&self, facts: &Facts, sentence: &str) -> String {
        let place = self.at.map_or_else(|| "an unknown place".to_owned(), |at| facts.place(at));
        let parts: Vec<_> = sentence.split("{note}").map(|part| part.replace("{at}", &place)).collect();
        parts.join(self.note.map_or("…", |note| note.as_str()))
    }
}
