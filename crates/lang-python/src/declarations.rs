//! Functions, classes and assignments: the statements that can make symbols.

use std::ops::Range;

use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};

use super::outline::span;
use super::scope::Scope;
use super::syntax::{affixes, is_name, last_name};
use super::{Lowering, Position};
use arrears_ir::{
    Arguments, DeclarationId, Decorator, Exposure, Expr, ExprId, Owner, Receives, Relation, Supertype, Usage,
};

/// Decorators after which a call still runs the function, with the same arguments and result.
const TRANSPARENT: &[&str] = &[
    "abstractmethod",
    "cache",
    "classmethod",
    "final",
    "lru_cache",
    "overload",
    "override",
    "staticmethod",
    "wraps",
];
const ACCESSORS: &[&str] =
    &["abstractproperty", "cached_property", "deleter", "getter", "property", "setter"];

impl Lowering<'_> {
    /// The container that a binding here would have, if it makes a symbol at all.
    pub(super) fn container(&self) -> Option<Owner> {
        match self.place {
            Position::Module => Some(None),
            Position::Class(class) => Some(Some(class)),
            Position::Function | Position::LocalClass(_) => None,
        }
    }

    pub(super) fn declare(
        &mut self,
        name: &str,
        kind: SymbolKind,
        container: Owner,
        range: Option<Range<u32>>,
    ) -> DeclarationId {
        let is_hook = name.starts_with("__") && name.ends_with("__");
        let visibility = match name.as_bytes() {
            [b'_', b'_', ..] if !is_hook && container.is_some() => Visibility::Private,
            [b'_', ..] if kind != SymbolKind::EnumMember => Visibility::Internal,
            _ => Visibility::Public,
        };
        let id = self.out.declare(name, kind, container, visibility, range);
        // Tools read module variables such as `__unittest` out of stack frames.
        if is_hook || name == "_" || (name.starts_with("__") && kind == SymbolKind::Variable) {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
        }
        // Ansible, charmcraft and Blender read these from the source of a module.
        let is_documented = self.declared.contains_key(&(None, "DOCUMENTATION".into()));
        let is_metadata = match name {
            "EXAMPLES" | "RETURN" => is_documented,
            "ANSIBLE_METADATA" | "DOCUMENTATION" | "LIBAPI" | "LIBID" | "LIBPATCH" | "PYDEPS" | "bl_info" => {
                true
            }
            _ => false,
        };
        if is_metadata && container.is_none() {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
        }
        match name {
            "__init__" | "__new__" => self.out.mark(id, SymbolTraits::CONSTRUCTOR),
            "__init_subclass__" => self.out.mark(id, SymbolTraits::SEES_SUBCLASSES),
            _ => {}
        }
        let first = *self.declared.entry((container, name.into())).or_insert(id);
        if first != id {
            self.out.mark(first, SymbolTraits::REASSIGNED);
            self.out.mark(id, SymbolTraits::REASSIGNED);
        }
        if container.is_none() {
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(
                name,
                expr,
                if visibility == Visibility::Public { Exposure::Open } else { Exposure::Hidden },
            );
        }
        id
    }

    pub(super) fn function(&mut self, function: &ast::StmtFunctionDef) {
        let outer = (self.out.owner, self.out.deferred, self.place);
        let id = self.container().map(|container| {
            let kind = match container {
                _ if self.is_test && function.name.starts_with("test") => SymbolKind::Test,
                Some(_) => SymbolKind::Method,
                None => SymbolKind::Function,
            };
            self.declare(&function.name, kind, container, Some(span(function)))
        });
        self.out.owner = id.or_else(|| self.unnamed_function(function)).or(outer.0);
        if self.place == Position::Module {
            self.note_handler(function);
        }
        let decorators = self.decorate(id, &function.decorator_list);
        let is_decorated_by =
            |name| function.decorator_list.iter().any(|it| last_name(&it.expression) == Some(name));
        let is_decorated = !function.decorator_list.is_empty();
        if self.is_test || is_decorated {
            self.mention_parameters(&function.parameters);
        }

        // A decorator may read the annotations, as FastAPI and Typer do.
        let in_signature = if is_decorated { Usage::Reflected } else { Usage::Signature };
        let mut scope = Scope::of_body(&function.body);
        let has_receiver = !is_decorated_by("staticmethod")
            && function.parameters.iter().next().is_some_and(|it| !it.is_variadic());
        let receiver = match self.place {
            Position::Class(class) if has_receiver => Some(self.out.expr(Expr::This(class))),
            _ => None,
        };
        self.out.enter_function(if receiver.is_some() && !is_decorated_by("classmethod") {
            Receives::First
        } else {
            Receives::Nothing
        });
        self.parameters(&function.parameters, receiver, &mut scope, in_signature);
        // An object of a class that is no symbol stands for its base.
        if let Position::LocalClass(base) = self.place
            && let Some(&first) = self.out.params().first()
        {
            self.out.assign(first, base, 0);
        }
        function.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        if let Some(returns) = &function.returns {
            let value = self.annotation(returns, in_signature);
            self.out.declare_result(value);
            id.into_iter().for_each(|id| self.out.yields(id, value));
        }

        // The wrapper that a decorator returns runs later; any other inner function may run now.
        let is_wrapper = function.parameters.vararg.is_some() || is_decorated_by("wraps");
        self.out.deferred = id.is_none() && (outer.1 || is_wrapper);
        self.place = Position::Function;
        self.scopes.push(scope);
        self.visit_body(&function.body);
        self.leave_scope();
        let code = self.out.leave_function();
        id.into_iter().for_each(|id| self.outline_function(id, function, outer.2));
        let code = self.decorated(code, function, &decorators, receiver.is_some());
        let is_stub =
            matches!(&function.body[..], [.., Stmt::Expr(last)] if last.value.is_ellipsis_literal_expr());
        (self.out.owner, self.out.deferred, self.place) = outer;
        match id {
            Some(_) if is_stub => {}
            Some(id) if ACCESSORS.iter().any(|it| is_decorated_by(it)) => {
                self.out.define_accessor(id, code, is_decorated_by("setter"))
            }
            Some(id) => self.out.define(id, code),
            None => self.store_name(&function.name, code, self.at(function)),
        }
    }

    /// Declares a function inside another, if nothing there can get at it.
    fn unnamed_function(&mut self, function: &ast::StmtFunctionDef) -> Option<DeclarationId> {
        let around = self.out.declaration(self.out.owner?).extent;
        let text = &self.out.text[around.start as usize..around.end as usize];
        let is_unnamed = self.place == Position::Function
            && !self.is_test
            && function.decorator_list.is_empty()
            && self.out.stands_once(&function.name, around.start..around.end)
            && !["locals", "vars(", "eval(", "exec(", "frame"].iter().any(|it| text.contains(it));
        is_unnamed.then(|| self.out.declare_unnamed(&function.name, SymbolKind::Function, span(function)))
    }

    /// What a function's name holds. Most decorators put something else there, which calls the function.
    fn decorated(
        &mut self,
        code: ExprId,
        function: &ast::StmtFunctionDef,
        decorators: &[ExprId],
        is_method: bool,
    ) -> ExprId {
        let mut value = code;
        for (decorator, &expr) in function.decorator_list.iter().zip(decorators).rev() {
            if !last_name(&decorator.expression)
                .is_some_and(|it| TRANSPARENT.contains(&it) || ACCESSORS.contains(&it))
            {
                // A wrapper passes a method its receiver as one more argument, which moves the others.
                let given = if is_method { self.out.expr(Expr::Perhaps(value)) } else { value };
                let wrapper = self.out.apply(expr, Arguments::from_iter([given]), self.at(decorator));
                if is_method {
                    self.out.refer(code, Usage::Wrapped(expr), self.at(decorator));
                    self.out.refer(wrapper, Usage::Bound, self.at(decorator));
                }
                value = self.out.place_with(value);
                self.out.assign(value, wrapper, 0);
            }
        }
        value
    }

    /// Lowers defaults and annotations where the function stands, and binds the names in `scope`.
    pub(super) fn parameters(
        &mut self,
        parameters: &ast::Parameters,
        mut receiver: Option<ExprId>,
        scope: &mut Scope,
        usage: Usage,
    ) {
        for parameter in parameters {
            let default = parameter.default().map_or(ExprId::PLAIN, |it| self.follow(it));
            let declared = parameter.annotation().map_or(ExprId::UNKNOWN, |it| self.annotation(it, usage));
            let value = receiver.take().unwrap_or_else(|| {
                let place = self.out.param(parameter.name(), parameter.is_variadic());
                self.out.assign(place, default, 0);
                [default, declared].into_iter().for_each(|it| self.out.show_in_signature(it));
                let known =
                    if self.out.is_nameless(default) { declared } else { self.out.either(declared, default) };
                let value = self.out.annotated(known, place);
                if parameter.is_variadic() { self.out.collection([value]) } else { value }
            });
            scope.bind_parameter(parameter.name(), value);
        }
    }

    fn decorate(&mut self, id: Owner, decorators: &[ast::Decorator]) -> Vec<ExprId> {
        let mut exprs = Vec::new();
        for decorator in decorators {
            let call = decorator.expression.as_call_expr();
            let keyword =
                |name| call.and_then(|call| call.arguments.find_keyword(name)).map(|found| &found.value);
            let expr = self.lower(&decorator.expression);
            self.out.call(expr, self.at(decorator));
            exprs.push(expr);
            let Some(id) = id else { continue };
            match last_name(&decorator.expression) {
                Some("setter" | "getter" | "deleter") if call.is_none() => continue,
                // Subclasses cannot be instantiated without it, whether or not anyone calls it.
                Some("abstractmethod" | "abstractproperty") => {
                    self.out.mark(id, SymbolTraits::WITH_OWNER | SymbolTraits::ABSTRACT)
                }
                Some("deprecated") => self.out.mark(id, SymbolTraits::DEPRECATED),
                _ => {}
            }
            let alias = keyword("name")
                .and_then(PyExpr::as_string_literal_expr)
                .map(|name| name.value.to_str().into());
            let automatic = keyword("autouse").is_some_and(|value| boolean(value) != Some(false));
            self.out.declaration(id).decorators.push(Decorator { expr, alias, automatic });
        }
        exprs
    }

    pub(super) fn class(&mut self, class: &ast::StmtClassDef) {
        let outer = (self.out.owner, self.place);
        let is_enum = class
            .bases()
            .iter()
            .filter_map(last_name)
            .any(|base| base.ends_with("Enum") || base.ends_with("Flag"));
        let kind = if is_enum { SymbolKind::Enum } else { SymbolKind::Class };
        let id =
            self.container().map(|container| self.declare(&class.name, kind, container, Some(span(class))));
        self.out.owner = id.or(outer.0);
        self.decorate(id, &class.decorator_list);
        class.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));

        let bases = class.bases().iter().map(|base| (base, Some(Relation::Extends)));
        let keywords = class.keywords().iter().map(|keyword| {
            let is_metaclass = keyword.arg.as_ref().is_some_and(|name| name == "metaclass");
            (&keyword.value, is_metaclass.then_some(Relation::Metaclass))
        });
        let mut local_value = ExprId::UNKNOWN;
        for (base, relation) in bases.chain(keywords) {
            let generic = base.as_subscript_expr();
            generic.into_iter().for_each(|generic| _ = self.annotation(&generic.slice, Usage::Reflected));
            let expr = self.lower(generic.map_or(base, |generic| &generic.value));
            generic.into_iter().for_each(|generic| self.outline_types(expr, generic));
            match (id, relation) {
                (Some(id), Some(relation)) => {
                    self.out.declaration(id).supertypes.push(Supertype { expr, relation })
                }
                // A local class is not followed, and may join its bases to ones from outside.
                (None, _) if class.bases().len() > 1 => {
                    let builder = self.class_builder();
                    self.out.refer(expr, Usage::Argument(builder), self.at(base));
                    self.out.apply(builder, Arguments::from_iter([expr]), self.at(base));
                }
                (None, Some(Relation::Extends)) => {
                    self.out.refer(expr, Usage::Extended, self.at(base));
                    let made = self.out.expr(Expr::Perhaps(expr));
                    local_value = self.out.typed(ExprId::UNKNOWN, made);
                }
                _ => self.out.refer(expr, Usage::Escapes, self.at(base)),
            }
        }

        self.place = id.map_or(Position::LocalClass(local_value), Position::Class);
        self.visit_body(&class.body);
        (self.out.owner, self.place) = outer;
        self.outline_class(id, class);
        if id.is_none() {
            self.store_name(&class.name, local_value, self.at(class));
        }
        let has_new = |id: &DeclarationId| self.declared.contains_key(&(Some(*id), "__new__".into()));
        if let Some(id) = id.filter(|id| class.bases().iter().any(is_protocol) || has_new(id)) {
            self.require_members(id, class);
        }
    }

    /// Any class may satisfy a protocol, or be what `__new__` returns, so each member with one of these names
    /// is needed.
    fn require_members(&mut self, protocol: DeclarationId, class: &ast::StmtClassDef) {
        let outer = self.out.owner.replace(protocol);
        for statement in &class.body {
            let name = match statement {
                Stmt::FunctionDef(method) => Some(method.name.as_str()),
                Stmt::AnnAssign(field) => last_name(&field.target),
                _ => None,
            };
            name.into_iter().for_each(|name| _ = self.out.member(ExprId::UNKNOWN, name, self.at(statement)));
        }
        self.out.owner = outer;
    }

    pub(super) fn type_alias(&mut self, alias: &ast::StmtTypeAlias) {
        let outer = self.out.owner;
        if let (Some(container), Some(name)) = (self.container(), last_name(&alias.name)) {
            self.out.owner = Some(self.declare(name, SymbolKind::Type, container, Some(span(alias))));
        }
        alias.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        self.annotation(&alias.value, Usage::Reflected);
        self.out.owner = outer;
    }

    pub(super) fn assignment(
        &mut self,
        statement: &Stmt,
        targets: &[PyExpr],
        annotation: Option<&PyExpr>,
        value: Option<&PyExpr>,
    ) {
        match (self.container(), targets) {
            (Some(None), [target]) if is_name(target, "__all__") => {
                value.into_iter().for_each(|it| self.list_names(it))
            }
            (Some(container), [PyExpr::Name(name)]) if !self.in_main_guard => {
                self.variable(&name.id, container, span(statement), annotation, value);
            }
            _ => {
                let declared = annotation.map_or(ExprId::UNKNOWN, |it| self.annotation(it, Usage::Signature));
                let mark = self.out.ir.computed_imports.len();
                let name = targets.first().and_then(last_name).unwrap_or_default();
                let expr = value.map_or(ExprId::PLAIN, |value| self.lower_named(name, value, Self::lower));
                if let ([target], Some(value)) = (targets, value) {
                    self.hold_computed_name(target, value, mark);
                }
                let expr = if self.out.is_nameless(expr) { self.out.annotated(declared, expr) } else { expr };
                for target in targets {
                    self.store(target, expr);
                    if let (Some(local), Some(value)) = (self.local(target), value) {
                        local.affixes = affixes(value).filter(|_| local.bindings == 1).unwrap_or_default();
                        self.note_choice(target, value);
                    }
                }
            }
        }
    }

    fn variable(
        &mut self,
        name: &str,
        container: Owner,
        range: Range<u32>,
        annotation: Option<&PyExpr>,
        value: Option<&PyExpr>,
    ) {
        let is_constant = !name.contains(char::is_lowercase);
        let is_alias = annotation.and_then(last_name) == Some("TypeAlias");
        let is_reserved = name.starts_with("__") || name.starts_with('_') && name.ends_with('_');
        let kind = match container.map(|class| self.out.declaration(class).kind) {
            Some(SymbolKind::Enum) if value.is_some() && !is_reserved => SymbolKind::EnumMember,
            // An annotation in a class may declare a field, whatever the spelling of its name.
            Some(_) if !is_constant || annotation.is_some() => SymbolKind::Field,
            _ if is_alias => SymbolKind::Type,
            _ if is_constant => SymbolKind::Constant,
            _ => SymbolKind::Variable,
        };
        let offset = range.start;
        let id = self.declare(name, kind, container, Some(range));
        // `_conforms: type[Protocol] = Class` does its work by being type-checked.
        let makes_a_class = |it| last_name(it).is_some_and(|name| name.starts_with(char::is_uppercase));
        if kind == SymbolKind::Variable
            && name.starts_with('_')
            && annotation.zip(value).is_some_and(|(declared, value)| {
                makes_a_class(value) && last_name(declared) != last_name(value)
            })
        {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
        }
        let is_literal = value.is_some_and(PyExpr::is_literal_expr);
        if kind == SymbolKind::Field
            && is_literal
            && annotation.is_none()
            && !name.starts_with('_')
            && !self.is_test
        {
            self.out.mark_spare(id);
        }
        let outer = self.out.owner.replace(id);
        let first = self.out.ir.references.len();
        let declared = annotation.map_or(ExprId::UNKNOWN, |it| self.annotation(it, Usage::Reflected));
        if kind == SymbolKind::Field && annotation.is_some() {
            let named = self.out.ir.references[first..].iter().filter(|it| it.usage == Usage::Reflected);
            let (classes, own) =
                (Vec::from_iter(named.map(|it| it.expr)), self.out.expr(Expr::Declaration(id)));
            self.out.declare_inner_types(own, declared, &classes);
        }
        let expr = match value {
            Some(value) if is_alias => self.annotation(value, Usage::Reflected),
            Some(value) => self.lower_named(name, value, Self::lower),
            None => ExprId::PLAIN,
        };
        self.out.refer(
            expr,
            if container.is_some() && !name.starts_with('_') { Usage::Followed } else { Usage::Stored },
            offset,
        );
        self.pass_on_lookup(expr, offset);
        let held = self.out.annotated(declared, expr);
        container.into_iter().for_each(|_| self.out.refer(expr, Usage::Bound, offset));
        self.out.initialise(id, held);
        self.out.owner = outer;

        // Type checkers take these names to be true, whatever they are set to.
        self.out.declaration(id).flag =
            value.and_then(boolean).filter(|_| !matches!(name, "TYPE_CHECKING" | "MYPY"));
        if container.is_none() && !self.out.is_nameless(expr) {
            self.out.declaration(id).value = expr;
        } else {
            self.out.yields(id, expr);
            self.out.yields(id, declared);
        }
        if kind == SymbolKind::EnumMember && value.and_then(last_name) == Some("auto") {
            self.out.mark_earlier_members(id, SymbolTraits::ORDINAL);
        }
    }
}

fn boolean(value: &PyExpr) -> Option<bool> {
    value.as_boolean_literal_expr().map(|literal| literal.value)
}

fn is_protocol(base: &PyExpr) -> bool {
    last_name(base.as_subscript_expr().map_or(base, |generic| &generic.value)) == Some("Protocol")
}
