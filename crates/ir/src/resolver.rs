//! What the linker asks of each language: where its imports lead.

use arrears_model::{FileId, LanguageId, Name, PackageId};
use smallvec::SmallVec;

use crate::Computed;

/// Something that an import can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(FileId),
    /// A folder that is a namespace with no file of its own.
    Folder(LanguageId, Name),
    /// Files that share their top-level names, by their [`crate::FileIr::namespace`].
    Package(LanguageId, Name),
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

/// Only the first two questions apply to every language. For the others, the default is "nothing of the kind".
pub trait Resolve: Send + Sync {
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

    /// Whether the build deletes each method of the file that no code calls, so that no library can count on one.
    fn is_shrunk(&self, _file: FileId) -> bool {
        false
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

    /// Whether only tests compile the file, wherever it stands.
    fn is_test_only(&self, _file: FileId) -> bool {
        false
    }

    /// The roots of the builds that compile the file, where one file can be part of several.
    fn roots_of(&self, _file: FileId) -> &[FileId] {
        &[]
    }

    /// Whether the file is part of a program that writes code while the project is built.
    fn writes_code(&self, _file: FileId) -> bool {
        false
    }

    /// Whether the examples in a page are compiled.
    fn compiles_examples(&self, _page: FileId) -> bool {
        false
    }

    /// Whether a qualified name is that of a library, and not of the language's own.
    fn is_library_name(&self, _name: &str) -> bool {
        false
    }

    /// A qualified name from outside, as the library itself would spell it.
    fn declared_name<'n>(&self, name: &'n str) -> &'n str {
        name
    }

    /// The source files behind a path in a package's manifest, or with none, behind its own name.
    fn package_files(&self, _package: PackageId, _target: Option<&str>) -> Vec<FileId> {
        Vec::new()
    }

    // The rest are for strings, commands and settings, in a file of any language.

    /// The files that a path may mean besides the one that has it.
    fn files_at(&self, _path: &str, _has_extension: bool) -> Vec<FileId> {
        Vec::new()
    }

    /// The files behind a path that starts with an alias.
    fn files_by_alias(&self, _from: FileId, _path: &str) -> Vec<FileId> {
        Vec::new()
    }

    /// The files of a module that can be loaded by a dotted name.
    fn modules_named(&self, _from: FileId, _name: &str) -> Vec<FileId> {
        Vec::new()
    }

    /// The names that servers and frameworks look for in a module that they are given.
    fn names_for_loaders(&self) -> &'static [&'static str] {
        &[]
    }

    /// A file that has to stay because another names its namespace, in a way that no patch takes out.
    fn anchor(&self, _from: FileId, _namespace: &str) -> Option<FileId> {
        None
    }

    /// Each way to read a text as a package and a dotted path inside it, the longest package first.
    fn packages_named(&self, _text: &str) -> Vec<(Name, String)> {
        Vec::new()
    }

    /// The names from which a toolchain would derive this one.
    fn original_names(&self, _name: &str, _is_code: bool) -> Vec<String> {
        Vec::new()
    }

    /// The variable that an option of the toolchain sets.
    fn variable_set_by<'t>(&self, _option: &'t str) -> Option<&'t str> {
        None
    }
}
