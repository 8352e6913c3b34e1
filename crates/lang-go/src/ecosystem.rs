//! Go's modules.

use arrears_ir::edit::Cuts;
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Declared, Manifest, Reader};
use arrears_ir::project::Project;
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageFile, PackageRules, PackageView, Problem, Undeclared,
    in_folder, lock_in,
};
use arrears_model::{
    Commands, EcosystemId, EcosystemProfile, EdgeKind, FileFact, Formatter, Name, PackageId, RangeReach,
    paths,
};

use arrears_ir::SelfEntry;
use rustc_hash::FxHashSet;

use crate::manifest;
use crate::resolve::{acts, is_in_main};

/// The top folders in which even an application keeps what it means for others.
const FOR_OTHERS: &[&str] =
    &["api", "apis", "client", "clients", "lib", "pkg", "plugin", "plugins", "proto", "sdk", "types"];

pub struct GoModules;

impl Ecosystem for GoModules {
    fn name(&self) -> &'static str {
        "go"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile { install_folder: None, installs_project: false, name_is_import_path: true }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &["go.sum"],
            unread_lockfiles: &["go.work.sum", "vendor/modules.txt"],
            is_dynamic: false,
            submodules_stand_alone: true,
            build_scripts: &[],
            has_peers: false,
            installs_programs: true,
            has_scripts: false,
            passes_on_needs: true,
            import_names: ImportNames::Exact,
            separator: Some('/'),
            undeclared: Undeclared::Shared,
            build_variables: None,
            other_sources: &[],
            pins_can_catch_up: true,
        }
    }

    fn package_table(&self) -> &'static str {
        ""
    }

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind> {
        (paths::file_name(path) == "go.mod").then_some(ManifestKind::Package)
    }

    fn read_manifest(&self, _: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        Ok(Some(manifest::parse(reader)))
    }

    /// A `go.mod` line stands for a version that was only compared.
    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
        (lockfile.manager, lockfile.format) = ("go", Format::Checksums);
        for line in text.lines().filter(|line| !line.contains("/go.mod ")) {
            if let [module, version, _] = Vec::from_iter(line.split_whitespace())[..] {
                lockfile.add_version(module, version);
            }
        }
        Ok(())
    }

    fn file_facts(&self, _: &str, text: &str) -> Vec<FileFact> {
        manifest::file_facts(text)
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&declared.name)
    }

    fn import_names(&self, _: &Project, _: EcosystemId, key: Name, _: &str) -> Vec<Name> {
        vec![key]
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&crate::installs::ModuleCache)
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let ir = |file: &PackageFile| view.project.ir(file.id);
        let programs = || view.files.iter().filter(|it| ir(it).entry == Some(SelfEntry::Program));
        let started = FxHashSet::from_iter(programs().map(|it| ir(it).namespace));
        // A module with a program may never have meant its packages for others.
        let kind = if programs().any(|it| it.is_subject) { EdgeKind::Importable } else { EdgeKind::Declared };
        let is_application = kind == EdgeKind::Importable && is_deployed(view);
        let mut offers = Vec::new();
        for file in view.files.iter().filter(|it| !it.inside.ends_with("_test.go")) {
            let is_hidden = file.inside.split('/').any(|it| matches!(it, "internal" | "testdata"))
                || is_application && !file.inside.split('/').take(1).any(|it| FOR_OTHERS.contains(&it));
            if is_in_main(ir(file)) {
                offers.extend(
                    (!started.contains(&ir(file).namespace)).then_some(Offer::Hosted(file.id, "a plugin")),
                );
            } else if view.project.package(view.id).published && !is_hidden {
                offers.push(Offer::Exports(file.id, kind));
                // It may be imported for what it registers, and for nothing else.
                offers.extend(acts(ir(file)).then_some(Offer::File(file.id, kind)));
            }
        }
        offers
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        let package = project.package(id);
        let all = |commands: &[&str]| {
            package.manifest.map(|_| Vec::from_iter(commands.iter().map(|it| in_folder(&package.root, it))))
        };
        // The compiler refuses a `vendor` folder that does not match `go.mod`.
        let is_vendored = project.tree.file_in(&package.root, "vendor/modules.txt").is_some();
        let tidy = if is_vendored { "go mod tidy && go mod vendor" } else { "go mod tidy" };
        Commands {
            checks: all(&["go build ./...", "go test ./..."]).unwrap_or_default(),
            linters: all(&["go vet ./..."]).unwrap_or_default(),
            formatter: Some(Formatter {
                folder: package.root.clone(),
                command: "gofmt -w".into(),
                takes_files: true,
            }),
            lock: Some(lock_in(&package.root, tidy, &["go.mod", "go.sum", "vendor"])),
            setup: all(&[tidy]),
        }
    }

    fn allows(&self, range: &str, version: &str) -> Option<bool> {
        Some(range == version)
    }

    /// A version is exact, and only the checksums hold its contents still.
    fn reach_of(&self, _: &str) -> RangeReach {
        RangeReach { is_exact: true, is_unbounded: false, floats: true, may_be_open: false }
    }

    fn remove_dependency(&self, _: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        Some(manifest::without(text, name, lines))
    }
}

/// A module that is built into an image, and has no package to import at its root, is an application.
fn is_deployed(view: &PackageView) -> bool {
    let (project, root) = (view.project, &view.project.package(view.id).root);
    let is_recipe = |inside: &str| {
        inside.matches('/').count() <= 2
            && !inside.starts_with('.')
            && paths::file_name(inside).starts_with("Dockerfile")
    };
    // A build tag of its own marks all that a tool's file offers.
    let is_library = |it: &PackageFile| {
        let ir = project.ir(it.id);
        let is_for_a_tool = matches!(it.inside, "rules.go" | "tools.go" | "mage.go" | "magefile.go")
            && ir.declarations.iter().any(|it| !it.decorators.is_empty());
        !it.inside.contains('/') && !it.is_test && !is_in_main(ir) && !is_for_a_tool
    };
    project.tree.under(root).any(|(_, inside)| is_recipe(inside)) && !view.files.iter().any(is_library)
}
