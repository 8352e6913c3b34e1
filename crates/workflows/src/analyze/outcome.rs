//! What a task produced, and what the tasks after it are told.

use std::collections::BTreeMap;

use arrears_model::analyze::{
    Anchor, Decision, Exploration, IssueReport, Risk, Score, Statement, TaskStatus,
};
use arrears_model::wording::count;
use serde::{Deserialize, Serialize};

use super::board::Discovery;
use super::tasks::{LONGEST_FINDINGS, Task};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Explored(Exploration),
    Diagnosed(IssueReport),
    Scored { score: Score, risks: Vec<Risk> },
    Decided { decisions: Vec<Decision>, settled: Vec<Statement> },
}

/// What the waves before have left.
pub struct Briefing<'a> {
    pub tasks: &'a [Task],
    pub outcomes: &'a BTreeMap<String, Outcome>,
    /// What people and other programs put on the board.
    pub outside: &'a [Discovery],
}

impl Briefing<'_> {
    pub fn context_of<'t>(&'t self, task: &'t Task) -> impl Iterator<Item = (&'t Task, Option<&'t Outcome>)> {
        let own = self
            .tasks
            .iter()
            .filter(|it| it.status == TaskStatus::Completed && task.context_from.contains(&it.id));
        own.map(|it| (it, self.outcomes.get(&it.id)))
    }
}

impl Outcome {
    pub fn score(&self) -> Option<u8> {
        if let Self::Scored { score, .. } = self { score.score } else { None }
    }

    /// In full, as a cell has no room for.
    pub fn findings(&self) -> Vec<String> {
        match self {
            Self::Explored(Exploration { findings, .. })
            | Self::Scored { score: Score { findings, .. }, .. } => findings.clone(),
            _ => vec![self.cells().0],
        }
    }

    /// The newest first, which are a judge's.
    pub fn anchors(&self) -> impl Iterator<Item = &Anchor> {
        if let Self::Explored(exploration) = self { exploration.anchors.as_slice() } else { &[] }
            .iter()
            .rev()
            .take(10)
    }

    /// Its findings and its recommendations.
    pub fn cells(&self) -> (String, String) {
        let (findings, recommendations) = match self {
            Self::Explored(exploration) => (exploration.findings.join(" "), String::new()),
            Self::Diagnosed(IssueReport { analysis, .. }) => {
                (analysis.impact_scope.clone(), analysis.fix_direction.clone())
            }
            Self::Scored { score, .. } => (score.findings.join(" "), score.recommendations.join(" ")),
            Self::Decided { decisions, .. } => {
                let each = decisions.iter().map(|it| format!(" {} ({}).", it.title, it.classification));
                (format!("{}.{}", count(decisions.len(), "decision"), String::from_iter(each)), String::new())
            }
        };
        (clipped(&findings), recommendations)
    }

    pub fn is_reworded_in(&self, task: &Task) -> bool {
        let (findings, recommendations) = self.cells();
        !(reads_the_same(&findings, &task.findings)
            && reads_the_same(&recommendations, &task.recommendations))
    }
}

/// A spreadsheet may change the spacing, and any character that its encoding lacks.
pub fn reads_the_same(one: &str, other: &str) -> bool {
    one.chars().filter(char::is_ascii_alphanumeric).eq(other.chars().filter(char::is_ascii_alphanumeric))
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(LONGEST_FINDINGS) {
        Some(_) => String::from_iter(text.chars().take(LONGEST_FINDINGS - 3)) + "...",
        None => text.to_owned(),
    }
}
