//! What a file loads, and what it offers.

use arrears_model::{FileId, FileTraits, Gap, NodeId, SymbolKind, Via, paths};
use smallvec::SmallVec;

use super::evaluate::Value;
use super::{Found, Linker, Origin};
use crate::resolver::{Module, Resolution};
use crate::unit::{Computed, ComputedImport, Exposure, Form, Import, Takes};

impl Linker<'_> {
    pub(super) fn resolve_specifiers(&self, file: FileId) -> Vec<Resolution> {
        let imports = &self.unit(file).imports;
        let mut resolutions: Vec<Resolution> = Vec::with_capacity(imports.len());
        for (index, import) in imports.iter().enumerate() {
            resolutions.push(match resolutions.last() {
                Some(same) if imports[index - 1].specifier == import.specifier => same.clone(),
                _ => self.resolver(file).resolve(file, &import.specifier),
            });
        }
        resolutions
    }

    pub(super) fn link_imports(&self, file: FileId, found: &mut Found) {
        let (unit, graph) = (self.unit(file), &self.facts.graph);
        let Some(surface) = self.file_surface(file) else { return };
        found.join(surface, Via::Part, graph.file(file));
        self.resolver(file)
            .companions(file)
            .into_iter()
            .for_each(|it| found.join(graph.file(file), Via::Load, graph.file(it)));

        for (index, import) in unit.imports.iter().enumerate() {
            let origin = Origin::at(self.owner_node(file, import.owner), import.line);
            let resolution = &self.resolutions[file.index()][index];
            let previous = index.checked_sub(1).map(|before| &unit.imports[before]);
            if previous.is_none_or(|it| (it.specifier, it.owner) != (import.specifier, import.owner)) {
                found.add_all(origin, Via::Load, resolution.files().map(|it| graph.file(it)));
                self.link_package(file, origin, resolution, found);
                self.link_missing(file, import, resolution, found);
            }
            // An import that binds nothing of use is there for its own sake.
            let via = if import.idle { Via::Use } else { Via::Import };
            for value in &self.imported[file.index()][index] {
                match *value {
                    Value::Symbol(symbol) => found.add(origin, via, graph.symbol(symbol)),
                    Value::Module(Module::File(module)) if import.takes == Takes::Everything => {
                        found.add_all(Origin::at(surface, 0), Via::Includes, self.file_surface(module));
                    }
                    Value::Module(Module::File(module)) if import.idle => {
                        found.add(origin, Via::Use, graph.file(module))
                    }
                    Value::Module(Module::File(module)) if matches!(import.takes, Takes::Name(_)) => {
                        found.add(origin, Via::Load, graph.file(module));
                    }
                    _ => {}
                }
            }
        }

        for export in &unit.exports {
            let values = self.evaluate(file, export.term);
            let is_offered = |value: &&Value| match export.exposure {
                Exposure::Hidden => false,
                Exposure::Open => !matches!(value, Value::Module(_)),
                Exposure::Declared => true,
            };
            found.add_all(
                Origin::at(surface, 0),
                Via::Includes,
                values.iter().filter(is_offered).flat_map(|&it| self.offered(it)),
            );
            let listed = values.iter().filter_map(|value| value.symbol()).filter(|_| export.line > 0);
            found.add_all(
                Origin::at(graph.file(file), export.line),
                Via::Import,
                listed.map(|it| graph.symbol(it)),
            );
        }
        // A script with no exports offers its globals.
        if unit.exports.is_empty() {
            let globals = self.facts.file(file).symbol_ids().filter(|&it| {
                self.facts.symbol(it).container.is_none()
                    && self.facts.symbol(it).visibility == arrears_model::Visibility::Public
            });
            found.add_all(
                Origin::at(surface, 0),
                Via::Includes,
                globals.flat_map(|it| self.offered(Value::Symbol(it))),
            );
        }
        unit.computed_imports.iter().for_each(|import| self.link_computed_import(file, import, found));
    }

    /// What someone who holds a value can reach: the item, and the members of its type.
    pub(super) fn offered(&self, value: Value) -> SmallVec<[NodeId; 2]> {
        let mut nodes = SmallVec::from_iter(value.symbol().map(|symbol| self.facts.graph.symbol(symbol)));
        let is_function = value.symbol().is_some_and(|it| self.facts.symbol(it).kind == SymbolKind::Function);
        let result = value
            .symbol()
            .filter(|_| is_function)
            .map(|it| self.evaluate(self.facts.symbol(it).file, self.declaration(it).value));
        for held in self.held(&[value]).into_iter().chain(result.into_iter().flatten()) {
            nodes.extend(match held {
                Value::Symbol(container) | Value::Instance(container) => self.surface(container),
                Value::Module(Module::File(file)) => self.file_surface(file),
                Value::Unbound(name) => self.nodes.group(super::nodes::Namesakes::Anywhere, name),
                _ => None,
            });
        }
        nodes
    }

    fn link_missing(&self, file: FileId, import: &Import, resolution: &Resolution, found: &mut Found) {
        if !resolution.missing || import.optional || !self.facts.file(file).is_subject() {
            return;
        }
        let reason = format!("imports `{}`, which is not in the repository", import.specifier);
        found.gaps.push(Gap { file: self.path(file).to_owned(), line: Some(import.line), reason });
        // It is probably generated, and generated code may import anything in its package.
        let package = self.facts.file(file).package.filter(|_| !self.facts.file(file).is_test());
        let origin = Origin::at(self.owner_node(file, import.owner), import.line).noting(import.specifier);
        found.add_all(
            origin,
            Via::MissingModule,
            package.and_then(|it| self.nodes.folder(&self.project.package(it).root)),
        );
    }

    fn link_computed_import(&self, file: FileId, import: &ComputedImport, found: &mut Found) {
        let origin = Origin::at(self.owner_node(file, import.owner), import.line);
        let (pattern, is_anchored) = match import.specifier {
            Computed::Glob(pattern) => (pattern, true),
            Computed::Between(ends) => (
                ends.pattern(),
                ends.prefix.contains(['.', '/']) && ends.prefix != "./" && ends.prefix != "../",
            ),
        };
        let is_open = matches!(import.specifier, Computed::Between(ends) if ends.is_open());
        let matching =
            if is_open { Vec::new() } else { self.resolver(file).matching(file, import.specifier) };
        for &target in matching.iter().filter(|&&target| target != file) {
            found.add(
                origin.noting(pattern),
                if is_anchored { Via::Glob } else { Via::ComputedImport },
                self.facts.graph.file(target),
            );
            found.add_all(origin.noting(pattern), Via::Whole, self.file_surface(target));
        }
        if !matching.is_empty() || is_anchored {
            return;
        }
        // With nothing fixed, the likely targets are in the folders that this file names, or beside it.
        let folder = self.project.tree.folder_of(file);
        let strings = self.unit(file).mentions.iter().filter(|mention| mention.form == Form::String);
        let named: Vec<_> = strings
            .flat_map(|it| self.folders_named(file, &it.text))
            .filter(|it| !paths::is_within(folder, it))
            .collect();
        for (target, _) in named.iter().flat_map(|folder| self.project.tree.under(folder)) {
            if self.language(target) == self.language(file)
                && !self.facts.file(target).traits.contains(FileTraits::TEST)
            {
                found.add_all(origin, Via::ComputedImport, self.file_surface(target));
            }
        }
        if named.is_empty() {
            found.add_all(origin, Via::ComputedImport, self.nodes.folder(folder));
        }
    }
}
