//! Cargo's packages.

use arrears_ir::edit::Cuts;
use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Declared, Manifest, Reader};
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageRules, PackageView, Problem, Undeclared, in_folder,
    lock_in,
};
use arrears_model::{
    Commands, EcosystemId, EcosystemProfile, EdgeKind, Formatter, Name, PackageId, RangeReach, Role, paths,
};

use arrears_ir::json;
use arrears_ir::manifest::cuts::{self, TomlLayout};

use crate::manifest::{self, CargoFields};

pub struct Cargo;

impl Ecosystem for Cargo {
    fn name(&self) -> &'static str {
        "cargo"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile { install_folder: None, installs_project: false, name_is_import_path: false }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &["Cargo.lock"],
            unread_lockfiles: &[],
            is_dynamic: false,
            submodules_stand_alone: false,
            build_scripts: &[],
            has_peers: false,
            installs_programs: false,
            has_scripts: false,
            passes_on_needs: false,
            import_names: ImportNames::Guessed,
            separator: None,
            undeclared: Undeclared::Unavailable,
            build_variables: Some("DEP_"),
            other_sources: &[],
            pins_can_catch_up: false,
        }
    }

    fn package_table(&self) -> &'static str {
        include_str!("../data/packages.toml")
    }

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind> {
        (paths::file_name(path) == "Cargo.toml").then_some(ManifestKind::Package)
    }

    fn read_manifest(&self, _: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        manifest::parse(reader).map(Some)
    }

    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
        (lockfile.manager, lockfile.format) = ("cargo", Format::Versions);
        for package in json::parse_toml(text)?["package"].as_array().into_iter().flatten() {
            let [name, version] = ["name", "version"].map(|key| package[key].as_str().unwrap_or_default());
            let needs = json::strings(&package["dependencies"]).filter_map(|need| need.split(' ').next());
            lockfile.package(name).requires.extend(needs.map(Name::from));
            lockfile.add_version(name, version);
        }
        Ok(())
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&declared.name)
    }

    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, _: &str) -> Vec<Name> {
        let local = project.packages_of(own).filter(|(_, it)| it.name == key.as_str());
        let listed = project.knowledge.packages(own).imports.get(key.as_str()).into_iter().flatten();
        let libraries = local.filter_map(|(_, it)| CargoFields::of(it).library_name.as_ref()).chain(listed);
        libraries.chain([&key.replace('-', "_")]).map(Name::from).collect()
    }

    /// A file's imports count for the package around it, so those of a target elsewhere are not seen here.
    fn reason_to_keep(
        &self,
        project: &Project,
        dependency: &DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        CargoFields::of(project.package(dependency.package))
            .has_a_target_elsewhere()
            .then_some((EdgeKind::Required, "a target outside the package's folder, which may use it"))
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let (package, tree) = (view.project.package(view.id), view.project.tree);
        let fields = CargoFields::of(package);
        let roots = fields.targets(tree, &package.root).into_iter();
        let mut offers =
            Vec::from_iter(roots.map(|(root, role)| Offer::Entry(root, role, "the root of a crate")));
        let Some(library) = fields.library_root(tree, &package.root) else { return offers };
        if fields.is_loaded {
            offers.push(Offer::Entry(
                library,
                Role::Production,
                "a library that a linker or the compiler loads",
            ));
        }
        if package.published {
            let compiled =
                view.files.iter().map(|it| it.id).filter(|&it| view.resolver.roots_of(it).contains(&library));
            offers.push(Offer::Library(library, compiled.collect()));
        }
        offers
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        let package = project.package(id);
        let locked = package.lockfile.map(|(folder, _)| folder);
        // A workspace is checked whole, since any member may be the one that breaks.
        let folder = locked.unwrap_or(&project.outermost(id).root);
        let all = |commands: &[&str]| {
            Vec::from_iter(
                commands.iter().filter(|_| package.manifest.is_some()).map(|it| in_folder(folder, it)),
            )
        };
        Commands {
            checks: all(&["cargo check --workspace --all-targets", "cargo test --workspace"]),
            linters: all(&["cargo clippy --workspace --all-targets -- -D warnings"]),
            formatter: Some(Formatter {
                folder: folder.to_owned(),
                command: "cargo fmt --all".into(),
                takes_files: false,
            }),
            lock: locked.map(|it| lock_in(it, "cargo update --workspace", &["Cargo.lock"])),
            setup: Some(Vec::new()),
        }
    }

    fn allows(&self, range: &str, version: &str) -> Option<bool> {
        Some(semver::VersionReq::parse(range).ok()?.matches(&semver::Version::parse(version).ok()?))
    }

    fn reach_of(&self, range: &str) -> RangeReach {
        let is_exact = range.starts_with('=');
        RangeReach {
            is_exact,
            is_unbounded: arrears_ir::is_unbounded(range),
            floats: !is_exact,
            may_be_open: false,
        }
    }

    fn remove_dependency(&self, _: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        let above = Vec::from_iter(text.lines().take(*lines.first()? as usize));
        let is_shared =
            above.iter().rfind(|it| it.starts_with('[')).is_some_and(|it| it.starts_with("[workspace"));
        let is_table: fn(&[&str]) -> bool = match is_shared {
            true => |path| path == ["workspace", "dependencies"],
            false => |path| {
                !matches!(path, ["workspace" | "package", ..])
                    && path.last().is_some_and(|it| it.ends_with("dependencies"))
            },
        };
        cuts::in_toml(
            text,
            &TomlLayout { is_table, is_key: &|it| it == name, is_list: |_| false, is_item: &|_| false },
        )
    }
}
