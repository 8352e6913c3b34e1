//! Runs of whole statements with the same keys.

use std::cmp::Reverse;
use std::ops::Range;

use arrears_model::SymbolId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Fragment, Index, Size};

/// Some statements of one block.
#[derive(Clone)]
struct Run {
    code: usize,
    block: usize,
    statements: Range<usize>,
}

impl Index<'_> {
    /// Sets of equal runs, each as long as it can be. The longest come first, and sets may overlap.
    pub fn block_families(
        &self,
        size: Size,
        is_subject: impl Fn(Option<SymbolId>) -> bool + Sync,
    ) -> Vec<Vec<Fragment>> {
        let seeds = |code: usize| {
            let blocks =
                self.files[code].code.blocks.iter().enumerate().filter(|(_, it)| is_subject(it.owner));
            let starts =
                blocks.flat_map(|(block, it)| (0..it.statements.len()).map(move |first| (block, first)));
            starts.filter_map(move |(block, first)| self.seed(code, block, first, size)).collect::<Vec<_>>()
        };
        let mut seeds: Vec<_> = (0..self.files.len()).into_par_iter().flat_map_iter(seeds).collect();
        seeds.par_sort_by_key(|&(hash, _)| hash);
        let repeated: Vec<_> = seeds.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).collect();
        let counts: FxHashMap<_, _> = repeated.iter().map(|same| (same[0].0, same.len())).collect();

        // If the same runs start one statement earlier, they are grown from there.
        let is_continuation = |same: &[(u64, Run)]| {
            let earlier = |run: &Run| {
                Some(self.seed(run.code, run.block, run.statements.start.checked_sub(1)?, size)?.0)
            };
            let first = earlier(&same[0].1)
                .filter(|hash| *hash != same[0].0 && counts.get(hash) == Some(&same.len()));
            first.is_some() && same.iter().all(|(_, run)| earlier(run) == first)
        };
        let grown = repeated.par_iter().filter(|same| !is_continuation(same)).map(|same| {
            let runs = self.grow(same.iter().map(|(_, run)| run.clone()).collect());
            Vec::from_iter(runs.iter().map(|run| self.fragment(run)).filter(|it| self.measures(it, size)))
        });
        let mut families: Vec<_> = grown.filter(|family| family.len() > 1).collect();
        families.sort_by_key(|family| (Reverse(family[0].tokens.len()), Reverse(family.len())));
        families
    }

    /// The shortest run from a statement that has enough tokens, with its hash.
    fn seed(&self, code: usize, block: usize, first: usize, size: Size) -> Option<(u64, Run)> {
        let statements = &self.files[code].code.blocks[block].statements[first..];
        let last = statements.iter().position(|it| (it.end - statements[0].start) as usize >= size.tokens)?;
        let run = Run { code, block, statements: first..first + last + 1 };
        Some((self.hash(&self.fragment(&run)), run))
    }

    fn fragment(&self, run: &Run) -> Fragment {
        let block = &self.files[run.code].code.blocks[run.block];
        let (first, last) =
            (&block.statements[run.statements.start], &block.statements[run.statements.end - 1]);
        Fragment {
            code: run.code,
            tokens: first.start as usize..last.end as usize,
            head: 0,
            symbol: block.owner,
            is_function: false,
        }
    }

    /// Widens the runs for as long as they stay equal and apart. They are in the order of their places.
    fn grow(&self, mut runs: Vec<Run>) -> Vec<Run> {
        let overlaps = |earlier: &Run, later: &Run| {
            (earlier.code, earlier.block) == (later.code, later.block)
                && later.statements.start < earlier.statements.end
        };
        runs.dedup_by(|later, earlier| overlaps(earlier, later));
        for (before, after) in [(0, 1), (1, 0)] {
            let widen = |run: &Run| {
                let statements = run.statements.start.checked_sub(before)?..run.statements.end + after;
                let length = self.files[run.code].code.blocks[run.block].statements.len();
                (statements.end <= length).then_some(Run { statements, ..*run })
            };
            while let Some(wider) = runs.iter().map(widen).collect::<Option<Vec<_>>>()
                && wider.len() > 1
                && wider.windows(2).all(|pair| {
                    !overlaps(&pair[0], &pair[1])
                        && self.hash(&self.fragment(&pair[0])) == self.hash(&self.fragment(&pair[1]))
                })
            {
                runs = wider;
            }
        }
        runs
    }
}
