//! What manifests expose: programs to run, and API for outsiders to import.

use arrears_model::{
    Ecosystem, Edge, EdgeKind, FileId, Name, Node, PackageId, Role, SymbolId, SymbolKind, Visibility, paths,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Value;
use super::{Found, Linker, Origin};
use crate::classify;
use crate::ir::{Exposure, SelfEntry};
use crate::project::PackageInfo;
use crate::resolver::Module;

/// The note on the doubt that some host loads an npm package which nothing here imports.
pub const UNSEEN_HOST: &str = "package.json";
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
                Ecosystem::Cargo => self.link_crates(package, &files[id.index()], found),
                Ecosystem::Go => self.link_go_module(package, &files[id.index()], found),
                Ecosystem::Maven if package.published => {
                    let shipped = files[id.index()].iter().filter(|&&file| !self.is_in_test_sources(file));
                    shipped.for_each(|&file| self.declare_exports(package, file, EdgeKind::Declared, found));
                }
                Ecosystem::Pypi | Ecosystem::Maven => {}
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
        let is_imported = found.imported_packages.contains(&name);
        for &(file, by_pattern) in &exported {
            if !by_pattern {
                found.enter(
                    self.facts.graph.file(file),
                    Role::Production,
                    "`main` or `exports` in package.json",
                );
            }
            if package.published {
                found.add_all(origin, EdgeKind::Declared, self.file_surface(file));
            } else if !is_imported {
                found.add_all(origin.noting(UNSEEN_HOST), EdgeKind::Whole, self.file_surface(file));
            }
        }
        if package.published && (!package.npm.is_sealed || exported.is_empty()) {
            let shipped = files.iter().filter(|&&file| !self.is_private_test(package, file));
            found.add_all(origin, EdgeKind::Importable, shipped.filter_map(|&file| self.file_surface(file)));
        }
    }

    fn link_distribution(&self, package: &PackageInfo, files: &[FileId], found: &mut Found) {
        let origin = Origin::OUTSIDE.noting(package.name.as_str());
        for &file in files.iter().filter(|&&file| self.is_public_module(package, file)) {
            found.add_all(origin, EdgeKind::Importable, self.file_surface(file));
            let declared =
                self.ir(file).exports.iter().filter(|export| export.exposure == Exposure::Declared);
            let nodes: Vec<_> = declared
                .flat_map(|it| self.evaluate(file, it.expr))
                .flat_map(|it| self.offered(it))
                .collect();
            if !nodes.is_empty() {
                found.add_all(
                    origin,
                    EdgeKind::Declared,
                    nodes.into_iter().chain([self.facts.graph.file(file)]),
                );
            }
        }
    }

    /// Offers what the file itself declares as public.
    fn declare_exports(&self, package: &PackageInfo, file: FileId, kind: EdgeKind, found: &mut Found) {
        let declared = self.ir(file).exports.iter().filter(|export| export.exposure == Exposure::Declared);
        let values = declared.flat_map(|export| self.evaluate(file, export.expr));
        let nodes = values.filter(|it| !matches!(it, Value::Module(_))).flat_map(|it| self.offered(it));
        found.add_all(Origin::OUTSIDE.noting(package.name.as_str()), kind, nodes);
    }

    /// A library of helpers for tests may well stand in a folder with such a name.
    fn is_in_test_sources(&self, file: FileId) -> bool {
        self.facts.file(file).is_test()
            && (classify::is_fixture(self.path(file)) || !self.path(file).contains("src/main/"))
    }

    fn link_crates(&self, package: &PackageInfo, files: &[FileId], found: &mut Found) {
        let graph = &self.facts.graph;
        for (root, role) in package.cargo.targets(self.project.tree, &package.root) {
            found.enter(graph.file(root), role, "the root of a crate");
        }
        let Some(library) = package.cargo.library_root(self.project.tree, &package.root) else { return };
        if package.cargo.is_loaded {
            found.enter(
                graph.file(library),
                Role::Production,
                "a library that a linker or the compiler loads",
            );
        }
        if !package.published {
            return;
        }
        let (mut pending, mut seen) = (vec![library], FxHashSet::from_iter([library]));
        while let Some(file) = pending.pop() {
            self.declare_exports(package, file, EdgeKind::Declared, found);
            let ir = self.ir(file);
            let declared = ir.exports.iter().filter(|export| export.exposure == Exposure::Declared);
            let stars = self.symbols.stars(file).iter().filter(|&&it| !ir.imports[it as usize].private);
            let starred = stars.flat_map(|&star| self.imported[file.index()][star as usize].clone());
            for value in declared.flat_map(|export| self.evaluate(file, export.expr)).chain(starred) {
                if let Value::Module(Module::File(module)) = value
                    && seen.insert(module)
                {
                    pending.push(module);
                }
            }
        }
        let origin = Origin::OUTSIDE.noting(package.name.as_str());
        let in_library =
            |file: &&FileId| self.rust.modules.place(**file).is_some_and(|it| it.roots.contains(&library));
        for id in files.iter().filter(in_library).flat_map(|&file| self.facts.file(file).symbol_ids()) {
            let (symbol, node) = (self.facts.symbol(id), graph.symbol(id));
            let is_public = symbol.visibility == Visibility::Public;
            if is_public && symbol.kind == SymbolKind::Macro {
                found.add(origin, EdgeKind::Declared, node);
            }
            // A macro may write the signature that hands a type out, or the type of an extension.
            let has_unseen_type =
                symbol.kind == SymbolKind::Extension && self.hierarchy.augmented(id).is_empty();
            if has_unseen_type || (is_public && symbol.kind.is_type()) {
                found.add_all(
                    Origin::at(node, symbol.extent.start_line),
                    EdgeKind::Exposed,
                    self.surface(id),
                );
            }
        }
    }

    fn link_go_module(&self, package: &PackageInfo, files: &[FileId], found: &mut Found) {
        let is_main = |file: FileId| self.go.is_in_main(file);
        let programs =
            || files.iter().copied().filter(|&file| self.ir(file).entry == Some(SelfEntry::Program));
        let started: FxHashSet<_> = programs().map(|file| self.ir(file).namespace).collect();
        // A module with a program may never have meant its packages for others.
        let kind = if programs().any(|file| self.facts.file(file).is_subject()) {
            EdgeKind::Importable
        } else {
            EdgeKind::Declared
        };
        for &file in files.iter().filter(|&&file| !self.path(file).ends_with("_test.go")) {
            let inside = paths::relative_to(self.path(file), &package.root).unwrap_or_default();
            if is_main(file) && !started.contains(&self.ir(file).namespace) {
                found.add_all(Origin::OUTSIDE.noting("a plugin"), EdgeKind::Whole, self.file_surface(file));
            } else if package.published
                && !is_main(file)
                && !inside.split('/').any(|it| matches!(it, "internal" | "testdata"))
            {
                self.declare_exports(package, file, kind, found);
                // It may be imported for what it registers, and for nothing else.

                found.add_all(
                    Origin::OUTSIDE.noting(package.name.as_str()),
                    kind,
                    self.go.acts(file).then(|| self.facts.graph.file(file)),
                );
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
        let is_static = |node| self.facts.file_of(node).is_some_and(|file| self.rules(file).is_static);
        let is_api = |edge: &Edge| {
            edge.kind == EdgeKind::Declared || (edge.kind == EdgeKind::Importable && is_static(edge.to))
        };
        let mut offers: Vec<_> = found.edges[first_edge..].iter().copied().filter(is_api).collect();
        offers.sort_by_key(|edge| edge.kind);
        for edge in offers {
            let mut pending: Vec<SymbolId> = match graph.node(edge.to) {
                Node::Symbol(symbol) => vec![symbol],
                Node::Surface(owner) if let Node::File(file) = graph.node(owner) => {
                    let values =
                        self.ir(file).exports.iter().flat_map(|export| self.evaluate(file, export.expr));
                    values.filter_map(|value| value.symbol()).collect()
                }
                _ => continue,
            };
            while let Some(symbol) = pending.pop() {
                if !seen.insert(symbol) {
                    continue;
                }
                let is_public = |it: &&SymbolId| self.facts.symbol(**it).visibility == Visibility::Public;
                let members = self.symbols.members(symbol).iter().filter(is_public);
                // A type among them is nested.
                for &named in members.chain(signatures.get(&symbol).into_iter().flatten()) {
                    found.edges.extend(
                        self.surface(named).filter(|_| !seen.contains(&named)).map(|to| Edge { to, ..edge }),
                    );
                    pending.push(named);
                }
                pending.extend(self.hierarchy.parents(symbol));
            }
        }
    }
}
