//! Functions, classes and assignments: the statements that can make symbols.

use std::ops::Range;

use arrears_model::{Name, SymbolKind, SymbolTraits, Visibility};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};
use ruff_text_size::Ranged;

use super::outline::span;
use super::scope::Scope;
use super::syntax::{affixes, is_name, last_name};
use super::{Lowering, Position};
use arrears_ir::text;
use arrears_ir::{DeclarationId, Decorator, Exposure, Expr, ExprId, Owner, Relation, Supertype, Usage};

const PLAIN_TYPES: &[&str] = &[
    "Dict", "List", "None", "Optional", "Path", "Sequence", "Set", "Tuple", "Union", "bool", "bytes", "dict",
    "float", "int", "list", "set", "str", "tuple",
];

impl Lowering<'_> {
    /// The container that a binding here would have, if it makes a symbol at all.
    fn container(&self) -> Option<Owner> {
        match self.place {
            Position::Module => Some(None),
            Position::Class(class) => Some(Some(class)),
            Position::Function | Position::LocalClass => None,
        }
    }

    fn declare(
        &mut self,
        name: &str,
        kind: SymbolKind,
        container: Owner,
        range: Option<Range<u32>>,
    ) -> DeclarationId {
        let is_hook = name.starts_with("__") && name.ends_with("__");
        let visibility = match name.as_bytes() {
            [b'_', b'_', ..] if !is_hook && container.is_some() => Visibility::Private,
            [b'_', ..] => Visibility::Internal,
            _ => Visibility::Public,
        };
        let id = self.out.declare(name, kind, container, visibility, range);
        // Tools read module variables such as `__unittest` out of stack frames.
        if is_hook || name == "_" || (name.starts_with("__") && kind == SymbolKind::Variable) {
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
        self.out.owner = id.or(outer.0);
        self.decorate(id, &function.decorator_list);
        let is_decorated_by =
            |name| function.decorator_list.iter().any(|it| last_name(&it.expression) == Some(name));
        let is_decorated = !function.decorator_list.is_empty();
        if self.is_test || is_decorated {
            self.mention_parameters(&function.parameters);
        }

        // A decorator may read the annotations, as FastAPI and Typer do.
        let in_signature = if is_decorated { Usage::Reflected } else { Usage::Signature };
        let mut scope = Scope::of_body(&function.body);
        self.parameters(&function.parameters, &mut scope, in_signature);
        if let (Position::Class(class), Some(first)) = (self.place, function.parameters.iter().next())
            && !is_decorated_by("staticmethod")
            && !first.is_variadic()
            && let Some(receiver) = scope.locals.get_mut(&Name::from(first.name().as_str()))
        {
            receiver.value = self.out.expr(Expr::This(class));
        }
        function.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        if let Some(returns) = &function.returns {
            let value = self.annotation(returns, in_signature);
            id.into_iter().for_each(|id| self.out.yields(id, value));
        }

        // The wrapper that a decorator returns runs later; any other inner function may run now.
        let is_wrapper = function.parameters.vararg.is_some() || is_decorated_by("wraps");
        self.out.deferred = id.is_none() && (outer.1 || is_wrapper);
        self.place = Position::Function;
        self.scopes.push(scope);
        self.visit_body(&function.body);
        self.scopes.pop();
        id.into_iter().for_each(|id| self.outline_function(id, function, outer.2));
        (self.out.owner, self.out.deferred, self.place) = outer;
    }

    /// Lowers defaults and annotations where the function stands, and binds the names in `scope`.
    pub(super) fn parameters(&mut self, parameters: &ast::Parameters, scope: &mut Scope, usage: Usage) {
        for parameter in parameters {
            let default = parameter.default().map_or(ExprId::UNKNOWN, |it| self.consume(it, Usage::Escapes));
            let declared = parameter.annotation().map_or(ExprId::UNKNOWN, |it| self.annotation(it, usage));
            scope.bind(parameter.name()).value = self.passed(parameter.annotation(), declared, default);
        }
    }

    /// What a caller gives. Under some annotations, that is no object of ours.
    fn passed(&mut self, annotation: Option<&PyExpr>, declared: ExprId, default: ExprId) -> ExprId {
        let is_plain = |it: &PyExpr| {
            text::identifiers(&self.out.text[it.range()]).all(|name| PLAIN_TYPES.contains(&name))
        };
        if annotation.is_some_and(is_plain) { declared } else { self.out.passed(declared, default) }
    }

    fn decorate(&mut self, id: Owner, decorators: &[ast::Decorator]) {
        for decorator in decorators {
            let call = decorator.expression.as_call_expr();
            let keyword =
                |name| call.and_then(|call| call.arguments.find_keyword(name)).map(|found| &found.value);
            let expr = self.lower(&decorator.expression);
            self.out.call(expr, self.at(decorator));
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
                }
                _ => self.out.refer(expr, Usage::Escapes, self.at(base)),
            }
        }

        self.place = id.map_or(Position::LocalClass, Position::Class);
        self.visit_body(&class.body);
        (self.out.owner, self.place) = outer;
        self.outline_class(id, class);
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
                let expr = value.map_or(ExprId::UNKNOWN, |value| self.lower(value));
                for target in targets {
                    self.store(target, if expr == ExprId::UNKNOWN { declared } else { expr });
                    if let (Some(local), Some(value)) = (self.local(target), value) {
                        local.affixes = affixes(value).filter(|_| local.bindings == 1).unwrap_or_default();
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
        let kind = match container.map(|class| self.out.declaration(class).kind) {
            Some(SymbolKind::Enum) if value.is_some() && !name.starts_with('_') => SymbolKind::EnumMember,
            // An annotation in a class may declare a field, whatever the spelling of its name.
            Some(_) if !is_constant || annotation.is_some() => SymbolKind::Field,
            _ if is_alias => SymbolKind::Type,
            _ if is_constant => SymbolKind::Constant,
            _ => SymbolKind::Variable,
        };
        let offset = range.start;
        let id = self.declare(name, kind, container, Some(range));
        let outer = self.out.owner.replace(id);
        let declared = annotation.map_or(ExprId::UNKNOWN, |it| self.annotation(it, Usage::Reflected));
        let expr = match value {
            Some(value) if is_alias => self.annotation(value, Usage::Reflected),
            Some(value) => self.lower(value),
            None => ExprId::UNKNOWN,
        };
        let usage = if container.is_some() {
            Usage::AssignedTo(self.out.expr(Expr::Declaration(id)))
        } else {
            Usage::Stored
        };
        self.out.refer(expr, usage, offset);
        self.out.owner = outer;

        // Type checkers take these names to be true, whatever they are set to.
        self.out.declaration(id).flag =
            value.and_then(boolean).filter(|_| !matches!(name, "TYPE_CHECKING" | "MYPY"));
        if container.is_none() && expr != ExprId::UNKNOWN {
            self.out.declaration(id).value = expr;
        } else {
            self.out.yields(id, expr);
            // A dataclass or a model takes it as an argument.
            let is_passed = kind == SymbolKind::Field && annotation.is_some();
            let declared =
                if is_passed { self.passed(annotation, declared, ExprId::UNKNOWN) } else { declared };
            self.out.yields(id, declared);
        }
        if kind == SymbolKind::EnumMember && value.and_then(last_name) == Some("auto") {
            self.out.mark_earlier_members(id, SymbolTraits::ORDINAL);
        }
    }

    /// Assigns a value to a target that makes no symbol worth reporting.
    pub(super) fn store(&mut self, target: &PyExpr, value: ExprId) {
        let offset = self.at(target);
        match target {
            PyExpr::Name(name) => self.store_name(target, &name.id, value),
            PyExpr::Attribute(attribute) => {
                let object = self.lower(&attribute.value);
                let member = self.out.member(object, &attribute.attr, offset);
                self.out.refer(member, Usage::Write, offset);
                self.out.refer(value, Usage::AssignedTo(member), offset);
                match self.out.ir.expr(object) {
                    Expr::This(class) => self.field(class, &attribute.attr, value),
                    _ => self.out.effect(),
                }
            }
            PyExpr::Subscript(item) => {
                let collection = self.lower(&item.value);
                self.visit_expr(&item.slice);
                self.fill(&item.value, collection, value);
                self.out.refer(value, Usage::Escapes, offset);
                self.out.effect();
            }
            PyExpr::Tuple(ast::ExprTuple { elts, .. }) | PyExpr::List(ast::ExprList { elts, .. }) => {
                self.out.refer(value, Usage::Escapes, offset);
                let part = self.out.expr(Expr::Item(value));
                elts.iter().for_each(|item| self.store(item, part));
            }
            PyExpr::Starred(starred) => self.store(&starred.value, ExprId::UNKNOWN),
            _ => self.visit_expr(target),
        }
    }

    fn store_name(&mut self, target: &PyExpr, name: &str, value: ExprId) {
        let perhaps = self.out.expr(Expr::Perhaps(value));
        let in_class = self.place == Position::LocalClass;
        if let Some(&mut known) = self.local(target).filter(|_| !in_class) {
            let held = if known.bindings == 1 { value } else { self.out.either(value, known.value) };
            self.local(target).into_iter().for_each(|local| local.value = held);
            if known.bindings == 1 && !known.read_early {
                return;
            }
        } else if let Some(container) = self.container() {
            // A loop variable, one of several targets, or a script's own state.
            let id = self.declare(name, SymbolKind::Variable, container, None);
            self.out.mark(id, SymbolTraits::WITH_OWNER);
            self.out.declaration(id).value = perhaps;
        } else if !in_class {
            let variable = self.out.read(Expr::Scoped(name.into()), self.at(target));
            self.out.refer(value, Usage::AssignedTo(variable), self.at(target));
            self.rebound.insert(name.into());
            self.out.effect();
        }
        self.out.refer(value, Usage::Escapes, self.at(target));
    }

    /// The field or the module's variable that an expression names, if this file has declared it.
    fn variable_named(&self, expr: ExprId) -> Option<DeclarationId> {
        let key = match self.out.ir.expr(expr) {
            Expr::Scoped(name) => (None, name),
            Expr::Member(object, name) if let Expr::This(class) = self.out.ir.expr(object) => {
                (Some(class), name)
            }
            _ => return None,
        };
        let kinds = [SymbolKind::Constant, SymbolKind::Variable, SymbolKind::Field];
        self.declared.get(&key).copied().filter(|&id| kinds.contains(&self.out.ir.declaration(id).kind))
    }

    /// The receiver of a method, if it may be a plain collection.
    pub(super) fn collection_of(&self, method: ExprId) -> Option<ExprId> {
        let Expr::Member(whole, _) = self.out.ir.expr(method) else { return None };
        let value = self.variable_named(whole).map_or(whole, |id| self.out.ir.declaration(id).value);
        self.out.may_collect(value).then_some(whole)
    }

    /// Notes that an item is put into `collection`, which has been lowered to `whole`.
    pub(super) fn fill(&mut self, collection: &PyExpr, whole: ExprId, item: ExprId) {
        if self.is_local(collection) {
            let filled = self.out.filled(whole, vec![item]);
            self.local(collection).into_iter().for_each(|local| local.value = filled);
        } else if let Some(id) = self.variable_named(whole) {
            let known = self.out.declaration(id).value;
            self.out.declaration(id).value = self.out.filled(known, vec![item]);
        }
    }

    /// `self.name = value` declares a field, unless the class already has that name.
    fn field(&mut self, class: DeclarationId, name: &str, value: ExprId) {
        self.out.changes_this();
        let known = self.declared.get(&(Some(class), Name::from(name))).copied();
        let id = known.unwrap_or_else(|| self.declare(name, SymbolKind::Field, Some(class), None));
        self.out.yields(id, value);
    }
}

fn boolean(value: &PyExpr) -> Option<bool> {
    value.as_boolean_literal_expr().map(|literal| literal.value)
}

fn is_protocol(base: &PyExpr) -> bool {
    last_name(base.as_subscript_expr().map_or(base, |generic| &generic.value)) == Some("Protocol")
}
