//! Lockfiles: which packages need which. Versions are merged, since only names decide a claim.

use arrears_model::{Ecosystem, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::json;
use super::pins::Pins;
use crate::ir::Problem;
use crate::spelling;

pub fn is_lockfile(name: &str) -> bool {
    matches!(
        name,
        "package-lock.json"
            | "npm-shrinkwrap.json"
            | "pnpm-lock.yaml"
            | "yarn.lock"
            | "bun.lock"
            | "uv.lock"
            | "poetry.lock"
            | "Cargo.lock"
            | "go.sum"
    )
}

#[derive(Debug)]
pub struct Lockfile {
    pub ecosystem: Ecosystem,
    /// The program that maintains it.
    pub manager: &'static str,
    pub name: String,
    pub packages: FxHashMap<Name, Locked>,
    /// Its manager neither records peers nor installs them, as Yarn 1 and npm 6 do not.
    pub omits_peers: bool,
    /// Empty unless they were asked for.
    pub pins: Pins,
}

#[derive(Debug, Default)]
pub struct Locked {
    pub requires: Vec<Name>,
    /// What it expects the project to install.
    pub peers: Vec<Name>,
    pub commands: Vec<Name>,
    pub has_commands: bool,
}

impl Lockfile {
    pub fn parse(name: &str, text: &str, with_pins: bool) -> Result<Self, Problem> {
        let (ecosystem, manager) = match name {
            "pnpm-lock.yaml" => (Ecosystem::Npm, "pnpm"),
            "yarn.lock" => (Ecosystem::Npm, "yarn"),
            "bun.lock" => (Ecosystem::Npm, "bun"),
            "uv.lock" => (Ecosystem::Pypi, "uv"),
            "poetry.lock" => (Ecosystem::Pypi, "poetry"),
            "Cargo.lock" => (Ecosystem::Cargo, "cargo"),
            "go.sum" => (Ecosystem::Go, "go"),
            _ => (Ecosystem::Npm, "npm"),
        };
        let mut lockfile = Self {
            ecosystem,
            manager,
            name: name.to_owned(),
            packages: FxHashMap::default(),
            omits_peers: false,
            pins: Pins::default(),
        };
        let mut pins = with_pins.then(Pins::default);
        match manager {
            "go" => pins.iter_mut().for_each(|it| it.read_go(text)),
            "npm" => {
                let document = json::parse(text)?;
                lockfile.read_npm(&document);
                pins.iter_mut().for_each(|it| it.read_npm(&document));
            }
            "bun" => lockfile.read_bun(&json::parse(text)?),
            "yarn" if !text.contains("__metadata:") => {
                lockfile.omits_peers = true;
                lockfile.read_classic_yarn(text);
                pins.iter_mut().for_each(|it| it.read_classic_yarn(text));
            }
            "yarn" | "pnpm" => {
                let documents = YamlLoader::load_from_str(text)
                    .map_err(|error| Problem::new(format!("not valid YAML: {error}")))?;
                for document in &documents {
                    lockfile.read_yaml(document);
                    pins.iter_mut().for_each(|it| {
                        if manager == "yarn" { it.read_yarn(document) } else { it.read_pnpm(document) }
                    });
                }
            }
            _ => {
                let document = toml::from_str(text).map_err(|error| Problem::new(error.message()))?;
                if manager == "cargo" {
                    lockfile.read_cargo(&document)
                } else {
                    lockfile.read_python(&document)
                }
                pins.iter_mut().for_each(|it| it.read_toml(&document, ecosystem));
            }
        }
        lockfile.pins = pins.unwrap_or_default();
        Ok(lockfile)
    }

    /// Every package that installing `name` brings, itself included.
    pub fn closure(&self, name: Name) -> FxHashSet<Name> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([name]), vec![name]);
        while let Some(next) = pending.pop() {
            let requires = self.packages.get(&next).into_iter().flat_map(|locked| &locked.requires);
            pending.extend(requires.filter(|&&required| seen.insert(required)));
        }
        seen
    }

    fn add<'a, Keys: Iterator<Item = &'a str>>(
        &mut self,
        name: &str,
        keys: impl Fn(&str) -> Keys,
    ) -> &mut Locked {
        let locked = self.packages.entry(name.into()).or_default();
        locked.requires.extend(keys("dependencies").chain(keys("optionalDependencies")).map(Name::from));
        locked.peers.extend(keys("peerDependencies").chain(keys("peerDependenciesMeta")).map(Name::from));
        locked.commands.extend(keys("bin").map(Name::from));
        locked.has_commands |= !locked.commands.is_empty();
        locked
    }

    fn read_npm(&mut self, document: &Value) {
        self.omits_peers = document["lockfileVersion"] == 1;
        if self.omits_peers {
            self.read_nested_npm(document);
        }
        for (path, entry) in json::fields(&document["packages"]) {
            if let Some((_, name)) = path.rsplit_once("node_modules/") {
                self.add(name, |table| json::fields(&entry[table]).map(|(key, _)| key));
            }
        }
    }

    /// npm 6 nests the packages that it could not hoist.
    fn read_nested_npm(&mut self, holder: &Value) {
        for (name, entry) in json::fields(&holder["dependencies"]) {
            let needs = json::fields(&entry["requires"]).map(|(need, _)| Name::from(need));
            self.packages.entry(name.into()).or_default().requires.extend(needs);
            self.read_nested_npm(entry);
        }
    }

    /// Each entry is a list: `name@version`, and somewhere after that the package's manifest.
    fn read_bun(&mut self, document: &Value) {
        for (_, entry) in json::fields(&document["packages"]) {
            let Some(name) = entry[0].as_str().and_then(versioned_name) else { continue };
            let details =
                entry.as_array().into_iter().flatten().find(|it| it.is_object()).unwrap_or(&Value::Null);
            self.add(name, |table| json::fields(&details[table]).map(|(key, _)| key));
        }
    }

    /// pnpm lists packages under two keys; Yarn at the top.
    fn read_yaml(&mut self, document: &Yaml) {
        for table in [document, &document["packages"], &document["snapshots"]] {
            for (key, entry) in table.as_hash().into_iter().flatten() {
                let Some(name) = key.as_str().and_then(versioned_name) else { continue };
                let keys = |table: &str| {
                    entry[table].as_hash().into_iter().flatten().filter_map(|(key, _)| key.as_str())
                };
                self.add(name, keys).has_commands |= entry["hasBin"].as_bool() == Some(true);
            }
        }
    }

    /// Yarn 1 has a format of its own: a package per unindented line, its needs indented twice.
    fn read_classic_yarn(&mut self, text: &str) {
        let mut current = None;
        for line in text.lines() {
            if let Some(need) = line.strip_prefix("    ") {
                let name = need.split(' ').next().unwrap_or_default().trim_matches('"');
                current
                    .into_iter()
                    .for_each(|it| self.packages.entry(it).or_default().requires.push(name.into()));
            } else if let Some(name) =
                versioned_name(line.trim_start_matches('"')).filter(|_| !line.starts_with([' ', '#']))
            {
                current = Some(Name::from(name));
                self.packages.entry(name.into()).or_default();
            }
        }
    }

    fn read_cargo(&mut self, document: &Value) {
        for package in document["package"].as_array().into_iter().flatten() {
            let locked =
                self.packages.entry(package["name"].as_str().unwrap_or_default().into()).or_default();
            let needs = json::strings(&package["dependencies"]).filter_map(|need| need.split(' ').next());
            locked.requires.extend(needs.map(Name::from));
        }
    }

    fn read_python(&mut self, document: &Value) {
        let normal = |name: &str| Name::from(&spelling::distribution(name));
        for package in document["package"].as_array().into_iter().flatten() {
            // The project's own entry requires everything, and is no dependency.
            if !package["source"]["editable"].is_null() || !package["source"]["virtual"].is_null() {
                continue;
            }
            let locked =
                self.packages.entry(normal(package["name"].as_str().unwrap_or_default())).or_default();
            let needs = &package["dependencies"];
            let listed = needs.as_array().into_iter().flatten().filter_map(|need| need["name"].as_str());
            locked.requires.extend(listed.chain(json::fields(needs).map(|(name, _)| name)).map(normal));
        }
    }
}

/// The name in `name@1.0`, `@scope/name@npm:^1` or `/name@1.0(peer@2)`.
pub(super) fn versioned_name(key: &str) -> Option<&str> {
    let key = key.trim_start_matches('/');
    key.match_indices('@').find(|&(at, _)| at > 0).map(|(at, _)| &key[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_says_what_a_package_brings() {
        let lockfiles = [
            (
                "package-lock.json",
                r#"{"packages": {"": {}, "node_modules/a": {"dependencies": {"b": "1"}}}}"#,
            ),
            (
                "yarn.lock",
                "# yarn lockfile v1\n\n\"a@^1\", a@1:\n  version \"1\"\n  dependencies:\n    b \"^1\"\n",
            ),
            ("yarn.lock", "__metadata:\n  version: 8\n\"a@npm:^1\":\n  dependencies:\n    b: \"npm:1\"\n"),
            (
                "package-lock.json",
                r#"{"lockfileVersion": 1, "dependencies": {"a": {"requires": {"b": "1"}}}}"#,
            ),
            ("bun.lock", r#"{"packages": {"a": ["a@1.0.0", "", {"dependencies": {"b": "1"}}, ""],}}"#),
            ("pnpm-lock.yaml", "snapshots:\n  a@1.0.0(c@2.0.0):\n    dependencies:\n      b: 1.0.0\n"),
            ("uv.lock", "[[package]]\nname = \"a\"\ndependencies = [{ name = \"b\" }]\n"),
            ("poetry.lock", "[[package]]\nname = \"A\"\n[package.dependencies]\nB = \"*\"\n"),
            ("Cargo.lock", "[[package]]\nname = \"a\"\ndependencies = [\"b 1.0.0\"]\n"),
        ];
        for (name, text) in lockfiles {
            let brought = Lockfile::parse(name, text, false).unwrap().closure("a".into());
            assert_eq!(brought, FxHashSet::from_iter(["a".into(), "b".into()]), "{name}");
        }
    }
}
