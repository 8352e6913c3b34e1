//! What is in reach of whoever loads a file by its name.

use arrears_model::{EdgeKind, FileId, FileTraits, Name, paths};

use super::MentionLinker;
use crate::value::Value;

impl MentionLinker<'_, '_> {
    pub(super) fn load_whole(&mut self, file: FileId) {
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
}
