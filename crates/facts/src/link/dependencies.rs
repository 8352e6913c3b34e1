//! What uses each declared dependency: imports, commands, settings and other dependencies.

use arrears_model::{DependencyId, Ecosystem, FileId, Name, PackageId, Via, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Found, Linker, Origin};
use crate::knowledge::wildcard;
use crate::manifest::Purpose;
use crate::project::{DependencyInfo, Project};
use crate::resolver::Resolution;
use crate::spelling;
use crate::typescript::split_package;
use crate::unit::{Form, Mention};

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

/// Every spelling under which a dependency can be asked for.
#[derive(Default)]
pub struct Aliases {
    imports: FxHashMap<(Ecosystem, Name), Vec<DependencyId>>,
    /// Package and import names, which mean something in any string.
    names: FxHashMap<Name, Vec<DependencyId>>,
    /// Programs and shortened names, which do so only in settings and commands.
    words: FxHashMap<Name, Vec<DependencyId>>,
}

impl Aliases {
    pub fn new(project: &Project) -> Self {
        let mut aliases = Self::default();
        for (index, dependency) in project.dependencies.iter().enumerate() {
            let (id, package) = (DependencyId::new(index), project.package(dependency.package));
            let table = project.knowledge.packages(package.ecosystem);
            let imports = import_names(project, dependency);
            imports
                .iter()
                .for_each(|&name| aliases.imports.entry((package.ecosystem, name)).or_default().push(id));
            let names = imports
                .into_iter()
                .chain([dependency.key])
                .filter(|name| !dependency.key.starts_with("@types/") || *name == dependency.key);
            names.for_each(|name| aliases.names.entry(name).or_default().push(id));

            let listed = table
                .commands
                .get(dependency.key.as_str())
                .into_iter()
                .flatten()
                .map(|name| Name::from(name));
            let locked = package.lockfile.and_then(|(_, lockfile)| lockfile.packages.get(&dependency.key));
            let workspace = project
                .packages
                .iter()
                .filter(|it| it.name == dependency.key.as_str())
                .flat_map(|it| &it.npm.bins);
            let short = table.short_names.iter().filter_map(|pattern| {
                let (before, after) = pattern.split_once("{}")?;
                dependency.key.strip_prefix(before)?.strip_suffix(after)
            });
            let unscoped =
                dependency.key.rsplit('/').next().filter(|_| dependency.key.starts_with("@types/"));
            let words = listed
                .chain(locked.into_iter().flat_map(|locked| locked.commands.iter().copied()))
                .chain(workspace.map(|(name, _)| Name::from(name)))
                .chain(short.chain(unscoped).map(Name::from));
            words.for_each(|word| aliases.words.entry(word).or_default().push(id));
        }
        aliases
    }
}

fn import_names(project: &Project, dependency: &DependencyInfo) -> Vec<Name> {
    let key = dependency.key;
    let names: Vec<String> = match project.package(dependency.package).ecosystem {
        // `@types/babel__core` describes `@babel/core`.
        Ecosystem::Npm => match key.strip_prefix("@types/") {
            Some(described) if described.contains("__") => {
                vec![key.to_string(), format!("@{}", described.replace("__", "/"))]
            }
            Some(described) => vec![key.to_string(), described.to_owned()],
            None => vec![key.to_string()],
        },
        Ecosystem::Pypi => match project.knowledge.packages(Ecosystem::Pypi).imports.get(key.as_str()) {
            Some(known) => known.iter().map(|name| top_module(name)).collect(),
            None => {
                let bare = ["python-", "django-", "py"].iter().find_map(|prefix| key.strip_prefix(prefix));
                let guesses =
                    [Some(key.as_str()), bare, key.strip_suffix("-python"), key.strip_suffix("-py")];
                let dotted = dependency.name.split_once('.').map(|(namespace, _)| namespace.to_lowercase());
                guesses
                    .into_iter()
                    .flatten()
                    .flat_map(|it| [it.replace('-', "_"), it.replace('-', "")])
                    .chain(dotted)
                    .collect()
            }
        },
    };
    let mut names: Vec<_> = names.iter().map(|name| Name::from(name)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn top_module(specifier: &str) -> String {
    specifier.split('.').next().unwrap_or_default().to_lowercase()
}

type Dependencies = SmallVec<[DependencyId; 2]>;

impl Linker<'_> {
    fn info(&self, dependency: DependencyId) -> &DependencyInfo {
        &self.project.dependencies[dependency.index()]
    }

    /// Those of the candidates whose package holds the file.
    fn visible(&self, file: FileId, candidates: &[DependencyId]) -> Dependencies {
        let holds = |it: &DependencyId| {
            paths::is_within(self.path(file), &self.project.package(self.info(*it).package).root)
        };
        candidates.iter().copied().filter(holds).collect()
    }

    pub(super) fn link_package(
        &self,
        file: FileId,
        origin: Origin,
        resolution: &Resolution,
        found: &mut Found,
    ) {
        let (Some(ecosystem), Some(specifier)) = (self.ecosystem(file), resolution.package) else { return };
        let name = match ecosystem {
            Ecosystem::Npm => specifier,
            Ecosystem::Pypi => Name::from(&top_module(&specifier)),
        };
        if ecosystem == Ecosystem::Npm && !resolution.modules.is_empty() && !self.facts.file(file).is_test() {
            found.imported_packages.push((file, name));
        }
        if let Some(own) = self
            .facts
            .file(file)
            .package
            .filter(|_| resolution.modules.is_empty() && !self.facts.file(file).is_test())
        {
            found.needed.push((own, name));
        }
        let candidates = self.aliases.imports.get(&(ecosystem, name)).map_or(&[][..], Vec::as_slice);
        if candidates.is_empty() && resolution.modules.is_empty() && ecosystem == Ecosystem::Pypi {
            found.strays.push((file, name));
        }
        let visible = self.visible(file, candidates);
        let is_declared = visible.iter().any(|&it| !self.info(it).key.starts_with("@types/"));
        let node = |dependency: &DependencyId| self.facts.graph.dependency(*dependency);
        found.add_all(origin, Via::Load, visible.iter().map(node));
        if !is_declared {
            // Installers put a workspace's packages side by side, so another package's declaration serves.
            let via = if ecosystem == Ecosystem::Npm && resolution.modules.is_empty() {
                Via::Hoisted
            } else {
                Via::Load
            };
            found.add_all(
                origin.noting(name),
                via,
                candidates.iter().filter(|it| !visible.contains(it)).map(node),
            );
        }
    }

    pub(super) fn dependencies_named(&self, file: FileId, text: &str, in_settings: bool) -> Dependencies {
        let text = text
            .rsplit("node_modules/")
            .next()
            .unwrap_or(text)
            .trim_start_matches("plugin:")
            .trim_start_matches('~');
        let package = split_package(text).0;
        let first_word =
            text.split(['.', ':', '+', '[', '=', '<', '>', '/', '!', '?']).next().unwrap_or(text);
        // `name@1.0` gives a version, and `name:build` a target.
        let versionless = package
            .match_indices(['@', ':'])
            .find(|&(at, _)| at > 0)
            .map_or(package, |(at, _)| &package[..at]);
        let lowered = first_word
            .contains(|c: char| c.is_ascii_uppercase() || c == '_')
            .then(|| [first_word.to_lowercase(), spelling::distribution(first_word)]);
        let mut spellings: SmallVec<[&str; 6]> =
            SmallVec::from_slice(&[text, package, first_word, versionless]);
        spellings.dedup();
        spellings.extend(lowered.iter().flatten().map(String::as_str));

        let mut candidates = Dependencies::new();
        for name in spellings.into_iter().filter_map(Name::from_existing) {
            candidates.extend(self.aliases.names.get(&name).into_iter().flatten().copied());
            candidates
                .extend(self.aliases.words.get(&name).filter(|_| in_settings).into_iter().flatten().copied());
        }
        candidates.sort_unstable();
        candidates.dedup();
        // A file at the root, such as a CI workflow, may speak for any package.
        Some(self.visible(file, &candidates)).filter(|visible| !visible.is_empty()).unwrap_or(candidates)
    }

    pub(super) fn link_dependency_mention(
        &self,
        file: FileId,
        mention: &Mention,
        origin: Origin,
        in_settings: bool,
        found: &mut Found,
    ) {
        let via = match mention.form {
            _ if self.project.dependencies.is_empty() => return,
            Form::Program => Via::Program,
            Form::Unparsed => Via::Unparsed,
            Form::Package if mention.line == 0 => Via::Load,
            Form::Package | Form::Script | Form::Argument | Form::Imported => Via::Named,
            Form::String if in_settings => Via::Named,
            _ => Via::Spelled,
        };
        let is_command = in_settings || mention.form != Form::String;
        let named = self.dependencies_named(file, &mention.text, is_command && mention.form != Form::Code);
        found.add_all(origin, via, named.into_iter().map(|it| self.facts.graph.dependency(it)));
    }

    /// The reasons to install a dependency that no file of the project shows.
    pub(super) fn link_dependencies(&self, found: &mut Found) {
        self.link_bundled_needs(found);
        let mut peers: FxHashMap<Name, Vec<DependencyId>> = FxHashMap::default();
        for (index, host) in self.project.dependencies.iter().enumerate() {
            self.needs(host)
                .into_iter()
                .for_each(|peer| peers.entry(peer).or_default().push(DependencyId::new(index)));
        }
        for (index, dependency) in self.project.dependencies.iter().enumerate() {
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
            hosts.for_each(|&host| found.add(from_host(host), Via::Required, node));
            for framework in
                package.frameworks.iter().filter(|framework| framework.data.loads.matches(&dependency.key))
            {
                found.add(Origin::OUTSIDE.noting(framework.data.name.as_str()), Via::Required, node);
            }
            let table = self.project.knowledge.packages(package.ecosystem);
            for (_, loaders) in
                table.loaded_by.iter().filter(|(pattern, _)| wildcard(pattern, &dependency.key))
            {
                if loaders.lists("*") || loaders.matches("") {
                    found.add(Origin::OUTSIDE.noting("any other package may load it"), Via::Optional, node);
                }
                let others = (0..self.project.dependencies.len())
                    .map(DependencyId::new)
                    .filter(|&it| it.index() != index && !loaders.matches(""));
                let host = others.filter(|&it| {
                    loaders.matches(&self.info(it).key)
                        && self.are_related(self.info(it).package, dependency.package)
                });
                for host in host {
                    found.add(
                        from_host(host).noting(format!("`{}` may load it", self.info(host).name).as_str()),
                        Via::Optional,
                        node,
                    );
                }
            }
            // Where no lockfile lists peers, a name such as `sass-loader` is the only sign of one.
            if package.lockfile.is_none_or(|(_, it)| it.manager == "yarn") {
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
                        Via::Optional,
                        node,
                    );
                }
            }
            match self.reason_to_install(dependency, found) {
                Some((via, reason)) => found.add(Origin::OUTSIDE.noting(reason.as_str()), via, node),
                None => continue,
            }
        }
    }

    /// A bundler copies a neighbouring package's code in, and may leave that code's imports to this one.
    fn link_bundled_needs(&self, found: &mut Found) {
        let needed: FxHashSet<_> = found.needed.iter().copied().collect();
        let mut borrowed = std::mem::take(&mut found.borrowed);
        borrowed.sort_unstable();
        borrowed.dedup();
        let mut lenders: FxHashMap<PackageId, Vec<PackageId>> = FxHashMap::default();
        for (index, dependency) in self.project.dependencies.iter().enumerate() {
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
                    Via::Optional,
                    self.facts.graph.dependency(DependencyId::new(index)),
                );
            }
        }
    }

    /// What a dependency expects the project to provide.
    fn needs(&self, host: &DependencyInfo) -> Vec<Name> {
        let lockfile = self.project.package(host.package).lockfile;
        let mut needs: Vec<Name> = lockfile
            .and_then(|(_, it)| it.packages.get(&host.key))
            .map(|it| it.peers.clone())
            .unwrap_or_default();
        // A workspace package that is bundled into this one may leave its own dependencies to it.
        let workspace = self
            .project
            .dependencies
            .iter()
            .filter(|it| it.package != host.package && it.purpose != Purpose::Development);
        needs.extend(
            workspace
                .filter(|it| self.project.package(it.package).name == host.key.as_str())
                .map(|it| it.key),
        );
        needs.push(Name::from(&format!("@types/{}", host.key.trim_start_matches('@').replace('/', "__"))));
        needs
    }

    fn are_related(&self, one: PackageId, other: PackageId) -> bool {
        let [one, other] = [one, other].map(|package| self.project.package(package));
        one.ecosystem == other.ecosystem
            && (paths::is_within(&one.root, &other.root) || paths::is_within(&other.root, &one.root))
    }

    fn reason_to_install(&self, dependency: &DependencyInfo, found: &Found) -> Option<(Via, String)> {
        let (package, key) = (self.project.package(dependency.package), dependency.key);
        let table = self.project.knowledge.packages(package.ecosystem);
        let locked = package.lockfile.and_then(|(_, lockfile)| lockfile.packages.get(&key));
        let is_known = package.ecosystem == Ecosystem::Npm
            || table.plain.matches(&key)
            || table.imports.contains_key(key.as_str());
        let siblings = || {
            self.project.dependencies.iter().filter(|it| it.manifest == dependency.manifest && it.key != key)
        };
        let optional = |reason: &str| Some((Via::Optional, reason.to_owned()));

        if dependency.purpose == Purpose::Peer {
            return Some((Via::Required, "the package's list of peer dependencies".to_owned()));
        }
        if key == "tslib"
            && self.sources.iter().any(|it| it.tsconfig.as_ref().is_some_and(|config| config.imports_helpers))
        {
            return Some((Via::Required, "the compiler option importHelpers".to_owned()));
        }
        if dependency.purpose == Purpose::Optional {
            return optional("it is an optional dependency, which users may ask for by name");
        }
        let is_frozen = || {
            package.ecosystem == Ecosystem::Pypi
                && siblings().filter(|it| table.transitive.matches(&it.key)).count() >= 3
        };
        if dependency.purpose == Purpose::Pinned || table.transitive.matches(&key) || is_frozen() {
            return optional("it may be listed to pin what another dependency needs");
        }
        if table.tools.matches(&key)
            || (dependency.purpose == Purpose::Development
                && (!is_known || locked.is_some_and(|it| it.has_commands)))
        {
            return optional("it may be a tool that people, hooks or editors run");
        }
        let described = import_names(self.project, dependency).into_iter().find(|name| *name != key);
        if key.starts_with("@types/")
            && !described.is_some_and(|name| self.project.declares(Ecosystem::Npm, &name))
        {
            return optional("the compiler loads it unasked, and it may declare globals");
        }
        let extends = |host: &DependencyInfo| {
            key.strip_prefix(host.key.as_str()).is_some_and(|rest| rest.starts_with('-'))
        };
        if key
            .split(['-', '/'])
            .skip(1)
            .any(|word| PLUGIN_WORDS.contains(&word) && (word != "parser" || key.starts_with('@')))
            || (!is_known && siblings().any(extends))
        {
            return optional("its name suggests a plugin that another package finds by itself");
        }
        let is_provided =
            |tool: &arrears_model::Tool| !self.dependencies_named(tool.at.file, &tool.name, true).is_empty();
        if let Some((_, tool)) = found
            .tools
            .iter()
            .find(|(runner, tool)| self.are_related(*runner, dependency.package) && !is_provided(tool))
            && dependency.purpose == Purpose::Development
            && locked.is_none_or(|_| package.lockfile.is_some_and(|(_, it)| it.manager == "yarn"))
        {
            return optional(&format!("it may provide the command `{}`", tool.name));
        }
        let stray = found
            .strays
            .iter()
            .find(|(file, _)| !is_known && paths::is_within(self.path(*file), &package.root));
        stray.map(|(_, name)| (Via::GuessedName, name.to_string()))
    }
}
