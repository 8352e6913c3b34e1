//! From full names and included paths to files. What a file declares counts, wherever it stands.

use arrears_ir::knowledge::wildcard;
use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Resolution, Resolve};
use arrears_ir::{Computed, OwnIds, spelling};
use arrears_model::{FileId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Resolver<'a> {
    project: &'a Project<'a>,
    own: OwnIds,
    /// By a last name, each full name that ends in it, with its file. All are in lower case, and start with a dot.
    declared: FxHashMap<&'static str, Vec<(&'static str, FileId)>>,
    /// For the language and for each package, the global names that it has and how others start.
    globals: FxHashMap<&'a str, (FxHashSet<&'a str>, Vec<&'a str>)>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let mut declared = FxHashMap::<_, Vec<_>>::default();
        for (file, _) in project.files_in(own.language) {
            for full in
                project.ir(file).exports.iter().map(|it| it.name.as_str()).filter(|it| it.starts_with('.'))
            {
                declared.entry(full.rsplit('.').next().unwrap_or(full)).or_default().push((full, file));
            }
        }
        let table = project
            .knowledge
            .packages(own.ecosystem)
            .also_imports
            .iter()
            .filter(|_| project.files_in(own.language).next().is_some());
        let split = |names: &'a Vec<String>| {
            (
                names.iter().map(String::as_str).collect(),
                names.iter().filter_map(|it| it.strip_suffix('*')).collect(),
            )
        };
        Self {
            project,
            own,
            declared,
            globals: table.map(|(key, names)| (key.as_str(), split(names))).collect(),
        }
    }

    fn declaring(&self, name: &str) -> impl Iterator<Item = FileId> {
        let name = format!(".{}", name.trim_start_matches("?.").to_lowercase());
        let namesakes = self.declared.get(name.rsplit('.').next().unwrap_or_default()).into_iter().flatten();
        let fits = move |full: &str| name.strip_prefix(".*").map_or(full == name, |end| full.ends_with(end));
        namesakes.filter(move |it| fits(it.0)).map(|it| it.1)
    }

    /// The folder that the path starts from is not known, so any file that ends in it will do, but for a near one.
    fn included(&self, from: FileId, path: &str) -> Vec<FileId> {
        let tree = self.project.tree;
        let near = paths::join(tree.folder_of(from), &path[1..]).and_then(|it| tree.file(&it));
        let tail = format!("/{}", path.trim_start_matches(['.', '/']));
        let ends_so = |it: &(FileId, &str)| it.1.ends_with(&tail) || it.1 == &tail[1..];
        near.into_iter()
            .chain(
                self.project
                    .files_in(self.own.language)
                    .filter(|it| near.is_none() && ends_so(it))
                    .map(|it| it.0),
            )
            .collect()
    }

    /// The module that a global name from outside belongs to.
    fn home_of(&self, name: &str) -> &'static str {
        let lists = |key: &str| {
            self.globals.get(key).is_some_and(|(whole, starts)| {
                whole.contains(name) || starts.iter().any(|it| name.starts_with(it))
            })
        };
        match () {
            _ if lists("php") => "php",
            _ if lists("laravel/framework")
                && self.project.declares(self.own.ecosystem, "laravel/framework") =>
            {
                "Illuminate"
            }
            _ => "global",
        }
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        if specifier.starts_with('/') {
            return Resolution {
                modules: self.included(from, specifier).into_iter().map(Module::File).collect(),
                ..Resolution::default()
            };
        }
        let modules: arrears_ir::resolver::Modules =
            specifier.split('|').flat_map(|it| self.declaring(it)).map(Module::File).collect();
        if !modules.is_empty() || specifier.starts_with(['*', '?']) {
            return Resolution { modules, ..Resolution::default() };
        }
        let name = specifier.rsplit('|').next().unwrap_or(specifier);
        let namespace = name.rsplit_once('.').map_or_else(|| self.home_of(name), |it| it.0);
        let package =
            (namespace != "php").then(|| Name::from(if name.contains('.') { name } else { namespace }));
        Resolution { outside: Some(namespace.into()), package, ..Resolution::default() }
    }

    fn expected_paths(&self, _: FileId, _: &str, _: Option<Name>) -> Vec<String> {
        Vec::new()
    }

    fn matching(&self, _: FileId, specifier: Computed) -> Vec<FileId> {
        let mut files = match specifier {
            Computed::Between(ends) => {
                let pattern = format!("*{}", ends.pattern().to_lowercase().replace('\\', "."));
                Vec::from_iter(
                    self.declared.values().flatten().filter(|it| wildcard(&pattern, it.0)).map(|it| it.1),
                )
            }
            Computed::Glob(pattern) => {
                let pattern = format!("*{}", pattern.trim_start_matches(['*', '.', '/']));
                self.project
                    .files_in(self.own.language)
                    .filter(|it| wildcard(&pattern, it.1))
                    .map(|it| it.0)
                    .collect()
            }
            Computed::Generated => Vec::new(),
        };
        files.sort_unstable();
        files.dedup();
        files
    }

    fn modules_named(&self, _: FileId, name: &str) -> Vec<FileId> {
        if !name.contains('\\') {
            return Vec::new();
        }
        let dotted = Vec::from_iter(name.split('\\').filter(|it| !it.is_empty())).join(".");
        self.declaring(&dotted).collect()
    }

    /// Templates and settings spell a method as a property, in either case.
    fn original_names(&self, name: &str, _: bool) -> Vec<String> {
        let property = spelling::pascal_case(name.trim_start_matches('$'));
        let accessors = ["get", "has", "is", "scope", "set"].map(|verb| format!("{verb}{property}"));
        accessors
            .into_iter()
            .chain([crate::names::camel_case(name.trim_start_matches('$'))])
            .filter(|it| it != name)
            .collect()
    }
}
