//! What a file loads, and what it offers.

use arrears_model::{EdgeKind, FileId, Name, NodeId, SymbolId, SymbolKind, Visibility, paths};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::groups::SameName;
use super::value::Value;
use super::{Found, Linker, Origin};
use arrears_ir::resolver::{Module, Resolution};
use arrears_ir::{Computed, ComputedImport, Export, Exposure, Expr, Form, Import, Takes};

impl Linker<'_> {
    pub(super) fn resolve_specifiers(&self, file: FileId) -> Vec<Resolution> {
        let imports = &self.ir(file).imports;
        let mut known: FxHashMap<Name, Resolution> = FxHashMap::default();
        let resolve = |import: &Import| {
            known
                .entry(import.specifier)
                .or_insert_with(|| self.resolver(file).resolve(file, &import.specifier))
                .clone()
        };
        imports.iter().map(resolve).collect()
    }

    pub(super) fn link_imports(&self, file: FileId, found: &mut Found) {
        let (ir, graph) = (self.ir(file), &self.facts.graph);
        let (Some(surface), Some(at_run_time)) = (self.file_surface(file), self.module_values(file)) else {
            return;
        };
        found.join(surface, EdgeKind::Part, graph.file(file));
        found.join(at_run_time, EdgeKind::Part, graph.file(file));
        self.resolver(file)
            .companions(file)
            .into_iter()
            .for_each(|it| found.join(graph.file(file), EdgeKind::Load, graph.file(it)));

        for (index, import) in ir.imports.iter().enumerate() {
            let origin = Origin::at(self.owner_node(file, import.owner), import.line);
            let resolution = &self.resolutions[file.index()][index];
            let previous = index.checked_sub(1).map(|before| &ir.imports[before]);
            if previous.is_none_or(|it| (it.specifier, it.owner) != (import.specifier, import.owner)) {
                found.add_all(
                    origin,
                    EdgeKind::Load,
                    self.loaded_by(file, import, resolution).into_iter().map(|it| graph.file(it)),
                );
                let packages = resolution
                    .files()
                    .filter_map(|it| self.facts.file(file).package.zip(self.facts.file(it).package));
                found.borrowed.extend(packages.filter(|(own, other)| own != other));
                self.link_package(file, origin, import, resolution, found);
            }
            self.link_lost_path(file, origin, import, resolution, found);
            self.link_missing_export(file, origin, index, found);
            // An import that binds nothing of use is there for its own sake.
            let kind = if import.idle { EdgeKind::Use } else { EdgeKind::Import };
            for value in &self.imported[file.index()][index] {
                match *value {
                    Value::Symbol(symbol) => found.add(origin, kind, graph.symbol(symbol)),
                    Value::Module(Module::File(module))
                        if import.takes == Takes::Everything && !import.private =>
                    {
                        found.add_all(Origin::at(surface, 0), EdgeKind::Includes, self.file_surface(module));
                        found.add_all(
                            Origin::at(at_run_time, 0),
                            EdgeKind::Includes,
                            self.module_values(module),
                        );
                    }
                    Value::Module(Module::File(module)) if import.idle => {
                        found.add(origin, EdgeKind::Use, graph.file(module))
                    }
                    Value::Module(Module::File(module)) if matches!(import.takes, Takes::Name(_)) => {
                        found.add(origin, EdgeKind::Load, graph.file(module));
                    }
                    _ => {}
                }
            }
        }

        for export in &ir.exports {
            let values = self.evaluate(file, export.expr);
            let is_offered = |value: &&Value| match export.exposure {
                Exposure::Hidden => false,
                Exposure::Open => !matches!(value, Value::Module(_)),
                Exposure::Declared => true,
            };
            found.add_all(
                Origin::at(surface, 0),
                EdgeKind::Includes,
                values.iter().filter(is_offered).flat_map(|&it| self.offered(it)),
            );
            found.add_all(
                Origin::at(at_run_time, 0),
                EdgeKind::Includes,
                values.iter().filter(is_offered).filter_map(|&it| self.at_run_time(it)),
            );
            let listed = values.iter().filter_map(|value| value.symbol()).filter(|_| export.line > 0);
            found.add_all(
                Origin::at(graph.file(file), export.line),
                EdgeKind::Import,
                listed.map(|it| graph.symbol(it)),
            );
        }
        // A script with no exports offers its globals.
        if ir.exports.is_empty() && !self.semantics(file).is_static {
            let globals = self.facts.file(file).symbol_ids().filter(|&it| {
                self.facts.symbol(it).container.is_none()
                    && self.facts.symbol(it).visibility == Visibility::Public
            });
            found.add_all(
                Origin::at(surface, 0),
                EdgeKind::Includes,
                globals.flat_map(|it| self.offered(Value::Symbol(it))),
            );
        }
        ir.computed_imports.iter().for_each(|import| self.link_computed_import(file, import, found));
    }

    /// Code that asks a file for a name which it lacks, as in the middle of a rename, still needs that file.
    fn link_missing_export(&self, file: FileId, origin: Origin, index: usize, found: &mut Found) {
        let Takes::Name(name) = self.ir(file).imports[index].takes else { return };
        let is_lost = self.imported[file.index()][index].iter().all(|it| matches!(it, Value::Unbound(..)));
        if is_lost && !self.semantics(file).is_static {
            let lacks_it =
                |&it: &FileId| !self.ir(it).exports.is_empty() && self.symbols.exports(it, name).is_empty();
            let files = self.resolutions[file.index()][index].files().filter(lacks_it);
            found.add_all(origin, EdgeKind::Use, files.map(|it| self.facts.graph.file(it)));
        }
    }

    pub(super) fn loaded_by(
        &self,
        file: FileId,
        import: &Import,
        resolution: &Resolution,
    ) -> SmallVec<[FileId; 2]> {
        let mut files: SmallVec<_> = resolution.files().collect();
        for module in &resolution.modules {
            let Module::Package(_, package) = *module else { continue };
            let members = self.resolver(file).files_of(package);
            // An import for its own sake fails unless some file is left, and we cannot say which.
            match import.takes {
                Takes::Nothing => files.extend_from_slice(members),
                _ => files.extend(members.iter().take(1).flat_map(|&it| self.resolver(file).companions(it))),
            }
        }
        files
    }

    /// A path that leads nowhere may end in a module that a macro brought into scope, or in a type with
    /// a lower-case name.
    fn link_lost_path(
        &self,
        file: FileId,
        origin: Origin,
        import: &Import,
        resolution: &Resolution,
        found: &mut Found,
    ) {
        if !resolution.missing || !self.semantics(file).is_static {
            return;
        }
        let last = import.specifier.rsplit(':').next().unwrap_or_default();
        if import.takes == Takes::Everything {
            let modules = self
                .groups
                .with_stem(last)
                .iter()
                .filter(|&&it| self.facts.file(it).package == self.facts.file(file).package);
            found.add_all(
                origin.noting(import.specifier),
                EdgeKind::Unresolved,
                modules.filter_map(|&it| self.file_surface(it)),
            );
        }
        if let Takes::Name(member) = import.takes {
            let holder = self.items_named(file, last.into());
            found.add_all(
                origin,
                EdgeKind::Maybe,
                holder.into_iter().chain(self.members_named(file, member).filter(|_| holder.is_some())),
            );
        }
    }

    /// Code that the build writes into a file can use what the file has in scope, and any dependency.
    pub(super) fn link_generated(&self, file: FileId, origin: Origin, found: &mut Found) {
        let origin = origin.noting("generated code");
        let values = self.ir(file).exports.iter().flat_map(|export| self.evaluate(file, export.expr));
        let nodes = values.flat_map(|value| self.offered(value));
        found.add_all(origin, EdgeKind::MissingModule, nodes);
        let own = (0..self.project.dependencies.len()).map(arrears_model::DependencyId::new);
        let own = own.filter(|it| {
            Some(self.project.dependencies[it.index()].package) == self.facts.file(file).package
        });
        found.add_all(origin, EdgeKind::MissingModule, own.map(|it| self.facts.graph.dependency(it)));
    }

    pub(super) fn at_run_time(&self, value: Value) -> Option<NodeId> {
        let is_erased = |part: &SymbolId| {
            matches!(self.facts.symbol(*part).kind, SymbolKind::Type | SymbolKind::Interface)
        };
        match value {
            Value::Symbol(symbol)
                if self.symbols.declarations(&self.facts, &symbol).iter().all(is_erased) =>
            {
                None
            }
            Value::Symbol(symbol) if self.is_namespace(symbol) => {
                self.surface(symbol).or(Some(self.facts.graph.symbol(symbol)))
            }
            Value::Symbol(symbol) => Some(self.facts.graph.symbol(symbol)),
            Value::Module(Module::File(file)) if !self.semantics(file).is_static => self.module_values(file),
            Value::Unbound(language, name) => self.groups.group(SameName::Anywhere(language), name),
            _ => None,
        }
    }

    /// What someone who holds a value can reach: the item, and the members of its type.
    pub(super) fn offered(&self, value: Value) -> SmallVec<[NodeId; 2]> {
        let mut nodes = SmallVec::from_iter(value.symbol().map(|symbol| self.facts.graph.symbol(symbol)));
        for held in self.held(&[value]).into_iter().chain(self.returned_by(value)) {
            nodes.extend(match held {
                Value::Symbol(container) | Value::Instance(container) => self.surface(container),
                Value::Module(Module::File(file)) => self.file_surface(file),
                Value::Unbound(language, name) => self.groups.group(SameName::Anywhere(language), name),
                _ => None,
            });
        }
        nodes
    }

    /// What a loader finds in a module. A name that the module imports for its own use is not there for the loader.
    pub(super) fn offered_by_name(&self, file: FileId) -> Vec<NodeId> {
        let ir = self.ir(file);
        let is_borrowed = |it: &Export| {
            it.exposure == Exposure::Open
                && matches!(ir.expr(it.expr), Expr::Import(index) if !ir.imports[index as usize].idle)
        };
        let is_front = self.registry.is_index(self.path(file)) || !self.symbols.stars(file).is_empty();
        if is_front || !ir.exports.iter().any(is_borrowed) {
            return Vec::from_iter(self.file_surface(file));
        }
        let own = ir.exports.iter().filter(|it| it.exposure != Exposure::Hidden && !is_borrowed(it));
        let values =
            own.flat_map(|it| self.evaluate(file, it.expr)).filter(|it| !matches!(it, Value::Module(_)));
        values.flat_map(|it| self.offered(it)).collect()
    }

    fn link_computed_import(&self, file: FileId, import: &ComputedImport, found: &mut Found) {
        let origin = Origin::at(self.owner_node(file, import.owner), import.line);
        let (pattern, is_anchored) = match import.specifier {
            Computed::Generated => return self.link_generated(file, origin, found),
            Computed::Glob(pattern) => (pattern, true),
            Computed::Between(ends) if is_data_file(&ends.suffix) => return,
            Computed::Between(ends) => (
                ends.pattern(),
                ends.prefix.contains(['.', '/']) && ends.prefix.contains(char::is_alphabetic),
            ),
        };
        let says_little = matches!(import.specifier, Computed::Between(ends) if ends.prefix.trim_start_matches('/').is_empty() && !ends.suffix.contains(['/', '.']));
        let matching =
            if says_little { Vec::new() } else { self.resolver(file).matching(file, import.specifier) };
        let folder = self.project.tree.folder_of(file);
        let names_a_module = if self.registry.language_of(&pattern).is_some() {
            paths::without_extension(&pattern)
        } else {
            &pattern
        }
        .contains(char::is_alphabetic);
        // A fixture is the root of a project of its own, and loads nothing of ours.
        let is_fixture = self.classifier.is_fixture(self.path(file));
        let can_reach = |target: FileId| target != file && (!is_fixture || self.facts.file(target).is_test());
        for &target in matching.iter().filter(|&&target| can_reach(target)) {
            found.add(
                origin.noting(pattern),
                if is_anchored { EdgeKind::Glob } else { EdgeKind::ComputedImport },
                self.facts.graph.file(target),
            );
            // With so little fixed, a file that is imported anyway is a likely target only if it is near.
            let is_likely = is_anchored || names_a_module || self.project.tree.folder_of(target) == folder;
            found.add_all(
                origin.noting(pattern),
                EdgeKind::Whole,
                self.module_values(target).filter(|_| is_likely),
            );
            // Where nothing loads files, it is the class that is asked for.
            found.add_all(
                origin.noting(pattern),
                EdgeKind::ComputedImport,
                self.file_surface(target).filter(|_| {
                    !self.semantics(file).loads_files && !matches!(import.specifier, Computed::Glob(_))
                }),
            );
        }
        if matching.is_empty() && !is_anchored {
            self.link_open_import(file, origin, found);
        }
    }

    /// With nothing fixed, the likely targets are in the folders that this file has paths to, or beside it.
    fn link_open_import(&self, file: FileId, origin: Origin, found: &mut Found) {
        let folder = self.project.tree.folder_of(file);
        let strings = self
            .ir(file)
            .mentions
            .iter()
            .filter(|mention| mention.form == Form::String && mention.text.contains('/'));
        let named: Vec<_> = strings
            .flat_map(|it| self.folders_named(file, &it.text))
            .filter(|it| !paths::is_within(folder, it))
            .collect();
        for (target, inside) in named.iter().flat_map(|folder| self.project.tree.under(folder)) {
            let is_direct =
                !inside.contains('/') || (inside.matches('/').count() == 1 && self.registry.is_index(inside));
            if is_direct && self.language(target) == self.language(file) {
                found.add_all(origin, EdgeKind::ComputedImport, self.module_values(target));
            }
        }
        // A tool's settings load the tool's plugins, and nothing of the project around them.
        let beside =
            (named.is_empty() && !self.classifier.is_tool_settings(self.path(file))).then_some(folder);
        let folders =
            named.iter().map(String::as_str).filter(|it| !self.project.holds_a_package(it)).chain(beside);
        found.add_all(
            origin,
            EdgeKind::ComputedImport,
            folders.filter_map(|folder| self.groups.folder(folder)),
        );
    }
}

fn is_data_file(suffix: &str) -> bool {
    [".json", ".node", ".css", ".wasm"].iter().any(|extension| suffix.ends_with(extension))
}
