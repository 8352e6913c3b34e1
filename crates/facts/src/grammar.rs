//! What the tree-sitter front ends share.

use std::ops::Range;

use tree_sitter::{Language, Node, Parser, Tree};

use crate::unit::{Builder, Problem};

pub fn parse(grammar: &Language, text: &str) -> Result<Tree, Problem> {
    let mut parser = Parser::new();
    parser.set_language(grammar).map_err(|error| Problem::new(error.to_string()))?;
    let tree = parser.parse(text, None).ok_or_else(|| Problem::new("could not be parsed"))?;
    if !tree.root_node().has_error() {
        return Ok(tree);
    }
    let descent = std::iter::successors(Some(tree.root_node()), |node| {
        node.children(&mut node.walk()).find(Node::has_error)
    });
    let fault = descent.last().unwrap_or(tree.root_node());
    let message =
        if fault.is_missing() { format!("expected {}", fault.kind()) } else { "unexpected text".into() };
    Err(Problem::syntax(text, fault.start_byte(), message))
}

/// A builder that knows every comment, if one of them may be a keep comment. Otherwise the front end
/// adds those that stand between declarations, which spares a walk of the whole tree.
pub fn builder<'a>(text: &'a str, tree: &Tree) -> Builder<'a> {
    let mut comments = Vec::new();
    let mut pending = Vec::from_iter(text.contains("arrears:").then(|| tree.root_node()));
    while let Some(node) = pending.pop() {
        comments.extend(node.is_extra().then(|| node.span()));
        pending.extend(node.parts().into_iter().rev());
    }
    Builder::new(text, comments)
}

pub type Parts<'t> = smallvec::SmallVec<[Node<'t>; 4]>;

pub trait Syntax<'t> {
    fn field(&self, name: &str) -> Option<Node<'t>>;
    fn fields(&self, name: &str) -> Parts<'t>;
    /// Its named children, comments included.
    fn parts(&self) -> Parts<'t>;
    /// The same without comments.
    fn operands(&self) -> Parts<'t>;
    fn span(&self) -> Range<u32>;
    fn at(&self) -> u32;
}

impl<'t> Syntax<'t> for Node<'t> {
    fn field(&self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn fields(&self, name: &str) -> Parts<'t> {
        self.children_by_field_name(name, &mut self.walk()).filter(Node::is_named).collect()
    }

    fn parts(&self) -> Parts<'t> {
        match self.named_child_count() {
            0 => Parts::new(),
            1 => self.named_child(0).into_iter().collect(),
            _ => self.named_children(&mut self.walk()).collect(),
        }
    }

    fn operands(&self) -> Parts<'t> {
        let mut parts = self.parts();
        parts.retain(|part| !part.is_extra());
        parts
    }

    fn span(&self) -> Range<u32> {
        self.start_byte() as u32..self.end_byte() as u32
    }

    fn at(&self) -> u32 {
        self.start_byte() as u32
    }
}
