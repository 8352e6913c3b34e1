//! Gems, as Bundler installs them.

use arrears_ir::edit::Cuts;
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::Lockfile;
use arrears_ir::manifest::{Declared, Manifest, Reader, cuts};
use arrears_ir::project::{DependencyInfo, Project};
use arrears_ir::{
    Ecosystem, ImportNames, ManifestKind, Offer, PackageRules, PackageView, Problem, Undeclared, in_folder,
    lock_in, spelling,
};
use arrears_model::{Commands, EcosystemId, EcosystemProfile, EdgeKind, Name, PackageId, RangeReach, paths};

use crate::bundler;

pub struct RubyGems;

impl Ecosystem for RubyGems {
    fn name(&self) -> &'static str {
        "rubygems"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile { install_folder: None, installs_project: false, name_is_import_path: false }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &["Gemfile.lock"],
            unread_lockfiles: &[],
            is_dynamic: true,
            submodules_stand_alone: false,
            build_scripts: &[],
            has_peers: false,
            installs_programs: true,
            has_scripts: false,
            passes_on_needs: false,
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
        (paths::file_name(path) == "Gemfile" || paths::extension(path) == "gemspec")
            .then_some(ManifestKind::Package)
    }

    fn read_manifest(&self, path: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        Ok(Some(bundler::parse(reader, paths::extension(path) == "gemspec")))
    }

    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
        bundler::read_lockfile(lockfile, text);
        Ok(())
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&declared.name)
    }

    /// The first part of each path that loads it, and its top-level constants.
    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, _: &str) -> Vec<Name> {
        let listed =
            project.knowledge.packages(own).imports.get(key.as_str()).into_iter().flatten().map(Name::from);
        listed.chain([key, Name::from(&spelling::pascal_case(&key))]).collect()
    }

    /// Only a gem that is known to do nothing by itself can be shown to be unused.
    fn reason_to_keep(
        &self,
        project: &Project,
        dependency: &DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        if let Some((_, lockfile)) = project.package(dependency.package).lockfile
            && lockfile.overridden.iter().any(|it| it == dependency.key.as_str())
            && lockfile.packages.values().any(|it| it.requires.contains(&dependency.key))
        {
            return Some((EdgeKind::Required, "another gem, which gets the fork that this line chooses"));
        }
        let table = project.knowledge.packages(project.package(dependency.package).ecosystem);
        (!table.imports.contains_key(dependency.key.as_str()))
            .then_some((EdgeKind::Required, "Bundler, which can load it with no mention"))
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&crate::installed::Gems)
    }

    /// Nothing hides a constant of a gem from its users.
    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let files = view.files.iter().filter(|it| view.project.package(view.id).published && !it.is_test);
        files
            .filter(|it| it.inside.starts_with("lib/") || it.inside.starts_with("app/"))
            .map(|it| Offer::Surface(it.id, EdgeKind::Declared))
            .collect()
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        let (package, declares) =
            (project.package(id), |gem| project.declares(project.package(id).ecosystem, gem));
        let has = |file| project.tree.file_in(&package.root, file).is_some();
        let is_rails = has("config/application.rb");
        let tests = match () {
            _ if has(".rspec") || declares("rspec") || declares("rspec-rails") => Some("rspec"),
            _ if is_rails => Some("rails test"),
            _ => has("Rakefile").then_some("rake test"),
        };
        let run = |command| in_folder(&package.root, &format!("bundle exec {command}"));
        Commands {
            checks: is_rails.then_some("rails zeitwerk:check").into_iter().chain(tests).map(run).collect(),
            linters: Vec::from_iter(has(".rubocop.yml").then_some("rubocop").map(run)),
            lock: package.lockfile.map(|it| lock_in(it.0, "bundle lock --local", &["Gemfile.lock"])),
            setup: Some(Vec::new()),
            ..Commands::default()
        }
    }

    fn allows(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn reach_of(&self, range: &str) -> RangeReach {
        let is_exact = range.starts_with(|it: char| it.is_ascii_digit() || it == '=');
        RangeReach { is_exact, is_unbounded: false, floats: false, may_be_open: false }
    }

    fn remove_dependency(&self, _: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        let stands_alone = |line: &str| !line.contains(';') && !line.trim_end().ends_with([',', '(']);
        let mut going = text.lines().zip(1..).filter(|it| lines.contains(&it.1));
        going.all(|it| stands_alone(it.0)).then(|| cuts::in_lines(text, lines, name, "#"))
    }
}
