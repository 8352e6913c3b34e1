//! Which of our objects *escape*: reach code that we cannot see, which may call any of their members.
//!
//! This is a points-to analysis that ignores the order of statements and tells no two callers apart. Each file
//! is described as rules, in parallel. One worklist then moves objects along them until nothing changes.
//!
//! An object that reaches only known code is *released*: that code uses the members that its summary names.
//!
//! A mistake of omission is safe. What a front end does not model is `Usage::Escapes` and `Expr::Unknown`, what
//! no rule here accounts for ends in `Solver::escape`, and so does whatever exceeds a cap.

mod calls;
mod carriers;
mod describe;
mod escapes;
mod keepers;
mod known;
mod layout;
mod members;
mod report;
mod seeds;
mod solver;

pub use layout::Layout;
use solver::Solver;

use super::{Found, Linker};

impl Linker<'_> {
    /// Runs `link_rest` meanwhile. Any edge that it adds can show that a symbol has users whom we do not follow.
    pub(super) fn link_escapes(&self, found: &mut Found, link_rest: impl FnOnce(&mut Found) + Send) {
        let (flows, mut own) = (std::mem::take(&mut found.flows), Found::default());
        let mut solver = Solver::new(self, &flows, &mut own);
        let solve = || {
            solver.seed_members();
            flows.iter().for_each(|it| solver.add_file(it));
        };
        rayon::join(solve, || link_rest(found));
        solver.seed_unseen_users(found);
        solver.seed_fixtures(found);
        solver.run();
        solver.fill_voids(&flows);
        solver.report_namesakes(&mut found.narrowed);
        self.link_spare_members(&|it| solver.is_listed(it), found);
        solver.report(&self.find_strangers(&flows, found));
        found.absorb(vec![own]);
    }
}
