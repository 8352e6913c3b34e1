//! The value-flow graph: nodes that hold objects, and rules that say what becomes of each object there.

use std::ops::Range;

use arrears_ir::knowledge::Behaviour;
use arrears_ir::{Affixes, ExprId, Position};
use arrears_model::{FileId, Name, NodeId, RuntimeId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LibraryId(pub u16);

/// Something that known code offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Export {
    /// What is given to anything under this name may come back from anything else under it.
    pub root: Name,
    pub library: Option<LibraryId>,
    /// It is a function or a class that keeps its arguments, if at all, in its result.
    pub is_stateless: bool,
    /// Code may use its objects with no word of their class.
    pub is_untyped_class: bool,
}

/// A variable, a member, an expression or the inside of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub u32);

impl Node {
    /// Given the node of a collection's items, that of those which may be any of its members.
    pub fn unnamed(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Where an object that is not ours comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Foreign {
    /// From anywhere. It may be any object that has escaped.
    Unknown,
    /// From a library that may reach any member.
    Stranger,
    /// From known code.
    Known,
    /// The same, and it may be or hold what was given to the keeper with this node.
    Holding(Node),
}

/// All the values that are made in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Foreign(Foreign),
    Class(SymbolId),
    Instance(SymbolId),
    /// An instance of the class or of a subclass.
    Family(SymbolId),
    Function(FileId, u32),
    /// With the node of its items.
    Collection(Node),
    Record(Node),
    Module(FileId),
}

impl Object {
    pub const UNKNOWN: Self = Self::Foreign(Foreign::Unknown);
    pub const STRANGER: Self = Self::Foreign(Foreign::Stranger);
    pub const KNOWN: Self = Self::Foreign(Foreign::Known);

    /// Whether it is foreign, and stands for none of ours that could still escape.
    pub fn is_bare(self) -> bool {
        matches!(self, Self::UNKNOWN | Self::STRANGER | Self::KNOWN)
    }

    /// Whether the rule has nothing to do with it.
    pub fn is_idle_under(self, rule: Rule) -> bool {
        match (self, rule) {
            (Self::STRANGER, Rule::Keep(..)) => false,
            (_, Rule::Escape(_) | Rule::Show | Rule::Release | Rule::Keep(..)) => self.is_bare(),
            _ => false,
        }
    }

    pub fn class(self) -> Option<SymbolId> {
        if let Self::Class(it) | Self::Instance(it) | Self::Family(it) = self { Some(it) } else { None }
    }
}

/// What an expression holds. Most hold one fixed object, and need no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Nothing,
    Object(Object),
    Node(Node),
    /// What known code gives under this [`Export::root`], and whether that is a class of containers.
    Library(Name, Option<LibraryId>, bool),
    /// What this module has been given for nothing in return, and so may give back from any of its exports.
    State(Name),
    /// What the members with this name hold, in the classes whose objects can come back as foreign ones.
    Members(RuntimeId, Name),
}

impl Source {
    pub const UNKNOWN: Self = Self::Object(Object::UNKNOWN);
    pub const STRANGER: Self = Self::Object(Object::STRANGER);
    pub const KNOWN: Self = Self::Object(Object::KNOWN);

    /// Whether the rule has nothing to do with it.
    pub fn is_idle_under(self, rule: Rule) -> bool {
        match (self, rule) {
            (Self::Nothing, _) => true,
            (Self::Object(it), _) => it.is_idle_under(rule),
            (Self::Library(..), Rule::Show | Rule::Release) => true,
            _ => false,
        }
    }
}

impl Export {
    pub fn source(self) -> Source {
        Source::Library(self.root, self.library, self.is_untyped_class)
    }
}

/// A line of code, with what it calls or assigns to.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub owner: NodeId,
    pub line: u32,
    pub target: Option<ExprId>,
}

/// Something by its file, and its index in that file's [`FileFlow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index(pub FileId, pub u32);

/// Why an object escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The code at this site gives it away.
    At(Index),
    /// It is inside what that code gives away.
    Within(Index),
    /// Known code may hand it back, and the code of this runtime gives values to a stranger.
    Leak(RuntimeId),
    /// Code that we do not follow uses this symbol.
    UseOf(SymbolId),
    /// A function of this file is used in a way that is not followed.
    Code(FileId),
    /// This node holds too many objects.
    Cap(Node),
}

impl Cause {
    /// The cause for what an escaping object holds or returns.
    pub fn inner(self) -> Self {
        if let Self::At(site) = self { Self::Within(site) } else { self }
    }
}

/// What happens to each object that reaches a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Copy(Node),
    /// The same, under a declared type: an object from outside is then of that class.
    Narrow(SymbolId, Node),
    /// The same, under the type of a known library: an object from outside is then one of that library's.
    Trust(Node),
    /// The same, for what is read from a member of this declared type: an object from outside is then of that type.
    Declared(SymbolId, Node),
    /// An object from outside that reaches this node may hold objects of the class, as its declared type says.
    Holds(SymbolId, Node),
    Load(Name, Node),
    /// A member that is read from a class, without an object to run on.
    Detach(Node),
    Items(Node),
    /// The same, for what only may be a collection. An object of ours is one if a hook says so.
    Unpack(Node),
    /// The assignment at this site stores a value in a member or, with no name, among the items.
    Store(Option<Name>, Source, Index),
    /// The object is the callee.
    Call(Index),
    /// The same, through its class.
    CallUnbound(Index),
    /// A carrier calls it with the first node's objects, and puts the result in the second. With no cause,
    /// only a function or a class of ours is taken to be called.
    Visit(Node, Node, Option<Cause>),
    /// The object is the receiver.
    Invoke(Index),
    /// It is given to a method of this class as its receiver.
    Receive(SymbolId, Index),
    /// A member is chosen by a computed name.
    Reflect(Option<Affixes>, Index),
    /// The same, and it goes to this node.
    Choose(Affixes, Node, Index),
    /// Its fields and properties are read or set by reflection.
    ReflectFields(Index),
    /// It is indexed, where that can also give a member.
    Index(Choice, Index),
    /// A library may give it back to code that chooses among its members.
    Expose(Choice, Index),
    /// The values of its fields are listed.
    ListFields(Index),
    ListSubclasses(Index),
    /// Code that is not followed overrides its methods.
    Extend(Index),
    /// It is what this member of a class is set to.
    Bind(SymbolId),
    /// The language calls it, and may give the result to whoever uses an object of this class.
    Hook(SymbolId, Foreign),
    /// Code from outside gives it arguments.
    Enter(Foreign),
    /// It is given to a blind call, which may still run it if it is a function.
    Show,
    /// Known code holds it.
    Release,
    /// The same, and may give it back among what comes from this *keeper*.
    Keep(Source, Option<LibraryId>),
    /// The one way into the `Escaped` node.
    Escape(Cause),
}

/// Which members a computed name can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// Those that are read, not called.
    Data,
    /// The same, and what they hold is not followed.
    Fields,
    /// Any, by an index. The fields of an object are among its items already.
    Item,
    Any,
}

/// What the names in the source say of a callee, if it is not ours.
#[derive(Clone, Copy)]
pub enum Callee {
    Unsaid,
    Stranger,
    Known(Export),
}

pub struct Call {
    /// In [`FileFlow::sites`].
    pub site: u32,
    /// In [`FileFlow::arguments`].
    pub arguments: Range<u32>,
    pub result: Node,
    /// What a method is called on, and its name.
    pub receiver: Option<(Source, Name)>,
    /// Whether we have a member by that name.
    pub is_ours: bool,
    /// The callee is the class of the method that calls it.
    pub is_on_own_class: bool,
    /// If the callee is not ours.
    pub behaviour: Behaviour,
    pub callee: Callee,
}

#[derive(Default)]
pub struct FileFlow {
    pub file: u32,
    /// The rules that copy, which are most.
    pub copies: Vec<(Source, Node)>,
    pub rules: Vec<(Source, Rule)>,
    /// A record, with a member that its literal gives it, in the order of the first.
    pub members: Vec<(Node, Name, Source)>,
    /// It names outside code that may reach any member.
    pub meets_strangers: bool,
    /// The first call that plainly gives a stranger a value.
    pub first_gift: Option<Index>,
    pub sites: Vec<Site>,
    pub calls: Vec<Call>,
    pub arguments: Vec<(Position, Source)>,
}

impl FileFlow {
    /// Those of all files are held at once.
    pub fn shrink(&mut self) {
        self.copies.shrink_to_fit();
        self.rules.shrink_to_fit();
        self.members.shrink_to_fit();

        self.sites.shrink_to_fit();
        self.calls.shrink_to_fit();
        self.arguments.shrink_to_fit();
    }
}
