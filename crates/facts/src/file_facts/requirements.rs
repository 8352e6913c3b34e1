//! Each declared dependency, beside what its lockfile says of it.

use arrears_ir::Ecosystem;
use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Declared, Manifest, Purpose};
use arrears_ir::project::{PackageInfo, Project};
use arrears_model::{FactKind, FileFact, FileId, Lock, Name, Requirement, paths, version_numbers};

use crate::languages::registry;

pub fn of(project: &Project, file: FileId, manifest: &Manifest) -> Vec<FileFact> {
    let (path, id) = (project.tree.path(file), manifest.ecosystem);
    let Some(package) = project.package_at(id, path).map(|it| project.package(it)) else {
        return Vec::new();
    };
    let manifest_of = |it| project.sources[project.package(it).manifest?.index()].manifest.as_deref();
    let overridden =
        Vec::from_iter(project.enclosing(id, file).filter_map(manifest_of).flat_map(|it| &it.overridden));
    let subject = Subject { ecosystem: registry().ecosystem(id), package, path, manifest };
    let locker = subject.locker(project);
    let file_fact = |declared: &Declared| {
        let range = declared.range.clone()?;
        let is_peer = declared.purpose == Purpose::Peer
            || project.packages_of(id).any(|(_, it)| it.name == declared.name);
        let is_free = is_peer
            || declared.is_conditional
            || !subject.ecosystem.is_comparable(&range)
            || overridden.iter().any(|it| it.contains(declared.name.as_str()));
        let text = format!("{} {range}", declared.name);
        let requirement = Requirement {
            name: declared.name.clone(),
            reach: subject.ecosystem.reach_of(&range),
            is_runtime: !matches!(declared.purpose, Purpose::Development | Purpose::Optional),
            is_in_library: package.library,
            is_peer,
            lock: match locker {
                Locker::Absent => Lock::NoLockfile,
                Locker::Read(folder, lockfile) if !is_free => {
                    subject.lock(folder, lockfile, declared, &range)
                }
                _ => Lock::Unknown,
            },
            range,
        };
        Some(FileFact::new(declared.line, &text, FactKind::Requirement(Box::new(requirement))))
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

/// One manifest, with its package.
struct Subject<'a> {
    ecosystem: &'static dyn Ecosystem,
    package: &'a PackageInfo<'a>,
    path: &'a str,
    manifest: &'a Manifest,
}

impl<'a> Subject<'a> {
    fn locker(&self, project: &'a Project) -> Locker<'a> {
        let (tree, folder, rules) = (project.tree, paths::parent(self.path), self.ecosystem.rules());
        let beside = rules
            .lockfiles
            .iter()
            .filter_map(|name| project.sources[tree.file_in(folder, name)?.index()].lockfile.as_deref());
        let checksums = beside.filter(|it| it.format == Format::Checksums).map(|it| (folder, it)).next();
        let mut names = rules.lockfiles.iter().chain(rules.unread_lockfiles);
        let is_held = names.any(|name| paths::ancestors(folder).any(|it| tree.file_in(it, name).is_some()))
            || self.manifest.dependencies.iter().any(|it| it.purpose == Purpose::Pinned)
            || self.ecosystem.is_frozen(self.path, self.manifest, tree);
        match checksums.or(self.package.lockfile) {
            Some((home, lockfile)) if self.is_member(home, lockfile) => Locker::Read(home, lockfile),
            _ if is_held => Locker::Unread,
            _ => Locker::Absent,
        }
    }

    /// A manifest below a lockfile need not be part of its workspace.
    fn is_member(&self, home: &str, lockfile: &Lockfile) -> bool {
        let (inside, all) = (
            paths::relative_to(paths::parent(self.path), home).unwrap_or_default(),
            &self.manifest.dependencies,
        );
        let is_asked = |it: &&Declared| {
            lockfile
                .ranges
                .get(&Name::from(&it.name))
                .zip(it.range.as_ref())
                .is_some_and(|(known, own)| known.contains(own))
        };
        match lockfile.format {
            _ if !self.manifest.is_lockable => false,
            Format::Packages => false,
            _ if inside.is_empty() => true,
            Format::Importers | Format::FrozenImporters => lockfile.importers.contains_key(inside),
            Format::Ranges => all.iter().filter(is_asked).count() * 3 >= all.len() * 2,
            Format::Versions | Format::Checksums => {
                lockfile.versions.contains_key(&self.key(&self.package.name))
            }
        }
    }

    fn key(&self, name: &str) -> Name {
        self.ecosystem.key(&Declared::new(name, 0, Purpose::Runtime))
    }

    fn lock(&self, home: &str, lockfile: &Lockfile, declared: &Declared, range: &str) -> Lock {
        let name = self.key(declared.alias_of.as_ref().unwrap_or(&declared.name));
        if lockfile.overridden.iter().any(|it| it.contains(name.as_str())) {
            return Lock::Unknown;
        }
        let importer =
            lockfile.importers.get(paths::relative_to(&self.package.root, home).unwrap_or_default());
        let pin = importer.map(|it| it.get(&name));
        let versions = match pin {
            Some(pin)
                if lockfile.format == Format::FrozenImporters
                    || pin.is_some_and(|it| it.version.is_some()) =>
            {
                Vec::from_iter(pin.and_then(|it| it.version.clone()))
            }
            _ => lockfile.versions.get(&name).cloned().unwrap_or_default(),
        };
        let ranges = match lockfile.format {
            Format::FrozenImporters => pin.map(|it| Vec::from_iter(it.map(|it| it.range.clone()))),
            Format::Ranges => Some(lockfile.ranges.get(&name).cloned().unwrap_or_default()),
            _ => None,
        };
        let catch_up = match (&versions[..], ranges.as_deref().unwrap_or(&versions)) {
            ([locked], [to])
                if self.ecosystem.rules().pins_can_catch_up
                    && self.ecosystem.reach_of(range).is_exact
                    && version_numbers(locked) > version_numbers(range)
                    && self.ecosystem.allows(to, locked) == Some(true) =>
            {
                Some(to.clone())
            }
            _ => None,
        };
        Lock::Known {
            lockfile: paths::join(home, &lockfile.name).unwrap_or_default(),
            is_allowed: versions.iter().any(|it| self.ecosystem.allows(range, it) != Some(false)),
            catch_up,
            versions,
            ranges,
        }
    }
}
