//! What the analysis of friction reads besides the facts: earlier commits, and the text that moves would change.

use std::collections::BTreeMap;

use arrears_analysis::prospect::{Archive, HistoryQuery, Rehearsal};
use arrears_facts::{Cache, Past};
use arrears_fix::Mover;
use arrears_model::{Division, Move, Relocation, Touch};

pub(super) struct Commits<'a> {
    pub past: &'a Past<'a>,
    pub cache: &'a Cache,
}

impl Archive for Commits<'_> {
    fn touches(&self, query: &HistoryQuery) -> Option<Vec<Touch>> {
        self.past.touches(&query.commits, &query.paths, self.cache).ok()
    }

    fn text_at(&self, commit: &str, paths: &[&str]) -> Option<String> {
        self.past.text_at(commit, paths).map(|it| it.1)
    }

    fn complexities(&self, commit: &str, paths: &[&str]) -> BTreeMap<String, u32> {
        self.past.complexities(commit, paths).unwrap_or_default()
    }
}

pub(super) struct DryRun<'a>(pub Mover<'a>);

impl Rehearsal for DryRun<'_> {
    fn division(&self, path: &str) -> Result<Division, String> {
        self.0.division(path)
    }

    fn carry_out(&self, moves: &[Move]) -> Result<Relocation, String> {
        self.0.carry_out(moves)
    }
}
