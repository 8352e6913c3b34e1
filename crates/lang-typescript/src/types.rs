//! Types: what they name, and which members they need.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Lowering;
use arrears_ir::text;
use arrears_ir::{Expr, ExprId, Reached, Takes, Usage};

fn is_primitive(declared: &TSType) -> bool {
    use TSType::*;
    matches!(
        declared,
        TSBooleanKeyword(_)
            | TSLiteralType(_)
            | TSNullKeyword(_)
            | TSNumberKeyword(_)
            | TSStringKeyword(_)
            | TSUndefinedKeyword(_)
            | TSVoidKeyword(_)
    )
}

impl Lowering<'_> {
    /// Reads the types in an annotation, and returns a value of the declared type.
    pub(super) fn annotation(&mut self, annotation: Option<&TSTypeAnnotation>) -> ExprId {
        let Some(annotation) = annotation else { return ExprId::UNKNOWN };
        self.visit_ts_type(&annotation.type_annotation);
        self.value_of(&annotation.type_annotation)
    }

    fn value_of(&mut self, declared: &TSType) -> ExprId {
        match declared {
            TSType::TSUnionType(union) => {
                let objects = union.types.iter().filter(|it| !is_primitive(it));
                let values = Vec::from_iter(objects.map(|it| self.value_of(it)));
                values.into_iter().reduce(|all, it| self.out.either(all, it)).unwrap_or(ExprId::UNKNOWN)
            }
            TSType::TSArrayType(array) => {
                let item = self.value_of(&array.element_type);
                self.out.with_items(ExprId::UNKNOWN, item, Reached::InTurn)
            }
            TSType::TSTypeOperatorType(it) if it.operator == TSTypeOperatorOperator::Readonly => {
                self.value_of(&it.type_annotation)
            }
            TSType::TSTypeReference(reference) => {
                let named = self.type_name(&reference.type_name);
                self.out.refer(named, Usage::Signature, reference.span.start);
                let whole = self.out.expr(Expr::Instance(named));
                let Expr::Global(name) = self.out.ir.expr(named) else { return whole };
                let arguments = reference.type_arguments.as_ref().map_or(&[][..], |it| &it.params);
                let (item, reached) = match (name.as_str(), arguments) {
                    ("Array" | "ReadonlyArray" | "Set" | "ReadonlySet" | "Iterable", [item]) => {
                        (item, Reached::InTurn)
                    }
                    ("Map" | "ReadonlyMap" | "Record", [_, item]) => (item, Reached::ByKey),
                    _ => return whole,
                };
                let item = self.value_of(item);
                self.out.with_items(whole, item, reached)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// An enum that gives the keys of a type makes a property of each member.
    pub(super) fn keys(&mut self, keys: &TSType) {
        match keys {
            TSType::TSTypeReference(reference) => {
                let named = self.type_name(&reference.type_name);
                self.out.refer(named, Usage::Stored, reference.span.start);
                reference.type_arguments.iter().flat_map(|it| &it.params).for_each(|it| self.keys(it));
            }
            TSType::TSUnionType(union) => union.types.iter().for_each(|it| self.keys(it)),
            _ => {}
        }
    }

    /// A literal compiles only while its declared type has the members, or the number, that it spells.
    pub(super) fn fit(&mut self, literal: &Expression, declared: ExprId) {
        let Expr::Instance(named) = self.out.ir.expr(declared) else { return };
        match literal {
            Expression::NumericLiteral(number) => self.out.refer(named, Usage::Stored, number.span.start),
            Expression::ObjectExpression(object) if !matches!(self.out.ir.expr(named), Expr::Global(_)) => {
                let keys = object.properties.iter().filter_map(|it| it.as_property()?.key.static_name());
                keys.for_each(|key| _ = self.out.member(named, &key, object.span.start));
            }
            _ => {}
        }
    }

    /// A comparison with a literal compiles only while the enum of the other side has a member of that value.
    pub(super) fn compare(&mut self, value: ExprId, other: &Expression) {
        if !matches!(other, Expression::StringLiteral(_) | Expression::NumericLiteral(_)) {
            return;
        }
        for declared in self.out.ir.annotations(value).into_iter().flatten() {
            let Expr::Instance(named) = self.out.ir.expr(declared) else { continue };
            self.out.refer(named, Usage::Stored, other.span().start);
        }
    }

    /// An enum in the shape of some data has the values that the data holds, whether or not code names them.
    pub(super) fn describe_data(&mut self, declared: &TSType) {
        match declared {
            TSType::TSTypeReference(reference) => {
                let named = self.type_name(&reference.type_name);
                if !matches!(self.out.ir.expr(named), Expr::Global(_)) {
                    self.out.refer(named, Usage::Reflected, reference.span.start);
                }
                reference
                    .type_arguments
                    .iter()
                    .flat_map(|it| &it.params)
                    .for_each(|it| self.describe_data(it));
            }
            TSType::TSArrayType(array) => self.describe_data(&array.element_type),
            TSType::TSUnionType(union) => union.types.iter().for_each(|it| self.describe_data(it)),
            _ => {}
        }
    }

    pub(super) fn type_name(&mut self, name: &TSTypeName) -> ExprId {
        match name {
            TSTypeName::IdentifierReference(name) => self.identifier(name),
            TSTypeName::QualifiedName(name) => self.qualified_type_name(name),
            TSTypeName::ThisExpression(_) => self.this,
        }
    }

    pub(super) fn qualified_type_name(&mut self, name: &TSQualifiedName) -> ExprId {
        let left = self.type_name(&name.left);
        self.out.member(left, &name.right.name, name.span.start)
    }

    pub(super) fn imported_type(&mut self, import: &TSImportType) -> ExprId {
        import.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        let module = self.out.import(&import.source.value, Takes::Module, import.span.start);
        let path = import.qualifier.as_ref().map_or("", |path| path.span().source_text(self.out.text));
        text::identifiers(path).fold(module, |expr, name| self.out.member(expr, name, import.span.start))
    }
}
