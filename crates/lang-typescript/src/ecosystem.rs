//! npm's packages, whichever program installs them.

use arrears_ir::edit::{Cuts, TextEdit};
use arrears_ir::installed::Installs;
use arrears_ir::lockfile::Lockfile;
use arrears_ir::manifest::{Declared, Manifest, Reader, cuts};
use arrears_ir::project::{DependencyInfo, PackageInfo, Project};
use arrears_ir::{
    Ecosystem, Expr, ImportNames, ManifestKind, Mention, Offer, PackageRules, PackageView, Patched, Problem,
    Takes, Tree, Undeclared, spelling,
};
use arrears_model::{
    Commands, EcosystemId, EcosystemProfile, EdgeKind, FileFact, FileId, Name, PackageId, RangeReach, Role,
    UNSEEN_HOST, paths, version_numbers,
};

use crate::manifest::{self, NpmFields};
use crate::tsconfig::TsConfig;
use crate::{catalogs, manifest_edits};

/// The programs that run a script as it is.
const RUNTIMES: &[&str] = &["bun", "node", "nodemon", "pm2", "ts-node", "ts-node-dev", "tsx"];

pub struct Npm;

impl Ecosystem for Npm {
    fn name(&self) -> &'static str {
        "npm"
    }

    fn profile(&self) -> &'static EcosystemProfile {
        &EcosystemProfile {
            install_folder: Some("node_modules"),
            installs_project: false,
            name_is_import_path: false,
        }
    }

    fn rules(&self) -> &'static PackageRules {
        &PackageRules {
            lockfiles: &[
                "package-lock.json",
                "npm-shrinkwrap.json",
                "pnpm-lock.yaml",
                "yarn.lock",
                "bun.lock",
            ],
            unread_lockfiles: &["bun.lockb", "deno.lock"],
            is_dynamic: true,
            submodules_stand_alone: false,
            build_scripts: &[],
            has_peers: true,
            installs_programs: true,
            has_scripts: true,
            passes_on_needs: true,
            import_names: ImportNames::Exact,
            separator: None,
            undeclared: Undeclared::Hoisted,
            build_variables: None,
            other_sources: &[],
            pins_can_catch_up: true,
        }
    }

    fn package_table(&self) -> &'static str {
        include_str!("../data/packages.toml")
    }

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind> {
        match paths::file_name(path) {
            "package.json" => Some(ManifestKind::Package),
            name => (name == catalogs::FILE).then_some(ManifestKind::Part),
        }
    }

    fn read_manifest(&self, path: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem> {
        if path.ends_with(catalogs::FILE) { catalogs::parse(reader) } else { manifest::parse(reader) }
            .map(Some)
    }

    /// With no `main`, Node looks for this file.
    fn complete(&self, package: &mut PackageInfo, tree: &Tree) {
        let fields = NpmFields::of(package);
        if fields.exports.is_empty() && tree.file_in(&package.root, "index.js").is_some() {
            let exports = vec![(".".to_owned(), "index.js".to_owned())];
            package.details = Some(std::sync::Arc::new(NpmFields { exports, ..fields.clone() }));
            package.library = true;
        }
    }

    /// `npm init` writes a `main` whether or not there is one: `index.js`, or the first script that it finds.
    fn is_part_of_a_program(&self, project: &Project, id: PackageId) -> bool {
        let package = project.package(id);
        let (fields, mut files) = (NpmFields::of(package), project.tree.under(&package.root));
        let is_an_index =
            |path: &str| paths::stem(path) == "index" && matches!(paths::parent(path), "" | "lib" | "src");
        let offers_nothing = match &fields.exports[..] {
            _ if fields.is_packed => false,
            [(_, main)] if is_only_started(project, package, main) => true,
            [(_, main)] if main == "index.js" => !files.any(|it| is_an_index(it.1)),
            [(_, main)] => matches!(main.as_str(), "gulpfile.js" | "Gruntfile.js" | "webpack.config.js"),
            _ => false,
        };
        offers_nothing && !is_released(project, package)
    }

    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
        crate::lockfile::read(lockfile, text)
    }

    fn file_facts(&self, _: &str, text: &str) -> Vec<FileFact> {
        [
            arrears_ir::minimum_runtime(text, "node", "\"node\"", "\"engines\""),
            crate::scripts::files_run(text),
        ]
        .concat()
    }

    fn key(&self, declared: &Declared) -> Name {
        Name::from(&declared.name)
    }

    fn import_names(&self, _: &Project, _: EcosystemId, key: Name, _: &str) -> Vec<Name> {
        std::iter::once(key).chain(described_by(&key).map(|it| Name::from(&it))).collect()
    }

    fn framework_name(&self, name: &str) -> String {
        spelling::split_package(name).0.to_owned()
    }

    fn is_builtin(&self, name: &str) -> bool {
        name.contains(':')
            || name.starts_with(['#', '~', '$', '/'])
            || name.starts_with("@/")
            || nodejs_built_in_modules::is_nodejs_builtin_module(name)
    }

    fn stubs_for(&self, key: &str) -> Option<Name> {
        Some(Name::from(&format!("@types/{}", key.trim_start_matches('@').replace('/', "__"))))
    }

    fn is_stubs(&self, key: &str) -> bool {
        key.starts_with("@types/")
    }

    fn reason_to_keep(
        &self,
        project: &Project,
        dependency: &DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        let mut configs =
            project.sources.iter().filter_map(|it| it.config.as_ref()?.downcast_ref::<TsConfig>());
        if dependency.key == "tslib" && configs.any(|it| it.imports_helpers) {
            return Some((EdgeKind::Required, "the compiler option importHelpers"));
        }
        let lockfile = project.package(dependency.package).lockfile.map(|it| it.1);
        let is_brought =
            || lockfile.is_none_or(|it| it.packages.values().any(|it| it.requires.contains(&dependency.key)));
        if dependency.range.is_some_and(|it| it.starts_with(">=")) && is_brought() {
            return Some((EdgeKind::Optional, "it may set the lowest version that another dependency gets"));
        }
        let is_described =
            project.declares(project.package(dependency.package).ecosystem, &described_by(&dependency.key)?);
        (!is_described)
            .then_some((EdgeKind::Optional, "the compiler loads it unasked, and it may declare globals"))
    }

    fn installs(&self) -> Option<&dyn Installs> {
        Some(&crate::installs::NodeModules)
    }

    fn public_api(&self, view: &PackageView) -> Vec<Offer> {
        let package = view.project.package(view.id);
        let (fields, files) = (NpmFields::of(package), |target| view.resolver.package_files(view.id, target));
        let bins = fields.bins.iter().flat_map(|(_, target)| files(Some(target)));
        let mut offers =
            Vec::from_iter(bins.map(|it| Offer::Entry(it, Role::Production, "`bin` in package.json")));
        let mut exported: Vec<(FileId, bool)> = (fields.exports.iter())
            .flat_map(|(_, target)| files(Some(target)).into_iter().map(|file| (file, target.contains('*'))))
            .filter(|&(file, by_pattern)| {
                view.project.sources[file.index()].language.is_some()
                    && !(by_pattern && (view.is_private_test)(file))
            })
            .collect();
        if fields.exports.iter().any(|(subpath, _)| subpath == ".") {
            exported.extend(files(None).into_iter().map(|file| (file, false)));
        }
        exported.sort_unstable();
        exported.dedup_by_key(|(file, _)| *file);
        for &(file, by_pattern) in &exported {
            if !by_pattern {
                offers.push(Offer::Entry(file, Role::Production, "`main` or `exports` in package.json"));
            }
            if package.published {
                offers.push(Offer::Surface(file, EdgeKind::Declared));
            } else if !view.is_imported {
                // If nothing here imports the package by its name, some host that we cannot see must load it.
                offers.push(Offer::Hosted(file, UNSEEN_HOST));
            }
        }
        if package.published && (!fields.is_sealed || exported.is_empty()) {
            let shipped = view.files.iter().filter(|it| !(view.is_private_test)(it.id));
            offers.extend(shipped.map(|it| Offer::Surface(it.id, EdgeKind::Importable)));
        }
        offers
    }

    fn commands(&self, project: &Project, id: PackageId) -> Commands {
        crate::commands::of(project, id)
    }

    fn allows(&self, range: &str, version: &str) -> Option<bool> {
        let version = nodejs_semver::Version::parse(version).ok().filter(|_| self.is_comparable(range))?;
        // Any release will do for `*`, and a tag may have brought one that is early.
        Some(matches!(range, "" | "*") || nodejs_semver::Range::parse(range).ok()?.satisfies(&version))
    }

    fn reach_of(&self, range: &str) -> RangeReach {
        let is_exact = nodejs_semver::Version::parse(range).is_ok() && version_numbers(range).len() == 3;
        RangeReach {
            is_exact,
            is_unbounded: arrears_ir::is_unbounded(range),
            floats: !is_exact && self.is_comparable(range),
            may_be_open: false,
        }
    }

    /// A path, a tag, a patch or an alias is none.
    fn is_comparable(&self, range: &str) -> bool {
        !range.contains([':', '/'])
            && !range.starts_with(|it: char| it.is_alphabetic() && !matches!(it, 'v' | 'x'))
    }

    fn remove_dependency(&self, path: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts> {
        if path.ends_with(catalogs::FILE) {
            Some(cuts::in_lines(text, lines, name, "#"))
        } else {
            manifest_edits::without(text, name)
        }
    }

    fn copy_dependency(&self, name: &str, from: &str, to: &str) -> Option<TextEdit> {
        manifest_edits::copy(name, from, to)
    }

    fn patches(&self, project: &Project) -> Vec<Patched> {
        crate::patches::of(project)
    }

    fn remove_patches(&self, path: &str, text: &str, keys: &[&str]) -> Option<Cuts> {
        if path.ends_with(catalogs::FILE) {
            catalogs::without_patches(text, keys)
        } else {
            manifest_edits::without_patches(text, keys)
        }
    }
}

/// `@types/babel__core` describes `@babel/core`.
fn described_by(key: &str) -> Option<String> {
    let name = key.strip_prefix("@types/")?;
    Some(if name.contains("__") { format!("@{}", name.replace("__", "/")) } else { name.to_owned() })
}

/// Whether something outside its manifest shows that a package goes to a registry.
fn is_released(project: &Project, package: &PackageInfo) -> bool {
    let mut workflows = project.tree.under(".github/workflows");
    let publishes = |file| {
        let words = &project.ir(file).mentions;
        let is_a_manager = |it: &Mention| matches!(it.text.as_str(), "npm" | "pnpm" | "yarn" | "bun");
        let mut lines = words.iter().filter(|it| it.text == "publish").map(|it| it.line);
        lines.any(|line| words.iter().any(|it| it.line == line && is_a_manager(it)))
    };
    project.tree.file_in(&package.root, ".npmignore").is_some() || workflows.any(|it| publishes(it.0))
}

/// Whether the script `start` runs the package's `main`, which has nothing for an importer.
fn is_only_started(project: &Project, package: &PackageInfo, main: &str) -> bool {
    let module = |path| paths::without_extension(str::trim_start_matches(path, "./"));
    let has_a_runtime = |command: &str| command.split_whitespace().any(|it| RUNTIMES.contains(&it));
    let start = NpmFields::of(package).scripts.iter().filter(|it| it.0 == "start" && has_a_runtime(&it.1));
    let mut started = start.flat_map(|it| it.1.split_whitespace()).filter(|&it| module(it) == module(main));
    started.any(|path| {
        project.tree.file_in(&package.root, path.trim_start_matches("./")).is_some_and(|file| {
            let ir = project.ir(file);
            ir.problem.is_none()
                && ir.exports.is_empty()
                && !ir.exprs.iter().any(
                    |it| matches!(it, Expr::Global(name) if matches!(name.as_str(), "exports" | "module")),
                )
                && ir.imports.iter().all(|it| it.takes != Takes::Everything)
        })
    })
}
