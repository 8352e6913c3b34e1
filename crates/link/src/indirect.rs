//! Code that uses a dependency without naming it: by what it brings in, a library that needs it, a fixture that
//! it installs, or a variable that it sets.

use arrears_model::{DependencyId, EcosystemId, EdgeKind, FileId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependencies::Dependencies;
use super::found::Stray;
use super::{Found, Linker, Origin};
use arrears_ir::manifest::Purpose;
use arrears_ir::{Form, Import, Takes};

/// A library's module with such a name imports what its users must install for their tests.
const TEST_HELPERS: &[&str] = &["test_utils", "testutil", "testutils"];

impl Linker<'_> {
    /// A module deep inside a library may be another package, or need one that the library does not install.
    pub(super) fn link_needs_of_a_module(
        &self,
        file: FileId,
        origin: Origin,
        import: &Import,
        providers: &[DependencyId],
        found: &mut Found,
    ) {
        let taken = if let Takes::Name(name) = import.takes { Some(name.as_str()) } else { None };
        let parts = Vec::from_iter(import.specifier.as_str().split('.').skip(1).chain(taken));
        let is_spelled = |it: &DependencyId| {
            !providers.contains(it)
                && self.info(*it).key.split('-').all(|word| word == "python" || parts.contains(&word))
        };
        let starting = parts.iter().filter_map(|it| self.aliases.first_words.get(it)).flatten().copied();
        let named = self.visible(file, &Vec::from_iter(starting.filter(is_spelled)));
        let node = |it: DependencyId| self.facts.graph.dependency(it);
        if !named.is_empty() {
            let reason = format!("an import from `{}` is named after it", import.specifier);
            found.add_all(origin.noting(reason.as_str()), EdgeKind::Optional, named.into_iter().map(node));
        }
        if parts.iter().any(|it| TEST_HELPERS.contains(it)) {
            let all = (0..self.project.dependencies.len()).map(DependencyId::new);
            let is_for_tests = |&id: &DependencyId| {
                let it = self.info(id);
                it.purpose == Purpose::Development
                    && Some(self.project.package(it.package).ecosystem) == self.ecosystem(file)
            };
            let for_tests = Vec::from_iter(all.filter(is_for_tests));
            let reason = format!("`{}` may need it", import.specifier);
            found.add_all(
                origin.noting(reason.as_str()),
                EdgeKind::Optional,
                self.visible(file, &for_tests).into_iter().map(node),
            );
        }
    }

    /// Code that names the folder of a scope, as in `node_modules/@forms`, may read all the packages in it.
    pub(super) fn dependencies_of_scope(&self, file: FileId, path: &str) -> Dependencies {
        let inside = path.contains('@').then(|| path.rsplit_once("node_modules/")).flatten();
        let scope = inside.map_or(path, |it| it.1.trim_end_matches(['/', '*']));
        let all =
            (scope.starts_with('@') && scope != "@types").then(|| self.aliases.scopes.get(scope)).flatten();
        self.visible(file, all.map_or(&[], Vec::as_slice))
    }

    /// An import of a package that nothing declares works because a declared one brings it in.
    pub(super) fn link_indirect_imports(&self, found: &mut Found) {
        let strays =
            found.strays.iter().filter(|it| !it.is_optional && self.facts.file(it.file).is_subject());
        let strays = Vec::from_iter(strays.copied());
        let imported =
            found.edges.iter().filter(|it| !strays.is_empty() && it.kind == EdgeKind::Load).map(|it| it.to);
        let imported = FxHashSet::from_iter(imported);
        let mut known = FxHashMap::default();
        for stray in strays {
            let bringers =
                known.entry((self.facts.file(stray.file).package, stray.name)).or_insert_with(|| {
                    let (mut bringers, reason) = self.bringers(&stray);
                    // While one of them is imported the package stays installed, and the others can go.
                    let is_imported =
                        |it: &DependencyId| imported.contains(&self.facts.graph.dependency(*it));
                    if reason.is_certain && bringers.iter().any(is_imported) {
                        bringers.retain(is_imported);
                    }
                    (bringers, reason.note)
                });
            let nodes = bringers.0.iter().map(|&it| self.facts.graph.dependency(it));
            found.add_all(stray.origin.noting(bringers.1), EdgeKind::Optional, nodes);
        }
    }

    fn bringers(&self, stray: &Stray) -> (Vec<DependencyId>, Reason) {
        let package = self.facts.file(stray.file).package.map(|it| self.project.package(it));
        let package = package.filter(|it| self.package_rules(it.ecosystem).is_dynamic);
        let lockfile = package.and_then(|it| it.lockfile).map(|(_, it)| it);
        let verb = if lockfile.is_some() { "brings" } else { "may bring" };
        let note =
            format!("it {verb} in `{}`, which {} imports undeclared", stray.name, self.path(stray.file));
        let reason = Reason { note: Name::from(&note), is_certain: lockfile.is_some() };
        let Some(package) = package.filter(|it| !self.is_provided_otherwise(it.ecosystem, stray.name)) else {
            return (Vec::new(), reason);
        };
        let provides = |key: &Name| {
            self.registry
                .ecosystem(package.ecosystem)
                .import_names(self.project, package.ecosystem, *key, key)
                .contains(&stray.name)
        };
        let wanted = lockfile.map(|it| Vec::from_iter(it.packages.keys().copied().filter(provides)));
        let brings = |id: &DependencyId| match lockfile.zip(wanted.as_ref()) {
            Some((_, wanted)) if wanted.is_empty() => false,
            Some((lockfile, wanted)) => {
                let brought = lockfile.closure(self.info(*id).real_name());
                wanted.iter().any(|it| brought.contains(it))
            }
            None => true,
        };
        (self.around(stray.file, package.ecosystem).filter(brings).collect(), reason)
    }

    /// A module of the platform or of a framework, or a tool that people install by themselves.
    fn is_provided_otherwise(&self, ecosystem: EcosystemId, name: Name) -> bool {
        let knowledge = self.project.knowledge;
        self.registry.ecosystem(ecosystem).is_builtin(&name)
            || knowledge.lists(ecosystem, |data| &data.virtual_modules, &name)
            || knowledge.packages(ecosystem).tools.lists(&name)
    }

    /// The dependencies that the packages around a file declare.
    fn around(&self, file: FileId, ecosystem: EcosystemId) -> impl Iterator<Item = DependencyId> {
        (0..self.project.dependencies.len()).map(DependencyId::new).filter(move |&it| {
            let package = self.project.package(self.info(it).package);
            package.ecosystem == ecosystem && paths::is_within(self.path(file), &package.root)
        })
    }

    /// A test runner loads each plugin that is installed, and a test asks for its fixtures by their names.
    pub(super) fn link_plugin_fixtures(&self, found: &mut Found) {
        let mut providers: FxHashMap<Name, Vec<DependencyId>> = FxHashMap::default();
        for (dependency, id) in self.project.dependencies.iter().zip((0..).map(DependencyId::new)) {
            let table = self.project.knowledge.packages(self.project.package(dependency.package).ecosystem);
            let listed = table.fixtures.get(dependency.key.as_str()).into_iter().flatten().map(Name::from);
            // Most plugins name their fixture after themselves.
            let own = dependency.key.replace('-', "_");
            let usual = [Name::from(&format!("{own}_mock")), Name::from(&own)];
            listed
                .chain(usual.into_iter().filter(|_| !table.fixtures.is_empty()))
                .for_each(|name| providers.entry(name).or_default().push(id));
        }
        let files = self
            .project
            .tree
            .files()
            .filter(|&(file, _)| !providers.is_empty() && self.facts.file(file).is_test());
        for (file, _) in files {
            for mention in self.ir(file).mentions.iter().filter(|it| it.form == Form::Parameter) {
                let Some(providers) = providers.get(&mention.text) else { continue };
                let reason = format!("it installs the fixture `{}`, which a test asks for", mention.text);
                let origin =
                    Origin::at(self.owner_node(file, mention.owner), mention.line).noting(reason.as_str());
                found.add_all(
                    origin,
                    EdgeKind::Optional,
                    providers.iter().map(|&it| self.facts.graph.dependency(it)),
                );
            }
        }
    }

    /// A build script gets some variables from its direct dependencies alone.
    pub(super) fn link_build_variables(&self, found: &mut Found) {
        for (file, _) in self.project.tree.files() {
            let Some(ecosystem) = self.ecosystem(file) else { continue };
            let Some(start) = self.package_rules(ecosystem).build_variables else { continue };
            for mention in self.ir(file).mentions.iter().filter(|it| it.text.starts_with(start)) {
                let reason = format!("it may set `{}`, which {} reads", mention.text, self.path(file));
                let origin =
                    Origin::at(self.owner_node(file, mention.owner), mention.line).noting(reason.as_str());
                let own = self
                    .around(file, ecosystem)
                    .filter(|&it| Some(self.info(it).package) == self.facts.file(file).package);
                found.add_all(origin, EdgeKind::Optional, own.map(|it| self.facts.graph.dependency(it)));
            }
        }
    }
}

struct Reason {
    note: Name,
    /// A lockfile says so.
    is_certain: bool,
}
