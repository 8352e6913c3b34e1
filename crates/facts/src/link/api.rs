//! What manifests expose: programs to run, and API for outsiders to import.

use arrears_model::{Ecosystem, FileId, Name, Node, PackageId, Role, SymbolId, Via, Visibility, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, Linker, Origin};
use crate::classify;
use crate::project::PackageInfo;
use crate::unit::Exposure;

/// Folders beside a Python package that are not installed with it.
const NOT_SHIPPED: &[&str] =
    &["docs", "doc", "scripts", "script", "tools", "bin", "ci", "extras", "contrib", "utils"];

impl Linker<'_> {
    pub(super) fn link_api(&self, found: &mut Found) {
        let mut files = vec![Vec::new(); self.project.packages.len()];
        for (file, path) in self.project.tree.files() {
            let info = self.facts.file(file);
            if let Some(package) =
                info.package.filter(|_| info.language.is_some() && !classify::is_tool_settings(path))
            {
                files[package.index()].push(file);
            }
        }
        let first_edge = found.edges.len();
        for (id, package) in self.project.all_packages() {
            match package.ecosystem {
                Ecosystem::Npm => self.link_npm_package(id, package, &files[id.index()], found),
                Ecosystem::Pypi if package.published => {
                    self.link_distribution(package, &files[id.index()], found)
                }
                Ecosystem::Pypi => {}
            }
        }
        self.link_exposed_types(first_edge, found);
    }

    fn link_npm_package(&self, id: PackageId, package: &PackageInfo, files: &[FileId], found: &mut Found) {
        let origin = Origin::OUTSIDE.noting(package.name.as_str());
        for file in package.npm.bins.iter().flat_map(|(_, target)| self.typescript.target_files(id, target)) {
            found.enter(self.facts.graph.file(file), Role::Production, "`bin` in package.json");
        }
        let mut exported: Vec<(FileId, bool)> = (package.npm.exports.iter())
            .flat_map(|(_, target)| {
                self.typescript.target_files(id, target).into_iter().map(|file| (file, target.contains('*')))
            })
            .filter(|&(file, by_pattern)| {
                self.language(file).is_some() && !(by_pattern && self.is_private_test(package, file))
            })
            .collect();
        if package.npm.exports.iter().any(|(subpath, _)| subpath == ".") {
            exported.extend(self.typescript.package_files(id, "").into_iter().map(|file| (file, false)));
        }
        exported.sort_unstable();
        exported.dedup_by_key(|(file, _)| *file);

        // If nothing here imports the package by its name, some host that we cannot see must load it.
        let name = Name::from(&package.name);
        let is_imported = found.imported_packages.iter().any(|&(_, imported)| imported == name);
        for &(file, by_pattern) in &exported {
            if !by_pattern {
                found.enter(
                    self.facts.graph.file(file),
                    Role::Production,
                    "`main` or `exports` in package.json",
                );
            }
            if package.published {
                found.add_all(origin, Via::Declared, self.file_surface(file));
            } else if !is_imported {
                found.add_all(origin.noting("package.json"), Via::Whole, self.file_surface(file));
            }
        }
        if package.published && (!package.npm.is_sealed || exported.is_empty()) {
            let shipped = files.iter().filter(|&&file| !self.is_private_test(package, file));
            found.add_all(origin, Via::Importable, shipped.filter_map(|&file| self.file_surface(file)));
        }
    }

    fn link_distribution(&self, package: &PackageInfo, files: &[FileId], found: &mut Found) {
        let origin = Origin::OUTSIDE.noting(package.name.as_str());
        for &file in files.iter().filter(|&&file| self.is_public_module(package, file)) {
            found.add_all(origin, Via::Importable, self.file_surface(file));
            let declared =
                self.unit(file).exports.iter().filter(|export| export.exposure == Exposure::Declared);
            let nodes: Vec<_> = declared
                .flat_map(|it| self.evaluate(file, it.term))
                .flat_map(|it| self.offered(it))
                .collect();
            if !nodes.is_empty() {
                found.add_all(origin, Via::Declared, nodes.into_iter().chain([self.facts.graph.file(file)]));
            }
        }
    }

    fn is_private_test(&self, package: &PackageInfo, file: FileId) -> bool {
        paths::relative_to(self.path(file), &package.root).is_some_and(classify::is_private_test)
    }

    fn is_public_module(&self, package: &PackageInfo, file: FileId) -> bool {
        let inside = paths::relative_to(self.path(file), &package.root).unwrap_or_default();
        let is_private =
            inside.split('/').any(|part| part.starts_with('_') && !part.starts_with("__init__."));
        let top = inside.split('/').next().unwrap_or_default();
        let is_package = self.project.tree.file_in(&package.root, &format!("{top}/__init__.py")).is_some();
        !is_private && !classify::is_private_test(inside) && (is_package || !NOT_SHIPPED.contains(&top))
    }

    /// The members of a type in a signature of the API are API too.
    fn link_exposed_types(&self, first_edge: usize, found: &mut Found) {
        let graph = &self.facts.graph;
        let mut signatures: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        found.signatures.iter().for_each(|&(owner, named)| signatures.entry(owner).or_default().push(named));
        let mut seen = FxHashSet::default();
        let declared: Vec<_> =
            found.edges[first_edge..].iter().copied().filter(|edge| edge.via == Via::Declared).collect();
        for edge in declared {
            let mut pending: Vec<SymbolId> = match graph.node(edge.to) {
                Node::Symbol(symbol) => vec![symbol],
                Node::Surface(owner) if let Node::File(file) = graph.node(owner) => {
                    let values =
                        self.unit(file).exports.iter().flat_map(|export| self.evaluate(file, export.term));
                    values.filter_map(|value| value.symbol()).collect()
                }
                _ => continue,
            };
            while let Some(symbol) = pending.pop() {
                if !seen.insert(symbol) {
                    continue;
                }
                pending.extend(
                    self.symbols
                        .members(symbol)
                        .iter()
                        .filter(|&&it| self.facts.symbol(it).visibility == Visibility::Public),
                );
                for &named in signatures.get(&symbol).into_iter().flatten() {
                    found.edges.extend(
                        self.surface(named)
                            .filter(|_| !seen.contains(&named))
                            .map(|to| arrears_model::Edge { to, ..edge }),
                    );
                    pending.push(named);
                }
            }
        }
    }
}
