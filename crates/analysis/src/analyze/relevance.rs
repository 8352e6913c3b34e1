//! How likely a change is to touch a file, from what the file and its history share with the change's words.

use std::collections::BTreeSet;

use arrears_model::{EdgeKind, FileId, History};
use rustc_hash::FxHashMap;

use super::Terrain;
use super::terms::{Found, Terms, each};

/// A commit to more files says little about any of them.
const WIDEST_COMMIT: u32 = 20;
/// With fewer commits, it says less that a file was in the newest.
const MATURE: f64 = 30.0;
/// The share of a neighbour's likelihood below which it makes no difference.
const FAINT: f64 = 0.003;

/// The terms of each measure are weighted by their rarity.
#[derive(Default)]
pub(super) struct Signals {
    /// BM25 of the text.
    pub text: f64,
    /// The most that one line has.
    pub line: f64,
    /// How many pairs of terms that follow each other in the subject do so in the text.
    pub phrases: f64,
    /// Less if the name has other words too.
    pub file_name: f64,
    pub folder: f64,
    /// The share of the title's terms that are in its path or the names that it declares, however common they are.
    pub names: f64,
    pub documents: f64,
    /// The text has a name that the subject spells out.
    pub quotes: bool,
    /// The subject spells out the path, or a name that the file declares.
    pub is_cited: bool,
    pub bytes: usize,
    pub past: Record,
}

/// What the commits to one file say.
#[derive(Default)]
pub(super) struct Record {
    /// BM25 of their subjects, from 0 to 1 for the file that has the most.
    subjects: f64,
    /// The sum of their likenesses to the subject, the new and the narrow ones counting most.
    alike: f64,
    /// The same sum, whatever they were about.
    activity: f64,
    /// 1 for a file of the newest commit, a half for one of the commit before, and so on.
    freshness: f64,
    /// The terms that their subjects have.
    pub found: Found,
}

impl Signals {
    /// A logarithm of the odds. `docs/measurements.md` says how the weights were fitted.
    pub fn score(&self) -> f64 {
        let past = &self.past;
        1.33 * self.text.sqrt()
            + 0.19 * self.line
            + 0.46 * self.phrases
            + 0.33 * self.file_name
            + 0.85 * self.folder.sqrt()
            + 0.55 * self.names
            + 0.05 * self.documents
            + 1.07 * f64::from(self.quotes)
            + 1.9 * f64::from(self.is_cited)
            + 0.22 * (100.0 + self.bytes as f64).ln()
            + 1.7 * past.subjects
            + 1.04 * past.alike.sqrt()
            + 0.21 * (0.02 + past.activity).ln()
            + 1.3 * past.freshness
    }
}

/// The inverse document frequency of BM25, for each term.
pub(super) fn rarities(terms: &Terms, texts: &[Found]) -> Vec<f64> {
    let of = |at: usize| {
        let having = texts.iter().filter(|&it| it >> at & 1 == 1).count() as f64;
        (1.0 + (texts.len() as f64 - having + 0.5) / (having + 0.5)).ln()
    };
    (0..terms.len()).map(of).collect()
}

pub(super) fn weight(rarities: &[f64], found: Found) -> f64 {
    each(found).map(|at| rarities[at]).sum()
}

/// The record of each of the paths, and how alike the subject of each commit is to the terms, from 0 to 1.
pub(super) fn records(history: &History, terms: &Terms, paths: &[&str]) -> (Vec<Record>, Vec<f64>) {
    let subjects = Vec::from_iter(history.commits.iter().map(|it| terms.found_in(&it.subject)));
    let rarities = rarities(terms, &subjects);
    let whole = rarities.iter().sum::<f64>().max(f64::EPSILON);
    let likeness = Vec::from_iter(subjects.iter().map(|&it| weight(&rarities, it) / whole));
    let changes = |path: &str| history.changes.get(path).into_iter().flatten().map(|&it| it as usize);
    let mut widths = vec![0.0_f64; subjects.len()];
    paths.iter().flat_map(|it| changes(it)).for_each(|at| widths[at] += 1.0);
    // Among a few commits, every file is fresh.
    let maturity = (subjects.len() as f64 / MATURE).min(1.0);
    let record = |path: &&str| {
        let own = Vec::from_iter(changes(path).filter(|&it| history.commits[it].width <= WIDEST_COMMIT));
        let sum = |of: &dyn Fn(usize) -> f64| own.iter().map(|&at| of(at) / widths[at].sqrt()).sum();
        let found = own.iter().fold(0, |all, &at| all | subjects[at]);
        let of_term = |term: usize| {
            let count = own.iter().filter(|&&at| subjects[at] >> term & 1 == 1).count() as f64;
            rarities[term] * count / (count + 0.48 + 0.072 * own.len() as f64)
        };
        Record {
            subjects: each(found).map(of_term).sum(),
            alike: sum(&|at| likeness[at].powi(2) / (1.0 + at as f64 / 200.0)),
            activity: sum(&|at| (1.0 + at as f64 / 50.0).powi(-2)),
            freshness: changes(path).next().map_or(0.0, |at| maturity / (1.0 + at as f64)),
            found,
        }
    };
    let mut records = Vec::from_iter(paths.iter().map(record));
    let best = records.iter().map(|it| it.subjects).fold(f64::EPSILON, f64::max);
    records.iter_mut().for_each(|it| it.subjects /= best);
    (records, likeness)
}

impl Terrain<'_> {
    /// What each of the scored files gains from those that it uses or is used by. Each shares its likelihood among them.
    pub(super) fn pull_of_neighbours(&self, scores: &[(FileId, f64)]) -> Vec<f64> {
        let (facts, best) = (self.facts, scores.iter().map(|it| it.1).fold(f64::MIN, f64::max));
        let total = scores.iter().map(|it| (it.1 - best).exp()).sum::<f64>();
        let odds =
            FxHashMap::from_iter(scores.iter().map(|&(file, score)| (file, (score - best).exp() / total)));
        let uses = facts.graph.edges().iter().filter(|it| it.kind == EdgeKind::Use);
        let links = uses.filter_map(|it| self.home(it.from).zip(self.home(it.to))).filter(|it| it.0 != it.1);
        let links = BTreeSet::from_iter(links);
        let (mut used, mut users, mut pull) =
            (vec![0.0; facts.files.len()], vec![0.0; facts.files.len()], vec![FAINT; facts.files.len()]);
        for (from, to) in &links {
            used[from.index()] += 1.0;
            users[to.index()] += 1.0;
        }
        for (from, to) in &links {
            pull[from.index()] += odds.get(to).unwrap_or(&0.0) / users[to.index()];
            pull[to.index()] += odds.get(from).unwrap_or(&0.0) / used[from.index()];
        }
        // The best file stays the best.
        let most = pull.iter().copied().fold(FAINT, f64::max);
        scores
            .iter()
            .map(|&(file, score)| 0.2 * if score == best { most } else { pull[file.index()] }.ln())
            .collect()
    }
}
