//! Signatures, arguments, members and tokens, for the file's outline.

use arrears_model::{Given, Name, Passing, Slot, SymbolTraits, TokenKind};
use oxc_ast::ast::*;
use oxc_parser::{Kind, Token};
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;

use super::Lowering;
use arrears_ir::{Actual, DeclarationId, Expr, ExprId, FileIr, Formal, Span};

/// Props that the element around a component may give it, as a form's field does.
const PASSED_BY_PARENTS: &[&str] =
    &["children", "value", "checked", "onChange", "onClick", "id", "name", "disabled", "open"];

pub fn span(node: &impl GetSpan) -> Span {
    node.span().start..node.span().end
}

impl Lowering<'_> {
    pub(super) fn outline_tokens(&mut self, tokens: &[Token]) {
        let text = self.out.text;
        self.out.take_tokens(tokens.iter().filter_map(|token| {
            let kind = match token.kind() {
                Kind::Eof => return None,
                Kind::JSXText => {
                    let spaced = text.get(token.start() as usize..token.end() as usize)?;
                    let start = token.end() - spaced.trim_start().len() as u32;
                    let end = start + spaced.trim().len() as u32;
                    return (start < end).then_some((start..end, TokenKind::Literal));
                }
                Kind::NoSubstitutionTemplate
                | Kind::TemplateHead
                | Kind::TemplateMiddle
                | Kind::TemplateTail => TokenKind::Literal,
                Kind::String | Kind::Number | Kind::Boolean | Kind::Any | Kind::Unknown => TokenKind::Type,
                Kind::Async | Kind::As | Kind::Of | Kind::Let => TokenKind::Keyword,
                kind if kind.is_literal() => TokenKind::Literal,
                kind if kind.is_reserved_keyword() => TokenKind::Keyword,
                kind if kind.is_identifier_name() || kind == Kind::PrivateIdentifier => TokenKind::Variable,
                _ => TokenKind::Operator,
            };
            Some((token.start()..token.end(), kind))
        }));
    }

    pub(super) fn outline_function(&mut self, id: DeclarationId, function: &Function, is_typed: bool) {
        if self.out.notes_shapes() {
            self.outline_generics(id, function.type_parameters.as_deref(), function.span.end);
            let statements = function.body.as_ref().map(|body| body.statements.iter().map(span).collect());
            let signature =
                self.signature_of(&function.params, function.return_type.as_deref(), function.span.end);
            self.out.note_function(id, arrears_ir::Function { statements, is_typed, ..signature });
        }
    }

    pub(super) fn outline_arrow(
        &mut self,
        id: DeclarationId,
        arrow: &ArrowFunctionExpression,
        is_typed: bool,
    ) {
        if self.out.notes_shapes() {
            self.outline_generics(id, arrow.type_parameters.as_deref(), arrow.span.end);
            let statements = Some(match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => body.statements.iter().map(span).collect(),
                value => vec![span(value.to_expression())],
            });
            let signature = self.signature_of(&arrow.params, arrow.return_type.as_deref(), arrow.span.end);
            self.out.note_function(id, arrears_ir::Function { statements, is_typed, ..signature });
        }
    }

    fn signature_of(
        &self,
        list: &FormalParameters,
        result: Option<&TSTypeAnnotation>,
        end: u32,
    ) -> arrears_ir::Function<'static> {
        let mut parameters: Vec<_> = list.items.iter().enumerate().flat_map(formals).collect();
        parameters.extend(list.rest.iter().map(|rest| Formal {
            passing: Passing::Rest,
            ..Formal::plain(list.items.len(), span(&rest.rest.argument), None)
        }));
        arrears_ir::Function {
            span: list.span.start..end,
            receiver: (self.this != ExprId::UNKNOWN).then_some("this"),
            parameters,
            result: result.map(|it| span(&it.type_annotation)),
            ..arrears_ir::Function::default()
        }
    }

    pub(super) fn outline_generics(
        &mut self,
        id: DeclarationId,
        list: Option<&TSTypeParameterDeclaration>,
        end: u32,
    ) {
        self.out.note_generics(id, list.into_iter().flat_map(|it| &it.params).map(|it| span(&it.name)), end);
    }

    pub(super) fn outline_types(
        &mut self,
        generic: ExprId,
        head: Span,
        list: Option<&TSTypeParameterInstantiation>,
    ) {
        self.out.note_type_arguments(generic, head, list.into_iter().flat_map(|it| &it.params).map(span));
    }

    pub(super) fn outline_call(
        &mut self,
        result: ExprId,
        (callee, whole): (&Expression, Span),
        types: Option<&TSTypeParameterInstantiation>,
        arguments: &[Argument],
    ) -> ExprId {
        if let (Expr::Call(expr), true) = (self.out.ir.expr(result), self.out.notes_uses()) {
            self.outline_types(expr, span(callee), types);
            self.out.note_call(result, span(callee), whole, arguments.iter().enumerate().flat_map(actuals));
        }
        result
    }

    /// An element calls its component with an object of its attributes.
    pub(super) fn outline_element(&mut self, component: ExprId, element: &JSXOpeningElement) {
        if !self.out.notes_uses() {
            return;
        }
        let property =
            |name: &str, value, given| Actual { slot: Slot::Property(0, name.into()), value, given };
        let attributes = element.attributes.iter().map(|item| match item.as_attribute() {
            Some(attribute) => {
                let name = attribute.name.get_identifier().name.as_str();
                match &attribute.value {
                    Some(JSXAttributeValue::ExpressionContainer(braces)) => {
                        property(name, span(&braces.expression), None)
                    }
                    Some(value) => property(name, span(value), None),
                    None => property(name, 0..0, Some(Given::Literal("true".into()))),
                }
            }
            None => Actual::at(0, span(item)).spread_if(true),
        });
        let object = Actual { given: Some(Given::Object), ..Actual::at(0, 0..0) };
        let implied = PASSED_BY_PARENTS.iter().map(|name| property(name, 0..0, Some(Given::Other)));
        let result = self.out.expr(Expr::Call(component));
        self.out.note_call(
            result,
            span(&element.name),
            span(element),
            std::iter::once(object).chain(implied).chain(attributes),
        );
    }

    pub(super) fn outline_key(&mut self, key: &PropertyKey) {
        if let Some(name) = key.static_name().filter(|_| self.out.notes_uses()) {
            self.out.note_key(&name, key.span().start);
        }
    }

    pub(super) fn outline_signatures(&mut self, id: DeclarationId, signatures: &[TSSignature]) {
        self.out.mark(id, SymbolTraits::STRUCTURAL);
        for signature in signatures {
            let (name, is_optional, is_callable) = match signature {
                TSSignature::TSMethodSignature(method) => (span(&method.key), method.optional, true),
                TSSignature::TSPropertySignature(property) => {
                    let declared = property.type_annotation.as_ref().map(|it| &it.type_annotation);
                    (
                        span(&property.key),
                        property.optional,
                        matches!(declared, Some(TSType::TSFunctionType(_))),
                    )
                }
                _ => (span(signature), false, false),
            };
            self.out.note_member(id, name, span(signature), is_optional, is_callable);
        }
    }
}

fn formals((position, parameter): (usize, &FormalParameter)) -> Vec<Formal> {
    let declared = parameter.type_annotation.as_ref().map(|it| span(&it.type_annotation));
    let whole = Formal::plain(position, span(&parameter.pattern), declared);
    match &parameter.pattern {
        BindingPattern::BindingIdentifier(_) => {
            let default = parameter.initializer.as_deref().map(span).or(parameter.optional.then_some(0..0));
            vec![Formal { default, ..whole }]
        }
        // Beside a rest, a property may be named only to keep it out of that. A default for the whole
        // object may set any of them.
        BindingPattern::ObjectPattern(object)
            if object.rest.is_none()
                && parameter.initializer.as_ref().is_none_or(|it| it.span().size() <= 2) =>
        {
            let property = |it: &BindingProperty| Formal {
                passing: if it.shorthand { Passing::Property } else { Passing::Rest },
                default: if let BindingPattern::AssignmentPattern(it) = &it.value {
                    Some(span(&it.right))
                } else {
                    None
                },
                ..Formal::plain(position, span(&it.key), None)
            };
            object.properties.iter().map(property).collect()
        }
        _ => vec![Formal { passing: Passing::Rest, ..whole }],
    }
}

fn actuals<'n>((position, argument): (usize, &'n Argument)) -> impl Iterator<Item = Actual> + 'n {
    let property = move |item: &ObjectPropertyKind| {
        let property = item.as_property()?;
        let slot = Slot::Property(position as u16, property.key.static_name()?.as_ref().into());
        Some(Actual { slot, value: span(&property.value), given: None })
    };
    let properties: Option<Vec<_>> = match argument {
        Argument::ObjectExpression(object) => object.properties.iter().map(property).collect(),
        _ => None,
    };
    let whole =
        Actual { given: properties.as_ref().map(|_| Given::Object), ..Actual::at(position, span(argument)) };
    std::iter::once(whole.spread_if(argument.is_spread())).chain(properties.into_iter().flatten())
}

/// A default export may be what a framework looks for, and CommonJS code reads its own exports.
pub fn exports(ir: &FileIr) -> Vec<DeclarationId> {
    let is_own_name =
        |&(id, name): &(DeclarationId, Name)| name == ir.declaration(id).name && name != "default";
    let (plain, renamed): (Vec<_>, Vec<_>) = ir.declared_exports().partition(is_own_name);
    let renamed: FxHashSet<_> = renamed.into_iter().map(|(id, _)| id).collect();
    let is_commonjs = ir.exprs.contains(&Expr::Module);
    plain.into_iter().map(|(id, _)| id).filter(|id| !is_commonjs && !renamed.contains(id)).collect()
}
