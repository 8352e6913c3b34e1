//! Objects that get from a known library to a stranger through our code.
//!
//! A library may take an object in one place and hand it back in another with no sign of which it is, as Django
//! does in `request.user`. Any value that a stranger is given may be such an object, or hold one. So one such gift
//! makes all that known code could hand back escape.

use arrears_model::FileId;

use super::keepers::Leaks;
use super::solver::Solver;
use crate::flow_graph::{Cause, Index, Object};

impl Solver<'_, '_> {
    /// The code in a file gives a stranger a value. A call in a function makes the best example.
    pub fn note_leak(&mut self, file: FileId, cause: Cause) {
        let linker = self.linker;
        let Some(runtime) = linker.runtime(file) else { return };
        let rank = |cause| match cause {
            Cause::At(site) => Some(linker.facts.graph.symbol_at(self.origin(site).from).is_some()),
            _ => None,
        };
        let is_better = self.known.leaks.causes.get(&runtime).is_none_or(|&it| rank(cause) > rank(it));
        // Tests and a tool's settings are programs of their own.
        if is_better
            && !linker.facts.file(file).is_test()
            && !linker.classifier.is_tool_settings(linker.path(file))
        {
            self.known.leaks.causes.insert(runtime, cause);
        }
    }

    pub fn note_leak_at(&mut self, site: Index) {
        self.note_leak(site.0, Cause::At(site));
    }

    pub fn may_come_back(&mut self, object: Object) {
        let (linker, leaks) = (self.linker, &mut self.known.leaks);
        let Some(class) = object.class().filter(|_| leaks.returnable.insert(object)) else { return };
        leaks.pending.extend(linker.runtime(linker.facts.symbol(class).file).map(|it| (object, it)));
    }

    /// Each escape may release more objects, or give a stranger of another runtime its first value.
    pub fn follow_leaks(&mut self) {
        loop {
            let Leaks { causes, pending, .. } = &mut self.known.leaks;
            let leaked = Vec::from_iter(pending.extract_if(.., |it| causes.contains_key(&it.1)));
            if leaked.is_empty() {
                return;
            }
            leaked.into_iter().for_each(|(object, runtime)| self.escape(object, Cause::Leak(runtime)));
            self.run();
        }
    }
}
