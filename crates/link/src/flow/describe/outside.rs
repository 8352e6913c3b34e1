//! What the names from outside the repository stand for.

use arrears_ir::knowledge::{Behaviour, Carry, Trust};
use arrears_ir::{Expr, ExprId};
use arrears_model::{Name, SymbolKind};

use super::Describer;
use crate::flow_graph::{Callee, Source};
use crate::value::Value;

impl Describer<'_, '_, '_> {
    /// Whether we have a member by that name.
    pub(super) fn is_ours(&self, name: Name) -> bool {
        !self.linker.layout.namesakes(name).is_empty() || !self.linker.layout.extensions(name).is_empty()
    }

    pub(super) fn callee(&mut self, name: Option<Name>) -> Callee {
        let (linker, file, Some(name)) = (self.linker, self.names.file, name) else { return Callee::Unsaid };
        if let Some(&known) = self.callees.get(&name) {
            return known;
        }
        let behaviour = self.behaviour(Some(name), None);
        let callee = match linker.export(file, name) {
            _ if behaviour.trust == Trust::Relay => Callee::Unsaid,
            Some(export) => Callee::Known(export),
            None => Callee::Stranger,
        };
        if matches!(callee, Callee::Stranger) && behaviour.carry == Carry::Unknown {
            self.flow.meets_strangers = true;
        }
        *self.callees.entry(name).or_insert(callee)
    }

    /// Whether it is a method of what a known built-in gave, as in `len(items).bit_length`. The flow says what that is.
    pub(super) fn is_on_a_builtin_result(&self, method: Name) -> bool {
        let trust = |name: &str| self.behaviour(Some(name.into()), None).trust;
        let mut starts = method.as_str().match_indices('.').map(|it| &method[..it.0]);
        trust(&method) == Trust::Unsaid
            && self.linker.export(self.names.file, method).is_none()
            && starts.any(|it| trust(it) == Trust::Known)
    }

    pub(super) fn outside_name(&mut self, expr: ExprId) -> Option<Name> {
        self.names.held(expr).iter().find_map(|it| it.outside_name())
    }

    pub(super) fn is_known(&mut self, expr: ExprId) -> bool {
        let name = self.outside_name(expr);
        matches!(self.callee(name), Callee::Known(_))
    }

    pub(super) fn of_outside(&mut self, name: Name) -> Source {
        match self.callee(Some(name)) {
            Callee::Known(export) => export.source(),
            Callee::Stranger => Source::STRANGER,
            Callee::Unsaid => Source::UNKNOWN,
        }
    }

    /// A value that is only said to be of a type.
    pub(super) fn of_outside_type(&mut self, declared: ExprId) -> Source {
        self.outside_name(declared).map_or(Source::UNKNOWN, |it| self.of_outside(it))
    }

    /// Whether an annotation gives a class of a known library. The platform's own types are too general to tell.
    pub(super) fn is_of_a_known_library(&mut self, annotation: ExprId) -> bool {
        let (linker, file) = (self.linker, self.names.file);
        let is_enforced =
            linker.semantics(file).enforces_types && !linker.semantics(file).has_implicit_interfaces;
        let name = (is_enforced && matches!(self.ir.expr(annotation), Expr::Instance(_)))
            .then(|| self.outside_name(annotation))
            .flatten();
        name.is_some_and(|it| self.is_a_known_library(it))
    }

    pub(super) fn is_a_known_library(&mut self, name: Name) -> bool {
        matches!(self.callee(Some(name)), Callee::Known(_))
            && self.linker.is_from_a_library(self.names.file, name)
    }

    /// Who may ask a value of this type for its methods.
    pub(super) fn owner_of_type(&mut self, declared: ExprId) -> Callee {
        let (linker, values) = (self.linker, self.names.held(declared));
        let embeds_one = |it: &Value| matches!(*it, Value::Instance(it) if linker.facts.symbol(it).kind == SymbolKind::Interface && linker.has_unknown_base(it));
        let name = values.iter().find_map(|it| it.outside_name());
        match values.iter().any(embeds_one) {
            true => Callee::Stranger,
            false => self.callee(name.filter(|_| self.behaviour(name, None).carry == Carry::Unknown)),
        }
    }

    /// What the data files say of a callee from outside, by its qualified name and as a method.
    pub(super) fn behaviour(&self, qualified: Option<Name>, method: Option<Name>) -> Behaviour {
        let ecosystem = self.linker.ecosystem(self.names.file).filter(|_| qualified.or(method).is_some());
        ecosystem
            .map_or(Behaviour::UNKNOWN, |it| self.linker.project.knowledge.behaviour(it, qualified, method))
    }
}
