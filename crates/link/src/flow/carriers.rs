//! Calls of the platform's collections, as the data files describe them.

use arrears_ir::Position;
use arrears_ir::knowledge::Carry;
use arrears_model::{Name, SymbolId};

use super::solver::Solver;
use crate::flow_graph::{Cause, Foreign, Index, Node, Object, Rule, Source};

impl Solver<'_, '_> {
    /// A method that is not called here, or a property such as a reference's `current`.
    pub fn load_from_collection(&mut self, items: Node, name: Name, to: Node) {
        let linker = self.linker;
        let carries = linker.languages.keys().map(|&it| {
            linker.project.knowledge.behaviour(linker.registry.ecosystem_of(it), None, Some(name)).carry
        });
        // With a prelude come properties such as `first` and `keys`, which no list could hold.
        let is_open = self.layout.file(to).is_some_and(|it| linker.semantics(it).prelude.is_some());
        // As a function, a collection takes items and gives them.
        if carries.clone().any(|it| !matches!(it, Carry::Unknown | Carry::Blind))
            || is_open && carries.clone().all(|it| it != Carry::Blind)
        {
            self.insert(to, Object::Collection(items));
            self.on(items, Rule::Copy(to));
        }
        let property = self.property(items, name);
        self.on(property, Rule::Copy(to));
    }

    /// Outside code makes objects of our classes too. A declared type says which of them a value may hold.
    pub fn hold(&mut self, object: Object, class: SymbolId, node: Node) {
        let (linker, family) = (self.linker, Object::Family(class));
        match object {
            Object::Collection(items) if self.containers.get(&class) != Some(&items) => {
                self.on(items, Rule::Holds(class, items))
            }
            _ if !object.is_bare() || self.lost.contains(family) => {}
            _ if linker.semantics(linker.facts.symbol(class).file).enforces_types => {
                let known = self.containers.get(&class).copied();
                let items = known.unwrap_or_else(|| self.new_items(Some(self.layout.symbol(class))));
                self.containers.insert(class, items);
                // A wrapper such as `Lazy<T>` gives it out under a name of its own.
                [items, items.unnamed()].into_iter().for_each(|it| self.insert(it, family));
                self.insert(node, Object::Collection(items));
            }
            _ => self.keep(family, Source::Node(node), None),
        }
    }

    pub fn invoke_on_collection(&mut self, items: Node, name: Name, index: Index) {
        let (call, arguments, _) = self.call_at(index);
        match call.behaviour.carry {
            Carry::Blind => self.call(Object::KNOWN, index, false),
            // A carrier that may give a collection or its items leaves both where one of ours is expected.
            Carry::Unknown if call.is_ours => {
                let property = self.property(items, name);
                self.on(property, Rule::Call(index));
            }
            // Whatever it is, it is the platform's.
            Carry::Unknown => {
                self.keep(Object::Collection(items), Source::Node(call.result), None);
                self.give_away(Foreign::Known, index);
            }
            Carry::Adds => {
                arguments.iter().for_each(|it| self.attach(it.1, Rule::Copy(items)));
                self.insert(call.result, Object::Collection(items));
                self.on(items, Rule::Copy(call.result));
            }
            _ => self.carry(Some(Source::Object(Object::Collection(items))), index),
        }
    }

    pub fn carry(&mut self, receiver: Option<Source>, index: Index) {
        let (items, kept) = self.carried.get(&index).copied().unwrap_or_else(|| self.set_up(index));
        receiver.into_iter().for_each(|it| self.attach(it, Rule::Items(items)));
        if let Some(Source::Object(Object::Collection(own))) = receiver {
            self.on(kept, Rule::Copy(own));
        }
    }

    /// Returns the node of the items that the call works on, and that of what it may add to its receiver.
    fn set_up(&mut self, index: Index) -> (Node, Node) {
        let (call, arguments, site) = self.call_at(index);
        let whole = Some(call.result);
        let (carry, [items, made, kept]) =
            (call.behaviour.carry, [self.new_items(whole), self.new_items(whole), self.new_node(whole)]);
        self.carried.insert(index, (items, kept));
        let visits = call.behaviour.visits && (call.receiver.is_some() || arguments.len() > 1);
        for &(position, value) in arguments {
            if visits || carry == Carry::Mixes {
                self.attach(value, Rule::Visit(items, made, visits.then_some(Cause::Within(site))));
            }
            // What follows a callback may be its receiver, or the value that it starts from.
            if visits && call.receiver.is_some() && position == Position::At(1) {
                self.attach(value, Rule::Copy(items));
            }
            match carry {
                Carry::Mixes if visits && position == Position::At(0) => {}
                Carry::Mixes => {
                    [Rule::Copy(kept), Rule::Unpack(kept)].into_iter().for_each(|it| self.attach(value, it))
                }
                Carry::Picks if position != Position::At(0) => self.attach(value, Rule::Copy(call.result)),
                _ if call.receiver.is_none() || (carry == Carry::Copies && !visits) => {
                    self.attach(value, Rule::Items(items))
                }
                _ => {}
            }
        }
        let copy = match carry {
            Carry::Picks => {
                self.on(items, Rule::Copy(call.result));
                return (items, kept);
            }
            Carry::Maps => {
                self.on(made, Rule::Unpack(made));
                made
            }
            Carry::Mixes => {
                self.on(made, Rule::Copy(kept));
                self.on(kept, Rule::Copy(items));
                self.on(kept, Rule::Unpack(items));
                self.insert(items, Object::Collection(items));
                self.on(items, Rule::Copy(call.result));
                items
            }
            _ => items,
        };
        self.insert(call.result, Object::Collection(copy));
        (items, kept)
    }
}
