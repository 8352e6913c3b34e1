//! From package names to files. What a file declares as its package counts, wherever it stands.

use std::sync::Arc;

use arrears_model::{FileId, Name};
use rustc_hash::FxHashMap;

use arrears_ir::Computed;
use arrears_ir::Tree;
use arrears_ir::project::{Project, Source};
use arrears_ir::resolver::{Module, Modules, Resolution, Resolve};
use arrears_ir::{Declaration, OwnIds, spelling};

use crate::shrinker::Shrinker;

pub struct Resolver<'a> {
    tree: &'a Tree<'a>,
    sources: &'a [Arc<Source>],
    own: OwnIds,
    shrinker: Shrinker<'a>,
    merges_scopes: bool,
    files: FxHashMap<Name, Vec<FileId>>,
    /// The packages on the way to one with a capital, by the one around each and its last name.
    capitalised: FxHashMap<(Name, Name), Name>,
}

impl<'a> Resolver<'a> {
    /// If a language `merges_scopes`, a name can mean functions of the file, of its package and of any import at once.
    pub fn new(project: &'a Project<'a>, own: OwnIds, merges_scopes: bool) -> Self {
        let Project { tree, sources, .. } = *project;
        let mut files: FxHashMap<Name, Vec<FileId>> = FxHashMap::default();
        for ((file, _), source) in tree.files().zip(sources) {
            if let Some(package) =
                source.ir.namespace.filter(|_| source.language.is_some_and(|it| own.shares_runtime(it)))
            {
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
        Self {
            tree,
            sources,
            own,
            shrinker: Shrinker::new(project, own.ecosystem),
            merges_scopes,
            files,
            capitalised,
        }
    }

    fn package(&self, name: &str) -> Option<Name> {
        Name::from_existing(name).filter(|name| self.files.contains_key(name))
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, _: FileId, package: &str) -> Resolution {
        let modules: Modules =
            self.package(package).map(|it| Module::Package(self.own.language, it)).into_iter().collect();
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
            let fits =
                |it: &Declaration| it.container.is_none() && ends.matches(&format!("{package}.{}", it.name));
            files.extend(
                members.iter().filter(|file| self.sources[file.index()].ir.declarations.iter().any(fits)),
            );
        }
        files.sort_unstable();
        files
    }

    /// A package that an import took for a class, since its name has a capital.
    fn submodules(&self, module: Module, name: &str) -> Modules {
        let Module::Package(_, outer) = module else { return Modules::new() };
        let inner = Name::from_existing(name)
            .filter(|_| !self.capitalised.is_empty())
            .and_then(|name| self.capitalised.get(&(outer, name)));
        inner.map(|&it| Module::Package(self.own.language, it)).into_iter().collect()
    }

    /// `com.shop.Cart`, `com/shop/Cart$Line` or `com.shop.Cart#total`.
    fn packages_named(&self, text: &str) -> Vec<(Name, String)> {
        let dotted = text.trim_end_matches(".class").replace(['/', '$', '#', ':'], ".");
        // A descriptor puts `L` before the name, and a method's parameters before that.
        let dotted =
            dotted.strip_prefix('L').filter(|it| it.starts_with(char::is_lowercase)).unwrap_or(&dotted);
        let splits = dotted.rmatch_indices('.').map(|(at, _)| (&dotted[..at], &dotted[at + 1..]));
        let readings = std::iter::once((dotted, "")).chain(splits);
        readings.filter_map(|(package, inner)| Some((self.package(package)?, inner.to_owned()))).collect()
    }

    /// A nested class is spelled `Cart$Line`, and the property `batchSize` stands for `setBatchSize`.
    fn original_names(&self, name: &str, _: bool) -> Vec<String> {
        let mut names =
            Vec::from_iter(name.split('$').filter(|&it| !it.is_empty() && it != name).map(str::to_owned));
        let property = spelling::pascal_case(name.trim_start_matches('$'));
        // Kotlin reads `getURLPath` as `urlPath`.
        let word = name.find(char::is_uppercase).unwrap_or(name.len());
        let acronym = format!("{}{}", name[..word].to_uppercase(), &name[word..]);
        for property in [property, acronym] {
            names.extend(["get", "is", "set"].map(|verb| format!("{verb}{property}")));
        }
        // A Kotlin property goes by its getter's name there.
        let read = name.strip_prefix("get").filter(|it| it.starts_with(|it: char| it.is_ascii_uppercase()));
        names.extend(read.map(|it| format!("{}{}", it[..1].to_ascii_lowercase(), &it[1..])));
        // Swift sees `initStore` as `doInitStore`.
        names.extend(name.strip_prefix("doInit").map(|it| format!("init{it}")));
        // A JNI header puts the package and the class before a constant.
        let class =
            name.match_indices('_').find(|&(at, _)| at > 0 && name[at + 1..].starts_with(char::is_uppercase));
        let qualified = class
            .filter(|_| name.starts_with(char::is_lowercase))
            .and_then(|(at, _)| name[at + 1..].split_once('_'));
        names.extend(qualified.map(|(_, constant)| constant.to_owned()));
        names
    }

    fn stars_can_replace(&self) -> bool {
        self.merges_scopes
    }

    fn is_shrunk(&self, file: FileId) -> bool {
        self.shrinker.shrinks(self.own.ecosystem, file)
    }

    fn surroundings(&self, file: FileId) -> Modules {
        self.sources[file.index()]
            .ir
            .namespace
            .map(|it| Module::Package(self.own.language, it))
            .into_iter()
            .collect()
    }

    fn files_of(&self, package: Name) -> &[FileId] {
        self.files.get(&package).map_or(&[], Vec::as_slice)
    }
}

/// Parts of `javax` come with the platform and parts do not, so they count as libraries.
fn is_standard(package: &str) -> bool {
    let is_reflective = package.starts_with("java.beans");
    let is_platform = ["java.", "jdk.", "kotlin.", "sun.", "org.w3c.dom", "org.xml.sax"]
        .iter()
        .any(|it| package.starts_with(it));
    is_platform && !is_reflective || package == "kotlin"
}
