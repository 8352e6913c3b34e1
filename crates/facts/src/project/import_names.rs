//! From the name of a dependency to the names that import it.

use arrears_model::{Ecosystem, Name};

use super::{DependencyInfo, Project};

impl Project<'_> {
    /// The names under which code may import a dependency.
    pub fn import_names(&self, dependency: &DependencyInfo) -> Vec<Name> {
        self.names_of(self.package(dependency.package).ecosystem, dependency.key, &dependency.name)
    }

    /// The same for any package, given its name as the registry compares it and as it is written.
    pub fn names_of(&self, ecosystem: Ecosystem, key: Name, written: &str) -> Vec<Name> {
        let names: Vec<String> = match ecosystem {
            // `@types/babel__core` describes `@babel/core`.
            Ecosystem::Npm => match key.strip_prefix("@types/") {
                Some(described) if described.contains("__") => {
                    vec![key.to_string(), format!("@{}", described.replace("__", "/"))]
                }
                Some(described) => vec![key.to_string(), described.to_owned()],
                None => vec![key.to_string()],
            },
            Ecosystem::Cargo => {
                let own = self.packages_of(Ecosystem::Cargo).filter(|(_, it)| it.name == key.as_str());
                let listed =
                    self.knowledge.packages(Ecosystem::Cargo).imports.get(key.as_str()).into_iter().flatten();
                let libraries = own.filter_map(|(_, it)| it.cargo.library_name.as_ref()).chain(listed);
                libraries.cloned().chain([key.replace('-', "_")]).collect()
            }
            // For these two, an import may go on past the name.
            Ecosystem::Go => vec![key.to_string()],
            Ecosystem::Maven => {
                let table = self.knowledge.packages(Ecosystem::Maven);
                let listed = table.imports.get(key.as_str()).or(table.also_imports.get(key.as_str()));
                listed.cloned().unwrap_or_else(|| key.split(':').take(1).map(str::to_owned).collect())
            }
            Ecosystem::Pypi => match self.knowledge.packages(Ecosystem::Pypi).imports.get(key.as_str()) {
                Some(known) => known.iter().map(|name| top_module(name)).collect(),
                None => {
                    let bare =
                        ["python-", "django-", "py"].iter().find_map(|prefix| key.strip_prefix(prefix));
                    let guesses =
                        [Some(key.as_str()), bare, key.strip_suffix("-python"), key.strip_suffix("-py")];
                    let dotted = written.split_once('.').map(|(namespace, _)| namespace.to_lowercase());
                    guesses
                        .into_iter()
                        .flatten()
                        .flat_map(|it| [it.replace('-', "_"), it.replace('-', "")])
                        .chain(dotted)
                        .chain(self.namespace_of(&key))
                        .collect()
                }
            },
        };
        let mut names: Vec<_> = names.iter().map(Name::from).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The `google` of `google-genai`, if other distributions are known to install under that name.
    fn namespace_of(&self, distribution: &str) -> Option<String> {
        let (first, _) = distribution.split_once('-')?;
        let mut known = self.knowledge.packages(Ecosystem::Pypi).imports.values().flatten();
        known.any(|it| it.split_once('.').is_some_and(|(top, _)| top == first)).then(|| first.to_owned())
    }
}

/// The first name of a Python import, as it is compared with those of packages.
pub fn top_module(specifier: &str) -> String {
    specifier.split('.').next().unwrap_or_default().to_lowercase()
}
