//! The worklist, which gives each object at a node to each rule of that node, once.

use arrears_model::{Name, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::layout::Layout;
use crate::flow_graph::{Cause, FileFlow, Index, Node, Object, Rule, Source};
use crate::{Found, Linker};

/// Any further object that reaches a node escapes, and the node holds a foreign one in its stead.
const MOST_OBJECTS: usize = 64;

/// Indices count from 1, so that a node starts as zeros.
#[derive(Clone, Copy, Default)]
struct State {
    objects: u32,
    last_rule: u32,
}

pub struct Solver<'s, 'a> {
    pub linker: &'s Linker<'a>,
    pub layout: &'s Layout,
    pub found: &'s mut Found,
    /// By file.
    flows: Vec<Option<&'s FileFlow>>,
    nodes: Vec<State>,
    objects: Vec<SmallVec<[Object; 2]>>,
    /// Each with the one before it at its node.
    rules: Vec<(Rule, u32)>,
    /// The rules that solving has added.
    derived: FxHashSet<(Source, Rule)>,
    pending: Vec<(Rule, Object)>,

    /// The members of each record. The one with no name is in all the others.
    pub properties: FxHashMap<(Node, Name), Node>,
    /// The calls whose carrier has been set up, with the nodes of its items and of what it keeps.
    pub carried: FxHashMap<Index, (Node, Node)>,
    /// The `Escaped` node.
    pub escaped: FxHashSet<Object>,
    /// How each class or module gets there, in the order of discovery.
    pub ways_out: Vec<(Object, Cause)>,
    /// The classes whose objects may come back as foreign ones.
    pub shared: FxHashSet<SymbolId>,
    /// By name, the members of those classes. `None` once that name is read from a foreign object.
    pub unasked: FxHashMap<Name, Option<Vec<SymbolId>>>,
}

impl<'s, 'a> Solver<'s, 'a> {
    pub fn new(linker: &'s Linker<'a>, flows: &'s [FileFlow], found: &'s mut Found) -> Self {
        let mut by_file = vec![None; linker.sources.len()];
        flows.iter().for_each(|it| by_file[it.file as usize] = Some(it));
        Self {
            linker,
            layout: &linker.layout,
            found,
            flows: by_file,
            nodes: vec![State::default(); linker.layout.len as usize],
            objects: vec![SmallVec::new(), SmallVec::from_slice(&[Object::Foreign])],
            rules: Vec::with_capacity(flows.iter().map(|it| it.rules.len() * 2).sum()),
            derived: FxHashSet::default(),
            pending: Vec::new(),
            properties: FxHashMap::default(),
            carried: FxHashMap::default(),
            escaped: FxHashSet::default(),
            ways_out: Vec::new(),
            shared: FxHashSet::default(),
            unasked: FxHashMap::default(),
        }
    }

    pub fn flow(&self, of: Index) -> &'s FileFlow {
        self.flows[of.0.index()].expect("an index comes from a described file")
    }

    pub fn new_node(&mut self) -> Node {
        self.nodes.push(State::default());
        Node(self.nodes.len() as u32 - 1)
    }

    pub fn insert(&mut self, node: Node, object: Object) {
        let state = &mut self.nodes[node.0 as usize];
        let known = &self.objects[state.objects as usize];
        if known.contains(&object) {
            return;
        }
        // All that an escaped collection holds has escaped too, so nothing is gained by telling it apart.
        let is_lost =
            matches!(object, Object::Collection(_) | Object::Record(_)) && self.escaped.contains(&object);
        if is_lost || (known.len() >= MOST_OBJECTS && object != Object::Foreign) {
            self.pending.push((Rule::Escape(Cause::Cap), object));
            return self.insert(node, Object::Foreign);
        }
        // Most nodes hold nothing, or only a foreign object, and share those two lists.
        match state.objects {
            0 if object == Object::Foreign => state.objects = 1,
            0 | 1 => {
                let own = known.iter().copied().chain([object]).collect();
                state.objects = self.objects.len() as u32;
                self.objects.push(own);
            }
            own => self.objects[own as usize].push(object),
        }
        let mut next = state.last_rule;
        while let Some(&(rule, earlier)) = self.rules.get((next as usize).wrapping_sub(1)) {
            self.pending.push((rule, object));
            next = earlier;
        }
    }

    /// For a rule that cannot be there already.
    pub fn attach_first(&mut self, source: Source, rule: Rule) {
        match source {
            Source::Nothing => {}
            Source::Object(object) => self.pending.push((rule, object)),
            Source::Node(node) => {
                let state = &mut self.nodes[node.0 as usize];
                self.rules.push((rule, state.last_rule));
                state.last_rule = self.rules.len() as u32;
                self.pending.extend(self.objects[state.objects as usize].iter().map(|&it| (rule, it)));
            }
        }
    }

    pub fn attach(&mut self, source: Source, rule: Rule) {
        match (source, rule) {
            (Source::Nothing, _) | (Source::FOREIGN, Rule::Escape(_)) => {}
            (Source::Object(object), Rule::Copy(node)) => self.insert(node, object),
            _ if self.derived.insert((source, rule)) => self.attach_first(source, rule),
            _ => {}
        }
    }

    pub fn on(&mut self, node: Node, rule: Rule) {
        self.attach(Source::Node(node), rule);
    }

    /// What is called, or stored into, is some object at run time. If none has arrived, it is a foreign one.
    pub fn fill_voids(&mut self, flows: &[FileFlow]) {
        for &(source, rule) in flows.iter().flat_map(|it| &it.rules) {
            if let (Source::Node(node), Rule::Call(_) | Rule::Invoke(_) | Rule::Store(..) | Rule::Reflect(..)) =
                (source, rule)
                && self.nodes[node.0 as usize].objects == 0
            {
                self.pending.push((rule, Object::Foreign));
            }
        }
        self.run();
    }

    pub fn run(&mut self) {
        while let Some((rule, object)) = self.pending.pop() {
            match rule {
                Rule::Copy(node) => self.insert(node, object),
                Rule::Narrow(class, node) => self.narrow(object, class, node),
                Rule::Load(name, node) => self.load(object, name, node),
                Rule::Detach(node) => self.detach(object, node),
                Rule::Items(node) => self.items(object, node),
                Rule::Unpack(node) => match object.class() {
                    Some(class) => self.on(self.layout.rest(class), Rule::Copy(node)),
                    None => self.items(object, node),
                },
                Rule::Store(name, value, site) => self.store(object, name, value, site),
                Rule::Call(call) => self.call(object, call, false),
                Rule::CallUnbound(call) => self.call(object, call, true),
                Rule::Visit(input, output, cause) => self.visit(object, input, output, cause),
                Rule::Invoke(call) => self.invoke(object, call),
                Rule::Receive(class, site) => self.receive(object, class, site),
                Rule::Reflect(ends, site) => self.reflect(object, ends, site),
                Rule::ListSubclasses(site) => self.list_subclasses(object, site),
                Rule::Extend(site) => self.extend(object, Cause::Within(site)),
                Rule::Hook(class) => self.hook(object, class),
                Rule::Enter => self.enter(object),
                Rule::Show(site) if matches!(object, Object::Function(..)) => {
                    self.escape(object, Cause::At(site))
                }
                Rule::Show(_) => {}
                Rule::Escape(cause) => self.escape(object, cause),
            }
        }
    }
}
