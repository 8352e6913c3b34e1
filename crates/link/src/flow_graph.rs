//! The value-flow graph: nodes that hold objects, and rules that say what becomes of each object there.

use std::ops::Range;

use arrears_ir::knowledge::Behaviour;
use arrears_ir::{Affixes, ExprId, Position};
use arrears_model::{FileId, Name, NodeId, SymbolId};

/// A variable, a member, an expression or the inside of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(pub u32);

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
    /// If the callee is not ours.
    pub behaviour: Behaviour,
}

#[derive(Default)]
pub struct FileFlow {
    pub file: u32,
    pub rules: Vec<(Source, Rule)>,
    pub sites: Vec<Site>,
    pub calls: Vec<Call>,
    pub arguments: Vec<(Position, Source)>,
}
