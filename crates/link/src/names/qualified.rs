//! A mention that names an item by its module, package or namespace.

use arrears_ir::resolver::Module;
use arrears_ir::{Form, text};
use arrears_model::{EdgeKind, Name, NodeId, Role, SymbolId, SymbolTraits};

use super::MentionLinker;
use crate::value::Value;

impl MentionLinker<'_, '_> {
    /// `shop.cart`, `shop.cart.Cart` or `shop.cart:main`. Says whether it names something of ours.
    pub(super) fn qualified_name(&mut self, text: &str) -> bool {
        let linker = self.linker;
        if !text.split(['.', ':']).all(|part| part.is_empty() || text::is_identifier(part)) {
            return false;
        }
        let dotted = text.split(':').next().unwrap_or_default();
        let ends = std::iter::once(dotted.len()).chain(dotted.rmatch_indices('.').map(|(at, _)| at));
        for end in ends.filter(|&end| {
            !linker.groups.with_stem(dotted[..end].rsplit('.').next().unwrap_or_default()).is_empty()
        }) {
            let (module, name) = (&text[..end], text[end..].trim_start_matches(['.', ':']));
            let mut files: Vec<_> = self.modules_named(module).collect();
            // In another language's code, a word with a full stop ends a sentence.
            let own = linker.language(self.file).filter(|_| text.ends_with('.'));
            files.retain(|&it| own.is_none() || linker.language(it) == own);
            if self.in_settings && !name.is_empty() {
                let handlers = linker
                    .groups
                    .with_stem(module)
                    .iter()
                    .filter(|&&file| !linker.symbols.exports(file, name.into()).is_empty());
                files.extend(handlers);
            }
            // `config.json` is a file name, though there may be a module `config`.
            files.retain(|&file| self.item(Value::Module(Module::File(file)), name));
            if !files.is_empty() {
                return true;
            }
        }
        false
    }

    /// `Keys.rotate`. Where classes load themselves, that is all it takes to call a method from a console.
    pub(super) fn console_call(&mut self, text: &str) {
        let (linker, Some((holder, method))) = (self.linker, text.rsplit_once('.')) else { return };
        let class = holder.rsplit(':').next().unwrap_or(holder);
        let others = linker.resolvers_in_use().flat_map(|(_, it)| it.original_names(method, false));
        let names = others.chain([method.to_owned()]).filter_map(|it| Name::from_existing(&it));
        let methods = names.flat_map(|it| linker.layout.namesakes(it)).filter(|&&it| {
            let symbol = linker.facts.symbol(it);
            linker.semantics(symbol.file).autoloads()
                && symbol.container.is_some_and(|it| linker.facts.symbol(it).name == class)
        });
        self.add(EdgeKind::Documented, methods.map(|&it| linker.facts.graph.symbol(it)));
    }

    /// `App\Cart` or `App\Cart::sum`. Says whether it names something of ours.
    pub(super) fn namespaced_name(&mut self, text: &str) -> bool {
        let Some((_, inner)) = text.rsplit_once('\\') else { return false };
        let mut files = Vec::from_iter(self.modules_named(text.split(':').next().unwrap_or(text)));
        files.retain(|&file| self.item(Value::Module(Module::File(file)), inner));
        !files.is_empty()
    }

    /// A package, or an item by its package. Says whether it names something of ours.
    pub(super) fn class_name(&mut self, text: &str) -> bool {
        let linker = self.linker;
        linker.resolvers_in_use().any(|(language, resolver)| {
            resolver.packages_named(text).into_iter().any(|(package, inner)| {
                if !inner.is_empty() {
                    return self.item(Value::Module(Module::Package(language, package)), &inner);
                }
                let folders = resolver
                    .files_of(package)
                    .iter()
                    .take(1)
                    .map(|&file| linker.project.tree.folder_of(file));
                let folders = folders.filter_map(|folder| linker.groups.folder(folder));
                (self.form != Form::Documented).then(|| self.add(EdgeKind::Folder, folders)).is_some()
            })
        })
    }

    /// Links a module, or the item at a dotted path inside it. Says whether that item exists.
    pub(super) fn item(&mut self, module: Value, inner: &str) -> bool {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let mut values = vec![module];
        for name in text::identifiers(inner) {
            let members = values.iter().flat_map(|&value| linker.member_of(value, name.into()));
            let members: Vec<_> = members
                .filter(|it| matches!(it, Value::Symbol(_) | Value::Module(_) | Value::Outside(_)))
                .collect();
            if members.is_empty() && values == [module] {
                return false;
            }
            self.add(
                EdgeKind::Named,
                values.iter().filter_map(|value| value.symbol()).map(|it| graph.symbol(it)),
            );
            if !members.iter().any(|it| matches!(it, Value::Symbol(_) | Value::Module(_))) {
                self.name(name);
            }
            values = members;
        }
        for value in values {
            let node = match value {
                Value::Module(Module::File(file)) => graph.file(file),
                Value::Symbol(symbol) => graph.symbol(symbol),
                _ => continue,
            };
            match self.form {
                Form::EntryPoint => {
                    self.found.enter(node, Role::Production, "an entry point in the package's metadata")
                }
                Form::Script
                    if linker.language(self.file).is_none() && !linker.facts.file(self.file).is_test() =>
                {
                    self.found.enter(node, Role::Production, &format!("{} runs it", linker.path(self.file)));
                }
                Form::Script => self.add(EdgeKind::Run, [node]),
                _ => self.add(EdgeKind::Named, [node]),
            }
            match value {
                // Whoever loads a module by its name may use any name in it; an interpreter just runs it.
                Value::Module(Module::File(file))
                    if matches!(
                        self.form,
                        Form::String | Form::Key | Form::Argument | Form::Program | Form::EntryPoint
                    ) =>
                {
                    self.load_whole(file);
                }
                Value::Module(_) if matches!(self.form, Form::Unparsed | Form::Imported) => {
                    let default = linker.member_of(value, "default".into());
                    self.add(
                        EdgeKind::Named,
                        default.iter().filter_map(|it| it.symbol()).map(|it| graph.symbol(it)),
                    );
                }
                Value::Module(_) => {}
                _ if matches!(self.form, Form::Replaced | Form::Documented) => {}
                Value::Symbol(class) if let Some(hooks) = self.constructed_hooks(class) => {
                    self.add(EdgeKind::Whole, hooks)
                }
                // A class with a main method is named in order to be run.
                Value::Symbol(class)
                    if linker
                        .symbols
                        .members(class)
                        .iter()
                        .any(|&it| linker.facts.symbol(it).traits.contains(SymbolTraits::ENTRY)) => {}
                _ => self.add(
                    EdgeKind::Whole,
                    linker.offered(value).into_iter().filter(|&offered| offered != node),
                ),
            }
        }
        true
    }

    /// The members of a class that may be called, if a framework of its package reads this file only to construct it.
    fn constructed_hooks(&self, class: SymbolId) -> Option<Vec<NodeId>> {
        let linker = self.linker;
        let package = linker.facts.file(linker.facts.symbol(class).file).package;
        let mut frameworks = package.into_iter().flat_map(|it| &linker.project.package(it).frameworks);
        let reader = frameworks.find(|it| it.data.constructing_files.matches(linker.path(self.file)))?;
        let members = linker.hierarchy.line(class).flat_map(|it| linker.symbols.members(it));
        let hooks =
            members.filter(|&&it| reader.data.constructed_hooks.matches(&linker.facts.symbol(it).name));
        Some(hooks.map(|&it| linker.facts.graph.symbol(it)).collect())
    }
}
