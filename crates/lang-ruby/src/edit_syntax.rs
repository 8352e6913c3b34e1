//! The `require` calls, sections and conditionals of a file, for a patch.

use arrears_cst::Syntax;
use arrears_ir::Problem;
use arrears_ir::edit::{Arm, Conditional, EditSyntax, Group, Import, TextEdit};
use tree_sitter::Node;

pub fn edit_syntax(text: &str) -> Result<EditSyntax, Problem> {
    let tree = crate::parse(text)?;
    let mut out = EditSyntax { comment: "#", imports_may_idle: true, ..EditSyntax::default() };
    let spelled = |node: Node| &text[node.byte_range()];
    for node in arrears_cst::descendants(tree.root_node()) {
        match node.kind() {
            "call"
                if node.field("method").is_some_and(|it| {
                    matches!(spelled(it), "autoload" | "require" | "require_dependency" | "require_relative")
                }) && is_statement(node) =>
            {
                out.imports.push(Import { span: node.byte_range(), is_used: true, ..Import::default() })
            }
            // `private` goes with the last method after it.
            "identifier" if matches!(spelled(node), "private" | "protected") && is_statement(node) => {
                let later = std::iter::successors(node.next_named_sibling(), Node::next_named_sibling);
                let section = Vec::from_iter(
                    later.take_while(|it| it.kind() != "identifier").filter(|it| !it.is_extra()),
                );
                let whole = section.last().map(|it| node.start_byte()..it.end_byte());
                out.groups.extend(
                    whole.map(|it| Group::block(section.iter().map(Node::byte_range)).holding_up(it)),
                );
            }
            "conditional" | "if" | "if_modifier" | "unless" | "unless_modifier" => {
                out.conditionals.extend(conditional(node, text))
            }
            _ => {}
        }
    }
    Ok(out)
}

fn is_statement(node: Node) -> bool {
    node.parent().is_some_and(|it| {
        matches!(it.kind(), "begin" | "block_body" | "body_statement" | "do" | "else" | "program" | "then")
    })
}

fn conditional(node: Node, text: &str) -> Option<Conditional> {
    let test = node.field("condition").filter(|it| Conditional::is_flag(&text[it.byte_range()]))?;
    let (first, second) = (node.field("consequence").or(node.field("body"))?, node.field("alternative"));
    // A variable exists from its first assignment on, even one that never runs.
    let binds = |it: Node| {
        it.kind() == "assignment"
            && it.field("left").is_some_and(|it| it.kind() == "identifier" || it.kind().ends_with("_list"))
    };
    let is_plain = !arrears_cst::descendants(node)
        .any(|it| binds(it) || matches!(it.kind(), "elsif" | "heredoc_beginning"));
    let arm = |span, body: Node| match (body.kind(), &body.parts()[..]) {
        ("else" | "then", [start, .., end] | [start @ end]) => {
            Arm { span, code: text[..start.start_byte()].trim_end().len()..end.end_byte(), is_indented: true }
        }
        _ => Arm::whole(span, body.byte_range()),
    };
    let end = second.map_or(node.end_byte(), |_| first.end_byte());
    let (first, second) = (arm(node.start_byte()..end, first), second.map(|it| arm(it.byte_range(), it)));
    let (taken, other) = match node.kind().starts_with("unless") {
        true => (
            second.unwrap_or(Arm::whole(node.byte_range(), node.start_byte()..node.start_byte())),
            Some(first),
        ),
        false => (first, second),
    };
    // With no `else`, the last statement of a block gives `nil`, and the one before it must not take its place.
    let is_last = node.parent().is_some_and(|it| it.operands().last() == Some(&node));
    let gives_nil = is_last
        && node.field("alternative").is_none()
        && node.parent().is_some_and(|it| it.kind() != "program");
    let can_be_empty = !gives_nil || !node.kind().starts_with("unless");
    (is_plain && can_be_empty && (is_statement(node) || node.kind() == "conditional")).then(|| Conditional {
        span: node.byte_range(),
        test: test.byte_range(),
        taken,
        other,
        removal: Some(TextEdit::replace(node.byte_range(), if gives_nil { "nil" } else { "" }))
            .filter(|_| is_statement(node)),
        is_last,
    })
}
