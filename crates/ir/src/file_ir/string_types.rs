//! What declared types say of the strings that code puts together.

use std::ops::Range;

use arrears_model::Name;
use serde::{Deserialize, Serialize};

use super::{Affixes, DeclarationId, ExprId};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StringTypes {
    /// What the file's named types stand for.
    pub declared: Vec<(DeclarationId, StringType)>,
    pub templates: Vec<Template>,
}

/// A string with one part that is filled in, whose type is declared.
#[derive(Debug, Serialize, Deserialize)]
pub struct Template {
    pub span: Range<u32>,
    pub ends: Affixes,
    pub filler: StringType,
}

/// A type that may come down to a few strings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum StringType {
    Literal(Name),
    Union(Vec<StringType>),
    Named(ExprId),
    /// With those of its members that have such a type.
    Record(Vec<(Name, StringType)>),
    Member(Box<StringType>, Name),
}

impl StringType {
    /// How many types it is made of.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Literal(_) | Self::Named(_) => 0,
            Self::Union(parts) => parts.iter().map(Self::size).sum(),
            Self::Record(members) => members.iter().map(|it| it.1.size()).sum(),
            Self::Member(whole, _) => whole.size(),
        }
    }
}
