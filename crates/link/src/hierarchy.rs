//! Which types extend which, inside the repository and out.

use std::sync::OnceLock;

use arrears_model::{Name, SymbolId, SymbolKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Linker;
use super::value::{Value, Values};
use arrears_ir::Relation;

#[derive(Default)]
pub struct Hierarchy {
    /// By symbol.
    types: Vec<Option<Box<Relatives>>>,
}

/// What one declaration says of its supertypes.
#[derive(Default)]
struct Supertypes {
    parents: Vec<SymbolId>,
    outside: Vec<OutsideBase>,
    augmented: Vec<SymbolId>,
}

#[derive(Default)]
struct Relatives {
    /// An extension is a parent of the types that it augments.
    parents: Vec<SymbolId>,
    augmented: Vec<SymbolId>,
    ancestors: Vec<SymbolId>,
    descendants: Vec<SymbolId>,
    /// Its own and its ancestors'.
    outside: Vec<OutsideBase>,
    /// Those, and the ones that a descendant mixes it with.
    joined: Vec<OutsideBase>,
    family: OnceLock<Vec<SymbolId>>,
}

/// A supertype whose code we cannot see, or a metaclass, whose code sees everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutsideBase {
    pub name: Name,
    pub relation: Relation,
}

impl Hierarchy {
    pub(super) fn new(linker: &Linker) -> Self {
        let subtypes = (0..linker.facts.symbols.len()).into_par_iter().map(SymbolId::new);
        let subtypes = subtypes.filter(|&symbol| !linker.declaration(symbol).supertypes.is_empty());
        let direct: Vec<_> =
            subtypes.map(|it| (linker.symbols.first_declaration(it), linker.supertypes(it))).collect();

        let mut own: FxHashMap<SymbolId, Vec<OutsideBase>> = FxHashMap::default();
        let mut hierarchy = Self { types: linker.facts.symbols.iter().map(|_| None).collect() };
        let mut classes: Vec<_> = direct.iter().map(|(class, _)| *class).collect();
        for (class, Supertypes { parents, outside, augmented }) in &direct {
            for &target in augmented {
                hierarchy.entry(target).parents.push(*class);
            }
            classes.extend(augmented);
            hierarchy.entry(*class).augmented.extend(augmented);
            hierarchy.entry(*class).parents.extend(parents.iter().filter(|&parent| parent != class));
            own.entry(*class).or_default().extend(outside);
        }
        classes.sort_unstable();
        classes.dedup();
        for class in classes {
            let mut line = vec![class];
            let mut next = 0;
            while let Some(&current) = line.get(next) {
                add_new(&mut line, hierarchy.parents(current));
                next += 1;
            }
            let mut outside = Vec::new();
            line.iter().filter_map(|member| own.get(member)).for_each(|bases| add_new(&mut outside, bases));
            for &member in &line {
                let relatives = hierarchy.entry(member);
                add_new(&mut relatives.joined, &outside);
                relatives.descendants.extend((member != class).then_some(class));
            }
            let relatives = hierarchy.entry(class);
            (relatives.ancestors, relatives.outside) = (line.split_off(1), outside);
        }
        hierarchy
    }

    /// Each type with its parents and its bases from outside, from which all the rest follows.
    pub fn bases(&self) -> Vec<(SymbolId, Vec<SymbolId>, Vec<OutsideBase>)> {
        let types = self.types.iter().zip((0..).map(SymbolId));
        types
            .filter_map(|(it, id)| it.as_ref().map(|it| (id, it.parents.clone(), it.outside.clone())))
            .collect()
    }

    fn entry(&mut self, class: SymbolId) -> &mut Relatives {
        self.types[class.index()].get_or_insert_default()
    }

    fn relatives(&self, class: SymbolId) -> Option<&Relatives> {
        self.types.get(class.index())?.as_deref()
    }

    fn list<T>(&self, class: SymbolId, pick: impl Fn(&Relatives) -> &Vec<T>) -> &[T] {
        self.relatives(class).map_or(&[], |relatives| pick(relatives))
    }

    pub fn parents(&self, class: SymbolId) -> &[SymbolId] {
        self.list(class, |it| &it.parents)
    }

    pub fn augmented(&self, extension: SymbolId) -> &[SymbolId] {
        self.list(extension, |it| &it.augmented)
    }

    /// Nearest first.
    pub fn ancestors(&self, class: SymbolId) -> &[SymbolId] {
        self.list(class, |it| &it.ancestors)
    }

    /// The class, and then its ancestors.
    pub fn line(&self, class: SymbolId) -> impl Iterator<Item = SymbolId> + Clone {
        std::iter::once(class).chain(self.ancestors(class).iter().copied())
    }

    pub fn descendants(&self, class: SymbolId) -> &[SymbolId] {
        self.list(class, |it| &it.descendants)
    }

    pub fn outside_bases(&self, class: SymbolId) -> &[OutsideBase] {
        self.list(class, |it| &it.outside)
    }

    /// Every outside base that may call a member of this class.
    pub fn joined_bases(&self, class: SymbolId) -> &[OutsideBase] {
        self.list(class, |it| &it.joined)
    }

    /// Every class whose members an instance of this one may have.
    pub fn family(&self, class: SymbolId) -> impl Iterator<Item = SymbolId> {
        let gather = || {
            let subclasses = std::iter::once(&class).chain(self.descendants(class));
            let mut family = Vec::from_iter(subclasses.flat_map(|&it| self.line(it)));
            family.sort_unstable();
            family.dedup();
            family
        };
        let family = self.relatives(class).map(|it| it.family.get_or_init(gather));
        family.into_iter().flatten().copied().chain(family.is_none().then_some(class))
    }
}

fn add_new<T: Copy + PartialEq>(list: &mut Vec<T>, items: &[T]) {
    for item in items {
        if !list.contains(item) {
            list.push(*item);
        }
    }
}

impl Linker<'_> {
    fn supertypes(&self, class: SymbolId) -> Supertypes {
        let file = self.facts.symbol(class).file;
        let Supertypes { mut parents, mut outside, mut augmented } = Supertypes::default();
        let is_extension = self.facts.symbol(class).kind == SymbolKind::Extension;
        for supertype in
            self.declaration(class).supertypes.iter().filter(|it| it.relation != Relation::NamedAfter)
        {
            let relation = supertype.relation;
            let values = self.held(&self.evaluate(file, supertype.expr));
            let has_name = values.iter().any(|value| value.outside_name().is_some());
            for value in values.iter().flat_map(|&value| self.unaliased(value)) {
                let name = match value {
                    Value::Symbol(target) if self.is_type(target) && relation == Relation::Augments => {
                        augmented.push(target);
                        continue;
                    }
                    Value::Symbol(parent) if self.is_type(parent) && relation != Relation::Metaclass => {
                        parents.push(parent);
                        continue;
                    }
                    // An outside trait says nothing of the other members of the type.
                    _ if is_extension => continue,
                    // The members that a type alias asks for are kept by name.
                    Value::Symbol(alias)
                        if self.facts.symbol(alias).kind == SymbolKind::Type
                            && self.is_plain_shape(alias) =>
                    {
                        continue;
                    }
                    Value::Outside(name) | Value::OutsideModule(name) => name,
                    Value::Unknown | Value::Unbound(..) if has_name => continue,
                    _ => Name::from(&self.spell(file, supertype.expr)),
                };
                add_new(&mut outside, &[OutsideBase { name, relation }]);
            }
        }
        Supertypes { parents, outside, augmented }
    }

    /// In a static language, the type that an alias stands for.
    fn unaliased(&self, value: Value) -> Values {
        let is_alias = |it: &SymbolId| {
            self.facts.symbol(*it).kind == SymbolKind::Type
                && self.semantics(self.facts.symbol(*it).file).is_static
        };
        let Some(alias) = value.symbol().filter(is_alias) else { return Values::from_slice(&[value]) };
        let meant = self.evaluate(self.facts.symbol(alias).file, self.declaration(alias).value).into_iter();
        meant.map(|it| if let Value::Instance(class) = it { Value::Symbol(class) } else { it }).collect()
    }

    /// Whether a type alias refers to nothing from outside, which could add members that we cannot see.
    fn is_plain_shape(&self, alias: SymbolId) -> bool {
        let file = self.facts.symbol(alias).file;
        let inside =
            self.ir(file).references.iter().filter(|it| self.owner_symbol(file, it.owner) == Some(alias));
        let mut values = inside.flat_map(|reference| self.evaluate(file, reference.expr));
        !values.any(|value| matches!(value, Value::Outside(name) if name.contains('.')))
    }
}
