//! The packages of a repository: their folders, dependencies and frameworks.

mod commands;
mod frameworks;
mod import_names;
mod publication;

pub use import_names::top_module;

use arrears_model::{DependencyId, Ecosystem, FileId, Language, Name, PackageId, Settings, paths};
use rustc_hash::FxHashMap;

use crate::knowledge::{Framework, Knowledge};
use crate::manifest::{CargoFields, Declared, Lockfile, Manifest, NpmFields, Purpose};
use crate::read::Source;
use crate::tree::Tree;

use crate::spelling;

pub struct Project<'a> {
    pub tree: &'a Tree<'a>,
    pub knowledge: &'a Knowledge,
    pub packages: Vec<PackageInfo<'a>>,
    pub dependencies: Vec<DependencyInfo>,
    by_root: FxHashMap<(Ecosystem, &'a str), PackageId>,
    by_name: FxHashMap<(Ecosystem, Name), Vec<DependencyId>>,
}

pub struct PackageInfo<'a> {
    pub name: String,
    pub root: String,
    pub ecosystem: Ecosystem,
    pub manifest: Option<FileId>,
    /// Its manifest offers it to outsiders.
    pub library: bool,
    /// The same, once the settings have had their say.
    pub published: bool,
    /// It only hands its dependencies on, to its modules or its users.
    pub is_parent: bool,
    /// A plugin of its build that writes source code.
    pub generator: Option<String>,
    pub npm: NpmFields,
    pub cargo: CargoFields,
    pub frameworks: Vec<&'a Framework>,
    /// The nearest lockfile, with its folder.
    pub lockfile: Option<(&'a str, &'a Lockfile)>,
}

pub struct DependencyInfo {
    /// As the manifest spells it.
    pub name: Name,
    /// As the registry compares it.
    pub key: Name,
    pub package: PackageId,
    pub manifest: FileId,
    pub line: u32,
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

pub fn ecosystem_of(language: Language) -> Ecosystem {
    crate::language::rules(language).ecosystem
}

impl<'a> Project<'a> {
    pub fn new(
        tree: &'a Tree<'a>,
        sources: &'a [Source],
        knowledge: &'a Knowledge,
        settings: &Settings,
    ) -> Self {
        let mut project = Self {
            tree,
            knowledge,
            packages: Vec::new(),
            dependencies: Vec::new(),
            by_root: FxHashMap::default(),
            by_name: FxHashMap::default(),
        };
        let files = || tree.files().zip(sources).map(|((file, path), source)| (file, path, source));
        let manifests =
            || files().filter_map(|(file, path, source)| Some((file, path, source.manifest.as_deref()?)));
        for (file, path, manifest) in manifests().filter(|(_, _, manifest)| manifest.defines_package) {
            project.define(file, paths::parent(path), manifest);
        }
        for (file, path, manifest) in manifests() {
            let folder = paths::parent(path);
            let folder = if paths::file_name(folder).contains("requirements") {
                paths::parent(folder)
            } else {
                folder
            };
            let package = project
                .package_at(manifest.ecosystem, folder)
                .unwrap_or_else(|| project.add(manifest.ecosystem, folder));
            let around =
                project.enclosing(manifest.ecosystem, file).filter_map(|it| project.package(it).manifest);
            let shared = around
                .filter_map(|it| Some(&sources[it.index()].manifest.as_ref()?.shared))
                .find(|it| !it.is_empty());
            project.declare(package, file, manifest, shared.map_or(&[], Vec::as_slice));
        }
        for (_, path, source) in files() {
            // A manifest that cannot be read may well publish its package.
            if source.ir.problem.is_some()
                && let Some(ecosystem) = crate::manifest::ecosystem_of(path)
            {
                let package = project.add(ecosystem, paths::parent(path));
                project.packages[package.index()].library = true;
            }
        }
        for (_, path, source) in files() {
            if let Some(ecosystem) =
                source.language.map(ecosystem_of).filter(|&it| project.package_at(it, path).is_none())
            {
                let package = project.add(ecosystem, "");
                // These languages have build tools that we do not read, and that may well publish the code.
                project.packages[package.index()].library =
                    source.language.is_some_and(|it| crate::language::rules(it).is_static);
            }
        }
        for (_, path, lockfile) in
            files().filter_map(|(file, path, source)| Some((file, path, source.lockfile.as_deref()?)))
        {
            // `go.sum` does not say what a module brings.
            if lockfile.ecosystem != Ecosystem::Go {
                project.attach(paths::parent(path), lockfile);
            }
        }
        project.settle_publication(sources, settings);
        project.recognise_frameworks(sources);
        project
    }

    pub fn package(&self, id: PackageId) -> &PackageInfo<'a> {
        &self.packages[id.index()]
    }

    pub fn all_packages(&self) -> impl Iterator<Item = (PackageId, &PackageInfo<'a>)> {
        self.packages.iter().enumerate().map(|(index, package)| (PackageId::new(index), package))
    }

    pub fn packages_of(&self, ecosystem: Ecosystem) -> impl Iterator<Item = (PackageId, &PackageInfo<'a>)> {
        self.all_packages().filter(move |(_, package)| package.ecosystem == ecosystem)
    }

    /// The innermost package at or above a path.
    pub fn package_at(&self, ecosystem: Ecosystem, path: &str) -> Option<PackageId> {
        paths::ancestors(path).find_map(|folder| self.by_root.get(&(ecosystem, folder)).copied())
    }

    pub fn holds_a_package(&self, folder: &str) -> bool {
        self.packages.iter().any(|package| paths::is_within(&package.root, folder))
    }

    /// The packages around a file, innermost first.
    pub fn enclosing(&self, ecosystem: Ecosystem, file: FileId) -> impl Iterator<Item = PackageId> {
        paths::ancestors(self.tree.folder_of(file))
            .filter_map(move |folder| self.by_root.get(&(ecosystem, folder)).copied())
    }

    /// Every declaration of a dependency, in any package.
    pub fn declarations(&self, ecosystem: Ecosystem, key: Name) -> &[DependencyId] {
        self.by_name.get(&(ecosystem, key)).map_or(&[], Vec::as_slice)
    }

    pub fn declares(&self, ecosystem: Ecosystem, name: &str) -> bool {
        !self.declarations(ecosystem, name.into()).is_empty()
    }

    fn add(&mut self, ecosystem: Ecosystem, root: &'a str) -> PackageId {
        *self.by_root.entry((ecosystem, root)).or_insert_with(|| {
            self.packages.push(PackageInfo {
                name: if root.is_empty() { ".".to_owned() } else { root.to_owned() },
                root: root.to_owned(),
                ecosystem,
                manifest: None,
                library: false,
                published: false,
                is_parent: false,
                generator: None,
                npm: NpmFields::default(),
                cargo: CargoFields::default(),
                frameworks: Vec::new(),
                lockfile: None,
            });
            PackageId::new(self.packages.len() - 1)
        })
    }

    fn define(&mut self, file: FileId, root: &'a str, manifest: &Manifest) {
        let id = self.add(manifest.ecosystem, root);
        let package = &mut self.packages[id.index()];
        package.manifest.get_or_insert(file);
        (package.npm, package.cargo) = (manifest.npm.clone(), manifest.cargo.clone());
        package.library |= manifest.importable;
        (package.is_parent, package.generator) = (manifest.is_parent, manifest.generator.clone());
        manifest.name.iter().for_each(|name| package.name.clone_from(name));
        // With no `main`, Node looks for this file.
        if manifest.ecosystem == Ecosystem::Npm
            && package.npm.exports.is_empty()
            && self.tree.file_in(root, "index.js").is_some()
        {
            package.npm.exports.push((".".to_owned(), "index.js".to_owned()));
            package.library = true;
        }
    }

    /// `shared` are the declarations of the workspace around it.
    fn declare(&mut self, package: PackageId, file: FileId, manifest: &Manifest, shared: &[Declared]) {
        for declared in &manifest.dependencies {
            let key = match manifest.ecosystem {
                Ecosystem::Pypi => Name::from(&spelling::distribution(&declared.name)),
                _ if let Some(group) = &declared.group => Name::from(&format!("{group}:{}", declared.name)),
                _ => Name::from(&declared.name),
            };
            let source =
                shared.iter().find(|it| declared.inherits && it.name == declared.name).unwrap_or(declared);
            let purpose = if declared.purpose.is_plain() && !source.purpose.is_plain() {
                source.purpose
            } else {
                declared.purpose
            };
            let same_name = self.by_name.entry((manifest.ecosystem, key)).or_default();
            if let Some(earlier) = same_name.iter().find(|it| self.dependencies[it.index()].manifest == file)
            {
                // They are removed together, so a reason to keep one is a reason to keep all.
                let earlier = &mut self.dependencies[earlier.index()];
                if purpose == Purpose::Peer || earlier.purpose.is_plain() && !purpose.is_plain() {
                    earlier.purpose = purpose;
                }
                continue;
            }
            same_name.push(DependencyId::new(self.dependencies.len()));
            self.dependencies.push(DependencyInfo {
                name: Name::from(&declared.name),
                key,
                package,
                manifest: file,
                line: declared.line,
                purpose,
                alias_of: source.alias_of.as_ref().map(Name::from),
                drops_defaults: source.drops_defaults,
            });
        }
    }

    fn attach(&mut self, folder: &'a str, lockfile: &'a Lockfile) {
        for package in self
            .packages
            .iter_mut()
            .filter(|it| it.ecosystem == lockfile.ecosystem && paths::is_within(&it.root, folder))
        {
            if package.lockfile.is_none_or(|(known, _)| known.len() < folder.len()) {
                package.lockfile = Some((folder, lockfile));
            }
        }
    }
}
