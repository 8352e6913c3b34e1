//! Variants that no code names, because their values are made out of raw bytes.

use arrears_ir::resolver::Module;
use arrears_ir::{Expr, ExprId, Owner, Sign, Takes, Usage};
use arrears_model::{EdgeKind, FileId, Name, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::{Found, Linker, Origin};

/// Past this many makers, the rest are followed together and count whether or not they are in use.
const MOST_FOLLOWED_APART: usize = 32;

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
        let (mut seen, mut asked) = (FxHashSet::default(), FxHashSet::default());
        for (position, Maker { file, owner, line, mut names }) in makers.into_iter().enumerate() {
            if position <= MOST_FOLLOWED_APART {
                seen.clear();
                asked.clear();
            }
            let origin = if position < MOST_FOLLOWED_APART {
                Origin::at(self.owner_node(file, owner), line)
            } else {
                Origin::OUTSIDE
            };
            names.retain(|&it| asked.insert((file, it)));
            let mut pending: Vec<SymbolId> = names
                .iter()
                .filter_map(|it| by_name.get(it))
                .filter(|it| !it.iter().all(|it| seen.contains(it)))
                .flatten()
                .copied()
                .collect();
            // An import may have given it another name.
            let imported = names.iter().flat_map(|&it| self.member_of(Value::Module(Module::File(file)), it));
            pending.extend(imported.filter_map(Value::symbol));
            while let Some(id) = pending.pop() {
                if !seen.insert(id) {
                    continue;
                }
                pending.extend(parts.get(&id).into_iter().flatten());
                if let (SymbolKind::EnumMember, Some(holder)) =
                    (self.facts.symbol(id).kind, self.facts.symbol(id).container)
                {
                    pending.push(holder);
                    let origin = origin.noting(self.facts.symbol(holder).name);
                    found.add(origin, EdgeKind::FromBytes, self.facts.graph.symbol(id));
                }
            }
        }
    }

    /// Whoever uses a generic maker chooses the type. A front end follows that within one file.
    fn add_callers(&self, files: &[FileId], generic: Vec<SymbolId>, makers: &mut Vec<Maker>) {
        let mut readers: FxHashMap<Name, Vec<(FileId, Owner, u32)>> = FxHashMap::default();
        let mut read: FxHashMap<(FileId, Owner), Vec<Name>> = FxHashMap::default();
        for &file in files.iter().filter(|_| !generic.is_empty()) {
            for reference in self.ir(file).references.iter().filter(|it| it.usage == Usage::Read) {
                for name in self.names_of(file, reference.expr) {
                    readers.entry(name).or_default().push((file, reference.owner, reference.line));
                    read.entry((file, reference.owner)).or_default().push(name);
                }
            }
        }
        let mut pending =
            Vec::from_iter(generic.into_iter().map(|it| (it, Some(self.facts.symbol(it).file))));
        while let Some((function, followed)) = pending.pop() {
            let calls = readers.get(&self.facts.symbol(function).name).into_iter().flatten();
            for &(file, owner, line) in calls.filter(|it| Some(it.0) != followed) {
                let Some(mut names) = read.remove(&(file, owner)) else { continue };
                let caller = self.owner_symbol(file, owner);
                let around = caller.iter().flat_map(|&it| self.facts.outwards(it));
                names.extend(around.map(|it| self.facts.symbol(it).name));
                makers.push(Maker { file, owner, line, names });
                let is_generic =
                    self.ir(file).clues.iter().any(|it| it.owner == owner && it.sign == Sign::Generic);
                pending.extend(caller.filter(|_| is_generic).map(|it| (it, None)));
            }
        }
    }

    /// The names under which what an expression reads may be declared.
    fn names_of(&self, file: FileId, expr: ExprId) -> Vec<Name> {
        let ir = self.ir(file);
        match ir.expr(expr) {
            Expr::Member(_, name) => vec![name],
            Expr::Anywhere(name) => vec![name.trim_end_matches('!').into()],
            Expr::Import(index) if let Takes::Name(name) = ir.imports[index as usize].takes => vec![name],
            Expr::Scoped(name) => {
                let imports = self
                    .symbols
                    .exports(file, name)
                    .iter()
                    .filter(|&&it| matches!(ir.expr(it), Expr::Import(_)));
                imports.flat_map(|&it| self.names_of(file, it)).chain([name]).collect()
            }
            _ => Vec::new(),
        }
    }
}
