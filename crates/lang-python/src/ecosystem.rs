//! Python's distributions.

use arrears_ir::edit::Cuts;
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Declared, Manifest, Reader};
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageFile, PackageRules, PackageView, Problem, Tree,
    Undeclared, spelling,
};
use arrears_model::{
    Commands, EcosystemId, EcosystemProfile, EdgeKind, FileFact, Name, PackageId, RangeReach, paths,
};

use arrears_ir::json;
use arrears_ir::manifest::cuts::{self, TomlLayout};

use crate::manifest;
use crate::requirement::{self, requirement_name};

/// Folders beside a package that are not installed with it.
const NOT_SHIPPED: &[&str] =
    &["docs", "doc", "scripts", "script", "tools", "bin", "ci", "extras", "contrib", "utils"];

pub struct Pypi;

impl Ecosystem for Pypi {
    fn name(&self) -> &'static str {
        "pypi"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile {
            install_folder: Some(".venv"),
            installs_project: true,
            name_is_import_path: false,
        }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &["uv.lock", "poetry.lock"],
            unread_lockfiles: &["Pipfile.lock", "pdm.lock", "pylock.toml", "requirements.lock"],
            is_dynamic: true,
            submodules_stand_alone: false,
            build_scripts: &[],
            has_peers: false,
            installs_programs: true,
            has_scripts: false,
            passes_on_needs: true,
            import_names: ImportNames::Guessed,
            separator: None,
            undeclared: Undeclared::Shared,
            build_variables: None,
            other_sources: &[],
            pins_can_catch_up: false,
        }
    }

    fn package_table(&self) -> &'static str {
        include_str!("../data/packages.toml")
    }

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind> {
        match paths::file_name(path) {
            "pyproject.toml" => Some(ManifestKind::Package),
            "setup.py" => Some(ManifestKind::Script),
            name => (matches!(name, "setup.cfg" | "Pipfile") || manifest::is_requirements(path))
                .then_some(ManifestKind::Part),
        }
    }

    fn read_manifest(&self, path: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        let name = paths::file_name(path);
        let manifest = match name {
            "pyproject.toml" | "Pipfile" => Some(manifest::parse_toml(reader)?),
            "setup.cfg" => Some(manifest::parse_setup_cfg(reader)),
            "setup.py" => manifest::parse_setup_py(reader),
            _ => Some(manifest::parse_requirements(path, reader)),
        };
        Ok(manifest.map(|it| Manifest { is_lockable: name == "pyproject.toml", ..it }))
    }

    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
        lockfile.manager = if lockfile.name == "uv.lock" { "uv" } else { "poetry" };
        for package in json::parse_toml(text)?["package"].as_array().into_iter().flatten() {
            let [name, version] = ["name", "version"].map(|key| package[key].as_str().unwrap_or_default());
            lockfile.add_version(&key_of(name), version);
            lockfile.format = Format::Versions;
            // The project's own entry requires everything, and is no dependency.
            if package["source"]["editable"].is_null() && package["source"]["virtual"].is_null() {
                let needs = &package["dependencies"];
                let listed = needs.as_array().into_iter().flatten().filter_map(|need| need["name"].as_str());
                lockfile
                    .package(&key_of(name))
                    .requires
                    .extend(listed.chain(json::fields(needs).map(|(name, _)| name)).map(key_of));
            }
        }
        Ok(())
    }

    /// pip-compile writes the lockfile of a list beside it.
    fn is_frozen(&self, path: &str, manifest: &Manifest, tree: &Tree) -> bool {
        paths::extension(path) == "in"
            && tree.file(&format!("{}.txt", paths::without_extension(path))).is_some()
            || manifest.defines_package && tree.file_in(paths::parent(path), "requirements.txt").is_some()
    }

    fn file_facts(&self, path: &str, text: &str) -> Vec<FileFact> {
        let (key, within) = match paths::file_name(path) {
            "pyproject.toml" if text.contains("requires-python") => ("requires-python", "requires-python"),
            "pyproject.toml" => ("python", "[tool.poetry.dependencies]"),
            "setup.py" | "setup.cfg" => ("python_requires", "python_requires"),
            _ => return Vec::new(),
        };
        arrears_ir::minimum_runtime(text, "python", key, within)
    }

    fn key(&self, declared: &Declared) -> Name {
        key_of(&declared.name)
    }

    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, written: &str) -> Vec<Name> {
        let table = &project.knowledge.packages(own).imports;
        if let Some(known) = table.get(key.as_str()) {
            return known.iter().map(|name| top_module(name)).collect();
        }
        let bare = ["python-", "django-", "py"].iter().find_map(|prefix| key.strip_prefix(prefix));
        let guesses = [Some(key.as_str()), bare, key.strip_suffix("-python"), key.strip_suffix("-py")];
        let guesses =
            guesses.into_iter().flatten().flat_map(|it| [it.replace('-', "_"), it.replace('-', "")]);
        let dotted = written.split_once('.').map(|(namespace, _)| namespace.to_lowercase());
        // The `google` of `google-genai`, if other distributions are known to install under that name.
        let is_namespace = |first: &&str| {
            table.values().flatten().any(|it| it.split_once('.').is_some_and(|it| it.0 == *first))
        };
        let namespace = key.split_once('-').map(|it| it.0).filter(is_namespace).map(str::to_owned);
        guesses.chain(dotted).chain(namespace).map(|it| Name::from(&it)).collect()
    }

    fn imported_name(&self, specifier: Name) -> Name {
        top_module(&specifier)
    }

    /// The parts of a namespace are named after their modules: `llama-index-core` has `llama_index.core`.
    fn keys_in_import(&self, specifier: &str, taken: Option<Name>) -> Vec<Name> {
        let path = spelling::kebab_case(&format!("{specifier}.{}", taken.unwrap_or_default()));
        let starts = path.match_indices('-').map(|(at, _)| &path[..at]).chain([&*path]);
        starts.skip(1).filter_map(Name::from_existing).collect()
    }

    fn framework_name(&self, name: &str) -> String {
        spelling::kebab_case(name.split('.').next().unwrap_or_default())
    }

    fn is_stubs(&self, key: &str) -> bool {
        described_by(key).is_some()
    }

    /// A list with several packages that mostly arrive through others was frozen from an environment.
    fn reason_to_keep(
        &self,
        project: &Project,
        dependency: &DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        let package = project.package(dependency.package);
        if let Some(described) = described_by(&dependency.key) {
            let names = self.import_names(project, package.ecosystem, described.into(), described);
            let mut imports = project.sources.iter().flat_map(|it| &it.ir.imports);
            let is_there = project.declares(package.ecosystem, described)
                || imports.any(|it| names.contains(&top_module(&it.specifier)))
                || package.lockfile.is_some_and(|(_, it)| it.versions.contains_key(&described.into()));
            return is_there
                .then_some((EdgeKind::Required, "the type checker, for a library that is in use"));
        }
        let table = project.knowledge.packages(package.ecosystem);
        let siblings = project
            .dependencies
            .iter()
            .filter(|it| it.manifest == dependency.manifest && it.key != dependency.key);
        let is_frozen = siblings.clone().filter(|it| table.transitive.matches(&it.key)).count() >= 3;
        // An environment has one version of each package, so a ceiling holds for whoever else needs it.
        let has_ceiling = dependency.range.is_some_and(|it| self.reach_of(&it).is_exact || it.contains('<'));
        let is_brought = |lockfile: &Lockfile| {
            // Most packages are required by none, which spares a walk from each of the others.
            lockfile.packages.values().any(|it| it.requires.contains(&dependency.key))
                && siblings.clone().any(|it| lockfile.closure(it.key).contains(&dependency.key))
        };
        (is_frozen || has_ceiling && package.lockfile.is_some_and(|it| is_brought(it.1)))
            .then_some((EdgeKind::Optional, "it may be listed to pin what another dependency needs"))
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&crate::installs::SitePackages)
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let package = view.project.package(view.id);
        let is_public = |file: &&PackageFile| {
            let is_private =
                file.inside.split('/').any(|part| part.starts_with('_') && !part.starts_with("__init__."));
            let top = file.inside.split('/').next().unwrap_or_default();
            let is_package =
                view.project.tree.file_in(&package.root, &format!("{top}/__init__.py")).is_some();
            !is_private && !(view.is_private_test)(file.id) && (is_package || !NOT_SHIPPED.contains(&top))
        };
        let modules = view.files.iter().filter(|_| package.published).filter(is_public);
        modules.flat_map(|it| [Offer::Surface(it.id, EdgeKind::Importable), Offer::Listed(it.id)]).collect()
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        crate::commands::of(project, id)
    }

    fn allows(&self, range: &str, version: &str) -> Option<bool> {
        requirement::allows(range, version)
    }

    fn reach_of(&self, range: &str) -> RangeReach {
        let is_exact = range.starts_with(|it: char| it == '=' || it.is_ascii_digit()) && !range.contains('*');
        RangeReach {
            is_exact,
            is_unbounded: arrears_ir::is_unbounded(range),
            floats: !is_exact,
            may_be_open: true,
        }
    }

    fn remove_dependency(&self, path: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        let is_it = |own: &str| key_of(own) == key_of(name);
        let is_item = |item: &str| requirement_name(item).is_some_and(is_it);
        match paths::file_name(path) {
            "pyproject.toml" | "Pipfile" => cuts::in_toml(
                text,
                &TomlLayout { is_table, is_key: &is_it, is_list: lists_requirements, is_item: &is_item },
            ),
            "setup.py" => manifest::without_in_setup_py(text, lines, &is_it),
            _ => Some(cuts::in_lines(text, lines, name, "#")),
        }
    }
}

/// `types-requests` and `lxml-stubs` hold the types of another distribution.
fn described_by(key: &str) -> Option<&str> {
    key.strip_prefix("types-").or(key.strip_suffix("-stubs"))
}

/// A name as the index compares it.
fn key_of(name: &str) -> Name {
    Name::from(&spelling::kebab_case(name))
}

/// The first name of an import, as it is compared with those of distributions.
fn top_module(specifier: &str) -> Name {
    Name::from(&specifier.split('.').next().unwrap_or_default().to_lowercase())
}

fn is_table(path: &[&str]) -> bool {
    match path {
        ["packages" | "dev-packages"] | ["tool", "uv", "sources"] => true,
        [.., "optional-dependencies"] | ["tool", "pdm", ..] | [] => false,
        [.., last] => last.ends_with("dependencies"),
    }
}

fn lists_requirements(path: &[&str]) -> bool {
    matches!(
        path,
        ["project", "dependencies" | "optional-dependencies", ..]
            | ["dependency-groups", _]
            | ["tool", _, "dev-dependencies", ..]
    )
}
