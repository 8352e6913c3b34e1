//! The lockfiles of npm, pnpm, Yarn and Bun.

use arrears_ir::lockfile::{Format, Locked, Lockfile, Pin};
use arrears_ir::{Problem, json};
use arrears_model::{Name, paths};
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

const TABLES: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

pub fn read(lockfile: &mut Lockfile, text: &str) -> Result<(), Problem> {
    (lockfile.manager, lockfile.format) = match lockfile.name.as_str() {
        "pnpm-lock.yaml" => ("pnpm", Format::FrozenImporters),
        "yarn.lock" => ("yarn", Format::Ranges),
        "bun.lock" => ("bun", Format::Packages),
        _ => ("npm", Format::Importers),
    };
    let documents =
        || YamlLoader::load_from_str(text).map_err(|error| Problem::new(format!("not valid YAML: {error}")));
    match lockfile.manager {
        "pnpm" => documents()?.iter().for_each(|it| pnpm(lockfile, it)),
        "yarn" if text.contains("__metadata:") => documents()?.iter().for_each(|it| yarn(lockfile, it)),
        "yarn" => classic_yarn(lockfile, text),
        "bun" => bun(lockfile, &json::parse(text)?),
        _ => npm(lockfile, &json::parse(text)?),
    }
    Ok(())
}

/// `keys` gives the names in each table of a package's entry.
fn add<'l, 'a, Keys: Iterator<Item = &'a str>>(
    lockfile: &'l mut Lockfile,
    name: &str,
    keys: impl Fn(&str) -> Keys,
) -> &'l mut Locked {
    let locked = lockfile.package(name);
    locked.requires.extend(keys("dependencies").chain(keys("optionalDependencies")).map(Name::from));
    locked.peers.extend(keys("peerDependencies").chain(keys("peerDependenciesMeta")).map(Name::from));
    locked.commands.extend(keys("bin").map(Name::from));
    locked.has_commands |= !locked.commands.is_empty();
    locked
}

fn add_json(lockfile: &mut Lockfile, name: &str, entry: &Value) {
    add(lockfile, name, |table| json::fields(&entry[table]).map(|(key, _)| key));
}

fn add_yaml(lockfile: &mut Lockfile, key: &str, entry: &Yaml) {
    let Some(name) = versioned_name(key) else { return };
    add(lockfile, name, |table| entries(&entry[table]).map(|(key, _)| key)).has_commands |=
        entry["hasBin"].as_bool() == Some(true);
}

fn npm(lockfile: &mut Lockfile, document: &Value) {
    let packages = &document["packages"];
    if packages.is_null() {
        lockfile.omits_peers = document["lockfileVersion"] == 1;
        return nested_npm(lockfile, document, true);
    }
    for (path, entry) in json::fields(packages) {
        if let Some((holder, name)) = path.rsplit_once("node_modules/") {
            add_json(lockfile, name, entry);
            // A package in a folder is described under that folder's path.
            let linked = entry["resolved"].as_str().filter(|_| entry["link"] == true);
            let peers = linked.into_iter().flat_map(|it| json::fields(&packages[it]["peerDependencies"]));
            lockfile.package(name).peers.extend(peers.map(|it| Name::from(it.0)));
            if holder.is_empty() {
                lockfile.add_version(name, entry["version"].as_str().unwrap_or_default());
            }
            continue;
        }
        let pin = |(name, range): (&str, &Value)| {
            let mut places =
                paths::ancestors(path).filter_map(|it| paths::join(it, &format!("node_modules/{name}")));
            let version = places.find_map(|it| packages[it]["version"].as_str()).map(str::to_owned);
            Some((name.into(), Pin { range: range.as_str()?.to_owned(), version }))
        };
        let pins = TABLES.iter().flat_map(|it| json::fields(&entry[it])).filter_map(pin);
        lockfile.importers.insert(path.to_owned(), pins.collect());
    }
}

/// npm 6 nests the packages that it could not hoist.
fn nested_npm(lockfile: &mut Lockfile, holder: &Value, is_hoisted: bool) {
    for (name, entry) in json::fields(&holder["dependencies"]) {
        lockfile
            .package(name)
            .requires
            .extend(json::fields(&entry["requires"]).map(|(need, _)| Name::from(need)));
        if is_hoisted {
            lockfile.add_version(name, entry["version"].as_str().unwrap_or_default());
        }
        nested_npm(lockfile, entry, false);
    }
}

/// Each entry is a list: `name@version`, and somewhere after that the package's manifest.
fn bun(lockfile: &mut Lockfile, document: &Value) {
    for (_, entry) in json::fields(&document["packages"]) {
        let Some(name) = entry[0].as_str().and_then(versioned_name) else { continue };
        add_json(
            lockfile,
            name,
            entry.as_array().into_iter().flatten().find(|it| it.is_object()).unwrap_or(&Value::Null),
        );
    }
}

/// Before version 6, the ranges had a table of their own. Before 9, a lone project had no importer.
fn pnpm(lockfile: &mut Lockfile, document: &Yaml) {
    for (key, entry) in entries(&document["packages"]).chain(entries(&document["snapshots"])) {
        add_yaml(lockfile, key, entry);
    }
    lockfile.overridden.extend(entries(&document["overrides"]).map(|(name, _)| name.to_owned()));
    let lone = document["importers"].is_badvalue().then_some((".", document));
    for (folder, importer) in entries(&document["importers"]).chain(lone) {
        let pin = |(name, entry): (&str, &Yaml)| {
            let range = scalar(&entry["specifier"]).or_else(|| scalar(&importer["specifiers"][name]))?;
            let version = scalar(&entry["version"]).or_else(|| scalar(entry))?;
            Some((name.into(), Pin { range, version: version.split(['(', '_']).next().map(str::to_owned) }))
        };
        let pins = TABLES.iter().flat_map(|&it| entries(&importer[it])).filter_map(pin);
        lockfile
            .importers
            .entry(if folder == "." { "" } else { folder }.to_owned())
            .or_default()
            .extend(pins);
    }
}

fn yarn(lockfile: &mut Lockfile, document: &Yaml) {
    for (key, entry) in entries(document) {
        add_yaml(lockfile, key, entry);
        scalar(&entry["version"]).into_iter().for_each(|version| add_requests(lockfile, key, &version));
    }
}

/// Yarn 1 has a format of its own: a package per unindented line, its needs indented twice.
fn classic_yarn(lockfile: &mut Lockfile, text: &str) {
    lockfile.omits_peers = true;
    let (mut key, mut current) = ("", None);
    for line in text.lines() {
        if let Some(need) = line.strip_prefix("    ") {
            let name = need.split(' ').next().unwrap_or_default().trim_matches('"');
            current.into_iter().for_each(|it| lockfile.package(it).requires.push(name.into()));
        } else if let Some(version) = line.strip_prefix("  version ") {
            add_requests(lockfile, key, version.trim().trim_matches('"'));
        } else if !line.starts_with([' ', '#']) {
            key = line.trim_end().trim_end_matches(':');
            current = versioned_name(key.trim_start_matches('"')).inspect(|name| _ = lockfile.package(name));
        }
    }
}

/// `key` is such as `"a@^1", a@npm:1.2`.
fn add_requests(lockfile: &mut Lockfile, key: &str, version: &str) {
    for request in key.split(", ").map(|it| it.trim_matches('"')) {
        let Some(name) = versioned_name(request) else { continue };
        let range = request.get(name.len() + 1..).unwrap_or_default();
        lockfile.ranges.entry(name.into()).or_default().push(range.trim_start_matches("npm:").to_owned());
        lockfile.add_version(name, version);
    }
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

/// The name in `name@1.0`, `@scope/name@npm:^1` or `/name@1.0(peer@2)`.
fn versioned_name(key: &str) -> Option<&str> {
    let key = key.trim_start_matches('/');
    key.match_indices('@').find(|&(at, _)| at > 0).map(|(at, _)| &key[..at])
}
