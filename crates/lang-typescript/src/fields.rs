//! The private fields that a patch can take out once it leaves them unused.

use oxc_ast::ast::*;

use super::spans::span;
use arrears_ir::edit::{Field, TextEdit};
use arrears_ir::text;

pub fn private(class: &Class, text: &str) -> Vec<Field> {
    let (body, owner) = (&text[span(&*class.body)], class.id.as_ref().map_or("", |it| it.name.as_str()));
    // Any other mention of the word counts as a use.
    let field = |name: &str, removal| Field {
        name: format!("{owner}.{name}"),
        is_used: text::identifiers(body).filter(|it| *it == name).count() > 1,
        removal,
    };
    let mut fields = Vec::new();
    for element in &class.body.body {
        match element {
            ClassElement::PropertyDefinition(it)
                if it.decorators.is_empty() && it.value.as_ref().is_none_or(is_inert) =>
            {
                let is_private =
                    it.key.is_private_identifier() || it.accessibility == Some(TSAccessibility::Private);
                fields.extend(
                    it.key.name().filter(|_| is_private).map(|name| field(&name, TextEdit::cut(span(&**it)))),
                );
            }
            // Its callers still pass it, so it stays as a parameter.
            ClassElement::MethodDefinition(it) if it.kind == MethodDefinitionKind::Constructor => {
                for parameter in it
                    .value
                    .params
                    .items
                    .iter()
                    .filter(|it| it.accessibility == Some(TSAccessibility::Private))
                {
                    let Some(name) = parameter.pattern.get_binding_identifier() else { continue };
                    let Some(start) = text[span(parameter).start..span(name).start].rfind("private") else {
                        continue;
                    };
                    fields.push(field(
                        &name.name,
                        TextEdit::replace(span(parameter).start + start..span(name).start, "_"),
                    ));
                }
            }
            _ => {}
        }
    }
    fields
}

fn is_inert(value: &Expression) -> bool {
    match value {
        Expression::ArrayExpression(it) => it.elements.is_empty(),
        Expression::ObjectExpression(it) => it.properties.is_empty(),
        Expression::NewExpression(it) => {
            it.arguments.is_empty()
                && ["Map", "Set", "WeakMap", "WeakSet"].iter().any(|name| it.callee.is_specific_id(name))
        }
        _ => value.is_literal(),
    }
}
