//! What past commits say of a change: which were like it, and how large it will be.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::forecast::{LineRange, Precedent};
use arrears_model::wording::count;
use arrears_model::{CommitSummary, History, analyze::SubjectKind, paths};

use super::{Footprint, is_product, size};

const MOST_PRECEDENTS: usize = 3;
/// A commit is ordinary if it changes at most this many of the product's files.
const WIDEST_ORDINARY: usize = 10;
/// How many ordinary commits a range is taken from, at most and at least.
const SAMPLE: (usize, usize) = (100, 20);
/// With no file in common, a subject has to be this alike.
const ALIKE: f64 = 0.6;

/// Reads what the history does not hold. Commits are given by their positions in it.
pub trait Archive {
    /// The lines that each added and removed, in each file with one of the extensions. An error is a clause.
    fn lines_changed(&self, commits: &[u32], extensions: &[&str]) -> Result<Vec<Vec<(String, u32)>>, String>;

    /// The first bug fix that changed a line which a commit added to one of the files.
    fn later_fix(&self, commit: u32, paths: &[&str]) -> Option<u32>;
}

/// The ordinary commits, each with the product's files that it changed.
type Ordinary<'h> = BTreeMap<u32, Vec<&'h str>>;

impl Footprint<'_> {
    /// The precedents, and the range of lines or a sentence on why there is none.
    pub(super) fn experience(
        &self,
        history: &History,
        archive: &dyn Archive,
    ) -> (Vec<Precedent>, Result<LineRange, String>) {
        let (likely, ordinary) = (self.likely_files(), self.ordinary(history));
        let shared = |files: &[&str]| {
            Vec::from_iter(likely.iter().filter(|it| files.contains(it)).map(|it| it.to_string()))
        };
        let likeness = |(&at, files): (&u32, &Vec<&str>)| {
            let (words, common) =
                (self.subject.likeness.get(at as usize).copied().unwrap_or(0.0), shared(files).len());
            let overlap = common as f64 / (likely.len() + files.len() - common) as f64;
            (common > 0 || words >= ALIKE).then_some((2.0 * words + overlap, at))
        };
        let mut alike = Vec::from_iter(ordinary.iter().filter_map(likeness));
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        let on_its_files = Vec::from_iter(BTreeSet::from_iter(
            ordinary.iter().filter(|it| !shared(it.1).is_empty()).map(|it| *it.0),
        ));
        let is_topic = self.subject.matched.kind == SubjectKind::Topic;
        let is_local = !is_topic && on_its_files.len() >= SAMPLE.1;
        let sample = if is_local { on_its_files } else { ordinary.keys().copied().collect() };
        let sample =
            Vec::from_iter(sample.into_iter().take(if self.subject.is_exact() { 0 } else { SAMPLE.0 }));
        let alike = Vec::from_iter(alike.into_iter().take(MOST_PRECEDENTS).map(|it| it.1));
        let sizes = self.sizes(history, archive, &[&sample[..], &alike].concat());

        let summary = |at: u32| CommitSummary::from(&history.commits[at as usize]);
        let describe = |&at: &u32| {
            let undoing = format!("revert \"{}", history.commits[at as usize].subject.to_lowercase());
            Precedent {
                commit: summary(at),
                files: shared(&ordinary[&at]),
                lines: sizes.as_ref().ok().map(|it| it[&at]),
                reverted_by: (0..at)
                    .rev()
                    .find(|&it| history.commits[it as usize].subject.to_lowercase().contains(&undoing))
                    .map(summary),
                fixed_by: archive.later_fix(at, &ordinary[&at]).map(summary),
            }
        };
        let range = sizes
            .as_ref()
            .map_err(|it| format!("The sizes of past commits cannot be read: {it}."))
            .and_then(|sizes| {
                let past =
                    sample.iter().map(|it| (history.commits[*it as usize].subject.as_str(), sizes[it]));
                let past = Vec::from_iter(past.filter(|it| it.1 > 0));
                if past.len() < SAMPLE.1 {
                    return Err(format!(
                        "It takes {} past commits to forecast a size, and there are {}.",
                        SAMPLE.1,
                        past.len()
                    ));
                }
                let [low, high] = size::range(is_topic.then_some(&self.subject.text), &past);
                let which = if is_local {
                    " to its files"
                } else if is_topic {
                    ", adjusted for words such as fix and feat"
                } else {
                    ""
                };
                Ok(LineRange {
                    low,
                    high,
                    evidence: format!("80% of the last {}{which}", count(past.len(), "commit")),
                })
            });
        (alike.iter().map(describe).collect(), range)
    }

    fn ordinary<'h>(&self, history: &'h History) -> Ordinary<'h> {
        let mut all = Ordinary::new();
        for (path, commits) in
            history.changes.iter().filter(|it| self.terrain.facts.file_at(it.0).is_some_and(is_product))
        {
            commits.iter().for_each(|&it| all.entry(it).or_default().push(path));
        }
        all.retain(|&at, files| {
            let commit = &history.commits[at as usize];
            files.len() <= WIDEST_ORDINARY && !commit.is_by_a_bot() && !commit.is_a_sweep()
        });
        all
    }

    /// The lines of the product that each commit changed. A file that is gone counts if it stood among the product's.
    fn sizes(
        &self,
        history: &History,
        archive: &dyn Archive,
        commits: &[u32],
    ) -> Result<BTreeMap<u32, u32>, String> {
        let (terrain, facts) = (self.terrain, self.terrain.facts);
        let product = || terrain.product_files().map(|it| terrain.path(it));
        let extensions =
            Vec::from_iter(BTreeSet::from_iter(product().map(paths::extension).filter(|it| !it.is_empty())));
        let folders = BTreeSet::from_iter(product().map(paths::parent));
        let counts = |path: &String| {
            let path = history.renames.get(path).unwrap_or(path);
            facts.file_at(path).map_or(folders.contains(paths::parent(path)), is_product)
        };
        let sum = |files: Vec<(String, u32)>| files.iter().filter(|it| counts(&it.0)).map(|it| it.1).sum();
        Ok(commits
            .iter()
            .copied()
            .zip(archive.lines_changed(commits, &extensions)?.into_iter().map(sum))
            .collect())
    }
}
