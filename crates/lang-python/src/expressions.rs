//! Expressions and annotations, lowered to expressions.

use arrears_model::Name;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr as PyExpr};
use ruff_text_size::Ranged;

use super::outline::items;
use super::scope::{Local, Scope};
use super::syntax::is_name;
use super::syntax::{is_own_module, last_name};
use super::{Lowering, Position};
use arrears_ir::{Affixes, Expr, ExprId, Reached, Receives, Usage, text};

const SEQUENCES: &[&str] =
    &["Collection", "Iterable", "Iterator", "List", "Sequence", "Set", "deque", "frozenset", "list", "set"];
const MAPPINGS: &[&str] = &["Dict", "Mapping", "MutableMapping", "defaultdict", "dict"];
/// They make a type of the types in their brackets, and do nothing else with them.
const TYPE_FORMS: &[&str] = &[
    "Callable", "Dict", "Iterable", "List", "Mapping", "Optional", "Sequence", "Tuple", "Type", "Union",
    "dict", "list", "set", "tuple", "type",
];

impl Lowering<'_> {
    /// Lowers an expression whose value meets `usage`.
    pub(super) fn consume(&mut self, expression: &PyExpr, usage: Usage) -> ExprId {
        let alternatives = match expression {
            PyExpr::BoolOp(either) => either.values.iter().collect(),
            PyExpr::If(choice) => {
                self.lower(&choice.test);
                vec![&*choice.orelse, &choice.body]
            }
            _ => {
                let expr = self.lower(expression);
                self.out.refer(expr, usage, self.at(expression));
                if self.looked_at != Some(expression.range()) {
                    self.pass_on_lookup(expr, self.at(expression));
                }
                return expr;
            }
        };
        let is_looked_at = self.looked_at == Some(expression.range());
        let lower = |it| if is_looked_at { self.look_at(it) } else { self.consume(it, usage) };
        let exprs: Vec<_> = alternatives.into_iter().map(lower).collect();
        exprs.into_iter().rev().reduce(|later, expr| self.out.either(later, expr)).unwrap_or(ExprId::UNKNOWN)
    }

    /// Lowers an expression whose value is only compared, tested or printed.
    pub(super) fn look_at(&mut self, expression: &PyExpr) -> ExprId {
        let outer = self.looked_at.replace(expression.range());
        let value = self.follow(expression);
        self.looked_at = outer;
        value
    }

    /// Lowers an expression whose value the caller puts somewhere.
    pub(super) fn follow(&mut self, expression: &PyExpr) -> ExprId {
        self.consume(expression, Usage::Followed)
    }

    fn collection<'e>(&mut self, items: impl Iterator<Item = &'e PyExpr>) -> ExprId {
        let items = Vec::from_iter(items.map(|item| self.follow(item)));
        self.out.collection(items)
    }

    /// Records every name that an expression reads. What becomes of its value is the caller's to say.
    pub(super) fn lower(&mut self, expression: &PyExpr) -> ExprId {
        let offset = self.at(expression);
        match expression {
            PyExpr::Name(name) if name.ctx.is_store() => self.store(expression, ExprId::UNKNOWN),
            PyExpr::Name(name) => return self.name(&name.id, offset),
            PyExpr::Attribute(attribute) => return self.attribute(attribute),
            PyExpr::Call(call) => {
                self.computed_string(expression);
                let result = self.call(call);
                return self.outline_call(result, call);
            }
            PyExpr::Await(awaited) => return self.lower(&awaited.value),
            PyExpr::Subscript(item) => return self.subscript(item),
            PyExpr::If(_) | PyExpr::BoolOp(_) => return self.follow(expression),
            PyExpr::List(ast::ExprList { elts, .. })
            | PyExpr::Tuple(ast::ExprTuple { elts, .. })
            | PyExpr::Set(ast::ExprSet { elts, .. }) => {
                return self.collection(elts.iter());
            }
            PyExpr::Dict(dict) => {
                let mut items = Vec::new();
                for item in &dict.items {
                    items.extend(item.key.as_ref().map(|key| self.follow(key)));
                    let key = item.key.as_ref().and_then(PyExpr::as_string_literal_expr);
                    items.push(if let Some(key) = key {
                        self.lower_named(key.value.to_str(), &item.value, Self::follow)
                    } else if item.key.is_some() {
                        self.follow(&item.value)
                    } else {
                        self.item_of(&item.value)
                    });
                }
                return self.out.collection(items);
            }
            PyExpr::Starred(starred) => {
                let whole = self.lower(&starred.value);
                self.out.refer(whole, Usage::Followed, offset);
                return self.out.item(whole);
            }
            PyExpr::Yield(ast::ExprYield { value, .. }) => {
                let item = value.as_ref().map_or(ExprId::PLAIN, |it| self.follow(it));
                return self.out.generate(item, offset);
            }
            PyExpr::YieldFrom(ast::ExprYieldFrom { value, .. }) => {
                let item = self.item_of(value);
                return self.out.generate(item, offset);
            }
            PyExpr::StringLiteral(string) => self.string(string.value.to_str(), offset),
            PyExpr::BooleanLiteral(_)
            | PyExpr::BytesLiteral(_)
            | PyExpr::EllipsisLiteral(_)
            | PyExpr::NoneLiteral(_)
            | PyExpr::NumberLiteral(_) => {}
            PyExpr::Compare(compare) => self.compare(compare),
            PyExpr::UnaryOp(unary) if unary.op == ast::UnaryOp::Not => _ = self.look_at(&unary.operand),
            PyExpr::UnaryOp(unary) => {
                let operand = self.follow(&unary.operand);
                return if operand == ExprId::PLAIN {
                    operand
                } else {
                    self.out.typed(ExprId::UNKNOWN, operand)
                };
            }
            PyExpr::Named(named) => {
                // In a loop, the name may have been read before we knew of this binding.
                let value =
                    self.consume(&named.value, if self.loops > 0 { Usage::Escapes } else { Usage::Followed });
                // Only statements were counted as bindings.
                if let Some(local) = self.local(&named.target) {
                    local.bindings += 1;
                } else if let (Some(scope), Some(name)) = (self.scopes.last_mut(), last_name(&named.target)) {
                    scope.bind(name).bindings += 1;
                }
                if self.scopes.last().is_some_and(|it| it.is_comprehension) {
                    self.out.refer(value, Usage::Escapes, offset);
                }
                self.store(&named.target, value);
                return value;
            }
            PyExpr::Lambda(lambda) => return self.lambda(lambda),
            PyExpr::ListComp(ast::ExprListComp { elt, generators, .. })
            | PyExpr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | PyExpr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                return self.comprehension(generators, [Some(elt), None]);
            }
            PyExpr::DictComp(dict) => {
                return self.comprehension(&dict.generators, [dict.key.as_deref(), Some(&dict.value)]);
            }
            PyExpr::FString(string) => {
                self.computed_string(expression);
                let literals = string.value.elements().filter_map(|element| element.as_literal());
                // A fragment is no whole string, but it can still hold a command or end a path.
                for fragment in
                    literals.filter(|it| it.value.contains(['/', '.']) && !it.value.ends_with('.'))
                {
                    self.out.string(&fragment.value, offset);
                }
                // The `create_app` of `f"{module}:create_app"`.
                let last =
                    string.value.elements().last().and_then(|it| it.as_literal()?.value.strip_prefix(':'));
                last.into_iter()
                    .filter(|it| text::is_identifier(it))
                    .for_each(|it| self.out.string(it, offset));
                for part in string.value.elements().filter_map(|element| element.as_interpolation()) {
                    self.look_at(&part.expression);
                    part.format_spec
                        .iter()
                        .flat_map(|it| &it.elements)
                        .for_each(|it| self.visit_interpolated_string_element(it));
                }
            }
            PyExpr::BinOp(_) => {
                self.computed_string(expression);
                return self.operands(expression);
            }
            _ => {
                walk_expr(self, expression);
                return ExprId::UNKNOWN;
            }
        }
        ExprId::PLAIN
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operands(&mut self, mut expression: &PyExpr) -> ExprId {
        let mut steps = Vec::new();
        while let PyExpr::BinOp(operation) = expression {
            if operation.op == ast::Operator::Div {
                self.path_part(&operation.right);
            }
            steps.push((operation.op, self.follow(&operation.right), self.at(operation)));
            expression = &operation.left;
        }
        let first = self.follow(expression);
        steps
            .into_iter()
            .rfold(first, |left, (operator, right, offset)| self.operate(left, operator, right, offset))
    }

    fn compare(&mut self, compare: &ast::ExprCompare) {
        let mut left = self.look_at(&compare.left);
        for (operator, operand) in compare.ops.iter().zip(&compare.comparators) {
            let right = self.look_at(operand);
            match operator {
                _ if left == ExprId::PLAIN || right == ExprId::PLAIN => {}
                ast::CmpOp::Eq | ast::CmpOp::NotEq => {
                    _ = self.out.apply_method(left, "__eq__", [right], self.at(compare))
                }
                ast::CmpOp::In | ast::CmpOp::NotIn => {
                    _ = self.out.apply_method(right, "__contains__", [left], self.at(compare))
                }
                _ => {}
            }
            left = right;
        }
    }

    /// An operator is a method of its left side or, failing that, of its right.
    pub(super) fn operate(
        &mut self,
        left: ExprId,
        operator: ast::Operator,
        right: ExprId,
        offset: u32,
    ) -> ExprId {
        use ast::Operator::{BitOr, MatMult, Mod, RShift};
        match (left, right) {
            (ExprId::PLAIN, _) if operator == Mod || right == ExprId::PLAIN => left,
            (ExprId::PLAIN, _) => self.out.apply_method(right, operator.reflected_dunder(), [left], offset),
            _ => {
                // Libraries build pipelines with these.
                if matches!(operator, BitOr | MatMult | RShift) && right != ExprId::PLAIN {
                    self.out.apply_method(right, operator.reflected_dunder(), [left], offset);
                }
                self.out.apply_method(left, operator.dunder(), [right], offset)
            }
        }
    }

    /// A literal that is joined to a path is a path, even if it is one word.
    pub(super) fn path_part(&mut self, part: &PyExpr) {
        if let PyExpr::StringLiteral(literal) = part {
            self.out.string(&format!("./{}", literal.value), self.at(part));
        }
    }

    pub(super) fn local(&mut self, expression: &PyExpr) -> Option<&mut Local> {
        self.local_named(expression.as_name_expr()?.id.as_str().into())
    }

    pub(super) fn is_local(&mut self, expression: &PyExpr) -> bool {
        self.local(expression).is_some()
    }

    pub(super) fn local_named(&mut self, name: Name) -> Option<&mut Local> {
        let scope = self
            .scopes
            .iter_mut()
            .rev()
            .find(|it| it.locals.contains_key(&name) || it.shared.contains(&name))?;
        scope.locals.get_mut(&name)
    }

    /// Where all the values of a local meet. One that is bound once, before it is read, needs no such place.
    pub(super) fn place_of(&mut self, name: Name) -> ExprId {
        let Some(&mut Local { place, value, stores, .. }) = self.local_named(name) else {
            return ExprId::UNKNOWN;
        };
        let place =
            place.unwrap_or_else(|| self.out.place_with(if stores == 0 { ExprId::PLAIN } else { value }));
        self.local_named(name).into_iter().for_each(|local| local.place = Some(place));
        place
    }

    /// Ends the innermost scope. A name that was bound in a way that we do not follow may hold anything.
    pub(super) fn leave_scope(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        let mut locals =
            Vec::from_iter(scope.locals.into_values().filter(|it| it.place.is_some() || scope.is_listed));
        locals.sort_unstable_by_key(|it| it.place.unwrap_or(it.value).0);
        for local in locals {
            if let Some(place) = local.place.filter(|_| local.stores < local.bindings) {
                self.out.assign(place, ExprId::UNKNOWN, 0);
            }
            if scope.is_listed {
                self.out.refer(local.place.unwrap_or(local.value), Usage::Escapes, 0);
            }
        }
    }

    pub(super) fn name(&mut self, text: &str, offset: u32) -> ExprId {
        let name = Name::from(text);
        if let Some(Local { value, bindings, stores, module_name, .. }) = self.local_named(name) {
            let (value, bindings, stores, module_name) = (*value, *bindings, *stores, module_name.take());
            self.out.ir.computed_imports.extend(module_name);
            if bindings == 1 && stores == 1 {
                return value;
            }
            let (known, place) = (self.out.expr(Expr::Perhaps(value)), self.place_of(name));
            return self.out.typed(known, place);
        }
        self.list_is_computed |= text == "__all__";
        if text == "__path__" {
            let module = self.out.expr(Expr::Module);
            self.out.refer(module, Usage::Submodules, offset);
        }
        if let Position::Class(class) = self.place
            && let Some(&member) = self.declared.get(&(Some(class), name))
            // In `limit = limit`, the right side is still the module's.
            && Some(member) != self.out.owner
        {
            // An annotation or a comprehension here may mean the module's name instead.
            self.out.read(Expr::Scoped(name), offset);
            return self.out.read(Expr::Declaration(member), offset);
        }
        self.out.read(Expr::Scoped(name), offset)
    }

    fn attribute(&mut self, attribute: &ast::ExprAttribute) -> ExprId {
        let object = self.lower(&attribute.value);
        let offset = self.at(&attribute.attr);
        if attribute.attr.starts_with("__") {
            self.pass_on_lookup(object, offset);
        }
        match attribute.attr.as_str() {
            "__class__" => return object,
            "__subclasses__" => self.out.refer(object, Usage::Subclasses, offset),
            "__path__" => self.out.refer(object, Usage::Submodules, offset),
            // An instance's own dictionary holds no methods.
            "__dict__" if !is_name(&attribute.value, "self") => {
                self.out.refer(object, Usage::Computed(Affixes::default()), offset);
            }
            "__dict__" => {
                let fields = self.out.item(object);
                let (known, whole) =
                    (self.out.member(object, "__dict__", offset), self.out.collection([fields]));
                let whole = self.out.expr(Expr::Perhaps(whole));
                return self.out.either(known, whole);
            }
            // `_Cart__total` is how `__total` is spelled from outside its class.
            name if name.starts_with('_') && !name.ends_with("__") => {
                if let Some(at) = name[1..].find("__").filter(|&at| at > 0) {
                    self.out.member(ExprId::UNKNOWN, &name[at + 1..], offset);
                }
            }
            _ => {}
        }
        self.out.member(object, &attribute.attr, offset)
    }

    fn subscript(&mut self, item: &ast::ExprSubscript) -> ExprId {
        if is_own_module(&item.value, &item.slice) {
            self.lower(&item.value);
            return self.out.expr(Expr::Module);
        }
        if item.value.is_call_expr() && last_name(&item.value) == Some("globals") {
            let module = self.out.expr(Expr::Module);
            return self.select(module, &item.slice);
        }
        let whole = self.look_at(&item.value);
        if last_name(&item.value).is_some_and(|name| name.starts_with(char::is_uppercase)) {
            self.outline_types(whole, item);
        }
        let key = self.follow(&item.slice);
        if !matches!(key, ExprId::PLAIN | ExprId::UNKNOWN) {
            // Whoever is given `list[Order]` as a value can make orders.
            if last_name(&item.value).is_some_and(|it| TYPE_FORMS.contains(&it)) {
                let form = self.out.typed_item(whole, Reached::ByKey);
                let value = self.out.one_of(&[form, key]);
                return self.out.typed(form, value);
            }
            self.out.apply_method(whole, "__getitem__", [key], self.at(item));
        }
        if item.slice.is_slice_expr() {
            self.out.typed(ExprId::UNKNOWN, whole)
        } else {
            self.out.typed_item(whole, Reached::ByKey)
        }
    }

    fn lambda(&mut self, lambda: &ast::ExprLambda) -> ExprId {
        let mut scope = Scope::default();
        self.out.enter_function(Receives::Nothing);
        lambda
            .parameters
            .iter()
            .for_each(|parameters| self.parameters(parameters, None, &mut scope, Usage::Signature));
        let outer = (self.out.deferred, self.place);
        self.out.deferred |= self.place != Position::Function;
        self.place = Position::Function;
        self.scopes.push(scope);
        let result = self.follow(&lambda.body);
        self.out.give_back(result, self.at(lambda));
        self.leave_scope();
        (self.out.deferred, self.place) = outer;
        self.out.leave_function()
    }

    fn comprehension(&mut self, generators: &[ast::Comprehension], results: [Option<&PyExpr>; 2]) -> ExprId {
        for generator in generators {
            let item = self.item_of(&generator.iter);
            let mut scope = Scope::default();
            scope.is_comprehension = true;
            scope.bind_target(&generator.target);
            self.scopes.push(scope);
            self.store(&generator.target, item);
            self.note_choices(&generator.target, &generator.iter);
            generator.ifs.iter().for_each(|condition| _ = self.look_at(condition));
        }
        let made = self.collection(results.into_iter().flatten());
        generators.iter().for_each(|_| self.leave_scope());
        made
    }

    pub(super) fn item_of(&mut self, collection: &PyExpr) -> ExprId {
        let whole = self.look_at(collection);
        self.out.typed_item(whole, Reached::InTurn)
    }

    /// Reads the types in an annotation, and returns a value of the main one.
    pub(super) fn annotation(&mut self, annotation: &PyExpr, usage: Usage) -> ExprId {
        match annotation {
            PyExpr::Name(_) | PyExpr::Attribute(_) => {
                let named = self.lower(annotation);
                self.out.refer(named, usage, self.at(annotation));
                self.out.expr(Expr::Instance(named))
            }
            PyExpr::StringLiteral(quoted) => {
                let (text, offset) = (quoted.value.to_str(), self.at(quoted));
                let Ok(parsed) = ruff_python_parser::parse_expression(text.trim()) else {
                    self.read_words(text, offset);
                    return ExprId::UNKNOWN;
                };
                // A library may resolve the name elsewhere, as SQLAlchemy does with `Mapped["Order"]`.
                if usage == Usage::Reflected && matches!(self.place, Position::Class(_)) {
                    self.out.string(text, offset);
                }
                let outer = self.anchor.replace(offset);
                let value = self.annotation(parsed.expr(), usage);
                self.anchor = outer;
                value
            }
            PyExpr::BinOp(union) => {
                let right = self.annotation(&union.right, usage);
                let left = self.annotation(&union.left, usage);
                if union.right.is_none_literal_expr() { left } else { self.out.either(left, right) }
            }
            PyExpr::Subscript(generic) => {
                let outer = self.annotation(&generic.value, usage);
                if let Expr::Instance(named) = self.out.ir.expr(outer) {
                    self.outline_types(named, generic);
                }
                let arguments = items(&generic.slice);
                let constructor = last_name(&generic.value).unwrap_or_default();
                let mut types = Vec::new();
                for (position, argument) in arguments.iter().enumerate() {
                    if constructor == "Literal" || (constructor == "Annotated" && position > 0) {
                        self.visit_expr(argument);
                    } else if constructor != "Union" || !argument.is_none_literal_expr() {
                        types.push(self.annotation(argument, usage));
                    }
                }
                match (constructor, &types[..]) {
                    ("Optional" | "Annotated" | "Final" | "ClassVar" | "type" | "Type", _) => {
                        types.first().copied().unwrap_or(ExprId::UNKNOWN)
                    }
                    ("Union", &[first, ref others @ ..]) => {
                        others.iter().fold(first, |all, &it| self.out.either(all, it))
                    }
                    (_, &[item]) if SEQUENCES.contains(&constructor) => {
                        self.out.with_items(outer, item, Reached::InTurn)
                    }
                    (_, &[_, item]) if MAPPINGS.contains(&constructor) => {
                        self.out.with_items(outer, item, Reached::ByKey)
                    }
                    _ => outer,
                }
            }
            PyExpr::List(ast::ExprList { elts, .. }) | PyExpr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().for_each(|item| _ = self.annotation(item, usage));
                ExprId::UNKNOWN
            }
            _ => {
                self.visit_expr(annotation);
                ExprId::UNKNOWN
            }
        }
    }
}
