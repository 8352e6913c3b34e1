//! A mention that is the path of a file or a folder, or a glob.

use arrears_ir::Form;
use arrears_ir::knowledge::{glob, without_groups};
use arrears_ir::resolver::Module;
use arrears_model::{EdgeKind, FileId, paths};

use super::MentionLinker;
use crate::value::Value;

fn is_source_root(folder: &str) -> bool {
    matches!(paths::file_name(folder), "src" | "lib" | "source")
        || paths::parent(folder).ends_with("src/main")
}

impl MentionLinker<'_, '_> {
    pub(super) fn folders(&mut self, path: &str) {
        let linker = self.linker;
        if linker.project.tree.has_folder_named(paths::file_name(path.trim_end_matches('/'))) {
            self.add(
                EdgeKind::Folder,
                linker
                    .folders_named(self.file, path)
                    .iter()
                    .filter_map(|folder| linker.groups.folder(folder)),
            );
            if linker
                .project
                .knowledge
                .any_lists(|data| &data.offering_files, paths::file_name(linker.path(self.file)))
            {
                let folders = linker.folders_named(self.file, path);
                let files = folders
                    .iter()
                    .flat_map(|it| linker.project.tree.under(it))
                    .filter(|it| !it.1.contains('/'));
                self.add(EdgeKind::Whole, files.filter_map(|it| linker.file_surface(it.0)));
            }
        }
    }

    /// Says whether the text is the path of a source file.
    pub(super) fn path(&mut self, text: &str) -> bool {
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
            let is_in_code = self.form == Form::String
                && !self.in_settings
                && linker.ir(self.file).computed_imports.is_empty();
            let is_a_project = is_source_root(path)
                && linker.language(self.file).is_none()
                && matches!(self.form, Form::String | Form::Argument)
                && linker.registry.is_index(linker.path(file))
                && linker.ir(file).declared_exports().next().is_none();
            if is_folder && (is_in_code || is_a_project) {
                self.add(EdgeKind::Named, [linker.facts.graph.file(file)]);
                continue;
            }
            _ = self.item(module, name) || self.item(module, "");
        }
        if files.is_empty() && has_extension {
            self.path_ending(path);
        } else if files.is_empty()
            && (path.starts_with("./") || path.starts_with('/') && !paths::parent(&path[1..]).is_empty())
            && linker.classifier.is_tool_settings(linker.path(self.file))
        {
            self.moved_module(path.trim_start_matches('.'));
        } else if files.is_empty() && path.starts_with('.') && text.contains('#') {
            // A generator copies `../models#User` into its output, from whose folder the path then starts.
            self.moved_module(&format!("/{}", path.trim_start_matches(['.', '/'])));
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
        // With a folder's name too, it is as good as the whole path.
        if let ([file], Some(2..), Form::String) = (&files[..], best, self.form) {
            self.item(Value::Module(Module::File(*file)), "");
            return;
        }
        self.add(EdgeKind::Spelled, files.iter().map(|&file| linker.facts.graph.file(file)));
        // A test that spells the name of a file beside it loads that file.
        let loads = self.form == Form::String && linker.facts.file(self.file).is_test();
        for file in files.into_iter().filter(|&it| loads && linker.facts.file(it).is_test()) {
            self.load_whole(file);
        }
    }

    /// A build may copy a tool's settings to another folder, from which their relative paths then start.
    /// An alias may replace only the end of a path.
    fn moved_module(&mut self, end: &str) {
        let linker = self.linker;
        let files = linker.groups.with_stem(linker.registry.module_stem(end)).iter();
        let files = files.filter(|&&it| paths::without_extension(linker.path(it)).ends_with(end));
        for &file in files {
            self.add(EdgeKind::Spelled, [linker.facts.graph.file(file)]);
            self.load_whole(file);
        }
    }

    pub(super) fn glob(&mut self, pattern: &str) {
        let linker = self.linker;
        let plain = without_groups(pattern);
        let pattern = plain.trim_start_matches("./");
        let (fixed, _) = pattern.split_at(pattern.find(['*', '{', '[', '?']).unwrap_or(0));
        let folder = paths::parent(fixed);
        // `src/**/*.ts` selects all of a project, as a linter's input does, and loads none of it.
        let name = paths::file_name(pattern);
        let selects_by_name = name
            .rsplit_once('.')
            .map_or(name, |(stem, _)| stem)
            .trim_end_matches(".d")
            .contains(char::is_alphabetic);
        let is_blanket = !selects_by_name
            && (folder.is_empty()
                || is_source_root(folder)
                || (pattern.contains("**")
                    && (!folder.contains('/') || linker.project.holds_a_package(folder))));
        // In compiled code, `/resources/**` is a route.
        let is_a_route = pattern.starts_with('/') && linker.semantics(self.file).is_static;
        if self.form == Form::Documented || is_a_route || pattern.starts_with('!') || !pattern.contains('/') {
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
