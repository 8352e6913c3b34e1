//! Earlier commits, as the analysis reads them.

use std::collections::BTreeMap;

use arrears_analysis::archive::{Archive, HistoryQuery};
use arrears_facts::{Cache, Past};
use arrears_model::Touch;

pub(crate) struct Commits<'a> {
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
