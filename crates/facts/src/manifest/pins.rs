//! Lockfiles again: which versions they hold, and for which ranges.

use arrears_model::{Ecosystem, Name, paths};
use rustc_hash::FxHashMap;
use serde_json::Value;
use yaml_rust2::Yaml;

use super::json;
use super::lockfile::versioned_name;
use crate::spelling;

const TABLES: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

#[derive(Debug, Default)]
pub struct Pins {
    pub versions: FxHashMap<Name, Vec<String>>,
    /// Yarn's record of every range that some manifest asks for.
    pub ranges: FxHashMap<Name, Vec<String>>,
    /// What each member of the workspace gets, by its folder from the lockfile.
    pub importers: FxHashMap<String, FxHashMap<Name, Pin>>,
    pub overridden: Vec<String>,
}

#[derive(Debug)]
pub struct Pin {
    pub range: String,
    pub version: Option<String>,
}

fn entries(table: &Yaml) -> impl Iterator<Item = (&str, &Yaml)> {
    table.as_hash().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str()?, value)))
}

/// YAML takes `2` and `1.5` for numbers.
fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        _ => value.as_i64().map(|it| it.to_string()),
    }
}

impl Pins {
    fn add(&mut self, name: &str, version: &str) {
        self.versions.entry(name.into()).or_default().push(version.to_owned());
    }

    /// A `go.mod` line stands for a version that was only compared.
    pub(super) fn read_go(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.contains("/go.mod ")) {
            if let [module, version, _] = Vec::from_iter(line.split_whitespace())[..] {
                self.add(module, version);
            }
        }
    }

    pub(super) fn read_toml(&mut self, document: &Value, ecosystem: Ecosystem) {
        for package in document["package"].as_array().into_iter().flatten() {
            let [name, version] = ["name", "version"].map(|key| package[key].as_str().unwrap_or_default());
            self.add(
                &if ecosystem == Ecosystem::Pypi { spelling::distribution(name) } else { name.to_owned() },
                version,
            );
        }
    }

    pub(super) fn read_npm(&mut self, document: &Value) {
        let packages = &document["packages"];
        let hoisted = json::fields(packages)
            .filter_map(|(path, entry)| Some((path.strip_prefix("node_modules/")?, entry)));
        for (name, entry) in
            hoisted.chain(json::fields(&document["dependencies"]).filter(|_| packages.is_null()))
        {
            self.add(name, entry["version"].as_str().unwrap_or_default());
        }
        for (folder, entry) in json::fields(packages).filter(|(path, _)| !path.contains("node_modules/")) {
            let pin = |(name, range): (&str, &Value)| {
                let mut places = paths::ancestors(folder)
                    .filter_map(|it| paths::join(it, &format!("node_modules/{name}")));
                let version = places.find_map(|it| packages[it]["version"].as_str()).map(str::to_owned);
                Some((name.into(), Pin { range: range.as_str()?.to_owned(), version }))
            };
            self.importers.insert(
                folder.to_owned(),
                TABLES.iter().flat_map(|it| json::fields(&entry[it])).filter_map(pin).collect(),
            );
        }
    }

    /// Before version 6, the ranges had a table of their own. Before 9, a lone project had no importer.
    pub(super) fn read_pnpm(&mut self, document: &Yaml) {
        self.overridden.extend(entries(&document["overrides"]).map(|(name, _)| name.to_owned()));
        let lone = document["importers"].is_badvalue().then_some((".", document));
        for (folder, importer) in entries(&document["importers"]).chain(lone) {
            let pin = |(name, entry): (&str, &Yaml)| {
                let range = scalar(&entry["specifier"]).or_else(|| scalar(&importer["specifiers"][name]))?;
                let version = scalar(&entry["version"]).or_else(|| scalar(entry))?;
                Some((
                    name.into(),
                    Pin { range, version: version.split(['(', '_']).next().map(str::to_owned) },
                ))
            };
            let pins = TABLES.iter().flat_map(|&it| entries(&importer[it])).filter_map(pin);
            self.importers
                .entry(if folder == "." { "" } else { folder }.to_owned())
                .or_default()
                .extend(pins);
        }
    }

    pub(super) fn read_yarn(&mut self, document: &Yaml) {
        for (key, entry) in entries(document) {
            scalar(&entry["version"]).into_iter().for_each(|version| self.add_yarn(key, &version));
        }
    }

    pub(super) fn read_classic_yarn(&mut self, text: &str) {
        let mut key = "";
        for line in text.lines() {
            match line.strip_prefix("  version ") {
                Some(version) => self.add_yarn(key, version.trim().trim_matches('"')),
                None if !line.starts_with([' ', '#']) => key = line.trim_end().trim_end_matches(':'),
                None => {}
            }
        }
    }

    /// `key` is such as `"a@^1", a@npm:1.2`.
    fn add_yarn(&mut self, key: &str, version: &str) {
        for request in key.split(", ").map(|it| it.trim_matches('"')) {
            let Some(name) = versioned_name(request) else { continue };
            let range = request.get(name.len() + 1..).unwrap_or_default();
            self.ranges.entry(name.into()).or_default().push(range.trim_start_matches("npm:").to_owned());
            self.add(name, version);
        }
    }
}
