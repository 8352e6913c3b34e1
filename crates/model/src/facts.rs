//! What is true of a repository, in terms that do not depend on its languages.

use std::collections::BTreeSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Binding, Commands, DependencyId, EcosystemId, EcosystemProfile, Extent, FileFact, FileId, Graph, History,
    LanguageId, LanguageProfile, Location, MissingMessage, Name, Node, NodeId, Observations, PackageId,
    PackagePatch, Resource, ResourceId, Shapes, Site, SiteKind, SymbolId,
};

#[derive(Debug, Default)]
pub struct Facts {
    /// All that arrears reads, by their IDs, whether or not the repository has them.
    pub languages: Vec<&'static LanguageProfile>,
    pub ecosystems: Vec<&'static EcosystemProfile>,
    pub files: Vec<File>,
    pub symbols: Vec<Symbol>,
    pub packages: Vec<Package>,
    pub dependencies: Vec<Dependency>,
    pub package_patches: Vec<PackagePatch>,
    pub graph: Graph,
    pub entries: Vec<Entry>,
    pub constant_branches: Vec<ConstantBranch>,
    pub gaps: Vec<Gap>,
    /// Frameworks and tools that were recognised, by name.
    pub frameworks: Vec<String>,
    /// Empty unless they were asked for.
    pub shapes: Shapes,
    /// Likewise. They are in the order of their files.
    pub bindings: Vec<Binding>,
    /// Likewise.
    pub resources: Vec<Resource>,
    pub missing_messages: Vec<MissingMessage>,
    /// `None` if it was not asked for, or there is none.
    pub history: Option<History>,
    pub observations: Observations,
    /// Empty unless they were asked for. They are in the order of their files.
    pub file_facts: Vec<(FileId, FileFact)>,
    /// For a note on an edge that names outside code, the library that it is from.
    pub libraries: std::collections::BTreeMap<Name, Name>,
    /// The names that a README tells its reader to call, each with the first place where one does.
    pub advertised: std::collections::BTreeMap<Name, Location>,
    /// The names that commented-out code uses, with the places where it does.
    pub commented_out: std::collections::BTreeMap<Name, Vec<Location>>,
    /// The nodes that plain references reached before something was retired. Nothing else has to explain them.
    pub once_used: BTreeSet<NodeId>,
    /// Links and submodules: paths that exist, and are not looked into.
    pub opaque_paths: Vec<String>,
}

impl Facts {
    #[inline]
    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    pub fn language(&self, id: LanguageId) -> &'static LanguageProfile {
        self.languages[id.index()]
    }

    pub fn language_of(&self, file: FileId) -> Option<&'static LanguageProfile> {
        self.file(file).language.map(|it| self.language(it))
    }

    pub fn ecosystem(&self, id: EcosystemId) -> &'static EcosystemProfile {
        self.ecosystems[id.index()]
    }

    pub fn file_id(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(FileId::new)
    }

    pub fn file_at(&self, path: &str) -> Option<&File> {
        self.file_id(path).map(|it| self.file(it))
    }

    /// Its tokens, if it is product code and shapes were asked for.
    pub fn code_of(&self, file: FileId) -> Option<&crate::Code> {
        let all = &self.shapes.code;
        all.binary_search_by_key(&file, |it| it.file).ok().map(|at| &all[at])
    }

    pub fn bindings_in(&self, file: FileId) -> &[Binding] {
        let from = &self.bindings[self.bindings.partition_point(|it| it.file < file)..];
        &from[..from.partition_point(|it| it.file == file)]
    }

    #[inline]
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    pub fn package(&self, id: PackageId) -> &Package {
        &self.packages[id.index()]
    }

    /// The package that a site belongs to.
    pub fn package_of(&self, site: &Site) -> Option<&Package> {
        let declared = self
            .dependencies
            .iter()
            .find(|it| site.kind == SiteKind::Dependency && self.file(it.manifest).path == site.file);
        declared.map(|it| it.package).or_else(|| self.file_at(&site.file)?.package).map(|it| self.package(it))
    }

    pub fn dependency(&self, id: DependencyId) -> &Dependency {
        &self.dependencies[id.index()]
    }

    pub fn resource(&self, id: ResourceId) -> &Resource {
        &self.resources[id.index()]
    }

    /// The file in which a node is written, if it is written anywhere.
    #[inline]
    pub fn file_of(&self, node: NodeId) -> Option<FileId> {
        match self.graph.node(node) {
            Node::File(file) => Some(file),
            Node::Symbol(symbol) => Some(self.symbol(symbol).file),
            Node::Dependency(dependency) => Some(self.dependency(dependency).manifest),
            Node::Resource(resource) => Some(self.resource(resource).places[0].0),
            Node::Surface(owner) => self.file_of(owner),
            Node::Outside | Node::Group => None,
        }
    }

    /// `src/cart.py:12`.
    pub fn place(&self, at: Location) -> String {
        match at.line {
            0 => self.file(at.file).path.clone(),
            line => format!("{}:{line}", self.file(at.file).path),
        }
    }

    /// Where a symbol starts, or what holds it if it has no lines of its own.
    pub fn location(&self, id: SymbolId) -> Location {
        let line = self.outwards(id).map(|it| self.symbol(it).extent.start_line).find(|&it| it > 0);
        Location { file: self.symbol(id).file, line: line.unwrap_or(0) }
    }

    /// The symbol or file that directly holds a symbol.
    #[inline]
    pub fn container_of(&self, node: NodeId) -> Option<NodeId> {
        let Node::Symbol(symbol) = self.graph.node(node) else { return None };
        let symbol = self.symbol(symbol);
        Some(symbol.container.map_or(self.graph.file(symbol.file), |outer| self.graph.symbol(outer)))
    }

    /// A node, and then the symbols and the file that hold it.
    pub fn holders(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&inner| self.container_of(inner))
    }

    /// The symbols inside a file or a symbol, at any depth.
    pub fn contents(&self, whole: NodeId) -> impl Iterator<Item = NodeId> {
        let symbols = self.file_of(whole).into_iter().flat_map(|file| self.file(file).symbol_ids());
        symbols
            .map(|it| self.graph.symbol(it))
            .filter(move |&it| self.holders(it).skip(1).any(|it| it == whole))
    }

    /// A symbol, and then those that hold it, innermost first.
    pub fn outwards(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> {
        std::iter::successors(Some(symbol), |&inner| self.symbol(inner).container)
    }

    /// Whether a node is a test, or exists for the sake of tests.
    #[inline]
    pub fn is_test_code(&self, node: NodeId) -> bool {
        let is_marked = matches!(self.graph.node(node), Node::Symbol(it) if self.symbol(it).traits.contains(SymbolTraits::TEST));
        is_marked || self.file_of(node).is_some_and(|file| self.file(file).is_test())
    }

    /// The nodes that have the path and the name which `node` has in another version of the repository.
    pub fn counterparts(&self, other: &Self, node: NodeId) -> Vec<NodeId> {
        let Some(file) = other.file_of(node).and_then(|it| self.file_id(&other.file(it).path)) else {
            return Vec::new();
        };
        match other.graph.node(node) {
            Node::File(_) => vec![self.graph.file(file)],
            Node::Symbol(id) => {
                let (symbol, name) = (other.symbol(id), other.qualified_name(id));
                let is_alike = |&it: &SymbolId| {
                    (self.symbol(it).name, self.symbol(it).kind) == (symbol.name, symbol.kind)
                        && self.qualified_name(it) == name
                };
                self.file(file).symbol_ids().filter(is_alike).map(|it| self.graph.symbol(it)).collect()
            }
            Node::Dependency(id) => (0..self.dependencies.len())
                .map(DependencyId::new)
                .filter(|&it| {
                    (self.dependency(it).manifest, self.dependency(it).name)
                        == (file, other.dependency(id).name)
                })
                .map(|it| self.graph.dependency(it))
                .collect(),
            Node::Resource(id) => {
                let alike = self
                    .resources
                    .iter()
                    .filter(|it| it.places[0].0 == file && it.name == other.resource(id).name);
                alike.map(|it| it.node).collect()
            }
            Node::Outside | Node::Surface(_) | Node::Group => Vec::new(),
        }
    }

    /// `Cart.rebate`: the name with its containers, without its module.
    pub fn qualified_name(&self, id: SymbolId) -> String {
        let symbol = self.symbol(id);
        match symbol.container {
            Some(outer) => format!("{}.{}", self.qualified_name(outer), symbol.name),
            None => symbol.name.to_string(),
        }
    }
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    /// Set for a source file, whether or not it could be parsed.
    pub language: Option<LanguageId>,
    /// The name of its programming language, if no front end reads that.
    pub other_language: Option<&'static str>,
    /// What it is, if that is a reason to leave it as it is while it is in use.
    pub kept_whole_as: Option<&'static str>,
    pub package: Option<PackageId>,
    pub traits: FileTraits,
    pub lines: u32,
    pub symbols: Range<u32>,
}

impl File {
    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        self.symbols.clone().map(SymbolId)
    }

    #[inline]
    pub fn is_test(&self) -> bool {
        self.traits.contains(FileTraits::TEST)
    }

    /// Whether a claim may be made about this file or anything in it.
    #[inline]
    pub fn is_subject(&self) -> bool {
        !self.traits.contains(FileTraits::CONSUMER_ONLY)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct FileTraits: u16 {
        /// A front end parsed it.
        const PARSED = 1;
        /// It was searched as text.
        const SEARCHED = 1 << 1;
        /// A test, or support for tests.
        const TEST = 1 << 2;
        /// Generated, vendored, minified, excluded, a sample, or not parsed.
        const CONSUMER_ONLY = 1 << 3;
        /// Loading it runs more than declarations.
        const EFFECTS = 1 << 4;
        /// It reads like a program that someone runs by hand.
        const SCRIPT = 1 << 5;
        /// It passes on names from other files.
        const REEXPORTS = 1 << 6;
        /// It exists to make its folder importable, like an empty `__init__.py`.
        const MARKER = 1 << 7;
        /// It may hold code, and its text could not be read at all.
        const UNREADABLE = 1 << 8;
        /// It has variables that are initialised whenever its package is built in.
        const INITIALISES = 1 << 9;
        /// The project writes it by hand, whether or not it is code.
        const MAINTAINED = 1 << 10;
        /// It is not generated, vendored, a sample or excluded. Unlike a maintained file, it need not be read.
        const OWN = 1 << 11;
        /// It calls code in another language, which tests can reach only through such a file.
        const BRIDGE = 1 << 12;
        /// It tells the compiler not to warn of unused code, in itself and in the modules below it.
        const ALLOWS_UNUSED = 1 << 13;
    }
}

/// One declaration. A name declared in several pieces (overloads, a getter and a setter, one per
/// platform) is several symbols, which live and die together.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Name,
    pub kind: SymbolKind,
    pub file: FileId,
    pub container: Option<SymbolId>,
    pub visibility: Visibility,
    pub traits: SymbolTraits,
    /// What a removal takes away, with doc comments and decorators.
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SymbolKind {
    Function,
    Component,
    Method,
    Class,
    Struct,
    Interface,
    Trait,
    /// An alias.
    Type,
    /// A type of its own, made from another.
    Newtype,
    Enum,
    EnumMember,
    Namespace,
    /// A module that is written inside a file.
    Module,
    /// Members that stand apart from their type: an `impl` block, or one file's methods on a Go type.
    Extension,
    Macro,
    Constant,
    Variable,
    /// Data that an instance carries. It may be serialised, so it lives with its owner unless it is `SPARE`.
    Field,
    Fixture,
    Test,
}

impl Symbol {
    pub fn label(&self) -> &'static str {
        if self.traits.contains(SymbolTraits::PROPERTY) { "property" } else { self.kind.label() }
    }
}

impl SymbolKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Component => "component",
            Self::Method => "method",
            Self::Class => "class",
            Self::Interface => "interface",
            Self::Struct => "struct",
            Self::Trait => "trait",
            Self::Type | Self::Newtype => "type",
            Self::Module => "module",
            Self::Extension => "impl block",
            Self::Macro => "macro",
            Self::Enum => "enum",
            Self::EnumMember => "enum member",
            Self::Namespace => "namespace",
            Self::Constant => "constant",
            Self::Variable => "variable",
            Self::Field => "field",
            Self::Fixture => "fixture",
            Self::Test => "test",
        }
    }

    /// Whether values can be instances of it.
    #[inline]
    pub fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Trait | Self::Newtype | Self::Enum
        )
    }

    /// Whether what it holds are members, which a value can be asked for.
    #[inline]
    pub fn has_members(self) -> bool {
        self.is_type() || self == Self::Extension
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    /// The language keeps everyone else out.
    Private,
    /// Not meant for outsiders, but a subclass or a determined caller can reach it.
    Internal,
    Public,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct SymbolTraits: u32 {
        /// It lives as long as its container does: a constructor, a language hook, a field.
        const WITH_OWNER = 1;
        /// Removing it would renumber the members after it.
        const ORDINAL = 1 << 1;
        const DEPRECATED = 1 << 2;
        /// Running its body or initialiser changes something outside it.
        const EFFECTS = 1 << 3;
        /// It is bound more than once.
        const REASSIGNED = 1 << 4;
        const CONSTRUCTOR = 1 << 5;
        /// The language calls it for each subclass of its owner.
        const SEES_SUBCLASSES = 1 << 6;
        /// No computed name can reach it.
        const SEALED = 1 << 7;
        /// It is a test or is compiled only for tests, wherever it stands.
        const TEST = 1 << 8;
        /// It belongs to its type and not to an instance, so it overrides nothing.
        const STATIC = 1 << 9;
        /// The language provides it, and the source does not show it.
        const SYNTHETIC = 1 << 10;
        /// It is named like the getter or setter of a property.
        const ACCESSOR = 1 << 11;
        /// It says that it overrides something.
        const OVERRIDES = 1 << 12;
        /// A launcher can start the program here.
        const ENTRY = 1 << 13;
        /// A class that is there to be extended, or a member that a subclass has to supply.
        const ABSTRACT = 1 << 14;
        /// A type satisfies it by having its members, without naming it.
        const STRUCTURAL = 1 << 15;
        /// A field or a constructor that can go, unless something lists the members of its class.
        const SPARE = 1 << 16;
        /// It is no declaration of the other symbols with its name.
        const ALONE = 1 << 17;
        /// Its code runs when it is read.
        const GETTER = 1 << 18;
        /// Its code runs when it is assigned to.
        const SETTER = 1 << 19;
        /// It is read as a member of some other type, with no mention of what holds it.
        const EXTENDS = 1 << 20;
        /// A field or a variable that its language calls a property.
        const PROPERTY = 1 << 21;
        /// A method that is the value of a field, so it is among the items of its object.
        const IN_FIELD = 1 << 22;
        /// An enum for which a bare number may be given, as long as a member has that value.
        const NUMERIC = 1 << 23;
    }
}

/// A folder with a manifest, or the part of a repository that has none.
#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub root: String,
    pub ecosystem: EcosystemId,
    pub manifest: Option<FileId>,
    /// Code outside the repository may import it.
    pub published: bool,
    /// It is meant to be imported, so it needs no entry point of its own.
    pub library: bool,
    /// Programs that it runs and that no data file describes.
    pub unknown_tools: Vec<Tool>,
    pub commands: Commands,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: Name,
    pub at: Location,
}

#[derive(Debug)]
pub struct Dependency {
    /// As the manifest spells it.
    pub name: Name,
    pub package: PackageId,
    pub manifest: FileId,
    pub line: u32,
    /// Packages that leave the lockfile with it, itself included. `None` without a lockfile.
    pub exclusive_packages: Option<u32>,
    /// Tests use it to work the product from outside.
    pub drives_browser: bool,
}

/// Where execution can begin.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub node: NodeId,
    pub role: Role,
    /// What makes it one: `package.json bin`, `Next.js`.
    pub reason: Name,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It starts the product.
    #[default]
    Production,
    /// Configuration, a sample or generated code: a real consumer, but no sign of how the product
    /// starts.
    Support,
    Test,
}

/// A branch that the literal value of a flag rules out.
#[derive(Clone, Debug)]
pub struct ConstantBranch {
    /// The symbol or file in which the branch stands.
    pub owner: NodeId,
    pub flag: SymbolId,
    pub value: bool,
    pub extent: Extent,
}

/// Something that could not be read, parsed or resolved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub file: String,
    pub line: Option<u32>,
    pub reason: String,
}
