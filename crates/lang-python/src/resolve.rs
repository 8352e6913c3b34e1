//! From dotted names to files, with no virtualenv and no `sys.path` to consult.

use std::sync::{Arc, PoisonError, RwLock};

use arrears_model::{EcosystemId, FileId, LanguageId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use arrears_ir::Computed;
use arrears_ir::OwnIds;
use arrears_ir::Tree;
use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Modules, Resolution, Resolve};

pub const EXTENSIONS: &[&str] = &["py", "pyi", "pyw", "ipynb"];
const MODULE_EXTENSIONS: &[&str] = &["py", "pyi"];
/// Modules that exist only once the project is built.
const BUILT_EXTENSIONS: &[&str] = &["pyx", "so", "pyd", "c", "cpp", "py.in"];

pub struct Resolver<'a> {
    tree: &'a Tree<'a>,
    language: LanguageId,
    project: &'a Project<'a>,
    ecosystem: EcosystemId,
    /// The top-level modules of the dependencies.
    declared: FxHashSet<&'static str>,
    /// For each name, the folders that hold a module or a folder of Python files with that name.
    homes: FxHashMap<&'a str, Vec<&'a str>>,
    /// The files of each module, by its path with no extension.
    files: FxHashMap<&'a str, Modules>,
    /// By file: whether it is an `__init__`.
    opens_package: Vec<bool>,
    /// By dotted name, since every file asks for much the same ones.
    known_holders: RwLock<FxHashMap<String, Arc<[Holder<'a>]>>>,
}

/// A folder from which a dotted name leads to something.
struct Holder<'a> {
    root: &'a str,
    modules: Modules,
    is_package: bool,
    /// The name or its first part is a file there. A bare folder gives way to an installed package.
    is_regular: bool,
    /// Files below this folder are near it.
    reach: &'a str,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let tree = project.tree;
        let mut homes: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let mut seen = FxHashSet::default();
        let mut files: FxHashMap<&str, Modules> = FxHashMap::default();
        for (file, path) in tree.files().filter(|(_, path)| EXTENSIONS.contains(&paths::extension(path))) {
            if MODULE_EXTENSIONS.contains(&paths::extension(path)) {
                let module = paths::without_extension(path);
                let package = (paths::file_name(module) == "__init__").then(|| paths::parent(module));
                package
                    .into_iter()
                    .chain([module])
                    .for_each(|it| files.entry(it).or_default().push(Module::File(file)));
            }
            let modules =
                paths::ancestors(paths::without_extension(path)).filter(|module| !module.is_empty());
            for module in modules.take_while(|module| seen.insert(*module)) {
                homes.entry(paths::file_name(module)).or_default().push(paths::parent(module));
            }
        }
        let opens_package = tree.files().map(|(_, path)| paths::stem(path) == "__init__").collect();
        let declared = project.dependencies.iter().flat_map(|it| &it.import_names);
        let declared = FxHashSet::from_iter(declared.filter_map(|it| it.as_str().split('.').next()));
        Self {
            tree,
            language: own.language,
            project,
            ecosystem: own.ecosystem,
            declared,
            homes,
            files,
            opens_package,
            known_holders: RwLock::default(),
        }
    }

    fn is_package(&self, folder: &str) -> bool {
        !folder.is_empty() && self.tree.file_in(folder, "__init__.py").is_some()
    }

    /// What stands at a path that has no extension yet.
    fn modules_at(&self, path: &str) -> Modules {
        let as_folder = || {
            self.tree
                .folder(path)
                .map(|folder| Module::Folder(self.language, folder.into()))
                .into_iter()
                .collect()
        };
        self.files.get(path).cloned().unwrap_or_else(as_folder)
    }

    /// A module that the build compiles from another language, or writes the version into.
    fn is_built_module(&self, path: &str) -> bool {
        BUILT_EXTENSIONS.iter().any(|extension| self.tree.file(&format!("{path}.{extension}")).is_some())
            || paths::file_name(path).contains("version")
    }

    fn relative_path(&self, from: FileId, specifier: &str) -> Option<String> {
        let name = specifier.trim_start_matches('.');
        let folder = paths::ancestors(self.tree.folder_of(from)).nth(specifier.len() - name.len() - 1)?;
        paths::join(folder, &name.replace('.', "/"))
    }

    fn holders(&self, homes: &[&'a str], specifier: &str, top: &str) -> Arc<[Holder<'a>]> {
        if let Some(known) = self.known_holders.read().unwrap_or_else(PoisonError::into_inner).get(specifier)
        {
            return known.clone();
        }
        let below = specifier.replace('.', "/");
        let holder = |&root: &&'a str| {
            let at = |module| paths::join(root, module).map(|it| self.modules_at(&it)).unwrap_or_default();
            let modules = Some(at(&below)).filter(|it| !it.is_empty())?;
            Some(Holder {
                root,
                is_package: self.is_package(root),
                is_regular: [&modules, &at(top)].iter().any(|it| matches!(it[..], [Module::File(_), ..])),
                reach: if matches!(paths::file_name(root), "src" | "lib") {
                    paths::parent(root)
                } else {
                    root
                },
                modules,
            })
        };
        let holders = Arc::from_iter(homes.iter().filter_map(holder));
        self.known_holders
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(specifier.to_owned(), holders.clone());
        holders
    }

    /// The modules in the folders that could be on `sys.path`, and whether that is more than a guess.
    fn absolute(&self, from: FileId, specifier: &str, top: &str) -> (Modules, bool) {
        let Some(homes) = self.homes.get(top) else { return (self.mounted(specifier, top), false) };
        let (holders, importer) = (self.holders(homes, specifier, top), self.tree.path(from));
        let is_near = |it: &&Holder| paths::is_within(importer, it.reach);
        let roots = holders.iter().filter(|it| !it.is_package);
        let near = roots.clone().filter(is_near);
        if near.clone().any(|it| it.is_regular) {
            return (near.flat_map(|it| it.modules.iter().copied()).collect(), true);
        }
        if is_standard(top) {
            return (Modules::new(), false);
        }
        // A script inside a package finds its neighbours, and `sys.path` can be made to hold any folder.
        let has_no_root = roots.clone().next().is_none();
        let neighbours = holders.iter().filter(|it| it.is_package && (has_no_root || is_near(it)));
        let own = paths::without_extension(importer);
        let is_itself = |it: &&Holder| {
            paths::relative_to(own, it.root).is_some_and(|it| it.split('/').eq(specifier.split('.')))
        };
        (
            roots
                .chain(neighbours)
                .filter(|it| !is_itself(it))
                .flat_map(|it| it.modules.iter().copied())
                .collect(),
            false,
        )
    }

    /// A host may install the repository under a name of its own, as in `ansible_collections.acme.tools.plugins.io`.
    fn mounted(&self, specifier: &str, top: &str) -> Modules {
        let is_a_library =
            || self.declared.contains(top) || self.project.knowledge.ships(self.ecosystem, top);
        if !specifier.contains('.') || is_standard(top) || is_a_library() {
            return Modules::new();
        }
        let root_is_a_package = self.tree.file("__init__.py").is_some();
        let tails = specifier.match_indices('.').map(|(at, _)| &specifier[at + 1..]);
        let mut tails = tails.filter(|it| it.contains('.') || root_is_a_package);
        let below_the_root =
            |tail: &str| Some(self.modules_at(&tail.replace('.', "/"))).filter(|it| !it.is_empty());
        tails.find_map(below_the_root).unwrap_or_default()
    }

    fn package_folder(&self, module: Module) -> Option<&str> {
        match module {
            Module::Folder(_, folder) => Some(folder.as_str()),
            Module::Package(..) => None,
            Module::File(file) => self.opens_package[file.index()].then(|| self.tree.folder_of(file)),
        }
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        if specifier.starts_with('.') {
            let path = self.relative_path(from, specifier).unwrap_or_default();
            let modules = self.modules_at(&path);
            return Resolution {
                missing: modules.is_empty() && !self.is_built_module(&path),
                modules,
                ..Resolution::default()
            };
        }
        let top = specifier.split('.').next().unwrap_or_default();
        let (modules, is_certain) = self.absolute(from, specifier, top);
        Resolution {
            modules,
            outside: (!is_certain).then(|| specifier.into()),
            package: (!is_standard(top)).then(|| specifier.into()),
            missing: false,
        }
    }

    fn expected_paths(&self, from: FileId, specifier: &str, taken: Option<Name>) -> Vec<String> {
        let found = self.resolve(from, specifier).modules;
        let modules: Vec<String> = if !found.is_empty() {
            let packages = found.iter().filter_map(|&it| self.package_folder(it));
            packages.filter_map(|it| paths::join(it, &taken?)).collect()
        } else if specifier.starts_with('.') {
            Vec::from_iter(self.relative_path(from, specifier))
        } else {
            let top = specifier.split('.').next().unwrap_or_default();
            let around = paths::ancestors(self.tree.folder_of(from)).filter(|it| !self.is_package(it));
            let sources = around.clone().filter_map(|it| self.tree.folder(&paths::join(it, "src")?));
            let roots = self.homes.get(top).into_iter().flatten().copied().chain(around).chain(sources);
            let modules = roots.filter_map(|root| paths::join(root, &specifier.replace('.', "/")));
            modules.flat_map(|it| taken.map(|name| format!("{it}/{name}")).into_iter().chain([it])).collect()
        };
        let written = modules.into_iter().filter(|it| !self.is_built_module(it));
        written.flat_map(|it| [format!("{it}.py"), format!("{it}/__init__.py")]).collect()
    }

    fn matching(&self, from: FileId, specifier: Computed) -> Vec<FileId> {
        let Computed::Between(ends) = specifier else { return Vec::new() };
        let folders = match ends.prefix.rsplit_once('.') {
            Some((package, _)) => {
                let package = if package.trim_matches('.').is_empty() {
                    &ends.prefix[..=package.len()]
                } else {
                    package
                };
                let modules = self.resolve(from, package).modules;
                modules.iter().filter_map(|&module| self.package_folder(module)).collect()
            }
            None => vec![""],
        };
        let start = ends.prefix.rsplit('.').next().unwrap_or_default();
        let end = ends.suffix.split(':').next().unwrap_or_default().replace('.', "/");
        let matches = |path: &str| {
            let module = paths::without_extension(path).trim_end_matches("/__init__");
            let named = if ends.prefix.contains('.') { module } else { paths::file_name(module) };
            // The fixed end may go on past the module, to a name in it.
            let ends_right = module.ends_with(&end) || (!ends.prefix.is_empty() && end.starts_with('/'));
            paths::extension(path) == "py" && named.starts_with(start) && ends_right
        };
        folders
            .into_iter()
            .flat_map(|folder| self.tree.under(folder))
            .filter(|(_, path)| matches(path))
            .map(|(file, _)| file)
            .collect()
    }

    fn submodules(&self, module: Module, name: &str) -> Modules {
        // Most names are those of no module, anywhere.
        let may_exist = |_: &&str| self.homes.contains_key(name) || self.tree.has_folder_named(name);
        let path = self.package_folder(module).filter(may_exist).and_then(|folder| paths::join(folder, name));
        path.map(|path| self.modules_at(&path)).unwrap_or_default()
    }

    fn modules_named(&self, from: FileId, name: &str) -> Vec<FileId> {
        self.resolve(from, name).files().collect()
    }

    fn names_for_loaders(&self) -> &'static [&'static str] {
        &["app", "application", "celery", "create_app", "default_app_config", "includeme", "make_app"]
    }

    fn stars_can_replace(&self) -> bool {
        true
    }

    /// Importing a module runs the `__init__.py` of the package around it.
    fn companions(&self, file: FileId) -> SmallVec<[FileId; 2]> {
        let packages =
            paths::ancestors(self.tree.folder_of(file)).filter_map(|it| self.tree.file_in(it, "__init__.py"));
        packages.filter(|&package| package != file).take(1).collect()
    }
}

pub fn is_standard(module: &str) -> bool {
    // Between them, these minor versions have every module that was ever in Python 3's library.
    [8, 14].iter().any(|&minor| ruff_python_stdlib::sys::is_known_standard_library(minor, module))
}
