//! What packages offer: programs to run, and API for outsiders to import. Each ecosystem says what that is.

use arrears_ir::resolver::Module;
use arrears_ir::{Exposure, Offer, PackageFile, PackageView};
use arrears_model::{Edge, EdgeKind, FileId, Name, Node, SymbolId, SymbolKind, Visibility, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::{Found, Linker, Origin};

impl Linker<'_> {
    pub(super) fn link_api(&self, found: &mut Found) {
        let mut files = Vec::from_iter(self.project.packages.iter().map(|_| Vec::new()));
        for (id, path) in self.project.tree.files() {
            let file = self.facts.file(id);
            if let Some(package) =
                file.package.filter(|_| file.language.is_some() && !self.classifier.is_tool_settings(path))
            {
                files[package.index()].push(PackageFile {
                    id,
                    inside: paths::relative_to(path, &self.project.package(package).root).unwrap_or_default(),
                    is_test: file.is_test(),
                    is_fixture: file.is_test() && self.classifier.is_fixture(path),
                    is_subject: file.is_subject(),
                });
            }
        }
        let first_edge = found.edges.len();
        for (id, package) in self.project.all_packages() {
            let mut languages = self.registry.languages().map(|(it, _)| it);
            let Some(language) = languages.find(|&it| self.registry.ecosystem_of(it) == package.ecosystem)
            else {
                continue;
            };
            let view = PackageView {
                project: self.project,
                id,
                files: &files[id.index()],
                resolver: self.resolver_of(language),
                is_private_test: &|file| {
                    paths::relative_to(self.path(file), &package.root)
                        .is_some_and(|it| self.classifier.is_private_test(it))
                },
                is_imported: found
                    .imported_packages
                    .contains(&(package.ecosystem, Name::from(&package.name))),
            };
            for offer in self.registry.ecosystem(package.ecosystem).public_api(&view) {
                self.link_offer(Origin::OUTSIDE.noting(package.name.as_str()), offer, found);
            }
        }
        self.link_exposed_types(first_edge, found);
    }

    fn link_offer(&self, origin: Origin, offer: Offer, found: &mut Found) {
        let graph = &self.facts.graph;
        match offer {
            Offer::Entry(file, role, reason) => found.enter(graph.file(file), role, reason),
            Offer::File(file, kind) => found.add(origin, kind, graph.file(file)),
            Offer::Surface(file, kind) => found.add_all(origin, kind, self.file_surface(file)),
            Offer::Hosted(file, host) => {
                found.add_all(origin.noting(host), EdgeKind::Whole, self.file_surface(file))
            }
            Offer::Exports(file, kind) => self.declare_exports(origin, file, kind, found),
            Offer::Library(root, files) => self.link_library(origin, root, &files, found),
            Offer::Listed(file) => {
                let listed =
                    self.ir(file).exports.iter().filter(|export| export.exposure == Exposure::Declared);
                let nodes = Vec::from_iter(
                    listed.flat_map(|it| self.evaluate(file, it.expr)).flat_map(|it| self.offered(it)),
                );
                if !nodes.is_empty() {
                    found.add_all(origin, EdgeKind::Declared, nodes.into_iter().chain([graph.file(file)]));
                }
            }
        }
    }

    /// Offers what the file itself declares as public.
    fn declare_exports(&self, origin: Origin, file: FileId, kind: EdgeKind, found: &mut Found) {
        let declared = self.ir(file).exports.iter().filter(|export| export.exposure == Exposure::Declared);
        let values = declared.flat_map(|export| self.evaluate(file, export.expr));
        let nodes = values.filter(|it| !matches!(it, Value::Module(_))).flat_map(|it| self.offered(it));
        found.add_all(origin, kind, nodes);
    }

    fn link_library(&self, origin: Origin, library: FileId, files: &[FileId], found: &mut Found) {
        let graph = &self.facts.graph;
        let (mut pending, mut seen) = (vec![library], FxHashSet::from_iter([library]));
        while let Some(file) = pending.pop() {
            self.declare_exports(origin, file, EdgeKind::Declared, found);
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
        for id in files.iter().flat_map(|&file| self.facts.file(file).symbol_ids()) {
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

    /// The members of a type in a signature of the API are API too.
    fn link_exposed_types(&self, first_edge: usize, found: &mut Found) {
        let graph = &self.facts.graph;
        let mut signatures: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        found.signatures.iter().for_each(|&(owner, named)| signatures.entry(owner).or_default().push(named));
        let mut seen = FxHashSet::default();
        let is_static = |node| self.facts.file_of(node).is_some_and(|file| self.semantics(file).is_static);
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
