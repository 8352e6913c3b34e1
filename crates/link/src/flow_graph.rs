//! The value-flow graph: nodes that hold objects, and rules that say what becomes of each object there.

use std::ops::Range;

use arrears_ir::knowledge::Behaviour;
use arrears_ir::{Affixes, ExprId, Position};
use arrears_model::{FileId, Name, NodeId, SymbolId};

/// A variable, a member, an expression or the inside of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub u32);

impl Node {
    /// Given the node of a collection's items, that of those which may be any of its members.
    pub fn unnamed(self) -> Self {
        Self(self.0 + 1)
    }
}

/// All the values that are made in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Anything from code that we cannot see, which includes all that has escaped.
    Foreign,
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
}

impl Source {
    pub const FOREIGN: Self = Self::Object(Object::Foreign);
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
    /// Code that we do not follow uses this symbol.
    UseOf(SymbolId),
    /// A function of this file is used in a way that is not followed.
    Code(FileId),
    /// A node holds too many objects.
    Cap,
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
    ListSubclasses(Index),
    /// Code that is not followed overrides its methods.
    Extend(Index),
    /// It is what this member of a class is set to.
    Bind(SymbolId),
    /// The language calls it, and may give the result to whoever uses an object of this class.
    Hook(SymbolId),
    /// Code from outside gives it arguments.
    Enter,
    /// It is given to a blind call, which may still run it if it is a function.
    Show(Index),
    /// The one way into the `Escaped` node.
    Escape(Cause),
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
}

#[derive(Default)]
pub struct FileFlow {
    pub file: u32,
    /// The rules that copy, which are most.
    pub copies: Vec<(Source, Node)>,
    pub rules: Vec<(Source, Rule)>,
    /// A record, with a member that its literal gives it, in the order of the first.
    pub members: Vec<(Node, Name, Source)>,
    /// The names of our members that it reads from an object which is foreign for certain.
    pub asked: Vec<Name>,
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
        self.asked.shrink_to_fit();
        self.sites.shrink_to_fit();
        self.calls.shrink_to_fit();
        self.arguments.shrink_to_fit();
    }
}
