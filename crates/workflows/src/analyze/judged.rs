//! What a judge adds to each kind of task. It starts from what was measured, which stands if it gives no answer.

use arrears_judge::answers::{self, Citation, Scoring, Survey, Synthesis};
use arrears_judge::{Packet, Session};
use arrears_model::Issue;
use arrears_model::analyze::{
    Anchor, Angle, Decision, Diagnosis, Dimension, Exploration, Matched, Risk, Score, ScoreSource, Statement,
};
use arrears_model::judge::Role;
use serde_json::json;

use super::outcome::Briefing;
use super::tasks::Task;

const FILES_SHOWN: usize = 3;
const MOST_DOCUMENTS: usize = 6;
const MOST_ANCHORS: usize = 30;

pub struct Council<'a> {
    pub session: Session<'a>,
    pub subject: &'a str,
    pub matched: Option<&'a Matched>,
    /// The paths of the project's own documents.
    pub documents: &'a [String],
}

fn anchor(Citation { path, line, quote }: &Citation, note: String) -> Anchor {
    Anchor {
        file: path.clone(),
        line: *line,
        code: quote.lines().next().unwrap_or_default().trim().to_owned(),
        note,
    }
}

impl Council<'_> {
    /// The measured part of a task, with what the tasks before it found and the lines that they cite.
    fn packet(
        &self,
        task: &Task,
        measured: &impl serde::Serialize,
        briefing: &Briefing,
        anchors: &[Anchor],
    ) -> Packet<'_> {
        let context = briefing.context_of(task).map(|(it, outcome)| {
            let whole = outcome.filter(|own| !own.is_reworded_in(it)).map(|it| it.findings());
            json!({"task": it.dimension, "score": it.score, "findings": whole.unwrap_or_else(|| vec![it.findings.clone()])})
        });
        let packet = (self.session.packet())
            .data(
                "Your task",
                &json!({"subject": self.subject, "dimension": task.dimension, "question": task.description}),
            )
            .data("What the search matched", &self.matched)
            .data("What was measured", measured)
            .data("What earlier tasks found", &Vec::from_iter(context))
            .data("What others put on the board", &briefing.outside);
        let earlier = briefing.context_of(task).flat_map(|it| it.1).flat_map(|it| it.anchors());
        let packet = anchors
            .iter()
            .chain(earlier)
            .take(MOST_ANCHORS)
            .fold(packet, |packet, it| packet.around(&it.file, it.line, 5, 25));
        self.documents.iter().take(MOST_DOCUMENTS).fold(packet, |packet, it| packet.code(it, 1..=120))
    }

    /// Whether it added anything.
    pub fn explore(&self, task: &Task, briefing: &Briefing, exploration: &mut Exploration) -> bool {
        let files = Vec::from_iter(self.matched.iter().flat_map(|it| &it.files).map(|it| it.path.as_str()));
        let packet = self
            .packet(task, exploration, briefing, &exploration.anchors)
            .files(files.first().unwrap_or(&""));
        let packet = files
            .into_iter()
            .take(FILES_SHOWN)
            .chain(["README.md"])
            .fold(packet, |packet, it| packet.code(it, 1..=100));
        let before = exploration.findings.len();
        for answers::Statement { text, evidence } in
            self.session.ask::<Survey>(&packet).into_iter().flat_map(|it| it.findings)
        {
            if exploration.angle == Angle::ExternalResearch && evidence.is_empty() {
                let said = self
                    .session
                    .keeps(!text.trim().is_empty())
                    .then(|| self.session.mark(Role::Explorer, &text));
                exploration.findings.extend(said.map(|it| it + " (not verified)"));
            } else if self.session.upholds(&evidence, &[&text]) {
                exploration.findings.push(self.session.mark_cited(Role::Explorer, &text, &evidence));
                exploration.anchors.extend(
                    evidence
                        .iter()
                        .map(|it| anchor(it, self.session.mark(Role::Explorer, "It cites this line."))),
                );
            }
        }
        exploration.findings.len() > before
    }

    pub fn diagnose(&self, task: &Task, briefing: &Briefing, issue: &Issue, diagnosis: &mut Diagnosis) {
        let about = json!({"title": issue.title, "description": issue.description, "location": issue.context.location});
        let packet = self.packet(task, diagnosis, briefing, &[]).data("The issue", &about);
        let packet =
            diagnosis.suspects.iter().fold(packet, |packet, it| packet.around(&it.file, it.line, 10, 120));
        let answer = self.session.ask::<answers::Diagnosis>(
            &packet.files(diagnosis.affected_files.first().map_or("", String::as_str)),
        );
        let Some(found) = answer
            .filter(|it| !it.root_cause.is_empty() && self.session.upholds(&it.evidence, &[&it.root_cause]))
        else {
            return;
        };
        diagnosis.root_cause =
            Some(self.session.mark_cited(Role::RootCause, &found.root_cause, &found.evidence));
        diagnosis.fix_direction = self
            .session
            .proposed(Role::RootCause, &found.fix_direction)
            .unwrap_or("Start at the lines that the cause cites.".to_owned());
        diagnosis.confidence = found.confidence;
        for citation in found.evidence.iter().rev() {
            diagnosis.affected_files.retain(|it| *it != citation.path);
            diagnosis.affected_files.insert(0, citation.path.clone());
            diagnosis.suspects.retain(|it| (&it.file, it.line) != (&citation.path, citation.line));
            diagnosis
                .suspects
                .insert(0, anchor(citation, self.session.mark(Role::RootCause, "It cites this line.")));
        }
    }

    /// It gives a score that could not be measured, and can only lower one that was.
    pub fn score(&self, task: &Task, briefing: &Briefing, score: &mut Score, risks: &mut Vec<Risk>) {
        // With no code of its own, the subject is about the whole project.
        let is_general = self.matched.is_some_and(|it| it.files.is_empty());
        let packet = self.packet(task, score, briefing, &[]);
        let packet = if is_general { packet.files("").code("README.md", 1..=100) } else { packet };
        let answer = score.applicable.then(|| self.session.ask::<Scoring>(&packet));
        let Some(answer) = answer.flatten() else { return };
        let mark = |text: &str| self.session.mark(Role::Scorer, text);
        let upheld = answer.risks.iter().filter(|it| {
            score.name == Dimension::Risk && self.session.upholds(&it.evidence, &[&it.description])
        });
        risks.extend(upheld.map(|it| Risk {
            description: self.session.mark_cited(Role::Scorer, &it.description, &it.evidence),
            probability: it.probability,
            impact: it.impact,
            mitigation: self.session.proposed(Role::Scorer, &it.mitigation).unwrap_or_default(),
        }));
        let upheld = answer.findings.iter().filter(|it| self.session.upholds(&it.evidence, &[&it.text]));
        let findings =
            Vec::from_iter(upheld.map(|it| self.session.mark_cited(Role::Scorer, &it.text, &it.evidence)));
        if findings.is_empty() {
            return;
        }
        let advice = answer.recommendations.iter().filter_map(|it| self.session.proposed(Role::Scorer, it));
        if score.score.is_none_or(|measured| answer.score < measured) {
            let instead =
                score.score.map(|it| format!(", in place of the measured {it}")).unwrap_or_default();
            score.findings.splice(
                0..0,
                [mark(&format!("The score is {}{instead}.", answer.score))].into_iter().chain(findings),
            );
            score.recommendations.splice(0..0, advice);
            (score.score, score.source) = (Some(answer.score), Some(ScoreSource::Judge));
        } else {
            score.findings.extend(findings);
            score.recommendations.extend(advice);
        }
    }

    pub fn decide(
        &self,
        task: &Task,
        briefing: &Briefing,
        decisions: &mut Vec<Decision>,
        settled: &[Statement],
    ) {
        let packet = self.packet(task, decisions, briefing, &[]).data("What is settled", &settled);
        for own in self.session.ask::<Synthesis>(&packet).into_iter().flat_map(|it| it.decisions) {
            let title = self.session.mark(Role::Synthesis, own.title.trim_end_matches('.'));
            let is_known = decisions.iter().any(|it| it.title == title)
                || settled.iter().any(|it| it.text.starts_with(&title));
            if is_known || !self.session.upholds(&own.evidence, &[&own.title, &own.context]) {
                continue;
            }
            let said = |text: &str| self.session.proposed(Role::Synthesis, text);
            decisions.extend(said(own.choice.trim_end_matches('.')).zip(said(&own.rationale)).map(
                |(choice, rationale)| Decision {
                    title,
                    classification: own.classification,
                    context: self.session.mark_cited(Role::Synthesis, &own.context, &own.evidence),
                    options: own.options.iter().filter_map(|it| said(it)).collect(),
                    choice,
                    rationale,
                    location: own.evidence.first().map(|it| format!("{}:{}", it.path, it.line)),
                },
            ));
        }
    }
}
