//! From what a file says to the rules by which its values flow.

mod calls;
mod outside;

use arrears_ir::resolver::Module;
use arrears_ir::{Affixes, Assignment, Expr, ExprId, FileIr, Owner, Reference, Reflection, Usage};
use arrears_model::{Name, SymbolId, SymbolKind, SymbolTraits};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Linker;
use crate::flow_graph::{Callee, Cause, Choice, Export, FileFlow, Index, Node, Object, Rule, Site, Source};
use crate::references::FileLinker;
use crate::value::Value;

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

    fn source(&mut self, expr: ExprId) -> Source {
        if let Some(known) = self.sources[expr.0 as usize] {
            return known;
        }
        let (node, linker, file) = (self.node(expr), self.linker, self.names.file);
        let source = match self.ir.expr(expr) {
            Expr::Plain => Source::Nothing,
            Expr::Place => Source::Node(node),
            kind @ (Expr::Collection | Expr::Record) => {
                self.unfilled.push(expr);
                Source::Object(if kind == Expr::Record {
                    Object::Record(node)
                } else {
                    Object::Collection(node)
                })
            }
            Expr::Closure(index) => Source::Object(Object::Function(file, index)),
            Expr::Call(_) if let Some(export) = self.unused_results.remove(&expr) => {
                self.attach(export.source(), Rule::Copy(node));
                Source::Node(node)
            }
            Expr::Chosen(whole, pattern) => {
                let is_it =
                    |it: &&Reference| matches!(it.usage, Usage::Chosen(ends) if ends.pattern() == pattern);
                let (owner, line) =
                    self.ir.references.iter().find(is_it).map_or((None, 0), |it| (it.owner, it.line));
                let site = self.site(owner, line, None);
                self.add(whole, Rule::Choose(Affixes::of_pattern(&pattern), node, site));
                Source::Node(node)
            }
            Expr::Unknown | Expr::Call(_) | Expr::Anywhere(_) => Source::UNKNOWN,
            Expr::This(class) | Expr::Super(class) => {
                let class =
                    linker.owner_symbol(file, Some(class)).map(|it| linker.symbols.first_declaration(it));
                class.map_or(Source::UNKNOWN, |it| Source::Object(Object::Family(it)))
            }
            Expr::Instance(named) => match self.declared_class(expr) {
                Some(class) => Source::Object(Object::Family(class)),
                // An interface that nothing is assigned to holds no object.
                None if linker.semantics(file).is_static
                    && matches!(self.names.values(expr)[..], [Value::Instance(_)]) =>
                {
                    Source::Nothing
                }
                // A type parameter holds values of the types that are given for it.
                None if self.ir.expr(named) == Expr::Place => {
                    self.union(node, &[Source::Node(self.node(named)), Source::UNKNOWN])
                }
                None => self.of_outside_type(expr),
            },
            Expr::Typed(known, value) => self.typed(known, value, node),
            Expr::Perhaps(inner) => {
                let sides = [self.source(inner), Source::UNKNOWN];
                self.union(node, &sides)
            }
            Expr::Either(first, second) => {
                let sides = [self.source(first), self.source(second)];
                self.union(node, &sides)
            }
            Expr::Item(whole) => {
                let whole = self.source(whole);
                self.derived(whole, Rule::Items(node), node)
            }
            Expr::Same(inner) if !self.is_name(inner) => {
                self.pending.push((inner, node));
                Source::Node(node)
            }
            Expr::Same(inner) => self.source(inner),
            Expr::Member(object, name) if let Expr::Super(_) = self.ir.expr(object) => {
                self.inherited(object, Some(name), node)
            }
            Expr::Member(object, name) if !self.is_name(expr) => {
                let whole = self.holder(object, name);
                let own = self.derived(whole, Rule::Load(name, node), node);
                linker.layout.extensions(name).iter().for_each(|&it| self.add(object, Rule::Copy(it)));
                match linker.layout.extensions(name) {
                    [] => own,
                    others => self
                        .union(node, &Vec::from_iter(others.iter().map(|&it| Source::Node(it)).chain([own]))),
                }
            }
            _ => self.named(expr, node),
        };
        let source = match self.ir.expr(expr) {
            Expr::Member(..) | Expr::Within(..) => self.as_declared(expr, source),
            _ => source,
        };
        *self.sources[expr.0 as usize].insert(source)
    }

    /// What a variable gives, or a call, under the type that is declared for it elsewhere.
    fn as_declared(&mut self, expr: ExprId, source: Source) -> Source {
        let (linker, semantics) = (self.linker, self.linker.semantics(self.names.file));
        if !semantics.enforces_types
            || semantics.has_implicit_interfaces
            || !matches!(source, Source::Node(_))
        {
            return source;
        }
        let is_declared =
            self.names.values(expr).iter().all(|it| matches!(it, Value::Symbol(_) | Value::Instance(_)));
        let node = linker.layout.declared(self.names.file, expr);
        let rule = match self.names.held(expr)[..] {
            [Value::Instance(class)] if linker.has_no_other_kinds(class) => Rule::Declared(class, node),
            [Value::Outside(name), Value::Unknown] if is_declared && self.is_a_known_library(name) => {
                Rule::Trust(node)
            }
            _ => return source,
        };
        self.attach(source, rule);
        Source::Node(node)
    }

    /// What a member is taken from. A name may also be a member of a base from outside, but not if it is one of
    /// our types and that has a static member to match.
    fn holder(&mut self, object: ExprId, member: Name) -> Source {
        let linker = self.linker;
        let has_it = |class: &SymbolId| {
            let is_static = |it| linker.facts.symbol(it).traits.contains(SymbolTraits::STATIC);
            linker.is_type(*class) && linker.symbols.same_name(*class, member).any(is_static)
        };
        if let Expr::Within(..) = self.ir.expr(object) {
            let values = self.names.values(object);
            let mut ours = values.iter().filter_map(|it| it.symbol());
            if let (Some(class), None) = (ours.next().filter(has_it), ours.next()) {
                return Source::Object(Object::Class(class));
            }
        }
        self.source(object)
    }

    fn derived(&mut self, whole: Source, rule: Rule, node: Node) -> Source {
        match whole {
            Source::Nothing => Source::Nothing,
            whole if is_foreign(whole) => match rule {
                Rule::Load(name, _) if self.is_ours(name) => {
                    self.union(node, &[whole, Source::Members(self.names.runtime, name)])
                }
                _ => whole,
            },
            whole => {
                self.attach(whole, rule);
                Source::Node(node)
            }
        }
    }

    fn union(&mut self, node: Node, sources: &[Source]) -> Source {
        let mut some = sources.iter().copied().filter(|it| *it != Source::Nothing);
        let first = some.next().unwrap_or(Source::Nothing);
        if some.all(|it| it == first) {
            return first;
        }
        sources.iter().for_each(|&it| self.attach(it, Rule::Copy(node)));
        Source::Node(node)
    }

    /// Whether it is a name, or a path of them through modules, whose meaning no value decides.
    fn is_name(&mut self, expr: ExprId) -> bool {
        match self.ir.expr(expr) {
            Expr::Declaration(_)
            | Expr::Import(_)
            | Expr::Scoped(_)
            | Expr::Global(_)
            | Expr::Within(..)
            | Expr::Module => true,
            Expr::Member(outer, _) => {
                let outer = if let Expr::Same(it) = self.ir.expr(outer) { it } else { outer };
                if !self.is_name(outer) {
                    return false;
                }
                let (linker, values) = (self.linker, self.names.values(outer));
                let is_object = |it: &Value| match *it {
                    Value::Symbol(it) => linker.facts.symbol(it).kind != SymbolKind::Namespace,
                    _ => matches!(it, Value::Instance(_)),
                };
                // What a module lacks may be a member of the object that has replaced it.
                let is_lost = values.iter().any(|it| matches!(it, Value::Module(_)))
                    && self.names.values(expr).iter().any(|it| matches!(it, Value::Unbound(..)));
                !values.iter().any(is_object) && !is_lost
            }
            _ => false,
        }
    }

    fn named(&mut self, expr: ExprId, node: Node) -> Source {
        let (linker, mut values) = (self.linker, self.names.values(expr));
        let mut sources = smallvec::SmallVec::<[_; 4]>::new();
        for index in 0..values.len() {
            if let Value::Module(module @ Module::File(file)) = values[index]
                && linker.semantics(file).module_may_be_object
            {
                values.extend(
                    linker
                        .member_of(Value::Module(module), "default".into())
                        .into_iter()
                        .filter(|it| it.symbol().is_some()),
                );
            }
        }
        let is_outside = values.iter().any(|it| it.outside_name().is_some());
        for value in values {
            sources.push(match value {
                Value::Outside(name) | Value::OutsideModule(name) => self.of_outside(name),
                // These stand beside a name from outside in case it is ours after all.
                Value::Unbound(_, name)
                    if is_outside && linker.items_named(self.names.file, name).is_none() =>
                {
                    continue;
                }
                Value::Unknown if is_outside => match self.ir.expr(expr) {
                    Expr::Member(_, name) | Expr::Within(_, name, _) if self.is_ours(name) => {
                        Source::Members(self.names.runtime, name)
                    }
                    _ => continue,
                },
                Value::Symbol(class) if linker.is_type(class) => Source::Object(Object::Class(class)),
                Value::Symbol(symbol) => Source::Node(linker.layout.symbol(symbol)),
                Value::Module(Module::File(file)) => Source::Object(Object::Module(file)),
                _ => Source::UNKNOWN,
            });
        }
        if sources.is_empty() { Source::UNKNOWN } else { self.union(node, &sources) }
    }

    /// What `super` gives under a name, or the constructors that it calls.
    fn inherited(&mut self, this: ExprId, name: Option<Name>, node: Node) -> Source {
        let (linker, [Value::Super(class)]) = (self.linker, &self.names.values(this)[..]) else {
            return Source::UNKNOWN;
        };
        // With several bases, the next class in line may be one that a subclass mixes in.
        let others = linker
            .hierarchy
            .family(*class)
            .filter(|it| it != class && !linker.hierarchy.ancestors(*it).contains(class));
        let members = others.flat_map(|it| linker.symbols.members(it)).copied();
        let wanted = members.filter(|&it| {
            name.map_or(linker.is_constructor(it), |name| linker.facts.symbol(it).name == name)
        });
        let mut sources = Vec::from_iter(wanted.map(|it| Source::Node(linker.layout.symbol(it))));
        if sources.is_empty() || !linker.hierarchy.joined_bases(*class).is_empty() {
            sources.push(Source::Object(Object::Foreign(linker.builder_of(*class))));
        }
        self.union(node, &sources)
    }

    /// The type that an annotation gives, if it is ours and a value has to name it to be of it.
    fn declared_class(&mut self, annotation: ExprId) -> Option<SymbolId> {
        let (linker, Expr::Instance(_)) = (self.linker, self.ir.expr(annotation)) else { return None };
        let semantics = linker.semantics(self.names.file);
        let ([Value::Instance(class)] | [Value::Instance(class), Value::Unknown]) =
            self.names.values(annotation)[..]
        else {
            return None;
        };
        let is_structural = match linker.facts.symbol(class).kind {
            SymbolKind::Interface => semantics.has_implicit_interfaces || !semantics.enforces_types,
            _ => {
                !semantics.is_static
                    && linker
                        .hierarchy
                        .outside_bases(class)
                        .iter()
                        .any(|it| semantics.structural_bases.contains(&it.name.as_str()))
            }
        };
        (!is_structural).then_some(class)
    }

    /// The same, if no other kind of value can have that type. All objects of a class share the nodes of their
    /// members, so the name then says all that there is to know.
    fn exact_class(&mut self, annotation: ExprId) -> Option<SymbolId> {
        let linker = self.linker;
        let is_exact = |it: &SymbolId| {
            matches!(linker.facts.symbol(*it).kind, SymbolKind::Class | SymbolKind::Struct | SymbolKind::Enum)
        };
        linker
            .semantics(self.names.file)
            .enforces_types
            .then(|| self.declared_class(annotation))?
            .filter(is_exact)
    }

    /// For a union of our classes, on which some access has been narrowed.
    fn classes_of_union(&mut self, annotation: ExprId) -> Option<Vec<SymbolId>> {
        let union = self.ir.simplest(annotation);
        let is_narrowed =
            matches!(self.ir.expr(union), Expr::Either(..)) && self.names.narrowed.contains(&union);
        let types = is_narrowed.then(|| self.ir.annotations(union))??;
        types.into_iter().map(|it| self.declared_class(it)).collect()
    }

    fn typed(&mut self, known: ExprId, value: ExprId, node: Node) -> Source {
        if let Some(classes) = self.classes_of_union(known) {
            for class in classes {
                self.attach(Source::Object(Object::Family(class)), Rule::Copy(node));
                self.add(value, Rule::Narrow(class, node));
            }
            return Source::Node(node);
        }
        let Some(class) = self.declared_class(known) else {
            if !self.is_of_a_known_library(known) {
                return self.source(value);
            }
            self.add(value, Rule::Trust(node));
            return Source::Node(node);
        };
        let family = Source::Object(Object::Family(class));
        if self.exact_class(known).is_some() {
            return family;
        }
        self.attach(family, Rule::Copy(node));
        self.add(value, Rule::Narrow(class, node));
        Source::Node(node)
    }

    fn assignment(&mut self, &Assignment { owner, line, target, value }: &Assignment) {
        let value = self.source(value);
        if value == Source::Nothing {
            return;
        }
        let target = if let Expr::Same(settled) = self.ir.expr(target) { settled } else { target };
        let target = match self.ir.expr(target) {
            Expr::Typed(known, _) if self.exact_class(known).is_some() => return,
            Expr::Typed(_, place) => place,
            _ => target,
        };
        let (whole, name) = match self.ir.expr(target) {
            Expr::Plain => return,
            Expr::Place => return self.attach(value, Rule::Copy(self.node(target))),
            _ if self.is_name(target) => {
                let (linker, targets) = (self.linker, self.names.values(target));
                for symbol in targets.iter().filter_map(|it| it.symbol()) {
                    self.attach(value, Rule::Copy(linker.layout.symbol(symbol)));
                }
                if targets.iter().all(|it| it.symbol().is_some_and(|it| !linker.is_type(it))) {
                    return;
                }
                match self.ir.expr(target) {
                    Expr::Member(whole, name) if targets.iter().any(|it| it.outside_name().is_some()) => {
                        (self.source(whole), Some(name))
                    }
                    _ => (Source::UNKNOWN, None),
                }
            }
            Expr::Member(whole, name) => (self.holder(whole, name), Some(name)),
            Expr::Item(whole) => (self.source(whole), None),
            _ => (Source::UNKNOWN, None),
        };
        if let (Source::Object(Object::Collection(items)), None) = (whole, name) {
            return self.attach(value, Rule::Copy(items));
        }
        if let Source::Library(..) = whole {
            self.attach(value, Rule::Keep(whole, None));
        }
        let site = self.site(owner, line, Some(target));
        self.attach(whole, Rule::Store(name, value, site));
    }

    fn is_called_table(&mut self, table: ExprId) -> bool {
        self.called_tables.get_or_insert_with(|| self.ir.called_tables().collect()).contains(&table)
    }

    fn reference(&mut self, &Reference { owner, expr, usage, line }: &Reference) {
        let (rule, target): (&dyn Fn(Index) -> Rule, _) = match usage {
            Usage::Escapes => (&|site| Rule::Escape(Cause::At(site)), None),
            Usage::Converted(target) => match self.owner_of_type(target) {
                Callee::Unsaid => return,
                Callee::Known(_) => return self.add(expr, Rule::Release),
                Callee::Stranger => (&|site| Rule::Escape(Cause::At(site)), Some(target)),
            },
            Usage::Wrapped(decorator) if !self.is_known(decorator) => {
                (&|site| Rule::Escape(Cause::At(site)), None)
            }
            Usage::Computed(ends) => (&move |site| Rule::Reflect(Some(ends), site), None),
            Usage::Indexed if self.is_called_table(expr) => (&|site| Rule::Reflect(None, site), None),
            Usage::Indexed => (&|site| Rule::Index(Choice::Item, site), None),
            Usage::Inspected => (&|site| Rule::Index(Choice::Data, site), None),
            Usage::Fields => (&Rule::ReflectFields, None),
            Usage::Listed => (&Rule::ListFields, None),
            Usage::Subclasses => (&Rule::ListSubclasses, None),
            Usage::Extended => (&Rule::Extend, None),
            Usage::Bound => {
                return self
                    .linker
                    .owner_symbol(self.names.file, owner)
                    .into_iter()
                    .for_each(|it| self.add(expr, Rule::Bind(it)));
            }
            _ => return,
        };
        let source = self.source(expr);
        let may_be_ours = match usage {
            Usage::Computed(_) | Usage::Indexed | Usage::Inspected | Usage::Fields => true,
            Usage::Subclasses => {
                source == Source::UNKNOWN && !matches!(self.ir.expr(expr), Expr::Import(_) | Expr::Global(_))
            }
            _ => false,
        };
        if may_be_ours || !matches!(source, Source::Object(Object::Foreign(_))) {
            let site = self.site(owner, line, target);
            self.attach(source, rule(site));
        }
    }
}

/// Whether it holds foreign objects alone, so that its members and results can be told with no solving.
fn is_foreign(source: Source) -> bool {
    matches!(source, Source::Object(Object::Foreign(_)) | Source::Library(..))
}
