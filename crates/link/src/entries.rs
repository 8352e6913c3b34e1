//! Entry points that a file's own path or text gives away.

use arrears_model::{
    DependencyId, EdgeKind, FileId, FileTraits, Gap, Location, Name, NodeId, Role, SymbolKind, Tool, paths,
};

use super::{Found, Linker, Origin};
use arrears_ir::knowledge::{EntryRule, Framework};
use arrears_ir::manifest::Purpose;
use arrears_ir::{Export, Exposure, SelfEntry};

impl Linker<'_> {
    pub(super) fn link_entries(&self, file: FileId, found: &mut Found) {
        let (info, ir, path) = (self.facts.file(file), self.ir(file), self.path(file));
        let node = self.facts.graph.file(file);
        let role = |role| if info.is_test() { Role::Test } else { role };
        if let Some(problem) =
            ir.problem.as_ref().filter(|_| self.sources[file.index()].consumer_only.is_none())
        {
            found.gaps.push(Gap {
                file: path.to_owned(),
                line: problem.line,
                reason: problem.reason.clone(),
            });
        }
        let Some(surface) = self.file_surface(file) else {
            if info.traits.contains(FileTraits::SEARCHED) {
                found.enter(node, role(Role::Support), "a file that is not source code");
            }
            return;
        };

        if !info.is_subject() && (self.resolver(file).is_built(file) || !self.classifier.is_fixture(path)) {
            let reason = self.sources[file.index()].consumer_only.unwrap_or("a file that is not reported on");
            // The uses that a sample or generated code makes of other files are in the graph.
            let is_seen = self.sources[file.index()].consumer_only.is_some() && ir.problem.is_none();
            found.enter(
                self.module_values(file).filter(|_| is_seen).unwrap_or(surface),
                role(Role::Support),
                reason,
            );
        }
        if self.repository.overrides.entry.matches(path) {
            found.enter(surface, role(Role::Production), "`entry` in arrears.toml");
        }
        match ir.entry {
            Some(SelfEntry::Program) => {
                found.enter(node, role(Role::Production), "a main function, a main guard or a shebang")
            }
            Some(SelfEntry::Ambient) => found.enter(node, role(Role::Support), "it declares globals"),
            Some(SelfEntry::Notebook) => found.enter(node, role(Role::Production), "a notebook"),
            Some(SelfEntry::Toolchain) => found.enter(node, role(Role::Support), "the toolchain reads it"),
            Some(SelfEntry::Tests) => found.enter(surface, Role::Test, "a test"),
            None => {}
        }
        let by_name = self.classifier.role(path);
        if let Some(reason) = by_name.entry {
            found.enter(node, role(Role::Production), reason);
        }
        if by_name.is_test_program {
            found.enter(surface, Role::Test, "a test");
        }
        if self.classifier.is_tool_settings(path) {
            found.enter(surface, role(Role::Support), "a tool's settings");
        }
        // In a test folder, a file that runs code and exports nothing is a test, whatever its name.
        if info.is_test()
            && self.semantics(file).has_classic_scripts
            && info.traits.contains(FileTraits::SCRIPT)
        {
            found.enter(surface, Role::Test, "a test");
        }

        for (framework, rule) in self.entry_rules(file) {
            self.enter_by_convention(file, rule, role(rule.role), &framework.data.name, found);
        }
    }

    fn entry_rules(&self, file: FileId) -> impl Iterator<Item = (&Framework, &EntryRule)> {
        let package = self.facts.file(file).package.map(|package| self.project.package(package));
        package.into_iter().flat_map(move |package| {
            let inside = paths::relative_to(self.path(file), &package.root).unwrap_or_default();
            package.frameworks.iter().filter(|framework| !framework.data.entry.is_empty()).flat_map(
                move |&framework| {
                    let rules = framework.data.entry.iter().zip(&framework.globs().entries);
                    rules
                        .filter(move |(_, globs)| globs.is_match(inside))
                        .map(move |(rule, _)| (framework, rule))
                },
            )
        })
    }

    pub(super) fn holds_settings(&self, file: FileId) -> bool {
        self.path(file).contains("settings") && self.entry_rules(file).any(|(_, rule)| rule.holds_settings)
    }

    /// Whether a framework says which names are read from the file, so that loading it raises no doubt.
    pub(super) fn has_known_names(&self, file: FileId) -> bool {
        self.entry_rules(file).any(|(framework, rule)| {
            !framework.is_language && rule.names.as_ref().is_some_and(|it| !it.is_empty())
        })
    }

    fn enter_by_convention(
        &self,
        file: FileId,
        rule: &EntryRule,
        role: Role,
        framework: &str,
        found: &mut Found,
    ) {
        let graph = &self.facts.graph;
        found.enter(graph.file(file), role, framework);
        let origin = Origin::at(graph.file(file), 0).noting(framework);
        if rule.holds_settings && self.symbols.stars(file).is_empty() {
            return found.add_all(origin, EdgeKind::Hook, self.settings_in(file, framework));
        }
        let Some(names) = &rule.names else {
            return found.add_all(origin, EdgeKind::Hook, self.file_surface(file));
        };
        let is_own =
            |export: &&Export| !self.semantics(file).is_static || export.exposure != Exposure::Hidden;
        // The names may also arrive through star imports, as settings often do.
        let (mut sources, mut values) = (vec![file], Vec::new());
        for next in 0.. {
            let Some(&source) = sources.get(next) else { break };
            let exports = self.ir(source).exports.iter().filter(is_own).filter(|it| names.matches(&it.name));
            values.extend(exports.flat_map(|export| self.evaluate(source, export.expr)));
            let stars = self.symbols.stars(source).iter().filter(|_| !self.semantics(file).is_static);
            for other in stars.flat_map(|&it| self.resolutions[source.index()][it as usize].files()) {
                sources.extend((!sources.contains(&other)).then_some(other));
            }
        }
        for value in values {
            let Some(symbol) = value.symbol().filter(|&it| self.is_type(it)) else {
                found.add_all(origin, EdgeKind::Hook, self.offered(value));
                continue;
            };
            found.add(origin, EdgeKind::Hook, graph.symbol(symbol));
            for class in self.hierarchy.line(symbol) {
                let called = self
                    .symbols
                    .members(class)
                    .iter()
                    .filter(|&&it| rule.members.matches(&self.facts.symbol(it).name));
                found.add_all(origin, EdgeKind::Hook, called.map(|&member| graph.symbol(member)));
            }
        }
    }

    /// What a framework or a library may read from a module of settings. A function is none, unless it is named so.
    fn settings_in(&self, file: FileId, framework: &str) -> Vec<NodeId> {
        let is_upper = |name: &Name| !name.contains(char::is_lowercase);
        let exports = self.ir(file).exports.iter().filter(|it| it.exposure != Exposure::Hidden);
        let is_known =
            |it: &_| self.is_known_framework(framework.into()) && !self.has_unknown_dependency(*it);
        let unread = self.ecosystem(file).filter(is_known).map(|ecosystem| {
            self.unread_settings(ecosystem, exports.clone().map(|it| it.name).filter(is_upper).collect())
        });
        let mut nodes = Vec::new();
        for export in exports.filter(|it| unread.as_ref().is_none_or(|all| !all.contains(&it.name))) {
            let is_setting =
                |it| is_upper(&export.name) || self.facts.symbol(it).kind != SymbolKind::Function;
            let values = self.evaluate(file, export.expr).into_iter();
            nodes.extend(
                values.filter(|it| it.symbol().is_some_and(is_setting)).flat_map(|it| self.offered(it)),
            );
        }
        nodes
    }

    /// A framework that the program starts by itself shows by its settings, as `@relay/core` does by `relayrc.ts`.
    pub(super) fn note_embedded_frameworks(&self, found: &mut Found) {
        for dependency in self.project.dependencies.iter().filter(|it| it.purpose == Purpose::Runtime) {
            let package = self.project.package(dependency.package);
            let vendor = dependency.key.trim_start_matches('@').split('/').next().unwrap_or_default();
            let stem = format!("{}rc", vendor.trim_end_matches("js"));
            let mut settings = self.groups.with_stem(&stem).iter().copied();
            let file = settings.find(|&it| self.project.tree.folder_of(it) == package.root);
            let tool = |file| Tool { name: dependency.name, at: Location { file, line: 1 } };
            found.tools.extend(file.map(|it| (dependency.package, tool(it))));
        }
    }

    /// Links are not read through, so whoever uses a file by its other name goes unseen.
    pub(super) fn link_symbolic_links(&self, found: &mut Found) {
        let mut targets: Vec<_> = self.repository.link_targets.iter().collect();
        targets.sort();
        for target in targets {
            let files =
                self.project.tree.starting_with(target).filter(|(_, path)| paths::is_within(path, target));
            found.add_all(
                Origin::OUTSIDE.noting("a symbolic link"),
                EdgeKind::Whole,
                files.filter_map(|(file, _)| self.file_surface(file)),
            );
            let Some((_, inside)) = target.rsplit_once("node_modules/") else { continue };
            let all = self.project.dependencies.iter().zip((0..).map(DependencyId::new));
            let linked = all
                .filter(|it| paths::is_within(inside, &it.0.name))
                .map(|it| self.facts.graph.dependency(it.1));
            found.add_all(Origin::OUTSIDE.noting("a symbolic link"), EdgeKind::Required, linked);
        }
    }
}
