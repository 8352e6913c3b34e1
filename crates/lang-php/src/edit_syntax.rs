//! The imports, includes and conditionals of a file, for a patch.

use arrears_cst::Syntax;
use arrears_ir::edit::{Arm, Conditional, EditSyntax, Group, Import};
use arrears_ir::{Problem, text};
use rustc_hash::FxHashSet;
use tree_sitter::Node;

pub fn edit_syntax(text: &str) -> Result<EditSyntax, Problem> {
    let tree = crate::parse(text)?;
    let (mut out, mut used, mut uses) =
        (EditSyntax { comment: "//", ..EditSyntax::default() }, FxHashSet::default(), Vec::<Node>::new());
    for node in arrears_cst::descendants(tree.root_node()) {
        let spelled = &text[node.byte_range()];
        match node.kind() {
            _ if uses.last().is_some_and(|it| node.start_byte() < it.end_byte()) => {}
            "namespace_use_declaration" => uses.push(node),
            "name"
                if !node.prev_sibling().is_some_and(|it| matches!(it.kind(), "$" | "->" | "::" | "\\")) =>
            {
                _ = used.insert(spelled.to_lowercase())
            }
            "comment" if spelled.starts_with("/**") => used.extend(
                text::identifiers(spelled)
                    .filter(|it| it.starts_with(char::is_uppercase))
                    .map(str::to_lowercase),
            ),
            "expression_statement"
                if is_in_a_block(node)
                    && (spelled.starts_with("require") || spelled.starts_with("include")) =>
            {
                out.imports.push(Import { span: node.byte_range(), is_used: true, ..Import::default() })
            }
            "if_statement" => out.conditionals.extend(conditional(node, text)),
            _ => {}
        }
    }
    for declaration in uses {
        let clauses = crate::names::clauses(declaration, text);
        out.groups.push(
            Group::list(clauses.iter().map(|it| it.0.byte_range())).holding_up(declaration.byte_range()),
        );
        out.imports.extend(clauses.into_iter().map(|(clause, alias, full)| Import {
            span: clause.byte_range(),
            takes: full.rsplit('.').next().map(str::to_owned),
            name: alias.to_owned(),
            is_used: used.contains(&alias.to_lowercase()),
            ..Import::default()
        }));
    }
    Ok(out)
}

fn is_in_a_block(statement: Node) -> bool {
    statement.parent().is_some_and(|it| matches!(it.kind(), "compound_statement" | "program"))
}

fn conditional(node: Node, text: &str) -> Option<Conditional> {
    let (test, taken, others) =
        (node.field("condition")?.byte_range(), node.field("body")?, node.fields("alternative"));
    let other = others.first().and_then(|it| it.field("body"));
    let is_plain = others.iter().all(|it| it.kind() == "else_clause")
        && !["?>", "yield"].iter().any(|it| text[node.byte_range()].contains(it));
    let is_braced = |it: Node| it.kind() == "compound_statement";
    let arm = |start: usize, body: Node| {
        Arm::braced(start..body.end_byte(), body.byte_range(), is_in_a_block(node) && is_braced(body))
    };
    (Conditional::is_flag(&text[test.clone()]) && is_plain && is_braced(taken)).then(|| Conditional {
        span: node.byte_range(),
        test,
        taken: arm(node.start_byte(), taken),
        other: other.map(|it| arm(it.start_byte(), it)),
        removal: Conditional::cut(text, node.byte_range(), is_in_a_block(node)),
        is_last: !is_in_a_block(node) || node.parent().is_some_and(|it| it.operands().last() == Some(&node)),
    })
}
