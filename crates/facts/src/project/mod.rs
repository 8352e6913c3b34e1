//! From the manifests to the packages of a repository: their folders, dependencies and frameworks.

mod frameworks;
mod plugin_hosts;
mod publication;

use std::sync::Arc;

use arrears_ir::Tree;
use arrears_ir::knowledge::Knowledge;
use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Declared, Manifest, Purpose};
use arrears_ir::project::{DependencyInfo, PackageInfo, Project, Source};
use arrears_model::{DependencyId, EcosystemId, FileId, Name, PackageId, Published, Settings, paths};
pub use publication::ensure_packages_exist;
use rustc_hash::FxHashMap;

use crate::languages::registry;

pub fn assemble<'a>(
    tree: &'a Tree<'a>,
    sources: &'a [Arc<Source>],
    knowledge: &'a Knowledge,
    settings: &Settings,
) -> Project<'a> {
    let mut project = Project {
        tree,
        sources,
        knowledge,
        is_closed: matches!(settings.published, Some(Published::Everything(false))),
        packages: Vec::new(),
        dependencies: Vec::new(),
        by_root: FxHashMap::default(),
        by_name: FxHashMap::default(),
    };
    let files = || tree.files().zip(sources).map(|((file, path), source)| (file, path, source));
    let manifests =
        || files().filter_map(|(file, path, source)| Some((file, path, source.manifest.as_deref()?)));
    for (file, path, manifest) in manifests().filter(|(_, _, manifest)| manifest.defines_package) {
        define(&mut project, file, paths::parent(path), manifest);
    }
    for (file, path, manifest) in manifests() {
        let folder =
            if manifest.belongs_above { paths::parent(paths::parent(path)) } else { paths::parent(path) };
        let package = project
            .package_at(manifest.ecosystem, folder)
            .unwrap_or_else(|| add(&mut project, manifest.ecosystem, folder));
        let around =
            project.enclosing(manifest.ecosystem, file).filter_map(|it| project.package(it).manifest);
        let shared = around
            .filter_map(|it| Some(&sources[it.index()].manifest.as_ref()?.shared))
            .find(|it| !it.is_empty());
        declare(&mut project, package, file, manifest, shared.map_or(&[], Vec::as_slice));
    }
    // A manifest that cannot be read may take any entry.
    let is_broken = |(_, path, source): (_, _, &Arc<Source>)| {
        source.ir.problem.is_some() && registry().manifest_of(path).is_some()
    };
    for (file, path, manifest) in manifests().filter(|it| !it.2.shared.is_empty() && !files().any(is_broken))
    {
        declare_idle_entries(&mut project, file, path, manifest);
    }
    for (_, path, source) in files() {
        // A manifest that cannot be read may well publish its package.
        if source.ir.problem.is_some()
            && let Some(ecosystem) = registry().package_of(path)
        {
            let package = add(&mut project, ecosystem, paths::parent(path));
            project.packages[package.index()].library = true;
        }
    }
    for (path, language) in files().filter_map(|(_, path, source)| Some((path, source.language?))) {
        let ecosystem = registry().ecosystem_of(language);
        if project.package_at(ecosystem, path).is_none() {
            let package = add(&mut project, ecosystem, "");
            // These languages have build tools that we do not read, and that may well publish the code.
            project.packages[package.index()].library = registry().language(language).semantics().is_static;
        }
    }
    let lockfiles = files().filter_map(|(_, path, source)| Some((path, source.lockfile.as_deref()?)));
    for (path, lockfile) in lockfiles.filter(|(_, it)| it.format != Format::Checksums) {
        attach(&mut project, paths::parent(path), lockfile);
    }
    publication::settle(&mut project, settings);
    frameworks::recognise(&mut project);
    project
}

fn add<'a>(project: &mut Project<'a>, ecosystem: EcosystemId, root: &'a str) -> PackageId {
    *project.by_root.entry((ecosystem, root)).or_insert_with(|| {
        project.packages.push(PackageInfo {
            name: if root.is_empty() { ".".to_owned() } else { root.to_owned() },
            root: root.to_owned(),
            ecosystem,
            manifest: None,
            library: false,
            published: false,
            hosts_plugins: false,
            is_parent: false,
            is_native: false,
            generator: None,
            programs: Vec::new(),
            scripts: Vec::new(),
            details: None,
            frameworks: Vec::new(),
            lockfile: None,
        });
        PackageId::new(project.packages.len() - 1)
    })
}

fn define<'a>(project: &mut Project<'a>, file: FileId, root: &'a str, manifest: &Manifest) {
    let id = add(project, manifest.ecosystem, root);
    let package = &mut project.packages[id.index()];
    package.manifest.get_or_insert(file);
    package.library |= manifest.importable;
    (package.is_parent, package.is_native) = (manifest.is_parent, manifest.is_native);
    (package.generator, package.details) = (manifest.generator.clone(), manifest.details.clone());
    (package.programs, package.scripts) = (manifest.programs.clone(), manifest.scripts.clone());
    manifest.name.iter().for_each(|name| package.name.clone_from(name));
    registry().ecosystem(manifest.ecosystem).complete(package, project.tree);
}

/// `shared` are the declarations of the workspace around it.
fn declare(
    project: &mut Project,
    package: PackageId,
    file: FileId,
    manifest: &Manifest,
    shared: &[Declared],
) {
    let ecosystem = registry().ecosystem(manifest.ecosystem);
    for declared in &manifest.dependencies {
        let key = ecosystem.key(declared);
        let source =
            shared.iter().find(|it| declared.inherits && it.name == declared.name).unwrap_or(declared);
        let purpose = if declared.purpose.is_plain() && !source.purpose.is_plain() {
            source.purpose
        } else {
            declared.purpose
        };
        let same_name = project.by_name.entry((manifest.ecosystem, key)).or_default();
        if let Some(earlier) = same_name.iter().find(|it| project.dependencies[it.index()].manifest == file) {
            // They are removed together, so a reason to keep one is a reason to keep all.
            let earlier = &mut project.dependencies[earlier.index()];
            if purpose == Purpose::Peer || earlier.purpose.is_plain() && !purpose.is_plain() {
                earlier.purpose = purpose;
            }
            continue;
        }
        same_name.push(DependencyId::new(project.dependencies.len()));
        let mut import_names = ecosystem.import_names(project, manifest.ecosystem, key, &declared.name);
        import_names.sort_unstable();
        import_names.dedup();
        project.dependencies.push(DependencyInfo {
            import_names,
            name: Name::from(&declared.name),
            key,
            package,
            manifest: file,
            line: declared.line,
            range: source.range.as_ref().map(Name::from),
            purpose,
            alias_of: source.alias_of.as_ref().map(Name::from),
            drops_defaults: source.drops_defaults,
        });
    }
}

/// They provide nothing, so no import or name leads to them.
fn declare_idle_entries(project: &mut Project, file: FileId, path: &str, manifest: &Manifest) {
    let ecosystem = registry().ecosystem(manifest.ecosystem);
    let Some(package) = project.package_at(manifest.ecosystem, path) else { return };
    let idle = Vec::from_iter(manifest.shared.iter().filter(|it| !ecosystem.is_inherited(project, it)));
    project.dependencies.extend(idle.into_iter().map(|entry| DependencyInfo {
        name: Name::from(&entry.name),
        key: ecosystem.key(entry),
        package,
        manifest: file,
        line: entry.line,
        range: None,
        import_names: Vec::new(),
        purpose: Purpose::Shared,
        alias_of: None,
        drops_defaults: false,
    }));
}

fn attach<'a>(project: &mut Project<'a>, folder: &'a str, lockfile: &'a Lockfile) {
    // Of two in one folder, one is left over from another package manager, and lacks what was added since.
    let known_to =
        |it: &Lockfile| project.dependencies.iter().filter(|own| it.packages.contains_key(&own.key)).count();
    for package in project
        .packages
        .iter_mut()
        .filter(|it| it.ecosystem == lockfile.ecosystem && paths::is_within(&it.root, folder))
    {
        if package.lockfile.is_none_or(|(known, other)| {
            known.len() < folder.len() || known == folder && known_to(other) < known_to(lockfile)
        }) {
            package.lockfile = Some((folder, lockfile));
        }
    }
}
