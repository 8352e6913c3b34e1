//! The packages that are installed on this machine. Only `arrears learn` looks at them.

/// Paths are whole, with `/`. What cannot be read is taken to be empty.
pub trait Disk: Sync {
    /// The names in a folder, in order.
    fn list(&self, folder: &str) -> Vec<String>;

    fn read(&self, path: &str) -> Option<String>;

    /// From the environment.
    fn variable(&self, name: &str) -> Option<String>;
}

/// One importable module of one copy of a package.
pub struct Installed {
    /// As the registry compares it. Empty for a module of the platform.
    pub package: String,
    pub version: String,
    pub module: String,
    /// The folder or the file that holds its code.
    pub path: String,
    /// The packages that it cannot do without. `None` if that is every one that it imports.
    pub requires: Option<Vec<String>>,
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

    /// Whether an import is of the platform, or relative.
    fn is_local(&self, specifier: &str) -> bool;
}
