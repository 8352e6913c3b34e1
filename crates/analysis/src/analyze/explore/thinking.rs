//! What people have called it, weighed against it and decided about it.

use arrears_model::analyze::Pattern;
use arrears_model::wording::{count, list};
use arrears_model::{CommitSummary, FileId, Location};

use super::{Notes, Towards};
use crate::analyze::terms::Terms;
use crate::analyze::{Footprint, Intent, some};
use crate::prospect::commonest;
use crate::prospect::names::concepts;
use arrears_model::wording::words;

const MOST_WORDS: usize = 6;
const MOST_COMMITS: usize = 3;
const RECORD_WORDS: &[&str] =
    &["adr", "adrs", "architecture", "decision", "decisions", "design", "plans", "rfc", "rfcs"];

/// Anchors the first line of each document that cites the core, or has most of the subject's words.
fn mentions(notes: &mut Notes, documents: impl Iterator<Item = FileId>) -> Vec<String> {
    let (footprint, terrain) = (notes.footprint, notes.footprint.terrain);
    let (terms, mut paths) = (Terms::of(&footprint.subject.text), Vec::new());
    for file in documents {
        let text = (terrain.read)(terrain.path(file)).unwrap_or_default();
        let is_about =
            |line: &str| terms.are_mostly_in(line, 3) || line.contains('`') && footprint.is_cited_in(line);
        if let Some((_, line)) = text.lines().zip(1..).find(|it| is_about(it.0)) {
            notes.anchor(Location { file, line }, "it mentions the subject".to_owned());
            paths.push(terrain.path(file).to_owned());
        }
    }
    paths
}

pub fn concept(notes: &mut Notes) {
    let (footprint, terrain) = (notes.footprint, notes.footprint.terrain);
    let symbols = footprint
        .nodes
        .iter()
        .chain(footprint.needs.iter().map(|it| &it.to))
        .filter_map(|&it| terrain.symbol_at(it));
    let vocabulary = commonest(symbols.flat_map(|it| concepts(&terrain.facts.symbol(it).name)));
    if !vocabulary.is_empty() {
        notes.say(format!(
            "The names in it and around it speak most of {}.",
            list(&vocabulary[..vocabulary.len().min(MOST_WORDS)])
        ));
    }
    if !footprint.subject.matched.missing_words.is_empty() {
        notes.say(format!("Not in the code: {}.", some(&footprint.subject.matched.missing_words)));
    }
    let documents = mentions(notes, terrain.documents());
    notes.say(if documents.is_empty() {
        "No document mentions it.".to_owned()
    } else {
        format!("It is mentioned in {}.", some(documents))
    });
    notes.chains(footprint.leading(), Towards::Callees);
}

impl Footprint<'_> {
    /// The designs of a candidate, or the sides of a topic such as "polling or webhooks".
    pub fn alternatives(&self) -> Vec<Pattern> {
        if let Intent::Redesign { designs, .. } = &self.subject.intent {
            let describe = |design: &arrears_model::Design| {
                let gains = list(&Vec::from_iter(design.improves.iter().map(|it| it.title().to_owned())));
                let gains = if gains.is_empty() { "no figure" } else { &gains };
                Pattern {
                    name: design.title(),
                    description: format!(
                        "It changes {}, and improves {gains}.",
                        count(design.lines_changed, "line")
                    ),
                }
            };
            return designs.iter().filter(|it| !it.moves.is_empty()).map(describe).collect();
        }
        let all = Vec::from_iter(self.subject.text.split_whitespace());
        let is_joint =
            |word: &&str| ["or", "versus", "vs", "vs."].iter().any(|it| word.eq_ignore_ascii_case(it));
        let sides = Vec::from_iter(all.split(is_joint).map(|it| it.join(" ")).filter(|it| !it.is_empty()));
        let describe = |side: &String| {
            let found = self.terrain.topic(side, &[(side.clone(), String::new())]).matched.files;
            let files = some(found.iter().filter(|it| it.is_core).map(|it| &it.path));
            let description = if files.is_empty() {
                "It matches no code.".to_owned()
            } else {
                format!("It matches {files}.")
            };
            Pattern { name: side.trim_end_matches('?').to_owned(), description }
        };
        sides.iter().filter(|_| sides.len() > 1).map(describe).collect()
    }
}

pub fn comparison(notes: &mut Notes) {
    let (footprint, facts) = (notes.footprint, notes.footprint.terrain.facts);
    footprint.alternatives().into_iter().for_each(|it| notes.say(format!("{}: {}", it.name, it.description)));
    for claim in footprint.copies().chain(footprint.subject.claims().iter().filter(|it| it.copies.is_some()))
    {
        notes.say(claim.statement.clone());
        for (site, file) in claim.sites.iter().filter_map(|it| Some((it, facts.file_id(&it.file)?))) {
            notes
                .anchor(Location { file, line: site.start_line }, format!("a copy, in {}", claim.id.short()));
        }
    }
    if notes.made.findings.is_empty() {
        notes.say("The subject names no alternatives, and `collect` confirms no copy of its code.");
    }
}

pub fn decision(notes: &mut Notes) {
    let (footprint, terrain) = (notes.footprint, notes.footprint.terrain);
    for rule in footprint.rules() {
        notes.say(format!("{}:{} says: {}", rule.statement.file, rule.statement.line, rule.statement.text));
    }
    let is_record = |&it: &FileId| {
        words(terrain.path(it)).any(|word| RECORD_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it)))
    };
    let records = mentions(notes, terrain.documents().filter(is_record));
    if !records.is_empty() {
        notes.say(format!("Records of design mention it: {}.", some(records)));
    }
    let commits = footprint.work.iter().flat_map(|it| &it.commits);
    for commit in commits.filter(|it| it.subject.to_lowercase().starts_with("revert")).take(MOST_COMMITS) {
        notes.say(format!("Work on its files was undone in {}", CommitSummary::from(*commit)));
    }
    if notes.made.findings.is_empty() {
        notes.say("No spec, record of design or reverted commit bears on it.");
    }
}
