//! The `Escaped` node: what reaches it from the start, what follows an object there, and the edges that result.

use arrears_ir::knowledge::Carry;
use arrears_ir::{Receives, Reflection};
use arrears_model::{EdgeKind, FileId, Name, NodeId, SymbolId, SymbolKind, SymbolTraits, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use super::solver::Solver;
use crate::flow_graph::{Cause, Index, Node, Object, Rule, Source};
use crate::{Found, Linker, Origin};

impl Linker<'_> {
    fn is_code(&self, symbol: SymbolId) -> bool {
        matches!(
            self.facts.symbol(symbol).kind,
            SymbolKind::Function | SymbolKind::Method | SymbolKind::Component | SymbolKind::Test
        )
    }

    /// A method that the language calls, for an operator or a loop.
    pub(super) fn is_hook(&self, member: SymbolId) -> bool {
        let symbol = self.facts.symbol(member);
        let other = SymbolTraits::CONSTRUCTOR | SymbolTraits::ABSTRACT;
        symbol.kind == SymbolKind::Method
            && symbol.traits.contains(SymbolTraits::WITH_OWNER)
            && !symbol.traits.intersects(other)
    }
}

/// What an edge says of a symbol's users.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unseen {
    /// Their calls are in the flow graph.
    No,
    /// They give it arguments, and what they can do with its results is accounted for.
    Callers,
    /// It is the platform, which gives the result to whoever uses the object.
    Platform,
    /// They also use its results. Of a class, they use the members that have an edge of their own.
    Users,
    /// They hold it as a value, and may pass it anywhere.
    Holders,
}

impl Unseen {
    fn behind(kind: EdgeKind) -> Self {
        use EdgeKind::*;
        match kind {
            _ if kind <= Hook => Self::No,
            Effect | Ordinal | Documented | Glob | ComputedImport | Reflected => Self::No,
            Declared | Importable | Exposed | Accessor => Self::Callers,
            Protocol | WellKnown | Satisfies => Self::Platform,
            ComputedMember | Unresolved | Enumerated | Whole | Unread | Unparsed => Self::Holders,
            _ => Self::Users,
        }
    }
}

impl Solver<'_, '_> {
    /// What each symbol holds that no assignment gives it.
    pub fn seed_members(&mut self) {
        let (linker, facts) = (self.linker, &self.linker.facts);
        let mut is_defined = vec![false; 2 * facts.symbols.len()];
        for file in (0..facts.files.len()).map(FileId::new) {
            let defined = linker
                .ir(file)
                .flow
                .definitions
                .iter()
                .filter_map(|it| linker.owner_symbol(file, Some(it.0)));
            defined.for_each(|it| is_defined[self.layout.symbol(it).0 as usize] = true);
        }
        for id in (0..facts.symbols.len()).map(SymbolId::new) {
            let (symbol, node) = (facts.symbol(id), self.layout.symbol(id));
            let class = symbol
                .container
                .map(|it| linker.symbols.first_declaration(it))
                .filter(|&it| facts.symbol(it).kind.has_members());
            if linker.semantics(symbol.file).reflection == Reflection::Nothing {
                continue;
            }
            if symbol.kind.is_type() {
                let id = linker.symbols.first_declaration(id);
                self.insert(node, Object::Class(id));
                self.seed_class(id);
            } else if !linker.is_variable(id) && !is_defined[node.0 as usize] {
                self.insert(node, Object::Foreign);
            } else if let Some(class) = class.filter(|_| linker.is_hook(id)) {
                self.on(node, Rule::Hook(class));
            } else if linker.is_code(id)
                && class.is_none()
                && symbol.traits.contains(SymbolTraits::WITH_OWNER)
            {
                self.open(id, Cause::UseOf(id));
            }

            if linker.is_code(id)
                && symbol.traits.contains(SymbolTraits::OVERRIDES)
                && class.is_some_and(|it| !linker.hierarchy.joined_bases(it).is_empty())
            {
                self.use_from_outside(id, false);
            }
        }
    }

    fn seed_class(&mut self, class: SymbolId) {
        let linker = self.linker;
        let Some(ecosystem) = linker.ecosystem(linker.facts.symbol(class).file) else { return };
        let is_passive =
            |name| {
                linker.project.knowledge.base(ecosystem, name).is_some_and(|rule| {
                    !rule.registers && rule.hooks.as_ref().is_some_and(|it| it.is_empty())
                })
            };
        // The members of an enum are objects of it that nothing is seen to make.
        if linker.facts.symbol(class).kind == SymbolKind::Enum
            || !linker.hierarchy.joined_bases(class).iter().all(|it| is_passive(&it.name))
        {
            self.share(class);
        }
        if linker.has_unknown_base(class) {
            self.open_members(Object::Instance(class), Cause::UseOf(class));
        }
    }

    /// Any edge but a plain reference stands for a use that the flow graph does not have.
    pub fn seed_unseen_users(&mut self, found: &Found) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let mut pending = Vec::from_iter(found.entries.iter().map(|it| (it.node, Unseen::Users)));
        let mut inside: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for edge in &found.edges {
            if graph.is_group(edge.from) && matches!(edge.kind, EdgeKind::Candidate | EdgeKind::Includes) {
                inside.entry(edge.from).or_default().push(edge.to);
            }
            // Among tests, a framework's hooks are simply part of what holds them.
            let is_test_hook = edge.kind == EdgeKind::Hook && edge.note.is_some();
            let unseen = if is_test_hook { Unseen::Users } else { Unseen::behind(edge.kind) };
            pending.extend((unseen != Unseen::No).then_some((edge.to, unseen)));
        }
        let mut reached = vec![Unseen::No; graph.node_count()];
        while let Some((node, unseen)) = pending.pop() {
            if reached[node.index()] < unseen {
                reached[node.index()] = unseen;
                pending.extend(inside.get(&node).into_iter().flatten().map(|&it| (it, unseen)));
            }
        }
        for (node, unseen) in (0..).map(NodeId::new).zip(reached).filter(|it| it.1 != Unseen::No) {
            let Some(id) = graph.symbol_at(node) else { continue };
            match unseen {
                Unseen::Holders => self.open(id, Cause::UseOf(id)),
                _ if linker.is_type(id) => self.share(linker.symbols.first_declaration(id)),
                Unseen::Callers if linker.is_code(id) => self.on(self.layout.symbol(id), Rule::Enter),
                Unseen::Callers if linker.semantics(linker.facts.symbol(id).file).is_static => {
                    self.insert(self.layout.symbol(id), Object::Foreign)
                }
                _ => self.use_from_outside(id, unseen == Unseen::Platform),
            }
        }
    }

    /// A method of iteration is the platform's to call, whichever base asks for it.
    fn use_from_outside(&mut self, id: SymbolId, is_platform: bool) {
        let (linker, symbol) = (self.linker, self.linker.facts.symbol(id));
        let is_carrier =
            |it| linker.project.knowledge.behaviour(it, None, Some(symbol.name)).carry == Carry::Copies;
        let class = symbol
            .container
            .filter(|_| symbol.kind == SymbolKind::Method)
            .map(|it| linker.symbols.first_declaration(it));
        match class.filter(|&it| {
            is_platform
                || (linker.ecosystem(symbol.file).is_some_and(is_carrier) && !linker.has_unknown_base(it))
        }) {
            Some(class) => self.on(self.layout.symbol(id), Rule::Hook(class)),
            None => self.open(id, Cause::UseOf(id)),
        }
    }

    pub fn escape(&mut self, object: Object, cause: Cause) {
        if object == Object::Foreign {
            return;
        }
        // What a site gives away is in doubt only while that site is live, so each such site counts.
        let is_reported = object.class().is_some() || matches!(object, Object::Module(_));
        let is_final = !is_reported
            || !matches!(cause, Cause::At(site) if self.flow(site).sites[site.1 as usize].target.is_some());
        if is_final && !self.lost.insert(object) {
            return;
        }
        self.ways_out.extend(is_reported.then_some((object, cause)));
        let is_new = !is_reported || self.escaped.insert(object);
        let (linker, inner) = (self.linker, cause.inner());
        match object {
            _ if !is_new => {}
            Object::Foreign | Object::Module(_) => {}
            Object::Collection(items) | Object::Record(items) => {
                self.attach_first(Source::Node(items), Rule::Escape(inner));
                self.insert(items, Object::Foreign);
                self.insert(items.unnamed(), Object::Foreign);
            }
            Object::Function(file, index) => {
                self.enter(object);
                let result = self.layout.expr(file, self.closure(file, index).0.result);
                self.attach_first(Source::Node(result), Rule::Escape(inner));
            }
            Object::Class(class) | Object::Instance(class) | Object::Family(class) => {
                let subclasses =
                    linker.hierarchy.descendants(class).iter().filter(|_| object == Object::Family(class));
                subclasses.chain([&class]).for_each(|&it| self.share(it));
                self.open_members(object, inner);
            }
        }
    }

    pub fn enter(&mut self, function: Object) {
        let Object::Function(file, index) = function else { return };
        let (closure, params) = self.closure(file, index);
        let receiver = if let Receives::In(place) = closure.receiver { Some(place) } else { None };
        for place in params.iter().map(|it| it.place).chain(receiver) {
            self.insert(self.layout.expr(file, place), Object::Foreign);
        }
    }

    pub fn hook(&mut self, function: Object, class: SymbolId) {
        let Object::Function(file, index) = function else { return };
        self.enter(function);
        let result = self.layout.expr(file, self.closure(file, index).0.result);
        self.on(result, Rule::Copy(self.layout.rest(class)));
        self.on(result, Rule::Unpack(self.layout.rest(class)));
    }

    /// Code that we do not follow reads the symbol, calls it or sets it.
    pub fn open(&mut self, symbol: SymbolId, cause: Cause) {
        let node = self.layout.symbol(symbol);
        self.open_node(node, cause);
        if self.linker.is_variable(symbol) {
            self.insert(node, Object::Foreign);
        }
    }

    pub fn open_node(&mut self, node: Node, cause: Cause) {
        if !std::mem::replace(&mut self.is_open[node.0 as usize], true) {
            self.attach_first(Source::Node(node), Rule::Escape(cause));
        }
    }

    fn open_members(&mut self, object: Object, cause: Cause) {
        let linker = self.linker;
        for member in linker.members_of(object) {
            if linker.facts.symbol(member).visibility == Visibility::Public && !linker.is_type(member) {
                self.open(member, cause);
            }
        }
        if let Some(rest) = object.class().map(|class| self.layout.rest(class)) {
            self.open_node(rest, cause);
            self.insert(rest, Object::Foreign);
        }
    }

    pub fn extend(&mut self, base: Object, cause: Cause) {
        let (linker, Some(class)) = (self.linker, base.class()) else { return self.escape(base, cause) };
        self.share(class);
        for member in linker
            .members_of(base)
            .into_iter()
            .filter(|&it| !linker.is_constructor(it) && !linker.is_type(it))
        {
            self.open(member, cause);
            self.insert(self.layout.symbol(member), Object::Foreign);
        }
    }

    /// Code from outside makes or holds objects of the class, so our own code may meet them as foreign ones.
    fn share(&mut self, class: SymbolId) {
        let linker = self.linker;
        for class in linker.hierarchy.line(class) {
            if !self.shared.insert(class) {
                continue;
            }
            self.on(self.layout.constructor(class), Rule::Enter);
            for &member in linker.symbols.members(class).iter().filter(|&&it| !linker.is_type(it)) {
                match self.unasked.entry(linker.facts.symbol(member).name).or_insert(Some(Vec::new())) {
                    Some(waiting) => waiting.push(member),
                    None => self.open(member, Cause::UseOf(member)),
                }
            }
        }
    }

    /// Our code uses the member of a foreign object, which may be that of a shared class.
    pub fn ask(&mut self, name: Name) {
        let waiting = self.unasked.insert(name, None).flatten();
        waiting.into_iter().flatten().for_each(|member| self.open(member, Cause::UseOf(member)));
    }

    /// Puts the members of each class that has escaped in doubt.
    pub fn report(mut self) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let mut reported = FxHashSet::default();
        for (object, cause) in std::mem::take(&mut self.ways_out) {
            let subclasses =
                if let Object::Family(class) = object { linker.hierarchy.descendants(class) } else { &[] };
            let classes = object.class().into_iter().chain(subclasses.iter().copied());
            self.report_scan(object, cause);
            if let Cause::At(site) = cause
                && let Some(target) = self.target(site)
            {
                let module = if let Object::Module(file) = object { linker.file_surface(file) } else { None };
                let origin = self.origin(site).noting(target.as_str());
                self.found.add_all(
                    origin,
                    EdgeKind::Handed,
                    classes.filter_map(|it| linker.surface(it)).chain(module),
                );
                continue;
            }
            // Only the first way out of what holds it is known, and that one may be dead code.
            for class in classes.filter(|&it| reported.insert(it)) {
                let origin = Origin::at(graph.symbol(class), linker.facts.symbol(class).extent.start_line);
                let origin = origin.noting(self.describe(cause).as_str());
                self.found.add_all(origin, EdgeKind::Escaped, linker.surface(class));
            }
        }
    }

    /// Outside code that gets the description of a type may search for its subtypes.
    fn report_scan(&mut self, object: Object, cause: Cause) {
        let (linker, Object::Class(class)) = (self.linker, object) else { return };
        let (symbol, graph) = (linker.facts.symbol(class), &linker.facts.graph);
        if linker.semantics(symbol.file).finds_subtypes
            && !linker.semantics(symbol.file).loads_files
            && let Cause::At(site) | Cause::Within(site) = cause
        {
            let origin = if cause == Cause::At(site) {
                self.origin(site)
            } else {
                Origin::at(graph.symbol(class), symbol.extent.start_line)
            };
            let subtypes = linker.hierarchy.descendants(class).iter().map(|&it| graph.symbol(it));
            self.found.add_all(origin.noting(symbol.name), EdgeKind::Scanned, subtypes);
        }
    }

    /// What is called or assigned to at a site, as the source spells it.
    fn target(&self, site: Index) -> Option<String> {
        let target = self.flow(site).sites[site.1 as usize].target?;
        Some(self.linker.spell(site.0, target)).filter(|it| it != "…")
    }

    fn describe(&self, cause: Cause) -> String {
        let linker = self.linker;
        match cause {
            Cause::At(site) | Cause::Within(site) => {
                let what = self.target(site).map_or("the code".to_owned(), |it| format!("`{it}`"));
                match self.origin(site).line {
                    0 => format!("{what} in {}", linker.path(site.0)),
                    line => format!("{what} at {}:{line}", linker.path(site.0)),
                }
            }
            Cause::UseOf(id) => format!(
                "outside code that uses `{}` in {}",
                linker.facts.symbol(id).name,
                linker.path(linker.facts.symbol(id).file)
            ),
            Cause::Code(file) => format!("whatever calls a function that {} passes on", linker.path(file)),
            Cause::Cap => "code that handles too many kinds of value to follow".to_owned(),
        }
    }
}
