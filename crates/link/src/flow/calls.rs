//! Calls of our own functions, methods and classes.

use arrears_ir::knowledge::Carry;
use arrears_ir::{Closure, Param, Position, Receives, Relation};
use arrears_model::{FileId, Name, SymbolId, SymbolKind};

use super::solver::Solver;
use crate::flow_graph::{Call, Cause, Foreign, Index, Node, Object, Rule, Source};

impl<'s> Solver<'s, '_> {
    /// A call, with its arguments and its site.
    pub fn call_at(&self, index: Index) -> (&'s Call, &'s [(Position, Source)], Index) {
        let flow = self.flow(index);
        let call = &flow.calls[index.1 as usize];
        (
            call,
            &flow.arguments[call.arguments.start as usize..call.arguments.end as usize],
            Index(index.0, call.site),
        )
    }

    pub fn closure(&self, file: FileId, index: u32) -> (&'s Closure, &'s [Param]) {
        let flow = &self.linker.ir(file).flow;
        let closure = &flow.closures[index as usize];
        (closure, &flow.params[closure.params.start as usize..closure.params.end as usize])
    }

    pub fn invoke(&mut self, receiver: Object, index: Index) {
        let (call, arguments, _) = self.call_at(index);
        let Some((_, name)) = call.receiver else { return };
        if self.linker.semantics(index.0).has_extensions && !matches!(receiver, Object::Class(_)) {
            self.invoke_extension(receiver, name, index);
        }
        match receiver {
            Object::Class(_) => self.member(receiver, name, true, Rule::CallUnbound(index)),
            // As `assertEqual` does, of which tests have thousands. It keeps nothing among the object's own values.
            Object::Instance(class) | Object::Family(class)
                if call.behaviour.carry == Carry::Blind
                    && self.layout.member(class, name, true).is_none()
                    && !self.linker.hierarchy.joined_bases(class).is_empty()
                    && self.linker.builder_of(class) == Foreign::Known =>
            {
                self.insert(call.result, Object::KNOWN);
                arguments.iter().for_each(|it| self.attach(it.1, Rule::Release));
            }
            Object::Instance(class) | Object::Family(class) => {
                self.member(receiver, name, true, Rule::Call(index));
                // What it calls on itself and does not have, some library gave it.
                if self.linker.semantics(index.0).has_open_classes
                    && matches!(call.receiver, Some((Source::Object(Object::Family(_)), _)))
                    && self.layout.member(class, name, true).is_none()
                    && self.linker.hierarchy.joined_bases(class).is_empty()
                {
                    self.call(Object::UNKNOWN, index, false);
                }
                // Every object can be copied.
                if call.behaviour.carry == Carry::Copies && self.layout.member(class, name, true).is_none() {
                    self.insert(call.result, receiver);
                }
            }
            Object::Record(items) => {
                let property = self.property(items, name);
                self.on(property, Rule::Call(index));
            }
            Object::Collection(items) => self.invoke_on_collection(items, name, index),
            Object::Function(..) if call.behaviour.applies => self.call(receiver, index, false),
            Object::Function(file, _) if self.linker.semantics(file).has_implicit_interfaces => {}
            Object::Function(..) | Object::Foreign(_) | Object::Module(_) => {
                self.attach(self.members_named(call.is_ours.then_some(index.0), name), Rule::Call(index));
                if let Object::Function(..) = receiver {
                    self.escape(receiver, Cause::At(Index(index.0, call.site)));
                }
                self.call(
                    if let Object::Foreign(_) = receiver { receiver } else { Object::UNKNOWN },
                    index,
                    false,
                );
            }
        }
    }

    /// A method that none of our code declares may be a library's extension, which gets the receiver.
    fn invoke_extension(&mut self, receiver: Object, name: Name, index: Index) {
        let (linker, (call, _, site)) = (self.linker, self.call_at(index));
        let extensions = linker.layout.extensions(name);
        extensions.iter().for_each(|&it| self.on(it, Rule::Call(index)));
        let Some(class) =
            receiver.class().filter(|_| extensions.is_empty() && call.behaviour.carry == Carry::Unknown)
        else {
            return;
        };
        if linker.semantics(index.0).prelude.is_some() {
            if self.layout.member(class, name, true).is_some() {
                return;
            }
            if linker
                .outside_value(index.0, name)
                .outside_name()
                .and_then(|it| linker.export(index.0, it))
                .is_some()
            {
                self.keep(receiver, Source::Node(call.result), None);
                return self.give_away(Foreign::Known, index);
            }
        } else if !linker.layout.namesakes(name).is_empty()
            || linker.hierarchy.outside_bases(class).iter().any(|it| it.relation == Relation::Extends)
        {
            return;
        }
        self.escape(receiver, Cause::At(site));
        self.give_away(Foreign::Unknown, index);
    }

    pub fn call(&mut self, callee: Object, index: Index, is_unbound: bool) {
        let (call, arguments, site) = self.call_at(index);
        match callee {
            Object::Function(file, closure) => {
                let (closure, params) = self.closure(file, closure);
                let is_plain_call =
                    is_unbound || matches!(call.receiver, None | Some((Source::Object(Object::Class(_)), _)));
                let extended = match closure.receiver {
                    Receives::In(place) if is_plain_call && self.linker.semantics(file).has_extensions => {
                        Some(place)
                    }
                    _ => None,
                };
                let skipped =
                    u16::from(is_unbound && closure.receiver == Receives::First || extended.is_some());
                for &(position, value) in arguments {
                    if skipped == 1 && matches!(position, Position::At(0) | Position::From(0)) {
                        let rule = match call.receiver {
                            _ if let Some(place) = extended => Rule::Copy(self.layout.expr(file, place)),
                            Some((Source::Object(Object::Class(class)), _)) => Rule::Receive(class, site),
                            _ => Rule::Escape(Cause::At(site)),
                        };
                        self.attach(value, rule);
                    }
                    for param in takers(params, position, skipped) {
                        self.attach(value, Rule::Copy(self.layout.expr(file, param.place)));
                    }
                }
                if let (Receives::In(place), None) = (closure.receiver, extended) {
                    self.attach(
                        call.receiver.map_or(Source::UNKNOWN, |it| it.0),
                        Rule::Copy(self.layout.expr(file, place)),
                    );
                }
                self.on(self.layout.expr(file, closure.result), Rule::Copy(call.result));
            }
            Object::Class(class) => {
                self.insert(call.result, Object::Instance(class));
                self.construct(class, index);
                self.call_object(class, index);
            }
            // An object stands for its class too, as in `cls()`.
            Object::Instance(class) | Object::Family(class) if call.is_on_own_class => {
                self.linker
                    .hierarchy
                    .descendants(class)
                    .iter()
                    .chain([&class])
                    .for_each(|&it| self.construct(it, index));
                self.insert(call.result, callee);
                self.on(self.layout.rest(class), Rule::Copy(call.result));
            }
            Object::Instance(class) | Object::Family(class) => {
                let symbol = self.linker.facts.symbol(class);
                self.call_object(class, index);
                if !self.linker.semantics(symbol.file).is_static || symbol.kind == SymbolKind::Newtype {
                    self.on(self.layout.constructor(class), Rule::Enter(Foreign::Unknown));
                    self.insert(call.result, callee);
                    self.open_node(self.layout.rest(class), Cause::Within(site));
                    self.give_away(Foreign::Unknown, index);
                }
            }
            // A carrier can give a function that sets what it holds, or gets it.
            Object::Collection(items) => {
                arguments.iter().for_each(|it| self.attach(it.1, Rule::Copy(items)));
                self.on(items, Rule::Copy(call.result));
            }
            Object::Record(_) => {}
            Object::Module(_) => self.give_away(Foreign::Unknown, index),
            Object::Foreign(from) => match call.behaviour.carry {
                Carry::Blind => {
                    self.insert(call.result, callee);
                    arguments.iter().for_each(|it| self.attach(it.1, Rule::Show));
                }
                _ if call.behaviour.gives_away(call.receiver.is_some()) => self.give_away(from, index),
                _ => self.carry(call.receiver.map(|_| Source::Object(callee)), index),
            },
        }
    }

    fn call_object(&mut self, class: SymbolId, index: Index) {
        let name = self.linker.semantics(self.linker.facts.symbol(class).file).call_method;
        let method = name.and_then(|it| self.layout.member(class, it.into(), true));
        method.into_iter().for_each(|it| self.on(it, Rule::Call(index)));
    }

    fn construct(&mut self, class: SymbolId, index: Index) {
        let (linker, (_, arguments, site)) = (self.linker, self.call_at(index));
        let has_constructor =
            |it: &SymbolId| linker.symbols.members(*it).iter().any(|&it| linker.is_constructor(it));
        self.on(self.layout.constructor(class), Rule::Call(index));
        if has_constructor(&class) {
            return;
        }
        let mut is_inherited = false;
        for base in linker.hierarchy.line(class).filter(has_constructor) {
            self.on(self.layout.constructor(base), Rule::Call(index));
            is_inherited = true;
        }
        if linker.has_unknown_base(class) {
            return arguments.iter().for_each(|it| self.attach(it.1, Rule::Escape(Cause::At(site))));
        }
        if !linker.hierarchy.joined_bases(class).is_empty() {
            arguments.iter().for_each(|it| self.attach(it.1, Rule::Release));
        }
        // A decorator, a base or the language writes a constructor that sets the fields.
        if is_inherited && linker.declaration(class).decorators.is_empty() {
            return;
        }
        for &(position, value) in arguments {
            if let Position::Named(name) = position {
                self.store(Object::Instance(class), Some(name), value, site);
                continue;
            }
            let fields =
                linker.members_of(Object::Instance(class)).into_iter().filter(|&it| linker.is_variable(it));
            fields.for_each(|it| self.attach(value, Rule::Copy(self.layout.symbol(it))));
            self.attach(value, Rule::Copy(self.layout.rest(class)));
        }
    }

    /// A method finds the members of its receiver through its own class.
    pub fn receive(&mut self, receiver: Object, class: SymbolId, site: Index) {
        if receiver.class().is_none_or(|it| self.layout.tree(it) != self.layout.tree(class)) {
            self.escape(receiver, Cause::At(site));
        }
    }

    /// Calls a function with any of the objects at `input` for each parameter.
    pub fn visit(&mut self, callee: Object, input: Node, output: Node, cause: Option<Cause>) {
        match (callee, cause) {
            (Object::Function(file, index), _) => {
                let (closure, params) = self.closure(file, index);
                params.iter().for_each(|it| self.on(input, Rule::Copy(self.layout.expr(file, it.place))));
                if let Receives::In(place) = closure.receiver {
                    self.insert(self.layout.expr(file, place), Object::UNKNOWN);
                    self.on(input, Rule::Copy(self.layout.expr(file, place)));
                }
                self.on(self.layout.expr(file, closure.result), Rule::Copy(output));
            }
            (Object::Class(class), _) => {
                self.insert(output, Object::Instance(class));
                let linker = self.linker;
                linker
                    .hierarchy
                    .line(class)
                    .for_each(|it| self.on(self.layout.constructor(it), Rule::Visit(input, output, cause)));
                for field in linker.members_of(callee).into_iter().filter(|&it| linker.is_variable(it)) {
                    self.on(input, Rule::Copy(self.layout.symbol(field)));
                }
            }
            (Object::Collection(_) | Object::Record(_), _) | (_, None) => {}
            (Object::Foreign(from), Some(cause)) => {
                self.on(input, Self::rule_for(from, cause));
                self.on(input, Rule::Copy(output));
                self.insert(output, callee);
            }
            (_, Some(cause)) => {
                self.on(input, Rule::Escape(cause));
                self.insert(output, Object::UNKNOWN);
                if let Some(class) = callee.class() {
                    self.on(self.layout.rest(class), Rule::Copy(output));
                }
            }
        }
    }
}

/// The parameters that an argument may be for, once `skipped` arguments are left out.
fn takers(params: &[Param], position: Position, skipped: u16) -> impl Iterator<Item = &Param> {
    let first_rest = params.iter().position(|it| it.is_rest).unwrap_or(usize::MAX);
    let is_named =
        matches!(position, Position::Named(name) if params.iter().any(|it| it.name == name && !it.is_rest));
    let takes = move |&(at, param): &(usize, &Param)| match position {
        Position::At(given) => {
            given.checked_sub(skipped).is_some_and(|it| usize::from(it).min(first_rest) == at)
        }
        Position::From(first) => at >= usize::from(first.saturating_sub(skipped)).min(first_rest),
        Position::Named(name) => {
            if is_named {
                param.name == name
            } else {
                param.is_rest
            }
        }
    };
    params.iter().enumerate().filter(takes).map(|it| it.1)
}
