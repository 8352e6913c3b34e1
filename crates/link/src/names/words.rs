//! A mention of one word, which may be the name of an item or of a module.

use arrears_ir::Form;
use arrears_ir::resolver::Module;
use arrears_model::{EdgeKind, FileId, Name, SymbolKind, paths};

use super::MentionLinker;
use crate::groups::SameName;
use crate::value::Value;

impl MentionLinker<'_, '_> {
    /// A name, and the others that a toolchain or a binding derives from it.
    pub(super) fn name(&mut self, name: &str) {
        self.exact_name(name);
        let linker = self.linker;
        let is_code = self.form == Form::Code;
        for other in linker.resolvers_in_use().flat_map(|(_, it)| it.original_names(name, is_code)) {
            self.exact_name(&other);
        }
    }

    fn exact_name(&mut self, name: &str) {
        // Most often it is the whole mention, which has been interned.
        let known = self.origin.note.filter(|it| *it == name).or_else(|| Name::from_existing(name));
        let (linker, nodes, Some(name)) = (self.linker, &self.linker.groups, known) else { return };
        let is_code = matches!(self.form, Form::Code | Form::Unparsed);
        // In a class, the name of one of its own members is there to be looked up.
        let owner = linker.facts.graph.symbol_at(self.origin.from).filter(|_| self.form == Form::String);
        let field = owner
            .filter(|&it| linker.is_variable(it))
            .into_iter()
            .flat_map(|it| linker.facts.outwards(it).skip(1));
        let members = field.filter(|&it| linker.is_type(it)).filter_map(|it| linker.symbols.member(it, name));
        let methods = members.filter(|&it| linker.facts.symbol(it).kind == SymbolKind::Method);
        self.add(EdgeKind::Named, methods.map(|it| linker.facts.graph.symbol(it)));
        let linked = nodes.group(SameName::Linked, name).filter(|_| is_code);
        self.add(
            if self.form == Form::Code { EdgeKind::Template } else { EdgeKind::Spelled },
            nodes.group(SameName::Spelled, name).into_iter().chain(linked),
        );
        if self.form == Form::Unparsed {
            self.add(
                EdgeKind::Unparsed,
                linker
                    .languages
                    .keys()
                    .filter_map(|&it| nodes.group(SameName::Anywhere(linker.registry.runtime_of(it)), name)),
            );
        }
        let components = nodes.components(&name).into_iter().filter(|_| name.starts_with(char::is_uppercase));
        self.add(EdgeKind::Spelled, components.map(|file| self.linker.facts.graph.file(file)));
    }

    /// One word can be a module or a folder, though far more often it is just a word.
    pub(super) fn bare_module(&mut self, word: &str) {
        if matches!(self.form, Form::Script | Form::EntryPoint | Form::Imported)
            && (self.path(word) || self.qualified_name(word))
        {
            return;
        }
        let linker = self.linker;
        let is_a_tool =
            || self.form == Form::Program && linker.project.knowledge.any_lists(|data| &data.commands, word);
        if linker.groups.with_stem(word).is_empty() && !linker.project.tree.has_folder_named(word)
            || is_a_tool()
        {
            return;
        }
        if linker.project.tree.has_folder_named(word) && self.may_list_folders() {
            self.folders(word);
        }
        self.names_for_loaders(word);
        self.views(word);
        if self.may_name_any_file() {
            self.files_with_stem(word);
        } else if linker.semantics(self.file).words_name_modules
            || (self.form == Form::Key && self.in_settings)
        {
            let modules = Vec::from_iter(self.modules_named(word).map(|file| linker.facts.graph.file(file)));
            self.add(EdgeKind::Spelled, modules);
        }
    }

    /// A component runs in a browser, where no folder can be listed.
    fn may_list_folders(&self) -> bool {
        let (linker, facts) = (self.linker, &self.linker.facts);
        let is_a_component = || {
            linker.classifier.role(linker.path(self.file)).has_markup
                || facts.file(self.file).symbol_ids().any(|it| facts.symbol(it).kind == SymbolKind::Component)
        };
        !linker.ir(self.file).computed_imports.is_empty() || !is_a_component()
    }

    /// A module at the top has no dot in its name, so `gunicorn shop` finds `application` by one word.
    fn names_for_loaders(&mut self, word: &str) {
        let linker = self.linker;
        if !matches!(self.form, Form::String | Form::Argument) {
            return;
        }
        for file in Vec::from_iter(self.modules_named(word)) {
            let names = linker.resolver(file).names_for_loaders().iter();
            let values = names.flat_map(|&it| linker.member_of(Value::Module(Module::File(file)), it.into()));
            let symbols = values.filter_map(|it| it.symbol());
            self.add(EdgeKind::Whole, symbols.map(|it| linker.facts.graph.symbol(it)));
        }
    }

    /// A view that is source code is rendered by its name alone, as in `view("cart")`.
    fn views(&mut self, word: &str) {
        let linker = self.linker;
        let is_a_view = |file: &&FileId| {
            let folder = paths::file_name(paths::parent(linker.path(**file)));
            ["templates", "views"].iter().any(|it| it.eq_ignore_ascii_case(folder))
                && linker.semantics(**file).autoloads()
        };
        let views = linker.groups.with_stem(word).iter().filter(is_a_view);
        self.add(EdgeKind::Spelled, views.map(|&it| linker.facts.graph.file(it)));
    }

    fn may_name_any_file(&self) -> bool {
        // A key is a word of the tool's own, and neither a workflow nor a test's data loads a module by a word.
        let path = self.linker.path(self.file);
        let is_value = self.form != Form::Key && !path.starts_with(".github/workflows/");
        (self.in_settings && is_value && !self.linker.classifier.is_fixture(path))
            || matches!(self.form, Form::Unparsed | Form::Imported)
    }

    pub(super) fn files_with_stem(&mut self, stem: &str) {
        let linker = self.linker;
        let is_package = !linker.dependencies_named(self.file, stem, false).is_empty();
        let files = linker.groups.with_stem(stem).iter().filter(|_| !is_package && self.may_name_any_file());
        let files: Vec<_> = files.map(|&file| linker.facts.graph.file(file)).collect();
        self.add(EdgeKind::Spelled, files);
    }

    /// An option of a toolchain may set a variable.
    pub(super) fn linker_variable(&mut self, text: &str) {
        let linker = self.linker;
        let setting = text.trim_start_matches('-').split('=').find(|it| it.contains('.')).unwrap_or_default();
        if self.in_settings && !linker.registry.vocabulary.is_source_path(setting) {
            linker
                .resolvers_in_use()
                .filter_map(|(_, it)| it.variable_set_by(text))
                .for_each(|it| self.exact_name(it));
        }
    }
}
