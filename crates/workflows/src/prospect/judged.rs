//! The stages of `prospect` that a judge deepens. Each starts from what was measured, and falls back to it.

use arrears_analysis::prospect::{Ground, JudgedFriction, Proposal, rank};
use arrears_judge::answers::{self, Analysis, Explanation, FrictionSearch};
use arrears_judge::{Packet, Session};
use arrears_model::judge::Role;
use arrears_model::{Candidate, Frame, Friction, Hypothesis, Move, MoveKind, Prospect, RootCause, Touch};
use serde_json::json;

use super::Options;
use crate::Context;

const FILES_SHOWN: usize = 5;
const MOST_ENTRIES: usize = 400;

pub struct Panel<'a> {
    pub context: &'a Context<'a>,
    pub session: Session<'a>,
    pub ground: &'a Ground<'a>,
}

impl Panel<'_> {
    /// The start of so many of the declarations at the heart of a point, or else of its files.
    fn with_heart<'p>(&self, packet: Packet<'p>, friction: &Friction, most: usize, lines: u32) -> Packet<'p> {
        let places = self.ground.places_of(friction).into_iter().take(most);
        places.fold(packet, |packet, (path, first, last)| packet.code(path, first..=last.min(first + lines)))
    }

    pub fn explore(&self, frictions: &mut Vec<Friction>, prospect: &Prospect, options: &Options) {
        let busiest = self.ground.busiest_files(&options.path);
        let Some(first) = busiest.first() else { return };
        let known = frictions.iter().map(
            |it| json!({"title": it.title, "type": it.kind, "files": it.files, "evidence": it.evidence}),
        );
        let packet = (self.session.packet())
            .data("What was asked for", options)
            .data("The stack", &prospect.context)
            .data("The friction that was measured", &Vec::from_iter(known))
            .data("The busiest files, over six months", &&busiest[..busiest.len().min(30)])
            .files(&first.path);
        let packet =
            busiest.iter().take(FILES_SHOWN).fold(packet, |packet, it| packet.code(&it.path, 1..=200));
        self.context.consult(Role::Explorer);
        for point in self.session.ask::<FrictionSearch>(&packet).into_iter().flat_map(|it| it.points) {
            if self.session.upholds(&point.evidence, &[&point.title, &point.explanation]) {
                let judged = JudgedFriction {
                    kind: point.kind,
                    severity: point.severity,
                    title: self.session.mark(Role::Explorer, &point.title),
                    topic: point.title,
                    evidence: self.session.mark_cited(Role::Explorer, &point.explanation, &point.evidence),
                    places: point.evidence.into_iter().map(|it| (it.path, it.line)).collect(),
                };
                self.session.keeps(self.ground.add_judged(frictions, judged, &options.path, options.focus));
            }
        }
    }

    /// The judge's hypotheses go before those that were measured.
    pub fn explain(&self, points: Vec<(&Friction, &mut RootCause)>) {
        let packet = |(friction, cause): &(&Friction, &mut RootCause)| {
            let packet = self
                .session
                .packet()
                .data("The friction", friction)
                .data("What counting tested", &cause.hypotheses);
            self.with_heart(packet, friction, 12, 80).files(friction.files.first().map_or("", String::as_str))
        };
        self.context.consult(Role::RootCause);
        let answers = self.session.ask_all::<Explanation>(&Vec::from_iter(points.iter().map(packet)));
        let mark = |text: &str| self.session.mark(Role::RootCause, text);
        for ((_, cause), answer) in
            points.into_iter().zip(answers).filter_map(|(point, answer)| Some((point, answer?)))
        {
            let upheld = answer
                .hypotheses
                .into_iter()
                .filter(|it| self.session.upholds(&it.evidence, &[&it.statement, &it.test, &it.result]));
            let own = Vec::from_iter(upheld.map(|it| Hypothesis {
                kind: it.kind,
                statement: mark(&it.statement),
                test: mark(&it.test),
                result: self.session.mark_cited(Role::RootCause, &it.result, &it.evidence),
                survives: Some(it.survives),
            }));
            if let Some(found) = own.iter().find(|it| it.survives == Some(true)) {
                let said = |text: &String| {
                    Some(text)
                        .filter(|it| !it.is_empty() && self.session.keeps(self.session.cites_truly(it)))
                        .map(|it| mark(it))
                };
                (cause.kind, cause.statement, cause.pattern_fix) =
                    (found.kind, found.statement.clone(), said(&answer.pattern_fix));
                cause.framework_solution =
                    said(&answer.framework_solution).or(cause.framework_solution.take());
            }
            cause.hypotheses.splice(0..0, own);
        }
    }

    pub fn appraise(&self, candidates: &mut [Candidate], frictions: &[Friction]) {
        let lead_of =
            |candidate: &Candidate| frictions.iter().find(|it| candidate.frictions.first() == Some(&it.id));
        let mut packet = self.session.packet();
        for (candidate, lead) in candidates.iter().filter_map(|it| Some((it, lead_of(it)?))) {
            packet = packet
                .data(&format!("Candidate {}", candidate.id), candidate)
                .data("Its history", &lead.genealogy);
            packet = self.with_heart(packet, lead, 4, 45);
        }
        self.context.consult(Role::Analyst);
        for own in self.session.ask::<Analysis>(&packet).into_iter().flat_map(|it| it.candidates) {
            let Some(candidate) = candidates.iter_mut().find(|it| it.id.eq_ignore_ascii_case(&own.id)) else {
                self.session.drop_statements(1);
                continue;
            };
            if !self.session.upholds(&own.evidence, &[&own.why_coupled]) {
                continue;
            }
            candidate.why_coupled = self.session.mark_cited(Role::Analyst, &own.why_coupled, &own.evidence);
            let ratings = [
                ("leverage", candidate.leverage.as_str(), own.leverage.as_str()),
                ("effort", candidate.effort.as_str(), own.effort.as_str()),
                ("dependencies", candidate.dependency_category.as_str(), own.dependency_category.as_str()),
            ];
            let changed = ratings.into_iter().filter(|it| it.1 != it.2);
            candidate.why_coupled.extend(
                changed
                    .map(|(what, measured, own)| format!(" It rates the {what} {own}, and not {measured}.")),
            );
            (candidate.leverage, candidate.effort, candidate.dependency_category) =
                (own.leverage, own.effort, own.dependency_category);
        }
        rank(candidates);
    }

    /// One for each slot of the frame. No designer hears of another's constraint or answer.
    pub fn design(
        &self,
        candidate: &Candidate,
        lead: &Friction,
        frame: &Frame,
        touches: &[Touch],
    ) -> Vec<Option<Proposal>> {
        let inventory = self.ground.inventory(candidate, lead, frame, touches);
        let packet = |constraint: &arrears_model::Constraint| {
            let task = json!({"constraint": constraint, "meaning": constraint.meaning(), "deciding_measure": inventory.deciding_measure.title()});
            let packet = (self.session.packet())
                .data("Your task", &task)
                .data("The friction", lead)
                .data("The frame", &json!({"constraints": frame.constraints, "dependencies": frame.dependency_category, "testing": frame.testing}))
                .data("How it is used", &candidate.brief)
                .data("The inventory", &&inventory.entries[..inventory.entries.len().min(MOST_ENTRIES)]);
            self.with_heart(packet, lead, 15, 60)
        };
        self.context.consult(Role::Designer);
        let said = |text: &String| self.session.proposed(Role::Designer, text);
        let proposal = |answer: answers::Proposal| Proposal {
            rationale: said(&answer.rationale)
                .unwrap_or_else(|| self.session.mark(Role::Designer, "It proposed these moves.")),
            moves: answer.moves.into_iter().flat_map(moves_of).collect(),
            trade_offs: answer.trade_offs.iter().filter_map(said).collect(),
        };
        self.session
            .ask_all(&Vec::from_iter(frame.slots.iter().map(packet)))
            .into_iter()
            .map(|it| it.map(proposal))
            .collect()
    }
}

/// An inversion is one move for each module.
fn moves_of(answers::Move { kind, symbols, from, to }: answers::Move) -> Vec<Move> {
    let each = if kind == MoveKind::Invert && from.len() > 1 {
        from.into_iter().map(|it| vec![it]).collect()
    } else {
        vec![from]
    };
    each.into_iter()
        .map(|from| Move {
            kind,
            symbols: symbols.clone(),
            from,
            to: Some(to.clone()).filter(|it| !it.is_empty()),
        })
        .collect()
}
