//! What uses each declared dependency: imports, commands and settings.

use arrears_model::{DependencyId, Ecosystem, EdgeKind, FileId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::found::Stray;
use super::{Found, Linker, Origin};
use crate::ir::{Form, Import, Mention, Takes};
use crate::project::{DependencyInfo, Project, top_module};
use crate::read::Source;
use crate::resolver::Resolution;
use crate::spelling;
use crate::typescript::split_package;

/// Every spelling under which a dependency can be asked for.
#[derive(Default)]
pub struct Aliases {
    /// Those in which there are any.
    ecosystems: FxHashSet<Ecosystem>,
    imports: FxHashMap<(Ecosystem, Name), Vec<DependencyId>>,
    /// Package and import names, which mean something in any string.
    names: FxHashMap<&'static str, Vec<DependencyId>>,
    /// Programs and shortened names, which do so only in settings and commands.
    words: FxHashMap<&'static str, Vec<DependencyId>>,
}

impl Aliases {
    pub fn new(project: &Project, sources: &[Source]) -> Self {
        let mut aliases = Self::default();
        // A module of the same build is imported by the packages that its files declare.
        let mut provided: FxHashMap<&str, FxHashSet<Name>> = FxHashMap::default();
        for ((_, path), source) in project.tree.files().zip(sources) {
            if let Some((name, module)) =
                source.ir.namespace.and_then(|name| Some((name, project.package_at(Ecosystem::Maven, path)?)))
            {
                provided.entry(&project.package(module).name).or_default().insert(name);
            }
        }
        for (index, dependency) in project.dependencies.iter().enumerate() {
            let (id, package) = (DependencyId::new(index), project.package(dependency.package));
            aliases.ecosystems.insert(package.ecosystem);
            let table = project.knowledge.packages(package.ecosystem);
            let mut imports = project.import_names(dependency);
            imports.extend(provided.get(dependency.name.as_str()).into_iter().flatten());
            imports
                .iter()
                .for_each(|&name| aliases.imports.entry((package.ecosystem, name)).or_default().push(id));
            let names = imports
                .into_iter()
                .chain([dependency.key])
                .chain((package.ecosystem == Ecosystem::Maven).then_some(dependency.name))
                .filter(|name| !dependency.key.starts_with("@types/") || *name == dependency.key);
            names.for_each(|name| aliases.names.entry(name.as_str()).or_default().push(id));

            let listed = table.commands.get(dependency.key.as_str()).into_iter().flatten().map(Name::from);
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
            words.for_each(|word| aliases.words.entry(word.as_str()).or_default().push(id));
        }
        aliases
    }

    fn importable_as(&self, ecosystem: Ecosystem, name: Name) -> Dependencies {
        let separator = match ecosystem {
            Ecosystem::Go => '/',
            Ecosystem::Maven => '.',
            _ => '\0',
        };
        let starts = name.match_indices(separator).filter_map(|(at, _)| Name::from_existing(&name[..at]));
        starts
            .chain([name])
            .filter_map(|start| self.imports.get(&(ecosystem, start)))
            .flatten()
            .copied()
            .collect()
    }
}

type Dependencies = SmallVec<[DependencyId; 2]>;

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
        if ecosystem != Ecosystem::Pypi {
            return self.aliases.importable_as(ecosystem, specifier);
        }
        let mut providers = self.aliases.importable_as(ecosystem, Name::from(&top_module(&specifier)));
        // The parts of a namespace are named after their modules: `llama-index-core` has `llama_index.core`.
        let taken = if let Takes::Name(name) = import.takes { name.as_str() } else { "" };
        let path = spelling::distribution(&format!("{specifier}.{taken}"));
        for key in path
            .match_indices('-')
            .map(|(at, _)| &path[..at])
            .chain([&*path])
            .skip(1)
            .filter_map(Name::from_existing)
        {
            providers.extend(
                self.project
                    .declarations(ecosystem, key)
                    .iter()
                    .copied()
                    .filter(|it| !providers.contains(it))
                    .collect::<Dependencies>(),
            );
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
        let name = match ecosystem {
            Ecosystem::Pypi => Name::from(&top_module(&specifier)),
            _ => specifier,
        };
        if ecosystem == Ecosystem::Npm && !resolution.modules.is_empty() && !self.facts.file(file).is_test() {
            found.imported_packages.insert(name);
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
        let parts = import
            .specifier
            .split('/')
            .skip(1)
            .filter(|_| ecosystem == Ecosystem::Npm && resolution.modules.is_empty());
        for part in parts.filter_map(Name::from_existing) {
            let named = self.visible(file, self.project.declarations(ecosystem, part));
            let reason = format!("`{}` is named after it", import.specifier);
            found.add_all(
                origin.noting(reason.as_str()),
                EdgeKind::Optional,
                named.iter().map(|&it| self.facts.graph.dependency(it)),
            );
        }
        let mut visible = self.visible(file, &candidates);
        // Of the modules that an import starts with, the longest provides it.
        let longest =
            visible.iter().map(|&it| self.info(it).key.len()).max().filter(|_| ecosystem == Ecosystem::Go);
        visible.retain(|it| longest.is_none_or(|longest| self.info(*it).key.len() == longest));
        // An artifact's packages may be guessed from its group, and a parent need not stand above its modules.
        let is_declared = ecosystem != Ecosystem::Maven
            && visible.iter().any(|&it| !self.info(it).key.starts_with("@types/"));
        let is_declared = is_declared || self.declares_each(&visible, &candidates);
        let node = |dependency: &DependencyId| self.facts.graph.dependency(*dependency);
        found.add_all(origin, EdgeKind::Load, visible.iter().map(node));
        // Cargo gives a package only what it declares itself.
        if !is_declared
            && (ecosystem != Ecosystem::Cargo
                || !self.resolver(file).is_built(file)
                || self.is_shared_source(file))
        {
            // Installers put a workspace's packages side by side, so another package's declaration serves.
            let kind = if ecosystem == Ecosystem::Npm && resolution.modules.is_empty() {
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

    /// Whether a crate in some other package compiles the file.
    fn is_shared_source(&self, file: FileId) -> bool {
        let mut roots = self.rust.modules.place(file).into_iter().flat_map(|place| &place.roots);
        roots.any(|&root| self.facts.file(root).package != self.facts.file(file).package)
    }

    pub(super) fn dependencies_named(&self, file: FileId, text: &str, in_settings: bool) -> Dependencies {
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
            .then(|| [first_word.to_lowercase(), spelling::distribution(first_word)]);
        let mut spellings: SmallVec<[&str; 6]> =
            SmallVec::from_slice(&[text, package, first_word, versionless]);
        spellings.dedup();
        spellings.extend(lowered.iter().flatten().map(String::as_str));

        let mut candidates = Dependencies::new();
        for name in spellings {
            candidates.extend(self.aliases.names.get(name).into_iter().flatten().copied());
            candidates
                .extend(self.aliases.words.get(name).filter(|_| in_settings).into_iter().flatten().copied());
        }
        // A path or a qualified name may go on past the module or the package.
        for ecosystem in [Ecosystem::Go, Ecosystem::Maven] {
            if self.aliases.ecosystems.contains(&ecosystem) && text.contains('.') {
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
                let named = self.aliases.importable_as(Ecosystem::Cargo, mention.text).into_iter();
                return found.add_all(
                    origin,
                    EdgeKind::Named,
                    named.map(|it| self.facts.graph.dependency(it)),
                );
            }
            Form::Program => EdgeKind::Program,
            Form::Unparsed => EdgeKind::Unparsed,
            Form::Package if mention.line == 0 => EdgeKind::Load,
            Form::Package | Form::Script | Form::Argument | Form::Imported => EdgeKind::Named,
            Form::String if in_settings => EdgeKind::Named,
            _ => EdgeKind::Spelled,
        };
        let is_command = in_settings || mention.form != Form::String;
        let named = self.dependencies_named(file, &mention.text, is_command && mention.form != Form::Code);
        found.add_all(origin, kind, named.into_iter().map(|it| self.facts.graph.dependency(it)));
    }
}
