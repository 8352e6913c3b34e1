//! Finding symbols and exports by name.

use std::sync::Arc;

use arrears_model::{Facts, FileId, Name, SymbolId, SymbolKind, SymbolTraits};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use arrears_ir::project::Source;
use arrears_ir::{DeclarationId, ExprId, Semantics, Takes, Usage};

/// The tables of each file. Symbols that share a container and a name are *declarations* of one item,
/// which its first declaration stands for.
pub struct SymbolTable {
    files: Vec<FileTable>,
    /// For each symbol, its file and its first declaration.
    homes: Vec<(FileId, SymbolId)>,
    /// For each symbol, whether its item has other declarations.
    has_others: Vec<bool>,
    /// The top-level symbols of each package, by name.
    shared: FxHashMap<(Name, Name), SmallVec<[SymbolId; 1]>>,
}

#[derive(Default)]
struct FileTable {
    declarations: FxHashMap<(Option<SymbolId>, Name), SmallVec<[SymbolId; 2]>>,
    members: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// In a static language, a field is no declaration of a method with its name.
    fields: FxHashMap<(SymbolId, Name), SymbolId>,
    firsts: Vec<SymbolId>,
    exports: FxHashMap<Name, SmallVec<[ExprId; 2]>>,
    /// The imports that take everything.
    stars: Vec<u32>,
    /// What each declaration calls or passes on as it runs, sorted by declaration.
    runs: Vec<(DeclarationId, ExprId, Usage)>,
}

impl SymbolTable {
    pub fn new(facts: &Facts, sources: &[Arc<Source>], semantics: &[&Semantics]) -> Self {
        let files: Vec<_> = facts
            .files
            .par_iter()
            .zip(sources)
            .zip(semantics)
            .map(|((file, source), it)| FileTable::new(facts, file, source, it.is_static))
            .collect();
        let mut shared: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for ((file, table), source) in facts.files.iter().zip(&files).zip(sources) {
            let Some(package) = source.ir.namespace else { continue };
            for id in file.symbol_ids().filter(|it| table.firsts[(it.0 - file.symbols.start) as usize] == *it)
            {
                let symbol = facts.symbol(id);
                if symbol.container.is_none() && symbol.kind != SymbolKind::Extension {
                    shared.entry((package, symbol.name)).or_default().push(id);
                }
            }
        }
        let firsts = files.iter().flat_map(|table| &table.firsts);
        let homes =
            Vec::from_iter(facts.symbols.iter().zip(firsts).map(|(symbol, &first)| (symbol.file, first)));
        let mut has_others = vec![false; homes.len()];
        for (index, (_, first)) in homes.iter().enumerate().filter(|(index, it)| it.1.index() != *index) {
            (has_others[index], has_others[first.index()]) = (true, true);
        }
        Self { shared, homes, has_others, files }
    }

    fn table_of(&self, symbol: SymbolId) -> &FileTable {
        &self.files[self.homes[symbol.index()].0.index()]
    }

    pub fn first_declaration(&self, symbol: SymbolId) -> SymbolId {
        self.homes[symbol.index()].1
    }

    pub fn declarations<'s>(&'s self, facts: &Facts, symbol: &'s SymbolId) -> &'s [SymbolId] {
        if !self.has_others[symbol.index()] {
            return std::slice::from_ref(symbol);
        }
        let declared = facts.symbol(*symbol);
        let key = (declared.container.map(|container| self.first_declaration(container)), declared.name);
        let declarations = self
            .table_of(*symbol)
            .declarations
            .get(&key)
            .filter(|declarations| declarations[0] == self.first_declaration(*symbol));
        declarations.map_or(std::slice::from_ref(symbol), |declarations| declarations)
    }

    /// The container's own member with this name.
    pub fn member(&self, container: SymbolId, name: Name) -> Option<SymbolId> {
        self.table_of(container)
            .declarations
            .get(&(Some(container), name))
            .map(|declarations| declarations[0])
    }

    /// The same, and then a field that stands apart from it.
    pub fn same_name(&self, container: SymbolId, name: Name) -> impl Iterator<Item = SymbolId> {
        let field = self.table_of(container).fields.get(&(container, name)).copied();
        self.member(container, name).into_iter().chain(field)
    }

    pub fn in_package(&self, package: Name, name: Name) -> &[SymbolId] {
        self.shared.get(&(package, name)).map_or(&[], |symbols| symbols)
    }

    pub fn bind(&mut self, file: FileId, name: Name, expr: ExprId) {
        self.files[file.index()].exports.entry(name).or_default().push(expr);
    }

    /// The first declaration of each member.
    pub fn members(&self, container: SymbolId) -> &[SymbolId] {
        self.table_of(container).members.get(&container).map_or(&[], Vec::as_slice)
    }

    pub fn exports(&self, file: FileId, name: Name) -> &[ExprId] {
        self.files[file.index()].exports.get(&name).map_or(&[], |exprs| exprs)
    }

    pub fn stars(&self, file: FileId) -> &[u32] {
        &self.files[file.index()].stars
    }

    pub fn runs(&self, file: FileId, owner: DeclarationId) -> impl Iterator<Item = (ExprId, Usage)> {
        let runs = &self.files[file.index()].runs;
        let from = runs.partition_point(|run| run.0.0 < owner.0);
        runs[from..].iter().take_while(move |run| run.0 == owner).map(|run| (run.1, run.2))
    }
}

impl FileTable {
    fn new(facts: &Facts, file: &arrears_model::File, source: &Source, is_static: bool) -> Self {
        let mut table = Self::default();

        for id in file.symbol_ids() {
            let symbol = facts.symbol(id);
            let container = symbol.container.map(|it| table.firsts[(it.0 - file.symbols.start) as usize]);
            // A test that is titled like a function is not a declaration of it.
            let is_alone = symbol.kind == SymbolKind::Extension
                || symbol.traits.contains(SymbolTraits::ALONE)
                || (symbol.kind == SymbolKind::Test && !is_static && container.is_none());
            let is_field = symbol.kind == SymbolKind::Field && is_static;
            if is_alone || is_field {
                table.firsts.push(id);
                table.fields.extend(container.filter(|_| is_field).map(|it| ((it, symbol.name), id)));
                container.into_iter().for_each(|it| table.members.entry(it).or_default().push(id));
                continue;
            }
            let declarations = table.declarations.entry((container, symbol.name)).or_default();
            declarations.push(id);
            table.firsts.push(declarations[0]);
            if let (Some(container), 1) = (container, declarations.len()) {
                table.members.entry(container).or_default().push(id);
            }
        }
        let ir = &source.ir;
        ir.exports.iter().for_each(|export| table.exports.entry(export.name).or_default().push(export.expr));
        table.stars = (0..)
            .zip(&ir.imports)
            .filter(|(_, it)| it.takes == Takes::Everything)
            .map(|(index, _)| index)
            .collect();
        let runs = ir.references.iter().filter(|it| matches!(it.usage, Usage::Run | Usage::Argument(_)));
        table.runs = runs.filter_map(|it| Some((it.owner?, it.expr, it.usage))).collect();
        table.runs.sort_by_key(|run| run.0.0);
        table
    }
}
