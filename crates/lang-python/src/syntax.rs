//! What an expression spells.

use arrears_ir::Affixes;
use ruff_python_ast::{self as ast, Expr as PyExpr};

pub fn is_name(expression: &PyExpr, wanted: &str) -> bool {
    expression.as_name_expr().is_some_and(|name| name.id == wanted)
}

/// Whether this is `sys.modules`, asked for the module that asks.
pub fn is_own_module(table: &PyExpr, key: &PyExpr) -> bool {
    last_name(table) == Some("modules") && (is_name(key, "__name__") || last_name(key) == Some("__module__"))
}

/// The last name in `name`, `a.b.name` or a call of either.
pub fn last_name(expression: &PyExpr) -> Option<&str> {
    match expression {
        PyExpr::Name(name) => Some(&name.id),
        PyExpr::Attribute(attribute) => Some(&attribute.attr),
        PyExpr::Call(call) => last_name(&call.func),
        _ => None,
    }
}

/// The fixed ends of a string that is built with an f-string, `+`, `%` or `format`.
pub fn affixes(string: &PyExpr) -> Option<Affixes> {
    fn literal(side: &PyExpr) -> Option<&str> {
        side.as_string_literal_expr().map(|literal| literal.value.to_str())
    }
    match string {
        PyExpr::FString(string) => {
            let mut elements = string.value.elements().peekable();
            let starts_here = elements.next_if(|first| {
                first
                    .as_interpolation()
                    .is_some_and(|it| matches!(last_name(&it.expression), Some("__name__" | "__package__")))
            });
            let first = elements.next()?.as_literal().map_or("", |it| &it.value);
            let last = elements.last().and_then(|it| it.as_literal()).map_or("", |it| &it.value);
            // After the module's own name, the rest reads as a relative import.
            Some(Affixes::new(
                if starts_here.is_some() && !first.starts_with('.') { "" } else { first },
                last,
            ))
        }
        PyExpr::BinOp(sum) if sum.op == ast::Operator::Add => {
            let mut first = &*sum.left;
            while let PyExpr::BinOp(inner) = first {
                first = &inner.left;
            }
            // The first part may be a template for `%`.
            let (prefix, suffix) = (literal(first).and_then(|it| it.split('%').next()), literal(&sum.right));
            prefix.or(suffix).map(|_| Affixes::new(prefix.unwrap_or_default(), suffix.unwrap_or_default()))
        }
        PyExpr::BinOp(format) if format.op == ast::Operator::Mod => {
            let template = literal(&format.left)?;
            let after = template.rsplit_once('%')?.1;
            Some(Affixes::new(
                template.split_once('%')?.0,
                after.strip_prefix(['s', 'd']).unwrap_or_default(),
            ))
        }
        PyExpr::Call(call) => {
            let template = literal(
                &call.func.as_attribute_expr().filter(|method| method.attr.as_str() == "format")?.value,
            )?;
            Some(Affixes::new(template.split_once('{')?.0, template.rsplit_once('}')?.1))
        }
        _ => None,
    }
}

pub fn is_for_type_checkers(block: &ruff_python_ast::StmtIf) -> bool {
    is_name(&block.test, "TYPE_CHECKING")
        || block.test.as_attribute_expr().is_some_and(|it| &it.attr == "TYPE_CHECKING")
}
