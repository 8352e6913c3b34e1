//! Classes that stand in a dependency's package, to take the place of one of its own or of one that it lacks.

use arrears_ir::ImportNames;
use arrears_ir::project::DependencyInfo;
use arrears_model::{EdgeKind, FileId};
use rustc_hash::FxHashMap;

use super::{Found, Linker, Origin};

impl Linker<'_> {
    pub(super) fn link_stand_ins(&self, found: &mut Found) {
        let mut by_owner = FxHashMap::<&str, Vec<FileId>>::default();
        for (file, _) in self.project.tree.files() {
            let rules = self.ecosystem(file).map(|it| self.package_rules(it));
            let namespace = self.ir(file).namespace.filter(|it| !it.is_empty());
            if let Some(namespace) = namespace
                && rules.is_some_and(|it| it.import_names == ImportNames::Namespaces)
            {
                by_owner.entry(owner(namespace.as_str())).or_default().push(file);
            }
        }
        // The owner of most files is the project itself, which may well depend on other work of its own.
        let most = by_owner.values().map(Vec::len).max().unwrap_or(0);
        for (name, files) in by_owner.into_iter().filter(|it| it.1.len() < most) {
            let is_from_outside =
                |it: &&DependencyInfo| self.project.packages.iter().all(|own| own.name != it.name.as_str());
            let mut providers = self.project.dependencies.iter().filter(|it| has_packages_of(it, name));
            let Some(provider) = providers.find(is_from_outside) else { continue };
            let origin =
                Origin::at(self.facts.graph.file(provider.manifest), provider.line).noting(provider.name);
            let surfaces = files.into_iter().flat_map(|it| self.file_surface(it));
            found.add_all(origin, EdgeKind::StandsIn, surfaces);
        }
    }
}

/// The start of a package's name that tells whose it is: `org.apache` and `com.acme`, but `kafka`.
fn owner(package: &str) -> &str {
    let mut ends = package.match_indices('.').map(|it| it.0);
    let first = ends.next().unwrap_or(package.len());
    &package[..if first <= 3 { ends.next().unwrap_or(package.len()) } else { first }]
}

fn has_packages_of(dependency: &DependencyInfo, name: &str) -> bool {
    dependency.import_names.iter().any(|it| owner(it) == name)
        || dependency.name.split(['-', '_']).next() == Some(name)
}
