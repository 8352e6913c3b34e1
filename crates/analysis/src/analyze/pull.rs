//! What a file gains in a ranking from the likely files around it, in the graph and in history.

use std::collections::BTreeSet;

use arrears_model::{EdgeKind, FileId};
use rustc_hash::FxHashMap;

use super::Terrain;
use super::relevance::WIDEST_COMMIT;

/// The share of another file's likelihood below which it makes no difference.
const FAINT: f64 = 0.003;

impl Terrain<'_> {
    /// For each of the scored files, what to add to its score.
    pub(super) fn pulls(&self, scores: &[(FileId, f64)]) -> Vec<f64> {
        let best = scores.iter().map(|it| it.1).fold(f64::MIN, f64::max);
        let total = scores.iter().map(|it| (it.1 - best).exp()).sum::<f64>();
        let odds = Vec::from_iter(scores.iter().map(|&(file, score)| (file, (score - best).exp() / total)));
        let mut pulls = vec![0.0; scores.len()];
        for (weight, gains) in [(0.1, self.pull_of_neighbours(&odds)), (0.15, self.pull_of_companions(&odds))]
        {
            // The best file has given its likelihood away, which must not put it behind those that got it.
            let most = gains.iter().copied().fold(0.0, f64::max);
            for ((pull, gain), &(_, score)) in pulls.iter_mut().zip(gains).zip(scores) {
                *pull += weight * (FAINT + if score == best { most } else { gain }).ln();
            }
        }
        pulls
    }

    /// In the order of `odds`. Each file shares its likelihood among those that it uses, and among those that use it.
    fn pull_of_neighbours(&self, odds: &[(FileId, f64)]) -> Vec<f64> {
        let (facts, by_file) = (self.facts, FxHashMap::from_iter(odds.iter().copied()));
        let uses = facts.graph.edges().iter().filter(|it| it.kind == EdgeKind::Use);
        let links = uses.filter_map(|it| self.home(it.from).zip(self.home(it.to))).filter(|it| it.0 != it.1);
        let links = BTreeSet::from_iter(links);
        let [mut used, mut users, mut pull] = [(); 3].map(|()| vec![0.0; facts.files.len()]);
        for (from, to) in &links {
            used[from.index()] += 1.0;
            users[to.index()] += 1.0;
        }
        for (from, to) in &links {
            pull[from.index()] += by_file.get(to).unwrap_or(&0.0) / users[to.index()];
            pull[to.index()] += by_file.get(from).unwrap_or(&0.0) / used[from.index()];
        }
        odds.iter().map(|it| pull[it.0.index()]).collect()
    }

    /// In the order of `odds`. Each file shares its likelihood among its commits, the new and the narrow ones most,
    /// and a commit passes that on to its other files.
    fn pull_of_companions(&self, odds: &[(FileId, f64)]) -> Vec<f64> {
        let Some(history) = self.history() else { return vec![0.0; odds.len()] };
        let commits = |file: FileId| {
            let all = history.changes.get(self.path(file)).into_iter().flatten().map(|&it| it as usize);
            all.filter(|&it| history.commits[it].width <= 2 * WIDEST_COMMIT)
        };
        let newness = |at: usize| 1.0 / (1.0 + at as f64 / 300.0);
        let share = |&(file, odds): &(FileId, f64)| odds / (1.0 + commits(file).map(newness).sum::<f64>());
        let shares = Vec::from_iter(odds.iter().map(|it| (it.0, share(it))));
        let mut held = vec![0.0; history.commits.len()];
        for &(file, share) in &shares {
            commits(file).for_each(|at| held[at] += share);
        }
        let narrowness = |at: usize| (3.0 / f64::from(history.commits[at].width)).min(1.0).sqrt();
        let pull = |&(file, own): &(FileId, f64)| {
            commits(file).map(|at| newness(at) * narrowness(at) * (held[at] - own).max(0.0)).sum()
        };
        shares.iter().map(pull).collect()
    }
}
