//! The walk through everything inside a declaration: functions, statements, types and JSX.

use arrears_model::{Name, SymbolKind, Visibility};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::Lowering;
use super::calls::{affixes, literal, template_affixes};
use super::outline::span;
use arrears_ir::{Expr, ExprId, Takes, Usage};

impl<'a> Visit<'a> for Lowering<'_> {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.consume(expression, Usage::Escapes);
    }

    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.identifier(name);
    }

    fn visit_member_expression(&mut self, member: &MemberExpression<'a>) {
        self.access(member);
    }

    fn visit_binding_pattern(&mut self, pattern: &BindingPattern<'a>) {
        self.destructure(pattern, ExprId::UNKNOWN);
    }

    fn visit_assignment_target_property(&mut self, property: &AssignmentTargetProperty<'a>) {
        let name = match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                Some(it.binding.name.as_str().into())
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => it.name.static_name(),
        };
        name.into_iter().for_each(|name| _ = self.out.member(ExprId::UNKNOWN, &name, property.span().start));
        walk::walk_assignment_target_property(self, property);
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        let declared = self.annotation(variable.type_annotation.as_deref());
        variable.init.iter().for_each(|value| self.fit(value, declared));
        let value = variable.init.as_ref().map_or(ExprId::UNKNOWN, |value| self.lower(value));
        self.destructure(&variable.id, if value == ExprId::UNKNOWN { declared } else { value });
        if let (BindingPattern::BindingIdentifier(name), Some(value)) = (&variable.id, &variable.init)
            && let Some(ends) = affixes(value.get_inner_expression()).filter(|_| !self.is_reassigned(name))
        {
            self.shapes.extend(name.symbol_id.get().map(|symbol| (symbol, ends)));
        }
    }

    fn visit_function(&mut self, function: &Function<'a>, _: ScopeFlags) {
        function.id.iter().for_each(|name| self.bind(name, ExprId::UNKNOWN));
        self.closure(&function.params, |this| this.function(function, ExprId::UNKNOWN));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.closure(&arrow.params, |this| this.arrow(arrow));
    }

    /// A class that is not at the top level. Its members are not symbols, so `this` is unknown.
    fn visit_class(&mut self, class: &Class<'a>) {
        let outer = std::mem::replace(&mut self.this, ExprId::UNKNOWN);
        class.heritage.iter().for_each(|parent| self.out.note_local_base(span(&parent.expression)));
        class.body.body.iter().filter_map(ClassElement::property_key).for_each(|key| self.outline_key(key));
        for element in &class.body.body {
            let overrides = matches!(element, ClassElement::MethodDefinition(it) if it.r#override)
                || matches!(element, ClassElement::PropertyDefinition(it) if it.r#override);
            let name = element.static_name().filter(|_| overrides);
            name.iter().for_each(|name| _ = self.out.member(ExprId::UNKNOWN, name, element.span().start));
        }
        walk::walk_class(self, class);
        self.this = outer;
    }

    fn visit_statements(&mut self, statements: &oxc_allocator::Vec<'a, Statement<'a>>) {
        self.out.note_block(statements.iter().map(span));
        walk::walk_statements(self, statements);
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        statement.argument.iter().for_each(|value| self.give_back(value));
    }

    fn visit_for_of_statement(&mut self, each: &ForOfStatement<'a>) {
        let whole = self.consume(&each.right, Usage::Escapes);
        if let ForStatementLeft::VariableDeclaration(variables) = &each.left {
            let item = self.out.expr(Expr::Item(whole));
            variables.declarations.iter().for_each(|it| self.destructure(&it.id, item));
        } else {
            self.visit_for_statement_left(&each.left);
        }
        self.visit_statement(&each.body);
    }

    fn visit_update_expression(&mut self, update: &UpdateExpression<'a>) {
        match &update.argument {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => self.changes(name),
            _ => self.out.effect(),
        }
        walk::walk_update_expression(self, update);
    }

    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        if unary.operator == UnaryOperator::Delete {
            self.out.effect();
        }
        self.visit_expression(&unary.argument);
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        let taken = Span::new(statement.span.start, statement.consequent.span().end);
        self.condition(&statement.test, Some(taken), statement.alternate.as_ref().map(GetSpan::span));
        self.visit_statement(&statement.consequent);
        statement.alternate.iter().for_each(|other| self.visit_statement(other));
    }

    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        match test_title(&statement.expression).filter(|_| self.is_test && self.out.owner.is_none()) {
            Some(title) => {
                let range = statement.span.start..statement.span.end;
                let test = self.out.declare(title, SymbolKind::Test, None, Visibility::Private, Some(range));
                self.within(test, |this| _ = this.lower(&statement.expression));
            }
            None => _ = self.lower(&statement.expression),
        }
    }

    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.out.string(&string.value, string.span.start);
    }

    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        self.template_text(template);
        template.expressions.iter().for_each(|part| self.visit_expression(part));
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        self.import(import);
    }

    fn visit_ts_import_equals_declaration(&mut self, import: &TSImportEqualsDeclaration<'a>) {
        let value = match &import.module_reference {
            TSModuleReference::ExternalModuleReference(module) => {
                self.is_module = true;
                self.out.import(&module.expression.value, Takes::Module, import.span.start)
            }
            TSModuleReference::IdentifierReference(name) => self.identifier(name),
            TSModuleReference::QualifiedName(name) => self.qualified_type_name(name),
        };
        self.bind(&import.id, value);
    }

    fn visit_ts_external_module_declaration(&mut self, module: &TSExternalModuleDeclaration<'a>) {
        // Augmenting a module needs the module, and the interfaces that are merged into.
        let augmented = self.out.import_optional(&module.id.value, Takes::Module, module.span.start);
        for statement in module.body.iter().flat_map(|body| &body.body) {
            let declaration = match statement {
                Statement::ExportDeclaration(export) => Some(&export.declaration),
                _ => statement.as_declaration(),
            };
            let merged = declaration.and_then(Declaration::id);
            merged.into_iter().for_each(|name| _ = self.out.member(augmented, &name.name, name.span.start));
            self.visit_statement(statement);
        }
    }

    fn visit_ts_type_name(&mut self, name: &TSTypeName<'a>) {
        self.type_name(name);
    }

    fn visit_ts_type_reference(&mut self, reference: &TSTypeReference<'a>) {
        let is_record =
            matches!(&reference.type_name, TSTypeName::IdentifierReference(it) if it.name == "Record");
        let keys = reference.type_arguments.iter().filter(|_| is_record).filter_map(|it| it.params.first());
        keys.for_each(|keys| self.keys(keys));
        if reference.type_arguments.is_some() {
            let generic = self.type_name(&reference.type_name);
            self.outline_types(generic, span(&reference.type_name), reference.type_arguments.as_deref());
        }
        walk::walk_ts_type_reference(self, reference);
    }

    fn visit_ts_mapped_type(&mut self, mapped: &TSMappedType<'a>) {
        self.keys(&mapped.constraint);
        walk::walk_ts_mapped_type(self, mapped);
    }

    fn visit_ts_template_literal_type(&mut self, template: &TSTemplateLiteralType<'a>) {
        template.types.iter().for_each(|it| self.keys(it));
        walk::walk_ts_template_literal_type(self, template);
    }

    fn visit_ts_type_operator(&mut self, operation: &TSTypeOperator<'a>) {
        if let (TSTypeOperatorOperator::Keyof, TSType::TSTypeReference(class)) =
            (operation.operator, &operation.type_annotation)
        {
            let named = self.type_name(&class.type_name);
            self.out.refer(named, Usage::Indexed, operation.span.start);
        }
        walk::walk_ts_type_operator(self, operation);
    }

    fn visit_ts_type_query(&mut self, query: &TSTypeQuery<'a>) {
        let value = match &query.expr_name {
            TSTypeQueryExprName::TSImportType(import) => self.imported_type(import),
            name => self.type_name(name.to_ts_type_name()),
        };
        if !self.in_mock {
            self.out.refer(value, Usage::Stored, query.span.start);
        }
        query.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
    }

    fn visit_ts_import_type(&mut self, import: &TSImportType<'a>) {
        self.imported_type(import);
    }

    /// Types are structural: any class may have to supply a member that a type lists.
    fn visit_ts_signature(&mut self, signature: &TSSignature<'a>) {
        let key = match signature {
            TSSignature::TSMethodSignature(method) => method.key.static_name(),
            TSSignature::TSPropertySignature(property) => property.key.static_name(),
            _ => None,
        };
        key.into_iter().for_each(|name| _ = self.out.member(ExprId::UNKNOWN, &name, signature.span().start));
        walk::walk_ts_signature(self, signature);
    }

    fn visit_jsx_opening_element(&mut self, element: &JSXOpeningElement<'a>) {
        self.has_jsx = true;
        let component = match &element.name {
            JSXElementName::IdentifierReference(name) => self.identifier(name),
            JSXElementName::MemberExpression(member) => self.jsx_member(member),
            _ => ExprId::UNKNOWN,
        };
        element.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        self.outline_element(component, element);
        for item in &element.attributes {
            let attribute = item.as_attribute();
            // Solid's `use:name` calls a function of that name.
            if let Some(JSXAttributeName::NamespacedName(directive)) = attribute.map(|it| &it.name) {
                self.read_top_level(&directive.name.name, directive.span.start);
            }
            match attribute.and_then(|it| it.value.as_ref()) {
                Some(JSXAttributeValue::ExpressionContainer(braces)) => {
                    let value = braces.expression.as_expression();
                    value.into_iter().for_each(|value| _ = self.consume(value, Usage::Argument(component)));
                }
                _ => self.visit_jsx_attribute_item(item),
            }
        }
    }

    fn visit_jsx_closing_element(&mut self, _: &JSXClosingElement<'a>) {}

    fn visit_jsx_opening_fragment(&mut self, _: &JSXOpeningFragment) {
        self.has_jsx = true;
    }
}

impl Lowering<'_> {
    /// The fixed parts of a template.
    pub(super) fn template_text(&mut self, template: &TemplateLiteral) {
        self.computed_path(template_affixes(template), template.span.start);
        for fragment in &template.quasis {
            self.templates.push(span(fragment));
            // A fragment is no whole string, but it can still hold a command or end a path.
            if template.quasis.len() == 1 || fragment.value.raw.contains(['/', '.', '-']) {
                self.out.string(&fragment.value.raw, fragment.span.start);
            }
        }
    }

    /// A function that the owner makes. It counts as running now if the owner is itself a function
    /// (a decorator's inner function registers), unless it has the look of a forwarding wrapper.
    fn closure(&mut self, parameters: &FormalParameters, lower: impl FnOnce(&mut Self)) {
        let outer = self.out.deferred;
        self.out.deferred |= !self.runs_closures || parameters.rest.is_some();
        lower(self);
        self.out.deferred = outer;
    }

    pub(super) fn function(&mut self, function: &Function, this: ExprId) {
        let outer =
            (std::mem::replace(&mut self.this, this), std::mem::replace(&mut self.runs_closures, true));
        function.this_param.iter().for_each(|it| self.visit_ts_this_parameter(it));
        self.signature(
            function.type_parameters.as_deref(),
            &function.params,
            function.return_type.as_deref(),
        );
        function.body.iter().for_each(|body| self.visit_statements(&body.statements));
        (self.this, self.runs_closures) = outer;
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowFunctionExpression) {
        let outer = std::mem::replace(&mut self.runs_closures, true);
        self.signature(arrow.type_parameters.as_deref(), &arrow.params, arrow.return_type.as_deref());
        match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.visit_statements(&body.statements),
            value => self.give_back(value.to_expression()),
        }
        self.runs_closures = outer;
    }

    fn signature(
        &mut self,
        generics: Option<&TSTypeParameterDeclaration>,
        parameters: &FormalParameters,
        returns: Option<&TSTypeAnnotation>,
    ) {
        generics.into_iter().for_each(|it| self.visit_ts_type_parameter_declaration(it));
        for parameter in &parameters.items {
            self.visit_decorators(&parameter.decorators);
            let declared = self.annotation(parameter.type_annotation.as_deref());
            let default = parameter.initializer.as_ref().map(|it| self.consume(it, Usage::Escapes));
            let value = match parameter.type_annotation.as_ref().map(|it| &it.type_annotation) {
                Some(
                    TSType::TSStringKeyword(_) | TSType::TSNumberKeyword(_) | TSType::TSBooleanKeyword(_),
                ) => ExprId::UNKNOWN,
                _ => self.out.passed(declared, default.unwrap_or(ExprId::UNKNOWN)),
            };
            self.destructure(&parameter.pattern, value);
        }
        parameters.rest.iter().for_each(|rest| self.visit_formal_parameter_rest(rest));
        let result = self.annotation(returns);
        self.note_result(result);
    }

    fn give_back(&mut self, value: &Expression) {
        let value = self.consume(value, Usage::Escapes);
        self.results.push(value);
        self.note_result(value);
    }

    fn note_result(&mut self, value: ExprId) {
        let is_function = |kind| matches!(kind, SymbolKind::Function | SymbolKind::Method);
        if let Some(owner) = self.out.owner.filter(|&owner| is_function(self.out.declaration(owner).kind)) {
            self.out.yields(owner, value);
        }
    }

    /// `this.name = value`, in a class.
    pub(super) fn store_in_field(&mut self, name: Name, value: ExprId) {
        let Expr::This(class) = self.out.ir.expr(self.this) else { return self.out.effect() };
        self.out.changes_this();
        if value != ExprId::UNKNOWN {
            self.fields.push((class, name, value));
        }
    }

    /// Lowers the test of a conditional, and records the branches if it is a bare name.
    pub(super) fn condition(&mut self, test: &Expression, when_true: Option<Span>, when_false: Option<Span>) {
        let (test, [when_true, when_false]) = match test {
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
                (&not.argument, [when_false, when_true])
            }
            _ => (test, [when_true, when_false]),
        };
        let expr = self.lower(test);
        let named = match self.out.ir.expr(expr) {
            Expr::Member(object, _) => self.out.ir.expr(object),
            expr => expr,
        };
        let is_name = matches!(test, Expression::Identifier(_) | Expression::StaticMemberExpression(_));
        if is_name && matches!(named, Expr::Declaration(_) | Expr::Import(_) | Expr::Same(_)) {
            let range = |span: Span| span.start..span.end;
            self.out.branch(expr, when_true.map(range), when_false.map(range));
        }
    }

    fn jsx_member(&mut self, member: &JSXMemberExpression) -> ExprId {
        let object = match &member.object {
            JSXMemberExpressionObject::IdentifierReference(name) => self.identifier(name),
            JSXMemberExpressionObject::MemberExpression(inner) => self.jsx_member(inner),
            JSXMemberExpressionObject::ThisExpression(_) => self.this,
        };
        self.out.member(object, &member.property.name, member.span.start)
    }
}

/// The title of `it("…", …)` or `test.each(…)("…", …)`.
fn test_title<'a>(expression: &'a Expression) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression else { return None };
    let mut root = &call.callee;
    loop {
        root = match root {
            Expression::CallExpression(inner) => &inner.callee,
            Expression::StaticMemberExpression(member) if member.property.name != "describe" => {
                &member.object
            }
            _ => break,
        };
    }
    let title = literal(call.arguments.first()?.as_expression()?)?;
    (root.is_specific_id("it") || root.is_specific_id("test")).then_some(title)
}
