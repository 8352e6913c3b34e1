//! What the roadmap, the specs and earlier decisions say of a subject.
//!
//! Shared words show that a passage is about the subject, and not whether it agrees. So only its place counts:
//! among the plans, among the things ruled out, or among the rules.

use arrears_model::analyze::{Dimension, Score, Statement};
use arrears_model::paths;
use arrears_model::wording::count;

use super::Footprint;
use super::decisions::KEEP_SIGNATURE;
use super::guidance::{Passage, Role};
use super::scores::Sheet;
use super::search::citations;
use super::terms::Terms;

fn cited(statement: &Statement) -> String {
    const LONGEST: usize = 120;
    let text = statement.text.replace('`', "");
    let end = text.char_indices().nth(LONGEST).map_or(text.len(), |it| it.0);
    format!(
        "{}:{} (“{}{}”)",
        statement.file,
        statement.line,
        &text[..end],
        if end < text.len() { "…" } else { "" }
    )
}

impl Footprint<'_> {
    /// Whether a text cites a file, a folder or a declaration of the core.
    pub(super) fn is_cited_in(&self, text: &str) -> bool {
        let facts = self.terrain.facts;
        let symbols = || self.nodes.iter().filter_map(|&it| self.terrain.symbol_at(it));
        let is_path = |cited: &str| {
            self.files.iter().map(|&it| self.terrain.path(it)).any(|path| {
                cited.contains(['/', '.'])
                    && (paths::is_within(path, cited.trim_end_matches('/'))
                        || path.ends_with(&format!("/{cited}")))
            })
        };
        citations(text).into_iter().any(|cited| {
            is_path(cited)
                || symbols().any(|it| {
                    cited.ends_with(facts.symbol(it).name.as_str()) && facts.qualified_name(it) == cited
                })
        })
    }

    /// The passages that cite its code, or have three in four of its words.
    fn passages(&self) -> impl Iterator<Item = &Passage> {
        let terms = Terms::of(&self.subject.text);
        self.guidance.passages.iter().filter(move |it| {
            terms.are_mostly_in(&it.statement.text, 3) || self.is_cited_in(&it.statement.text)
        })
    }

    /// The rules that bear on it, with those that an earlier analysis of it made.
    pub(super) fn rules(&self) -> Vec<&Passage> {
        let mut rules = Vec::<&Passage>::new();
        let own = self.guidance.passages.iter().filter(|it| it.is_own);
        for passage in self.passages().chain(own).filter(|it| it.is_rule() || it.rules_out()) {
            // A locked decision stands in its analysis and in the specs.
            if !rules.iter().any(|it| it.statement.text == passage.statement.text) {
                rules.push(passage);
            }
        }
        rules
    }

    pub(super) fn alignment(&self) -> Score {
        let mut sheet = Sheet::new(Dimension::Alignment);
        // A promise to outsiders counts under risk.
        let is_counted = |it: &Passage| it.is_recorded && it.statement.text.starts_with(KEEP_SIGNATURE);
        let rules = Vec::from_iter(
            self.rules().into_iter().filter(|it| !it.is_own && !it.rules_out() && !is_counted(it)),
        );
        let is_written = |it: &Passage| it.role != Role::Background && !it.is_recorded;
        let excluded = self.passages().find(|it| it.rules_out()).filter(|_| self.guidance.planned.is_none());
        if rules.is_empty() && excluded.is_none() && !self.guidance.passages.iter().any(is_written) {
            return Score {
                applicable: false,
                ..Score::unscored(Dimension::Alignment, "The project has no roadmap or specs.")
            };
        }
        if self.nodes.is_empty() {
            let mut score = Score::unscored(Dimension::Alignment, "The subject matches no code.");
            score
                .findings
                .extend(excluded.map(|it| format!("It seems to be ruled out at {}.", cited(&it.statement))));
            return score;
        }
        let planned =
            self.passages().find(|it| it.role == Role::Roadmap && !it.rules_out()).map(|it| &it.statement);
        match (&self.guidance.planned, excluded, planned) {
            (Some(own), ..) => sheet.part(
                "roadmap",
                (100.0, 1),
                format!("It is planned at {}:{}.", own.file, own.line),
                None,
            ),
            (_, Some(passage), _) => {
                let advice =
                    "Read whether that rules it out, and if so change the document first.".to_owned();
                sheet.part(
                    "roadmap",
                    (25.0, 1),
                    format!("It seems to be ruled out at {}.", cited(&passage.statement)),
                    Some(advice),
                );
                return sheet.finish();
            }
            (.., Some(statement)) => {
                sheet.part("roadmap", (85.0, 1), format!("The roadmap has it at {}.", cited(statement)), None)
            }
            _ => {}
        }
        if let Some(first) = rules.first() {
            let evidence = format!(
                "It has {} to obey, {} {}.",
                count(rules.len(), "rule"),
                if rules.len() == 1 { "at" } else { "as at" },
                cited(&first.statement)
            );
            let advice = format!("Check it against {}:{}.", first.statement.file, first.statement.line);
            sheet.part("rules", ((80.0 - 15.0 * rules.len() as f64).max(35.0), 1), evidence, Some(advice));
        }
        let mut score = sheet.finish();
        if score.score.is_none() {
            score.findings.push("Neither the roadmap nor the specs mention it or its code.".to_owned());
        }
        score
    }
}
