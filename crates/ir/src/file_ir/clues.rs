//! Signs that something is used where no reference shows it.

use arrears_model::Name;
use serde::{Deserialize, Serialize};

use super::{ExprId, Owner};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Clue {
    pub owner: Owner,
    pub sign: Sign,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sign {
    /// The owner has the shape of what a hosting service calls, by a name in the service's own settings.
    Hosted,
    /// A comment tells a linter that the owner is unused on purpose.
    Excused,
    /// The owner speaks of a console, at which a person may call it.
    Interactive,
    /// It loads a module that no import shows: one with this stem, or any.
    LoadsByPath(Option<Name>),
    /// The same, by a name of which nothing is fixed.
    LoadsByName,
    /// A file with this name, in any folder, uses the owner without naming it.
    GoesWith(Name),
    /// It goes through all the types of a program, and may pick any that has a supertype.
    ScansTypes,
    /// It looks up a type by a name that fits this pattern, in which `*` is computed.
    NamesType(Name),
    /// The same for a function.
    NamesFunction(Name),
    /// The same for a fixture of tests.
    NamesFixture(Name),
    /// A type that is no symbol has both of these supertypes.
    Combines(ExprId, ExprId),
    /// It makes a value out of raw bytes, and this name may decide the value's type.
    BytesAs(Name),
    /// It does that for whichever type its caller wants.
    BytesAsAny,
    /// Its callers choose some of its types.
    Generic,
    /// A string that may become a name, if the file writes code. `*` stands for what is filled in.
    Spells(Name),
    /// The same, for any name in the module or type that has this one.
    SpellsWithin(Name),
    /// It chooses a member in a way that does not stop at private ones.
    Pries,
    /// A string of this shape may become the name of a private member.
    SpellsPrivate(Name),
    /// Some import of the file is there for what loading does, though it binds a name.
    ImportsForEffect,
    /// It makes a record out of this many values, with no names for them.
    Positional(u16),
    /// It depends on how records lie in memory.
    UsesLayout,
    /// It asks whether a value is of the type with this name.
    Asserts(Name),
    /// It joins the words that it has, and those that it is given, into names.
    JoinsWords,
}
