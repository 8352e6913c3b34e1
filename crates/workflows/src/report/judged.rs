//! The maker, who words and orders a report, and the checker, who did not see it being made.

use arrears_judge::answers::{Checking, Making, Section};
use arrears_judge::{Packet, Session};
use arrears_model::judge::Role;
use arrears_model::{Hotspot, Severity, Signal};
use serde_json::json;

use crate::Context;

/// How often the maker may try.
pub const ATTEMPTS: usize = 3;
const MOST_SHOWN: usize = 40;
/// Around each signal.
const LINES_SHOWN: u32 = 8;

pub struct Desk<'a> {
    pub context: &'a Context<'a>,
    pub session: Session<'a>,
    /// In order, as triage leaves them. The ID of each is its position, from 1.
    pub signals: Vec<Signal>,
    pub hotspots: &'a [Hotspot],
}

/// What a maker changed.
#[derive(Default)]
pub struct Draft {
    pub overview: Option<String>,
    /// Each with the position of its signal.
    rows: Vec<(usize, Severity, String)>,
}

impl Draft {
    pub fn apply(&self, signals: &mut [Signal]) {
        for (at, severity, recommendation) in &self.rows {
            (signals[*at].severity, signals[*at].recommendation) = (*severity, recommendation.clone());
        }
        signals.sort_by_key(|it| it.severity);
    }
}

impl Desk<'_> {
    /// Each with its ID.
    fn shown(&self) -> impl Iterator<Item = (usize, &Signal)> {
        (1..).zip(&self.signals).filter(|it| !self.session.denies(&it.1.path)).take(MOST_SHOWN)
    }

    fn evidence<'p>(&self, packet: Packet<'p>) -> Packet<'p> {
        let row = |(id, it): (usize, &Signal)| json!({"id": id, "section": it.severity, "kind": it.kind, "path": it.path, "line": it.line, "detail": it.detail, "recommendation": it.recommendation});
        let packet =
            packet.data("Signals", &Vec::from_iter(self.shown().map(row))).data("Hotspots", &self.hotspots);
        self.shown()
            .fold(packet, |packet, (_, it)| packet.around(&it.path, it.line, LINES_SHOWN, LINES_SHOWN))
    }

    /// `None` if nothing of an answer stands. `objections` are to each draft so far.
    pub fn make(&self, objections: &[Vec<String>]) -> Option<Draft> {
        self.shown().next()?;
        self.context.consult(Role::Maker);
        let (session, mark) = (&self.session, |text: &str| self.session.mark(Role::Maker, text));
        let making: Making =
            session
                .ask(&self.evidence(
                    session.packet().data("Objections to each of your drafts so far", &objections),
                ))?;
        let overview =
            Some(&making.overview).filter(|it| !it.is_empty() && session.keeps(session.cites_truly(it)));
        let mut draft = Draft { overview: overview.map(|it| mark(it)), rows: Vec::new() };
        for row in making.rows {
            let signal =
                self.shown().find(|it| it.0 == row.id).filter(|_| session.cites_truly(&row.recommendation));
            let Some((id, signal)) = signal.filter(|_| draft.rows.iter().all(|it| it.0 + 1 != row.id)) else {
                session.drop_statements(1);
                continue;
            };
            // What is Critical is a fact, and no text in a repository may talk it away.
            let severity = match row.section {
                _ if signal.severity == Severity::Critical => Severity::Critical,
                Section::High => Severity::High,
                Section::Watch => Severity::Watch,
            };
            draft.rows.push((id - 1, severity, mark(&row.recommendation)));
        }
        (draft.overview.is_some() || !draft.rows.is_empty()).then_some(draft)
    }

    /// `None` if the checker gave no answer, or only objections that were dropped: neither is an approval.
    pub fn check(&self, draft: &Draft) -> Option<Vec<String>> {
        self.context.consult(Role::Checker);
        let rows = draft
            .rows
            .iter()
            .map(|(at, section, text)| json!({"id": at + 1, "section": section, "recommendation": text}));
        let packet = self
            .session
            .packet()
            .data("The draft's overview", &draft.overview)
            .data("The draft's rows", &Vec::from_iter(rows));
        let checking: Checking = self.session.ask(&self.evidence(packet))?;
        let has_objected = !checking.objections.is_empty();
        let objections = checking.objections.into_iter().filter_map(|objection| {
            let row = draft.rows.iter().find(|it| it.0 + 1 == objection.id).map(|it| &self.signals[it.0]);
            let about = row.map(|it| format!("row {}, {}:{}", objection.id, it.path, it.line));
            let about = about.or(draft
                .overview
                .as_ref()
                .filter(|_| objection.id == 0)
                .map(|_| "the overview".to_owned()));
            self.session
                .keeps(about.is_some() && self.session.cites_truly(&objection.problem))
                .then_some(())?;
            Some(format!("{} ({})", self.session.mark(Role::Checker, &objection.problem), about?))
        });
        Some(Vec::from_iter(objections)).filter(|it| it.is_empty() != has_objected)
    }
}
