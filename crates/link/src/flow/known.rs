//! What becomes of the objects that known code is given.
//!
//! It may give them back. So each call has a *keeper*: the call's own result, or the node of the library's export.
//! Once a keeper has an object of ours, what comes from it is `Foreign::Holding`, and if that escapes they all do.

use arrears_ir::knowledge::Carry;
use arrears_model::{EdgeKind, Name, SymbolId, Visibility};

use super::solver::Solver;
use crate::Origin;
use crate::flow_graph::{Callee, Cause, Export, Foreign, Index, LibraryId, Node, Object, Rule, Source};

impl Solver<'_, '_> {
    pub fn library_node(&mut self, root: Name, library: Option<LibraryId>, is_class: bool) -> Node {
        if let Some(&node) = self.known.roots.get(&root) {
            return node;
        }
        let node = self.new_node(None);
        self.known.roots.insert(root, node);
        // An object of a library's class may be given more later, by code that does not say whose it is.
        self.insert(node, Object::Foreign(if is_class { Foreign::Holding(node) } else { Foreign::Known }));
        self.linker
            .module_of(root, library)
            .into_iter()
            .for_each(|it| self.copy_first(Source::State(it), node));
        node
    }

    pub fn state_node(&mut self, module: Name) -> Node {
        let node = self.known.states.get(&module).copied().unwrap_or_else(|| self.new_node(None));
        *self.known.states.entry(module).or_insert(node)
    }

    /// The keeper behind what a class itself inherits, such as `Order.objects`, which gives objects of the class.
    pub fn finder_of(&mut self, class: SymbolId) -> Node {
        let known = self.known.finders.get(&class).copied();
        let node = known.unwrap_or_else(|| self.new_node(Some(self.layout.symbol(class))));
        self.known.finders.insert(class, node);
        self.keep(Object::Family(class), Source::Node(node), None);
        node
    }

    /// A call of a foreign object.
    pub fn give_away(&mut self, callee: Foreign, index: Index) {
        let (call, arguments, site) = self.call_at(index);
        let rule = match (callee, call.callee) {
            (Foreign::Unknown | Foreign::Stranger, _) | (_, Callee::Stranger) => {
                self.insert(
                    call.result,
                    if callee == Foreign::Unknown { Object::UNKNOWN } else { Object::STRANGER },
                );
                let is_stranger = callee == Foreign::Stranger || matches!(call.callee, Callee::Stranger);
                if is_stranger && arguments.iter().any(|it| it.1 != Source::STRANGER) {
                    self.note_leak_at(site);
                }
                Rule::Escape(Cause::At(site))
            }
            (_, named) => {
                let export = if let Callee::Known(it) = named { Some(it) } else { None };
                let root = export.map_or(Source::KNOWN, Export::source);
                let keeper = match callee {
                    Foreign::Holding(keeper) => Source::Node(keeper),
                    _ if export.is_some_and(|it| !it.is_stateless) => root,
                    _ => Source::Node(call.result),
                };
                // The object that it is added to may come from a factory, and be any of the module's.
                let is_added = callee == Foreign::Known && call.behaviour.carry == Carry::Adds;
                if let Some(module) =
                    export.filter(|_| is_added).and_then(|it| self.linker.module_of(it.root, it.library))
                {
                    arguments
                        .iter()
                        .for_each(|it| self.attach(it.1, Rule::Keep(Source::State(module), None)));
                }
                [root, keeper].into_iter().for_each(|it| self.attach(it, Rule::Copy(call.result)));
                Rule::Keep(keeper, export.and_then(|it| it.library))
            }
        };
        arguments.iter().for_each(|it| self.attach(it.1, rule));
    }

    /// The rule for what is put into a foreign object, at a site.
    pub fn rule_for(holder: Foreign, cause: Cause) -> Rule {
        match holder {
            Foreign::Unknown | Foreign::Stranger => Rule::Escape(cause),
            Foreign::Known => Rule::Release,
            Foreign::Holding(keeper) => Rule::Keep(Source::Node(keeper), None),
        }
    }

    pub fn keep(&mut self, object: Object, keeper: Source, library: Option<LibraryId>) {
        if matches!(object, Object::UNKNOWN | Object::KNOWN) {
            return;
        }
        let Source::Node(keeper) = self.located(keeper) else { return };
        if !self.known.kept.insert((keeper, object)) {
            return;
        }
        match object {
            // What a finder gives is followed from there.
            Object::Family(class) if self.known.finders.get(&class) == Some(&keeper) => {
                self.use_by_name(object, library)
            }
            _ => self.release(object, library),
        }
        self.report_scan(object, None);
        let (rule, source) = (Rule::Keep(Source::Node(keeper), library), Source::Node(keeper));
        match object {
            Object::STRANGER => self.insert(keeper, object),
            Object::Module(_) => {}
            Object::Foreign(Foreign::Holding(other)) if other == keeper => {}
            Object::Function(file, index) => {
                let (closure, params) = self.closure(file, index);
                params.iter().for_each(|it| self.copy_first(source, self.layout.expr(file, it.place)));
                self.attach_first(Source::Node(self.layout.expr(file, closure.result)), rule);
            }
            Object::Collection(items) | Object::Record(items) => {
                [items, items.unnamed()].into_iter().for_each(|it| self.copy_first(source, it));
                self.attach_first(Source::Node(items), rule);
            }
            _ => {
                // It may make an object of a class out of whatever else it has.
                if let Object::Class(class) = object {
                    self.linker
                        .hierarchy
                        .line(class)
                        .for_each(|it| self.on(self.layout.constructor(it), rule));
                }
                let own = self.known.keepers.entry(keeper).or_default();
                own.held.push(object);
                let (rules, escaped) = (own.rules.clone(), own.escaped);
                rules.into_iter().for_each(|it| self.attach(Source::Object(object), it));
                if let Some(cause) = escaped {
                    self.escape(object, cause);
                }
                self.insert(keeper, Object::Foreign(Foreign::Holding(keeper)));
            }
        }
    }

    /// Gives a rule each object of ours that a foreign one may be, now or later.
    pub fn through(&mut self, foreign: Foreign, rule: Rule) {
        let Foreign::Holding(keeper) = foreign else { return };
        let keeper = self.known.keepers.entry(keeper).or_default();
        // These do the same wherever they stand.
        let pries = |site: Index| self.linker.pries(site.0);
        let is_like = |it: &Rule| match (*it, rule) {
            (Rule::Expose(first, at), Rule::Expose(second, site)) => {
                first == second && pries(at) == pries(site)
            }
            _ => *it == rule,
        };
        if !keeper.rules.iter().any(is_like) {
            keeper.rules.push(rule);
            keeper.held.clone().into_iter().for_each(|it| self.attach(Source::Object(it), rule));
        }
    }

    pub fn empty_keeper(&mut self, keeper: Node, cause: Cause) {
        let keeper = self.known.keepers.entry(keeper).or_default();
        keeper.escaped = Some(cause);
        keeper.held.clone().into_iter().for_each(|it| self.attach(Source::Object(it), Rule::Escape(cause)));
    }

    /// A blind call may run a function, make an object of a class, or compare one with some data.
    pub fn show(&mut self, object: Object) {
        match object {
            Object::Function(..) => self.release(object, None),
            Object::Class(class) => self.share(class, None),
            Object::Foreign(from) => self.through(from, Rule::Show),
            Object::Instance(_) | Object::Family(_) if self.known.shown.insert(object) => {
                let linker = self.linker;
                let keyed = linker.members_of(object).into_iter().filter(|&it| linker.is_keyed(it));
                keyed.for_each(|it| _ = self.summarise(it, None));
            }
            _ => {}
        }
    }

    /// Known code is given the object. `near` is the library that gets it first-hand.
    pub fn release(&mut self, object: Object, near: Option<LibraryId>) {
        self.may_come_back(object);
        self.use_by_name(object, near);
    }

    /// Known code uses the members that it can name.
    pub fn use_by_name(&mut self, object: Object, near: Option<LibraryId>) {
        let (linker, near) = (self.linker, near.filter(|_| object.class().is_some()));
        if matches!(object, Object::Foreign(_)) || !self.known.released.insert((object, near)) {
            return;
        }
        match object {
            Object::Foreign(_) => {}
            Object::Module(file) => {
                let origin =
                    Origin::at(linker.facts.graph.file(file), 0).noting("a library that is given it");
                self.found.add_all(origin, EdgeKind::Whole, linker.module_values(file));
            }
            Object::Collection(items) | Object::Record(items) => {
                self.attach_first(Source::Node(items), Rule::Release);
                [items, items.unnamed()].into_iter().for_each(|it| self.insert(it, Object::KNOWN));
            }
            Object::Function(file, index) => {
                self.enter(object, Foreign::Known);
                let result = self.layout.expr(file, self.closure(file, index).0.result);
                self.attach_first(Source::Node(result), Rule::Release);
            }
            Object::Class(class) | Object::Instance(class) | Object::Family(class) => {
                let subclasses =
                    linker.hierarchy.descendants(class).iter().filter(|_| object == Object::Family(class));
                subclasses.chain([&class]).for_each(|&it| self.share(it, Some(Foreign::Known)));
                near.into_iter().for_each(|it| linker.link_given(class, it, self.found));
                for member in linker.members_of(object) {
                    // Data can be listed, and so is read whatever its name.
                    let is_data = linker.is_variable(member)
                        && linker.facts.symbol(member).visibility == Visibility::Public;
                    if self.summarise(member, near) || is_data {
                        self.release_symbol(member);
                    }
                }
                self.release_node(self.layout.rest(class));
                self.insert(self.layout.rest(class), Object::KNOWN);
            }
        }
    }

    /// Links a member if known code can name it, and says whether it can.
    pub fn summarise(&mut self, member: SymbolId, near: Option<LibraryId>) -> bool {
        let is_summarised = &mut self.known.is_summarised[member.index()];
        *is_summarised = *is_summarised || self.linker.link_summarised(member, near, self.found);
        *is_summarised
    }

    /// Known code reads the symbol, calls it or sets it.
    pub fn release_symbol(&mut self, symbol: SymbolId) {
        let node = self.layout.symbol(symbol);
        self.release_node(node);
        if self.linker.is_variable(symbol) {
            self.insert(node, Object::KNOWN);
        }
    }

    fn release_node(&mut self, node: Node) {
        if !std::mem::replace(&mut self.known.is_released[node.0 as usize], true) {
            self.attach_first(Source::Node(node), Rule::Release);
        }
    }
}
