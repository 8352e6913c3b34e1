//! From expressions to values.

use arrears_model::{FileId, Name, SymbolId, SymbolKind, SymbolTraits};

use smallvec::{SmallVec, smallvec};

use super::Linker;
use super::value::{Access, FUEL, Value, Values, distinct, each_distinct, qualified};
use arrears_ir::resolver::Module;
use arrears_ir::{Expr, ExprId, Takes};

impl Linker<'_> {
    pub(super) fn evaluate(&self, file: FileId, expr: ExprId) -> Values {
        self.evaluate_with(file, expr, FUEL)
    }

    pub(super) fn evaluate_with(&self, file: FileId, expr: ExprId, fuel: u8) -> Values {
        self.evaluate_step(file, expr, fuel, &mut |part| self.evaluate_with(file, part, fuel))
    }

    /// `part` evaluates what the expression is made of, which a caller may know already.
    pub(super) fn evaluate_step(
        &self,
        file: FileId,
        expr: ExprId,
        fuel: u8,
        part: &mut dyn FnMut(ExprId) -> Values,
    ) -> Values {
        let symbol = |id| self.symbols.first_declaration(SymbolId(self.facts.file(file).symbols.start + id));
        let mut each = |inner, step: &dyn Fn(Value) -> Values| each_distinct(&part(inner), step);
        match self.ir(file).expr(expr) {
            Expr::Unknown
            | Expr::Plain
            | Expr::Place
            | Expr::Collection
            | Expr::Record
            | Expr::Closure(_)
            | Expr::Chosen(..)
            | Expr::Item(_) => smallvec![Value::Unknown],
            Expr::Typed(known, _) => part(known),
            Expr::Module => smallvec![Value::Module(Module::File(file))],
            Expr::Declaration(id) => smallvec![Value::Symbol(symbol(id.0))],
            Expr::This(class) => smallvec![Value::Instance(symbol(class.0))],
            Expr::Super(class) => smallvec![Value::Super(symbol(class.0))],
            Expr::Global(name) => smallvec![self.outside_value(file, name), self.unbound(file, name)],
            Expr::Anywhere(_) => smallvec![Value::Unknown],
            Expr::Within(class, name, sort) => self.within(symbol(class.0), name, sort, fuel),
            Expr::Import(index) => match self.imported.get(file.index()) {
                Some(imported) => imported[index as usize].clone(),
                None => self.evaluate_import(file, index as usize, fuel),
            },
            Expr::Scoped(name) => {
                let found = self.in_scope(file, name, fuel);
                if found.is_empty() { smallvec![self.outside_value(file, name)] } else { found }
            }
            Expr::Same(inner) if fuel > 0 => self.evaluate_with(file, inner, fuel - 1),
            Expr::Same(_) => smallvec![Value::Unknown],
            Expr::Perhaps(inner) => each(inner, &|value| smallvec![value, Value::Unknown]),
            Expr::Either(first, second) => {
                // Choices multiply along a chain of variables, so only the nearest are looked at whole.
                let sides = [first, second].into_iter().take(if fuel + 2 < FUEL { 1 } else { 2 });
                distinct(sides.flat_map(part).chain([Value::Unknown]))
            }
            Expr::Member(inner, name) => each(inner, &|value| self.member(value, name, fuel)),
            Expr::Call(inner) => each(inner, &|value| self.result(value, fuel)),
            Expr::Instance(inner) => each(inner, &|value| match value {
                Value::Symbol(symbol) if self.semantics(file).enforces_types && self.is_type(symbol) => {
                    smallvec![Value::Instance(symbol)]
                }
                Value::Symbol(alias)
                    if self.semantics(file).is_static
                        && self.facts.symbol(alias).kind == SymbolKind::Type
                        && fuel > 0 =>
                {
                    self.content(alias, fuel - 1)
                }
                // A member of such an enum is a bare number or string.
                Value::Symbol(symbol)
                    if self.semantics(file).has_plain_enums
                        && self.facts.symbol(symbol).kind == SymbolKind::Enum =>
                {
                    smallvec![Value::Unknown]
                }
                // Nothing holds the value to its annotation, so another type may stand in.
                Value::Symbol(symbol) if self.is_type(symbol) => {
                    smallvec![Value::Instance(symbol), Value::Unknown]
                }
                Value::Outside(_) => smallvec![value, Value::Unknown],
                _ => smallvec![Value::Unknown],
            }),
        }
    }

    /// The class of an instance, or a class itself.
    pub(super) fn class_of(&self, value: Value) -> Option<SymbolId> {
        match value {
            Value::Instance(class) => Some(class),
            Value::Symbol(class) if self.is_type(class) => Some(class),
            _ => None,
        }
    }

    /// What a function returns. Empty for any other value.
    pub(super) fn returned_by(&self, value: Value) -> Values {
        let function = value.symbol().filter(|&it| self.facts.symbol(it).kind == SymbolKind::Function);
        function
            .map(|it| self.evaluate(self.facts.symbol(it).file, self.declaration(it).value))
            .unwrap_or_default()
    }

    pub(super) fn unbound(&self, file: FileId, name: Name) -> Value {
        self.runtime(file).map_or(Value::Unknown, |runtime| Value::Unbound(runtime, name))
    }

    pub(super) fn member_of(&self, value: Value, name: Name) -> Values {
        self.member(value, name, FUEL)
    }

    pub(super) fn member(&self, value: Value, name: Name, fuel: u8) -> Values {
        match value {
            Value::Module(module) => {
                let found = self.look_up(&[module], name, Access::Attribute, fuel);
                if !found.is_empty() {
                    return found;
                }
                // In CommonJS the module may be a class or an instance.
                let whole = self.look_up(&[module], "default".into(), Access::Scope, fuel);
                let inside = whole
                    .into_iter()
                    .filter(|_| fuel > 0)
                    .flat_map(|whole| self.member(whole, name, fuel - 1));
                let language = match module {
                    Module::File(file) => self.language(file),
                    Module::Folder(language, _) => Some(language),
                    Module::Package(language, package) => {
                        Some(language).filter(|&it| !self.resolver_of(it).files_of(package).is_empty())
                    }
                };
                let lost =
                    language.map_or(Value::Unknown, |it| Value::Unbound(self.registry.runtime_of(it), name));
                distinct(inside.chain([if name == "default" { value } else { lost }]))
            }
            Value::Symbol(symbol)
                if self.surface(symbol).is_some() && self.facts.symbol(symbol).kind != SymbolKind::Module =>
            {
                self.with_rivals(value, name, self.member_in_hierarchy(symbol, name, true))
            }
            Value::Instance(class) => {
                self.with_rivals(value, name, self.member_in_hierarchy(class, name, true))
            }
            Value::Super(class) => self.member_in_hierarchy(class, name, false),
            Value::Symbol(symbol) if fuel > 0 => {
                each_distinct(&self.content(symbol, fuel - 1), |held| self.member(held, name, fuel - 1))
            }
            Value::OutsideModule(module) => smallvec![qualified(module, name)],
            // Outside code may hand back objects of ours, as `request.user` does.
            Value::Outside(outer) => smallvec![qualified(outer, name), Value::Unknown],
            _ => smallvec![Value::Unknown],
        }
    }

    fn member_in_hierarchy(&self, class: SymbolId, name: Name, include_own: bool) -> Values {
        // A static language chooses by signature or by depth, so a namesake further up may be the one.
        let is_static = self.semantics(self.facts.symbol(class).file).is_static;
        let mut values: Values =
            self.symbols.same_name(class, name).filter(|_| include_own).map(Value::Symbol).collect();
        if values.is_empty() || is_static {
            let inherited =
                self.hierarchy.ancestors(class).iter().flat_map(|&base| self.symbols.same_name(base, name));
            values.extend(inherited.map(Value::Symbol));
        }
        if values.is_empty() {
            values.extend(
                self.hierarchy.outside_bases(class).iter().take(1).map(|base| qualified(base.name, name)),
            );
            values.push(Value::Unknown);
        }
        values
    }

    pub(super) fn result(&self, callee: Value, fuel: u8) -> Values {
        match callee {
            Value::Symbol(class) if self.is_type(class) => smallvec![Value::Instance(class)],
            Value::Symbol(symbol) if fuel > 0 => {
                let declared = self.facts.symbol(symbol);
                if matches!(declared.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Component)
                {
                    let overloads = self.symbols.declarations(&self.facts, &symbol).iter();
                    let unseen = declared.container.filter(|&it| self.has_unseen_overloads(it));
                    let results = overloads.flat_map(|&it| {
                        self.evaluate_with(declared.file, self.declaration(it).value, fuel - 1)
                    });
                    return distinct(results.chain(unseen.map(|_| Value::Unknown)));
                }
                each_distinct(&self.content(symbol, fuel - 1), |held| self.result(held, fuel - 1))
            }
            // `cls()` makes an instance, and a mock's importer gives the module.
            Value::Instance(_) | Value::Module(_) => smallvec![callee, Value::Unknown],
            Value::Outside(name) | Value::OutsideModule(name) => {
                smallvec![Value::Outside(name), Value::Unknown]
            }
            _ => smallvec![Value::Unknown],
        }
    }

    /// What reading a symbol gives: a variable's value, a property's result, a decorator's product.
    fn content(&self, symbol: SymbolId, fuel: u8) -> Values {
        let mut values = Values::new();
        let declarations = self.symbols.declarations(&self.facts, &symbol);
        values.extend((declarations.len() > 4).then_some(Value::Unknown));
        for &part in declarations.iter().take(4) {
            let (declared, declaration) = (self.facts.symbol(part), self.declaration(part));
            let is_code =
                matches!(declared.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Component);
            if let Some(decorator) = declaration.decorators.first().filter(|_| is_code) {
                values.extend(
                    self.evaluate_with(declared.file, decorator.expr, fuel)
                        .into_iter()
                        .filter(|it| it.outside_name().is_some()),
                );
            }
            if !is_code || declared.kind == SymbolKind::Method {
                values.extend(self.evaluate_with(declared.file, declaration.value, fuel));
            }
            if is_code || declared.traits.contains(SymbolTraits::REASSIGNED) {
                values.push(Value::Unknown);
            }
        }
        distinct(values)
    }

    /// The values, with each variable replaced by what it holds.
    pub(super) fn held(&self, values: &[Value]) -> Values {
        let mut held: Values = values.into();
        for fuel in (FUEL - 3..FUEL).rev() {
            let is_variable = |value: &Value| value.symbol().is_some_and(|it| self.stands_for_content(it));
            if !held.iter().any(is_variable) {
                break;
            }
            held =
                distinct(held.iter().flat_map(|value| match value.symbol().filter(|_| is_variable(value)) {
                    Some(variable) => self.content(variable, fuel),
                    None => smallvec![*value],
                }));
        }
        held
    }

    /// A constant that has members of its own stands for itself.
    pub(super) fn stands_for_content(&self, symbol: SymbolId) -> bool {
        self.is_variable(symbol) && self.surface(symbol).is_none()
    }

    /// Whether whoever holds it can list its members.
    pub(super) fn is_namespace(&self, symbol: SymbolId) -> bool {
        match self.facts.symbol(symbol).kind {
            SymbolKind::Constant => self.surface(symbol).is_some(),
            kind => matches!(kind, SymbolKind::Enum | SymbolKind::Namespace),
        }
    }

    pub(super) fn is_variable(&self, symbol: SymbolId) -> bool {
        matches!(
            self.facts.symbol(symbol).kind,
            SymbolKind::Constant | SymbolKind::Variable | SymbolKind::Field
        ) && !self.is_type(symbol)
    }

    /// Whether any declaration of the symbol is a class, an interface or an enum.
    pub(super) fn is_type(&self, symbol: SymbolId) -> bool {
        self.surface(symbol).is_some()
            && self
                .symbols
                .declarations(&self.facts, &symbol)
                .iter()
                .any(|&part| self.facts.symbol(part).kind.is_type())
    }

    /// The name under which the data files know a callee, a decorator or a base class.
    pub(super) fn outside_names(&self, file: FileId, expr: ExprId, values: &[Value]) -> SmallVec<[Name; 2]> {
        let mut names: SmallVec<[Name; 2]> = values.iter().filter_map(|value| value.outside_name()).collect();
        if let Expr::Member(_, name) = self.ir(file).expr(self.callee_of(file, expr))
            && values.contains(&Value::Unknown)
        {
            names.push(Name::from(&format!("?.{name}")));
        }
        names
    }

    /// The expression without the calls at its end.
    pub(super) fn callee_of(&self, file: FileId, mut expr: ExprId) -> ExprId {
        while let Expr::Call(inner) = self.ir(file).expr(expr) {
            expr = inner;
        }
        expr
    }

    /// How the source spells an expression, near enough for a message.
    pub(super) fn spell(&self, file: FileId, expr: ExprId) -> String {
        let ir = self.ir(file);
        match ir.expr(expr) {
            Expr::Scoped(name) | Expr::Global(name) | Expr::Within(_, name, _) => name.to_string(),
            Expr::Declaration(id) => ir.declarations[id.0 as usize].name.to_string(),
            Expr::Import(index) => match ir.imports[index as usize] {
                arrears_ir::Import { takes: Takes::Name(name), .. } if name != "default" => name.to_string(),
                import => import.specifier.to_string(),
            },
            Expr::Member(inner, name) => format!("{}.{name}", self.spell(file, inner)),
            Expr::Call(inner)
            | Expr::Instance(inner)
            | Expr::Perhaps(inner)
            | Expr::Either(inner, _)
            | Expr::Typed(inner, _) => self.spell(file, inner),
            Expr::Same(inner) if matches!(ir.expr(inner), Expr::Declaration(_) | Expr::Import(_)) => {
                self.spell(file, inner)
            }
            _ => "…".to_owned(),
        }
    }
}
