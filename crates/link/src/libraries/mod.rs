//! What is known of the libraries that the code uses. A *known* one reaches only the members that its summary
//! names. A *stranger* may reach any.

mod load;
mod members;
mod settings;
mod strangers;
mod types;

use arrears_ir::knowledge::{Summary, Trust};
use arrears_model::{DependencyId, EcosystemId, FileId, Name, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Linker;
use crate::flow_graph::{Export, LibraryId};
pub use strangers::Strangers;

#[derive(Default)]
pub struct Libraries {
    all: Vec<Library>,
    /// Each module that some file imports from outside.
    modules: FxHashMap<(EcosystemId, &'static str), Provider>,
    types: types::Types,
    /// For each name of ours that a summary has, the first library that has it.
    users: FxHashMap<(EcosystemId, Name), LibraryId>,
    /// The names of our symbols.
    ours: FxHashMap<&'static str, Name>,
    /// The shapes by which the imported libraries name the handlers of events.
    handlers: Vec<(LibraryId, Name)>,
    /// Those of our getters that are also a key of some record, a field, or the name of an argument.
    keys: FxHashSet<Name>,
    /// The packages that are known.
    packages: FxHashSet<(EcosystemId, Name)>,
    /// The frameworks that have a summary.
    frameworks: Vec<Name>,
    /// The summaries of the repository that could not be used, each with the cause.
    pub damaged: Vec<(String, String)>,
}

pub struct Library {
    ecosystem: EcosystemId,
    module: Name,
    summary: Summary,
    /// arrears ships a summary of it, and so vouches for its reflection.
    is_reviewed: bool,
    /// Itself and all that it needs. `None` if one of those may reach any member.
    closure: Option<Vec<LibraryId>>,
    /// A dependency with no summary that is named after it.
    plugin: Option<DependencyId>,
}

impl Library {
    /// Whether an import of its module means it. That of a namespace or a constant may mean another.
    fn goes_by_module(&self) -> bool {
        self.is_reviewed || self.summary.types.is_empty()
    }
}

#[derive(Clone, Copy)]
enum Provider {
    Platform(Option<LibraryId>),
    Library(LibraryId),
    Stranger,
}

/// For each library, its module, its package, and whether it is known.
pub type Standing = Vec<(Name, String, bool)>;

impl Libraries {
    pub fn standing(&self) -> Standing {
        self.all.iter().map(|it| (it.module, it.summary.package.clone(), it.closure.is_some())).collect()
    }

    fn get(&self, id: LibraryId) -> &Library {
        &self.all[usize::from(id.0)]
    }

    fn ids(&self) -> impl Iterator<Item = LibraryId> + use<> {
        (0..self.all.len() as u16).map(LibraryId)
    }
}

impl Linker<'_> {
    /// The longest start of a qualified name that is an imported module, by its end.
    fn imported_start(&self, ecosystem: EcosystemId, name: &'static str) -> Option<(usize, Provider)> {
        let mut ends = std::iter::once(name.len()).chain(name.rmatch_indices('.').map(|it| it.0));
        ends.find_map(|end| Some((end, *self.libraries.modules.get(&(ecosystem, &name[..end]))?)))
    }

    /// What a qualified name from outside stands for. `None` for a stranger.
    pub(crate) fn export(&self, file: FileId, name: Name) -> Option<Export> {
        let (ecosystem, text) = (self.ecosystem(file)?, name.as_str());
        let trust = self.project.knowledge.behaviour(ecosystem, Some(name), None).trust;
        let imported = self.imported_start(ecosystem, text);
        let library = match imported {
            _ if matches!(trust, Trust::Open | Trust::Relay) => return None,
            Some((_, Provider::Platform(library))) => library,
            Some((_, Provider::Library(it))) if self.libraries.get(it).closure.is_some() => Some(it),
            _ if trust == Trust::Known => None,
            _ => Some(self.library_by_type(file, name)?.0),
        };
        // Nothing says which of its functions share their state.
        if let Some(whole) = library.map(|it| self.libraries.get(it)).filter(|it| !it.is_reviewed) {
            return Some(Export { root: whole.module, library, is_stateless: false, is_untyped_class: true });
        }
        let inside = imported.map_or(0, |(end, _)| text.len().min(end + 1));
        let root = text[inside..].find('.').map_or(name, |at| Name::from(&text[..inside + at]));
        let is_untyped_class =
            !self.semantics(file).is_static && text[inside..].starts_with(char::is_uppercase);
        Some(Export { root, library, is_stateless: root == name, is_untyped_class })
    }

    pub(crate) fn is_from_a_library(&self, file: FileId, name: Name) -> bool {
        let imported = self.ecosystem(file).and_then(|it| self.imported_start(it, name.as_str()));
        imported.is_some_and(|it| !matches!(it.1, Provider::Platform(_)))
    }

    /// The module that an export may share state with. A global has none.
    pub(crate) fn module_of(&self, root: Name, library: Option<LibraryId>) -> Option<Name> {
        let whole = library.map(|it| self.libraries.get(it));
        // Where classes load themselves, a library is no module with variables, but so many classes.
        if whole.is_some_and(|it| it.is_reviewed && self.semantics_in(it.ecosystem).autoloads()) {
            return None;
        }
        whole.map(|it| it.module).or_else(|| Some(root.rsplit_once('.')?.0.into()))
    }

    pub(crate) fn is_known_framework(&self, name: Name) -> bool {
        self.libraries.frameworks.contains(&name)
    }

    /// Whether all the outside code that builds the symbol or the class around it is known.
    pub(crate) fn is_built_by_known_code(&self, symbol: SymbolId) -> bool {
        let is_known = |class: SymbolId| {
            let file = self.facts.symbol(class).file;
            let is_known = |name| self.export(file, name).is_some();
            let decorators = self.declaration(class).decorators.iter();
            let mut callees =
                decorators.flat_map(|it| self.held(&self.evaluate(file, self.callee_of(file, it.expr))));
            self.hierarchy.joined_bases(class).iter().all(|it| is_known(it.name))
                && callees.all(|it| it.outside_name().is_none_or(is_known))
        };
        self.facts.outwards(symbol).all(|it| is_known(self.symbols.first_declaration(it)))
    }
}
