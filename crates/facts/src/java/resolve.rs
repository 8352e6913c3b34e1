//! From package names to files. What a file declares as its package counts, wherever it stands.

use arrears_model::{FileId, Language, Name, paths};
use rustc_hash::FxHashMap;

use crate::ir::Computed;
use crate::read::Source;
use crate::resolver::{Module, Modules, Resolution, Resolve};
use crate::tree::Tree;

pub struct Resolver<'a> {
    tree: &'a Tree<'a>,
    sources: &'a [Source],
    files: FxHashMap<Name, Vec<FileId>>,
    /// The packages on the way to one with a capital, by the one around each and its last name.
    capitalised: FxHashMap<(Name, Name), Name>,
}

impl<'a> Resolver<'a> {
    pub fn new(tree: &'a Tree<'a>, sources: &'a [Source]) -> Self {
        let mut files: FxHashMap<Name, Vec<FileId>> = FxHashMap::default();
        for ((file, _), source) in tree.files().zip(sources) {
            if let (Some(Language::Java), Some(package)) = (source.language, source.ir.namespace) {
                files.entry(package).or_default().push(file);
            }
        }
        let mut capitalised = FxHashMap::default();
        for package in files.keys().filter(|it| it.contains(char::is_uppercase)) {
            let ends = package.match_indices('.').map(|(at, _)| at).chain([package.len()]);
            for inner in ends.map(|end| &package[..end]) {
                let (outer, name) = inner.rsplit_once('.').unwrap_or(("", inner));
                capitalised.insert((Name::from(outer), Name::from(name)), Name::from(inner));
            }
        }
        capitalised.keys().for_each(|&(outer, _)| _ = files.entry(outer).or_default());
        Self { tree, sources, files, capitalised }
    }

    /// A package that an import took for a class, since its name has a capital.
    pub fn subpackage(&self, outer: Name, name: Name) -> Option<Module> {
        self.capitalised.get(&(outer, name)).map(|&it| Module::Package(it))
    }

    pub fn package(&self, name: &str) -> Option<Name> {
        Name::from_existing(name).filter(|name| self.files.contains_key(name))
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, _: FileId, package: &str) -> Resolution {
        let modules: Modules = self.package(package).map(Module::Package).into_iter().collect();
        Resolution {
            outside: modules.is_empty().then(|| package.into()),
            package: (!is_standard(package)).then(|| package.into()),
            missing: false,
            modules,
        }
    }

    /// Only a package that starts as the importer's does can be the project's own.
    fn expected_paths(&self, from: FileId, package: &str, taken: Option<Name>) -> Vec<String> {
        let own = self.sources[from.index()].ir.namespace.unwrap_or_default();
        let is_related = own.split('.').take(2).eq(package.split('.').take(2));
        let root = self.tree.folder_of(from).strip_suffix(&own.replace('.', "/")).filter(|_| is_related);
        let class = taken.as_deref().unwrap_or("package-info");
        Vec::from_iter(root.map(|root| format!("{root}{}/{class}.java", package.replace('.', "/"))))
    }

    fn matching(&self, _: FileId, specifier: Computed) -> Vec<FileId> {
        let Computed::Between(ends) = specifier else { return Vec::new() };
        let mut files = Vec::new();
        for (package, members) in &self.files {
            let class = |file: &FileId| format!("{package}.{}", paths::stem(self.tree.path(*file)));
            files.extend(members.iter().filter(|file| ends.matches(&class(file))));
        }
        files.sort_unstable();
        files
    }

    fn surroundings(&self, file: FileId) -> Modules {
        self.sources[file.index()].ir.namespace.map(Module::Package).into_iter().collect()
    }

    fn files_of(&self, package: Name) -> &[FileId] {
        self.files.get(&package).map_or(&[], Vec::as_slice)
    }
}

/// Parts of `javax` come with the platform and parts do not, so they count as libraries.
fn is_standard(package: &str) -> bool {
    let is_reflective = package.starts_with("java.beans");
    let is_platform =
        ["java.", "jdk.", "sun.", "org.w3c.dom", "org.xml.sax"].iter().any(|it| package.starts_with(it));
    is_platform && !is_reflective
}
