//! The `Escaped` node, and what follows an object there.

use arrears_ir::Receives;
use arrears_model::{Name, RuntimeId, SymbolId, SymbolTraits, Visibility};

use super::solver::Solver;
use crate::flow_graph::{Cause, Foreign, Node, Object, Rule, Source};

impl Solver<'_, '_> {
    pub fn escape(&mut self, object: Object, cause: Cause) {
        if object.is_bare() {
            return;
        }
        if let Cause::At(_) = cause {
            self.read_signature(object, cause.inner());
        }
        // What a site gives away is in doubt only while that site is live, so each such site counts.
        let is_reported = object.class().is_some() || matches!(object, Object::Module(_));
        let is_final = !is_reported
            || !matches!(cause, Cause::At(site) if self.flow(site).sites[site.1 as usize].target.is_some());
        if is_final && !self.lost.insert(object) {
            // A cap says less than any other way out.
            if !matches!(cause, Cause::Cap(_))
                && is_reported
                && let Some(at) = self.capped.remove(&object)
            {
                self.ways_out[at].1 = cause.inner();
            }
            return;
        }
        if is_reported && matches!(cause, Cause::Cap(_)) {
            self.capped.insert(object, self.ways_out.len());
        }
        self.ways_out.extend(is_reported.then_some((object, cause)));
        let is_new = !is_reported || self.escaped.insert(object);
        let (linker, inner) = (self.linker, cause.inner());
        match object {
            _ if !is_new => {}
            Object::Foreign(Foreign::Holding(keeper)) => self.empty_keeper(keeper, inner),
            Object::Foreign(_) | Object::Module(_) => {}
            Object::Collection(items) | Object::Record(items) => {
                self.attach_first(Source::Node(items), Rule::Escape(inner));
                self.insert(items, Object::UNKNOWN);
                self.insert(items.unnamed(), Object::UNKNOWN);
            }
            Object::Function(file, index) => {
                self.enter(object, Foreign::Unknown);
                let result = self.layout.expr(file, self.closure(file, index).0.result);
                self.attach_first(Source::Node(result), Rule::Escape(inner));
            }
            Object::Class(class) | Object::Instance(class) | Object::Family(class) => {
                let subclasses =
                    linker.hierarchy.descendants(class).iter().filter(|_| object == Object::Family(class));
                subclasses.chain([&class]).for_each(|&it| self.share(it, Some(Foreign::Unknown)));
                self.open_members(object, inner);
            }
        }
    }

    /// Code that we do not follow looks into a function.
    pub fn read_signature(&mut self, function: Object, cause: Cause) {
        let Object::Function(file, index) = function else { return };
        let place = self.closure(file, index).0.signature;
        place.into_iter().for_each(|it| self.on(self.layout.expr(file, it), Rule::Escape(cause)));
    }

    pub fn enter(&mut self, function: Object, from: Foreign) {
        let Object::Function(file, index) = function else { return };
        let (closure, params) = self.closure(file, index);
        let receiver = if let Receives::In(place) = closure.receiver { Some(place) } else { None };
        for place in params.iter().map(|it| it.place).chain(receiver) {
            self.insert(self.layout.expr(file, place), Object::Foreign(from));
        }
    }

    pub fn hook(&mut self, function: Object, class: SymbolId, from: Foreign) {
        let Object::Function(file, index) = function else { return };
        self.enter(function, from);
        let result = self.layout.expr(file, self.closure(file, index).0.result);
        self.on(result, Rule::Copy(self.layout.rest(class)));
        self.on(result, Rule::Unpack(self.layout.rest(class)));
    }

    /// Code that we do not follow reads the symbol, calls it or sets it.
    pub fn open(&mut self, symbol: SymbolId, cause: Cause) {
        let node = self.layout.symbol(symbol);
        self.open_node(node, cause);
        if self.linker.is_variable(symbol) {
            self.insert(node, Object::UNKNOWN);
        }
    }

    pub fn open_node(&mut self, node: Node, cause: Cause) {
        if !std::mem::replace(&mut self.is_open[node.0 as usize], true) {
            self.attach_first(Source::Node(node), Rule::Escape(cause));
        }
    }

    pub fn open_members(&mut self, object: Object, cause: Cause) {
        let linker = self.linker;
        let is_closed =
            |it| it == Visibility::Private || object.class().is_none_or(|it| !linker.has_unknown_base(it));
        for member in linker.members_of(object) {
            let symbol = linker.facts.symbol(member);
            // In a dynamic language, only the type checker hides a private field.
            let semantics = linker.semantics(symbol.file);
            let is_hidden = semantics.is_static || semantics.enforces_types && is_closed(symbol.visibility);
            let is_visible = symbol.visibility == Visibility::Public
                || (linker.is_variable(member)
                    && !is_hidden
                    && !symbol.traits.contains(SymbolTraits::SEALED));
            if (self.summarise(member, None) || is_visible) && !linker.is_type(member) {
                self.open(member, cause);
            }
        }
        if let Some(rest) = object.class().map(|class| self.layout.rest(class)) {
            self.open_node(rest, cause);
            self.insert(rest, Object::UNKNOWN);
        }
    }

    pub fn extend(&mut self, base: Object, cause: Cause) {
        let (linker, Some(class)) = (self.linker, base.class()) else { return self.escape(base, cause) };
        self.share(class, Some(Foreign::Unknown));
        for member in linker
            .members_of(base)
            .into_iter()
            .filter(|&it| !linker.is_constructor(it) && !linker.is_type(it))
        {
            self.open(member, cause);
            self.insert(self.layout.symbol(member), Object::UNKNOWN);
        }
    }

    /// Our own code may meet objects of the class as foreign ones. `maker` is the outside code that may make them.
    pub fn share(&mut self, class: SymbolId, maker: Option<Foreign>) {
        let linker = self.linker;
        for class in linker.hierarchy.line(class) {
            maker.into_iter().for_each(|it| self.on(self.layout.constructor(class), Rule::Enter(it)));
            if !self.shared.insert(class) {
                continue;
            }
            for &member in linker.symbols.members(class).iter().filter(|&&it| !linker.is_type(it)) {
                let Some(runtime) = linker.runtime(linker.facts.symbol(member).file) else { continue };
                let name = (runtime, linker.facts.symbol(member).name);
                match self.asked.get(&name) {
                    Some(&all) => self.offer(member, all),
                    None => self.unasked.entry(name).or_default().push(member),
                }
            }
        }
    }

    /// Our code uses the member of a foreign object, which may be that of a shared class.
    pub fn ask(&mut self, runtime: RuntimeId, name: Name) -> Option<Node> {
        let name = (!self.layout.namesakes(name).is_empty()).then_some((runtime, name))?;
        if let Some(&all) = self.asked.get(&name) {
            return Some(all);
        }
        let all = self.new_items(Some(self.layout.symbol(self.layout.namesakes(name.1)[0])));
        self.asked.insert(name, all);
        self.unasked.remove(&name).into_iter().flatten().for_each(|member| self.offer(member, all));
        Some(all)
    }

    fn offer(&mut self, member: SymbolId, all: Node) {
        let node = self.layout.symbol(member);
        self.on(all.unnamed(), Rule::Copy(node));
        self.on(node, Rule::Copy(all));
    }
}
