//! Functions with the same keys, or with nearly the same.

use arrears_model::SymbolId;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{BASE, Fragment, Index, Size};

/// The length of the runs of keys by which near copies meet.
const SHINGLE: usize = 4;
/// A sketch is the least hash of those runs under each of this many orders. Two agree in about the
/// share of runs that their functions have in common.
const SKETCH: usize = 24;
/// Functions are candidates if this many neighbouring parts of their sketches agree.
const BAND: usize = 3;
/// Among candidates, each is compared with only this many of the nearest length.
const NEIGHBOURS: usize = 4;
/// Comparing longer functions token by token costs too much. Their blocks are still found.
const LONGEST: usize = 4000;

impl Index<'_> {
    /// Sets of functions that are copies of each other, or of a common one.
    pub fn function_families(
        &self,
        size: Size,
        is_subject: impl Fn(SymbolId) -> bool + Sync,
    ) -> Vec<Vec<Fragment>> {
        let of_file = |(code, file): (usize, &super::Keyed)| {
            let functions = file.code.functions.iter().filter(|(symbol, _)| is_subject(*symbol));
            let fragments = functions.map(|(symbol, tokens)| Fragment::of_function(code, *symbol, tokens));
            fragments.filter(|it| self.measures(it, size)).map(|it| (self.hash(&it), it)).collect::<Vec<_>>()
        };
        let mut functions: Vec<_> = self.files.par_iter().enumerate().flat_map_iter(of_file).collect();
        functions.sort_by_key(|(hash, fragment)| (fragment.tokens.len(), *hash));
        let alike: Vec<_> = functions.chunk_by(|a, b| a.0 == b.0).collect();

        let mut families = UnionFind::new(alike.len());
        for (one, other) in self.near_pairs(&Vec::from_iter(alike.iter().map(|it| &it[0].1))) {
            families.union(one, other);
        }
        let mut members = vec![Vec::new(); alike.len()];
        for (position, same) in alike.iter().enumerate() {
            members[families.find_mut(position)].extend(same.iter().map(|(_, fragment)| fragment.clone()));
        }
        members.retain(|family| family.len() > 1);
        members
    }

    /// `functions` are in order of length.
    fn near_pairs(&self, functions: &[&Fragment]) -> Vec<(usize, usize)> {
        let functions = &functions[..functions.partition_point(|it| it.tokens.len() <= LONGEST)];
        let sketches: Vec<_> = functions.par_iter().map(|it| sketch(self.keys(it))).collect();
        let agree = |&(one, other): &(usize, usize)| {
            sketches[one].iter().zip(&sketches[other]).filter(|(a, b)| a == b).count() * 2 >= SKETCH
        };
        let mut pairs = Vec::new();
        for band in (0..SKETCH).step_by(BAND) {
            let mut order: Vec<_> = sketches.iter().map(|it| &it[band..band + BAND]).zip(0..).collect();
            order.sort_unstable();
            for bucket in order.chunk_by(|a, b| a.0 == b.0) {
                for (position, &(_, one)) in bucket.iter().enumerate() {
                    pairs.extend(
                        bucket[position + 1..]
                            .iter()
                            .take(NEIGHBOURS)
                            .map(|&(_, other)| (one, other))
                            .filter(agree),
                    );
                }
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
            .into_par_iter()
            .filter(|&(one, other)| self.compare(functions[one], functions[other]).is_some())
            .collect()
    }
}

fn sketch(keys: &[u32]) -> [u32; SKETCH] {
    let orders: [u32; SKETCH] =
        std::array::from_fn(|order| (BASE.wrapping_mul(order as u64 + 1) >> 32) as u32 | 1);
    let mut least = [u32::MAX; SKETCH];
    for run in keys.windows(SHINGLE) {
        let hash =
            (run.iter().fold(0u64, |hash, &key| (hash ^ u64::from(key)).wrapping_mul(BASE)) >> 32) as u32;
        least.iter_mut().zip(orders).for_each(|(least, order)| *least = hash.wrapping_mul(order).min(*least));
    }
    least
}
