//! The last step of linking: from what was found to [`Facts`].

use arrears_model::{Dependency, DependencyId, Facts, Name, Package, PackageId, PackagePatch, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Found, Linker};
use arrears_ir::Patched;
use arrears_ir::project::{DependencyInfo, PackageInfo};

impl Linker<'_> {
    pub(super) fn assemble(self, found: Found) -> Facts {
        let mut packages: Vec<_> =
            self.project.all_packages().map(|(id, package)| self.describe(id, package)).collect();
        found
            .tools
            .into_iter()
            .for_each(|(package, tool)| packages[package.index()].unknown_tools.push(tool));
        for (id, package) in self.project.all_packages() {
            let inherited = self.hosts_of(package).flat_map(|it| packages[it.index()].unknown_tools.clone());
            let inherited = Vec::from_iter(inherited);
            packages[id.index()].unknown_tools.extend(inherited);
        }
        let in_force =
            self.project.packages.iter().flat_map(|package| &package.frameworks).filter(|it| !it.is_language);
        let mut frameworks: Vec<_> = in_force.map(|framework| framework.data.name.clone()).collect();
        frameworks.sort_by_key(|name| name.to_lowercase());
        frameworks.dedup();
        let package_patches = self.package_patches();
        let mut gaps = found.gaps;
        gaps.sort();
        gaps.dedup();

        // Freeing these would keep the one thread busy that all the rest waits for.
        let tables = (self.symbols, self.resolutions, self.imported, self.hierarchy, self.groups);
        rayon::spawn(move || drop(tables));
        let mut graph_edges = found.edges;
        graph_edges.retain(|edge| edge.from != edge.to);
        let project = self.project;
        let mut facts = self.facts;
        let (dependencies, ()) = rayon::join(|| dependencies(project), || facts.graph.connect(graph_edges));
        found
            .fixtures
            .iter()
            .for_each(|(_, fixture)| facts.symbols[fixture.index()].kind = SymbolKind::Fixture);
        found.tests.iter().for_each(|test| facts.symbols[test.index()].kind = SymbolKind::Test);
        Facts {
            packages,
            dependencies,
            package_patches,
            entries: found.entries,
            constant_branches: found.branches,
            gaps,
            libraries: found.libraries.into_iter().collect(),
            frameworks,
            ..facts
        }
    }

    /// The packages around one that runs nothing and that none depends on. Their tools may load it as an add-on.
    fn hosts_of(&self, package: &PackageInfo) -> impl Iterator<Item = PackageId> {
        let is_an_addon = self.package_rules(package.ecosystem).has_scripts
            && package.scripts.is_empty()
            && self.project.dependencies.iter().all(|it| it.name != package.name.as_str());
        let manifest = package.manifest.filter(|_| is_an_addon);
        let ecosystem = package.ecosystem;
        manifest.into_iter().flat_map(move |it| self.project.enclosing(ecosystem, it).skip(1))
    }

    fn describe(&self, id: PackageId, package: &PackageInfo) -> Package {
        Package {
            name: package.name.clone(),
            root: package.root.clone(),
            ecosystem: package.ecosystem,
            manifest: package.manifest,
            published: package.published,
            library: package.library,
            unknown_tools: Vec::new(),
            commands: self.registry.ecosystem(package.ecosystem).commands(self.project, id),
        }
    }

    fn package_patches(&self) -> Vec<PackagePatch> {
        let project = self.project;
        let describe = |patch: Patched| {
            let owner = project.package(patch.owner);
            let brings = |dependency: &DependencyInfo| {
                let home = project.package(dependency.package);
                home.ecosystem == owner.ecosystem
                    && home.lockfile.map(|it| it.0) == owner.lockfile.map(|it| it.0)
                    && owner.lockfile.map_or(dependency.key == patch.key, |(_, it)| {
                        it.closure(dependency.key).contains(&patch.key)
                    })
            };
            let needing = project.dependencies.iter().enumerate().filter(|(_, it)| brings(it));
            PackagePatch {
                needed_by: needing.map(|(at, _)| DependencyId::new(at)).collect(),
                file: patch.file,
                entry: patch.entry,
                is_locked: owner.lockfile.is_some(),
            }
        };
        self.registry.ecosystems().flat_map(|(_, it)| it.patches(project)).map(describe).collect()
    }
}

fn dependencies(project: &arrears_ir::project::Project) -> Vec<Dependency> {
    let lockfile_of = |dependency: &DependencyInfo| project.package(dependency.package).lockfile;
    // For each lockfile: what every direct dependency brings, and how many declarations bring each package.
    let mut closures = FxHashMap::default();
    let mut bringers: FxHashMap<(&str, Name), u32> = FxHashMap::default();
    for dependency in &project.dependencies {
        let Some((folder, lockfile)) = lockfile_of(dependency) else { continue };
        let closure =
            closures.entry((folder, dependency.key)).or_insert_with(|| lockfile.closure(dependency.key));
        closure.iter().for_each(|&name| *bringers.entry((folder, name)).or_default() += 1);
    }
    let describe = |dependency: &DependencyInfo| Dependency {
        name: dependency.name,
        package: dependency.package,
        manifest: dependency.manifest,
        line: dependency.line,
        exclusive_packages: lockfile_of(dependency).map(|(folder, _)| {
            closures[&(folder, dependency.key)].iter().filter(|&&name| bringers[&(folder, name)] == 1).count()
                as u32
        }),
        drives_browser: project
            .knowledge
            .packages(project.package(dependency.package).ecosystem)
            .browser_drivers
            .lists(&dependency.key),
    };
    project.dependencies.iter().map(describe).collect()
}
