//! What one mention may be: a name, a path, a qualified name or a glob.

mod files;
mod loading;
mod qualified;
mod words;

use arrears_ir::classify::{self, Kind};
use arrears_ir::{Form, spelling, text};
use arrears_model::{EdgeKind, FileId, NodeId, paths};

use super::{Found, Linker, Origin};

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
        if self.form == Form::Documented {
            self.console_call(target);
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

    fn modules_named(&self, name: &str) -> impl Iterator<Item = FileId> {
        self.linker.resolvers_in_use().flat_map(move |(_, it)| it.modules_named(self.file, name))
    }
}
