//! What an ecosystem of packages has to provide.

use arrears_model::{
    Commands, EcosystemId, EcosystemProfile, EdgeKind, FileFact, FileId, LockCommand, Name, PackageId,
    RangeReach, Role, paths,
};

use crate::edit::{Cuts, TextEdit};
use crate::installed::Installs;
use crate::lockfile::Lockfile;
use crate::manifest::{Declared, Manifest, Reader};
use crate::project::{DependencyInfo, PackageInfo, Project};
use crate::resolver::Resolve;
use crate::{Problem, Tree};

/// A method with a body is for a feature that most ecosystems lack.
pub trait Ecosystem: Sync {
    fn name(&self) -> &'static str;

    fn profile(&self) -> &'static EcosystemProfile;

    fn rules(&self) -> &'static PackageRules;

    /// TOML, in the format of [`crate::knowledge::PackageTable`].
    fn package_table(&self) -> &'static str;

    fn manifest_kind(&self, path: &str) -> Option<ManifestKind>;

    /// `None` for a script that turns out to describe no package.
    fn read_manifest(&self, path: &str, reader: &mut Reader) -> Result<Option<Manifest>, Problem>;

    /// Adds what only the files around its manifest can tell of a package.
    fn complete(&self, _package: &mut PackageInfo, _tree: &Tree) {}

    /// Whether a package that could be published is only there for a program of the repository.
    fn is_part_of_a_program(&self, _project: &Project, _package: PackageId) -> bool {
        false
    }

    /// Fills in a lockfile that is among [`PackageRules::lockfiles`].
    fn read_lockfile(&self, lockfile: &mut Lockfile, text: &str) -> Result<(), Problem>;

    /// Whether something other than a lockfile holds a manifest's versions still.
    fn is_frozen(&self, _path: &str, _manifest: &Manifest, _tree: &Tree) -> bool {
        false
    }

    /// What a manifest says of runtimes and the like, for the sensors.
    fn file_facts(&self, _path: &str, _text: &str) -> Vec<FileFact> {
        Vec::new()
    }

    /// A dependency's name as the registry compares it.
    fn key(&self, declared: &Declared) -> Name;

    /// The names under which code may import a package, given its key and its name as it is written.
    fn import_names(&self, project: &Project, own: EcosystemId, key: Name, written: &str) -> Vec<Name>;

    /// What an import asks for, in the form of [`Self::import_names`].
    fn imported_name(&self, specifier: Name) -> Name {
        specifier
    }

    /// The keys of the packages that an import could name in full.
    fn keys_in_import(&self, _specifier: &str, _taken: Option<Name>) -> Vec<Name> {
        Vec::new()
    }

    /// The name by which framework data knows what an import or a key stands for.
    fn framework_name(&self, name: &str) -> String {
        name.to_owned()
    }

    /// Whether the platform answers an import itself, though it looks like one of a package.
    fn is_builtin(&self, _name: &str) -> bool {
        false
    }

    /// The package that would hold the types of this one.
    fn stubs_for(&self, _key: &str) -> Option<Name> {
        None
    }

    fn is_stubs(&self, _key: &str) -> bool {
        false
    }

    /// Whether a member of the workspace takes an entry of its table.
    fn is_inherited(&self, project: &Project, entry: &Declared) -> bool {
        let manifests = project.sources.iter().filter_map(|it| it.manifest.as_deref());
        manifests.into_iter().any(|manifest| {
            manifest.dependencies.iter().any(|it| it.inherits && it.name == entry.name)
                || manifest.overridden.iter().any(|it| it.contains(&entry.name))
        })
    }

    /// A reason to keep a dependency that holds in this ecosystem alone, with the kind of edge that it makes.
    fn reason_to_keep(
        &self,
        _project: &Project,
        _dependency: &DependencyInfo,
    ) -> Option<(EdgeKind, &'static str)> {
        None
    }

    /// `None` if libraries need no summary.
    fn installs(&self) -> Option<&dyn Installs> {
        None
    }

    /// A package's entry points, and what it lets outsiders import.
    fn public_api(&self, package: &PackageView) -> Vec<Offer>;

    fn commands(&self, project: &Project, package: PackageId) -> Commands;

    /// `None` if either cannot be read, as with a path, a tag or a URL.
    fn allows(&self, range: &str, version: &str) -> Option<bool>;

    fn reach_of(&self, range: &str) -> RangeReach;

    /// Whether a range asks a registry for a version, and so can be compared with a lockfile.
    fn is_comparable(&self, _range: &str) -> bool {
        true
    }

    /// The cuts that take out a dependency, which is declared on these lines.
    fn remove_dependency(&self, path: &str, text: &str, name: &str, lines: &[u32]) -> Option<Cuts>;

    /// The edit that makes the manifest `to` declare a dependency as `from` does.
    fn copy_dependency(&self, _name: &str, _from: &str, _to: &str) -> Option<TextEdit> {
        None
    }

    fn patches(&self, _project: &Project) -> Vec<Patched> {
        Vec::new()
    }

    /// The cuts that take the entries of patches out of a manifest.
    fn remove_patches(&self, _path: &str, _text: &str, _keys: &[&str]) -> Option<Cuts> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ManifestKind {
    /// By its name alone, it makes its folder a package.
    Package,
    /// It may only add to the package around it.
    Part,
    /// It is source code too.
    Script,
}

/// How an ecosystem's packages behave. There are no defaults: an ecosystem answers each.
pub struct PackageRules {
    /// The file names of the lockfiles that it reads.
    pub lockfiles: &'static [&'static str],
    /// Those of others, of which it is enough to know that they are there.
    pub unread_lockfiles: &'static [&'static str],
    /// Packages find one another by name as they run, can be bundled, and can import what another brought in.
    pub is_dynamic: bool,
    /// A repository inside a package is a package of its own, and uses this one only as any outsider does.
    pub submodules_stand_alone: bool,
    /// The ends of the names of its build scripts, if it compiles only `src` and the folders that those take in.
    pub build_scripts: &'static [&'static str],
    /// A package can ask the project to install another for it.
    pub has_peers: bool,
    /// A dependency can bring a program, as well as a library.
    pub installs_programs: bool,
    /// A manifest has scripts, which run the programs of its dependencies.
    pub has_scripts: bool,
    /// A package of the workspace may leave its own dependencies to those that use it.
    pub passes_on_needs: bool,
    pub import_names: ImportNames,
    /// An import may go on past a package's import name, after this.
    pub separator: Option<char>,
    pub undeclared: Undeclared,
    /// How the names of the variables start that only a direct dependency can set for a build.
    pub build_variables: Option<&'static str>,
    /// The extensions of languages with no front end that use its packages.
    pub other_sources: &'static [&'static str],
    /// A pin that is lower than what is locked can be raised to it with no install.
    pub pins_can_catch_up: bool,
}

/// How an import is matched with a package.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImportNames {
    /// By the package's name. Where several fit, the longest provides it.
    Exact,
    /// By a name that is usually the package's own.
    Guessed,
    /// By the namespaces that its files declare. A package that no table lists may be needed with no import.
    Namespaces,
}

/// What becomes of an import that only another package of the repository declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undeclared {
    /// It fails.
    Unavailable,
    /// It works, since the packages share what is installed.
    Shared,
    /// It works only because the installer hoists it, so the declaration is misplaced.
    Hoisted,
}

/// A package, for [`Ecosystem::public_api`].
pub struct PackageView<'a> {
    pub project: &'a Project<'a>,
    pub id: PackageId,
    /// Its source files, without the settings of tools.
    pub files: &'a [PackageFile<'a>],
    pub resolver: &'a dyn Resolve,
    /// Whether a file of the repository is a test that the package would never offer.
    pub is_private_test: &'a dyn Fn(FileId) -> bool,
    /// The product imports it by its name.
    pub is_imported: bool,
}

pub struct PackageFile<'a> {
    pub id: FileId,
    /// Its path from the package's folder.
    pub inside: &'a str,
    pub is_test: bool,
    pub is_fixture: bool,
    pub is_subject: bool,
}

/// One part of what a package offers. Where there is a kind of edge, it is `Declared` or `Importable`.
pub enum Offer {
    /// With its role, and what makes it one.
    Entry(FileId, Role, &'static str),
    /// The file itself, for the effects of loading it.
    File(FileId, EdgeKind),
    /// Every name that the file has on offer.
    Surface(FileId, EdgeKind),
    /// What the file itself declares as public.
    Exports(FileId, EdgeKind),
    /// What the file lists as its API, modules included, if it lists anything.
    Listed(FileId),
    /// What public paths from the root of a library reach. The files are all that it compiles.
    Library(FileId, Vec<FileId>),
    /// A host that cannot be seen, and that this names, loads the file whole.
    Hosted(FileId, &'static str),
}

/// A patch that the installer applies, for [`Ecosystem::patches`].
pub struct Patched {
    /// The package whose install applies it.
    pub owner: PackageId,
    /// The key of the package that it changes.
    pub key: Name,
    pub file: FileId,
    /// The manifest that lists it, and its key there.
    pub entry: Option<(FileId, String)>,
}

/// A lockfile's command that runs in a folder, and rewrites some of what is there.
pub fn lock_in(folder: &str, command: &str, writes: &[&str]) -> LockCommand {
    LockCommand {
        command: in_folder(folder, command),
        writes: writes.iter().filter_map(|it| paths::join(folder, it)).collect(),
    }
}

/// A command for the shell that runs in a folder.
pub fn in_folder(folder: &str, command: &str) -> String {
    let is_plain =
        !folder.starts_with('-') && folder.chars().all(|it| it.is_alphanumeric() || "/._-@".contains(it));
    match folder {
        "" => command.to_owned(),
        _ if is_plain => format!("(cd {folder} && {command})"),
        _ => format!("(cd './{}' && {command})", folder.replace('\'', r"'\''")),
    }
}

/// Whether a range of `>=`, `^` and the like takes every major version that is still to come.
pub fn is_unbounded(range: &str) -> bool {
    let last = range.rsplit('|').next().unwrap_or(range).trim();
    matches!(last, "" | "*" | "x" | "latest")
        || last.starts_with(['>', '!']) && !last.contains(['<', '~', '^']) && !last.contains("==")
}

/// The oldest runtime that a manifest supports: the string after `key`, at or below the line with `within`.
pub fn minimum_runtime(text: &str, product: &str, key: &str, within: &str) -> Vec<FileFact> {
    let section = text.find(within).map_or(usize::MAX, |at| text[..at].matches('\n').count());
    let setting = text.lines().zip(1..).skip(section).find_map(|(line, at)| {
        let rest = line.split_once(key)?.1.trim_start().strip_prefix(['=', ':'])?;
        let version = rest.split(['"', '\'']).nth(1)?;
        Some(FileFact::runtime(at, line.trim().trim_end_matches(','), product, version, true))
    });
    Vec::from_iter(setting)
}
