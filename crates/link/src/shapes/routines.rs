//! Functions and methods, with their calls.

use arrears_model::{
    Body, Call, Callee, FileId, Given, Name, Passage, Receiver, Routine, RuntimeId, Slot, SymbolId,
    SymbolKind, SymbolTraits,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Target, Use, Uses};
use crate::Linker;
use crate::value::Value;
use arrears_ir::{Expr, ExprId};

/// The first two methods with each name.
type SameName = FxHashMap<(RuntimeId, Name), (SymbolId, Option<SymbolId>)>;

impl Linker<'_> {
    pub(super) fn routines(&self, files: &[FileId], uses: &Uses) -> Vec<Routine> {
        let mut same_name = SameName::default();
        for (id, symbol) in
            (0..).map(SymbolId).zip(&self.facts.symbols).filter(|(_, it)| it.kind == SymbolKind::Method)
        {
            if let Some(runtime) = self.runtime(symbol.file) {
                same_name
                    .entry((runtime, symbol.name))
                    .and_modify(|it| it.1 = it.1.or(Some(id)))
                    .or_insert((id, None));
            }
        }
        let of = |&file: &FileId| {
            let outlined = self.ir(file).outline.routines.iter();
            let same_name = &same_name;
            outlined.filter_map(move |it| {
                let symbol = self.symbol_at(file, it.id);
                let (declared, runtime) = (self.facts.symbol(symbol), self.runtime(file)?);
                let is_method = declared.kind == SymbolKind::Method;
                let by_name =
                    uses.get(&Target::Named(runtime, self.folded(file, declared.name))).filter(|_| is_method);
                // A compiler holds a call to one signature, so a namesake matters only if a call could mean it.
                let same_named =
                    same_name.get(&(runtime, declared.name)).filter(|_| is_method && by_name.is_some());
                let same_named = same_named
                    .and_then(|&(first, second)| if first == symbol { second } else { Some(first) });
                let by_name = by_name.filter(|_| same_named.is_none());
                let all = || uses.get(&Target::Symbol(symbol)).into_iter().chain(by_name).flatten();
                let is_class_method = self
                    .decorators(symbol)
                    .any(|name| self.semantics(file).class_method_decorators.contains(&name.as_str()));
                let takes_object = it.signature.has_receiver
                    && self.semantics(file).has_unbound_calls
                    && !is_class_method
                    && !declared.traits.contains(SymbolTraits::STATIC);
                Some(Routine {
                    symbol,
                    signature: it.signature.clone(),
                    body: self.body(symbol, it.body),
                    decorator: self
                        .decorators(symbol)
                        .find(|name| !self.semantics(file).marker_decorators.contains(&name.as_str()))
                        .map(|name| Name::from(&name)),
                    stand_in: self.twin(symbol).or(same_named),
                    calls: all().filter_map(|it| call(it, takes_object)).collect(),
                    as_value: all().find(|it| it.arguments.is_none()).map(|it| it.at),
                })
            })
        };
        let mut routines: Vec<_> = files.par_iter().flat_map_iter(of).collect();
        routines.sort_by_key(|routine| routine.symbol);
        routines
    }

    /// A method's name, as a call in the file is compared with it.
    pub(super) fn folded(&self, file: FileId, name: Name) -> Name {
        if self.semantics(file).ignores_case { Name::from(&name.to_lowercase()) } else { name }
    }

    fn decorators(&self, symbol: SymbolId) -> impl Iterator<Item = String> {
        let file = self.facts.symbol(symbol).file;
        self.declaration(symbol).decorators.iter().map(move |it| self.spell(file, it.expr))
    }

    /// An overload, or the same item for another build.
    fn twin(&self, id: SymbolId) -> Option<SymbolId> {
        let symbol = self.facts.symbol(id);
        let package = self.ir(symbol.file).namespace.filter(|_| symbol.container.is_none());
        let in_package = package.into_iter().flat_map(|it| self.symbols.in_package(it, symbol.name));
        let classes = symbol.container.into_iter().flat_map(|it| self.hierarchy.augmented(it));
        let extensions = classes.flat_map(|&class| self.hierarchy.parents(class));
        let extensions = extensions.filter(|&&it| self.facts.symbol(it).kind == SymbolKind::Extension);
        let in_type = extensions.filter_map(|&it| self.symbols.member(it, symbol.name));
        self.symbols
            .declarations(&self.facts, &id)
            .iter()
            .chain(in_package)
            .copied()
            .chain(in_type)
            .find(|&it| it != id)
    }

    fn body(&self, symbol: SymbolId, body: Body<ExprId>) -> Body<Callee> {
        let Passage { callee: expr, receiver, is_whole, is_guarded } = match body {
            Body::Absent => return Body::Absent,
            Body::Empty => return Body::Empty,
            Body::Stub => return Body::Stub,
            Body::Other => return Body::Other,
            Body::Passes(passage) => passage,
        };
        let file = self.facts.symbol(symbol).file;
        let values = self.evaluate(file, expr);
        let outside = values.iter().find_map(|it| it.outside_name());
        let callee = match values.iter().filter_map(|it| it.symbol()).collect::<Vec<_>>()[..] {
            [only] => Callee::Ours(only),
            _ => outside.map_or(Callee::Unknown, Callee::Outside),
        };
        let receiver = match (receiver, self.ir(file).expr(expr)) {
            (Receiver::None, Expr::Member(object, _)) => match self.evaluate(file, object)[..] {
                [Value::Module(_) | Value::OutsideModule(_) | Value::Outside(_), ..] => Receiver::None,
                [Value::Symbol(it)] if self.is_type(it) => Receiver::None,
                [Value::Symbol(it)] if self.facts.symbol(it).kind == SymbolKind::Field => {
                    Receiver::Field(self.facts.symbol(it).name)
                }
                _ => Receiver::Other,
            },
            _ => receiver,
        };
        Body::Passes(Passage { callee, receiver, is_whole, is_guarded })
    }
}

/// `Type::method(object, …)` passes one argument more than `object.method(…)`.
fn call(found: &Use, takes_object: bool) -> Option<Call> {
    let mut call = found.as_call()?;
    if found.is_unbound && takes_object {
        let arguments =
            call.arguments.iter().filter(|it| it.slot != Slot::At(0) || it.given == Given::Spread).copied();
        call.arguments = arguments.collect();
        for argument in &mut call.arguments {
            if let Slot::At(position) = &mut argument.slot {
                *position = position.saturating_sub(1);
            }
        }
    }
    Some(call)
}
