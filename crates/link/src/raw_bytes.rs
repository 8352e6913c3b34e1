//! Variants that no code names, because their values are made out of raw bytes.

use arrears_ir::resolver::Module;
use arrears_ir::{Expr, Owner, Sign, Takes, Usage};
use arrears_model::{EdgeKind, FileId, Name, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::{Found, Linker, Origin};

/// Code that makes such a value, and the names that may decide its type.
struct Maker {
    file: FileId,
    owner: Owner,
    line: u32,
    names: Vec<Name>,
}

impl Linker<'_> {
    pub(super) fn link_raw_bytes(&self, found: &mut Found) {
        let mut makers: Vec<Maker> = Vec::new();
        let mut generic = Vec::new();
        for (file, _) in self.project.tree.files() {
            for clue in &self.ir(file).clues {
                let (owner, line) = (clue.owner, clue.line);
                match (clue.sign, makers.last_mut()) {
                    (Sign::BytesAs(name), Some(last)) if (last.file, last.owner) == (file, owner) => {
                        last.names.push(name)
                    }
                    (Sign::BytesAs(name), _) => makers.push(Maker { file, owner, line, names: vec![name] }),
                    (Sign::BytesAsAny, _) => generic.extend(self.owner_symbol(file, owner)),
                    _ => {}
                }
            }
        }
        let runtimes = FxHashSet::from_iter(makers.iter().map(|it| self.runtime(it.file)));
        let files = self.project.tree.files().map(|it| it.0);
        let files = Vec::from_iter(files.filter(|&it| runtimes.contains(&self.runtime(it))));
        self.add_callers(&files, generic, &mut makers);

        let mut by_name: FxHashMap<Name, Vec<SymbolId>> = FxHashMap::default();
        // From a type to its fields and variants, and from any item to the types in its signature.
        let mut parts: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        for &file in &files {
            for id in self.facts.file(file).symbol_ids() {
                let symbol = self.facts.symbol(id);
                by_name.entry(symbol.name).or_default().push(id);
                if let (SymbolKind::Field | SymbolKind::EnumMember, Some(holder)) =
                    (symbol.kind, symbol.container)
                {
                    parts.entry(self.symbols.first_declaration(holder)).or_default().push(id);
                }
            }
            for reference in self.ir(file).references.iter().filter(|it| it.usage == Usage::Signature) {
                let Some(owner) = self.owner_symbol(file, reference.owner) else { continue };
                let types = self.evaluate(file, reference.expr).into_iter().filter_map(Value::symbol);
                parts.entry(self.symbols.first_declaration(owner)).or_default().extend(types);
            }
        }
        for Maker { file, owner, line, names } in makers {
            let mut pending: Vec<SymbolId> =
                names.iter().filter_map(|it| by_name.get(it)).flatten().copied().collect();
            // An import may have given it another name.
            let imported = names.iter().flat_map(|&it| self.member_of(Value::Module(Module::File(file)), it));
            pending.extend(imported.filter_map(Value::symbol));
            let mut seen = FxHashSet::default();
            while let Some(id) = pending.pop() {
                if !seen.insert(id) {
                    continue;
                }
                pending.extend(parts.get(&id).into_iter().flatten());
                if let (SymbolKind::EnumMember, Some(holder)) =
                    (self.facts.symbol(id).kind, self.facts.symbol(id).container)
                {
                    pending.push(holder);
                    let origin =
                        Origin::at(self.owner_node(file, owner), line).noting(self.facts.symbol(holder).name);
                    found.add(origin, EdgeKind::FromBytes, self.facts.graph.symbol(id));
                }
            }
        }
    }

    /// Whoever uses a generic maker chooses the type. A front end follows that within one file.
    fn add_callers(&self, files: &[FileId], mut generic: Vec<SymbolId>, makers: &mut Vec<Maker>) {
        let mut homes: FxHashMap<Name, FxHashSet<Option<FileId>>> = FxHashMap::default();
        let (mut callers, mut is_first_round) = (FxHashSet::default(), true);
        while !generic.is_empty() {
            for symbol in generic.drain(..).map(|it| self.facts.symbol(it)) {
                homes.entry(symbol.name).or_default().insert(is_first_round.then_some(symbol.file));
            }
            is_first_round = false;
            for &file in files {
                let ir = self.ir(file);
                let names_in = |expr| -> Vec<Name> {
                    match ir.expr(expr) {
                        Expr::Member(_, name) => vec![name],
                        Expr::Anywhere(name) => vec![name.trim_end_matches('!').into()],
                        Expr::Import(index) if let Takes::Name(name) = ir.imports[index as usize].takes => {
                            vec![name]
                        }
                        Expr::Scoped(_) => {
                            let symbols = self.evaluate(file, expr).into_iter().filter_map(Value::symbol);
                            symbols.map(|it| self.facts.symbol(it).name).collect()
                        }
                        _ => Vec::new(),
                    }
                };
                let reads = || ir.references.iter().filter(|it| it.usage == Usage::Read);
                for call in reads() {
                    let is_maker = |name: &Name| {
                        homes.get(name).is_some_and(|it| it.iter().any(|&home| home != Some(file)))
                    };
                    if !names_in(call.expr).iter().any(is_maker) || !callers.insert((file, call.owner)) {
                        continue;
                    }
                    let mut names = Vec::from_iter(
                        reads().filter(|it| it.owner == call.owner).flat_map(|it| names_in(it.expr)),
                    );
                    let caller = self.owner_symbol(file, call.owner);
                    names.extend(
                        caller
                            .iter()
                            .flat_map(|&it| self.facts.outwards(it))
                            .map(|it| self.facts.symbol(it).name),
                    );
                    makers.push(Maker { file, owner: call.owner, line: call.line, names });
                    let is_generic =
                        ir.clues.iter().any(|it| it.owner == call.owner && it.sign == Sign::Generic);
                    generic.extend(caller.filter(|_| is_generic));
                }
            }
        }
    }
}
