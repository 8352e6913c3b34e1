//! The reasons to install a dependency that no file of the project shows.

use arrears_model::{DependencyId, EdgeKind, FileTraits, Name, PackageId, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use super::found::Stray;
use super::{Found, Linker, Origin};
use arrears_ir::classify::other_language_of;
use arrears_ir::knowledge::wildcard;
use arrears_ir::lockfile::Format;
use arrears_ir::manifest::Purpose;
use arrears_ir::project::{DependencyInfo, PackageInfo};
use arrears_ir::{Form, ImportNames, Mention};

/// Words in the name of a package that some other package finds and loads.
const PLUGIN_WORDS: &[&str] = &[
    "plugin",
    "plugins",
    "preset",
    "loader",
    "config",
    "adapter",
    "transformer",
    "reporter",
    "polyfill",
    "runtime",
    "driver",
    "theme",
    "cli",
    "addon",
    "environment",
    "resolver",
    "parser",
    "compiler",
    "binding",
    "prebuilt",
];

impl Linker<'_> {
    pub(super) fn link_dependencies(&self, found: &mut Found) {
        self.link_bundled_needs(found);
        self.link_indirect_imports(found);
        self.link_plugin_fixtures(found);
        self.link_build_variables(found);
        self.link_stated_reasons(found);
        let hoisted = FxHashSet::from_iter(
            found.edges.iter().filter(|it| it.kind == EdgeKind::Hoisted).map(|it| it.to),
        );
        let mut installed_loaders = FxHashMap::default();
        let mut peers: FxHashMap<Name, Vec<DependencyId>> = FxHashMap::default();
        let mut by_package: FxHashMap<&str, Vec<&DependencyInfo>> = FxHashMap::default();
        for dependency in self.project.dependencies.iter().filter(|it| it.purpose != Purpose::Development) {
            by_package.entry(&self.project.package(dependency.package).name).or_default().push(dependency);
        }
        for (index, host) in self.project.dependencies.iter().enumerate() {
            self.needs(host, by_package.get(host.key.as_str()).map_or(&[], Vec::as_slice))
                .into_iter()
                .for_each(|peer| peers.entry(peer).or_default().push(DependencyId::new(index)));
        }
        for (index, dependency) in
            self.project.dependencies.iter().enumerate().filter(|it| it.1.purpose != Purpose::Shared)
        {
            let node = self.facts.graph.dependency(DependencyId::new(index));
            let package = self.project.package(dependency.package);
            let from_host = |host: DependencyId| {
                Origin::at(self.facts.graph.dependency(host), self.info(host).line)
                    .noting(format!("`{}`", self.info(host).name).as_str())
            };
            let hosts = peers
                .get(&dependency.key)
                .into_iter()
                .flatten()
                .filter(|&&it| self.are_related(self.info(it).package, dependency.package));
            hosts.for_each(|&host| found.add(from_host(host), EdgeKind::Required, node));
            for framework in
                package.frameworks.iter().filter(|framework| framework.data.loads.matches(&dependency.key))
            {
                found.add(Origin::OUTSIDE.noting(framework.data.name.as_str()), EdgeKind::Required, node);
            }
            let table = self.project.knowledge.packages(package.ecosystem);
            for (pattern, loaders) in
                table.loaded_by.iter().filter(|(pattern, _)| wildcard(pattern, &dependency.key))
            {
                if loaders.lists("*") || loaders.matches("") {
                    found.add(
                        Origin::OUTSIDE.noting("any other package may load it"),
                        EdgeKind::Optional,
                        node,
                    );
                }
                let is_a_loader =
                    |it: &DependencyId| !loaders.matches("") && loaders.matches(&self.info(*it).key);
                let all = || {
                    Vec::from_iter(
                        (0..self.project.dependencies.len()).map(DependencyId::new).filter(is_a_loader),
                    )
                };
                let others = installed_loaders.entry((package.ecosystem, pattern)).or_insert_with(all);
                let host = others.iter().copied().filter(|&it| {
                    let home = self.info(it).package;
                    it.index() != index
                        && (self.are_related(home, dependency.package)
                            || self.project.package(home).root == package.root
                                && loaders.lists(&self.info(it).key)
                            || self.builds_on(dependency.package, home))
                });
                for host in host {
                    found.add(
                        from_host(host).noting(
                            format!("`{}`, which loads it once it is installed", self.info(host).name)
                                .as_str(),
                        ),
                        EdgeKind::Required,
                        node,
                    );
                }
            }
            // Where no lockfile lists peers, a name such as `sass-loader` is the only sign of one.
            if self.package_rules(package.ecosystem).is_dynamic
                && package.lockfile.is_none_or(|(_, it)| it.format == Format::Ranges || it.omits_peers)
            {
                let part = format!("-{}-", dependency.key);
                let siblings = self.project.dependencies.iter().zip((0..).map(DependencyId::new));
                let hosts = siblings.filter(|(it, _)| {
                    it.manifest == dependency.manifest
                        && it.key.len() > dependency.key.len()
                        && format!("-{}-", it.key).contains(&part)
                });
                for (host, id) in hosts {
                    found.add(
                        from_host(id).noting(format!("`{}` is named after it", host.name).as_str()),
                        EdgeKind::Optional,
                        node,
                    );
                }
            }
            if let Some(tool) = self.tool_of_scope(dependency) {
                let note = format!("the tool `{}` may load the packages of its scope", self.info(tool).name);
                found.add(from_host(tool).noting(note.as_str()), EdgeKind::Optional, node);
            }
            if let Some((kind, reason)) = self.reason_to_install(dependency, hoisted.contains(&node), found) {
                found.add(Origin::OUTSIDE.noting(reason.as_str()), kind, node);
            }
        }
    }

    /// For `@tool/part`, the `tool` beside it, if both are for development.
    fn tool_of_scope(&self, part: &DependencyInfo) -> Option<DependencyId> {
        let (scope, _) = part.key.strip_prefix('@')?.split_once('/')?;
        (part.purpose == Purpose::Development).then_some(())?;
        let is_tool = |it: &DependencyInfo| {
            it.manifest == part.manifest && it.purpose == part.purpose && it.key.as_str() == scope
        };
        self.project.dependencies.iter().position(is_tool).map(DependencyId::new)
    }

    /// A bundler copies a neighbouring package's code in, and may leave that code's imports to this one.
    fn link_bundled_needs(&self, found: &mut Found) {
        let needed: FxHashSet<_> = found.needed.iter().copied().collect();
        let mut borrowed = std::mem::take(&mut found.borrowed);
        borrowed.sort_unstable();
        borrowed.dedup();
        let mut lenders: FxHashMap<PackageId, Vec<PackageId>> = FxHashMap::default();
        let can_bundle =
            |it: &DependencyInfo| self.package_rules(self.project.package(it.package).ecosystem).is_dynamic;
        for (index, dependency) in
            self.project.dependencies.iter().enumerate().filter(|(_, it)| can_bundle(it))
        {
            let lenders = lenders.entry(dependency.package).or_insert_with(|| {
                let (mut line, mut next) = (vec![dependency.package], 0);
                while let Some(&package) = line.get(next) {
                    let direct = borrowed[borrowed.partition_point(|it| it.0 < package)..]
                        .iter()
                        .take_while(|it| it.0 == package);
                    let new: Vec<_> = direct.map(|it| it.1).filter(|it| !line.contains(it)).collect();
                    (line, next) = ([line, new].concat(), next + 1);
                }
                line.split_off(1)
            });
            if let Some(&lender) = lenders.iter().find(|&&lender| needed.contains(&(lender, dependency.key)))
            {
                let reason = format!(
                    "`{}`, whose code this package builds in, does",
                    self.project.package(lender).name
                );
                found.add(
                    Origin::OUTSIDE.noting(reason.as_str()),
                    EdgeKind::Optional,
                    self.facts.graph.dependency(DependencyId::new(index)),
                );
            }
        }
    }

    /// What a dependency expects the project to provide. `declared` is what it depends on, if it is in the workspace.
    fn needs(&self, host: &DependencyInfo, declared: &[&DependencyInfo]) -> Vec<Name> {
        let PackageInfo { lockfile, ecosystem, .. } = *self.project.package(host.package);
        let ecosystem = self.registry.ecosystem(ecosystem);
        if !ecosystem.rules().passes_on_needs {
            return Vec::new();
        }
        // A peer of anything that it brings in has to be provided as well.
        let brought =
            lockfile.filter(|_| ecosystem.rules().has_peers).into_iter().flat_map(|(_, lockfile)| {
                let names = lockfile
                    .closure(host.key)
                    .into_iter()
                    .chain(host.alias_of.into_iter().flat_map(|it| lockfile.closure(it)));
                names.filter_map(|it| lockfile.packages.get(&it))
            });
        let mut needs = Vec::from_iter(brought.flat_map(|it| &it.peers).copied());
        needs.sort_unstable();
        needs.dedup();
        // A workspace package that is bundled into this one may leave its own dependencies to it.
        needs.extend(declared.iter().filter(|it| it.package != host.package).map(|it| it.key));
        needs.extend(ecosystem.stubs_for(&host.key));
        needs
    }

    pub(super) fn are_related(&self, one: PackageId, other: PackageId) -> bool {
        let [one, other] = [one, other].map(|package| self.project.package(package));
        one.ecosystem == other.ecosystem
            && (paths::is_within(&one.root, &other.root) || paths::is_within(&other.root, &one.root))
    }

    /// Whether one package of the workspace depends on another, which may then pass on a macro of its own dependencies.
    fn builds_on(&self, user: PackageId, other: PackageId) -> bool {
        let other = self.project.package(other);
        let declarations = self.project.declarations(other.ecosystem, other.name.as_str().into());
        declarations.iter().any(|&it| self.info(it).package == user)
    }

    /// The same for compiled languages, whose packages load no plugins by name.
    fn reason_to_link(&self, dependency: &DependencyInfo, found: &Found) -> Option<(EdgeKind, String)> {
        let (package, key) = (self.project.package(dependency.package), dependency.key);
        let table = self.project.knowledge.packages(package.ecosystem);
        let (name, import_names) =
            (dependency.real_name(), self.package_rules(package.ecosystem).import_names);
        // What a member of the workspace brings in is among the other declarations.
        let is_member = |it: &DependencyInfo| {
            self.project.packages_of(package.ecosystem).any(|(_, own)| own.name == it.real_name().as_str())
        };
        let is_brought_by = |other: &DependencyInfo| match package.lockfile {
            _ if is_member(other) => false,
            Some((_, lockfile)) => {
                other.real_name() != name && lockfile.closure(other.real_name()).contains(&name)
            }
            None => other.manifest == dependency.manifest && other.key != key,
        };
        // A package is built once for the whole workspace, with every feature that anyone asks for.
        let others = || {
            let is_other = |it: &&DependencyInfo| {
                !std::ptr::eq(*it, dependency)
                    && self.project.package(it.package).ecosystem == package.ecosystem
            };
            self.project.dependencies.iter().filter(is_other)
        };
        let shares = |other: &DependencyInfo| other.real_name() == name || is_brought_by(other);
        let is_native = || {
            self.project
                .packages_of(package.ecosystem)
                .any(|(_, it)| it.name == name.as_str() && it.is_native)
        };
        let generator = paths::ancestors(&package.root)
            .filter_map(|it| self.project.package_at(package.ecosystem, it))
            .chain(self.project.all_packages().filter(|(_, it)| it.is_parent).map(|it| it.0))
            .map(|it| self.project.package(it))
            .chain(self.project.packages.iter().filter(|_| package.is_parent))
            .find_map(|it| it.generator.as_ref().filter(|_| it.ecosystem == package.ecosystem));
        if let Some(generator) = generator {
            return Some((
                EdgeKind::Optional,
                format!("the sources that `{generator}` generates may import it"),
            ));
        }
        let reason = match dependency.purpose {
            Purpose::Configures
                if others().any(|it| {
                    is_brought_by(it) || it.real_name() == name && it.purpose != Purpose::Configures
                }) =>
            {
                "it sets features or a version, which other packages then get"
            }
            _ if !dependency.drops_defaults
                && others().any(|it| it.drops_defaults && it.purpose != Purpose::Optional && shares(it)) =>
            {
                "it switches on its default features, which another dependency leaves off"
            }
            _ if package.is_parent && package.published => {
                "it is handed on to whoever inherits from this package"
            }
            _ if is_native() => "it links a native library",
            _ if table.transitive.matches(&key) => {
                "it may be listed to link a library or to switch on a feature"
            }
            _ if table.tools.matches(&key) => "it works by being built",
            Purpose::Loaded => "it is declared for the running program, or for the package's users",
            _ if import_names == ImportNames::Namespaces && !table.imports.contains_key(key.as_str()) => {
                "it may be found at run time with no import, or bring in what is"
            }
            _ => {
                return self.guessed_name(package, found).filter(|_| import_names != ImportNames::Exact);
            }
        };
        Some((EdgeKind::Optional, reason.to_owned()))
    }

    fn reason_to_install(
        &self,
        dependency: &DependencyInfo,
        is_hoisted: bool,
        found: &Found,
    ) -> Option<(EdgeKind, String)> {
        let (package, key) = (self.project.package(dependency.package), dependency.key);
        let table = self.project.knowledge.packages(package.ecosystem);
        let locked = package.lockfile.and_then(|(_, lockfile)| lockfile.packages.get(&key));
        let is_known = self.package_rules(package.ecosystem).import_names == ImportNames::Exact
            || table.plain.matches(&key)
            || table.imports.contains_key(key.as_str());
        let siblings = || {
            self.project.dependencies.iter().filter(|it| it.manifest == dependency.manifest && it.key != key)
        };
        let optional = |reason: &str| Some((EdgeKind::Optional, reason.to_owned()));

        if dependency.purpose == Purpose::Peer {
            return Some((EdgeKind::Required, "the package's list of peer dependencies".to_owned()));
        }
        if let Some((kind, reason)) =
            self.registry.ecosystem(package.ecosystem).reason_to_keep(self.project, dependency)
        {
            return Some((kind, reason.to_owned()));
        }
        if dependency.purpose == Purpose::Optional {
            return optional("it is an optional dependency, which users may ask for by name");
        }
        // Where another package relies on it, the claim is that it should move.
        if !package.is_parent && !self.has_code(package) && !is_hoisted {
            return optional("the package has no code that arrears reads, so it is there for other reasons");
        }
        if !self.package_rules(package.ecosystem).is_dynamic {
            return self.reason_to_link(dependency, found);
        }
        if dependency.purpose == Purpose::Pinned || table.transitive.matches(&key) {
            return optional("it may be listed to pin what another dependency needs");
        }
        if table.tools.matches(&key) {
            return Some((EdgeKind::Required, "the people, hooks and editors that run it".to_owned()));
        }
        // What it describes is not there.
        if self.registry.ecosystem(package.ecosystem).is_stubs(&key)
            && !self.package_rules(package.ecosystem).has_peers
        {
            return None;
        }
        if dependency.purpose == Purpose::Development
            && (!is_known || locked.is_some_and(|it| it.has_commands))
        {
            return optional("it may be a tool that people, hooks or editors run");
        }
        // Some lockfiles say only that a package has commands.
        let is_named_in_it = |it: &&Mention| {
            it.form == Form::Program && key.split(['-', '/']).any(|word| word == it.text.as_str())
        };
        let command = self.ir(dependency.manifest).mentions.iter().find(is_named_in_it);
        if let Some(command) =
            command.filter(|_| locked.is_some_and(|it| it.has_commands && it.commands.is_empty()))
        {
            return optional(&format!("it may provide the command `{}`", command.text));
        }
        let is_built =
            |(_, it): (_, &PackageInfo)| it.name == key.as_str() && it.scripts.iter().any(|it| it == "build");
        if self.project.packages_of(package.ecosystem).any(is_built) && !is_hoisted {
            return optional("it may be listed so that the workspace builds it first");
        }
        let extends = |host: &DependencyInfo| {
            key.strip_prefix(host.key.as_str()).is_some_and(|rest| rest.starts_with('-'))
        };
        let is_telling = |word| PLUGIN_WORDS.contains(&word) && (word != "parser" || key.starts_with('@'));
        if (key.split(['-', '/']).skip(1).any(is_telling) && !table.imported_plugins.matches(&key))
            || (!is_known && siblings().any(extends))
        {
            return optional("its name suggests a plugin that another package finds by itself");
        }
        let is_provided =
            |tool: &arrears_model::Tool| !self.dependencies_named(tool.at.file, &tool.name, true).is_empty();
        let may_provide = |tool: &arrears_model::Tool| {
            dependency.purpose == Purpose::Development || key.contains(tool.name.as_str())
        };
        if let Some((_, tool)) = found.tools.iter().find(|(runner, tool)| {
            self.are_related(*runner, dependency.package) && may_provide(tool) && !is_provided(tool)
        }) && locked.is_none_or(|_| package.lockfile.is_some_and(|(_, it)| it.format == Format::Ranges))
        {
            return optional(&format!("it may provide the command `{}`", tool.name));
        }
        if package.lockfile.is_some_and(|(_, it)| it.omits_peers)
            && !table.never_peers.matches(&key)
            && siblings().next().is_some()
            && !is_hoisted
        {
            return optional(
                "this kind of lockfile does not say whether another dependency needs it as a peer",
            );
        }
        self.guessed_name(package, found).filter(|_| !is_known)
    }

    fn guessed_name(&self, package: &PackageInfo, found: &Found) -> Option<(EdgeKind, String)> {
        let is_inside = |it: &&Stray| {
            self.ecosystem(it.file) == Some(package.ecosystem)
                && paths::is_within(self.path(it.file), &package.root)
        };
        found.strays.iter().find(is_inside).map(|it| (EdgeKind::GuessedName, it.name.to_string()))
    }

    /// Whether any file at or below a package is code of its ecosystem, in whatever language, or a page that its
    /// framework may compile.
    fn has_code(&self, package: &PackageInfo) -> bool {
        let has_framework = package.frameworks.iter().any(|it| !it.is_language && !it.data.entry.is_empty());
        let mut files = self.project.tree.under(&package.root);
        files.any(|(file, path)| match self.ecosystem(file) {
            Some(ecosystem) => {
                ecosystem == package.ecosystem && !self.facts.file(file).traits.contains(FileTraits::MARKER)
            }
            None if matches!(paths::extension(path), "md" | "mdx") => {
                has_framework && paths::stem(path) != "README"
            }
            None => {
                self.package_rules(package.ecosystem).other_sources.contains(&paths::extension(path))
                    && other_language_of(path).is_some()
            }
        })
    }
}
