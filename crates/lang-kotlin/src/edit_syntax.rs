//! The imports, lists and conditionals of a file, for a patch.

use arrears_cst::Syntax;
use arrears_ir::edit::{Arm, Conditional, EditSyntax, Group, Import, widen};
use arrears_ir::{Problem, text};
use rustc_hash::FxHashSet;
use tree_sitter::Node;

use crate::statements::is_statement;
use crate::syntax::{self, part, parts};

/// How the functions start that syntax calls, so that an import of one is needed though its name is not written.
const IMPLIED: &[&str] = &[
    "assign",
    "compareTo",
    "component",
    "contains",
    "dec",
    "div",
    "get",
    "hasNext",
    "inc",
    "invoke",
    "iterator",
    "minus",
    "next",
    "not",
    "plus",
    "provideDelegate",
    "range",
    "rem",
    "set",
    "times",
    "unary",
];

pub fn edit_syntax(text: &str) -> Result<EditSyntax, Problem> {
    let tree = syntax::parse(text)?;
    let (imports, others): (Vec<_>, Vec<_>) =
        tree.root_node().parts().into_iter().partition(|it| it.kind() == "import_list");
    let (mut out, mut used) = (EditSyntax { comment: "//", ..EditSyntax::default() }, FxHashSet::default());
    let comments = imports.iter().flat_map(|&it| syntax::end_of(it).1);
    for node in others
        .into_iter()
        .filter(|it| it.kind() != "package_header")
        .flat_map(arrears_cst::descendants)
        .chain(comments)
    {
        let spelled = &text[node.byte_range()];
        match node.kind() {
            "interpolated_identifier" | "simple_identifier" | "type_identifier" => {
                _ = used.insert(spelled.trim_matches('`'))
            }
            "multiline_comment" if spelled.starts_with("/**") => used.extend(linked(spelled)),
            "enum_class_body" => {
                out.groups.push(Group::list(parts(node, "enum_entry").iter().map(|&it| extent(it))))
            }
            "class_body" => out.groups.extend(members(node, text)),
            "if_expression" => out.conditionals.extend(conditional(node, text)),
            _ => {}
        }
    }
    for import in imports.iter().flat_map(Syntax::operands) {
        let last = |node: Node| node.operands().last().map(|it| text[it.byte_range()].trim_matches('`'));
        let takes =
            part(import, "identifier").and_then(last).filter(|_| part(import, "wildcard_import").is_none());
        let name = part(import, "import_alias").and_then(last).or(takes).unwrap_or("*");
        out.imports.push(Import {
            span: extent(import),
            takes: takes.map(str::to_owned),
            name: name.to_owned(),
            is_used: name == "*" || used.contains(name) || is_implied(name),
            ..Import::default()
        });
    }
    Ok(out)
}

fn extent(node: Node) -> std::ops::Range<usize> {
    widen(node.at()..syntax::end_of(node).0)
}

fn is_implied(name: &str) -> bool {
    let mut rests = IMPLIED.iter().filter_map(|it| name.strip_prefix(it));
    rests.any(|it| {
        matches!(it, "" | "Assign" | "Minus" | "Plus" | "To" | "Until" | "Value") || it.parse::<u8>().is_ok()
    })
}

/// The names that a KDoc comment refers to.
fn linked(comment: &str) -> impl Iterator<Item = &str> {
    let tagged = ["[", "@see ", "@throws ", "@exception ", "@sample "]
        .into_iter()
        .flat_map(|it| comment.split(it).skip(1));
    tagged.filter_map(|it| text::identifiers(it).next())
}

/// A class needs no braces around nothing. A companion that offers nothing to others goes with its last member.
fn members(body: Node, text: &str) -> Option<Group> {
    let (holder, members) = (body.parent()?, body.operands());
    let is_private =
        |it: &Node| part(*it, "modifiers").is_some_and(|it| text[it.byte_range()].contains("private"));
    let is_bare =
        holder.operands().iter().all(|&it| it == body || it.kind() == "modifiers" && is_private(&holder));
    let whole = match holder.kind() {
        "companion_object" if is_bare && (is_private(&holder) || members.iter().all(is_private)) => {
            extent(holder)
        }
        // With no braces, it would take a constructor after it for its own.
        "class_declaration" | "object_declaration"
            if holder.parent().is_none_or(|it| part(it, "secondary_constructor").is_none()) =>
        {
            text[..body.start_byte()].trim_end().len()..body.end_byte()
        }
        _ => return None,
    };
    let has_comments = |it: Node| it.prev_sibling().is_some_and(|it| it.is_extra());
    (!has_comments(body)).then(|| Group::block(members.iter().map(|&it| extent(it))).holding_up(whole))
}

fn conditional(node: Node, text: &str) -> Option<Conditional> {
    let (test, taken, other) =
        (node.field("condition")?.byte_range(), node.field("consequence")?, node.field("alternative"));
    let (is_statement, is_braced) = (is_statement(node), |it: Node| text[it.byte_range()].starts_with('{'));
    let arms = || [Some(taken), other].into_iter().flatten();
    // Braces that stand alone would make a lambda.
    let declares = |it: Node| part(it, "statements").iter().flat_map(Syntax::operands).any(syntax::is_member);
    let can_stand = |it: Node| !is_braced(it) || is_statement && !declares(it);
    let arm =
        |start: usize, body: Node| Arm::braced(start..body.end_byte(), body.byte_range(), is_braced(body));
    let is_text = || arms().all(|it| part(it, "string_literal").is_some());
    (Conditional::is_flag(&text[test.clone()])
        && arms().all(can_stand)
        && (is_statement || other.is_some() && is_text()))
    .then(|| Conditional {
        span: extent(node),
        test,
        taken: arm(if is_statement { node.start_byte() } else { taken.start_byte() }, taken),
        other: other.map(|it| arm(it.start_byte(), it)),
        removal: Conditional::cut(text, extent(node), is_statement),
        is_last: !is_statement || node.parent().is_some_and(|it| it.operands().last() == Some(&node)),
    })
}
