//! Code that is there for tests to read or build, and that nothing calls.

use arrears_model::{FileId, Role};
use rustc_hash::FxHashSet;

use super::{Found, Linker};

impl Linker<'_> {
    /// Test files in several languages that nothing builds are the input of a tool that reads code, such as an editor.
    pub(super) fn link_corpora(&self, found: &mut Found) {
        const FEWEST_LANGUAGES: usize = 3;
        let is_built = |ecosystem| self.project.packages_of(ecosystem).any(|it| it.1.manifest.is_some());
        let unbuilt =
            Vec::from_iter(self.languages.keys().filter(|&&it| !is_built(self.registry.ecosystem_of(it))));
        let files = self.project.tree.files().map(|it| it.0).filter(|&it| {
            self.facts.file(it).is_test() && self.language(it).is_some_and(|it| unbuilt.contains(&&it))
        });
        let files = Vec::from_iter(files);
        if FxHashSet::from_iter(files.iter().map(|&it| self.language(it))).len() < FEWEST_LANGUAGES {
            return;
        }
        files.into_iter().for_each(|it| self.enter_as_a_sample(it, found));
    }

    /// A compiled package among the tests of another, which nothing depends on, is there to be built or expanded.
    pub(super) fn link_sample_packages(&self, found: &mut Found) {
        for (id, package) in self.project.all_packages() {
            let Some(manifest) = package.manifest.filter(|&it| self.facts.file(it).is_test()) else {
                continue;
            };
            let is_nested = || {
                self.project.enclosing(package.ecosystem, manifest).skip(1).any(|it| {
                    let outer = self.project.package(it);
                    outer.manifest.is_some() && !outer.root.is_empty()
                })
            };
            if self.semantics_in(package.ecosystem).is_static
                && !self.project.declares(package.ecosystem, &package.name)
                && is_nested()
            {
                let files = self.project.tree.under(&package.root).map(|it| it.0);
                files
                    .filter(|&it| self.facts.file(it).package == Some(id))
                    .for_each(|it| self.enter_as_a_sample(it, found));
            }
        }
    }

    fn enter_as_a_sample(&self, file: FileId, found: &mut Found) {
        let symbols = self.facts.file(file).symbol_ids().map(|it| self.facts.graph.symbol(it));
        symbols
            .chain([self.facts.graph.file(file)])
            .for_each(|it| found.enter(it, Role::Test, "a sample for tests"));
    }
}
