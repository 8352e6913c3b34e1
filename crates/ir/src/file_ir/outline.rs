//! How the code in one file is built. The linker makes [`arrears_model::Shapes`] of it.

use std::ops::Range;

use arrears_model::{Argument, Block, Body, FunctionTokens, Member, Name, Signature, Token, TypeParameter};
use serde::{Deserialize, Serialize};

use super::{DeclarationId, ExprId, Owner};

/// How much of a file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Who uses what.
    References,
    /// Also how: with which arguments and type arguments.
    Uses,
    /// Also its own signatures, members and tokens.
    Shapes,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub tokens: Vec<Token>,
    pub blocks: Vec<Block<Owner>>,
    pub routines: Vec<Routine>,
    pub generics: Vec<(DeclarationId, Vec<TypeParameter>)>,
    pub records: Vec<(DeclarationId, Vec<Member>)>,

    pub calls: Vec<Call>,
    pub arguments: Vec<Argument>,
    pub instantiations: Vec<(Occurrence, Vec<Name>)>,
    /// Expressions that are read, and neither called nor given type arguments.
    pub bare: Vec<Occurrence>,
    /// The names of what local classes and macros extend, with a line.
    pub local_bases: Vec<(Name, u32)>,
    /// The keys of object literals and local classes, with a line.
    pub keys: Vec<(Name, u32)>,
    /// The line of the first lambda or method reference, where one can implement an interface.
    pub lambda: Option<u32>,
    /// The sorted [`name_hash`] of each name that the file may set.
    pub written: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Routine {
    pub id: DeclarationId,
    pub signature: Signature,
    pub body: Body<ExprId>,
    pub tokens: FunctionTokens,
}

/// An expression, where it is used.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Occurrence {
    pub owner: Owner,
    pub expr: ExprId,
    pub line: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    pub callee: Occurrence,
    /// In [`Outline::arguments`].
    pub arguments: Range<u32>,
}

pub fn name_hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}
