//! The passages of the roadmap, the specs and earlier decisions, and which of them bind a change.

use arrears_model::analyze::Statement;

use arrears_model::wording::words;

const RULING_OUT: &[&str] =
    &["non-goal", "non goal", "not planned", "out of scope", "out-of-scope", "rejected", "won't do"];
const RESTRICTING: &[&str] =
    &["avoid", "cannot", "don", "forbidden", "frozen", "keep", "must", "never", "no", "not", "only"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Roadmap,
    /// The project's description, or brainstorm guidance.
    Background,
    Spec,
    /// An earlier analysis locked it.
    Locked,
}

#[derive(Debug)]
pub struct Passage {
    pub role: Role,
    /// Those above it, the outermost first.
    pub headings: Vec<String>,
    pub statement: Statement,
    /// An analysis wrote it.
    pub is_recorded: bool,
    /// That was an analysis of this very subject.
    pub is_own: bool,
}

#[derive(Debug, Default)]
pub struct Guidance {
    pub passages: Vec<Passage>,
    /// Where the roadmap has the subject, if that is a phase or a milestone.
    pub planned: Option<Statement>,
}

/// Whether a heading or a label stands above what is not to be done.
pub fn rules_out(heading: &str) -> bool {
    RULING_OUT.iter().any(|it| heading.to_lowercase().contains(it))
}

impl Passage {
    pub(super) fn rules_out(&self) -> bool {
        let label = self.statement.text.split_once(':').map(|it| it.0);
        self.headings.iter().map(String::as_str).chain(label).any(rules_out)
    }

    pub(super) fn is_rule(&self) -> bool {
        let restricts = || {
            words(&self.statement.text).any(|word| RESTRICTING.iter().any(|it| word.eq_ignore_ascii_case(it)))
        };
        let is_listed_as_locked =
            self.headings.last().is_some_and(|it| it.to_lowercase().starts_with("locked"));
        self.role == Role::Locked
            || is_listed_as_locked
            || self.role == Role::Spec && !self.is_recorded && restricts()
    }
}
