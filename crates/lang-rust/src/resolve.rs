//! From module paths to files, through `mod`, `use` and the names of crates.

use arrears_model::{FileId, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::manifest::CargoFields;
use super::modules::{Link, ModuleTree};
use arrears_ir::OwnIds;
use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Modules, Resolution, Resolve};
use arrears_ir::{Expr, Import, Takes};

const STANDARD: &[&str] = &["std", "core", "alloc", "proc_macro", "test"];

pub struct Resolver<'a> {
    project: &'a Project<'a>,
    own: OwnIds,
    modules: ModuleTree<'a>,
    /// What each name in a file may be bound to, if that could be a module. `None` is the file itself.
    bindings: FxHashMap<(FileId, Name), SmallVec<[Option<&'a Import>; 1]>>,
    stars: FxHashMap<FileId, Vec<Name>>,
    /// The libraries of the repository, by every name under which some package knows them.
    libraries: FxHashMap<Name, Vec<FileId>>,
    /// The names under which dependencies may be known.
    dependencies: FxHashSet<Name>,
    /// The roots of the crates that write code.
    generators: FxHashSet<FileId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    File(FileId),
    /// By its qualified name.
    Outside(Name),
}

type Targets = SmallVec<[Target; 2]>;

/// The lookups that one resolution has made. Imports can go round in circles.
#[derive(Default)]
struct Trail {
    answers: FxHashMap<(FileId, Name), Targets>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let sources = project.sources;
        let mut resolver = Self {
            project,
            own,
            modules: ModuleTree::new(project, own),
            bindings: FxHashMap::default(),
            stars: FxHashMap::default(),
            libraries: FxHashMap::default(),
            dependencies: FxHashSet::default(),
            generators: super::generators::roots(project, own),
        };
        for ((file, _), source) in
            project.tree.files().zip(sources).filter(|(_, it)| it.language == Some(own.language))
        {
            let ir = &source.ir;
            for export in ir.exports.iter().filter(|export| !super::is_capitalised(&export.name)) {
                let binding = match ir.expr(export.expr) {
                    Expr::Import(index) => Some(&ir.imports[index as usize]),
                    Expr::Module => None,
                    _ => continue,
                };
                resolver.bindings.entry((file, export.name)).or_default().push(binding);
            }
            let stars = ir.imports.iter().filter(|import| import.takes == Takes::Everything);
            resolver.stars.insert(file, stars.map(|import| import.specifier).collect());
        }
        for (_, package) in project.packages_of(own.ecosystem) {
            let Some(root) = CargoFields::of(package).library_root(project.tree, &package.root) else {
                continue;
            };
            let renames = project.packages.iter().flat_map(|it| &CargoFields::of(it).renames);
            let aliases = renames.filter(|(_, original)| *original == package.name).map(|(alias, _)| alias);
            for name in
                aliases.chain([CargoFields::of(package).library_name.as_ref().unwrap_or(&package.name)])
            {
                let roots = resolver.libraries.entry(name.replace('-', "_").into()).or_default();
                roots.extend((!roots.contains(&root)).then_some(root));
            }
        }
        let declared =
            project.dependencies.iter().filter(|it| project.package(it.package).ecosystem == own.ecosystem);
        resolver.dependencies.extend(declared.flat_map(|dependency| &dependency.import_names));
        resolver
    }

    fn follow(&self, from: FileId, specifier: &str, trail: &mut Trail) -> Targets {
        if let Some(link) = Link::parse(specifier) {
            return self.modules.targets(from, link).into_iter().map(Target::File).collect();
        }
        let mut names = specifier.split("::");
        let first = names.next().unwrap_or_default();
        let mut targets = self.inside(Target::File(from), first, trail);
        targets.retain(|target| {
            matches!(target, Target::File(_)) || self.bindings.contains_key(&(from, first.into()))
        });
        for target in self.as_crate(first) {
            targets.extend((!targets.contains(&target)).then_some(target));
        }
        // In the 2015 edition a path starts at the root, and an `extern crate` there holds everywhere.
        if targets.is_empty() {
            let roots = self.inside(Target::File(from), "crate", trail);
            targets = self.all_inside(&roots, first, trail);
        }
        names.fold(targets, |targets, name| self.all_inside(&targets, name, trail))
    }

    fn is_lost(&self, from: FileId, name: &str) -> bool {
        !matches!(name, "self" | "super" | "crate")
            && !super::paths::is_primitive(name)
            && self.is_built(from)
            && !self.bindings.contains_key(&(from, name.into()))
            && self.follow(from, name, &mut Trail::default()).is_empty()
    }

    fn as_crate(&self, name: &str) -> Targets {
        let Some(name) = Name::from_existing(name) else { return Targets::new() };
        match self.libraries.get(&name) {
            Some(roots) => roots.iter().map(|&root| Target::File(root)).collect(),
            None if STANDARD.contains(&name.as_str()) || self.dependencies.contains(&name) => {
                [Target::Outside(name)][..].into()
            }
            None => Targets::new(),
        }
    }

    fn all_inside(&self, outer: &[Target], name: &str, trail: &mut Trail) -> Targets {
        let mut found = Targets::new();
        for target in outer.iter().flat_map(|&module| self.inside(module, name, trail)) {
            found.extend((!found.contains(&target)).then_some(target));
        }
        found
    }

    /// The modules that `name` means inside a module.
    fn inside(&self, module: Target, name: &str, trail: &mut Trail) -> Targets {
        let file = match module {
            Target::File(file) => file,
            Target::Outside(outer) => return [Target::Outside(format!("{outer}.{name}").into())][..].into(),
        };
        let place = self.modules.place(file);
        let files = |list: &[FileId]| list.iter().map(|&it| Target::File(it)).collect::<Targets>();
        let key = (file, Name::from(name));
        if let Some(known) = trail.answers.get(&key) {
            return known.clone();
        }
        trail.answers.insert(key, Targets::new());
        let mut found = match name {
            "self" => files(&[file]),
            "crate" => place.map_or_else(|| self.likely_roots(file), |place| files(&place.roots)),
            "super" => place.map(|place| files(&place.parents)).unwrap_or_default(),
            _ => self.bound(file, key.1, trail),
        };
        found.extend(self.all_inside(&place.map(|it| files(&it.hosts)).unwrap_or_default(), name, trail));
        trail.answers.insert(key, found.clone());
        found
    }

    fn bound(&self, file: FileId, name: Name, trail: &mut Trail) -> Targets {
        let mut found = Targets::new();
        for binding in self.bindings.get(&(file, name)).into_iter().flatten() {
            let Some(import) = binding else {
                found.push(Target::File(file));
                continue;
            };
            let modules = self.follow(file, &import.specifier, trail);
            found.extend(match import.takes {
                Takes::Name(taken) => self.all_inside(&modules, &taken, trail),
                _ => modules,
            });
        }
        for star in self.stars.get(&file).into_iter().flatten() {
            let mut modules = self.follow(file, star, trail);
            modules.retain(|module| matches!(module, Target::File(_)));
            found.extend(self.all_inside(&modules, &name, trail));
        }
        found
    }

    /// For a file that no crate compiles, the crates of its package.
    fn likely_roots(&self, file: FileId) -> Targets {
        let package = self.project.package_at(self.own.ecosystem, self.project.tree.path(file));
        let root = package.map_or("", |package| &self.project.package(package).root);
        ["src/lib.rs", "src/main.rs"]
            .iter()
            .filter_map(|it| self.project.tree.file_in(root, it))
            .map(Target::File)
            .collect()
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        let targets = self.follow(from, specifier, &mut Trail::default());
        let first =
            specifier.split("::").next().filter(|first| !first.contains(' ') && !STANDARD.contains(first));
        let mut resolution = Resolution {
            // A start that leads nowhere may be a library whose name is not that of its package.
            package: first
                .filter(|first| !self.as_crate(first).is_empty() || self.is_lost(from, first))
                .map(Name::from),
            missing: targets.is_empty(),
            ..Resolution::default()
        };
        for target in targets {
            match target {
                Target::File(file) if !resolution.modules.contains(&Module::File(file)) => {
                    resolution.modules.push(Module::File(file))
                }
                Target::File(_) => {}
                Target::Outside(name) => resolution.outside = Some(name),
            }
        }
        resolution
    }

    fn expected_paths(&self, from: FileId, specifier: &str, _: Option<Name>) -> Vec<String> {
        Link::parse(specifier).map(|link| self.modules.expected_paths(from, link)).unwrap_or_default()
    }

    fn stars_can_replace(&self) -> bool {
        true
    }

    fn surroundings(&self, file: FileId) -> Modules {
        self.modules
            .place(file)
            .into_iter()
            .flat_map(|place| &place.hosts)
            .map(|&it| Module::File(it))
            .collect()
    }

    fn is_test_only(&self, file: FileId) -> bool {
        self.modules.place(file).is_some_and(|place| !place.is_product)
    }

    fn roots_of(&self, file: FileId) -> &[FileId] {
        self.modules.place(file).map_or(&[], |place| &place.roots)
    }

    fn writes_code(&self, file: FileId) -> bool {
        self.roots_of(file).iter().any(|it| self.generators.contains(it))
    }

    fn compiles_examples(&self, page: FileId) -> bool {
        self.modules.is_documentation(page)
    }

    fn is_built(&self, file: FileId) -> bool {
        self.modules.place(file).is_some()
    }
}
