//! Whether running some code could change anything, so that dropping it unseen would matter.

use arrears_model::{FileId, Name, SymbolId, SymbolKind, SymbolTraits};

use super::Linker;
use super::value::Value;
use arrears_ir::{DeclarationId, ExprId, Usage};

/// Calls are followed this deep. Below that, they count as effects.
const DEPTH: u8 = 3;

impl Linker<'_> {
    /// Whether merely declaring a symbol may have an effect, and the call to blame if there is one.
    pub(super) fn effect_of_loading(&self, symbol: SymbolId) -> Option<Option<Name>> {
        let declared = self.facts.symbol(symbol);
        let runs_at_load =
            matches!(declared.kind, SymbolKind::Constant | SymbolKind::Variable | SymbolKind::Namespace);
        let has_effects = declared.traits.contains(SymbolTraits::EFFECTS);
        if declared.traits.contains(SymbolTraits::WITH_OWNER) || !(runs_at_load || declared.kind.is_type()) {
            return None;
        }
        match self.harmful_call(symbol, DEPTH).filter(|_| runs_at_load) {
            Some(callee) => Some(Some(Name::from(&self.spell(declared.file, callee)))),
            None if self.is_variable(symbol) => {
                has_effects.then(|| Some(Name::from(&format!("{} = …", declared.name))))
            }
            None => has_effects.then_some(None),
        }
    }

    /// A factory runs, and then so does the function that it returns.
    pub(super) fn is_harmless_decorator(&self, file: FileId, decorator: ExprId) -> bool {
        let products = self.evaluate(file, decorator);
        let mut functions = products.iter().filter_map(|it| it.symbol()).filter(|&it| !self.is_type(it));
        self.is_harmless(file, self.callee_of(file, decorator), DEPTH)
            && functions.all(|it| self.is_harmless_symbol(it, DEPTH - 1))
    }

    fn harmful_call(&self, symbol: SymbolId, depth: u8) -> Option<ExprId> {
        let file = self.facts.symbol(symbol).file;
        let owner = DeclarationId(symbol.0 - self.facts.file(file).symbols.start);
        let mut runs = self.symbols.runs(file, owner);
        runs.find_map(|(expr, usage)| {
            let is_run = match usage {
                Usage::Argument(callee) => self.is_callback(file, expr, callee),
                _ => true,
            };
            (is_run && !self.is_harmless(file, expr, depth)).then_some(expr)
        })
    }

    /// `items.map(register)` and `map(register, items)` run `register`; `memo(Page)` does not run `Page`.
    fn is_callback(&self, file: FileId, argument: ExprId, callee: ExprId) -> bool {
        let is_function = |value: &Value| {
            value.symbol().is_some_and(|it| self.facts.symbol(it).kind == SymbolKind::Function)
        };
        self.evaluate(file, argument).iter().any(is_function)
            && !self
                .evaluate(file, callee)
                .iter()
                .any(|value| value.outside_name().is_some_and(|name| name.contains('.')))
    }

    fn is_harmless(&self, file: FileId, callee: ExprId, depth: u8) -> bool {
        let Some(ecosystem) = self.ecosystem(file) else { return false };
        let values = self.held(&self.evaluate(file, callee));
        let names = self.outside_names(file, callee, &values);
        let is_pure = |name: &Name| self.project.knowledge.lists(ecosystem, |data| &data.pure_calls, name);
        if !names.is_empty() {
            return names.iter().any(is_pure);
        }
        depth > 0
            && values
                .iter()
                .all(|value| value.symbol().is_some_and(|symbol| self.is_harmless_symbol(symbol, depth - 1)))
    }

    fn is_harmless_symbol(&self, symbol: SymbolId, depth: u8) -> bool {
        let is_quiet = |code: &SymbolId| {
            !self.facts.symbol(*code).traits.contains(SymbolTraits::EFFECTS)
                && self.harmful_call(*code, depth).is_none()
        };
        if !self.is_type(symbol) {
            return self.symbols.declarations(&self.facts, &symbol).iter().all(is_quiet);
        }
        let Some(ecosystem) = self.ecosystem(self.facts.symbol(symbol).file) else { return false };
        let is_known =
            |name| self.project.knowledge.base(ecosystem, name).is_some_and(|rule| rule.hooks.is_some());
        let classes = self.hierarchy.line(symbol);
        // Fields are initialised, and hooks such as `__call__` or `__set_name__` run, without being named.
        let mut implicit = classes
            .flat_map(|class| self.symbols.members(class))
            .filter(|&&member| self.facts.symbol(member).traits.contains(SymbolTraits::WITH_OWNER));
        self.hierarchy.outside_bases(symbol).iter().all(|base| is_known(&base.name)) && implicit.all(is_quiet)
    }
}
