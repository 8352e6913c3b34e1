//! The rules for the calls in a file.

use arrears_ir::knowledge::{Behaviour, Carry};
use arrears_ir::{CallSite, Expr, ExprId, Position};

use super::{Describer, is_foreign};
use crate::flow_graph::{Call, Callee, Cause, Export, Index, Rule, Source};

impl<'a> Describer<'_, '_, 'a> {
    fn arguments_of(&self, call: &CallSite) -> &'a [(Position, ExprId)] {
        &self.ir.flow.arguments[call.arguments.start as usize..call.arguments.end as usize]
    }

    pub(super) fn call(&mut self, call: &CallSite) {
        let (ir, file) = (self.ir, self.names.file);
        let Expr::Call(callee) = ir.expr(call.result) else { return };
        let (method, receiver) = match ir.expr(callee) {
            Expr::Member(object, name) if matches!(ir.expr(object), Expr::Super(_)) => (Some(name), None),
            Expr::Member(object, name) if !self.is_name(callee) => {
                (Some(name), Some(self.holder(object, name)))
            }
            _ => (None, None),
        };
        let is_path = receiver.is_none() && self.is_name(callee);
        let outside = self.outside_name(callee);
        let is_extended = method.is_some_and(|it| !self.linker.layout.extensions(it).is_empty());
        let source = match (receiver, ir.expr(callee), outside) {
            // A method of a string or a number keeps no argument.
            (Some(Source::Nothing), ..) if !is_extended => return self.call_blindly(call, Source::KNOWN),
            (Some(Source::Nothing), ..) => Source::KNOWN,
            (Some(receiver), ..) => receiver,
            (None, Expr::Super(_), _) => self.inherited(callee, None, self.node(callee)),
            (None, _, Some(name)) if is_path && self.is_only_outside(callee) => self.of_outside(name),
            (None, ..) => self.source(callee),
        };
        // Known code that is given a stranger's function may call it with the other arguments.
        let meets_a_stranger = self
            .arguments_of(call)
            .iter()
            .any(|it| self.is_name(it.1) && self.source(it.1) == Source::STRANGER);
        let named = match outside {
            _ if meets_a_stranger => Callee::Stranger,
            Some(name) if receiver.is_some() && self.is_on_a_builtin_result(name) => Callee::Unsaid,
            _ => self.callee(outside),
        };
        let mut behaviour = self.behaviour(outside, method);
        // If it is not our extension after all, it is such a method.
        if receiver == Some(Source::Nothing) {
            behaviour.carry = Carry::Blind;
        }
        let is_ours = method.is_some_and(|it| self.is_ours(it));
        // Most calls are plainly of a library, and need no solving.
        if is_foreign(source) && !is_ours {
            match (source, named) {
                _ if behaviour.carry == Carry::Blind => {
                    return self.call_blindly(call, if is_path { Source::KNOWN } else { source });
                }
                _ if !behaviour.gives_away(receiver.is_some()) => {}
                (Source::UNKNOWN | Source::STRANGER, _) => return self.call_stranger(call, callee, source),
                (_, Callee::Known(export)) if is_path => {
                    let keeper =
                        if export.is_stateless { Source::Node(self.node(call.result)) } else { source };
                    return self.call_known(call, source, keeper, export);
                }
                _ if self.arguments_of(call).iter().all(|it| self.is_idle(it.1)) => {
                    self.sources[call.result.0 as usize] = Some(source);
                    return;
                }
                _ => {}
            }
        }
        let first = self.flow.arguments.len() as u32;
        for &(position, value) in self.arguments_of(call) {
            let source = self.argument(value, behaviour);
            self.flow.arguments.extend((source != Source::Nothing).then_some((position, source)));
        }
        let (index, result) = (Index(file, self.flow.calls.len() as u32), self.node(call.result));
        let Index(_, site) = self.site(call.owner, call.line, Some(callee));
        let given = if is_extended {
            Source::Node(result)
        } else {
            self.as_declared(call.result, Source::Node(result))
        };
        self.sources[call.result.0 as usize] = Some(given);
        self.flow.calls.push(Call {
            site,
            arguments: first..self.flow.arguments.len() as u32,
            result,
            receiver: receiver.zip(method),
            is_ours,
            is_on_own_class: matches!(ir.expr(callee), Expr::This(_)),
            behaviour,
            callee: named,
        });
        self.attach(source, if receiver.is_some() { Rule::Invoke(index) } else { Rule::Call(index) });
    }

    /// Whether a path means nothing of ours. What a library has under its own name is no member of our objects.
    fn is_only_outside(&mut self, path: ExprId) -> bool {
        let is_member = matches!(self.ir.expr(path), Expr::Member(..));
        is_member && self.names.values(path).iter().all(|it| it.symbol().is_none())
    }

    /// Whether it is certain to hold nothing that a callee could use or give back.
    fn is_idle(&mut self, value: ExprId) -> bool {
        !matches!(self.ir.expr(value), Expr::Collection | Expr::Record)
            && matches!(self.source(value), Source::Nothing | Source::UNKNOWN | Source::KNOWN)
    }

    /// An injector is blind too, and gives an object of the class that it is asked for.
    fn call_blindly(&mut self, call: &CallSite, mut result: Source) {
        for &(_, value) in self.arguments_of(call) {
            if !matches!(self.ir.expr(value), Expr::Collection | Expr::Record) {
                let source = self.source(value);
                self.attach(source, Rule::Show);
                result = if source == Source::STRANGER && self.is_name(value) { source } else { result };
            }
        }
        self.sources[call.result.0 as usize] = Some(result);
    }

    fn call_stranger(&mut self, call: &CallSite, callee: ExprId, result: Source) {
        self.sources[call.result.0 as usize] = Some(result);
        let mut site = None;
        for &(_, value) in self.arguments_of(call) {
            let is_idle = self.is_idle(value);
            let is_first_gift = result == Source::STRANGER
                && self.flow.first_gift.is_none()
                && !(is_idle && self.source(value) == Source::Nothing);
            if !is_idle || is_first_gift {
                let site = *site.get_or_insert_with(|| self.site(call.owner, call.line, Some(callee)));
                self.flow.first_gift = self.flow.first_gift.or(is_first_gift.then_some(site));
                self.give(value, Rule::Escape(Cause::At(site)));
            }
        }
    }

    fn call_known(&mut self, call: &CallSite, library: Source, keeper: Source, export: Export) {
        let mut keeps = false;
        for &(_, value) in self.arguments_of(call) {
            if !self.is_idle(value) {
                self.give(value, Rule::Keep(keeper, export.library));
                keeps = true;
            }
        }
        if keeps && keeper != library {
            self.unused_results.insert(call.result, export);
        } else {
            self.sources[call.result.0 as usize] = Some(library);
        }
    }

    /// A function of the platform that is passed on, as in `filter(Boolean)`, does no more than when it is called.
    fn argument(&mut self, value: ExprId, callee: Behaviour) -> Source {
        let source = self.source(value);
        if !is_foreign(source) || !matches!(self.ir.expr(value), Expr::Scoped(_) | Expr::Global(_)) {
            return source;
        }
        let name = self.names.values(value).iter().find_map(|it| it.outside_name());
        match self.behaviour(name, None).carry {
            Carry::Blind if callee.visits => Source::Nothing,
            Carry::Unknown | Carry::Blind => source,
            // A factory of collections, as in `defaultdict(list)`. The callee holds collections anyway.
            _ if callee.carry == Carry::Mixes && !callee.visits => Source::Nothing,
            _ => source,
        }
    }
}
