//! Package manifests and lockfiles.

mod cargo;
mod gomod;
pub mod json;
mod lockfile;
mod maven;
mod npm;
mod pins;
mod pypi;

use arrears_model::{Ecosystem, FileTraits, paths};

pub use cargo::CargoFields;
pub use lockfile::{Lockfile, is_lockfile};
pub use npm::NpmFields;
pub use pypi::parse_setup_py;
pub use pypi::requirement_name;

use crate::ir::{Builder, FileIr, Form, Problem};
use crate::text::Sink;

#[derive(Debug)]
pub struct Manifest {
    pub ecosystem: Ecosystem,
    /// It makes its folder a package. A list of requirements only adds to the package around it.
    pub defines_package: bool,
    pub name: Option<String>,
    /// It has what others need in order to install and import it.
    pub importable: bool,
    /// It forbids publishing.
    pub private: bool,
    /// It leaves that to the workspace or the parent around it.
    pub inherits_privacy: bool,
    /// What it tells the members that do.
    pub private_members: Option<bool>,
    pub dependencies: Vec<Declared>,
    /// The declarations that the members of its workspace can inherit.
    pub shared: Vec<Declared>,
    /// Patterns for the packages whose version it forces on the whole workspace.
    pub overridden: Vec<String>,
    /// It only hands its dependencies on, to its modules or its users.
    pub is_parent: bool,
    /// A plugin of its build that writes source code.
    pub generator: Option<String>,
    pub npm: NpmFields,
    pub cargo: CargoFields,
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    /// Who publishes it, where the name alone is not unique.
    pub group: Option<String>,
    pub line: u32,
    pub purpose: Purpose,
    /// The versions that it allows, if it comes from a registry.
    pub range: Option<String>,
    /// It is needed only on some platforms or versions.
    pub is_conditional: bool,
    /// The package that it stands for, if that has another name.
    pub alias_of: Option<String>,
    /// It takes its settings from the workspace.
    pub inherits: bool,
    /// It switches off the features that its package has by default.
    pub drops_defaults: bool,
}

impl Declared {
    fn new(name: &str, line: u32, purpose: Purpose) -> Self {
        Self {
            name: name.to_owned(),
            group: None,
            line,
            purpose,
            range: None,
            is_conditional: false,
            alias_of: None,
            inherits: false,
            drops_defaults: false,
        }
    }

    fn allowing(self, range: Option<&str>) -> Self {
        Self { range: range.map(|it| it.trim().to_owned()), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Runtime,
    Development,
    /// An extra, which users may ask for by name.
    Optional,
    /// A promise about the environment, not a request.
    Peer,
    /// One line of a list that a tool froze, with no way to tell direct from transitive.
    Pinned,
    /// It sets features or a version, which then hold for whatever else needs the package.
    Configures,
    /// It is declared for the running program or for users, and not for this code to import.
    Loaded,
}

impl Purpose {
    /// It is there to be imported, and for no other reason that the manifest shows.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Runtime | Self::Development)
    }
}

impl Manifest {
    fn new(ecosystem: Ecosystem) -> Self {
        Self {
            ecosystem,
            defines_package: false,
            name: None,
            importable: false,
            private: false,
            inherits_privacy: false,
            private_members: None,
            dependencies: Vec::new(),
            shared: Vec::new(),
            overridden: Vec::new(),
            is_parent: false,
            generator: None,
            npm: NpmFields::default(),
            cargo: CargoFields::default(),
        }
    }
}

pub fn is_manifest(path: &str) -> bool {
    ecosystem_of(path).is_some()
        || matches!(paths::file_name(path), "setup.cfg" | "Pipfile")
        || pypi::is_requirements(path)
}

/// The ecosystem in which a file with this name defines a package.
pub fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    match paths::file_name(path) {
        "package.json" => Some(Ecosystem::Npm),
        "pyproject.toml" => Some(Ecosystem::Pypi),
        "Cargo.toml" => Some(Ecosystem::Cargo),
        "go.mod" => Some(Ecosystem::Go),
        "pom.xml" | "build.gradle" | "build.gradle.kts" if !crate::classify::is_embedded_project(path) => {
            Some(Ecosystem::Maven)
        }
        _ => None,
    }
}

/// The manifest, and the mentions in its scripts and settings.
pub fn parse(path: &str, text: &str) -> Result<(Manifest, FileIr), Problem> {
    let mut reader = Reader { out: Builder::new(text, Vec::new()) };
    let manifest = match paths::file_name(path) {
        "package.json" => npm::parse(&mut reader)?,
        "pyproject.toml" | "Pipfile" => pypi::parse_toml(&mut reader)?,
        "Cargo.toml" => cargo::parse(&mut reader)?,
        "go.mod" => gomod::parse(&mut reader),
        "pom.xml" => maven::parse_pom(&mut reader)?,
        "build.gradle" | "build.gradle.kts" => maven::parse_gradle(&mut reader),
        "setup.cfg" => pypi::parse_setup_cfg(&mut reader),
        _ => pypi::parse_requirements(path, &mut reader),
    };
    Ok((manifest, FileIr { traits: FileTraits::SEARCHED, ..reader.out.finish() }))
}

/// Ties parsed values, which have lost their place, back to lines of the text.
struct Reader<'a> {
    out: Builder<'a>,
}

impl Reader<'_> {
    fn toml(&self) -> Result<serde_json::Value, Problem> {
        let text = self.out.text;
        toml::from_str(text).map_err(|error| {
            Problem::syntax(text, error.span().map_or(0, |span| span.start), error.message())
        })
    }

    /// The first place at or after `from` where `value` stands as a whole word.
    fn find(&self, value: &str, from: u32) -> u32 {
        let text = self.out.text;
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '/' | '@');
        let mut places = text[from as usize..].match_indices(value).map(|(at, _)| at + from as usize);
        let whole = places
            .find(|&at| !text[..at].ends_with(is_part) && !text[at + value.len()..].starts_with(is_part));
        whole.map_or(from, |at| at as u32)
    }

    fn declare(&self, name: &str, section: u32, purpose: Purpose) -> Declared {
        Declared::new(name, self.out.line(self.find(name, section)), purpose)
    }

    fn scan<'v>(&mut self, value: &'v str, section: u32, scanner: fn(&'v str, Sink<'_, 'v>)) {
        let offset = self.find(value, section);
        scanner(value, &mut |word, form| self.out.mention(word, form, offset));
    }

    fn mention(&mut self, value: &str, section: u32, form: Form) {
        self.out.mention(value, form, self.find(value, section));
    }
}
