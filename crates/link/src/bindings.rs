//! What each import and export stands for, so that a patch can tell which of them it strands.

use arrears_model::{Binding, BindingKind, FileId, NodeId};

use super::Linker;
use super::value::Value;
use arrears_ir::resolver::Module;
use arrears_ir::{Expr, Takes, Usage};

impl Linker<'_> {
    pub(super) fn bindings(&self, file: FileId) -> Vec<Binding> {
        let ir = self.ir(file);
        let binding = |kind, line, name, values: &[Value]| Binding {
            file,
            line,
            kind,
            specifier: None,
            name,
            denotes: values.iter().flat_map(|&value| self.denoted(file, value)).collect(),
            loads: Vec::new(),
            is_type_only: false,
            is_deferred: false,
        };
        let imports = ir.imports.iter().enumerate().map(|(index, import)| {
            let resolution = &self.resolutions[file.index()][index];
            let modules = Vec::from_iter(resolution.modules.iter().map(|&it| Value::Module(it)));
            let (kind, name, values) = match import.takes {
                Takes::Name(name) => {
                    (BindingKind::Import, Some(name), &self.imported[file.index()][index][..])
                }
                Takes::Module | Takes::Nothing => (BindingKind::Import, None, &modules[..]),
                Takes::Everything => (BindingKind::Star, None, &modules[..]),
            };
            let submodules = values
                .iter()
                .filter_map(|it| if let Value::Module(Module::File(it)) = it { Some(*it) } else { None });
            // One that nothing reads is left to go with its dependency.
            let providers = self
                .providers(file, import, resolution)
                .into_iter()
                .filter(|_| import.idle && modules.is_empty());
            let own = binding(kind, import.line, name, values);
            Binding {
                denotes: own
                    .denotes
                    .into_iter()
                    .chain(providers.map(|it| self.facts.graph.dependency(it)))
                    .collect(),
                specifier: Some(import.specifier),
                is_type_only: import.type_only,
                is_deferred: import.owner.is_some(),
                loads: self.loaded_by(file, import, resolution).into_iter().chain(submodules).collect(),
                ..own
            }
        });
        // The rest of a path in an import, such as the variant in `use Colour::Red`.
        let members = ir.references.iter().filter(|it| it.usage == Usage::Imported).filter_map(|reference| {
            let name = match ir.expr(reference.expr) {
                Expr::Member(_, name) | Expr::Scoped(name) => name,
                Expr::Import(index) => match ir.imports[index as usize].takes {
                    Takes::Name(name) => name,
                    _ => return None,
                },
                _ => return None,
            };
            Some(binding(
                BindingKind::Import,
                reference.line,
                Some(name),
                &self.evaluate(file, reference.expr),
            ))
        });
        let exports = ir
            .exports
            .iter()
            .map(|it| binding(BindingKind::Export, it.line, Some(it.name), &self.evaluate(file, it.expr)));
        imports
            .chain(members)
            .chain(exports)
            .filter(|it| !it.denotes.is_empty() || !it.loads.is_empty())
            .collect()
    }

    fn denoted(&self, file: FileId, value: Value) -> Vec<NodeId> {
        let graph = &self.facts.graph;
        match value {
            Value::Symbol(symbol) => vec![graph.symbol(symbol)],
            Value::Module(Module::File(module)) => vec![graph.file(module)],
            Value::Module(Module::Package(_, package)) => {
                self.resolver(file).files_of(package).iter().map(|&it| graph.file(it)).collect()
            }
            _ => Vec::new(),
        }
    }
}
