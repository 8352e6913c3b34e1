//! What a lockfile says: which packages need which, and the versions that it holds.

use arrears_model::{EcosystemId, Name};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug)]
pub struct Lockfile {
    pub ecosystem: EcosystemId,
    pub name: String,
    /// The program that maintains it.
    pub manager: &'static str,
    pub format: Format,
    /// The versions of a package are merged, since only names decide a claim.
    pub packages: FxHashMap<Name, Locked>,
    pub versions: FxHashMap<Name, Vec<String>>,
    /// Every range that some manifest asks for, if the format records those.
    pub ranges: FxHashMap<Name, Vec<String>>,
    /// What each member of the workspace gets, by its folder from the lockfile.
    pub importers: FxHashMap<String, FxHashMap<Name, Pin>>,
    pub overridden: Vec<String>,
    /// Its manager neither records peers nor installs them.
    pub omits_peers: bool,
}

/// What a lockfile records besides the packages, and so how a manifest is compared with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Nothing that is read.
    Packages,
    /// The version of each.
    Versions,
    /// The versions for the manifest beside it, and not which package needs which.
    Checksums,
    /// The version that each member of the workspace gets.
    Importers,
    /// The same, with the range that a frozen install insists on.
    FrozenImporters,
    /// Every range that is asked for, and not by whom. Nor is it sure to list commands and peers.
    Ranges,
}

#[derive(Debug, Default)]
pub struct Locked {
    pub requires: Vec<Name>,
    /// What it expects the project to install.
    pub peers: Vec<Name>,
    pub commands: Vec<Name>,
    pub has_commands: bool,
}

#[derive(Debug)]
pub struct Pin {
    pub range: String,
    pub version: Option<String>,
}

impl Lockfile {
    /// One that its ecosystem has yet to fill in.
    pub fn new(ecosystem: EcosystemId, name: &str) -> Self {
        Self {
            ecosystem,
            name: name.to_owned(),
            manager: "",
            format: Format::Packages,
            packages: FxHashMap::default(),
            versions: FxHashMap::default(),
            ranges: FxHashMap::default(),
            importers: FxHashMap::default(),
            overridden: Vec::new(),
            omits_peers: false,
        }
    }

    pub fn package(&mut self, name: &str) -> &mut Locked {
        self.packages.entry(name.into()).or_default()
    }

    pub fn add_version(&mut self, name: &str, version: &str) {
        self.versions.entry(name.into()).or_default().push(version.to_owned());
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
}
