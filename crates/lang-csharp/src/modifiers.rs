//! The keywords before a declaration.

use arrears_cst::Syntax;
use arrears_model::Visibility;
use tree_sitter::Node;

pub struct Modifiers<'a> {
    words: Vec<&'a str>,
    pub visibility: Visibility,
}

impl<'a> Modifiers<'a> {
    pub fn of(declaration: Node, text: &'a str, default: Visibility) -> Self {
        let own = declaration.operands().into_iter().filter(|it| it.kind() == "modifier");
        let words = Vec::from_iter(own.map(|it| &text[it.byte_range()]));
        let visibility = match () {
            _ if words.contains(&"public") || words.contains(&"protected") => Visibility::Public,
            _ if words.contains(&"internal") => Visibility::Internal,
            _ if words.contains(&"private") => Visibility::Private,
            _ => default,
        };
        Self { words, visibility }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    pub fn is_static(&self) -> bool {
        self.has("static") || self.has("const")
    }

    /// Whether it has a counterpart in some other type.
    pub fn is_overridable(&self) -> bool {
        ["abstract", "override", "virtual"].iter().any(|it| self.has(it))
    }
}
