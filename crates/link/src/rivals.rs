//! What else a call can mean when the receiver's type has a member of that name, which may not apply.

use arrears_ir::Expr;
use arrears_model::{Name, SymbolId, SymbolKind, SymbolTraits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use super::value::{Value, Values};

#[derive(Clone, Default, PartialEq)]
pub struct Rivals {
    /// By name, the methods of traits that are implemented for types which we cannot list.
    blanket: FxHashMap<Name, Vec<SymbolId>>,
    /// Types that hand a call on to another type if no method of their own applies.
    forwarding: FxHashSet<SymbolId>,
}

impl Linker<'_> {
    pub(super) fn find_rivals(&self) -> Rivals {
        let mut rivals = Rivals::default();
        let files = self.project.tree.files().map(|it| it.0);
        let files = Vec::from_iter(files.filter(|&it| !self.semantics(it).forwarding_names.is_empty()));
        let exprs = files.iter().flat_map(|&it| &self.ir(it).exprs);
        let in_macros: FxHashSet<&str> = exprs
            .filter_map(|it| if let Expr::Anywhere(name) = it { Some(name.as_str()) } else { None })
            .collect();
        for file in files {
            let names = self.semantics(file).forwarding_names;
            let macros_forward = names.iter().any(|it| in_macros.contains(it));
            for id in self.facts.file(file).symbol_ids() {
                let symbol = self.facts.symbol(id);
                if symbol.kind == SymbolKind::Extension {
                    let augmented = self.hierarchy.augmented(id);
                    if names.iter().any(|&it| self.symbols.member(id, it.into()).is_some()) {
                        rivals.forwarding.extend(augmented);
                    }
                    let traits = self.hierarchy.ancestors(id).iter().filter(|_| augmented.is_empty());
                    for &method in traits.flat_map(|&it| self.symbols.members(it)) {
                        let known = rivals.blanket.entry(self.facts.symbol(method).name).or_default();
                        if !known.contains(&method) {
                            known.push(method);
                        }
                    }
                } else if symbol.kind.is_type() {
                    let mut decorators = self.declaration(id).decorators.iter();
                    if (macros_forward && in_macros.contains(symbol.name.as_str()))
                        || decorators.any(|it| names.contains(&self.spell(file, it.expr).as_str()))
                    {
                        rivals.forwarding.insert(self.symbols.first_declaration(id));
                    }
                }
            }
        }
        rivals
    }

    /// Adds the rivals of the members that were found in the receiver's own hierarchy.
    pub(super) fn with_rivals(&self, receiver: Value, name: Name, mut members: Values) -> Values {
        let (Value::Instance(class) | Value::Symbol(class)) = receiver else { return members };
        if self.semantics(self.facts.symbol(class).file).forwarding_names.is_empty()
            || members.contains(&Value::Unknown)
        {
            return members;
        }
        let symbols = || members.iter().filter_map(|it| it.symbol()).map(|it| self.facts.symbol(it));
        if !symbols().any(|it| it.kind == SymbolKind::Method && !it.traits.contains(SymbolTraits::SYNTHETIC))
        {
            return members;
        }
        let needs_no_receiver = symbols().all(|it| it.traits.contains(SymbolTraits::STATIC));
        let is_open = match receiver {
            Value::Instance(_) => needs_no_receiver || self.rivals.forwarding.contains(&class),
            // The name of a type with no fields is also its value.
            _ => self.rivals.forwarding.contains(&class) && self.symbols.members(class).is_empty(),
        };
        let blanket = self.rivals.blanket.get(&name).into_iter().flatten().map(|&it| Value::Symbol(it));
        for rival in blanket.chain(is_open.then_some(Value::Unknown)) {
            if !members.contains(&rival) {
                members.push(rival);
            }
        }
        members
    }

    /// Whether a class may have methods that we cannot see, among which a call chooses by its arguments.
    pub(super) fn has_unseen_overloads(&self, class: SymbolId) -> bool {
        let symbol = self.facts.symbol(class);
        self.semantics(symbol.file).has_overloads
            && (symbol.kind == SymbolKind::Enum || !self.hierarchy.joined_bases(class).is_empty())
    }
}
