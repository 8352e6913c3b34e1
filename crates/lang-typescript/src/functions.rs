//! Functions of every form, with their parameters and results.

use arrears_model::SymbolKind;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Lowering;
use arrears_ir::{DeclarationId, Expr, ExprId, Receives, Usage};

impl Lowering<'_> {
    /// A function that the owner makes. It counts as running now if the owner is itself a function
    /// (a decorator's inner function registers), unless it has the look of a forwarding wrapper.
    pub(super) fn closure(
        &mut self,
        parameters: &FormalParameters,
        lower: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let outer = self.out.deferred;
        self.out.deferred |= !self.runs_closures || parameters.rest.is_some();
        let code = lower(self);
        self.out.deferred = outer;
        code
    }

    pub(super) fn local_function(&mut self, function: &Function) -> ExprId {
        let owner = self.out.owner;
        self.out.owner = self.unnamed_function(function).or(owner);
        let code = self.closure(&function.params, |this| this.function(function, ExprId::UNKNOWN));
        self.out.owner = owner;
        function
            .id
            .iter()
            .filter(|_| function.body.is_some())
            .for_each(|name| self.bind_variable(name, code));
        code
    }

    /// Declares a function inside another, if nothing there can get at it.
    fn unnamed_function(&mut self, function: &Function) -> Option<DeclarationId> {
        let (name, around) = (function.id.as_ref()?, self.out.declaration(self.out.owner?).extent);
        let is_unnamed = function.is_declaration()
            && !self.is_test
            && self.scoping.get_resolved_reference_ids(name.symbol_id.get()?).is_empty()
            && (around.start..around.end).contains(&function.span.start)
            && self.out.stands_once(&name.name, 0..self.out.text.len() as u32)
            && !self.out.text.contains("eval(");
        is_unnamed.then(|| {
            self.out.declare_unnamed(&name.name, SymbolKind::Function, function.span.start..function.span.end)
        })
    }

    /// With an unknown `this`, it is whatever the function is called on.
    pub(super) fn function(&mut self, function: &Function, this: ExprId) -> ExprId {
        let own = if this == ExprId::UNKNOWN { self.out.place() } else { this };
        let outer = (self.this, self.runs_closures, self.uses_this, self.uses_arguments);
        (self.this, self.runs_closures, self.uses_this, self.uses_arguments) = (own, true, false, false);
        self.out.enter_function(Receives::Nothing);
        function.this_param.iter().for_each(|it| self.visit_ts_this_parameter(it));
        self.signature(
            function.type_parameters.as_deref(),
            &function.params,
            function.return_type.as_deref(),
        );
        function.body.iter().for_each(|body| self.visit_statements(&body.statements));
        if self.uses_this && own != this {
            self.out.receive(Receives::In(own));
        }
        if self.uses_arguments {
            self.out.param("", true);
            self.out
                .params()
                .into_iter()
                .for_each(|it| self.out.refer(it, Usage::Escapes, function.span.start));
        }
        (self.this, self.runs_closures, self.uses_this, self.uses_arguments) = outer;
        self.out.leave_function()
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowFunctionExpression) -> ExprId {
        let outer = std::mem::replace(&mut self.runs_closures, true);
        self.out.enter_function(Receives::Nothing);
        self.signature(arrow.type_parameters.as_deref(), &arrow.params, arrow.return_type.as_deref());
        match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.visit_statements(&body.statements),
            value => self.give_back(value.to_expression()),
        }
        self.runs_closures = outer;
        self.out.leave_function()
    }

    fn signature(
        &mut self,
        generics: Option<&TSTypeParameterDeclaration>,
        parameters: &FormalParameters,
        returns: Option<&TSTypeAnnotation>,
    ) {
        generics.into_iter().for_each(|it| self.visit_ts_type_parameter_declaration(it));
        parameters.items.iter().for_each(|it| self.parameter(it));
        if let Some(rest) = &parameters.rest {
            self.visit_decorators(&rest.decorators);
            self.annotation(rest.type_annotation.as_deref());
            let place = self.out.param("", true);
            let others = self.out.collection([place]);
            self.destructure(&rest.rest.argument, others);
        }
        let result = self.annotation(returns);
        self.out.declare_result(result);
        self.note_result(result);
    }

    fn parameter(&mut self, parameter: &FormalParameter) {
        self.visit_decorators(&parameter.decorators);
        let (declared, place) =
            (self.annotation(parameter.type_annotation.as_deref()), self.out.param("", false));
        let implied =
            self.visited.filter(|it| it.0 == parameter.span.start && parameter.type_annotation.is_none());
        let declared = implied.map_or(declared, |it| it.1);
        let default = parameter.initializer.as_ref().map_or(ExprId::PLAIN, |it| self.follow(it));
        self.out.assign(place, default, 0);
        let known = if self.out.is_nameless(default) { declared } else { self.out.either(declared, default) };
        let value = self.out.annotated(known, place);
        if let Some(name) = parameter
            .pattern
            .get_identifier_name()
            .filter(|_| parameter.accessibility.is_some() || parameter.readonly)
        {
            let field = self.out.expr(Expr::Member(self.this, name.as_str().into()));
            self.out.assign(field, value, parameter.span.start);
        }
        self.note_untyped(&parameter.pattern, parameter.type_annotation.as_deref());
        self.note_string_variable(&parameter.pattern, parameter.type_annotation.as_deref(), None);
        self.destructure(&parameter.pattern, value);
    }

    pub(super) fn give_back(&mut self, value: &Expression) {
        let result = self.follow(value);
        self.out.give_back(result, value.span().start);
        self.note_result(result);
    }

    fn note_result(&mut self, value: ExprId) {
        let is_function = |kind| matches!(kind, SymbolKind::Function | SymbolKind::Method);
        if let Some(owner) = self.out.owner.filter(|&owner| is_function(self.out.declaration(owner).kind)) {
            self.out.yields(owner, value);
        }
    }
}
