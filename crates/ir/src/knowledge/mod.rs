//! What arrears knows about languages, frameworks and packages. All of it is data, in each language's crate.
//!
//! Framework files turn doubts into answers. Safety never depends on them.

mod behaviour;
mod format;
mod patterns;
mod summary;

use std::sync::OnceLock;

use arrears_model::EcosystemId;
use globset::GlobSet;
use include_dir::Dir;
use miniz_oxide::inflate::decompress_to_vec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

pub use behaviour::{Behaviour, Carry, Trust};
pub use format::*;
pub use patterns::*;
pub use summary::{LONGEST_UNLISTED, Summary};

/// Whether the files under `data/frameworks/` are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frameworks {
    On,
    /// As if every framework were unknown.
    Off,
}

pub struct Knowledge {
    /// Sorted by ecosystem.
    pub frameworks: Vec<Framework>,
    /// By ecosystem.
    packages: Vec<(&'static str, OnceLock<PackageTable>)>,
    calls: Vec<OnceLock<behaviour::Calls>>,
    /// The summaries that arrears ships, by the name of their file. Few are ever parsed.
    summaries: FxHashMap<(EcosystemId, &'static str), &'static [u8]>,
}

pub struct Framework {
    pub data: FrameworkFile,
    pub ecosystem: EcosystemId,
    /// It describes a language, and is in force everywhere.
    pub is_language: bool,
    globs: OnceLock<Globs>,
    markers: OnceLock<GlobSet>,
}

/// Compiled on first use, because a repository needs few of them.
pub struct Globs {
    /// One for each entry rule.
    pub entries: Vec<GlobSet>,
    pub auto_imports: GlobSet,
}

impl Framework {
    pub fn globs(&self) -> &Globs {
        self.globs.get_or_init(|| Globs {
            entries: self.data.entry.iter().map(|rule| shipped_globs(&rule.files)).collect(),
            auto_imports: shipped_globs(&self.data.auto_imports),
        })
    }

    pub fn is_marked_by(&self, path: &str) -> bool {
        // Compiling a glob costs far more than ruling it out by its fixed start.
        let could_match =
            |marker: &String| path.starts_with(marker.split(['*', '{', '[', '?']).next().unwrap_or(""));
        self.data.markers.iter().any(could_match)
            && self.markers.get_or_init(|| shipped_globs(&self.data.markers)).is_match(path)
    }
}

impl Knowledge {
    pub(crate) fn load(
        folders: impl Iterator<Item = (EcosystemId, &'static Dir<'static>)> + Clone,
        tables: &[&'static str],
        frameworks: Frameworks,
    ) -> Self {
        let files_in = |(ecosystem, folder): (EcosystemId, &'static Dir)| {
            let described = folder.get_dir("frameworks").filter(|_| frameworks == Frameworks::On);
            let files = described.into_iter().flat_map(Dir::files).chain(folder.get_file("language.toml"));
            files.map(move |file| (ecosystem, file))
        };
        let summaries =
            folders.clone().filter(|_| frameworks == Frameworks::On).flat_map(|(ecosystem, folder)| {
                let files = folder.get_dir("libraries").into_iter().flat_map(Dir::files);
                files.filter_map(move |it| {
                    Some(((ecosystem, it.path().file_name()?.to_str()?), it.contents()))
                })
            });
        let mut files = Vec::from_iter(folders.flat_map(files_in));
        files.sort_by_key(|(ecosystem, file)| (*ecosystem, file.path()));
        let framework = |(ecosystem, file): (EcosystemId, &include_dir::File)| Framework {
            data: parse(file.contents(), &file.path().to_string_lossy()),
            ecosystem,
            is_language: !file.path().starts_with("frameworks"),
            globs: OnceLock::new(),
            markers: OnceLock::new(),
        };
        Self {
            frameworks: files.into_par_iter().map(framework).collect(),
            packages: tables.iter().map(|&it| (it, OnceLock::new())).collect(),
            calls: tables.iter().map(|_| OnceLock::new()).collect(),
            summaries: summaries.collect(),
        }
    }

    /// A library is shipped only if its reflection goes by names in strings, or by marks such as decorators.
    pub fn ships(&self, ecosystem: EcosystemId, module: &str) -> bool {
        self.summaries.contains_key(&(ecosystem, &Summary::file_name(module)))
    }

    pub fn summary(&self, ecosystem: EcosystemId, module: &str) -> Option<Summary> {
        let deflated = *self.summaries.get(&(ecosystem, &Summary::file_name(module)))?;
        Some(parse(&decompress_to_vec(deflated).expect("the build script deflated it"), module))
    }

    pub fn packages(&self, ecosystem: EcosystemId) -> &PackageTable {
        let (text, table) = &self.packages[ecosystem.index()];
        table.get_or_init(|| parse(text.as_bytes(), "packages.toml"))
    }

    /// A qualified name says which framework it comes from, so rules about names hold in any package.
    fn of(&self, ecosystem: EcosystemId) -> impl Iterator<Item = &FrameworkFile> + Clone {
        let [start, end] = [false, true].map(|within| {
            self.frameworks
                .partition_point(|it| it.ecosystem < ecosystem || (within && it.ecosystem == ecosystem))
        });
        self.frameworks[start..end].iter().map(|framework| &framework.data)
    }

    pub fn decorator(&self, ecosystem: EcosystemId, name: &str) -> Option<&DecoratorRule> {
        most_specific(self.of(ecosystem).flat_map(|data| &data.decorator), |rule| &rule.names, name)
    }

    pub fn base(&self, ecosystem: EcosystemId, name: &str) -> Option<&BaseRule> {
        most_specific(self.of(ecosystem).flat_map(|data| &data.base), |rule| &rule.names, name)
    }

    /// Whether a rule about a decorator or a base gives this name in full.
    pub fn describes(&self, ecosystem: EcosystemId, name: &str) -> bool {
        self.of(ecosystem).any(|data| {
            data.decorator.iter().any(|it| it.names.lists(name))
                || data.base.iter().any(|it| it.names.lists(name))
        })
    }

    /// Whether any file of the ecosystem has `name` in the given list.
    pub fn lists(&self, ecosystem: EcosystemId, list: fn(&FrameworkFile) -> &Names, name: &str) -> bool {
        self.of(ecosystem).any(|data| list(data).matches(name))
    }

    /// The same, in any ecosystem.
    pub fn any_lists(&self, list: fn(&FrameworkFile) -> &Names, name: &str) -> bool {
        self.frameworks.iter().any(|framework| list(&framework.data).matches(name))
    }
}

/// The rule that gives `name` in full, or else the first whose pattern matches.
fn most_specific<'a, Rule>(
    mut rules: impl Iterator<Item = &'a Rule> + Clone,
    names: fn(&Rule) -> &Names,
    name: &str,
) -> Option<&'a Rule> {
    rules
        .clone()
        .find(|rule| names(rule).lists(name))
        .or_else(|| rules.find(|rule| names(rule).matches(name)))
}

fn parse<T: DeserializeOwned>(toml: &[u8], name: &str) -> T {
    toml::from_slice(toml).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn shipped_globs(patterns: &[String]) -> GlobSet {
    glob_set(patterns).expect("a test compiles every shipped glob")
}
