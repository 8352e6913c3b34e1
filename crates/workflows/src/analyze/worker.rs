//! What each kind of task does.

use arrears_analysis::analyze::{Footprint, Terrain};
use arrears_model::Issue;
use arrears_model::analyze::{Angle, Dimension, Exploration, IssueReport};
use arrears_model::wording::list;
use serde_json::{Value, json};

use super::board::Discovery;
use super::judged::Council;
use super::outcome::{Briefing, Outcome};
use super::tasks::{Task, Wave, among};

pub struct Worker<'a> {
    pub terrain: &'a Terrain<'a>,
    /// `None` for issues.
    pub footprint: Option<&'a Footprint<'a>>,
    pub issues: &'a [Issue],
    pub council: Option<Council<'a>>,
    pub now: &'a str,
}

fn unknown<T: ToString>(task: &Task, what: &str, known: &[T]) -> String {
    format!(
        "`{}` is no {what}. They are {}.",
        task.dimension,
        list(&Vec::from_iter(known.iter().map(T::to_string)))
    )
}

impl Worker<'_> {
    /// An error is a sentence.
    pub fn work(&self, task: &Task, briefing: &Briefing) -> Result<Outcome, String> {
        let Some(council) = &self.council else { return self.measure(task) };
        if task.wave == Wave::Explore && among(Angle::ALL, &task.dimension) == Some(Angle::ExternalResearch) {
            let mut exploration = Exploration::new(Angle::ExternalResearch);
            let has_findings = council.explore(task, briefing, &mut exploration);
            return has_findings
                .then_some(Outcome::Explored(exploration))
                .ok_or("The judge gave no finding.".to_owned());
        }
        let mut outcome = self.measure(task)?;
        match &mut outcome {
            Outcome::Explored(exploration) => _ = council.explore(task, briefing, exploration),
            Outcome::Diagnosed(IssueReport { id, analysis, .. }) => {
                self.issues
                    .iter()
                    .filter(|it| it.id == *id)
                    .for_each(|issue| council.diagnose(task, briefing, issue, analysis));
            }
            Outcome::Scored { score, risks } => council.score(task, briefing, score, risks),
            Outcome::Decided { decisions, settled } if self.footprint.is_some() => {
                council.decide(task, briefing, decisions, settled)
            }
            Outcome::Decided { .. } => {}
        }
        Ok(outcome)
    }

    fn measure(&self, task: &Task) -> Result<Outcome, String> {
        match (task.wave, self.footprint) {
            (Wave::Explore, Some(footprint)) => {
                let angle =
                    among(Angle::ALL, &task.dimension).ok_or_else(|| unknown(task, "angle", Angle::ALL))?;
                footprint.explore(angle).map(Outcome::Explored).ok_or("It needs a judge.".to_owned())
            }
            (Wave::Explore, None) => {
                let issue = self.issues.iter().find(|it| it.id.eq_ignore_ascii_case(&task.dimension));
                let issue = issue
                    .ok_or_else(|| format!("`{}` is not among the issues of this run.", task.dimension))?;
                let analysis =
                    self.terrain.diagnose(issue, &self.terrain.suspects(issue), self.now.to_owned());
                Ok(Outcome::Diagnosed(IssueReport {
                    id: issue.id.clone(),
                    title: issue.title.clone(),
                    analysis,
                }))
            }
            (Wave::Score, Some(footprint)) => {
                let dimension = among(Dimension::ALL, &task.dimension)
                    .ok_or_else(|| unknown(task, "dimension", Dimension::ALL))?;
                let risks = if dimension == Dimension::Risk { footprint.risks() } else { Vec::new() };
                Ok(Outcome::Scored { score: footprint.score(dimension), risks })
            }
            (Wave::Score, None) => Err("Issues are not scored.".to_owned()),
            (Wave::Decide, footprint) => {
                let (decisions, settled) = footprint.map(Footprint::decisions).unwrap_or_default();
                Ok(Outcome::Decided { decisions, settled })
            }
        }
    }

    /// What a task has for the board.
    pub fn discoveries(&self, task: &Task, outcome: &Outcome) -> Vec<Discovery> {
        let mut all = Vec::new();
        let mut add = |kind: &str, data: Value| {
            all.push(Discovery {
                ts: self.now.to_owned(),
                worker: task.id.clone(),
                kind: kind.to_owned(),
                data,
            });
        };
        match outcome {
            Outcome::Explored(exploration) => {
                exploration.anchors.iter().for_each(|it| add("exploration_finding", json!(it)));
                exploration.patterns.iter().for_each(|it| add("code_pattern", json!(it)));
                match (exploration.angle, self.footprint) {
                    (Angle::Architecture, Some(footprint)) => {
                        for (file, description) in footprint.integration_points() {
                            add("integration_point", json!({"file": file, "description": description}));
                        }
                        self.terrain
                            .tech_stack()
                            .into_iter()
                            .for_each(|it| add("tech_stack", json!({"description": it})));
                    }
                    (Angle::Implementation, Some(footprint)) => {
                        footprint
                            .convention()
                            .into_iter()
                            .for_each(|it| add("convention", json!({"description": it})));
                    }
                    (Angle::Comparison, Some(footprint)) => {
                        footprint.alternatives().into_iter().for_each(|it| add("alternative", json!(it)));
                    }
                    _ => {}
                }
            }
            Outcome::Diagnosed(report) => {
                report.analysis.suspects.iter().for_each(|it| add("exploration_finding", json!(it)))
            }
            Outcome::Scored { score, risks } => {
                add(
                    "dimension_score",
                    json!({"dimension": score.name, "score": score.score, "findings": score.findings}),
                );
                risks.iter().for_each(|it| add("risk_item", json!(it)));
                if let (Some(0), Some(reason)) = (score.score, score.findings.first()) {
                    add("blocker", json!({"issue": reason}));
                }
            }
            Outcome::Decided { decisions, .. } => {
                for it in decisions {
                    add(
                        "decision_candidate",
                        json!({"area": it.title, "options": it.options, "classification": it.classification}),
                    );
                }
            }
        }
        all
    }
}
