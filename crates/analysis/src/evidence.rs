//! What a check saw, and what that means for an item.

use arrears_model::{
    CheckResult, Edge, Facts, Graph, Location, Name, NodeId, SafetyFlag, UNSEEN_HOST, wording,
};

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
/// `{shape}` is the note as a pattern, unless it fits any name.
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

    /// It ends in a place, if the sentence has none and there is one to give.
    pub fn saw(&self, facts: &Facts) -> String {
        let sentence = self.fill(facts, self.meaning.saw);
        match self.elsewhere(facts).filter(|_| self.at.is_none() || !self.meaning.saw.contains("{at}")) {
            Some(at) => wording::with_place(sentence, &facts.place(at)),
            None => sentence,
        }
    }

    pub fn settled_by(&self, facts: &Facts) -> String {
        self.fill(facts, self.meaning.settled_by)
    }

    /// Where a person can check it, other than at the item itself.
    fn elsewhere(&self, facts: &Facts) -> Option<Location> {
        let symbol = facts.graph.symbol_at(self.subject);
        let own = symbol.map(|it| facts.location(it));
        let note = self.note.map_or("", |it| it.as_str());
        let is_named = |name: &str| note == name || note.split('`').nth(1) == Some(name);
        let dependency = || {
            let named = facts.dependencies.iter().find(|it| is_named(&it.name))?;
            Some(Location { file: named.manifest, line: named.line })
        };
        let manifest = || {
            let package = facts.package(facts.file(facts.file_of(self.subject)?).package?);
            let is_about_it = is_named(&package.name) || note == UNSEEN_HOST;
            Some(Location { file: package.manifest.filter(|_| is_about_it)?, line: 1 })
        };
        let class = || Some(facts.location(facts.symbol(symbol?).container?)).filter(|it| it.line > 0);
        let seen = self.at.filter(|&it| it.line > 0 && Some(it) != own);
        seen.or_else(manifest).or_else(dependency).or_else(|| self.at.and_then(|_| class()))
    }

    fn fill(&self, facts: &Facts, sentence: &str) -> String {
        let note = self.note.map_or("…", |note| note.as_str());
        let sentence = match self.at {
            Some(_) => sentence.to_owned(),
            None => sentence.replace(" at {at}", ""),
        };
        // Where there is no name to give, the note describes the thing.
        let sentence = if note.starts_with("a ") { sentence.replace("`{note}`", "{note}") } else { sentence };
        let sentence = sentence.replace("{shape}", if note == "*" { "" } else { " like `{note}`" });
        let place = self.at.map_or_else(|| "an unknown place".to_owned(), |at| facts.place(at));
        let parts: Vec<_> = sentence.split("{note}").map(|part| part.replace("{at}", &place)).collect();
        parts.join(note)
    }
}
