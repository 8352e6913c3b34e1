//! A path or glob from the settings.

use arrears_model::paths;
use globset::{GlobBuilder, GlobMatcher};

pub struct PathPattern<'a> {
    text: &'a str,
    glob: Option<GlobMatcher>,
}

impl<'a> PathPattern<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = if text == "." { "" } else { text.trim_start_matches("./").trim_matches('/') };
        let compile = || GlobBuilder::new(text).literal_separator(true).empty_alternates(true).build().ok();
        let glob = text.contains(['*', '?', '[', '{', '\\']).then(compile).flatten();
        Self { text, glob: glob.map(|it| it.compile_matcher()) }
    }

    /// Whether it matches the file, or a folder that holds it.
    pub fn covers(&self, path: &str) -> bool {
        paths::is_within(path, self.text)
            || self.glob.as_ref().is_some_and(|glob| paths::ancestors(path).any(|it| glob.is_match(it)))
    }
}
