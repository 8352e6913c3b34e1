//! The artifacts of Maven and Gradle.

use arrears_ir::edit::Cuts;
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::Lockfile;
use arrears_ir::manifest::cuts::{self, TomlLayout};
use arrears_ir::manifest::{Declared, Manifest, Reader};
use arrears_ir::project::Project;
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageFile, PackageRules, PackageView, Problem, Undeclared,
    in_folder,
};
use arrears_jvm::shrinker::{Build, Shrinker};
use arrears_model::{
    Commands, EcosystemId, EcosystemProfile, EdgeKind, Formatter, Name, PackageId, RangeReach, paths,
};

use crate::{catalog, manifest};

pub struct Maven;

impl Ecosystem for Maven {
    fn name(&self) -> &'static str {
        "maven"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile { install_folder: None, installs_project: false, name_is_import_path: false }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &[],
            unread_lockfiles: &["gradle.lockfile"],
            is_dynamic: false,
            submodules_stand_alone: false,
            build_scripts: &[".gradle", ".gradle.kts", "pom.xml"],
            has_peers: false,
            installs_programs: false,
            has_scripts: false,
            passes_on_needs: false,
            import_names: ImportNames::Namespaces,
            separator: Some('.'),
            undeclared: Undeclared::Shared,
            build_variables: None,
            other_sources: &["kts", "groovy", "scala"],
            pins_can_catch_up: false,
        }
    }

    fn package_table(&self) -> &'static str {
        include_str!("../data/packages.toml")
    }

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind> {
        if catalog::is_one(path) {
            return Some(ManifestKind::Part);
        }
        let is_manifest = matches!(paths::file_name(path), "pom.xml" | "build.gradle" | "build.gradle.kts");
        (is_manifest && !arrears_ir::classify::is_embedded_project(path)).then_some(ManifestKind::Package)
    }

    fn read_manifest(&self, path: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        Ok(Some(match path {
            _ if catalog::is_one(path) => catalog::parse(reader)?,
            _ if is_pom(path) => manifest::parse_pom(reader)?,
            _ => manifest::parse_gradle(reader),
        }))
    }

    fn read_lockfile(&self, _: &mut Lockfile, _: &str) -> Result<(), Problem> {
        Err(Problem::new("is a kind of lockfile that is not read"))
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&format!("{}:{}", declared.group.as_deref().unwrap_or_default(), declared.name))
    }

    /// Unless a table says otherwise, its packages are taken to start with its group.
    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, _: &str) -> Vec<Name> {
        let table = project.knowledge.packages(own);
        match table.imports.get(key.as_str()).or(table.also_imports.get(key.as_str())) {
            Some(listed) => listed.iter().map(Name::from).collect(),
            None => key.split(':').take(1).map(Name::from).collect(),
        }
    }

    fn is_inherited(&self, project: &Project, entry: &Declared) -> bool {
        catalog::is_taken(project, entry)
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&crate::installs::Jars)
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        // A library of helpers for tests may well stand in a folder with such a name.
        let is_shipped = |file: &&PackageFile| {
            !file.is_test || !file.is_fixture && view.project.tree.path(file.id).contains("src/main/")
        };
        let files = view.files.iter().filter(|_| view.project.package(view.id).published).filter(is_shipped);
        let shrinker = Shrinker::new(view.project, view.project.package(view.id).ecosystem);
        let kept = view
            .files
            .iter()
            .filter(|it| shrinker.keeps(it.id))
            .map(|it| Offer::Hosted(it.id, "a `-keep` rule"));
        files.map(|it| Offer::Exports(it.id, EdgeKind::Declared)).chain(kept).collect()
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        // A build is checked whole, since any module may be the one that breaks.
        let (package, outermost) = (project.package(id), &project.outermost(id).root);
        let has = |folder: &str, file| project.tree.file_in(folder, file).is_some();
        let is_maven = has(outermost, "pom.xml");
        let (folder, program) = match paths::ancestors(&package.root).find(|it| has(it, "gradlew")) {
            _ if is_maven => (outermost.as_str(), if has(outermost, "mvnw") { "./mvnw" } else { "mvn" }),
            Some(wrapper) => (wrapper, "./gradlew"),
            None => (outermost.as_str(), "gradle"),
        };
        // A daemon would outlive the copy that it was started in.
        let check = if is_maven { "verify" } else { "build --no-daemon" };
        let formatter = project.around(id).find_map(|it| it.details::<Build>()?.format_task);
        Commands {
            checks: Vec::from_iter(
                package.manifest.map(|_| in_folder(folder, &format!("{program} {check}"))),
            ),
            formatter: formatter.map(|task| Formatter {
                folder: folder.to_owned(),
                command: format!("{program} {task}"),
                takes_files: false,
            }),
            setup: Some(Vec::new()),
            ..Commands::default()
        }
    }

    fn allows(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn reach_of(&self, range: &str) -> RangeReach {
        let is_unbounded = matches!(range, "+" | "LATEST" | "RELEASE")
            || range.starts_with("latest.")
            || range.ends_with(",)");
        RangeReach {
            is_exact: !range.contains(['+', ',']) && !is_unbounded,
            is_unbounded,
            floats: false,
            may_be_open: false,
        }
    }

    fn remove_dependency(&self, path: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        if catalog::is_one(path) {
            let is_table = |path: &[&str]| path == ["libraries"];
            cuts::in_toml(
                text,
                &TomlLayout { is_table, is_key: &|it| it == name, is_list: |_| false, is_item: &|_| false },
            )
        } else if is_pom(path) {
            manifest::without_in_pom(text, lines, name)
        } else {
            manifest::without_in_gradle(text, lines, name)
        }
    }
}

fn is_pom(path: &str) -> bool {
    paths::file_name(path) == "pom.xml"
}
