//! Expressions and annotations, lowered to terms.

use arrears_model::Name;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr};

use super::calls::{affixes, is_own_module, last_name};
use super::outline::items;
use super::scope::{Local, Scope};
use super::statements::is_name;
use super::{Lowering, Place};
use crate::text;
use crate::unit::{Affixes, Computed, Term, TermId, Usage};

impl Lowering<'_> {
    /// Lowers an expression whose value meets `usage`.
    pub(super) fn consume(&mut self, expression: &Expr, usage: Usage) -> TermId {
        let alternatives = match expression {
            Expr::BoolOp(either) => either.values.iter().collect(),
            Expr::If(choice) => {
                self.lower(&choice.test);
                vec![&*choice.orelse, &choice.body]
            }
            _ => {
                let term = self.lower(expression);
                self.out.refer(term, usage, self.at(expression));
                return term;
            }
        };
        let terms: Vec<_> = alternatives.into_iter().map(|it| self.consume(it, usage)).collect();
        terms.into_iter().rfold(TermId::UNKNOWN, |later, term| self.out.either(later, term))
    }

    fn collection<'e>(&mut self, items: impl Iterator<Item = &'e Expr>) -> TermId {
        let items = items.map(|item| self.consume(item, Usage::Escapes)).collect();
        self.out.holding(items)
    }

    /// Records every name that an expression reads. What becomes of its value is the caller's to say.
    pub(super) fn lower(&mut self, expression: &Expr) -> TermId {
        let offset = self.at(expression);
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.store(expression, TermId::UNKNOWN),
            Expr::Name(name) => return self.name(&name.id, offset),
            Expr::Attribute(attribute) => return self.attribute(attribute),
            Expr::Call(call) => {
                self.computed_string(expression);
                let result = self.call(call);
                return self.outline_call(result, call);
            }
            Expr::Await(awaited) => return self.lower(&awaited.value),
            Expr::Subscript(item) => return self.subscript(item),
            Expr::If(_) | Expr::BoolOp(_) => return self.consume(expression, Usage::Escapes),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                return self.collection(elts.iter());
            }
            Expr::Dict(dict) => {
                return self
                    .collection(dict.items.iter().flat_map(|item| item.key.iter().chain([&item.value])));
            }
            Expr::Starred(starred) => return self.lower(&starred.value),
            Expr::StringLiteral(string) => self.out.string(string.value.to_str(), offset),
            Expr::Named(named) => {
                let value = self.consume(&named.value, Usage::Escapes);
                // Only statements were counted as bindings.
                if let Some(local) = self.local(&named.target) {
                    local.bindings += 1;
                } else if let (Some(scope), Some(name)) = (self.scopes.last_mut(), last_name(&named.target)) {
                    scope.bind(name).bindings += 1;
                }
                self.store(&named.target, value);
                return value;
            }
            Expr::Lambda(lambda) => return self.lambda(lambda),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                return self.comprehension(generators, [Some(elt), None]);
            }
            Expr::DictComp(dict) => {
                return self.comprehension(&dict.generators, [dict.key.as_deref(), Some(&dict.value)]);
            }
            Expr::FString(string) => {
                self.computed_string(expression);
                let literals = string.value.elements().filter_map(|element| element.as_literal());
                // A fragment is no whole string, but it can still hold a command or end a path.
                for fragment in literals.filter(|it| it.value.contains(['/', '.'])) {
                    self.out.string(&fragment.value, offset);
                }
                walk_expr(self, expression);
            }
            Expr::BinOp(_) => {
                self.computed_string(expression);
                self.operands(expression);
            }
            _ => walk_expr(self, expression),
        }
        TermId::UNKNOWN
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operands(&mut self, mut expression: &Expr) {
        while let Expr::BinOp(operation) = expression {
            if operation.op == ast::Operator::Div {
                self.path_part(&operation.right);
            }
            self.visit_expr(&operation.right);
            expression = &operation.left;
        }
        self.visit_expr(expression);
    }

    /// A literal that is joined to a path is a path, even if it is one word.
    pub(super) fn path_part(&mut self, part: &Expr) {
        if let Expr::StringLiteral(literal) = part {
            self.out.string(&format!("./{}", literal.value), self.at(part));
        }
    }

    /// `"shop.plugins." + name` is a module name in the making, wherever it ends up.
    fn computed_string(&mut self, expression: &Expr) {
        let is_module_name =
            |text: &str| text.contains('.') && text.split('.').next().is_some_and(text::is_identifier);
        if let Some(ends) = affixes(expression).filter(|ends| is_module_name(&ends.prefix)) {
            self.out.import_computed(Computed::Between(ends), self.at(expression));
        }
    }

    pub(super) fn local(&mut self, expression: &Expr) -> Option<&mut Local> {
        self.local_named(expression.as_name_expr()?.id.as_str().into())
    }

    pub(super) fn is_local(&mut self, expression: &Expr) -> bool {
        self.local(expression).is_some()
    }

    fn local_named(&mut self, name: Name) -> Option<&mut Local> {
        let scope = self
            .scopes
            .iter_mut()
            .rev()
            .find(|it| it.locals.contains_key(&name) || it.shared.contains(&name))?;
        scope.locals.get_mut(&name)
    }

    pub(super) fn name(&mut self, text: &str, offset: u32) -> TermId {
        let name = Name::from(text);
        if let Some(local) = self.local_named(name) {
            local.read_early |= local.value == TermId::UNKNOWN;
            let (value, is_rebound) = (local.value, local.bindings > 1);
            return if is_rebound { self.out.term(Term::Perhaps(value)) } else { value };
        }
        self.list_is_computed |= text == "__all__";
        if text == "__path__" {
            let module = self.out.term(Term::Module);
            self.out.refer(module, Usage::Submodules, offset);
        }
        if let Place::Class(class) = self.place
            && let Some(&member) = self.declared.get(&(Some(class), name))
            // In `limit = limit`, the right side is still the module's.
            && Some(member) != self.out.owner
        {
            // An annotation or a comprehension here may mean the module's name instead.
            self.out.read(Term::Scoped(name), offset);
            return self.out.read(Term::Declaration(member), offset);
        }
        self.out.read(Term::Scoped(name), offset)
    }

    fn attribute(&mut self, attribute: &ast::ExprAttribute) -> TermId {
        let object = self.lower(&attribute.value);
        let offset = self.at(&attribute.attr);
        match attribute.attr.as_str() {
            "__class__" => return object,
            "__subclasses__" => self.out.refer(object, Usage::Subclasses, offset),
            "__path__" => self.out.refer(object, Usage::Submodules, offset),
            // An instance's own dictionary holds no methods.
            "__dict__" if !is_name(&attribute.value, "self") => {
                self.out.refer(object, Usage::Computed(Affixes::default()), offset);
            }
            // `_Cart__total` is how `__total` is spelled from outside its class.
            name if name.starts_with('_') && !name.ends_with("__") => {
                if let Some(at) = name[1..].find("__").filter(|&at| at > 0) {
                    self.out.member(TermId::UNKNOWN, &name[at + 1..], offset);
                }
            }
            _ => {}
        }
        self.out.member(object, &attribute.attr, offset)
    }

    fn subscript(&mut self, item: &ast::ExprSubscript) -> TermId {
        if is_own_module(&item.value, &item.slice) {
            self.lower(&item.value);
            return self.out.term(Term::Module);
        }
        if item.value.is_call_expr() && last_name(&item.value) == Some("globals") {
            let module = self.out.term(Term::Module);
            return self.select(module, &item.slice);
        }
        let whole = self.consume(&item.value, Usage::Escapes);
        if last_name(&item.value).is_some_and(|name| name.starts_with(char::is_uppercase)) {
            self.outline_types(whole, item);
        }
        self.visit_expr(&item.slice);
        self.out.term(Term::Item(whole))
    }

    /// Whoever gets a function can get what it returns.
    fn lambda(&mut self, lambda: &ast::ExprLambda) -> TermId {
        let mut scope = Scope::default();
        lambda
            .parameters
            .iter()
            .for_each(|parameters| self.parameters(parameters, &mut scope, Usage::Signature));
        let outer = (self.out.deferred, self.place);
        self.out.deferred |= self.place != Place::Function;
        self.place = Place::Function;
        self.scopes.push(scope);
        let result = self.collection(std::iter::once(&*lambda.body));
        self.scopes.pop();
        (self.out.deferred, self.place) = outer;
        result
    }

    fn comprehension(&mut self, generators: &[ast::Comprehension], results: [Option<&Expr>; 2]) -> TermId {
        let depth = self.scopes.len();
        for generator in generators {
            let item = self.item_of(&generator.iter);
            let mut scope = Scope::default();
            scope.bind_target(&generator.target);
            self.scopes.push(scope);
            self.store(&generator.target, item);
            generator.ifs.iter().for_each(|condition| self.visit_expr(condition));
        }
        let made = self.collection(results.into_iter().flatten());
        self.scopes.truncate(depth);
        made
    }

    pub(super) fn item_of(&mut self, collection: &Expr) -> TermId {
        let whole = self.consume(collection, Usage::Escapes);
        self.out.term(Term::Item(whole))
    }

    /// Reads the types in an annotation, and returns a value of the main one.
    pub(super) fn annotation(&mut self, annotation: &Expr, usage: Usage) -> TermId {
        match annotation {
            Expr::Name(_) | Expr::Attribute(_) => {
                let named = self.lower(annotation);
                self.out.refer(named, usage, self.at(annotation));
                self.out.term(Term::Instance(named))
            }
            Expr::StringLiteral(quoted) => {
                let (text, offset) = (quoted.value.to_str(), self.at(quoted));
                let Ok(parsed) = ruff_python_parser::parse_expression(text.trim()) else {
                    self.read_words(text, offset);
                    return TermId::UNKNOWN;
                };
                // A library may resolve the name elsewhere, as SQLAlchemy does with `Mapped["Order"]`.
                if usage == Usage::Reflected && matches!(self.place, Place::Class(_)) {
                    self.out.string(text, offset);
                }
                let outer = self.anchor.replace(offset);
                let value = self.annotation(parsed.expr(), usage);
                self.anchor = outer;
                value
            }
            Expr::BinOp(union) => {
                let right = self.annotation(&union.right, usage);
                let left = self.annotation(&union.left, usage);
                self.out.either(left, right)
            }
            Expr::Subscript(generic) => {
                let outer = self.annotation(&generic.value, usage);
                if let Term::Instance(named) = self.out.unit.term(outer) {
                    self.outline_types(named, generic);
                }
                let arguments = items(&generic.slice);
                let constructor = last_name(&generic.value).unwrap_or_default();
                let mut first = TermId::UNKNOWN;
                for (position, argument) in arguments.iter().enumerate() {
                    if constructor == "Literal" || (constructor == "Annotated" && position > 0) {
                        self.visit_expr(argument);
                    } else if position == 0 {
                        first = self.annotation(argument, usage);
                    } else {
                        self.annotation(argument, usage);
                    }
                }
                if matches!(constructor, "Optional" | "Annotated" | "Final" | "ClassVar" | "type" | "Type") {
                    first
                } else {
                    outer
                }
            }
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().for_each(|item| _ = self.annotation(item, usage));
                TermId::UNKNOWN
            }
            _ => {
                self.visit_expr(annotation);
                TermId::UNKNOWN
            }
        }
    }
}
