//! What a program carries besides its code.

use crate::{Extent, FileId, NodeId};

#[derive(Debug)]
pub struct Resource {
    /// The full key, class or variable. For a file, its path.
    pub name: String,
    pub kind: ResourceKind,
    pub node: NodeId,
    /// What a removal takes away. The first is where it is declared; for a key, that is the source locale.
    pub places: Vec<(FileId, Extent)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    Message,
    StyleClass,
    Setting,
    Image,
    Font,
    Recording,
    Stylesheet,
    Template,
}

impl ResourceKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Message => "translation key",
            Self::StyleClass => "CSS class",
            Self::Setting => "setting",
            Self::Image => "image",
            Self::Font => "font",
            Self::Recording => "recording",
            Self::Stylesheet => "stylesheet",
            Self::Template => "template",
        }
    }

    pub fn is_file(self) -> bool {
        !matches!(self, Self::Message | Self::StyleClass | Self::Setting)
    }
}

/// A key that code asks to have translated, and that no catalogue has.
#[derive(Debug)]
pub struct MissingMessage {
    pub key: String,
    pub at: crate::Location,
    /// The source locale of the catalogue that has its neighbours.
    pub catalogue: FileId,
}
