//! The walk through everything inside a declaration: statements, types and JSX.

use arrears_model::{Name, SymbolKind, Visibility};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::Lowering;
use super::calls::{affixes, literal, template_affixes};
use super::outline::span;
use arrears_ir::{Arguments, Expr, ExprId, Takes, Usage};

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
        if let AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) = property {
            let variable = self.meaning(&it.binding);
            self.out.assign(variable, ExprId::UNKNOWN, it.span.start);
        }
        walk::walk_assignment_target_property(self, property);
    }

    /// A target in a pattern or a loop, which gets a value that has escaped.
    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        let variable = match (target, target.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), _) => self.identifier(name),
            (_, Some(member)) => self.access(member),
            _ => return walk::walk_simple_assignment_target(self, target),
        };
        self.out.assign(variable, ExprId::UNKNOWN, target.span().start);
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        let declared = self.annotation(variable.type_annotation.as_deref());
        variable.init.iter().for_each(|value| self.fit(value, declared));
        let value = variable.init.as_ref().map_or(ExprId::PLAIN, |value| self.lower(value));
        let value = if self.out.is_nameless(value) { self.out.annotated(declared, value) } else { value };
        self.note_variable(variable);
        self.destructure(&variable.id, value);
        if let (BindingPattern::BindingIdentifier(name), Some(value)) = (&variable.id, &variable.init)
            && let Some(ends) = affixes(value.get_inner_expression()).filter(|_| !self.is_reassigned(name))
        {
            self.shapes.extend(name.symbol_id.get().map(|symbol| (symbol, ends)));
        }
    }

    fn visit_function(&mut self, function: &Function<'a>, _: ScopeFlags) {
        let code = self.local_function(function);
        // It is a method of a class that we do not follow.
        if function.id.is_none() {
            self.out.refer(code, Usage::Escapes, function.span.start);
        }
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
        let item = self.item_of(&each.right);
        if let ForStatementLeft::VariableDeclaration(variables) = &each.left {
            variables.declarations.iter().for_each(|it| self.destructure(&it.id, item));
        } else {
            self.out.refer(item, Usage::Escapes, each.span.start);
            self.visit_for_statement_left(&each.left);
        }
        self.visit_statement(&each.body);
    }

    fn visit_for_in_statement(&mut self, each: &ForInStatement<'a>) {
        self.follow(&each.right);
        self.visit_for_statement_left(&each.left);
        self.visit_statement(&each.body);
    }

    fn visit_for_statement(&mut self, each: &ForStatement<'a>) {
        match each.init.as_ref().and_then(|it| it.as_expression()) {
            Some(first) => _ = self.follow(first),
            None => each.init.iter().for_each(|it| self.visit_for_statement_init(it)),
        }
        each.test.iter().chain(&each.update).for_each(|it| _ = self.follow(it));
        self.visit_statement(&each.body);
    }

    fn visit_while_statement(&mut self, each: &WhileStatement<'a>) {
        self.follow(&each.test);
        self.visit_statement(&each.body);
    }

    fn visit_do_while_statement(&mut self, each: &DoWhileStatement<'a>) {
        self.visit_statement(&each.body);
        self.follow(&each.test);
    }

    fn visit_switch_statement(&mut self, switch: &SwitchStatement<'a>) {
        let subject = self.follow(&switch.discriminant);
        for case in &switch.cases {
            if let Some(test) = &case.test {
                self.compare(subject, test);
                self.follow(test);
            }
            self.visit_statements(&case.consequent);
        }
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
        self.follow(&unary.argument);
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
        self.note_template(template);
        template.expressions.iter().for_each(|part| _ = self.follow(part));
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
        let listed = match &operation.type_annotation {
            TSType::TSTypeReference(class) => Some(&class.type_name),
            TSType::TSTypeQuery(value) => value.expr_name.as_ts_type_name(),
            _ => None,
        };
        if let Some(name) = listed.filter(|_| operation.operator == TSTypeOperatorOperator::Keyof) {
            let named = self.type_name(name);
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
            TSSignature::TSPropertySignature(property) => {
                property.type_annotation.iter().for_each(|it| self.describe_data(&it.type_annotation));
                property.key.static_name()
            }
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
        let mut props = vec![(Some("children".into()), ExprId::UNKNOWN)];
        for item in &element.attributes {
            let attribute = item.as_attribute();
            // Solid's `use:name` calls a function of that name.
            if let Some(JSXAttributeName::NamespacedName(directive)) = attribute.map(|it| &it.name) {
                self.read_top_level(&directive.name.name, directive.span.start);
            }
            match (item, attribute.and_then(|it| it.value.as_ref())) {
                (JSXAttributeItem::Attribute(it), Some(JSXAttributeValue::ExpressionContainer(braces))) => {
                    let value = braces
                        .expression
                        .as_expression()
                        .map(|value| self.consume(value, Usage::Argument(component)));
                    props.extend(
                        value.map(|value| (it.name.as_identifier().map(|it| it.name.as_str().into()), value)),
                    );
                }
                (JSXAttributeItem::SpreadAttribute(spread), _) => {
                    props.push((None, self.item_of(&spread.argument)))
                }
                _ => self.visit_jsx_attribute_item(item),
            }
        }
        let offset = element.span.start;
        if component == ExprId::UNKNOWN {
            return props.into_iter().for_each(|(_, value)| self.out.refer(value, Usage::Escapes, offset));
        }
        let props = self.out.record(props);
        self.out.apply(component, Arguments::from_iter([props]), offset);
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

    /// `this.name = value`, in a class.
    pub(super) fn store_in_field(&mut self, name: Name, value: ExprId) {
        let Expr::This(class) = self.out.ir.expr(self.this) else { return self.out.effect() };
        self.out.changes_this();
        if !matches!(value, ExprId::UNKNOWN | ExprId::PLAIN) {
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
