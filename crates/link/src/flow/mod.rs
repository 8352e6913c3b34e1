//! Which of our objects *escape*: reach code that we cannot see, which may call any of their members.
//!
//! This is a points-to analysis that ignores the order of statements and tells no two callers apart. Each file
//! is described as rules, in parallel. One worklist then moves objects along them until nothing changes.
//!
//! An object that reaches only known code is *released*: that code uses the members that its summary names.
//!
//! A mistake of omission is safe. What a front end does not model is `Usage::Escapes` and `Expr::Unknown`, what
//! no rule here accounts for ends in `Solver::escape`, and so does whatever exceeds a cap.

mod blind;
mod calls;
mod carriers;
mod contents;
mod describe;
mod escapes;
mod keepers;
mod known;
mod layout;
mod leaks;
mod marks;
mod members;
mod reflection;
mod report;
mod seeds;
mod solver;

pub use layout::Layout;
pub use solver::Solver;

use arrears_model::FileId;

use super::Found;

impl Solver<'_, '_> {
    /// Call it once every file is added. Any edge in `found` can show that a symbol has users whom we do not follow.
    pub fn finish(mut self, found: &mut Found) {
        let linker = self.linker;
        self.seed_unseen_users(found);
        self.seed_fixtures(found);
        self.run();
        self.fill_voids();
        self.follow_leaks();
        self.list_lost_subclasses();
        self.report_blind_choices();
        self.report_namesakes(&mut found.narrowed);
        linker.link_spare_members(&|it| self.is_listed(it), found);
        let meeting = self.flows.iter().flatten().filter(|it| it.meets_strangers).map(|it| FileId(it.file));
        let strangers = linker.find_strangers(meeting.chain(self.blind.choosers.iter().copied()), found);
        self.report(&strangers);
    }
}
