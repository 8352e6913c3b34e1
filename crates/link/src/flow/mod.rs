//! Which of our objects *escape*: reach code that we cannot see, which may call any of their members.
//!
//! This is a points-to analysis that ignores the order of statements and tells no two callers apart. Each file
//! is described as rules, in parallel. One worklist then moves objects along them until nothing changes.
//!
//! A mistake of omission is safe. What a front end does not model is `Usage::Escapes` and `Expr::Unknown`, what
//! no rule here accounts for ends in `Solver::escape`, and so does whatever exceeds a cap.

mod calls;
mod carriers;
mod describe;
mod escapes;
mod layout;
mod members;
mod solver;

pub use layout::Layout;
use solver::Solver;

use super::{Found, Linker};

impl Linker<'_> {
    /// It comes last, since any other edge can show that a symbol has users whom we do not follow.
    pub(super) fn link_escapes(&self, found: &mut Found) {
        let flows = std::mem::take(&mut found.flows);
        let mut solver = Solver::new(self, &flows, found);
        solver.seed_members();
        solver.seed_unseen_users();
        for flow in &flows {
            flow.rules.iter().for_each(|&(source, rule)| solver.attach_first(source, rule));
            solver.run();
        }
        solver.fill_voids(&flows);
        solver.report();
    }
}
