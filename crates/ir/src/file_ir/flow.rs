//! Where the values of one file go. Nothing here depends on the order of statements.

use std::ops::Range;

use arrears_model::Name;
use serde::{Deserialize, Serialize};

use super::{DeclarationId, ExprId, Owner};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Flow {
    pub assignments: Vec<Assignment>,
    /// A collection or a record, with an item that its literal gives it, in the order of the first.
    pub items: Vec<(ExprId, Option<Name>, ExprId)>,
    /// The keys of its records and the names of its arguments, whatever their values.
    pub keys: Vec<Name>,
    pub calls: Vec<CallSite>,
    pub arguments: Vec<(Position, ExprId)>,
    pub closures: Vec<Closure>,
    pub params: Vec<Param>,
    /// The code of functions and methods. That of a type is its constructor.
    pub definitions: Vec<(DeclarationId, ExprId)>,
    /// A place, a field or a class, and a type inside the one that it is declared to have or extend, as `Order` is in
    /// `List<Order>`.
    pub inner_types: Vec<(ExprId, ExprId)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub owner: Owner,
    pub line: u32,
    /// A place, a variable, a member or an item. A value that is assigned to anything else escapes.
    pub target: ExprId,
    pub value: ExprId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallSite {
    pub owner: Owner,
    pub line: u32,
    /// An [`Expr::Call`](super::Expr::Call).
    pub result: ExprId,
    /// In [`Flow::arguments`].
    pub arguments: Range<u32>,
}

/// Which parameter an argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Position {
    At(u16),
    Named(Name),
    /// This one or any later one: the argument is spread, or follows one that is.
    From(u16),
}

/// A function as a value, named or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Closure {
    /// In [`Flow::params`].
    pub params: Range<u32>,
    pub result: ExprId,
    pub receiver: Receives,
    /// The place of what can be read from its signature at run time, such as defaults.
    pub signature: Option<ExprId>,
}

/// How a function gets the object that it is called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receives {
    /// It has none, or knows its class.
    Nothing,
    /// It knows its class. Called through that class, it takes the object as a first argument.
    First,
    /// In this place.
    In(ExprId),
}

/// A parameter.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: Name,
    pub place: ExprId,
    /// It takes the arguments that no other does.
    pub is_rest: bool,
}
