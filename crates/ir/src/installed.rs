//! The packages that are installed on this machine. Only `arrears learn` looks at them.

use std::collections::BTreeSet;
use std::io::{Read, Seek};

use arrears_model::paths;

use crate::FileIr;

pub trait Stream: Read + Seek {}

impl<T: Read + Seek> Stream for T {}

/// Paths are whole, with `/`. What cannot be read is taken to be empty.
pub trait Disk: Sync {
    /// The names in a folder, in order.
    fn list(&self, folder: &str) -> Vec<String>;

    fn read(&self, path: &str) -> Option<String>;

    fn open(&self, path: &str) -> Option<Box<dyn Stream>>;

    /// From the environment.
    fn variable(&self, name: &str) -> Option<String>;
}

/// One importable module of one copy of a package.
#[derive(Default)]
pub struct Installed {
    /// As the registry compares it. Empty for a module of the platform.
    pub package: String,
    pub version: String,
    pub module: String,
    /// The folder or the file that holds its code.
    pub path: String,
    /// The packages that it cannot do without. `None` if that is every one that it imports.
    pub requires: Option<Vec<String>>,
    /// The namespaces of its types, where imports name those and not the module.
    pub namespaces: Vec<String>,
}

/// The types of a library, and what it may do with the objects that it is given. The fields that a
/// [`Summary`](crate::knowledge::Summary) has too are described there.
#[derive(Default)]
pub struct Contents {
    pub types: BTreeSet<String>,
    pub derived_types: BTreeSet<String>,
    pub members: BTreeSet<String>,
    pub names: BTreeSet<String>,
    /// What it takes from elsewhere, and may pass an object on to.
    pub imports: BTreeSet<String>,
    pub reflects: Option<String>,
}

impl Contents {
    /// Of a file that may do anything. `why` continues its name.
    pub fn unseen(path: &str, why: &str) -> Self {
        Self { reflects: Some(format!("{path}, {why}")), ..Self::default() }
    }

    pub fn add(&mut self, other: Self) {
        self.types.extend(other.types);
        self.derived_types.extend(other.derived_types);
        self.members.extend(other.members);
        self.names.extend(other.names);
        self.imports.extend(other.imports);
        self.reflects = self.reflects.take().or(other.reflects);
    }

    /// Given each type with each of its supertypes, notes those that have an ancestor which is not among the former.
    pub fn find_derived_types(&mut self, own: &BTreeSet<String>, supertypes: &[(String, String)]) {
        let mut derived = BTreeSet::new();
        loop {
            let is_new = |(heir, base): &&(String, String)| {
                !derived.contains(heir) && (!own.contains(base) || derived.contains(base))
            };
            let heirs = Vec::from_iter(supertypes.iter().filter(is_new).map(|it| it.0.clone()));
            if heirs.is_empty() {
                return self.derived_types = &derived & &self.types;
            }
            derived.extend(heirs);
        }
    }
}

pub fn is_machine_code(path: &str) -> bool {
    matches!(paths::extension(path), "so" | "bundle" | "pyd" | "node" | "dylib" | "dll" | "wasm")
}

/// How an ecosystem lays out what it installs.
pub trait Installs: Sync {
    /// Where the dependencies of the package in this folder may be.
    fn folders(&self, disk: &dyn Disk, package: &str) -> Vec<String>;

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed>;

    /// Whether a source file of a library is part of what its users run.
    fn is_run(&self, _path: &str, _text: &str) -> bool {
        true
    }

    /// Whether a file of a library is code that no front end reads, or stands for such code.
    fn is_native(&self, path: &str) -> bool {
        is_machine_code(path)
    }

    /// Whether code finds a library by the names of its types. Each package is then one module.
    fn goes_by_types(&self) -> bool {
        false
    }

    /// If so, those that a source file declares, qualified with dots.
    fn types_in(&self, _ir: &FileIr) -> Vec<String> {
        Vec::new()
    }

    /// What a library holds, if they are installed without their source.
    fn read_compiled(&self, _disk: &dyn Disk, _path: &str) -> Option<Contents> {
        None
    }

    /// Whether an import is of the platform, or relative.
    fn is_local(&self, specifier: &str) -> bool;
}
