//! The `using` directives and the conditionals of a file, for a patch.

use arrears_cst::Syntax;
use arrears_ir::Problem;
use arrears_ir::edit::{Conditional, EditSyntax, Import};

pub fn edit_syntax(text: &str) -> Result<EditSyntax, Problem> {
    let tree = crate::syntax::parse(text)?.tree;
    let mut out = EditSyntax { comment: "//", ..EditSyntax::default() };
    for node in arrears_cst::descendants(tree.root_node()) {
        match node.kind() {
            // What a namespace offers is not known here. The directive goes only if that is left empty.
            "using_directive" => {
                out.imports.push(Import {
                    span: node.byte_range(),
                    name: "*".to_owned(),
                    is_used: true,
                    ..Import::default()
                });
            }
            // The arms of a ternary together decide its type.
            "if_statement" | "conditional_expression"
                if node.field("condition").is_some_and(|it| Conditional::is_flag(&text[it.byte_range()]))
                    && crate::syntax::is_whole(&text[node.byte_range()]) =>
            {
                // An expression can declare a variable for the rest of its block.
                let has_variables = arrears_cst::descendants(node)
                    .any(|it| it.kind() == "declaration_expression" || it.kind().ends_with("_pattern"));
                let declares: fn(&str) -> bool = match has_variables {
                    true => |_| true,
                    false => {
                        |kind| matches!(kind, "local_declaration_statement" | "local_function_statement")
                    }
                };
                let is_text = || node.operands().iter().skip(1).all(|it| it.kind() == "string_literal");
                let conditional = arrears_cst::conditional(node, text, declares);
                out.conditionals.extend(conditional.filter(|_| node.kind() == "if_statement" || is_text()));
            }
            _ => {}
        }
    }
    Ok(out)
}
