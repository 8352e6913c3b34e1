//! Which commands check a deletion.

use std::collections::BTreeSet;
use std::path::Path;

use arrears_model::{Facts, Package, Prove, paths};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suite {
    /// Dependencies are installed anew whenever a manifest changes. That spoils the copy for other
    /// suites, so these sort last.
    pub is_fresh: bool,
    /// `None` if that is needed, and not known.
    pub install: Option<Vec<String>>,
    pub commands: Vec<String>,
    pub is_detected: bool,
    /// The folders of its packages that are found by a search path.
    pub python: BTreeSet<String>,
}

impl Suite {
    /// For a change to some packages.
    pub fn of(packages: &[&Package], is_fresh: bool, facts: &Facts, settings: &Prove, root: &Path) -> Self {
        let is_detected = settings.commands.is_empty();
        let lacking =
            packages.iter().filter(|it| is_fresh || is_detected && lacks_dependencies(it, facts, root));
        let setups: Option<Vec<_>> = lacking.map(|it| it.commands.setup.as_ref()).collect();
        let python = facts.packages.iter().filter(|it| {
            facts.ecosystem(it.ecosystem).installs_project
                && (!is_detected || packages.iter().any(|own| std::ptr::eq(*own, *it)))
        });
        Self {
            is_fresh,
            install: settings.install.clone().or(setups.map(|it| distinct(it.into_iter().flatten()))),
            commands: if is_detected {
                distinct(packages.iter().flat_map(|it| &it.commands.checks))
            } else {
                settings.commands.clone()
            },
            is_detected,
            python: python.map(|it| it.root.clone()).collect(),
        }
    }
}

fn lacks_dependencies(package: &Package, facts: &Facts, root: &Path) -> bool {
    let has = |name| paths::ancestors(&package.root).any(|folder| root.join(folder).join(name).is_dir());
    let is_needed =
        || facts.dependencies.iter().any(|it| facts.package(it.package).ecosystem == package.ecosystem);
    let profile = facts.ecosystem(package.ecosystem);
    package.commands.setup.is_some()
        && profile.install_folder.is_some_and(|it| !has(it) && (profile.installs_project || is_needed()))
}

pub fn distinct<'a>(commands: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    commands.filter(|&it| seen.insert(it)).cloned().collect()
}
