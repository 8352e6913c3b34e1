//! Parsing, and finding the parts of nodes that the grammar gives no names.

use arrears_cst::{Parts, Syntax};
use arrears_ir::Problem;
use tree_sitter::{Node, Tree};

/// The grammar takes no empty `[]`, and misreads an `inline` getter on the line of its property.
pub fn parse(text: &str) -> Result<Tree, Problem> {
    let tree = arrears_cst::parse(
        &tree_sitter_kotlin::LANGUAGE.into(),
        &with_arrows_raised(text).replace("[]", "0 ").replace(" inline get(", "        get("),
    )?;
    // It also reads scripts, and so may take a declaration that it does not know for a statement.
    let is_misread = |it: &Node| {
        !is_member(*it)
            && !matches!(it.kind(), "file_annotation" | "import_list" | "package_header" | "shebang_line")
    };
    let misread = tree.root_node().operands().into_iter().find(is_misread).map(|it| it.start_byte());
    misread.map_or(Ok(tree), |at| Err(Problem::syntax(text, at, "expected a declaration")))
}

/// The grammar wants the arrow of a lambda on the line of its parameters, and ktfmt may put it on the next. The
/// result has the same offsets as the text.
fn with_arrows_raised(text: &str) -> String {
    let mut raised = text.to_owned();
    for (at, _) in text.match_indices("->") {
        let before = text[..at].trim_end();
        let gap = &text[before.len()..at];
        if gap.contains('\n')
            && before.rsplit('\n').next().is_some_and(|it| it.contains('{') && !it.contains("//"))
        {
            raised.replace_range(before.len()..at + 2, &format!("->{gap}"));
        }
    }
    raised
}

pub fn is_member(node: Node) -> bool {
    node.kind().ends_with("_declaration") || matches!(node.kind(), "type_alias" | "getter" | "setter")
}

pub fn is_type(node: &Node) -> bool {
    node.kind().ends_with("_type") && node.kind() != "receiver_type"
}

pub fn part<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.parts().into_iter().find(|it| it.kind() == kind)
}

pub fn parts<'t>(node: Node<'t>, kind: &str) -> Parts<'t> {
    node.parts().into_iter().filter(|it| it.kind() == kind).collect()
}

pub fn type_of(node: Node) -> Option<Node> {
    node.parts().into_iter().find(is_type)
}

pub fn has_token(node: Node, token: &str) -> bool {
    node.children(&mut node.walk()).any(|it| it.kind() == token)
}

/// What follows the `=` of a declaration.
pub fn initialiser(node: Node) -> Option<Node> {
    let mut cursor = node.walk();
    let mut rest = node.children(&mut cursor).skip_while(|it| it.kind() != "=").skip(1);
    rest.find(|it| !it.is_extra())
}

/// The accessors of a property. Those on lines of their own are its siblings.
pub fn accessors(property: Node) -> Parts {
    let is_accessor = |it: &Node| matches!(it.kind(), "getter" | "setter");
    let later = std::iter::successors(property.next_named_sibling(), Node::next_named_sibling);
    let later = later.filter(|it| !it.is_extra()).take_while(is_accessor);
    property.parts().into_iter().filter(is_accessor).chain(later).collect()
}

/// Where its code ends, and the comments after that which the grammar has put inside it.
pub fn end_of(mut node: Node) -> (u32, Parts) {
    let mut comments = Parts::new();
    // The closing quote of a string is no node.
    while node.kind() != "string_literal" {
        let children = (0..node.child_count()).rev().filter_map(|it| node.child(it));
        comments.extend(children.clone().take_while(Node::is_extra));
        match children.clone().find(|it| !it.is_extra() && !it.byte_range().is_empty()) {
            Some(last) => node = last,
            None => break,
        }
    }
    comments.reverse();
    (node.span().end, comments)
}

/// One parameter. The grammar gives its modifiers and its default as its siblings.
pub struct Parameter<'t> {
    pub node: Node<'t>,
    pub modifiers: Option<Node<'t>>,
    pub default: Option<Node<'t>>,
}

pub fn parameters(list: Option<Node>) -> Vec<Parameter> {
    let (mut all, mut modifiers) = (Vec::<Parameter>::new(), None);
    for node in list.iter().flat_map(Syntax::operands) {
        match node.kind() {
            "parameter_modifiers" => modifiers = Some(node),
            "parameter" => all.push(Parameter { node, modifiers: modifiers.take(), default: None }),
            "class_parameter" => {
                all.push(Parameter { node, modifiers: part(node, "modifiers"), default: initialiser(node) })
            }
            _ => all.last_mut().into_iter().for_each(|it| it.default = Some(node)),
        }
    }
    all
}
