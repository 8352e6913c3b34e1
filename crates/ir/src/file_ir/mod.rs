//! What one file says, before any other file is consulted.
//!
//! A front end lowers its syntax tree to a [`FileIr`] and drops the tree. Nothing after this point
//! sees syntax.

mod clues;
mod flow;
mod outline;
mod string_types;

use arrears_model::{Extent, FileFact, FileTraits, Name, SymbolKind, SymbolTraits, Visibility};
pub use clues::{Clue, Sign};
pub use flow::*;
pub use outline::*;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
pub use string_types::{StringType, StringTypes, Template};

use crate::Problem;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FileIr {
    pub declarations: Vec<Declaration>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// What an import of everything takes, if the file limits that with a list that we could read.
    pub star_names: Option<Vec<Name>>,
    /// The package that shares its top-level names with other files, in a language that has those.
    pub namespace: Option<Name>,
    /// Imports that bind whatever name their module gives itself.
    pub unnamed_imports: Vec<ExprId>,
    /// Types whose members can be named without them.
    pub opened_types: Vec<ExprId>,
    pub exprs: Vec<Expr>,
    /// By expression, a simpler one that denotes the same items. Many share one, and are looked up once.
    pub simplest: Vec<ExprId>,
    pub references: Vec<Reference>,
    pub flow: Flow,
    pub computed_imports: Vec<ComputedImport>,
    pub branches: Vec<Branch>,
    pub mentions: Vec<Mention>,
    pub string_types: StringTypes,
    pub keeps: Vec<KeepComment>,
    pub clues: Vec<Clue>,
    pub markers: Vec<FileFact>,
    /// The names that commented-out code uses, each with its line.
    pub commented_out: Vec<(Name, u32)>,
    /// Empty unless the file was read to the depth of shapes.
    pub outline: Outline,
    pub traits: FileTraits,
    /// Why the file is an entry point, if its own text makes it one.
    pub entry: Option<SelfEntry>,
    pub lines: u32,
    /// Why the file is a gap.
    pub problem: Option<Problem>,
}

impl FileIr {
    #[inline]
    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.0 as usize]
    }

    #[inline]
    pub fn simplest(&self, id: ExprId) -> ExprId {
        self.simplest.get(id.0 as usize).copied().unwrap_or(id)
    }

    /// The types of a union, or a plain annotation alone. `None` if it is, or may be, anything else.
    pub fn annotations(&self, id: ExprId) -> Option<SmallVec<[ExprId; 2]>> {
        let id = self.simplest(id);
        match self.expr(id) {
            Expr::Instance(_) => Some(smallvec![id]),
            Expr::Either(first, second) => {
                Some(self.annotations(first)?.into_iter().chain(self.annotations(second)?).collect())
            }
            _ => None,
        }
    }

    pub fn declaration(&self, id: DeclarationId) -> &Declaration {
        &self.declarations[id.0 as usize]
    }

    /// Each `table` of a `table[key](…)`, also by way of a local or of `apply`.
    pub fn called_tables(&self) -> impl Iterator<Item = ExprId> {
        self.flow.calls.iter().filter_map(|call| {
            let step = |&it: &ExprId| match self.expr(it) {
                Expr::Call(inner) if it == call.result => Some(inner),
                Expr::Typed(_, inner) | Expr::Same(inner) | Expr::Perhaps(inner) | Expr::Either(inner, _) => {
                    Some(inner)
                }
                Expr::Member(inner, name) if matches!(name.as_str(), "apply" | "bind" | "call") => {
                    Some(inner)
                }
                _ => None,
            };
            let mut parts = std::iter::successors(Some(call.result), step).take(16);
            parts.find_map(|it| if let Expr::Item(table) = self.expr(it) { Some(table) } else { None })
        })
    }

    /// For a test whose framework calls only the methods that it names. Nothing escapes from it.
    pub fn forget_flow(&mut self) {
        self.flow.assignments.clear();
        self.flow.calls.clear();
        self.references.retain(|it| it.usage != Usage::Escapes);
    }

    /// The names that it looks up in its own scope.
    pub fn scoped_names(&self) -> impl Iterator<Item = Name> {
        self.exprs.iter().filter_map(|expr| if let Expr::Scoped(name) = expr { Some(*name) } else { None })
    }

    /// The declarations that the file offers on purpose, each with the name that it offers it under.
    pub fn declared_exports(&self) -> impl Iterator<Item = (DeclarationId, Name)> {
        self.exports.iter().filter(|export| export.exposure == Exposure::Declared).filter_map(|export| {
            let settled =
                if let Expr::Same(settled) = self.expr(export.expr) { settled } else { export.expr };
            if let Expr::Declaration(id) = self.expr(settled) { Some((id, export.name)) } else { None }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SelfEntry {
    /// It has a shebang or a main guard.
    Program,
    /// It declares globals or augments another module, so a compiler uses it unasked.
    Ambient,
    Notebook,
    /// A compiler, a generator or a test runner reads it for its own sake.
    Toolchain,
    /// It holds tests, which a runner can be pointed at whatever the file is called.
    Tests,
}

/// An index into [`FileIr::declarations`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DeclarationId(pub u32);

/// The declaration in which something stands, or `None` for the file's own code.
pub type Owner = Option<DeclarationId>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub name: Name,
    pub kind: SymbolKind,
    pub container: Owner,
    pub visibility: Visibility,
    pub traits: SymbolTraits,
    /// Empty for a field that only an assignment declares.
    pub extent: Extent,
    /// What a variable holds, or what a function returns.
    pub value: ExprId,
    /// The value of a flag that is initialised with a literal.
    pub flag: Option<bool>,
    pub supertypes: Vec<Supertype>,
    pub decorators: Vec<Decorator>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Supertype {
    pub expr: ExprId,
    pub relation: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    Extends,
    /// It takes on obligations, and no code.
    Implements,
    /// The supertype builds the class, and sees all of it.
    Metaclass,
    /// It adds its members to that type.
    Augments,
    /// Its name is that of the other type with a suffix, by which a platform may find it.
    NamedAfter,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Decorator {
    pub expr: ExprId,
    /// A `name` argument, under which a fixture is asked for.
    pub alias: Option<Name>,
    /// An `autouse` argument: the fixture runs unasked.
    pub automatic: bool,
}

impl Decorator {
    pub fn new(expr: ExprId) -> Self {
        Self { expr, alias: None, automatic: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub owner: Owner,
    pub specifier: Name,
    pub takes: Takes,
    pub line: u32,
    /// Nothing in the file uses what it binds, in a language where that is how one imports for effect.
    pub idle: bool,
    /// The program copes when it fails, so a missing module is no gap.
    pub optional: bool,
    /// It takes everything, and offers none of that to others.
    pub private: bool,
    /// Only a type checker reads it.
    pub type_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Takes {
    /// Only the effects of loading.
    Nothing,
    Module,
    Name(Name),
    /// Every name, to be offered as this file's own.
    Everything,
}

/// A name that other files can ask this one for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Export {
    pub name: Name,
    pub expr: ExprId,
    pub exposure: Exposure,
    /// The line of an export list that names it, or 0 if its declaration exports it.
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Exposure {
    /// Reachable, but not on offer: an underscore name, a module that the file imports for itself.
    Hidden,
    /// Public by default.
    Open,
    /// Offered on purpose.
    Declared,
}

/// An index into [`FileIr::exprs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExprId(pub u32);

impl ExprId {
    pub const UNKNOWN: Self = Self(0);
    pub const PLAIN: Self = Self(1);
}

/// An expression, reduced to what decides which items it can denote and which objects it can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// Any value from code that we do not follow. What is given to it escapes.
    Unknown,
    /// A number, a string or nothing: no object of ours, and none that could keep one.
    Plain,
    /// A local variable, a parameter or a result: whatever is assigned to it. Each one is distinct.
    Place,
    /// A list, a set or a map that is made here. Each one is distinct, and is followed by a place for what is
    /// put into it under no name.
    Collection,
    /// The same, with items that are read as its members.
    Record,
    /// The function with this index in [`Flow::closures`].
    Closure(u32),
    /// The second value, whose members are looked up on the first.
    Typed(ExprId, ExprId),
    Declaration(DeclarationId),
    /// What the import with this index takes.
    Import(u32),
    /// A name to look up among this file's exports, and then among the built-ins.
    Scoped(Name),
    /// A name that nothing in this file binds.
    Global(Name),
    /// A name to look up among the members of a class and of those around it, and then as `Scoped`.
    Within(DeclarationId, Name, Sort),
    /// Every top-level item with this name, for code that is resolved where we cannot see.
    Anywhere(Name),
    /// This file, as a namespace.
    Module,
    /// An instance of this class or of a subclass.
    This(DeclarationId),
    Super(DeclarationId),
    Member(ExprId, Name),
    Call(ExprId),
    /// A value that an annotation says is of this type.
    Instance(ExprId),
    /// That value, or some other.
    Perhaps(ExprId),
    /// One of these two values. Its members are also looked up by name alone.
    Either(ExprId, ExprId),
    /// One of the things that this collection holds.
    Item(ExprId),
    /// A member whose name fits this pattern, in which `*` is computed.
    Chosen(ExprId, Name),
    /// A name that was read before its binding was seen.
    Same(ExprId),
}

/// Which of a class's namesakes a bare name can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sort {
    Value,
    Type,
    Callee,
    /// Whichever is nearest, in a language where members of all kinds share their names.
    Any,
    /// Any member, and nothing else: the name stands in a string.
    Named,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reference {
    pub owner: Owner,
    pub expr: ExprId,
    pub usage: Usage,
    pub line: u32,
}

/// What happens to a value. Each name in the source gets a `Read`; the rest come on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Usage {
    Read,
    Write,
    /// An import statement names it.
    Imported,
    /// It is called whenever the owner runs or is initialised, not only by a closure made there.
    Run,
    /// It is called, but perhaps later.
    Call,
    /// It is put where a later expression can find it again.
    Stored,
    /// A type is made into a value that describes it.
    Reified,
    /// It goes on, and the file's [`Flow`] says where; or it is only compared, tested or printed.
    Followed,
    /// It goes somewhere that we do not follow. That is the usage of whatever no rule accounts for.
    Escapes,
    /// It is given the type of this value, which may be an interface from outside.
    Converted(ExprId),
    /// It stands in a class as the owner. If it is a function, the language gives it a receiver as a first argument.
    Bound,
    /// This decorator puts something else in its place, which may call it in any way.
    Wrapped(ExprId),
    /// A class that is no symbol extends it.
    Extended,
    /// It is passed to this callee.
    Argument(ExprId),
    /// It is a key in a literal of this value, and so is read unless that makes it the name of a field.
    /// Where the value is unknown, it is a word that may name nothing.
    Key(ExprId),
    /// It is a type in the owner's signature.
    Signature,
    /// It is a type that a library may read at run time, to parse values into it.
    Reflected,
    /// One of its members is chosen by a name of this shape.
    Computed(Affixes),
    /// The same, where an [`Expr::Chosen`] says what becomes of the member.
    Chosen(Affixes),
    /// `items[key]`. That is everywhere, so it counts as `Computed` only where the receiver is known.
    Indexed,
    /// A member is chosen by any name, and is only looked at. That makes sense for data alone.
    Inspected,
    /// Reflection that gives no method reads or sets its fields and properties, the private ones too.
    Fields,
    /// The values of its fields are listed.
    Listed,
    /// A macro makes a name of this shape, which may be that of any item.
    Pasted(Affixes),
    /// Its subclasses are listed.
    Subclasses,
    /// Its submodules are listed.
    Submodules,
}

/// The fixed ends of a computed string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Affixes {
    pub prefix: Name,
    pub suffix: Name,
}

impl Affixes {
    pub fn new(prefix: &str, suffix: &str) -> Self {
        Self { prefix: prefix.into(), suffix: suffix.into() }
    }

    /// The reverse of [`Self::pattern`].
    pub fn of_pattern(pattern: &str) -> Self {
        let (prefix, suffix) = pattern.split_once('*').unwrap_or((pattern, ""));
        Self::new(prefix, suffix)
    }

    /// Whether so much is fixed that a name which fits was chosen to.
    pub fn is_telling(self) -> bool {
        self.prefix.chars().chain(self.suffix.chars()).filter(|it| it.is_alphabetic()).count() > 1
    }

    pub fn is_open(self) -> bool {
        self.prefix.is_empty() && self.suffix.is_empty()
    }

    pub fn matches(self, text: &str) -> bool {
        text.strip_prefix(self.prefix.as_str()).is_some_and(|rest| rest.ends_with(self.suffix.as_str()))
    }

    pub fn pattern(self) -> Name {
        format!("{}*{}", self.prefix, self.suffix).into()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ComputedImport {
    pub owner: Owner,
    pub specifier: Computed,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Computed {
    Between(Affixes),
    Glob(Name),
    /// The build writes code that becomes part of this file.
    Generated,
}

/// A conditional on a bare name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Branch {
    pub owner: Owner,
    pub condition: ExprId,
    /// What runs only if the name is true, and what only if it is false.
    pub when_true: Option<Extent>,
    pub when_false: Option<Extent>,
}

/// A word that might name a symbol, a file or a dependency.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mention {
    pub owner: Owner,
    pub text: Name,
    pub form: Form,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// A whole string, or a value in a settings file.
    String,
    /// A key in a settings file.
    Key,
    /// The path of what a test replaces, a command writes or a logger is named after. Nothing in it is used for that.
    Replaced,
    /// The first word of a command.
    Program,
    /// The file or module that a command or a page runs.
    Script,
    /// A word of an import statement in a template, a doctest or a command.
    Imported,
    /// What a manifest says that an installer or a plugin host calls.
    EntryPoint,
    /// Any other word of a command.
    Argument,
    /// A name in a template, a doctest or a language with no front end.
    Code,
    /// One word that stands where modules are given to a loader.
    Module,
    /// A parameter, which may ask for the fixture of that name.
    Parameter,
    /// It can only name a dependency.
    Package,
    /// It can only name a namespace, or a dependency that provides one.
    Namespace,
    /// A dependency of whichever package a macro is expanded in.
    Expanded,
    /// A name in a Markdown example, which is code if a crate takes the file as its documentation.
    Example,
    /// A qualified name among the other words of a string.
    Embedded,
    /// Code in documentation.
    Documented,
    /// A word in a source file that could not be parsed.
    Unparsed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeepComment {
    pub on: Owner,
    pub reason: Name,
    pub line: u32,
}
