//! How code is built, beyond who uses what: signatures, calls, generics and members.

use serde::{Deserialize, Serialize};

use crate::{Code, Location, Name, NodeId, SymbolId};

/// Only the product's own code is described. Calls and other uses come from every file.
#[derive(Debug, Default)]
pub struct Shapes {
    /// In the order of their symbols.
    pub routines: Vec<Routine>,
    pub abstractions: Vec<Abstraction>,
    pub generics: Vec<Generic>,
    pub records: Vec<Record>,
    /// Symbols that are marked for other files to use, and could do without the mark.
    pub exports: Vec<SymbolId>,
    pub code: Vec<Code>,
}

impl Shapes {
    pub fn routine(&self, symbol: SymbolId) -> Option<&Routine> {
        self.routines.binary_search_by_key(&symbol, |it| it.symbol).ok().map(|index| &self.routines[index])
    }
}

/// A function or a method.
#[derive(Debug)]
pub struct Routine {
    pub symbol: SymbolId,
    pub signature: Signature,
    pub body: Body<Callee>,
    /// One that does more than mark it as static, nullable or the like.
    pub decorator: Option<Name>,
    /// Another routine that a call by name, or another build, could put in its place.
    pub stand_in: Option<SymbolId>,
    /// With those that only go by its name.
    pub calls: Vec<Call>,
    /// Where it is used without being called.
    pub as_value: Option<Location>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    pub has_receiver: bool,
    pub result: Option<Name>,
    /// It is declared as a value of some function type.
    pub is_typed: bool,
    /// It neither stands in for a function with the same code, nor can be replaced by one.
    pub is_peculiar: bool,
    /// It holds a lock while it runs.
    pub is_synchronized: bool,
    /// The lines in it that ask the build what to compile, such as `#if DEBUG`. No token stands for them.
    pub directives: Option<Name>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    pub line: u32,
    pub position: u16,
    pub passing: Passing,
    pub declared: Option<Name>,
    /// What it holds when it is left out, if it may be.
    pub default: Option<Given>,
    pub is_read: bool,
    /// It decides a branch.
    pub is_tested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    /// By position or, where the language allows, by name.
    Plain,
    NameOnly,
    /// As a property of the object at its position.
    Property,
    /// It takes what the others leave, or is a pattern that we do not look into.
    Rest,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Body<C> {
    /// It is only declared.
    Absent,
    Empty,
    /// It only fails, or only returns a literal.
    Stub,
    /// It makes one call, with nothing but its own parameters.
    Passes(Passage<C>),
    Other,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Passage<C> {
    pub callee: C,
    pub receiver: Receiver,
    /// It passes on every parameter, in order.
    pub is_whole: bool,
    /// It may fail before it gets to the call.
    pub is_guarded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    /// The callee is a function, a type, or a member of a module or a type.
    None,
    /// The caller's own object.
    Own,
    Field(Name),
    /// The caller's first parameter, which then counts as passed on.
    Parameter,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Ours(SymbolId),
    Outside(Name),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub caller: NodeId,
    pub at: Location,
    pub arguments: Box<[Argument]>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub slot: Slot,
    pub given: Given,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Slot {
    At(u16),
    Named(Name),
    /// In the object that is written out at this position.
    Property(u16, Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Given {
    Literal(Name),
    /// An object that is written out. Its properties are arguments too.
    Object,
    /// Any number of values, for any of the parameters.
    Spread,
    Other,
}

impl Given {
    /// A boolean, or the language's word for nothing.
    pub fn is_flag(self) -> bool {
        matches!(self, Self::Literal(text) if text.starts_with(char::is_alphabetic))
    }
}

impl Call {
    /// What the call passes for a parameter. `None` if it leaves it out.
    pub fn value_for(&self, parameter: &Parameter) -> Option<Given> {
        let find = |slot| self.arguments.iter().find(|it| it.slot == slot).map(|it| it.given);
        let positional = || find(Slot::At(parameter.position));
        let spread = self.arguments.iter().map(|it| it.given).find(|&it| it == Given::Spread);
        match parameter.passing {
            _ if spread.is_some() => spread,
            Passing::Plain => find(Slot::Named(parameter.name)).or_else(positional),
            Passing::NameOnly => find(Slot::Named(parameter.name)),
            Passing::Property if positional()? == Given::Object => {
                find(Slot::Property(parameter.position, parameter.name))
            }
            Passing::Property | Passing::Rest => Some(Given::Spread),
        }
    }
}

/// An interface, a trait, a protocol or an abstract class, with at least one method to implement.
#[derive(Debug)]
pub struct Abstraction {
    pub symbol: SymbolId,

    /// Declared types that implement it, whether or not they say so. For a type from outside the
    /// repository, the block that implements it.
    pub implementers: Vec<SymbolId>,
    /// A local class, an anonymous one, an object literal or a macro that implements it, or may.
    pub unnamed_implementer: Option<Location>,
    /// What else can satisfy it without a trace in the source.
    pub open_to: Option<Opening>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// It has one method, and there is a lambda here that could be passed for it.
    Lambda(Location),
    /// Any type that has the methods, here or in a library.
    AnyType,
    /// A test names it here, in a language in which a double needs no declaration.
    Mocks(Location),
}

/// A declaration with type parameters.
#[derive(Debug)]
pub struct Generic {
    pub symbol: SymbolId,
    pub parameters: Vec<TypeParameter>,
    pub uses: Vec<Instantiation>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TypeParameter {
    pub name: Name,
    pub line: u32,
    /// The declaration mentions it again.
    pub is_used: bool,
}

#[derive(Debug)]
pub struct Instantiation {
    pub user: NodeId,
    pub at: Location,
    /// Empty where the compiler works them out.
    pub arguments: Vec<Name>,
}

/// A type, seen as a list of data members or of enum members.
#[derive(Debug)]
pub struct Record {
    pub symbol: SymbolId,
    pub members: Vec<Member>,
    /// How its supertypes and decorators are spelled.
    pub bases: Vec<String>,
    /// Its optional members, by index, that no code sets by name.
    pub unset: Vec<Unset>,
    /// The calls that make one.
    pub constructions: Vec<Call>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: Name,
    pub line: u32,
    /// A hash of its declaration, without layout, comments or visibility.
    pub shape: u64,
    /// A value of the type can be made without it.
    pub is_optional: bool,
    pub is_callable: bool,
}

#[derive(Debug)]
pub struct Unset {
    pub member: usize,
    /// A string or a setting that has its name.
    pub spelled: Option<Location>,
}
