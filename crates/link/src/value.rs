//! Which items an expression can denote. Which objects it can hold is a question for [`flow`](super::flow).

use arrears_ir::resolver::Module;
use arrears_model::{Name, RuntimeId, SymbolId};
use smallvec::SmallVec;

/// How many variables, aliases and return values are followed before a member is looked up by its name alone.
pub const FUEL: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Anything. Beside other values, it means that they are not the only ones.
    Unknown,
    Module(Module),
    /// Always the first declaration.
    Symbol(SymbolId),
    /// Of this class, or of a subclass.
    Instance(SymbolId),
    /// An instance seen as its base classes.
    Super(SymbolId),
    OutsideModule(Name),
    /// Something from outside the repository, by its qualified name.
    Outside(Name),
    /// A top-level name that we could not find where it should be.
    Unbound(RuntimeId, Name),
}

pub type Values = SmallVec<[Value; 2]>;

impl Value {
    pub fn symbol(self) -> Option<SymbolId> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    pub fn outside_name(self) -> Option<Name> {
        if let Self::Outside(name) | Self::OutsideModule(name) = self { Some(name) } else { None }
    }
}

pub fn distinct(values: impl IntoIterator<Item = Value>) -> Values {
    let mut kept = Values::new();
    for value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}

/// All that `step` makes of some values. Most often there is one, which gives one.
pub fn each_distinct(values: &[Value], step: impl Fn(Value) -> Values) -> Values {
    let mut kept = Values::new();
    for &value in values {
        let made = step(value);
        if kept.is_empty() && made.len() == 1 {
            kept = made;
            continue;
        }
        for &value in &made {
            if !kept.contains(&value) {
                kept.push(value);
            }
        }
    }
    kept
}

pub fn qualified(outer: Name, name: Name) -> Value {
    // A default import stands for the module itself.
    Value::Outside(if name == "default" {
        outer
    } else {
        let mut joined = SmallVec::<[u8; 128]>::from_slice(outer.as_bytes());
        joined.push(b'.');
        joined.extend_from_slice(name.as_bytes());
        str::from_utf8(&joined).map_or(outer, Name::from)
    })
}

/// How a name is asked of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Access {
    /// By the module's own code.
    Scope,
    Attribute,
    /// Through an import of everything.
    Star,
}
