//! The files and packages of a repository, once each file is read and before any is linked.

use std::any::Any;
use std::sync::Arc;

use arrears_model::{DependencyId, EcosystemId, FileFact, FileId, LanguageId, Name, PackageId, paths};
use rustc_hash::FxHashMap;

use crate::knowledge::{Framework, Knowledge};
use crate::lockfile::Lockfile;
use crate::manifest::{Manifest, Purpose};
use crate::{FileIr, Problem, Tree};

/// All that was read from one file.
#[derive(Default)]
pub struct Source {
    pub ir: FileIr,
    /// Kept only where tokens point into it.
    pub text: String,
    pub language: Option<LanguageId>,
    /// Why it is not the project's own code to maintain.
    pub consumer_only: Option<&'static str>,
    /// As for a [`File`](arrears_model::File).
    pub kept_whole_as: Option<&'static str>,
    pub is_ignored: bool,
    pub manifest: Option<Box<Manifest>>,
    pub lockfile: Option<Box<Lockfile>>,
    /// What [`crate::Language::read_config`] made of it.
    pub config: Option<Box<dyn Any + Send + Sync>>,
    /// If they were asked for.
    pub file_facts: Option<Result<Vec<FileFact>, Problem>>,
}

pub struct Project<'a> {
    pub tree: &'a Tree<'a>,
    /// By file.
    pub sources: &'a [Arc<Source>],
    pub knowledge: &'a Knowledge,
    /// The user has said that nothing outside the repository imports any of it.
    pub is_closed: bool,
    pub packages: Vec<PackageInfo<'a>>,
    pub dependencies: Vec<DependencyInfo>,
    pub by_root: FxHashMap<(EcosystemId, &'a str), PackageId>,
    pub by_name: FxHashMap<(EcosystemId, Name), Vec<DependencyId>>,
}

/// The fields that a [`Manifest`] has too mean the same as there.
pub struct PackageInfo<'a> {
    pub name: String,
    pub root: String,
    pub ecosystem: EcosystemId,
    pub manifest: Option<FileId>,
    /// Its manifest offers it to outsiders.
    pub library: bool,
    /// The same, once the settings have had their say.
    pub published: bool,
    /// It is taken as published because it loads other people's plugins.
    pub hosts_plugins: bool,
    pub is_parent: bool,
    pub is_native: bool,
    pub generator: Option<String>,
    pub programs: Vec<String>,
    pub scripts: Vec<String>,
    pub details: Option<Arc<dyn Any + Send + Sync>>,
    pub frameworks: Vec<&'a Framework>,
    /// The nearest lockfile, with its folder.
    pub lockfile: Option<(&'a str, &'a Lockfile)>,
}

impl PackageInfo<'_> {
    pub fn details<T: Any>(&self) -> Option<&T> {
        self.details.as_deref()?.downcast_ref()
    }
}

pub struct DependencyInfo {
    /// As the manifest spells it.
    pub name: Name,
    /// As the registry compares it.
    pub key: Name,
    pub package: PackageId,
    pub manifest: FileId,
    pub line: u32,
    /// The versions that it allows.
    pub range: Option<Name>,
    /// The names under which code may import it.
    pub import_names: Vec<Name>,
    pub purpose: Purpose,
    /// The package that it stands for, as in `"ours": "npm:theirs@1"`.
    pub alias_of: Option<Name>,
    /// It switches off the features that its package has by default.
    pub drops_defaults: bool,
}

impl DependencyInfo {
    /// The name that a lockfile may know it by.
    pub fn real_name(&self) -> Name {
        self.alias_of.unwrap_or(self.key)
    }
}

impl<'a> Project<'a> {
    #[inline]
    pub fn ir(&self, file: FileId) -> &'a FileIr {
        &self.sources[file.index()].ir
    }

    /// The files of a language, each with its path.
    pub fn files_in(&self, language: LanguageId) -> impl Iterator<Item = (FileId, &'a str)> {
        self.tree.files().filter(move |(file, _)| self.sources[file.index()].language == Some(language))
    }

    /// The package, and then those around it that have a manifest.
    pub fn around(&self, id: PackageId) -> impl Iterator<Item = &PackageInfo<'a>> {
        let package = self.package(id);
        let outer =
            package.manifest.into_iter().flat_map(|manifest| self.enclosing(package.ecosystem, manifest));
        std::iter::once(package).chain(outer.map(|it| self.package(it)).filter(|it| it.manifest.is_some()))
    }

    /// The workspace that a package belongs to, or else the package.
    pub fn outermost(&self, id: PackageId) -> &PackageInfo<'a> {
        self.around(id).last().unwrap_or(self.package(id))
    }

    pub fn package(&self, id: PackageId) -> &PackageInfo<'a> {
        &self.packages[id.index()]
    }

    pub fn all_packages(&self) -> impl Iterator<Item = (PackageId, &PackageInfo<'a>)> {
        self.packages.iter().enumerate().map(|(index, package)| (PackageId::new(index), package))
    }

    pub fn packages_of(&self, ecosystem: EcosystemId) -> impl Iterator<Item = (PackageId, &PackageInfo<'a>)> {
        self.all_packages().filter(move |(_, package)| package.ecosystem == ecosystem)
    }

    /// The innermost package at or above a path.
    pub fn package_at(&self, ecosystem: EcosystemId, path: &str) -> Option<PackageId> {
        paths::ancestors(path).find_map(|folder| self.by_root.get(&(ecosystem, folder)).copied())
    }

    pub fn holds_a_package(&self, folder: &str) -> bool {
        self.packages.iter().any(|package| paths::is_within(&package.root, folder))
    }

    /// The packages around a file, innermost first.
    pub fn enclosing(&self, ecosystem: EcosystemId, file: FileId) -> impl Iterator<Item = PackageId> {
        paths::ancestors(self.tree.folder_of(file))
            .filter_map(move |folder| self.by_root.get(&(ecosystem, folder)).copied())
    }

    /// Every declaration of a dependency, in any package.
    pub fn declarations(&self, ecosystem: EcosystemId, key: Name) -> &[DependencyId] {
        self.by_name.get(&(ecosystem, key)).map_or(&[], Vec::as_slice)
    }

    pub fn declares(&self, ecosystem: EcosystemId, name: &str) -> bool {
        !self.declarations(ecosystem, name.into()).is_empty()
    }
}
