//! The scout, who proposes leads, and the refuter, who tries the top findings once more.

use std::collections::BTreeMap;

use arrears_analysis::{Opinion, Validation};
use arrears_judge::answers::{Refutation, Scouting, Stance};
use arrears_judge::{Packet, Session};
use arrears_model::judge::Role;
use arrears_model::{Claim, Facts, FileId, Finding, paths};
use arrears_vfs::Snapshot;
use serde_json::json;

use super::{Options, scope};
use crate::Context;

const MOST_REFUTED: usize = 8;
const MOST_KNOWN_LEADS: usize = 150;
const FILES_SHOWN: usize = 6;
const LINES_SHOWN: u32 = 150;
const MOST_MENTIONS: usize = 25;

pub struct Bench<'a> {
    pub context: &'a Context<'a>,
    pub session: &'a Session<'a>,
    pub snapshot: &'a Snapshot,
    pub facts: &'a Facts,
}

impl Bench<'_> {
    /// A comparison reports only what a change introduced, which nothing could tell of a scout's lead.
    pub fn scout(&self, validation: &mut Validation, options: &Options) {
        let is_in_scope = |path: &str| scope::contains(&options.scope, path) && !self.session.denies(path);
        let mut files =
            Vec::from_iter(self.facts.files.iter().filter(|it| {
                it.language.is_some() && it.is_subject() && !it.is_test() && is_in_scope(&it.path)
            }));
        files.sort_by_key(|it| std::cmp::Reverse(it.lines));
        let Some(largest) = files.first().filter(|_| options.scope.base.is_none()) else { return };
        let sites = validation
            .claims()
            .filter_map(|claim| Some((claim, claim.sites.first().filter(|it| is_in_scope(&it.file))?)));
        let known =
            sites.map(|(claim, site)| json!({"rule": claim.rule, "path": site.file, "symbol": site.symbol}));
        let packet = (self.session.packet())
            .data("This run", &json!({"lenses": options.lenses, "scope": options.scope.target, "frameworks": self.facts.frameworks}))
            .data("The leads that the rules have", &Vec::from_iter(known.take(MOST_KNOWN_LEADS)))
            .files(&largest.path);
        let packet =
            files.iter().take(FILES_SHOWN).fold(packet, |packet, it| packet.code(&it.path, 1..=LINES_SHOWN));

        self.context.consult(Role::Scout);
        for lead in self.session.ask::<Scouting>(&packet).into_iter().flat_map(|it| it.leads) {
            if self.session.upholds(std::slice::from_ref(&lead.subject), &[&lead.statement]) {
                let file =
                    self.facts.file_id(&lead.subject.path).filter(|_| options.lenses.contains(&lead.lens));
                let admit = |file: FileId| {
                    validation.admit(
                        lead.lens,
                        (file, lead.subject.line),
                        self.session.mark(Role::Scout, &lead.statement),
                    )
                };
                self.session.keeps(file.is_some_and(admit));
            }
        }
    }

    /// The findings take turns, so that one large cluster does not use up the questions.
    pub fn refute(&self, validation: &mut Validation, findings: &[Finding]) {
        let claims = BTreeMap::from_iter(validation.claims().map(|it| (&it.id, it)));
        let mut ids =
            Vec::from_iter(findings.iter().take(MOST_REFUTED).flat_map(|it| it.claims.iter().enumerate()));
        ids.sort_by_key(|it| it.0);
        let can_be_shown = |claim: &&Claim| !claim.sites.iter().any(|it| self.session.denies(&it.file));
        let top = Vec::from_iter(
            ids.iter().filter_map(|it| claims.get(it.1).copied()).filter(can_be_shown).take(MOST_REFUTED),
        );
        let packets = Vec::from_iter(top.iter().map(|it| self.case_against(it)));

        self.context.consult(Role::Refuter);
        let opinion = |Refutation { reason, evidence, verdict, flag }| {
            // A slip in its words must not bring a deletion back, if what it cites is there.
            let cited = || {
                let is_true = self.session.keeps(self.session.cites_truly(&reason));
                self.session.mark_cited(
                    Role::Refuter,
                    if is_true { &reason } else { "It objects, going by these lines." },
                    &evidence,
                )
            };
            match verdict {
                Stance::Stands => self
                    .session
                    .keeps(self.session.cites_truly(&reason))
                    .then(|| Opinion::Stands(self.session.mark(Role::Refuter, &reason))),
                _ if !self.session.upholds(&evidence, &[]) => None,
                Stance::Doubtful => Some(Opinion::Doubts(flag, cited())),
                Stance::Refuted => Some(Opinion::Refutes(cited())),
            }
        };
        let answers = top.iter().zip(self.session.ask_all::<Refutation>(&packets));
        let opinions =
            answers.filter_map(|(claim, answer)| Some((claim.id.clone(), opinion(answer?)?))).collect();
        validation.weigh_opinions(&opinions);
    }

    fn case_against(&self, claim: &Claim) -> Packet<'_> {
        let about = json!({"statement": claim.statement, "action": claim.action, "sites": claim.sites, "related": claim.related, "copies": claim.copies});
        let mut packet =
            self.session.packet().data("The claim", &about).data("The checks that it passed", &claim.checks);
        for site in claim.sites.iter().take(FILES_SHOWN) {
            packet = packet.around(
                &site.file,
                site.start_line,
                3,
                LINES_SHOWN.min(site.end_line - site.start_line) + 3,
            );
        }
        let Some(site) = claim.sites.first() else { return packet };
        let name =
            site.symbol.as_deref().map_or(paths::stem(&site.file), |it| it.rsplit('.').next().unwrap_or(it));
        let mentions = self.snapshot.paths().filter(|it| !self.session.denies(it)).flat_map(|path| {
            let is_searched = self
                .facts
                .file_at(path)
                .is_some_and(|it| it.lines > 0 || it.traits.contains(arrears_model::FileTraits::SEARCHED));
            let text = is_searched
                .then(|| self.snapshot.read_text(path))
                .flatten()
                .filter(|it| it.contains(name))
                .unwrap_or_default();
            Vec::from_iter(
                text.lines().zip(1..).filter(|it| has_word(it.0, name)).take(3).map(|it| (path, it.1)),
            )
        });
        let mentions = Vec::from_iter(mentions);
        let left_out = mentions.len().checked_sub(MOST_MENTIONS).filter(|&it| it > 0);
        let packet = packet.data("How many more lines spell its name than are shown", &left_out);
        mentions
            .into_iter()
            .take(MOST_MENTIONS)
            .fold(packet, |packet, (path, line)| packet.around(path, line, 1, 1))
            .files(&site.file)
    }
}

fn has_word(line: &str, word: &str) -> bool {
    let is_apart = |next: Option<char>| !next.is_some_and(char::is_alphanumeric);
    line.match_indices(word).any(|(at, _)| {
        is_apart(line[..at].chars().next_back()) && is_apart(line[at + word.len()..].chars().next())
    })
}
