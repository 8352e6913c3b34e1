//! Whether the program has any code that may reach a member by a name that we cannot know. If it has none, an
//! object is safe wherever it goes.

use arrears_ir::manifest::Purpose;
use arrears_ir::{Computed, Sign};
use arrears_model::{EcosystemId, EdgeKind, FileId, FileTraits, Name, Node};
use rustc_hash::FxHashSet;

use super::Provider;
use crate::{Found, Linker};

/// The ecosystems that have such code, and whether it is only tests that have it.
pub struct Strangers(FxHashSet<(EcosystemId, bool)>);

impl Strangers {
    /// Whether one may get an object whose class stands in `home`, and which is given away in `site`.
    pub fn may_get(&self, linker: &Linker, home: FileId, site: Option<FileId>) -> bool {
        let Some(ecosystem) = linker.ecosystem(home) else { return true };
        let is_for_tests = site.into_iter().chain([home]).any(|it| linker.facts.file(it).is_test());
        let in_product = self.0.contains(&(ecosystem, false)) && !linker.resolver(home).is_shrunk(home);
        in_product || (is_for_tests && self.0.contains(&(ecosystem, true)))
    }
}

impl Linker<'_> {
    /// `meeting` are the files that name such code from outside, or are such code themselves.
    pub(crate) fn find_strangers(&self, meeting: impl Iterator<Item = FileId>, found: &Found) -> Strangers {
        // A tool's settings and a sample are programs of their own.
        let is_apart = |it: &FileId| {
            self.classifier.is_tool_settings(self.path(*it)) && self.only_imports_libraries(*it)
        };
        let hiding = self.project.tree.files().map(|it| it.0).filter(|&it| self.has_unseen_code(it));
        let hosted = found.edges.iter().filter(|it| {
            matches!(it.kind, EdgeKind::Hosted | EdgeKind::OutsideBase | EdgeKind::UnknownDecorator)
                || (it.kind == EdgeKind::Whole && self.facts.graph.node(it.from) == Node::Outside)
        });
        let hosted = hosted.filter_map(|it| self.facts.file_of(it.to));
        let files = meeting
            .chain(hiding)
            .filter(|it| !is_apart(it))
            .chain(hosted)
            .chain(self.absent.iter().map(|it| it.importer));
        let mut all = FxHashSet::from_iter(
            files.filter_map(|it| Some((self.ecosystem(it)?, self.facts.file(it).is_test()))),
        );

        let published = self.project.packages.iter().filter(|it| it.published);
        let with_tools = found.tools.iter().map(|it| self.project.package(it.0));
        let has_gaps = !self.repository.gaps.iter().all(|it| it.file == ".git")
            || !self.repository.absent_submodules.is_empty();
        let incomplete =
            self.project.packages.iter().filter(|it| has_gaps || self.has_unknown_dependency(it.ecosystem));
        all.extend(published.chain(with_tools).chain(incomplete).map(|it| (it.ecosystem, false)));
        Strangers(all)
    }

    fn only_imports_libraries(&self, file: FileId) -> bool {
        self.resolutions[file.index()].iter().all(|it| it.modules.is_empty())
    }

    /// It could not be read, is started from outside, or loads code by a name of which little is fixed.
    fn has_unseen_code(&self, file: FileId) -> bool {
        let ir = self.ir(file);
        let is_open = |it| {
            !matches!(it, Computed::Glob(_))
                && !matches!(it, Computed::Between(ends) if !ends.prefix.is_empty())
        };
        !ir.traits.contains(FileTraits::PARSED)
            || self.repository.overrides.entry.matches(self.path(file))
            || ir.computed_imports.iter().any(|it| is_open(it.specifier))
            || ir.clues.iter().any(|it| matches!(it.sign, Sign::LoadsByPath(_) | Sign::LoadsByName))
    }

    /// Where packages are found by name, one with no summary may be at work though nothing imports it.
    pub(crate) fn has_unknown_dependency(&self, ecosystem: EcosystemId) -> bool {
        let is_own = |name: Name| self.project.packages.iter().any(|it| it.name == name.as_str());
        self.package_rules(ecosystem).is_dynamic
            && self.project.dependencies.iter().any(|it| {
                self.project.package(it.package).ecosystem == ecosystem
                    && !matches!(it.purpose, Purpose::Development | Purpose::Shared)
                    && !self.registry.ecosystem(ecosystem).is_stubs(&it.key)
                    && !self.libraries.packages.contains(&(ecosystem, it.real_name()))
                    && !is_own(it.name)
            })
    }

    /// The library with no usable summary that a qualified name is from.
    pub(crate) fn stranger_behind(&self, file: FileId, name: Name) -> Option<Name> {
        let (end, provider) = self.imported_start(self.ecosystem(file)?, name.as_str())?;
        let module = Name::from(&name[..end]);
        let package = self.registry.ecosystem(self.ecosystem(file)?).framework_name(&module);
        let is_stranger = !matches!(provider, Provider::Platform(_)) && self.export(file, name).is_none();
        is_stranger.then(|| Name::from(&package))
    }
}
