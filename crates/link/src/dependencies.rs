//! What uses each declared dependency: imports, commands and settings.

use arrears_model::{DependencyId, EcosystemId, EdgeKind, FileId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::found::Stray;
use super::{Found, Linker, Origin};
use arrears_ir::manifest::Purpose;
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{Form, Import, ImportNames, Mention, Registry, Takes, Undeclared};

use arrears_ir::resolver::Resolution;
use arrears_ir::spelling;
use arrears_ir::spelling::split_package;

const ASSETS: &[&str] = &["css", "js", "mjs", "scss", "svg", "wasm", "woff2"];

/// Every spelling under which a dependency can be asked for.
#[derive(Default)]
pub struct Aliases {
    /// For each ecosystem that has dependencies, what an import may go on after.
    separators: std::collections::BTreeMap<EcosystemId, char>,
    imports: FxHashMap<(EcosystemId, Name), Vec<DependencyId>>,
    /// Package and import names, which mean something in any string.
    names: FxHashMap<&'static str, Vec<DependencyId>>,
    /// Programs and shortened names, which do so only in settings and commands.
    words: FxHashMap<&'static str, Vec<DependencyId>>,
    pub(super) first_words: FxHashMap<&'static str, Vec<DependencyId>>,
    /// By what comes before the slash in a name.
    pub(super) scopes: FxHashMap<&'static str, Vec<DependencyId>>,
}

impl Aliases {
    pub fn new(registry: &Registry, project: &Project) -> Self {
        let mut aliases = Self::default();
        let by_namespace = |it| registry.ecosystem(it).rules().import_names == ImportNames::Namespaces;
        // A module of the same build is imported by the packages that its files declare.
        let mut provided: FxHashMap<&str, FxHashSet<Name>> = FxHashMap::default();
        for ((_, path), source) in project.tree.files().zip(project.sources) {
            if let Some((name, module)) = source.ir.namespace.zip(
                source
                    .language
                    .map(|it| registry.ecosystem_of(it))
                    .filter(|&it| by_namespace(it))
                    .and_then(|it| project.package_at(it, path)),
            ) {
                provided.entry(&project.package(module).name).or_default().insert(name);
            }
        }
        for (index, dependency) in
            project.dependencies.iter().enumerate().filter(|it| it.1.purpose != Purpose::Shared)
        {
            let (id, package) = (DependencyId::new(index), project.package(dependency.package));
            let ecosystem = registry.ecosystem(package.ecosystem);
            aliases.separators.extend(ecosystem.rules().separator.map(|it| (package.ecosystem, it)));
            let is_stubs = ecosystem.is_stubs(&dependency.key);
            let table = project.knowledge.packages(package.ecosystem);
            let mut imports = dependency.import_names.clone();
            imports.extend(provided.get(dependency.name.as_str()).into_iter().flatten());
            imports
                .iter()
                .for_each(|&name| aliases.imports.entry((package.ecosystem, name)).or_default().push(id));
            let names = imports
                .into_iter()
                .chain([dependency.key])
                .chain(by_namespace(package.ecosystem).then_some(dependency.name))
                .filter(|name| !is_stubs || *name == dependency.key);
            names.for_each(|name| aliases.names.entry(name.as_str()).or_default().push(id));
            let first_word = dependency.key.as_str().split('-').find(|it| *it != "python");
            first_word.into_iter().for_each(|it| aliases.first_words.entry(it).or_default().push(id));
            if let Some((scope, _)) = dependency.key.as_str().split_once('/') {
                aliases.scopes.entry(scope).or_default().push(id);
            }

            let listed = table.commands.get(dependency.key.as_str()).into_iter().flatten().map(Name::from);
            let locked = package.lockfile.and_then(|(_, lockfile)| lockfile.packages.get(&dependency.key));
            let workspace = project
                .packages
                .iter()
                .filter(|it| it.name == dependency.key.as_str())
                .flat_map(|it| &it.programs);
            let short = table.short_names.iter().filter_map(|pattern| {
                let (before, after) = pattern.split_once("{}")?;
                dependency.key.strip_prefix(before)?.strip_suffix(after)
            });
            let unscoped = dependency.key.rsplit('/').next().filter(|_| is_stubs);
            let words = listed
                .chain(locked.into_iter().flat_map(|locked| locked.commands.iter().copied()))
                .chain(workspace.map(Name::from))
                .chain(short.chain(unscoped).map(Name::from));
            words.for_each(|word| aliases.words.entry(word.as_str()).or_default().push(id));
        }
        aliases
    }

    fn importable_as(&self, ecosystem: EcosystemId, name: Name) -> Dependencies {
        let separator = self.separators.get(&ecosystem).copied().unwrap_or('\0');
        let starts = name.match_indices(separator).filter_map(|(at, _)| Name::from_existing(&name[..at]));
        starts
            .chain([name])
            .filter_map(|start| self.imports.get(&(ecosystem, start)))
            .flatten()
            .copied()
            .collect()
    }
}

pub(super) type Dependencies = SmallVec<[DependencyId; 2]>;

impl Linker<'_> {
    pub(super) fn info(&self, dependency: DependencyId) -> &DependencyInfo {
        &self.project.dependencies[dependency.index()]
    }

    /// Those of the candidates whose package holds the file.
    pub(super) fn visible(&self, file: FileId, candidates: &[DependencyId]) -> Dependencies {
        let holds = |it: &DependencyId| {
            paths::is_within(self.path(file), &self.project.package(self.info(*it).package).root)
        };
        candidates.iter().copied().filter(holds).collect()
    }

    /// Whether each of the candidates has a declaration among the visible ones.
    fn declares_each(&self, visible: &[DependencyId], candidates: &[DependencyId]) -> bool {
        candidates.iter().all(|&it| {
            !self.project.package(self.info(it).package).is_parent
                && visible.iter().any(|&own| self.info(own).key == self.info(it).key)
        })
    }

    /// The dependencies, of any package, that could provide what an import asks for.
    pub(super) fn providers(&self, file: FileId, import: &Import, resolution: &Resolution) -> Dependencies {
        let (Some(ecosystem), Some(specifier)) = (self.ecosystem(file), resolution.package) else {
            return Dependencies::new();
        };
        let registered = self.registry.ecosystem(ecosystem);
        let mut providers = self.aliases.importable_as(ecosystem, registered.imported_name(specifier));
        let taken = if let Takes::Name(name) = import.takes { Some(name) } else { None };
        for &named in registered
            .keys_in_import(&specifier, taken)
            .into_iter()
            .flat_map(|it| self.project.declarations(ecosystem, it))
        {
            providers.extend((!providers.contains(&named)).then_some(named));
        }
        providers
    }

    pub(super) fn link_package(
        &self,
        file: FileId,
        origin: Origin,
        import: &Import,
        resolution: &Resolution,
        found: &mut Found,
    ) {
        let (Some(ecosystem), Some(specifier)) = (self.ecosystem(file), resolution.package) else { return };
        let registered = self.registry.ecosystem(ecosystem);
        let (name, rules) = (registered.imported_name(specifier), registered.rules());
        if !resolution.modules.is_empty() && !self.facts.file(file).is_test() {
            found.imported_packages.insert((ecosystem, name));
        }
        if let Some(own) = self
            .facts
            .file(file)
            .package
            .filter(|_| resolution.modules.is_empty() && !self.facts.file(file).is_test())
        {
            found.needed.push((own, name));
        }
        let candidates = self.providers(file, import, resolution);
        if candidates.is_empty() && resolution.modules.is_empty() && import.takes != Takes::Nothing {
            found.strays.push(Stray { file, origin, name, is_optional: import.optional });
        }
        // `zustand/middleware/immer` is the part of one package that needs another.
        let parts =
            import.specifier.split('/').skip(1).filter(|_| rules.has_peers && resolution.modules.is_empty());
        for part in parts.filter_map(Name::from_existing) {
            let named = self.visible(file, self.project.declarations(ecosystem, part));
            let reason = format!("`{}` is named after it", import.specifier);
            found.add_all(
                origin.noting(reason.as_str()),
                EdgeKind::Optional,
                named.iter().map(|&it| self.facts.graph.dependency(it)),
            );
        }
        if rules.is_dynamic && rules.import_names != ImportNames::Exact && resolution.modules.is_empty() {
            self.link_needs_of_a_module(file, origin, import, &candidates, found);
        }
        let mut visible = self.visible(file, &candidates);
        // Of the modules that an import starts with, the longest provides it.
        let longest = visible
            .iter()
            .map(|&it| self.info(it).key.len())
            .max()
            .filter(|_| rules.import_names == ImportNames::Exact && rules.separator.is_some());
        visible.retain(|it| longest.is_none_or(|longest| self.info(*it).key.len() == longest));
        // An artifact's packages may be guessed from its group, and a parent need not stand above its modules.
        let is_declared = rules.import_names != ImportNames::Namespaces
            && visible.iter().any(|&it| !registered.is_stubs(&self.info(it).key));
        let is_declared = is_declared || self.declares_each(&visible, &candidates);
        let node = |dependency: &DependencyId| self.facts.graph.dependency(*dependency);
        found.add_all(origin, EdgeKind::Load, visible.iter().map(node));
        if is_declared && rules.is_dynamic && candidates.len() > visible.len() {
            let supplied = self.supplied_by_dependents(file, &visible, &candidates);
            found.add_all(origin, EdgeKind::Load, supplied.iter().map(node));
        }

        if !is_declared
            && (rules.undeclared != Undeclared::Unavailable
                || !self.resolver(file).is_built(file)
                || self.is_shared_source(file))
        {
            // Installers put a workspace's packages side by side, so another package's declaration serves.
            let kind = if rules.undeclared == Undeclared::Hoisted && resolution.modules.is_empty() {
                EdgeKind::Hoisted
            } else {
                EdgeKind::Load
            };
            found.add_all(
                origin.noting(name),
                kind,
                candidates.iter().filter(|it| !visible.contains(it)).map(node),
            );
        }
    }

    /// What a package declares outside its own manifest, as in the Gemfile beside a gemspec, is not installed with
    /// it. So the packages that depend on it must declare that themselves.
    fn supplied_by_dependents(
        &self,
        file: FileId,
        visible: &[DependencyId],
        candidates: &[DependencyId],
    ) -> Dependencies {
        let facts = self.facts.file(file);
        let package = facts.package.filter(|_| !facts.is_test()).map(|it| self.project.package(it));
        let is_passed_on = |&it: &DependencyId| {
            self.sources[self.info(it).manifest.index()].manifest.as_ref().is_some_and(|it| it.importable)
        };
        let Some(package) = package.filter(|_| !visible.iter().any(is_passed_on)) else {
            return Dependencies::new();
        };
        let dependents = self.project.declarations(package.ecosystem, package.name.as_str().into());
        let is_of_a_dependent =
            |&it: &DependencyId| dependents.iter().any(|&on| self.info(on).package == self.info(it).package);
        candidates.iter().copied().filter(is_of_a_dependent).collect()
    }

    /// Whether a build of some other package compiles the file.
    fn is_shared_source(&self, file: FileId) -> bool {
        self.resolver(file)
            .roots_of(file)
            .iter()
            .any(|&root| self.facts.file(root).package != self.facts.file(file).package)
    }

    pub(super) fn dependencies_named(&self, file: FileId, text: &str, in_settings: bool) -> Dependencies {
        let is_unheard_of = || {
            !(self.aliases.names.contains_key(text) || in_settings && self.aliases.words.contains_key(text))
        };
        // Most are one plain word, which has no other spelling.
        if text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-')
            && is_unheard_of()
        {
            return Dependencies::new();
        }
        if text.contains("node_modules\\") {
            return self.dependencies_named(file, &text.replace("\\\\", "/").replace('\\', "/"), in_settings);
        }
        let installed =
            text.contains('/').then(|| text.rsplit("node_modules/").next()).flatten().unwrap_or(text);
        let text = installed.strip_prefix("plugin:").unwrap_or(installed).trim_start_matches('~');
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
            .then(|| [first_word.to_lowercase(), spelling::kebab_case(first_word)]);
        let mut spellings: SmallVec<[&str; 6]> =
            SmallVec::from_slice(&[text, package, first_word, versionless]);
        spellings.dedup();
        let as_written = spellings.len();
        spellings.extend(lowered.iter().flatten().map(String::as_str));

        let mut candidates = Dependencies::new();
        for (position, name) in spellings.into_iter().enumerate() {
            candidates.extend(self.aliases.names.get(name).into_iter().flatten().copied());
            candidates.extend(
                self.aliases
                    .words
                    .get(name)
                    .filter(|_| in_settings && position < as_written)
                    .into_iter()
                    .flatten()
                    .copied(),
            );
        }
        // A path or a qualified name may go on past the module or the package.
        for &ecosystem in self.aliases.separators.keys() {
            if text.contains('.') {
                candidates.extend(
                    self.aliases.importable_as(ecosystem, text.split('@').next().unwrap_or(text).into()),
                );
            }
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
        let kind = match mention.form {
            _ if self.project.dependencies.is_empty() => return,
            Form::Expanded => {
                let named = self
                    .ecosystem(file)
                    .into_iter()
                    .flat_map(|it| self.aliases.importable_as(it, mention.text));
                return found.add_all(
                    origin,
                    EdgeKind::Named,
                    named.map(|it| self.facts.graph.dependency(it)),
                );
            }
            Form::Program => EdgeKind::Program,
            Form::Unparsed => EdgeKind::Unparsed,
            Form::Package if mention.line == 0 => EdgeKind::Load,
            Form::Package | Form::Namespace | Form::Script | Form::Argument | Form::Imported => {
                EdgeKind::Named
            }
            Form::String | Form::Key if in_settings => EdgeKind::Named,
            Form::Replaced => EdgeKind::Named,
            Form::String if mention.text.contains("node_modules/") => EdgeKind::Named,
            // A framework's settings list what it is to load.
            Form::String if self.holds_settings(file) => EdgeKind::Named,
            _ => EdgeKind::Spelled,
        };
        let is_command = in_settings || mention.form != Form::String;
        let named = self.dependencies_named(file, &mention.text, is_command && mention.form != Form::Code);
        found.add_all(origin, kind, named.into_iter().map(|it| self.facts.graph.dependency(it)));
        let mut served = self.dependencies_served(file, &mention.text);
        served.extend(self.dependencies_of_scope(file, &mention.text));
        found.add_all(
            origin,
            EdgeKind::Spelled,
            served.into_iter().map(|it| self.facts.graph.dependency(it)),
        );
    }

    /// A server may offer installed packages under a folder of its own, as in `static/chart.js/dist/chart.min.js`.
    fn dependencies_served(&self, file: FileId, path: &str) -> Dependencies {
        let is_asset =
            path.contains('/') && !path.contains("://") && ASSETS.contains(&paths::extension(path));
        let inner = path.match_indices('/').filter(|_| is_asset).map(|(at, _)| &path[at + 1..]);
        let packages = inner.filter(|it| it.contains('/')).map(|it| split_package(it).0);
        let named = packages.flat_map(|name| {
            self.dependencies_named(file, name, false)
                .into_iter()
                .filter(move |&it| self.info(it).name == name)
        });
        named.collect()
    }
}
