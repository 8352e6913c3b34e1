//! The libraries that code finds by the names of their types, since no import says which package it means.

use arrears_ir::Takes;
use arrears_ir::knowledge::Summary;
use arrears_model::{EcosystemId, FileId, Name, PackageId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Libraries, LibraryId};
use crate::Linker;

#[derive(Default)]
pub struct Types {
    /// The libraries that have each, by its qualified name.
    owners: FxHashMap<String, SmallVec<[LibraryId; 2]>>,
    /// The namespaces that some file imports for its whole package.
    global: FxHashMap<Option<PackageId>, Vec<Name>>,
}

impl Linker<'_> {
    /// The modules of all such summaries that the repository has.
    pub(super) fn learned_by_types(&self) -> Vec<(EcosystemId, Name)> {
        let ecosystems =
            self.registry.ecosystems().filter(|it| it.1.installs().is_some_and(|it| it.goes_by_types()));
        let modules = |(ecosystem, _)| {
            let files = (self.repository.list_summaries)(&self.registry.summary_folder(ecosystem));
            files.into_iter().filter_map(move |it| {
                Some((ecosystem, Name::from(&it.strip_suffix(".toml")?.replace('+', ":"))))
            })
        };
        ecosystems.flat_map(modules).collect()
    }

    pub(super) fn find_types(&self, libraries: &Libraries) -> Types {
        let mut types = Types::default();
        for id in libraries.ids() {
            let names = libraries.get(id).summary.types.split_ascii_whitespace();
            names.for_each(|it| types.owners.entry(it.to_owned()).or_default().push(id));
        }
        for (file, _) in self.project.tree.files().filter(|_| !types.owners.is_empty()) {
            let global =
                self.ir(file).imports.iter().filter(|it| it.takes == Takes::Everything && !it.private);
            types
                .global
                .entry(self.facts.file(file).package)
                .or_default()
                .extend(global.map(|it| it.specifier));
        }
        types
    }

    /// The known library that a name from outside is a type of, or a member of such a type, and the name of that type.
    pub(super) fn library_by_type(&self, file: FileId, name: Name) -> Option<(LibraryId, &str)> {
        let (libraries, semantics) = (&self.libraries, self.semantics(file));
        let ecosystem = self.ecosystem(file).filter(|_| !libraries.types.owners.is_empty())?;
        let name = self.resolver(file).declared_name(name.as_str());
        let stars = self.symbols.stars(file).iter().map(|&it| self.ir(file).imports[it as usize].specifier);
        let global =
            libraries.types.global.get(&self.facts.file(file).package).into_iter().flatten().copied();
        let mut found = None;
        for full in stars.chain(global).map(|it| format!("{it}.{name}")).chain([name.to_owned()]) {
            let mut ends = std::iter::once(full.len()).chain(full.rmatch_indices('.').map(|it| it.0));
            let Some((own, owners)) = ends.find_map(|end| libraries.types.owners.get_key_value(&full[..end]))
            else {
                continue;
            };
            for &id in owners.iter().filter(|&&it| libraries.get(it).ecosystem == ecosystem) {
                let closure = libraries.get(id).closure.as_ref()?;
                // Another library may add a method to the type, or a class to the module.
                let is_own = |member: &str| match () {
                    _ if semantics.has_extensions => libraries.offers(closure, member),
                    _ => !semantics.has_open_classes || !member.starts_with(char::is_uppercase),
                };
                full[own.len()..].split('.').skip(1).all(is_own).then_some(())?;
                found.get_or_insert((id, own.as_str()));
            }
        }
        found
    }

    /// Whether a base may have members that its library's summary lacks.
    pub(super) fn is_derived_type(&self, file: FileId, base: Name) -> bool {
        self.library_by_type(file, base).is_some_and(|(id, own)| {
            // Nothing is noted of a type that is only a member of another.
            own.rsplit('.').next() != base.rsplit('.').next()
                || Summary::has(&self.libraries.get(id).summary.derived_types, own)
        })
    }
}

impl Libraries {
    /// Whether one of some compiled libraries has a public member by that name.
    pub(super) fn offers(&self, among: &[LibraryId], member: &str) -> bool {
        among.iter().any(|&it| Summary::has(&self.get(it).summary.members, member))
    }
}
