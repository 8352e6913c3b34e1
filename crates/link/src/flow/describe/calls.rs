//! The rules for the calls in a file.

use arrears_ir::knowledge::{Behaviour, Carry};
use arrears_ir::{CallSite, Expr, ExprId, Position};
use arrears_model::Name;

use super::Describer;
use crate::flow_graph::{Call, Cause, Index, Rule, Source};

impl Describer<'_, '_, '_> {
    pub(super) fn call(&mut self, call: &CallSite) {
        let (ir, linker, file) = (self.ir, self.linker, self.names.file);
        let Expr::Call(callee) = ir.expr(call.result) else { return };
        let given = &ir.flow.arguments[call.arguments.start as usize..call.arguments.end as usize];
        let (method, receiver) = match ir.expr(callee) {
            Expr::Member(object, name) if matches!(ir.expr(object), Expr::Super(_)) => (Some(name), None),
            Expr::Member(object, name) if !self.is_name(callee) => (Some(name), Some(self.source(object))),
            _ => (None, None),
        };
        let source = match (receiver, ir.expr(callee)) {
            // A method of a string or a number keeps no argument.
            (Some(Source::Nothing), _) => {
                self.sources[call.result.0 as usize] = Some(Source::FOREIGN);
                return self.call_library(call, callee, given, true);
            }
            (Some(receiver), _) => receiver,
            (None, Expr::Super(_)) => self.inherited(callee, None, self.node(callee)),
            (None, _) => self.source(callee),
        };
        let outside = self.names.held(callee).iter().find_map(|it| it.outside_name());
        let behaviour = self.behaviour(outside, method);
        // Most calls are plainly of a library, and need no solving.
        if source == Source::FOREIGN
            && (matches!(behaviour.carry, Carry::Unknown | Carry::Blind)
                || (receiver.is_some() && !behaviour.visits))
        {
            self.flow.asked.extend(method);
            self.sources[call.result.0 as usize] = Some(Source::FOREIGN);
            return self.call_library(call, callee, given, behaviour.carry == Carry::Blind);
        }
        let first = self.flow.arguments.len() as u32;
        for &(position, value) in given {
            let source = self.argument(value, behaviour);
            self.flow.arguments.extend((source != Source::Nothing).then_some((position, source)));
        }
        let (index, result) = (Index(file, self.flow.calls.len() as u32), self.node(call.result));
        let Index(_, site) = self.site(call.owner, call.line, Some(callee));
        self.sources[call.result.0 as usize] = Some(Source::Node(result));
        self.flow.calls.push(Call {
            site,
            arguments: first..self.flow.arguments.len() as u32,
            result,
            receiver: receiver.zip(method),
            is_ours: method.is_some_and(|it| linker.members_named(file, it).next().is_some()),
            is_on_own_class: matches!(ir.expr(callee), Expr::This(_)),
            behaviour,
        });
        self.attach(source, if receiver.is_some() { Rule::Invoke(index) } else { Rule::Call(index) });
    }

    fn call_library(
        &mut self,
        call: &CallSite,
        callee: ExprId,
        given: &[(Position, ExprId)],
        is_blind: bool,
    ) {
        let mut site = None;
        for &(_, value) in given {
            let is_literal = matches!(self.ir.expr(value), Expr::Collection | Expr::Record);
            let is_idle = if is_literal {
                is_blind
            } else {
                matches!(self.source(value), Source::Nothing | Source::FOREIGN)
            };
            if is_idle {
                continue;
            }
            let site = *site.get_or_insert_with(|| self.site(call.owner, call.line, Some(callee)));
            if is_blind { self.add(value, Rule::Show(site)) } else { self.give(value, Cause::At(site)) }
        }
    }

    /// A function of the platform that is passed on, as in `filter(Boolean)`, does no more than when it is called.
    fn argument(&mut self, value: ExprId, callee: Behaviour) -> Source {
        let source = self.source(value);
        if source != Source::FOREIGN || !matches!(self.ir.expr(value), Expr::Scoped(_) | Expr::Global(_)) {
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

    /// What the data files say of a callee from outside, by its qualified name and as a method.
    pub(super) fn behaviour(&self, qualified: Option<Name>, method: Option<Name>) -> Behaviour {
        let ecosystem = self.linker.ecosystem(self.names.file).filter(|_| qualified.or(method).is_some());
        ecosystem
            .map_or(Behaviour::UNKNOWN, |it| self.linker.project.knowledge.behaviour(it, qualified, method))
    }
}
