//! What the linker asks of each language: where its imports lead.

use arrears_model::{FileId, Name};
use smallvec::SmallVec;

use crate::ir::Computed;

/// Something that an import can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(FileId),
    /// A folder that is a namespace with no file of its own.
    Folder(Name),
    /// Files that share their top-level names, by their [`crate::ir::FileIr::namespace`].
    Package(Name),
}

pub type Modules = SmallVec<[Module; 2]>;

/// Every module that a specifier can mean, under any platform, condition or search path.
#[derive(Clone, Debug, Default)]
pub struct Resolution {
    pub modules: Modules,
    /// The qualified name of a module outside the repository that it may mean.
    pub outside: Option<Name>,
    /// The name under which a dependency would provide it.
    pub package: Option<Name>,
    /// It must be source code of this repository, and is not there.
    pub missing: bool,
}

impl Resolution {
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.modules
            .iter()
            .filter_map(|module| if let Module::File(file) = module { Some(*file) } else { None })
    }
}

pub trait Resolve: Sync {
    fn resolve(&self, from: FileId, specifier: &str) -> Resolution;

    /// The files that would satisfy an import of `taken` from a module, likeliest first, were they there.
    fn expected_paths(&self, from: FileId, specifier: &str, taken: Option<Name>) -> Vec<String>;

    /// Whether a bare name must be declared by one of the files that share their names with this one.
    fn needs_declaration(&self, _file: FileId, _name: &str) -> bool {
        false
    }

    /// The files that an import with a computed part may load.
    fn matching(&self, _from: FileId, _specifier: Computed) -> Vec<FileId> {
        Vec::new()
    }

    /// The names that an import may bind when it gives none.
    fn names_bound(&self, _resolution: &Resolution) -> SmallVec<[Name; 2]> {
        SmallVec::new()
    }

    /// The modules whose names a file can use with no import.
    fn surroundings(&self, _file: FileId) -> Modules {
        Modules::new()
    }

    /// The files of a package, without its tests where the language tells them apart.
    fn files_of(&self, _package: Name) -> &[FileId] {
        &[]
    }

    /// Whether the compiler reads the file at all.
    fn is_built(&self, _file: FileId) -> bool {
        true
    }

    /// The modules that `module.name` means, apart from the names that `module` itself binds.
    fn submodules(&self, _module: Module, _name: &str) -> Modules {
        Modules::new()
    }

    /// Whether a star import can replace a name that the file binds itself.
    fn stars_can_replace(&self) -> bool {
        false
    }

    /// The files that are loaded whenever this one is.
    fn companions(&self, _file: FileId) -> SmallVec<[FileId; 2]> {
        SmallVec::new()
    }
}
