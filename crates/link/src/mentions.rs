//! What the words in strings, settings, commands and templates may name.

use arrears_model::{EdgeKind, FileId, Location, PackageId, Role, Tool, paths};

use super::names::MentionLinker;
use super::{Found, Linker, Origin};
use arrears_ir::knowledge::wildcard;
use arrears_ir::{Export, Exposure, Form, Mention, text};

impl Linker<'_> {
    pub(super) fn link_mentions(&self, file: FileId, found: &mut Found) {
        let (path, mentions) = (self.path(file), &self.ir(file).mentions);
        if mentions.is_empty() {
            return;
        }
        let is_inert = self.project.knowledge.any_lists(|data| &data.inert_files, paths::file_name(path));
        let in_settings = self.language(file).is_none() || self.classifier.is_tool_settings(path);
        let is_config = self.registry.config_of(path).is_some();
        let is_compiled = self.resolvers_in_use().any(|(_, it)| it.compiles_examples(file));

        for mention in mentions {
            let mention = &match mention.form {
                Form::Example if is_compiled => Mention { form: Form::Code, ..*mention },
                Form::Example | Form::Parameter => continue,
                _ => *mention,
            };
            let origin = Origin::at(self.owner_node(file, mention.owner), mention.line).noting(mention.text);
            if !matches!(mention.form, Form::Documented | Form::Module)
                && (in_settings || mention.form != Form::Embedded)
            {
                self.link_dependency_mention(file, mention, origin, in_settings, found);
            }
            if matches!(mention.form, Form::String | Form::Imported | Form::Namespace)
                && mention.text.contains('.')
            {
                let anchors = self.resolvers_in_use().filter_map(|(_, it)| it.anchor(file, &mention.text));
                found.add_all(origin, EdgeKind::Maybe, anchors.map(|it| self.facts.graph.file(it)));
            }
            if in_settings {
                self.note_tool(file, mention, found);
            }
            // Settings that only select files may still load a plugin by its path, or name a JSX factory.
            let is_plugin = match is_config {
                true => mention.form == Form::Code,
                false => mention.text.starts_with("./") && !mention.text.contains('*'),
            };
            // The keys of a workflow are the words of its own format.
            let is_a_keyword = mention.form == Form::Key
                && path.starts_with(".github/workflows/")
                && !mention.text.contains(char::is_uppercase)
                && text::is_identifier(&mention.text);
            if !matches!(mention.form, Form::Package | Form::Namespace | Form::Expanded)
                && !is_a_keyword
                && (!is_inert || is_plugin)
            {
                MentionLinker { linker: self, file, form: mention.form, origin, in_settings, found }
                    .read(&mention.text);
            }
        }
    }

    /// Notes a program that no data file describes, or a setting that moves a framework's conventions.
    fn note_tool(&self, file: FileId, mention: &Mention, found: &mut Found) {
        let knowledge = self.project.knowledge;
        let tool = || Tool { name: mention.text, at: Location { file, line: mention.line } };
        if matches!(mention.form, Form::String | Form::Key | Form::Package) {
            for framework in knowledge.frameworks.iter().filter(|it| it.data.moved_by.lists(&mention.text)) {
                let package = self.project.package_at(framework.ecosystem, self.path(file));
                let has_it = |it: &PackageId| {
                    self.project.package(*it).frameworks.iter().any(|it| it.data.name == framework.data.name)
                };
                let Some(package) = package.filter(has_it) else { continue };
                found.tools.push((package, tool()));
                let origin = Origin::at(self.facts.graph.file(file), mention.line).noting(mention.text);
                let files = self.project.tree.under(&self.project.package(package).root);
                let by_convention = files
                    .filter(|(_, inside)| framework.globs().entries.iter().any(|it| it.is_match(inside)));
                found.add_all(
                    origin,
                    EdgeKind::Whole,
                    by_convention.filter_map(|(file, _)| self.file_surface(file)),
                );
            }
            self.link_other_patterns(file, mention, found);
        }
        // `COPY`, `Files.copy` and the label `:end` open a line of a script too, but are no programs.
        let is_program = mention.form == Form::Program
            && !mention.text.contains(|c: char| c.is_uppercase() || matches!(c, '.' | '$'))
            && !mention.text.starts_with(':');
        // `npx` and `pipx` take a program with its version.
        let program = mention
            .text
            .rsplit_once('@')
            .filter(|it| !it.0.is_empty())
            .map_or(mention.text.as_str(), |it| it.0);
        if !is_program || knowledge.any_lists(|data| &data.commands, program) {
            return;
        }
        // A package's own script runs it, or else it is a dependency that some other file runs.
        let is_own_script = self.sources[file.index()]
            .manifest
            .as_ref()
            .is_some_and(|it| self.package_rules(it.ecosystem).has_scripts);
        let own = self
            .facts
            .file(file)
            .package
            .filter(|&it| is_own_script && !self.runs_own_code(it, &mention.text));
        let providers =
            self.dependencies_named(file, &mention.text, true).into_iter().filter(|_| !is_own_script);
        let users = providers.map(|it| self.project.dependencies[it.index()].package);
        let users =
            users.filter(|&it| self.package_rules(self.project.package(it).ecosystem).installs_programs);
        let packages = own.into_iter().chain(users);
        found.tools.extend(packages.map(|package| (package, tool())));
    }

    /// Any pattern in the same settings may be the one that is meant, and any name in a file that it fits.
    fn link_other_patterns(&self, file: FileId, setting: &Mention, found: &mut Found) {
        let (graph, frameworks) = (&self.facts.graph, self.project.knowledge.frameworks.iter());
        for framework in frameworks.filter(|it| it.data.patterns_set_by.lists(&setting.text)) {
            let Some(package) = self.project.package_at(framework.ecosystem, self.path(file)) else {
                continue;
            };
            let words = self.ir(file).mentions.iter().map(|it| paths::file_name(it.text.as_str()));
            let patterns =
                Vec::from_iter(words.filter(|it| it.contains('*') && paths::stem(it) != "*" && *it != "**"));
            let is_any = |it: &Mention| {
                it.line >= setting.line && it.line <= setting.line + 2 && it.text.starts_with("*.")
            };
            let takes_all = self.ir(file).mentions.iter().any(is_any);
            let rules = || framework.data.entry.iter().zip(&framework.globs().entries);
            let is_taken = |&(other, inside): &(FileId, &str)| {
                self.ecosystem(other) == Some(framework.ecosystem)
                    && (takes_all
                        || rules().any(|(rule, globs)| rule.role == Role::Test && globs.is_match(inside))
                        || patterns.iter().any(|it| wildcard(it, paths::file_name(inside))))
            };
            // A pattern without `*` is a prefix.
            let fits = |pattern: &str, name: &str| name.starts_with(pattern) || wildcard(pattern, name);
            let may_be_collected = |export: &&Export| {
                export.exposure != Exposure::Hidden
                    || self.ir(file).mentions.iter().any(|it| fits(&it.text, &export.name))
            };
            let origin = Origin::at(graph.file(file), setting.line).noting(setting.text);
            for (taken, _) in self.project.tree.under(&self.project.package(package).root).filter(is_taken) {
                // A test also offers what it imports, and the code under test is not among what a runner looks for.
                let exports = self.ir(taken).exports.iter().filter(may_be_collected);
                let values = exports.flat_map(|it| self.evaluate(taken, it.expr));
                let homes = values.filter_map(|it| Some((it, self.facts.symbol(it.symbol()?).file)));
                let tests = homes.filter(|&(_, home)| home == taken || self.facts.file(home).is_test());
                found.add_all(origin, EdgeKind::Whole, tests.flat_map(|it| self.offered(it.0)));
            }
        }
    }

    fn runs_own_code(&self, package: PackageId, program: &str) -> bool {
        let package = self.project.package(package);
        let mut programs = self.project.packages_of(package.ecosystem).flat_map(|(_, it)| &it.programs);
        // `"strapi": "strapi"` runs the dependency, and not itself.
        let is_installed =
            || self.project.dependencies.iter().any(|it| paths::file_name(&it.name) == program);
        package.scripts.iter().any(|it| it == program) && !is_installed() || programs.any(|it| it == program)
    }

    /// The folders of source files that `text` may be a path to, from `file` or any folder above it.
    pub(super) fn folders_named(&self, file: FileId, text: &str) -> Vec<String> {
        if text.starts_with('/') && !text[1..].contains(char::is_alphabetic) {
            return Vec::new();
        }
        let bases = paths::ancestors(self.project.tree.folder_of(file));
        let folders = bases.filter_map(|base| paths::join(base, text));
        let found = Vec::from_iter(folders.filter(|folder| self.groups.folder(folder).is_some()));
        // It may go on from a folder that is only known at run time.
        let end = text.trim_end_matches('/');
        if found.is_empty() && end.starts_with('/') && end[1..].contains('/') {
            return self.groups.folders_ending(end);
        }
        found
    }
}
