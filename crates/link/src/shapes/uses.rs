//! How each file uses the product's functions and types.

use arrears_model::{Argument, Location, Name, SymbolId, SymbolKind};
use smallvec::SmallVec;

use crate::found::{Target, Use};
use crate::references::FileLinker;
use crate::value::Value;
use arrears_ir::{Expr, Occurrence};

impl FileLinker<'_, '_> {
    pub(crate) fn find_uses(&mut self) {
        let ir = self.linker.ir(self.file);
        let outline = &ir.outline;
        // A call with type arguments is noted twice.
        let mut instantiations: rustc_hash::FxHashMap<_, Vec<_>> = Default::default();
        for (place, types) in &outline.instantiations {
            instantiations.entry((place.line, place.expr.0)).or_default().push((*place, types));
        }
        for call in &outline.calls {
            let arguments = &outline.arguments[call.arguments.start as usize..call.arguments.end as usize];
            let types = instantiations.get_mut(&(call.callee.line, call.callee.expr.0)).and_then(Vec::pop);
            self.note_use(call.callee, Some(arguments), types.map_or(&[], |(_, types)| types));
        }
        let mut others: Vec<_> = instantiations.into_values().flatten().collect();
        others.sort_by_key(|(place, _)| (place.line, place.expr.0));
        others.into_iter().for_each(|(place, types)| self.note_use(place, None, types));
        outline.bare.iter().for_each(|&place| self.note_use(place, None, &[]));
    }

    fn note_use(&mut self, place: Occurrence, arguments: Option<&[Argument]>, type_arguments: &[Name]) {
        let (linker, facts) = (self.linker, &self.linker.facts);
        let (expr, values) = (linker.ir(self.file).expr(place.expr), self.values(place.expr));
        let is_described = |symbol: &SymbolId| {
            let (kind, file) = (facts.symbol(*symbol).kind, facts.symbol(*symbol).file);
            let is_data = matches!(
                kind,
                SymbolKind::Field | SymbolKind::Constant | SymbolKind::Variable | SymbolKind::EnumMember
            );
            !is_data && !linker.ir(file).outline.tokens.is_empty()
        };
        let mut targets: SmallVec<[_; 2]> =
            values.iter().filter_map(|it| it.symbol()).filter(is_described).map(Target::Symbol).collect();
        // Where a field and a method can share a name, finding only the field does not rule out a call.
        let is_field = |it: &Value| it.symbol().is_some_and(|it| facts.symbol(it).kind == SymbolKind::Field);
        let is_unknown =
            values.contains(&Value::Unknown) || (arguments.is_some() && values.iter().all(is_field));
        if let Expr::Member(_, name) | Expr::Within(_, name, _) = expr
            && is_unknown
            && targets.is_empty()
            && linker.members_named(self.file, name).next().is_some()
        {
            targets.push(Target::Named(self.runtime, linker.folded(self.file, name)));
        }
        let is_type = |it: &Value| it.symbol().is_some_and(|it| linker.is_type(it));
        let is_unbound = matches!(expr, Expr::Member(object, _) if !targets.is_empty() && self.values(object).iter().any(is_type));
        for target in targets {
            let found = Use {
                user: linker.owner_node(self.file, place.owner),
                at: Location { file: self.file, line: place.line },
                arguments: arguments.map(Box::from),
                is_unbound,
                type_arguments: type_arguments.to_vec(),
            };
            self.found.uses.push((target, found));
        }
    }
}
