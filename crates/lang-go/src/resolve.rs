//! From import paths to packages, through the modules of the repository.

use arrears_model::{FileId, FileTraits, Name, paths};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Modules, Resolution, Resolve};
use arrears_ir::{FileIr, OwnIds};

pub struct Resolver<'a> {
    project: &'a Project<'a>,
    own: OwnIds,
    /// The folders of the modules with each path.
    modules: FxHashMap<&'a str, Vec<&'a str>>,
    /// The packages that can be imported from each folder.
    importable: FxHashMap<&'a str, SmallVec<[Name; 1]>>,
    /// The files of each package, without its tests.
    files: FxHashMap<Name, Vec<FileId>>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let mut resolver = Self {
            project,
            own,
            modules: FxHashMap::default(),
            importable: FxHashMap::default(),
            files: FxHashMap::default(),
        };
        for (_, module) in project.packages_of(own.ecosystem).filter(|(_, it)| it.manifest.is_some()) {
            resolver.modules.entry(&module.name).or_default().push(&module.root);
        }
        for ((file, path), source) in project.tree.files().zip(project.sources) {
            if source.language != Some(own.language) || path.ends_with("_test.go") {
                continue;
            }
            let packages = resolver.importable.entry(paths::parent(path)).or_default();
            let Some(package) = source.ir.namespace else { continue };
            resolver.files.entry(package).or_default().push(file);
            if name_of(package) != "main" && !packages.contains(&package) {
                packages.push(package);
            }
        }
        resolver
    }

    fn folders(&self, from: FileId, path: &str) -> Vec<String> {
        if path.starts_with('.') {
            return Vec::from_iter(paths::join(self.project.tree.folder_of(from), path));
        }
        let in_modules = paths::ancestors(path).flat_map(|module| {
            let roots = self.modules.get(module).into_iter().flatten();
            roots.filter_map(move |root| paths::join(root, &path[module.len()..]))
        });
        let mut folders: Vec<_> = in_modules.collect();
        // With no `go.mod`, the repository's own path is unknown, so any end of the import may be ours.
        let package = self.project.package_at(self.own.ecosystem, self.project.tree.path(from));
        if !is_standard(path) && package.is_none_or(|it| self.project.package(it).manifest.is_none()) {
            let ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]).chain([""]);
            folders.extend(ends.filter(|end| self.importable.contains_key(end)).take(1).map(str::to_owned));
        }
        folders
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, path: &str) -> Resolution {
        let folders = self.folders(from, path);
        let known = || folders.iter().filter_map(|folder| self.importable.get(folder.as_str()));
        let modules: Modules =
            known().flatten().map(|&package| Module::Package(self.own.language, package)).collect();
        let package = self.project.package_at(self.own.ecosystem, self.project.tree.path(from));
        let is_own = package.is_some_and(|it| paths::is_within(path, &self.project.package(it).name));
        let is_guess = package.is_none_or(|it| self.project.package(it).manifest.is_none());
        let is_required =
            paths::ancestors(path).any(|module| self.project.declares(self.own.ecosystem, module));
        Resolution {
            outside: (modules.is_empty() || is_guess).then(|| path.into()),
            package: (is_required || (!is_own && !is_standard(path))).then(|| path.into()),
            missing: is_own && !is_required && known().next().is_none(),
            modules,
        }
    }

    fn expected_paths(&self, from: FileId, path: &str, _: Option<Name>) -> Vec<String> {
        self.folders(from, path).iter().filter_map(|folder| paths::join(folder, "doc.go")).collect()
    }

    fn needs_declaration(&self, file: FileId, name: &str) -> bool {
        let has_dot_import = self.project.ir(file).imports.iter().any(|it| it.private);
        !has_dot_import && !super::is_predeclared(name)
    }

    fn names_bound(&self, resolution: &Resolution) -> SmallVec<[Name; 2]> {
        let own = resolution.modules.iter().filter_map(|module| match module {
            Module::Package(_, package) => Some(name_of(*package).into()),
            _ => None,
        });
        own.chain(resolution.outside.map(|path| likely_name(&path).into())).collect()
    }

    fn surroundings(&self, file: FileId) -> Modules {
        self.project.ir(file).namespace.map(|it| Module::Package(self.own.language, it)).into_iter().collect()
    }

    fn is_library_name(&self, name: &str) -> bool {
        name.contains('/') && !is_standard(name)
    }

    /// The assembler spells a constant `$const_limit`, and a type's size `Cart__size`.
    fn original_names(&self, name: &str, is_code: bool) -> Vec<String> {
        let parts = name.split('$').filter(|part| is_code && !part.is_empty());
        let names =
            parts.flat_map(|it| [Some(it), it.strip_prefix("const_"), it.strip_suffix("__size")]).flatten();
        names.filter(|&it| it != name).map(str::to_owned).collect()
    }

    /// `-X example.com/shop/build.Version=1` has the linker set a variable.
    fn variable_set_by<'t>(&self, option: &'t str) -> Option<&'t str> {
        option.trim_start_matches("-X=").split('=').next().map(paths::extension)
    }

    /// A name may be declared once for each platform.
    fn stars_can_replace(&self) -> bool {
        true
    }

    fn files_of(&self, package: Name) -> &[FileId] {
        self.files.get(&package).map_or(&[], Vec::as_slice)
    }

    /// Building any file of a package initialises all of it.
    fn companions(&self, file: FileId) -> SmallVec<[FileId; 2]> {
        let package = self.project.ir(file).namespace;
        package
            .iter()
            .flat_map(|&it| self.files_of(it))
            .copied()
            .filter(|&it| acts(self.project.ir(it)))
            .collect()
    }
}

/// Whether the file belongs to a package that nothing can import.
pub fn is_in_main(ir: &FileIr) -> bool {
    ir.namespace.is_some_and(|package| name_of(package) == "main")
}

/// Whether merely building the file into a program does something.
pub fn acts(ir: &FileIr) -> bool {
    ir.traits.intersects(FileTraits::EFFECTS | FileTraits::INITIALISES)
}

fn name_of(package: Name) -> &'static str {
    package.as_str().rsplit('#').next().unwrap_or_default()
}

fn is_standard(path: &str) -> bool {
    !path.split('/').next().unwrap_or_default().contains('.')
}

/// What `gopkg.in/yaml.v3`, `example.com/go-isatty` and `example.com/chi/v5` are called by custom.
pub(super) fn likely_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}
