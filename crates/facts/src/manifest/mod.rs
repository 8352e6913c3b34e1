//! Package manifests and lockfiles.

pub mod json;
mod lockfile;
mod npm;
mod pypi;

use arrears_model::{Ecosystem, FileTraits, paths};

pub use lockfile::{Lockfile, is_lockfile};
pub use npm::NpmFields;

use crate::text::Sink;
use crate::unit::{Builder, Form, Problem, Unit};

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
    pub dependencies: Vec<Declared>,
    pub npm: NpmFields,
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    pub line: u32,
    pub purpose: Purpose,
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
}

impl Manifest {
    fn new(ecosystem: Ecosystem) -> Self {
        Self {
            ecosystem,
            defines_package: false,
            name: None,
            importable: false,
            private: false,
            dependencies: Vec::new(),
            npm: NpmFields::default(),
        }
    }
}

pub fn is_manifest(path: &str) -> bool {
    matches!(paths::file_name(path), "package.json" | "pyproject.toml" | "setup.cfg" | "Pipfile")
        || pypi::is_requirements(path)
}

/// The ecosystem in which a file with this name defines a package.
pub fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    match paths::file_name(path) {
        "package.json" => Some(Ecosystem::Npm),
        "pyproject.toml" => Some(Ecosystem::Pypi),
        _ => None,
    }
}

/// The manifest, and the mentions in its scripts and settings.
pub fn parse(path: &str, text: &str) -> Result<(Manifest, Unit), Problem> {
    let mut reader = Reader { out: Builder::new(text, Vec::new()) };
    let manifest = match paths::file_name(path) {
        "package.json" => npm::parse(&mut reader)?,
        "pyproject.toml" | "Pipfile" => pypi::parse_toml(&mut reader)?,
        "setup.cfg" => pypi::parse_setup_cfg(&mut reader),
        _ => pypi::parse_requirements(path, &mut reader),
    };
    Ok((manifest, Unit { traits: FileTraits::SEARCHED, ..reader.out.finish() }))
}

/// `setup.py` is a program as well, so its front end finds the mentions.
pub fn parse_setup_py(text: &str) -> Option<Manifest> {
    pypi::parse_setup_py(text)
}

/// Ties parsed values, which have lost their place, back to lines of the text.
struct Reader<'a> {
    out: Builder<'a>,
}

impl Reader<'_> {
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
        Declared { name: name.to_owned(), line: self.out.line(self.find(name, section)), purpose }
    }

    fn scan<'v>(&mut self, value: &'v str, section: u32, scanner: fn(&'v str, Sink<'_, 'v>)) {
        let offset = self.find(value, section);
        scanner(value, &mut |word, form| self.out.mention(word, form, offset));
    }

    fn mention(&mut self, value: &str, section: u32, form: Form) {
        self.out.mention(value, form, self.find(value, section));
    }
}
