//! The imports, enum constants and public methods of a file, for a patch.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use arrears_cst::Syntax;
use arrears_ir::Problem;
use arrears_ir::edit::{EditSyntax, Group, Import, Marker, TextEdit};
use arrears_ir::text;

pub fn edit_syntax(text: &str) -> Result<EditSyntax, Problem> {
    let tree = crate::syntax::parse(text)?;
    let (imports, others): (Vec<_>, Vec<_>) =
        tree.root_node().parts().into_iter().partition(|it| it.kind() == "import_declaration");
    let (mut out, mut used) = (EditSyntax { comment: "//", ..EditSyntax::default() }, FxHashSet::default());
    for node in others.into_iter().flat_map(arrears_cst::descendants) {
        let spelled = &text[node.byte_range()];
        match node.kind() {
            "identifier" | "type_identifier" if !is_qualified(node) => _ = used.insert(spelled),
            "block_comment" if spelled.starts_with("/**") => used.extend(linked(spelled)),
            "enum_body" => {
                let constants = node.operands().into_iter().filter(|it| it.kind() == "enum_constant");
                out.groups.push(Group::list(constants.map(|it| it.byte_range())));
            }
            // The compiler refuses to export a package with nothing in it.
            "exports_module_directive" | "opens_module_directive" => {
                out.imports.push(Import { span: node.byte_range(), is_used: true, ..Import::default() });
            }
            "if_statement" | "ternary_expression" if can_lose_a_branch(node) => {
                out.conditionals
                    .extend(arrears_cst::conditional(node, text, |kind| kind.ends_with("_declaration")));
            }
            "method_declaration" => out.markers.extend(marker(node, text)),
            _ => {}
        }
    }
    for import in imports {
        let parts = import.operands();
        let name =
            parts.last().and_then(|it| text[it.byte_range()].rsplit('.').next()).unwrap_or_default().trim();
        out.imports.push(Import {
            span: import.byte_range(),
            takes: (name != "*").then(|| name.to_owned()),
            name: name.to_owned(),
            is_used: name == "*" || used.contains(name),
            ..Import::default()
        });
    }
    Ok(out)
}

/// The compiler wants some call to throw what a `try` catches, and both arms of a ternary decide its type of number.
fn can_lose_a_branch(node: Node) -> bool {
    let mut holders = std::iter::successors(node.parent(), Node::parent);
    let is_text = || node.operands().iter().any(|it| it.kind() == "string_literal");
    !holders.any(|it| it.kind().starts_with("try_")) && (node.kind() == "if_statement" || is_text())
}

fn is_qualified(name: Node) -> bool {
    name.prev_sibling().is_some_and(|it| it.kind() == ".")
}

/// The names that the tags of a Javadoc comment refer to.
fn linked(comment: &str) -> impl Iterator<Item = &str> {
    let tags = comment.split('@').skip(1).filter_map(|it| it.split_once(char::is_whitespace));
    let targets = tags
        .filter(|(tag, _)| matches!(*tag, "link" | "linkplain" | "see" | "throws" | "exception" | "value"));
    targets.flat_map(|(_, rest)| {
        let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
        let end = rest.find([' ', '}', '\n', '(']).unwrap_or(rest.len());
        let end = if rest[end..].starts_with('(') { rest.find(')').unwrap_or(end) } else { end };
        text::identifiers(&rest[..end])
    })
}

fn marker(method: Node, text: &str) -> Option<Marker> {
    let modifiers = method.child(0).filter(|it| it.kind() == "modifiers")?;
    let public =
        modifiers.children(&mut modifiers.walk()).find(|it| matches!(it.kind(), "public" | "protected"))?;
    Some(Marker::new(
        &text[method.field("name")?.byte_range()],
        TextEdit::replace(public.byte_range(), "private"),
    ))
}
