//! The tables of files and symbols, and what the settings say about each file.

use arrears_model::{Facts, File, FileTraits, Graph, Settings, Symbol, SymbolId, paths};
use globset::GlobSet;

use crate::knowledge::{glob, glob_set};
use crate::project::{Project, ecosystem_of};
use crate::read::Source;
use crate::snapshot::Snapshot;
use crate::{Error, classify};

/// The globs in `arrears.toml`.
pub struct Overrides {
    pub entry: PathGlobs,
    exclude: PathGlobs,
    generated: PathGlobs,
    tests: PathGlobs,
}

pub struct PathGlobs(GlobSet);

impl Overrides {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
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
    fn new(key: &'static str, patterns: &[String]) -> Result<Self, Error> {
        let invalid = |glob: &str, error: globset::Error| Error::Glob {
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

pub fn list(snapshot: &Snapshot, project: &Project, sources: &[Source], overrides: &Overrides) -> Facts {
    let mut facts = Facts::default();
    facts.symbols.reserve(sources.iter().map(|source| source.ir.declarations.len()).sum());
    for ((file, path), source) in project.tree.files().zip(sources) {
        let (ir, first) = (&source.ir, facts.symbols.len() as u32);
        facts.symbols.extend(ir.declarations.iter().map(|declaration| Symbol {
            name: declaration.name,
            kind: declaration.kind,
            file,
            container: declaration.container.map(|container| SymbolId(first + container.0)),
            visibility: declaration.visibility,
            traits: declaration.traits,
            extent: declaration.extent,
        }));

        let ecosystem =
            source.language.map(ecosystem_of).or(source.manifest.as_ref().map(|manifest| manifest.ecosystem));
        let is_foreign = snapshot.nested_repositories.iter().any(|folder| paths::is_within(path, folder));
        let is_own = source.consumer_only.is_none()
            && !(is_foreign || overrides.exclude.matches(path) || overrides.generated.matches(path));
        let is_subject = is_own && ecosystem.is_some() && ir.problem.is_none();
        let mut traits = ir.traits;
        traits.set(
            FileTraits::MAINTAINED,
            is_own && traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED),
        );
        traits.set(FileTraits::TEST, classify::is_test(path) || overrides.tests.matches(path));
        if !is_subject {
            traits |= FileTraits::CONSUMER_ONLY;
        }
        facts.files.push(File {
            path: path.to_owned(),
            language: source.language,
            other_language: classify::other_language_of(path),
            package: ecosystem.and_then(|ecosystem| project.package_at(ecosystem, path)),
            traits,
            lines: ir.lines,
            symbols: first..facts.symbols.len() as u32,
        });
    }
    facts.graph = Graph::new(facts.files.len(), facts.symbols.len(), project.dependencies.len());
    facts
}
