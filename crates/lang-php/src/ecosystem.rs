//! The packages of Composer.

use arrears_ir::edit::{Cuts, Group};
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::Lockfile;
use arrears_ir::manifest::{Declared, Manifest, Reader};
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageRules, PackageView, Problem, Undeclared, in_folder,
    lock_in,
};
use arrears_model::{Commands, EcosystemId, EcosystemProfile, EdgeKind, Name, PackageId, RangeReach, paths};

use crate::composer::{self, Details};

pub struct Composer;

impl Ecosystem for Composer {
    fn name(&self) -> &'static str {
        "composer"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile {
            install_folder: Some("vendor"),
            installs_project: false,
            name_is_import_path: false,
        }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &["composer.lock"],
            unread_lockfiles: &[],
            is_dynamic: true,
            submodules_stand_alone: false,
            build_scripts: &[],
            has_peers: false,
            installs_programs: true,
            has_scripts: true,
            passes_on_needs: false,
            import_names: ImportNames::Guessed,
            separator: Some('.'),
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
        (paths::file_name(path) == "composer.json").then_some(ManifestKind::Package)
    }

    fn read_manifest(&self, _: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        composer::parse(reader).map(Some)
    }

    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
        composer::read_lockfile(lockfile, text)
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&declared.name.to_lowercase())
    }

    /// Unless a table says otherwise, its namespace is taken to be made of its two names.
    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, _: &str) -> Vec<Name> {
        match project.knowledge.packages(own).imports.get(key.as_str()) {
            Some(listed) => listed.iter().map(Name::from).collect(),
            None if key == "laravel/framework" => vec!["Illuminate".into()],
            None => vec![Name::from(
                &Vec::from_iter(key.split('/').map(arrears_ir::spelling::pascal_case)).join("."),
            )],
        }
    }

    /// Only a package that is known to do nothing by itself can be shown to be unused.
    fn reason_to_keep(
        &self,
        project: &Project,
        dependency: &DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        let package = project.package(dependency.package);
        let is_suggested = package
            .lockfile
            .is_some_and(|it| it.1.packages.values().any(|it| it.peers.contains(&dependency.key)));
        let is_listed =
            project.knowledge.packages(package.ecosystem).imports.contains_key(dependency.key.as_str());
        (is_suggested || !is_listed)
            .then_some((EdgeKind::Required, "Composer's autoloader, through which any package can use it"))
    }

    /// A package is a library unless it says otherwise, and many applications do not.
    fn is_part_of_a_program(&self, project: &Project, id: PackageId) -> bool {
        let package = project.package(id);
        let has = |file: &&str| project.tree.file_in(&package.root, file).is_some();
        package.details::<Details>().is_some_and(|it| it.is_untyped)
            && ["artisan", "public/index.php", "web/app.php"].iter().any(has)
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&composer::Vendor)
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let package = view.project.package(view.id);
        let listed = package.details::<Details>().into_iter().flat_map(|it| &it.entries);
        let entries = listed.filter_map(|it| view.project.tree.file(&paths::join(&package.root, it)?));
        let offered = view
            .files
            .iter()
            .filter(|it| package.published && !it.is_test)
            .map(|it| Offer::Surface(it.id, EdgeKind::Declared));
        entries
            .map(|it| Offer::Entry(it, arrears_model::Role::Production, "composer.json lists it"))
            .chain(offered)
            .collect()
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        let package = project.package(id);
        let tool = |(name, command): &(&str, &'static str)| {
            project.declares(package.ecosystem, name).then_some(*command)
        };
        let script = package.scripts.iter().any(|it| it == "test").then_some("composer test");
        let tests =
            script.or([("pestphp/pest", "vendor/bin/pest"), ("phpunit/phpunit", "vendor/bin/phpunit")]
                .iter()
                .find_map(tool));
        let types = [
            ("phpstan/phpstan", "vendor/bin/phpstan analyse"),
            ("larastan/larastan", "vendor/bin/phpstan analyse"),
        ]
        .iter()
        .find_map(tool);
        Commands {
            checks: types.into_iter().chain(tests).map(|it| in_folder(&package.root, it)).collect(),
            lock: package.lockfile.map(|it| {
                lock_in(
                    it.0,
                    "composer update --minimal-changes --no-install --no-scripts --no-plugins",
                    &["composer.lock"],
                )
            }),
            // Its autoloader has the paths of the checkout that it was installed in.
            setup: Some(vec![in_folder(&package.root, "composer install --no-interaction")]),
            ..Commands::default()
        }
    }

    fn allows(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn reach_of(&self, range: &str) -> RangeReach {
        let is_exact = range.trim_start_matches('v').chars().all(|it| it.is_ascii_digit() || it == '.');
        RangeReach {
            is_exact,
            is_unbounded: arrears_ir::is_unbounded(range),
            floats: range.starts_with("dev-"),
            may_be_open: false,
        }
    }

    fn remove_dependency(&self, _: &str, text: &str, name: &str, _: &[u32]) -> Option<Cuts> {
        let mut cuts = Cuts::new("//");
        for key in ["\"require\"", "\"require-dev\""] {
            let Some(open) = text.find(key).and_then(|at| Some(at + text[at..].find('{')?)) else { continue };
            let quotes = Vec::from_iter(
                text[open..open + text[open..].find('}')?].match_indices('"').map(|it| open + it.0),
            );
            let entries = Vec::from_iter(quotes.chunks_exact(4).map(|it| it[0]..it[3] + 1));
            entries
                .iter()
                .filter(|it| text[it.start + 1..].strip_prefix(name).is_some_and(|it| it.starts_with('"')))
                .for_each(|it| cuts.cut(it.clone()));
            cuts.groups.push(Group::list(entries));
        }
        Some(cuts)
    }
}
