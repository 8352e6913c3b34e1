//! How likely a change is to touch a file, from what the file and its history share with the change's words.

use arrears_model::History;

use super::terms::{Found, Terms, each};

/// A commit to more files says little about any of them.
pub(super) const WIDEST_COMMIT: u32 = 20;
/// With fewer commits, it says less that a file was in the newest.
const MATURE: f64 = 30.0;
const MOST_NUMBERS: usize = 8;

/// The terms of each measure are weighted by their rarity.
#[derive(Default)]
pub(super) struct Signals {
    /// BM25 of the text.
    pub text: f64,
    /// All that the text has, however often.
    pub anywhere: f64,
    /// The most that one line has.
    pub line: f64,
    /// How many pairs of terms that follow each other in the subject do so in the text.
    pub phrases: f64,
    /// Less if the name has other words too.
    pub file_name: f64,
    pub folder: f64,
    /// The terms that its path has only as part of a longer word, or as two words.
    pub inside_path: f64,
    /// The share of the title's scope that is in its path: `editor` in "fix(editor): keep the cursor".
    pub scope: f64,
    /// The share of the title's terms that are in its path or the names that it declares, however common they are.
    pub names: f64,
    pub documents: f64,
    /// The text has a name that the subject spells out.
    pub quotes: bool,
    /// The subject spells out the path, or a name that the file declares.
    pub is_cited: bool,
    pub past: Record,
}

/// What the commits to one file say.
#[derive(Default)]
pub(super) struct Record {
    /// BM25 of their subjects, from 0 to 1 for the file that has the most.
    subjects: f64,
    /// The sum of their likenesses to the subject, the new and the narrow ones counting most.
    alike: f64,
    /// The same for the numbers that their subjects share with this one, which are mostly those of tickets.
    tickets: f64,
    /// The same sum, whatever they were about.
    activity: f64,
    /// 1 for a file of the newest commit, a half for one of the commit before, and so on.
    freshness: f64,
    /// The terms that their subjects have.
    pub found: Found,
}

impl Signals {
    /// For each file, a logarithm of the odds. `docs/measurements.md` says how the weights were fitted.
    pub fn scores(all: &[Self]) -> Vec<f64> {
        let most = |of: fn(&Self) -> f64| all.iter().map(of).fold(f64::EPSILON, f64::max);
        let (text, file_name) = (most(|it| it.text), most(|it| it.file_name));
        let score = |it: &Self| {
            1.73 * it.text / text
                + 0.08 * (it.anywhere + it.line)
                + 0.31 * it.phrases
                + (0.07 + 0.8 / file_name) * it.file_name
                + 0.38 * it.folder.sqrt()
                + 0.43 * it.inside_path.sqrt()
                + 1.08 * it.scope
                + 0.53 * it.names
                + 0.05 * it.documents
                + 0.7 * f64::from(it.quotes)
                + 0.75 * f64::from(it.is_cited)
                + 1.06 * it.past.subjects
                + 1.36 * it.past.alike.sqrt()
                + 1.57 * it.past.tickets.sqrt()
                + 0.24 * (0.02 + it.past.activity).ln()
                + 1.1 * it.past.freshness
        };
        all.iter().map(score).collect()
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
pub(super) fn records(
    history: &History,
    title: &str,
    terms: &Terms,
    paths: &[&str],
) -> (Vec<Record>, Vec<f64>) {
    let tickets = shared_numbers(history, title);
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
            tickets: own.iter().map(|&at| tickets[at] / (1.0 + at as f64 / 50.0)).sum(),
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

/// By commit. Each number of the title is worth 1, split among the commits that have it.
fn shared_numbers(history: &History, title: &str) -> Vec<f64> {
    fn numbers(text: &str) -> impl Iterator<Item = &str> {
        text.split(|it: char| !it.is_ascii_digit()).filter(|it| it.len() > 1)
    }
    let mut shares = vec![0.0; history.commits.len()];
    for number in numbers(title).take(MOST_NUMBERS) {
        let has_it = |&at: &usize| numbers(&history.commits[at].subject).any(|it| it == number);
        let having = Vec::from_iter((0..shares.len()).filter(has_it));
        having.iter().for_each(|&at| shares[at] += 1.0 / having.len() as f64);
    }
    shares
}
