//! Each declared dependency, beside what its lockfile says of it.

use arrears_model::{Ecosystem, FactKind, FileFact, FileId, Lock, Name, Requirement, paths};

use crate::manifest::{Declared, Lockfile, Manifest, Purpose};
use crate::project::{PackageInfo, Project};
use crate::read::Source;
use crate::spelling;

const LOCKFILES: &[(Ecosystem, &[&str])] = &[
    (
        Ecosystem::Npm,
        &["bun.lock", "bun.lockb", "deno.lock", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"],
    ),
    (
        Ecosystem::Pypi,
        &["Pipfile.lock", "pdm.lock", "pylock.toml", "requirements.lock", "uv.lock", "poetry.lock"],
    ),
    (Ecosystem::Cargo, &["Cargo.lock"]),
    (Ecosystem::Go, &["go.sum", "go.work.sum", "vendor/modules.txt"]),
    (Ecosystem::Maven, &["gradle.lockfile"]),
];

pub fn of(project: &Project, sources: &[Source], file: FileId, manifest: &Manifest) -> Vec<FileFact> {
    let (path, ecosystem) = (project.tree.path(file), manifest.ecosystem);
    let Some(package) = project.package_at(ecosystem, path).map(|it| project.package(it)) else {
        return Vec::new();
    };
    let around = project
        .enclosing(ecosystem, file)
        .filter_map(|it| sources[project.package(it).manifest?.index()].manifest.as_deref());
    let overridden = Vec::from_iter(around.flat_map(|it| &it.overridden));
    let locker = Locker::new(project, sources, package, path, manifest);
    let file_fact = |declared: &Declared| {
        let is_ours = project.packages_of(ecosystem).any(|(_, it)| it.name == declared.name);
        let is_peer = declared.purpose == Purpose::Peer || is_ours;
        let is_free = is_peer
            || declared.is_conditional
            || overridden.iter().any(|it| it.contains(declared.name.as_str()));
        let requirement = Requirement {
            ecosystem,
            name: declared.name.clone(),
            range: declared.range.clone()?,
            is_runtime: !matches!(declared.purpose, Purpose::Development | Purpose::Optional),
            is_in_library: package.library,
            is_peer,
            lock: match locker {
                Locker::Absent => Lock::NoLockfile,
                Locker::Read(folder, lockfile) if !is_free => {
                    lock(folder, lockfile, package, manifest, declared)
                }
                _ => Lock::Unknown,
            },
        };
        Some(FileFact::new(
            declared.line,
            &format!("{} {}", requirement.name, requirement.range),
            FactKind::Requirement(Box::new(requirement)),
        ))
    };
    manifest.dependencies.iter().filter_map(file_fact).collect()
}

#[derive(Clone, Copy)]
enum Locker<'a> {
    Absent,
    Unread,
    /// With its folder.
    Read(&'a str, &'a Lockfile),
}

impl<'a> Locker<'a> {
    fn new(
        project: &Project<'a>,
        sources: &'a [Source],
        package: &PackageInfo<'a>,
        path: &'a str,
        manifest: &Manifest,
    ) -> Self {
        let (tree, folder) = (project.tree, paths::parent(path));
        let sums = tree.file_in(folder, "go.sum").filter(|_| manifest.ecosystem == Ecosystem::Go);
        let sums = sums.and_then(|it| Some((folder, sources[it.index()].lockfile.as_deref()?)));
        let names = LOCKFILES.iter().filter(|it| it.0 == manifest.ecosystem).flat_map(|it| it.1);
        let has_any = names
            .flat_map(|name| paths::ancestors(folder).filter_map(|it| tree.file_in(it, name)))
            .next()
            .is_some();
        // pip-compile writes the lockfile of a list beside it.
        let is_frozen = manifest.dependencies.iter().any(|it| it.purpose == Purpose::Pinned)
            || paths::extension(path) == "in"
                && tree.file(&format!("{}.txt", paths::without_extension(path))).is_some()
            || manifest.defines_package
                && manifest.ecosystem == Ecosystem::Pypi
                && tree.file_in(folder, "requirements.txt").is_some();
        match sums.or(package.lockfile) {
            Some((home, lockfile)) if is_member(home, lockfile, package, path, manifest) => {
                Self::Read(home, lockfile)
            }
            _ if has_any || is_frozen => Self::Unread,
            _ => Self::Absent,
        }
    }
}

/// A manifest below a lockfile need not be part of its workspace.
fn is_member(
    home: &str,
    lockfile: &Lockfile,
    package: &PackageInfo,
    path: &str,
    manifest: &Manifest,
) -> bool {
    let inside = paths::relative_to(paths::parent(path), home).unwrap_or_default();
    let is_asked = |it: &&Declared| {
        lockfile
            .pins
            .ranges
            .get(&Name::from(&it.name))
            .zip(it.range.as_ref())
            .is_some_and(|(known, own)| known.contains(own))
    };
    match lockfile.manager {
        _ if manifest.ecosystem == Ecosystem::Pypi && paths::file_name(path) != "pyproject.toml" => false,
        // Its versions are not read.
        "bun" => false,
        _ if inside.is_empty() => true,
        "npm" | "pnpm" => lockfile.pins.importers.contains_key(inside),
        "yarn" => {
            manifest.dependencies.iter().filter(is_asked).count() * 3 >= manifest.dependencies.len() * 2
        }
        _ => lockfile.pins.versions.contains_key(&key(manifest.ecosystem, &package.name)),
    }
}

fn key(ecosystem: Ecosystem, name: &str) -> Name {
    if ecosystem == Ecosystem::Pypi { Name::from(&spelling::distribution(name)) } else { name.into() }
}

fn lock(
    home: &str,
    lockfile: &Lockfile,
    package: &PackageInfo,
    manifest: &Manifest,
    declared: &Declared,
) -> Lock {
    let renamed = manifest.cargo.renames.iter().find(|(own, _)| *own == declared.name);
    let (name, pins) =
        (key(manifest.ecosystem, renamed.map_or(&declared.name, |(_, real)| real)), &lockfile.pins);
    if pins.overridden.iter().any(|it| it.contains(name.as_str()))
        || pins.versions.is_empty() && manifest.ecosystem == Ecosystem::Pypi
    {
        return Lock::Unknown;
    }
    let importer = pins.importers.get(paths::relative_to(&package.root, home).unwrap_or_default());
    let pin = importer.map(|it| it.get(&name));
    Lock::Known {
        lockfile: paths::join(home, &lockfile.name).unwrap_or_default(),
        versions: match pin {
            Some(pin) if lockfile.manager == "pnpm" || pin.is_some_and(|it| it.version.is_some()) => {
                Vec::from_iter(pin.and_then(|it| it.version.clone()))
            }
            _ => pins.versions.get(&name).cloned().unwrap_or_default(),
        },
        ranges: match lockfile.manager {
            "pnpm" => pin.map(|it| Vec::from_iter(it.map(|it| it.range.clone()))),
            "yarn" => Some(pins.ranges.get(&name).cloned().unwrap_or_default()),
            _ => None,
        },
    }
}
