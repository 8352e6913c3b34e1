//! What the tree-sitter front ends share.
//!
//! **Internal.** This API changes without notice.

use std::ops::Range;

use arrears_model::TokenKind;
use tree_sitter::{Language, Node, Parser, Tree};

use arrears_ir::edit::{Arm, Conditional};
use arrears_ir::markers::{self, Region};
use arrears_ir::{Builder, Input, Problem, depth};

pub fn parse(grammar: &Language, text: &str) -> Result<Tree, Problem> {
    let mut parser = Parser::new();
    parser.set_language(grammar).map_err(|error| Problem::new(error.to_string()))?;
    let tree = parser.parse(text, None).ok_or_else(|| Problem::new("could not be parsed"))?;
    if is_deeper(tree.root_node(), depth::MOST_LEVELS) {
        return Err(depth::too_deep());
    }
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

/// The parser does not recurse, so the depth can be measured. A node has no more levels than descendants.
fn is_deeper(root: Node, most: usize) -> bool {
    let mut pending = vec![(root, most)];
    while let Some((node, room)) = pending.pop() {
        if room == 0 {
            return true;
        } else if node.descendant_count() > room {
            pending.extend(node.parts().into_iter().map(|it| (it, room - 1)));
        }
    }
    false
}

/// A builder that knows every comment, if that is needed. Otherwise the front end
/// adds those that stand between declarations, which spares a walk of the whole tree.
pub fn builder<'a>(input: Input<'a>, tree: &Tree) -> Builder<'a> {
    let Input { text, depth, vocabulary, .. } = input;
    let nodes = Builder::needs_every_comment(text).then(|| descendants(tree.root_node()));
    let comments =
        nodes.into_iter().flatten().filter(|it| it.kind().contains("comment")).map(|it| it.span()).collect();
    let mut builder = Builder::new(text, vocabulary, comments).at_depth(depth);
    builder.take_tokens(tokens(tree));
    if input.wants_markers {
        builder.ir.markers =
            markers::find(text, |at| match tree.root_node().descendant_for_byte_range(at, at + 1) {
                Some(node) if node.is_extra() => Region::Comment(node.start_byte()),
                Some(node) if node.kind().contains("string") => Region::String,
                _ => Region::Code,
            });
    }
    builder
}

/// An `if` or a ternary that tests a flag. `declares` tells the statements that a block has to keep to itself.
pub fn conditional(node: Node, text: &str, declares: fn(&str) -> bool) -> Option<Conditional> {
    let (test, taken) = (node.field("condition")?.byte_range(), node.field("consequence")?);
    let is_in_block =
        node.parent().is_some_and(|it| matches!(it.kind(), "block" | "statement_list" | "constructor_body"));
    let arm = |start: usize, body: Node| {
        let statements = body.operands().into_iter().flat_map(|it| match it.kind() {
            "statement_list" => it.operands(),
            _ => Parts::from_elem(it, 1),
        });
        let is_plain = body.kind() == "block" && !statements.into_iter().any(|it| declares(it.kind()));
        Arm::braced(start..body.end_byte(), body.byte_range(), is_plain && is_in_block)
    };
    let is_statement = node.kind() == "if_statement";
    (Conditional::is_flag(&text[test.clone()]) && node.field("initializer").is_none()).then(|| Conditional {
        span: node.byte_range(),
        test,
        taken: arm(if is_statement { node.start_byte() } else { taken.start_byte() }, taken),
        other: node.field("alternative").map(|it| arm(it.start_byte(), it)),
        removal: Conditional::cut(text, node.byte_range(), is_in_block),
        is_last: !is_in_block || node.parent().is_some_and(|it| it.operands().last() == Some(&node)),
    })
}

/// A node and the named nodes in it, in the order of the text.
pub fn descendants(root: Node) -> impl Iterator<Item = Node> {
    let mut pending = vec![root];
    std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.parts().into_iter().rev())))
}

fn tokens(tree: &Tree) -> impl Iterator<Item = (Range<u32>, TokenKind)> {
    let (mut cursor, mut is_done, mut previous) = (tree.walk(), false, "");
    std::iter::from_fn(move || {
        while !is_done {
            let node = cursor.node();
            let kind = node.kind();
            let is_plain_text = matches!(kind, "encapsed_string" | "string")
                && node.named_child_count() == 1
                && node.named_child(0).is_some_and(|it| it.kind() == "string_content");
            let is_whole = is_plain_text
                || kind.ends_with("string_literal")
                || matches!(kind, "interpolation_format_clause" | "variable_name");
            if !is_whole && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() && !is_done {
                is_done = !cursor.goto_parent();
            }
            let last = std::mem::replace(&mut previous, kind);
            let is_basic_type =
                matches!(kind, "int" | "long" | "short" | "byte" | "char" | "float" | "double");
            let kind = match kind {
                _ if node.is_extra() || kind.trim().is_empty() => continue,
                "float" | "integer" | "simple_symbol" | "string_content" if node.is_named() => {
                    TokenKind::Literal
                }
                "name" if matches!(last, "->" | "?->") => TokenKind::Member,
                "constant" | "instance_variable" | "name" | "variable_name" => TokenKind::Variable,
                _ if is_plain_text || kind.ends_with("_literal") => TokenKind::Literal,
                _ if is_basic_type || kind == "type_identifier" || kind.ends_with("_type") => TokenKind::Type,
                _ if kind.ends_with("identifier") => TokenKind::Variable,
                _ if kind.starts_with(char::is_alphabetic) => TokenKind::Keyword,
                _ => TokenKind::Operator,
            };
            return Some((node.span(), kind));
        }
        None
    })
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
