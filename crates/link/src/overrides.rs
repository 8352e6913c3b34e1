//! What the globs in `arrears.toml` say about each file.

use arrears_ir::knowledge::{glob, glob_set};
use arrears_model::{Settings, paths};
use globset::GlobSet;

#[derive(Debug, thiserror::Error)]
#[error("`{glob}` under `{key}` in arrears.toml is not a valid glob: {cause}")]
pub struct BadGlob {
    key: &'static str,
    glob: String,
    cause: String,
}

pub struct Overrides {
    pub entry: PathGlobs,
    pub exclude: PathGlobs,
    pub generated: PathGlobs,
    pub tests: PathGlobs,
}

pub struct PathGlobs(GlobSet);

impl Overrides {
    pub fn new(settings: &Settings) -> Result<Self, BadGlob> {
        PathGlobs::new("keep", &settings.keep.iter().map(|keep| keep.path.clone()).collect::<Vec<_>>())?;
        Ok(Self {
            entry: PathGlobs::new("entry", &settings.entry)?,
            exclude: PathGlobs::new("exclude", &settings.exclude)?,
            generated: PathGlobs::new("generated", &settings.generated)?,
            tests: PathGlobs::new("tests", &settings.tests)?,
        })
    }
}

impl PathGlobs {
    fn new(key: &'static str, patterns: &[String]) -> Result<Self, BadGlob> {
        let invalid = |glob: &str, error: globset::Error| BadGlob {
            key,
            glob: glob.to_owned(),
            cause: error.kind().to_string(),
        };
        for pattern in patterns {
            glob(pattern).map_err(|error| invalid(pattern, error))?;
        }
        let trimmed = patterns.iter().map(|pattern| pattern.trim_start_matches("./").trim_matches('/'));
        glob_set(trimmed).map(Self).map_err(|error| invalid(&patterns.join(", "), error))
    }

    /// A glob that matches a folder matches all that is in it.
    pub fn matches(&self, path: &str) -> bool {
        !self.0.is_empty() && paths::ancestors(path).any(|path| self.0.is_match(path))
    }
}
