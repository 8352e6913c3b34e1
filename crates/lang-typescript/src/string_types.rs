//! The types that list their strings, and the templates that such a string is filled into.

use arrears_ir::{DeclarationId, StringType, Template};
use oxc_ast::ast::*;

use super::Lowering;
use super::calls::template_affixes;

const MOST_PARTS: usize = 100;

fn literal_type(value: &Expression) -> Option<StringType> {
    let Expression::StringLiteral(string) = value else { return None };
    Some(StringType::Literal(string.value.as_str().into()))
}

impl Lowering<'_> {
    fn string_type(&mut self, declared: &TSType) -> Option<StringType> {
        Some(match declared {
            TSType::TSLiteralType(it) if let TSLiteral::StringLiteral(string) = &it.literal => {
                StringType::Literal(string.value.as_str().into())
            }
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => StringType::Union(Vec::new()),
            TSType::TSUnionType(union) => {
                StringType::Union(union.types.iter().map(|it| self.string_type(it)).collect::<Option<_>>()?)
            }
            TSType::TSTypeReference(it)
                if let (TSTypeName::IdentifierReference(name), None) =
                    (&it.type_name, &it.type_arguments) =>
            {
                StringType::Named(self.binding(self.symbol_of(name)?))
            }
            TSType::TSTypeLiteral(record) => self.record_type(&record.members)?,
            _ => return None,
        })
    }

    fn record_type(&mut self, members: &[TSSignature]) -> Option<StringType> {
        let members = Vec::from_iter(members.iter().filter_map(|member| {
            let TSSignature::TSPropertySignature(it) = member else { return None };
            let declared = self.string_type(&it.type_annotation.as_ref()?.type_annotation)?;
            Some((it.key.static_name()?.as_ref().into(), declared))
        }));
        (!members.is_empty()).then_some(StringType::Record(members))
    }

    pub(super) fn note_string_type(&mut self, id: DeclarationId, declaration: &Declaration) {
        let declared = match declaration {
            Declaration::TSTypeAliasDeclaration(alias) => self.string_type(&alias.type_annotation),
            Declaration::TSInterfaceDeclaration(interface) => self.record_type(&interface.body.body),
            Declaration::TSEnumDeclaration(it) if !self.is_merged(&it.id) => {
                let values = it.body.members.iter().map(|it| literal_type(it.initializer.as_ref()?));
                values.collect::<Option<_>>().map(StringType::Union)
            }
            _ => None,
        };
        self.out.ir.string_types.declared.extend(declared.map(|it| (id, it)));
    }

    fn is_merged(&self, name: &BindingIdentifier) -> bool {
        name.symbol_id.get().is_some_and(|it| !self.scoping.symbol_redeclarations(it).is_empty())
    }

    /// Gives a variable or a parameter the type that is declared for it, or else that of its value.
    pub(super) fn note_string_variable(
        &mut self,
        pattern: &BindingPattern,
        declared: Option<&TSTypeAnnotation>,
        value: Option<&Expression>,
    ) {
        if !self.has_templates {
            return;
        }
        let whole = match declared {
            Some(declared) => self.string_type(&declared.type_annotation),
            None => value.and_then(|it| self.string_type_of(it)),
        };
        whole.into_iter().for_each(|it| self.bind_string_type(pattern, it));
    }

    fn bind_string_type(&mut self, pattern: &BindingPattern, whole: StringType) {
        match pattern {
            BindingPattern::BindingIdentifier(name)
                if !self.is_reassigned(name) && !self.is_redeclared(name) =>
            {
                self.string_types.extend(name.symbol_id.get().map(|it| (it, whole)))
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let Some(key) = property.key.static_name() else { continue };
                    let part = StringType::Member(Box::new(whole.clone()), key.as_ref().into());
                    self.bind_string_type(&property.value, part);
                }
            }
            BindingPattern::AssignmentPattern(it) if let Some(default) = literal_type(&it.right) => {
                self.bind_string_type(&it.left, StringType::Union(vec![whole, default]))
            }
            _ => {}
        }
    }

    /// A cast gives none, since nothing checks it.
    fn string_type_of(&self, value: &Expression) -> Option<StringType> {
        let either = |first, second| {
            Some(StringType::Union(vec![self.string_type_of(first)?, self.string_type_of(second)?]))
        };
        match value {
            Expression::Identifier(name) => {
                // A chain of variables could double the size at each link.
                self.string_types.get(&self.symbol_of(name)?).filter(|it| it.size() <= MOST_PARTS).cloned()
            }
            Expression::StaticMemberExpression(member) => Some(StringType::Member(
                Box::new(self.string_type_of(&member.object)?),
                member.property.name.as_str().into(),
            )),
            Expression::ConditionalExpression(choice) => either(&choice.consequent, &choice.alternate),
            Expression::LogicalExpression(it) if !it.operator.is_and() => either(&it.left, &it.right),
            _ => literal_type(value),
        }
    }

    pub(super) fn note_template(&mut self, template: &TemplateLiteral) {
        if let ([filled], Some(ends)) = (&template.expressions[..], template_affixes(template))
            && let Some(filler) = self.string_type_of(filled)
        {
            let span = template.span.start..template.span.end;
            self.out.ir.string_types.templates.push(Template { span, ends, filler });
        }
    }
}
