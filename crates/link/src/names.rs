//! What one mention may be: a name, a path, a qualified name or a glob.

use arrears_model::{
    EdgeKind, FileId, FileTraits, Name, NodeId, Role, SymbolId, SymbolKind, SymbolTraits, paths,
};

use super::groups::SameName;
use super::value::Value;
use super::{Found, Linker, Origin};
use arrears_ir::classify::{self, Kind};
use arrears_ir::knowledge::glob;
use arrears_ir::resolver::Module;
use arrears_ir::{Form, spelling, text};

/// One mention, on its way to becoming edges.
pub(super) struct MentionLinker<'l, 'a> {
    pub linker: &'l Linker<'a>,
    pub file: FileId,
    pub form: Form,
    pub origin: Origin,
    /// It stands in settings or a command, where words are chosen to be understood by a tool.
    pub in_settings: bool,
    pub found: &'l mut Found,
}

impl MentionLinker<'_, '_> {
    pub fn read(&mut self, text: &str) {
        if self.form == Form::Module {
            return Vec::from_iter(self.modules_named(text)).into_iter().for_each(|it| self.load_whole(it));
        }
        if text::is_identifier(text) {
            self.name(text);
            if self.form != Form::Code {
                self.bare_module(text);
            }
            return;
        }
        let is_pointer =
            ["#/$", "#/definitions/", "#/components/schemas/"].iter().any(|it| text.starts_with(it));
        if is_pointer || (text.contains("://") && !text.starts_with("file:")) {
            return;
        }
        // It may be a path on Windows.
        if text.contains('\\') && self.path(&text.replace('\\', "/")) {
            return;
        }
        if text.contains('\\') && self.in_settings && self.namespaced_name(text) {
            return;
        }
        // Drop what a shell or a tool would substitute: `${ROOT}/a.py`, `<rootDir>/a.js`, `$HOME/a.py`.
        let path = text
            .contains(['}', '>'])
            .then(|| text.rsplit_once("}/").or(text.rsplit_once(">/")))
            .flatten()
            .filter(|_| !text.contains('*') || text.contains('>'));
        let path = path.map_or(text, |(_, rest)| rest);
        let path = path.strip_prefix('$').and_then(|it| it.split_once('/')).map_or(path, |(_, rest)| rest);
        if path.contains('*') {
            return self.glob(path);
        }
        // `name = module:function`, as entry points are written.
        self.linker_variable(path);
        let target =
            path.rsplit('=').next().filter(|_| !path.contains('?')).unwrap_or(path).trim_end_matches("()");
        if self.form != Form::EntryPoint && !self.in_settings && text::is_identifier(target) {
            return self.read(target);
        }
        if self.path(target)
            || self.qualified_name(target)
            || self.class_name(target)
            || matches!(self.form, Form::Documented | Form::Embedded)
        {
            return;
        }
        self.folders(target);
        if target.contains('/') {
            return;
        }
        match classify::kind_of(self.linker.registry, target) {
            Kind::Source(_) => {}
            // `cart.sum` may be no file.
            Kind::Inert => self.name(paths::extension(target)),
            _ if target.contains('-') && target.chars().all(|c| c == '-' || c.is_alphanumeric()) => {
                let spellings =
                    [spelling::camel_case(target), spelling::pascal_case(target), target.replace('-', "_")];
                spellings.iter().for_each(|spelled| self.name(spelled));
                self.files_with_stem(target);
            }
            _ => text::identifiers(target).for_each(|name| self.name(name)),
        }
    }

    /// A weak form weakens whatever the text would otherwise prove.
    fn add(&mut self, kind: EdgeKind, targets: impl IntoIterator<Item = NodeId>) {
        let kind = match self.form {
            // Any large file has a word such as `src`, so there too only a folder that is out of use is in doubt.
            Form::Unparsed if kind != EdgeKind::Folder => EdgeKind::Unparsed,
            Form::Documented => EdgeKind::Documented,
            Form::Embedded => EdgeKind::Spelled,
            _ => kind,
        };
        let (facts, own) = (&self.linker.facts, self.linker.facts.graph.file(self.file));
        let home = self.linker.project.tree.folder_of(self.file);
        // A page that stands beside some code describes it, and would go with it.
        let is_own_page = |it: NodeId| {
            let file = facts.file_of(it).filter(|_| kind == EdgeKind::Documented && !home.is_empty());
            // It may tell people to run a script.
            let may_be_run = |file| facts.graph.file(file) == it && !self.linker.semantics(file).is_static;
            file.is_some_and(|it| !may_be_run(it) && paths::parent(self.linker.path(it)) == home)
        };
        self.found.add_all(
            self.origin,
            kind,
            targets.into_iter().filter(|&it| it != own && !is_own_page(it)),
        );
    }

    /// A name, and the others that a toolchain or a binding derives from it.
    fn name(&mut self, name: &str) {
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
    fn bare_module(&mut self, word: &str) {
        if matches!(self.form, Form::Script | Form::EntryPoint | Form::Imported)
            && (self.path(word) || self.qualified_name(word))
        {
            return;
        }
        let linker = self.linker;
        if linker.groups.with_stem(word).is_empty() && !linker.project.tree.has_folder_named(word) {
            return;
        }
        self.folders(word);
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

    fn modules_named(&self, name: &str) -> impl Iterator<Item = FileId> {
        self.linker.resolvers_in_use().flat_map(move |(_, it)| it.modules_named(self.file, name))
    }

    fn may_name_any_file(&self) -> bool {
        // A key is a word of the tool's own, and neither a workflow nor a test's data loads a module by a word.
        let path = self.linker.path(self.file);
        let is_value = self.form != Form::Key && !path.starts_with(".github/workflows/");
        (self.in_settings && is_value && !self.linker.classifier.is_fixture(path))
            || matches!(self.form, Form::Unparsed | Form::Imported)
    }

    fn files_with_stem(&mut self, stem: &str) {
        let linker = self.linker;
        let is_package = !linker.dependencies_named(self.file, stem, false).is_empty();
        let files = linker.groups.with_stem(stem).iter().filter(|_| !is_package && self.may_name_any_file());
        let files: Vec<_> = files.map(|&file| linker.facts.graph.file(file)).collect();
        self.add(EdgeKind::Spelled, files);
    }

    fn folders(&mut self, path: &str) {
        let linker = self.linker;
        if linker.project.tree.has_folder_named(paths::file_name(path.trim_end_matches('/'))) {
            self.add(
                EdgeKind::Folder,
                linker
                    .folders_named(self.file, path)
                    .iter()
                    .filter_map(|folder| linker.groups.folder(folder)),
            );
        }
    }

    /// Says whether the text is the path of a source file.
    fn path(&mut self, text: &str) -> bool {
        let linker = self.linker;
        let (path, name) =
            text.split_once([':', '#', '?']).filter(|(path, _)| path.len() > 1).unwrap_or((text, ""));
        let has_extension = linker.registry.vocabulary.is_source_path(path);
        // In code, `/users` is far more likely a route than a file.
        let could_be_path = has_extension
            || self.form == Form::Script
            || (path.contains('/') && (self.in_settings || !path.starts_with('/')));
        let is_known_name =
            linker.registry.is_index(path) || !linker.groups.with_stem(paths::stem(path)).is_empty();
        if !could_be_path || !is_known_name {
            return false;
        }
        // Code that spells a bare `__init__.py` asks whether some folder is a package.
        if path.trim_start_matches("./").starts_with('_')
            && matches!(paths::parent(path), "" | ".")
            && linker.registry.is_index(path)
            && !self.in_settings
        {
            return has_extension;
        }

        let at = |path: &str| -> Vec<FileId> {
            let bases = paths::ancestors(linker.project.tree.folder_of(self.file))
                .filter_map(|base| paths::join(base, path));
            let files = bases.flat_map(|path| {
                let mut files =
                    Vec::from_iter(linker.resolvers.iter().flat_map(|it| it.files_at(&path, has_extension)));
                files.extend(linker.project.tree.file(&path).filter(|it| !files.contains(it)));
                files
            });
            files.filter(|&file| linker.language(file).is_some()).collect()
        };
        let mut files = at(path);
        let mut name = name.trim_start_matches(':');
        if files.is_empty() && path.starts_with(['@', '~', '#', '$']) {
            files.extend(linker.resolvers_in_use().flat_map(|(_, it)| it.files_by_alias(self.file, path)));
        }
        // A serverless handler is written `src/jobs/nightly.run`.
        if files.is_empty() && !has_extension && !paths::extension(path).is_empty() {
            let module = paths::without_extension(path);
            let extensions = linker
                .languages
                .keys()
                .flat_map(|&it| linker.registry.language(it).conventions().script_extensions);
            files = [""].iter().chain(extensions).flat_map(|it| at(&format!("{module}{it}"))).collect();
            files.sort_unstable();
            files.dedup();
            name = paths::extension(path);
            files.retain(|&file| !linker.symbols.exports(file, name.into()).is_empty());
        }
        for &file in &files {
            // What follows the path may be no name in it, but a query or the far side of a volume.
            let module = Value::Module(Module::File(file));
            // A folder is named to be written to, watched or run in, far more often than to be loaded.
            let is_folder = !has_extension && paths::stem(linker.path(file)) != paths::file_name(path);
            if is_folder
                && self.form == Form::String
                && !self.in_settings
                && linker.ir(self.file).computed_imports.is_empty()
            {
                self.add(EdgeKind::Named, [linker.facts.graph.file(file)]);
                continue;
            }
            _ = self.item(module, name) || self.item(module, "");
        }
        if files.is_empty() && has_extension {
            self.path_ending(path);
        }
        !files.is_empty() || has_extension
    }

    /// The rest of the path is computed, or belongs to a container: take the best matches for its end.
    fn path_ending(&mut self, path: &str) {
        let linker = self.linker;
        let shared = |file: &FileId| {
            let [ours, theirs] =
                [linker.path(*file), path].map(|path| paths::without_extension(path).rsplit('/'));
            ours.zip(theirs).take_while(|(a, b)| a == b).count()
        };
        let same_name = linker.groups.with_stem(linker.registry.module_stem(path));
        let same_name =
            || same_name.iter().filter(|&&file| linker.language(file) == linker.registry.language_of(path));
        let best = same_name().map(shared).max().filter(|&best| best > 0);
        let files = Vec::from_iter(same_name().copied().filter(|file| Some(shared(file)) == best));
        self.add(EdgeKind::Spelled, files.iter().map(|&file| linker.facts.graph.file(file)));
        // A test that spells the name of a file beside it loads that file.
        let loads = self.form == Form::String && linker.facts.file(self.file).is_test();
        for file in files.into_iter().filter(|&it| loads && linker.facts.file(it).is_test()) {
            self.load_whole(file);
        }
    }

    /// `shop.cart`, `shop.cart.Cart` or `shop.cart:main`. Says whether it names something of ours.
    fn qualified_name(&mut self, text: &str) -> bool {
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

    /// `App\Cart` or `App\Cart::sum`. Says whether it names something of ours.
    fn namespaced_name(&mut self, text: &str) -> bool {
        let Some((_, inner)) = text.rsplit_once('\\') else { return false };
        let mut files = Vec::from_iter(self.modules_named(text.split(':').next().unwrap_or(text)));
        files.retain(|&file| self.item(Value::Module(Module::File(file)), inner));
        !files.is_empty()
    }

    /// An option of a toolchain may set a variable.
    fn linker_variable(&mut self, text: &str) {
        let linker = self.linker;
        let setting = text.trim_start_matches('-').split('=').find(|it| it.contains('.')).unwrap_or_default();
        if self.in_settings && !linker.registry.vocabulary.is_source_path(setting) {
            linker
                .resolvers_in_use()
                .filter_map(|(_, it)| it.variable_set_by(text))
                .for_each(|it| self.exact_name(it));
        }
    }

    /// A package, or an item by its package. Says whether it names something of ours.
    fn class_name(&mut self, text: &str) -> bool {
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

    /// Links a module, or the item at a dotted path inside it. Says whether that item exists.
    fn item(&mut self, module: Value, inner: &str) -> bool {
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

    fn load_whole(&mut self, file: FileId) {
        let linker = self.linker;
        // A compiler that is given a file by its path takes all of it, private or not.
        if linker.semantics(file).is_static {
            let is_compiled_apart =
                linker.language(self.file).is_some() && !linker.resolver(file).is_built(file);
            let symbols = linker.facts.file(file).symbol_ids().filter(|_| is_compiled_apart);
            return self.add(
                EdgeKind::Whole,
                symbols.map(|it| linker.facts.graph.symbol(it)).chain(
                    linker
                        .file_surface(file)
                        .filter(|_| is_compiled_apart || linker.semantics(file).finds_subtypes),
                ),
            );
        }
        // `pyproject.toml` is most likely that file, and `shop.` the start of a name.
        let is_another_name = |text: Name| {
            linker.registry.manifest_of(&text).is_some() || !text.contains('/') && text.ends_with('.')
        };
        if self.origin.note.is_some_and(is_another_name) {
            return;
        }
        // A program in another language evaluates a script, and may then call any of its globals.
        let is_a_script = linker.semantics(file).has_classic_scripts && linker.ir(file).exports.is_empty();
        if is_a_script && linker.language(self.file).is_some_and(|it| Some(it) != linker.language(file)) {
            let globals =
                linker.facts.file(file).symbol_ids().filter(|&it| linker.facts.outwards(it).nth(1).is_none());
            return self.add(EdgeKind::Whole, globals.map(|it| linker.facts.graph.symbol(it)));
        }
        if linker.has_known_names(file) || linker.holds_settings(file) {
            return;
        }
        let is_bundled = linker
            .project
            .knowledge
            .any_lists(|data| &data.bundler_settings, paths::file_name(linker.path(self.file)));
        if is_bundled
            && linker.registry.is_index(linker.path(file))
            && linker.ir(file).traits.contains(FileTraits::REEXPORTS)
        {
            return self.bundle(file);
        }
        // A build tool may publish the file's types too; a running program has no use for them.
        let offered = linker.offered_by_name(file);
        if self.in_settings || offered.first().copied() != linker.file_surface(file) {
            return self.add(EdgeKind::Whole, offered);
        }
        let values = linker.ir(file).exports.iter().flat_map(|export| linker.evaluate(file, export.expr));
        let offered = values.filter(|it| it.symbol().is_some()).flat_map(|value| linker.offered(value));
        self.add(
            EdgeKind::Whole,
            offered.filter(|&node| linker.facts.graph.is_group(node)).chain(linker.module_values(file)),
        );
    }

    /// What the front of a bundle passes on is API for the bundle's users. A host may call what it declares itself.
    fn bundle(&mut self, file: FileId) {
        let linker = self.linker;
        let own =
            linker.ir(file).declared_exports().filter_map(|(it, _)| linker.owner_symbol(file, Some(it)));
        self.add(EdgeKind::Whole, own.flat_map(|it| linker.offered(Value::Symbol(it))));
        self.add(EdgeKind::Bundled, linker.file_surface(file).filter(|_| !linker.project.is_closed));
    }

    fn glob(&mut self, pattern: &str) {
        let linker = self.linker;
        let pattern = pattern.trim_start_matches("./");
        let (fixed, _) = pattern.split_at(pattern.find(['*', '{', '[', '?']).unwrap_or(0));
        let folder = paths::parent(fixed);
        // `src/**/*.ts` selects all of a project, as a linter's input does, and loads none of it.
        let name = paths::file_name(pattern);
        let selects_by_name = name
            .rsplit_once('.')
            .map_or(name, |(stem, _)| stem)
            .trim_end_matches(".d")
            .contains(char::is_alphabetic);
        let is_source_root = |folder| matches!(paths::file_name(folder), "src" | "lib" | "source");
        let is_blanket = !selects_by_name
            && (folder.is_empty()
                || is_source_root(folder)
                || (pattern.contains("**")
                    && (!folder.contains('/') || linker.project.holds_a_package(folder))));
        if self.form == Form::Documented || pattern.starts_with('!') || !pattern.contains('/') {
            return;
        }
        if is_blanket {
            return self.folders(folder);
        }
        let conventions = || linker.registry.languages().map(|(_, it)| it.conventions());
        let end = name.rsplit('*').next().unwrap_or_default();
        let is_for_source = !name.contains('.')
            || end == "."
            || conventions().flat_map(|it| it.extensions).any(|it| end.contains(it));
        let bases = paths::ancestors(linker.project.tree.folder_of(self.file));
        let roots: Vec<_> = bases
            .filter_map(|base| paths::join(base, folder))
            .filter(|it| is_for_source && linker.groups.folder(it).is_some())
            .collect();
        // Globs for tests are everywhere, and tests are entry points already.
        let stem = name.rsplit_once('.').map_or(name, |it| it.0);
        let mut samples = conventions().filter_map(|it| Some(format!("{stem}.{}", it.extensions.first()?)));
        if roots.is_empty() || samples.any(|it| linker.classifier.role(&it).is_test_program) {
            return;
        }
        let Ok(matcher) =
            glob(pattern[folder.len()..].trim_start_matches('/')).map(|glob| glob.compile_matcher())
        else {
            return;
        };
        let files = linker
            .project
            .tree
            .under(&roots[0])
            .filter(|&(file, inside)| linker.language(file).is_some() && matcher.is_match(inside));
        self.add(EdgeKind::Pattern, files.map(|(file, _)| linker.facts.graph.file(file)));
    }
}
