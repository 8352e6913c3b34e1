//! `composer.json`, `composer.lock`, and what Composer has installed.

use std::sync::Arc;

use arrears_ir::installed::{Disk, Installed, Installs};
use arrears_ir::lockfile::{Format, Lockfile};
use arrears_ir::manifest::{Manifest, Purpose, Reader};
use arrears_ir::{Problem, Sign, json};
use arrears_model::Name;
use serde_json::Value;

const CONTAINERS: &[&str] = &["symfony/dependency-injection", "symfony/framework-bundle", "symfony/symfony"];

pub struct Details {
    /// The files that are run or loaded whatever the code does.
    pub entries: Vec<String>,
    /// It does not say what kind of package it is.
    pub is_untyped: bool,
}

/// The language and its extensions are listed among the packages too.
fn packages(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    json::fields(table).filter(|it| it.0.contains('/'))
}

pub fn parse(reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = json::parse(reader.out.text)?;
    let name = document["name"].as_str().map(str::to_owned);
    let importable = name.is_some() && document["type"] != "project";
    let mut manifest = Manifest { defines_package: true, importable, name, ..reader.blank() };
    for (key, purpose) in [("require", Purpose::Runtime), ("require-dev", Purpose::Development)] {
        let section = reader.find(&format!("\"{key}\""), 0);
        manifest.dependencies.extend(
            packages(&document[key])
                .map(|(name, range)| reader.declare(name, section, purpose).allowing(range.as_str())),
        );
    }
    for key in ["extra", "scripts"] {
        reader.scan_settings(&document[key], reader.find(&format!("\"{key}\""), 0));
    }
    // Symfony's container makes a service of each class, and injects it wherever its interface is asked for.
    if let Some(container) =
        CONTAINERS.iter().find(|it| manifest.dependencies.iter().any(|own| own.name == **it))
    {
        reader.out.clue(Sign::ScansTypes, reader.find(container, 0));
    }
    manifest.scripts = json::fields(&document["scripts"]).map(|it| it.0.to_owned()).collect();
    let lists = [&document["autoload"]["files"], &document["autoload-dev"]["files"], &document["bin"]];
    let entries = lists.into_iter().flat_map(json::strings).map(str::to_owned).collect();
    manifest.details = Some(Arc::new(Details { entries, is_untyped: document["type"].is_null() }));
    Ok(manifest)
}

fn listed(document: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let all = ["packages", "packages-dev"].into_iter().filter_map(|it| document[it].as_array()).flatten();
    all.filter_map(|it| Some((it["name"].as_str()?, it)))
}

/// What a package suggests counts as a peer, since it uses that if it is there.
pub fn read_lockfile(lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
    (lockfile.manager, lockfile.format) = ("composer", Format::Versions);
    for (name, package) in listed(&json::parse(text)?) {
        lockfile.add_version(name, package["version"].as_str().unwrap_or_default().trim_start_matches('v'));
        let locked = lockfile.package(name);
        locked.requires.extend(packages(&package["require"]).map(|it| Name::from(it.0)));
        locked.peers.extend(packages(&package["suggest"]).map(|it| Name::from(it.0)));
    }
    Ok(())
}

pub struct Vendor;

impl Installs for Vendor {
    fn folders(&self, _: &dyn Disk, package: &str) -> Vec<String> {
        vec![format!("{package}/vendor")]
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let Some(document) =
            disk.read(&format!("{folder}/composer/installed.json")).and_then(|it| json::parse(&it).ok())
        else {
            return Vec::new();
        };
        let mut all = Vec::new();
        for (name, package) in listed(&document) {
            for (prefix, paths) in json::fields(&package["autoload"]["psr-4"]).filter(|it| !it.0.is_empty()) {
                all.extend(json::strings(paths).map(|path| Installed {
                    package: name.to_owned(),
                    version:
                        package["version"].as_str().unwrap_or_default().trim_start_matches('v').to_owned(),
                    module: prefix.trim_matches('\\').replace('\\', "."),
                    path: format!("{folder}/{name}/{path}").trim_end_matches('/').to_owned(),
                    requires: Some(packages(&package["require"]).map(|it| it.0.to_owned()).collect()),
                    ..Installed::default()
                }));
            }
        }
        all
    }

    fn is_local(&self, specifier: &str) -> bool {
        specifier.contains(['/', '|']) || !specifier.contains('.')
    }
}
