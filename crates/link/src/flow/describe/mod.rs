//! From what a file says to the rules by which its values flow.

mod annotations;
mod calls;
mod outside;
mod sources;
mod uses;

use arrears_ir::{Expr, ExprId, FileIr, Owner, Reflection};
use arrears_model::Name;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Linker;
use crate::flow_graph::{Callee, Cause, Export, FileFlow, Index, Node, Object, Rule, Site, Source};
use crate::references::FileLinker;

impl FileLinker<'_, '_> {
    pub(crate) fn describe_flow(&mut self) -> Option<FileFlow> {
        let (linker, file) = (self.linker, self.file);
        // With no reflection, a library reaches a member only through a trait, which the source names.
        if linker.semantics(file).reflection == Reflection::Nothing {
            return None;
        }
        let ir = linker.ir(file);
        let (flow, sources) = (FileFlow { file: file.0, ..FileFlow::default() }, vec![None; ir.exprs.len()]);
        let mut it = Describer {
            linker,
            ir,
            names: self,
            flow,
            sources,
            pending: Vec::new(),
            unfilled: Vec::new(),
            given: Vec::new(),
            seen: FxHashSet::default(),
            callees: FxHashMap::default(),
            called_tables: None,
            unused_results: FxHashMap::default(),
        };
        it.describe();
        let mut flow = it.flow;
        flow.shrink();
        Some(flow)
    }
}

struct Describer<'d, 'l, 'a> {
    linker: &'l Linker<'a>,
    ir: &'a FileIr,
    names: &'d mut FileLinker<'l, 'a>,
    flow: FileFlow,
    sources: Vec<Option<Source>>,
    /// Names that were read before they were bound. They wait here, since they can form a circle.
    pending: Vec<(ExprId, Node)>,
    /// Literals that are needed as objects, and still lack their items.
    unfilled: Vec<ExprId>,
    /// Literals that leave our code under a rule, and all that ever did.
    given: Vec<(ExprId, Rule)>,
    seen: FxHashSet<(ExprId, Rule)>,
    callees: FxHashMap<Name, Callee>,
    called_tables: Option<FxHashSet<ExprId>>,
    /// The results of known calls that keep their arguments, with their callees. Most are never used.
    unused_results: FxHashMap<ExprId, Export>,
}

impl<'a> Describer<'_, '_, 'a> {
    fn describe(&mut self) {
        let (ir, linker, file) = (self.ir, self.linker, self.names.file);
        // An expression is made of earlier ones, so each result is known before it is used.
        ir.flow.calls.iter().for_each(|it| self.call(it));
        ir.flow.assignments.iter().for_each(|it| self.assignment(it));
        ir.references.iter().for_each(|it| self.reference(it));
        ir.flow.inner_types.iter().for_each(|&(holder, named)| self.inner_type(holder, named));
        for &(id, value) in &ir.flow.definitions {
            let Some(symbol) = linker.owner_symbol(file, Some(id)) else { continue };
            let node = match linker.facts.symbol(symbol).kind.is_type() {
                true => linker.layout.constructor(linker.symbols.first_declaration(symbol)),
                false => linker.layout.symbol(symbol),
            };
            self.add(value, Rule::Copy(node));
        }
        // What flows into an annotation decides which members an access on it can reach.
        let count = if self.names.narrowed.is_empty() { 0 } else { ir.exprs.len() as u32 };
        for index in 0..count {
            if matches!(ir.expr(ExprId(index)), Expr::Typed(known, _) if self.names.narrowed.contains(&ir.simplest(known)))
            {
                self.source(ExprId(index));
            }
        }
        // A decorator of ours gets the class that it stands on.
        let classes = linker
            .facts
            .file(file)
            .symbol_ids()
            .filter(|&it| !linker.semantics(file).is_static && linker.facts.symbol(it).kind.is_type());
        for class in classes {
            let rule = Rule::Visit(linker.layout.symbol(class), self.node(ExprId::PLAIN), None);
            linker.declaration(class).decorators.iter().for_each(|it| self.add(it.expr, rule));
        }
        // Another file finds an export through its symbol, and nothing else.
        for export in &ir.exports {
            let settled = if let Expr::Same(it) = ir.expr(export.expr) { it } else { export.expr };
            if !self.is_name(settled) {
                let site = self.site(None, export.line, None);
                self.add(settled, Rule::Escape(Cause::At(site)));
            }
        }
        self.finish();
    }

    /// Most literals are only given away, and are never made into objects.
    fn finish(&mut self) {
        let mut given = Vec::new();
        loop {
            if let Some((value, node)) = self.pending.pop() {
                self.add(value, Rule::Copy(node));
            } else if let Some(literal) = self.unfilled.pop() {
                self.fill(literal);
            } else if let Some((literal, rule)) = self.given.pop() {
                given.push((literal, rule));
                let inner = if let Rule::Escape(cause) = rule { Rule::Escape(cause.inner()) } else { rule };
                self.items_of(literal).iter().for_each(|it| self.give(it.2, inner));
            } else {
                break;
            }
        }
        for (literal, rule) in given {
            self.sources[literal.0 as usize].into_iter().for_each(|it| self.attach(it, rule));
        }
        for (result, export) in std::mem::take(&mut self.unused_results) {
            if let Some(module) = self.linker.module_of(export.root, export.library) {
                self.attach(Source::Node(self.node(result)), Rule::Keep(Source::State(module), None));
            }
        }
        self.flow.members.sort_by_key(|it| it.0);
    }

    fn items_of(&self, literal: ExprId) -> &'a [(ExprId, Option<Name>, ExprId)] {
        let all = &self.ir.flow.items;
        &all[all.partition_point(|it| it.0.0 < literal.0)..all.partition_point(|it| it.0.0 <= literal.0)]
    }

    fn fill(&mut self, literal: ExprId) {
        for &(_, name, item) in self.items_of(literal) {
            let (items, item) = (self.node(literal), self.source(item));
            self.attach(item, Rule::Copy(items));
            match name {
                Some(name) => self.flow.members.push((items, name, item)),
                None if self.ir.expr(literal) == Expr::Record => {
                    self.attach(item, Rule::Copy(items.unnamed()))
                }
                None => {}
            }
        }
    }

    /// The value leaves our code.
    fn give(&mut self, value: ExprId, rule: Rule) {
        match self.ir.expr(value) {
            Expr::Collection | Expr::Record => {
                // One way out is enough for the rest.
                let key = if let Rule::Escape(_) = rule {
                    Rule::Escape(Cause::Code(self.names.file))
                } else {
                    rule
                };
                self.given.extend(self.seen.insert((value, key)).then_some((value, rule)))
            }
            _ => self.add(value, rule),
        }
    }

    fn node(&self, expr: ExprId) -> Node {
        self.linker.layout.expr(self.names.file, expr)
    }

    fn site(&mut self, owner: Owner, line: u32, target: Option<ExprId>) -> Index {
        self.flow.sites.push(Site { owner: self.linker.owner_node(self.names.file, owner), line, target });
        Index(self.names.file, self.flow.sites.len() as u32 - 1)
    }

    fn add(&mut self, expr: ExprId, rule: Rule) {
        let source = self.source(expr);
        self.attach(source, rule);
    }

    fn attach(&mut self, source: Source, rule: Rule) {
        match (source, rule) {
            _ if source.is_idle_under(rule) => {}
            (_, Rule::Copy(to)) => self.flow.copies.push((source, to)),
            _ => self.flow.rules.push((source, rule)),
        }
    }
}

/// Whether it holds foreign objects alone, so that its members and results can be told with no solving.
fn is_foreign(source: Source) -> bool {
    matches!(source, Source::Object(Object::Foreign(_)) | Source::Library(..))
}
