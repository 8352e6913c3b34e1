//! From namespaces to files, and the namespaces that each file sees.

use std::sync::OnceLock;

use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Modules, Resolution, Resolve};
use arrears_ir::{Computed, FileIr, OwnIds, Takes};
use arrears_model::{FileId, LanguageId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::project_file::Details;

const COMPILED: &[&str] = &["axaml", "cs", "cshtml", "csproj", "props", "razor", "xaml"];
const PLATFORM: &[&str] = &["Microsoft", "System"];

pub struct Resolver<'a> {
    project: &'a Project<'a>,
    language: LanguageId,
    /// It has the namespaces that only hold others too.
    files: FxHashMap<Name, Vec<FileId>>,
    inner: FxHashMap<(Name, Name), Name>,
    /// What any project imports for all of its files. A file may be compiled by several.
    global: FxHashSet<Name>,
    /// The first words of the namespaces that libraries have too.
    vendors: FxHashSet<&'a str>,
    /// The folders of the projects that are named as tests, and that a runner can start.
    test_projects: Vec<&'a str>,
    /// By file, on demand.
    surroundings: Vec<OnceLock<Modules>>,
}

/// The namespaces in which a file declares types.
fn homes(ir: &FileIr) -> impl Iterator<Item = Name> {
    ir.namespace
        .into_iter()
        .chain(ir.imports.iter().filter(|it| it.takes == Takes::Module).map(|it| it.specifier))
}

/// A namespace and those around it, down to the global one.
fn outwards(namespace: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(namespace), |it| {
        (!it.is_empty()).then(|| it.rsplit_once('.').map_or("", |it| it.0))
    })
}

fn vendor(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let (mut files, mut inner, mut global) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default(), FxHashSet::default());
        for (file, _) in project.files_in(own.language) {
            let ir = project.ir(file);
            homes(ir).for_each(|it| files.entry(it).or_default().push(file));
            global.extend(
                ir.imports
                    .iter()
                    .filter(|it| it.takes == Takes::Everything && !it.private)
                    .map(|it| it.specifier),
            );
        }
        for namespace in Vec::from_iter(files.keys().map(|it| it.as_str()))
            .into_iter()
            .flat_map(outwards)
            .filter(|it| !it.is_empty())
        {
            let (outer, name) = namespace.rsplit_once('.').unwrap_or(("", namespace));
            inner.insert((Name::from(outer), Name::from(name)), Name::from(namespace));
            files.entry(namespace.into()).or_default();
        }
        let manifests = project
            .sources
            .iter()
            .filter_map(|it| it.manifest.as_ref()?.details.as_ref()?.downcast_ref::<Details>());
        let runners = project.dependencies.iter().filter(|it| it.key == "microsoft.net.test.sdk");
        let roots = runners.map(|it| project.package(it.package).root.as_str());
        let test_projects = Vec::from_iter(roots.filter(|it| {
            let name = paths::file_name(it).to_ascii_lowercase();
            ["test", "testing", "tests"].iter().any(|end| name.ends_with(end))
        }));
        global.extend(manifests.flat_map(|it| &it.usings).map(Name::from));
        let declared =
            project.dependencies.iter().filter(|it| project.package(it.package).ecosystem == own.ecosystem);
        let vendors = declared.flat_map(|it| &it.import_names).map(|it| vendor(it.as_str())).collect();
        let surroundings = vec![OnceLock::new(); project.sources.len()];
        Self { project, test_projects, language: own.language, files, inner, global, vendors, surroundings }
    }

    fn namespaces_in_sight(&self, file: FileId) -> Modules {
        let ir = self.project.ir(file);
        let own = homes(ir).flat_map(|it| outwards(it.as_str())).filter_map(|it| self.namespace(it));
        let used = ir
            .imports
            .iter()
            .filter(|it| it.takes == Takes::Everything)
            .flat_map(|it| self.meanings(file, it.specifier.as_str()));
        let mut all = Vec::from_iter(
            own.chain(used).chain(self.global.iter().copied().filter(|it| self.files.contains_key(it))),
        );
        all.sort_unstable_by_key(|it| it.as_str());
        all.dedup();
        all.into_iter().map(|it| Module::Package(self.language, it)).collect()
    }

    fn namespace(&self, name: &str) -> Option<Name> {
        Name::from_existing(name).filter(|it| self.files.contains_key(it))
    }

    /// Inside a namespace, a directive may name another from there.
    fn meanings(&self, file: FileId, name: &str) -> impl Iterator<Item = Name> {
        let around = homes(self.project.ir(file)).flat_map(|it| outwards(it.as_str()));
        around.filter_map(move |it| match it {
            "" => self.namespace(name),
            _ => self
                .inner
                .get(&(it.into(), Name::from_existing(vendor(name))?))
                .and_then(|_| self.namespace(&format!("{it}.{name}"))),
        })
    }
}

impl Resolve for Resolver<'_> {
    fn is_test_only(&self, file: FileId) -> bool {
        self.test_projects.iter().any(|it| paths::is_within(self.project.tree.path(file), it))
    }

    /// A namespace that a library shares is there even when our part of it has gone.
    fn resolve(&self, from: FileId, name: &str) -> Resolution {
        let own = self
            .meanings(from, name)
            .next()
            .filter(|_| !self.vendors.contains(vendor(name)) && !PLATFORM.contains(&vendor(name)));
        Resolution {
            modules: own.map(|it| Module::Package(self.language, it)).into_iter().collect(),
            outside: own.is_none().then(|| name.into()),
            package: (!PLATFORM.contains(&vendor(name)) || self.vendors.contains(vendor(name)))
                .then(|| name.into()),
            missing: false,
        }
    }

    fn expected_paths(&self, _: FileId, _: &str, _: Option<Name>) -> Vec<String> {
        Vec::new()
    }

    fn matching(&self, _: FileId, specifier: Computed) -> Vec<FileId> {
        let Computed::Between(mut ends) = specifier else { return Vec::new() };
        // The name of an assembly may follow that of the type.
        ends.suffix = ends.suffix.split(',').next().unwrap_or_default().into();
        let fits = |namespace: Name, file: FileId| {
            let mut types = self.project.ir(file).exports.iter();
            types.any(|it| ends.matches(format!("{namespace}.{}", it.name).trim_start_matches('.')))
        };
        let all = self
            .files
            .iter()
            .flat_map(|(&namespace, files)| files.iter().copied().filter(move |&it| fits(namespace, it)));
        let mut files = Vec::from_iter(all);
        files.sort_unstable();
        files
    }

    /// A type is not hidden by a namesake, which may be another part of it or take other type arguments.
    fn stars_can_replace(&self) -> bool {
        true
    }

    fn surroundings(&self, file: FileId) -> Modules {
        self.surroundings[file.index()].get_or_init(|| self.namespaces_in_sight(file)).clone()
    }

    fn submodules(&self, module: Module, name: &str) -> Modules {
        let Module::Package(_, outer) = module else { return Modules::new() };
        let inner = Name::from_existing(name).and_then(|name| self.inner.get(&(outer, name)));
        inner.map(|&it| Module::Package(self.language, it)).into_iter().collect()
    }

    /// `Shop.Cart`, `Shop.Cart+Line` or `Shop::Shop.Cart::Total`.
    fn packages_named(&self, text: &str) -> Vec<(Name, String)> {
        let text = text.split([',', '`']).next().unwrap_or(text);
        let dotted = text
            .split_once("::")
            .filter(|it| it.1.contains("::"))
            .map_or(text, |it| it.1)
            .replace("::", ".")
            .replace('+', ".");
        let splits = dotted.rmatch_indices('.').map(|(at, _)| (&dotted[..at], &dotted[at + 1..]));
        let is_a_namespace = self.namespace(&dotted).is_some();
        splits
            .filter(|_| !is_a_namespace)
            .filter_map(|(outer, inner)| Some((self.namespace(outer)?, inner.to_owned())))
            .collect()
    }

    fn anchor(&self, from: FileId, name: &str) -> Option<FileId> {
        let is_compiled = COMPILED.contains(&paths::extension(self.project.tree.path(from)));
        self.files_of(self.namespace(name).filter(|_| is_compiled)?).first().copied()
    }

    /// Markup leaves out these suffixes.
    fn original_names(&self, name: &str, is_code: bool) -> Vec<String> {
        let suffixes = ["Attribute", "Extension"]
            .into_iter()
            .filter(|_| is_code && name.starts_with(char::is_uppercase));
        suffixes.map(|it| format!("{name}{it}")).collect()
    }

    fn files_of(&self, namespace: Name) -> &[FileId] {
        self.files.get(&namespace).map_or(&[], Vec::as_slice)
    }
}
