//! Which packages can have consumers outside the repository.

use arrears_model::{PackageId, Published, Settings};

use arrears_ir::Classifier;
use arrears_ir::manifest::Manifest;
use arrears_ir::project::{PackageInfo, Project};

use super::plugin_hosts;
use crate::Error;
use crate::languages::registry;

pub fn settle(project: &mut Project, settings: &Settings) {
    let sources = project.sources;
    for ((file, path), source) in project.tree.files().zip(sources) {
        let inherited = |manifest: &Manifest| {
            let around =
                project.enclosing(manifest.ecosystem, file).filter_map(|it| project.package(it).manifest);
            around.filter_map(|it| sources[it.index()].manifest.as_ref()?.private_members).next()
        };
        let is_private = |it: &Manifest| it.private || (it.inherits_privacy && inherited(it) == Some(true));
        let private = source.manifest.as_ref().filter(|it| it.defines_package && is_private(it));
        if let Some(package) = private.and_then(|manifest| project.package_at(manifest.ecosystem, path)) {
            project.packages[package.index()].library = false;
        }
    }
    let hosts = plugin_hosts::find(project, &Classifier::new(registry(), &settings.folders));
    for id in (0..project.packages.len()).map(PackageId::new) {
        let package = project.package(id);
        let is_a_host = hosts.contains(&id);
        let by_default = is_a_host
            || package.library && !registry().ecosystem(package.ecosystem).is_part_of_a_program(project, id);
        project.packages[id.index()].published = match &settings.published {
            None => by_default,
            Some(Published::Everything(published)) => *published,
            Some(Published::Packages(listed)) => listed
                .iter()
                .find(|(name, _)| names(package, name))
                .map_or(by_default, |(_, &published)| published),
        };
        project.packages[id.index()].hosts_plugins = is_a_host && project.package(id).published;
    }
}

pub fn ensure_packages_exist(project: &Project, settings: &Settings) -> Result<(), Error> {
    let Some(Published::Packages(listed)) = &settings.published else { return Ok(()) };
    match listed.keys().find(|name| !project.packages.iter().any(|package| names(package, name))) {
        Some(name) => {
            let known: Vec<_> =
                project.packages.iter().take(20).map(|package| format!("`{}`", package.name)).collect();
            Err(Error::UnknownPackage { name: name.clone(), known: arrears_model::wording::list(&known) })
        }
        None => Ok(()),
    }
}

fn names(package: &PackageInfo, name: &str) -> bool {
    package.name == name || package.root == name.trim_matches(['.', '/'])
}
