//! Which frameworks are in force in each package.

use arrears_model::{Ecosystem, Name, paths};
use rustc_hash::FxHashSet;

use super::{Project, ecosystem_of};
use crate::read::Source;
use crate::spelling;
use crate::typescript::split_package;

impl Project<'_> {
    pub(super) fn recognise_frameworks(&mut self, sources: &[Source]) {
        // What each package itself depends on, imports, runs or is.
        let mut signs: Vec<FxHashSet<Name>> =
            self.packages.iter().map(|it| FxHashSet::from_iter([Name::from(&it.name)])).collect();
        self.dependencies
            .iter()
            .for_each(|dependency| _ = signs[dependency.package.index()].insert(dependency.key));
        let mut shallow_files = vec![Vec::new(); self.packages.len()];
        let ecosystems: std::collections::BTreeSet<_> = self.packages.iter().map(|it| it.ecosystem).collect();
        for ((_, path), source) in self.tree.files().zip(sources) {
            for &ecosystem in &ecosystems {
                let Some(package) = self.package_at(ecosystem, paths::parent(path)) else { continue };
                let inside = paths::relative_to(path, &self.package(package).root).unwrap_or(path);
                shallow_files[package.index()].extend((inside.matches('/').count() < 3).then_some(inside));
                if source.language.map(ecosystem_of) == Some(ecosystem) {
                    let imported =
                        source.ir.imports.iter().filter(|import| !import.specifier.starts_with('.'));
                    signs[package.index()].extend(imported.map(|import| import.specifier));
                }
            }
        }
        for (index, signs) in signs.iter().enumerate() {
            let (ecosystem, root) = (self.packages[index].ecosystem, self.packages[index].root.clone());
            let names: FxHashSet<String> = (signs.iter())
                .map(|sign| match ecosystem {
                    Ecosystem::Npm => split_package(sign).0.to_owned(),
                    Ecosystem::Pypi => spelling::distribution(sign.split('.').next().unwrap_or_default()),
                    Ecosystem::Cargo | Ecosystem::Go | Ecosystem::Maven => sign.to_string(),
                })
                .collect();
            for framework in
                self.knowledge.frameworks.iter().filter(|framework| framework.data.ecosystem == ecosystem)
            {
                let is_in_force = framework.is_language
                    || names.iter().any(|name| framework.data.packages.matches(name))
                    || shallow_files[index].iter().any(|path| framework.is_marked_by(path));
                if !is_in_force {
                    continue;
                }
                let below = self
                    .packages
                    .iter_mut()
                    .filter(|it| it.ecosystem == ecosystem && paths::is_within(&it.root, &root));
                for package in
                    below.filter(|it| !it.frameworks.iter().any(|known| std::ptr::eq(*known, framework)))
                {
                    package.frameworks.push(framework);
                }
            }
        }
    }
}
