//! NuGet's packages, and the projects that refer to them.

use arrears_ir::edit::Cuts;
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::Lockfile;
use arrears_ir::manifest::{Declared, Manifest, Reader};
use arrears_ir::project::{PackageInfo, Project};
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageRules, PackageView, Problem, Undeclared, in_folder,
};
use arrears_model::{Commands, EcosystemId, EcosystemProfile, EdgeKind, Name, PackageId, RangeReach, paths};

use crate::project_file::{self, Details};

/// The namespaces that code can use with no directive, under `ImplicitUsings`.
const IMPLICIT: &[&str] = &["Microsoft.AspNetCore", "Microsoft.Extensions", "System"];

pub struct NuGet;

impl Ecosystem for NuGet {
    fn name(&self) -> &'static str {
        "nuget"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile { install_folder: None, installs_project: false, name_is_import_path: false }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &[],
            unread_lockfiles: &["packages.lock.json"],
            is_dynamic: false,
            submodules_stand_alone: false,
            build_scripts: &[],
            has_peers: false,
            installs_programs: false,
            has_scripts: false,
            passes_on_needs: false,
            import_names: ImportNames::Namespaces,
            separator: Some('.'),
            undeclared: Undeclared::Shared,
            build_variables: None,
            other_sources: &["fs", "vb"],
            pins_can_catch_up: false,
        }
    }

    fn package_table(&self) -> &'static str {
        include_str!("../data/packages.toml")
    }

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind> {
        match paths::extension(path) {
            _ if arrears_ir::classify::is_embedded_project(path) => None,
            "csproj" => Some(ManifestKind::Package),
            "fsproj" | "props" | "targets" | "vbproj" if is_msbuild(path) => Some(ManifestKind::Part),
            _ => None,
        }
    }

    fn read_manifest(&self, path: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        project_file::parse(path, reader).map(Some)
    }

    fn read_lockfile(&self, _: &mut Lockfile, _: &str) -> Result<(), Problem> {
        Err(Problem::new("is a kind of lockfile that is not read"))
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&declared.name.to_lowercase())
    }

    /// Unless a table says otherwise, a package may add to any namespace of its vendor.
    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, written: &str) -> Vec<Name> {
        match project.knowledge.packages(own).imports.get(key.as_str()) {
            Some(listed) => listed.iter().map(Name::from).collect(),
            None => written.split('.').take(1).map(Name::from).collect(),
        }
    }

    /// A project may import its references from a file with any name. With pinning, an entry that no project takes
    /// still decides a version.
    fn is_inherited(&self, project: &Project, entry: &Declared) -> bool {
        let is_it = |name: &str| name.eq_ignore_ascii_case(&entry.name);
        project.tree.files().zip(project.sources).any(|((_, path), source)| match &source.manifest {
            Some(manifest) => {
                let details = manifest.details.as_ref().and_then(|it| it.downcast_ref::<Details>());
                details.is_some_and(|it| it.pins_transitively)
                    || manifest.dependencies.iter().any(|it| it.inherits && is_it(&it.name))
                    || manifest.overridden.iter().any(|it| is_it(it))
            }
            None => {
                matches!(paths::extension(path), "props" | "targets")
                    && source.ir.mentions.iter().any(|it| is_it(&it.text))
            }
        })
    }

    fn reason_to_keep(
        &self,
        _: &Project,
        dependency: &arrears_ir::project::DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        let is_implicit = IMPLICIT.iter().any(|it| dependency.name.starts_with(it));
        is_implicit.then_some((EdgeKind::Convention, "it adds to namespaces that need no `using`"))
    }

    /// Any library can be packed. One that says nothing of that, and that a program here builds on, is part of the program.
    fn is_part_of_a_program(&self, project: &Project, id: PackageId) -> bool {
        let own = project.package(id);
        let details_of = |path: &str| {
            project.sources[project.tree.file(path)?.index()]
                .manifest
                .as_ref()?
                .details
                .as_ref()?
                .downcast_ref::<Details>()
        };
        let mut shared = paths::ancestors(&own.root)
            .filter_map(|it| details_of(&paths::join(it, "Directory.Build.props")?));
        if own.details::<Details>().is_none_or(|it| it.is_packaged) || shared.any(|it| it.is_packaged) {
            return false;
        }
        let is_shipped = |it: &&PackageInfo| {
            it.details::<Details>().is_some_and(|it| it.is_a_program && !it.is_a_test)
                && !["bench", "demo", "example", "sample", "test"]
                    .iter()
                    .any(|word| format!("{} {}", it.root, it.name).to_lowercase().contains(word))
        };
        let mut reached = Vec::from_iter(
            project.packages.iter().filter(is_shipped).filter_map(|it| Some(project.tree.path(it.manifest?))),
        );
        let mut next = 0;
        while let Some(path) = reached.get(next) {
            for reference in details_of(path).into_iter().flat_map(|it| &it.references) {
                reached.extend((!reached.contains(&reference.as_str())).then_some(reference.as_str()));
            }
            next += 1;
        }
        own.manifest.is_some_and(|it| reached.contains(&project.tree.path(it)))
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&crate::installs::Restored)
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let files = view.files.iter().filter(|it| view.project.package(view.id).published && !it.is_fixture);
        files.map(|it| Offer::Exports(it.id, EdgeKind::Declared)).collect()
    }

    /// A solution is checked whole, since any project may be the one that breaks.
    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        let package = project.package(id);
        let solution_in = |folder| {
            let mut beside = project.tree.under(folder).filter(|it| !it.1.contains('/'));
            beside.find(|it| matches!(paths::extension(it.1), "sln" | "slnx")).map(|it| it.0)
        };
        let target = paths::ancestors(&package.root)
            .find_map(solution_in)
            .or(package.manifest)
            .map(|it| project.tree.path(it));
        let has_tests =
            project.packages.iter().any(|it| it.details::<Details>().is_some_and(|it| it.is_a_test));
        let verbs = ["build", "test"].into_iter().take(1 + usize::from(has_tests));
        // A server would outlive the copy that it was started in.
        let command = |path: &str, verb| {
            let name = paths::file_name(path).replace('\'', r"'\''");
            let quote =
                if name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it)) { "" } else { "'" };
            in_folder(
                paths::parent(path),
                &format!("dotnet {verb} {quote}./{name}{quote} --disable-build-servers"),
            )
        };
        Commands {
            checks: verbs.filter_map(|verb| Some(command(target?, verb))).collect(),
            setup: Some(Vec::new()),
            ..Commands::default()
        }
    }

    fn allows(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    /// NuGet takes the lowest version that fits, so only a star floats.
    fn reach_of(&self, range: &str) -> RangeReach {
        RangeReach {
            is_exact: !range.contains('*'),
            is_unbounded: range.starts_with('*'),
            floats: false,
            may_be_open: false,
        }
    }

    fn remove_dependency(&self, _: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        project_file::without(text, lines, name)
    }
}

/// Other tools have files with these extensions too.
fn is_msbuild(path: &str) -> bool {
    paths::file_name(path).starts_with("Directory.") || path.ends_with("proj")
}
