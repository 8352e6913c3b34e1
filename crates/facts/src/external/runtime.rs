//! Lays coverage data over the source, and says which functions ran.

use std::collections::BTreeMap;

use arrears_model::{Facts, FileId, FileTraits, NodeId, Symbol, SymbolId, SymbolKind, paths};
use rustc_hash::FxHashMap;

use crate::coverage::{self, Record};
use arrears_ir::text;
use arrears_vfs::Snapshot;

/// What one data file says.
#[derive(Default)]
pub struct Executed {
    /// Files and functions.
    pub ran: Vec<NodeId>,
    /// Functions that did not run, in files that did.
    pub idle: Vec<SymbolId>,
}

/// `folder` holds the data file. An error is a clause.
pub fn read(data: &str, folder: &str, snapshot: &Snapshot, facts: &Facts) -> Result<Executed, String> {
    let (records, finder) = (coverage::parse(data)?, Finder::new(facts));
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for record in &records {
        finder
            .find(&record.path, folder)
            .into_iter()
            .for_each(|file| files.entry(file).or_default().push(record));
    }
    if files.is_empty() {
        let example = records.first().map(|it| format!(", such as {}", it.path)).unwrap_or_default();
        return Err(format!("this repository has none of its files{example}"));
    }
    let mut executed = Executed::default();
    for (file, mut records) in files {
        // A longer path that ends alike is a namesake in some library.
        let depth = |record: &Record| record.path.matches('/').count();
        let least = records.iter().map(|it| depth(it)).min();
        records.retain(|it| Some(depth(it)) == least);
        let text = snapshot.read_text(&facts.file(file).path).unwrap_or_default();
        let source = Source { facts, file, lines: text.lines().collect(), records };
        match source.mismatch() {
            Some(how) => return Err(format!("it does not match {}: {how}", facts.file(file).path)),
            None => source.add_to(&mut executed),
        }
    }
    Ok(executed)
}

struct Finder<'a> {
    facts: &'a Facts,
    by_name: FxHashMap<&'a str, Vec<FileId>>,
}

impl<'a> Finder<'a> {
    fn new(facts: &'a Facts) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, file) in
            facts.files.iter().enumerate().filter(|(_, it)| it.traits.contains(FileTraits::PARSED))
        {
            by_name.entry(paths::file_name(&file.path)).or_default().push(FileId::new(index));
        }
        Self { facts, by_name }
    }

    /// Data names a file from the root, from its package, by its import path, or as another machine does.
    fn find(&self, path: &str, folder: &str) -> Option<FileId> {
        let facts = self.facts;
        let same_name =
            self.by_name.get(paths::file_name(path)).filter(|_| !path.contains("node_modules/"))?;
        let installed = path.rsplit_once("-packages/").map(|(_, module)| module);
        let modules = facts.packages.iter().filter(|it| facts.ecosystem(it.ecosystem).name_is_import_path);
        let imported = modules.filter_map(|it| paths::join(&it.root, paths::relative_to(path, &it.name)?));
        let beside = paths::ancestors(folder)
            .filter_map(|it| paths::join(it, path))
            .filter(|_| !path.starts_with('/'));
        if let Some(exact) =
            imported.chain(beside).find_map(|it| facts.file_id(&it).filter(|it| same_name.contains(it)))
        {
            return Some(exact);
        }
        let ends_with = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        let overlap = |file: &FileId| {
            let own = facts.file(*file).path.as_str();
            let inside =
                facts.file(*file).package.and_then(|it| paths::relative_to(own, &facts.package(it).root));
            match installed {
                Some(module) => ends_with(own, module).then_some(module.len()),
                None if ends_with(own, path) => Some(path.len()),
                None => {
                    [Some(own), inside].into_iter().flatten().find(|it| ends_with(path, it)).map(str::len)
                }
            }
        };
        let longest = same_name.iter().filter_map(overlap).max()?;
        let mut best = same_name.iter().filter(|it| overlap(it) == Some(longest));
        best.next().copied().filter(|_| best.next().is_none())
    }
}

struct Source<'a> {
    facts: &'a Facts,
    file: FileId,
    lines: Vec<&'a str>,
    records: Vec<&'a Record>,
}

impl Source<'_> {
    fn line(&self, number: u32) -> &str {
        number.checked_sub(1).and_then(|it| self.lines.get(it as usize)).unwrap_or(&"")
    }

    fn functions(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        let symbols = self.facts.file(self.file).symbol_ids().map(|id| (id, self.facts.symbol(id)));
        symbols.filter(|(_, it)| {
            use SymbolKind::*;
            matches!(it.kind, Function | Component | Method | Fixture) && it.extent.start_line > 0
        })
    }

    fn measured(&self) -> impl Iterator<Item = &coverage::Function> {
        self.records.iter().flat_map(|it| &it.functions)
    }

    fn mismatch(&self) -> Option<String> {
        let last =
            self.records.iter().filter_map(|it| it.lines.keys().next_back()).max().copied().unwrap_or(0);
        if last as usize > self.lines.len() + 1 {
            return Some(format!("it has line {last}, and the file ends at {}", self.lines.len()));
        }
        let is_code = |&&(line, column): &&(u32, u32)| {
            let text = self.line(line);
            text.len() >= column as usize
                && !text.trim().is_empty()
                && !["//", "# "].iter().any(|it| text.trim().starts_with(it))
        };
        if let Some((line, _)) =
            self.records.iter().flat_map(|it| &it.anchors).find(|it| it.0 > 1 && !is_code(it))
        {
            return Some(format!("the code that it has on line {line} is not there"));
        }
        // Tools that list every line measure blank ones too, and so does LLVM. Others do only by a slip of a source map.
        let skips_blanks = |it: &&&Record| {
            it.lines.len() < self.lines.len() * 9 / 10
                && self.facts.language_of(self.file).is_none_or(|it| !it.coverage_has_blank_lines)
        };
        for record in self.records.iter().filter(skips_blanks) {
            let blank = Vec::from_iter(
                record.lines.keys().filter(|&&line| line > 1 && self.line(line).trim().is_empty()),
            );
            if blank.len() * 20 > record.lines.len() {
                return Some(format!("the code that it has on line {} is not there", blank[0]));
            }
        }
        let mut with_bodies = self.functions().filter(|(_, it)| self.body(it).next().is_some());
        with_bodies.find_map(|(id, symbol)| {
            let names = [symbol.name.to_string(), self.facts.qualified_name(id)];
            let mut places =
                self.measured().filter(|it| names.contains(&it.name)).map(|it| it.line).peekable();
            let first = *places.peek()?;
            let fits = |line| {
                self.line(line).contains(symbol.name.as_str())
                    || self.functions().any(|(_, it)| it.name == symbol.name && spans(it, line))
            };
            (!places.any(fits)).then(|| format!("it has `{}` on line {first}", symbol.name))
        })
    }

    /// The lines that run only when it is called. Its signature may run when it is defined, and a closing
    /// bracket belongs to the code around it as much as to it.
    fn body(&self, symbol: &Symbol) -> impl Iterator<Item = u32> {
        let mut lines = symbol.extent.start_line..=symbol.extent.end_line;
        let names_it = |line: &u32| {
            let text = self.line(*line).trim_start();
            !text.starts_with(['@', '#', '/'])
                && !text.starts_with("* ")
                && text::identifiers(text).any(|it| symbol.name == it)
        };
        let (mut open, mut header) = (0, lines.find(names_it));
        while let Some(line) = header {
            open += self.line(line).matches(['(', '[']).count() as i64
                - self.line(line).matches([')', ']']).count() as i64;
            header = if open > 0 { lines.next() } else { None };
        }
        lines.filter(|&line| self.line(line).contains(char::is_alphanumeric))
    }

    /// It can be called with no measured line running: it has excluded ones, or is a generator.
    fn can_run_unseen(&self, symbol: &Symbol) -> bool {
        let hides = |line: u32| {
            let code = self.line(line);
            ["no cover", "istanbul ignore", "8 ignore", "LCOV_EXCL"].iter().any(|it| code.contains(it))
                || text::identifiers(code).any(|it| it == "yield")
                || self.records.iter().any(|it| it.excluded.contains(&line))
        };
        (symbol.extent.start_line..=symbol.extent.end_line).any(hides)
    }

    fn add_to(&self, executed: &mut Executed) {
        if !self.measured().any(|it| it.ran)
            && !self.records.iter().any(|it| it.lines.values().any(|&ran| ran))
        {
            return;
        }
        executed.ran.push(self.facts.graph.file(self.file));
        // Some tools infer a call from lines, and take a `def` that holds its body for one.
        let counts_calls = self.facts.language_of(self.file).is_none_or(|it| it.coverage_counts_calls);
        for (id, symbol) in self.functions() {
            let lines = self
                .body(symbol)
                .flat_map(|line| self.records.iter().filter_map(move |it| it.lines.get(&line).copied()));
            let calls = self.measured().filter(|it| counts_calls && spans(symbol, it.line)).map(|it| it.ran);
            match calls.chain(lines).max() {
                Some(true) => executed.ran.push(self.facts.graph.symbol(id)),
                Some(false) if !self.can_run_unseen(symbol) => executed.idle.push(id),
                _ => {}
            }
        }
    }
}

fn spans(symbol: &Symbol, line: u32) -> bool {
    (symbol.extent.start_line..=symbol.extent.end_line).contains(&line)
}
