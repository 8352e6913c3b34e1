//! The worklist, which gives each object at a node to each rule of that node, once.

use arrears_model::{FileId, Name, RuntimeId, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blind::Blind;
use super::contents::{Contents, Held};
use super::keepers::Known;
use super::layout::Layout;
use super::marks::{ObjectSet, Recent};
use crate::flow_graph::{Cause, FileFlow, Index, Node, Object, Rule, Source};
use crate::{Found, Linker};

/// Any further object that reaches a node escapes, and the node holds a foreign one in its stead.
const MOST_OBJECTS: usize = 8;

/// The parts of a node's state. The last two count from 1, so that all nodes start as zeroed memory.
const OBJECTS: usize = 0;
const LAST_COPY: usize = 1;
const LAST_RULE: usize = 2;

pub struct Solver<'s, 'a> {
    pub linker: &'s Linker<'a>,
    pub layout: &'s Layout,
    pub found: &'s mut Found,
    /// By file.
    pub flows: Vec<Option<&'s FileFlow>>,
    nodes: Vec<[u32; 3]>,
    /// The nodes that solving has added.
    made: Vec<[u32; 3]>,
    /// For each of those, the node that it is a part of, if any.
    wholes: Vec<Option<Node>>,
    contents: Contents,
    /// Each with the one before it at its node. Copies stand apart, since they are most and are small.
    copies: Vec<(Node, u32)>,
    rules: Vec<(Rule, u32)>,
    /// What solving has added.
    derived_copies: Recent<(Node, Node)>,
    derived_ends: Recent<(Node, Rule)>,
    derived_rules: FxHashSet<(Source, Rule)>,
    pending_copies: Vec<(Node, Object)>,
    pending: Vec<(Rule, Object)>,

    /// The members of each record, once they are asked for.
    pub properties: FxHashMap<(Node, Name), Node>,
    /// The calls whose carrier has been set up, with the nodes of its items and of what it keeps.
    pub carried: FxHashMap<Index, (Node, Node)>,
    /// The classes and their objects that reach the `Escaped` node by any way.
    pub escaped: FxHashSet<Object>,
    /// The objects that reach it whichever code is live.
    pub lost: ObjectSet<'s>,
    /// For an object of a class, the node in which all its fields meet.
    pub fields: FxHashMap<Object, Node>,
    /// For a class, the items of a collection from outside that is declared to hold its objects.
    pub containers: FxHashMap<SymbolId, Node>,
    /// The classes and their objects that are iterated or spread.
    pub listed: FxHashSet<Object>,
    /// By the node of a symbol, whether all that it holds escapes.
    pub is_open: Vec<bool>,
    /// How each class or module gets there, in the order of discovery.
    pub ways_out: Vec<(Object, Cause)>,
    /// The positions there of those for which a cap is the only way known.
    pub capped: FxHashMap<Object, usize>,
    /// The classes whose objects may come back as foreign ones.
    pub shared: FxHashSet<SymbolId>,
    /// By name, the members of those classes, until that name is used on a foreign object.
    pub unasked: FxHashMap<(RuntimeId, Name), Vec<SymbolId>>,
    /// From then on, the node of what they hold. It is followed by that of what is stored under the name.
    pub asked: FxHashMap<(RuntimeId, Name), Node>,
    pub blind: Blind,
    pub known: Known,
    /// A class in an annotation, and another whose objects are given that type.
    pub impostors: FxHashSet<(SymbolId, SymbolId)>,
}

impl<'s, 'a> Solver<'s, 'a> {
    pub fn new(linker: &'s Linker<'a>, found: &'s mut Found) -> Self {
        let nodes = linker.layout.len as usize;
        // Room that is never written to costs nothing, while a list that outgrows its room is copied.
        Self {
            linker,
            layout: &linker.layout,
            found,
            flows: vec![None; linker.sources.len()],
            nodes: vec![[0; 3]; nodes],
            made: Vec::new(),
            wholes: Vec::new(),
            contents: Contents::with_capacity(nodes / 2),
            copies: Vec::with_capacity(2 * nodes),
            rules: Vec::with_capacity(nodes),
            derived_copies: Recent::new(1 << 14),
            derived_ends: Recent::new(1 << 12),
            derived_rules: FxHashSet::default(),
            pending_copies: Vec::new(),
            pending: Vec::new(),
            properties: FxHashMap::default(),
            carried: FxHashMap::default(),
            escaped: FxHashSet::default(),
            lost: ObjectSet::new(&linker.layout),
            fields: FxHashMap::default(),
            containers: FxHashMap::default(),
            listed: FxHashSet::default(),
            is_open: vec![false; 3 * linker.facts.symbols.len()],
            ways_out: Vec::new(),
            capped: FxHashMap::default(),
            shared: FxHashSet::default(),
            unasked: FxHashMap::default(),
            asked: FxHashMap::default(),
            impostors: FxHashSet::default(),
            blind: Blind::default(),
            known: Known::new(linker.facts.symbols.len()),
        }
    }

    pub fn flow(&self, of: Index) -> &'s FileFlow {
        self.flows[of.0.index()].expect("an index comes from a described file")
    }

    pub fn members_at_start(&self, items: Node) -> &'s [(Node, Name, Source)] {
        let all =
            self.layout.file(items).and_then(|it| self.flows[it.index()]).map_or(&[][..], |it| &it.members);
        &all[all.partition_point(|it| it.0 < items)..all.partition_point(|it| it.0 <= items)]
    }

    pub fn new_node(&mut self, whole: Option<Node>) -> Node {
        let index = self.layout.len as usize + self.made.len();
        self.made.push([0; 3]);
        self.wholes.push(whole.and_then(|it| self.made_for(it)));
        Node(index as u32)
    }

    /// A node that can hold the items of a collection.
    pub fn new_items(&mut self, whole: Option<Node>) -> Node {
        [self.new_node(whole), self.new_node(whole)][0]
    }

    /// The node of the layout that this one is, or was made for.
    pub fn made_for(&self, node: Node) -> Option<Node> {
        node.0.checked_sub(self.layout.len).map_or(Some(node), |it| self.wholes[it as usize])
    }

    fn state(&mut self, node: Node) -> &mut [u32; 3] {
        let given = self.nodes.len();
        self.nodes.get_mut(node.0 as usize).unwrap_or_else(|| &mut self.made[node.0 as usize - given])
    }

    pub fn add_file(&mut self, flow: &'s FileFlow) {
        self.flows[flow.file as usize] = Some(flow);
        flow.first_gift.into_iter().for_each(|it| self.note_leak_at(it));
        flow.copies.iter().for_each(|&(source, to)| self.copy_first(source, to));
        flow.rules.iter().for_each(|&(source, rule)| self.attach_first(source, rule));
        self.run();
    }

    pub fn insert(&mut self, node: Node, object: Object) {
        let [held, mut copy, mut rule] = *self.state(node);
        let held = Held(held);
        self.state(node)[OBJECTS] = if object.is_bare() {
            let Some(Held(held)) = held.with_bare(object) else { return };
            held
        } else {
            // Among other objects, one that has escaped anyway is not worth telling from a foreign one.
            let is_lost = !held.is_empty() && self.lost.contains(object);
            if is_lost && held.has_unknown() || self.contents.has(held, object) {
                return;
            } else if is_lost || self.contents.count(held) >= MOST_OBJECTS {
                self.pending.extend((!is_lost).then_some((Rule::Escape(Cause::Cap(node)), object)));
                return self.insert(node, Object::UNKNOWN);
            }
            self.contents.add(held, object).0
        };
        while let Some(&(to, earlier)) = self.copies.get((copy as usize).wrapping_sub(1)) {
            self.pending_copies.push((to, object));
            copy = earlier;
        }
        while let Some(&(next, earlier)) = self.rules.get((rule as usize).wrapping_sub(1)) {
            self.pending.extend((!object.is_idle_under(next)).then_some((next, object)));
            rule = earlier;
        }
    }

    /// The members with a name, for the code in a file.
    pub fn members_named(&self, file: Option<FileId>, name: Name) -> Source {
        file.and_then(|it| self.linker.runtime(it)).map_or(Source::Nothing, |it| Source::Members(it, name))
    }

    /// Some nodes go by a name, and are made when they are first needed.
    pub fn located(&mut self, source: Source) -> Source {
        match source {
            Source::Library(root, library, is_class) => {
                Source::Node(self.library_node(root, library, is_class))
            }
            Source::State(module) => Source::Node(self.state_node(module)),
            Source::Members(runtime, name) => self.ask(runtime, name).map_or(Source::Nothing, Source::Node),
            _ => source,
        }
    }

    /// For a copy that cannot be there already.
    pub fn copy_first(&mut self, source: Source, to: Node) {
        match self.located(source) {
            Source::Nothing | Source::Library(..) | Source::State(_) | Source::Members(..) => {}
            Source::Object(object) => self.insert(to, object),
            Source::Node(node) => {
                let [held, earlier, _] = *self.state(node);
                self.copies.push((to, earlier));
                self.state(node)[LAST_COPY] = self.copies.len() as u32;
                self.contents.each(Held(held), &self.lost, |it| self.pending_copies.push((to, it)));
            }
        }
    }

    /// The same for any other rule.
    pub fn attach_first(&mut self, source: Source, rule: Rule) {
        match self.located(source) {
            Source::Nothing | Source::Library(..) | Source::State(_) | Source::Members(..) => {}
            Source::Object(object) => self.pending.push((rule, object)),
            Source::Node(node) => {
                let [held, _, earlier] = *self.state(node);
                self.rules.push((rule, earlier));
                self.state(node)[LAST_RULE] = self.rules.len() as u32;
                let give = |it: Object| self.pending.extend((!it.is_idle_under(rule)).then_some((rule, it)));
                self.contents.each(Held(held), &self.lost, give);
            }
        }
    }

    pub fn attach(&mut self, source: Source, rule: Rule) {
        let source = self.located(source);
        match (source, rule) {
            _ if source.is_idle_under(rule) => {}
            (Source::Object(object), Rule::Escape(_) | Rule::Release | Rule::Keep(..) | Rule::Show) => {
                self.pending.push((rule, object))
            }
            (Source::Node(from), Rule::Copy(to)) if from == to || !self.derived_copies.insert((from, to)) => {
            }
            (_, Rule::Copy(to)) => self.copy_first(source, to),
            // These add no rule that could lead back here, so one too many does no harm.
            (
                Source::Node(node),
                Rule::Escape(_) | Rule::Release | Rule::Keep(..) | Rule::Show | Rule::Enter(_),
            ) => {
                let is_new = self.derived_ends.insert((node, rule));
                if is_new {
                    self.attach_first(source, rule)
                }
            }
            _ if self.derived_rules.insert((source, rule)) => self.attach_first(source, rule),
            _ => {}
        }
    }

    pub fn on(&mut self, node: Node, rule: Rule) {
        self.attach(Source::Node(node), rule);
    }

    /// What is called, stored into or declared to hold something is some object at run time. If none has arrived, it is a foreign one.
    pub fn fill_voids(&mut self) {
        for &(source, rule) in self.flows.clone().into_iter().flatten().flat_map(|it| &it.rules) {
            if let (
                Source::Node(node),
                Rule::Call(_)
                | Rule::Invoke(_)
                | Rule::Store(..)
                | Rule::Reflect(..)
                | Rule::ReflectFields(_)
                | Rule::Choose(..)
                | Rule::Holds(..),
            ) = (source, rule)
                && self.state(node)[OBJECTS] == 0
            {
                self.pending.push((rule, Object::UNKNOWN));
            } else if let (Source::Node(node), Rule::ListSubclasses(_)) = (source, rule)
                && self.state(node)[OBJECTS] == 0
            {
                self.pending.push((rule, Object::KNOWN));
            }
        }
        self.run();
    }

    pub fn run(&mut self) {
        loop {
            while let Some((to, object)) = self.pending_copies.pop() {
                self.insert(to, object);
            }
            let Some((rule, object)) = self.pending.pop() else { return };
            match rule {
                Rule::Copy(node) => self.insert(node, object),
                Rule::Narrow(class, node) => self.narrow(object, class, node),
                Rule::Trust(node) => self.insert(node, if object.is_bare() { Object::KNOWN } else { object }),
                Rule::Declared(class, node) if matches!(object, Object::Foreign(_)) => {
                    self.insert(node, Object::Family(class))
                }
                Rule::Declared(_, node) => self.insert(node, object),
                Rule::Holds(class, node) => self.hold(object, class, node),
                Rule::Load(name, node) => self.load(object, name, node),
                Rule::Detach(node) => self.detach(object, node),
                Rule::Items(node) => self.items(object, node),
                Rule::Unpack(node) => match object.class() {
                    Some(class) => {
                        self.listed.insert(object);
                        self.on(self.layout.rest(class), Rule::Copy(node));
                    }
                    None => self.items(object, node),
                },
                Rule::Store(name, value, site) => self.store(object, name, value, site),
                Rule::Call(call) => self.call(object, call, false),
                Rule::CallUnbound(call) => self.call(object, call, true),
                Rule::Visit(input, output, cause) => self.visit(object, input, output, cause),
                Rule::Invoke(call) => self.invoke(object, call),
                Rule::Receive(class, site) => self.receive(object, class, site),
                Rule::Reflect(ends, site) => self.reflect(object, ends, site),
                Rule::ReflectFields(site) => self.reflect_on_fields(object, site),
                Rule::Index(choice, site) => self.index(object, choice, site),
                Rule::Expose(choice, site) => self.expose(object, choice, site, false),
                Rule::ListFields(site) => self.list_fields(object, site),
                Rule::ListSubclasses(site) => self.list_subclasses(object, site),
                Rule::Extend(site) => self.extend(object, Cause::Within(site)),
                Rule::Bind(member) => self.bind(object, member),
                Rule::Hook(class, from) => self.hook(object, class, from),
                Rule::Choose(ends, to, site) => self.choose(object, ends, to, site),
                Rule::Enter(from) => self.enter(object, from),
                Rule::Show => self.show(object),
                Rule::Release => self.release(object, None),
                Rule::Keep(keeper, library) => self.keep(object, keeper, library),
                Rule::Escape(cause) => self.escape(object, cause),
            }
        }
    }
}
