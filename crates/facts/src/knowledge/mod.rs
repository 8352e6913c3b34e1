//! What arrears knows about languages, frameworks and packages. All of it is data, under `data/`.
//!
//! Framework files turn doubts into answers. Safety never depends on them.

mod format;
mod patterns;

use std::sync::OnceLock;

use arrears_model::Ecosystem;
use globset::GlobSet;
use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

pub use format::*;
pub use patterns::*;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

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
    /// In the order of [`Ecosystem`].
    packages: [PackageTable; 5],
}

pub struct Framework {
    pub data: FrameworkFile,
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
    pub fn load(frameworks: Frameworks) -> Self {
        let folders = match frameworks {
            Frameworks::On => &["languages", "frameworks"][..],
            Frameworks::Off => &["languages"],
        };
        let mut files: Vec<_> =
            folders.iter().filter_map(|name| DATA.get_dir(name)).flat_map(Dir::files).collect();
        files.sort_by_key(|file| file.path());
        let framework = |file: &include_dir::File| Framework {
            data: parse(file),
            is_language: file.path().starts_with("languages"),
            globs: OnceLock::new(),
            markers: OnceLock::new(),
        };
        let table = |name| DATA.get_file(format!("packages/{name}.toml")).map(parse).unwrap_or_default();
        let mut frameworks: Vec<_> = files.into_par_iter().map(framework).collect();
        frameworks.sort_by_key(|it| it.data.ecosystem);
        Self { frameworks, packages: ["npm", "pypi", "cargo", "go", "maven"].map(table) }
    }

    pub fn packages(&self, ecosystem: Ecosystem) -> &PackageTable {
        &self.packages[ecosystem as usize]
    }

    /// A qualified name says which framework it comes from, so rules about names hold in any package.
    fn of(&self, ecosystem: Ecosystem) -> impl Iterator<Item = &FrameworkFile> + Clone {
        let [start, end] = [false, true].map(|within| {
            self.frameworks.partition_point(|it| {
                it.data.ecosystem < ecosystem || (within && it.data.ecosystem == ecosystem)
            })
        });
        self.frameworks[start..end].iter().map(|framework| &framework.data)
    }

    pub fn decorator(&self, ecosystem: Ecosystem, name: &str) -> Option<&DecoratorRule> {
        most_specific(self.of(ecosystem).flat_map(|data| &data.decorator), |rule| &rule.names, name)
    }

    pub fn base(&self, ecosystem: Ecosystem, name: &str) -> Option<&BaseRule> {
        most_specific(self.of(ecosystem).flat_map(|data| &data.base), |rule| &rule.names, name)
    }

    /// Whether a rule about a decorator or a base gives this name in full.
    pub fn describes(&self, ecosystem: Ecosystem, name: &str) -> bool {
        self.of(ecosystem).any(|data| {
            data.decorator.iter().any(|it| it.names.lists(name))
                || data.base.iter().any(|it| it.names.lists(name))
        })
    }

    /// Whether any file of the ecosystem has `name` in the given list.
    pub fn lists(&self, ecosystem: Ecosystem, list: fn(&FrameworkFile) -> &Names, name: &str) -> bool {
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

fn parse<T: DeserializeOwned>(file: &include_dir::File) -> T {
    toml::from_slice(file.contents()).unwrap_or_else(|error| panic!("{}: {error}", file.path().display()))
}

fn shipped_globs(patterns: &[String]) -> GlobSet {
    glob_set(patterns).expect("a test compiles every shipped glob")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_data_file_is_valid_and_can_come_into_force() {
        for framework in Knowledge::load(Frameworks::On).frameworks {
            let data = &framework.data;
            assert_eq!(framework.globs().entries.len(), data.entry.len());
            assert!(glob_set(&data.markers).is_ok(), "{}", data.name);
            assert!(
                framework.is_language || !data.packages.is_empty() || !data.markers.is_empty(),
                "{}",
                data.name
            );
        }
    }
}
